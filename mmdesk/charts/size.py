"""How large a chart is. It imports no Matplotlib, so that a page can be laid out before its charts are drawn."""

import math
from collections.abc import Sequence

from mmdesk.charts import labels
from mmdesk.report import Chart, ChartEdits, Panel, Style
from mmdesk.report.marks import Bars, Diagram, HeatMap, Pie, Points3D, Radar, Surface
from mmdesk.report.style import FULL_WIDTH_CM

POINTS_PER_CM = 72 / 2.54
NARROW_PIE_CM = 10.0
_TALLEST_CM = 22.0


def grid_shape(chart: Chart, edits: ChartEdits) -> tuple[int, int]:
    count = len(chart.panels)
    columns = edits.columns or chart.columns or (count if count <= 2 else 2 if count == 4 else 3 if count <= 12 else 4)
    return math.ceil(count / columns), min(columns, count)


def width_cm(edits: ChartEdits) -> float:
    return edits.width_cm or FULL_WIDTH_CM


def size_cm(chart: Chart, style: Style, edits: ChartEdits) -> tuple[float, float]:
    width = width_cm(edits)
    rows, columns = grid_shape(chart, edits)
    tallest = max(_panel_height(panel, width / columns, rows) for panel in chart.panels)
    if chart.independent:
        headings = rows * max(_legend_rows([panel], width / columns, style, edits) for panel in chart.panels) * 0.45
    else:
        headings = 0.7 * any(mark.label is not None for panel in chart.panels for mark in panel.marks)
    headings += 0.8 * edits.title_inside
    natural = min(_TALLEST_CM, rows * tallest + headings + extra_legend_cm(chart, style, edits))
    return width, edits.height_cm or chart.height_cm or round(natural, 1)


def extra_legend_cm(chart: Chart, style: Style, edits: ChartEdits) -> float:
    """What a legend above or below the panels takes beyond its first row."""
    width = width_cm(edits)
    is_beside_a_pie = [list(map(type, panel.marks)) for panel in chart.panels] == [[Pie]] and width > NARROW_PIE_CM
    if chart.independent or (is_beside_a_pie and edits.legend == "auto"):
        return 0.0
    return max(0, _legend_rows(chart.panels, width, style, edits) - 1) * 1.9 * (edits.font_size or 9.5) / POINTS_PER_CM


def _legend_rows(panels: Sequence[Panel], room_cm: float, style: Style, edits: ChartEdits) -> int:
    names = list({name for panel in panels for name in _legend_names(panel, style)})
    if not names or edits.legend not in ("auto", "top", "bottom"):
        return 0
    width, em = room_cm * POINTS_PER_CM, edits.font_size or 9.5
    widest = max(labels.width(name, em) for name in labels.told_apart(names, 0.38 * width, em))
    return math.ceil(len(names) / max(1, int(width / (min(widest, 0.38 * width) + 4 * em))))


def _legend_names(panel: Panel, style: Style) -> list[str]:
    if any(isinstance(mark, Pie) for mark in panel.marks):
        return [f"{style.say(name)} (00.0%)" for name in panel.x.categories or ()]
    return [style.say(mark.label) for mark in panel.marks if mark.label is not None]


def _panel_height(panel: Panel, width: float, rows: int) -> float:
    kinds = {type(mark) for mark in panel.marks}
    title = 0.5 if panel.title is not None else 0
    if panel.horizontal and panel.x.categories is not None:
        series = 1 if panel.stacked else max(1, sum(isinstance(mark, Bars) for mark in panel.marks))
        count = len(panel.x.categories)
        per_category = max(0.85 if count <= 10 else 0.48, 0.4 * series)
        return min(18.0, max(4.0, 1.8 + count * per_category)) + title
    if HeatMap in kinds:
        return min(13.0, width + 1, max(6.0, 3.2 + 0.8 * len(panel.y.categories or ()))) + title
    if Radar in kinds:
        return min(9.5, width * 0.76) + title
    if kinds & {Surface, Points3D}:
        return min(9.5, width * 0.85) + title
    if Diagram in kinds or panel.equal_scale:
        return min(9.5, width * 0.9) + title
    if Pie in kinds:
        return min(7.0, width * 0.8) + title
    return min(7.5 if rows == 1 else 4.6, 3.2 + 0.3 * width) + title
