"""Grey relational analysis (Deng, 1989)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mmdesk.core.evaluation.indicators import min_max

GreyScaling = Literal["mean", "initial", "minmax"]
_NO_GAP = 1e-12


@dataclass(frozen=True)
class GreyRelation:
    delta_min: float
    delta_max: float
    coefficients: np.ndarray


def scale_series(x: np.ndarray, scaling: GreyScaling, inverse: np.ndarray | None = None) -> np.ndarray:
    """Columns marked `inverse` are turned over first. A column of zeros stays as it is."""
    x = x.copy()
    if inverse is not None:
        x[:, inverse] = x[:, inverse].max(axis=0) - x[:, inverse] if scaling == "minmax" else 1 / x[:, inverse]
    if scaling == "minmax":
        return min_max(x)
    divisors = x.mean(axis=0) if scaling == "mean" else x[0]
    return x / np.where(divisors != 0, divisors, 1)


def grey_relation(gaps: np.ndarray, rho: float) -> GreyRelation:
    """The extremes are those of the whole matrix, so that the columns' coefficients can be compared."""
    least, greatest = float(gaps.min()), float(gaps.max())
    if greatest < _NO_GAP:
        return GreyRelation(least, greatest, np.ones_like(gaps))
    return GreyRelation(least, greatest, (least + rho * greatest) / (gaps + rho * greatest))
