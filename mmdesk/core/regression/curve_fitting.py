"""Fits a named curve or any function, finding the starting values itself."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mmdesk.core.regression.curves import Curve
from mmdesk.core.regression.inference import Estimates
from mmdesk.core.regression.nonlinear import Function, Problem, differences, evaluate, linear_parameters
from mmdesk.engine.progress import SILENT, Progress

_WORST_CONDITION = 1e7
_TRIALS = 4_000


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
    point = _best_of(problem, starts[:4], progress.part(0, 0.5))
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
    generator = np.random.default_rng(0)
    problem = Problem(function, x, y, np.zeros(len(hints.start), dtype=bool), hints.low, hints.high)
    trials = _trial_starts(problem, generator, _TRIALS)
    is_open = np.isinf(hints.low) & np.isinf(hints.high)
    problem = replace(problem, is_linear=linear_parameters(function, problem.thinned().x, trials[:300], is_open))
    sample = problem.thinned()
    starts = [np.clip(guess, hints.low, hints.high) for guess in guesses if np.isfinite(guess).all()]
    starts += _promising(sample, trials, generator, progress.part(0, 0.2))
    point = _best_of(problem, starts, progress.part(0.2, 0.9))
    if hints.has_start:
        completed = sample.ranked(np.where(np.isnan(hints.start), trials[:500], hints.start))
        own = _best_of(problem, completed[:1], progress.part(0.9, 1))
        if own is not None and (point is None or problem.ties(problem.sse(own), problem.sse(point))):
            point = own
    return None if point is None else CurveFit(problem, point)


def _trial_starts(problem: Problem, generator: np.random.Generator, count: int) -> np.ndarray:
    """Of both signs and many magnitudes, on the scales of x and y, and at places among the x."""
    shape = (count, len(problem.low))
    sizes = np.r_[np.ravel(np.ptp(problem.x, axis=0)), np.ravel(np.abs(problem.x).max(axis=0))]
    sizes = np.clip(sizes[sizes > 0], 1e-50, 1e50)
    y_size = np.abs(problem.y).max()
    scales = np.r_[1, y_size, 1 / y_size, sizes, 1 / sizes, 1 / sizes, sizes**2, sizes**-2, sizes**-3]
    signs = generator.choice([1, -1], shape, p=[0.65, 0.35])
    kinds = [
        signs * 10 ** generator.uniform(-1, 1, shape),
        signs * 10 ** generator.uniform(-6, 6, shape),
        signs * generator.choice(scales, shape) * 10 ** generator.uniform(-1.5, 1.5, shape),
        generator.choice(problem.x.ravel(), shape),
    ]
    trials = np.choose(generator.choice(len(kinds), shape, p=[0.25, 0.1, 0.5, 0.15]), kinds)
    trials[0] = 1
    with np.errstate(invalid="ignore"):
        between = problem.low + generator.random(shape) * (problem.high - problem.low)
    beside = np.where(np.isfinite(problem.low), problem.low + np.abs(trials), problem.high - np.abs(trials))
    is_allowed = (trials >= problem.low) & (trials <= problem.high)
    return np.where(is_allowed, trials, np.where(np.isfinite(between), between, beside))


def _promising(
    sample: Problem, trials: np.ndarray, generator: np.random.Generator, progress: Progress
) -> list[np.ndarray]:
    """The best trials, and the best after some rounds of drawing one parameter afresh and nudging the others."""
    if sample.is_linear.all():
        return list(sample.ranked(trials[:1]))
    first = best = sample.ranked(trials)[:40]
    searched = np.flatnonzero(~sample.is_linear)
    for _ in progress.each(range(5 if len(first) else 0)):
        children = best[generator.integers(len(best), size=_TRIALS // 5)]
        children *= 1 + 0.1 * generator.standard_normal(children.shape) * generator.integers(2, size=children.shape)
        redrawn = np.arange(trials.shape[1]) == generator.choice(searched, (len(children), 1))
        fresh = _trial_starts(sample, generator, len(children))
        best = sample.ranked(np.vstack([best, np.where(redrawn, fresh, children)]))[:40]
    return [*first[: 4 + 3 * len(searched)], *best[: 4 * len(searched) : 2]]


def _best_of(problem: Problem, starts: Sequence[np.ndarray] | np.ndarray, progress: Progress) -> np.ndarray | None:
    sample = problem.thinned()
    points = [sample.refined(start) for start in progress.each(list(starts))]
    errors = [problem.sse(point) for point in points]
    if not np.isfinite(errors).any():
        return None
    # Of equally good fits, such as a wave and its aliases, the one with small and positive parameters is meant.
    tied = [point for point, sse in zip(points, errors, strict=True) if problem.ties(sse, min(errors))]
    plainest = min(
        tied, key=lambda point: np.sum(np.abs(point) * np.where(point < 0, 1.01, 1), where=~problem.is_linear)
    )
    return min(problem.polished(plainest), plainest, key=lambda point: not np.isfinite(problem.sse(point)))
