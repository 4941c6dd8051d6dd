"""The box that a population searches, and how a new point is made fit: rounded, and repaired onto the equalities."""

import numpy as np

from mmdesk.core.optimization.problem import TOLERANCE, Population, Problem
from mmdesk.formula import Program
from mmdesk.formula.expressions import Total, stacked
from mmdesk.formula.linear import NotLinear, linear_form

REPAIR_STEPS = 10
_CELLS_AT_ONCE = 4_000_000


class Space:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.size = problem.size
        self.integers = np.flatnonzero(problem.is_integer)
        margin = 0.5 * problem.is_integer
        # The half unit gives the end values of an integer the same chance as the others.
        self.low, self.high = (problem.low - margin)[:, None], (problem.high + margin)[:, None]
        self.span = self.high - self.low
        self._least, self._greatest = problem.low[:, None], problem.high[:, None]
        self._repair = _Repair(problem) if problem.is_equality.any() else None
        self._fingerprint = np.sqrt(np.arange(self.size) + np.pi) / np.where(self.span > 0, self.span, 1)[:, 0]

    def random(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.low + self.span * rng.random((self.size, count))

    def score(self, positions: np.ndarray) -> Population:
        points = np.minimum(np.maximum(positions, self._least), self._greatest)
        if len(self.integers):
            points[self.integers] = np.rint(points[self.integers]) + 0.0
        if self._repair:
            self._repair.apply(points)
        return self.problem.score(points)

    def moved(self, values: np.ndarray, steps: np.ndarray, genes: np.ndarray) -> np.ndarray:
        """The values of those variables after the steps. An integer moves by at least 1, so a binary one flips."""
        low, high = self.problem.low[genes], self.problem.high[genes]
        result = values + steps
        if len(self.integers):
            start = np.clip(np.rint(values), low, high)
            direction = np.where(start >= high, -1, np.where(start <= low, 1, np.copysign(1, steps)))
            whole = start + direction * np.maximum(1, np.rint(np.abs(steps)))
            result = np.where(self.problem.is_integer[genes], whole, result)
        return np.minimum(np.maximum(result, low), high)

    def is_repeat(self, points: np.ndarray) -> np.ndarray:
        """Whether each point equals an earlier one."""
        prints = (points * self._fingerprint[:, None]).sum(axis=0)
        order = prints.argsort(kind="stable")
        tied = np.flatnonzero(np.diff(prints[order]) == 0)
        is_repeat = np.zeros(len(prints), dtype=bool)
        is_repeat[order[tied + 1]] = (points[:, order[tied]] == points[:, order[tied + 1]]).all(axis=0)
        return is_repeat


class _Repair:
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
        self._slopes: np.ndarray | None
        try:
            self._slopes = linear_form(residuals).dense(problem.size)[:, self._free] * self._scales.T
        except NotLinear:
            self._slopes = None

    def apply(self, points: np.ndarray) -> None:
        if not len(self._free):
            return
        batch = max(1, _CELLS_AT_ONCE // (len(self._free) * max(len(points), self._residuals.size)))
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
            slopes = self._jacobians(points[:, pending], residuals) * ~is_held[:, pending].T[:, None, :]
            wanted = points[np.ix_(self._free, pending)] - self._scales * _shortest_steps(slopes, residuals)
            is_held[:, pending] |= (wanted < self._low) | (wanted > self._high)
            points[np.ix_(self._free, pending)] = np.clip(wanted, self._low, self._high)

    def _jacobians(self, points: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """Indexed by point, equality and free variable, per whole range of the variable."""
        if self._slopes is not None:
            return self._slopes[None]
        values = points[self._free]
        steps = 1e-7 * np.minimum(np.maximum(np.abs(values), 1), self._scales)
        steps = np.where(values + steps > self._high, -steps, steps)
        nudged = np.repeat(points[:, None, :], len(self._free), axis=1)
        nudged[self._free, np.arange(len(self._free))] += steps
        changed = self._residuals(nudged.reshape(len(points), -1)).reshape(len(residuals), *steps.shape)
        slopes = (changed - residuals[:, None, :]) / steps * self._scales
        return np.where(np.isfinite(slopes), slopes, 0).transpose(2, 0, 1)


def _shortest_steps(slopes: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    sizes = np.abs(slopes).max(axis=2, keepdims=True)
    sizes[~(sizes > 0)] = 1
    rows = np.nan_to_num(slopes / sizes)
    # The small ridge copes with equalities that repeat each other, as in a balanced transportation problem.
    gram = rows @ rows.transpose(0, 2, 1) + 1e-11 * np.eye(len(residuals))
    multipliers = np.linalg.solve(gram, residuals.T[:, :, None] / sizes)
    return np.nan_to_num((rows.transpose(0, 2, 1) @ multipliers)[:, :, 0].T)
