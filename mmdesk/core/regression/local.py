"""Locally weighted linear regression with a Gaussian kernel."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from mmdesk.core.regression.basis import triangle
from mmdesk.engine.progress import SILENT, Progress

BANDWIDTHS = 10 ** (np.arange(-40, 21) / 20)
SCORED_ROWS = 1_000
_WORST_CONDITION = 1e8
_CELLS_IN_CACHE = 2**18
_LEAST_LOG_WEIGHT = -150.0
"""Such a weight counts for nothing, and smaller ones would only slow the arithmetic."""


@dataclass(frozen=True)
class LocalFit:
    values: np.ndarray
    own_weights: np.ndarray
    """At a fitted row, its entry on the diagonal of the smoother matrix."""
    is_mean: np.ndarray
    """Where the neighbors could not hold up a plane, so that their weighted mean was used."""


class LocalRegression:
    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        self._center, self._level = x.mean(axis=0), y.mean()
        self._x, self._y = x - self._center, y - self._level
        design = np.column_stack([np.ones(len(y)), self._x, self._y])
        self._products = (design[:, :-1, None] * design[:, None, :]).reshape(len(y), -1)

    def fit_at(self, points: np.ndarray, bandwidth: float, progress: Progress = SILENT) -> LocalFit:
        parts = [
            self._planes(batch, distances, bandwidth)
            for batch, distances in self._batches(points - self._center, None, progress)
        ]
        values, own_weights, is_mean = map(np.concatenate, zip(*parts, strict=True))
        return LocalFit(values + self._level, own_weights, is_mean)

    def leave_one_out_rmse(self, bandwidths: np.ndarray, rows: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
        parts = [
            [self._planes(batch, distances, bandwidth)[0] for bandwidth in bandwidths]
            for batch, distances in self._batches(self._x[rows], rows, progress)
        ]
        return np.sqrt(np.mean((np.concatenate(parts, axis=1) - self._y[rows]) ** 2, axis=1))

    def _batches(
        self, points: np.ndarray, left_out: np.ndarray | None, progress: Progress
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Some points, and their squared distances less the least, which makes the largest weight 1."""
        size = max(1, _CELLS_IN_CACHE // len(self._y))
        for start in progress.each(range(0, len(points), size)):
            batch = points[start : start + size]
            distances = cdist(batch, self._x, "sqeuclidean")
            if left_out is not None:
                distances[np.arange(len(batch)), left_out[start : start + size]] = np.inf
            distances -= distances.min(axis=1, keepdims=True)
            yield batch, distances

    def _planes(self, points: np.ndarray, distances: np.ndarray, bandwidth: float) -> tuple[np.ndarray, ...]:
        with np.errstate(over="ignore"):
            weights = distances / bandwidth / bandwidth / -2
        np.exp(np.maximum(weights, _LEAST_LOG_WEIGHT, out=weights), out=weights)
        size = points.shape[1] + 1
        sums = (weights @ self._products).reshape(len(points), size, size + 1)
        shift = np.tile(np.eye(size), (len(points), 1, 1))
        shift[:, 1:, 0] = -points
        normal = shift @ sums[:, :, :-1] @ shift.mT
        eigenvalues = np.linalg.eigvalsh(normal)
        # Sums are quick, but lose twice the digits. The points where that would show are solved by QR.
        is_safe = eigenvalues[:, 0] > 1e-7 * np.maximum(eigenvalues[:, -1], np.einsum("kii->k", sums[:, :, :-1]))
        values, own_weights = sums[:, 0, -1] / sums[:, 0, 0], 1 / sums[:, 0, 0]
        first_rows = np.linalg.inv(normal[is_safe])[:, 0]
        values[is_safe] = np.sum(first_rows * (shift @ sums[:, :, -1:])[is_safe, :, 0], axis=1)
        own_weights[is_safe] = first_rows[:, 0]
        is_mean = ~is_safe
        if is_mean.any():
            r = self._triangles(points[is_mean], weights[is_mean])
            singular = np.linalg.svd(r[:, :size, :size], compute_uv=False)
            holds = singular[:, 0] <= _WORST_CONDITION * singular[:, -1]
            solved = np.flatnonzero(is_mean)[holds]
            first_rows = np.linalg.inv(r[holds, :size, :size])[:, 0]
            values[solved] = np.sum(first_rows * r[holds, :size, -1], axis=1)
            own_weights[solved] = np.sum(first_rows**2, axis=1)
            is_mean[solved] = False
        return values, own_weights, is_mean

    def _triangles(self, points: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The R of each weighted design with y beside it. Heavy rows go first, which keeps QR accurate."""
        count = max(np.count_nonzero(weights > 1e-40, axis=1).max(), points.shape[1] + 2)
        nearest = np.argpartition(-weights, count - 1, axis=1)[:, :count]
        nearest = np.take_along_axis(nearest, np.argsort(-np.take_along_axis(weights, nearest, 1), axis=1), 1)
        design = np.dstack([np.ones(nearest.shape), self._x[nearest] - points[:, None], self._y[nearest]])
        return triangle(design * np.sqrt(np.take_along_axis(weights, nearest, 1))[..., None])


def evenly_spaced(n: int, most: int = SCORED_ROWS) -> np.ndarray:
    return np.linspace(0, n - 1, min(n, most)).round().astype(int)
