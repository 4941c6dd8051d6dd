"""The keys of a join: which rows match, and which keys found no partner."""

from __future__ import annotations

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
from mmdesk.methods.tables.steps import LISTED_ROWS, ROWS, cell_at, first_of, key_names, picked
from mmdesk.report import Cells, TableBlock
from mmdesk.tables import Column, Kind, kinds
from mmdesk.tables.snapshot import KIND_NAMES

_MOST_CANDIDATES = 100_000
_LONGEST_COMPARED = 100


@dataclass(frozen=True)
class Side:
    """One table's key columns."""

    columns: Sequence[Column]
    coded: Sequence[core.Coded]

    @classmethod
    def of(cls, columns: Sequence[Column]) -> Side:
        return cls(columns, [core.key_codes(column.cells) for column in columns])

    def part(self, place: int) -> Side:
        return Side([self.columns[place]], [self.coded[place]])

    def keys_among(self, is_chosen: np.ndarray) -> Keys:
        rows = np.flatnonzero(is_chosen)
        codes = core.combined_codes([coded.codes[rows] for coded in self.coded])
        first = core.first_rows(codes)
        first = np.sort(first[first >= 0])
        return Keys(self, rows[first], core.code_counts(codes)[codes[first]])

    def texts(self, rows: np.ndarray) -> list[str]:
        return key_names(self.columns, rows)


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

    def table(self, id: str, title: Text, rivals: Sequence[Keys]) -> TableBlock:
        """`rivals` are keys of the other side, first those without a partner, which a slip most likely meant."""
        rows = self.first_rows[:LISTED_ROWS]
        columns = [
            Cells(" / ".join(column.name for column in self.side.columns), self.side.texts(rows)),
            Cells(ROWS, self.counts[: len(rows)]),
            Cells(msg("Nearest key on the other side"), self._nearest(rows, rivals)),
        ]
        return TableBlock(id, title, columns, first_of(len(rows), len(self)))

    def _nearest(self, rows: np.ndarray, rivals: Sequence[Keys]) -> list[str | None]:
        other, candidates = rivals[0].side, np.concatenate([keys.first_rows for keys in rivals])
        (mine, *further), theirs = self.side.columns, other.columns[0]
        if not len(candidates):
            return [None] * len(rows)
        if not further and mine.kind == theirs.kind != "text":
            lonely = np.asarray(picked(mine.cells, rows)).astype(float)
            offered = np.asarray(picked(theirs.cells, candidates)).astype(float)
            return list(other.texts(candidates[core.nearest_numbers(lonely, offered)]))
        names = other.texts(candidates[:_MOST_CANDIDATES])
        slips, meant = ([text[:_LONGEST_COMPARED] for text in texts] for texts in (self.side.texts(rows), names))
        return [names[place] if place >= 0 else None for place in core.nearest_texts(slips, meant, len(rivals[0]))]


def codes_there(inputs: Inputs, here: Side, there: Side) -> list[np.ndarray]:
    """For each key column, each cell's code in its partner column, or -1 if that has no such cell."""
    pairs = zip(here.columns, here.coded, there.columns, there.coded, strict=True)
    return [_in_codes_there(inputs, *pair) for pair in pairs]


def match(codes: Sequence[np.ndarray], there: Side) -> core.Matching:
    both = [np.concatenate([mine, theirs.codes]) for mine, theirs in zip(codes, there.coded, strict=True)]
    return core.match_rows(*np.split(core.combined_codes(both), [len(codes[0])]))


def unknown_values(here: Side, there: Side, codes: Sequence[np.ndarray]) -> list[TableBlock]:
    """For a key of several columns: the values that a partner column lacks altogether, which recoding can mend."""
    tables = []
    for place, own in enumerate(codes):
        if len(unknown := here.part(place).keys_among(own < 0)):
            is_used = np.isin(there.coded[place].codes, own, kind="table")
            rivals = [there.part(place).keys_among(mask) for mask in (~is_used, is_used)]
            title = msg("Values of “{column}” that the other table lacks", column=here.columns[place].name)
            tables.append(unknown.table(f"unmatched_{place + 1}", title, rivals))
    return tables


def _in_codes_there(inputs: Inputs, here: Column, mine: core.Coded, there: Column, theirs: core.Coded) -> np.ndarray:
    ours, others = mine.distinct, theirs.distinct
    if not len(ours) or not len(others):
        return np.full(len(here), -1)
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
