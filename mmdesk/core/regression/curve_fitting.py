"""Fits a named curve or any function, finding the starting values itself."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mmdesk.core.regression.curves import Curve
from mmdesk.core.regression.inference import Estimates
from mmdesk.core.regression.nonlinear import Function, Problem, differences, evaluate, linear_parameters
from mmdesk.core.regression.starts import StartSearch, best_of, refined, trial_starts
from mmdesk.engine.progress import SILENT, Progress

_WORST_CONDITION = 1e7


@dataclass(frozen=True)
class Hints:
    """What the user knows of each parameter. A start that was not given is NaN."""

    start: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def none(cls, count: int) -> Hints:
        return cls(np.full(count, np.nan), np.full(count, -np.inf), np.full(count, np.inf))

    @property
    def has_start(self) -> bool:
        return not np.isnan(self.start).all()

    def allow(self, parameters: np.ndarray) -> bool:
        return not np.any((parameters < self.low) | (parameters > self.high))


@dataclass(frozen=True)
class CurveFit:
    problem: Problem
    point: np.ndarray
    """The parameters for the problem's own x, which is (x - center)/scale."""
    curve: Curve | None = None
    center: float = 0.0
    scale: float = 1.0

    @property
    def n(self) -> int:
        return len(self.problem.y)

    @property
    def df(self) -> int:
        return self.n - len(self.point)

    @cached_property
    def sse(self) -> float:
        return self.problem.sse(self.point)

    @property
    def r_squared(self) -> float:
        return 1 - self.sse / (self.n * self.problem.y.var())

    @property
    def residual_std(self) -> float:
        return float(np.sqrt(self.sse / self.df))

    @property
    def aicc(self) -> float:
        n, k = self.n, len(self.point) + 1
        mean_square = max(self.sse / n, 1e-20 * self.problem.y.var())
        return n * np.log(mean_square) + 2 * k + 2 * k * (k + 1) / (n - k - 1) if n > k + 1 else np.nan

    @property
    def at_bound(self) -> np.ndarray:
        return (self.point <= self.problem.low) | (self.point >= self.problem.high)

    @property
    def is_identifiable(self) -> bool:
        return bool(np.isfinite(self._covariance_root).all())

    @property
    def is_linear(self) -> bool:
        """In all its parameters together, bounded or not."""
        trials = np.random.default_rng(0).uniform(0.5, 2, (20, len(self.point))) * np.where(self.point, self.point, 1)
        everything = np.ones(len(self.point), dtype=bool)
        return bool(linear_parameters(self.problem.function, self.problem.thinned().x, trials, everything).all())

    def parameters(self, origin: float = 0.0) -> np.ndarray:
        """For x itself, or for x - origin."""
        return self._restated(self.point, origin).real

    def estimates(self) -> Estimates:
        nudges = 1e-30j * np.eye(len(self.point))[~self.at_bound]
        gradient = np.array([self._restated(self.point + nudge).imag for nudge in nudges]).reshape(nudges.shape)
        with np.errstate(all="ignore"):
            errors = np.hypot.reduce(1e30 * gradient.T @ self._covariance_root, axis=1, initial=0)
        return Estimates(self.parameters(), np.where(self.at_bound, np.nan, errors), self.df)

    def predict(self, x: np.ndarray, *, of_mean: bool = False) -> Estimates:
        """With the error of a new observation, or of the curve itself, by the delta method."""
        t = (x - self.center) / self.scale
        values = evaluate(self.problem.function, self.point[None], t)[0]
        with np.errstate(all="ignore"):
            variances = np.sum((self._jacobian(t) @ self._covariance_root) ** 2, axis=1)
        errors = np.sqrt(variances + (0 if of_mean else self.residual_std**2))
        return Estimates(np.where(np.isfinite(values), values, np.nan), errors, self.df)

    def _restated(self, point: np.ndarray, origin: float = 0.0) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.array(self.curve.restated(point, self.center - origin, self.scale)) if self.curve else point

    @cached_property
    def _steps(self) -> np.ndarray:
        return self.problem.steps(self.point, ~self.at_bound)

    def _jacobian(self, t: np.ndarray) -> np.ndarray:
        function = self.problem.function
        return differences(lambda points: evaluate(function, points, t), self.point, ~self.at_bound, self._steps)

    @cached_property
    def _covariance_root(self) -> np.ndarray:
        """F with FF' = s²(J'J)⁻¹, for the parameters that are not on a bound. NaN if J is all but singular."""
        if self.at_bound.all():
            return np.empty((0, 0))
        jacobian = self._jacobian(self.problem.x)
        lengths = np.hypot.reduce(jacobian, axis=0)
        if np.all((lengths > 0) & np.isfinite(lengths)):
            _, singular, directions = np.linalg.svd(jacobian / lengths, full_matrices=False)
            is_linear_curve = self.curve is not None and all(self.curve.is_linear)
            if singular[0] <= (1e15 if is_linear_curve else _WORST_CONDITION) * singular[-1]:
                with np.errstate(over="ignore"):
                    return self.residual_std * directions.T / singular / lengths[:, None]
        return np.full((len(lengths), len(lengths)), np.nan)


def fit_curve(
    curve: Curve, x: np.ndarray, y: np.ndarray, hints: Hints | None = None, progress: Progress = SILENT
) -> CurveFit | None:
    """None if no start leads anywhere."""
    center, scale = ((x.max() + x.min()) / 2, np.ptp(x) / 2) if curve.centered else (0.0, x.max())
    problem = Problem.unbounded(curve.function, (x - center) / scale, y, np.array(curve.is_linear))
    starts = problem.thinned().ranked(curve.starts(problem.x, y))
    point = best_of(problem, refined(problem.thinned(), starts[:4], progress.part(0, 0.5)))
    fit = None if point is None else CurveFit(problem, point, curve, float(center), float(scale))
    if hints is None or (fit and hints.allow(fit.parameters()) and (not hints.has_start or all(curve.is_linear))):
        return fit
    guided = fit_function(curve.function, x, y, hints, progress.part(0.5, 1), [fit.parameters()] if fit else [])
    if guided is None or (fit and hints.allow(fit.parameters()) and not problem.ties(guided.sse, fit.sse)):
        return fit if fit and hints.allow(fit.parameters()) else None
    conventional = replace(guided, curve=curve)
    return conventional if hints.allow(conventional.parameters()) else guided


def fit_function(
    function: Function,
    x: np.ndarray,
    y: np.ndarray,
    hints: Hints,
    progress: Progress = SILENT,
    guesses: Sequence[np.ndarray] = (),
) -> CurveFit | None:
    """A repeatable search from thousands of starts. The user's own start wins a tie."""
    problem = Problem(function, x, y, np.zeros(len(hints.start), dtype=bool), hints.low, hints.high)
    trials = trial_starts(problem.thinned(), np.random.default_rng(0), 500)
    is_open = np.isinf(hints.low) & np.isinf(hints.high)
    problem = replace(problem, is_linear=linear_parameters(function, problem.thinned().x, trials, is_open))
    sample = problem.thinned()
    usable = [np.clip(guess, hints.low, hints.high) for guess in guesses if np.isfinite(guess).all()]
    point = best_of(problem, refined(sample, usable) + StartSearch(sample).run(progress))
    if hints.has_start:
        completed = sample.ranked(np.where(np.isnan(hints.start), trials, hints.start))
        own = best_of(problem, refined(sample, completed[:1]))
        if own is not None and (point is None or problem.ties(problem.sse(own), problem.sse(point))):
            point = own
    return None if point is None else CurveFit(problem, point)
