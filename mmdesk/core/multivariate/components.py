"""Principal components, and whether a correlation matrix is worth reducing."""

from dataclasses import dataclass

import numpy as np

from mmdesk.core.multivariate.dimensions import leading_signs
from mmdesk.core.statistics.hypothesis import HypothesisTest, chi_square_test

SINGULAR_BELOW = 1e-10


@dataclass(frozen=True)
class Components:
    means: np.ndarray
    stds: np.ndarray
    scales: np.ndarray
    """What each centered column was divided by: its std, or 1."""
    eigenvalues: np.ndarray
    """One for each column, largest first."""
    eigenvectors: np.ndarray
    """Of length 1, in columns. There are no more of them than rows."""

    @property
    def shares(self) -> np.ndarray:
        return self.eigenvalues / self.eigenvalues.sum()

    def loadings(self, count: int) -> np.ndarray:
        """The correlations of the columns with the scores."""
        return self.eigenvectors[:, :count] * np.sqrt(self.eigenvalues[:count]) * (self.scales / self.stds)[:, None]

    def scaled(self, x: np.ndarray) -> np.ndarray:
        return (x - self.means) / self.scales

    def scores(self, x: np.ndarray, count: int) -> np.ndarray:
        return self.scaled(x) @ (self.eigenvectors[:, :count] * (self.eigenvalues[:count] > 0))

    def whitened(self, scores: np.ndarray) -> np.ndarray:
        variances = self.eigenvalues[: scores.shape[1]]
        return scores / np.sqrt(np.where(variances > 0, variances, 1))

    def rebuilt(self, scores: np.ndarray) -> np.ndarray:
        return scores @ self.eigenvectors[:, : scores.shape[1]].T * self.scales + self.means

    def correlations(self) -> np.ndarray:
        loadings = self.loadings(self.eigenvectors.shape[1])
        return loadings @ loadings.T


@dataclass(frozen=True)
class Suitability:
    kmo: float
    kmo_by_column: np.ndarray
    bartlett: HypothesisTest


def principal_components(x: np.ndarray, *, standardize: bool = True) -> Components:
    """Of columns that all vary."""
    n, p = x.shape
    means, spreads = x.mean(axis=0), np.ptp(x, axis=0)
    # The triangle has the singular values and right vectors of the centered table, at a fraction of its size.
    triangle = np.linalg.qr((x - means) / spreads, mode="r") / np.sqrt(n - 1)
    stds = np.linalg.norm(triangle, axis=0) * spreads
    scales = stds if standardize else np.ones(p)
    _, singular_values, transposed = np.linalg.svd(triangle * (spreads / scales), full_matrices=False)
    singular_values[singular_values < singular_values[0] * max(n, p) * np.finfo(float).eps] = 0
    eigenvalues = np.pad(singular_values**2, (0, p - len(singular_values)))
    return Components(means, stds, scales, eigenvalues, transposed.T * leading_signs(transposed.T))


def assess_suitability(correlations: np.ndarray, n: int) -> Suitability | None:
    """The Kaiser-Meyer-Olkin measure and Bartlett's test of sphericity. None if the matrix is singular."""
    p = len(correlations)
    eigenvalues = np.linalg.eigvalsh(correlations)
    if eigenvalues[0] < SINGULAR_BELOW:
        return None
    inverse = np.linalg.inv(correlations)
    apart = ~np.eye(p, dtype=bool) & (np.abs(correlations) + np.abs(inverse) > 1e-12)
    simple = np.sum(correlations**2 * apart, axis=0)
    partial = np.sum(inverse**2 / np.outer(np.diag(inverse), np.diag(inverse)) * apart, axis=0)
    statistic = max(0, -(n - 1 - (2 * p + 5) / 6) * np.log(eigenvalues).sum())
    bartlett = chi_square_test(statistic, p * (p - 1) // 2)
    # A column that correlates with nothing has no KMO.
    with np.errstate(invalid="ignore"):
        return Suitability(simple.sum() / (simple + partial).sum(), simple / (simple + partial), bartlett)
