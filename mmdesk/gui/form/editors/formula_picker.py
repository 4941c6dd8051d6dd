"""The menu that writes column names, functions, sets and look-ups into a formula box."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QWidget,
)

from mmdesk.formula import Dialect, written
from mmdesk.formula.functions import USAGE
from mmdesk.formula.tokens import plain_word
from mmdesk.gui.dialogs import show_modal
from mmdesk.gui.form.editors.formula_box import FormulaBox
from mmdesk.gui.theme import KIND_ICONS
from mmdesk.gui.widgets import Chooser, add_action, label, no_mnemonic, popup_menu
from mmdesk.i18n import tr
from mmdesk.tables import Table

_MOST_COLUMNS = 500
_FIRST_FUNCTIONS = ("sum", "if", "min", "max", "abs", "sqrt", "exp", "ln")


def insert_menu(box: FormulaBox, dialect: Dialect, tables: Mapping[str, Table], *, with_sets: bool) -> QMenu:
    """The main table has the empty name."""
    menu = popup_menu(box)
    menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
    functions = menu.addMenu(tr("Function", "mathematics"))
    first = [name for name in _FIRST_FUNCTIONS if name in dialect.functions]
    for name in dict.fromkeys([*first, *sorted(dialect.functions)]):
        usage = f"{name}(…)" if dialect.by_row else USAGE.get(name, f"{name}(…)")
        add_action(functions, usage, partial(box.insert, f"{name}()", 1))
    if with_sets and any(table.columns for table in tables.values()):
        sets = menu.addMenu(tr("The set of a column's values"))
        for table_name, table in tables.items():
            for name in table.names[:_MOST_COLUMNS]:
                line = f"{plain_word(name)}_set = set({_reference(table_name, name)})"
                add_action(sets, _reference(table_name, name), partial(box.add_lines, [line]))
        add_action(menu, tr("Values by key…"), partial(_add_lookup, box, tables))
    menu.addSeparator()
    for table_name, table in reversed(list(tables.items())):
        place = menu.addMenu(no_mnemonic(table_name)) if table_name else menu
        for column in table.columns[:_MOST_COLUMNS]:
            add_action(
                place, column.name, partial(box.insert, _reference(table_name, column.name)), KIND_ICONS[column.kind]
            )
    return menu


class LookupDialog(QDialog):
    def __init__(self, parent: QWidget, tables: Mapping[str, Table]) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Values by key"))
        self._tables = tables
        self.values, self.keys, self.name = Chooser(), QListWidget(), QLineEdit()
        for table_name, table in tables.items():
            for column in table.columns:
                self.values.add((table_name, column.name), _reference(table_name, column.name), KIND_ICONS[column.kind])
        self._line = label(role="muted")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self._ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QFormLayout(self)
        layout.addRow(tr("Column of values"), self.values)
        layout.addRow(tr("Key columns"), self.keys)
        layout.addRow(tr("Name in formulas"), self.name)
        layout.addRow(self._line)
        layout.addRow(buttons)
        self.values.currentIndexChanged.connect(self._list_keys)
        self.keys.itemChanged.connect(self._show_line)
        self.name.textChanged.connect(self._show_line)
        self._list_keys()

    def line(self) -> str:
        items = map(self.keys.item, range(self.keys.count()))
        keys = [written(item.text()) for item in items if item.checkState() == Qt.CheckState.Checked]
        name = self.name.text().strip()
        return (
            f"{written(name)} = lookup({', '.join([_reference(*self.values.value()), *keys])})" if keys and name else ""
        )

    def _list_keys(self) -> None:
        table_name, column = self.values.value()
        self.keys.clear()
        for name in self._tables[table_name].names:
            if name != column:
                QListWidgetItem(name, self.keys).setCheckState(Qt.CheckState.Unchecked)
        self.name.setText(f"{plain_word(column)}_of")
        self._show_line()

    def _show_line(self) -> None:
        self._line.setText(self.line() or tr("Tick the columns that together pick one value."))
        self._ok.setEnabled(bool(self.line()))


def _add_lookup(box: FormulaBox, tables: Mapping[str, Table]) -> None:
    dialog = LookupDialog(box, tables)
    if show_modal(dialog):
        box.add_lines([dialog.line()])


def _reference(table_name: str, column: str) -> str:
    return f"{written(table_name)}.{written(column)}" if table_name else written(column)
