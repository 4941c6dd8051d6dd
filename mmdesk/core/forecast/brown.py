"""Brown's single, double and triple exponential smoothing (1963)."""

from dataclasses import dataclass

import numpy as np
from scipy import signal

_LEVELS = np.arange(1, 100) / 100


@dataclass(frozen=True)
class Brown:
    level: float
    smoothed: np.ndarray
    """A row for each of S¹, S² and S³."""
    coefficients: np.ndarray
    """Of the polynomial in the steps ahead, constant first."""
    fitted: np.ndarray
    forecast: np.ndarray
    forecast_std: np.ndarray
    levels: np.ndarray
    sse_by_level: np.ndarray


def brown_forecast(x: np.ndarray, horizon: int, order: int, level: float | None, start: float) -> Brown:
    centered = x - start

    def one_step_errors(alpha: float) -> np.ndarray:
        return centered[1:] - _coefficients(_smooth(centered, alpha, order), alpha).sum(axis=0)[:-1]

    sse_by_level = np.array([np.sum(one_step_errors(alpha) ** 2) for alpha in _LEVELS])
    level = level or float(_LEVELS[sse_by_level.argmin()])
    smoothed, errors = _smooth(centered, level, order), one_step_errors(level)
    coefficients = _coefficients(smoothed, level)[:, -1]
    coefficients[0] += start
    psi = signal.unit_impulse(horizon)
    for _ in range(order):
        psi = signal.lfilter([1, level - 1], [1, -1], psi)
    return Brown(
        level=level,
        smoothed=smoothed + start,
        coefficients=coefficients,
        fitted=np.r_[np.nan, x[1:] - errors],
        forecast=np.polynomial.polynomial.polyval(np.arange(1.0, horizon + 1), coefficients),
        forecast_std=np.sqrt(np.mean(errors**2) * np.cumsum(psi**2)),
        levels=_LEVELS,
        sse_by_level=sse_by_level,
    )


def _smooth(x: np.ndarray, alpha: float, order: int) -> np.ndarray:
    """Each series starts at 0."""
    series = [x]
    for _ in range(order):
        series.append(signal.lfilter([alpha], [1, alpha - 1], series[-1]))
    return np.array(series[1:])


def _coefficients(smoothed: np.ndarray, alpha: float) -> np.ndarray:
    if len(smoothed) == 1:
        return smoothed.copy()
    if len(smoothed) == 2:
        s1, s2 = smoothed
        return np.array([2 * s1 - s2, alpha / (1 - alpha) * (s1 - s2)])
    s1, s2, s3 = smoothed
    q = alpha / (2 * (1 - alpha) ** 2)
    slope = q * ((6 - 5 * alpha) * s1 - 2 * (5 - 4 * alpha) * s2 + (4 - 3 * alpha) * s3)
    return np.array([3 * s1 - 3 * s2 + s3, slope, q * alpha * (s1 - 2 * s2 + s3)])
