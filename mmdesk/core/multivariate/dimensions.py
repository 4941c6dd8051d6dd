"""Rules that every decomposition shares."""

import numpy as np


def leading_signs(vectors: np.ndarray) -> np.ndarray:
    """For each column, the sign of its largest entry; of entries equally large, the first decides."""
    sizes = np.abs(vectors)
    leading = np.argmax(sizes >= sizes.max(axis=0) - 1e-9, axis=0)
    return np.where(vectors[leading, np.arange(vectors.shape[1])] < 0, -1.0, 1.0)


def fewest_reaching(shares: np.ndarray, threshold: float) -> int:
    return min(len(shares), int(np.sum(np.cumsum(shares) < threshold - 1e-12)) + 1)


def count_above_mean(eigenvalues: np.ndarray) -> int:
    """Kaiser's rule, but at least one."""
    return max(1, int(np.sum(eigenvalues > eigenvalues.mean() * (1 + 1e-12))))


def composite_weights(loadings: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Each dimension's share of the kept variance, negative where it runs against its columns on the whole."""
    return np.where(loadings.sum(axis=0) < -1e-9, -1, 1) * variances / variances.sum()
