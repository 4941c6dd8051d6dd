"""Conformal prediction intervals, made from validation errors."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Conformal:
    scale: Literal["linear", "sqrt"]
    margin: float
    floor: float
    """0 for a target that is never negative, else minus infinity."""

    def around(self, predicted: np.ndarray) -> np.ndarray:
        """Rows of (low, high)."""
        center = _on_scale(predicted, self.scale, self.floor)
        ends = np.maximum(center[:, None] + [-self.margin, self.margin], self.floor)
        return ends**2 if self.scale == "sqrt" else ends

    def interval_score(self, actual: np.ndarray, predicted: np.ndarray, alpha: float) -> float:
        """Gneiting and Raftery's (2007): the width, plus a charge for each miss."""
        low, high = self.around(predicted).T
        return float(np.mean(high - low + 2 / alpha * np.abs(actual - np.clip(actual, low, high))))


def conformal(actual: np.ndarray, predicted: np.ndarray, alpha: float, *, never_negative: bool) -> Conformal | None:
    """None when there are too few errors for this level."""
    rank = max(1, math.ceil((len(actual) + 1) * (1 - alpha) - 1e-9))
    if rank > len(actual):
        return None
    floor = 0.0 if never_negative else -np.inf

    def on(scale: Literal["linear", "sqrt"]) -> Conformal:
        errors = np.abs(_on_scale(actual, scale, floor) - _on_scale(predicted, scale, floor))
        return Conformal(scale, float(np.sort(errors)[rank - 1]), floor)

    candidates = [on("linear"), on("sqrt")] if never_negative else [on("linear")]
    return min(candidates, key=lambda candidate: candidate.interval_score(actual, predicted, alpha))


def _on_scale(values: np.ndarray, scale: str, floor: float) -> np.ndarray:
    raised = np.maximum(values, floor)
    return np.sqrt(raised) if scale == "sqrt" else raised
