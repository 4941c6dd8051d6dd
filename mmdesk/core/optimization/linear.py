"""Solving a linear or mixed-integer model, and explaining one that has no answer."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import highspy
import numpy as np
from scipy import sparse

from mmdesk.core.optimization.linear_model import LinearModel, Status
from mmdesk.core.optimization.sensitivity import Sensitivity, sensitivity

BoundWatcher = Callable[[float, list[tuple[float, float, float]]], bool]
"""Is told the share of the time used, and the seconds, best cost and bound so far. Answers whether to go on."""

_NO_OPTIMUM = (Status.kInfeasible, Status.kUnbounded, Status.kUnboundedOrInfeasible)


@dataclass(frozen=True)
class LinearAnswer:
    status: str
    point: np.ndarray | None = None
    gap: float | None = None
    sensitivity: Sensitivity | None = None
    conflict: list[int] | None = None
    conflict_is_least: bool = True
    ray: list[int] | None = None
    """The variables that move along a direction in which the cost falls forever."""
    ran_out_of_time: bool = False


@dataclass
class _Clock:
    limit: float
    watch: BoundWatcher
    started: float = field(default_factory=time.monotonic)
    bounds: list[tuple[float, float, float]] = field(default_factory=list)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def keep_going(self) -> bool:
        return self.elapsed < self.limit and self.watch(min(1, self.elapsed / self.limit), self.bounds)

    def load(self, model: LinearModel) -> highspy.Highs:
        def check(event: Any) -> None:
            if not self.keep_going():
                event.interrupt()

        def note_bounds(event: Any) -> None:
            if model.costs.any() and (not self.bounds or self.elapsed - self.bounds[-1][0] > 0.1):
                state, scale = event.data_out, model.cost_scale
                self.bounds.append((self.elapsed, state.mip_primal_bound / scale, state.mip_dual_bound / scale))
            check(event)

        highs = model.loaded()
        # Only a backstop: a search that the callback ends can be repeated to the same point on another computer.
        highs.setOptionValue("time_limit", 1.2 * max(self.limit - self.elapsed, 0) + 5)
        highs.cbMipInterrupt.subscribe(note_bounds)
        if not model.is_integer.any():
            highs.cbSimplexInterrupt.subscribe(check)
        return highs


def solve_linear(model: LinearModel, time_limit: float, watch: BoundWatcher) -> LinearAnswer:
    """HiGHS's tolerances are absolute, so a constraint in tiny units is first scaled up."""
    scales = model.row_scales
    answer = _solve(model.with_rows_scaled(scales), _Clock(time_limit, watch))
    if found := answer.sensitivity:
        unscaled = replace(
            found, shadow_prices=found.shadow_prices * scales, rhs_ranges=found.rhs_ranges / scales[:, None]
        )
        return replace(answer, sensitivity=unscaled)
    return answer


def _solve(model: LinearModel, clock: _Clock) -> LinearAnswer:
    highs = clock.load(model)
    status = _run(highs)
    if status in _NO_OPTIMUM:
        return _without_optimum(model, clock)
    if model.is_integer.any():
        answer = _integer_answer(model, highs)
        if status == Status.kOptimal and answer.status != "optimal" and clock.keep_going():
            # Beside a large coefficient, a variable that is only nearly whole can switch a constraint off.
            highs.setOptionValue("mip_feasibility_tolerance", 1e-10)
            highs.clearSolver()
            return _without_optimum(model, clock) if _run(highs) in _NO_OPTIMUM else _integer_answer(model, highs)
        return answer
    if not _has_point(highs) and status != Status.kOptimal:
        return LinearAnswer("no_feasible_point", ran_out_of_time=status in (Status.kTimeLimit, Status.kInterrupt))
    point = _point(model, highs)
    if status != Status.kOptimal:
        return LinearAnswer("best_found", point, ran_out_of_time=True)
    return LinearAnswer("optimal", point, 0.0, sensitivity(model, highs, clock.keep_going))


def _run(highs: highspy.Highs) -> Any:
    highs.run()
    return highs.getModelStatus()


def _has_point(highs: highspy.Highs) -> bool:
    return bool(highs.getInfo().primal_solution_status == highspy.SolutionStatus.kSolutionStatusFeasible)


def _point(model: LinearModel, highs: highspy.Highs) -> np.ndarray:
    values = np.array(highs.getSolution().col_value)
    is_whole = model.is_integer | (np.abs(values - np.rint(values)) < 1e-12)
    return np.clip(np.where(is_whole, np.rint(values), values), model.low, model.high) + 0.0


