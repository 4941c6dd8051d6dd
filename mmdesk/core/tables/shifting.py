"""Finds each row's past within its group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmdesk.core.tables.keys import regrouped

_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Earlier:
    rows: np.ndarray
    """Each row's earlier row, or -1."""
    is_gap: np.ndarray
    """The earlier time lies within the group's span, yet no row has it."""


@dataclass(frozen=True)
class History:
    """The rows that have a group and a time, sorted by both."""

    row_count: int
    order: np.ndarray
    groups: np.ndarray
    times: np.ndarray

    @classmethod
    def of(cls, groups: np.ndarray, times: np.ndarray) -> "History":
        usable = np.flatnonzero((groups >= 0) & ~np.isnan(times))
        order = regrouped(usable[np.argsort(times[usable], kind="stable")], groups)
        return cls(len(groups), order, groups[order], times[order])

    def repeated_rows(self) -> np.ndarray:
        return self.order[1:][(np.diff(self.groups) == 0) & (np.diff(self.times) == 0)]

    def rows_back(self, periods: int) -> Earlier:
        places = np.arange(len(self.order)) - periods
        nearest = np.clip(places, 0, len(self.order) - 1)
        found = (places == nearest) & (self.groups[nearest] == self.groups)
        return self._earlier(nearest, found, np.zeros_like(found))

    def time_back(self, span: float, step: float) -> Earlier:
        distinct, ranks = np.unique(self.times, return_inverse=True)
        slack = _TOLERANCE * min(step, np.diff(distinct).min(initial=step))
        wanted_ranks = np.searchsorted(distinct, distinct - span - slack).clip(max=len(distinct) - 1)
        is_a_time = np.abs(distinct[wanted_ranks] - (distinct - span)) <= slack
        slots = self.groups * len(distinct) + ranks
        wanted_slots = self.groups * len(distinct) + wanted_ranks[ranks]
        places = np.searchsorted(slots, wanted_slots).clip(max=len(slots) - 1)
        found = (slots[places] == wanted_slots) & is_a_time[ranks]
        return self._earlier(places, found, ~found & self._is_within_span(self.times - span))

    def cumulative_sum(self, x: np.ndarray) -> np.ndarray:
        sums = np.full(self.row_count, np.nan)
        sums[self.order] = pd.Series(x[self.order]).groupby(self.groups).cumsum()
        return sums

    def rolling_mean(self, x: np.ndarray, previous: np.ndarray, window: int) -> np.ndarray:
        """Adds up stretches of 1, 2, 4... steps, so a long window costs little and loses no digits."""
        stretch, jump = np.append(x, np.nan), np.append(previous, -1)
        total, reached = np.zeros(len(self.order)), self.order
        for bit in reversed(f"{window:b}"):
            if bit == "1":
                total, reached = total + stretch[reached], jump[reached]
            stretch, jump = stretch + stretch[jump], jump[jump]
        means = np.full(self.row_count, np.nan)
        means[self.order] = total / window
        return means

    def _is_within_span(self, times: np.ndarray) -> np.ndarray:
        """Whether each lies strictly between the first and the last time of its row's group."""
        starts = np.flatnonzero(np.diff(self.groups, prepend=-1))
        sizes = np.diff(starts, append=len(self.groups))
        first, last = self.times[starts], self.times[starts + sizes - 1]
        return (times > first.repeat(sizes)) & (times < last.repeat(sizes))

    def _earlier(self, places: np.ndarray, found: np.ndarray, gaps: np.ndarray) -> Earlier:
        rows, is_gap = np.full(self.row_count, -1), np.zeros(self.row_count, dtype=bool)
        rows[self.order] = np.where(found, self.order[places], -1)
        is_gap[self.order] = gaps
        return Earlier(rows, is_gap)


def commonest_gap(times: np.ndarray) -> float:
    """Between neighboring distinct times. Ties go to the smaller gap."""
    gaps = np.sort(np.diff(np.unique(times[~np.isnan(times)])))
    if not len(gaps):
        return 1.0
    kinds = np.cumsum(np.diff(gaps, prepend=gaps[0]) > _TOLERANCE * gaps)
    return float(gaps[kinds == np.bincount(kinds).argmax()].mean())
