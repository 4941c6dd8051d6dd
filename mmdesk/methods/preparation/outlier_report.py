"""The tables, charts and formulas about outliers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mmdesk.core import preparation as core
from mmdesk.core import tables
from mmdesk.i18n import msg, sentences
from mmdesk.methods import Inputs, Rows
from mmdesk.methods.preparation.columns import AFTER, BEFORE, MOST_PANELS, box_panel, chart_by_column, filled
from mmdesk.methods.tables.steps import COLUMN, LISTED_ROWS, ROW, first_of
from mmdesk.report import Axis, Cells, Chart, Formula, Panel, TableBlock, latex
from mmdesk.report.marks import Line, Mark, Points
from mmdesk.tables.levels import Levels

RULES = {
    "iqr": msg("The box plot rule"),
    "zscore": msg("The 3σ rule"),
    "mad": msg("The median and MAD rule"),
    "grubbs": msg("Grubbs' test"),
}
_OUTLIERS = msg("Outliers", "the values")
_BOUNDS = {
    "iqr": r"Q_1 - t\left(Q_3 - Q_1\right) \leq x \leq Q_3 + t\left(Q_3 - Q_1\right)",
    "zscore": r"\left|x - \overline{x}\right| \leq t\,s",
    "mad": r"\left|x - m\right| \leq 1.4826\,t\,\text{median}\left|x_i - m\right|",
    "grubbs": r"G = \frac{\max_i \left|x_i - \overline{x}\right|}{s} "
    r"\leq \frac{n-1}{\sqrt{n}} \sqrt{\frac{t^2}{n-2+t^2}}",
}
_SYMBOLS = {
    "iqr": msg("Q1 and Q3 are the lower and upper quartiles."),
    "zscore": msg("s is the standard deviation."),
    "mad": msg("m is the median."),
}


@dataclass(frozen=True)
class Finding:
    name: str
    values: np.ndarray
    fences: core.Fences
    rows: np.ndarray

    def treated(self, groups: np.ndarray, *, is_capped: bool) -> np.ndarray:
        values = self.values.copy()
        values[self.rows] = np.clip(values[self.rows], *self.fences.at(groups[self.rows])) if is_capped else np.nan
        return values


def bounds_table(findings: Sequence[Finding], group: str | None, levels: Levels) -> TableBlock:
    counts = np.concatenate([each.fences.counts for each in findings])
    flagged = np.concatenate([np.bincount(levels.codes[each.rows], minlength=len(levels)) for each in findings])
    columns = [
        Cells(COLUMN, pa.array([each.name for each in findings]).take(np.repeat(range(len(findings)), len(levels)))),
        *([Cells(group, pa.array(levels.names * len(findings), pa.string()))] if group else []),
        Cells("n", counts),
        Cells(msg("Lower bound"), np.concatenate([each.fences.low for each in findings])),
        Cells(msg("Upper bound"), np.concatenate([each.fences.high for each in findings])),
        Cells(msg("Outliers"), flagged),
        Cells(msg("Share flagged"), flagged / np.maximum(counts, 1), "percent"),
    ]
    if group and len(findings) == 1:
        return TableBlock("bounds", msg("Bounds and counts of “{column}”", column=findings[0].name), columns[1:])
    return TableBlock("bounds", msg("Bounds and counts"), columns)


def outliers_table(findings: Sequence[Finding], inputs: Inputs, named_by: Sequence[str | None]) -> list[TableBlock]:
    listed = [(each, row) for each in findings for row in each.rows[:LISTED_ROWS]][:LISTED_ROWS]
    if not listed:
        return []
    rows = np.array([row for _, row in listed])
    columns = [
        Cells(ROW, inputs.row_number(rows)),
        *(Cells(name, Rows(inputs, rows).cells(name), "full") for name in dict.fromkeys(named_by) if name),
        Cells(COLUMN, [each.name for each, _ in listed]),
        Cells(msg("Value"), [each.values[row] for each, row in listed], "full"),
    ]
    return [TableBlock("outliers", _OUTLIERS, columns, first_of(len(listed), sum(len(each.rows) for each in findings)))]


def grubbs_table(findings: Sequence[Finding]) -> list[TableBlock]:
    tests = [(each.name, test) for each in findings for test in each.fences.tests]
    shown = tests[:LISTED_ROWS]
    columns = [
        Cells(COLUMN, [name for name, _ in shown]),
        Cells(msg("Value"), [test.value for _, test in shown], "full"),
        Cells("G", [test.statistic for _, test in shown]),
        Cells(msg("Critical value"), [test.critical for _, test in shown]),
    ]
    return [TableBlock("grubbs", RULES["grubbs"], columns, first_of(len(shown), len(tests)))] if tests else []


def charts(findings: Sequence[Finding], groups: np.ndarray, *, is_capped: bool) -> list[Chart]:
    shown = sorted(findings, key=lambda each: -len(each.rows))[:MOST_PANELS]
    after = AFTER if is_capped else msg("Without outliers")
    boxes = [
        box_panel([filled(each.values), filled(each.treated(groups, is_capped=is_capped))], [BEFORE, after], each.name)
        for each in shown
    ]
    # Where groups take turns, their bounds would zigzag across the chart, so there they stand one after another.
    rows, axis = np.arange(len(groups)), Axis(ROW, whole=True)
    if np.count_nonzero(np.diff(groups[groups >= 0])) > groups.max():
        rows, axis = tables.regrouped(rows, groups), Axis(msg("Rows in order, one group after another"), whole=True)
    in_order = [_order_panel(each, groups, rows, axis) for each in shown]
    return [
        *chart_by_column("boxes", msg("Box plots before and after"), boxes, len(findings)),
        *chart_by_column("in_order", msg("Values in row order, with the bounds"), in_order, len(findings), columns=1),
    ]


def formula(method: str, multiplier: float, alpha: float) -> Formula:
    if method == "grubbs":
        note = msg("t is the upper α/(2n) point of the t distribution on n − 2 degrees of freedom.")
        return Formula("rule", RULES[method], [_BOUNDS[method] + rf", \quad \alpha = {latex.number(alpha)}"], note=note)
    line = _BOUNDS[method] + rf", \quad t = {latex.number(multiplier)}"
    return Formula(
        "rule",
        RULES[method],
        [line],
        note=sentences(msg("A value outside these bounds is an outlier."), _SYMBOLS[method]),
    )


def _order_panel(finding: Finding, groups: np.ndarray, rows: np.ndarray, axis: Axis) -> Panel:
    values, usual, groups = finding.values[rows], finding.treated(groups, is_capped=False)[rows], groups[rows]
    outside = np.flatnonzero(np.isnan(usual) & ~np.isnan(values))
    marks: list[Mark] = [Points("values", np.flatnonzero(~np.isnan(usual)) + 1, filled(usual), tone="muted")]
    if len(outside):
        marks.append(Points("outliers", outside + 1, values[outside], label=_OUTLIERS))
    # A bound needs a point only where it changes.
    turns = np.flatnonzero(np.diff(groups, prepend=-2, append=-2))
    for bound in finding.fences.at(groups[turns.clip(max=len(groups) - 1)]):
        if not np.isnan(bound).all():
            x, y = np.repeat(turns + 0.5, 2)[1:-1], np.repeat(bound[:-1], 2)
            marks.append(Line("bounds", x, y, markers=False, dashed=True, tone="strong", label=msg("Bounds")))
    return Panel(marks, axis, Axis(finding.name))
