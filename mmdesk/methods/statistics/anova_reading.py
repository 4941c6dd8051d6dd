"""An analysis of variance in sentences."""

from __future__ import annotations

import numpy as np

from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods.statistics import comparing
from mmdesk.methods.statistics.anova_findings import POST_HOC_NAMES, Analysis, Factor
from mmdesk.methods.statistics.significance import NOT_PROOF, df_text, size_word

_MOST_DESCRIBED = 4


def _result(analysis: Analysis, effect: int) -> Message:
    test, eta = analysis.test_of(effect), analysis.anova.effects[effect].partial_eta_squared or 0
    return msg(
        "F({df}) = {f}, p {p:p}, {effect} = {eta} ({size})",
        df=df_text(test.df),
        f=test.statistic,
        p=test.p_value,
        effect=msg("partial η²") if analysis.crossing else "η²",
        eta=eta,
        size=size_word(eta, (0.01, 0.06, 0.14)),
    )


def anova_reading(analysis: Analysis) -> Message:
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
    within, compared, lines = second, first, means.T
    if len(first.names) < len(second.names):
        within, compared, lines = first, second, means
    each_level = [
        msg(
            "Where “{group}” is “{level}”, the means run from {low} (“{lowest}”) to {high} (“{highest}”).",
            group=within.group,
            level=level,
            low=line.min(),
            lowest=compared.names[line.argmin()],
            high=line.max(),
            highest=compared.names[line.argmax()],
        )
        for level, line in zip(within.names, lines, strict=True)
    ]
    overall = _extremes(combinations[means.argmax()], combinations[means.argmin()], means)
    return [
        msg("“{first}” and “{second}” interact: {result}.", **details),
        *(each_level if len(each_level) <= _MOST_DESCRIBED else [overall]),
        msg("Each one's effect depends on the other, so the main effects alone mislead: read the cell means."),
    ]
