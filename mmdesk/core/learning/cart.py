"""CART (Breiman et al., 1984): scikit-learn grows the tree, and one pass over it prunes at many strengths at once."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from mmdesk.core.learning.data import Dataset, Encoder, Scale, Term
from mmdesk.core.learning.splits import inner_splits
from mmdesk.core.learning.tree import Test, TreeNode, midpoint

FEWEST_TO_PRUNE = 30
_STRENGTHS = 12


@dataclass(frozen=True)
class _Pruning:
    """Each array has a column for each strength."""

    is_leaf: np.ndarray
    leaves: np.ndarray
    errors: np.ndarray


def grow_cart(data: Dataset, max_depth: int, min_leaf: int, *, prune: bool) -> TreeNode:
    encoder = Encoder.of(data.features, standardize=False)
    # Ranks give the same splits as the values, and lose nothing in scikit-learn's float32.
    columns = [np.unique(column, return_inverse=True)[1] for column in encoder.encode(data.features).T]
    ranks = np.column_stack(columns).astype(np.float32)
    y = data.target if data.class_count else Scale.of(data.target).apply(data.target)
    kind = DecisionTreeClassifier if data.class_count else DecisionTreeRegressor

    def grown(rows: np.ndarray) -> Any:
        return kind(max_depth=max_depth, min_samples_leaf=min_leaf, random_state=data.seed).fit(ranks[rows], y[rows])

    tree = grown(np.arange(len(data))).tree_
    is_leaf = tree.children_left < 0
    if prune and len(data) >= FEWEST_TO_PRUNE and tree.node_count > 1 and (splits := inner_splits(data, 5)):
        strengths = _strengths(tree)
        errors = np.zeros(len(strengths))
        for split in splits:
            inner = grown(split.train)
            errors += _prune(inner.tree_, strengths, _errors_by_node(inner, ranks[split.test], y[split.test])).errors
        strongest_best = np.flatnonzero(errors <= errors.min() + 1e-9)[-1]
        is_leaf = _prune(tree, strengths).is_leaf[:, strongest_best]

    def described(node: int, rows: np.ndarray) -> TreeNode:
        leaf = _leaf(data.target[rows], data.class_count)
        if is_leaf[node]:
            return leaf
        term = encoder.terms[tree.feature[node]]
        is_left = ranks[rows, tree.feature[node]] <= tree.threshold[node]
        left = described(tree.children_left[node], rows[is_left])
        right = described(tree.children_right[node], rows[~is_left])
        return split_on(term, data.features.cells[rows, term.feature], is_left, leaf, left, right)

    return described(0, np.arange(len(data)))


def split_on(
    term: Term, column: np.ndarray, is_low: np.ndarray, leaf: TreeNode, low: TreeNode, high: TreeNode
) -> TreeNode:
    """A cut of an encoded column, restated on its feature."""
    if term.level is not None:
        return replace(leaf, test=Test(term.feature, level=term.level), children={"=": high, "!=": low})
    threshold = midpoint(column[is_low].max(), column[~is_low].min())
    return replace(leaf, test=Test(term.feature, threshold), children={"<=": low, ">": high})


def _leaf(target: np.ndarray, class_count: int) -> TreeNode:
    if class_count:
        return TreeNode.of_classes(np.bincount(target, minlength=class_count))
    return TreeNode(len(target), float(target.mean()), rmse=float(target.std()))


def _risks(tree: Any) -> np.ndarray:
    return tree.impurity * tree.n_node_samples / tree.n_node_samples[0]


def _strengths(tree: Any) -> np.ndarray:
    """From no pruning to a lone leaf, each from the middle of the range that gives its subtree."""
    risks, inner = _risks(tree), tree.children_left >= 0
    gains = (risks - risks[tree.children_left] - risks[tree.children_right])[inner]
    fine = np.geomspace(1e-5, 1.01, 64) * max(gains.max(), 1e-12)
    leaves = _prune(tree, fine).leaves
    between = [count for count in np.unique(leaves)[::-1] if 1 < count < tree.n_leaves]
    middles = np.array([np.exp(np.log(fine[leaves == count]).mean()) for count in between])
    picked = np.linspace(0, len(middles) - 1, min(len(middles), _STRENGTHS - 2)).round().astype(int)
    return np.r_[0, middles[picked], 1e6]


def _prune(tree: Any, strengths: np.ndarray, errors_by_node: np.ndarray | None = None) -> _Pruning:
    """The least risk + strength × leaves, found from the deepest level upward."""
    left, right = tree.children_left, tree.children_right
    costs = _risks(tree)[:, None] + strengths
    leaves = np.ones(costs.shape, dtype=np.int32)
    errors = np.zeros(costs.shape) + (0 if errors_by_node is None else errors_by_node[:, None])
    is_leaf = np.ones(costs.shape, dtype=bool)
    depths = tree.compute_node_depths()
    for depth in range(depths.max(), 0, -1):
        nodes = np.flatnonzero((depths == depth) & (left >= 0))
        is_leaf[nodes] = costs[nodes] <= costs[left[nodes]] + costs[right[nodes]] + 1e-15
        for totals in (costs, leaves, errors):
            totals[nodes] = np.where(is_leaf[nodes], totals[nodes], totals[left[nodes]] + totals[right[nodes]])
    return _Pruning(is_leaf, leaves[0], errors[0])


def _errors_by_node(model: Any, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """What each node would get wrong, as a leaf, of the rows that pass through it."""
    rows, nodes = model.decision_path(x).nonzero()
    answers = model.tree_.value[:, 0]
    if isinstance(model, DecisionTreeRegressor):
        losses = (answers[nodes, 0] - y[rows]) ** 2
    else:
        losses = model.classes_[answers.argmax(axis=1)][nodes] != y[rows]
    return np.bincount(nodes, losses, len(answers))
