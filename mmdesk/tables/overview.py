"""A column at a glance, for its header."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.core import tables as core
from mmdesk.tables import kinds
from mmdesk.tables.snapshot import Column

_BARS = 12


@dataclass(frozen=True)
class Overview:
    missing: int
    distinct: int
    ends: tuple[str, str] | None
    """The least and the greatest number or date."""
    bars: np.ndarray
    """A small histogram; for text, the counts of the commonest values."""
    strays: np.ndarray
    clean_distinct: int
    """How many values would be left if stray spaces did not count."""


def overview_of(column: Column) -> Overview:
    filled = column.cells.drop_null()
    ends = None
    if column.kind == "text" or not len(filled):
        values, counts = pc.value_counts(filled).flatten()
        distinct, bars = len(counts), np.sort(counts)[::-1][:_BARS]
        clean_distinct = pc.count_distinct(core.cleaned(values)).as_py() if distinct else 0
    else:
        ordered = np.sort(filled.to_numpy())
        least, greatest = kinds.as_text(pa.array(ordered[[0, -1]])).to_pylist()
        ends = (least, greatest)
        numbers = np.nan_to_num(ordered.astype(float)) / 4
        distinct = clean_distinct = int(np.count_nonzero(np.diff(numbers))) + 1
        edges = np.linspace(numbers[0], numbers[-1], min(_BARS, distinct) + 1)
        bars = np.diff(np.searchsorted(numbers, edges[:-1]), append=len(numbers))
    return Overview(column.cells.null_count, distinct, ends, bars, kinds.strays(column), clean_distinct)
