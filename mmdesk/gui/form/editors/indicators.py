"""Grids with a row for each chosen column: directions, weights, any number."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableWidgetItem

from mmdesk.gui.form.editor import Context, Editor, edits, number_text, typed_number, typed_numbers
from mmdesk.gui.form.grid import FormGrid
from mmdesk.gui.theme import colors, icon
from mmdesk.gui.widgets import Chooser, add_action, popup_menu, stack
from mmdesk.i18n import tr
from mmdesk.methods import fields
from mmdesk.methods.evaluation.indicators import DIRECTION_NAMES, FACTOR_DIRECTIONS, Directions, PairedWeights
from mmdesk.methods.links import StepLink
from mmdesk.methods.options import Option
from mmdesk.project.model import title_of
from mmdesk.project.operations import renamed_columns
from mmdesk.project.views import view
from mmdesk.report import Weights

_DIRECTION_ICONS = {
    "benefit": "mdi6.arrow-up",
    "cost": "mdi6.arrow-down",
    "value": "mdi6.target",
    "interval": "mdi6.arrow-expand-horizontal",
}
_DIRECTION, _BEST = 1, 2


class RowPerColumnEditor(Editor):
    """Keeps its grid in step with the form's `columns`. What was typed survives unticking a column."""

    def __init__(self, option: Option, context: Context, grid: FormGrid) -> None:
        super().__init__(option, context)
        self.names: list[str] = []
        self.typed: dict[str, str] = {}
        self.grid = grid
        grid.itemChanged.connect(self._note_typing)

    def follow(self, options: Mapping[str, Any]) -> None:
        names = self.names_in(options)
        if names != self.names:
            self.names = names
            self.refill()

    def names_in(self, options: Mapping[str, Any]) -> list[str]:
        return list(options.get("columns") or ())

    def refill(self) -> None:
        self.grid.blockSignals(True)
        self.grid.set_rows(len(self.names))
        for row, name in enumerate(self.names):
            self.grid.put(row, 0, name, editable=False)
            self.fill_row(row, name)
        self.grid.blockSignals(False)

    def fill_row(self, row: int, name: str) -> None:
        self.grid.put(row, 1, self.typed.get(name, ""))

    def _note_typing(self, item: QTableWidgetItem) -> None:
        self.typed[self.names[item.row()]] = item.text()
        self.changed.emit()