def _integer_answer(model: LinearModel, highs: highspy.Highs) -> LinearAnswer:
    is_finished = highs.getModelStatus() == Status.kOptimal
    if not _has_point(highs):
        return LinearAnswer("no_feasible_point", ran_out_of_time=not is_finished)
    rounded = _point(model, highs)
    low, high = np.where(model.is_integer, rounded, (model.low, model.high))
    rest = replace(model, low=low, high=high, is_integer=np.zeros_like(model.is_integer))
    solver = rest.loaded()
    solver.setOptionValue("primal_feasibility_tolerance", 1e-6)
    if _run(solver) != Status.kOptimal:
        return LinearAnswer("no_feasible_point", ran_out_of_time=not is_finished)
    point = _point(rest, solver)
    cost, bound = model.costs @ point + model.offset, highs.getInfo().mip_dual_bound / model.cost_scale
    if is_finished and cost - bound <= 1e-6 * max(abs(cost), 1 / model.cost_scale):
        return LinearAnswer("optimal", point, 0.0)
    gap = abs(cost - bound) / abs(cost) if cost and np.isfinite(bound) else None
    return LinearAnswer("best_found", point, gap, ran_out_of_time=not is_finished)


def _without_optimum(model: LinearModel, clock: _Clock) -> LinearAnswer:
    """With no objective, a model is either feasible or not."""
    aimless = replace(model, costs=np.zeros_like(model.costs))
    status = _run(clock.load(aimless))
    if status == Status.kOptimal:
        return LinearAnswer("unbounded", ray=_improving_ray(model))
    if status not in _NO_OPTIMUM:
        return LinearAnswer("no_feasible_point", ran_out_of_time=True)
    relaxed = replace(aimless, is_integer=np.zeros_like(model.is_integer))
    rows = np.arange(len(model.row_low))
    if model.is_integer.any() and _run(clock.load(relaxed)) in _NO_OPTIMUM:
        rows, _ = _conflict(relaxed, rows, clock)  # Much quicker, and leaves few rows for the integer model.
    rows, is_least = _conflict(aimless, rows, clock)
    return LinearAnswer("infeasible", conflict=rows.tolist(), conflict_is_least=is_least, ran_out_of_time=not is_least)


def _conflict(model: LinearModel, rows: np.ndarray, clock: _Clock) -> tuple[np.ndarray, bool]:
    """Leaves out constraints for as long as the rest stay infeasible: in halves, and in the end one at a time."""
    part = replace(model, matrix=model.matrix[rows], row_low=model.row_low[rows], row_high=model.row_high[rows])
    highs, is_kept = clock.load(part), np.ones(len(rows), dtype=bool)
    blocks = [np.arange(len(rows))]
    while blocks and clock.keep_going():
        block = blocks.pop()
        for row in block.tolist():
            highs.changeRowBounds(row, -np.inf, np.inf)
        if _run(highs) in _NO_OPTIMUM:
            is_kept[block] = False
            continue
        for row in block.tolist():
            highs.changeRowBounds(row, part.row_low[row], part.row_high[row])
        if len(block) > 1:
            blocks += np.array_split(block, 2)
    return rows[is_kept], not blocks


def _improving_ray(model: LinearModel) -> list[int]:
    """The shortest direction that breaks nothing and lowers the cost by 1, as its upward and downward parts."""
    size = len(model.costs)
    steepest = np.abs(model.costs).max()
    rows = sparse.vstack([model.matrix, sparse.csr_array(model.costs[None] / steepest)])
    directions = LinearModel(
        np.ones(2 * size),
        0.0,
        sparse.hstack([rows, -rows], format="csr"),
        np.append(np.where(model.row_low > -1e20, 0, -np.inf), -1),
        np.append(np.where(model.row_high < 1e20, 0, np.inf), -1),
        np.zeros(2 * size),
        np.where(np.abs(np.concatenate([model.high, model.low])) < 1e20, 0, np.inf),
        np.zeros(2 * size, dtype=bool),
    )
    highs = directions.loaded()
    if _run(highs) != Status.kOptimal:
        return []
    upward, downward = np.reshape(highs.getSolution().col_value, (2, size))
    return np.flatnonzero(np.abs(upward - downward) > 1e-12).tolist()
