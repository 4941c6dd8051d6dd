"""Values that share an x as one value, smooth densities, and trend lines."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import ndimage, special

_DENSITY_POINTS = 400


@dataclass(frozen=True)
class Aggregated:
    """One entry for each distinct x, ascending."""

    x: np.ndarray
    y: np.ndarray
    counts: np.ndarray
    std: np.ndarray

    def half_width(self, kind: str) -> np.ndarray:
        """Of an error bar around a mean: `std`, `standard_error`, or the 95% `ci`. NaN for a single value."""
        if kind == "std":
            return self.std
        error = self.std / np.sqrt(np.maximum(self.counts, 1))
        return error * special.stdtrit(np.maximum(self.counts - 1, 1), 0.975) if kind == "ci" else error


def aggregate(x: np.ndarray, y: np.ndarray, how: str) -> Aggregated:
    """The `mean`, `sum`, `median` or `count` at each x. An x with nothing but NaN stays NaN, or counts 0."""
    groups = pd.Series(y).groupby(x)
    combined = groups.sum(min_count=1) if how == "sum" else groups.agg(how)
    return Aggregated(
        combined.index.to_numpy(), combined.to_numpy(dtype=float), groups.count().to_numpy(), groups.std().to_numpy()
    )


def density_curve(values: np.ndarray, reach: float = 0.0) -> np.ndarray | None:
    """Rows of (value, density): a Gaussian kernel with Scott's bandwidth, drawn `reach` bandwidths past the data.

    The values are binned first, so the time does not grow with points times values. None without any spread.
    """
    if len(values) < 2 or np.ptp(values) <= 1e-12 * np.abs(values).max():
        return None
    bandwidth = values.std(ddof=1) * len(values) ** -0.2
    grid, step = np.linspace(
        values.min() - reach * bandwidth, values.max() + reach * bandwidth, _DENSITY_POINTS, retstep=True
    )
    counts = np.bincount(np.rint((values - grid[0]) / step).astype(int), minlength=_DENSITY_POINTS)
    density = ndimage.gaussian_filter1d(counts / (len(values) * step), bandwidth / step, mode="constant")
    return np.column_stack([grid, density])


@dataclass(frozen=True)
class Trend:
    slope: float
    intercept: float
    r_squared: float | None
    n: int
    ends: tuple[float, float]
    """The least and the greatest x."""


def fit_trend(x: np.ndarray, y: np.ndarray) -> Trend | None:
    """The least-squares line, or None where x does not vary."""
    if len(x) < 2 or np.ptp(x) == 0:
        return None
    across, up = x - x.mean(), y - y.mean()
    slope = float(across @ up / (across @ across))
    r_squared = min(1.0, slope * float(across @ up / (up @ up))) if np.ptp(y) > 0 else None
    return Trend(slope, float(y.mean() - slope * x.mean()), r_squared, len(x), (x.min(), x.max()))
