"""Line charts and scatter plots."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from mmdesk.core import charts as core
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.methods import Inputs, Rows
from mmdesk.methods.charts.options import Options
from mmdesk.methods.charts.series import (
    MOST_DESCRIBED,
    Drawing,
    Series,
    band_columns,
    drawn_rows,
    extremes_sentence,
    required,
    split,
    value_label,
)
from mmdesk.methods.regression.equations import enough_digits
from mmdesk.report import Axis, Block, Cells, Panel, TableBlock
from mmdesk.report.marks import Band, Line, Mark, Points
from mmdesk.tables.kinds import cell_text


def line(inputs: Inputs, options: Options) -> Drawing:
    rows = drawn_rows(inputs, options, [options.x], keeps_gaps=True)
    columns = list(dict.fromkeys([*options.columns, *options.secondary]))
    x, across = _positions(rows, options.x)
    by_panel = split(rows, options, columns)
    everything = [series for members in by_panel.values() for series in members if len(series.members)]
    has_repeats = any(len(np.unique(x[series.members])) < len(series.members) for series in everything)
    how = options.aggregate or "mean"
    said_how = how if has_repeats or how == "count" else None
    has_two_axes = not options.panel_per_column and set(columns) != set(options.secondary)
    right = set(options.secondary) if has_two_axes else set()
    marks: dict[str | None, list[Mark]] = {title: [] for title in by_panel}
    extremes: list[Message] = []
    drawn = {}
    for series in everything:
        curve = core.aggregate(x[series.members], series.values(rows), how)
        is_right = series.column in right
        if series.column == columns[0] and options.band:
            ends = [replace(series, column=name).values(rows) for name in band_columns(options)]
            low, high = (core.aggregate(x[series.members], end, how).y for end in ends)
            marks[series.panel].append(Band(series.id, curve.x, low, high, secondary=is_right))
        label: Text | None = msg("{name} (right axis)", name=series.label) if is_right else series.label
        marks[series.panel].append(Line(series.id, curve.x, curve.y, label=label, secondary=is_right))
        places = _as_cells(curve.x, across)
        drawn[series.key] = {"x": places, "y": curve.y}
        if len(extremes) < MOST_DESCRIBED and not np.isnan(curve.y).all():
            extremes.append(_extremes(series.name, places, curve.y))
    panels = [
        Panel(
            marks[title],
            across,
            Axis(value_label([series.column for series in members if series.column not in right], said_how)),
            title,
            secondary=Axis(value_label(sorted(right), said_how) if right else ""),
        )
        for title, members in by_panel.items()
    ]
    note = None
    if options.band:
        note = msg("The band runs from “{low}” to “{high}”.", low=options.band[0], high=options.band[1])
    return Drawing(rows.n, panels, drawn, sentences(*extremes), note)


def scatter(inputs: Inputs, options: Options) -> Drawing:
    x_name = required(options, "x")
    rows = drawn_rows(inputs, options, [x_name, options.size, options.color])
    is_dated = inputs.table[x_name].kind == "date"
    if is_dated and options.trend:
        raise InputError(msg("A trend line needs numbers on the x axis, not dates."), "trend")
    x = np.asarray(rows.cells(x_name)) if is_dated else rows.numbers(x_name)
    names = rows.names(options.label) if options.label else None
    by_panel = split(rows, options, options.columns)
    names_trends = sum(map(len, by_panel.values())) <= MOST_DESCRIBED and len(by_panel) == 1
    sizes = rows.numbers(options.size) if options.size else None
    colors = rows.numbers(options.color) if options.color else None
    color_limits = None if colors is None else (colors.min(), colors.max())
    panels, drawn, trends = [], {}, []
    for title, members in by_panel.items():
        marks: list[Mark] = []
        for series in _filled(members, rows):
            across, up = x[series.members], series.values(rows)
            points = Points(
                series.id,
                across,
                up,
                label=series.label,
                names=names.pick(series.members) if names else None,
                sizes=None if sizes is None else sizes[series.members],
                size_label=options.size or "",
                colors=None if colors is None else colors[series.members],
                color_label=options.color or "",
                limits=color_limits,
            )
            marks.append(points)
            drawn[series.key] = {"x": pa.array(across), "y": up}
            if not is_dated and (trend := core.fit_trend(across, up)):
                trends.append((series.name, trend))
                if options.trend:
                    marks.append(_trend_line(series.id, trend, is_named=names_trends))
        panels.append(Panel(marks, Axis(x_name), Axis(value_label([series.column for series in members])), title))
    reading = sentences(
        msg("The chart shows {n} rows against “{x}”.", n=rows.n, x=x_name),
        *(_association(name, x_name, trend) for name, trend in trends[:MOST_DESCRIBED] if trend.n > 2),
    )
    return Drawing(rows.n, panels, drawn, reading, blocks=_trend_table(trends) if options.trend and trends else ())


def _positions(rows: Rows, name: str | None) -> tuple[np.ndarray, Axis]:
    if name is None:
        return rows.row_numbers, Axis(msg("Row"), whole=True)
    if rows.inputs.is_numeric(name):
        x = rows.numbers(name)
        return x, Axis(name, whole=bool(np.all(x == np.round(x))))
    if rows.inputs.table[name].kind == "date":
        return np.asarray(rows.cells(name)), Axis(name)
    levels = rows.levels(name)
    return levels.codes, Axis(name, categories=levels.names)


def _as_cells(positions: np.ndarray, axis: Axis) -> Any:
    return pa.array(positions) if axis.categories is None else pa.array(axis.categories).take(positions)


def _extremes(name: Text, places: Any, y: np.ndarray) -> Message:
    highest, lowest = ((cell_text(places[int(at)].as_py()), y[at]) for at in (np.nanargmax(y), np.nanargmin(y)))
    return extremes_sentence(name, highest, lowest)


def _filled(members: list[Series], rows: Rows) -> list[Series]:
    trimmed = [replace(series, members=series.members[~np.isnan(series.values(rows))]) for series in members]
    return [series for series in trimmed if len(series.members)]


def _equation(trend: core.Trend) -> str:
    """With more digits where x lies far from 0, as years do."""
    digits = enough_digits(np.array([trend.slope, trend.intercept]), lambda line: np.polyval(line, trend.ends))
    sign = "-" if trend.intercept < 0 else "+"
    return f"y = {trend.slope:.{digits}g}x {sign} {abs(trend.intercept):.{digits}g}".replace("-", "−")


def _trend_line(series_id: str, trend: core.Trend, *, is_named: bool) -> Line:
    ends = np.array(trend.ends)
    label = _equation(trend) + ("" if trend.r_squared is None else f", R² = {trend.r_squared:.3f}")
    return Line(series_id, ends, trend.intercept + trend.slope * ends, markers=False, label=label if is_named else None)


def _association(name: Text, x_name: str, trend: core.Trend) -> Message | None:
    if trend.r_squared is None:
        return None
    r = np.sign(trend.slope) * trend.r_squared**0.5
    return msg("For “{name}” the correlation with “{x}” is {r}.", name=name, x=x_name, r=r)


def _trend_table(trends: list[tuple[Text, core.Trend]]) -> list[Block]:
    cells = [
        Cells(msg("Series", "chart"), [name for name, _ in trends]),
        Cells(msg("Equation"), [_equation(trend) for _, trend in trends]),
        Cells("R²", [trend.r_squared for _, trend in trends]),
        Cells("n", [trend.n for _, trend in trends]),
    ]
    return [TableBlock("trends", msg("Trend lines"), cells)]
