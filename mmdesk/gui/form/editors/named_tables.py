"""The editor of a model's further tables: tick one, and give it a short name for the formulas."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView

from mmdesk.formula.tokens import plain_word
from mmdesk.gui.form.editor import Context, Editor, edits
from mmdesk.gui.form.grid import FormGrid
from mmdesk.gui.widgets import label, stack, tip
from mmdesk.i18n import tr
from mmdesk.methods.formula_field import NamedTables
from mmdesk.methods.links import TableLink
from mmdesk.methods.options import Option
from mmdesk.report.printing import display_width
from mmdesk.tables import unique_name

_LONGEST_ALIAS = 14
_ONE_LINE = 18


@edits(NamedTables)
class NamedTablesEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        tables = context.project.table_names()
        self._tables = {key: name for key, name in tables.items() if key != context.step_id}
        self.grid = FormGrid([tr("Table"), tr("Name in formulas")], visible_rows=5)
        self.grid.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        if any(display_width(name) > _ONE_LINE for name in self._tables.values()):
            self.grid.setWordWrap(True)
            self.grid.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().lineSpacing() + 6)
        self.grid.set_rows(len(self._tables))
        self.set_value(None)
        self.grid.itemChanged.connect(self.changed)
        self.setLayout(stack(self.grid if self._tables else label(tr("No other table is open."), "muted")))

    def value(self) -> dict[str, TableLink] | None:
        chosen: dict[str, TableLink] = {}
        for place, (key, name) in enumerate(self._tables.items()):
            tick = self.grid.item(place, 0)
            if tick and tick.checkState() == Qt.CheckState.Checked:
                alias = self.grid.text(place, 1).strip() or _suggested_alias(name, place)
                chosen[unique_name(alias, chosen)] = TableLink(key)
        return chosen or None

    def set_value(self, value: Any) -> None:
        given = {link.id: alias for alias, link in (value or {}).items() if isinstance(link, TableLink)}
        for place, (key, name) in enumerate(self._tables.items()):
            tick = self.grid.put(place, 0, name, editable=False)
            tick.setCheckState(Qt.CheckState.Checked if key in given else Qt.CheckState.Unchecked)
            alias = given.get(key) or unique_name(_suggested_alias(name, place), set(given.values()))
            self.grid.put(place, 1, alias).setToolTip(tip(alias))


def _suggested_alias(name: str, place: int) -> str:
    """It is typed before every column of the table, so it must be short."""
    word = plain_word(name)
    return word if display_width(word) <= _LONGEST_ALIAS else f"T{place + 1}"
