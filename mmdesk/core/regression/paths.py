"""Wright's split of each correlation with the target into direct and indirect effects."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Paths:
    among_features: np.ndarray
    correlations: np.ndarray
    """Of each feature with the target."""
    direct: np.ndarray

    @property
    def indirect(self) -> np.ndarray:
        """Of the row's feature through the column's; NaN on the diagonal."""
        return np.where(np.eye(len(self.direct), dtype=bool), np.nan, self.among_features * self.direct)

    @property
    def total_indirect(self) -> np.ndarray:
        return np.nansum(self.indirect, axis=1)

    @property
    def decision_coefficients(self) -> np.ndarray:
        return 2 * self.direct * self.correlations - self.direct**2


def split_correlations(x: np.ndarray, y: np.ndarray, slopes: np.ndarray) -> Paths:
    """`slopes` are the least-squares coefficients in the features' own units."""
    matrix = np.corrcoef(x, y, rowvar=False)
    return Paths(matrix[:-1, :-1], matrix[:-1, -1], slopes * x.std(axis=0) / y.std())
