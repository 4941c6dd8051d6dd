"""Marks on three axes: surfaces and points in space."""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from mmdesk.charts import labels, painting
from mmdesk.charts.axes import room_of, set_range
from mmdesk.charts.field_marks import color_scale, triangles
from mmdesk.charts.palette import MUTED
from mmdesk.charts.pen import MARKERS_AT_ONCE, RASTERIZE_ABOVE, Pen
from mmdesk.charts.thinning import batches
from mmdesk.charts.xy_marks import marker_of
from mmdesk.report.marks import Points3D, Surface

_MOST_STEMS = 120
_FIRST_ZOOM = 1.08
_PATCHES_A_SIDE = 50


def draw_surface(axes: Any, mark: Surface, pen: Pen) -> None:
    z = np.asarray(mark.z, dtype=float)
    paint = {
        "axlim_clip": _has_range(pen),
        "linewidth": 0.1,
        "edgecolor": "#00000040",
        "rasterized": z.size > 2_500,
        **color_scale(z, mark.limits, pen),
    }
    if z.ndim == 2:
        (rows, row_step), (columns, column_step) = map(_in_whole_patches, z.shape)
        ground = np.meshgrid(np.asarray(mark.x)[columns], np.asarray(mark.y)[rows])
        axes.plot_surface(*ground, z[np.ix_(rows, columns)], rstride=row_step, cstride=column_step, **paint)
    else:
        axes.plot_trisurf(triangles(mark), z, **paint)


def draw_points_3d(axes: Any, mark: Points3D, pen: Pen) -> Iterator[None]:
    """Stems down to the floor show the depth, which a flat picture of points alone does not."""
    color = pen.look(mark).color
    peers = [other for other in pen.panel.marks if isinstance(other, Points3D)]
    total = sum(len(other.x) for other in peers)
    marker, diameter = marker_of(mark, total, pen)
    x, y, z = (np.asarray(values, dtype=float) for values in (mark.x, mark.y, mark.z))
    if total <= _MOST_STEMS or (mark.shape != "auto" and len(x) <= _MOST_STEMS):
        heights = np.concatenate([other.z for other in peers])
        floor = np.nanmin(heights) - 0.05 * (np.nanmax(heights) - np.nanmin(heights))
        gaps = np.full(len(x), np.nan)
        stems = (np.c_[x, x, gaps].ravel(), np.c_[y, y, gaps].ravel(), np.c_[np.full(len(x), floor), z, gaps].ravel())
        axes.plot(*stems, color=MUTED, linewidth=0.3, alpha=0.6, zorder=1, axlim_clip=_has_range(pen))
    look: dict[str, Any] = {
        "linestyle": "none",
        "marker": marker,
        "color": color,
        "fillstyle": "none" if mark.shape == "ring" else "full",
        "markeredgecolor": color if mark.shape in ("ring", "cross") else "white",
        "markeredgewidth": 0.3 if mark.shape == "auto" else 0.8,
    }
    drawing = {"markersize": diameter, "rasterized": total > RASTERIZE_ABOVE, "axlim_clip": _has_range(pen)}
    for batch in batches(len(x), MARKERS_AT_ONCE):
        axes.plot(x[batch], y[batch], z[batch], **drawing, **look)
        yield
    pen.enter(mark, Line2D([], [], markersize=6, **look))


def frame_space(axes: Any, pen: Pen) -> None:
    panel, first = pen.panel, pen.panel.marks[0]
    assert isinstance(first, Surface | Points3D)
    axes.view_init(first.elevation, first.azimuth)
    axes.set_box_aspect(None, zoom=_FIRST_ZOOM)
    axes.tick_params(labelsize="small")
    axes.set_facecolor("none")
    axes.set_axis_off()  # Until `fit_space`, so that the layout gives it the whole panel.
    axes.grid(visible=pen.edits.grid is not False)
    side = min(pen.width, pen.height)
    is_large = side > 24 * pen.em
    height = replace(panel.secondary, label=panel.secondary.label or getattr(first, "color_label", ""))
    lines = (axes.xaxis, axes.yaxis, axes.zaxis)
    for line, set_limits, axis in zip(
        lines, (axes.set_xlim, axes.set_ylim, axes.set_zlim), (panel.x, panel.y, height), strict=True
    ):
        line.set_major_locator(MaxNLocator(5 if is_large else 3, steps=[1, 2, 2.5, 5, 10], min_n_ticks=3))
        set_range(set_limits, line, axis)
        line.set_label_text(pen.words(axis.label, side * 0.6), size="medium" if is_large else "small")
        numbers = line.get_major_formatter().format_ticks(line.get_majorticklocs())
        widest = max(labels.width(number, 0.83 * pen.em) for number in numbers)
        line.set_tick_params(pad=0.3 * widest - 5 if line is axes.zaxis else 0.15 * widest - 4)
        line.labelpad = (0.7 if line is axes.zaxis else 0.4) * widest - 9 + 0.3 * pen.em
        line.labelpad += 0.7 * pen.em * line.get_label_text().count("\n")


def fit_space(axes: Any, pen: Pen) -> Iterator[None]:
    """Matplotlib's layout leaves out the labels of three axes, so the cube is shrunk and moved until they fit."""
    figure, zoom = axes.figure, _FIRST_ZOOM
    axes.set_axis_on()
    place = axes.get_position(original=True)
    room = room_of(axes, pen)
    words = yield from _extent_of_words(axes)
    for _ in range(4):
        middle = (room.y0 + room.y1) / 2
        excess = max(words.width / room.width, (middle - words.y0) / (middle - room.y0))
        if excess <= 1.005:
            break
        zoom = max(0.3, zoom / excess**1.3)
        axes.set_box_aspect(None, zoom=zoom)
        words = yield from _extent_of_words(axes)
    axes.set_position(place.translated((room.x0 + room.x1 - words.x0 - words.x1) / 2 / figure.bbox.width, 0))


def _in_whole_patches(count: int) -> tuple[np.ndarray, int]:
    """Grid lines, and how many make a patch. The last is repeated, as Matplotlib is slow with a narrower patch."""
    step = max(1, math.ceil(count / _PATCHES_A_SIDE))
    return np.arange(math.ceil((count - 1) / step) * step + 1).clip(max=count - 1), step


def _has_range(pen: Pen) -> bool:
    return any((axis.low, axis.high) != (None, None) for axis in (pen.panel.x, pen.panel.y, pen.panel.secondary))


def _extent_of_words(axes: Any) -> Generator[None, None, Bbox]:
    """They are placed only while drawing, which is quick without the data."""
    data = [*axes.collections, *axes.lines]
    for artist in data:
        artist.set_visible(False)
    renderer = axes.figure.canvas.get_renderer()
    yield from painting.paint_part(axes, renderer)
    for artist in data:
        artist.set_visible(True)
    return Bbox.union([line.get_tightbbox(renderer) for line in (axes.xaxis, axes.yaxis, axes.zaxis)])
