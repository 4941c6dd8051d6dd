"""Estimates with their errors, and measures of fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats


@dataclass(frozen=True)
class Estimates:
    values: np.ndarray
    errors: np.ndarray
    df: int | None = None
    """For t tests; None gives z tests."""

    @classmethod
    def joined(cls, parts: Sequence[Estimates]) -> Estimates:
        values, errors = np.concatenate([(part.values, part.errors) for part in parts], axis=1)
        return cls(values, errors, parts[0].df)

    def __getitem__(self, part: slice) -> Estimates:
        return Estimates(self.values[part], self.errors[part], self.df)

    @property
    def statistics(self) -> np.ndarray:
        return self.values / np.where(self.errors > 0, self.errors, np.nan)

    @property
    def p_values(self) -> np.ndarray:
        size = np.abs(self.statistics)
        return 2 * (stats.norm.sf(size) if self.df is None else stats.t.sf(size, self.df))

    def intervals(self, alpha: float) -> np.ndarray:
        """A row of (low, high) for each value."""
        quantile = stats.norm.isf(alpha / 2) if self.df is None else stats.t.isf(alpha / 2, self.df)
        with np.errstate(invalid="ignore", over="ignore"):
            return self.values[:, None] + np.outer(self.errors, [-quantile, quantile])


def root_mean_square(errors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def r_squared(y: np.ndarray, fitted: np.ndarray) -> float:
    return float(1 - np.mean((y - fitted) ** 2) / y.var())


def ratios(logarithms: Any) -> Any:
    """Odds ratios or rate ratios. One too large for a float is infinite."""
    with np.errstate(over="ignore"):
        return np.exp(logarithms)
