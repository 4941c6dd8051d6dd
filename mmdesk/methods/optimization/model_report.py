"""The parts of the report that every solver of a typed model shares."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from mmdesk.core import optimization as core
from mmdesk.formula.model import Goal
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods import Inputs
from mmdesk.methods.optimization.model_formulas import model_blocks
from mmdesk.methods.optimization.solution import Solution
from mmdesk.methods.optimization.study import STATUS_NAMES, Outcome, Study
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Reading, Report, TableBlock
from mmdesk.report.marks import Line

CONSTRAINT = msg("Constraint")
OBJECTIVE = msg("Objective value")
SHOWN_VARIABLES = 8
_SIGNS = {"<=": "≤", ">=": "≥", "=": "="}


def model_report(
    inputs: Inputs,
    study: Study[Any],
    reading: Sequence[Text | None],
    blocks: Sequence[Block],
    values: Mapping[str, Any],
) -> Report:
    """`reading`, `blocks` and `values` are the solver's own, and follow the shared ones."""
    outcome = study.last
    solution = None if outcome.answer is None else Solution(study.model, outcome.answer)
    table, parts = solution.table(inputs) if solution else (None, [])
    return Report(
        data={**study.values(), **values, "solution_tables": solution and solution.long_tables()},
        blocks=[
            Reading(sentences(_stages_in_words(study), _verdict(outcome), *reading)),
            *_stage_blocks(study),
            *(solution.blocks() if solution else []),
            *constraint_blocks(outcome.problem, outcome.point, is_feasible=solution is not None),
            *blocks,
            *model_blocks(study.boxes, study.model),
        ],
        columns=solution.columns(inputs) if solution else (),
        table=table,
        outputs=[*outcome.outputs(), *parts],
    )


def goal_name(goal: Goal, otherwise: Text = OBJECTIVE) -> Text:
    return goal.label or goal.symbol or otherwise


def constraint_blocks(problem: core.Problem, point: np.ndarray | None, *, is_feasible: bool) -> list[Block]:
    if point is None or not len(problem.is_equality):
        return []
    sides = problem.sides(point)
    rows = np.arange(len(sides.left)) if is_feasible else np.flatnonzero(sides.is_broken)
    names, relations = problem.model.constraint_names, problem.model.relations
    is_condition = problem.is_condition[rows]
    typed = [
        Cells(CONSTRAINT, pa.array(names, pa.string()).take(rows)),
        Cells(
            msg("Relation", "of a constraint"),
            ["" if problem.is_condition[row] else _SIGNS[relations[row]] for row in rows],
        ),
    ]
    amounts = [
        Cells(header, np.where(is_condition, np.nan, without_noise(values[rows])))
        for header, values in (
            (msg("Left side"), sides.left),
            (msg("Right side"), sides.right),
            (msg("Slack"), sides.slack),
        )
    ]
    if not is_feasible:
        columns = [*typed, *amounts[:2], Cells(msg("Broken by"), sides.excess[rows])]
        return (
            [TableBlock("broken", msg("The constraints that the closest point breaks"), columns)] if len(rows) else []
        )
    yes, no = msg("Yes"), msg("No")
    columns = [*typed, Cells(msg("Binding"), [yes if binds else no for binds in sides.is_binding]), *amounts]
    note = msg("A binding constraint is met exactly. Slack is how far a constraint is from binding.")
    return [TableBlock("constraints", msg("The constraints at the solution"), columns, note)]


def without_noise(values: np.ndarray) -> np.ndarray:
    """So that a 0 worked out as 1e-15 prints as 0."""
    whole = np.rint(values)
    with np.errstate(invalid="ignore"):
        return np.where(np.abs(values - whole) < 1e-10 * np.maximum(1, np.abs(whole)), whole + 0.0, values)


def closest_in_words(problem: core.Problem, point: np.ndarray | None) -> Message:
    if point is None:
        return msg("No feasible point was found in the time allowed. That does not prove that there is none.")
    sides, names = problem.sides(point), problem.model.constraint_names
    broken = np.flatnonzero(sides.is_broken)
    if not len(broken) or np.isnan(sides.excess).any() or np.isnan(problem.objectives(point[:, None])).any():
        return msg(
            "The model was undefined at every point tried. "
            "Look for a division by 0, or a root or logarithm out of range, and narrow the bounds."
        )
    amounts = [msg("“{name}” by {amount}", name=names[row], amount=sides.excess[row]) for row in broken]
    return msg(
        "No feasible point was found, which does not prove that there is none. The closest point breaks {broken}.",
        broken=listing(amounts, 4),
    )


