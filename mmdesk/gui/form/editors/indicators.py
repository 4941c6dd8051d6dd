"""The grid of indicators, with the direction and the weight of each."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from mmdesk.gui.form.editor import Context, Editor, edits, number_text, typed_number, typed_numbers
from mmdesk.gui.form.editors.by_column import RowPerColumnEditor
from mmdesk.gui.form.editors.entry_grid import EntryGrid
from mmdesk.gui.form.editors.weight_source import WeightSource, linked_weights, weight_texts
from mmdesk.gui.theme import colors, icon
from mmdesk.gui.widgets import add_action, popup_menu, stack, tip
from mmdesk.i18n import msg, tr
from mmdesk.methods.evaluation.indicators import (
    DIRECTION_NAMES,
    FACTOR_DIRECTIONS,
    Directions,
    IndicatorWeights,
    relates_factors,
    takes_given_weights,
)
from mmdesk.methods.links import StepLink
from mmdesk.methods.options import Option

_DIRECTION_ICONS = {
    "benefit": "mdi6.arrow-up",
    "cost": "mdi6.arrow-down",
    "value": "mdi6.target",
    "interval": "mdi6.arrow-expand-horizontal",
}
_SHORT_NAMES = {
    "benefit": msg("Larger", "direction"),
    "cost": msg("Smaller", "direction"),
    "value": msg("Value", "direction"),
    "interval": msg("Interval", "direction"),
}
_DIRECTION, _BEST, _WEIGHT = 1, 2, 3
_ARROW_WIDTH = 14


class _MenuCell(QStyledItemDelegate):
    """An arrow shows that a click opens a menu."""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        icon("mdi6.chevron-down").paint(painter, option.rect.adjusted(option.rect.width() - _ARROW_WIDTH, 0, 0, 0))


@edits(Directions)
class DirectionsEditor(RowPerColumnEditor):
    """The columns of best values and of weights are there only while they are needed."""

    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context, EntryGrid([tr("Indicator"), tr("Direction"), tr("Best"), tr("Weight")]))
        self._directions: dict[str, str] = {}
        self._offered = DIRECTION_NAMES
        self._weights: dict[str, str] = {}
        self._is_weighted = False
        self._linked: Mapping[str, float] | None = None
        header = self.grid.horizontalHeader()
        for column in (_DIRECTION, _BEST, _WEIGHT):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(_WEIGHT, self.fontMetrics().horizontalAdvance("0.0000") + 10)
        self.grid.setItemDelegateForColumn(_DIRECTION, _MenuCell(self.grid))
        self.grid.cellClicked.connect(self._offer_directions)
        self.grid.installEventFilter(self)
        self.setLayout(stack(self.grid))

    def follow(self, options: Mapping[str, Any]) -> None:
        offered = FACTOR_DIRECTIONS if relates_factors(options) else DIRECTION_NAMES
        linked = None
        if isinstance(link := options.get("weights"), StepLink):
            theirs, pairs = linked_weights(self.context, link), options.get("weight_names") or {}
            linked = {**theirs, **{name: theirs[other] for name, other in pairs.items() if other in theirs}}
        state = offered, takes_given_weights(options), linked
        if state != (self._offered, self._is_weighted, self._linked):
            self._offered, self._is_weighted, self._linked = state
            self.refill()
        super().follow(options)

    def read(self) -> dict[str, Any]:
        def marked(direction: str) -> list[str]:
            return [name for name in self.names if self._direction(name) == direction]

        weights = {name: typed_number(text) for name in self.names if (text := self._weights.get(name, "").strip())}
        return {
            "cost_columns": marked("cost") or None,
            "best_values": {name: typed_number(self.typed.get(name, "")) for name in marked("value")} or None,
            "best_intervals": {name: typed_numbers(self.typed.get(name, "")) for name in marked("interval")} or None,
        } | ({"weights": weights} if weights else {})

    def write(self, options: Mapping[str, Any]) -> None:
        values, intervals = options.get("best_values") or {}, options.get("best_intervals") or {}
        self._directions = dict.fromkeys(options.get("cost_columns") or (), "cost")
        self._directions |= dict.fromkeys(values, "value") | dict.fromkeys(intervals, "interval")
        self.typed = {name: number_text(best) for name, best in (values | intervals).items()}
        self._weights = weight_texts(options.get("weights"))
        self.refill()

    def typed_in(self, column: int) -> dict[str, str]:
        return self._weights if column == _WEIGHT else self.typed

    def refill(self) -> None:
        super().refill()
        self.grid.setColumnHidden(_BEST, not any(map(self._has_best, self.names)))
        self.grid.setColumnHidden(_WEIGHT, not self._is_weighted)
        widest_best = "00, 00" if self._is_weighted else "000, 0000"
        self.grid.setColumnWidth(_BEST, self.fontMetrics().horizontalAdvance(widest_best) + 10)
        self.grid.setColumnWidth(_DIRECTION, max(self.grid.sizeHintForColumn(_DIRECTION), 70) + _ARROW_WIDTH)

    def fill_row(self, row: int, name: str) -> None:
        direction, has_best = self._direction(name), self._has_best(name)
        words = _SHORT_NAMES if self._offered is DIRECTION_NAMES else self._offered
        item = self.grid.put(row, _DIRECTION, str(words[direction]), editable=False)
        item.setIcon(icon(_DIRECTION_ICONS[direction], colors().accent if direction == "benefit" else colors().caution))
        item.setToolTip(tip(self._offered[direction]))
        best = self.grid.put(row, _BEST, self.typed.get(name, "") if has_best else "", editable=has_best)
        best.setToolTip(tip(tr("The two ends, such as 10, 20")) if direction == "interval" else "")
        if self._linked is None:
            self.grid.put(row, _WEIGHT, self._weights.get(name, ""))
        else:
            text = f"{self._linked[name]:.4f}" if name in self._linked else "?"
            self.grid.put(row, _WEIGHT, text, editable=False).setForeground(QColor(colors().muted))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_press = event.type() == QEvent.Type.KeyPress
        is_space = is_press and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space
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


@edits(IndicatorWeights)
class IndicatorWeightsEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self.source = WeightSource(context, tr("Typed in the grid above"))
        self.source.changed.connect(self.changed)
        self.setLayout(stack(self.source))

    def read(self) -> dict[str, Any]:
        return self.source.read()

    def write(self, options: Mapping[str, Any]) -> None:
        self.source.write(options)

    def follow(self, options: Mapping[str, Any]) -> None:
        self.source.pair(list(options.get("columns") or ()))
