"""A tree as nested values."""

from __future__ import annotations

import json
from collections.abc import ItemsView, Iterator, Mapping
from typing import Any

from mmdesk.core import learning as core
from mmdesk.methods.learning.equations import coefficient_values
from mmdesk.methods.learning.problem import Problem


class PackedTree(Mapping[str, Any]):
    """The root's values, kept as one text until they are read. A dict for each node would stall the window."""

    def __init__(self, root: Mapping[str, Any]) -> None:
        self._json = json.dumps(root, ensure_ascii=False)

    def items(self) -> ItemsView[str, Any]:
        """Unpacks once, where `Mapping` would for each key."""
        return self._unpacked().items()

    def __getitem__(self, key: str) -> Any:
        return self._unpacked()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._unpacked())

    def __len__(self) -> int:
        return len(self._unpacked())

    def _unpacked(self) -> dict[str, Any]:
        return json.loads(self._json)


def tree_values(problem: Problem, root: core.TreeNode) -> dict[str, Any]:
    return {
        "tree": PackedTree(_node_values(problem, root)),
        "leaves": sum(1 for _ in root.paths()),
        "depth": root.depth,
    }


def _node_values(problem: Problem, node: core.TreeNode) -> dict[str, Any]:
    values: dict[str, Any] = {"feature": None, "threshold": None, "level": None, "n": node.n, "children": None}
    values["prediction"] = problem.target.cell(node.prediction)
    if node.test:
        feature = problem.features[node.test.feature]
        values["feature"] = feature.name
        values["threshold"] = node.test.threshold
        values["level"] = None if node.test.level is None else feature.said(node.test.level)
        values["children"] = {
            branch if isinstance(branch, str) else feature.said(branch): _node_values(problem, child)
            for branch, child in node.children.items()
        }
    elif node.equation:
        values["intercept"] = node.equation.intercept
        values["coefficients"] = coefficient_values(problem, node.equation)
    return values
