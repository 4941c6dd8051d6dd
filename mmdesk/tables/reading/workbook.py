"""Excel and OpenDocument workbooks as grids."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

import pyarrow as pa
import python_calamine as calamine

from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg
from mmdesk.tables.kinds import as_typed, cell_text, trimmed
from mmdesk.tables.numbers import Cells
from mmdesk.tables.reading import limits, ods
from mmdesk.tables.reading.choices import CellRange
from mmdesk.tables.reading.grid import Grid

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BLOCK_ROWS = 2_000
_DIMENSION = re.compile(rb'<dimension ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"[^>/]*>(?!</c>)')


class Workbook:
    def __init__(self, data: bytes) -> None:
        self._data = data
        with _refusing_damage():
            if data.startswith(SIGNATURES[0]):
                _check_archive(data)
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in sheets)
        self.visible = tuple(sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible)

    def grid(self, name: str) -> Grid:
        if name not in self.sheets:
            message = msg(
                "The workbook has no sheet “{name}”. Its sheets are: {names}.", name=name, names=listing(self.sheets)
            )
            raise InputError(message)
        is_ods = ods.is_ods(self._data)
        with _refusing_damage():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=not is_ods)
            if sheet.end is None:
                return Grid([])
            limits.check_span(sheet.end[0] + 1, sheet.end[1] + 1, limits.MAX_WORKBOOK_CELLS)
            rows = sheet.to_python(skip_empty_area=False)
            corners = list(ods.merged_ranges(self._data, name)) if is_ods else sheet.merged_cell_ranges or []
        merged = _fill_merged(rows, corners)
        return Grid(_columns_of(rows), merged)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in the Rust reader is no `Exception`.
        message = msg(
            "The workbook cannot be read: it is damaged, incomplete or locked with a password. "
            "Download it again, or save it as .xlsx in Excel or WPS."
        )
        raise InputError(message) from error


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(sum(entry.file_size for entry in archive.infolist()))
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                _check_extent(archive, name)


def _check_extent(archive: zipfile.ZipFile, name: str) -> None:
    """The reader allocates the whole rectangle around the filled cells, so one stray cell can ask for gigabytes."""
    with archive.open(name) as part:
        declared = _DIMENSION.search(part.read(4096))
    area = CellRange.parse(declared[1].decode()) if declared else None
    if area and area.bottom * area.right <= limits.MAX_WORKBOOK_CELLS:
        return
    if area is None and archive.getinfo(name).file_size > limits.MEGABYTE:
        return
    cells = _FILLED_CELL.findall(archive.read(name))  # Mere formatting also stretches the declared range.
    if cells:
        last_column = max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters))
        area = CellRange.parse(f"A1:{last_column.decode()}{int(cells[-1][1])}")
        limits.check_span(area.bottom, area.right, limits.MAX_WORKBOOK_CELLS)


def _fill_merged(rows: list[list[Any]], corners: Sequence[Any]) -> tuple[CellRange, ...]:
    merged = []
    for (top, left), (bottom, right) in corners:
        if top >= len(rows) or left >= len(rows[0]) or rows[top][left] == "":
            continue
        span = CellRange(top, left, min(bottom + 1, len(rows)), min(right + 1, len(rows[0])))
        for row in rows[span.top : span.bottom]:
            row[span.left : span.right] = [rows[top][left]] * (span.right - span.left)
        merged.append(span)
    return tuple(merged)


def _columns_of(rows: list[list[Any]]) -> list[Cells]:
    """A block of rows at a time, so that one odd cell slows only its own block."""
    blocks = (rows[start : start + _BLOCK_ROWS] for start in range(0, len(rows), _BLOCK_ROWS))
    texts = [[_block_texts(values) for values in zip(*block, strict=True)] for block in blocks]
    return [trimmed(pa.concat_arrays(parts)) for parts in zip(*texts, strict=True)]


def _block_texts(values: Sequence[Any]) -> Cells:
    types = set(map(type, values))
    if types == {str}:
        return pa.array(values, pa.string())
    if str in types:
        values = [None if value == "" else value for value in values]
        types = set(map(type, values)) - {type(None)}
    if types == {float}:
        return as_typed(pa.array(values, pa.float64()))
    if types == {date}:
        return pa.array(values, pa.date32()).cast(pa.string())
    return pa.array([cell_text(value) for value in values], pa.string())
