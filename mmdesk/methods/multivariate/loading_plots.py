"""Columns as named points in the plane of two dimensions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods.multivariate.reduction import Measures
from mmdesk.methods.statistics.diagram_text import brief_names, key_note
from mmdesk.report import Axis, Panel
from mmdesk.report.marks import Labels, Mark, Points, Segments
from mmdesk.report.printing import display_width

_MOST_NAMED = 15
_SYMBOL = "z"
# As shares of the plot's height and width.
_LINE_HEIGHT, _CHARACTER_WIDTH = 0.05, 0.012


def longest(loadings: np.ndarray) -> np.ndarray:
    """The columns that there is room to name: those farthest from the origin."""
    return np.argsort(-np.linalg.norm(loadings, axis=1), kind="stable")[:_MOST_NAMED]


def naming_note(measures: Measures, shown: np.ndarray) -> Message | None:
    _, key = brief_names(measures.columns, shown, _SYMBOL)
    if len(shown) == len(measures.columns):
        return key_note(key)
    return sentences(msg("The {count} largest loadings are named.", count=len(shown)), key_note(key))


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
    brief, _ = brief_names(measures.columns, shown, _SYMBOL)
    names = [("−" if sign < 0 else "") + name for name, sign in zip(brief, measures.signs[shown], strict=True)]
    everything = np.vstack([extent, places, [0, 0]])
    widths = np.array([display_width(name) + 1 for name in names]) * _CHARACTER_WIDTH
    filled = [0.9 - 2 * widths.max(), 0.8]
    size = np.maximum(np.ptp(everything, axis=0), 0.2 * np.abs(everything).max()) / filled
    reaches = widths * size[0] / 2
    gaps = places - places[:, None]
    is_near = np.all(np.abs(gaps) < 0.1 * size, axis=2)
    middle = (everything[:, 0].min() + everything[:, 0].max()) / 2
    sides = _clear_sides(np.where(places[:, 0] > middle, 1, -1), gaps, is_near, reaches, size)
    # A name starts beyond the outermost of the points around its own.
    outermost = np.max(np.where(is_near, sides[:, None] * places[:, 0], -np.inf), axis=1)
    inner, height = sides * (outermost + 0.03 * size[0]), _LINE_HEIGHT * size[1]
    centers = inner + sides * reaches
    levels = _stacked(centers, places[:, 1], reaches, height)
    marks = [
        *under,
        Segments("ties", np.stack([places, np.c_[inner, levels]], axis=1), tone="muted"),
        Points("columns", places[:, 0], places[:, 1]),
        Labels("names", centers, levels - 0.45 * height, names, tone="strong"),
    ]
    ends = np.r_[everything[:, 0], centers + sides * reaches]
    return Panel(marks, replace(x, low=ends.min() - 0.03 * size[0], high=ends.max() + 0.03 * size[0]), y)


def _clear_sides(
    outward: np.ndarray, gaps: np.ndarray, is_near: np.ndarray, reaches: np.ndarray, size: np.ndarray
) -> np.ndarray:
    """1 for a name right of its point, -1 for left: outward, unless only that way it would cover another point."""
    is_level = np.abs(gaps[..., 1]) < 0.1 * size[1]
    is_in_reach = ~is_near & is_level & (np.abs(gaps[..., 0]) < 2 * reaches[:, None] + 0.03 * size[0])
    ahead = outward[:, None] * gaps[..., 0]
    is_blocked = np.any(is_in_reach & (ahead > 0), axis=1)
    is_blocked_behind = np.any(is_in_reach & (ahead < 0), axis=1)
    return np.where(is_blocked & ~is_blocked_behind, -outward, outward)


def _stacked(centers: np.ndarray, wanted: np.ndarray, reaches: np.ndarray, height: float) -> np.ndarray:
    """From the bottom up, each name rises until it is clear of those below."""
    levels = np.full(len(wanted), -np.inf)
    for index in np.argsort(wanted, kind="stable"):
        overlaps = np.abs(centers - centers[index]) < reaches + reaches[index]
        levels[index] = max(wanted[index], levels[overlaps].max() + height)
    return levels
