"""Three ways to draw factors from a correlation matrix."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import optimize

from mmdesk.core.multivariate.dimensions import leading_signs
from mmdesk.engine.progress import SILENT, Progress

ExtractionMethod = Literal["principal", "principal_axis", "maximum_likelihood"]
LARGEST_COMMUNALITY = 0.995
_MOST_ITERATIONS = 10_000


@dataclass(frozen=True)
class Extraction:
    loadings: np.ndarray
    initial_communalities: np.ndarray
    communalities: np.ndarray
    at_cap: np.ndarray
    """The Heywood cases, as a mask of the columns."""
    converged: bool = True


def most_common_factors(p: int) -> int:
    """More than these have more parameters than the matrix has correlations."""
    return max(m for m in range(p) if (p - m) ** 2 >= p + m)


def extract_factors(r: np.ndarray, count: int, method: ExtractionMethod, progress: Progress = SILENT) -> Extraction:
    if method == "principal":
        loadings = _leading_axes(r, count)
        return Extraction(_signed(loadings), np.ones(len(r)), np.sum(loadings**2, axis=1), np.zeros(len(r), dtype=bool))
    squared_multiple = 1 - 1 / np.diag(np.linalg.inv(r))
    extract = _principal_axis if method == "principal_axis" else _maximum_likelihood
    loadings, communalities, converged = extract(r, count, squared_multiple, progress)
    at_cap = communalities >= LARGEST_COMMUNALITY - 1e-9
    return Extraction(_signed(loadings), squared_multiple, communalities, at_cap, converged)


def _signed(loadings: np.ndarray) -> np.ndarray:
    return loadings * leading_signs(loadings)


def _leading_axes(matrix: np.ndarray, count: int) -> np.ndarray:
    eigenvalues, vectors = np.linalg.eigh(matrix)
    return (vectors * np.sqrt(np.maximum(eigenvalues, 0)))[:, ::-1][:, :count]


def _principal_axis(
    r: np.ndarray, count: int, start: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray, bool]:
    reduced, communalities = r.copy(), np.minimum(start, LARGEST_COMMUNALITY)
    for _ in progress.each(range(_MOST_ITERATIONS)):
        np.fill_diagonal(reduced, communalities)
        loadings = _leading_axes(reduced, count)
        communalities = np.minimum(np.sum(loadings**2, axis=1), LARGEST_COMMUNALITY)
        if np.abs(communalities - np.diag(reduced)).max() < 1e-8:
            return loadings, communalities, True
    return loadings, communalities, False


def _maximum_likelihood(
    r: np.ndarray, count: int, start: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Jöreskog's (1967) search over the logs of the uniquenesses, from several starts as it has local optima."""
    p, floor = len(r), np.log(1 - LARGEST_COMMUNALITY)

    def rescaled(logs: np.ndarray) -> np.ndarray:
        return r * np.exp(-np.add.outer(logs, logs) / 2)

    def discrepancy(logs: np.ndarray) -> tuple[float, np.ndarray]:
        eigenvalues, vectors = np.linalg.eigh(rescaled(logs))
        unexplained = (np.arange(p) < p - count) | (eigenvalues < 1)
        rest = eigenvalues[unexplained]
        return float(np.sum(rest - np.log(rest) - 1)), vectors[:, unexplained] ** 2 @ (1 - rest)

    starts = [(1 - count / (2 * p)) * (1 - start), np.full(p, 0.5), (1 - start) / 4]
    searches = [
        optimize.minimize(
            discrepancy,
            np.clip(np.log(uniquenesses), floor, 0),
            jac=True,
            method="L-BFGS-B",
            bounds=[(floor, 0)] * p,
            options={"ftol": 1e-15, "gtol": 1e-10, "maxiter": 2_000},
        )
        for uniquenesses in progress.each(starts)
    ]
    best = min(searches, key=lambda search: round(search.fun, 9))
    loadings = np.exp(best.x / 2)[:, None] * _leading_axes(rescaled(best.x) - np.eye(p), count)
    next_step = np.clip(best.x - best.jac, floor, 0) - best.x
    return loadings, 1 - np.exp(best.x), bool(np.abs(next_step).max() < 1e-4)
