"""An analysis of variance as sentences, tables and charts."""

from __future__ import annotations

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods.statistics import comparing
from mmdesk.methods.statistics.anova_findings import Analysis, Crossing, Factor
from mmdesk.methods.statistics.designs import Samples, sample_std
from mmdesk.methods.statistics.significance import DF, NOT_PROOF, TEST, interval_cells, p_cells, size_word
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, Reading, TableBlock
from mmdesk.report.marks import Bars, Labels, Line, Mark

POST_HOC_NAMES = {
    "tukey": Message("Tukey HSD"),
    "games_howell": Message("Games-Howell"),
    "lsd": Message("LSD"),
    "bonferroni": Message("Bonferroni"),
}
_MOST_LETTERED_BARS = 24
_MOST_LINES = 10
_F_LINE = r"F = \frac{SS_{A} / df_{A}}{SS_{E} / df_{E}}, \quad \eta_p^2 = \frac{SS_{A}}{SS_{A} + SS_{E}}"


def anova_blocks(analysis: Analysis) -> list[Block]:
    numbered = list(enumerate(analysis.factors, start=1))
    residuals = [(msg("the residuals"), analysis.anova.residuals)]
    blocks: list[Block] = [
        Reading(_reading(analysis)),
        *(_means_table(analysis, factor, number) for number, factor in numbered),
        _anova_table(analysis),
        *([_welch_table(analysis.welch)] if analysis.welch else []),
        comparing.assumptions_table(residuals, analysis.levene, has_groups=True),
        *(_comparisons_table(analysis, factor, number) for number, factor in numbered),
        *(_bar_chart(analysis, factor, number) for number, factor in numbered),
    ]
    if analysis.crossing:
        blocks += [_cells_table(analysis, analysis.crossing), _interaction_chart(analysis, analysis.crossing)]
    return [*blocks, _formula(analysis)]


def _result(analysis: Analysis, effect: int) -> Message:
    test, eta = analysis.test_of(effect), analysis.anova.effects[effect].partial_eta_squared or 0
    return msg(
        "F({df1}, {df2}) = {f}, p {p:p}, {effect} = {eta} ({size})",
        df1=test.df[0],
        df2=round(test.df[1], 2),
        f=test.statistic,
        p=test.p_value,
        effect=msg("partial η²") if analysis.crossing else "η²",
        eta=eta,
        size=size_word(eta, (0.01, 0.06, 0.14)),
    )


def _reading(analysis: Analysis) -> Message:
    parts: list[Message | None] = []
    if analysis.uses_welch and analysis.levene and analysis.levene.p_value < 0.05:
        parts.append(msg("The variances differ (Levene p {p:p}), so Welch's test is used.", p=analysis.levene.p_value))
    elif analysis.uses_welch:
        parts.append(msg("Equal variances are not assumed, so Welch's test is used."))
    interacts = analysis.has_interaction and analysis.test_of(2).p_value < analysis.alpha
    if analysis.has_interaction:
        parts += _interaction_sentences(analysis, interacts)
    for index, factor in enumerate(analysis.factors):
        samples = factor.samples
        what = msg("the means of {columns}", columns=listing(samples.names))
        if samples.group:
            what = msg("the means of “{column}” by “{group}”", column=samples.column, group=samples.group)
        if analysis.test_of(index).p_value >= analysis.alpha:
            verdict = msg(
                "There is no evidence of a difference in {what}: {result}.", what=what, result=_result(analysis, index)
            )
            parts += [verdict, None if NOT_PROOF in parts else NOT_PROOF]
            continue
        parts.append(
            msg(
                "The hypothesis that {what} are equal is rejected: {result}.",
                what=what,
                result=_result(analysis, index),
            )
        )
        if not interacts:
            parts += _ordering_sentences(analysis, factor)
    return sentences(*parts)


def _extremes(highest: Text, lowest: Text, means: np.ndarray) -> Message:
    return msg(
        "The mean is highest for “{highest}” ({high}) and lowest for “{lowest}” ({low}).",
        highest=highest,
        lowest=lowest,
        high=np.nanmax(means),
        low=np.nanmin(means),
    )


def _ordering_sentences(analysis: Analysis, factor: Factor) -> list[Message | None]:
    names, pairs = factor.samples.names, factor.comparisons
    significant = [
        (names[first], names[second]) if difference > 0 else (names[second], names[first])
        for first, second, difference, p in zip(
            pairs.first, pairs.second, pairs.differences, pairs.p_values, strict=True
        )
        if p < analysis.alpha
    ]
    return [
        _extremes(names[factor.means.argmax()], names[factor.means.argmin()], factor.means),
        comparing.ordered_pairs_sentence(significant, POST_HOC_NAMES[analysis.post_hoc]) if len(names) > 2 else None,
    ]


