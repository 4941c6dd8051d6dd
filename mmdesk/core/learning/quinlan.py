"""Quinlan's trees: ID3 (1986), and C4.5 (1993) in its release 8, without subtree raising. Counts are weights."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import xlogy

from mmdesk.core.learning.data import Dataset
from mmdesk.core.learning.tree import Gain, Test, TreeNode, midpoint

_TINY = 1e-9
_Z = 0.6745
"""The normal quantile of C4.5's confidence factor, 25%."""


@dataclass(frozen=True)
class _Candidate:
    test: Test
    score: Gain


@dataclass(frozen=True)
class ID3:
    data: Dataset
    max_depth: int
    min_leaf: int
    prune: bool

    def tree(self) -> TreeNode:
        return self._grow(np.arange(len(self.data)), np.ones(len(self.data)), depth=0)

    def root_scores(self) -> dict[int, Gain]:
        candidates = self._candidates(np.arange(len(self.data)), np.ones(len(self.data)))
        return {candidate.test.feature: candidate.score for candidate in candidates}

    def _grow(self, rows: np.ndarray, weights: np.ndarray, depth: int) -> TreeNode:
        by_class = np.bincount(self.data.target[rows], weights, self.data.class_count)
        leaf = TreeNode.of_classes(by_class)
        if depth == self.max_depth or np.count_nonzero(by_class) == 1 or leaf.n < 2 * self.min_leaf - _TINY:
            return leaf
        test = self._choose(self._candidates(rows, weights))
        if test is None:
            return leaf
        column = self.data.features.cells[rows, test.feature]
        is_unknown = np.isnan(column)
        children = {}
        for branch in test.branches(column):
            follows = test.follows(branch, column)
            passed_on = weights * np.where(is_unknown, weights[follows].sum() / weights[~is_unknown].sum(), 1)
            goes = follows | is_unknown
            children[branch] = self._grow(rows[goes], passed_on[goes], depth + 1)
        node = replace(leaf, test=test, children=children)
        return leaf if self.prune and _is_better_as_leaf(node) else node

    def _choose(self, candidates: list[_Candidate]) -> Test | None:
        return _first_best(candidates, [candidate.score.gain for candidate in candidates])

    def _candidates(self, rows: np.ndarray, weights: np.ndarray) -> list[_Candidate]:
        found = []
        classes, total = self.data.target[rows], float(weights.sum())
        for feature, column in enumerate(self.data.features.cells[rows].T):
            known = ~np.isnan(column)
            values, places = np.unique(column[known], return_inverse=True)
            if len(values) > 1:
                slots = places * self.data.class_count + classes[known]
                table = np.bincount(slots, weights[known], len(values) * self.data.class_count)
                found.append(self._candidate(feature, values, table.reshape(len(values), -1), total))
        return [candidate for candidate in found if candidate]

    def _candidate(self, feature: int, values: np.ndarray, table: np.ndarray, total: float) -> _Candidate | None:
        """`table` holds the weight of each value and class."""
        sizes = table.sum(axis=1)
        if np.count_nonzero(sizes >= self.min_leaf - _TINY) < 2:
            return None
        gain = max(0.0, (_bits(table.sum(axis=0)) - _bits(table).sum()) / total)
        return _Candidate(Test(feature), _with_ratio(gain, sizes, total))


class C45(ID3):
    def _choose(self, candidates: list[_Candidate]) -> Test | None:
        enough = sum(candidate.score.gain for candidate in candidates) / max(len(candidates), 1) - 0.001
        eligible = [candidate for candidate in candidates if candidate.score.gain >= enough]
        test = _first_best(eligible, [candidate.score.gain_ratio for candidate in eligible])
        if test is None or test.threshold is None:
            return test
        column = self.data.features.cells[:, test.feature]
        return replace(test, threshold=float(column[column <= test.threshold + np.spacing(abs(test.threshold))].max()))

    def _candidate(self, feature: int, values: np.ndarray, table: np.ndarray, total: float) -> _Candidate | None:
        if self.data.features.is_categorical[feature]:
            return super()._candidate(feature, values, table, total)
        known = table.sum(axis=0)
        least = max(self.min_leaf, min(25, 0.1 * known.sum() / self.data.class_count)) - _TINY
        left = np.cumsum(table[:-1], axis=0)
        right = np.maximum(known - left, 0)
        # Values that differ only by rounding are not told apart.
        is_apart = np.diff(values) > 8 * np.spacing(np.maximum(np.abs(values[1:]), np.abs(values[:-1])))
        cuts = np.flatnonzero((left.sum(axis=1) >= least) & (right.sum(axis=1) >= least) & is_apart)
        if not len(cuts):
            return None
        gains = (_bits(known) - _bits(left[cuts]) - _bits(right[cuts])) / total
        cut = cuts[np.argmax(gains >= gains.max() - _TINY)]
        gain = gains.max() - math.log2(len(cuts)) / total
        if gain <= _TINY:
            return None
        sizes = np.array([left[cut].sum(), right[cut].sum()])
        return _Candidate(Test(feature, midpoint(values[cut], values[cut + 1])), _with_ratio(gain, sizes, total))


def _bits(weights: np.ndarray) -> Any:
    """Entropy times total weight, along the last axis."""
    total = weights.sum(axis=-1)
    return (xlogy(total, total) - xlogy(weights, weights).sum(axis=-1)) / math.log(2)


def _with_ratio(gain: float, sizes: np.ndarray, total: float) -> Gain:
    split_information = _bits(np.append(sizes, max(0, total - sizes.sum()))) / total
    return Gain(float(gain), float(gain / split_information))


def _first_best(candidates: list[_Candidate], scores: list[float]) -> Test | None:
    best = max(scores, default=0)
    if best <= _TINY:
        return None
    return next(each.test for each, score in zip(candidates, scores, strict=True) if score >= best - _TINY)


def _is_better_as_leaf(node: TreeNode) -> bool:
    leaves = [leaf for _, leaf in node.paths()]
    if sum(map(_errors, leaves)) >= _errors(node) - 1e-6:
        return True
    return _charge(node) <= sum(map(_charge, leaves)) + 0.1


def _errors(node: TreeNode) -> float:
    assert node.shares is not None
    return node.n * (1 - node.shares.max())


def _charge(node: TreeNode) -> float:
    return node.n * _pessimistic_share(node.n, _errors(node))


def _pessimistic_share(n: float, errors: float) -> float:
    if errors < 1:
        flawless = 1 - 0.25 ** (1 / n)
        return flawless + errors * (_pessimistic_share(n, 1) - flawless)
    share = (errors + 0.5) / n
    if share >= 1:
        return 1.0
    reach = _Z * math.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2))
    return (share + _Z**2 / (2 * n) + reach) / (1 + _Z**2 / n)
