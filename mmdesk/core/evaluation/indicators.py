"""Puts indicators on one footing: larger is better, from 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

TIE_DECIMALS = 10
_ROUNDING = 4 * np.finfo(float).eps


@dataclass(frozen=True)
class Direction:
    """A benefit unless it is a cost or has a best interval. A best value is an interval of no width."""

    is_cost: bool = False
    best: tuple[float, float] | None = None


def orient(x: np.ndarray, directions: Sequence[Direction]) -> np.ndarray:
    oriented = np.empty_like(x)
    for j, direction in enumerate(directions):
        noise = _ROUNDING * np.abs(x[:, j]).max()
        column = _leveled(x[:, j], noise)
        if direction.best is not None:
            low, high = direction.best
            distance = _leveled(np.maximum(np.maximum(low - column, column - high), 0), noise)
            oriented[:, j] = 1 - distance / distance.max() if distance.max() > noise else 1
        else:
            oriented[:, j] = column.max() - column if direction.is_cost else column
    return oriented


def min_max(x: np.ndarray, *, in_place: bool = False) -> np.ndarray:
    """Each column from 0 to 1; a constant one is 0."""
    scaled = np.subtract(x, x.min(axis=0), dtype=float, out=x if in_place else None)
    span = scaled.max(axis=0)
    scaled /= np.where(span > 0, span, 1)
    return scaled


def rank_descending(scores: np.ndarray) -> np.ndarray:
    """1 for the highest score. Scores that agree to 10 decimals share the best of their ranks."""
    keys, order = _sorted_with_order(np.rint(scores * -(10.0**TIE_DECIMALS)))
    is_new = np.r_[True, keys[1:] > keys[:-1]]
    ranks = np.empty(len(scores), dtype=np.int64)
    ranks[order] = np.maximum.accumulate(np.arange(1, len(scores) + 1) * is_new)
    return ranks


def _sorted_with_order(whole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where a number and its position fit in 64 bits, they are sorted as one: `argsort` is slow beyond the cache."""
    bits = len(whole).bit_length()
    if not np.abs(whole).max() < 2.0 ** (62 - bits):
        order = np.argsort(whole)
        return whole[order], order
    packed = whole.astype(np.int64)
    packed <<= bits
    packed += np.arange(len(whole))
    packed.sort()
    return packed >> bits, packed & (2**bits - 1)


def _leveled(column: np.ndarray, noise: float) -> np.ndarray:
    """Differences that are only rounding would be stretched to the whole range by min-max scaling."""
    return np.full_like(column, column.max()) if np.ptp(column) <= noise else column
