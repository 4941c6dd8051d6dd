"""A tree as values, as a drawing and as rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from mmdesk.core import learning as core
from mmdesk.i18n import Message, Text, full_number, msg
from mmdesk.methods.learning.problem import Problem
from mmdesk.report import Chart, Panel
from mmdesk.report.marks import Diagram, Edge, Node

_LEVELS_DRAWN = 4
_MOST_ENDS = 12
_SIGNS = {"<=": "≤", ">": ">", "=": "=", "!=": "≠"}


def tree_values(problem: Problem, root: core.TreeNode) -> dict[str, Any]:
    return {"tree": _node_values(problem, root), "leaves": sum(1 for _ in root.paths()), "depth": root.depth}


def coefficients(problem: Problem, equation: core.Equation) -> dict[str, float]:
    return dict(zip(map(problem.term_name, equation.terms), equation.coefficients.tolist(), strict=True))


def branch_text(problem: Problem, test: core.Test, branch: core.Branch) -> str:
    """What follows the feature's name."""
    feature = problem.features[test.feature]
    if not isinstance(branch, str):
        return f"= {feature.said(branch)}"
    return f"{_SIGNS[branch]} {_short(test.threshold) if test.threshold is not None else feature.said(test.level or 0)}"


def condition(problem: Problem, path: Sequence[tuple[core.Test, core.Branch]]) -> Message:
    """The tests on the way to a leaf, with those on one feature merged."""
    parts = []
    for index in dict.fromkeys(test.feature for test, _ in path):
        name = problem.features[index].name
        # A later test of one feature and branch is always the tighter.
        last = {branch: test for test, branch in path if test.feature == index}
        if ">" in last and "<=" in last:
            parts.append(f"{_short(last['>'].threshold)} < {name} {branch_text(problem, last['<='], '<=')}")
        elif list(last) == ["!="]:
            parts += [f"{name} {branch_text(problem, test, '!=')}" for test, _ in path if test.feature == index]
        else:
            parts += [f"{name} {branch_text(problem, test, branch)}" for branch, test in last.items() if branch != "!="]
    if not parts:
        return msg("any row")
    joined = Message("{part}", {"part": parts[0]})
    for part in parts[1:]:
        joined = msg("{conditions} AND {condition}", conditions=joined, condition=part)
    return joined


def tree_chart(problem: Problem, root: core.TreeNode, leaf_text: Callable[[core.TreeNode], Text]) -> Chart:
    levels = next(count for count in range(_LEVELS_DRAWN, 1, -1) if count == 2 or _ends(root, count) <= _MOST_ENDS)
    nodes: list[Node] = []
    edges: list[Edge] = []
    ends = 0

    def place(node: core.TreeNode, level: int) -> int:
        nonlocal ends
        shown = list(node.children.items())[:_MOST_ENDS] if level < levels else []
        below = [place(child, level + 1) for _, child in shown]
        ends += not below
        across = (nodes[below[0]].x + nodes[below[-1]].x) / 2 if below else ends
        head = leaf_text(node) if node.test is None else problem.features[node.test.feature].name
        template = "{head}\nn = {n}\n…" if len(shown) < len(node.children) else "{head}\nn = {n}"
        nodes.append(
            Node(Message(template, {"head": head, "n": round(node.n, 1)}), across, -level, strong=node.test is None)
        )
        for child, (branch, _) in zip(below, shown, strict=True):
            assert node.test is not None
            edges.append(Edge(len(nodes) - 1, child, branch_text(problem, node.test, branch).removeprefix("= ")))
        return len(nodes) - 1

    place(root, 1)
    is_cut = ends < sum(1 for _ in root.paths())
    note = (
        msg("Only the top {levels} levels are drawn; … marks a node with more below.", levels=levels)
        if is_cut
        else None
    )
    height = 2.6 * min(levels, root.depth + 1)
    return Chart("tree", msg("The tree"), [Panel([Diagram("tree", nodes, edges)])], height_cm=height, note=note)


def _ends(node: core.TreeNode, levels: int) -> int:
    return sum(_ends(child, levels - 1) for child in node.children.values()) if node.children and levels > 1 else 1


def _short(threshold: float | None) -> str:
    """Every digit that is not a float's rounding."""
    return full_number(float(f"{threshold:.12g}"))


def _node_values(problem: Problem, node: core.TreeNode) -> dict[str, Any]:
    values = {"feature": None, "threshold": None, "level": None, "n": node.n, "children": None}
    values["prediction"] = problem.target.cell(node.prediction)
    if node.test is None:
        if node.equation:
            return values | {"intercept": node.equation.intercept, "coefficients": coefficients(problem, node.equation)}
        return values
    feature = problem.features[node.test.feature]
    return values | {
        "feature": feature.name,
        "threshold": node.test.threshold,
        "level": None if node.test.level is None else feature.said(node.test.level),
        "children": {
            branch if isinstance(branch, str) else feature.said(branch): _node_values(problem, child)
            for branch, child in node.children.items()
        },
    }
