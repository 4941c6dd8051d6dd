"""Editors that point into second tables: key pairs, their columns, several tables, and names to pair."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from mmdesk.core import tables as core
from mmdesk.gui.form.editor import Context, Editor, edits
from mmdesk.gui.form.editors.columns import ColumnsEditor
from mmdesk.gui.theme import KIND_ICONS, icon
from mmdesk.gui.widgets import STRETCH, Chooser, clear, label, link, row, stack, tip, tool
from mmdesk.i18n import Text, tr
from mmdesk.methods.links import TableLink
from mmdesk.methods.options import Option
from mmdesk.methods.tables.key_guesses import suggested_keys
from mmdesk.methods.tables.other_fields import ColumnRenames, KeyPairs, OtherColumns, OtherTables, pairs_of, tables_of
from mmdesk.project.views import view
from mmdesk.tables import Table

_VISIBLE_TABLES = 6
_MOST_RENAMES = 40


def column_chooser(table: Table, current: str | None, blank: Text) -> Chooser:
    chooser = Chooser({"": blank})
    chooser.setMinimumContentsLength(4)
    for column in table.columns:
        chooser.add(column.name, column.name, KIND_ICONS[column.kind])
    if current and not chooser.offers(current):
        chooser.add(current, current, "mdi6.alert-outline")
    chooser.currentTextChanged.connect(lambda name: chooser.setToolTip(tip(name)))
    chooser.choose(current)
    return chooser


def fit_rows(listing: QListWidget, most: int) -> None:
    """Half a row beyond `most` shows that the list goes on."""
    rows = min(max(listing.count(), 2), most + 0.5)
    listing.setFixedHeight(round(rows * max(listing.sizeHintForRow(0), listing.fontMetrics().height() + 6)) + 4)


def _table_at(context: Context, chosen: Any) -> Table:
    table = view(context.project, chosen.id) if isinstance(chosen, TableLink) else None
    return table or Table.of([])


@edits(KeyPairs)
class KeyPairsEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._link: TableLink | None = None
        self.pairs: list[tuple[Chooser, Chooser]] = []
        self._lines = stack(spacing=3)
        self.setLayout(stack(self._lines, row(link(tr("Add a key"), self._add), STRETCH), spacing=0))

    def value(self) -> dict[str, str] | None:
        return {here: there for here, there in self._chosen() if here} or None

    def set_value(self, value: Any) -> None:
        pairs = pairs_of(value or {})
        if not pairs or not all(pairs.values()):
            suggested = suggested_keys(self.context.table, _table_at(self.context, self._link), list(pairs))
            pairs = suggested | {here: there for here, there in pairs.items() if there}
        self._show(list(pairs.items()))

    def follow(self, options: Mapping[str, Any]) -> None:
        if options.get("other") != self._link:
            was_chosen, self._link = self._link is not None, options.get("other")
            self.set_value(None if was_chosen else dict.fromkeys(self.value() or (), ""))

    def _chosen(self) -> list[tuple[str, str]]:
        return [(here.value(), there.value()) for here, there in self.pairs]

    def _show(self, pairs: Sequence[tuple[str, str]]) -> None:
        clear(self._lines)
        other = _table_at(self.context, self._link)
        self.pairs = [
            (
                column_chooser(self.context.table, here, tr("This table")),
                column_chooser(other, there, tr("Other table")),
            )
            for here, there in pairs or [("", "")]
        ]
        for place, (mine, theirs) in enumerate(self.pairs):
            remove = tool("mdi6.close", tr("Remove this key"), partial(self._remove, place))
            line = row(mine, label("=", wrap=False), theirs, remove, spacing=4)
            for chooser, name in ((mine, tr("This table")), (theirs, tr("Other table"))):
                chooser.setAccessibleName(name)
                chooser.currentIndexChanged.connect(self.changed)
                line.setStretchFactor(chooser, 1)
            self._lines.addLayout(line)
        self.changed.emit()

    def _add(self) -> None:
        self._show([*self._chosen(), ("", "")])

    def _remove(self, place: int) -> None:
        self._show([pair for index, pair in enumerate(self._chosen()) if index != place])


@edits(OtherColumns)
class OtherColumnsEditor(Editor):
    """The usual column picker, over the form's other table."""

    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._link: TableLink | None = None
        self._body = stack()
        self.setLayout(self._body)
        self.picker = self._new_picker()

    def value(self) -> list[str] | None:
        return self.picker.value()

    def set_value(self, value: Any) -> None:
        self.picker.set_value(value)

    def follow(self, options: Mapping[str, Any]) -> None:
        if options.get("other") != self._link:
            self._link = options.get("other")
            self.picker = self._new_picker()

    def _new_picker(self) -> ColumnsEditor:
        assert isinstance(self.option.field, OtherColumns)
        clear(self._body)
        context = replace(self.context, table=_table_at(self.context, self._link))
        picker = ColumnsEditor(replace(self.option, field=self.option.field.picker()), context)
        picker.set_value(None)
        picker.list.setAccessibleName(str(self.option.field.label))
        picker.changed.connect(self.changed)
        self._body.addWidget(picker)
        return picker


