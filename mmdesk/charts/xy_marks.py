"""Marks placed by x and y: lines, points, bands, rules, histograms."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import StepPatch

from mmdesk.charts.field_marks import add_color_key, color_range
from mmdesk.charts.pen import MARKERS_AT_ONCE, RASTERIZE_ABOVE, SHAPES_AT_ONCE, Pen
from mmdesk.charts.point_names import name_points
from mmdesk.charts.thinning import PIXEL_COLUMNS, as_numbers, batches, extremes_per_column, finite_range, one_per_cell
from mmdesk.report.marks import Band, Histogram, Labels, Line, Points, Points3D, Rule, Segments

_STROKE_AT_ONCE = 40_000.0
_CORNER_LENGTH = 2.0
"""In points: how much of a line is one piece, and the length that takes as long to paint as a corner."""
_FEW_POINTS = 40
_BUBBLE_AREAS = (10, 160)
_FOR_EQUAL_INK = {"s": 0.89, "D": 0.89, "P": 1.19, "h": 1.1, "p": 1.15} | dict.fromkeys("^v<>", 1.25)
_SHAPES = {"center": ("X", 8.0), "cross": ("x", 4.5), "ring": ("o", 8.5)}


def draw_line(axes: Any, mark: Line, pen: Pen) -> Iterator[None]:
    look = pen.look(mark)
    x, y = np.asarray(mark.x), np.asarray(mark.y, dtype=float)
    kept = yield from extremes_per_column(x, y, pen.panel.x)
    dashes = look.dashes if mark.dashed is None else "--" if mark.dashed else "-"
    has_markers = len(x) <= _FEW_POINTS if mark.markers is None else mark.markers
    # Dashes blur on a long, jagged line, so a few markers tell it from the others.
    is_dense = len(kept) >= PIXEL_COLUMNS
    has_peers = sum(isinstance(other, Line) and other.label is not None for other in pen.panel.marks) > 1
    has_few_markers = is_dense and has_peers and mark.markers is None
    stroke: dict[str, Any] = {
        "color": look.color,
        "linestyle": "-" if is_dense else dashes,
        "linewidth": pen.theme.line_width * (1 if len(x) < 500 else 0.6),
        "marker": look.marker if has_markers else None,
        "drawstyle": "steps-post" if mark.steps else "default",
    }
    for piece in _pieces_of_line(x, y, kept, pen):
        axes.plot(x[piece], y[piece], **stroke)
        yield
    if has_few_markers:
        stroke |= {"marker": look.marker, "markeredgecolor": "white", "markeredgewidth": 0.4}
        marked = kept[:: len(kept) // 12]
        axes.plot(x[marked], y[marked], **stroke | {"linestyle": "none"})
    padded = np.pad(np.isnan(y), 1, constant_values=True)
    alone = padded[:-2] & ~padded[1:-1] & padded[2:]
    if not has_markers and alone.any():
        yield from _plot_markers(axes, x[alone], y[alone], marker=".", color=look.color, markersize=2.5)
    if pen.edits.value_labels:
        yield from name_points(axes, mark, lambda index: pen.number(y[index]), pen)
    pen.enter(mark, Line2D([], [], **stroke))


def draw_points(axes: Any, mark: Points, pen: Pen) -> Iterator[None]:
    look = pen.look(mark)
    x, y = np.asarray(mark.x), np.asarray(mark.y, dtype=float)
    total = sum(len(other.x) for other in pen.panel.marks if isinstance(other, Points))
    marker, diameter = marker_of(mark, total, pen)
    fill: Any = "none" if mark.shape == "ring" else "full"
    kept = yield from one_per_cell(x, y, pen.panel.x, pen.value_axis(mark))
    if mark.sizes is None and mark.colors is None:
        yield from _plot_markers(
            axes,
            x[kept],
            y[kept],
            marker=marker,
            markersize=diameter,
            color=look.color,
            markeredgewidth=0 if mark.shape == "auto" else 0.8,
            markeredgecolor="white" if mark.shape == "center" else look.color,
            fillstyle=fill,
            alpha=0.85 if total < 1_000 or mark.shape == "center" else 0.5,
            rasterized=total > RASTERIZE_ABOVE and mark.shape != "center",
        )
    else:
        yield from _draw_keyed_points(axes, mark, kept, diameter, pen)
    if (names := mark.names) is not None and pen.edits.value_labels is not False:
        yield from name_points(axes, mark, lambda index: pen.style.say(names[index]), pen)
    elif pen.edits.value_labels:
        yield from name_points(axes, mark, lambda index: pen.number(y[index]), pen)
    pen.enter(mark, Line2D([], [], linestyle="none", marker=marker, color=look.color, markersize=5, fillstyle=fill))


def draw_labels(axes: Any, mark: Labels, pen: Pen) -> None:
    places = np.column_stack([mark.y, mark.x] if pen.panel.horizontal else [mark.x, mark.y])
    beside: dict[str, Any] = (
        {"xytext": (3, 0), "va": "center"}
        if pen.panel.horizontal
        else {"xytext": (0, 2), "ha": "center", "va": "bottom"}
    )
    for place, text in zip(places, mark.texts, strict=True):
        axes.annotate(pen.words(text), place, textcoords="offset points", **beside)
    axes.update_datalim(places)
    axes.margins(**{"x" if pen.panel.horizontal else "y": 0.12})


def draw_band(axes: Any, mark: Band, pen: Pen) -> Iterator[None]:
    x, low, high = np.asarray(mark.x), np.asarray(mark.low, dtype=float), np.asarray(mark.high, dtype=float)
    lows = yield from extremes_per_column(x, low, pen.panel.x)
    highs = yield from extremes_per_column(x, high, pen.panel.x)
    paint = {"color": pen.look(mark).color, "alpha": 0.2, "linewidth": 0}
    for piece in _pieces_of_line(x, high, np.union1d(lows, highs), pen):
        pen.enter(mark, axes.fill_between(x[piece], low[piece], high[piece], **paint))
        yield


def draw_histogram(axes: Any, mark: Histogram, pen: Pen) -> None:
    look = pen.look(mark)
    edges, heights = np.asarray(mark.edges, dtype=float), np.asarray(mark.heights, dtype=float)
    overlaid = sum(isinstance(other, Histogram) for other in pen.panel.marks) > 1
    fill = to_rgba(look.color, 0.35 if overlaid or mark.tone == "muted" else 0.85)
    outline = look.color if overlaid else "none"
    patch = StepPatch(heights, edges, fill=True, facecolor=fill, edgecolor=outline, hatch=look.hatch, linewidth=0.8)
    # Not `stairs`, which takes each step for a curve in finding its extent.
    axes.add_artist(patch)
    patch.sticky_edges.y.append(0)
    axes.update_datalim(patch.get_path().vertices)
    axes.autoscale_view()
    if not overlaid and len(heights) <= 60:
        axes.vlines(edges[1:-1], 0, np.minimum(heights[:-1], heights[1:]), color="white", linewidth=0.5)
    pen.enter(mark, patch)


def draw_rule(axes: Any, mark: Rule, pen: Pen) -> None:
    is_upright = (mark.axis == "x") != pen.panel.horizontal
    draw = axes.axvline if is_upright else axes.axhline
    pen.enter(mark, draw(mark.value, color=pen.look(mark).color, linestyle="--", linewidth=0.9))


def draw_segments(axes: Any, mark: Segments, pen: Pen) -> Iterator[None]:
    paths = np.asarray(mark.paths, dtype=float)
    color = pen.look(mark).color
    turned = paths[..., ::-1] if pen.panel.horizontal else paths
    is_rasterized = len(paths) > RASTERIZE_ABOVE
    for batch in batches(len(paths), SHAPES_AT_ONCE):
        axes.add_collection(LineCollection(list(turned[batch]), colors=color, linewidths=1, rasterized=is_rasterized))
        yield
    axes.autoscale_view()
    pen.enter(mark, Line2D([], [], color=color))


def marker_of(mark: Points | Points3D, count: int, pen: Pen) -> tuple[str, float]:
    """Its shape and diameter. The more points a panel holds, the smaller they are."""
    diameter = float(np.interp(np.log10(max(count, 1)), [2, 3, 4.5], [4.8, 3.2, 1.6]))
    marker = pen.look(mark).marker
    return _SHAPES.get(mark.shape, (marker, diameter * _FOR_EQUAL_INK.get(marker, 1)))


def _pieces_of_line(x: np.ndarray, y: np.ndarray, kept: np.ndarray, pen: Pen) -> list[np.ndarray]:
    """Runs of the kept positions that join up. A line takes as long to paint as its stroke is long."""
    starts = np.arange(0, len(kept) - 1, len(kept) // 500 + 1)
    sampled_segments = kept[np.array([starts, starts + 1])]
    mean_length = _CORNER_LENGTH
    for values, room in ((x, pen.width), (y, pen.height)):
        ends = as_numbers(values[sampled_segments])
        low, high = finite_range(ends) or (0, 1)
        total = np.nansum(np.abs(np.diff(ends.clip(low, high), axis=0)))
        mean_length += total / max(len(starts), 1) / (high - low or 1) * room
    runs = batches(len(kept) - 1, math.ceil(_STROKE_AT_ONCE / mean_length))
    return [kept[run.start : run.stop + 1] for run in runs]


def _plot_markers(axes: Any, x: np.ndarray, y: np.ndarray, **look: Any) -> Iterator[None]:
    for batch in batches(len(x), MARKERS_AT_ONCE):
        axes.plot(x[batch], y[batch], linestyle="none", **look)
        yield


def _draw_keyed_points(axes: Any, mark: Points, kept: np.ndarray, diameter: float, pen: Pen) -> Iterator[None]:
    look = pen.look(mark)
    peers = [other for other in pen.panel.marks if isinstance(other, Points)]
    colored = [other for other in peers if other.colors is not None]
    paint: dict[str, Any] = {
        "marker": look.marker,
        "alpha": 0.85,
        "edgecolors": "#555555",
        "linewidths": 0.3 if len(kept) < 1_000 else 0,
        "rasterized": len(kept) > RASTERIZE_ABOVE,
    }
    by_point = {"x": np.asarray(mark.x)[kept], "y": np.asarray(mark.y)[kept]}
    if mark.colors is None:
        paint["color"] = look.color
    else:
        by_point["c"] = np.asarray(mark.colors)[kept]
        low, high = color_range(finite_range(*(other.colors for other in colored)) or (), mark.limits, pen)
        paint |= {"cmap": pen.theme.sequential, "vmin": low, "vmax": high}
    if mark.sizes is None:
        paint["s"] = diameter**2
    else:
        span = finite_range(*(other.sizes for other in peers if other.sizes is not None)) or (0, 1)
        by_point["s"] = np.interp(np.asarray(mark.sizes)[kept], span, _BUBBLE_AREAS)
        if mark is peers[-1]:
            _enter_sizes(mark, span, pen)
    for batch in batches(len(kept), SHAPES_AT_ONCE):
        yield
        dots = axes.scatter(**{name: values[batch] for name, values in by_point.items()}, **paint)
    if colored and mark is colored[0]:
        add_color_key(axes, dots, mark.color_label, pen)


def _enter_sizes(mark: Points, span: tuple[float, float], pen: Pen) -> None:
    """The smallest and the largest bubble stand in the legend."""
    for size in np.unique(span):
        handle = Line2D([], [], linestyle="none", marker="o", color="gray", fillstyle="none")
        handle.set_markersize(np.interp(size, span, _BUBBLE_AREAS) ** 0.5)
        pen.legend[f"{pen.style.say(mark.size_label)} = {pen.number(size)}"] = handle
