"""Nonlinear least squares from many trial starts. Parameters that enter linearly are solved, never searched."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from scipy import optimize

from mmdesk.core.regression.basis import EPSILON

Function = Callable[[Sequence[np.ndarray], np.ndarray], np.ndarray]
"""Takes a column of m values for each parameter and n rows of x, and gives m × n values."""

_SEARCH_ROWS = 500
_BATCH_CELLS = 2**19
_UNDEFINED = 1e30
"""The residual that stands in for an undefined one, in units of the target's spread."""


def evaluate(function: Function, points: np.ndarray, x: np.ndarray) -> np.ndarray:
    """A row of values for each row of parameters."""
    with np.errstate(all="ignore"):
        return np.broadcast_to(function(list(points.T[:, :, None]), x), (len(points), len(x)))


@dataclass(frozen=True)
class Problem:
    function: Function
    x: np.ndarray
    y: np.ndarray
    is_linear: np.ndarray
    """Parameters without bounds in which the function is jointly linear."""
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def unbounded(cls, function: Function, x: np.ndarray, y: np.ndarray, is_linear: np.ndarray) -> Problem:
        return cls(function, x, y, is_linear, np.full(len(is_linear), -np.inf), np.full(len(is_linear), np.inf))

    def values(self, points: np.ndarray) -> np.ndarray:
        return evaluate(self.function, points, self.x)

    def sse(self, point: np.ndarray) -> float:
        return float(self._sums_of_squares(self.values(point[None]))[0])

    def ties(self, sse: float, best: float) -> bool:
        return sse <= best * (1 + 1e-9) + 1e-22 * len(self.y) * self.y.var()

    def thinned(self) -> Problem:
        """Enough rows to compare starts on. They are drawn at random, since evenly spaced ones alias a wave."""
        if len(self.y) <= _SEARCH_ROWS:
            return self
        drawn = np.random.default_rng(0).choice(len(self.y), _SEARCH_ROWS, replace=False)
        rows = np.union1d(drawn, np.r_[self.y.argmin(), self.y.argmax(), self.x.argmin(axis=0), self.x.argmax(axis=0)])
        return replace(self, x=self.x[rows], y=self.y[rows])

    def ranked(self, starts: np.ndarray) -> np.ndarray:
        """The starts at which the function is defined, the best first, with their linear parameters solved."""
        batches = np.array_split(np.clip(starts, self.low, self.high), 1 + len(starts) * len(self.y) // _BATCH_CELLS)
        solved = [self._projected(batch) for batch in batches if len(batch)]
        sse = np.concatenate([self._sums_of_squares(values) for _, values in solved])
        order = np.argsort(sse, kind="stable")[: np.isfinite(sse).sum()]
        return np.concatenate([points for points, _ in solved])[order]

    def refined(self, start: np.ndarray, most_steps: int = 60) -> np.ndarray:
        """Variable projection: only the nonlinear parameters move, and the linear ones follow."""
        free = ~self.is_linear & (self.low < self.high)
        point = self._descend(lambda points: self._projected(points)[1], start, free, 1e-10, most_steps)
        return self._projected(point[None])[0][0]

    def polished(self, start: np.ndarray) -> np.ndarray:
        """To full precision, and exactly on any bound that it has all but reached."""
        point = self._descend(self.values, self.refined(start, 200), self.low < self.high, 1e-15, 100)
        sse = self.sse(point)
        for bounds in (self.low, self.high):
            for index in np.flatnonzero(np.isfinite(bounds)):
                moved = np.where(np.arange(len(point)) == index, bounds, point)
                if self.ties(self.sse(moved), sse):
                    point = moved
        return point

    def steps(self, point: np.ndarray, free: np.ndarray) -> np.ndarray:
        """For each free parameter, a step that changes the values enough to beat rounding, but not to bend them."""
        spread = self.y.std()
        wanted = np.cbrt(EPSILON * np.abs(self.y).max() / spread) * spread
        size = np.abs(point[free])
        steps = 1e-6 * np.where(size > 0, size, 1)
        longest = np.where(self.is_linear[free], 1e150, 1e-3 * np.maximum(size, 1))
        for _ in range(5):
            with np.errstate(all="ignore"):
                changes = np.abs(differences(self.values, point, free, steps)).max(axis=0) * steps
                factors = np.clip(wanted / changes, 1e-6, 1e6)
            steps = np.clip(steps * factors, 1e3 * EPSILON * size, longest)
            if np.all((factors > 0.03) & (factors < 30)):
                break
        return steps

    def _descend(
        self,
        values: Callable[[np.ndarray], np.ndarray],
        start: np.ndarray,
        free: np.ndarray,
        tolerance: float,
        most_steps: int,
    ) -> np.ndarray:
        if not free.any():
            return start
        spread, low, high = self.y.std(), self.low[free], self.high[free]
        # A huge or tiny parameter moves by factors, which straightens the valley that it lies in.
        sizes = np.abs(start[free])
        by_factors = (sizes > 0) & ((sizes > 1e7) | (sizes < 1e-9)) & np.isinf(low) & np.isinf(high)

        def whole(moving: np.ndarray) -> np.ndarray:
            point = start.copy()
            point[free] = np.where(by_factors, start[free] * np.exp(moving), moving)
            return point

        def residuals(moving: np.ndarray) -> np.ndarray:
            errors = (values(whole(moving)[None])[0] - self.y) / spread
            return np.where(np.abs(errors) < _UNDEFINED, errors, _UNDEFINED)

        calls, steps = count(), np.empty(0)

        def jacobian(moving: np.ndarray) -> np.ndarray:
            nonlocal steps
            point = whole(moving)
            if next(calls) % 4 == 0 or by_factors.any():
                steps = self.steps(point, free)
            slopes = differences(values, point, free, steps) * np.where(by_factors, point[free], 1)
            return np.clip(slopes / spread, -1e100, 1e100)

        with np.errstate(all="ignore"):
            try:
                found = optimize.least_squares(
                    residuals,
                    np.where(by_factors, 0, start[free]),
                    jacobian,
                    bounds=(low, high),
                    x_scale="jac",
                    ftol=tolerance,
                    xtol=1e-15,
                    gtol=1e-15,
                    max_nfev=most_steps,
                )
            except (ValueError, np.linalg.LinAlgError):
                return start  # The solver overflowed, far from any good fit.
            return whole(found.x)

    def _projected(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These points with their linear parameters at their best, and the values there."""
        linear = self.is_linear.sum()
        if not linear:
            return points, self.values(points)
        spread = self.y.std()
        probes = np.repeat(points[:, None], linear + 1, axis=1)
        probes[:, :, self.is_linear] = spread * np.eye(linear + 1, linear, k=-1)
        values = self.values(probes.reshape(-1, points.shape[1])).reshape(len(points), linear + 1, -1)
        with np.errstate(all="ignore"):
            is_defined = np.all(np.abs(values) < 1e250, axis=(1, 2))
            values = np.where(is_defined[:, None, None], values, 0)
            rest, columns = values[:, 0], values[:, 1:] - values[:, :1]
            sizes = np.abs(columns).max(axis=2)
            sizes[sizes < 1e-250] = np.inf
            columns /= sizes[:, :, None]
            weights = ((self.y - rest)[:, None] @ np.linalg.pinv(columns, rcond=1e-13))[:, 0]
            solved = points.copy()
            solved[:, self.is_linear] = weights / sizes * spread
            return solved, np.where(is_defined[:, None], rest + (weights[:, None] @ columns)[:, 0], np.nan)

    def _sums_of_squares(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            sums = np.sum((values - self.y) ** 2, axis=1)
        return np.where(np.isnan(sums), np.inf, sums)


def differences(
    values: Callable[[np.ndarray], np.ndarray], point: np.ndarray, free: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """The Jacobian by central differences, one-sided at the edge of the function's domain."""
    moves = np.eye(len(point))[free] * steps[:, None]
    around = values(np.vstack([point, point + moves, point - moves]))
    here, above, below = around[0], around[1 : len(moves) + 1], around[len(moves) + 1 :]
    with np.errstate(all="ignore"):
        change = (above - below) / 2
        if not np.isfinite(change).all():
            one_sided = np.where(np.isfinite(above), above - here, here - below)
            change = np.where(np.isfinite(change), change, np.where(np.isfinite(one_sided), one_sided, 0))
        return (change / steps[:, None]).T


def linear_parameters(function: Function, x: np.ndarray, trials: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """A set of the allowed parameters along which, at every trial point, the values lie on a straight line."""
    is_linear = np.zeros(len(allowed), dtype=bool)
    for index in np.flatnonzero(allowed):
        tried = is_linear | (np.arange(len(allowed)) == index)
        others = np.where(tried, np.roll(trials, 1, axis=0), trials)
        first, last, middle = (evaluate(function, points, x) for points in (trials, others, (trials + others) / 2))
        with np.errstate(all="ignore"):
            sizes = np.abs(first) + np.abs(last)
            is_bent = np.abs(first + last - 2 * middle) > 1e-7 * sizes + 1e-200
        is_linear[index] = np.isfinite(sizes).any() and not is_bent.any()
    return is_linear
