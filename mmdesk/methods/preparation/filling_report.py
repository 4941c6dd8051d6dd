"""What was missing, and what filling it did."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from mmdesk.core import statistics, tables
from mmdesk.i18n import Message, listing, msg, optional_sentences, sentences
from mmdesk.methods.preparation.columns import (
    AFTER,
    BEFORE,
    MOST_PANELS,
    chart_by_column,
    filled,
    mean_and_std,
)
from mmdesk.methods.tables.history import time_axis
from mmdesk.methods.tables.steps import COLUMN, ROW, ROWS, cell_at, columns_shown
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, TableBlock
from mmdesk.report.marks import HeatMap, Histogram, Line, Mark, Points
from mmdesk.tables import Column
from mmdesk.tables.timeline import Timeline

FILLINGS = {
    "mean": msg("The mean"),
    "median": msg("The median"),
    "mode": msg("The commonest value"),
    "constant": msg("A fixed value"),
    "previous": msg("The previous value"),
    "linear": msg("A line between the neighbors"),
    "knn": msg("The mean of similar rows (KNN)"),
}
_ONE_VALUE = ("mean", "median", "mode", "constant")
_FORMULAS = {
    "linear": [r"x_t = x_a + \left(x_b - x_a\right) \frac{t - t_a}{t_b - t_a}"],
    "knn": [
        r"d_{il}^2 = \frac{1}{\left|S_{il}\right|} \; \sum_{j \in S_{il}} \left(z_{ij} - z_{lj}\right)^2",
        r"x_{ij} = \frac{1}{k} \; \sum_{l \in N_k\left(i\right)} x_{lj}",
    ],
}
_FORMULA_NOTES = {
    "linear": msg("a and b are the nearest times before and after that have a value."),
    "knn": msg(
        "z is the z-score, S holds the columns that both rows have, and N the k nearest rows that have the cell."
    ),
}
_MAP_STRETCHES = 100
_MAP_COLUMNS = 25
_MOST_LINES = 4


@dataclass(frozen=True)
class Filling:
    before: Column
    after: Column
    method: str

    @property
    def missing(self) -> int:
        return self.before.cells.null_count

    @property
    def filled(self) -> int:
        return self.missing - self.after.cells.null_count

    def is_new(self) -> np.ndarray:
        return self.after.filled() & ~self.before.filled()

    def is_numeric(self) -> bool:
        return self.after.kind == "number" and bool(np.all(np.abs(filled(self.after.cells)) < 1e100))

    def shrinks(self) -> bool:
        """A fixed value far from the others widens the spread instead."""
        if self.method not in _ONE_VALUE or not self.filled or not self.is_numeric():
            return False
        before, after = (mean_and_std(filled(column.cells))[1] or 0 for column in (self.before, self.after))
        return self.method != "constant" or after < before

    def one_value(self) -> str | float | None:
        distinct = pc.unique(self.after.cells.filter(self.is_new()))
        if self.method not in _ONE_VALUE or len(distinct) != 1:
            return None
        return distinct[0].as_py() if self.after.kind == "number" else cell_at(distinct, 0)


@dataclass(frozen=True)
class Series:
    time: str | None
    timeline: Timeline
    order: np.ndarray
    groups: np.ndarray
    group: Column | None


def reading(fillings: Sequence[Filling], group: str | None, k: int) -> Message:
    missing = sum(each.missing for each in fillings)
    if not missing:
        return msg("These columns have no empty cells, so nothing changed.")
    ways = []
    for method in dict.fromkeys(each.method for each in fillings if each.filled):
        names = [
            each.before.name
            if (value := each.one_value()) is None
            else msg("{column} ({value})", column=each.before.name, value=value)
            for each in fillings
            if each.method == method and each.filled
        ]
        ways.append(msg("{way} was used for {columns}.", way=FILLINGS[method], columns=listing(names, 5)))
        if method == "knn":
            ways.append(msg("A gap takes the mean of the {k} rows nearest in z-scores.", k=k))
        elif method == "linear":
            ways.append(msg("A gap takes its place on the line between the known values before and after it."))
    return sentences(
        msg(
            "{filled} of {missing} empty cells were filled.",
            filled=sum(each.filled for each in fillings),
            missing=missing,
        ),
        *ways,
        msg("Each group of “{group}” was treated by itself.", group=group) if group else None,
        msg("Filling with one value shrinks the variance.") if any(each.shrinks() for each in fillings) else None,
    )


def blocks(fillings: Sequence[Filling], series: Series | None) -> list[Block]:
    changed = [each for each in fillings if each.filled and each.is_numeric()]
    if series:
        chart = _series_chart(changed, series)
    else:
        panels = [_histogram_panel(each) for each in changed[:MOST_PANELS]]
        chart = chart_by_column("histograms", msg("Distributions before and after"), panels, len(changed))
    used = {each.method for each in fillings}
    formulas = [
        Formula(method, FILLINGS[method], lines, note=_FORMULA_NOTES[method])
        for method, lines in _FORMULAS.items()
        if method in used
    ]
    return [_counts_table(fillings), *_moments_table(fillings), *_gap_map(fillings), *chart, *formulas]


def _counts_table(fillings: Sequence[Filling]) -> TableBlock:
    columns = [
        Cells(COLUMN, [each.before.name for each in fillings]),
        Cells(msg("Missing"), [each.missing for each in fillings]),
        Cells(msg("Share missing"), [each.missing / max(len(each.before), 1) for each in fillings], "percent"),
        Cells(msg("Cells filled"), [each.filled for each in fillings]),
        Cells(msg("Fill with"), [FILLINGS[each.method] for each in fillings]),
    ]
    return TableBlock("counts", msg("Missing values"), columns)


def _moments_table(fillings: Sequence[Filling]) -> list[TableBlock]:
    numeric = [each for each in fillings if each.is_numeric() and each.before.kind == "number"]
    if not numeric:
        return []
    before = [mean_and_std(filled(each.before.cells)) for each in numeric]
    after = [mean_and_std(filled(each.after.cells)) for each in numeric]
    columns = [
        Cells(COLUMN, [each.before.name for each in numeric]),
        Cells(msg("Mean before"), [mean for mean, _ in before]),
        Cells(msg("Mean after"), [mean for mean, _ in after]),
        Cells(msg("Std before"), [std for _, std in before]),
        Cells(msg("Std after"), [std for _, std in after]),
    ]
    return [TableBlock("moments", msg("Mean and standard deviation before and after"), columns)]


def _gap_map(fillings: Sequence[Filling]) -> list[Chart]:
    gappy = [each.before for each in fillings if each.missing]
    if not gappy:
        return []
    shown, rows = gappy[:_MAP_COLUMNS], len(gappy[0])
    starts = np.arange(0, rows, -(-rows // _MAP_STRETCHES))
    gaps = np.array([np.add.reduceat(~column.filled(), starts, dtype=float) for column in shown])
    shares = gaps / np.diff(starts, append=rows)
    mark = HeatMap(
        "gaps",
        shares,
        msg("Share missing"),
        limits=(0, float(shares.max())),
        annotate=False,
        has_key=len(starts) < rows,
    )
    panel = Panel(
        [mark], Axis(ROW, [str(start + 1) for start in starts]), Axis(categories=[each.name for each in shown])
    )
    note = sentences(msg("Dark marks the empty cells."), columns_shown(len(shown), len(gappy)))
    return [Chart("gaps", msg("Where cells were missing"), [panel], height_cm=3.5 + 0.45 * len(shown), note=note)]


def _histogram_panel(filling: Filling) -> Panel:
    after = filled(filling.after.cells)
    before = np.asarray(filling.after.cells)[filling.before.filled()]
    edges = statistics.bin_edges(after)
    marks = [
        Histogram("after", edges, np.histogram(after, edges)[0], label=AFTER),
        Histogram("before", edges, np.histogram(before, edges)[0], label=BEFORE, tone="muted"),
    ]
    return Panel(marks, Axis(filling.before.name), Axis(ROWS, whole=True))


def _series_chart(changed: Sequence[Filling], series: Series) -> list[Chart]:
    """With groups, a line for each of the few that had the most cells filled."""
    shown = changed[:MOST_PANELS]
    if not shown:
        return []
    gaps = np.concatenate([series.groups[each.is_new()] for each in shown])
    counts = tables.code_counts(gaps, int(series.groups.max()) + 1)
    drawn = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LINES])
    members = [rows for group in drawn if len(rows := series.order[series.groups[series.order] == group])]
    notes = [columns_shown(len(shown), len(changed))]
    if len(drawn) < len(counts):
        notes.append(
            msg(
                "Of {total} groups, the {shown} with the most filled cells are shown.",
                total=len(counts),
                shown=len(drawn),
            )
        )
    panels = [_series_panel(each, series, members) for each in shown]
    note = optional_sentences(*notes)
    return [Chart("series", msg("The series with its filled values"), panels, 1, share_x=True, note=note)]


def _series_panel(filling: Filling, series: Series, members: Sequence[np.ndarray]) -> Panel:
    y, is_new = np.asarray(filling.after.cells), filling.is_new()
    marks: list[Mark] = []
    for group, rows in enumerate(members):
        x = series.timeline.coordinates(series.timeline.ticks[rows])
        if series.group is None:
            marks.append(Line("series", x, y[rows], markers=False, tone="muted"))
        else:
            marks.append(Line(f"group_{group}", x, y[rows], markers=False, label=cell_at(series.group.cells, rows[0])))
    new = np.concatenate([rows[is_new[rows]] for rows in members])
    x = series.timeline.coordinates(series.timeline.ticks[new])
    points = Points("filled", x, y[new], label=msg("Filled values"))
    marks.append(points if series.group is None else replace(points, tone="strong"))
    return Panel(marks, time_axis(series.time, series.timeline), Axis(filling.before.name))
