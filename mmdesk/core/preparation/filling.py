"""Values for empty cells. Only known cells are ever used, and a group of -1 gets none."""

import numpy as np

from mmdesk.core import tables
from mmdesk.engine.progress import SILENT, Progress

_DISTANCES_AT_ONCE = 2_000_000


def modal_rows(levels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each row, a row that holds the commonest level of its group, or -1. Ties go to the lower level."""
    pairs = tables.combined_codes([groups, levels])
    first = tables.first_rows(pairs)
    rows, counts = first[first >= 0], tables.code_counts(pairs, len(first))[first >= 0]
    rows = rows[np.lexsort((levels[rows], -counts, groups[rows]))]
    winners = rows[np.diff(groups[rows], prepend=-1) > 0]
    by_group = np.full(int(groups.max(initial=0)) + 1, -1)
    by_group[groups[winners]] = winners
    return tables.looked_up(by_group, groups)


def known_neighbors(order: np.ndarray, groups: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """For each row, the last known row of its group up to it in this order, or -1."""
    places = np.maximum.accumulate(np.where(is_known[order], np.arange(len(order)), -1))
    rows = np.full(len(is_known), -1)
    rows[order] = np.where((places >= 0) & (groups[order[places]] == groups[order]), order[places], -1)
    return rows


def linear_fill(x: np.ndarray, times: np.ndarray, order: np.ndarray, groups: np.ndarray) -> np.ndarray:
    is_known = ~np.isnan(x)
    before, after = known_neighbors(order, groups, is_known), known_neighbors(order[::-1], groups, is_known)
    rows = np.flatnonzero(~is_known & (before >= 0) & (after >= 0))
    a, b = before[rows], after[rows]
    filled = x.copy()
    filled[rows] = x[a] + (x[b] - x[a]) * (times[rows] - times[a]) / (times[b] - times[a])
    return filled


def neighbor_fill(x: np.ndarray, k: int, progress: Progress = SILENT) -> np.ndarray:
    """The mean of the k nearest rows that have the cell. Of equally near rows, the earlier ones count."""
    is_known = ~np.isnan(x)
    known = is_known.astype(float)
    counts = np.maximum(known.sum(axis=0), 1)
    centered = np.where(is_known, x - np.nansum(x, axis=0) / counts, 0)
    spread = np.sqrt((centered**2).sum(axis=0) / np.maximum(counts - 1, 1))
    z = centered / np.where(spread > 0, spread, 1)
    terms = np.hstack([known, z**2, -2 * z])

    filled = x.copy()
    gappy = np.flatnonzero(~is_known.all(axis=1))
    at_once = max(1, _DISTANCES_AT_ONCE // len(x))
    for start in progress.each(range(0, len(gappy), at_once)):
        rows = gappy[start : start + at_once]
        shared = known[rows] @ known.T
        squares = np.hstack([z[rows] ** 2, known[rows], z[rows]]) @ terms.T
        distances = np.round(np.divide(squares, shared, out=np.full_like(squares, np.inf), where=shared > 0), 10)
        for j in np.flatnonzero(~is_known[rows].all(axis=0) & is_known.any(axis=0)):
            lacking = ~is_known[rows, j]
            filled[rows[lacking], j] = _nearest_mean(distances[lacking][:, is_known[:, j]], x[is_known[:, j], j], k)
    return filled


def _nearest_mean(distances: np.ndarray, values: np.ndarray, k: int) -> np.ndarray:
    k = min(k, len(values))
    reach = np.partition(distances, k - 1, axis=1)[:, [k - 1]]
    rows, donors = np.nonzero(distances <= np.minimum(reach, np.finfo(float).max))
    order = np.lexsort((donors, distances[rows, donors], rows))
    is_taken = np.arange(len(rows)) - np.searchsorted(rows, rows) < k
    return tables.aggregate("mean", values[donors[order]][is_taken], rows[is_taken], len(distances))
