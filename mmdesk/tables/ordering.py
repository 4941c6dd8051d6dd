"""The order of rows under a sort."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.tables.numbers import Cells

_DIGITS = re.compile(r"[0-9]+")


def sort_order(keys: Sequence[Cells], descending: Sequence[bool]) -> np.ndarray:
    """Ties keep their order, and empty cells go last in both directions."""
    table = pa.table({str(index): sort_key(cells) for index, cells in enumerate(keys)})
    directions = [(str(index), "descending" if down else "ascending") for index, down in enumerate(descending)]
    return np.asarray(pc.sort_indices(table, directions), dtype=np.int64)


def sort_key(cells: Cells) -> Cells:
    """Text sorts as people expect: `A2` before `A10`, and Chinese by GB18030, which is pinyin for common characters."""
    if not pa.types.is_string(cells.type):
        return cells
    distinct = pc.unique(cells).drop_null()
    keys = [_DIGITS.sub(_sortable_number, text.lower()).encode("gb18030") for text in distinct.to_pylist()]
    return pc.rank(pa.array(keys, pa.binary()), tiebreaker="dense").take(pc.index_in(cells, distinct))


def _sortable_number(match: re.Match[str]) -> str:
    digits = match[0].lstrip("0")
    return f"{len(digits):03}{digits}"
