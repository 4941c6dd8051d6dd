"""Reads a table as baskets of items, in any of three layouts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.core import clustering as core
from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg
from mmdesk.methods import Inputs
from mmdesk.tables import Column
from mmdesk.tables.kinds import as_text
from mmdesk.tables.levels import Levels
from mmdesk.tables.numbers import parse_numbers
from mmdesk.tables.snapshot import as_cells

Layout = Literal["binary", "attributes", "items"]
_SEPARATORS = "，;；、|"
_YES, _NO = ("1", "true", "yes", "是"), ("0", "false", "no", "否")


@dataclass(frozen=True)
class Market:
    layout: Layout
    items: list[str]
    """In the order of code points."""
    baskets: core.Baskets


@dataclass(frozen=True)
class _Entries:
    """What one column puts into the baskets."""

    rows: np.ndarray
    codes: np.ndarray
    names: list[str]


def read_market(
    inputs: Inputs, names: Sequence[str], basket: str | None, layout: Layout | None, separator: str | None
) -> Market:
    if basket in names:
        raise InputError(
            msg("“{column}” names the baskets, so it cannot hold items. Untick it.", column=basket), "columns"
        )
    columns = [inputs.table[name] for name in names]
    layout = layout or ("items" if basket else _guess_layout(columns))
    entries = [_entries(column, layout, separator) for column in columns]
    items = sorted({name for each in entries for name in each.names} - {""})
    places = {name: place for place, name in enumerate(items)}
    codes = np.concatenate(
        [np.array([places.get(name, -1) for name in each.names], dtype=int)[each.codes] for each in entries]
    )
    rows = np.concatenate([each.rows for each in entries])[codes >= 0]
    codes = codes[codes >= 0]

    ids = Levels.of(inputs.table[basket].cells).codes if basket else np.arange(inputs.table.row_count)
    has_items = np.bincount(rows, minlength=len(ids)) > 0
    is_used = (ids >= 0) & (has_items | (layout == "binary"))  # A row of zeros is a basket too.
    is_kept = is_used[rows]
    if not is_kept.any():
        raise InputError(msg("No items were found in these columns. Check the columns and the layout."), "columns")
    if not is_used.all():
        text = msg(
            "{count} of {total} rows left out, having no item or no basket: {count:row|rows} {rows}.",
            count=np.count_nonzero(~is_used),
            total=len(ids),
            rows=listing(inputs.all_rows().row_numbers[~is_used].tolist()),
        )
        inputs.warn("rows_dropped", text)
    baskets = np.zeros(len(ids), dtype=np.int64)
    baskets[is_used] = core.number_by_appearance(ids[is_used])
    return Market(
        layout, items, core.Baskets.of(baskets[rows[is_kept]], codes[is_kept], (baskets.max() + 1, len(items)))
    )


def _guess_layout(columns: Sequence[Column]) -> Layout:
    if all(map(_is_binary, columns)):
        return "binary"
    filled = [column.filled() for column in columns]
    has_inner_gap = any((~left & right).any() for left, right in pairwise(filled))
    return "attributes" if len(columns) > 1 and (has_inner_gap or all(map(np.all, filled))) else "items"


def _is_binary(column: Column) -> bool:
    def fits(cells: Any) -> bool:
        if column.kind == "number":
            values = cells.to_numpy()
            return bool(np.all((values == 0) | (values == 1) | np.isnan(values)))
        return all(text.strip().lower() in _YES + _NO for text in as_text(pc.unique(cells).drop_null()).to_pylist())

    return fits(column.cells[:100]) and fits(column.cells)


def _entries(column: Column, layout: Layout, separator: str | None) -> _Entries:
    if layout == "binary":
        rows = np.flatnonzero(_says_yes(column))
        return _Entries(rows, np.zeros(len(rows), dtype=int), [column.name])
    if layout == "attributes":
        levels = Levels.of(column.cells)
        rows = np.flatnonzero(levels.codes >= 0)
        return _Entries(rows, levels.codes[rows], [f"{column.name}={name}" for name in levels.names])
    texts = as_cells(as_text(column.cells)).combine_chunks()
    if separator is None:
        for other in _SEPARATORS:
            texts = pc.replace_substring(texts, other, ",")
    lists = pc.split_pattern(texts, separator or ",")
    pieces = pc.dictionary_encode(lists.flatten())
    names = pc.utf8_trim_whitespace(pieces.dictionary).to_pylist()
    return _Entries(np.asarray(pc.list_parent_indices(lists)), np.asarray(pieces.indices), names)


def _says_yes(column: Column) -> np.ndarray:
    if column.kind == "number":
        return column.cells.to_numpy() > 0
    words = pc.utf8_lower(pc.utf8_trim_whitespace(as_text(column.cells)))
    return np.asarray(pc.is_in(words, pa.array(_YES))) | (np.asarray(parse_numbers(words), dtype=float) > 0)
