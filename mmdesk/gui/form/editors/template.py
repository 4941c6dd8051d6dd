"""Chooses a result template, the block to fill, and which labels belong together."""

from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QFormLayout, QLineEdit, QTableView

from mmdesk.errors import InputError
from mmdesk.gui import dialogs
from mmdesk.gui.form.editor import Context, Editor, edits
from mmdesk.gui.sheet.model import Index
from mmdesk.gui.theme import colors
from mmdesk.gui.widgets import STRETCH, Chooser, Scroller, button, clear, holder, label, row, stack
from mmdesk.i18n import tr
from mmdesk.methods.links import StepLink
from mmdesk.methods.options import Option
from mmdesk.methods.submission.placement import Placement, place_results
from mmdesk.methods.submission.template_options import Options, Template, read_template
from mmdesk.project.model import title_of
from mmdesk.report.files import MadeFile
from mmdesk.tables import Table
from mmdesk.tables.kinds import cell_text
from mmdesk.tables.reading.choices import CellRange, ImportChoices
from mmdesk.tables.reading.grid import Grid
from mmdesk.tables.template import Place, Value, address, column_letters, open_template

_OWN_OPTIONS = ("sheet", "block", "pairs")
_MOST_PAIRS = 40
_Role = Qt.ItemDataRole


class _TemplateModel(QAbstractTableModel):
    """A sheet of the template, with the block tinted, and the results laid over it in another tint."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._grid = Grid([])
        self._block: CellRange | None = None
        self._results: Mapping[Place, Value] = {}

    def show(self, grid: Grid, block: CellRange | None, results: Mapping[Place, Value]) -> None:
        """The scroll position stays while the sheet's size does."""
        is_resized = (grid.row_count, len(grid.columns)) != (self.rowCount(), self.columnCount())
        if is_resized:
            self.beginResetModel()
        self._grid, self._block, self._results = grid, block, results
        if is_resized:
            self.endResetModel()
        elif self.rowCount():
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return self._grid.row_count

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return len(self._grid.columns)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        line, column = place = index.row(), index.column()
        is_result = place in self._results
        if role == _Role.DisplayRole:
            return cell_text(self._results[place]) if is_result else self._grid.columns[column][line].as_py()
        if role == _Role.TextAlignmentRole and is_result:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == _Role.BackgroundRole and is_result:
            return QColor(colors().caution_tint)
        if role == _Role.BackgroundRole and self._is_in_block(line, column):
            return QColor(colors().tint)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role != _Role.DisplayRole:
            return None
        return column_letters(section) if orientation == Qt.Orientation.Horizontal else str(section + 1)

    def _is_in_block(self, line: int, column: int) -> bool:
        block = self._block
        return block is not None and block.top <= line < block.bottom and block.left <= column < block.right


