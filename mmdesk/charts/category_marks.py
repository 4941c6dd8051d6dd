"""Marks with one entry a category: bars, ranges, boxes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from mmdesk.charts import labels
from mmdesk.charts.palette import INK
from mmdesk.charts.pen import RASTERIZE_ABOVE, SHAPES_AT_ONCE, Pen
from mmdesk.charts.thinning import batches
from mmdesk.report.marks import Bars, Box, Boxes, Mark, Ranges

_GROUP_WIDTH = 0.72
_MOST_OUTLINED_BARS = 80
_MOST_BOX_POINTS = 2_000


def draw_bars(axes: Any, mark: Bars, pen: Pen) -> Iterator[None]:
    look = pen.look(mark)
    values = np.asarray(mark.values, dtype=float)
    centers, thickness = _places(mark, len(values), pen)
    if mark.x is not None:
        spacing = np.diff(np.unique(np.asarray(mark.x, dtype=float))).min(initial=np.inf) if len(values) > 1 else 1
        centers, thickness = mark.x + (centers - np.arange(len(values))) * spacing, thickness * spacing
    base = _stack_base(mark, values, pen)
    top = base + np.nan_to_num(values)
    left, right = centers - thickness / 2, centers + thickness / 2
    corners = np.array([_xy(along, up, pen) for along, up in ((left, base), (left, top), (right, top), (right, base))])
    paint = pen.area_paint(look.color, look.hatch)
    if len(values) > _MOST_OUTLINED_BARS:
        paint |= {"facecolor": look.color, "linewidth": 0}
    # Collections, not a patch a bar: 400 bars then draw as fast as four.
    for batch in batches(len(values), SHAPES_AT_ONCE):
        bars = PolyCollection(list(corners.transpose(2, 0, 1)[batch]), **paint)
        (bars.sticky_edges.x if pen.panel.horizontal else bars.sticky_edges.y).append(0)
        axes.add_collection(bars)
        yield
    axes.autoscale_view()
    if mark.errors is not None:
        errors = {"xerr" if pen.panel.horizontal else "yerr": mark.errors}
        axes.errorbar(*_xy(centers, top, pen), fmt="none", ecolor=INK, elinewidth=0.8, capsize=2.5, **errors)
    _label_bars(axes, mark, centers, top, pen)
    pen.enter(mark, Patch(**paint))


def draw_ranges(axes: Any, mark: Ranges, pen: Pen) -> None:
    look = pen.look(mark)
    places, _ = _places(mark, len(mark.center), pen)
    draw = axes.hlines if pen.panel.horizontal else axes.vlines
    draw(places, mark.low, mark.high, color=look.color, linewidth=1.4)
    for end in (mark.low, mark.high):
        axes.plot(*_xy(places, end, pen), "|" if pen.panel.horizontal else "_", color=look.color, markersize=6)
    pen.enter(mark, axes.plot(*_xy(places, mark.center, pen), look.marker, color=look.color)[0])


def draw_boxes(axes: Any, mark: Boxes, pen: Pen) -> None:
    look = pen.look(mark)
    places, thickness = _places(mark, len(mark.boxes), pen)
    paint: dict[str, Any] = {"facecolor": to_rgba(look.color, 0.4), "edgecolor": look.color, "hatch": look.hatch}
    shapes, strokes, points = [], [], []
    for place, box in zip(places, mark.boxes, strict=True):
        if box is None:
            continue
        half = thickness * (0.35 if box.outline is None else 0.05)
        if box.outline is not None:
            heights, density = np.asarray(box.outline).T
            reach = density / density.max() * thickness * 0.5
            shapes.append(_xy(np.r_[place - reach, place + reach[::-1]], np.r_[heights, heights[::-1]], pen))
        sides = [place - half, place - half, place + half, place + half]
        shapes.append(_xy(sides, [box.q1, box.q3, box.q3, box.q1], pen))
        strokes += _whiskers(box, place, half)
        points.append(_box_points(box, place, half))
    if shapes:
        axes.add_collection(PolyCollection([np.column_stack(shape) for shape in shapes], linewidth=0.9, **paint))
        along, values = np.hstack(points)
        axes.plot(*_xy(along, values, pen), "o", color=look.color, markersize=2.6, fillstyle="none", mew=0.6)
        along, values = np.array(strokes).T
        axes.plot(*_xy(along, values, pen), color=INK, linewidth=0.9)
    pen.enter(mark, Patch(**paint))


def _xy(along: Any, value: Any, pen: Pen) -> tuple[Any, Any]:
    return (value, along) if pen.panel.horizontal else (along, value)


def _peers(mark: Mark, pen: Pen) -> tuple[list[Any], int]:
    peers = [other for other in pen.panel.marks if type(other) is type(mark)]
    return peers, next(index for index, other in enumerate(peers) if other is mark)


def _places(mark: Mark, count: int, pen: Pen) -> tuple[np.ndarray, float]:
    """Where this series stands within each category, and how wide."""
    peers, index = _peers(mark, pen)
    if pen.panel.stacked:
        return np.arange(count, dtype=float), _GROUP_WIDTH
    thickness = _GROUP_WIDTH / len(peers)
    return np.arange(count) + (index - (len(peers) - 1) / 2) * thickness, thickness


def _stack_base(mark: Bars, values: np.ndarray, pen: Pen) -> np.ndarray:
    peers, index = _peers(mark, pen)
    base = np.zeros(len(values))
    for earlier in peers[:index] if pen.panel.stacked else ():
        below = np.nan_to_num(np.asarray(earlier.values, dtype=float))
        base += np.where((below < 0) == (values < 0), below, 0)
    return base


def _label_bars(axes: Any, mark: Bars, centers: np.ndarray, tops: np.ndarray, pen: Pen) -> None:
    panel = pen.panel
    values = np.asarray(mark.values, dtype=float)
    bar_count = len(values) * (1 if panel.stacked else len(_peers(mark, pen)[0]))
    wanted = pen.edits.value_labels
    if wanted is None:
        wanted = bar_count <= 24 and not panel.stacked and mark.errors is None and mark.x is None
    if not wanted or not len(values) or bar_count > RASTERIZE_ABOVE:
        return
    texts = [pen.number(value, percent=panel.y.percent) for value in values]
    needed = pen.em * 0.85 if panel.horizontal else max(labels.width(text, 0.85 * pen.em) for text in texts)
    if needed > ((pen.height - 4 * pen.em) if panel.horizontal else pen.width * 0.8) * _GROUP_WIDTH / bar_count * 1.2:
        return
    for center, top, value, text in zip(centers, tops, values, texts, strict=True):
        if np.isnan(value) or (panel.stacked and abs(value) < 0.08 * np.abs(tops).max()):
            continue
        if panel.stacked:
            backing = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1}
            axes.text(*_xy(center, top - value / 2, pen), text, ha="center", va="center", size="small", bbox=backing)
            continue
        if panel.horizontal:
            across, up = "left" if value >= 0 else "right", "center"
        else:
            across, up = "center", "bottom" if value >= 0 else "top"
        offset = _xy(0, 2 if value >= 0 else -2, pen)
        place = _xy(center, top, pen)
        axes.annotate(text, place, xytext=offset, textcoords="offset points", ha=across, va=up, size="small")
    axes.margins(**{"x": 0.12} if panel.horizontal else {"y": 0.1})


def _whiskers(box: Box, place: float, half: float) -> list[tuple[float, float]]:
    lines = [
        [(place, box.low), (place, box.q1)],
        [(place, box.q3), (place, box.high)],
        [(place - half, box.median), (place + half, box.median)],
        *([(place - half / 2, end), (place + half / 2, end)] for end in (box.low, box.high)),
    ]
    return [point for line in lines for point in (*line, (np.nan, np.nan))]


def _box_points(box: Box, place: float, half: float) -> np.ndarray:
    points = np.sort(box.points)
    if len(points) > _MOST_BOX_POINTS:
        points = points[np.linspace(0, len(points) - 1, _MOST_BOX_POINTS).astype(int)]
    shows_every_value = np.any((points >= box.low) & (points <= box.high))
    jitter = np.random.default_rng(0).uniform(-1, 1, len(points)) * max(half, 0.08) * 0.8 * shows_every_value
    return np.array([place + jitter, points])
