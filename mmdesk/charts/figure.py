"""A chart description as a Matplotlib figure of an exact size."""

import math
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from mmdesk.charts import category_marks, field_marks, labels, painting, round_marks, space_marks, xy_marks
from mmdesk.charts.axes import dress, dress_secondary, finish_ticks
from mmdesk.charts.diagram import draw_diagram
from mmdesk.charts.layout import lay_out
from mmdesk.charts.legend import add_legends
from mmdesk.charts.palette import THEMES, slots_by_panel
from mmdesk.charts.pen import Pen
from mmdesk.charts.size import POINTS_PER_CM, extra_legend_cm, grid_shape, size_cm
from mmdesk.charts.themes import settings
from mmdesk.charts.zoom import Zoom, impose
from mmdesk.report import Chart, ChartEdits, Panel, Style, marks

NO_EDITS = ChartEdits()
_NO_ZOOM: Zoom = {}
_LAYOUT_DPI = 144
_STEP_SECONDS = 0.003
# Those that may have much to draw are generators, which pause as they go.
_DRAW: dict[type[marks.Mark], Callable[[Any, Any, Pen], Iterator[None] | None]] = {
    marks.Line: xy_marks.draw_line,
    marks.Points: xy_marks.draw_points,
    marks.Labels: xy_marks.draw_labels,
    marks.Band: xy_marks.draw_band,
    marks.Histogram: xy_marks.draw_histogram,
    marks.Rule: xy_marks.draw_rule,
    marks.Segments: xy_marks.draw_segments,
    marks.Bars: category_marks.draw_bars,
    marks.Ranges: category_marks.draw_ranges,
    marks.Boxes: category_marks.draw_boxes,
    marks.Radar: round_marks.draw_radar,
    marks.Pie: round_marks.draw_pie,
    marks.HeatMap: field_marks.draw_heat_map,
    marks.Contour: field_marks.draw_contour,
    marks.Surface: space_marks.draw_surface,
    marks.Points3D: space_marks.draw_points_3d,
    marks.Diagram: draw_diagram,
}
_PROJECTIONS = {marks.Radar: "polar", marks.Surface: "3d", marks.Points3D: "3d"}


class ThemedFigure(Figure):
    """Matplotlib reads its global settings while drawing, so the figure carries its own and applies them then."""

    settings: dict[Any, Any]

    @contextmanager
    def themed(self) -> Iterator[None]:
        with matplotlib.rc_context(self.settings), warnings.catch_warnings():
            # A size too small for the labels still draws, and the user sees why in the preview.
            warnings.filterwarnings("ignore", "constrained_layout not applied")
            yield

    def draw(self, renderer: Any) -> None:
        with self.themed():
            super().draw(renderer)

    def in_steps(self, work: Iterator[None]) -> Iterator[None]:
        """Does the work under its settings, and puts them back for a pause every few milliseconds."""
        is_unfinished = True
        while is_unfinished:
            with self.themed():
                end = time.perf_counter() + _STEP_SECONDS
                is_unfinished = any(time.perf_counter() > end for _ in work)
            yield

    def paint_steps(self) -> Iterator[None]:
        """Draws on its canvas as `draw` does."""
        return self.in_steps(painting.paint(self))

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with self.themed():
            super().savefig(*arguments, **options)


def draw_chart(chart: Chart, style: Style, edits: ChartEdits = NO_EDITS, dpi: float = 100) -> ThemedFigure:
    return deque(drawing_steps(chart, style, edits, dpi), maxlen=1)[0]


def drawing_steps(
    chart: Chart, style: Style, edits: ChartEdits, dpi: float, zoom: Zoom = _NO_ZOOM
) -> Iterator[ThemedFigure]:
    """The figure after each short piece of work, between which a window can attend to its user.

    It is laid out once, always at one resolution, so the preview and every format have the same layout.
    """
    chosen = settings(THEMES[style.theme], edits)
    with matplotlib.rc_context(chosen):
        width, height = size_cm(chart, style, edits)
        figure = ThemedFigure(figsize=(width / 2.54, height / 2.54), dpi=dpi, layout="constrained", facecolor="white")
    figure.settings = chosen
    FigureCanvasAgg(figure)  # Its renderer remembers what it has measured.
    figure.set_dpi(_LAYOUT_DPI)
    for _ in figure.in_steps(_compose(figure, chart, _pens(chart, style, edits, zoom))):
        yield figure
    with figure.themed():
        impose(figure, zoom)
        figure.set_layout_engine("none")
        figure.set_dpi(dpi)
    yield figure


