"""Ridge regression on the scale of correlations. One decomposition serves every penalty."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mmdesk.core.regression.basis import EPSILON, Scaling, standardized
from mmdesk.engine.progress import SILENT, Progress

RIDGE_PENALTIES = 10 ** (np.arange(-60, 31) / 10)
_WELL_CONDITIONED = 1e-5
_ROWS_IN_CACHE = 512


@dataclass(frozen=True)
class LinearFit:
    """A penalized fit: slopes of the z-scored terms, in the target's units."""

    scaling: Scaling
    mean: float
    slopes: np.ndarray

    @property
    def coefficients(self) -> np.ndarray:
        """In the terms' own units, the intercept first."""
        slopes = self.slopes / self.scaling.scale
        return np.r_[self.mean - self.scaling.center @ slopes, slopes]

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.mean + (x - self.scaling.center) @ (self.slopes / self.scaling.scale)


class Ridge:
    """With R = VΛV', the slopes at penalty k are V(Λ + k)⁻¹V'Z'y/n."""

    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        self._z, self._scaling = standardized(x)
        self._mean = float(y.mean())
        self._y = y - self._mean
        self._variance = float(y.var())
        rounding = 16 * EPSILON * np.max(np.abs(self._scaling.center) / self._scaling.scale)
        self._eigenvalues, self._vectors, self._covariances = _decompose(self._z, self._y, 1e-9 + rounding)

    @property
    def is_collinear(self) -> bool:
        """Then least squares has no single answer."""
        return len(self._eigenvalues) < self._z.shape[1]

    def fit(self, penalty: float) -> LinearFit:
        return LinearFit(self._scaling, self._mean, self.slopes(np.array([penalty]))[:, 0])

    def slopes(self, penalties: np.ndarray) -> np.ndarray:
        """A column for each penalty."""
        return self._vectors @ (self._covariances[:, None] / (self._eigenvalues[:, None] + penalties))

    def variance_inflation(self, penalty: float) -> np.ndarray:
        return self._vectors**2 @ (self._eigenvalues / (self._eigenvalues + penalty) / (self._eigenvalues + penalty))

    def effective_df(self, penalty: float) -> float:
        return float(np.sum(self._eigenvalues / (self._eigenvalues + penalty)))

    def least_squares_r_squared(self) -> float:
        return min(1.0, float(np.sum(self._covariances**2 / self._eigenvalues)) / self._variance)

    def leave_one_out_rmse(self, penalties: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
        """From e/(1 - h). NaN where a row has leverage 1, which takes a penalty of about 0."""
        n = len(self._y)
        inverses = 1 / (self._eigenvalues[:, None] + penalties)
        to_fitted, to_leverage = self._covariances[:, None] * inverses, inverses / n
        totals = np.zeros(len(penalties))
        for start in progress.each(range(0, n, _ROWS_IN_CACHE)):
            rows = slice(start, start + _ROWS_IN_CACHE)
            scores = self._z[rows] @ self._vectors
            errors = scores @ to_fitted
            errors -= self._y[rows, None]
            room = np.square(scores, out=scores) @ to_leverage
            np.subtract(1 - 1 / n, room, out=room)
            if room.min() < 1e-12:
                room[room < 1e-12] = np.nan
            errors /= room
            totals += np.einsum("ij,ij->j", errors, errors)
        return np.sqrt(totals / n)


def _decompose(z: np.ndarray, y: np.ndarray, negligible: float) -> tuple[Any, Any, Any]:
    """The nonzero eigenvalues of R, their vectors, and the covariance of y with each principal component."""
    n, terms = z.shape
    if n > terms:
        eigenvalues, vectors = np.linalg.eigh(z.T @ z / n)
        # Forming R squares the condition number, which is harmless only while that is small.
        if eigenvalues[0] > _WELL_CONDITIONED * eigenvalues[-1]:
            return eigenvalues, vectors, vectors.T @ (y @ z) / n
    left, singular, right = np.linalg.svd(z, full_matrices=False)
    kept = singular > negligible * np.sqrt(n)
    return singular[kept] ** 2 / n, right[kept].T, (singular * (y @ left))[kept] / n
