"""The bounds beyond which a value is an outlier."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from mmdesk.core import tables

MAD_TO_STD = 1.4826
FEWEST_TO_JUDGE = 3
_FEWEST_TO_RETEST = 7
_ROUNDING = 8 * np.finfo(float).eps


@dataclass(frozen=True)
class GrubbsTest:
    value: float
    statistic: float
    critical: float


@dataclass(frozen=True)
class Fences:
    """For each group. NaN where it has too few values, or no spread."""

    low: np.ndarray
    high: np.ndarray
    counts: np.ndarray
    tests: tuple[GrubbsTest, ...] = ()

    def at(self, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.append(self.low, np.nan)[groups], np.append(self.high, np.nan)[groups]

    def outside(self, x: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """A value that lies on a bound stays inside, however the bound was rounded."""
        low, high = self.at(groups)
        slack = _ROUNDING * np.maximum(np.abs(low), np.abs(high))
        return (x < low - slack) | (x > high + slack)


def spread_fences(method: str, x: np.ndarray, groups: np.ndarray, size: int, multiplier: float) -> Fences:
    usable = ~np.isnan(x) & (groups >= 0)
    x, groups = x[usable], groups[usable]
    if method == "iqr":
        lower, upper = tables.group_quantiles(x, groups, size, [0.25, 0.75])
        spread = upper - lower
    elif method == "zscore":
        lower = upper = tables.aggregate("mean", x, groups, size)
        spread = tables.aggregate("std", x, groups, size)
    else:
        lower = upper = tables.aggregate("median", x, groups, size)
        spread = MAD_TO_STD * tables.aggregate("median", np.abs(x - lower[groups]), groups, size)
    counts = np.bincount(groups, minlength=size)
    reach = np.where((spread > _ROUNDING * np.abs(upper)) & (counts >= FEWEST_TO_JUDGE), multiplier * spread, np.nan)
    return Fences(lower - reach, upper + reach, counts)


def grubbs_fences(x: np.ndarray, groups: np.ndarray, size: int, alpha: float) -> Fences:
    groups = np.where(np.isnan(x), -1, groups)
    low, high = np.full((2, size), np.nan)
    tests: list[GrubbsTest] = []
    for group, rows in enumerate(tables.rows_by_code(groups, size)):
        ordered = np.sort(x[rows])
        if len(ordered) >= FEWEST_TO_JUDGE and ordered[0] < ordered[-1]:
            kept = _peeled(ordered, alpha, tests)
            low[group], high[group] = kept[0], kept[-1]
    return Fences(low, high, tables.code_counts(groups, size), tuple(tests))


def grubbs_critical(n: int, alpha: float) -> float:
    t = special.stdtrit(n - 2, alpha / (2 * n))
    return (n - 1) / math.sqrt(n) / math.sqrt(1 + (n - 2) / t / t)


def _peeled(ordered: np.ndarray, alpha: float, tests: list[GrubbsTest]) -> np.ndarray:
    """The mean and the squares are updated as values leave, and worked out afresh before that costs digits."""
    mean, squares, fresh_below = 0.0, 0.0, math.inf
    while ordered[0] < ordered[-1]:
        n = len(ordered)
        if squares < fresh_below:
            mean = float(ordered.mean())
            squares = float(np.sum((ordered - mean) ** 2))
            fresh_below = squares / 100
        is_top = ordered[-1] - mean >= mean - ordered[0]
        value = float(ordered[-1 if is_top else 0])
        statistic = abs(value - mean) / math.sqrt(squares / (n - 1)) if squares > 0 else 0.0
        tests.append(GrubbsTest(value, statistic, grubbs_critical(n, alpha)))
        if statistic <= tests[-1].critical:
            break
        ordered = ordered[:-1] if is_top else ordered[1:]
        if len(ordered) < _FEWEST_TO_RETEST:
            break
        squares -= (value - mean) ** 2 * n / (n - 1)
        mean -= (value - mean) / (n - 1)
    return ordered
