"""Editors of a regression's categories, reference class and starting values. Each follows the rest of its form."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc
from PySide6.QtWidgets import QTableWidgetItem

from mmdesk.errors import InputError
from mmdesk.gui.form.editor import Context, Editor, edits, number_text, typed_number
from mmdesk.gui.form.editors.simple import ChooserEditor
from mmdesk.gui.form.grid import FormGrid
from mmdesk.gui.widgets import Chooser, holder, label, stack
from mmdesk.i18n import tr
from mmdesk.methods import Inputs
from mmdesk.methods.links import StepLink, substituted
from mmdesk.methods.options import Option
from mmdesk.methods.regression.classes import MOST_CLASSES
from mmdesk.methods.regression.curve_fields import StartValues
from mmdesk.methods.regression.curve_models import chosen_model
from mmdesk.methods.regression.options import Categories, TargetLevel
from mmdesk.tables import Column
from mmdesk.tables.kinds import cell_text
from mmdesk.tables.levels import Levels

_MOST_LEVELS = 500
_HEAD = 1_000
_AMOUNT, _CATEGORY = 0, 1
"""What a feature is read as, unless that is the text of its reference level."""
_TYPED_COLUMNS = _START, _LOW, _HIGH = 1, 2, 3


class _GridEditor(Editor):
    """A labeled grid that takes no room while it has no rows."""

    placement = "alone"

    def __init__(self, option: Option, context: Context, grid: FormGrid) -> None:
        super().__init__(option, context)
        self.grid = grid
        self.names: list[str] = []
        self._frame = holder(stack(label(option.field.label), grid, spacing=3))
        self.setLayout(stack(self._frame))
        self._frame.hide()

    def show_rows(self, names: list[str]) -> None:
        self.names = names
        self.grid.blockSignals(True)
        self.grid.set_rows(len(names))
        for row, name in enumerate(names):
            self.grid.put(row, 0, name, editable=False)
            self.fill_row(row, name)
        self.grid.blockSignals(False)
        self._frame.setVisible(bool(names))

    def fill_row(self, row: int, name: str) -> None:
        raise NotImplementedError


@edits(Categories)
class CategoriesEditor(_GridEditor):
    """A row for each chosen feature that is, or might be, a category."""

    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context, FormGrid([tr("Variable"), tr("Read as")], visible_rows=4))
        self._features: list[str] = []
        self._read_as: dict[str, int | str] = {}

    def follow(self, options: Mapping[str, Any]) -> None:
        table = self.context.table
        features = [
            name for name in self.option.field.columns(options.get("features") or [], table.names) if name in table
        ]
        if features != self._features:
            self._features = features
            self._refill()

    def read(self) -> dict[str, Any]:
        chosen = {name: self._read_as[name] for name in self.names if self._read_as.get(name, _AMOUNT) != _AMOUNT}
        references = {name: level for name, level in chosen.items() if isinstance(level, str)}
        return {"categorical": list(chosen) or None, "reference_levels": references or None}

    def write(self, options: Mapping[str, Any]) -> None:
        self._read_as = dict.fromkeys(options.get("categorical") or (), _CATEGORY)
        references = options.get("reference_levels") or {}
        self._read_as |= {name: cell_text(level) or _CATEGORY for name, level in references.items()}
        self._refill()

    def fill_row(self, row: int, name: str) -> None:
        column, chooser = self.context.table[name], Chooser()
        if column.kind == "text" and not Inputs(self.context.table).is_numeric(name):
            chooser.add(_AMOUNT, tr("Category", "variable"))
        else:
            chooser.add(_AMOUNT, tr("Amount", "variable"))
            chooser.add(_CATEGORY, tr("Category", "variable"))
        current = self._read_as.get(name, _AMOUNT)
        levels = Levels.of(column.cells).names[:_MOST_LEVELS]
        for level in dict.fromkeys([*levels, current] if isinstance(current, str) else levels):
            chooser.add(level, tr("Reference: {level}", level=level))
        chooser.choose(current)
        chooser.setAccessibleName(name)
        chooser.currentIndexChanged.connect(partial(self._note_choice, name, chooser))
        self.grid.setCellWidget(row, 1, chooser)

    def _refill(self) -> None:
        table = self.context.table
        self.show_rows([name for name in self._features if self._read_as.get(name) or _may_hold_codes(table[name])])

    def _note_choice(self, name: str, chooser: Chooser, _: int) -> None:
        self._read_as[name] = chooser.value()
        self.changed.emit()


def _may_hold_codes(column: Column) -> bool:
    if column.kind != "number":
        return True
    head = np.asarray(column.cells[:_HEAD].drop_null())
    is_repetitive = len(np.unique(head)) <= min(len(head) / 2, max(12, len(head) / 4))
    return is_repetitive and bool(np.all(head == np.round(head)))


@edits(TargetLevel)
class TargetLevelEditor(ChooserEditor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._target: str | None = None
        self.chooser.add(None, tr("Automatic"))

    def follow(self, options: Mapping[str, Any]) -> None:
        target, table = options.get("target"), self.context.table
        if target == self._target:
            return
        self._target = target
        self.chooser.clear()
        self.chooser.add(None, tr("Automatic"))
        if target in table and pc.count_distinct(table[str(target)].cells).as_py() <= MOST_CLASSES:
            for level in Levels.of(table[str(target)].cells).names:
                self.chooser.add(level, level)

    def set_value(self, value: Any) -> None:
        level = cell_text(value)
        if not self.chooser.offers(level):
            self.chooser.add(level, str(level), "mdi6.alert-outline")
        self.chooser.choose(level)


@edits(StartValues)
class StartValuesEditor(_GridEditor):
    """A row for each parameter of the chosen curve. What was typed survives a change of the formula."""

    def __init__(self, option: Option, context: Context) -> None:
        headers = [tr("Parameter"), tr("Start", "parameter"), tr("At least", "parameter"), tr("At most", "parameter")]
        super().__init__(option, context, FormGrid(headers))
        self._typed: dict[tuple[str, int], str] = {}
        self.grid.itemChanged.connect(self._note_typing)

    def follow(self, options: Mapping[str, Any]) -> None:
        try:
            model = chosen_model(substituted(options, self._resolved))
        except InputError:
            return  # The formula is half typed.
        names = list(model.parameters) if model else []
        if names != self.names:
            self.show_rows(names)

    def read(self) -> dict[str, Any]:
        rows = {
            name: [typed_number(self._typed.get((name, place), "")) for place in _TYPED_COLUMNS] for name in self.names
        }
        return {
            "start_values": {name: start for name, (start, *_) in rows.items() if start is not None} or None,
            "bounds": {name: ends for name, (_, *ends) in rows.items() if ends != [None, None]} or None,
        }

    def write(self, options: Mapping[str, Any]) -> None:
        self._typed = {
            (name, _START): number_text(start) for name, start in (options.get("start_values") or {}).items()
        }
        for name, (low, high) in (options.get("bounds") or {}).items():
            self._typed |= {(name, _LOW): number_text(low), (name, _HIGH): number_text(high)}
        self.show_rows(self.names)

    def fill_row(self, row: int, name: str) -> None:
        for place in _TYPED_COLUMNS:
            self.grid.put(row, place, self._typed.get((name, place), ""))

    def _resolved(self, value: Any) -> Any:
        step = self.context.project.steps.get(value.id) if isinstance(value, StepLink) else None
        return step.result.report if step and step.result else value

    def _note_typing(self, item: QTableWidgetItem) -> None:
        self._typed[self.names[item.row()], item.column()] = item.text()
        self.changed.emit()
