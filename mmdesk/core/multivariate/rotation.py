"""Turns factors so that each column loads on few of them."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from mmdesk.core.multivariate.dimensions import leading_signs
from mmdesk.engine.progress import SILENT, Progress

RotationMethod = Literal["varimax", "promax", "none"]
_MOST_SWEEPS = 1_000
_PROMAX_POWER = 4


@dataclass(frozen=True)
class Factors:
    """Sorted by variance."""

    loadings: np.ndarray
    """The pattern matrix, where the factors are correlated."""
    correlations: np.ndarray
    variances: np.ndarray
    converged: bool

    @property
    def structure(self) -> np.ndarray:
        """The correlations of the columns with the factors."""
        return self.loadings @ self.correlations

    @property
    def assignment(self) -> np.ndarray:
        return np.abs(self.loadings).argmax(axis=1)

    def score_coefficients(self, r: np.ndarray) -> np.ndarray:
        """By the regression method, for z-scores."""
        return np.linalg.pinv(r, rcond=1e-10 / np.linalg.norm(r, 2), hermitian=True) @ self.structure


def rotate_factors(loadings: np.ndarray, method: RotationMethod, progress: Progress = SILENT) -> Factors:
    correlations, converged = np.eye(loadings.shape[1]), True
    if method != "none" and loadings.shape[1] > 1:
        loadings, converged = _varimax(loadings, progress)
        if method == "promax":
            loadings, correlations = _promax(loadings)
    variances = np.diag(correlations @ loadings.T @ loadings)
    order, signs = np.argsort(-variances, kind="stable"), leading_signs(loadings)
    correlations = (correlations * np.outer(signs, signs))[np.ix_(order, order)] + 0.0
    return Factors((loadings * signs)[:, order], correlations, variances[order], converged)


def _row_lengths(loadings: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    return np.where(lengths > 1e-10, lengths, 1)


def _varimax(loadings: np.ndarray, progress: Progress) -> tuple[np.ndarray, bool]:
    """Kaiser's (1958) rotations of one plane at a time, on rows of length 1."""
    lengths = _row_lengths(loadings)
    factors = (loadings / lengths).T.copy()
    for _ in progress.each(range(_MOST_SWEEPS)):
        largest_turn = 0.0
        for a, b in combinations(range(len(factors)), 2):
            # With a plane's points as complex numbers, the best angle is a quarter of this sum's argument.
            points = factors[a] + 1j * factors[b]
            squares = points * points
            moment = squares @ squares - squares.sum() ** 2 / len(points)
            angle = math.atan2(moment.imag, moment.real) / 4 if abs(moment) > 1e-12 else 0.0
            turned = points * complex(math.cos(angle), -math.sin(angle))
            factors[a], factors[b] = turned.real, turned.imag
            largest_turn = max(largest_turn, abs(angle))
        if largest_turn < 1e-9:
            return factors.T * lengths, True
    return factors.T * lengths, False


def _promax(varimax: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    target = np.sign(varimax) * np.abs(varimax / _row_lengths(varimax)) ** _PROMAX_POWER
    transform = np.linalg.lstsq(varimax, target)[0]
    covariances = np.linalg.inv(transform.T @ transform)
    stds = np.sqrt(np.diag(covariances))
    return varimax @ transform * stds, covariances / np.outer(stds, stds)
