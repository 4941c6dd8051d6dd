"""Weights that the data decide."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

_NO_CONFLICT = 1e-10
_CELLS_IN_THE_CACHE = 16_384
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class EntropyWeights:
    entropy: np.ndarray
    divergence: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class CriticWeights:
    contrast: np.ndarray
    conflict: np.ndarray
    information: np.ndarray
    weights: np.ndarray
    correlations: np.ndarray
    """NaN for a constant column."""
    has_conflict: bool


def entropy_weights(values: np.ndarray) -> EntropyWeights:
    """From columns that are never negative, at least one of which varies."""
    divergence = np.array([_divergence(column) for column in values.T])
    return EntropyWeights(1 - divergence, divergence, divergence / divergence.sum())


def critic_weights(z: np.ndarray) -> CriticWeights:
    """From min-max scaled columns (Diakoulaki, Mavrotas and Papayannakis, 1995)."""
    varies = np.ptp(z, axis=0) > 0
    correlations = np.full((z.shape[1], z.shape[1]), np.nan)
    covariances = _covariances(z)
    contrast, pairs = np.sqrt(np.diag(covariances)), np.ix_(varies, varies)
    correlations[pairs] = np.clip(covariances[pairs] / np.outer(contrast, contrast)[pairs], -1, 1)
    conflict = np.nansum(1 - correlations, axis=0)
    information = contrast * conflict
    has_conflict = bool(conflict.max() >= _NO_CONFLICT)
    shares = information if has_conflict else varies
    return CriticWeights(contrast, conflict, information, shares / shares.sum(), correlations, has_conflict)


def _blocks(values: np.ndarray, cells: int) -> Iterator[np.ndarray]:
    """Some rows at a time, so that nothing worked out from them is as large as the whole."""
    rows = max(1, cells // values[0].size)
    return (values[start : start + rows] for start in range(0, len(values), rows))


def _covariances(z: np.ndarray) -> np.ndarray:
    means, products = z.mean(axis=0), np.zeros((z.shape[1], z.shape[1]))
    for block in _blocks(z, _CELLS_AT_ONCE):
        centered = block - means
        products += centered.T @ centered
    return products / (len(z) - 1)


def _divergence(column: np.ndarray) -> float:
    """1 - e as the mean of q ln q - (q - 1), with q = n p, which keeps its digits when a column is nearly even."""
    if not np.ptp(column):
        return 0.0
    mean, total = column.mean(), 0.0
    for block in _blocks(column, _CELLS_IN_THE_CACHE):
        excess = (block - mean) / mean
        logs = np.log1p(excess, out=np.zeros_like(excess), where=excess > -1)
        total += np.where(np.abs(excess) < 1e-6, excess**2 / 2, (1 + excess) * logs - excess).sum()
    return float(total / len(column) / np.log(len(column)))
