from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from mmdesk.core import optimization as core
from mmdesk.engine.progress import Progress
from mmdesk.formula.linear import NotLinear
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import Inputs, Method, fields
from mmdesk.methods.live import watching
from mmdesk.methods.optimization import model_examples
from mmdesk.methods.optimization.feasible_region import region_charts
from mmdesk.methods.optimization.model_options import StagedOptions
from mmdesk.methods.optimization.model_report import (
    CONSTRAINT,
    OBJECTIVE,
    model_report,
    unbounded_in_words,
    without_noise,
)
from mmdesk.methods.optimization.solution import VARIABLE
from mmdesk.methods.optimization.study import Outcome, constraints_in_words, solve_stages
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Report, TableBlock
from mmdesk.report.blocks import Remedy
from mmdesk.report.by_name import ByName
from mmdesk.report.marks import Line

_PRICES_READ_ALOUD = 3


class Options(StagedOptions):
    time_limit: Annotated[
        float,
        fields.Number(
            msg("Time limit (seconds)"),
            msg("When it is up, the best solution so far is reported, with its gap."),
            above=0,
            at_most=1e6,
            advanced=True,
        ),
    ] = 60


@dataclass(frozen=True)
class Solved:
    linear: core.LinearModel
    answer: core.LinearAnswer
    sensitivity: core.Sensitivity | None
    """In the user's own sense, `max` or `min`."""


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    study = solve_stages(inputs, options, progress, partial(_solve, inputs, options))
    outcome, solved = study.last, study.last.detail
    blocks = _conflict_blocks(outcome)
    if outcome.answer is not None:
        blocks += region_charts(study.model, solved.linear, outcome.answer)
    if solved.sensitivity:
        blocks += _sensitivity_blocks(outcome, solved.sensitivity)
        _warn_of_ties(inputs, solved.sensitivity)
    return model_report(inputs, study, _reading(outcome), blocks, _values(outcome))


def _solve(
    inputs: Inputs, options: Options, problem: core.Problem, progress: Progress, _: Outcome[Solved] | None
) -> Outcome[Solved]:
    try:
        linear = core.as_matrices(problem.model)
    except NotLinear as fault:
        text = msg("{term} is not linear. Rewrite it, or switch to Nonlinear programming.", term=fault.span.text)
        refusal = fault.span.refuse(text)
        refusal.remedy = Remedy(msg("Switch to Nonlinear programming, keeping the model"), "nonlinear_program")
        raise refusal from None
    answer = core.solve_linear(linear, options.time_limit, watching(progress, partial(_bounds_chart, problem.signs[0])))
    is_told = progress.stop_requested() or any(warning.code == "time_limit" for warning in inputs.warnings)
    if answer.ran_out_of_time and not is_told:
        text = msg("The time limit of {seconds} seconds was reached. Allow more time.", seconds=options.time_limit)
        inputs.warn("time_limit", text)
    sensitivity = answer.sensitivity
    if sensitivity and problem.signs[0] < 0:
        sensitivity = replace(
            sensitivity,
            shadow_prices=0.0 - sensitivity.shadow_prices,
            reduced_costs=0.0 - sensitivity.reduced_costs,
            cost_ranges=0.0 - sensitivity.cost_ranges[:, ::-1],
        )
    return Outcome(problem, answer.status, answer.point, Solved(linear, answer, sensitivity))


def _bounds_chart(sign: float, bounds: list[tuple[float, float, float]]) -> Chart | None:
    if len(bounds) < 4:
        return None
    seconds, best, bound = np.nan_to_num(np.array(bounds).T, posinf=np.nan, neginf=np.nan)
    lines = [
        Line("best", seconds, sign * best, markers=False, steps=True, label=msg("Best found")),
        Line("bound", seconds, sign * bound, markers=False, steps=True, label=msg("Proved bound")),
    ]
    return Chart.of("bounds", msg("Closing the gap"), Panel(lines, Axis(msg("Seconds")), Axis(OBJECTIVE)))


def _values(outcome: Outcome[Solved]) -> dict[str, Any]:
    answer, sensitivity, model = outcome.detail.answer, outcome.detail.sensitivity, outcome.problem.model
    names, variables = model.constraint_names, pa.array(model.variables.names, pa.string())
    return {
        "constraints": _constraint_values(outcome),
        "reduced_costs": sensitivity and ByName(variables, sensitivity.reduced_costs),
        "cost_ranges": sensitivity and ByName(variables, sensitivity.cost_ranges),
        "gap": answer.gap,
        "conflict": None if answer.conflict is None else [names[row] for row in answer.conflict],
        "unbounded_variables": None if answer.ray is None else [model.variables.names[slot] for slot in answer.ray],
    }


def _constraint_values(outcome: Outcome[Solved]) -> ByName | None:
    if outcome.answer is None:
        return None
    sensitivity, names = outcome.detail.sensitivity, outcome.problem.model.constraint_names
    sides = outcome.problem.sides(outcome.answer)
    prices = sensitivity.shadow_prices if sensitivity else np.full(len(names), np.nan)
    ranges = sensitivity.rhs_ranges if sensitivity else np.full((len(names), 2), np.nan)
    figures = {
        "slack": sides.slack,
        "binding": sides.is_binding,
        "shadow_price": prices,
        "rhs_range": pa.FixedSizeListArray.from_arrays(pa.array(ranges.ravel()), 2, mask=pa.array(np.isnan(prices))),
    }
    return ByName(pa.array(names, pa.string()), pa.record_batch(figures).to_struct_array())


