"""Pairs the rows of two tables by the codes of their keys."""

from dataclasses import dataclass

import numpy as np

from mmdesk.core.tables.keys import code_counts, first_rows, looked_up


@dataclass(frozen=True)
class Matching:
    here: np.ndarray
    there: np.ndarray
    partners: np.ndarray
    """For each row here, how many rows there have its key."""
    is_matched_there: np.ndarray

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Every row here with each of its partners in their order, or once with -1."""
        if self.partners.max(initial=0) <= 1:
            first = np.full(int(max(self.here.max(initial=-1), self.there.max(initial=-1))) + 1, -1)
            known = first_rows(self.there)
            first[: len(known)] = known
            return np.arange(len(self.here)), looked_up(first, self.here)
        repeats = np.maximum(self.partners, 1)
        rows = np.repeat(np.arange(len(self.here)), repeats)
        turn = np.arange(len(rows)) - (np.cumsum(repeats) - repeats)[rows]
        order = np.argsort(self.there, kind="stable")
        places = np.searchsorted(self.there[order], self.here)[rows] + turn
        return rows, looked_up(order, np.where(self.partners[rows] > 0, places, -1))


def match_rows(here: np.ndarray, there: np.ndarray) -> Matching:
    """The code -1 matches nothing."""
    size = int(max(here.max(initial=-1), there.max(initial=-1))) + 1
    partners = np.append(code_counts(there, size), 0)[here]
    is_wanted = np.zeros(size + 1, dtype=bool)
    is_wanted[here] = True
    is_wanted[-1] = False
    return Matching(here, there, partners, is_wanted[there])
