"""Canonical correlation (Hotelling, 1936), by the QR method of Björck and Golub (1973)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mmdesk.core.multivariate.dimensions import leading_signs
from mmdesk.core.statistics.hypothesis import chi_square_test, f_test
from mmdesk.core.statistics.summary import z_scores


@dataclass(frozen=True)
class ColumnSet:
    """A set's z-scores are √(n - 1) · `basis` · `triangle`."""

    basis: np.ndarray
    triangle: np.ndarray
    stds: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray) -> "ColumnSet":
        basis, triangle = np.linalg.qr(z_scores(x) / math.sqrt(len(x) - 1))
        return cls(basis, triangle, x.std(axis=0, ddof=1))

    def first_redundant(self) -> int | None:
        """The first column that is a combination of earlier ones."""
        return next(iter(np.flatnonzero(np.abs(np.diag(self.triangle)) < 1e-7).tolist()), None)

    def inflation_factors(self) -> np.ndarray:
        return np.sum(np.linalg.inv(self.triangle) ** 2, axis=1)


@dataclass(frozen=True)
class Variates:
    """One set's side of every pair. Matrices have a column for each pair."""

    coefficients: np.ndarray
    raw_coefficients: np.ndarray
    loadings: np.ndarray
    cross_loadings: np.ndarray
    variance_explained: np.ndarray
    redundancy: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class WilksTest:
    """That this pair's correlation and all later ones are zero."""

    wilks_lambda: float
    statistic: float
    df: tuple[float, float]
    p_value: float
    chi_square: float
    chi_square_p_value: float


@dataclass(frozen=True)
class Canonical:
    correlations: np.ndarray
    x: Variates
    y: Variates
    tests: Sequence[WilksTest]

    def significant_pairs(self, alpha: float) -> int:
        return next((index for index, test in enumerate(self.tests) if test.p_value >= alpha), len(self.tests))


def canonical_correlation(x: ColumnSet, y: ColumnSet) -> Canonical:
    left, correlations, transposed = np.linalg.svd(x.basis.T @ y.basis, full_matrices=False)
    correlations[correlations > 1 - 1e-14] = 1
    signs = leading_signs(np.linalg.solve(x.triangle, left))
    n, p, q = len(x.basis), len(x.stds), len(y.stds)
    tests = [_wilks_test(correlations[k:], p - k, q - k, n - 1 - (p + q + 1) / 2) for k in range(len(correlations))]
    sides = _variates(x, left * signs, correlations), _variates(y, transposed.T * signs, correlations)
    return Canonical(correlations, *sides, tests)


def _variates(columns: ColumnSet, directions: np.ndarray, correlations: np.ndarray) -> Variates:
    coefficients = np.linalg.solve(columns.triangle, directions)
    loadings = columns.triangle.T @ directions
    explained = np.mean(loadings**2, axis=0)
    return Variates(
        coefficients=coefficients,
        raw_coefficients=coefficients / columns.stds[:, None],
        loadings=loadings,
        cross_loadings=loadings * correlations,
        variance_explained=explained,
        redundancy=explained * correlations**2,
        scores=columns.basis @ directions * math.sqrt(len(columns.basis) - 1),
    )


def _wilks_test(correlations: np.ndarray, a: int, b: int, m: float) -> WilksTest:
    """With Rao's F and Bartlett's chi-square."""
    s = math.sqrt((a**2 * b**2 - 4) / (a**2 + b**2 - 5)) if a * b > 2 else 1
    df1, df2 = a * b, m * s - a * b / 2 + 1
    with np.errstate(divide="ignore"):
        log_lambda = np.log1p(-(correlations**2)).sum()
    rao = f_test(np.expm1(-log_lambda / s) * df2 / df1, df1, df2)
    bartlett = chi_square_test(-m * log_lambda, df1)
    return WilksTest(math.exp(log_lambda), rao.statistic, rao.df, rao.p_value, bartlett.statistic, bartlett.p_value)
