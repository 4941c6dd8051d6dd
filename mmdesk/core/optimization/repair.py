"""Moving points onto the equalities, which a random point never meets."""

from contextlib import suppress

import numpy as np
from scipy import sparse

from mmdesk.core.optimization.problem import TOLERANCE, Problem
from mmdesk.formula import Program
from mmdesk.formula.expressions import Total, stacked
from mmdesk.formula.linear import NotLinear, linear_form

REPAIR_STEPS = 10
MOST_EQUALITIES = 200
_CELLS_AT_ONCE = 4_000_000


def is_repairable(problem: Problem) -> bool:
    return bool(np.count_nonzero(problem.is_equality) <= MOST_EQUALITIES or problem.is_integer.all())


class Repair:
    """Gauss-Newton steps on the real variables. One that a step presses against its bound is held there."""

    def __init__(self, problem: Problem) -> None:
        equalities = [family for family in problem.model.constraints if family.relation == "="]
        residuals = stacked([Total([family.left, family.right], [-1]) for family in equalities])
        self._residuals = Program([residuals])
        self._right_sides = Program([family.right for family in equalities])
        read = self._residuals.slots
        self._free = read[~problem.is_integer[read] & (problem.high > problem.low)[read]]
        self._low, self._high = problem.low[self._free, None], problem.high[self._free, None]
        self._scales = np.where(np.isfinite(self._high - self._low), self._high - self._low, 1)
        self._planes: _Planes | None = None
        with suppress(NotLinear):
            if len(self._free):
                self._planes = _Planes(linear_form(residuals).dense(problem.size)[:, self._free] * self._scales.T)

    def apply(self, points: np.ndarray) -> None:
        if not len(self._free):
            return
        count = self._residuals.size
        cells = max(len(points), count**2) if self._planes else max(len(self._free), count) * max(len(points), count)
        batch = max(1, _CELLS_AT_ONCE // cells)
        with np.errstate(all="ignore"):
            for first in range(0, points.shape[1], batch):
                self._settle(points[:, first : first + batch])

    def _settle(self, points: np.ndarray) -> None:
        pending = np.arange(points.shape[1])
        is_held = np.zeros((len(self._free), len(pending)), dtype=bool)
        allowed = 0.01 * TOLERANCE * np.maximum(1, np.abs(self._right_sides(points)))
        for _ in range(REPAIR_STEPS):
            residuals = self._residuals(points[:, pending])
            is_off = (np.abs(residuals) > allowed[:, pending]).any(axis=0) & np.isfinite(residuals).all(axis=0)
            pending, residuals = pending[is_off], residuals[:, is_off]
            if not len(pending):
                return
            is_loose = ~is_held[:, pending]
            if self._planes:
                steps = self._planes.shortest_steps(is_loose, residuals)
            else:
                steps = _shortest_steps(self._jacobians(points[:, pending], residuals) * is_loose.T[:, None], residuals)
            wanted = points[np.ix_(self._free, pending)] - self._scales * steps
            is_held[:, pending] |= (wanted < self._low) | (wanted > self._high)
            points[np.ix_(self._free, pending)] = np.clip(wanted, self._low, self._high)

    def _jacobians(self, points: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """Indexed by point, equality and free variable, per whole range of the variable."""
        values = points[self._free]
        steps = 1e-7 * np.minimum(np.maximum(np.abs(values), 1), self._scales)
        steps = np.where(values + steps > self._high, -steps, steps)
        nudged = np.repeat(points[:, None, :], len(self._free), axis=1)
        nudged[self._free, np.arange(len(self._free))] += steps
        changed = self._residuals(nudged.reshape(len(points), -1)).reshape(len(residuals), *steps.shape)
        slopes = (changed - residuals[:, None, :]) / steps * self._scales
        return np.where(np.isfinite(slopes), slopes, 0).transpose(2, 0, 1)


class _Planes:
    """Linear equalities. Their slopes are the same at every point and mostly 0, which saves most of the work."""

    def __init__(self, slopes: np.ndarray) -> None:
        self._sizes = np.abs(slopes).max(axis=1, keepdims=True)
        self._sizes[~(self._sizes > 0)] = 1
        self._rows = sparse.csr_array(np.nan_to_num(slopes / self._sizes))
        self._products = sparse.vstack([self._rows.multiply(row) for row in self._rows.toarray()], format="csr")
        self._products.eliminate_zeros()
        self._columns = self._rows.T.tocsr()

    def shortest_steps(self, is_loose: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        grams = (self._products @ is_loose.astype(float)).T.reshape(-1, len(residuals), len(residuals))
        multipliers = _multipliers(grams, (residuals / self._sizes).T[:, :, None])[:, :, 0]
        return np.nan_to_num(self._columns @ multipliers.T) * is_loose


def _multipliers(grams: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    # The small ridge copes with equalities that repeat each other, as in a balanced transportation problem.
    return np.linalg.solve(grams + 1e-11 * np.eye(grams.shape[1]), residuals)


def _shortest_steps(slopes: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    sizes = np.abs(slopes).max(axis=2, keepdims=True)
    sizes[~(sizes > 0)] = 1
    rows = np.nan_to_num(slopes / sizes)
    multipliers = _multipliers(rows @ rows.transpose(0, 2, 1), residuals.T[:, :, None] / sizes)
    return np.nan_to_num((rows.transpose(0, 2, 1) @ multipliers)[:, :, 0].T)