class BlockDialog(QDialog):
    """Shows the template with every cell that would be written."""

    def __init__(self, parent: Editor, template: MadeFile, table: Table, options: Mapping[str, Any]) -> None:
        super().__init__(parent)
        self.setWindowTitle(template.name)
        self.resize(1040, 600)
        self._workbook = open_template(template.content)
        self._table = table
        self._options = {**options, "template": template}
        self.pairs: dict[str, str] = dict(options.get("pairs") or {})
        self.sheet = Chooser({name: name for name in self._workbook.sheets}, options.get("sheet"))
        self.block = QLineEdit(options.get("block") or "", placeholderText=tr("The whole sheet"))
        self._model = _TemplateModel(self)
        self._sheet_grid = cache(self._workbook.grid)
        self.grid = QTableView(wordWrap=False)
        self.grid.setModel(self._model)
        self.grid.setAccessibleName(tr("Template"))
        self.grid.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.grid.horizontalHeader().setDefaultSectionSize(76)
        self.outcome = label()
        self.pair_rows = QFormLayout()
        pairing = Scroller()
        pairing.setWidget(holder(self.pair_rows))
        fields = QFormLayout()
        fields.addRow(tr("Sheet"), self.sheet)
        fields.addRow(tr("Block", "cells"), self.block)
        hint = label(tr("Drag over the block to fill, with its labels as the first row and column."), "muted")
        side = holder(stack(hint, fields, self.outcome, pairing, spacing=10))
        side.setFixedWidth(290)
        buttons = row(STRETCH, button(tr("Cancel"), self.reject), button(tr("OK"), self.accept, primary=True))
        self.setLayout(stack(row(side, self.grid, spacing=12), buttons, margin=12))
        self._timer = QTimer(self, singleShot=True, interval=250)
        self._timer.timeout.connect(self.refresh)
        self.sheet.currentIndexChanged.connect(self.refresh)
        self.block.textChanged.connect(lambda: self._timer.start())
        self.grid.selectionModel().selectionChanged.connect(self._take_selection)
        self.refresh()

    def chosen(self) -> dict[str, Any]:
        return {"sheet": self.sheet.value(), "block": self.block.text().strip() or None, "pairs": self.pairs or None}

    def refresh(self) -> None:
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton:  # The block is still being dragged over.
            self._timer.start()
            return
        grid, block, placement = self._sheet_grid(self.sheet.value()), None, Placement()
        try:
            block = ImportChoices(cell_range=self.chosen()["block"]).area(grid.row_count)
            placement = place_results(
                self._table, Options.parse(self._options | self.chosen(), self._table), self._workbook
            )
            self.outcome.setText(tr("{count} cells will be written.", count=sum(map(len, placement.cells.values()))))
        except InputError as error:
            self.outcome.setText(str(error))
        self.grid.clearSelection()  # It would hide the marks.
        self._model.show(grid, block, placement.cells.get(self.sheet.value(), {}))
        self._show_pairs({ours: [theirs] for ours, theirs in self.pairs.items()} | placement.unmatched)

    def _show_pairs(self, candidates: Mapping[str, list[str]]) -> None:
        clear(self.pair_rows)
        if candidates:
            self.pair_rows.addRow(label(tr("Pair your labels with the template's:"), "caption"))
        for ours, theirs in list(candidates.items())[:_MOST_PAIRS]:
            chooser = Chooser({None: tr("Not paired")} | {name: name for name in theirs}, self.pairs.get(ours))
            chooser.activated.connect(partial(self._pair, ours, chooser))
            self.pair_rows.addRow(label(ours, wrap=False), chooser)

    def _pair(self, ours: str, chooser: Chooser, _index: int) -> None:
        self.pairs.pop(ours, None)
        if chooser.value() is not None:
            self.pairs[ours] = chooser.value()
        self._timer.start()

    def _take_selection(self) -> None:
        selection = self.grid.selectionModel().selection()
        if not selection.isEmpty() and (span := selection.first()).height() > 1 and span.width() > 1:
            first, last = (span.top(), span.left()), (span.bottom(), span.right())
            self.block.setText(f"{address(first)}:{address(last)}")


@edits(Template)
class TemplateEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._options: Mapping[str, Any] = {}
        self._own: dict[str, Any] = dict.fromkeys(_OWN_OPTIONS)
        self._earlier: dict[StepLink, MadeFile] = {}
        self.source = Chooser({None: tr("None")})
        for step in context.earlier_steps():
            if step.result and (made := step.result.report.output(MadeFile)):
                self._earlier[StepLink(step.id)] = made
                self.source.add(StepLink(step.id), tr("From “{name}”", name=title_of(step)), "mdi6.link-variant")
        self.source.currentIndexChanged.connect(self._show)
        self.pick_button = button(tr("Choose the block…"), self._pick_block, "mdi6.table-border")
        self._summary = label(role="muted")
        files = row(self.source, button(tr("Open…"), self._open_file))
        files.setStretch(0, 1)
        self.setLayout(stack(files, self.pick_button, self._summary, spacing=4))

    def read(self) -> dict[str, Any]:
        return {self.option.name: self.source.value(), **self._own}

    def write(self, options: Mapping[str, Any]) -> None:
        self._own = {name: options.get(name) for name in _OWN_OPTIONS}
        self._choose(options.get(self.option.name))

    def follow(self, options: Mapping[str, Any]) -> None:
        self._options = options

    def _choose(self, template: MadeFile | StepLink | None) -> None:
        if not self.source.offers(template):
            self.source.add(
                template,
                template.name if isinstance(template, MadeFile) else tr("A deleted result"),
                "mdi6.file-excel-outline",
            )
        self.source.choose(template)
        self._show()

    def _file(self) -> MadeFile | None:
        chosen = self.source.value()
        return self._earlier.get(chosen) if isinstance(chosen, StepLink) else chosen

    def _show(self) -> None:
        self.pick_button.setEnabled(self._file() is not None)
        self._summary.setText(tr("Block: {block}", block=self._own["block"] or tr("The whole sheet")))
        self.changed.emit()

    def _open_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, tr("Template"), "", "Excel (*.xlsx)")
        if name:
            try:
                self._choose(read_template(Path(name)))
            except InputError as error:
                dialogs.tell(self.window(), error.message)
                return
            self._pick_block()

    def _pick_block(self) -> None:
        template = self._file()
        assert template is not None
        try:
            dialog = BlockDialog(self, template, self.context.table, self._options)
        except InputError as error:
            dialogs.tell(self.window(), error.message)
            return
        if dialogs.show_modal(dialog):
            self._own = dialog.chosen()
            self._show()
