"""Shadow prices, reduced costs and their ranges at the optimum of a linear model, all for minimizing."""

from collections.abc import Callable
from dataclasses import dataclass

import highspy
import numpy as np

from mmdesk.core.optimization.linear_model import LinearModel, Status

_BASIC = highspy.HighsBasisStatus.kBasic
_ON_BOUND = 1e-9
_MOST_WORK = 3e8
"""Rows solved again, times the size of the model."""


@dataclass(frozen=True)
class Sensitivity:
    shadow_prices: np.ndarray
    rhs_ranges: np.ndarray
    """A row of low and high for each constraint. NaN, like its price, where an increase is infeasible."""
    reduced_costs: np.ndarray
    cost_ranges: np.ndarray
    is_degenerate: bool
    has_other_optima: bool
    rows_skipped: int
    """Binding rows of a degenerate optimum that there was no time to solve again. They are NaN too."""


def sensitivity(model: LinearModel, highs: highspy.Highs, keep_going: Callable[[], bool]) -> Sensitivity:
    solution, basis = highs.getSolution(), highs.getBasis()
    point, activity = np.array(solution.col_value), np.array(solution.row_value)
    is_basic = np.array([status == _BASIC for status in basis.col_status], dtype=bool)
    is_basic_row = np.array([status == _BASIC for status in basis.row_status], dtype=bool)
    prices, reduced = (np.array(duals) / model.cost_scale for duals in (solution.row_dual, solution.col_dual))
    at_low, at_high, is_binding = _near(point, model.low), _near(point, model.high), _near(activity, model.right_sides)
    reduced[np.abs(reduced) <= 1e-9 * np.maximum(np.abs(model.costs), 1e-3 * np.abs(model.costs).max())] = 0
    prices[np.abs(prices * abs(model.matrix).sum(axis=1)) <= 1e-12 * np.abs(model.costs).max()] = 0

    ranging = highs.getRanging()[1]
    rhs_ranges = np.where(np.isfinite(model.row_high)[:, None], [0, np.inf], [-np.inf, 0]) + activity[:, None]
    cost_ranges = np.column_stack([np.where(at_high, -np.inf, 0), np.where(at_low, np.inf, 0)])
    cost_ranges += (model.costs - reduced)[:, None]
    if ranging.valid:
        of_rows = np.column_stack([ranging.row_bound_dn.value_, ranging.row_bound_up.value_])
        of_costs = np.column_stack([ranging.col_cost_dn.value_, ranging.col_cost_up.value_])
        rhs_ranges[~is_basic_row] = of_rows[~is_basic_row]
        cost_ranges[is_basic] = of_costs[: len(point)][is_basic] / model.cost_scale

    is_degenerate = bool(np.any(is_basic & (at_low | at_high)) or np.any(is_basic_row & is_binding))
    is_inequality = model.row_low < model.row_high
    has_other_optima = bool(
        np.any(~is_basic & (reduced == 0) & (model.low < model.high))
        or np.any(~is_basic_row & is_inequality & (prices == 0))
    )
    # Where the basis has room for an increase, its price is already the one for an increase.
    doubtful = np.flatnonzero(is_binding & (is_basic_row | _near(rhs_ranges[:, 1], model.right_sides)))
    prices[doubtful] = rhs_ranges[doubtful] = np.nan
    solved = 0
    for row in doubtful[: int(_MOST_WORK / (model.matrix.nnz + 10 * len(point) + 10 * len(activity)))]:
        if not keep_going():
            break
        prices[row], rhs_ranges[row] = _for_an_increase(model, highs, int(row))
        solved += 1
    skipped = len(doubtful) - solved
    return Sensitivity(
        prices + 0.0, rhs_ranges + 0.0, reduced, cost_ranges + 0.0, is_degenerate, has_other_optima, skipped
    )


def _for_an_increase(model: LinearModel, highs: highspy.Highs, row: int) -> tuple[float, tuple[float, float]]:
    low, high, right = model.row_low[row], model.row_high[row], model.right_sides[row]
    highs.setOptionValue("primal_feasibility_tolerance", 1e-9)
    answer = np.nan, (np.nan, np.nan)
    # The smaller step is for when the larger one has passed a change of basis.
    for step in dict.fromkeys([1e-5 * max(1, abs(right)), max(1e-6, 1e-9 * abs(right))]):
        highs.changeRowBounds(row, low + step, high + step)
        highs.run()
        if highs.getModelStatus() == Status.kOptimal:
            answer = _price_and_range(model, highs, row)
            if answer[1][0] <= right + step / 100:
                break
    highs.changeRowBounds(row, low, high)
    return answer


def _price_and_range(model: LinearModel, highs: highspy.Highs, row: int) -> tuple[float, tuple[float, float]]:
    solution = highs.getSolution()
    if highs.getBasis().row_status[row] == _BASIC:
        activity = solution.row_value[row]
        return 0.0, (activity, np.inf) if np.isfinite(model.row_high[row]) else (-np.inf, activity)
    ranging = highs.getRanging()[1]
    ends = ranging.row_bound_dn.value_[row], ranging.row_bound_up.value_[row]
    return solution.row_dual[row] / model.cost_scale, ends


def _near(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.isfinite(bounds) & (np.abs(values - bounds) <= _ON_BOUND * np.maximum(1, np.abs(bounds)))
