"""Fits a table to the page: a wide one is split by columns, and a long, narrow one is folded side by side."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from mmdesk.charts.size import POINTS_PER_CM
from mmdesk.exports.times import text_width, width_on_lines
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.i18n.numbers import UNDEFINED
from mmdesk.report import Style, TableBlock
from mmdesk.report.printing import PrintedTable

MOST_PRINTED_ROWS = 5_000
MOST_PRINTED_COLUMNS = 60
_FOLD_FROM_ROWS = 21
_FOLD_GAP = 10.0
_CELL_PADDING = 8.5
_WRAP_CELLS_AT_EMS = 16
_HEADER_LINES = 3
_NUMBER = re.compile(r"(?:< |-)?\d+(\.\d+|)(%?)")

Alignment = Literal["left", "center", "right"]


class Bold(str):
    """A cell that is set in bold."""


@dataclass(frozen=True)
class ColumnShape:
    """Lengths are in points."""

    width: float
    alignment: Alignment
    """Long text is flush left. Numbers are flush right, which lines up their decimal points."""
    inset: float
    """Kept free on the right of its cells, so that numbers stand under the middle of the header."""
    header_insets: tuple[float, float]
    """On the left and the right. They make a header that wraps break into even lines."""


@dataclass(frozen=True)
class LaidTable:
    headers: list[str]
    rows: list[list[str]]
    shapes: list[ColumnShape]
    """Together they fill the width."""


@dataclass(frozen=True)
class _Column:
    header: str
    cells: list[str]
    widest_cell: float
    least: float
    """The width at which its text wraps too."""
    needed: float
    wanted: float
    """The width at which nothing wraps."""
    is_text: bool
    alignment: Alignment
    gap: float = 0.0
    """Between it and the next fold."""


def lay_out(block: TableBlock, style: Style, width_cm: float, font_points: float) -> list[LaidTable]:
    printed = PrintedTable(block, style)
    columns = [_measure(printed, index, font_points) for index in range(min(len(block.columns), MOST_PRINTED_COLUMNS))]
    room = width_cm * POINTS_PER_CM
    row_count = len(columns[0].cells)
    folds = min(3, int((room + _FOLD_GAP) / (sum(column.needed for column in columns) + _FOLD_GAP)), row_count // 10)
    if row_count >= _FOLD_FROM_ROWS and folds >= 2:
        return [_fill(_folded(columns, folds), room, font_points)]
    squeezed = [replace(column, needed=column.least) for column in columns]
    parts = min(_split(columns, room), _split(squeezed, room), key=len)
    return [_fill(part, room, font_points) for part in parts]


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
    longest = sorted(dict.fromkeys(cells), key=lambda cell: len(cell.encode()))[-16:]
    boldness = 1.07 if any(isinstance(cell, Bold) for cell in cells) and not printed.is_numeric[index] else 1
    widest = max((text_width(cell, em * boldness) for cell in longest), default=0)
    header_width, most = text_width(header, em), _WRAP_CELLS_AT_EMS * em
    wrapped_header = max(min(header_width, 3 * em), width_on_lines(header, em, _HEADER_LINES))
    on_two_lines = max((width_on_lines(cell, em * boldness, 2) for cell in longest), default=0)
    needed = min(max(wrapped_header, widest), most)
    is_text = not printed.is_numeric[index]
    least = min(max(wrapped_header, on_two_lines, min(widest, 5 * em)), most * 0.7) if is_text else needed
    alignment: Alignment = "left" if widest > most else "center"
    if not is_text and _line_up(cells):
        alignment = "right"
    return _Column(
        header,
        cells,
        widest,
        least=least + _CELL_PADDING,
        needed=needed + _CELL_PADDING,
        wanted=max(header_width, widest) + _CELL_PADDING,
        is_text=is_text,
        alignment=alignment,
    )


def _line_up(cells: list[str]) -> bool:
    """Whether they are numbers of different lengths with the same decimals."""
    filled = set(cells) - {"", UNDEFINED}
    endings = {(len(match[1]), match[2]) if (match := _NUMBER.fullmatch(cell)) else None for cell in filled}
    return len(endings) == 1 and None not in endings and len(set(map(len, filled))) > 1


def _folded(columns: list[_Column], folds: int) -> list[_Column]:
    height = math.ceil(len(columns[0].cells) / folds)
    return [
        replace(
            column,
            cells=[*column.cells, *[""] * folds][fold * height : (fold + 1) * height],
            gap=_FOLD_GAP if column is columns[-1] and fold + 1 < folds else 0,
        )
        for fold in range(folds)
        for column in columns
    ]


def _split(columns: list[_Column], room: float) -> list[list[_Column]]:
    """Parts of about equal width, each of which repeats the columns that name the rows."""
    names = _naming_columns(columns, room)
    others = columns[len(names) :]
    free, total = room - sum(column.needed for column in names), sum(column.needed for column in others)
    even = total / max(math.ceil(total / free), 1)
    parts, used = [list(names)], 0.0
    for column, following in zip(others, [*others[1:], None], strict=False):
        # A column with no header, such as the stars of a p value, stays with the one before it.
        attached = following.needed if following and not following.header else 0
        is_full = used + column.needed + attached > free or (used >= even - 1 and bool(column.header))
        if used and is_full:
            parts.append(list(names))
            used = 0
        parts[-1].append(column)
        used += column.needed
    return parts


def _naming_columns(columns: list[_Column], room: float) -> list[_Column]:
    names = columns[:1]
    for column in columns[1:3]:
        keys = list(zip(*(each.cells for each in names), strict=True))
        are_named = len(set(keys)) == len(keys) and names[-1].is_text
        if are_named or not column.is_text or sum(each.needed for each in (*names, column)) > room / 2:
            break
        names.append(column)
    return names


def _fill(columns: Sequence[_Column], room: float, em: float) -> LaidTable:
    """Spare room goes first to the columns that are nearest to needing no wrapping, and the rest to all alike."""
    widths = [column.needed for column in columns]
    spare = room - sum(column.needed + column.gap for column in columns)
    by_lack = sorted(range(len(columns)), key=lambda index: columns[index].wanted - columns[index].needed)
    for done, index in enumerate(by_lack):
        lack = columns[index].wanted - columns[index].needed
        extra = min(lack, max(spare, 0) / (len(columns) - done))
        widths[index] += extra
        spare -= extra
    return LaidTable(
        headers=[column.header for column in columns],
        rows=[list(row) for row in zip(*(column.cells for column in columns), strict=True)],
        shapes=[
            _shape(column, width + spare / len(columns), em) for column, width in zip(columns, widths, strict=True)
        ],
    )


def _shape(column: _Column, width: float, em: float) -> ColumnShape:
    inner = width - _CELL_PADDING
    lines = next((count for count in (1, 2, 3) if width_on_lines(column.header, em, count) <= inner + 0.01), 1)
    around = max(0, inner - width_on_lines(column.header, em, lines) - 0.4 * em) / 2 if lines > 1 else 0
    inset = max(0, inner - column.widest_cell) / 2 if column.alignment == "right" else 0
    return ColumnShape(width + column.gap, column.alignment, inset + column.gap, (around, around + column.gap))
