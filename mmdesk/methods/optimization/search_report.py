"""The report that the genetic algorithm, the particle swarm and simulated annealing share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mmdesk.core import optimization as core
from mmdesk.formula.linear import is_linear
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.methods import BaseOptions, Inputs, fields
from mmdesk.methods.optimization.convergence import convergence_chart
from mmdesk.methods.optimization.landscape import landscape_charts
from mmdesk.methods.optimization.model_report import model_report
from mmdesk.methods.optimization.searches import SearchOptions
from mmdesk.methods.optimization.study import Study
from mmdesk.report import Block, Remark, Report, TableBlock
from mmdesk.report.blocks import Remedy

NOT_PROVED = msg("It is not proved that no better point exists.")

Setting = tuple[Text, Any]


def search_report(
    inputs: Inputs,
    options: SearchOptions,
    study: Study[core.Search],
    step: Message,
    settings: Sequence[Setting],
    description: Message,
    blocks: Sequence[Block] = (),
    values: Mapping[str, Any] | None = None,
) -> Report:
    """`description` says exactly what the algorithm did. `blocks` and `values` are its own."""
    problem, found = study.last.problem, study.last.detail
    sign = problem.signs[0]
    history = sign * np.array(found.best_run.history) + 0.0
    objectives = np.where(found.results.violations == 0, sign * found.results.costs + 0.0, np.nan)
    shared: list[Block] = []
    if np.isfinite(history).any():
        histories = [run.history for run in found.runs if run is not found.best_run]
        shared.append(convergence_chart(problem, [*histories, found.best_run.history], step, msg("Best run")))
    if study.last.answer is not None:
        shared += [_spread(objectives, found, sign), *landscape_charts(problem, found.optima)]
    all_settings = [*settings, *settings_of(options, "runs", "polish", "seed")]
    method = sentences(
        description,
        *handling_in_words(problem),
        _polish_in_words(problem) if options.polish else None,
        msg("Each stage starts from the better half of the last one's points, and half fresh ones.")
        if study.stages
        else None,
    )
    _warn(inputs, study)
    return model_report(
        inputs,
        study,
        _reading(study, history[-1], options),
        [*shared, *blocks, TableBlock.pairs("settings", msg("Settings"), all_settings), Remark("method", method)],
        {"history": history, "search_objective": history[-1], "run_objectives": objectives, **(values or {})},
    )


def settings_of(options: BaseOptions, *names: str) -> list[Setting]:
    """Options by their labels, as the form shows them."""
    declared = {option.name: option.field for option in options.declared()}
    settings: list[Setting] = []
    for name in names:
        field, value = declared[name], getattr(options, name)
        if isinstance(field, fields.Choice):
            value = field.choices[value]
        elif isinstance(field, fields.Flag):
            value = msg("Yes") if value else msg("No")
        else:
            value = Message("{value:full}", {"value": value})
        settings.append((field.label, value))
    return settings


def local_solver(problem: core.Problem) -> Message:
    if core.suits_slsqp(problem):
        return msg("Sequential quadratic programming (SLSQP)")
    return msg("The augmented Lagrangian method with L-BFGS-B")


def handling_in_words(problem: core.Problem) -> list[Message]:
    said = []
    if problem.is_integer.any():
        said.append(msg("Integer variables are searched half a unit beyond their bounds and rounded."))
    if problem.is_equality.any() and not problem.is_integer.all():
        said.append(msg("Each new point is moved onto the equalities by up to 10 Gauss-Newton steps."))
    return said


def _spread(objectives: np.ndarray, found: core.Search, sign: float) -> TableBlock:
    reached = objectives[np.isfinite(objectives)]
    scale = np.abs(reached).max() or 1
    std = scale * np.round(np.std(reached / scale, ddof=1), 12) if len(reached) > 1 else None
    facts: list[Setting] = [
        (msg("Best", "run"), sign * np.min(sign * reached)),
        (msg("Mean"), scale * np.mean(reached / scale)),
        (msg("Worst", "run"), sign * np.max(sign * reached)),
        (msg("Std", "run"), std),
        (msg("Runs", "independent"), len(objectives)),
        (msg("Feasible runs"), len(reached)),
        (msg("Reached the best"), found.agreeing_runs),
    ]
    return TableBlock.facts("runs", msg("The objective over the independent runs"), facts)


def _reading(study: Study[core.Search], searched: float, options: SearchOptions) -> list[Message | None]:
    found, objective = study.last.detail, study.last.objective
    if objective is None:
        return []
    polishing = None
    if options.polish and not found.was_stopped:
        gain = study.last.problem.signs[0] * (searched - objective)
        if np.isnan(searched):
            polishing = msg("The search itself found no feasible point; polishing did.")
        elif gain > 1e-9 * abs(objective):
            polishing = msg(
                "The search reached {value}, and polishing improved that by {gain}.", value=searched, gain=gain
            )
        else:
            polishing = msg("Polishing added nothing.")
    agreement = msg("Of {total} independent runs, {count} got there.", count=found.agreeing_runs, total=len(found.runs))
    others = msg("In all, {count} distinct optima were found.", count=len(found.optima))
    return [
        agreement if len(found.runs) > 1 else None,
        others if len(found.optima) > 1 else None,
        polishing,
        NOT_PROVED,
    ]


def _polish_in_words(problem: core.Problem) -> Message:
    reals = msg("{solver} polishes the real variables of each run's best point.", solver=local_solver(problem))
    integers = msg(
        "The integer variables are polished by changing one or two of them by 1, until none of the changes tried helps."
    )
    return sentences(None if problem.is_integer.all() else reals, integers if problem.is_integer.any() else None)


def _warn(inputs: Inputs, study: Study[core.Search]) -> None:
    found, model = study.last.detail, study.model
    if study.last.answer is not None and len(found.runs) > 1 and found.agreeing_runs < 2:
        text = msg("No second run came within 0.1% of the best, so a better point may well exist. Search for longer.")
        inputs.warn("runs_disagree", text)
    sides = [side for family in model.constraints for side in (family.left, family.right)]
    if not any(family.is_condition for family in model.constraints) and all(map(is_linear, model.objectives + sides)):
        typed = {
            name: study.boxes.options[name]
            for name in ("parameters", "variables", "objective", "constraints", "stages")
        }
        text = msg("This model is linear, so linear programming solves it and proves the answer optimal.")
        inputs.warn("linear_model", text, Remedy(msg("Solve it exactly"), "linear_program", typed))
