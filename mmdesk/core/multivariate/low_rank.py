"""The singular value decomposition, and the best approximation of a given rank (Eckart and Young, 1936)."""

import math
from dataclasses import dataclass

import numpy as np

from mmdesk.core.multivariate.dimensions import leading_signs


@dataclass(frozen=True)
class Decomposition:
    """The matrix is `offsets` + `left` · diag(`singular_values`) · `right`ᵀ."""

    offsets: np.ndarray
    left: np.ndarray
    singular_values: np.ndarray
    right: np.ndarray

    @property
    def energy_shares(self) -> np.ndarray:
        squares = (self.singular_values / self.singular_values[0]) ** 2
        return squares / squares.sum()

    @property
    def numerical_rank(self) -> int:
        noise = max(len(self.left), len(self.right)) * np.finfo(float).eps * self.singular_values[0]
        return int(np.sum(self.singular_values > noise))

    def scores(self, rank: int) -> np.ndarray:
        return self.left[:, :rank] * self.singular_values[:rank]

    def approximation(self, rank: int) -> np.ndarray:
        return self.scores(rank) @ self.right[:, :rank].T + self.offsets

    def relative_error(self, rank: int) -> float:
        return math.sqrt(self.energy_shares[rank:].sum())

    def storage_ratio(self, rank: int) -> float:
        n, p = len(self.left), len(self.right)
        return rank * (n + p + 1) / (n * p)


def decompose(matrix: np.ndarray, *, center: bool) -> Decomposition:
    offsets = matrix.mean(axis=0) if center else np.zeros(matrix.shape[1])
    left, singular_values, transposed = np.linalg.svd(matrix - offsets, full_matrices=False)
    signs = leading_signs(transposed.T)
    left *= signs
    return Decomposition(offsets, left, singular_values, transposed.T * signs)


def energy_in_means(matrix: np.ndarray) -> float:
    """The share of the sum of squares that the columns' means alone account for."""
    scaled = matrix / np.abs(matrix).max()
    return float(len(matrix) * np.sum(scaled.mean(axis=0) ** 2) / np.sum(scaled**2))
