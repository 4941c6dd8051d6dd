"""Results and tables to files and to the clipboard. The work is done in the engine."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QInputDialog, QWidget

from mmdesk.exports import documents, snippets
from mmdesk.exports.names import safe_file_name
from mmdesk.exports.settings import DEFAULT_DPI, Settings
from mmdesk.gui import dialogs
from mmdesk.gui.controls.opening import Opening
from mmdesk.gui.jobs import Job
from mmdesk.gui.results.block_picker import PICTURES, CombineDialog, ExportDialog
from mmdesk.gui.results.code_dialog import CodeDialog
from mmdesk.gui.session import Session
from mmdesk.i18n import msg, tr
from mmdesk.project import operations
from mmdesk.project.freshness import is_out_of_date
from mmdesk.project.pages import page_of
from mmdesk.project.views import owners
from mmdesk.report import Chart, Formula, TableBlock
from mmdesk.report.files import MadeFile
from mmdesk.tables import unique_name


class Exporting:
    def __init__(self, session: Session, window: QWidget, opening: Opening) -> None:
        self._opening = opening
        self._session = session
        self._window = window

    def export_results(self) -> None:
        session = self._session
        session.flush_requested.emit()
        dialog = ExportDialog(self._window, session.project, session.item_id)
        if not dialogs.show_modal(dialog):
            return
        pages, kind, dpi = dialog.picker.ticked(), dialog.format.value(), dialog.dpi.value()
        style, preset = replace(session.project.style, language=dialog.language.value()), dialog.preset.value()
        description = dialog.format.currentText()
        if not self._accepts_age(pages):
            return
        if kind in PICTURES:
            path = dialogs.folder_to_fill(self._window, session.preferences)
        else:
            name = style.say(next(iter(pages.values())).title if len(pages) == 1 else msg("Results"))
            path = dialogs.file_to_save(self._window, session.preferences, name, {kind: description})
        if path is not None and kind == ".tex":
            path = path.with_suffix("") / "main.tex"
            if (
                path.exists()
                and dialogs.ask(self._window, tr("“{name}” already exists.", name=str(path)), tr("Replace")) is None
            ):
                return
        if path is not None:
            settings = Settings(style, preset, kind if kind in PICTURES else "png", dpi)
            self._write(documents.export_pages, path, list(pages.values()), settings)

    def export_code(self, step_id: str | None = None) -> None:
        from mmdesk.exports.pack import export_code

        session = self._session
        session.flush_requested.emit()
        dialog = CodeDialog(self._window, session.project, step_id)
        if not dialogs.show_modal(dialog):
            return
        choices, kinds = dialog.choices(self._opening.raw_paths()), {dialog.format.value(): dialog.format.currentText()}
        if path := dialogs.file_to_save(self._window, session.preferences, tr("code"), kinds):
            done = partial(dialogs.tell, self._window, is_good_news=True)
            session.files.submit(
                Job(export_code, (path, session.project, choices), done, title=msg("Checking the script"))
            )

    def save_made_file(self, item_id: str, made: MadeFile) -> None:
        """Under its own name, in a folder that the user picks, and never over another file."""
        folder = (
            dialogs.folder_to_fill(self._window, self._session.preferences) if self._accepts_age([item_id]) else None
        )
        if folder is None:
            return
        path = folder / safe_file_name(made.name)
        if path.exists():
            folder_name = unique_name(tr("filled"), {each.name for each in folder.iterdir()})
            path = folder / folder_name / path.name
        self._write(documents.export_bytes, path, made.content)

    def save_table(self) -> None:
        session = self._session
        session.flush_requested.emit()
        table, table_id = session.table, session.table_id
        makers = [step.id for step in owners(session.project, table_id).values()]
        if table is None or table_id is None or not self._accepts_age([table_id, *makers]):
            return
        name = session.project.table_names()[table_id]
        kinds = {".xlsx": tr("Excel workbook"), ".csv": "CSV"}
        if path := dialogs.file_to_save(self._window, session.preferences, name, kinds):
            self._write(documents.export_table, path, table, name)

    def save_chart(self, item_id: str, chart: Chart) -> None:
        session = self._session
        page, style = page_of(session.project, item_id), session.project.style
        kinds = {f".{kind}": kind.upper() for kind in PICTURES} | {".xlsx": tr("The chart's data")}
        if not self._accepts_age([item_id]):
            return
        path = dialogs.file_to_save(self._window, session.preferences, style.say(page.caption_of(chart)), kinds)
        dpi, accepted = DEFAULT_DPI, path is not None
        if path and path.suffix.lower() in (".png", ".tiff"):
            dpi, accepted = QInputDialog.getInt(
                self._window, tr("Resolution"), tr("Dots per inch (dpi):"), dpi, 50, 1200, 50
            )
        if path and accepted:
            self._write(documents.export_chart, path, chart, page.edits_of(chart), Settings(style, dpi=dpi))

    def copy_chart(self, item_id: str, chart: Chart) -> None:
        def offer(picture: bytes) -> None:
            QApplication.clipboard().setImage(QImage.fromData(picture))

        project = self._session.project
        self._copy(
            item_id, snippets.chart_picture, (chart, page_of(project, item_id).edits_of(chart), project.style), offer
        )

    def copy_table(self, item_id: str, block: TableBlock) -> None:
        def offer(texts: tuple[str, str]) -> None:
            content = QMimeData()
            content.setText(texts[0])
            content.setHtml(texts[1])
            QApplication.clipboard().setMimeData(content)

        if (rows := self._rows_to_copy(block)) is not None:
            self._copy(item_id, snippets.table_for_word, (block, self._session.project.style, rows), offer)

    def copy_table_as_latex(self, item_id: str, block: TableBlock) -> None:
        if (rows := self._rows_to_copy(block)) is not None:
            arguments = (block, self._session.project.style, rows)
            self._copy(item_id, snippets.table_as_latex, arguments, QApplication.clipboard().setText)

    def copy_formula(self, item_id: str, formula: Formula) -> None:
        if self._accepts_age([item_id]):
            QApplication.clipboard().setText(formula.as_latex())
            self._session.noticed.emit(msg("Copied."))

    def combine_charts(self) -> None:
        dialog = CombineDialog(self._window, self._session.project)
        if dialogs.show_modal(dialog):
            figure = dialog.figure()
            self._session.commit(msg("Combine charts"), operations.put_item, figure)
            self._session.show_item(figure.id)

    def _rows_to_copy(self, block: TableBlock) -> int | None:
        if block.row_count <= snippets.SHORT_TABLE:
            return block.row_count
        most = min(block.row_count, snippets.MOST_COPIED_ROWS)
        rows, accepted = QInputDialog.getInt(
            self._window, tr("Copy"), tr("How many of the first rows?"), min(most, 50), 1, most
        )
        return rows if accepted else None

    def _accepts_age(self, item_ids: Iterable[str]) -> bool:
        if not any(is_out_of_date(self._session.project, item_id) for item_id in item_ids):
            return True
        question = tr("This is out of date: its data changed. Press Update all first to get the current numbers.")
        return dialogs.ask(self._window, question, tr("Use the old result")) == 0

    def _write(self, function: Callable[..., Path], path: Path, *arguments: Any) -> None:
        def done(written: Path) -> None:
            self._session.noticed.emit(msg("Saved {name}", name=str(written)))

        self._session.files.submit(Job(function, (path, *arguments), done, title=msg("Saving {name}", name=path.name)))

    def _copy(
        self, item_id: str, function: Callable[..., Any], arguments: tuple[Any, ...], offer: Callable[[Any], None]
    ) -> None:
        def done(content: Any) -> None:
            offer(content)
            self._session.noticed.emit(msg("Copied."))

        if self._accepts_age([item_id]):
            self._session.files.submit(Job(function, arguments, done, title=msg("Copying"), key="copy"))