@edits(Directions)
class DirectionsEditor(RowPerColumnEditor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context, FormGrid([tr("Indicator"), tr("Direction"), tr("Best")]))
        self._directions: dict[str, str] = {}
        self._offered = DIRECTION_NAMES
        header = self.grid.horizontalHeader()
        header.setSectionResizeMode(_DIRECTION, QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(_BEST, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(_BEST, 58)
        self.grid.cellClicked.connect(self._offer_directions)
        self.grid.installEventFilter(self)
        self.setLayout(stack(self.grid))

    def follow(self, options: Mapping[str, Any]) -> None:
        assert isinstance(self.option.field, Directions)
        when = self.option.field.inverse_when
        offered = FACTOR_DIRECTIONS if when and options.get(when.option) in when.values else DIRECTION_NAMES
        if offered is not self._offered:
            self._offered = offered
            self.refill()
        super().follow(options)

    def read(self) -> dict[str, Any]:
        def marked(direction: str) -> list[str]:
            return [name for name in self.names if self._direction(name) == direction]

        return {
            "cost_columns": marked("cost") or None,
            "best_values": {name: typed_number(self.typed.get(name, "")) for name in marked("value")} or None,
            "best_intervals": {name: typed_numbers(self.typed.get(name, "")) for name in marked("interval")} or None,
        }

    def write(self, options: Mapping[str, Any]) -> None:
        values, intervals = options.get("best_values") or {}, options.get("best_intervals") or {}
        self._directions = dict.fromkeys(options.get("cost_columns") or (), "cost")
        self._directions |= dict.fromkeys(values, "value") | dict.fromkeys(intervals, "interval")
        self.typed = {name: number_text(best) for name, best in (values | intervals).items()}
        self.refill()

    def refill(self) -> None:
        super().refill()
        self.grid.setColumnHidden(_BEST, not any(map(self._has_best, self.names)))

    def fill_row(self, row: int, name: str) -> None:
        direction = self._direction(name)
        item = self.grid.put(row, _DIRECTION, str(self._offered[direction]), editable=False)
        item.setIcon(icon(_DIRECTION_ICONS[direction], colors().accent if direction == "benefit" else colors().caution))
        item.setToolTip(tr("Click to change"))
        self.grid.put(
            row, _BEST, self.typed.get(name, "") if self._has_best(name) else "", editable=self._has_best(name)
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_space = (
            isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Space
        )
        if is_space and self.grid.currentRow() >= 0:
            self._offer_directions(self.grid.currentRow(), _DIRECTION)
        return is_space

    def _direction(self, name: str) -> str:
        direction = self._directions.get(name, "benefit")
        return direction if direction in self._offered else "benefit"

    def _has_best(self, name: str) -> bool:
        return self._direction(name) in ("value", "interval")

    def _offer_directions(self, row: int, column: int) -> None:
        if column != _DIRECTION:
            return
        rows = {row, *(index.row() for index in self.grid.selectedIndexes())}
        menu = popup_menu(self)
        for direction, name in self._offered.items():
            add_action(menu, name, partial(self._set_direction, sorted(rows), direction), _DIRECTION_ICONS[direction])
        cell = self.grid.visualRect(self.grid.model().index(row, column))
        menu.popup(self.grid.viewport().mapToGlobal(cell.bottomLeft()))

    def _set_direction(self, rows: list[int], direction: str) -> None:
        self._directions |= {self.names[row]: direction for row in rows}
        self.refill()
        self.changed.emit()
        if self._has_best(self.names[rows[0]]):
            self.grid.setCurrentCell(rows[0], _BEST)
            self.grid.edit(self.grid.currentIndex())


@edits(fields.ByColumn)
class ByColumnEditor(RowPerColumnEditor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context, FormGrid([tr("Column"), option.field.label]))
        self.body = stack(self.grid)
        self.setLayout(self.body)

    def value(self) -> Any:
        read = typed_numbers if isinstance(self.option.field, fields.IntervalByColumn) else typed_number
        return {name: read(self.typed[name]) for name in self.names if self.typed.get(name, "").strip()} or None

    def set_value(self, value: Any) -> None:
        self.typed = {name: number_text(entry) for name, entry in (value or {}).items()}
        self.refill()


@edits(fields.WeightsByName)
class WeightsEditor(ByColumnEditor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self.source = Chooser({None: tr("None"), "typed": tr("Type them in")})
        for step in context.earlier_steps():
            if step.result and step.result.report.output(Weights):
                self.source.add(StepLink(step.id), tr("From “{name}”", name=title_of(step)), "mdi6.link-variant")
        self.source.currentIndexChanged.connect(self._switch)
        self.body.insertWidget(0, self.source)
        self.grid.hide()

    def value(self) -> Any:
        return super().value() if self.source.value() == "typed" else self.source.value()

    def set_value(self, value: Any) -> None:
        if isinstance(value, StepLink) and not self.source.offers(value):
            self.source.add(value, tr("A deleted result"), "mdi6.alert-outline")
        super().set_value(None if isinstance(value, StepLink) else value)
        self.source.choose(value if isinstance(value, StepLink) else "typed" if value else None)

    def _switch(self) -> None:
        self.grid.setVisible(self.source.value() == "typed")
        self.changed.emit()


@edits(PairedWeights)
class PairedWeightsEditor(WeightsEditor):
    """Names that the linked result does not have get a row each, in which one of its other names is chosen."""

    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._pairs: dict[str, str | None] = {}
        self.choosers: dict[str, Chooser] = {}
        self.pairing = FormGrid([tr("Name here"), tr("Name in that result")])
        self.pairing.verticalHeader().setDefaultSectionSize(self.source.sizeHint().height() + 2)
        self.pairing.hide()
        self.body.addWidget(self.pairing)

    def read(self) -> dict[str, Any]:
        pairs = {name: chooser.value() for name, chooser in self.choosers.items() if chooser.value() is not None}
        return super().read() | {"weight_names": pairs or None}

    def write(self, options: Mapping[str, Any]) -> None:
        self._pairs = dict(options.get("weight_names") or {})
        super().write(options)

    def refill(self) -> None:
        super().refill()
        self._offer_pairs()

    def names_to_pair(self) -> list[str]:
        return self.names

    def _switch(self) -> None:
        self._offer_pairs()
        super()._switch()

    def _linked_names(self) -> list[str]:
        link, project = self.source.value(), self.context.project
        step = project.steps.get(link.id) if isinstance(link, StepLink) else None
        if step is None or step.result is None or (weights := step.result.report.output(Weights)) is None:
            return []
        table = view(project, step.table_id)
        return list(weights.renamed(renamed_columns(step.result.read.names, table) if table else {}).by_name)

    def _offer_pairs(self) -> None:
        theirs = self._linked_names()
        spare = {name: name for name in theirs if name not in self.names}
        unmatched = [name for name in self.names_to_pair() if spare and name not in theirs]
        self.choosers = {
            name: Chooser({None: tr("Choose a name"), **spare}, self._pairs.get(name)) for name in unmatched
        }
        self.pairing.set_rows(len(unmatched))
        for row, (name, chooser) in enumerate(self.choosers.items()):
            self.pairing.put(row, 0, name, editable=False)
            self.pairing.setCellWidget(row, 1, chooser)
            chooser.setAccessibleName(name)
            chooser.currentIndexChanged.connect(self._note_pairs)
        self.pairing.setVisible(bool(unmatched))

    def _note_pairs(self) -> None:
        self._pairs |= {name: chooser.value() for name, chooser in self.choosers.items()}
        self.changed.emit()
