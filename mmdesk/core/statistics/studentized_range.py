"""The distribution behind Tukey's test, for thousands of pairs at once.

SciPy's integrates afresh for every value, which for the intervals of 30 groups takes minutes. Here the tail of the
range of k normal values is tabulated once, and averaged over the distribution of the estimated std.
"""

import math
from functools import lru_cache

import numpy as np
from scipy import interpolate, special
from scipy.optimize import elementwise

from mmdesk.core.statistics.hypothesis import two_sided_p

_WIDEST_RANGE = 24.0
_NODES = 600
_NEGLIGIBLE = 1e-15


def range_p_value(q: np.ndarray, k: int, df: np.ndarray) -> np.ndarray:
    if k == 2:
        return two_sided_p(q / math.sqrt(2), df)
    half = df / 2
    ends = special.gammaincinv(half, _NEGLIGIBLE), special.gammainccinv(half, _NEGLIGIBLE)
    # On the log of the variance ratio the integrand is smooth and dies away, so equal steps converge fast.
    log_ratio = np.linspace(np.log(ends[0] / half), np.log(ends[1] / half), _NODES)
    weights = np.exp(half * (log_ratio - np.expm1(log_ratio)))
    tails = np.exp(_log_range_tail(k)(np.minimum(q * np.exp(log_ratio / 2), _WIDEST_RANGE)))
    return np.minimum(np.sum(weights * tails, axis=0) / weights.sum(axis=0), 1)


def critical_range(alpha: float, k: int, df: np.ndarray) -> np.ndarray:
    distinct, places = np.unique(df, return_inverse=True)
    unadjusted, bonferroni = (-math.sqrt(2) * special.stdtrit(distinct, alpha / tails) for tails in (2, k * (k - 1)))
    root = elementwise.find_root(
        lambda q, df: np.log(range_p_value(q, k, df) / alpha),
        (0.99 * unadjusted, 1.01 * bonferroni),
        args=(distinct,),
        tolerances={"xrtol": 1e-9},
    )
    return root.x[places]


@lru_cache(maxsize=8)
def _log_range_tail(k: int) -> interpolate.CubicSpline:
    widths = np.linspace(0, _WIDEST_RANGE, 1_201)[1:]
    largest, step = np.linspace(-8, 20, 281, retstep=True)
    below = special.ndtr(largest)
    density = k * np.exp(-(largest**2) / 2) / math.sqrt(2 * math.pi) * below ** (k - 1)
    each_far_below = special.ndtr(largest - widths[:, None]) / below
    with np.errstate(divide="ignore"):
        any_far_below = -np.expm1((k - 1) * np.log1p(-each_far_below))
    return interpolate.CubicSpline(np.r_[0, widths], np.r_[0, np.log(any_far_below @ density * step)])
