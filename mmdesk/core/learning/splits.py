"""Divides rows into training and tested parts. A group is never divided, and classes are spread evenly."""

from dataclasses import dataclass

import numpy as np

from mmdesk.core.learning.data import Dataset

FEWEST_TO_VALIDATE = 10


@dataclass(frozen=True)
class Split:
    train: np.ndarray
    test: np.ndarray

    @classmethod
    def testing(cls, is_tested: np.ndarray) -> "Split":
        return cls(np.flatnonzero(~is_tested), np.flatnonzero(is_tested))


@dataclass(frozen=True)
class _Units:
    """What is dealt out: the groups, or else the rows."""

    of_row: np.ndarray
    sizes: np.ndarray
    classes: np.ndarray
    """Each unit's commonest class."""

    @classmethod
    def of(cls, data: Dataset) -> "_Units":
        classes = data.target if data.class_count else np.zeros(len(data), dtype=np.int64)
        if data.groups is None:
            return cls(np.arange(len(data)), np.ones(len(data), dtype=np.int64), classes)
        of_row = np.unique(data.groups, return_inverse=True)[1]
        counts = np.zeros((of_row.max() + 1, classes.max() + 1), dtype=np.int64)
        np.add.at(counts, (of_row, classes), 1)
        return cls(of_row, counts.sum(axis=1), counts.argmax(axis=1))

    def shuffled_by_class(self, seed: int) -> np.ndarray:
        order = np.random.default_rng(seed).permutation(len(self.sizes))
        return order[np.argsort(self.classes[order], kind="stable")]


def k_fold(data: Dataset, folds: int) -> list[Split]:
    units = _Units.of(data)
    order = units.shuffled_by_class(data.seed)
    folds = min(folds, len(order))
    fold_of = np.empty(len(order), dtype=np.int64)
    if data.groups is None:
        fold_of[order] = np.arange(len(order)) % folds
    else:
        loads = np.zeros((units.classes.max() + 1, folds), dtype=np.int64)
        for unit in order[np.argsort(-units.sizes[order], kind="stable")]:
            own = loads[units.classes[unit]]
            fold_of[unit] = np.lexsort((loads.sum(axis=0), own))[0]
            own[fold_of[unit]] += units.sizes[unit]
    return [Split.testing(fold_of[units.of_row] == fold) for fold in range(folds)]


def leave_one_out(data: Dataset) -> list[Split]:
    units = _Units.of(data)
    return [Split.testing(units.of_row == unit) for unit in range(len(units.sizes))]


def holdout(data: Dataset, share: float) -> Split:
    units = _Units.of(data)
    order = units.shuffled_by_class(data.seed)
    place_in_class = np.concatenate([(np.arange(size) + 0.5) / size for size in np.bincount(units.classes) if size])
    order = order[np.argsort(place_in_class, kind="stable")]
    taken = np.abs(np.cumsum(units.sizes[order]) - _tested_count(data, share)).argmin() + 1
    return Split.testing(np.isin(units.of_row, order[: min(taken, len(order) - 1)]))


def latest(data: Dataset, share: float) -> Split:
    """The training part is empty if nothing comes before the tested rows, or only rows of their own groups."""
    assert data.times is not None
    return _between(data, np.sort(data.times)[-_tested_count(data, share)], np.inf)


def inner_splits(data: Dataset, folds: int) -> list[Split]:
    """For choices made within a training part. Under time, each of some later blocks is predicted from the past."""
    if data.times is None:
        splits = k_fold(data, folds)
    else:
        starts = np.unique(np.sort(data.times)[len(data) * np.arange(1, folds + 1) // (folds + 1)])
        splits = [_between(data, start, end) for start, end in zip(starts, [*starts[1:], np.inf], strict=True)]
    return [split for split in splits if len(split.train)]


def _between(data: Dataset, start: float, end: float) -> Split:
    assert data.times is not None
    is_earlier, is_tested = data.times < start, (data.times >= start) & (data.times < end)
    if data.groups is not None:
        is_earlier &= ~np.isin(data.groups, data.groups[is_tested])
    return Split(np.flatnonzero(is_earlier), np.flatnonzero(is_tested))


def _tested_count(data: Dataset, share: float) -> int:
    return min(max(round(share * len(data)), 1), len(data) - 1)
