"""The terms of a model, centered, scaled and made orthogonal, so that years fit as well as 1, 2, 3."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import linalg

EPSILON = float(np.finfo(float).eps)
_EXACT_COMBINATION = 1e-9


@dataclass(frozen=True)
class Scaling:
    center: np.ndarray
    scale: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return (x - self.center) / self.scale


def standardized(x: np.ndarray, *, centered: bool = True) -> tuple[np.ndarray, Scaling]:
    """Z-scores with the std dividing by n. A constant column becomes zeros."""
    center = x.mean(axis=0) if centered else np.zeros(x.shape[1])
    z = x - center
    scale = np.sqrt(np.einsum("ij,ij->j", z, z) / len(x))
    scale[scale <= 4 * EPSILON * np.abs(center)] = np.inf
    z /= scale
    return z, Scaling(center, scale)


def varies(x: np.ndarray) -> np.ndarray:
    """Whether each column differs by more than rounding."""
    low, high = x.min(axis=0), x.max(axis=0)
    return high - low > np.maximum(16 * EPSILON * np.maximum(-low, high), 1e-150)


def triangle(x: np.ndarray) -> np.ndarray:
    """The R of x = QR: few rows whose columns have the same lengths and angles as those of x."""
    return np.asarray(np.linalg.qr(x, mode="r"))


def independent_columns(x: np.ndarray, *, intercept: bool = True) -> np.ndarray:
    """False for each column that is an exact combination of earlier ones."""
    z, scaling = standardized(x, centered=intercept)
    columns = triangle(z) / np.sqrt(len(x))
    # Centering a column that lies far from zero magnifies the rounding in its cells.
    rounding = np.maximum.accumulate(16 * EPSILON * np.abs(scaling.center) / scaling.scale)
    spanned = np.empty((len(columns), 0))
    is_independent = np.zeros(x.shape[1], dtype=bool)
    for index, column in enumerate(columns.T):
        rest = remainder(column, spanned)
        length = np.linalg.norm(rest)
        if length > _EXACT_COMBINATION + rounding[index] and spanned.shape[1] < len(x) - intercept:
            is_independent[index] = True
            spanned = np.column_stack([spanned, rest / length])
    return is_independent


def remainder(x: np.ndarray, orthonormal: np.ndarray) -> np.ndarray:
    """What these orthonormal columns leave unexplained. The second pass removes the rounding of the first."""
    for _ in range(2):
        x = x - orthonormal @ (orthonormal.T @ x)
    return x


def variance_inflation(x: np.ndarray) -> np.ndarray:
    """1/(1 - R²) of each column on the others and a constant."""
    if not x.shape[1]:
        return np.empty(0)
    _, singular, directions = np.linalg.svd(triangle(standardized(x)[0]) / np.sqrt(len(x)), full_matrices=False)
    factors = np.sum((directions / np.maximum(singular, EPSILON)[:, None]) ** 2, axis=0)
    return np.where(factors < 1e24, factors, np.inf)


@dataclass(frozen=True)
class Basis:
    """Orthonormal columns that span the constant, if there is one, and independent terms."""

    columns: np.ndarray
    scaling: Scaling
    unmixing: np.ndarray
    """Takes the scaled terms to their orthonormal columns."""
    intercept: bool

    @classmethod
    def of(cls, x: np.ndarray, *, intercept: bool = True) -> Basis:
        z, scaling = standardized(x, centered=intercept)
        q, r = linalg.qr(z, mode="economic", overwrite_a=True, check_finite=False)
        columns = np.column_stack([np.full(len(x), len(x) ** -0.5), q]) if intercept else q
        return cls(columns, scaling, np.linalg.inv(r), intercept)

    def at(self, x: np.ndarray) -> np.ndarray:
        """The same columns for any rows."""
        terms = self.scaling(x) @ self.unmixing
        return np.column_stack([np.full(len(x), len(self.columns) ** -0.5), terms]) if self.intercept else terms

    @property
    def to_original(self) -> np.ndarray:
        """Takes weights of the columns to coefficients in the terms' own units, the intercept first."""
        slopes = self.unmixing / self.scaling.scale[:, None]
        if not self.intercept:
            return slopes
        matrix = linalg.block_diag(len(self.columns) ** -0.5, slopes)
        matrix[0, 1:] = -self.scaling.center @ slopes
        return matrix

    def errors(self, covariance: np.ndarray) -> np.ndarray:
        """The coefficients' standard errors, from the covariance of the weights."""
        matrix = self.to_original
        return np.sqrt(np.maximum(np.sum(matrix @ covariance * matrix, axis=1), 0))
