"""One judgment matrix: mirrored as it is typed, put into words, and checked for consistency."""

from collections.abc import Iterable
from itertools import combinations
from string import ascii_uppercase

from PySide6.QtCore import Signal
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QHeaderView, QTableWidgetItem, QWidget

from mmdesk.errors import InputError
from mmdesk.gui.form.editors.entry_grid import Cell
from mmdesk.gui.form.editors.matrix import NAME_ROLE, MatrixGrid
from mmdesk.gui.form.editors.pasted_matrix import split_names
from mmdesk.gui.theme import colors
from mmdesk.gui.widgets import STRETCH, Chooser, label, link, row, stack, tool
from mmdesk.i18n import msg, render, sentences, tr
from mmdesk.methods.evaluation.ahp_warnings import revision_sentence
from mmdesk.methods.evaluation.hierarchy import Comparison, RandomIndex, compare
from mmdesk.methods.evaluation.hierarchy_draft import HierarchyDraft
from mmdesk.methods.evaluation.judgments import Judgments, completed, judgment_text

_NAME_PADDING = 10
_CELL_WIDTH = 36
_DEGREES = {3: msg("a little more"), 5: msg("clearly more"), 7: msg("much more"), 9: msg("extremely more")}


class JudgmentGrid(MatrixGrid):
    def _fit_names(self) -> None:
        """Where the names do not fit above the columns, letters stand for them."""
        cells = [(self.item(place, 0), self.item(0, place)) for place in range(1, self.rowCount())]
        pairs = [(beside, above) for beside, above in cells if beside and above]
        names = [beside.data(NAME_ROLE) for beside, _ in pairs]
        widest = max(map(self.fontMetrics().horizontalAdvance, names), default=0) + _NAME_PADDING
        is_lettered = widest * (len(names) + 1) > self.width() and len(names) <= len(ascii_uppercase)
        was_blocked = self.blockSignals(True)
        for (beside, above), name, letter in zip(pairs, names, ascii_uppercase, strict=False):
            beside.setText(f"{letter}  {name}" if is_lettered else name)
            above.setText(letter if is_lettered else name)
        self.blockSignals(was_blocked)
        if is_lettered:
            lettered = widest + self.fontMetrics().horizontalAdvance("W  ")
            self.setColumnWidth(0, min(lettered, max(self.width() - _CELL_WIDTH * len(names), self.width() // 4)))
        else:
            super()._fit_names()

    def cells_after(self, row: int, column: int) -> Iterable[Cell]:
        """On the same side of the diagonal, since the other fills itself."""
        return (cell for cell in super().cells_after(row, column) if (cell[0] < cell[1]) == (row < column))


def _scale(first: str, second: str) -> dict[str, str]:
    """Each judgment of `first` over `second`, in words."""

    def favoring(name: str, degree: int, text: str) -> str:
        if degree not in _DEGREES:
            ends = {"low": degree - 1, "high": degree + 1}
            return tr("{value}: between {low} and {high}, in favor of “{name}”", value=text, name=name, **ends)
        return tr("{value}: “{name}” matters {degree}", value=text, name=name, degree=_DEGREES[degree])

    return {
        **{str(degree): favoring(first, degree, str(degree)) for degree in range(9, 1, -1)},
        "1": tr("1: they matter equally"),
        **{f"1/{degree}": favoring(second, degree, f"1/{degree}") for degree in range(2, 10)},
    }


class JudgmentPane(QWidget):
    """The matrix of one parent and one of its experts."""

    changed = Signal()
    items_pasted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.random_index: RandomIndex = "revised"
        self._draft, self._parent = HierarchyDraft(""), ""
        self._title, self.verdict = label(role="caption"), label()
        self.experts = Chooser()
        self.experts.setAccessibleName(tr("Expert"))
        self.experts.activated.connect(self._show_matrix)
        self._remove_expert = tool("mdi6.account-minus-outline", tr("Remove this expert"), self._drop_expert)
        add_expert = tool("mdi6.account-plus-outline", tr("Add an expert"), self._add_expert)
        self.grid = JudgmentGrid()
        self.grid.itemChanged.connect(self._note_typing)
        self.grid.pasted.connect(self._paste)
        self.revise = link(tr("Apply the revision"), self._apply_revisions)
        self.grid.currentCellChanged.connect(self._show_pair)
        self._pair, self.scale = label(), Chooser()
        self._pair.setContentsMargins(0, 4, 0, 0)
        self.scale.setAccessibleName(tr("The judgment in words"))
        self.scale.setMaxVisibleItems(18)
        self.scale.activated.connect(self._take_from_scale)
        head = row(self._title, self.experts, self._remove_expert, add_expert, spacing=2)
        head.setStretch(0, 1)
        self.setLayout(
            stack(head, self.grid, self.verdict, row(self.revise, STRETCH), self._pair, self.scale, spacing=3)
        )

    def show_parent(self, draft: HierarchyDraft, parent: str, expert: str | None = None) -> None:
        self._draft, self._parent = draft, parent
        expert = expert or self.experts.value()
        self._title.setText(tr("Judgments under “{parent}”", parent=parent))
        self.experts.clear()
        for name in draft.experts(parent):
            self.experts.add(name, tr("Expert {name}", name=name))
        self.experts.choose(expert)
        for part in (self.experts, self._remove_expert):
            part.setVisible(self.experts.count() > 1)
        self._show_matrix()

    def _comparison(self) -> Comparison:
        values = tuple(map(tuple, self._draft.matrix(self._parent, self.experts.value())))
        return compare([Judgments(self._parent, tuple(self._items), values)], "eigenvector", self.random_index)

    def show_verdict(self) -> None:
        revisions, color = [], colors().muted
        try:
            comparison = self._comparison()
            if comparison.check.passes:
                text, color = tr("CR = {cr}: consistent.", cr=comparison.check.cr), colors().accent
            else:
                failure = tr("CR = {cr}: not consistent.", cr=comparison.check.cr)
                text, color = render(sentences(failure, revision_sentence(comparison))), colors().error
                revisions = comparison.revisions
        except InputError:
            text = self._progress_text()
        self._say(text, color)
        self.revise.setVisible(bool(revisions))
        self._tint({(each.row + 1, each.column + 1) for each in revisions})
        self._show_pair()

    def _progress_text(self) -> str:
        """A faulty cell is named at once, even while others are still empty."""
        if not self._items:
            return tr("Add the criteria above, or paste their matrix.")
        cells = self._draft.cells(self._parent, self.experts.value())
        open_pairs = [(i, j) for i, j in combinations(range(len(cells)), 2) if not cells[i][j] and not cells[j][i]]
        for i, j in open_pairs:
            cells[i][j] = "1"
        try:
            completed(self._items, cells)
        except InputError as error:
            return str(error)
        return tr("{count} more to judge, and CR appears.", count=len(open_pairs))

    def _say(self, text: str, color: str) -> None:
        self.verdict.setText(text)
        self.verdict.setStyleSheet(f"color: {color}")

    def _pairs(self) -> list[Cell]:
        return list(combinations(range(1, len(self._items) + 1), 2))

    def _tint(self, cells: set[Cell]) -> None:
        self.grid.blockSignals(True)
        for cell in self._pairs():
            if item := self.grid.item(*cell):
                item.setBackground(QColor(colors().caution_tint) if cell in cells else QBrush())
        self.grid.blockSignals(False)

    def _show_pair(self) -> None:
        """The chosen cell as a question, which can be answered without knowing the scale."""
        cell = self.grid.currentRow(), self.grid.currentColumn()
        is_pair = min(cell) > 0 and cell[0] != cell[1] and max(cell) <= len(self._items)
        for part in (self._pair, self.scale):
            part.setVisible(is_pair)
        if is_pair:
            first, second = (self._items[place - 1] for place in cell)
            self._pair.setText(tr("“{row}” compared with “{column}”", row=first, column=second))
            text, choices = self.grid.text(*cell), _scale(first, second)
            self.scale.clear()
            if text not in choices:
                self.scale.add(text, text or tr("Type 1/9 to 9, or choose here"))
            for value, words in choices.items():
                self.scale.add(value, words)
            self.scale.choose(text)

    def _take_from_scale(self) -> None:
        self.grid.currentItem().setText(self.scale.value())
        self._choose_empty_pair()

    def _choose_empty_pair(self) -> None:
        if cell := next((cell for cell in self._pairs() if not self.grid.text(*cell)), None):
            self.grid.setCurrentCell(*cell)

    @property
    def _items(self) -> list[str]:
        return self._draft.children.get(self._parent, [])

    def _show_matrix(self) -> None:
        items = self._items
        self.grid.show_matrix(items, items, self._draft.cells(self._parent, self.experts.value()), (False, False))
        self.grid.blockSignals(True)
        for place in range(1, len(items) + 1):
            self.grid.put_name(place, place, "1", editable=False)
        if not items:
            self.grid.put_name(0, 0, tr("Click here and press Ctrl+V"), editable=False)
            self.grid.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.grid.setCurrentCell(*(self._pairs() or [(-1, -1)])[0])
        self.grid.blockSignals(False)
        self._choose_empty_pair()
        self.show_verdict()

    def _note_typing(self, item: QTableWidgetItem) -> None:
        down, across, expert = item.row() - 1, item.column() - 1, self.experts.value()
        self._draft.judge(self._parent, expert, self._items[down], self._items[across], item.text().strip())
        if mirror := self.grid.item(across + 1, down + 1):
            self.grid.blockSignals(True)
            mirror.setText(self._draft.cells(self._parent, expert)[across][down])
            self.grid.blockSignals(False)
        self.show_verdict()
        self.changed.emit()

    def _paste(self, block: list[list[str]], top: int, left: int) -> None:
        try:
            self._draft.paste(self._parent, self.experts.value(), *split_names(block), (max(top, 0), max(left, 0)))
        except InputError as error:
            self._say(str(error), colors().error)
            return
        self.items_pasted.emit()

    def _apply_revisions(self) -> None:
        expert, items = self.experts.value(), self._items
        for each in self._comparison().revisions:
            self._draft.judge(self._parent, expert, items[each.row], items[each.column], judgment_text(each.suggested))
        self._show_matrix()
        self.changed.emit()

    def _add_expert(self) -> None:
        experts = self._draft.experts(self._parent)
        name = next(str(number) for number in range(1, len(experts) + 2) if str(number) not in experts)
        experts[name] = {}
        self.show_parent(self._draft, self._parent, name)
        self.changed.emit()

    def _drop_expert(self) -> None:
        del self._draft.experts(self._parent)[self.experts.value()]
        self.show_parent(self._draft, self._parent)
        self.changed.emit()
