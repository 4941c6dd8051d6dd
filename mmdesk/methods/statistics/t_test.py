from __future__ import annotations

from typing import Annotated

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.statistics import comparing
from mmdesk.methods.statistics.designs import DesignOptions, Samples, read_design
from mmdesk.methods.statistics.samples import FIELD_TRIAL, TRAINING
from mmdesk.methods.statistics.significance import (
    DF,
    NOT_PROOF,
    STANDARD_ERROR,
    TEST,
    interval_cells,
    p_cells,
    size_word,
)
from mmdesk.report import Cells, Formula, Reading, Report, TableBlock
from mmdesk.report.blocks import Remedy

_NAMES = {
    "welch": msg("Welch's t test"),
    "pooled": msg("Independent-samples t test"),
    "paired": msg("Paired-samples t test"),
    "one_sample": msg("One-sample t test"),
}
_FORMULAS = {
    "welch": [r"t = \frac{\overline{x}_1 - \overline{x}_2}{\sqrt{s_1^2 / n_1 + s_2^2 / n_2}}"],
    "pooled": [
        r"t = \frac{\overline{x}_1 - \overline{x}_2}{s_p \sqrt{1 / n_1 + 1 / n_2}}",
        r"s_p^2 = \frac{\left(n_1 - 1\right) s_1^2 + \left(n_2 - 1\right) s_2^2}{n_1 + n_2 - 2}",
    ],
    "paired": [r"d_i = x_{1i} - x_{2i}, \quad t = \frac{\overline{d}}{s_d / \sqrt{n}}"],
    "one_sample": [r"t = \frac{\overline{x} - \mu_0}{s / \sqrt{n}}"],
}


class Options(DesignOptions):
    equal_variance: Annotated[
        bool,
        fields.Flag(
            msg("Assume equal variances"),
            msg("Unticked, Welch's test is used, which is right whether or not they are equal."),
            when=fields.When("design", "independent"),
        ),
    ] = False


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    samples = read_design(inputs, options)
    _refuse_unfit(samples)
    first, last = samples.values[0], samples.values[-1]
    assumed_normal: list[tuple[Text, np.ndarray]] = list(zip(samples.names, samples.values, strict=True))
    if options.design == "independent":
        kind = "pooled" if options.equal_variance else "welch"
        levene = core.levene(samples.values)
        tests = {
            name: core.two_sample_t(first, last, options.alternative, options.alpha, pooled=name == "pooled")
            for name in ("pooled", "welch")
        }
    else:
        kind, levene = options.design, None
        differences = first - (last if options.design == "paired" else options.test_value)
        _refuse_flat([differences], samples)
        tests = {kind: core.one_sample_t(differences, options.alternative, options.alpha)}
        if options.design == "paired":
            assumed_normal = [(comparing.PAIRED_DIFFERENCES, differences)]
    test = tests[kind]
    _warn(inputs, options, assumed_normal, levene)
    return Report(
        data={
            "statistic": test.statistic,
            "df": test.df,
            "p_value": test.p_value,
            "mean_difference": test.mean_difference,
            "ci": test.ci,
            "cohens_d": test.cohens_d,
            "levene": levene,
            "n": samples.n,
            "groups": samples.summaries(),
        },
        blocks=[
            Reading(_reading(samples, options, test, kind)),
            _summary_table(samples, options, test, kind),
            _test_table(samples, options, tests, kind),
            *([_pairs_table(samples)] if kind == "paired" else []),
            comparing.assumptions_table(assumed_normal, samples.values if options.design == "independent" else ()),
            comparing.box_chart(samples, options, test.p_value),
            Formula("statistic", msg("Test statistic"), _FORMULAS[kind]),
        ],
    )


def _refuse_unfit(samples: Samples) -> None:
    if len(samples.names) > 2:
        if samples.group:
            message = msg(
                "“{column}” has {count} groups, and a t test compares 2. Use the analysis of variance (anova).",
                column=samples.group,
                count=len(samples.names),
            )
        else:
            message = msg(
                "{count} columns are chosen, and a t test compares 2. For more, use the analysis of variance (anova), "
                "or for paired samples the nonparametric tests.",
                count=len(samples.names),
            )
        raise InputError(message, samples.field)
    for name, values in zip(samples.names, samples.values, strict=True):
        if len(values) < 2:
            message = msg("“{sample}” has only one value, and a t test needs at least 2 in each sample.", sample=name)
            raise InputError(message, samples.field)
    if samples.design == "independent":
        _refuse_flat(samples.values, samples)


def _refuse_flat(tested: list[np.ndarray], samples: Samples) -> None:
    rounding = max(4 * np.spacing(np.abs(np.concatenate(samples.values)).max()), 1e-100)
    if all(np.ptp(values) <= rounding for values in tested):
        if samples.design != "paired":
            raise comparing.no_variation(samples)
        message = msg(
            "{columns} differ by the same amount in every row, so there is no error to test against.",
            columns=samples.names,
        )
        raise InputError(message, "columns")


def _warn(
    inputs: Inputs, options: Options, assumed_normal: list[tuple[Text, np.ndarray]], levene: core.HypothesisTest | None
) -> None:
    small = [(name, core.shapiro_wilk(x)) for name, x in assumed_normal if len(x) < comparing.NORMALITY_MATTERS_BELOW]
    if doubtful := [name for name, test in small if test and test.p_value < 0.05]:
        text = msg(
            "Few values, and not normal by Shapiro-Wilk: {samples}. A nonparametric test is safer.",
            samples=listing(doubtful),
        )
        same_samples = options.model_dump(exclude={"equal_variance"}, exclude_defaults=True)
        inputs.warn("non_normal", text, Remedy(msg("Run a nonparametric test"), "rank_test", same_samples))
    if options.equal_variance and levene and levene.p_value < 0.05:
        text = msg("The variances differ (Levene p {p:p}), so the pooled test may mislead.", p=levene.p_value)
        inputs.warn("unequal_variances", text, Remedy(msg("Use Welch's test"), "t_test", {"equal_variance": False}))


