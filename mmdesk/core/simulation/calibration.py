"""Estimating the parameters of differential equations from observations, by least squares."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import optimize, stats

from mmdesk.core.simulation.dynamics import STEPS_IN_A_SPAN, BlowUp, OnPoints, System, TooManySteps, steps
from mmdesk.engine.progress import Stopped

SCREENED, REFINED = 64, 4
_MOST_STEPS = 15_000
_MOST_EVALUATIONS = 80
_DIFFERENCE_STEP = 1e-4


@dataclass(frozen=True)
class Observations:
    times: np.ndarray
    values: np.ndarray
    """A row for each observed column, with NaN for a gap."""
    scales: np.ndarray
    predict: OnPoints


@dataclass(frozen=True)
class Calibration:
    estimates: np.ndarray
    standard_errors: np.ndarray
    margins: np.ndarray
    """Half widths of the 95% intervals."""
    fitted: np.ndarray
    sse: float
    n: int
    entangled: np.ndarray
    at_bound: np.ndarray
    converged: bool


def calibrate(
    system: System,
    observed: Observations,
    ranges: np.ndarray,
    guess: np.ndarray,
    seed: int,
    may_hide_pulses: bool,
    keep_going: Callable[[float, list[float]], bool],
) -> Calibration | None:
    """`ranges` has the rows low and high, and `guess` is NaN where there is none. None if nothing can be solved.

    Smooth rates that do not read the time cannot hide a pulse between two steps, so theirs may be long.
    """
    problem = _Problem(system, observed, ranges, may_hide_pulses)
    candidates = _candidates(ranges, seed)
    sums = np.sum(problem.residuals(candidates) ** 2, axis=1)
    starts = [candidates[:, place] for place in np.argsort(sums)[:REFINED] if np.isfinite(sums[place])]
    if not np.isnan(guess).all():
        starts.append(np.where(np.isnan(guess), starts[0] if starts else ranges.mean(axis=0), guess).clip(*ranges))
    history: list[float] = []
    best, converged, progress = None, False, 0.0

    def residuals(parameters: np.ndarray) -> np.ndarray:
        nonlocal best
        values = problem.linearized(parameters)[0]
        if (sse := float(values @ values)) < (history[-1] if history else np.inf):
            best = parameters.copy()
            history.append(sse)
        elif history:
            history.append(history[-1])
        if not keep_going(progress, history) and best is not None:
            raise Stopped
        return values

    with suppress(Stopped), np.errstate(all="ignore"):
        for number, start in enumerate(starts):
            progress = (number + 1) / (len(starts) + 1)
            with suppress(ValueError, np.linalg.LinAlgError):  # Not solvable at this start.
                result = optimize.least_squares(
                    residuals,
                    start,
                    lambda parameters: problem.linearized(parameters)[1],
                    bounds=ranges,
                    x_scale="jac",
                    ftol=1e-10,
                    xtol=1e-9,
                    gtol=1e-15,
                    max_nfev=_MOST_EVALUATIONS,
                )
                is_best = 2 * result.cost <= history[-1] * (1 + 1e-6)
                converged = (is_best and result.status > 0) or (converged and not is_best)
    return None if best is None else _assess(problem, best, converged)


class _Problem:
    def __init__(self, system: System, observed: Observations, ranges: np.ndarray, may_hide_pulses: bool) -> None:
        self.system, self.observed, self.ranges = system, observed, ranges
        self.filled = ~np.isnan(observed.values)
        self._times, self._rows = np.unique(observed.times, return_inverse=True)
        self._longest_step = (self._times[-1] - system.start) / (STEPS_IN_A_SPAN if may_hide_pulses else 20)
        self._last: tuple[bytes, np.ndarray, np.ndarray] | None = None

    def predictions(self, parameters: np.ndarray) -> np.ndarray:
        """By case, column and row; NaN for a case that cannot be solved. One solve for all costs little more."""
        cases = parameters.shape[1]
        try:
            states = self._states(parameters)
        except (BlowUp, TooManySteps):
            if cases == 1:
                return np.full((1, *self.filled.shape), np.nan)
            return np.concatenate([self.predictions(parameters[:, [case]]) for case in range(cases)])
        points = (self.system.points(self._times, own, parameters[:, case]) for case, own in enumerate(states))
        return np.array([self.observed.predict(each)[:, self._rows] for each in points])

    def residuals(self, parameters: np.ndarray) -> np.ndarray:
        scaled = (self.predictions(parameters) - self.observed.values) / self.observed.scales[:, None]
        return scaled[:, self.filled].clip(-1e140, 1e140)

    def linearized(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The residuals, and their Jacobian by central differences from the same solve, which shares its errors."""
        if self._last is None or self._last[0] != parameters.tobytes():
            low, high = self.ranges[:, :, None]
            here = parameters[:, None]
            shifts = np.diag(_DIFFERENCE_STEP * np.maximum(np.abs(parameters), 1e-7 * (high - low)[:, 0]))
            up, down = np.minimum(here + shifts, high), np.maximum(here - shifts, low)
            values, above, below = np.split(self.residuals(np.hstack([here, up, down])), [1, 1 + len(parameters)])
            self._last = parameters.tobytes(), values[0], np.nan_to_num((above - below).T / np.diag(up - down))
        return self._last[1], self._last[2]

    def _states(self, parameters: np.ndarray) -> np.ndarray:
        system, times = self.system, self._times
        points = system.first_points(parameters)
        states = np.repeat(points[1 : 1 + system.size].T.reshape(-1, 1), len(times), axis=1)
        done = int(times[0] == system.start)
        for step in steps(system, points, times[-1], self._longest_step, _MOST_STEPS):
            if step.time >= times[done]:
                passed = int(np.searchsorted(times, step.time, side="right"))
                states[:, done:passed], done = step.curve()(times[done:passed]), passed
        return states.reshape(parameters.shape[1], system.size, len(times))


