from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods import BaseOptions, Example, Inputs, Method, Rows, fields
from mmdesk.methods.statistics import checks, comparing, designs
from mmdesk.methods.statistics.anova_findings import POST_HOC_NAMES, Analysis, Crossing, Factor
from mmdesk.methods.statistics.anova_report import anova_blocks
from mmdesk.methods.statistics.designs import Samples
from mmdesk.methods.statistics.samples import FIELD_TRIAL
from mmdesk.report import Report
from mmdesk.report.blocks import Remedy


def _has_two_factors(options: Mapping[str, Any]) -> bool:
    return bool(options.get("second_group")) and options.get("layout") != "wide"


class Options(BaseOptions):
    layout: Annotated[designs.Layout, designs.layout_field()] = "long"
    column: Annotated[str | None, designs.VALUES] = None
    group: Annotated[str | None, designs.GROUP] = None
    columns: Annotated[list[str] | None, designs.SAMPLES] = None
    second_group: Annotated[
        str | None,
        fields.Column(
            msg("Second grouping column"),
            msg("Choose one for a two-way analysis."),
            kinds=fields.ANY_KIND,
            when=designs.is_grouped,
        ),
    ] = None
    interaction: Annotated[
        bool,
        fields.Flag(
            msg("Include the interaction"),
            msg("Tests whether one factor's effect depends on the other factor."),
            when=_has_two_factors,
        ),
    ] = True
    post_hoc: Annotated[
        Literal["tukey", "games_howell", "lsd", "bonferroni"] | None,
        fields.Choice(
            msg("Post hoc comparisons"),
            msg("Automatic is Tukey's, or Games-Howell after Welch's test."),
            {None: msg("Automatic"), **POST_HOC_NAMES},
        ),
    ] = None
    equal_variance: Annotated[
        bool | None,
        fields.Choice(
            msg("Variances of the groups"),
            msg("Automatic uses Welch's test when Levene's test finds that they differ."),
            {None: msg("Automatic"), True: msg("Equal variances assumed"), False: msg("Not assumed (Welch)")},
            advanced=True,
            when=fields.When("second_group", None),
        ),
    ] = None
    alpha: Annotated[float, fields.ALPHA] = 0.05


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    rows = None
    if designs.is_wide(options.layout, options.column, options.group, options.columns):
        if options.second_group:
            message = msg("A two-way analysis needs one column of values and two grouping columns.")
            raise InputError(message, "second_group")
        samples = designs.read_wide(inputs, options.columns)
    else:
        assert options.column and options.group
        rows = inputs.complete_rows([options.column, options.group, options.second_group])
        samples = Samples.of_groups(rows, options.column, options.group)
    _refuse_single_rows(samples.group, samples.values, samples.field)
    try:
        analysis = _two_way(rows, samples, options) if rows and options.second_group else _one_way(samples, options)
    except core.NoVariation:
        raise comparing.no_variation(samples) from None
    _warn(inputs, options, analysis)
    return Report(_values(analysis), anova_blocks(analysis))


def _refuse_single_rows(name: str | None, samples: list[np.ndarray], field: str) -> None:
    if all(len(values) == 1 for values in samples):
        message = msg("Each column has only one value, so the error cannot be estimated. Add more rows.")
        if name:
            message = msg(
                "Every row is its own group of “{column}”, so the error cannot be estimated. "
                "Choose a column whose values repeat.",
                column=name,
            )
        raise InputError(message, field)


def _one_way(samples: Samples, options: Options) -> Analysis:
    anova, levene = core.one_way(samples.values), core.levene(samples.values)
    flat = [name for name, values in zip(samples.names, samples.values, strict=True) if np.ptp(values) == 0]
    if flat and (options.equal_variance is False or options.post_hoc == "games_howell"):
        message = msg(
            "Welch's test and Games-Howell need each group's own variance, and “{sample}” has one row or does not "
            "vary. Leave this automatic.",
            sample=flat[0],
        )
        raise InputError(message, "equal_variance" if options.equal_variance is False else "post_hoc")
    welch = None if flat else core.welch_anova(samples.values)
    variances_differ = levene is not None and levene.p_value < 0.05
    uses_welch = not flat and (variances_differ if options.equal_variance is None else not options.equal_variance)
    post_hoc = options.post_hoc or ("games_howell" if uses_welch else "tukey")
    factor = Factor.of(samples, anova, 0, post_hoc, options.alpha)
    return Analysis(anova, [factor], levene, post_hoc, options.alpha, welch=welch, uses_welch=uses_welch)


