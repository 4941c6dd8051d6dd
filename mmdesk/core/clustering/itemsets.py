"""Three exact ways to find the frequent sets of items. Each yields the same sets, with their counts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mmdesk.engine.progress import SILENT, Progress

Itemset = tuple[int, ...]
Found = Iterator[tuple[Itemset, int]]


@dataclass(frozen=True)
class Baskets:
    matrix: Any
    """Sparse and boolean: a row for each basket, a column for each item."""

    @classmethod
    def of(cls, baskets: np.ndarray, items: np.ndarray, shape: tuple[int, int]) -> "Baskets":
        return cls(csr_array((np.ones(len(items), dtype=bool), (baskets, items)), shape=shape))

    def __len__(self) -> int:
        return self.matrix.shape[0]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.matrix.indices, minlength=self.matrix.shape[1])

    @cached_property
    def _by_item(self) -> Any:
        return self.matrix.tocsc()

    def items_of(self, basket: int) -> np.ndarray:
        return self.matrix.indices[self.matrix.indptr[basket] : self.matrix.indptr[basket + 1]]

    def holders(self, item: int) -> np.ndarray:
        return self._by_item.indices[self._by_item.indptr[item] : self._by_item.indptr[item + 1]]

    def holding(self, item: int) -> "Baskets":
        return Baskets(self.matrix[self.holders(item)])

    def bit_rows(self, items: np.ndarray) -> np.ndarray:
        """For each item, a bit for each basket."""
        rows = np.zeros((len(items), -(-len(self) // 64)), dtype=np.uint64)
        for row, item in zip(rows, items, strict=True):
            present = np.zeros(64 * len(row), dtype=bool)
            present[self.holders(item)] = True
            row[:] = np.packbits(present).view(np.uint64)
        return rows

    def commonest_pair(self) -> tuple[Itemset, int]:
        best: tuple[Itemset, int] = ((), 0)
        for item in np.argsort(-self.counts, kind="stable").tolist():
            if self.counts[item] <= best[1]:
                break
            together = np.where(np.arange(len(self.counts)) == item, 0, self.holding(item).counts)
            if together.max() > best[1]:
                best = (item, int(together.argmax())), int(together.max())
        return best


def eclat(baskets: Baskets, least: int, longest: int, progress: Progress = SILENT) -> Found:
    """Zaki's (2000) depth-first search, on bit rows over only those baskets that hold a set's rarest item."""
    order = np.argsort(baskets.counts, kind="stable")
    order = order[baskets.counts[order] >= least]
    yield from (((item,), int(baskets.counts[item])) for item in order.tolist())
    for place in progress.each(range(len(order) if longest > 1 else 0)):
        item, commoner = int(order[place]), order[place + 1 :]
        own = baskets.holding(item)
        partners = commoner[own.counts[commoner] >= least]
        yield from (((item, partner), int(own.counts[partner])) for partner in partners.tolist())
        if longest > 2 and len(partners) > 1:
            yield from _extend((item,), partners, own.bit_rows(partners), least, longest)


def _extend(prefix: Itemset, items: np.ndarray, rows: np.ndarray, least: int, longest: int) -> Found:
    for place, item in enumerate(items[:-1].tolist()):
        joined = rows[place + 1 :] & rows[place]
        counts = np.bitwise_count(joined).sum(axis=1)
        kept = np.flatnonzero(counts >= least)
        lasts = items[place + 1 :][kept]
        for last, count in zip(lasts.tolist(), counts[kept].tolist(), strict=True):
            yield (*prefix, item, last), count
        if len(prefix) + 2 < longest and len(kept) > 1:
            yield from _extend((*prefix, item), lasts, joined[kept], least, longest)


def apriori(baskets: Baskets, least: int, longest: int, progress: Progress = SILENT) -> Found:
    """Agrawal and Srikant's (1994) search by size: a set is counted only if all its subsets are frequent."""
    items = np.flatnonzero(baskets.counts >= least)
    yield from (((item,), int(baskets.counts[item])) for item in items.tolist())
    level: list[Itemset] = []
    for item in progress.part(0, 1 / longest).each(items.tolist() if longest > 1 else []):
        together = baskets.holding(item).counts
        for partner in items[(items > item) & (together[items] >= least)].tolist():
            level.append((item, partner))
            yield level[-1], int(together[partner])
    paired = np.unique(np.array(level, dtype=np.int64))
    rows = baskets.bit_rows(paired if longest > 2 else paired[:0])
    for size in range(3, longest + 1):
        endings: defaultdict[Itemset, set[int]] = defaultdict(set)
        for itemset in level:
            endings[itemset[:-1]].add(itemset[-1])
        shorter, level = level, []
        for itemset in progress.part((size - 2) / longest, (size - 1) / longest).each(shorter):
            allowed = set.intersection(*(endings[itemset[:gap] + itemset[gap + 1 :]] for gap in range(size - 1)))
            if lasts := sorted(allowed):
                common = np.bitwise_and.reduce(rows[paired.searchsorted(itemset)])
                counts = np.bitwise_count(rows[paired.searchsorted(lasts)] & common).sum(axis=1)
                for place in np.flatnonzero(counts >= least):
                    level.append((*itemset, lasts[place]))
                    yield level[-1], int(counts[place])


