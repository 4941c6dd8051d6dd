"""Writes names beside points, as far as there is room. Lengths are in points, estimated before the layout."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mmdesk.charts import labels
from mmdesk.charts.pen import Pen
from mmdesk.charts.thinning import as_numbers, finite_range
from mmdesk.report.marks import Line, Points

_MOST_NAMES = 150
_MOST_CROWDED = 25
"""Among no more points than this, a short name may cover a point rather than be left out."""
_MOST_AVOIDED = 2_000
_MARGIN = 0.08
_GAP = 4.0
_SIDES = {
    (0, 1): ("center", "bottom"),
    (1, 0): ("left", "center"),
    (-1, 0): ("right", "center"),
    (0, -1): ("center", "top"),
}


def name_points(axes: Any, mark: Line | Points, name_of: Callable[[int], str], pen: Pen) -> Iterator[None]:
    """Each name takes the first side where it covers no point. It is left out where it would touch another name."""
    em, area = 0.85 * pen.em, np.array([pen.width * 0.74, pen.height * 0.64])
    x, y = np.asarray(mark.x), np.asarray(mark.y, dtype=float)
    peers = [each for each in pen.panel.marks if isinstance(each, Line | Points) and each.secondary == mark.secondary]
    lines = [each for each in peers if isinstance(each, Line) and len(each.x) <= _MOST_NAMES]
    ranges = [finite_range(*(each.x for each in peers)), finite_range(*(each.y for each in peers))]
    if None in ranges:
        return
    least, greatest = np.array(ranges).T
    scale = area / np.where(greatest > least, greatest - least, 1)
    if pen.panel.equal_scale:
        scale[:] = scale.min()
    sample = slice(None, None, sum(len(each.x) for each in peers) // _MOST_AVOIDED + 1)
    avoided = (np.concatenate([_coordinates(each, sample) for each in peers]) - least) * scale
    strokes = np.concatenate([np.empty((0, 2)), *(_along((_coordinates(each) - least) * scale) for each in lines)])
    # Along a long line the names are spread out; points come with the most important first.
    named = slice(None, None, len(x) // _MOST_NAMES + 1) if isinstance(mark, Line) else slice(_MOST_NAMES)
    for index, spot in zip(range(len(x))[named], (_coordinates(mark, named) - least) * scale, strict=True):
        yield
        if not np.isfinite(spot).all():
            continue
        text = labels.shorten(name_of(index), pen.width * 0.2, em)
        half = np.array([labels.width(text, em), 1.1 * em]) / 2
        centers = {side: spot + np.array(side) * (half + _GAP) for side in _SIDES}
        free = [side for side, center in centers.items() if _is_free(center, half, area, pen)]
        if not free:
            continue
        covered = {side: _count_under(avoided, centers[side], half) for side in free}
        side = min(free, key=lambda side: (covered[side], _count_under(strokes, centers[side], half)))
        if covered[side] and (half[0] > 2.5 * em or len(x) > _MOST_CROWDED):
            continue
        pen.named_places.append((centers[side], half))
        across, up = _SIDES[side]
        beside = {"xytext": np.array(side) * _GAP, "textcoords": "offset points", "ha": across, "va": up}
        axes.annotate(labels.literal(text), (x[index], y[index]), fontsize="small", **beside)
    axes.margins(_MARGIN)


def _count_under(points: np.ndarray, center: np.ndarray, half: np.ndarray) -> int:
    return int((np.abs(points - center) < half + 1.5).all(axis=1).sum())


def _coordinates(mark: Line | Points, part: slice = slice(None)) -> np.ndarray:
    return np.c_[as_numbers(mark.x[part]), as_numbers(mark.y[part])]


def _along(corners: np.ndarray) -> np.ndarray:
    """Points all along a line, so that names keep off it too."""
    return np.linspace(corners[:-1], corners[1:], 40).reshape(-1, 2)


def _is_free(center: np.ndarray, half: np.ndarray, area: np.ndarray, pen: Pen) -> bool:
    stays_off_the_axes = np.all(center - half > -_MARGIN * area) and center[0] + half[0] < (1 + 1.5 * _MARGIN) * area[0]
    if not stays_off_the_axes or not pen.named_places:
        return bool(stays_off_the_axes)
    others, halves = np.array(pen.named_places).transpose(1, 0, 2)
    return not (np.abs(others - center) < halves + half).all(axis=1).any()
