"""Marks that color an area by value: heat maps and contours."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator
from matplotlib.tri import Triangulation

from mmdesk.charts import labels
from mmdesk.charts.cell_image import CellImage
from mmdesk.charts.palette import INK
from mmdesk.charts.pen import Pen
from mmdesk.charts.thinning import finite_range
from mmdesk.i18n import Text, format_number
from mmdesk.report.marks import Contour, HeatMap

_ANNOTATED_SIDE = 15
_FINEST_GRID = 400


def draw_heat_map(axes: Any, mark: HeatMap, pen: Pen) -> Iterator[None]:
    matrix = np.asarray(mark.matrix, dtype=float)
    image = CellImage(axes, matrix, **color_scale(matrix, mark.limits, pen))
    axes.add_image(image)
    yield
    if mark.has_key:
        add_color_key(axes, image, mark.color_label, pen)
        yield
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    wanted = mark.annotate if pen.edits.value_labels is None else pen.edits.value_labels
    if wanted or (wanted is None and max(matrix.shape) <= _ANNOTATED_SIDE):
        yield from _annotate(axes, image, matrix, pen)


def draw_contour(axes: Any, mark: Contour, pen: Pen) -> Iterator[None]:
    mark = _no_finer_than_print(mark)
    z = np.asarray(mark.z, dtype=float)
    fill, outline = (axes.contourf, axes.contour) if z.ndim == 2 else (axes.tricontourf, axes.tricontour)
    ground = (mark.x, mark.y) if z.ndim == 2 else (triangles(mark),)
    is_cut = (pen.key_axis.low, pen.key_axis.high) != (None, None)
    bands = {"levels": _levels(z, mark.limits, pen), "extend": "both" if is_cut else "neither"}
    filled = fill(*ground, z, **bands, **color_scale(z, mark.limits, pen))
    yield
    if len(filled.levels) > 2 and np.nanmax(z) > np.nanmin(z):
        outline(*ground, z, levels=filled.levels, colors=INK, linewidths=0.3, alpha=0.6)
        yield
    add_color_key(axes, filled, mark.color_label, pen)


def add_color_key(axes: Any, painted: Any, label: Text, pen: Pen) -> None:
    key = axes.figure.colorbar(painted, ax=axes, fraction=0.05, pad=0.02, aspect=28)
    key.outline.set_linewidth(0.4)
    key.ax.tick_params(labelsize="small", length=2)
    key.set_label(pen.words(pen.key_axis.label or label, pen.height * 0.6))


def triangles(mark: Contour) -> Triangulation:
    """Made as the points lie on the page: axes in different units would otherwise give slivers."""
    x, y = np.asarray(mark.x, dtype=float), np.asarray(mark.y, dtype=float)
    return Triangulation(x, y, Triangulation((x - x.min()) / np.ptp(x), (y - y.min()) / np.ptp(y)).triangles)


def _no_finer_than_print(mark: Contour) -> Contour:
    z = np.asarray(mark.z, dtype=float)
    if z.ndim == 1 or max(z.shape) <= _FINEST_GRID:
        return mark
    rows, columns = (np.linspace(0, side - 1, min(side, _FINEST_GRID)).round().astype(int) for side in z.shape)
    return replace(mark, x=np.asarray(mark.x)[columns], y=np.asarray(mark.y)[rows], z=z[np.ix_(rows, columns)])


def _levels(z: np.ndarray, limits: tuple[float, float] | None, pen: Pen) -> Any:
    low, high = color_range(z, limits, pen)
    if high - low <= 1e-12 * abs(high):
        return np.array([low - 0.5, high + 0.5])
    return MaxNLocator(14, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)


def color_range(values: Any, limits: tuple[float, float] | None, pen: Pen) -> tuple[float, float]:
    low, high = limits or finite_range(values) or (0, 1)
    key = pen.key_axis
    edited = low if key.low is None else key.low, high if key.high is None else key.high
    return edited if edited[0] < edited[1] else (low, high)


def color_scale(values: Any, limits: tuple[float, float] | None, pen: Pen) -> dict[str, Any]:
    low, high = color_range(values, limits, pen)
    if low < 0 < high:
        reach = max(-low, high)
        return {"cmap": pen.theme.diverging, "vmin": -reach, "vmax": reach}
    return {"cmap": pen.theme.sequential, "vmin": low, "vmax": high}


def _annotate(axes: Any, image: Any, cells: np.ndarray, pen: Pen) -> Iterator[None]:
    rows, columns = cells.shape
    if 0.6 * pen.height / rows < labels.SMALLEST_LEGIBLE:
        return
    matrix = np.ma.masked_invalid(cells)
    values = matrix.compressed()
    if not len(values):
        return
    largest = np.abs(values).max()
    decimals = 0 if np.all(values == np.round(values)) or largest >= 100 else 1 if largest >= 10 else 2
    widest = max(labels.width(f"{value:.{decimals}f}", pen.em / pen.font_size) for value in (values.min(), largest))
    size = min(0.9 * pen.font_size, 0.55 * pen.width / columns / widest, 0.6 * pen.height / rows)
    if size < labels.SMALLEST_LEGIBLE:
        return
    darkness = 1 - image.to_rgba(matrix)[..., :3] @ [0.299, 0.587, 0.114]
    for row, column in np.argwhere(~np.ma.getmaskarray(matrix)):
        value = matrix[row, column]
        text = format_number(value if largest < 0.01 else round(value, decimals), decimals).replace("-", "−")
        ink = "white" if darkness[row, column] > 0.5 else INK
        axes.text(column, row, text, ha="center", va="center", size=size, color=ink, in_layout=False)
        yield
