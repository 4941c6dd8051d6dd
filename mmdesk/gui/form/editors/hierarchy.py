"""The AHP editor: a tree of criteria with their weights so far, and the judgments under the one that is chosen."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem

from mmdesk.core import evaluation as core
from mmdesk.errors import InputError
from mmdesk.gui.form.editor import Context, Editor, edits
from mmdesk.gui.form.editors.judgments import JudgmentPane
from mmdesk.gui.form.editors.matrix import enlarge_tool, typed_names
from mmdesk.gui.theme import colors, icon
from mmdesk.gui.widgets import STRETCH, add_action, holder, label, link, popup_menu, row, soon, stack, tip, tool
from mmdesk.i18n import tr
from mmdesk.methods.evaluation.hierarchy import RandomIndex, Way
from mmdesk.methods.evaluation.hierarchy_draft import HierarchyDraft
from mmdesk.methods.evaluation.judgments import JudgmentMatrices
from mmdesk.methods.options import Option

_TREE_ROWS = 7


@edits(JudgmentMatrices)
class HierarchyEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        # The form reads its editors many times for one run, and a large hierarchy is slow to spell out.
        self._matrices: list[dict[str, Any]] | None = None
        self.changed.connect(self._forget_matrices)
        self._draft = HierarchyDraft(tr("Goal"))
        self._nodes: dict[tuple[str, ...], QTreeWidgetItem] = {}
        self._unfinished: list[str] = []
        self._way: Way = "eigenvector"
        self.tree = self._make_tree()
        self._row_height = self.fontMetrics().height() + 6
        self.names = QLineEdit(placeholderText=tr("New names, with commas between them"))
        self.names.returnPressed.connect(self._add_items)
        self.problem = label(role="error")
        self.pane = JudgmentPane()
        self.pane.changed.connect(self._mark_matrices)
        self.pane.changed.connect(self.changed)
        self.pane.items_pasted.connect(self._show_change)
        alternatives = link(tr("Add as alternatives"), partial(self._add, self._add_alternatives))
        alternatives.setToolTip(tip(tr("Puts these names under every lowest criterion.")))
        self._remover = tool("mdi6.delete-outline", tr("Remove the chosen item"), self._remove)
        tools = tool("mdi6.pencil-outline", tr("Rename"), self._start_renaming), self._remover, enlarge_tool(self)
        actions = row(link(tr("Add them"), self._add_items), alternatives, STRETCH, *tools, spacing=0)
        self._next = link(tr("Go to the next unfinished matrix"), self._choose_unfinished)
        parts = self.tree, self.names, actions, self.problem, self.pane, row(self._next, STRETCH)
        self.setLayout(stack(holder(stack(*parts, spacing=3))))

    def _make_tree(self) -> QTreeWidget:
        tree = QTreeWidget()
        tree.setHeaderHidden(True)
        tree.setColumnCount(2)
        tree.header().setStretchLastSection(False)
        tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        tree.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        tree.itemDoubleClicked.connect(self._start_renaming)
        tree.itemExpanded.connect(self._fit_tree)
        tree.itemCollapsed.connect(self._fit_tree)
        tree.setExpandsOnDoubleClick(False)
        renaming = add_action(tree, tr("Rename"), self._start_renaming, keys="F2")
        renaming.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        tree.setIndentation(14)
        tree.setToolTip(tip(tr("Click an item for its judgments. Double-click to rename it.")))
        tree.currentItemChanged.connect(self._show_judgments)
        tree.itemChanged.connect(self._rename)
        return tree

    def value(self) -> list[dict[str, Any]] | None:
        if self._matrices is None:
            self._matrices = self._draft.matrices()
        return self._matrices or None

    def _forget_matrices(self) -> None:
        self._matrices = None

    def set_value(self, value: Any) -> None:
        self._draft = HierarchyDraft.of(value or (), tr("Goal"))
        self._forget_matrices()
        self._show_tree((self._draft.top,))

    def follow(self, options: Mapping[str, Any]) -> None:
        table: RandomIndex = options.get("random_index") or "revised"
        way: Way = options.get("method") or "eigenvector"
        if (table, way) != (self.pane.random_index, self._way):
            self.pane.random_index, self._way = table, way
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
        self._fit_tree()
        self.problem.hide()
        self._mark_matrices()
        self._show_judgments()

    def _fit_tree(self) -> None:
        shown = sum(all(self._nodes[path[:end]].isExpanded() for end in range(1, len(path))) for path in self._nodes)
        self.tree.setFixedHeight(min(shown, _TREE_ROWS) * self._row_height + 6)

    def _grow(self, above: QTreeWidgetItem, path: tuple[str, ...]) -> None:
        node = self._nodes[path] = QTreeWidgetItem(above, [path[-1]])
        node.setSizeHint(0, QSize(0, self._row_height))
        node.setForeground(1, QColor(colors().muted))
        node.setFlags(node.flags() | Qt.ItemFlag.ItemIsEditable)
        for item in self._draft.children.get(path[-1], ()):
            if item not in path:
                self._grow(node, (*path, item))

    def _mark_matrices(self) -> None:
        """Each parent's icon says whether its judgments are unfinished, contradictory or consistent."""
        local: dict[tuple[str, ...], str] = {}
        icons, self._unfinished = {}, []
        for parent in filter(self._draft.children.get, self._draft.under(self._draft.top)):
            try:
                matrices = [self._draft.matrix(parent, expert) for expert in self._draft.experts(parent)]
            except InputError:
                icons[parent] = icon("mdi6.pencil-outline", colors().caution)
                self._unfinished.append(parent)
                continue
            passes = all(core.consistency(matrix, self.pane.random_index).passes for matrix in matrices)
            icons[parent] = (
                icon("mdi6.check", colors().accent) if passes else icon("mdi6.alert-outline", colors().error)
            )
            weights = core.priorities(core.merge_experts(matrices), self._way)
            local |= {(parent, item): f"{w:.3f}" for item, w in zip(self._draft.children[parent], weights, strict=True)}
        self.tree.blockSignals(True)
        for path, node in self._nodes.items():
            node.setIcon(0, icons.get(path[-1]) or icon("mdi6.circle-small"))
            node.setText(1, local.get(path[-2:], ""))
        self.tree.blockSignals(False)
        self._offer_next()

    def _shown_parent(self) -> str:
        path = self._path
        return path[-1] if self._draft.children.get(path[-1]) else path[-2:][0]

    def _show_judgments(self) -> None:
        self.pane.show_parent(self._draft, self._shown_parent())
        self.names.setToolTip(tip(tr("They are added under “{parent}”.", parent=self._path[-1])))
        self._remover.setEnabled(len(self._path) > 1)
        self._offer_next()

    def _offer_next(self) -> None:
        self._next.setVisible(bool(self._unfinished) and self._shown_parent() not in self._unfinished)

    def _choose_unfinished(self) -> None:
        self.tree.setCurrentItem(next(node for path, node in self._nodes.items() if path[-1] == self._unfinished[0]))
        self.pane.grid.setFocus()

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

    def _add_alternatives(self, names: list[str]) -> None:
        self._draft.add_alternatives(names)

    def _add(self, place: Callable[[list[str]], None]) -> None:
        if not (names := typed_names(self.names.text())):
            self.problem.setText(tr("First type the names in the box above."))
            self.problem.show()
        elif self._attempt(partial(place, names), self._path):
            self.names.clear()
        self.names.setFocus()

    def _remove(self) -> None:
        parent, name = self._path[-2:]
        if len(parents := self._draft.parents(name)) == 1:
            self._remove_from(parents)
            return
        menu = popup_menu(self)
        add_action(menu, tr("Remove it everywhere"), partial(self._remove_from, parents))
        add_action(menu, tr("Remove it only under “{parent}”", parent=parent), partial(self._remove_from, [parent]))
        menu.popup(self._remover.mapToGlobal(self._remover.rect().bottomLeft()))

    def _remove_from(self, parents: list[str]) -> None:
        *above, name = self._path
        self._draft.remove(parents, name)
        self._show_change((*above, *self._draft.children[above[-1]][-1:]))

    def _start_renaming(self) -> None:
        self.tree.editItem(self._nodes[self._path], 0)

    def _rename(self, node: QTreeWidgetItem) -> None:
        path, name = next(path for path, each in self._nodes.items() if each is node), node.text(0).strip()
        if name != path[-1]:
            # The tree cannot be built again while it is still handling the edit.
            rename = partial(self._draft.rename, path[-1], name)
            soon(self, partial(self._attempt, rename, (*path[:-1], name)))
