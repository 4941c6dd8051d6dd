"""Tables as Excel workbooks, with every digit kept and text never taken for a formula."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.exports.names import distinct_names, safe_name
from mmdesk.exports.outline import OUT_OF_DATE
from mmdesk.exports.settings import Settings
from mmdesk.i18n import msg
from mmdesk.project.pages import Page
from mmdesk.report import TableBlock
from mmdesk.report.printing import PrintedTable, display_width
from mmdesk.tables import Table
from mmdesk.tables.atomic import replacing
from mmdesk.tables.kinds import cell_text

MOST_ROWS = 1_048_570
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767
_SHEET_NAME_LENGTH = 27
_ROWS_AT_ONCE = 5_000
# Excel writes a control character as _x0001_, so text that looks like that must be escaped too.
_NEEDS_ESCAPING = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_MEASURED_ROWS = 50
_BOLD = Font(bold=True)


class _Share(float):
    """Shown as a percentage."""


def write_pages(path: Path, pages: Sequence[Page], settings: Settings, progress: Progress) -> None:
    say = settings.style.say
    tables = [(page, block) for page in pages for block in page.blocks if isinstance(block, TableBlock)]
    if not tables:
        raise InputError(msg("There is no table in this to write to Excel. Export it to Word instead."))
    for _, block in tables:
        _check_size(block.row_count, len(block.columns))
    names = distinct_names((say(block.title) for _, block in tables), _SHEET_NAME_LENGTH)
    ends = np.cumsum([0, *(block.row_count * len(block.columns) + 1 for _, block in tables)])
    shares = [progress.part(start, end) for start, end in pairwise(ends / ends[-1])]
    with _workbook(path) as book:
        for (page, block), name, share in zip(tables, names, shares, strict=True):
            printed = PrintedTable(block, settings.style)
            notice = say(OUT_OF_DATE) if page.is_out_of_date else None
            first_rows = [printed.headers, *printed.rows(_MEASURED_ROWS)]
            widths = [max(map(display_width, column)) for column in zip(*first_rows, strict=True)]
            footnote = [[], [say(msg("Note: {note}", note=block.note))]] if block.note else []
            rows = chain(_report_rows(block, printed, share), footnote)
            _add_sheet(book, name, printed.headers, widths, rows, notice)


def _report_rows(block: TableBlock, printed: PrintedTable, progress: Progress) -> Iterator[list[Any]]:
    shares = [index for index, cells in enumerate(block.columns) if cells.format == "percent"]
    for row in progress.each(range(block.row_count)):
        values: list[Any] = [printed.value(row, column) for column in range(len(block.columns))]
        for column in shares:
            if isinstance(values[column], float):
                values[column] = _Share(values[column])
        yield values


def write_table(path: Path, table: Table, name: str, progress: Progress) -> None:
    _check_size(table.row_count, len(table.columns))
    with _workbook(path) as book:
        _add_sheet(
            book,
            safe_name(name, _SHEET_NAME_LENGTH),
            table.names,
            list(map(display_width, table.names)),
            _rows(table, progress),
        )


def _rows(table: Table, progress: Progress) -> Iterator[tuple[Any, ...]]:
    for start in progress.each(range(0, table.row_count, _ROWS_AT_ONCE)):
        yield from zip(
            *(column.cells[start : start + _ROWS_AT_ONCE].to_pylist() for column in table.columns), strict=True
        )


def _check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        message = msg(
            "An Excel sheet cannot hold {rows} rows by {columns} columns. Save the table as CSV.",
            rows=rows,
            columns=columns,
        )
        raise InputError(message)


def _add_sheet(
    book: Workbook,
    name: str,
    headers: Sequence[str],
    widths: Sequence[int],
    rows: Iterable[Sequence[Any]],
    notice: str | None = None,
) -> None:
    sheet = book.create_sheet(name)
    for position, width in enumerate(widths, start=1):
        sheet.column_dimensions[get_column_letter(position)].width = min(max(width + 3, 20), 60)
    sheet.freeze_panes = "A3" if notice else "A2"
    try:
        if notice:
            sheet.append([_text_cell(sheet, notice, _BOLD)])
        sheet.append([_text_cell(sheet, header, _BOLD) for header in headers])
        for row in rows:
            sheet.append([_cell(sheet, value) for value in row])
    finally:
        sheet.close()


def _cell(sheet: Any, value: Any) -> Any:
    if isinstance(value, datetime):
        if value.year >= 1900:
            return value.date() if value.time() == time() else value
        value = cell_text(value)
    if isinstance(value, float) and value in (float("inf"), float("-inf")):
        value = str(value)
    if isinstance(value, _Share):
        cell = _typed(sheet, repr(value), "n")
        cell.number_format = "0.00%"
        return cell
    if isinstance(value, float) and float(f"{value:.16g}") != value:
        return _typed(sheet, repr(value), "n")  # openpyxl would write only 16 of its 17 digits.
    if isinstance(value, int | float) and 1e11 <= abs(value) < 1e15 and value == int(value):
        cell = WriteOnlyCell(sheet, value)
        cell.number_format = "0"  # Else Excel shows a long code as 8.8E+14.
        return cell
    return _text_cell(sheet, value, None) if isinstance(value, str) else value


def _text_cell(sheet: Any, text: str, font: Font | None) -> Any:
    escaped = _NEEDS_ESCAPING.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    if len(escaped) > MOST_CHARACTERS:
        raise InputError(msg("The cell “{start}…” is too long for Excel. Save the table as CSV.", start=text[:20]))
    if font is None and not text.startswith(("=", "+", "-", "@", "#")):
        return escaped
    cell = _typed(sheet, escaped, "s")
    cell.quotePrefix = text.startswith(("=", "+", "-", "@"))
    if font:
        cell.font = font
    return cell


def _typed(sheet: Any, text: str, data_type: str) -> Any:
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = data_type
    return cell


@contextmanager
def _workbook(path: Path) -> Iterator[Workbook]:
    book = Workbook(write_only=True)
    book.properties.creator = ""
    with replacing(path) as file:
        yield book
        book.save(file)
