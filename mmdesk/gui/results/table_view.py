"""A report's table, ruled with three lines as in a paper."""

import re
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QFont, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from mmdesk.gui.sheet.model import Index
from mmdesk.gui.theme import colors
from mmdesk.gui.widgets import tip
from mmdesk.report import Style, TableBlock
from mmdesk.report.printing import PrintedTable

_VISIBLE_ROWS = 15
_MEASURED_ROWS = 40
_WIDEST_COLUMN = 360
_MOST_SPARE = 240
_PADDING, _LEAST_PADDING = 22, 12
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_DISPLAY, _ALIGNMENT, _TOOL_TIP = (
    role.value for role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.TextAlignmentRole, Qt.ItemDataRole.ToolTipRole)
)
_FONT = Qt.ItemDataRole.FontRole.value
_CHINESE_FIRST_LINES = (".+(?=（)", ".+的(?=..)", "..+(?=..[率误和量度]$)", "....+(?=[一-鿿]{4}$)", ".+(?=[一-鿿]{2}$)")
"""Chinese has no spaces. Its terms end in words of two characters, or of three with a suffix such as 率."""


class PrintedModel(QAbstractTableModel):
    def __init__(self, printed: PrintedTable, parent: QObject) -> None:
        super().__init__(parent)
        self.printed = printed
        self.headers = printed.headers

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return self.printed.row_count

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return len(self.printed.headers)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.printed.text(index.row(), index.column())
        if role == _FONT and self.printed.is_bold(index.row(), index.column()):
            bold = QFont()
            bold.setBold(True)
            return bold
        if role == _TOOL_TIP and (value := self.printed.value(index.row(), index.column())) is not None:
            return tip(str(value))
        return self._alignment(index.column()) if role == _ALIGNMENT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _ALIGNMENT) or orientation == Qt.Orientation.Vertical:
            return None
        return self.headers[section] if role == _DISPLAY else self._alignment(section)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        """Text that follows numbers is centered, or the two would read as one value."""
        is_numeric = self.printed.is_numeric
        if column > 0 and is_numeric[column]:
            return _RIGHT
        return Qt.AlignmentFlag.AlignCenter if any(is_numeric[1:column]) else _LEFT


class ThreeLineTable(QTableView):
    def __init__(self, block: TableBlock, style: Style) -> None:
        super().__init__()
        self.printed = printed = PrintedTable(block, style)
        self._model = PrintedModel(printed, self)
        self.setModel(self._model)
        self.setAccessibleName(style.say(block.title))
        ink = colors().text
        self.setStyleSheet(
            f"QTableView {{ border: solid {ink}; border-width: 2px 0; border-radius: 0; }}"
            f"QHeaderView::section {{ background: transparent; color: {ink}; padding: 4px 3px;"
            f" border-bottom: 1px solid {ink}; }}"
        )
        self.setShowGrid(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.horizontalHeader().setSectionsClickable(False)
        # By default it is the widest glyph of the font, which would widen a narrow column past its share.
        self.horizontalHeader().setMinimumSectionSize(_LEAST_PADDING)
        self._cell_widths = [self._cell_width(column) for column in range(len(printed.headers))]
        self._is_long = printed.row_count > _VISIBLE_ROWS + 3
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if self._is_long else policy.ScrollBarAlwaysOff)
        if len(printed.headers) <= 2:  # Spread over the page, a value would stand too far from its name.
            self.setMaximumWidth(sum(self._natural_widths(printed.headers)) + _MOST_SPARE)
        self._fitted_to = -1
        self._fit(640)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit(self.viewport().width())

    def _rows_height(self) -> int:
        return sum(map(self.rowHeight, range(_VISIBLE_ROWS if self._is_long else self.printed.row_count)))

    def _cell_width(self, column: int) -> int:
        count = self.printed.row_count
        rows = {*range(min(count, _MEASURED_ROWS)), *range(max(count - 3, 0), count)}
        longest = sorted((self.printed.text(row, column) for row in rows), key=len)[-3:]
        return max(map(self._text_width, longest), default=0)

    def _text_width(self, text: str) -> int:
        return max(map(self.fontMetrics().horizontalAdvance, text[:300].split("\n"))) + _PADDING

    def _natural_widths(self, headers: list[str]) -> list[int]:
        return list(map(max, self._cell_widths, map(self._text_width, headers)))

    def _fit_headers(self, room: int) -> list[str]:
        """Where the table would scroll, headers that are wider than their cells take two lines."""
        headers = self.printed.headers
        if sum(min(width, _WIDEST_COLUMN) for width in self._natural_widths(headers)) > room:
            headers = [
                _on_two_lines(header) if self._text_width(header) > width else header
                for header, width in zip(headers, self._cell_widths, strict=True)
            ]
        self._model.headers = headers
        self._model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(headers) - 1)
        return headers

    def _fit(self, room: int) -> None:
        """Spreads the columns over the width. Long text wraps, and what still does not fit scrolls."""
        if room == self._fitted_to:
            return
        self._fitted_to = room
        natural = self._natural_widths(self._fit_headers(room))
        limits = (_WIDEST_COLUMN, 260, 200, 160) if self.printed.row_count <= _MEASURED_ROWS else ()
        widest = next((most for most in limits if sum(min(width, most) for width in natural) <= room), _WIDEST_COLUMN)
        widths = [min(width, widest) for width in natural]
        wrapped = [index for index, width in enumerate(natural) if width > widest]
        spare = room - sum(widths)
        for index in wrapped:
            widths[index] = max(widths[index] + spare // len(wrapped), 160)
        if not wrapped and spare // len(widths) >= _LEAST_PADDING - _PADDING:
            widths = [width + spare // len(widths) for width in widths]
        for index, width in enumerate(widths):
            self.setColumnWidth(index, width)
        for row in range(min(self.printed.row_count, _MEASURED_ROWS)):
            needed = self.sizeHintForRow(row) + 6 if wrapped else 0
            self.setRowHeight(row, max(needed, self.verticalHeader().defaultSectionSize()))
        scroll_bar = self.horizontalScrollBar().sizeHint().height() if sum(widths) > room else 0
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + self._rows_height() + scroll_bar + 5)
        self.updateGeometries()


def _on_two_lines(header: str) -> str:
    middle = len(header) // 2
    if spaces := [place for place, character in enumerate(header) if character == " "]:
        cut = min(spaces, key=lambda place: abs(place - middle))
        return f"{header[:cut]}\n{header[cut + 1 :]}"
    found = (re.match(first_line, header) for first_line in _CHINESE_FIRST_LINES)
    first = next(filter(None, found), None) if len(header) > 4 else None
    return f"{first[0]}\n{header[first.end() :]}" if first else header
