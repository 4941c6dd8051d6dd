"""One run of a forecasting method, and the names of its parts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

import numpy as np

from mmdesk.i18n import Message, msg

ACTUAL = msg("Actual")
FITTED = msg("Fitted")
FORECAST = msg("Forecast")
RESIDUAL = msg("Residual")


@dataclass(frozen=True)
class Prediction:
    fitted: np.ndarray
    """NaN where undefined."""
    forecast: np.ndarray
    form: Mapping[str, Any] = field(default_factory=dict)
    """The choices that this run made for itself."""
    form_text: Message | None = None
    """Those choices in words."""
    period: int = 1
    limits: tuple[np.ndarray, np.ndarray] | None = None
    level: float = 0.95


def normal_limits(center: np.ndarray, std: np.ndarray, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    reach = -NormalDist().inv_cdf(alpha / 2) * std
    return center - reach, center + reach
