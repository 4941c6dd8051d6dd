"""Numbers for categories, categories for numbers, and log-ratios for parts of a whole."""

from dataclasses import dataclass

import numpy as np

from mmdesk.core import tables

_CUT_DIGITS = 12


@dataclass(frozen=True)
class TargetCodes:
    by_level: np.ndarray
    """From all the rows."""
    by_row: np.ndarray
    """For a row with a target, from the other folds only."""


def target_codes(levels: np.ndarray, size: int, y: np.ndarray, smoothing: float, folds: int, seed: int) -> TargetCodes:
    def shrunk(sums: np.ndarray, counts: np.ndarray, mean: np.ndarray | float) -> np.ndarray:
        return np.where(counts > 0, (sums + smoothing * mean) / np.maximum(counts + smoothing, 1), mean)

    rows = np.flatnonzero(~np.isnan(y))
    targets, own = y[rows], levels[rows] + 1  # 0 is an empty cell.
    sums, counts = np.bincount(own, targets, size + 1), np.bincount(own, minlength=size + 1)
    by_level = shrunk(sums[1:], counts[1:], targets.mean())

    fold = _dealt(len(rows), folds, seed)
    other_means = (targets.sum() - np.bincount(fold, targets)) / (len(rows) - np.bincount(fold))
    # The rows of one level in one fold share their code, so it is worked out once for each such pair.
    pairs = tables.combined_codes([fold, own])
    examples = tables.first_rows(pairs)
    pair_levels, pair_folds = own[examples], fold[examples]
    other_sums = sums[pair_levels] - np.bincount(pairs, targets)
    other_counts = counts[pair_levels] - np.bincount(pairs)
    by_pair = np.where(pair_levels > 0, shrunk(other_sums, other_counts, other_means[pair_folds]), np.nan)
    by_row = np.append(by_level, np.nan)[levels]
    by_row[rows] = by_pair[pairs]
    return TargetCodes(by_level, by_row)


def _dealt(count: int, folds: int, seed: int) -> np.ndarray:
    """Each row's fold. Small integers are shuffled several times as fast."""
    folds = min(folds, count)
    in_turn = np.tile(np.arange(folds, dtype=np.min_scalar_type(folds - 1)), -(-count // folds))[:count]
    return np.random.default_rng(seed).permutation(in_turn).astype(np.int64)


def computed_cuts(x: np.ndarray, bins: int, *, by_frequency: bool) -> np.ndarray:
    """Rounded, so that 0.3 lies on its cut, and without those that would leave a bin that nothing can enter."""
    shares = np.arange(1, bins) / bins
    low, high = x.min(), x.max()
    cuts = np.quantile(x, shares) if by_frequency else low + (high - low) * shares
    if not by_frequency:
        cuts[np.abs(cuts) < 1e-14 * (high - low)] = 0
    least, *rounded = (float(f"{value:.{_CUT_DIGITS}g}") for value in (low, *cuts))
    return np.unique([cut for cut in rounded if cut > max(least, low)])


def centered_log_ratios(parts: np.ndarray) -> np.ndarray:
    logs = np.log(parts)
    return logs - logs.mean(axis=1, keepdims=True)
