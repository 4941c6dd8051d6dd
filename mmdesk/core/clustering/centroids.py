"""K-means, and the choice of K."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import BisectingKMeans, KMeans
from sklearn.exceptions import ConvergenceWarning

from mmdesk.core.clustering.partition import cluster_means, number_by_appearance, silhouettes, within_sum_of_squares
from mmdesk.engine.progress import SILENT, Progress

SAMPLE_ABOVE = 10_000
_SAMPLE_ROWS = 4_000
_SCAN_TOLERANCE = 1e-4


@dataclass(frozen=True)
class KMeansSettings:
    algorithm: Literal["kmeans_plus_plus", "random", "bisecting"] = "kmeans_plus_plus"
    restarts: int = 20
    max_iterations: int = 300
    seed: int = 0

    def samples(self, row_count: int) -> bool:
        """Whether the restarts are compared on a sample, and only the best is finished on all rows."""
        return self.algorithm == "kmeans_plus_plus" and row_count > SAMPLE_ABOVE


@dataclass(frozen=True)
class Partition:
    labels: np.ndarray
    wcss: float
    centers: np.ndarray
    converged: bool


@dataclass(frozen=True)
class KScan:
    """Each mapping is by K."""

    partitions: dict[int, Partition]
    second_difference: dict[int, float]
    elbow_ratio: dict[int, float | None]
    silhouette: dict[int, float]

    def suggested(self) -> dict[str, int]:
        rules: dict[str, Mapping[int, float | None]] = {
            "elbow": self.elbow_ratio,
            "silhouette": self.silhouette,
            "second_difference": self.second_difference,
        }
        return {rule: _first_best(scores) for rule, scores in rules.items()}


def scan_k(
    x: np.ndarray, largest_k: int, distinct_rows: int, settings: KMeansSettings, progress: Progress = SILENT
) -> KScan:
    last_fitted = min(largest_k + 1, distinct_rows)
    partitions = {k: _best_of_restarts(x, k, settings) for k in progress.each(range(1, last_fitted + 1))}
    wcss = {k: partition.wcss for k, partition in partitions.items()}
    drops = {k: wcss[k - 1] - wcss.get(k, 0) for k in range(2, largest_k + 2)}
    candidates = range(2, largest_k + 1)
    floor = 1e-12 * wcss[1]
    widths = silhouettes(x, [partitions[k].labels for k in candidates], settings.seed)
    return KScan(
        partitions={k: partitions[k] for k in range(1, largest_k + 1)},
        second_difference={k: drops[k] - drops[k + 1] for k in candidates},
        elbow_ratio={
            k: drops[k] / max(drops[k + 1], floor) if min(drops[k], drops[k + 1]) >= -floor else None
            for k in candidates
        },
        silhouette={k: width.mean for k, width in zip(candidates, widths, strict=True)},
    )


def fit_kmeans(x: np.ndarray, k: int, settings: KMeansSettings, scan: KScan | None = None) -> Partition:
    """The scan's partition for this K, or else a new one, iterated until no label changes."""
    partition = (scan and scan.partitions.get(k)) or _best_of_restarts(x, k, settings)
    if k > 1 and settings.algorithm == "bisecting":  # It does not tell its iterations, so we see what one more does.
        longer = _best_of_restarts(x, k, replace(settings, max_iterations=settings.max_iterations + 1))
        return replace(partition, converged=np.array_equal(longer.labels, partition.labels))
    if k == 1 or not settings.samples(len(x)):
        return partition
    return _fit(KMeans(k, init=partition.centers, n_init=1, tol=0), x, settings)


def _best_of_restarts(x: np.ndarray, k: int, settings: KMeansSettings) -> Partition:
    if k == 1:
        labels = np.zeros(len(x), dtype=np.int64)
        return Partition(labels, within_sum_of_squares(x, labels), x.mean(axis=0, keepdims=True), converged=True)
    if settings.algorithm == "bisecting":
        return _fit(BisectingKMeans(k, init="k-means++", n_init=settings.restarts, tol=0), x, settings)
    if not settings.samples(len(x)):
        start = "random" if settings.algorithm == "random" else "k-means++"
        return _fit(KMeans(k, init=start, n_init=settings.restarts, tol=0), x, settings)
    rows, weights = _coreset(x, settings.seed)
    rough = _fit(KMeans(k, n_init=settings.restarts, tol=_SCAN_TOLERANCE), x[rows], settings, weights)
    return _fit(KMeans(k, init=rough.centers, n_init=1, tol=_SCAN_TOLERANCE), x, settings)


def _coreset(x: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A weighted sample that favors far rows, so a small, distant cluster is not missed (Bachem et al., 2018)."""
    distances = np.sum((x - x.mean(axis=0)) ** 2, axis=1)
    chances = 0.5 / len(x) + 0.5 * distances / distances.sum()
    rows = np.random.default_rng(seed).choice(len(x), _SAMPLE_ROWS, p=chances)
    return rows, 1 / (_SAMPLE_ROWS * chances[rows])


def _fit(model: KMeans, x: np.ndarray, settings: KMeansSettings, weights: np.ndarray | None = None) -> Partition:
    model.set_params(max_iter=settings.max_iterations, random_state=settings.seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # A sample may hold fewer distinct rows than K.
        model.fit(x, sample_weight=weights)
    labels = number_by_appearance(model.labels_)
    converged = getattr(model, "n_iter_", 0) < settings.max_iterations or _is_fixed_point(x, labels)
    return Partition(labels, within_sum_of_squares(x, labels), model.cluster_centers_, converged)


def _is_fixed_point(x: np.ndarray, labels: np.ndarray) -> bool:
    return np.array_equal(cdist(x, cluster_means(x, labels)).argmin(axis=1), labels)


def _first_best(scores: Mapping[int, float | None]) -> int:
    return max(scores, key=lambda k: -np.inf if (score := scores[k]) is None else score)
