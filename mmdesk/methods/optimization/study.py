"""Solving a model once, or once for each stage, with the values and warnings that every solver gives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import pyarrow as pa

from mmdesk.core import optimization as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.formula import Constant, tokenize
from mmdesk.formula.model import Model
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Inputs
from mmdesk.methods.formula_field import Boxes
from mmdesk.methods.linked_plans import solved_plan
from mmdesk.methods.linked_scope import warn_of_extrapolation
from mmdesk.methods.live import warn_if_stopped
from mmdesk.methods.optimization.model_options import MODEL_BOXES, StagedOptions, Stages, model_of, read_stages
from mmdesk.report import Output
from mmdesk.report.by_name import ByName

Detail = TypeVar("Detail")
ANSWERED = ("optimal", "best_found")
STATUS_NAMES = {
    "optimal": msg("Proved optimal"),
    "best_found": msg("Best found"),
    "infeasible": msg("Infeasible"),
    "unbounded": msg("Unbounded"),
    "no_feasible_point": msg("No feasible point found"),
}
_STATUS_WARNINGS = {
    "infeasible": msg("The constraints cannot all hold, so there is no solution."),
    "unbounded": msg("The objective can be improved without limit, so there is no optimum."),
    "no_feasible_point": msg("No point was found that meets every constraint."),
}
_MOST_SOLUTION_CELLS = 5_000_000


@dataclass(frozen=True)
class StageResult:
    """What is kept of each stage."""

    status: str
    objective: float | None
    solution: Mapping[str, float] | None


@dataclass(frozen=True)
class Outcome(Generic[Detail]):
    problem: core.Problem
    status: str
    point: np.ndarray | None
    """The answer; or under `no_feasible_point` the closest point, if there is one."""
    detail: Detail

    @property
    def answer(self) -> np.ndarray | None:
        return self.point if self.status in ANSWERED else None

    @property
    def objective(self) -> float | None:
        return None if self.answer is None else float(self.problem.objectives(self.answer[:, None])[0, 0])

    def outputs(self) -> list[Output]:
        if self.answer is None or self.objective is None:
            return []
        return [solved_plan(self.problem.model.scope, self.answer, [self.objective])]

    def solved(self) -> StageResult:
        solution = None if self.answer is None else solutions_of(self.problem.model, self.answer[:, None])[0]
        return StageResult(self.status, self.objective, solution)


@dataclass(frozen=True)
class Study(Generic[Detail]):
    boxes: Boxes
    last: Outcome[Detail]
    stages: Stages | None
    """As far as they were solved."""
    by_stage: list[StageResult]

    @property
    def model(self) -> Model:
        return self.last.problem.model

    def values(self) -> dict[str, Any]:
        values = dict(vars(self.by_stage[-1]))
        if self.stages:
            pairs = zip(self.stages.values, self.by_stage, strict=True)
            values["stages"] = [{"value": value, **vars(solved)} for value, solved in pairs]
        return values


Solver = Callable[["core.Problem", Progress, "Outcome[Detail] | None"], Outcome[Detail]]
"""Is also given the outcome of the stage before."""


def solve_stages(inputs: Inputs, options: StagedOptions, progress: Progress, solve: Solver[Detail]) -> Study[Detail]:
    boxes = Boxes.of(options, inputs.table)
    stages = read_stages(boxes)
    givens = [{stages.name: value} for value in stages.values] if stages else [{}]
    outcome, by_stage = None, []
    for number, given in enumerate(givens):
        model = model_of(boxes, given)
        _refuse_unfit(model, len(givens))
        outcome = solve(core.Problem(model), progress.part(number / len(givens), (number + 1) / len(givens)), outcome)
        by_stage.append(outcome.solved())
        if outcome.answer is not None:
            warn_of_answer(inputs, outcome.problem, outcome.answer)
        if progress.stop_requested():
            break
    assert outcome is not None
    solved = Stages(stages.name, stages.values[: len(by_stage)]) if stages else None
    warn_of_model(inputs, outcome.problem.model, progress)
    if stages and not _is_used(stages.name, boxes):
        text = msg("The model does not use “{name}”, so every stage solves the same problem.", name=stages.name)
        inputs.warn("unused_stage", text)
    for status in _STATUS_WARNINGS:
        if places := [place for place, each in enumerate(by_stage) if each.status == status]:
            where = None
            if solved:
                values = listing(solved.values[place] for place in places)
                where = msg("This is so for {name} = {values}.", name=solved.name, values=values)
            warn_of_status(inputs, status, where)
    return Study(boxes, outcome, solved, by_stage)


def warn_of_status(inputs: Inputs, status: str, where: Message | None = None) -> None:
    inputs.warn(status, sentences(_STATUS_WARNINGS[status], where))


def warn_of_model(inputs: Inputs, model: Model, progress: Progress) -> None:
    if strict := model.strict_lines():
        text = msg(
            "< and > were read as <= and >=, since a best point may lie on the boundary: {lines}.",
            lines=listing((span.text for span in strict), 3),
        )
        inputs.warn("strict_inequality", text)
    warn_if_stopped(inputs, progress)


def warn_of_answer(inputs: Inputs, problem: core.Problem, point: np.ndarray) -> None:
    warn_of_extrapolation(inputs, problem.model.scope, point[:, None])
    warned = {warning.code for warning in inputs.warnings}
    sides = problem.sides(point)
    is_fixed = problem.model.for_each_constraint(
        [isinstance(each.right, Constant) for each in problem.model.constraints]
    ).astype(bool)
    is_lost = is_fixed & (sides.right != 0) & (sides.excess > 0.01 * np.abs(sides.right))
    if is_lost.any() and "tiny_units" not in warned:
        text = msg(
            "The answer meets {names} only within the tolerance of 10⁻⁸, which is coarse for numbers this small. "
            "Multiply both sides by a large number.",
            names=constraints_in_words(problem.model, np.flatnonzero(is_lost)),
        )
        inputs.warn("tiny_units", text)
    if len(problem.signs) == 1 and "near_pole" not in warned and core.is_beside_a_pole(problem, point):
        text = msg(
            "The objective is this large only within a hair of this point, as beside a division by 0, so there is "
            "probably no optimum. Bound the divisor away from 0."
        )
        inputs.warn("near_pole", text)


def constraints_in_words(model: Model, rows: Iterable[int]) -> Message:
    names = model.constraint_names
    return listing(msg("“{name}”", name=names[row]) for row in rows)


def solutions_of(model: Model, points: np.ndarray) -> list[ByName]:
    """One for each column of `points`."""
    names = pa.array(model.variables.names, pa.string())
    return [ByName(names, point) for point in points.T.copy()]


def optima_values(problem: core.Problem, optima: core.Population) -> list[dict[str, Any]]:
    return [
        {"objective": cost * problem.signs[0] + 0.0, "solution": solution}
        for cost, solution in zip(optima.costs, solutions_of(problem.model, optima.points), strict=True)
    ]


def _is_used(name: str, boxes: Boxes) -> bool:
    tokens = (token for box in ("parameters", *MODEL_BOXES) for token in tokenize(boxes.source(box).text))
    return any(token.kind == "name" and token.value == name for token in tokens)


def _refuse_unfit(model: Model, stage_count: int) -> None:
    if not model.goals:
        raise InputError(msg("Type the objective, as in “max 3x + 2y”."), "objective")
    if len(model.goals) > 1:
        problem = msg("This solver takes one objective. For several, use Multi-objective optimization.")
        raise model.goals[1].formula.span.refuse(problem)
    if stage_count * len(model.variables.names) > _MOST_SOLUTION_CELLS:
        message = msg("Stages times variables may be at most {limit}. Use fewer stages.", limit=_MOST_SOLUTION_CELLS)
        raise InputError(message, "stages")
