"""Columns as named points in the plane of two dimensions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mmdesk.i18n import Message, msg
from mmdesk.methods.multivariate.reduction import Measures
from mmdesk.report import Axis, Panel
from mmdesk.report.marks import Labels, Mark, Points, Segments
from mmdesk.report.printing import display_width

_MOST_NAMED = 15
_WIDEST_NAME = 20
# As shares of the plot's height and width.
_LINE_HEIGHT, _CHARACTER_WIDTH = 0.055, 0.014


def longest(loadings: np.ndarray) -> np.ndarray:
    """The columns that there is room to name: those farthest from the origin."""
    return np.argsort(-np.linalg.norm(loadings, axis=1), kind="stable")[:_MOST_NAMED]


def naming_note(count: int) -> Message | None:
    return msg("The {count} largest loadings are named.", count=_MOST_NAMED) if count > _MOST_NAMED else None


def named_panel(
    measures: Measures,
    shown: np.ndarray,
    places: np.ndarray,
    under: Sequence[Mark],
    extent: np.ndarray,
    x: Axis,
    y: Axis,
) -> Panel:
    """Names these columns at their places, over marks that reach as far as the points of `extent`.

    Columns that belong together lie close by nature, so their names are stacked, each tied to its point.
    """
    names = [("−" if measures.signs[index] < 0 else "") + _shortened(measures.columns[index]) for index in shown]
    everything = np.vstack([extent, places, [0, 0]])
    size = np.maximum(np.ptp(everything, axis=0), 0.2 * np.abs(everything).max()) * 1.3
    reaches = np.array([display_width(name) + 1 for name in names]) * _CHARACTER_WIDTH * size[0] / 2
    spots = _stacked(places, reaches, _LINE_HEIGHT * size[1])
    marks = [
        *under,
        Segments("ties", np.stack([places, spots], axis=1), tone="muted"),
        Points("columns", places[:, 0], places[:, 1]),
        Labels("names", spots[:, 0], spots[:, 1], names, tone="strong"),
    ]
    ends = np.r_[everything[:, 0], spots[:, 0] - reaches, spots[:, 0] + reaches]
    return Panel(marks, replace(x, low=ends.min() - 0.03 * size[0], high=ends.max() + 0.03 * size[0]), y)


def _shortened(name: str) -> str:
    keep = _WIDEST_NAME // 2
    text = name
    while display_width(text) > _WIDEST_NAME:
        text, keep = f"{name[:keep]}…{name[-keep:]}", keep - 1
    return text


def _stacked(places: np.ndarray, reaches: np.ndarray, height: float) -> np.ndarray:
    """From the bottom up, each name rises until it is clear of every point and of the names placed before."""
    spots, placed = places.copy(), np.zeros(len(places), dtype=bool)
    for index in np.argsort(places[:, 1], kind="stable"):
        near = np.abs(places[:, 0] - places[index, 0]) < reaches[index] + reaches * placed
        taken = [(y - height, y) for y in places[near, 1] if y > places[index, 1]]
        taken += [(y - height, y + height) for y in spots[near & placed, 1]]
        for bottom, top in sorted(taken):
            if bottom < spots[index, 1] < top:
                spots[index, 1] = top
        placed[index] = True
    return spots
