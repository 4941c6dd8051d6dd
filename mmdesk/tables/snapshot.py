"""A table as an immutable snapshot. A change makes a new one that shares every column it did not touch."""

from __future__ import annotations

import secrets
from collections.abc import Container, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg

Kind = Literal["number", "date", "text"]
ARROW_TYPES: dict[Kind, Any] = {"number": pa.float64(), "date": pa.timestamp("us"), "text": pa.string()}
KIND_NAMES: dict[Kind, Message] = {"number": msg("Number"), "date": msg("Date"), "text": msg("Text")}
KIND_CHOICES: dict[Kind | None, Message] = {None: msg("Automatic")} | KIND_NAMES
_ROWS_WORTH_THREADS = 100_000


def column_threads() -> ThreadPoolExecutor:
    """Arrow lets go of the interpreter lock, so columns can be worked on side by side."""
    return ThreadPoolExecutor(min(4, pa.cpu_count()))


def new_id() -> str:
    return secrets.token_hex(8)


def new_row_ids(count: int) -> pa.ChunkedArray:
    """Ids that no other table has, so that a computed column can never land on a stranger's row."""
    first = secrets.randbits(62)
    # By way of its buffer, since converting an array would import pandas at start-up.
    ids = pa.py_buffer(np.arange(first, first + count, dtype=np.int64))
    return pa.chunked_array([pa.Array.from_buffers(pa.int64(), count, [None, ids])], pa.int64())


def unique_name(name: str, taken: Container[str]) -> str:
    candidate, repeat = name, 1
    while candidate in taken:
        repeat += 1
        candidate = f"{name}_{repeat}"
    return candidate


def as_cells(values: Any) -> pa.ChunkedArray:
    """Numbers, dates or texts, from any kind of array or list, in the type that columns store. NaN is empty."""
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        values = _as_arrow(values)
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        kind: Kind = "date"
    elif pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        kind = "text"
    else:
        kind = "number"
    if values.type != ARROW_TYPES[kind]:
        values = values.cast(ARROW_TYPES[kind], safe=False)
    return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])


def _as_arrow(values: Any) -> pa.Array:
    dtype = getattr(values, "dtype", None)
    if (
        not isinstance(dtype, np.dtype)
        or dtype.kind not in "fM"
        or not len(values)
        or isinstance(values, np.ma.MaskedArray)
    ):
        return pa.array(values, from_pandas=True)
    # NumPy finds a gap several times faster than Arrow: NaN spreads to the least number, and NaT is the least integer.
    array = np.asarray(values)
    if dtype.kind == "f":
        return pa.array(array, from_pandas=bool(np.isnan(array.min())))
    counts = array.view(np.int64)
    if dtype == "datetime64[us]" and counts.min() > np.iinfo(np.int64).min:
        return pa.array(counts).view(ARROW_TYPES["date"])
    return pa.array(array, from_pandas=True)


@dataclass(frozen=True)
class Column:
    name: str
    cells: pa.ChunkedArray = field(hash=False)
    id: str = field(default_factory=new_id)
    """Stays through renames and edits."""
    version: str = field(default_factory=new_id)
    """Changes whenever a cell does."""
    kind_is_chosen: bool = False
    """The user set the kind, so typing in the column does not work it out again."""

    @classmethod
    def of(cls, name: str, values: Any) -> Column:
        return cls(name, as_cells(values))

    @cached_property
    def kind(self) -> Kind:
        return next(kind for kind, arrow_type in ARROW_TYPES.items() if arrow_type == self.cells.type)

    def __len__(self) -> int:
        return len(self.cells)

    def with_cells(self, values: Any) -> Column:
        return replace(self, cells=as_cells(values), version=new_id())

    def renamed(self, name: str) -> Column:
        return replace(self, name=name)

    def filled(self) -> np.ndarray:
        return self.cells.is_valid().to_numpy()


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    row_ids: pa.ChunkedArray = field(hash=False)
    rows_version: str = field(default_factory=new_id)
    """Changes whenever rows are added, removed or moved."""

    @classmethod
    def of(cls, columns: Iterable[Column] | Mapping[str, Any]) -> Table:
        """A new table, from columns or from `{name: values}`."""
        if isinstance(columns, Mapping):
            columns = [Column.of(name, values) for name, values in columns.items()]
        made = tuple(columns)
        return cls(made, new_row_ids(len(made[0]) if made else 0))

    @property
    def row_count(self) -> int:
        return len(self.row_ids)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name not in self._by_name:
            message = msg(
                "The table has no column “{name}”. Its columns are: {names}.", name=name, names=listing(self.names, 12)
            )
            raise InputError(message)
        return self._by_name[name]

    def shape_text(self) -> Message:
        return msg(
            "{rows} {rows:row|rows} × {columns} {columns:column|columns}",
            rows=self.row_count,
            columns=len(self.columns),
        )

    def select(self, names: Container[str]) -> Table:
        """These columns only, in table order."""
        return self.with_columns(column for column in self.columns if column.name in names)

    def with_columns(self, columns: Iterable[Column]) -> Table:
        """The same rows under other columns."""
        return replace(self, columns=tuple(columns))

    def take(self, positions: Any) -> Table:
        """The rows at these positions, in this order. They keep their ids, so no position may repeat."""
        indices = pa.array(positions, pa.int64())

        def taken(column: Column) -> Column:
            return column.with_cells(column.cells.take(indices))

        if len(indices) < _ROWS_WORTH_THREADS:
            return Table(tuple(map(taken, self.columns)), self.row_ids.take(indices))
        with column_threads() as pool:
            columns = pool.map(taken, self.columns)
            row_ids = self.row_ids.take(indices)
            return Table(tuple(columns), row_ids)

    def to_pandas(self) -> Any:
        return drain_into_frame(list(self.columns))


def drain_into_frame(columns: list[Column]) -> Any:
    """Empties the list, so that a column that nothing else holds is freed as soon as pandas has its copy."""
    # A block for each column saves a copy. But one chunk would stay read-only, and many blocks slow pandas.
    is_long = len(columns) < 50 and all(column.cells.num_chunks > 1 for column in columns)
    table = pa.table({column.name: _for_pandas(column) for column in columns})
    columns.clear()
    return table.to_pandas(split_blocks=is_long, self_destruct=True)


def _for_pandas(column: Column) -> pa.ChunkedArray:
    cells = column.cells
    if column.kind != "number" or cells.null_count:
        return cells
    try:
        return pc.cast(cells, pa.int64())
    except pa.ArrowInvalid:
        return cells
