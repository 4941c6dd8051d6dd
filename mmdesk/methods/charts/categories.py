"""Bar charts and pies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mmdesk.charts import labels
from mmdesk.core import charts as core
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.methods import Inputs, Rows
from mmdesk.methods.charts.options import ERROR_BARS, Options
from mmdesk.methods.charts.series import (
    MOST_DESCRIBED,
    Drawing,
    Series,
    band_columns,
    drawn_rows,
    extremes_sentence,
    only_column,
    refuse_negatives,
    required,
    split,
    value_label,
)
from mmdesk.report import Axis, Panel
from mmdesk.report.marks import Bars, Pie
from mmdesk.tables.levels import Levels

MOST_CATEGORIES = 2_000
MOST_SLICES = 8
_AXIS_LENGTH_EMS = 40
_SHORT_NAME_EMS = 5.5


@dataclass(frozen=True)
class _Heights:
    """One series, with an entry for every category."""

    series: Series
    values: np.ndarray
    errors: np.ndarray | None


def has_long_names(names: Sequence[str]) -> bool:
    """Whether they would have to be turned to stand under an axis."""
    widest = max(labels.width(name, 1) for name in names)
    return widest > max(_SHORT_NAME_EMS, _AXIS_LENGTH_EMS / len(names))


def bar(inputs: Inputs, options: Options) -> Drawing:
    rows = drawn_rows(inputs, options, [options.x])
    how = (options.aggregate or "mean") if options.columns else "count"
    _check_bars(rows, options, how)
    levels = rows.levels(options.x) if options.x else Levels(rows.names(None).texts.to_pylist(), np.arange(rows.n))
    by_panel = split(rows, options, options.columns or [None])
    bars = [_heights(series, rows, levels, options, how) for members in by_panel.values() for series in members]
    has_repeats = any(np.bincount(levels.codes[each.series.members]).max(initial=0) > 1 for each in bars)
    if options.error != "none" and not has_repeats:
        raise InputError(msg("Error bars need several rows for a bar. For known ends, use “Interval”."), "error")
    order = _order(bars, options)
    names = [levels.names[place] for place in order]
    is_percent = options.stack == "percent"
    horizontal = has_long_names(names) if options.horizontal is None else options.horizontal
    panels, drawn = [], {}
    for title, members in by_panel.items():
        own = [each for each in bars if each.series.panel == title]
        totals = np.nansum([each.values for each in own], axis=0)
        marks = []
        for each in own:
            values = (each.values / np.where(totals > 0, totals, np.nan) if is_percent else each.values)[order]
            errors = None if each.errors is None else each.errors[..., order]
            marks.append(Bars(each.series.id, values, errors=errors, label=each.series.label))
            drawn[each.series.key] = {"x": names, "y": values}
        label = value_label([series.column for series in members], how if has_repeats or how == "count" else None)
        up = Axis(msg("Share of {whole}", whole=label), high=1, percent=True) if is_percent else Axis(label)
        across = Axis(options.x or msg("Row"), categories=names)
        panels.append(Panel(marks, across, up, title, horizontal=horizontal, stacked=options.stack != "none"))
    described = [each.series for each in bars[:MOST_DESCRIBED]]
    reading = sentences(*(_tallest(series.name, names, drawn[series.key]["y"], options) for series in described))
    return Drawing(rows.n, panels, drawn, reading, _bar_note(options, len(order), len(levels)))


def pie(inputs: Inputs, options: Options) -> Drawing:
    x = required(options, "x")
    column = only_column(options) if options.columns else None
    rows = drawn_rows(inputs, options, [x])
    refuse_negatives(rows, options.columns)
    levels = rows.levels(x)
    how = (options.aggregate or "sum") if column else "count"
    pies = [series for members in split(rows, options, [column]).values() for series in members]
    totals = np.array([_slices(series, rows, levels, how) for series in pies])
    # Every panel has the same slices in the same order, so that one legend serves them all.
    order = np.argsort(-totals.sum(axis=0), kind="stable")
    names: list[Text] = [levels.names[place] for place in order[:MOST_SLICES]]
    slices, note = totals[:, order[:MOST_SLICES]], None
    if len(order) > MOST_SLICES:
        names.append(msg("other", "slice"))
        slices = np.c_[slices, totals[:, order[MOST_SLICES:]].sum(axis=1)]
        note = msg("The {count} smallest are merged into “other”.", count=len(order) - MOST_SLICES)
    has_repeats = any(np.bincount(levels.codes[series.members]).max() > 1 for series in pies)
    label = value_label([column], how if has_repeats or how == "count" else None)
    if options.panel:
        note = sentences(msg("Each pie shares out {label}.", label=label), note)
    panels, drawn, largest = [], {}, []
    for series, values, whole in zip(pies, slices, totals, strict=True):
        mark = Pie("values", values, options.donut)
        panels.append(Panel([mark], Axis(x, categories=names), Axis(label), series.panel or label))
        drawn[series.key] = {"x": names, "y": values}
        largest.append(_largest_share(series.panel, levels.names, whole))
    return Drawing(rows.n, panels, drawn, sentences(*largest[:MOST_DESCRIBED]), note)


def _largest_share(panel: str | None, names: list[str], values: np.ndarray) -> Message:
    leader = names[values.argmax()]
    return msg(
        "“{name}” has the largest share: {value} of {total}, or {share:percent}.",
        name=leader if panel is None else f"{panel} · {leader}",
        value=values.max(),
        total=values.sum(),
        share=values.max() / values.sum(),
    )


def _slices(series: Series, rows: Rows, levels: Levels, how: str) -> np.ndarray:
    found = core.aggregate(levels.codes[series.members], series.values(rows), how)
    if not found.y.any():
        nothing = msg("All the values are 0, so there is nothing to share out.")
        if series.panel is not None:
            nothing = msg("All the values of “{panel}” are 0. Filter those rows out first.", panel=series.panel)
        raise InputError(nothing, "columns")
    return np.bincount(found.x, found.y, minlength=len(levels))


def _check_bars(rows: Rows, options: Options, how: str) -> None:
    if options.stack == "percent":
        refuse_negatives(rows, options.columns)
    if options.error != "none" and (how != "mean" or options.stack != "none"):
        raise InputError(msg("Error bars belong to means that stand side by side. Change one of these."), "error")
    if options.band and (options.error != "none" or options.stack != "none" or how == "count"):
        raise InputError(msg("An interval cannot go with error bars, counts or stacking."), "band")


def _heights(series: Series, rows: Rows, levels: Levels, options: Options, how: str) -> _Heights:
    def combined(column: str | None) -> core.Aggregated:
        return core.aggregate(levels.codes[series.members], replace(series, column=column).values(rows), how)

    def by_category(values: np.ndarray, absent: float = np.nan) -> np.ndarray:
        spread = np.full(len(levels), absent)
        spread[found.x] = values
        return spread

    found, errors = combined(series.column), None
    if options.error != "none":
        errors = by_category(found.half_width(options.error))
    elif options.band and series.column == options.columns[0]:
        low, high = np.sort([combined(name).y for name in band_columns(options)], axis=0)
        if np.any((found.y < low) | (found.y > high)):
            message = msg("The interval does not hold every value of “{column}”. Check its ends.", column=series.column)
            raise InputError(message, "band")
        errors = np.array([by_category(found.y - low), by_category(high - found.y)])
    return _Heights(series, by_category(found.y, 0 if how == "count" else np.nan), errors)


def _order(bars: list[_Heights], options: Options) -> np.ndarray:
    heights = np.array([each.values for each in bars])
    totals = np.where(np.isnan(heights).all(axis=0), -np.inf, np.nansum(heights, axis=0))
    order = np.argsort(-totals, kind="stable")[: options.top] if options.sort or options.top else np.arange(len(totals))
    if len(order) > MOST_CATEGORIES:
        message = msg(
            "That makes {count} categories, and {most} fit. Keep only the largest, or draw a line or a histogram.",
            count=len(order),
            most=MOST_CATEGORIES,
        )
        raise InputError(message, "top")
    return order


def _tallest(name: Text, categories: list[str], values: np.ndarray, options: Options) -> Message | None:
    if np.isnan(values).all():
        return None
    high, low = np.nanargmax(values), np.nanargmin(values)
    if options.stack != "percent":
        return extremes_sentence(name, (categories[high], values[high]), (categories[low], values[low]))
    return msg(
        "The share of “{name}” is highest at {high_place} ({high:percent}) and lowest at {low_place} ({low:percent}).",
        name=name,
        high_place=categories[high],
        high=values[high],
        low_place=categories[low],
        low=values[low],
    )


def _bar_note(options: Options, shown: int, total: int) -> Message | None:
    notes = []
    if shown < total:
        notes.append(msg("The {shown} largest of {total} categories are shown.", shown=shown, total=total))
    if options.error != "none":
        notes.append(msg("Error bars: {kind}.", kind=ERROR_BARS[options.error]))
    if options.band:
        notes.append(msg("Error bars run from “{low}” to “{high}”.", low=options.band[0], high=options.band[1]))
    return sentences(*notes) if notes else None