def _pens(chart: Chart, style: Style, edits: ChartEdits, zoom: Zoom) -> list[Pen]:
    width, height = (side * POINTS_PER_CM for side in size_cm(chart, style, edits))
    rows, columns = grid_shape(chart, edits)
    plotted = max(height / 2, height - extra_legend_cm(chart, style, edits) * POINTS_PER_CM)

    def shown(index: int) -> Panel:
        panel = edits.applied_to(chart.panels[index])
        panel = replace(panel, title=edits.panel_titles.get(str(index)) or panel.title)
        return zoom[index].applied_to(panel) if index in zoom else panel

    return [
        Pen(
            style,
            THEMES[style.theme],
            edits,
            slots,
            shown(index),
            width / columns,
            plotted / rows,
            sharing_row=columns if chart.share_y and not chart.independent else 1,
            shares_legend=len(chart.panels) > 1 and not chart.independent,
        )
        for index, slots in enumerate(slots_by_panel(chart))
    ]


def _compose(figure: Any, chart: Chart, pens: list[Pen]) -> Iterator[None]:
    edits = pens[0].edits
    rows, columns = grid_shape(chart, edits)
    drawn: list[tuple[Any, Pen]] = []
    for index, pen in enumerate(pens):
        first = drawn[0][0] if drawn else None
        sharing = {"sharex": first if chart.share_x else None, "sharey": first if chart.share_y else None}
        projection = _PROJECTIONS.get(type(pen.panel.marks[0])) if pen.panel.marks else None
        axes = figure.add_subplot(rows, columns, index + 1, projection=projection, **({} if projection else sharing))
        yield from _draw_marks(axes, pen)
        drawn.append((axes, pen))
    for index, (axes, pen) in enumerate(drawn):
        yield from _frame(axes, pen)
        is_bare = not chart.independent and axes.name == "rectilinear"
        if is_bare and chart.share_y and index % columns:
            axes.set_ylabel("")
            axes.tick_params(labelleft=False)
        if is_bare and chart.share_x and math.ceil((len(drawn) - index) / columns) > 1:
            axes.set_xlabel("")
            axes.tick_params(labelbottom=False)
        yield
    if chart.share_x and not chart.independent and columns > 2:
        _label_once(figure, drawn)
    add_legends(figure, drawn, independent=chart.independent)
    yield
    if edits.title_inside:
        figure.suptitle(pens[0].words(edits.title or chart.title, 0.8 * pens[0].width * columns, 3))
    for axes in figure.axes:
        yield from finish_ticks(axes)
    yield from _space_lines(figure)
    yield from lay_out(figure, drawn)


def _space_lines(figure: Any) -> Iterator[None]:
    parts = [part for axes in figure.axes for part in axes.get_children()]
    for part in (*parts, *figure.texts, *figure.legends):
        for text in part.findobj(Text):
            text.set_linespacing(labels.LINE_SPACING)
        yield  # Finding the texts of an axis makes its ticks, which is slow.


def _label_once(figure: Any, drawn: list[tuple[Any, Pen]]) -> None:
    """Under narrow panels their common label is written once, unless the legend stands there."""
    pen = drawn[0][1]
    names = {pen.style.say(each.panel.shown_axes[0].label) for _, each in drawn}
    is_flat = all(axes.name == "rectilinear" for axes, _ in drawn)
    if is_flat and len(names) == 1 and all(names) and pen.edits.legend != "bottom" and not pen.edits.title_inside:
        for axes, _ in drawn:
            axes.set_xlabel("")
        figure.supxlabel(pen.words(names.pop(), 0.9 * figure.get_figwidth() * 72), size="medium")


def _draw_marks(axes: Any, pen: Pen) -> Iterator[None]:
    twin = axes.twinx() if any(mark.secondary for mark in pen.panel.marks) else None
    for mark in pen.panel.marks:
        yield
        yield from _DRAW[type(mark)](twin if mark.secondary else axes, mark, pen) or ()
    yield
    if twin is not None:
        yield from dress_secondary(twin, pen)


def _frame(axes: Any, pen: Pen) -> Iterator[None]:
    first = pen.panel.marks[0] if pen.panel.marks else None
    if isinstance(first, marks.Radar):
        round_marks.frame_radar(axes, pen)
    elif axes.name == "3d":
        space_marks.frame_space(axes, pen)
    elif not isinstance(first, marks.Pie | marks.Diagram):
        yield from dress(axes, pen)
    if pen.panel.title is not None:
        margin = 5 / pen.sharing_row if axes.name == "rectilinear" and axes.get_frame_on() else 1
        axes.set_title(pen.words(pen.panel.title, pen.width - margin * pen.em), pad=4)