def _interaction_sentences(analysis: Analysis, interacts: bool) -> list[Message]:
    assert analysis.crossing
    first, second = (factor.samples for factor in analysis.factors)
    details = {"first": first.group, "second": second.group, "result": _result(analysis, 2)}
    if not interacts:
        return [msg("There is no evidence that “{first}” and “{second}” interact: {result}.", **details)]
    means = analysis.crossing.means
    combinations = [f"{row} × {column}" for row in first.names for column in second.names]
    return [
        msg("“{first}” and “{second}” interact: {result}.", **details),
        _extremes(combinations[means.argmax()], combinations[means.argmin()], means),
        msg("Each one's effect depends on the other, so the main effects alone mislead: read the cell means."),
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
        cells += [Cells(msg("Marginal mean"), factor.means), Cells(msg("Std. error"), factor.errors)]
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
    title, note = msg("One-way analysis of variance"), None
    sources: list[Text] = [msg("Between groups"), msg("Within groups"), msg("Total", "sum of squares")]
    if analysis.crossing:
        names = [factor.samples.group or "" for factor in analysis.factors]
        sources = [*names, *([" × ".join(names)] if analysis.has_interaction else [])]
        sources += [msg("Error", "sum of squares"), msg("Corrected total")]
        title = msg("Two-way analysis of variance")
        note = msg("Type III sums of squares, as in SPSS. With unequal cells they need not add up to the total.")
    terms = [*anova.effects, anova.residual]
    cells = [
        Cells(msg("Source of variation"), sources),
        Cells(msg("Sum of squares"), [*(term.sum_of_squares for term in terms), anova.total]),
        Cells(DF, [*(term.df for term in terms), len(anova.residuals) - 1]),
        Cells(msg("Mean square"), [*(term.mean_square for term in terms), ""]),
        Cells("F", [*(term.statistic for term in anova.effects), "", ""]),
        p_cells([*(term.p_value for term in anova.effects), "", ""]),
        Cells(
            msg("Partial η²") if analysis.crossing else "η²", [*(t.partial_eta_squared for t in anova.effects), "", ""]
        ),
    ]
    return TableBlock("anova", title, cells, note)


def _welch_table(welch: core.HypothesisTest) -> TableBlock:
    cells = [
        Cells(TEST, ["Welch"]),
        Cells("F", [welch.statistic]),
        Cells("df₁", [welch.df[0]]),
        Cells("df₂", [welch.df[1]]),
        p_cells([welch.p_value]),
    ]
    return TableBlock("welch", msg("Test of equal means without assuming equal variances"), cells)


def _comparisons_table(analysis: Analysis, factor: Factor, number: int) -> TableBlock:
    pairs = factor.comparisons
    cells = [
        *comparing.pair_cells(factor.samples, pairs.first, pairs.second),
        Cells(msg("Mean difference (I − J)"), pairs.differences),
        Cells(msg("Std. error"), pairs.standard_errors),
        p_cells(pairs.p_values),
        *interval_cells(pairs.low, pairs.high, analysis.alpha),
    ]
    title = msg("Pairwise comparisons: {method}", method=POST_HOC_NAMES[analysis.post_hoc])
    return TableBlock(f"comparisons:{number}", title, cells)


def _cells_table(analysis: Analysis, crossing: Crossing) -> TableBlock:
    first, second = (factor.samples for factor in analysis.factors)
    rows, columns = np.nonzero(crossing.counts)
    cells = [
        Cells(first.header, [first.names[row] for row in rows]),
        Cells(second.header, [second.names[column] for column in columns]),
        Cells("n", crossing.counts[rows, columns]),
        Cells(comparing.MEAN_AND_STD, [comparing.mean_and_std(cell) for cell in crossing.cells if len(cell)]),
    ]
    return TableBlock("cells", msg("Cell means"), cells)


def _bar_chart(analysis: Analysis, factor: Factor, number: int) -> Chart:
    samples = factor.samples
    errors, meaning = factor.errors, msg("Bars are marginal means ± 1 standard error.")
    if analysis.crossing is None:
        errors = np.array([sample_std(values) or 0 for values in samples.values])
        meaning = msg("Bars are means ± 1 standard deviation.")
    marks: list[Mark] = [Bars("means", factor.means, errors=errors)]
    is_lettered = factor.letters is not None and len(samples.names) <= _MOST_LETTERED_BARS
    if factor.letters and is_lettered:
        tops = np.maximum(factor.means + errors, 0)
        marks.append(Labels("letters", np.arange(len(tops)), tops, factor.letters, tone="strong"))
    panel = Panel(marks, Axis(samples.group or "", samples.names), Axis(samples.measure))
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
    note = msg("SS is a sum of squares: A that of the effect tested, and E that of the error.")
    return Formula("model", msg("The model and the classical F statistic"), [model, _F_LINE], note=note)
