"""The space in which rows are clustered."""

from dataclasses import dataclass

import numpy as np

from mmdesk.core.multivariate.dimensions import fewest_reaching, leading_signs


@dataclass(frozen=True)
class Projection:
    scores: np.ndarray
    """On every principal component, not rescaled."""
    variance_shares: np.ndarray

    def components_for(self, share: float) -> int:
        return fewest_reaching(self.variance_shares, share)


def principal_scores(x: np.ndarray) -> Projection:
    centered = x - x.mean(axis=0)
    variances, vectors = np.linalg.eigh(centered.T @ centered)
    variances, vectors = np.maximum(variances[::-1], 0), vectors[:, ::-1]
    return Projection(centered @ (vectors * leading_signs(vectors)), variances / variances.sum())


def count_distinct_rows(x: np.ndarray, enough: int) -> int:
    """Exact below `enough`. The first rows usually settle it, which spares sorting a large table."""
    count = len(np.unique(x[: 20 * enough], axis=0))
    return count if count >= enough else len(np.unique(x, axis=0))