def _candidates(ranges: np.ndarray, seed: int) -> np.ndarray:
    """Half of them on a log scale, since a rate in 0..1 may well be 0.0003."""
    shares = stats.qmc.Sobol(ranges.shape[1], rng=seed).random(SCREENED).T
    candidates = ranges[0][:, None] + shares * (ranges[1] - ranges[0])[:, None]
    for row, (low, high) in enumerate(ranges.T):
        if low >= 0:
            least = low or high * 1e-6
            candidates[row, SCREENED // 2 :] = least * (high / least) ** shares[row, SCREENED // 2 :]
    return candidates


def _assess(problem: _Problem, estimates: np.ndarray, converged: bool) -> Calibration:
    residuals, jacobian = problem.linearized(estimates)
    low, high = problem.ranges
    sse, freedom = float(residuals @ residuals), len(residuals) - len(estimates)
    lengths = np.linalg.norm(jacobian, axis=0)
    data_size = np.linalg.norm((problem.observed.values / problem.observed.scales[:, None])[problem.filled])
    is_idle = lengths * (high - low) <= 1e-10 * data_size
    lengths[is_idle] = np.inf
    _, singular, directions = np.linalg.svd(jacobian / lengths, full_matrices=False)
    entangled = is_idle | (np.abs(directions[singular <= 1e-4 * singular[0]]) > 0.1).any(axis=0)
    errors = np.full(len(estimates), np.nan)
    if not entangled.any():
        errors = np.sqrt(sse / freedom * np.sum((directions / singular[:, None]) ** 2, axis=0)) / lengths
    # An estimate that is merely small is not on the edge: the data must also pull it across.
    pulled = estimates - (jacobian / lengths).T @ residuals / lengths
    gap = np.minimum(estimates - low, high - estimates) / (high - low)
    at_bound = (gap < 1e-9) | ((gap < 1e-4) & ((pulled <= low) | (pulled >= high)))
    fitted = problem.predictions(estimates[:, None])[0]
    margins = errors * stats.t.ppf(0.975, freedom)
    return Calibration(estimates, errors, margins, fitted, sse, len(residuals), entangled, at_bound, converged)
