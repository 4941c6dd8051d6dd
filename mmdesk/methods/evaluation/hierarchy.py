"""From judgment matrices to the weights of a whole hierarchy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError
from typing import Literal

import numpy as np

from mmdesk.core import evaluation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg
from mmdesk.methods.evaluation.judgments import Judgments

Way = Literal["eigenvector", "arithmetic", "geometric"]
RandomIndex = Literal["revised", "classic"]
WAYS: dict[Way, Message] = {
    "eigenvector": msg("Eigenvector method"),
    "arithmetic": msg("Arithmetic mean method"),
    "geometric": msg("Geometric mean method"),
}


@dataclass(frozen=True)
class Comparison:
    """The items under one parent, with its experts merged."""

    items: list[str]
    matrix: np.ndarray
    experts: dict[str, np.ndarray]
    weights: np.ndarray
    weights_by_way: dict[Way, np.ndarray]
    check: core.Consistency
    expert_checks: dict[str, core.Consistency]
    """Empty for a single expert."""
    revisions: list[core.Revision]

    def by_item(self, values: np.ndarray) -> dict[str, float]:
        return dict(zip(self.items, values.tolist(), strict=True))


@dataclass(frozen=True)
class Hierarchy:
    comparisons: dict[str, Comparison]
    levels: list[list[str]]
    """The names on each level, from the top alone downward."""
    weights: dict[str, float]
    """Global weights, the top's 1 included."""

    @property
    def top(self) -> str:
        return self.levels[0][0]

    @property
    def leaves(self) -> list[str]:
        return [name for name in self.weights if name not in self.comparisons]

    @property
    def has_alternatives(self) -> bool:
        """Some leaf is judged under several parents."""
        judged = [item for each in self.comparisons.values() for item in each.items if item not in self.comparisons]
        return len(judged) > len(set(judged))

    @property
    def least_consistent(self) -> str:
        """The parent whose matrix has the largest CR."""
        return max(self.comparisons, key=lambda parent: self.comparisons[parent].check.cr)

    def parents_on(self, level: int) -> list[str]:
        return [name for name in self.levels[level] if name in self.comparisons]

    def level_checks(self) -> list[core.Consistency]:
        return [
            core.level_consistency(
                [self.weights[name] for name in parents], [self.comparisons[name].check for name in parents]
            )
            for parents in map(self.parents_on, range(len(self.levels) - 1))
        ]

    def leaf_weights(self, under: str) -> np.ndarray:
        weights = core.global_weights(_local_weights(self.comparisons), under)
        return np.array([weights[leaf] for leaf in self.leaves])


def weigh_hierarchy(matrices: Sequence[Judgments], way: Way, table: RandomIndex, progress: Progress) -> Hierarchy:
    by_parent: dict[str, list[Judgments]] = {}
    for judgments in matrices:
        by_parent.setdefault(judgments.parent, []).append(judgments)
    depths = _depths({parent: experts[0].items for parent, experts in by_parent.items()})
    parents = [name for name in sorted(depths, key=depths.__getitem__) if name in by_parent]
    comparisons = {parent: compare(by_parent[parent], way, table) for parent in progress.each(parents)}
    levels = [[name for name in depths if depths[name] == depth] for depth in range(max(depths.values()) + 1)]
    weights = core.global_weights(_local_weights(comparisons), parents[0])
    return Hierarchy(comparisons, levels, {name: weights[name] for name in depths})


def compare(matrices: Sequence[Judgments], way: Way, table: RandomIndex) -> Comparison:
    parent, items = matrices[0].parent, list(matrices[0].items)
    experts: dict[str, np.ndarray] = {}
    for number, judgments in enumerate(matrices, start=1):
        name = judgments.expert or str(number)
        if unshared := sorted(set(items) ^ set(judgments.items)):
            message = msg(
                "Under “{parent}”, not every expert compares {items}. Give all of them the same items.",
                parent=parent,
                items=listing(unshared),
            )
            raise InputError(message, "matrices")
        if name in experts:
            message = msg("Expert “{expert}” has two matrices under “{parent}”. Keep one.", expert=name, parent=parent)
            raise InputError(message, "matrices")
        experts[name] = judgments.in_order(items)
    matrix = core.merge_experts(list(experts.values()))
    weights = {each: core.priorities(matrix, each) for each in WAYS}
    return Comparison(
        items=items,
        matrix=matrix,
        experts=experts,
        weights=weights[way],
        weights_by_way=weights,
        check=core.consistency(matrix, table),
        expert_checks={name: core.consistency(own, table) for name, own in experts.items() if len(experts) > 1},
        revisions=core.suggest_revisions(matrix, table),
    )


def _local_weights(comparisons: Mapping[str, Comparison]) -> dict[str, dict[str, float]]:
    return {parent: each.by_item(each.weights) for parent, each in comparisons.items()}


def checked_levels(children: Mapping[str, Sequence[str]], field: str) -> dict[str, int]:
    try:
        return core.hierarchy_levels(children)
    except CycleError as error:
        message = msg("The hierarchy has a cycle through {names}. Rename or remove one.", names=error.args[1][1:])
        raise InputError(message, field) from error


def _depths(children: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Each name's level, in the order of an outline, so that siblings stay together."""
    depths = checked_levels(children, "matrices")
    tops = [name for name in children if depths[name] == 0]
    if len(tops) > 1:
        message = msg(
            "The hierarchy has more than one top: {names}. Check their spelling, or put them under one goal.",
            names=listing(tops),
        )
        raise InputError(message, "matrices")
    outline: dict[str, int] = {}
    while tops:
        if (name := tops.pop()) not in outline:
            outline[name] = depths[name]
            tops += reversed(children.get(name, ()))
    return outline
