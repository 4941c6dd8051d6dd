"""Picks, from very many points, those that can be told apart in print. Its generators pause between batches."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mmdesk.report import Axis

PIXEL_COLUMNS = 2_000
_POINT_CELLS = 300
_SAMPLE_SIZE = 5_000
_VALUES_AT_ONCE = 100_000

Positions = Generator[None, None, np.ndarray]


def batches(count: int, most: int) -> Iterator[slice]:
    """Of about equal length, and at least one."""
    length = max(1, math.ceil(count / max(1, math.ceil(count / most))))
    return (slice(start, start + length) for start in range(0, max(count, 1), length))


def as_numbers(values: Any) -> np.ndarray:
    """Dates as days since 1970, as Matplotlib and an axis's range have them."""
    values = np.asarray(values)
    if values.dtype.kind == "M":
        return (values - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return values.astype(float, copy=False)


def finite_range(*arrays: Any) -> tuple[float, float] | None:
    """The least and the greatest of all their finite values."""
    ends: list[float] = []
    for values in filter(np.size, map(as_numbers, arrays)):
        low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
        if np.isfinite(low) and np.isfinite(high):
            ends += low, high
        elif len(finite := values[np.isfinite(values)]):
            ends += finite.min(), finite.max()
    return (min(ends), max(ends)) if ends else None


def extremes_per_column(x: np.ndarray, y: np.ndarray, axis: Axis) -> Positions:
    """The positions of each pixel column's least and greatest value, so that thinning loses no spike."""
    if len(x) <= 4 * PIXEL_COLUMNS or not np.all(x[1:] >= x[:-1]):
        return np.arange(len(x))
    ruler = yield from _ruler(x, axis, PIXEL_COLUMNS)
    kept = []
    for batch in batches(len(x), _VALUES_AT_ONCE):
        kept.append(batch.start + _extremes(ruler.cells(x[batch]), y[batch]))
        yield
    return np.unique(np.concatenate(kept))


def one_per_cell(x: np.ndarray, y: np.ndarray, x_axis: Axis, y_axis: Axis) -> Positions:
    """Of points that would print on top of each other, a sample is kept; a point by itself always is."""
    if len(x) <= 2 * _SAMPLE_SIZE:
        return np.arange(len(x))
    across = yield from _ruler(x, x_axis, _POINT_CELLS)
    up = yield from _ruler(y, y_axis, _POINT_CELLS)
    owners = np.full((_POINT_CELLS + 3, _POINT_CELLS + 3), -1)
    for batch in batches(len(x), _VALUES_AT_ONCE):
        owners[across.cells(x[batch]), up.cells(y[batch])] = batch.start + np.arange(len(x[batch]))
        yield
    return np.union1d(owners[owners >= 0], np.arange(0, len(x), len(x) // _SAMPLE_SIZE))


@dataclass(frozen=True)
class _Ruler:
    """Cuts the part of an axis that shows into cells of equal width on the page."""

    low: float
    high: float
    is_log: bool
    count: int

    def cells(self, values: np.ndarray) -> np.ndarray:
        """From 0 to `count`. What lies below or is missing gets -1, and what lies above `count` + 1."""
        places = (_on_scale(values, self.is_log) - self.low) / (self.high - self.low or 1) * self.count
        return np.fmin(np.fmax(np.floor(places), -1), self.count + 1).astype(np.int64)


def _ruler(values: np.ndarray, axis: Axis, count: int) -> Generator[None, None, _Ruler]:
    ends = []
    for batch in batches(len(values), _VALUES_AT_ONCE):
        ends.append(finite_range(_on_scale(values[batch], axis.log)) or ())
        yield
    whole = finite_range(*ends) or (0.0, 1.0)
    chosen = _on_scale(np.array([axis.low, axis.high], dtype=float), axis.log)
    low, high = np.where(np.isfinite(chosen), chosen, whole)
    return _Ruler(low, high, axis.log, count) if low < high else _Ruler(*whole, axis.log, count)


def _on_scale(values: np.ndarray, is_log: bool) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(as_numbers(values)) if is_log else as_numbers(values)


def _extremes(columns: np.ndarray, y: np.ndarray) -> np.ndarray:
    starts = np.flatnonzero(np.diff(columns, prepend=-2))
    lengths = np.diff(starts, append=len(y))
    least, greatest = np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)
    # Both ends of the outer columns stay, so that the line enters and leaves the range where it should.
    outer = np.array([0, starts[-1], lengths[0] - 1, len(y) - 1])
    is_outside = columns[outer] % (PIXEL_COLUMNS + 2) == PIXEL_COLUMNS + 1
    kept = [starts[np.isnan(least)], outer[is_outside], outer[[0, -1]]]
    for extreme in (least, greatest):
        found = np.flatnonzero(y == np.repeat(extreme, lengths))
        kept.append(found[np.diff(columns[found], prepend=-2) > 0])
    return np.concatenate(kept)
