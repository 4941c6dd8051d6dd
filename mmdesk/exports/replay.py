"""What an exported script calls. It needs no window."""

import io
import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from mmdesk.engine.progress import SILENT
from mmdesk.exports import images
from mmdesk.exports.names import safe_file_name, safe_name
from mmdesk.exports.plain_text import page_text
from mmdesk.exports.settings import Settings
from mmdesk.i18n import Language
from mmdesk.methods.rounds import Rounds
from mmdesk.methods.runner import run_method
from mmdesk.project.pages import Page, combined_blocks
from mmdesk.report import ChartEdits, Report, Style
from mmdesk.report.files import MadeFile
from mmdesk.tables import Column, Kind, Table, unique_name
from mmdesk.tables.reading import ImportChoices, read_file
from mmdesk.tables.snapshot import ARROW_TYPES

RESULTS = Path("results")
NO_CHARTS_FLAG = "--no-charts"


@dataclass(frozen=True)
class Study:
    """Runs the steps, and writes out their results."""

    style: Style
    stop_in: int | None = None
    pages: dict[int, Page] = field(default_factory=dict)

    @classmethod
    def beside(cls, script: str, style: Style) -> "Study":
        """Files are read and written in the script's own folder, wherever it is started from."""
        os.chdir(Path(script).resolve().parent)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # A GBK console lacks some mathematical signs.
        return cls(style)

    def naming_columns_in(self, language: Language) -> "Study":
        return replace(self, style=replace(self.style, language=language))

    def stopping_in_round(self, number: int) -> "Study":
        return replace(self, stop_in=number)

    def run(self, method_id: str, table: Table | None = None, /, **options: Any) -> Report:
        return run_method(method_id, table, options, self.style.language, Rounds(SILENT, self.stop_in).progress)

    def show(self, number: int, title: str, report: Report, edits: Mapping[str, ChartEdits] | None = None) -> None:
        """Prints a report, and writes it with its numbers, charts and files into `results`."""
        page = self.pages[number] = replace(Page.of(report), title=title, chart_edits=edits or {})
        text = page_text(page, self.style)
        print(text, end="\n\n")
        folder = self._write_charts(number, page)
        (folder / "report.txt").write_text(text, encoding="utf-8-sig")
        (folder / "values.json").write_text(json.dumps(report.values, ensure_ascii=False), encoding="utf-8")
        if made := report.output(MadeFile):
            (folder / safe_file_name(made.name)).write_bytes(made.content)

    def combine(
        self,
        number: int,
        title: str,
        charts: Sequence[tuple[int, str]],
        same_scale: bool = False,
        edits: Mapping[str, ChartEdits] | None = None,
    ) -> None:
        """Draws one figure from charts that are given by their step's number and their id."""
        blocks = combined_blocks(title, [(self.pages[step], chart_id) for step, chart_id in charts], same_scale)
        self._write_charts(number, Page(title, blocks, chart_edits=edits or {}))

    def _write_charts(self, number: int, page: Page) -> Path:
        folder = folder_of(number, self.style.say(page.title))
        images.write_pages(folder, [] if NO_CHARTS_FLAG in sys.argv else [page], Settings(self.style), SILENT)
        return folder


def read_table(file_name: str, **choices: Any) -> Table:
    return read_file(Path(file_name), ImportChoices(**choices)).table


def typed_table(*columns: tuple[str, Kind, Sequence[Any]]) -> Table:
    """From each column's name, kind and cells. Dates are ISO text."""
    return Table.of(Column.of(name, pa.array(cells).cast(ARROW_TYPES[kind])) for name, kind, cells in columns)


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


def folder_of(number: int, title: str) -> Path:
    return RESULTS / f"{number:02} {safe_name(title, 40)}"