class _PrefixTree:
    """An FP-tree. Node 0 is the root, and every path lists its items from the commonest."""

    def __init__(self, paths: Iterable[tuple[list[int], int]]) -> None:
        self.parents, self.items, self.counts = [0], [-1], [0]
        self.nodes_of: defaultdict[int, list[int]] = defaultdict(list)
        children: dict[tuple[int, int], int] = {}
        for path, count in paths:
            node = 0
            for item in path:
                parent, node = node, children.setdefault((node, item), len(self.items))
                if node == len(self.items):
                    self.parents.append(parent)
                    self.items.append(item)
                    self.counts.append(0)
                    self.nodes_of[item].append(node)
                self.counts[node] += count

    def pattern_base(self, item: int) -> list[tuple[list[int], int]]:
        """What stands above each of the item's nodes, from the bottom up."""
        base, parents, items = [], self.parents, self.items
        for node in self.nodes_of[item]:
            path, above = [], parents[node]
            while above:
                path.append(items[above])
                above = parents[above]
            base.append((path, self.counts[node]))
        return base


def fp_growth(baskets: Baskets, least: int, longest: int, progress: Progress = SILENT) -> Found:
    """Han, Pei and Yin's (2000) mining without candidates."""
    order = np.argsort(-baskets.counts, kind="stable")[: np.count_nonzero(baskets.counts >= least)]
    yield from (((item,), int(baskets.counts[item])) for item in order.tolist())
    if longest == 1:
        return
    ranked = baskets.matrix[:, order].sorted_indices()
    items = order[ranked.indices].tolist()
    tree = _PrefixTree((items[start:end], 1) for start, end in pairwise(ranked.indptr.tolist()))
    for item in progress.each(order.tolist()):
        yield from _grow(tree, (item,), least, longest)


def _grow(tree: _PrefixTree, suffix: Itemset, least: int, longest: int) -> Found:
    base = tree.pattern_base(suffix[0])
    totals: defaultdict[int, int] = defaultdict(int)
    for path, count in base:
        for item in path:
            totals[item] += count
    frequent = {item: total for item, total in totals.items() if total >= least}
    yield from (((item, *suffix), total) for item, total in frequent.items())
    if len(frequent) > 1 and len(suffix) + 1 < longest:
        conditional = _PrefixTree(
            ([item for item in reversed(path) if item in frequent], count) for path, count in base
        )
        for item in frequent:
            yield from _grow(conditional, (item, *suffix), least, longest)
