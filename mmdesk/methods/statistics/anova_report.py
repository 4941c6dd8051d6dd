"""An analysis of variance as tables and charts."""

from __future__ import annotations

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.methods.statistics import comparing
from mmdesk.methods.statistics.anova_findings import POST_HOC_NAMES, Analysis, Crossing, Factor
from mmdesk.methods.statistics.anova_reading import anova_reading
from mmdesk.methods.statistics.designs import Samples, sample_std
from mmdesk.methods.statistics.significance import DF, STANDARD_ERROR, TEST, interval_cells, p_cells
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, Reading, TableBlock
from mmdesk.report.marks import Bars, Labels, Line, Mark

_MOST_LETTERED_BARS = 24
_MOST_LINES = 10
_F = r"F = \frac{SS_{A} / df_{A}}{SS_{E} / df_{E}}"
_SHARE = r"\frac{SS_{A}}{SS_{A} + SS_{E}}"


def anova_blocks(analysis: Analysis) -> list[Block]:
    numbered = list(enumerate(analysis.factors, start=1))
    residuals = [(msg("the residuals"), analysis.anova.residuals)]
    crossed: list[Block] = []
    if analysis.crossing:
        crossed = [_cells_table(analysis, analysis.crossing), _interaction_chart(analysis, analysis.crossing)]
    return [
        Reading(anova_reading(analysis)),
        *(_means_table(analysis, factor, number) for number, factor in numbered),
        _anova_table(analysis),
        *([_welch_table(analysis.welch, analysis.uses_welch)] if analysis.welch else []),
        *crossed,
        comparing.assumptions_table(residuals, analysis.cells),
        *(_comparisons_table(analysis, factor, number) for number, factor in numbered),
        *(_bar_chart(analysis, factor, number) for number, factor in numbered),
        _formula(analysis),
    ]


def _letters_note(analysis: Analysis, factor: Factor) -> Message:
    if factor.letters is None:
        return msg("The groups would need over 52 letters, so none are given.")
    return msg(
        "Groups that share a letter do not differ significantly ({method}, α = {alpha:full}).",
        method=POST_HOC_NAMES[analysis.post_hoc],
        alpha=analysis.alpha,
    )


def _means_table(analysis: Analysis, factor: Factor, number: int) -> TableBlock:
    samples = factor.samples
    cells = [
        Cells(samples.header, samples.names),
        Cells("n", [len(values) for values in samples.values]),
        Cells(comparing.MEAN_AND_STD, [comparing.mean_and_std(values) for values in samples.values]),
    ]
    if analysis.crossing:
        cells += [Cells(msg("Marginal mean"), factor.means), Cells(STANDARD_ERROR, factor.errors)]
    if factor.letters:
        cells.append(Cells(msg("Letters"), factor.letters))
    marginal = msg("They compare the marginal means, which weigh each group of the other factor alike.")
    note = sentences(_letters_note(analysis, factor), marginal if analysis.crossing and factor.letters else None)
    return TableBlock(f"means:{number}", _means_title(samples), cells, note)


def _means_title(samples: Samples) -> Message:
    if samples.group is None:
        return msg("Means of the samples")
    return msg("Means of {column} by {group}", column=samples.column, group=samples.group)


def _anova_table(analysis: Analysis) -> TableBlock:
    anova = analysis.anova
    title = msg("One-way analysis of variance")
    note = (
        msg("This F assumes equal variances, so the conclusion rests on Welch's test.") if analysis.uses_welch else None
    )
    sources: list[Text] = [msg("Between groups"), msg("Within groups"), msg("Total", "sum of squares")]
    if analysis.crossing:
        names = [factor.samples.group or "" for factor in analysis.factors]
        sources = [*names, *([" × ".join(names)] if analysis.has_interaction else [])]
        sources += [msg("Error", "sum of squares"), msg("Corrected total")]
        title = msg("Two-way analysis of variance")
        unexplained = anova.residual.sum_of_squares / anova.total
        note = sentences(
            msg("Type III sums of squares, as in SPSS. With unequal cells they need not add up to the total."),
            msg(
                "R² = {r_squared}, adjusted R² = {adjusted}. SPSS's rows for the intercept and the model are left out.",
                r_squared=1 - unexplained,
                adjusted=1 - unexplained * (len(anova.residuals) - 1) / anova.residual.df,
            ),
        )
    terms = [*anova.effects, anova.residual]
    cells = [
        Cells(msg("Source of variation"), sources),
        Cells(msg("Sum of squares"), [*(term.sum_of_squares for term in terms), anova.total], "fixed"),
        Cells(DF, [*(term.df for term in terms), len(anova.residuals) - 1]),
        Cells(msg("Mean square"), [*(term.mean_square for term in terms), ""], "fixed"),
        Cells("F", [*(term.statistic for term in anova.effects), "", ""], "fixed"),
        p_cells([*(term.p_value for term in anova.effects), "", ""]),
        Cells(
            msg("Partial η²") if analysis.crossing else "η²",
            [*(term.partial_eta_squared for term in anova.effects), "", ""],
        ),
    ]
    return TableBlock("anova", title, cells, note)


