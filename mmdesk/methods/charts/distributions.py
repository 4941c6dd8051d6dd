"""Histograms, box plots and violin plots."""

from dataclasses import replace

import numpy as np

from mmdesk.core import charts as core
from mmdesk.core import statistics
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import Inputs, Rows
from mmdesk.methods.charts.categories import has_long_names
from mmdesk.methods.charts.options import Options
from mmdesk.methods.charts.series import COUNT, MOST_DESCRIBED, Drawing, Series, drawn_rows, split, value_label
from mmdesk.report import Axis, Panel
from mmdesk.report.marks import Box, Boxes, Histogram, Line, Mark

_MOST_BOXES = 500


def histogram(inputs: Inputs, options: Options) -> Drawing:
    rows = drawn_rows(inputs, options, [])
    by_panel = split(rows, options, options.columns)
    panels, drawn = [], {}
    for title, members in by_panel.items():
        # Series that are compared share their bins.
        columns = list(dict.fromkeys(series.column for series in members if series.column))
        pooled = rows.matrix(columns).ravel()
        edges = statistics.bin_edges(pooled[~np.isnan(pooled)], options.bins)
        marks: list[Mark] = []
        for series in members:
            if not len(values := _filled(series, rows)):
                continue
            heights = np.histogram(values, edges, density=options.density)[0]
            marks.append(Histogram(series.id, edges, heights, label=series.label))
            drawn[series.key] = {"x": (edges[:-1] + edges[1:]) / 2, "y": heights, "edges": edges}
            if options.density and (curve := core.density_curve(values, reach=2)) is not None:
                line = Line(series.id, curve[:, 0], curve[:, 1], markers=False)
                marks.append(line if series.label else replace(line, tone="strong"))
        up = Axis(msg("Probability density")) if options.density else Axis(COUNT, whole=True)
        panels.append(Panel(marks, Axis(value_label(columns)), up, title))
    note = msg("The curve is a Gaussian kernel density with Scott's bandwidth.") if options.density else None
    return Drawing(rows.n, panels, drawn, _reading(by_panel, rows), note)


def boxes(inputs: Inputs, options: Options) -> Drawing:
    rows = drawn_rows(inputs, options, [])
    by_panel = split(rows, options, options.columns, most=_MOST_BOXES)
    panels, drawn = [], {}
    for title, members in by_panel.items():
        columns = list(dict.fromkeys(series.column or "" for series in members))
        groups = list(dict.fromkeys(series.group for series in members))
        made = [_box(_filled(series, rows), options) for series in members]
        if len(columns) == 1 and options.group:
            names, marks = [group or "" for group in groups], [Boxes("values", made)]
        else:
            names = columns
            marks = [
                Boxes(group or "values", made[place :: len(groups)], label=group) for place, group in enumerate(groups)
            ]
        for series, box in zip(members, made, strict=True):
            if box is not None:
                five = [box.low, box.q1, box.median, box.q3, box.high]
                drawn[series.key] = {"x": ["low", "q1", "median", "q3", "high"], "y": five, "points": box.points}
        is_lone = len(members) == 1 and not options.group
        across = Axis((options.group or "") if len(columns) == 1 else "", categories=[""] if is_lone else names)
        horizontal = not is_lone and has_long_names(names)
        panels.append(Panel(marks, across, Axis(value_label(columns)), title, horizontal=horizontal))
    note = msg("A box spans the quartiles. Whiskers reach the farthest values within 1.5 times its length.")
    return Drawing(rows.n, panels, drawn, _reading(by_panel, rows), note)


def _filled(series: Series, rows: Rows) -> np.ndarray:
    values = series.values(rows)
    return values[~np.isnan(values)]


def _box(values: np.ndarray, options: Options) -> Box | None:
    if not len(values):
        return None
    box = replace(Box.of(values), outline=core.density_curve(values) if options.type == "violin" else None)
    return replace(box, points=values) if options.points else box


def _reading(by_panel: dict[str | None, list[Series]], rows: Rows) -> Message:
    filled = [series for members in by_panel.values() for series in members if len(_filled(series, rows))]
    parts = []
    for series in filled[:MOST_DESCRIBED]:
        q1, median, q3 = np.quantile(_filled(series, rows), [0.25, 0.5, 0.75])
        text = msg(
            "“{name}” has the median {median}, and its middle half lies between {q1} and {q3}.",
            name=series.name,
            median=median,
            q1=q1,
            q3=q3,
        )
        parts.append(text)
    return sentences(*parts)
