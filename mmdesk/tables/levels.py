"""The distinct values of a column: groups, classes, states."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from mmdesk.tables.kinds import as_text
from mmdesk.tables.numbers import Cells


@dataclass(frozen=True)
class Levels:
    names: list[str]
    """As the cells read. Numbers and dates ascend; text is in order of first appearance."""
    codes: np.ndarray
    """Each row's place in `names`, or -1 for an empty cell."""

    @classmethod
    def of(cls, cells: Cells) -> "Levels":
        distinct = pc.unique(cells).drop_null()
        if cells.type != "string":
            distinct = distinct.sort()
        codes = pc.fill_null(pc.index_in(cells, distinct), -1)
        return cls(as_text(distinct).to_pylist(), np.asarray(codes, dtype=np.int64))

    def __len__(self) -> int:
        return len(self.names)

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.names))
