"""What all tests share."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import special

Alternative = Literal["two_sided", "less", "greater"]


@dataclass(frozen=True)
class HypothesisTest:
    statistic: float
    p_value: float
    df: Any = None
    """One number, or two for F."""


def f_test(statistic: float, df1: float, df2: float) -> HypothesisTest:
    return HypothesisTest(float(statistic), float(special.fdtrc(df1, df2, max(statistic, 0))), (df1, df2))


def chi_square_test(statistic: float, df: int) -> HypothesisTest:
    return HypothesisTest(float(statistic), float(special.chdtrc(df, max(statistic, 0))), df)


def two_sided_p(t: Any, df: Any) -> Any:
    return 2 * special.stdtr(df, -np.abs(t))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment. NaN stays NaN, and is not counted as a test."""
    count = np.count_nonzero(~np.isnan(p_values))
    order = np.argsort(p_values)[:count]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(count, 0, -1)))
    return adjusted
