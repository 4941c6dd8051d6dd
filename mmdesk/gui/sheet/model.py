"""A table as a Qt model, with spare rows and columns to type into."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import shiboken6
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

from mmdesk.gui.jobs import Job, Lane
from mmdesk.i18n import full_number
from mmdesk.tables import Column, Table
from mmdesk.tables.kinds import cell_text
from mmdesk.tables.overview import Overview, overview_of

Index = QModelIndex | QPersistentModelIndex
SPARE_ROWS = 50
SPARE_COLUMNS = 8
_BLOCK_ROWS = 64
_MOST_CACHED_BLOCKS = 2_000
_INSTANT_ROWS = 5_000
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable


@dataclass(frozen=True)
class Sheet:
    table: Table
    own_columns: int | None = None
    """How many of the first columns can be edited; None for a table that is read-only."""
    stale_columns: frozenset[str] = frozenset()

    @property
    def can_grow_sideways(self) -> bool:
        return self.own_columns == len(self.table.columns)


class SheetModel(QAbstractTableModel):
    typed = Signal(int, int, str)
    overview_ready = Signal()

    def __init__(self, parent: QObject, glances: Lane | None = None) -> None:
        super().__init__(parent)
        self._glances = glances
        self._blocks: dict[tuple[str, int], list[str | None]] = {}
        self._overviews: dict[str, Overview | None] = {}
        self._rows = self._columns = self._editable = 0
        self.sheet = Sheet(Table.of([]))
        self.filled_rows = 0

    def show(self, sheet: Sheet) -> None:
        """Changes only the counts, never resets, so that the cursor and the scroll position stay."""
        self.sheet, self.filled_rows = sheet, sheet.table.row_count
        versions = {column.version for column in sheet.table.columns}
        self._overviews = {version: known for version, known in self._overviews.items() if version in versions}
        self._blocks.clear()
        rows = self.filled_rows + (0 if sheet.own_columns is None else SPARE_ROWS)
        columns = len(sheet.table.columns) + SPARE_COLUMNS * sheet.can_grow_sideways
        self._editable = columns if sheet.can_grow_sideways else sheet.own_columns or 0
        self._set_row_count(rows)
        self._set_column_count(columns)

    def column(self, index: int) -> Column | None:
        columns = self.sheet.table.columns
        return columns[index] if 0 <= index < len(columns) else None

    def shown_text(self, row: int, column: Column) -> str | None:
        """Rounded for the eye only; None for an empty cell."""
        key = (column.version, row // _BLOCK_ROWS)
        if key not in self._blocks:
            if len(self._blocks) > _MOST_CACHED_BLOCKS:
                self._blocks.clear()
            values = column.cells.slice(key[1] * _BLOCK_ROWS, _BLOCK_ROWS).to_pylist()
            self._blocks[key] = [_rounded(value) if isinstance(value, float) else cell_text(value) for value in values]
        return self._blocks[key][row % _BLOCK_ROWS]

    def overview(self, column: Column) -> Overview | None:
        """None while it is being worked out in the background."""
        if column.version not in self._overviews:
            if len(column) <= _INSTANT_ROWS or self._glances is None:
                self._overviews[column.version] = overview_of(column)
            else:
                self._overviews[column.version] = None
                done = partial(self._keep_overview, column.version)
                self._glances.submit(Job(overview_of, (column,), done, key=("overview", column.id)))
        return self._overviews[column.version]

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return self._rows

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return self._columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if index.column() < self._editable else _READ_ONLY

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        column = self.column(index.column())
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        return (cell_text(column.cells[index.row()].as_py()) or "") if column and index.row() < self.filled_rows else ""

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if value != self.data(index):
            self.typed.emit(index.row(), index.column(), value)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        column = self.column(section)
        return str(section + 1) if orientation == Qt.Orientation.Vertical else column.name if column else ""

    def _set_row_count(self, rows: int) -> None:
        if rows > self._rows:
            self.beginInsertRows(QModelIndex(), self._rows, rows - 1)
            self._rows = rows
            self.endInsertRows()
        elif rows < self._rows:
            self.beginRemoveRows(QModelIndex(), rows, self._rows - 1)
            self._rows = rows
            self.endRemoveRows()

    def _set_column_count(self, columns: int) -> None:
        if columns > self._columns:
            self.beginInsertColumns(QModelIndex(), self._columns, columns - 1)
            self._columns = columns
            self.endInsertColumns()
        elif columns < self._columns:
            self.beginRemoveColumns(QModelIndex(), columns, self._columns - 1)
            self._columns = columns
            self.endRemoveColumns()

    def _keep_overview(self, version: str, overview: Overview) -> None:
        if shiboken6.isValid(self) and version in self._overviews:
            self._overviews[version] = overview
            self.overview_ready.emit()


def _rounded(value: float) -> str:
    if value.is_integer():
        return full_number(value)
    return f"{value:.4f}".rstrip("0").rstrip(".") if abs(value) >= 100 else f"{value:.6g}"
