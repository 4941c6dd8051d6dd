"""Options that hold cells as the user typed them, and how those are found in a column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.core import tables as core
from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods import fields
from mmdesk.methods.tables.steps import cell_at
from mmdesk.tables import Column, Kind, Table, kinds


@dataclass(frozen=True, eq=False)
class Texts(fields.Field):
    """A list of names or cells."""

    def parse(self, value: Any, table: Table) -> list[str]:
        return texts_of(value)


@dataclass(frozen=True, eq=False)
class LevelOrder(Texts):
    """The levels of the form's `columns`, from low to high."""


@dataclass(frozen=True, eq=False)
class LevelOrderByColumn(fields.ByColumn):
    def parse_entry(self, entry: Any) -> list[str]:
        return texts_of(entry)


@dataclass(frozen=True, eq=False)
class Replacements(fields.Field):
    """Old cells and their new values. An old "" is the empty cell, and a new None empties."""

    def parse(self, value: Any, table: Table) -> dict[str, str | None]:
        if not isinstance(value, Mapping):
            raise InputError(msg("Give a new value for each old one."))
        return {kinds.cell_text(old) or "": kinds.cell_text(new) for old, new in value.items()}


def texts_of(value: Any) -> list[str]:
    return [kinds.cell_text(item) or "" for item in fields.as_list(value)]


def read_as(kind: Kind, texts: Sequence[str | None]) -> Any:
    """Typed texts as keys of a column of this kind. One that the kind cannot hold comes out empty."""
    return kinds.convert(core.as_keys(pa.array(texts, pa.string())), kind)


def places_among(column: Column, texts: Sequence[str | None]) -> np.ndarray:
    """Where each cell stands among the typed texts, by same key or by value; -1 if nowhere."""
    coded = core.key_codes(column.cells)
    places = pc.index_in(coded.distinct, read_as(column.kind, texts), skip_nulls=True)
    return core.looked_up(np.asarray(pc.fill_null(places, -1), dtype=np.int64), coded.codes)


def places_in_order(column: Column, levels: Sequence[str]) -> np.ndarray:
    """Each cell's place in `level_order`, from 0, with NaN for an empty cell."""
    keys = [core.key_text(level) for level in levels]
    if len(set(keys)) < len(keys):
        repeated = next(key for key in keys if keys.count(key) > 1)
        raise InputError(msg("“{level}” stands twice in the order of levels. Keep one.", level=repeated), "level_order")
    places = places_among(column, levels)
    missing = np.flatnonzero((places < 0) & column.filled())
    if len(missing):
        message = msg(
            "“{column}” has the level “{level}”, which is not in the order of levels (level_order). Add it there.",
            column=column.name,
            level=cell_at(column.cells, missing[0]),
        )
        raise InputError(message, "level_order")
    return np.where(places < 0, np.nan, places)
