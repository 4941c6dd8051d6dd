"""Student's and Welch's t tests."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from mmdesk.core.statistics.hypothesis import Alternative, two_sided_p


@dataclass(frozen=True)
class TTest:
    statistic: float
    df: float
    p_value: float
    mean_difference: float
    standard_error: float
    ci: tuple[float, float]
    """A one-sided interval has an infinite end."""
    cohens_d: float


def one_sample_t(differences: np.ndarray, alternative: Alternative, alpha: float) -> TTest:
    """Against 0. For pairs, give their differences."""
    n, std = len(differences), float(differences.std(ddof=1))
    return _t_test(float(differences.mean()), std / math.sqrt(n), n - 1, std, alternative, alpha)


def two_sample_t(
    first: np.ndarray, second: np.ndarray, alternative: Alternative, alpha: float, *, pooled: bool
) -> TTest:
    n1, n2 = len(first), len(second)
    v1, v2 = float(first.var(ddof=1)), float(second.var(ddof=1))
    pooled_std = math.sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / (n1 + n2 - 2))
    if pooled:
        error, df = pooled_std * math.sqrt(1 / n1 + 1 / n2), n1 + n2 - 2
    else:
        error, df = math.sqrt(v1 / n1 + v2 / n2), welch_df(v1 / n1, n1, v2 / n2, n2)
    difference = float(np.mean(first - first[0]) - np.mean(second - first[0]))
    return _t_test(difference, error, df, pooled_std, alternative, alpha)


def welch_df(first: Any, n1: Any, second: Any, n2: Any) -> Any:
    """Satterthwaite's degrees of freedom, from the squared standard errors of two means."""
    share = first / (first + second)
    return 1 / (share**2 / (n1 - 1) + (1 - share) ** 2 / (n2 - 1))


def _t_test(difference: float, error: float, df: float, std: float, alternative: Alternative, alpha: float) -> TTest:
    t = difference / error
    margin = error * float(special.stdtrit(df, 1 - (alpha / 2 if alternative == "two_sided" else alpha)))
    p_value = {"two_sided": two_sided_p(t, df), "less": special.stdtr(df, t), "greater": special.stdtr(df, -t)}
    low = -math.inf if alternative == "less" else difference - margin
    high = math.inf if alternative == "greater" else difference + margin
    return TTest(t, df, float(p_value[alternative]), difference, error, (low, high), difference / std)
