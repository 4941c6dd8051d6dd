"""Asks what the exported code should cover."""

import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QWidget

from mmdesk.exports.pack_choices import PackChoices
from mmdesk.gui.widgets import STRETCH, Chooser, button, label, row, stack
from mmdesk.i18n import tr
from mmdesk.project.model import Project, title_of


class CodeDialog(QDialog):
    def __init__(self, parent: QWidget, project: Project, step_id: str | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Export code"))
        self.setMinimumWidth(540)
        self.format = Chooser({".zip": tr("Submission pack (ZIP)"), ".py": tr("Python script")})
        steps = {key: tr("“{name}” and what it reads", name=title_of(step)) for key, step in project.steps.items()}
        self.scope = Chooser({None: tr("The whole project"), **steps}, step_id)
        self.secrets = QLineEdit(placeholderText=tr("Your names and school, separated by commas"))
        self.with_algorithms = QCheckBox(tr("Add the source of the algorithms, for the appendix"))
        self.with_raw_data = QCheckBox(tr("Include the raw data files"))
        self.format.currentIndexChanged.connect(lambda: self.with_raw_data.setEnabled(self.format.value() == ".zip"))
        fields = QFormLayout(verticalSpacing=10)
        fields.addRow(tr("Format"), self.format)
        fields.addRow(tr("Covers"), self.scope)
        fields.addRow(tr("Must not appear"), self.secrets)
        fields.addRow("", self.with_algorithms)
        fields.addRow("", self.with_raw_data)
        hint = tr("The script is run first, to compare its numbers with the project's. That can take a while.")
        buttons = row(STRETCH, button(tr("Cancel"), self.reject), button(tr("Export"), self.accept, primary=True))
        self.setLayout(stack(fields, label(hint, "muted"), STRETCH, buttons, margin=16, spacing=12))

    def choices(self, raw_paths: Mapping[str, Path]) -> PackChoices:
        secrets = re.split("[,，、;；]", self.secrets.text())
        return PackChoices(
            raw_paths, self.scope.value(), self.with_algorithms.isChecked(), self.with_raw_data.isChecked(), secrets
        )