def _two_way(rows: Rows, first: Samples, options: Options) -> Analysis:
    assert options.column and options.group and options.second_group
    if options.equal_variance is False or options.post_hoc == "games_howell":
        message = msg("Welch's test and Games-Howell are for one factor only. Leave this automatic.")
        raise InputError(message, "post_hoc" if options.post_hoc == "games_howell" else "equal_variance")
    y, levels = rows.numbers(options.column), designs.read_factor(rows, options.second_group, "second_group")
    second = Samples("independent", levels.names, checks.split_by_level(y, levels), first.column, options.second_group)
    _refuse_single_rows(second.group, second.values, "second_group")
    codes = rows.levels(options.group).codes, levels.codes
    counts = core.cell_counts(*codes)
    names = {"first": options.group, "second": options.second_group}
    if core.are_confounded(counts):
        message = msg(
            "The effects of “{first}” and “{second}” cannot be told apart, since their groups go together. "
            "Use one of them.",
            **names,
        )
        raise InputError(message, "second_group")
    if rows.n < sum(counts.shape):
        message = msg("“{first}” and “{second}” have too many groups for so few rows. Add more rows.", **names)
        raise InputError(message, "second_group")
    interaction = options.interaction and _can_interact(rows.inputs, counts, first, second)
    anova = core.two_way(y, *codes, interaction=interaction)
    ordered = y[np.argsort(codes[0] * len(levels) + codes[1], kind="stable")]
    crossing = Crossing(counts, np.split(ordered, counts.cumsum()[:-1]))
    post_hoc = options.post_hoc or "tukey"
    factors = [
        Factor.of(samples, anova, index, post_hoc, options.alpha) for index, samples in enumerate((first, second))
    ]
    levene = core.levene(crossing.filled)
    return Analysis(anova, factors, levene, post_hoc, options.alpha, crossing)


def _can_interact(inputs: Inputs, counts: np.ndarray, first: Samples, second: Samples) -> bool:
    if counts.min() == 0:
        row, column = np.argwhere(counts == 0)[0]
        text = msg(
            "No row has both “{first}” and “{second}”, so only the main effects are tested.",
            first=first.names[row],
            second=second.names[column],
        )
    elif counts.max() == 1:
        text = msg("Each combination has only one row, so only the main effects are tested.")
    else:
        return True
    inputs.warn("interaction_dropped", text)
    return False


def _warn(inputs: Inputs, options: Options, analysis: Analysis) -> None:
    is_one_way = analysis.crossing is None
    if analysis.levene and analysis.levene.p_value < 0.05 and not analysis.uses_welch:
        text = msg("The variances differ (Levene p {p:p}), so the classical F may mislead.", p=analysis.levene.p_value)
        remedy = Remedy(msg("Use Welch's test"), "anova", {"equal_variance": False}) if analysis.welch else None
        inputs.warn("unequal_variances", text, remedy)
    if min(map(len, analysis.cells)) < comparing.NORMALITY_MATTERS_BELOW:
        normality = core.normality_check(analysis.anova.residuals)
        if normality and normality.p_value < 0.05:
            text = msg(
                "The residuals are not normal (p {p:p}), and some groups are small. "
                "Try logarithms or a nonparametric test.",
                p=normality.p_value,
            )
            same = options.model_dump(include={"layout", "column", "group", "columns", "alpha"}, exclude_defaults=True)
            remedy = Remedy(msg("Run a nonparametric test"), "rank_test", same) if is_one_way else None
            inputs.warn("non_normal", text, remedy)
    if analysis.post_hoc == "lsd" and any(len(factor.samples.names) > 3 for factor in analysis.factors):
        text = msg(
            "LSD does not allow for the number of comparisons, so with over 3 groups it finds false differences."
        )
        inputs.warn("unadjusted_comparisons", text, Remedy(msg("Use Tukey's test"), "anova", {"post_hoc": "tukey"}))


def _values(analysis: Analysis) -> dict[str, Any]:
    factors = {factor.samples.group or "group": factor for factor in analysis.factors}
    terms = dict(zip([*factors, ":".join(factors)], analysis.anova.effects, strict=False))
    first = analysis.factors[0].samples
    values: dict[str, Any] = {
        "terms": terms | {"residual": analysis.anova.residual},
        "levene": analysis.levene,
        "post_hoc": analysis.post_hoc,
        "means": {name: factor.by_level(factor.means) for name, factor in factors.items()},
        "letters": {name: factor.letters and factor.by_level(factor.letters) for name, factor in factors.items()},
        "comparisons": {name: _comparison_values(factor) for name, factor in factors.items()},
        "n": first.n,
        "groups": first.summaries(),
    }
    if analysis.crossing is None:
        test = analysis.test_of(0)
        name = "welch" if analysis.uses_welch else "anova"
        values |= {"test": name, "statistic": test.statistic, "df": test.df, "p_value": test.p_value}
    return values


def _comparison_values(factor: Factor) -> dict[str, Any]:
    pairs = factor.comparisons
    entries = [
        {"difference": difference, "p_value": p_value, "ci": [low, high]}
        for difference, p_value, low, high in zip(pairs.differences, pairs.p_values, pairs.low, pairs.high, strict=True)
    ]
    return comparing.by_pair(factor.samples.names, zip(pairs.first, pairs.second, entries, strict=True))


METHOD = Method(
    id="anova",
    name=msg("Analysis of variance"),
    summary=msg("Tests whether the means of several groups differ, by one factor or two, and finds which ones do."),
    aliases=(
        *("one-way", "two-way", "Tukey", "LSD", "post hoc"),
        *("单因素方差分析", "双因素方差分析", "交互作用", "事后多重比较", "字母标记"),
    ),
    options=Options,
    run=run,
    examples=[
        Example({"column": "Grain yield", "group": "Fertilizer"}, FIELD_TRIAL, msg("One-way analysis of variance")),
        Example(
            {"column": "Grain yield", "group": "Fertilizer", "second_group": "Irrigation"},
            FIELD_TRIAL,
            msg("Two-way analysis of variance"),
        ),
    ],
)
