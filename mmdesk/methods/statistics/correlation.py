from __future__ import annotations

from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, fields
from mmdesk.methods.statistics import checks
from mmdesk.methods.statistics.correlation_report import NAMES, SYMBOLS, Findings
from mmdesk.methods.statistics.samples import STUDENTS
from mmdesk.methods.statistics.significance import (
    NOT_PROOF,
    size_word,
)
from mmdesk.report import Reading, Report
from mmdesk.report.blocks import Remedy

MOST_COLUMNS = 300


class Options(BaseOptions):
    columns: Annotated[
        list[str],
        fields.Columns(msg("Columns"), msg("Every pair of them gets a coefficient."), role="measure", at_least=2),
    ]
    method: Annotated[
        Literal["pearson", "spearman", "kendall"] | None,
        fields.Choice(
            msg("Correlation coefficient"),
            msg("Automatic takes Kendall for ratings, Pearson for normal-looking data, and otherwise Spearman."),
            {None: msg("Automatic"), **NAMES},
        ),
    ] = None
    controls: Annotated[
        list[str] | None,
        fields.Columns(
            msg("Held fixed (partial correlation)"), msg("Their linear influence is taken out of every column first.")
        ),
    ] = None
    alpha: Annotated[float, fields.ALPHA] = 0.05


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    names, controls = options.columns, options.controls or []
    _refuse_unfit(inputs, options)
    rows = inputs.complete_rows([*names, *controls], at_least=3 + len(controls))
    x, held = rows.matrix(names), rows.matrix(controls) if controls else None
    suggestion = core.suggest_coefficient(x, bool(controls))
    method = options.method or suggestion.method
    found = Findings(names, x, held, method, core.correlate(x, method, held, progress), options.alpha)
    _warn(inputs, options, found, suggestion)
    return Report(_values(found, suggestion), [Reading(_reading(options, found, suggestion)), *found.blocks()])


def _values(found: Findings, suggestion: core.Suggestion) -> dict[str, Any]:
    def by_column(matrix: list[list[Any]]) -> dict[str, dict[str, Any]]:
        names = found.names
        return {name: dict(zip(names, row, strict=True)) for name, row in zip(names, matrix, strict=True)}

    return {
        "method": found.method,
        "suggested_method": suggestion.method,
        "n": found.n,
        "coefficients": by_column(found.result.coefficients.tolist()),
        "p_values": by_column(found.result.p_values.tolist()),
        "adjusted_p_values": by_column(found.result.adjusted_p_values.tolist()),
        "ci": found.interval and by_column(_ends(found.interval)),
    }


def _ends(interval: tuple[np.ndarray, np.ndarray]) -> list[list[Any]]:
    return [[None if np.isnan(ends[0]) else ends for ends in row] for row in np.dstack(interval).tolist()]


def _refuse_unfit(inputs: Inputs, options: Options) -> None:
    controls = options.controls or []
    checks.refuse_many_columns([*options.columns, *controls], MOST_COLUMNS, "columns")
    if controls and options.method == "kendall":
        raise InputError(msg("Kendall's tau-b cannot be used with controls held fixed. Choose Spearman."), "method")
    for name in controls:
        if name in options.columns:
            message = msg("“{column}” is both correlated and held fixed. Untick it in one list.", column=name)
            raise InputError(message, "controls")
    for name in options.columns:
        checks.refuse_empty(inputs, name, "columns")
        if inputs.table[name].kind == "text" and not inputs.is_numeric(name):
            message = msg(
                "“{column}” holds text, which has no correlation. For categories, use the chi-square test of "
                "independence (independence_test).",
                column=name,
            )
            raise InputError(message, "columns")


