"""Fits a table to the page: a wide one is split by columns, and a long, narrow one is folded side by side."""

import math
from dataclasses import dataclass

from mmdesk.charts import labels
from mmdesk.charts.size import POINTS_PER_CM
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.report import Style, TableBlock
from mmdesk.report.printing import PrintedTable

MOST_PRINTED_ROWS = 5_000
MOST_PRINTED_COLUMNS = 60
_FOLD_FROM_ROWS = 21
_CELL_PADDING = 9.0
_WRAP_CELLS_AT_EMS = 16
_WRAP_HEADERS_AT_EMS = 4.6


@dataclass(frozen=True)
class LaidTable:
    headers: list[str]
    rows: list[list[str]]
    widths: list[float]
    """In points; together they fill the width."""
    is_prose: list[bool]
    """Columns of long text, which are set flush left."""
    strong_rows: frozenset[int]


def lay_out(block: TableBlock, style: Style, width_cm: float, font_points: float) -> list[LaidTable]:
    printed = PrintedTable(block, style)
    headers = [_one_line(header) for header in printed.headers[:MOST_PRINTED_COLUMNS]]
    row_numbers = range(min(printed.row_count, MOST_PRINTED_ROWS))
    columns = [[_one_line(printed.text(row, index)) for row in row_numbers] for index in range(len(headers))]
    widest = [
        max((labels.width(text, font_points) for text in sorted(set(cells), key=len)[-8:]), default=0)
        for cells in columns
    ]
    needed = [_least_width(header, cells, font_points) for header, cells in zip(headers, widest, strict=True)]
    wanted = [
        max(labels.width(header, font_points), cells) + _CELL_PADDING
        for header, cells in zip(headers, widest, strict=True)
    ]
    is_prose = [width > _WRAP_CELLS_AT_EMS * font_points for width in widest]
    room = width_cm * POINTS_PER_CM

    def part(indices: list[int], cells: list[list[str]]) -> LaidTable:
        widths = _spread([needed[index] for index in indices], [wanted[index] for index in indices], room)
        rows = [list(row) for row in zip(*cells, strict=True)]
        return LaidTable(
            [headers[index] for index in indices],
            rows,
            widths,
            [is_prose[index] for index in indices],
            printed.strong_rows,
        )

    folds = (
        min(3, int(room / max(sum(needed), 1)), len(row_numbers) // 10) if len(row_numbers) >= _FOLD_FROM_ROWS else 1
    )
    if folds > 1 and not printed.strong_rows:
        height = math.ceil(len(row_numbers) / folds)
        padded = [[*cells, *[""] * folds] for cells in columns]
        pieces = [cells[fold * height : (fold + 1) * height] for fold in range(folds) for cells in padded]
        return [part(list(range(len(columns))) * folds, pieces)]
    return [part(group, [columns[index] for index in group]) for group in _column_groups(needed, room)]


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


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _least_width(header: str, widest_cell: float, em: float) -> float:
    longest_word = max((labels.width(word, em) for word in header.split() if word.isascii()), default=0)
    header_width = max(
        min(labels.width(header, em), _WRAP_HEADERS_AT_EMS * em), labels.width(header, em) / 3, longest_word
    )
    return min(max(header_width, widest_cell), _WRAP_CELLS_AT_EMS * em) + _CELL_PADDING


def _column_groups(widths: list[float], room: float) -> list[list[int]]:
    """Parts of about equal width, each of which repeats the first column."""
    if sum(widths) <= room or len(widths) <= 2:
        return [list(range(len(widths)))] if widths else []
    free = room - widths[0]
    even = sum(widths[1:]) / math.ceil(sum(widths[1:]) / free)
    groups, used = [[0]], 0.0
    for index, width in enumerate(widths[1:], start=1):
        if used and (used + width > free or used >= even - 1):
            groups.append([0])
            used = 0
        groups[-1].append(index)
        used += width
    return groups


def _spread(needed: list[float], wanted: list[float], room: float) -> list[float]:
    """Spare room goes first to the columns that would otherwise wrap."""
    shortfalls = [max(want - need, 0) for need, want in zip(needed, wanted, strict=True)]
    share = min(1, max(room - sum(needed), 0) / (sum(shortfalls) or 1))
    widths = [need + share * shortfall for need, shortfall in zip(needed, shortfalls, strict=True)]
    return [width * room / sum(widths) for width in widths]
