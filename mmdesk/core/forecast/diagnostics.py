"""What a series is like: its autocorrelations, its season and whether it is stationary."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

KPSS_LIMIT = 0.463
"""The 5% point of the level KPSS statistic."""
_LONGEST_DETECTED_PERIOD = 24
_CLEAR_TREND = 0.7
_ROUNDING = 1e-13


@dataclass(frozen=True)
class LjungBox:
    lag: int
    statistic: float
    df: int
    p_value: float


@dataclass(frozen=True)
class DickeyFuller:
    statistic: float
    lags: int
    p_value: float


def is_flat(w: np.ndarray, source: np.ndarray) -> bool:
    """Constant, but for the rounding of the series that it was differenced from."""
    return bool(np.ptp(w) <= _ROUNDING * np.abs(source).max())


def autocorrelations(x: np.ndarray, lags: int) -> np.ndarray:
    """From lag 0, of a series that varies."""
    centered = (x - x.mean()) / np.ptp(x)
    products = np.array([centered[lag:] @ centered[: max(len(x) - lag, 0)] for lag in range(lags + 1)])
    return products / products[0]


def partial_autocorrelations(correlations: np.ndarray) -> np.ndarray:
    """From lag 1, by the Durbin-Levinson recursion."""
    partial, phi = np.empty(len(correlations) - 1), np.empty(0)
    for k in range(len(partial)):
        explained = phi @ correlations[k:0:-1]
        partial[k] = (correlations[k + 1] - explained) / (1 - phi @ correlations[1 : k + 1])
        phi = np.append(phi - partial[k] * phi[::-1], partial[k])
    return partial


def detect_period(x: np.ndarray) -> int:
    """The first clear peak in the autocorrelations of the differences, or 1."""
    changes, longest = np.diff(x), min(_LONGEST_DETECTED_PERIOD, len(x) // 3)
    if longest < 2 or is_flat(changes, x):
        return 1
    r = autocorrelations(changes, longest + 1)
    floor = max(0.5, 2 / math.sqrt(len(x)))
    return next((lag for lag in range(2, longest + 1) if r[lag] > max(r[lag - 1], r[lag + 1], floor)), 1)


def seasonal_strength(x: np.ndarray, period: int) -> float:
    from statsmodels.tsa.seasonal import STL

    if is_flat(x, x):
        return 0.0
    parts = STL((x - x.mean()) / np.ptp(x), period=period, seasonal=11, seasonal_deg=0).fit(inner_iter=2)
    detrended = np.var(parts.seasonal + parts.resid)
    return float(1 - np.var(parts.resid) / detrended) if detrended > 1e-20 else 0.0


def kpss(x: np.ndarray) -> float:
    """Kwiatkowski, Phillips, Schmidt and Shin (1992). Large when a series that varies keeps to no level."""
    n, lags = len(x), math.floor(3 * math.sqrt(len(x)) / 13)
    centered = (x - x.mean()) / np.ptp(x)
    bartlett = 1 - np.arange(1, lags + 1) / (lags + 1)
    long_run_variance = centered.var() * (1 + 2 * bartlett @ autocorrelations(x, lags)[1:])
    return float(np.sum(np.cumsum(centered) ** 2) / (n**2 * long_run_variance))


def needs_differencing(w: np.ndarray, source: np.ndarray) -> bool:
    return not is_flat(w, source) and kpss(w) > KPSS_LIMIT


def dickey_fuller(x: np.ndarray) -> DickeyFuller | None:
    """The augmented test with a constant and ∛(n - 1) lags. None if the series is too short or too regular."""
    from statsmodels.tsa.adfvalues import mackinnonp

    lags = min(math.floor(math.cbrt(len(x) - 1) + 1e-9), (len(x) - 5) // 2)
    if lags < 0:
        return None
    scaled = (x - x.mean()) / np.ptp(x)
    changes = np.lib.stride_tricks.sliding_window_view(np.diff(scaled), lags + 1)
    design = np.c_[scaled[lags:-1], np.ones(len(changes)), changes[:, :-1]]
    coefficients, sse, rank, _ = np.linalg.lstsq(design, changes[:, -1], rcond=1e-9)
    if rank < design.shape[1] or sse[0] < 1e-20:
        return None
    variance = sse[0] / (len(design) - rank) * np.sum(linalg.pinv(design)[0] ** 2)
    statistic = float(coefficients[0] / math.sqrt(variance))
    return DickeyFuller(statistic, lags, float(mackinnonp(statistic)))


def ljung_box(errors: np.ndarray, period: int, fitted_terms: int) -> LjungBox | None:
    n = len(errors)
    lag = max(min(2 * period if period > 1 else 10, n // 5), fitted_terms + 3)
    if lag >= n or not np.ptp(errors):
        return None
    statistic = float(n * (n + 2) * np.sum(autocorrelations(errors, lag)[1:] ** 2 / (n - np.arange(1, lag + 1))))
    return LjungBox(lag, statistic, lag - fitted_terms, float(special.chdtrc(lag - fitted_terms, statistic)))


def has_clear_trend(x: np.ndarray) -> bool:
    """By Spearman's correlation with time."""
    from scipy import stats

    return bool(np.ptp(x) and abs(stats.spearmanr(x, np.arange(len(x))).statistic) > _CLEAR_TREND)


def small_sample_aic(log_likelihood: float, k: int, n: int) -> float:
    """AICc (Hurvich and Tsai, 1989)."""
    return -2 * log_likelihood + 2 * k * n / (n - k - 1)
