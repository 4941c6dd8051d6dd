"""The rank sum ratio (Tian Fengdiao, 1988), with levels cut on the probit scale."""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from mmdesk.core.evaluation.indicators import TIE_DECIMALS

_PROBIT_CUTS = {3: (4, 6), 4: (3.5, 5, 6.5), 5: (3.2, 4.4, 5.6, 6.8)}


@dataclass(frozen=True)
class ProbitTable:
    """A row for each distinct score, rising."""

    scores: np.ndarray
    counts: np.ndarray
    mean_ranks: np.ndarray
    shares: np.ndarray
    probits: np.ndarray
    places: np.ndarray
    """Each original row's place in this table."""


@dataclass(frozen=True)
class ProbitLevels:
    intercept: float
    slope: float
    r_squared: float
    cuts: np.ndarray
    levels: np.ndarray
    """For each original row; 1 is best."""

    def fitted(self, probits: np.ndarray) -> np.ndarray:
        return self.intercept + self.slope * probits


def column_ranks(z: np.ndarray, *, continuous: bool) -> np.ndarray:
    """From min-max scaled columns. 1 is the worst."""
    n = len(z)
    if continuous:
        return np.where(z.any(axis=0), 1 + (n - 1) * z, (n + 1) / 2)
    # 6.9 and 7.1 are equally far from a best value of 7, though not to the last bit.
    return stats.rankdata(np.round(z, 12), axis=0)


def probit_table(scores: np.ndarray) -> ProbitTable:
    n = len(scores)
    rounded = np.round(scores, TIE_DECIMALS)
    _, first, places, counts = np.unique(rounded, return_index=True, return_inverse=True, return_counts=True)
    mean_ranks = np.cumsum(counts) - (counts - 1) / 2
    shares = np.where(mean_ranks == n, 1 - 1 / (4 * n), mean_ranks / n)
    return ProbitTable(scores[first], counts, mean_ranks, shares, 5 + special.ndtri(shares), places)


def probit_levels(table: ProbitTable, level_count: int) -> ProbitLevels:
    line = stats.linregress(table.probits, table.scores)
    cuts = np.array(_PROBIT_CUTS[level_count], dtype=float)
    levels = level_count - np.searchsorted(cuts, table.probits, side="right")
    return ProbitLevels(float(line.intercept), float(line.slope), float(line.rvalue**2), cuts, levels[table.places])