def _reading(outcome: Outcome[Solved]) -> list[Message]:
    answer, sensitivity = outcome.detail.answer, outcome.detail.sensitivity
    names = outcome.problem.model.constraint_names
    if answer.conflict is not None:
        conflict = constraints_in_words(outcome.problem.model, answer.conflict)
        return [
            msg(
                "There is no solution: within the bounds and kinds of the variables, {names} cannot be met.",
                names=conflict,
            ),
            msg("Relax or correct one of the constraints listed below."),
        ]
    if answer.ray is not None:
        return [unbounded_in_words(outcome.problem, answer.ray)]
    if outcome.status == "best_found" and answer.gap is not None:
        return [msg("No solution can be better than this by more than {gap:percent}.", gap=answer.gap)]
    if sensitivity is None:
        return []
    sizes = np.nan_to_num(np.abs(sensitivity.shadow_prices))
    dearest = [row for row in np.argsort(-sizes, kind="stable")[:_PRICES_READ_ALOUD] if sizes[row]]
    return [
        _price_in_words(names[row], sensitivity.shadow_prices[row], *sensitivity.rhs_ranges[row]) for row in dearest
    ]


def _price_in_words(name: str, price: float, low: float, high: float) -> Message:
    return msg(
        "One more unit on the right side of “{name}” {changes} the objective by {price}, "
        "while that side is between {low} and {high}.",
        name=name,
        changes=msg("raises") if price > 0 else msg("lowers"),
        price=abs(price),
        low=low,
        high=high,
    )


def _conflict_blocks(outcome: Outcome[Solved]) -> list[Block]:
    answer, model = outcome.detail.answer, outcome.problem.model
    if not answer.conflict:
        return []
    names, owners = model.constraint_names, model.for_each_constraint(range(len(model.constraints)))
    spans = [model.constraints[owners[row]].rule.span for row in answer.conflict]
    columns = [
        Cells(CONSTRAINT, [names[row] for row in answer.conflict]),
        Cells(msg("Line", "of text"), [span.line for span in spans]),
        Cells(msg("As typed"), [span.text for span in spans]),
    ]
    if answer.conflict_is_least:
        note = msg("Without any one of these, the others can hold together. There may be more conflicts elsewhere.")
    else:
        note = msg("There was no time to narrow this list down, so some of these may be innocent.")
    return [TableBlock("conflict", msg("The constraints that conflict"), columns, note)]


def _sensitivity_blocks(outcome: Outcome[Solved], sensitivity: core.Sensitivity) -> list[Block]:
    linear, model = outcome.detail.linear, outcome.problem.model
    of_rows = [
        Cells(CONSTRAINT, pa.array(model.constraint_names, pa.string())),
        Cells(msg("Shadow price"), sensitivity.shadow_prices),
        Cells(msg("Right side"), linear.right_sides),
        *_range_cells(sensitivity.rhs_ranges),
    ]
    of_variables = [
        Cells(VARIABLE, pa.array(model.variables.names, pa.string())),
        Cells(msg("Reduced cost"), sensitivity.reduced_costs),
        Cells(msg("Coefficient"), linear.costs * outcome.problem.signs[0] + 0.0),
        *_range_cells(sensitivity.cost_ranges),
    ]
    skipped = sensitivity.rows_skipped
    row_note = sentences(
        msg(
            "With variables on the left and constants on the right, the shadow price is the change of the objective "
            "per unit added to the right side, and holds within the range."
        ),
        msg("A dash means that no increase is feasible.") if np.isnan(sensitivity.shadow_prices).any() else None,
        msg(
            "For {count} constraints it means instead that the model is too large to work the price out.", count=skipped
        )
        if skipped
        else None,
    )
    variable_note = msg(
        "The reduced cost is the change of the objective per unit increase of the variable. "
        "The solution stays optimal while one coefficient moves within its range."
    )
    blocks: list[Block] = [
        TableBlock("shadow_prices", msg("Sensitivity to the right sides"), of_rows, row_note),
        TableBlock("cost_ranges", msg("Sensitivity to the coefficients of the objective"), of_variables, variable_note),
    ]
    return blocks if model.constraint_names else blocks[1:]


def _range_cells(ranges: np.ndarray) -> list[Cells]:
    low, high = without_noise(ranges).T
    return [Cells(msg("Range from"), low), Cells(msg("Range to"), high)]


def _warn_of_ties(inputs: Inputs, sensitivity: core.Sensitivity) -> None:
    if sensitivity.is_degenerate:
        text = msg(
            "The optimum is degenerate: more constraints meet there than are needed to fix it. "
            "The shadow prices are for an increase, and a decrease may have another price."
        )
        inputs.warn("degenerate", text)
    if sensitivity.has_other_optima:
        inputs.warn("other_optima", msg("Other solutions may reach the same objective value."))


METHOD = Method(
    id="linear_program",
    name=msg("Linear and integer programming"),
    summary=msg("Finds the best plan when objective and constraints are linear, proves it, and prices each limit."),
    aliases=(
        *("LP", "MILP", "simplex", "branch and bound", "shadow price", "LINGO", "solver"),
        *("0-1 规划", "混合整数规划", "单纯形法", "分支定界", "影子价格", "灵敏度分析", "规划求解"),
    ),
    options=Options,
    run=run,
    examples=[
        model_examples.WORKSHOP,
        model_examples.SHIPPING,
        model_examples.PROJECTS,
        model_examples.ROTATION,
        model_examples.PRICE_SWEEP,
    ],
    table="optional",
)
