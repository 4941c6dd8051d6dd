"""The search for starting values of a function about which nothing is known."""

from collections.abc import Iterable, Sequence

import numpy as np

from mmdesk.core.regression.nonlinear import Problem
from mmdesk.engine.progress import SILENT, Progress

_TRIALS = 4_000
_VARIANTS = 800
_PARENTS = 40
_MOST_HOPS = 8


class StartSearch:
    """Many trials are ranked, the best are refined, and then variants of those hop into other valleys."""

    def __init__(self, sample: Problem) -> None:
        self._sample = sample
        self._searched = np.flatnonzero(~sample.is_linear)
        self._generator = np.random.default_rng(0)

    def run(self, progress: Progress = SILENT) -> list[np.ndarray]:
        sample, count = self._sample, len(self._searched)
        first = best = sample.ranked(trial_starts(sample, self._generator, _TRIALS if count else 1))[:_PARENTS]
        if not count or not len(first):
            return list(first)
        for _ in progress.part(0, 0.1).each(range(4)):
            best = sample.ranked(np.vstack([best, self._variants(best)]))[:_PARENTS]
        starts = [*first[: 4 + 2 * count], *best[: 4 * count : 2]]
        points = sorted(refined(sample, starts, progress.part(0.1, 0.5)), key=sample.sse)
        idle = 0
        for _ in progress.part(0.5, 1).each(range(_MOST_HOPS)):
            hops = sample.ranked(self._variants(np.array(points[:3])))[: 12 * count : 12]
            before = sample.sse(points[0])
            points = sorted(points + refined(sample, hops), key=sample.sse)
            idle = 0 if sample.sse(points[0]) < 0.999 * before else idle + 1
            if idle >= min(count, 4):
                break
        return points

    def _variants(self, parents: np.ndarray) -> np.ndarray:
        """Each has one or two parameters drawn afresh, and some of the others nudged."""
        generator = self._generator
        children = parents[generator.integers(len(parents), size=_VARIANTS)]
        children *= 1 + 0.1 * generator.standard_normal(children.shape) * generator.integers(2, size=children.shape)
        picks = generator.choice(self._searched, (2, _VARIANTS, 1))
        is_redrawn = np.any(np.arange(children.shape[1]) == picks, axis=0)
        return np.where(is_redrawn, trial_starts(self._sample, generator, _VARIANTS), children)


def trial_starts(problem: Problem, generator: np.random.Generator, count: int) -> np.ndarray:
    """Of both signs and many magnitudes, on the scales of x and y, and at places among the x."""
    shape = (count, len(problem.low))
    spans = np.ravel(np.ptp(problem.x, axis=0))
    sizes = np.clip(np.r_[spans[spans > 0], np.ravel(np.abs(problem.x).max(axis=0))], 1e-50, 1e50)
    y_size = np.abs(problem.y).max()
    scales = np.r_[1, y_size, 1 / y_size, sizes, sizes / 10, 1 / sizes, 1 / sizes, sizes**2, sizes**-2, sizes**-3]
    signs = generator.choice([1, -1], shape, p=[0.65, 0.35])
    places = generator.choice(problem.x.ravel(), shape)
    kinds = [
        signs * 10 ** generator.uniform(-1, 1, shape),
        signs * 10 ** generator.uniform(-6, 6, shape),
        signs * generator.choice(scales, shape) * 10 ** generator.uniform(-1.5, 1.5, shape),
        places,
    ]
    trials = np.choose(generator.choice(len(kinds), shape, p=[0.2, 0.1, 0.5, 0.2]), kinds)
    # In 1 + a·exp(-r·x) on calendar years, a is near exp(r·x), which no fixed range of magnitudes would reach.
    exponents = signs * generator.permuted(trials, axis=1) * places
    trials = np.where(
        (generator.random(shape) < 0.15) & (np.abs(exponents) < 650), np.exp(exponents.clip(-650, 650)), trials
    )
    trials[0] = 1
    with np.errstate(invalid="ignore"):
        between = problem.low + generator.random(shape) * (problem.high - problem.low)
    beside = np.where(np.isfinite(problem.low), problem.low + np.abs(trials), problem.high - np.abs(trials))
    is_allowed = (trials >= problem.low) & (trials <= problem.high)
    return np.where(is_allowed, trials, np.where(np.isfinite(between), between, beside))


def refined(sample: Problem, starts: Iterable[np.ndarray], progress: Progress = SILENT) -> list[np.ndarray]:
    return [sample.refined(start) for start in progress.each(list(starts))]


def best_of(problem: Problem, points: Sequence[np.ndarray]) -> np.ndarray | None:
    """Judged and polished on all rows."""
    errors = [problem.sse(point) for point in points]
    if not np.isfinite(errors).any():
        return None

    def size(point: np.ndarray) -> float:
        return np.sum(np.abs(point) * np.where(point < 0, 1.01, 1), where=~problem.is_linear)

    # Of equally good fits, such as a wave and its aliases, the one with small and positive parameters is meant.
    plainest = min(
        (point for point, sse in zip(points, errors, strict=True) if problem.ties(sse, min(errors))), key=size
    )
    polished = problem.polished(_unwound(problem, plainest))
    return polished if problem.sse(polished) <= 1.000001 * min(errors) + 1e-20 * problem.y.var() else plainest


def _unwound(problem: Problem, point: np.ndarray) -> np.ndarray:
    """Takes whole turns off any parameter that proves to be an angle, such as a phase."""
    sse = problem.sse(point)
    for index in np.flatnonzero(~problem.is_linear & (np.abs(point) > np.pi)):
        moved = point.copy()
        moved[index] = (point[index] + np.pi) % (2 * np.pi) - np.pi
        is_allowed = problem.low[index] <= moved[index] <= problem.high[index]
        if is_allowed and problem.ties(problem.sse(moved), 1.000001 * sse):
            point = moved
    return point
