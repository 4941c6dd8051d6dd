"""The values that the indices of `for` and `sum` take, all at once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from mmdesk.formula.expressions import Constant


@dataclass(frozen=True, eq=False)
class Frame:
    """One row for each combination of the indices. Outside any `for` there is one row and no index."""

    size: int = 1
    indices: Mapping[str, Constant] = field(default_factory=dict)

    def take(self, rows: np.ndarray) -> Frame:
        return Frame(len(rows), {name: values.take(rows) for name, values in self.indices.items()})

    def with_index(self, name: str, values: Constant) -> Frame:
        return Frame(self.size, {**self.indices, name: values})


SINGLE = Frame()


def places_in_runs(counts: np.ndarray) -> np.ndarray:
    """0, 1, 0, 1, 2 for runs of 2 and 3."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
