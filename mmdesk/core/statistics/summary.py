"""One sample in a few numbers."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

_MOST_BINS = 100


@dataclass(frozen=True)
class Summary:
    """Whatever the sample is too small or too flat for is None."""

    n: int
    missing: int
    mean: float | None = None
    std: float | None = None
    variance: float | None = None
    standard_error: float | None = None
    ci: tuple[float, float] | None = None
    min: float | None = None
    q1: float | None = None
    median: float | None = None
    q3: float | None = None
    max: float | None = None
    skewness: float | None = None
    kurtosis: float | None = None
    cv: float | None = None
    outliers: int = 0

    def is_outlier(self, values: np.ndarray) -> np.ndarray:
        assert self.q1 is not None and self.q3 is not None
        return _beyond_fences(values, self.q1, self.q3)


def summarize(values: np.ndarray, alpha: float = 0.05) -> Summary:
    """NaN counts as missing. Skewness and kurtosis are G1 and G2, as in SPSS and Excel."""
    x = values[~np.isnan(values)]
    n = len(x)
    if n == 0:
        return Summary(0, len(values))
    low, q1, median, q3, high = np.quantile(x, [0, 0.25, 0.5, 0.75, 1]).tolist()
    mean = float(x.mean()) if high > low else low
    if abs(mean) <= np.finfo(float).eps * max(-low, high):
        mean = 0.0
    std = float(np.std((x - mean) / (high - low), ddof=1)) * (high - low) if high > low else 0.0
    error = std / math.sqrt(n)
    margin = error * float(special.stdtrit(max(n - 1, 1), 1 - alpha / 2))
    skewness, kurtosis = shape_of((x - mean) / std) if std else (None, None)
    has_spread = n > 1
    return Summary(
        n=n,
        missing=len(values) - n,
        mean=mean,
        std=std if has_spread else None,
        variance=std**2 if has_spread else None,
        standard_error=error if has_spread else None,
        ci=(mean - margin, mean + margin) if has_spread else None,
        min=low,
        q1=q1,
        median=median,
        q3=q3,
        max=high,
        skewness=skewness,
        kurtosis=kurtosis,
        cv=std / abs(mean) if has_spread and mean else None,
        outliers=int(_beyond_fences(x, q1, q3).sum()),
    )


def bin_edges(x: np.ndarray, bins: int | None = None) -> np.ndarray:
    """Bin edges by NumPy's automatic rule, at most 100 of them. Whole numbers get whole bins."""
    low, high = float(x.min()), float(x.max())
    if high - low <= 1e-12 * abs(low):
        return low + np.array([-0.5, 0.5]) * max(1, abs(low) * 1e-3)
    if bins is not None:
        return np.linspace(low, high, bins + 1)
    count = min(_MOST_BINS, len(np.histogram_bin_edges(x, "auto")) - 1)
    if high - low < 1e9 and max(-low, high) < 1e15 and np.all(x == np.round(x)):
        width = max(1, round((high - low) / count), math.ceil((high - low + 1) / _MOST_BINS))
        return np.arange(low - 0.5, high + width, width)
    return np.linspace(low, high, count + 1)


def z_scores(x: np.ndarray) -> np.ndarray:
    """Of columns that all vary."""
    scaled = (x - x.mean(axis=0)) / np.ptp(x, axis=0)
    return scaled / scaled.std(axis=0, ddof=1)


def places_of_largest(values: np.ndarray, most: int) -> np.ndarray:
    """Ascending, so that what is shown keeps its order. Of equal values the earlier ones are taken."""
    return np.sort(np.argsort(-values, kind="stable")[:most])


def shape_of(z: np.ndarray) -> tuple[float | None, float | None]:
    """Skewness G1 and excess kurtosis G2, from z-scores."""
    n = len(z)
    squares = z * z
    skewness = n / ((n - 1) * (n - 2)) * float(squares @ z) if n >= 3 else None
    if n < 4:
        return skewness, None
    peak = n * (n + 1) / ((n - 1) * (n - 2) * (n - 3)) * float(squares @ squares)
    return skewness, peak - 3 * (n - 1) ** 2 / ((n - 2) * (n - 3))


def _beyond_fences(x: np.ndarray, q1: float, q3: float) -> np.ndarray:
    return (x < q1 - 1.5 * (q3 - q1)) | (x > q3 + 1.5 * (q3 - q1))
