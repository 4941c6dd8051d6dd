"""Column pickers."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem

from mmdesk.gui.form.editor import Context, Editor, edits
from mmdesk.gui.form.editors.simple import ChooserEditor
from mmdesk.gui.theme import KIND_ICONS, colors, icon
from mmdesk.gui.widgets import STRETCH, label, link, row, stack, tip
from mmdesk.i18n import tr
from mmdesk.methods import fields
from mmdesk.methods.options import Option

_MISSING_ICON = "mdi6.alert-outline"
_VISIBLE_ROWS = 6
_SEARCH_FROM = 7


@edits(fields.Column)
class ColumnEditor(ChooserEditor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        assert isinstance(option.field, fields.Column)
        self.chooser.add(None, tr("Choose a column") if option.required else tr("None"))
        for column in context.table.columns:
            if column.kind in option.field.kinds:
                self.chooser.add(column.name, column.name, KIND_ICONS[column.kind])

    def set_value(self, value: Any) -> None:
        if not self.chooser.offers(value):
            self.chooser.add(value, str(value), _MISSING_ICON)
        self.chooser.choose(value)


class TickList(QListWidget):
    """A click anywhere on a row ticks it, and with Shift every row since the last click."""

    ticked = Signal(list, bool)

    def __init__(self) -> None:
        super().__init__()
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)

    def shown(self, rows: Iterable[int] | None = None) -> list[str]:
        items = map(self.item, range(self.count()) if rows is None else rows)
        return [item.text() for item in items if not item.isHidden()]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        clicked, last = self.indexAt(event.position().toPoint()).row(), self.currentRow()
        if clicked >= 0:
            start = last if last >= 0 and event.modifiers() & Qt.KeyboardModifier.ShiftModifier else clicked
            self.setCurrentRow(clicked)
            was_ticked = self.item(start).checkState() == Qt.CheckState.Checked
            names = self.shown(range(min(start, clicked), max(start, clicked) + 1))
            self.ticked.emit(names, not was_ticked if start == clicked else was_ticked)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and (item := self.currentItem()):
            self.ticked.emit([item.text()], item.checkState() != Qt.CheckState.Checked)
        else:
            super().keyPressEvent(event)


@edits(fields.Columns)
class ColumnsEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        assert isinstance(option.field, fields.Columns)
        self._chosen: list[str] = []
        self.list = TickList()
        self.list.ticked.connect(self._tick)
        self.list.setToolTip(tip(tr("Shift-click ticks a whole range.")))
        for column in context.table.columns:
            if column.kind in option.field.kinds:
                self._add(column.name, KIND_ICONS[column.kind])
        self.search = QLineEdit(placeholderText=tr("Search, or type first..last and Enter"), clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._take_found)
        self._count = label(role="muted", wrap=False)
        every = link(tr("All"), lambda: self._tick(self.list.shown(), True))
        none = link(tr("Clear"), lambda: self._tick(self.list.shown(), False))
        self.setLayout(stack(self.search, self.list, row(self._count, STRETCH, every, none, spacing=0), spacing=3))
        self.search.setVisible(self.list.count() >= _SEARCH_FROM)

    def value(self) -> list[str] | None:
        return list(self._chosen) or None

    def set_value(self, value: Any) -> None:
        self._chosen = self.option.field.columns(value or [], self.context.table.names)
        listed = [self.list.item(index).text() for index in range(self.list.count())]
        for name in self._chosen:
            if name not in listed:
                self._add(name, _MISSING_ICON)
        self._show_ticks()

    def _add(self, name: str, glyph: str) -> None:
        item = QListWidgetItem(icon(glyph, colors().caution if glyph == _MISSING_ICON else None), name, self.list)
        item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
        item.setToolTip(tip(name))

    def _tick(self, names: list[str], is_ticked: bool) -> None:
        if is_ticked:
            self._chosen = list(dict.fromkeys([*self._chosen, *names]))
        else:
            unticked = set(names)
            self._chosen = [name for name in self._chosen if name not in unticked]
        self._show_ticks()

    def _show_ticks(self) -> None:
        chosen = set(self._chosen)
        for item in map(self.list.item, range(self.list.count())):
            item.setCheckState(Qt.CheckState.Checked if item.text() in chosen else Qt.CheckState.Unchecked)
        rows = min(max(self.list.count(), 2), _VISIBLE_ROWS + 0.5)
        self.list.setFixedHeight(round(rows * max(self.list.sizeHintForRow(0), self.fontMetrics().height() + 7)) + 4)
        self._count.setText(tr("{count} of {total} chosen", count=len(chosen), total=self.list.count()))
        self.changed.emit()

    def _filter(self, text: str) -> None:
        in_range = set(self.option.field.columns([text.strip()], self.context.table.names))
        for item in map(self.list.item, range(self.list.count())):
            item.setHidden(text.strip().casefold() not in item.text().casefold() and item.text() not in in_range)

    def _take_found(self) -> None:
        """A typed range replaces the choice; what a search found is added to it."""
        if ".." in self.search.text() and self.list.shown():
            self._chosen = []
        self._tick(self.list.shown(), True)
        self.search.clear()
