"""Questions, notices and file choosers."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMessageBox, QWidget

from mmdesk.exports.names import safe_name
from mmdesk.gui.preferences import Preferences
from mmdesk.gui.widgets import no_mnemonic
from mmdesk.i18n import Text, tr


def tell(parent: QWidget, text: Text, details: str = "", *, is_good_news: bool = False) -> None:
    box = _box(parent, text)
    if is_good_news:
        box.setIcon(QMessageBox.Icon.Information)
    box.setDetailedText(details)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setStandardButtons(QMessageBox.StandardButton.Ok)
    box.open()


def ask(parent: QWidget, text: Text, *answers: str) -> int | None:
    """The position of the answer chosen, or None for Cancel."""
    box = _box(parent, text)
    buttons = [box.addButton(no_mnemonic(answer), QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(buttons[0])
    show_modal(box)
    return next((index for index, button in enumerate(buttons) if button is box.clickedButton()), None)


def ask_name(parent: QWidget, title: str, current: str) -> str | None:
    name, accepted = QInputDialog.getText(parent, title, tr("New name:"), text=current)
    return name if accepted and name != current else None


def show_modal(dialog: QDialog) -> bool:
    """The dialog can still be read until control returns to the event loop."""
    accepted = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return accepted


def files_to_open(parent: QWidget, preferences: Preferences) -> list[Path]:
    kinds = f"{tr('Tables and projects')} (*.xlsx *.xlsm *.xls *.ods *.csv *.tsv *.txt *.mmdesk);;{tr('All files')} (*)"
    names, _ = QFileDialog.getOpenFileNames(parent, tr("Open"), str(preferences.folder), kinds)
    return [Path(name) for name in names]


def file_to_save(parent: QWidget, preferences: Preferences, name: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` describes each suffix on offer; the first is the default."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    start = preferences.folder / safe_name(name)
    chosen, kind = QFileDialog.getSaveFileName(parent, tr("Save as"), str(start), ";;".join(filters))
    if not chosen:
        return None
    path = Path(chosen)
    if path.suffix.lower() not in kinds:
        path = path.with_name(path.name + filters.get(kind, next(iter(kinds))))
        if path.exists() and ask(parent, tr("“{name}” already exists.", name=path.name), tr("Replace")) is None:
            return None
    preferences.set("folder", str(path.parent))
    return path


def folder_to_fill(parent: QWidget, preferences: Preferences) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, tr("Choose a folder"), str(preferences.folder))
    return Path(chosen) if chosen else None


def _box(parent: QWidget, text: Text) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.Warning, "mmdesk", str(text), parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return box
