"""The reading, table and charts of a group summary."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from mmdesk.i18n import Message, Text, listing, msg, optional_sentences, sentences
from mmdesk.methods.preparation.periods import period_starts
from mmdesk.methods.preparation.summary_plan import STATISTICS
from mmdesk.methods.preparation.summary_table import Measure, Summary
from mmdesk.methods.tables.steps import ROWS, columns_shown, first_of, key_names, picked
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, TableBlock
from mmdesk.report.marks import Bars, Diagram, Edge, HeatMap, Line, Node
from mmdesk.tables import kinds

_TABLE_ROWS = 500
_TABLE_COLUMNS = 40
_MOST_BARS = 25
_MOST_LINES = 6
_MAP_SIDE = 30


@dataclass(frozen=True)
class Work:
    """How a map-reduce went."""

    blocks: int
    rows: int
    seconds: float


def reading(summary: Summary, rows_in: int) -> Message:
    keys = summary.plan.keys
    counts = msg("Rows: {rows_in} → {rows_out}.", rows_in=rows_in, rows_out=len(summary.series))
    if not keys:
        return sentences(counts, msg("All {rows} rows were summarized as one group.", rows=rows_in))
    measure, figures = _leading(summary)
    extremes = None
    if np.count_nonzero(~np.isnan(figures)) > 1 and np.nanmin(figures) < np.nanmax(figures):
        high, low = (np.unravel_index(find(figures), figures.shape) for find in (np.nanargmax, np.nanargmin))
        extremes = msg(
            "{measure} is greatest for {high} ({most}), and least for {low} ({least}).",
            measure=_title(measure),
            high=_place(summary, int(high[0]), int(high[1])),
            most=figures[high],
            low=_place(summary, int(low[0]), int(low[1])),
            least=figures[low],
        )
    return sentences(counts, msg("They were grouped by {keys}.", keys=listing(keys)), extremes)


def blocks(summary: Summary, work: Work | None) -> list[Block]:
    measure, figures = _leading(summary)
    made: list[Block] = [_table(summary)]
    if np.any(~np.isnan(figures)) and figures.size > 1:
        if summary.plan.time:
            made.append(_lines(summary, measure, figures))
        if summary.plan.pivot and summary.keys:
            made.append(_heat_map(summary, measure, figures))
        elif not summary.plan.time:
            made.append(_bars(summary, measure, figures))
    if "weighted_mean" in summary.plan.statistics:
        line = r"\overline{x}_w = \frac{\sum_i w_i x_i}{\sum_i w_i}"
        made.append(Formula("weighted_mean", STATISTICS["weighted_mean"], [line]))
    return [*made, *([_diagram(work, len(summary.series))] if work else [])]


def _leading(summary: Summary) -> tuple[Measure, np.ndarray]:
    """The measure that the charts show, with a row for each row of the table and a column for each level."""
    numeric = [measure for measure, columns in summary.measures.items() if columns[0].kind == "number"]
    measure = min(numeric, key=lambda each: (each.column is None, each.statistic in ("count", "std")))
    figures = np.column_stack([np.asarray(column.cells) for column in summary.measures[measure]])
    return measure, np.where(np.abs(figures) < 1e150, figures, np.nan)


def _title(measure: Measure) -> Text:
    if measure.column is None:
        return ROWS
    return msg("{statistic} of {column}", statistic=STATISTICS[measure.statistic], column=measure.column)


def _place(summary: Summary, row: int, level: int, *, with_time: bool = True) -> str:
    keys = summary.keys if with_time else summary.keys[: len(summary.plan.group)]
    return " / ".join(filter(None, [*key_names(keys, np.array([row])), summary.levels[level]]))


def _table(summary: Summary) -> TableBlock:
    rows = np.arange(min(len(summary.series), _TABLE_ROWS))
    has_total = len(summary.series) > 1
    columns = []
    for place, key in enumerate(summary.keys):
        texts = kinds.as_text(picked(key.cells, rows)).to_pylist()
        columns.append(Cells(key.name, texts + [msg("All rows") if place == 0 else ""] * has_total))
    # Beside other measures, a pivot's counts of rows would only crowd the page.
    measures = list(summary.measures)[1 if summary.plan.pivot and len(summary.measures) > 1 else 0 :]
    is_alone = bool(summary.plan.pivot) and len(measures) == 1
    figures = [(measure, *each) for measure in measures for each in _across(summary, measure)]
    for measure, level, cells, total in figures[:_TABLE_COLUMNS]:
        both = msg("{one}: {other}", one=_title(measure), other=level) if level else _title(measure)
        cells = picked(cells, rows)
        values = (kinds.as_text(cells) if pa.types.is_timestamp(cells.type) else cells).to_pylist()
        columns.append(Cells(level if is_alone else both, values + [total] * has_total))
    notes = [
        msg("The cells show: {measure}.", measure=_title(measures[0])) if is_alone else None,
        first_of(len(rows), len(summary.series)),
        columns_shown(_TABLE_COLUMNS, len(figures)),
    ]
    note = optional_sentences(*notes)
    return TableBlock("summary", msg("Summary by group"), columns, note, strong_rows=[len(rows)] * has_total)


def _across(summary: Summary, measure: Measure) -> Iterator[tuple[Text, Any, Any]]:
    """Each level of the pivot column with its cells and their total, and then all the levels together."""
    totals = summary.totals.get(measure)
    for place, (level, column) in enumerate(zip(summary.levels, summary.measures[measure], strict=True)):
        yield level, column.cells, totals.by_level[place] if totals else None
    if totals and len(summary.levels) > 1:
        yield msg("All", "levels together"), totals.by_row, totals.overall


def _largest(sizes: np.ndarray, most: int) -> tuple[np.ndarray, Message | None]:
    """In their own order."""
    note = msg("The {shown} largest of {total} are shown.", shown=most, total=len(sizes)) if len(sizes) > most else None
    return np.sort(np.argsort(-sizes, kind="stable")[:most]), note


def _bars(summary: Summary, measure: Measure, figures: np.ndarray) -> Chart:
    shown, note = _largest(np.nan_to_num(figures.ravel(), nan=-np.inf), _MOST_BARS)
    names = [_place(summary, *divmod(int(place), figures.shape[1])) for place in shown]
    header = " / ".join(summary.plan.group) or summary.plan.pivot or ""
    panel = Panel(
        [Bars("bars", figures.ravel()[shown])], Axis(header, names), Axis(_title(measure)), horizontal=len(names) > 6
    )
    return Chart.of("bars", msg("{measure} by group", measure=_title(measure)), panel, note)


def _lines(summary: Summary, measure: Measure, figures: np.ndarray) -> Chart:
    assert summary.periods is not None
    starts = np.flatnonzero(np.diff(summary.series, prepend=-1))
    shown, note = _largest(np.add.reduceat(np.abs(np.nan_to_num(figures)), starts).ravel(), _MOST_LINES)
    lines = []
    for number, place in enumerate(shown, start=1):
        series, level = divmod(int(place), figures.shape[1])
        rows = np.flatnonzero(summary.series == series)
        periods = summary.periods[rows]
        x = periods + 1970 if summary.plan.unit == "year" else period_starts(periods, summary.plan.unit)
        name = _place(summary, rows[0], level, with_time=False)
        lines.append(Line(f"series_{number}", x, figures[rows, level], label=name or None))
    panel = Panel(lines, Axis(summary.plan.time or "", whole=summary.plan.unit == "year"), Axis(_title(measure)))
    return Chart.of("lines", msg("{measure} over time", measure=_title(measure)), panel, note)


def _heat_map(summary: Summary, measure: Measure, figures: np.ndarray) -> Chart:
    sizes = np.abs(np.nan_to_num(figures))
    (rows, row_note), (levels, level_note) = (_largest(sizes.sum(axis=axis), _MAP_SIDE) for axis in (1, 0))
    across = Axis(summary.plan.pivot or "", [summary.levels[level] for level in levels])
    down = Axis(" / ".join(key.name for key in summary.keys), key_names(summary.keys, rows))
    panel = Panel([HeatMap("pivot", figures[np.ix_(rows, levels)], _title(measure))], across, down)
    return Chart.of("pivot", msg("{measure} by group", measure=_title(measure)), panel, row_note or level_note)


def _diagram(work: Work, groups: int) -> Chart:
    numbers: Sequence[int | None] = [1, 2, None, work.blocks] if work.blocks > 4 else range(1, work.blocks + 1)
    source = msg("{rows} rows in", rows=work.rows)
    nodes = [
        Node(source, 0, 0),
        Node(msg("Reduce: merge"), 2, 0, strong=True),
        Node(msg("{rows} rows out", rows=groups), 3, 0),
    ]
    edges = [Edge(1, 2)]
    for place, number in enumerate(numbers):
        edges += [Edge(0, len(nodes)), Edge(len(nodes), 1)]
        name = msg("Map: block {number}", number=number) if number else "…"
        nodes.append(Node(name, 1, (len(numbers) - 1) / 2 - place))
    note = msg(
        "{rows} rows in {blocks} {blocks:block|blocks} took {seconds} seconds. Each block gives counts, sums and "
        "squared deviations by group, which are then merged.",
        rows=work.rows,
        blocks=work.blocks,
        seconds=max(round(work.seconds, 3), 0.001),
    )
    return Chart("map_reduce", msg("The map-reduce"), [Panel([Diagram("flow", nodes, edges)])], height_cm=5, note=note)
