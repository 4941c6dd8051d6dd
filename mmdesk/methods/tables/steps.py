"""What every step that makes data shares: its options' base, its limits and the frame of its report."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, full_number, listing, msg, sentences
from mmdesk.methods import BaseOptions, Inputs, Method, fields
from mmdesk.report import Block, Cells, Reading, Report, TableBlock
from mmdesk.tables import Column, Table, kinds
from mmdesk.tables.reading import limits

DAY = 86_400e6
"""In microseconds, which dates count."""
SHOWN_ROWS = 10
LISTED_ROWS = 300
_SHOWN_COLUMNS = 12
COLUMN = msg("Column")
EMPTY = msg("(empty)")
ROW = msg("Row")
ROWS = msg("Rows", "count")


class StepOptions(BaseOptions):
    """The window lists these methods in the Data menu, and previews them under their form."""

    @classmethod
    def from_selection(cls, selected: Sequence[Column]) -> dict[str, Any]:
        """The options that the columns selected in the sheet fill in."""
        for option in cls.declared():
            if option.name in ("column", "columns") and isinstance(option.field, fields.Column):
                names = [column.name for column in selected if column.kind in option.field.kinds]
                return {option.name: names if option.name == "columns" else names[0]} if names else {}
        return {}

    @classmethod
    def unopened_table(cls, given: Mapping[str, Any]) -> Table | None:
        """The first rows of a file that these options read instead of an open table."""
        return None


def unopened_table(method: Method, given: Mapping[str, Any]) -> Table | None:
    return method.options.unopened_table(given) if issubclass(method.options, StepOptions) else None


def check_size(rows: int, columns: int) -> None:
    """Called before the result is built."""
    if rows > limits.MAX_ROWS or rows * columns > limits.MAX_CELLS:
        message = msg(
            "The result would have {rows} rows and {columns} columns. The limits are {max_rows} rows and "
            "{max_cells} cells. Filter or summarize the table first.",
            rows=rows,
            columns=columns,
            max_rows=limits.MAX_ROWS,
            max_cells=limits.MAX_CELLS,
        )
        raise InputError(message)


def table_report(
    inputs: Inputs, table: Table, said: Text, data: Mapping[str, Any], blocks: Sequence[Block] = ()
) -> Report:
    counts = {"rows_in": inputs.table.row_count, "rows_out": table.row_count}
    reading = Reading(sentences(msg("Rows: {rows_in} → {rows_out}.", **counts), said))
    return Report({"table": table, **counts, **data}, [reading, *blocks, first_rows(table.columns)], table=table)


def first_rows(columns: Sequence[Column]) -> TableBlock:
    cells = head_of(columns, SHOWN_ROWS, _SHOWN_COLUMNS)
    return TableBlock("first_rows", msg("First rows of the result"), cells, columns_shown(len(cells), len(columns)))


def cells_of(columns: Sequence[Column], rows: np.ndarray) -> list[Cells]:
    """Short numbers read as they do in the sheet, and long ones are rounded."""
    shown = []
    for column in columns:
        cells = picked(column.cells, rows)
        is_short = column.kind != "number" or all(len(full_number(x or 0)) < 10 for x in cells.to_pylist())
        shown.append(Cells(column.name, cells, "full" if is_short else "number"))
    return shown


def head_of(columns: Sequence[Column], rows: int, most_columns: int) -> list[Cells]:
    """Of a wide table, the columns at both ends: the first name the rows, and the new ones stand last."""
    if len(columns) > most_columns:
        columns = [*columns[: most_columns // 2], *columns[-most_columns // 2 :]]
    return cells_of(columns, np.arange(min(len(columns[0]), rows))) if columns else []


def columns_shown(shown: int, total: int) -> Message | None:
    return msg("{shown} of {total} columns are shown.", shown=shown, total=total) if shown < total else None


def picked(cells: Any, rows: np.ndarray) -> Any:
    """A few cells, without first joining all the chunks of a long column."""
    return cells[: int(rows.max(initial=-1)) + 1].take(pa.array(rows, pa.int64()))


def listed_rows(
    inputs: Inputs, id: str, title: Text, columns: Sequence[Column], rows: np.ndarray, extra: Sequence[Cells] = ()
) -> list[TableBlock]:
    """These rows of the input by their numbers, as far as a reader would follow."""
    if not len(rows):
        return []
    shown = rows[:LISTED_ROWS]
    cells = [Cells(ROW, inputs.row_number(shown)), *cells_of(columns[:_SHOWN_COLUMNS], shown), *extra]
    return [TableBlock(id, title, cells, first_of(len(shown), len(rows)))]


def first_of(shown: int, total: int) -> Message | None:
    return msg("The first {shown} of {total} are shown.", shown=shown, total=total) if shown < total else None


def row_listing(inputs: Inputs, rows: np.ndarray) -> Message:
    """Positions as a short list of row numbers."""
    shown = inputs.row_number(rows[:8]).tolist()
    return listing(shown) if len(rows) <= 8 else msg("{items} and {count} more", items=shown, count=len(rows) - 8)


def cell_at(cells: Any, row: int | np.integer) -> str:
    return kinds.as_text(cells[int(row) : int(row) + 1])[0].as_py() or ""


def key_names(columns: Sequence[Column], rows: np.ndarray) -> list[str]:
    """For each of these rows, its cells as one name. None may be empty."""
    parts = [kinds.as_text(picked(column.cells, rows)).to_pylist() for column in columns]
    return [" / ".join(cells) for cells in zip(*parts, strict=True)] if columns else [""] * len(rows)


def wholly_empty(name: str | None, option: str) -> InputError:
    return InputError(msg("“{column}” is wholly empty. Leave it out.", column=name), option)


def stacked(pieces: Sequence[Any]) -> tuple[Any, bool]:
    """Cells one under another, and whether they became text for being of several kinds. Empty pieces have no say."""
    types = {piece.type for piece in pieces if piece.null_count < len(piece)}
    common = pa.string() if len(types) > 1 else next(iter(types), pieces[0].type)
    chunks: list[Any] = []
    for piece in pieces:
        if piece.type != common:
            piece = kinds.as_text(piece) if piece.null_count < len(piece) else pa.nulls(len(piece), common)
        chunks += piece.chunks if isinstance(piece, pa.ChunkedArray) else [piece]
    return pa.chunked_array(chunks, common), len(types) > 1