def _warn(inputs: Inputs, options: Options, found: Findings, suggestion: core.Suggestion) -> None:
    if options.method == "pearson" and suggestion.method != "pearson":
        text = sentences(_reason(options, suggestion), msg("Pearson's r and its test may mislead here."))
        remedy = Remedy(msg("Use the suggested coefficient"), "correlation", {"method": suggestion.method})
        inputs.warn("method_unsuited", text, remedy)
    if flat := [options.columns[index] for index in np.flatnonzero(np.isnan(np.diag(found.result.coefficients)))]:
        text = msg("No coefficient for {columns}: there is no variation to correlate.", columns=listing(flat))
        inputs.warn("constant_column", text)
    if found.n < 10:
        inputs.warn("small_sample", msg("With only {n} rows, a coefficient can be large by chance.", n=found.n))


def _reason(options: Options, suggestion: core.Suggestion) -> Message:
    deciding = suggestion.rating_scales or suggestion.non_normal or suggestion.two_valued
    details = {"name": NAMES[suggestion.method], "columns": listing((options.columns[i] for i in deciding), 4)}
    if suggestion.rating_scales:
        return msg("{name} suits these data, since there are rating scales with many ties ({columns}).", **details)
    if suggestion.non_normal:
        return msg("{name} suits these data, since not all columns look normal ({columns}).", **details)
    if suggestion.two_valued:
        return msg(
            "{name} suits these data, since each column either looks normal or has just two values ({columns}).",
            **details,
        )
    return msg("{name} suits these data, since no column departs clearly from a normal distribution.", **details)


def _reading(options: Options, found: Findings, suggestion: core.Suggestion) -> Message:
    method, result = found.method, found.result
    first, second = result.strongest_pairs()
    if not len(first):
        return msg("Fewer than two of the columns vary, so there is no correlation to give.")
    choice = _reason(options, suggestion)
    if method != suggestion.method:
        choice = msg(
            "{name} is used, as chosen. The suggestion was another: {reason}", name=NAMES[method], reason=choice
        )
    parts = [
        choice,
        msg("Held fixed: {columns}.", columns=listing(options.controls)) if options.controls else None,
    ]
    p_values = result.p_values[first, second]
    significant = np.flatnonzero(p_values < options.alpha)
    if len(first) > 1:
        counts = msg(
            "Of {total} pairs, {count} {count:is|are} significant at {alpha:full}, and {adjusted} after Holm's "
            "adjustment for testing so many.",
            total=len(first),
            count=len(significant),
            alpha=options.alpha,
            adjusted=int(np.sum(result.adjusted_p_values[first, second] < options.alpha)),
        )
        parts.append(counts)
    for pair in significant[:3] if len(significant) else [0]:
        parts.append(_pair_sentence(found, (first[pair], second[pair])))
    parts.append(msg("A correlation does not show that one causes the other.") if len(significant) else NOT_PROOF)
    return sentences(*parts)


def _pair_sentence(found: Findings, pair: tuple[int, int]) -> Message:
    method, result = found.method, found.result
    r, p_value = result.coefficients[pair], result.p_values[pair]
    figures = msg(
        "{symbol} = {r}, {size}, p {p:p}",
        symbol=SYMBOLS[method],
        r=r,
        size=f"df = {result.df}" if method == "pearson" else f"n = {found.n}",
        p=p_value,
    )
    details = {"first": found.names[pair[0]], "second": found.names[pair[1]], "figures": figures}
    if p_value >= found.alpha:
        return msg("There is no evidence of a correlation between “{first}” and “{second}” ({figures}).", **details)
    details["size"] = size_word(r, (0.1, 0.3, 0.5))
    if r > 0:
        return msg("“{first}” and “{second}” tend to rise together ({figures}; effect size {size}).", **details)
    return msg("“{second}” tends to fall as “{first}” rises ({figures}; effect size {size}).", **details)


METHOD = Method(
    id="correlation",
    name=msg("Correlation analysis"),
    summary=msg("Measures how closely columns rise and fall together, with the coefficient that suits the data."),
    aliases=(
        *("Pearson", "Spearman", "Kendall", "partial", "heat map"),
        *("皮尔逊", "斯皮尔曼", "肯德尔", "秩相关", "等级相关", "偏相关", "热力图"),
    ),
    options=Options,
    run=run,
    examples=[Example({"columns": ["Study hours", "Sleep hours", "Exam score"]}, STUDENTS)],
)