def unbounded_in_words(problem: core.Problem, slots: Sequence[int] | np.ndarray) -> Message:
    names = listing(problem.model.variables.names[slot] for slot in slots)
    return msg(
        "The objective keeps improving as {names} {count:runs|run} off. Is a bound such as >= 0 missing?",
        names=names,
        count=len(slots),
    )


def optima_table(problem: core.Problem, optima: core.Population, *more: Cells) -> TableBlock:
    names = problem.model.variables.names
    columns = [
        Cells(msg("No."), np.arange(1, len(optima) + 1)),
        Cells(goal_name(problem.model.goals[0]), optima.costs * problem.signs[0]),
        *more,
        *(Cells(name, values) for name, values in zip(names[:SHOWN_VARIABLES], optima.points, strict=False)),
    ]
    return TableBlock("optima", msg("The distinct optima found"), columns, variables_note(len(names)))


def variables_note(count: int) -> Message | None:
    if count <= SHOWN_VARIABLES:
        return None
    return msg("The first {shown} of {count} variables are shown.", shown=SHOWN_VARIABLES, count=count)


def _verdict(outcome: Outcome[Any]) -> Message | None:
    problem = outcome.problem
    if outcome.answer is None:
        return closest_in_words(problem, outcome.point) if outcome.status == "no_feasible_point" else None
    goal = problem.model.goals[0]
    facts = {"name": goal_name(goal, msg("the objective")), "value": outcome.objective}
    if outcome.status == "optimal":
        extreme = msg("minimum", "optimum") if goal.sign > 0 else msg("maximum", "optimum")
        lead = msg("The {extreme} of {name} is {value}, and this is proved optimal.", extreme=extreme, **facts)
    else:
        extreme = msg("lowest value") if goal.sign > 0 else msg("highest value")
        lead = msg("The {extreme} found for {name} is {value}.", extreme=extreme, **facts)
    return sentences(lead, Solution(problem.model, outcome.answer).in_words())


def _stages_in_words(study: Study[Any]) -> Message | None:
    if study.stages is None:
        return None
    reached = [solved.objective for solved in study.by_stage if solved.objective is not None]
    return sentences(
        msg("The model was solved for {count} values of {name}.", count=len(study.by_stage), name=study.stages.name),
        msg("The objective ranges from {low} to {high}.", low=min(reached), high=max(reached)) if reached else None,
        msg("What follows is for the last, {name} = {value}.", name=study.stages.name, value=study.stages.values[-1]),
    )


def _stage_blocks(study: Study[Any]) -> list[Block]:
    if study.stages is None:
        return []
    stage, names = study.stages.name, study.model.variables.names
    across = np.array(study.stages.values)
    objectives = np.array([solved.objective for solved in study.by_stage], dtype=float)
    paths = {
        name: np.array([(solved.solution or {}).get(name) for solved in study.by_stage], dtype=float) for name in names
    }
    changing = [name for name, path in paths.items() if len(np.unique(path[np.isfinite(path)])) > 1]
    shown = (names if len(names) <= SHOWN_VARIABLES else changing or names)[:SHOWN_VARIABLES]
    objective = goal_name(study.model.goals[0])
    columns = [
        Cells(stage, across, "full"),
        Cells(msg("Status"), [STATUS_NAMES[solved.status] for solved in study.by_stage]),
        Cells(objective, objectives),
        *(Cells(name, paths[name]) for name in shown),
    ]
    note = None
    if len(shown) < len(names):
        note = msg(
            "{shown} of {count} variables are shown, those that change first.", shown=len(shown), count=len(names)
        )
    table = TableBlock("stages", msg("The solution for each value of {name}", name=stage), columns, note)
    if len(across) < 2 or np.isnan(objectives).all():
        return [table]
    order = across.argsort(kind="stable")
    axis = Axis(stage, whole=bool(np.all(across == np.rint(across))))
    lines = [
        Line(f"variable:{name}", across[order], paths[name][order], label=name if len(shown) > 1 else None)
        for name in shown
    ]
    panels = [
        Panel([Line("objective", across[order], objectives[order], tone="strong")], axis, Axis(objective)),
        Panel(lines, axis, Axis(msg("Value") if len(shown) > 1 else shown[0])),
    ]
    return [Chart("by_stage", msg("The objective and the variables against {name}", name=stage), panels), table]
