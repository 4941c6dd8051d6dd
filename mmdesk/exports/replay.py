"""What an exported script calls. It needs no window."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from mmdesk.engine.progress import SILENT
from mmdesk.exports import images
from mmdesk.exports.names import safe_name
from mmdesk.exports.plain_text import page_text
from mmdesk.exports.settings import Settings
from mmdesk.i18n import Language
from mmdesk.methods.runner import run_method
from mmdesk.project.pages import Page, combined_blocks
from mmdesk.report import ChartEdits, Report, Style
from mmdesk.report.files import MadeFile
from mmdesk.tables import Column, Kind, Table, unique_name
from mmdesk.tables.reading import ImportChoices, read_file
from mmdesk.tables.snapshot import ARROW_TYPES

RESULTS = Path("results")


def read_table(file_name: str, **choices: Any) -> Table:
    return read_file(Path(file_name), ImportChoices(**choices)).table


def typed_table(*columns: tuple[str, Kind, Sequence[Any]]) -> Table:
    """From each column's name, kind and cells. Dates are ISO text."""
    return Table.of(Column.of(name, pa.array(cells).cast(ARROW_TYPES[kind])) for name, kind, cells in columns)


def run(method_id: str, table: Table | None, language: Language, /, **options: Any) -> Report:
    return run_method(method_id, table, options, language)


def add_columns(table: Table, report: Report, names: Sequence[str]) -> Table:
    """The table with a result's columns beside it, under these names."""
    return table.with_columns([*table.columns, *map(Column.renamed, report.columns, names)])


def replace_columns(table: Table, report: Report) -> Table:
    made = {column.name: column for column in report.columns}
    columns = [made.pop(column.name, column) for column in table.columns]
    return table.with_columns([*columns, *(column.renamed(unique_name(name, table)) for name, column in made.items())])


def result_table(report: Report, names: Sequence[str] = ()) -> Table:
    assert report.table is not None
    return report.table.with_columns(map(Column.renamed, report.table.columns, names)) if names else report.table


def show(number: int, title: str, report: Report, style: Style, edits: Mapping[str, ChartEdits] | None = None) -> Page:
    """Prints a report, and writes its numbers, charts and files into `results`."""
    page = replace(Page.of(report), title=title, chart_edits=edits or {})
    print(page_text(page, style), end="\n\n")
    folder = _write_charts(number, page, style)
    (folder / "values.json").write_text(json.dumps(report.values, ensure_ascii=False), encoding="utf-8")
    if made := report.output(MadeFile):
        (folder / safe_name(made.name)).write_bytes(made.content)
    return page


def show_figure(
    number: int,
    title: str,
    charts: Sequence[tuple[Page, str]],
    same_scale: bool,
    style: Style,
    edits: Mapping[str, ChartEdits],
) -> None:
    _write_charts(number, Page(title, combined_blocks(title, charts, same_scale), chart_edits=edits), style)


def folder_of(number: int, title: str) -> Path:
    return RESULTS / f"{number:02} {safe_name(title, 40)}"


def _write_charts(number: int, page: Page, style: Style) -> Path:
    folder = folder_of(number, style.say(page.title))
    images.write_pages(folder, [page], Settings(style), SILENT)
    return folder
