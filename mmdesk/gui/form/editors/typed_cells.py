"""Editors of cells that the user types: a list of them, a separator, and replacements."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow.compute as pc
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidgetItem

from mmdesk.core import tables as core
from mmdesk.gui.form.editor import Context, Editor, edits
from mmdesk.gui.form.editors.simple import WordsEditor
from mmdesk.gui.form.grid import FormGrid
from mmdesk.gui.widgets import STRETCH, label, link, row, stack
from mmdesk.i18n import tr
from mmdesk.methods.options import Option
from mmdesk.methods.tables.cell_fields import Replacements, Texts, texts_of
from mmdesk.methods.tables.split_column import Separator
from mmdesk.tables import Table, kinds

_MOST_LEVELS = 300
_MOST_COUNTED = 20_000
_SEARCH_FROM = 9
_COUNT, _NEW = 1, 2


def level_counts(table: Table, names: Sequence[str]) -> Counter[str]:
    """The clean cells of these columns in order of first appearance, with "" for the empty cell."""
    counts: Counter[str] = Counter()
    for column in table.select(set(names)).columns:
        counted = pc.value_counts(column.cells)[:_MOST_COUNTED]
        texts = core.cleaned(kinds.as_text(counted.field("values"))).to_pylist()
        for text, count in zip(texts, counted.field("counts").to_pylist(), strict=True):
            counts[text or ""] += count
    return counts


def look_alike_order(text: str) -> tuple[bytes, str]:
    """Sorts spellings that differ only in case, width or punctuation next to each other, and numbers by size."""
    letters = "".join(filter(str.isalnum, core.key_text(text).casefold()))
    whole = re.match(r"[0-9]*", text)
    return bytes([min(whole.end() if whole else 0, 255)]) + letters.encode("gb18030", "replace"), text


@edits(Texts)
class TextsEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self.line = QLineEdit(placeholderText=tr("With commas between"))
        self.line.textChanged.connect(self.changed)
        self.setLayout(row(self.line))

    def value(self) -> list[str] | None:
        return [part.strip() for part in re.split(r"[,，;；、\t\n]", self.line.text()) if part.strip()] or None

    def set_value(self, value: Any) -> None:
        self.line.setText(", ".join(texts_of(value or [])))


@edits(Separator)
class SeparatorEditor(WordsEditor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._column: str | None = None
        self._suggestion: str | None = None
        self._is_a_space = label(tr("That is a space."), "muted", wrap=False)
        self._is_a_space.hide()
        if layout := self.layout():
            layout.addWidget(self._is_a_space)
        self.changed.connect(lambda: self._is_a_space.setVisible(self.value() == " "))

    def set_value(self, value: Any) -> None:
        super().set_value(value or self._suggestion)

    def follow(self, options: Mapping[str, Any]) -> None:
        name = options.get("column")
        if name != self._column and name in self.context.table:
            is_typed = self.value() not in (None, self._suggestion)
            self._column, self._suggestion = name, Separator.suggested_for(self.context.table[str(name)].cells)
            if not is_typed:
                self.set_value(None)


@edits(Replacements)
class ReplacementsEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._names: list[str] = []
        self._counts: Counter[str] = Counter()
        self._levels: list[str] = []
        self._shown: list[str] = []
        self._mapping: dict[str, str | None] = {}
        self.search = QLineEdit(placeholderText=tr("Search the values"), clearButtonEnabled=True)
        self.search.textChanged.connect(self._refill)
        self.grid = FormGrid([tr("Old value"), tr("Rows", "count"), tr("New value")], visible_rows=6)
        self.grid.horizontalHeader().setSectionResizeMode(_COUNT, QHeaderView.ResizeMode.ResizeToContents)
        self.grid.itemChanged.connect(self._note_typing)
        self._more = label(role="muted", wrap=False)
        empty = link(tr("Empty the selected"), self._empty_selected)
        self.setLayout(stack(self.search, self.grid, row(self._more, STRETCH, empty), spacing=3))

    def value(self) -> dict[str, str | None] | None:
        return dict(self._mapping) or None

    def set_value(self, value: Any) -> None:
        self._mapping = self.option.field.parse(value or {}, self.context.table)
        self._refill()

    def follow(self, options: Mapping[str, Any]) -> None:
        names = list(options.get("columns") or ())
        if names != self._names:
            self._names, self._counts = names, level_counts(self.context.table, names)
            self._levels = sorted(self._counts, key=look_alike_order)
            self._refill()

    def _refill(self) -> None:
        wanted = self.search.text().strip().casefold()
        levels = [*(old for old in self._mapping if old not in self._counts), *self._levels]
        found = [level for level in levels if wanted in level.casefold()]
        self._shown = found[:_MOST_LEVELS]
        self.grid.blockSignals(True)
        self.grid.set_rows(len(self._shown))
        for line, old in enumerate(self._shown):
            self.grid.put(line, 0, old or tr("(empty)"), editable=False)
            self.grid.put(line, _COUNT, str(self._counts[old]), editable=False)
            self.grid.put(line, _NEW, (self._mapping[old] or tr("(empty)")) if old in self._mapping else "")
        self.grid.blockSignals(False)
        self.search.setVisible(len(levels) >= _SEARCH_FROM)
        self._more.setText(tr("Search to see the others.") if len(found) > _MOST_LEVELS else "")

    def _note_typing(self, item: QTableWidgetItem) -> None:
        old, new = self._shown[item.row()], item.text().strip()
        if new:
            self._mapping[old] = None if new == tr("(empty)") else new
        else:
            self._mapping.pop(old, None)
        self.changed.emit()

    def _empty_selected(self) -> None:
        for line in {index.row() for index in self.grid.selectedIndexes()}:
            self.grid.put(line, _NEW, tr("(empty)"))
