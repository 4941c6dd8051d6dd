"""The editor of formulas."""

from typing import Any

from PySide6.QtWidgets import QPlainTextEdit

from mmdesk.gui.form.editor import Context, Editor, edits
from mmdesk.gui.widgets import row
from mmdesk.methods.formula_field import FormulaText, NamedTables
from mmdesk.methods.options import Option


@edits(FormulaText, NamedTables)
class FormulaEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self.box = QPlainTextEdit(tabChangesFocus=True)
        self.box.setFixedHeight(70)
        self.box.textChanged.connect(self.changed)
        self.setLayout(row(self.box))

    def value(self) -> str | None:
        return self.box.toPlainText() or None

    def set_value(self, value: Any) -> None:
        self.box.setPlainText(value or "")
