"""Copying, pasting, clearing and filling the selected cells."""

from dataclasses import replace

import pyarrow as pa
from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from mmdesk.errors import InputError
from mmdesk.gui.jobs import Job
from mmdesk.gui.session import Session
from mmdesk.gui.sheet.editing import QUICK_CELLS, editable_source, send_edit
from mmdesk.gui.sheet.view import Selection, SheetView
from mmdesk.i18n import msg
from mmdesk.tables import Column, clipboard
from mmdesk.tables.edits import WriteCells
from mmdesk.tables.kinds import as_typed
from mmdesk.tables.numbers import Cells, parse_numbers


class ClipboardCommands:
    def __init__(self, session: Session, view: SheetView) -> None:
        self._session = session
        self._view = view

    def selected_cells(self) -> list[Column]:
        table = self._view.sheet_model.sheet.table
        chosen = self._filled_selection()
        columns = table.columns[chosen.columns.start : chosen.columns.stop]
        return [replace(column, cells=column.cells[chosen.rows.start : chosen.rows.stop]) for column in columns]

    def type_into(self, row: int, column: int, text: str) -> None:
        self._write(WriteCells(row, column, [pa.array([text.encode(errors="replace").decode()])]))

    def copy(self, *, with_names: bool = False) -> None:
        columns = self.selected_cells()
        if not columns:
            return
        if len(columns) * len(columns[0]) <= QUICK_CELLS:
            markup = clipboard.html_table(columns, with_names=with_names)
            _offer(clipboard.delimited_text(columns, "\t", with_names=with_names), markup)
        else:
            job = Job(
                lambda: clipboard.delimited_text(columns, "\t", with_names=with_names), (), _offer, title=msg("Copying")
            )
            self._session.glances.submit(job)

    def cut(self) -> None:
        self.copy()
        self.clear()

    def paste(self, *, with_names: bool = False) -> None:
        """Into an empty table, a first row of words becomes the column names."""
        offered, chosen = QApplication.clipboard().mimeData(), self._view.selection()
        try:
            block = clipboard.parse_block(offered.text(), offered.html()) if offered else []
        except InputError as error:
            self._session.failed.emit(error)
            return
        if not block:
            return
        first_row = [texts[0].as_py() for texts in block]
        is_words = parse_numbers(pa.array(first_row[:1], pa.string())).null_count == 1
        names = []
        if with_names or (not self._view.sheet_model.sheet.table.columns and len(block[0]) > 1 and is_words):
            names, block = first_row, [texts[1:] for texts in block]
        elif len(block) == len(block[0]) == 1 and len(filled := self._filled_selection().rows) > 0:
            block = [pa.repeat(block[0][0], len(filled))] * max(len(self._filled_selection().columns), 1)
        self._write(WriteCells(chosen.rows.start, chosen.columns.start, block, names))

    def clear(self) -> None:
        self._overwrite([pa.nulls(len(column), pa.string()) for column in self.selected_cells()])

    def fill_down(self) -> None:
        """Repeats the top row of the selection, or with one row selected the row above it."""
        table, chosen = self._view.sheet_model.sheet.table, self._view.selection()
        rows = chosen.rows if len(chosen.rows) > 1 else range(chosen.rows.start - 1, chosen.rows.stop)
        if len(rows) == self._view.sheet_model.rowCount():
            rows = range(table.row_count)
        columns = table.columns[chosen.columns.start : chosen.columns.stop]
        if columns and 0 <= rows.start < table.row_count:
            block = [pa.repeat(as_typed(column.cells[rows.start : rows.start + 1])[0], len(rows)) for column in columns]
            self._write(WriteCells(rows.start, chosen.columns.start, block))

    def _filled_selection(self) -> Selection:
        table = self._view.sheet_model.sheet.table
        return self._view.selection().within(table.row_count, len(table.columns))

    def _overwrite(self, block: list[Cells]) -> None:
        if block and len(block[0]):
            chosen = self._filled_selection()
            self._write(WriteCells(chosen.rows.start, chosen.columns.start, block))

    def _write(self, edit: WriteCells) -> None:
        sheet = self._view.sheet_model.sheet
        if editable_source(self._session) is None:
            return
        if not sheet.can_grow_sideways and edit.column + len(edit.texts) > (sheet.own_columns or 0):
            message = msg(
                "Computed columns cannot be edited. Change the data that they come from, or make an editable copy."
            )
            self._session.failed.emit(InputError(message))
            return
        send_edit(self._session, edit, len(edit.texts) * len(edit.texts[0]))


def _offer(text: str, markup: str = "") -> None:
    content = QMimeData()
    content.setText(text)
    if markup:
        content.setHtml(markup)
    QApplication.clipboard().setMimeData(content)
