"""The condition builder."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from mmdesk.errors import InputError
from mmdesk.gui.form.editor import Context, Editor, edits
from mmdesk.gui.form.editors.other_tables import column_chooser, fit_rows
from mmdesk.gui.form.editors.typed_cells import level_counts, look_alike_order
from mmdesk.gui.widgets import STRETCH, Chooser, label, link, row, stack, tool
from mmdesk.i18n import tr
from mmdesk.methods.fields import as_list
from mmdesk.methods.options import Option
from mmdesk.methods.tables.cell_fields import texts_of
from mmdesk.methods.tables.conditions import ORDERED_TESTS, TESTS, Conditions, as_formula
from mmdesk.tables import Table

_MOST_LEVELS = 2_000
_VISIBLE_LEVELS = 6
_LONGEST_FORMULA = 200
_LEVEL = Qt.ItemDataRole.UserRole


class ConditionRow(QWidget):
    changed = Signal()
    removed = Signal()

    def __init__(self, table: Table, entry: Mapping[str, Any]) -> None:
        super().__init__()
        self._table = table
        self._listed: str | None = None
        self.column, self.test = column_chooser(table, entry.get("column"), tr("Choose a column")), Chooser()
        self.test.setMinimumContentsLength(4)
        self.low, self.high, self.levels = QLineEdit(), QLineEdit(), QListWidget()
        self.search = QLineEdit(placeholderText=tr("Search the values"))
        self._to = label("–", wrap=False)
        names = {self.column: tr("Column"), self.test: tr("Test", "condition"), self.high: tr("High end")}
        for part in (self.column, self.test, self.low, self.high, self.search, self.levels):
            part.setAccessibleName(names.get(part, tr("Value")))
        head = row(
            self.column, self.test, tool("mdi6.close", tr("Remove this condition"), self.removed.emit), spacing=4
        )
        head.setStretch(0, 1)
        head.setStretch(1, 1)
        self.setLayout(stack(head, row(self.low, self._to, self.high), self.search, self.levels, spacing=3))

        values = [] if entry.get("value") is None else texts_of(entry["value"])
        self._offer_tests(entry.get("test"))
        if self.test.value() == "one_of":
            self._list_levels(values)
        else:
            for line, text in zip((self.low, self.high), values, strict=False):
                line.setText(text)
        self._arrange()
        self.column.currentIndexChanged.connect(self._change_column)
        self.test.currentIndexChanged.connect(self._arrange)
        self.search.textChanged.connect(self._filter)
        for signal in (self.low.textChanged, self.high.textChanged, self.levels.itemChanged):
            signal.connect(self.changed)

    def entry(self) -> dict[str, Any]:
        test, low, high = self.test.value(), self.low.text().strip(), self.high.text().strip()
        ticked = [item.data(_LEVEL) for item in self._items() if item.checkState() == Qt.CheckState.Checked]
        value = {"between": [low, high], "one_of": ticked, "empty": None, "filled": None}.get(test, low or None)
        return {"column": self.column.value(), "test": test, "value": value}

    def _kind(self) -> str | None:
        return self._table[self.column.value()].kind if self.column.value() in self._table else None

    def _items(self) -> list[QListWidgetItem]:
        return [self.levels.item(index) for index in range(self.levels.count())]

    def _offer_tests(self, current: str | None) -> None:
        self.test.blockSignals(True)
        self.test.clear()
        for test, name in TESTS.items():
            if self._kind() != "text" or test not in ORDERED_TESTS:
                self.test.add(test, name)
        self.test.choose(current)
        self.test.blockSignals(False)

    def _change_column(self) -> None:
        self._offer_tests(self.test.value())
        self._arrange()

    def _arrange(self) -> None:
        test = self.test.value()
        if test == "one_of" and self._listed != self.column.value():
            self._list_levels([])
        self.low.setVisible(test not in ("one_of", "empty", "filled"))
        for line in (self.low, self.high):
            line.setPlaceholderText("2023-07-01" if self._kind() == "date" else tr("Value"))
        for part in (self._to, self.high):
            part.setVisible(test == "between")
        self.levels.setVisible(test == "one_of")
        self.search.setVisible(test == "one_of" and self.levels.count() > _VISIBLE_LEVELS)
        self.changed.emit()

    def _list_levels(self, ticked: list[str]) -> None:
        self._listed = self.column.value()
        counts = level_counts(self._table, [self.column.value()])
        commonest = sorted((level for level, _ in counts.most_common(_MOST_LEVELS)), key=look_alike_order)
        self.levels.clear()
        for level in dict.fromkeys([*ticked, *commonest]):
            item = QListWidgetItem(f"{level or tr('(empty)')}  ({counts[level]})")
            item.setData(_LEVEL, level)
            item.setCheckState(Qt.CheckState.Checked if level in ticked else Qt.CheckState.Unchecked)
            self.levels.addItem(item)
        fit_rows(self.levels, _VISIBLE_LEVELS)

    def _filter(self, text: str) -> None:
        for item in self._items():
            item.setHidden(text.strip().casefold() not in item.data(_LEVEL).casefold())


@edits(Conditions)
class ConditionsEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self.rows: list[ConditionRow] = []
        self._lines = stack(spacing=8)
        self.formula = label(role="muted")
        self.formula.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        add = link(tr("Add a condition"), partial(self._add, {}))
        self.setLayout(stack(self._lines, row(add, STRETCH), self.formula, spacing=0))

    def value(self) -> list[dict[str, Any]] | None:
        return [entry for entry in (line.entry() for line in self.rows) if entry["column"]] or None

    def set_value(self, value: Any) -> None:
        for line in list(self.rows):
            self._remove(line)
        for entry in as_list(value or {}):
            self._add(entry)

    def follow(self, options: Mapping[str, Any]) -> None:
        try:
            conditions = self.option.field.parse(self.value() or [], self.context.table)
        except InputError:
            conditions = []
        text = as_formula(conditions, options.get("match") or "all")
        self.formula.setText(text if len(text) <= _LONGEST_FORMULA else text[:_LONGEST_FORMULA] + "…")
        self.formula.setVisible(bool(text))

    def _add(self, entry: Mapping[str, Any]) -> None:
        line = ConditionRow(self.context.table, entry)
        line.changed.connect(self.changed)
        line.removed.connect(partial(self._remove, line))
        self.rows.append(line)
        self._lines.addWidget(line)
        self.changed.emit()

    def _remove(self, line: ConditionRow) -> None:
        self.rows.remove(line)
        line.hide()
        line.deleteLater()
        self.changed.emit()
