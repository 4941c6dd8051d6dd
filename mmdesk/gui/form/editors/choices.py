"""A tick box for each of a few choices."""

from typing import Any

from PySide6.QtWidgets import QCheckBox

from mmdesk.gui.form.editor import Context, Editor, edits
from mmdesk.gui.widgets import label, no_mnemonic, stack
from mmdesk.methods.choices_field import Choices
from mmdesk.methods.fields import as_list
from mmdesk.methods.options import Option


@edits(Choices)
class ChoicesEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        assert isinstance(option.field, Choices)
        self.boxes = {choice: QCheckBox(no_mnemonic(name)) for choice, name in option.field.choices.items()}
        for box in self.boxes.values():
            box.setAccessibleName(box.text())
            box.toggled.connect(self.changed)
        hint = [label(option.field.help, "muted")] if option.default is None else []
        self.setLayout(stack(*hint, *self.boxes.values(), spacing=3))

    def value(self) -> Any:
        ticked = [choice for choice, box in self.boxes.items() if box.isChecked()]
        return self.option.default if ticked == as_list(self.option.default) else ticked or None

    def set_value(self, value: Any) -> None:
        for choice, box in self.boxes.items():
            box.setChecked(choice in as_list(value))
