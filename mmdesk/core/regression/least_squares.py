"""Ordinary least squares and its diagnostics."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmdesk.core.regression.basis import EPSILON, Basis, independent_columns
from mmdesk.core.regression.inference import Estimates, root_mean_square
from mmdesk.core.statistics.hypothesis import HypothesisTest, chi_square_test, f_test


@dataclass(frozen=True)
class LeastSquares:
    basis: Basis
    weights: np.ndarray
    residuals: np.ndarray
    tss: float
    """About the mean, or about zero for a model without an intercept."""

    @property
    def n(self) -> int:
        return len(self.residuals)

    @property
    def df_model(self) -> int:
        return len(self.weights) - self.basis.intercept

    @property
    def df_residual(self) -> int:
        return self.n - len(self.weights)

    @property
    def sse(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def is_exact(self) -> bool:
        return self.sse == 0

    @property
    def variance(self) -> float:
        return self.sse / self.df_residual

    @property
    def r_squared(self) -> float:
        return 1 - self.sse / self.tss if self.df_model else 0.0

    @property
    def adjusted_r_squared(self) -> float:
        return 1 - (1 - self.r_squared) * (self.n - self.basis.intercept) / self.df_residual

    @cached_property
    def leverages(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self.basis.columns, self.basis.columns)

    @property
    def pinned(self) -> np.ndarray:
        """The rows of leverage 1, which the fit passes through whatever their target."""
        return self.leverages > 1 - 1e-10

    @cached_property
    def left_out_residuals(self) -> np.ndarray:
        """Each row's error under the fit to all other rows."""
        return self.residuals / np.where(self.pinned, np.nan, 1 - self.leverages)

    @property
    def cv_rmse(self) -> float:
        return root_mean_square(self.left_out_residuals)

    @property
    def cooks_distances(self) -> np.ndarray:
        return self.left_out_residuals**2 * self.leverages / (len(self.weights) * self.variance or np.nan)

    @property
    def durbin_watson(self) -> float:
        return float(np.sum(np.diff(self.residuals) ** 2) / (self.sse or np.nan))

    def covariance(self, robust: bool) -> np.ndarray:
        """Of the weights. The robust one is HC3."""
        if not robust:
            return self.variance * np.eye(len(self.weights))
        scores = self.basis.columns * self.left_out_residuals[:, None]
        return scores.T @ scores

    def estimates(self, robust: bool = False) -> Estimates:
        coefficients = self.basis.to_original @ self.weights
        return Estimates(coefficients, self.basis.errors(self.covariance(robust)), self.df_residual)

    def overall_test(self, robust: bool = False) -> HypothesisTest | None:
        """That every slope is zero, in Wald's form. With classical errors it is the F of the ANOVA table."""
        if not self.df_model or self.is_exact:
            return None
        slopes = slice(int(self.basis.intercept), None)
        weights, covariance = self.weights[slopes], self.covariance(robust)[slopes, slopes]
        wald = weights @ np.linalg.pinv(covariance, hermitian=True) @ weights
        return f_test(wald / self.df_model, self.df_model, self.df_residual)

    def breusch_pagan(self) -> HypothesisTest | None:
        """Koenker's form: n·R² of the squared residuals on the terms and a constant."""
        if not self.df_model or self.is_exact:
            return None
        basis = self.basis
        if not basis.intercept:
            basis = Basis.of(basis.columns[:, independent_columns(basis.columns)])
        excess = self.residuals**2 / np.mean(self.residuals**2) - 1
        explained = basis.columns[:, 1:].T @ excess
        share = explained @ explained / (excess @ excess) if excess.std() > 1e-9 else 0.0
        return chi_square_test(self.n * share, len(explained))

    def predict(self, x: np.ndarray, *, of_mean: bool = False) -> Estimates:
        """With the classical error of a new observation, or of the mean response."""
        columns = self.basis.at(x)
        spread = np.einsum("ij,ij->i", columns, columns) + (0 if of_mean else 1)
        return Estimates(columns @ self.weights, np.sqrt(self.variance * spread), self.df_residual)


def fit_least_squares(x: np.ndarray, y: np.ndarray, *, intercept: bool = True) -> LeastSquares:
    """The columns of x are independent, and leave a residual degree of freedom."""
    basis = Basis.of(x, intercept=intercept)
    level = y.mean() if intercept else 0.0
    deviations = y - level
    weights = basis.columns.T @ deviations
    residuals = deviations - basis.columns @ weights
    weights[0] += level * np.sqrt(len(y))
    if root_mean_square(residuals) <= 1e-13 * y.std() + 8 * EPSILON * np.abs(y).max():
        residuals[:] = 0  # Only rounding is left, and no test should be run on that.
    return LeastSquares(basis, weights, residuals, float(deviations @ deviations))
