"""Find and replace, in a bar above the sheet."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from mmdesk.gui.jobs import Job
from mmdesk.gui.session import Session
from mmdesk.gui.sheet.editing import send_edit
from mmdesk.gui.sheet.view import SheetView
from mmdesk.gui.widgets import STRETCH, button, label, row, stack, tool
from mmdesk.i18n import tr
from mmdesk.tables import Table
from mmdesk.tables.edits import ReplaceAll, Search, WriteCells
from mmdesk.tables.kinds import as_typed


class FindBar(QWidget):
    def __init__(self, session: Session, view: SheetView) -> None:
        super().__init__(visible=False)
        self._session = session
        self._view = view
        self.text = QLineEdit(placeholderText=tr("Find"))
        self.replacement = QLineEdit(placeholderText=tr("Replace with"))
        self.whole_cell = QCheckBox(tr("Whole cell"))
        self.match_case = QCheckBox(tr("Match case"))
        self.selected_only = QCheckBox(tr("Replace in the selected columns only"))
        self.outcome = label(role="muted", wrap=False)
        self.text.returnPressed.connect(self.find_next)
        actions = [
            button(tr("Next"), self.find_next),
            button(tr("Replace"), self.replace_one),
            button(tr("Replace all"), self.replace_all),
        ]
        first = row(self.text, self.replacement, *actions, tool("mdi6.close", tr("Close"), self.hide))
        self.setLayout(
            stack(
                first,
                row(self.whole_cell, self.match_case, self.selected_only, STRETCH, self.outcome, spacing=14),
                margin=6,
            )
        )

    def open(self) -> None:
        self.show()
        self.text.setFocus()
        self.text.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.hide()
            self._view.setFocus()

    def find_next(self) -> None:
        table = self._view.sheet_model.sheet.table
        if self.text.text() and table.columns:
            self._session.glances.submit(
                Job(_matching_cells, (table, self._search()), partial(self._visit, table), key="find")
            )

    def replace_one(self) -> None:
        here = self._view.currentIndex()
        sheet = self._view.sheet_model.sheet
        if self.text.text() and here.row() < sheet.table.row_count and 0 <= here.column() < (sheet.own_columns or 0):
            old = as_typed(sheet.table.columns[here.column()].cells[here.row() : here.row() + 1])
            new = ReplaceAll(self._search(), self.replacement.text(), ()).replaced(old)
            if new.to_pylist() != old.to_pylist():
                send_edit(self._session, WriteCells(here.row(), here.column(), [new]))
        self.find_next()

    def replace_all(self) -> None:
        sheet = self._view.sheet_model.sheet
        names = sheet.table.names[: sheet.own_columns]
        if self.selected_only.isChecked():
            names = names[self._view.selection().columns.start : self._view.selection().columns.stop]
        if self.text.text():
            edit = ReplaceAll(self._search(), self.replacement.text(), names)
            send_edit(
                self._session, edit, sheet.table.row_count * len(names), partial(self.outcome.setText, tr("Replaced."))
            )

    def _search(self) -> Search:
        return Search(self.text.text(), self.whole_cell.isChecked(), self.match_case.isChecked())

    def _visit(self, table: Table, found: np.ndarray) -> None:
        if not len(found):
            self.outcome.setText(tr("Not found"))
            return
        here, width = self._view.currentIndex(), len(table.columns)
        current = here.row() * width + min(here.column(), width - 1)
        place = int(np.searchsorted(found, current, side="right")) % len(found)
        self._view.go_to(*divmod(int(found[place]), width))
        self.outcome.setText(tr("{number} of {count}", number=place + 1, count=len(found)))


def _matching_cells(table: Table, search: Search) -> np.ndarray:
    """Their positions when the table is read row by row."""
    width = len(table.columns)
    found = [
        np.flatnonzero(np.asarray(search.matches(column))) * width + index for index, column in enumerate(table.columns)
    ]
    return np.sort(np.concatenate(found))
