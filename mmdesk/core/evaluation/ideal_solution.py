"""TOPSIS (Hwang and Yoon, 1981): rank by closeness to an ideal row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from mmdesk.core.evaluation.indicators import Direction, min_max, orient, rank_descending
from mmdesk.engine.progress import SILENT, Progress

Normalization = Literal["minmax", "vector", "oriented_vector"]
WeightPosition = Literal["matrix", "distance"]


@dataclass(frozen=True)
class Normalized:
    r: np.ndarray
    ideal: np.ndarray
    anti_ideal: np.ndarray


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


def normalize_for_topsis(x: np.ndarray, directions: Sequence[Direction], normalization: Normalization) -> Normalized:
    r = orient(x, directions)
    raw_costs = np.array([direction.is_cost and normalization == "vector" for direction in directions])
    if normalization == "minmax":
        r = min_max(r)
    else:
        r[:, raw_costs] = x[:, raw_costs]
        largest = np.abs(r).max(axis=0)
        r /= np.where(largest > 0, largest, 1)
        r /= np.where(largest > 0, np.linalg.norm(r, axis=0), 1)
    highest, lowest = r.max(axis=0), r.min(axis=0)
    return Normalized(r, np.where(raw_costs, lowest, highest), np.where(raw_costs, highest, lowest))


def topsis(matrix: Normalized, weights: np.ndarray, position: WeightPosition) -> Closeness:
    return _closeness(*_squared_gaps(matrix), weights, position)


def weight_stability(
    matrix: Normalized, weights: np.ndarray, position: WeightPosition, perturbation: float, progress: Progress = SILENT
) -> Stability:
    """Ranks again with each weight in turn lowered and raised by the share `perturbation`."""
    gaps = _squared_gaps(matrix)
    base = _closeness(*gaps, weights, position).ranks
    best, worst = base.copy(), base.copy()
    changes = list(product(range(len(weights)), (1 - perturbation, 1 + perturbation)))
    upsets = []
    for column, factor in progress.each(changes):
        changed = weights.copy()
        changed[column] *= factor
        ranks = _closeness(*gaps, changed / changed.sum(), position).ranks
        np.minimum(best, ranks, out=best)
        np.maximum(worst, ranks, out=worst)
        if ranks[base == 1].min() > 1:
            upsets.append(Upset(column, factor, int(ranks.argmin())))
    return Stability(best, worst, 1 - len(upsets) / len(changes), upsets)


def _squared_gaps(matrix: Normalized) -> tuple[np.ndarray, np.ndarray]:
    return (matrix.r - matrix.ideal) ** 2, (matrix.r - matrix.anti_ideal) ** 2


def _closeness(to_best: np.ndarray, to_worst: np.ndarray, weights: np.ndarray, position: WeightPosition) -> Closeness:
    factors = weights**2 if position == "matrix" else weights
    distance_best = np.sqrt(to_best @ factors)
    distance_worst = np.sqrt(to_worst @ factors)
    scores = distance_worst / (distance_best + distance_worst)
    return Closeness(distance_best, distance_worst, scores, rank_descending(scores))
