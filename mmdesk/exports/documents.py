"""Chooses the format from the target's name. Each format's module is imported only when it is used."""

import importlib
from collections.abc import Sequence
from pathlib import Path

from mmdesk.engine.progress import SILENT, Progress
from mmdesk.errors import InputError
from mmdesk.exports.settings import Settings
from mmdesk.i18n import msg
from mmdesk.project.pages import Page
from mmdesk.report import Chart, ChartEdits
from mmdesk.tables import Table
from mmdesk.tables.atomic import make_folder, replacing
from mmdesk.tables.clipboard import delimited_text

_FORMATS = {"": "images", ".docx": "word", ".tex": "latex", ".xlsx": "excel"}
_CSV_ROWS_AT_ONCE = 50_000


def export_pages(path: Path, pages: Sequence[Page], settings: Settings, progress: Progress = SILENT) -> Path:
    suffix = "" if path.is_dir() else path.suffix.lower()
    if suffix not in _FORMATS:
        message = msg(
            "“{name}” is not a report format. Use .docx, .tex or .xlsx, or a folder for the charts.", name=path.name
        )
        raise InputError(message)
    make_folder(path.parent)
    importlib.import_module(f"mmdesk.exports.{_FORMATS[suffix]}").write_pages(path, pages, settings, progress)
    return path


def export_chart(path: Path, chart: Chart, edits: ChartEdits, settings: Settings, progress: Progress = SILENT) -> Path:
    """The chart as a picture, or with .xlsx its data."""
    if path.suffix.lower() == ".xlsx":
        from mmdesk.exports.chart_data import chart_tables

        return export_pages(path, [Page(chart.title, chart_tables(chart))], settings, progress)
    from mmdesk.exports.images import write_picture

    write_picture(path, chart, edits, settings)
    return path


def export_table(path: Path, table: Table, name: str, progress: Progress = SILENT) -> Path:
    if not table.columns:
        raise InputError(msg("The table is empty, so there is nothing to save."))
    if path.suffix.lower() == ".xlsx":
        from mmdesk.exports.excel import write_table

        write_table(path, table, name, progress)
        return path
    with replacing(path) as file:
        file.write("\ufeff".encode())  # Without the mark, Excel reads Chinese in the local code page.
        for start in progress.each(range(0, max(table.row_count, 1), _CSV_ROWS_AT_ONCE)):
            part = [column.with_cells(column.cells[start : start + _CSV_ROWS_AT_ONCE]) for column in table.columns]
            file.write(delimited_text(part, ",", with_names=start == 0).encode())
    return path


def export_bytes(path: Path, content: bytes, progress: Progress = SILENT) -> Path:
    make_folder(path.parent)
    with replacing(path) as file:
        file.write(content)
    return path
