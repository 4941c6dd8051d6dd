"""The fields of one method."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QToolButton, QWidget

from mmdesk.errors import InputError
from mmdesk.gui.form.editor import Context, Editor
from mmdesk.gui.form.editors import editor_for
from mmdesk.gui.theme import icon, scaled
from mmdesk.gui.widgets import STRETCH, holder, label, row, stack, tip
from mmdesk.i18n import tr
from mmdesk.methods import BaseOptions
from mmdesk.methods.options import Option
from mmdesk.methods.repeats import REPEAT_OPTIONS

_BESIDE_WIDTH = 104


@dataclass(frozen=True)
class Row:
    editor: Editor
    error: QLabel
    frame: QWidget


class OptionsForm(QWidget):
    changed = Signal()

    def __init__(self, model: type[BaseOptions], context: Context, options: Mapping[str, Any]) -> None:
        super().__init__()
        self._model = model
        self.rows = {
            option.name: _make_row(option, context) for option in model.declared() if _has_a_row(option, context)
        }
        basic = [entry.frame for entry in self.rows.values() if not entry.editor.option.field.advanced]
        advanced = [entry.frame for entry in self.rows.values() if entry.editor.option.field.advanced]
        self._advanced = holder(stack(*advanced, spacing=10))
        self.fold = QToolButton()
        self.fold.setText(tr("Advanced"))
        self.fold.setCheckable(True)
        self.fold.setProperty("role", "fold")
        self.fold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.fold.toggled.connect(self._unfold)
        layout = stack(*basic, self.fold, self._advanced, STRETCH, spacing=10)
        layout.setContentsMargins(14, 4, 3, 8)  # The scroll bar takes the rest of the right margin.
        self.setLayout(layout)
        self._unfold(False)

        filled = model.defaults() | {name: value for name, value in options.items() if value is not None}
        for entry in self.rows.values():
            entry.editor.follow(filled)
            entry.editor.write(filled)
        self._is_following = False
        self._follow()
        for entry in self.rows.values():
            entry.editor.changed.connect(self._follow)

    def editor(self, name: str) -> Editor:
        return self.rows[name].editor

    def everything(self) -> dict[str, Any]:
        """Also what is typed in fields that are hidden for now."""
        return {name: value for entry in self.rows.values() for name, value in entry.editor.read().items()}

    def options(self) -> dict[str, Any]:
        """What the user filled in: the fields on show that differ from their defaults."""
        everything = self.everything()
        return {
            option.name: everything[option.name]
            for option in self._model.declared()
            if everything.get(option.name) not in (None, option.default) and option.field.is_shown(everything)
        }

    def show_error(self, error: InputError) -> QWidget | None:
        """The field that now shows the message, or None if it belongs to no field on show."""
        option = next((option for option in self._model.declared() if option.name == error.field), None)
        entry = self.rows.get(option.field.edited_with or option.name) if option else None
        if entry is None or entry.frame.isHidden():
            return None
        # Beside its field, the message need not name the field.
        entry.error.setText(str(error.message.arguments.get("fault", error.message)))
        entry.error.show()
        if entry.editor.option.field.advanced:
            self.fold.setChecked(True)
        return entry.error

    def clear_errors(self) -> None:
        for entry in self.rows.values():
            entry.error.hide()

    def _unfold(self, is_open: bool) -> None:
        self._advanced.setVisible(is_open)
        self.fold.setIcon(icon("mdi6.chevron-down" if is_open else "mdi6.chevron-right"))

    def _follow(self) -> None:
        if self._is_following:
            return
        self._is_following = True
        try:
            everything = self.everything()
            for entry in self.rows.values():
                entry.editor.follow(everything)
                entry.frame.setVisible(entry.editor.option.field.is_shown(everything))
            fields = (entry.editor.option.field for entry in self.rows.values())
            self.fold.setVisible(any(field.advanced and field.is_shown(everything) for field in fields))
        finally:
            self._is_following = False
        self.clear_errors()
        self.changed.emit()


def _has_a_row(option: Option, context: Context) -> bool:
    return not option.field.edited_with and (option.name not in REPEAT_OPTIONS or bool(context.table.columns))


def _make_row(option: Option, context: Context) -> Row:
    editor = editor_for(option.field)(option, context)
    for part in (editor, *editor.findChildren(QWidget)):
        if not part.accessibleName() and not isinstance(part, QLabel | QToolButton):
            part.setAccessibleName(str(option.field.label))
    error = label(role="error")
    layout = stack(spacing=3)
    if editor.placement == "beside":
        editor.setFixedWidth(scaled(_BESIDE_WIDTH))
        layout.addLayout(row(label(option.field.label), editor))
    else:
        if editor.placement == "below":
            layout.addWidget(label(option.field.label))
        layout.addWidget(editor)
    layout.addWidget(error)
    frame = holder(layout)
    frame.setToolTip(tip(option.field.help))
    return Row(editor, error, frame)
