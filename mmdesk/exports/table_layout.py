"""Fits a table to the page: a wide one is split by columns, and a long, narrow one is folded side by side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mmdesk.charts import labels
from mmdesk.charts.size import POINTS_PER_CM
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.report import Style, TableBlock
from mmdesk.report.printing import PrintedTable

MOST_PRINTED_ROWS = 5_000
MOST_PRINTED_COLUMNS = 60
_FOLD_FROM_ROWS = 21
_CELL_PADDING = 8.5
_WRAP_CELLS_AT_EMS = 16
_WRAP_HEADERS_AT_EMS = 3.1


class Bold(str):
    """A cell that is set in bold."""


@dataclass(frozen=True)
class LaidTable:
    headers: list[str]
    rows: list[list[str]]
    widths: list[float]
    """In points; together they fill the width."""
    is_prose: list[bool]
    """Columns of long text, which are set flush left."""


@dataclass(frozen=True)
class _Column:
    header: str
    cells: list[str]
    needed: float
    wanted: float
    """The width at which nothing wraps."""
    is_prose: bool


def lay_out(block: TableBlock, style: Style, width_cm: float, font_points: float) -> list[LaidTable]:
    printed = PrintedTable(block, style)
    columns = [_measure(printed, index, font_points) for index in range(min(len(block.columns), MOST_PRINTED_COLUMNS))]
    room = width_cm * POINTS_PER_CM
    row_count = len(columns[0].cells)
    folds = min(3, int(room / sum(column.needed for column in columns)), row_count // 10)
    if row_count < _FOLD_FROM_ROWS or folds < 2:
        return [_fill(group, room) for group in _split(columns, room)]
    height = math.ceil(row_count / folds)
    folded = [
        replace(column, cells=[*column.cells, *[""] * folds][fold * height : (fold + 1) * height])
        for fold in range(folds)
        for column in columns
    ]
    return [_fill(folded, room)]


def note_under(block: TableBlock) -> Text | None:
    """The table's own note, and what had to be left out."""
    omissions: list[Message] = []
    if block.row_count > MOST_PRINTED_ROWS:
        omissions.append(
            msg("The first {shown} of {count} rows are shown.", shown=MOST_PRINTED_ROWS, count=block.row_count)
        )
    if len(block.columns) > MOST_PRINTED_COLUMNS:
        omissions.append(
            msg("The first {shown} of {count} columns are shown.", shown=MOST_PRINTED_COLUMNS, count=len(block.columns))
        )
    return sentences(block.note, *omissions, msg("The Excel export has them all.")) if omissions else block.note


def _measure(printed: PrintedTable, index: int, em: float) -> _Column:
    header = " ".join(printed.headers[index].split())
    cells = [" ".join(printed.text(row, index).split()) for row in range(min(printed.row_count, MOST_PRINTED_ROWS))]
    cells = [Bold(cell) if printed.is_bold(row, index) else cell for row, cell in enumerate(cells)]
    widest_cell = max((labels.width(text, em) for text in sorted(set(cells), key=len)[-8:]), default=0)
    header_width = labels.width(header, em)
    longest_word = max((labels.width(word, em) for word in header.split() if word.isascii()), default=0)
    wrapped_header = max(min(header_width, _WRAP_HEADERS_AT_EMS * em), header_width / 4, longest_word)
    needed = min(max(wrapped_header, widest_cell), _WRAP_CELLS_AT_EMS * em)
    wanted = max(header_width, widest_cell)
    return _Column(header, cells, needed + _CELL_PADDING, wanted + _CELL_PADDING, widest_cell > _WRAP_CELLS_AT_EMS * em)


def _split(columns: list[_Column], room: float) -> list[list[_Column]]:
    """Parts of about equal width, each of which repeats the first column."""
    first, *others = columns
    free, total = room - first.needed, sum(column.needed for column in others)
    even = total / max(math.ceil(total / free), 1)
    groups, used = [[first]], 0.0
    for column in others:
        if used and (used + column.needed > free or used >= even - 1):
            groups.append([first])
            used = 0
        groups[-1].append(column)
        used += column.needed
    return groups


def _fill(columns: Sequence[_Column], room: float) -> LaidTable:
    """Spare room goes first to the columns that would otherwise wrap."""
    spare = max(room - sum(column.needed for column in columns), 0)
    share = min(1, spare / (sum(column.wanted - column.needed for column in columns) or 1))
    widths = [column.needed + share * (column.wanted - column.needed) for column in columns]
    return LaidTable(
        headers=[column.header for column in columns],
        rows=[list(row) for row in zip(*(column.cells for column in columns), strict=True)],
        widths=[width * room / sum(widths) for width in widths],
        is_prose=[column.is_prose for column in columns],
    )