def _welch_table(welch: core.HypothesisTest, is_used: bool) -> TableBlock:
    cells = [
        Cells(TEST, ["Welch"]),
        Cells("F", [welch.statistic]),
        Cells("df₁", [welch.df[0]]),
        Cells("df₂", [welch.df[1]]),
        p_cells([welch.p_value]),
    ]
    note = None if is_used else msg("For comparison. The conclusion rests on the classical F.")
    return TableBlock("welch", msg("Test of equal means without assuming equal variances"), cells, note)


def _comparisons_table(analysis: Analysis, factor: Factor, number: int) -> TableBlock:
    pairs = factor.comparisons
    cells = [
        *comparing.pair_cells(factor.samples, pairs.first, pairs.second),
        Cells(msg("Mean difference (I − J)"), pairs.differences, "fixed"),
        Cells(STANDARD_ERROR, pairs.standard_errors),
        p_cells(pairs.p_values),
        *interval_cells(pairs.low, pairs.high, analysis.alpha),
    ]
    method = POST_HOC_NAMES[analysis.post_hoc]
    title = msg("Pairwise comparisons: {method}", method=method)
    if analysis.crossing:
        title = msg("Pairwise comparisons of {group}: {method}", group=factor.samples.group, method=method)
    significant = np.flatnonzero(pairs.p_values < analysis.alpha).tolist()
    note = comparing.pairs_note(analysis.alpha)
    return TableBlock(f"comparisons:{number}", title, cells, note, strong_rows=significant)


def _cells_table(analysis: Analysis, crossing: Crossing) -> TableBlock:
    first, second = (factor.samples for factor in analysis.factors)
    rows, columns = np.nonzero(crossing.counts)
    cells = [
        Cells(first.header, [first.names[row] for row in rows]),
        Cells(second.header, [second.names[column] for column in columns]),
        Cells("n", crossing.counts[rows, columns]),
        Cells(comparing.MEAN_AND_STD, [comparing.mean_and_std(cell) for cell in crossing.filled]),
    ]
    return TableBlock("cells", msg("Cell means"), cells)


def _bar_chart(analysis: Analysis, factor: Factor, number: int) -> Chart:
    samples = factor.samples
    errors, meaning = factor.errors, msg("Bars are marginal means ± 1 standard error.")
    height = msg("{measure} (mean ± SE)", measure=samples.measure)
    if analysis.crossing is None:
        errors = np.array([sample_std(values) or 0 for values in samples.values])
        meaning = msg("Bars are means ± 1 standard deviation.")
        height = msg("{measure} (mean ± SD)", measure=samples.measure)
    marks: list[Mark] = [Bars("means", factor.means, errors=errors)]
    is_lettered = factor.letters is not None and len(samples.names) <= _MOST_LETTERED_BARS
    if factor.letters and is_lettered:
        tops = np.maximum(factor.means + errors, 0)
        marks.append(Labels("letters", np.arange(len(tops)), tops, factor.letters, tone="strong"))
    panel = Panel(marks, Axis(samples.group or "", samples.names), Axis(height))
    note = sentences(meaning, _letters_note(analysis, factor) if is_lettered else None)
    return Chart.of(f"bars:{number}", _means_title(samples), panel, note)


def _interaction_chart(analysis: Analysis, crossing: Crossing) -> Chart:
    across, lines = (factor.samples for factor in analysis.factors)
    means = crossing.means
    if len(lines.names) > len(across.names):
        across, lines, means = lines, across, means.T
    marks = [
        Line(f"level:{name}", np.arange(len(means)), column, markers=True, label=f"{lines.group} = {name}")
        for name, column in zip(lines.names[:_MOST_LINES], means.T, strict=False)
    ]
    note = sentences(
        msg("Points are cell means. Lines that are far from parallel show an interaction."),
        msg("The first {count} groups are shown.", count=_MOST_LINES) if len(lines.names) > _MOST_LINES else None,
    )
    panel = Panel(marks, Axis(across.header, across.names), Axis(across.measure))
    return Chart.of("interaction", msg("Interaction plot"), panel, note)


def _formula(analysis: Analysis) -> Formula:
    model = r"y_{ij} = \mu + \alpha_i + \varepsilon_{ij}"
    if analysis.crossing:
        interaction = r" + \gamma_{ij}" if analysis.has_interaction else ""
        model = rf"y_{{ijk}} = \mu + \alpha_i + \beta_j{interaction} + \varepsilon_{{ijk}}"
    eta = r"\eta_p^2" if analysis.crossing else r"\eta^2"
    note = msg("SS is a sum of squares: A that of the effect tested, and E that of the error.")
    return Formula(
        "model", msg("The model and the classical F statistic"), [model, rf"{_F}\,, \quad {eta} = {_SHARE}"], note=note
    )
