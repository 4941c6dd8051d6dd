"""A test of independence as tables and charts."""

from __future__ import annotations

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods.statistics.counts import Counts
from mmdesk.methods.statistics.significance import DF, STATISTIC, TEST, interval_cells, p_cells
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, TableBlock
from mmdesk.report.marks import Bars, HeatMap

NAMES = {
    "chi_square": msg("Pearson chi-square"),
    "yates": msg("Continuity correction (Yates)"),
    "likelihood_ratio": msg("Likelihood ratio"),
    "fisher": msg("Fisher's exact test"),
}
_TOTAL = msg("Total", "counts")
_MOST_BARS = 30
_MOST_STACKED = 9
_LINES = (
    r"\chi^2 = \sum_{i} \sum_{j} \frac{\left(O_{ij} - E_{ij}\right)^2}{E_{ij}}\,, \quad E_{ij} = \frac{R_i C_j}{n}",
)


def independence_blocks(
    counts: Counts,
    table: core.Contingency,
    used: str,
    p_values: dict[str, float | None],
    odds: core.OddsRatio | None,
    alpha: float,
) -> list[Block]:
    return [
        _cross_table(counts),
        _tests_table(table, used, p_values),
        _strength_table(counts, table, odds, alpha),
        _expected_table(counts, table),
        _share_chart(counts),
        _residual_chart(counts, table),
        Formula("statistic", msg("Test statistic"), _LINES, note=msg("R and C are the row and column totals.")),
    ]


def expected_sentence(table: core.Contingency) -> Message:
    return msg(
        "{count} {count:cell|cells} ({share:percent}) {count:has|have} an expected count below 5 (least {least}).",
        count=table.small_cells,
        share=table.small_cells / table.expected.size,
        least=table.expected.min(),
    )


def _cross_table(counts: Counts) -> TableBlock:
    observed = np.vstack([counts.observed, counts.observed.sum(axis=0)])
    totals = observed.sum(axis=1)
    cells = [Cells(counts.rows.title, [*counts.rows.names, _TOTAL])]
    for name, column in zip(counts.columns.names, observed.T, strict=True):
        entries = [
            Message("{count} ({share:percent})", {"count": count, "share": share})
            for count, share in zip(column.tolist(), (column / totals).tolist(), strict=True)
        ]
        cells.append(Cells(name, entries))
    title = msg("Cross table of {first} by {second}", first=counts.rows.title, second=counts.columns.title)
    note = msg("Counts, with percents of the row.")
    return TableBlock("cross", msg("Cross table") if counts.is_typed else title, [*cells, Cells(_TOTAL, totals)], note)


def _expected_table(counts: Counts, table: core.Contingency) -> TableBlock:
    cells = [Cells(name, column, "fixed") for name, column in zip(counts.columns.names, table.expected.T, strict=True)]
    return TableBlock("expected", msg("Expected counts"), [Cells(counts.rows.title, counts.rows.names), *cells])


def _tests_table(table: core.Contingency, used: str, p_values: dict[str, float | None]) -> TableBlock:
    names = [name for name, p_value in p_values.items() if p_value is not None]
    with_statistic = {"chi_square": table.chi_square, "yates": table.yates, "likelihood_ratio": table.likelihood_ratio}
    tests = [with_statistic.get(name) for name in names]
    cells = [
        Cells(TEST, [NAMES[name] for name in names]),
        Cells(STATISTIC, [test.statistic if test else "" for test in tests]),
        Cells(DF, [test.df if test else "" for test in tests]),
        p_cells([p_values[name] for name in names]),
    ]
    suits_yates = table.is_two_by_two and table.is_sparse and table.n >= 40 and table.expected.min() >= 1
    textbooks = msg("Some textbooks take the continuity correction when n ≥ 40 and an expected count is from 1 to 5.")
    estimated = msg("Fisher's p is estimated from {count} random tables.", count=core.RANDOM_TABLES)
    note = sentences(
        msg("The test used is in bold."),
        msg("p is two-sided."),
        expected_sentence(table),
        textbooks if suits_yates else None,
        estimated if used == "fisher" and not table.is_two_by_two else None,
    )
    return TableBlock("tests", msg("Chi-square tests"), cells, note, strong_rows=[names.index(used)])


def _strength_table(counts: Counts, table: core.Contingency, odds: core.OddsRatio | None, alpha: float) -> TableBlock:
    cells = [
        Cells("n", [table.n]),
        Cells("|φ|", [table.phi], "fixed"),
        Cells("Cramér's V", [table.cramers_v], "fixed"),
        Cells(msg("Contingency coefficient"), [table.contingency_coefficient], "fixed"),
    ]
    note = None
    if odds:
        low, high = odds.ci
        cells += [Cells(msg("Odds ratio"), [odds.ratio]), *interval_cells([low], [high], alpha)]
        note = msg(
            "The odds of “{outcome}” in “{first}” over those in “{second}”.",
            outcome=counts.columns.names[0],
            first=counts.rows.names[0],
            second=counts.rows.names[1],
        )
    return TableBlock("strength", msg("Strength of the association"), cells, note)


def _share_chart(counts: Counts) -> Chart:
    rows = core.places_of_largest(counts.observed.sum(axis=1), _MOST_BARS)
    shares = counts.observed[rows] / counts.observed[rows].sum(axis=1, keepdims=True)
    names = counts.columns.names
    columns = core.places_of_largest(counts.observed.sum(axis=0), _MOST_STACKED)
    bars = [Bars(f"level:{names[column]}", shares[:, column], label=names[column]) for column in columns]
    if len(columns) < len(names):
        bars.append(Bars("others", 1 - shares[:, columns].sum(axis=1), label=msg("All others"), tone="muted"))
    down = Axis("" if counts.is_typed else counts.rows.title, [counts.rows.names[row] for row in rows])
    panel = Panel(bars, down, Axis(msg("Percent"), low=0, high=1, percent=True), horizontal=True, stacked=True)
    title = msg("Shares of {second} within {first}", first=counts.rows.title, second=counts.columns.title)
    if counts.is_typed:
        title = msg("Shares within each row")
    note = msg("The {count} commonest values are shown.", count=len(rows))
    return Chart.of("shares", title, panel, note if len(rows) < len(counts.rows.names) else None)


def _residual_chart(counts: Counts, table: core.Contingency) -> Chart:
    reach = max(3.0, float(np.abs(table.adjusted_residuals).max()))
    mark = HeatMap("residuals", table.adjusted_residuals, limits=(-reach, reach))
    across, down = (Axis("" if counts.is_typed else side.title, side.names) for side in (counts.columns, counts.rows))
    panel = Panel([mark], across, down)
    note = msg("Beyond ±1.96, a cell has clearly more or fewer cases than independence would give.")
    return Chart.of("residuals", msg("Adjusted residuals"), panel, note)
