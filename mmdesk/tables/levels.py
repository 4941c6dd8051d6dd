"""The distinct values of a column: groups, classes, states."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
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
        encoded = pc.dictionary_encode(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells)
        distinct, codes = encoded.dictionary, encoded.indices
        if cells.type != "string":
            distinct, codes = distinct.sort(), pc.index_in(distinct, distinct.sort()).take(codes)
        return cls(as_text(distinct).to_pylist(), np.asarray(pc.fill_null(codes, -1), dtype=np.int64))

    def __len__(self) -> int:
        return len(self.names)

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.names))
