"""The AHP editor: a tree of criteria, and for the parent chosen in it a grid of judgments with its CR."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QTableWidgetItem, QTreeWidget, QTreeWidgetItem, QWidget

from mmdesk.core import evaluation as core
from mmdesk.errors import InputError
from mmdesk.gui.form.editor import Context, Editor, edits
from mmdesk.gui.form.editors.matrix import MatrixGrid, enlarge_tool, split_names, typed_names
from mmdesk.gui.theme import colors, icon
from mmdesk.gui.widgets import STRETCH, Chooser, holder, label, link, row, soon, stack, tip, tool
from mmdesk.i18n import render, sentences, tr
from mmdesk.methods.evaluation.ahp import revision_sentence
from mmdesk.methods.evaluation.hierarchy import Comparison, RandomIndex, compare
from mmdesk.methods.evaluation.hierarchy_draft import HierarchyDraft
from mmdesk.methods.evaluation.judgments import JudgmentMatrices, Judgments, judgment_text
from mmdesk.methods.options import Option

_TREE_ROWS = 7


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
        self.grid = MatrixGrid()
        self.grid.itemChanged.connect(self._note_typing)
        self.grid.pasted.connect(self._paste)
        self.revise = link(tr("Apply the revision"), self._apply_revisions)
        scale = tr(
            "Row over column: 1 equal, 3 a little more important, 5 more, 7 much more, 9 extremely; 1/3 a little less."
        )
        head = row(self._title, self.experts, self._remove_expert, add_expert, spacing=2)
        head.setStretch(0, 1)
        self.setLayout(
            stack(head, self.grid, self.verdict, row(self.revise, STRETCH), label(scale, "muted"), spacing=3)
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
        has_revisions, color = False, colors().muted
        try:
            comparison = self._comparison()
            if comparison.check.passes:
                text, color = tr("CR = {cr}: consistent.", cr=comparison.check.cr), colors().accent
            else:
                failure = tr("CR = {cr}: not consistent.", cr=comparison.check.cr)
                text, color = render(sentences(failure, revision_sentence(comparison))), colors().error
                has_revisions = bool(comparison.revisions)
        except InputError as error:
            text = str(error) if self._items else tr("Add items above, or paste a matrix with its names here.")
        self.verdict.setText(text)
        self.verdict.setStyleSheet(f"color: {color}")
        self.revise.setVisible(has_revisions)

    @property
    def _items(self) -> list[str]:
        return self._draft.children.get(self._parent, [])

    def _show_matrix(self) -> None:
        items = self._items
        self.grid.show_matrix(items, items, self._draft.cells(self._parent, self.experts.value()), (False, False))
        self.grid.blockSignals(True)
        for place in range(1, len(items) + 1):
            self.grid.put_name(place, place, "1", editable=False)
        self.grid.blockSignals(False)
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
        """A block with names is placed by them, and brings in any that are new."""
        rows, columns, cells = split_names(block)
        try:
            if names := rows or columns:
                self._draft.add(self._parent, names)
        except InputError as error:
            self.verdict.setText(str(error))
            return
        if len(cells) == len(self._items):
            top = left = 0
        rows, columns = names or self._items[max(top, 0) :], columns or names or self._items[max(left, 0) :]
        self._draft.fill(self._parent, self.experts.value(), rows, columns, cells)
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


@edits(JudgmentMatrices)
class HierarchyEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._draft = HierarchyDraft(tr("Goal"))
        self._nodes: dict[tuple[str, ...], QTreeWidgetItem] = {}
        self.tree = QTreeWidget()
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(14)
        self._row_height = self.fontMetrics().height() + 6
        self.tree.setToolTip(tip(tr("Click an item for its judgments. Double-click to rename it.")))
        self.tree.currentItemChanged.connect(self._show_judgments)
        self.tree.itemChanged.connect(self._rename)
        self.names = QLineEdit(placeholderText=tr("Names, with commas between them"))
        self.names.returnPressed.connect(self._add_items)
        self.problem = label(role="error")
        self.pane = JudgmentPane()
        self.pane.changed.connect(self._mark_matrices)
        self.pane.changed.connect(self.changed)
        self.pane.items_pasted.connect(self._show_change)
        alternatives = link(tr("Add as alternatives"), partial(self._add, self._draft_alternatives))
        alternatives.setToolTip(tip(tr("Puts these names under every lowest criterion.")))
        remove = tool("mdi6.delete-outline", tr("Remove the chosen item"), self._remove)
        actions = row(
            link(tr("Add under it"), self._add_items), alternatives, STRETCH, remove, enlarge_tool(self), spacing=0
        )
        self.setLayout(stack(holder(stack(self.tree, self.names, actions, self.problem, self.pane, spacing=3))))

    def value(self) -> list[dict[str, Any]] | None:
        return self._draft.matrices() or None

    def set_value(self, value: Any) -> None:
        self._draft = HierarchyDraft.of(value or (), tr("Goal"))
        self._show_tree((self._draft.top,))

    def follow(self, options: Mapping[str, Any]) -> None:
        table: RandomIndex = options.get("random_index") or "revised"
        if table != self.pane.random_index:
            self.pane.random_index = table
            if self._nodes:
                self._show_tree(self._path)

    @property
    def _path(self) -> tuple[str, ...]:
        """The names from the top down to the chosen item."""
        current = self.tree.currentItem()
        return next((path for path, node in self._nodes.items() if node is current), (self._draft.top,))

    def _show_tree(self, chosen: tuple[str, ...]) -> None:
        opened = {path for path, node in self._nodes.items() if node.isExpanded()}
        self.tree.blockSignals(True)
        self._nodes = {}
        self.tree.clear()
        self._grow(self.tree.invisibleRootItem(), (self._draft.top,))
        for path, node in self._nodes.items():
            node.setExpanded(path in opened or chosen[: len(path)] == path)
        self.tree.setCurrentItem(self._nodes.get(chosen) or self._nodes[self._draft.top,])
        self.tree.blockSignals(False)
        self.tree.setFixedHeight(min(max(len(self._nodes), 2), _TREE_ROWS) * self._row_height + 6)
        self.problem.hide()
        self._show_judgments()
        self._mark_matrices()

    def _grow(self, above: QTreeWidgetItem, path: tuple[str, ...]) -> None:
        node = self._nodes[path] = QTreeWidgetItem(above, [path[-1]])
        node.setSizeHint(0, QSize(0, self._row_height))
        node.setFlags(node.flags() | Qt.ItemFlag.ItemIsEditable)
        for item in self._draft.children.get(path[-1], ()):
            if item not in path:
                self._grow(node, (*path, item))

    def _mark_matrices(self) -> None:
        """Each parent's icon says whether its judgments are unfinished, contradictory or consistent."""
        icons = {}
        for parent in filter(self._draft.children.get, self._draft.children):
            try:
                matrices = [self._draft.matrix(parent, expert) for expert in self._draft.experts(parent)]
                passes = all(core.consistency(matrix, self.pane.random_index).passes for matrix in matrices)
                icons[parent] = (
                    icon("mdi6.check", colors().accent) if passes else icon("mdi6.alert-outline", colors().error)
                )
            except InputError:
                icons[parent] = icon("mdi6.pencil-outline", colors().caution)
        self.tree.blockSignals(True)
        for path, node in self._nodes.items():
            node.setIcon(0, icons.get(path[-1]) or icon("mdi6.circle-small"))
        self.tree.blockSignals(False)

    def _show_judgments(self) -> None:
        path = self._path
        self.pane.show_parent(self._draft, path[-1] if self._draft.children.get(path[-1]) else path[-2:][0])

    def _show_change(self, chosen: tuple[str, ...] | None = None) -> None:
        self._show_tree(chosen or self._path)
        self.changed.emit()

    def _attempt(self, change: Callable[[], None], chosen: tuple[str, ...]) -> bool:
        try:
            change()
        except InputError as error:
            self._show_change()
            self.problem.setText(str(error))
            self.problem.show()
            return False
        self._show_change(chosen)
        return True

    def _add_items(self) -> None:
        self._add(partial(self._draft.add, self._path[-1]))

    def _draft_alternatives(self, names: list[str]) -> None:
        self._draft.add_alternatives(names)

    def _add(self, place: Callable[[list[str]], None]) -> None:
        if (names := typed_names(self.names.text())) and self._attempt(partial(place, names), self._path):
            self.names.clear()
        self.names.setFocus()

    def _remove(self) -> None:
        path = self._path
        if len(path) > 1:
            self._draft.remove(*path[-2:])
            self._show_change(path[:-1])
        else:
            self.set_value(None)
            self.changed.emit()

    def _rename(self, node: QTreeWidgetItem) -> None:
        path, name = next(path for path, each in self._nodes.items() if each is node), node.text(0).strip()
        if name != path[-1]:
            # The tree cannot be built again while it is still handling the edit.
            rename = partial(self._draft.rename, path[-1], name)
            soon(self, partial(self._attempt, rename, (*path[:-1], name)))
