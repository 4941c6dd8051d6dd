"""The keys of a join: which rows match, and which keys found no partner."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.core import tables as core
from mmdesk.errors import InputError
from mmdesk.i18n import Text, msg
from mmdesk.methods import Inputs
from mmdesk.methods.tables.steps import LISTED_ROWS, ROWS, cell_at, first_of, picked
from mmdesk.report import Cells, TableBlock
from mmdesk.tables import Column, Kind, Table, kinds, roles
from mmdesk.tables.snapshot import KIND_NAMES

_MOST_COMPARISONS = 60_000
_HEAD = 5_000
_MOST_TRIED = 12


@dataclass(frozen=True)
class Side:
    """One table's key columns."""

    columns: Sequence[Column]
    coded: Sequence[core.Coded]

    @classmethod
    def of(cls, columns: Sequence[Column]) -> Side:
        return cls(columns, [core.key_codes(column.cells) for column in columns])

    def keys_among(self, is_chosen: np.ndarray) -> Keys:
        rows = np.flatnonzero(is_chosen)
        codes = core.combined_codes([coded.codes[rows] for coded in self.coded])
        first = core.first_rows(codes)
        first = np.sort(first[first >= 0])
        return Keys(self, rows[first], core.code_counts(codes)[codes[first]])

    def texts(self, rows: np.ndarray) -> list[str]:
        parts = [kinds.as_text(picked(column.cells, rows)).to_pylist() for column in self.columns]
        return [", ".join(cells) for cells in zip(*parts, strict=True)]


@dataclass(frozen=True)
class Keys:
    """Distinct keys without an empty cell, by first appearance."""

    side: Side
    first_rows: np.ndarray
    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.first_rows)

    def texts(self, most: int) -> list[str]:
        return self.side.texts(self.first_rows[:most])

    def as_lists(self) -> Any:
        """Each key as a list of its cells."""
        parts = [picked(column.cells, self.first_rows).combine_chunks() for column in self.side.columns]
        parts = [kinds.as_text(part) if pa.types.is_timestamp(part.type) else part for part in parts]
        if len(parts) == 1:
            return pa.ListArray.from_arrays(np.arange(len(self) + 1, dtype=np.int32), parts[0])
        return [list(key) for key in zip(*(part.to_pylist() for part in parts), strict=True)]

    def table(self, id: str, title: Text, rivals: Keys) -> list[TableBlock]:
        if not len(self):
            return []
        texts = self.texts(LISTED_ROWS)
        has_text = any(column.kind == "text" for column in self.side.columns)
        candidates = {text.casefold(): text for text in rivals.texts(_MOST_COMPARISONS // len(texts) * has_text)}
        alike = [difflib.get_close_matches(text.casefold(), candidates, n=1, cutoff=0.3) for text in texts]
        columns = [
            Cells(", ".join(column.name for column in self.side.columns), texts),
            Cells(ROWS, self.counts[: len(texts)]),
            Cells(msg("Nearest key on the other side"), [candidates[found[0]] if found else None for found in alike]),
        ]
        return [TableBlock(id, title, columns, first_of(len(texts), len(self)))]


def match(inputs: Inputs, here: Side, there: Side) -> core.Matching:
    in_common = [
        np.concatenate([_in_codes_there(inputs, *pair), pair[-1].codes])
        for pair in zip(here.columns, here.coded, there.columns, there.coded, strict=True)
    ]
    codes = core.combined_codes(in_common)
    return core.match_rows(codes[: inputs.table.row_count], codes[inputs.table.row_count :])


def _in_codes_there(inputs: Inputs, here: Column, mine: core.Coded, there: Column, theirs: core.Coded) -> np.ndarray:
    ours, others = mine.distinct, theirs.distinct
    if here.kind != there.kind:
        kind: Kind = "date" if "date" in (here.kind, there.kind) else "number"
        if here.kind == kind:
            others = _read_as(kind, there, theirs, ours)
        else:
            ours = _read_as(kind, here, mine, others)
        text = msg(
            "The key “{here}” is of the kind {kind}, and “{there}” of the kind {other_kind}. "
            "Both were compared as {common}.",
            here=here.name,
            kind=KIND_NAMES[here.kind],
            there=there.name,
            other_kind=KIND_NAMES[there.kind],
            common=KIND_NAMES[kind],
        )
        inputs.warn("key_kinds_differ", text)
    places = pc.fill_null(pc.index_in(ours, others, skip_nulls=True), -1)
    return core.looked_up(np.asarray(places, dtype=np.int64), mine.codes)


def _read_as(kind: Kind, column: Column, coded: core.Coded, partners: Any) -> Any:
    converted = kinds.convert(kinds.as_text(coded.distinct), kind)
    places = np.asarray(pc.fill_null(pc.index_in(converted, partners), -1), dtype=np.int64)
    for shared in np.flatnonzero(core.code_counts(places) > 1)[:1]:
        first, second = np.flatnonzero(places == shared)[:2]
        message = msg(
            "In “{column}”, both “{first}” and “{second}” would match {value}. "
            "Write them alike if they are one key, or set the other key column's kind to Text.",
            column=column.name,
            first=cell_at(coded.distinct, first),
            second=cell_at(coded.distinct, second),
            value=cell_at(partners, shared),
        )
        raise InputError(message, "keys")
    return converted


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
    (overlap, there), name = max(((_best_partner(each, other), each.name) for each in labels), default=((0, ""), ""))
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
