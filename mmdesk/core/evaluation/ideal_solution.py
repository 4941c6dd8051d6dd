"""TOPSIS (Hwang and Yoon, 1981): rank by closeness to an ideal row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from mmdesk.core.evaluation.indicators import Direction, orient, rank_descending
from mmdesk.engine.progress import SILENT, Progress

WeightPosition = Literal["matrix", "distance"]
_POWERS = {"matrix": 2, "distance": 1}
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Normalized:
    r: np.ndarray
    ideal: np.ndarray
    anti_ideal: np.ndarray

    @classmethod
    def of_scaled(cls, z: np.ndarray) -> "Normalized":
        return cls(z, z.max(axis=0), z.min(axis=0))

    def squared_gaps(self, column: int) -> np.ndarray:
        """A row of those to the ideal, and one to the anti-ideal."""
        gaps = self.r[:, column] - [[self.ideal[column]], [self.anti_ideal[column]]]
        return np.square(gaps, out=gaps)

    def squared_distances(self, factors: np.ndarray) -> np.ndarray:
        totals = np.zeros((2, len(self.r)))
        for column, factor in enumerate(factors):
            totals += factor * self.squared_gaps(column)
        return totals


@dataclass(frozen=True)
class Closeness:
    distance_best: np.ndarray
    distance_worst: np.ndarray
    scores: np.ndarray
    ranks: np.ndarray


@dataclass(frozen=True)
class Upset:
    """A change of one weight under which another row leads."""

    column: int
    factor: float
    new_leader: int


@dataclass(frozen=True)
class Stability:
    best_rank: np.ndarray
    worst_rank: np.ndarray
    top_kept: float
    upsets: list[Upset]


def normalize_vectors(x: np.ndarray, directions: Sequence[Direction], *, orients_costs: bool) -> Normalized:
    """Each column over its length. A cost that is not oriented has its ideal at its minimum."""
    r = orient(x, directions)
    raw_costs = np.array([direction.is_cost and not orients_costs for direction in directions])
    r[:, raw_costs] = x[:, raw_costs]
    largest = np.abs(r).max(axis=0)
    r /= np.where(largest > 0, largest, 1)
    r /= np.where(largest > 0, np.linalg.norm(r, axis=0), 1)
    highest, lowest = r.max(axis=0), r.min(axis=0)
    return Normalized(r, np.where(raw_costs, lowest, highest), np.where(raw_costs, highest, lowest))


def topsis(matrix: Normalized, weights: np.ndarray, position: WeightPosition) -> Closeness:
    return _closeness(matrix.squared_distances(weights ** _POWERS[position]))


def weight_stability(
    matrix: Normalized, weights: np.ndarray, position: WeightPosition, perturbation: float, progress: Progress = SILENT
) -> Stability:
    """Ranks again with each weight in turn lowered and raised by the share `perturbation`."""
    power = _POWERS[position]
    totals = matrix.squared_distances(weights**power)
    base = _closeness(totals).ranks
    best, worst, leaders = base.copy(), base.copy(), np.flatnonzero(base == 1)
    changes = list(product(range(len(weights)), (1 - perturbation, 1 + perturbation)))
    upsets = []
    for column, factor in progress.each(changes):
        # Only one term of each distance changes, and rescaling all the weights would leave the closeness as it is.
        extra = weights[column] ** power * (max(factor**power, _ROUNDING) - 1)
        ranks = _closeness(totals + extra * matrix.squared_gaps(column)).ranks
        np.minimum(best, ranks, out=best)
        np.maximum(worst, ranks, out=worst)
        if ranks[leaders].min() > 1:
            upsets.append(Upset(column, factor, int(ranks.argmin())))
    return Stability(best, worst, 1 - len(upsets) / len(changes), upsets)


def _closeness(squared_distances: np.ndarray) -> Closeness:
    distance_best, distance_worst = np.sqrt(squared_distances)
    scores = distance_worst / (distance_best + distance_worst)
    return Closeness(distance_best, distance_worst, scores, rank_descending(scores))
