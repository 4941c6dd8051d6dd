"""A tree as nested values."""

from __future__ import annotations

from typing import Any

from mmdesk.core import learning as core
from mmdesk.methods.learning.equations import coefficient_values
from mmdesk.methods.learning.problem import Problem
from mmdesk.report.packed_values import PackedValues


def tree_values(problem: Problem, root: core.TreeNode) -> dict[str, Any]:
    return {
        "tree": PackedValues.of(_node_values(problem, root)),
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
