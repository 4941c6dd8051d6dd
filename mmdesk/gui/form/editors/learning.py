"""The noise test's tick, and its levels."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit

from mmdesk.gui.form.editor import Context, Editor, edits, number_text, typed_numbers
from mmdesk.gui.widgets import no_mnemonic, stack
from mmdesk.methods.learning.noise import USUAL_LEVELS, NoiseLevels
from mmdesk.methods.options import Option


@edits(NoiseLevels)
class NoiseLevelsEditor(Editor):
    placement = "alone"

    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self.box = QCheckBox(no_mnemonic(option.field.label))
        self.line = QLineEdit(number_text(USUAL_LEVELS))
        self.setLayout(stack(self.box, self.line, spacing=3))
        self.line.hide()
        self.box.toggled.connect(self.line.setVisible)
        self.box.toggled.connect(self.changed)
        self.line.textChanged.connect(self.changed)

    def value(self) -> list[Any] | None:
        return (typed_numbers(self.line.text()) or None) if self.box.isChecked() else None

    def set_value(self, value: Any) -> None:
        self.line.setText(number_text(value or USUAL_LEVELS))
        self.box.setChecked(bool(value))
