"""Which columns two tables are probably joined on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from mmdesk.core import tables as core
from mmdesk.tables import Column, Table, kinds, roles

_HEAD = 5_000
_MOST_TRIED = 12


def suggested_keys(here: Table, other: Table, wanted: Sequence[str]) -> dict[str, str]:
    """A partner for each wanted column. With none wanted, as many pairs as tell the other's rows apart."""
    if wanted:
        return {name: name if name in other else _best_partner(here[name], other)[1] for name in wanted if name in here}
    shared = sorted((name for name in here.names if name in other), key=lambda name: roles.is_measure(other[name]))
    pairs: dict[str, str] = {}
    codes, distinct = np.zeros(min(other.row_count, _HEAD), dtype=np.int64), 1
    for name in shared[:_MOST_TRIED]:
        finer = core.combined_codes([codes, core.key_codes(other[name].cells[:_HEAD]).codes], empty_matches=True)
        if len(np.unique(finer)) > distinct and _could_be_key(other[name]):
            pairs[name], codes, distinct = name, finer, len(np.unique(finer))
    if pairs:
        return pairs
    labels = [column for column in here.columns[:_MOST_TRIED] if not roles.is_measure(column)]
    candidates = [(*_best_partner(column, other), column.name) for column in labels]
    overlap, there, name = max(candidates, default=(0, "", ""))
    return {name: there} if overlap else {}


def _could_be_key(column: Column) -> bool:
    return column.kind != "number" or pc.all(pc.equal(pc.floor(column.cells[:_HEAD]), column.cells[:_HEAD])).as_py()


def _best_partner(column: Column, other: Table) -> tuple[int, str]:
    def keys_of(each: Column) -> Any:
        return core.as_keys(kinds.as_text(pc.unique(each.cells[:_HEAD]).drop_null()))

    mine = keys_of(column)
    overlaps = [(pc.is_in(mine, keys_of(each)).true_count, each.name) for each in other.columns[:_MOST_TRIED]]
    overlap, name = max(overlaps, key=lambda entry: entry[0], default=(0, ""))
    return overlap, name if overlap else ""
