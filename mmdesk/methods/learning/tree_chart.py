"""The drawing of a tree's top levels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from mmdesk.core import learning as core
from mmdesk.i18n import Message, Text, full_number, msg, sentences
from mmdesk.methods.learning.problem import Problem
from mmdesk.methods.learning.tree_rules import branch_text
from mmdesk.report import Chart, Panel
from mmdesk.report.marks import Diagram, Edge, Node
from mmdesk.report.printing import display_width

_LEVELS_DRAWN = 4
_MOST_ENDS = 16
_TALLEST_CM = 22
_CHARACTERS_ACROSS = 76


def tree_chart(problem: Problem, root: core.TreeNode, leaf_text: Callable[[core.TreeNode], Text]) -> Chart:
    """From the top down, or from left to right when the words would not fit side by side."""
    levels = next(count for count in range(_LEVELS_DRAWN, 1, -1) if count == 2 or _ends(root, count) <= _MOST_ENDS)
    spots: list[_Spot] = []
    ends = 0

    def place(node: core.TreeNode, level: int, branch: str) -> int:
        nonlocal ends
        below = []
        if node.test and level < levels:
            shown = list(node.children.items())[:_MOST_ENDS]
            below = [place(child, level + 1, branch_text(problem, node.test, key)) for key, child in shown]
        ends += not below
        offset = (spots[below[0]].offset + spots[below[-1]].offset) / 2 if below else ends
        head = problem.features[node.test.feature].name if node.test else leaf_text(node)
        spots.append(_Spot(node, head, branch, level, offset, below))
        return len(spots) - 1

    place(root, 1, "")
    # Halfway up, where their words stand, two edges are closer together than their ends.
    widest = max(max(display_width(str(spot.head)), 1.5 * display_width(spot.branch)) for spot in spots)
    sideways = ends * max(widest, 8) > _CHARACTERS_ACROSS
    edges = [
        Edge(parent, child, None if sideways else spots[child].branch.removeprefix("= "))
        for parent, spot in enumerate(spots)
        for child in spot.below
    ]
    note = None
    if any(spot.is_cut for spot in spots):
        note = msg("Only the top {levels} levels are drawn; … marks a node with more below.", levels=levels)
    if sideways:
        note = sentences(msg("The first line of a box is the condition on the feature to its left."), note)
    diagram = Diagram("tree", [spot.drawn(sideways=sideways) for spot in spots], edges)
    height = 1 + (1.7 if widest > 18 else 1.25) * ends if sideways else 2.6 * max(spot.level for spot in spots)
    return Chart("tree", msg("The tree"), [Panel([diagram])], height_cm=min(height, _TALLEST_CM), note=note)


@dataclass(frozen=True)
class _Spot:
    node: core.TreeNode
    head: Text
    branch: str
    """The answer that leads here."""
    level: int
    offset: float
    below: list[int]

    @property
    def is_cut(self) -> bool:
        return len(self.below) < len(self.node.children)

    def drawn(self, *, sideways: bool) -> Node:
        size = f"n = {full_number(round(self.node.n, 1))}{' …' * self.is_cut}"
        is_leaf = self.node.test is None
        if not sideways:
            return Node(
                Message("{head}\n{size}", {"head": self.head, "size": size}), self.offset, -self.level, strong=is_leaf
            )
        arrival = f"{self.branch} ({size.replace(' ', '')})" if self.branch else size
        text = Message("{arrival}\n{head}", {"arrival": arrival, "head": self.head})
        return Node(text, self.level, -self.offset, strong=is_leaf)


def _ends(node: core.TreeNode, levels: int) -> int:
    return sum(_ends(child, levels - 1) for child in node.children.values()) if node.children and levels > 1 else 1
