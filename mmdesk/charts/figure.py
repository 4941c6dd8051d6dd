"""A chart description as a Matplotlib figure of an exact size."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from mmdesk.charts import category_marks, field_marks, labels, xy_marks
from mmdesk.charts.axes import dress, dress_secondary
from mmdesk.charts.diagram import draw_diagram
from mmdesk.charts.legend import add_legends
from mmdesk.charts.palette import THEMES, palette_slots
from mmdesk.charts.pen import Pen
from mmdesk.charts.size import POINTS_PER_CM, extra_legend_cm, grid_shape, size_cm
from mmdesk.charts.themes import settings
from mmdesk.report import Chart, ChartEdits, Style, marks

NO_EDITS = ChartEdits()
_DRAW: dict[type[marks.Mark], Callable[[Any, Any, Pen], None]] = {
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
    marks.Radar: category_marks.draw_radar,
    marks.Pie: category_marks.draw_pie,
    marks.HeatMap: field_marks.draw_heat_map,
    marks.Contour: field_marks.draw_contour,
    marks.Surface: field_marks.draw_surface,
    marks.Diagram: draw_diagram,
}
_PROJECTIONS = {marks.Radar: "polar", marks.Surface: "3d"}


class ThemedFigure(Figure):
    """Matplotlib reads its global settings while drawing, so the figure carries its own and applies them then."""

    settings: dict[Any, Any]

    def draw(self, renderer: Any) -> None:
        with matplotlib.rc_context(self.settings), warnings.catch_warnings():
            # A size too small for the labels still draws, and the user sees why in the preview.
            warnings.filterwarnings("ignore", "constrained_layout not applied")
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(self.settings):
            super().savefig(*arguments, **options)


def draw_chart(chart: Chart, style: Style, edits: ChartEdits = NO_EDITS, dpi: float = 100) -> ThemedFigure:
    theme = THEMES[style.theme]
    width, height = (side * POINTS_PER_CM for side in size_cm(chart, edits))
    rows, columns = grid_shape(chart)
    plotted = max(height / 2, height - extra_legend_cm(chart, edits) * POINTS_PER_CM)
    sharing_row = columns if chart.share_y and not chart.independent else 1
    chosen = settings(theme, edits)
    with matplotlib.rc_context(chosen):
        figure = ThemedFigure(figsize=(width / 72, height / 72), dpi=dpi, layout="constrained", facecolor="white")
        figure.settings = chosen
        shared_slots = palette_slots(chart.panels)
        drawn: list[tuple[Any, Pen]] = []
        for index, panel in enumerate(chart.panels):
            slots = palette_slots([panel]) if chart.independent else shared_slots
            pen = Pen(style, theme, edits, slots, panel, width / columns, plotted / rows, sharing_row=sharing_row)
            first = drawn[0][0] if drawn else None
            sharing = {"sharex": first if chart.share_x else None, "sharey": first if chart.share_y else None}
            projection = _PROJECTIONS.get(type(panel.marks[0])) if panel.marks else None
            axes = figure.add_subplot(
                rows, columns, index + 1, projection=projection, **({} if projection else sharing)
            )
            _draw_marks(axes, pen)
            drawn.append((axes, pen))
        for index, (axes, pen) in enumerate(drawn):
            _frame(axes, pen)
            if chart.share_y and index % columns:
                axes.set_ylabel("")
                axes.tick_params(labelleft=chart.independent or axes.name == "3d")
            if chart.share_x and math.ceil((len(drawn) - index) / columns) > 1:
                axes.set_xlabel("")
                axes.tick_params(labelbottom=chart.independent or axes.name == "3d")
        add_legends(figure, drawn)
        if edits.title_inside:
            figure.suptitle(
                labels.literal(labels.wrap(edits.title or style.say(chart.title), width * 0.8, drawn[0][1].em))
            )
        # Matplotlib would space lines by the Chinese font's metrics, far wider than `labels` allows for.
        for text in figure.findobj(Text):
            text.set_linespacing(labels.LINE_HEIGHT - 0.05)
    return figure


def _draw_marks(axes: Any, pen: Pen) -> None:
    twin = axes.twinx() if any(mark.secondary for mark in pen.panel.marks) else None
    for mark in pen.panel.marks:
        _DRAW[type(mark)](twin if mark.secondary else axes, mark, pen)
    if twin is not None:
        dress_secondary(twin, pen)


def _frame(axes: Any, pen: Pen) -> None:
    first = pen.panel.marks[0] if pen.panel.marks else None
    if isinstance(first, marks.Radar):
        category_marks.frame_radar(axes, pen)
    elif not isinstance(first, marks.Pie | marks.Surface | marks.Diagram):
        dress(axes, pen)
    if pen.panel.title is not None:
        axes.set_title(pen.words(pen.panel.title, pen.width - 5 * pen.em), pad=4)