@edits(OtherTables)
class OtherTablesEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._names = context.project.table_names()
        self._offered = [key for key in self._names if key not in (context.table_id, context.step_id)]
        self._chosen: list[str] = []
        self.list = QListWidget()
        for key in self._offered:
            QListWidgetItem(icon("mdi6.table"), self._names[key], self.list).setCheckState(Qt.CheckState.Unchecked)
        fit_rows(self.list, _VISIBLE_TABLES)
        self.list.itemChanged.connect(self._note_tick)
        self.sheets = link(tr("All sheets of this workbook"), lambda: self._choose(self._siblings()))
        open_file = link(tr("Open a file"), self.file_requested.emit)
        self.setLayout(stack(self.list, row(open_file, STRETCH, self.sheets), spacing=0))
        self.sheets.setVisible(bool(self._siblings()))

    def read(self) -> dict[str, Any]:
        names = [self._names.get(key or "") for key in (self.context.table_id, *self._chosen)]
        return {
            self.option.name: [TableLink(key) for key in self._chosen] or None,
            "source_names": names if self._chosen and all(names) else None,
        }

    def set_value(self, value: Any) -> None:
        self._choose([each.id for each in tables_of(value or ()) if each.id in self._offered])

    def take_tables(self, table_ids: list[str]) -> None:
        self._choose([*self._chosen, *table_ids])

    def _siblings(self) -> list[str]:
        source = self.context.project.source(self.context.table_id)
        file_name = source.origin.file_name if source else None
        siblings = [each.id for each in self.context.project.tables if each.origin.file_name == file_name]
        return [key for key in siblings if file_name and key in self._offered]

    def _choose(self, keys: list[str]) -> None:
        self._chosen = keys
        self.list.blockSignals(True)
        for line, key in enumerate(self._offered):
            self.list.item(line).setCheckState(Qt.CheckState.Checked if key in keys else Qt.CheckState.Unchecked)
        self.list.blockSignals(False)
        self.changed.emit()

    def _note_tick(self, item: QListWidgetItem) -> None:
        key = self._offered[self.list.row(item)]
        rest = [each for each in self._chosen if each != key]
        self._choose([*rest, key] if item.checkState() == Qt.CheckState.Checked else rest)


@edits(ColumnRenames)
class ColumnRenamesEditor(Editor):
    """A line for each column of the other tables that this one lacks."""

    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self.choosers: dict[str, Chooser] = {}
        self._lines = stack(spacing=3)
        self._none = label(tr("This table has every column of the others."), "muted")
        self.setLayout(stack(self._lines, self._none, spacing=0))

    def value(self) -> dict[str, str] | None:
        return {there: chooser.value() for there, chooser in self.choosers.items() if chooser.value()} or None

    def set_value(self, value: Any) -> None:
        self._show(list(dict.fromkeys([*self.choosers, *(value or {})])), value or {})

    def follow(self, options: Mapping[str, Any]) -> None:
        known, paired = set(map(core.key_text, self.context.table.names)), self.value() or {}
        theirs = [name for each in options.get("others") or () for name in _table_at(self.context, each).names]
        names = [name for name in dict.fromkeys(theirs) if name in paired or core.key_text(name) not in known]
        if set(names[:_MOST_RENAMES]) != set(self.choosers):
            self._show(names[:_MOST_RENAMES], paired)

    def _show(self, names: Sequence[str], paired: Mapping[str, str]) -> None:
        clear(self._lines)
        self.choosers = {
            name: column_chooser(self.context.table, paired.get(name), tr("A new column")) for name in names
        }
        for name, chooser in self.choosers.items():
            chooser.setAccessibleName(name)
            chooser.currentIndexChanged.connect(self.changed)
            self._lines.addLayout(row(label(f"{name} →"), chooser))
        self._none.setVisible(not names)