def _reading(samples: Samples, options: Options, test: core.TTest, kind: str) -> Message:
    first, second = comparing.compared(samples, options)
    gap = {"first": first, "second": second, "mean": samples.values[0].mean(), "gap": abs(test.mean_difference)}
    if test.mean_difference > 0:
        difference = msg("The mean of {first} is {mean}, which is {gap} higher than {second}.", **gap)
    elif test.mean_difference < 0:
        difference = msg("The mean of {first} is {mean}, which is {gap} lower than {second}.", **gap)
    else:
        difference = msg("The mean of {first} is {mean}, the same as {second}.", **gap)
    result = {"test": _NAMES[kind], "df": round(test.df, 2), "t": test.statistic, "p": test.p_value}
    is_significant = test.p_value < options.alpha
    if is_significant:
        verdict = msg("{test} rejects the hypothesis of no difference: t({df}) = {t}, p {p:p}.", **result)
    elif options.alternative != "two_sided":
        verdict = msg("{test} finds no evidence of a difference in that direction: t({df}) = {t}, p {p:p}.", **result)
    else:
        verdict = msg("{test} finds no evidence of a difference: t({df}) = {t}, p {p:p}.", **result)
    size = msg(
        "The {level:percent} confidence interval of the difference is {low} to {high}; Cohen's d = {d} ({size}).",
        level=1 - options.alpha,
        low=test.ci[0],
        high=test.ci[1],
        d=test.cohens_d,
        size=size_word(test.cohens_d, (0.2, 0.5, 0.8)),
    )
    opening = comparing.subject_sentence(samples), difference, comparing.direction_sentence(samples, options)
    return sentences(*opening, verdict, None if is_significant else NOT_PROOF, size)


def _summary_table(samples: Samples, options: Options, test: core.TTest, kind: str) -> TableBlock:
    count = len(samples.names)
    cells = [
        Cells(samples.header, samples.names),
        Cells("n", [len(values) for values in samples.values]),
        Cells(comparing.MEAN_AND_STD, [comparing.mean_and_std(values) for values in samples.values]),
        Cells(msg("Std. error of the mean"), [core.summarize(values).standard_error for values in samples.values]),
        *([Cells(msg("Test value"), [options.test_value], "full")] if kind == "one_sample" else []),
        Cells("t", comparing.first_row(test.statistic, count)),
        p_cells(comparing.first_row(test.p_value, count)),
        Cells("Cohen's d", comparing.first_row(test.cohens_d, count)),
    ]
    divisor = {
        "independent": msg("d divides by the pooled standard deviation."),
        "paired": msg("d divides by the standard deviation of the differences."),
    }.get(options.design)
    return TableBlock("summary", _NAMES[kind], cells, sentences(comparing.sides_note(options), divisor))


def _test_table(samples: Samples, options: Options, tests: dict[str, core.TTest], kind: str) -> TableBlock:
    names = _NAMES | {"pooled": msg("Equal variances assumed"), "welch": msg("Not assumed (Welch)")}
    each = list(tests.values())
    cells = [
        Cells(TEST, [names[name] for name in tests]),
        Cells("t", [test.statistic for test in each]),
        Cells(DF, [test.df for test in each]),
        p_cells([test.p_value for test in each]),
        Cells(msg("Difference", "of means"), [test.mean_difference for test in each]),
        Cells(STANDARD_ERROR, [test.standard_error for test in each]),
        *interval_cells([test.ci[0] for test in each], [test.ci[1] for test in each], options.alpha),
    ]
    first, second = comparing.compared(samples, options)
    note = sentences(
        msg("The difference is {first} minus {second}.", first=first, second=second),
        msg("The test used is in bold.") if len(tests) > 1 else None,
    )
    used = [list(tests).index(kind)] if len(tests) > 1 else []
    return TableBlock("tests", msg("The difference and its confidence interval"), cells, note, strong_rows=used)


def _pairs_table(samples: Samples) -> TableBlock:
    first, second = samples.values
    cells = [
        Cells(msg("Pairs", "paired samples"), [samples.n]),
        Cells(msg("Differences, mean ± SD"), [comparing.mean_and_std(first - second)]),
    ]
    if samples.n > 2:
        correlations = core.correlate(np.column_stack(samples.values), "pearson")
        cells += [
            Cells("Pearson r", [correlations.coefficients[0, 1]], "fixed"),
            p_cells([correlations.p_values[0, 1]]),
        ]
    note = msg("This p tests the correlation of the two samples, not their difference.") if samples.n > 2 else None
    return TableBlock("pairs", msg("Paired differences and correlation"), cells, note)


METHOD = Method(
    id="t_test",
    name=msg("t test"),
    summary=msg("Tests whether two means differ: two groups, before and after, or one sample against a standard."),
    aliases=("Welch", "Student", "独立样本t检验", "配对样本t检验", "单样本t检验", "均值比较", "差异性分析"),
    options=Options,
    run=run,
    examples=[
        Example({"column": "Grain yield", "group": "Irrigation"}, FIELD_TRIAL, msg("Independent samples")),
        Example({"design": "paired", "columns": ["Week 0", "Week 8"]}, TRAINING, msg("Paired samples")),
        Example(
            {"design": "one_sample", "column": "Week 0", "test_value": 75}, TRAINING, msg("One sample against a value")
        ),
    ],
)
