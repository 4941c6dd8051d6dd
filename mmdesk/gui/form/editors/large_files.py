"""Editors of a file that is never opened, and of a cluster's address."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QLineEdit

from mmdesk.errors import InputError
from mmdesk.gui.form.editor import Context, Editor, edits
from mmdesk.gui.widgets import STRETCH, label, link, row, stack, tool
from mmdesk.i18n import listing, tr
from mmdesk.methods.options import Option
from mmdesk.methods.preparation.csv_pieces import CsvFile
from mmdesk.methods.preparation.large_files import Confirmed, Files, Scheduler, matching_files, total_bytes
from mmdesk.tables.reading.limits import MEGABYTE


@edits(Files)
class FilesEditor(Editor):
    """What is typed counts only once it is finished, since another file brings other columns to the form."""

    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._path: Path | None = None
        self.line = QLineEdit(placeholderText="sales_*.csv", clearButtonEnabled=True)
        self.line.editingFinished.connect(lambda: self._take(self.line.text()))
        self.line.textChanged.connect(lambda text: None if text else self._take(""))
        self.found = label(role="muted")
        browse = tool("mdi6.folder-open-outline", tr("Choose a CSV file"), self._browse)
        self.setLayout(stack(row(self.line, browse, spacing=2), self.found, spacing=3))

    def value(self) -> Path | None:
        return self._path

    def set_value(self, value: Any) -> None:
        self._path = Path(value) if value else None
        self.line.setText(str(self._path or ""))
        self.found.setText(self._description())
        self.found.setVisible(self._path is not None)

    def _description(self) -> str:
        if self._path is None:
            return ""
        try:
            paths = matching_files(self._path)
            CsvFile.at(paths[0])
        except InputError as error:
            return str(error)
        size = round(total_bytes(paths) / MEGABYTE, 1)
        return tr("{names} ({size} MB)", names=listing((path.name for path in paths), 4), size=size)

    def _take(self, text: str) -> None:
        text = text.strip().strip('"')
        if text != str(self._path or ""):
            self.set_value(text)
            self.changed.emit()

    def _browse(self) -> None:
        folder = str(self._path.parent) if self._path else ""
        chosen, _ = QFileDialog.getOpenFileName(self, tr("Choose a CSV file"), folder, "CSV (*.csv *.tsv *.txt)")
        if chosen:
            self._take(chosen)


@edits(Scheduler)
class SchedulerEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._is_confirmed = True
        self.line = QLineEdit(placeholderText="tcp://host:8786")
        self.line.textEdited.connect(self._confirm)
        self.confirm = link(tr("This is my cluster: use it"), self._confirm)
        note = label(tr("The rows of your data are sent to this address."), "muted")
        self.setLayout(stack(self.line, note, row(self.confirm, STRETCH), spacing=3))

    def value(self) -> str | None:
        address = self.line.text().strip()
        return (Confirmed(address) if self._is_confirmed else address) or None

    def set_value(self, value: Any) -> None:
        self.line.setText(str(value or ""))
        self._is_confirmed = not value or isinstance(value, Confirmed)
        self.confirm.setVisible(not self._is_confirmed)

    def _confirm(self) -> None:
        self._is_confirmed = True
        self.confirm.hide()
        self.changed.emit()
