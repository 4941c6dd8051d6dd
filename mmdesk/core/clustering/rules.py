"""Association rules from frequent sets."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from mmdesk.core.clustering.itemsets import Baskets, Itemset, apriori, eclat, fp_growth
from mmdesk.engine.progress import SILENT, Progress

_MINERS = {"eclat": eclat, "apriori": apriori, "fp_growth": fp_growth}
_CHUNK_SPLITS = 1_000_000


@dataclass(frozen=True)
class FrequentSets:
    """By size, then by count descending, then by items."""

    sets: list[Itemset]
    counts: np.ndarray
    basket_count: int


@dataclass(frozen=True)
class Rules:
    """Best first. Antecedents and consequents are places among the frequent sets."""

    antecedents: np.ndarray
    consequents: np.ndarray
    counts: np.ndarray
    confidence: np.ndarray
    lift: np.ndarray
    removed_by_lift: int


def frequent_sets(
    baskets: Baskets,
    algorithm: Literal["eclat", "apriori", "fp_growth"],
    min_support: float,
    max_length: int,
    most: int,
    progress: Progress = SILENT,
) -> FrequentSets | None:
    """None as soon as there are more than `most`."""
    least = max(1, math.ceil(min_support * len(baskets) - 1e-9))
    found = list(islice(_MINERS[algorithm](baskets, least, max_length, progress), most + 1))
    if len(found) > most:
        return None
    ordered = sorted((len(itemset), -count, tuple(sorted(itemset))) for itemset, count in found)
    counts = np.array([-count for _, count, _ in ordered], dtype=np.int64)
    return FrequentSets([itemset for _, _, itemset in ordered], counts, len(baskets))


def derive_rules(frequent: FrequentSets, min_confidence: float, min_lift: float, most: int) -> Rules | None:
    """None as soon as there are more than `most`."""
    counts, n = frequent.counts, frequent.basket_count
    kept, total, removed = [np.empty((3, 0), dtype=np.int64)], 0, 0
    for splits in _splits(frequent.sets):
        splits = splits[:, counts[splits[0]] >= min_confidence * counts[splits[1]] - 1e-9]
        whole, antecedent, consequent = counts[splits]
        is_lifted = (whole * n / (antecedent * consequent) > min_lift + 1e-9) | (min_lift == 0)
        kept.append(splits[:, is_lifted])
        removed += int(np.count_nonzero(~is_lifted))
        total += int(np.count_nonzero(is_lifted))
        if total > most:
            return None
    wholes, antecedents, consequents = np.hstack(kept)
    confidence = counts[wholes] / counts[antecedents]
    lift = counts[wholes] * n / (counts[antecedents] * counts[consequents])
    alphabetical = np.argsort(sorted(range(len(counts)), key=frequent.sets.__getitem__))
    order = np.lexsort((alphabetical[consequents], alphabetical[antecedents], -counts[wholes], -confidence, -lift))
    return Rules(antecedents[order], consequents[order], counts[wholes][order], confidence[order], lift[order], removed)


def _splits(sets: list[Itemset]) -> Iterator[np.ndarray]:
    """Every division of every set in two, as three rows of places: the whole, the antecedent, the consequent."""
    sizes = np.array([len(itemset) for itemset in sets], dtype=np.int64)
    places = {itemset: place for place, itemset in enumerate(sets)}
    without = np.zeros((len(sets), sizes.max(initial=0)), dtype=np.int64)
    for size in range(2, without.shape[1] + 1):
        members = np.flatnonzero(sizes == size)
        for gap in range(size):
            without[members, gap] = [places[sets[each][:gap] + sets[each][gap + 1 :]] for each in members.tolist()]
        step = max(1, _CHUNK_SPLITS >> size)
        for wholes in np.split(members, range(step, len(members), step)):
            # A column's bits tell which items were dropped, so the reversed columns are the complements.
            subsets = wholes[:, None]
            for gap in reversed(range(size)):
                subsets = np.hstack([subsets, without[subsets, gap]])
            proper = subsets[:, 1:-1]
            yield np.array([np.repeat(wholes, proper.shape[1]), proper.ravel(), proper[:, ::-1].ravel()])
