from __future__ import annotations

from typing import Annotated

import numpy as np

from mmdesk.core import multivariate as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, Rows, fields
from mmdesk.methods.multivariate import presenting
from mmdesk.methods.multivariate.canonical_report import MOST_DESCRIBED, Side, canonical_blocks
from mmdesk.methods.multivariate.samples import BODY, FITNESS, FITNESS_TESTS
from mmdesk.methods.statistics import checks
from mmdesk.methods.statistics.significance import NOT_PROOF, df_text
from mmdesk.report import Reading, Report

MOST_COLUMNS = 200


class Options(BaseOptions):
    x_columns: Annotated[list[str], fields.Columns(msg("First set (X)"), msg("The columns that make up U1, U2, …"))]
    y_columns: Annotated[list[str], fields.Columns(msg("Second set (Y)"), msg("The columns that make up V1, V2, …"))]
    label: Annotated[str | None, fields.LABEL] = None
    alpha: Annotated[float, fields.ALPHA] = 0.05


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    for name in options.y_columns:
        if name in options.x_columns:
            raise InputError(msg("“{column}” is in both sets. Untick it in one.", column=name), "y_columns")
    columns = [*options.x_columns, *options.y_columns]
    checks.refuse_many_columns(columns, MOST_COLUMNS, "y_columns")
    rows = inputs.complete_rows(columns)
    if rows.n <= len(columns) + 1:
        message = msg(
            "With {n} complete rows for {count} columns, a correlation of 1 is forced whatever the data. "
            "At least {needed} rows are needed: add rows, or choose fewer columns.",
            n=rows.n,
            count=len(columns),
            needed=len(columns) + 2,
        )
        raise InputError(message, "y_columns")
    x, y = _read_set(rows, options.x_columns, "x_columns"), _read_set(rows, options.y_columns, "y_columns")
    result = core.canonical_correlation(x, y)
    significant = result.significant_pairs(options.alpha)
    _warn(inputs, columns, rows.n, np.r_[x.inflation_factors(), y.inflation_factors()], significant)

    sides = Side("x", options.x_columns, "U", "V", result.x), Side("y", options.y_columns, "V", "U", result.y)
    scores = presenting.by_row(rows, [*sides[0].names, *sides[1].names], np.c_[result.x.scores, result.y.scores])
    return Report(
        data={
            "n": rows.n,
            "correlations": result.correlations,
            "tests": result.tests,
            "significant_pairs": significant,
            **sides[0].values(),
            **sides[1].values(),
            "scores": scores,
        },
        blocks=[
            Reading(_reading(result, sides, significant)),
            *canonical_blocks(result, sides, significant, rows.names(options.label)),
        ],
        columns=presenting.saved_columns(scores),
    )


def _read_set(rows: Rows, names: list[str], field: str) -> core.ColumnSet:
    x = rows.matrix(names)
    for name, values in zip(names, x.T, strict=True):
        checks.refuse_constant(name, values, field)
    columns = core.ColumnSet.of(x)
    if (redundant := columns.first_redundant()) is not None:
        message = msg(
            "“{column}” is a combination of earlier columns of its set. Leave it out.", column=names[redundant]
        )
        raise InputError(message, field)
    return columns


def _warn(inputs: Inputs, columns: list[str], n: int, inflation: np.ndarray, significant: int) -> None:
    if n < 10 * len(columns):
        text = msg(
            "{n} rows are few for {p} columns. With under 10 rows a column, the first correlation is inflated.",
            n=n,
            p=len(columns),
        )
        inputs.warn("small_sample", text)
    if inflated := [columns[index] for index in np.flatnonzero(inflation > 10)]:
        text = msg(
            "Nearly repeated within their set (VIF above 10): {columns}. Read the loadings, not the coefficients.",
            columns=listing(inflated),
        )
        inputs.warn("multicollinearity", text)
    if not significant:
        inputs.warn("no_significant_pair", msg("No pair is significant, so the variates should not be interpreted."))


def _reading(result: core.Canonical, sides: tuple[Side, Side], significant: int) -> Message:
    test = result.tests[0]
    figures = msg(
        "Wilks' Λ = {wilks}, F({df}) = {f}, p {p:p}",
        wilks=test.wilks_lambda,
        df=df_text(test.df),
        f=test.statistic,
        p=test.p_value,
    )
    if not significant:
        verdict = msg(
            "There is no evidence of a relation between the two sets ({figures}); the largest correlation is {r}.",
            figures=figures,
            r=result.correlations[0],
        )
        return sentences(verdict, NOT_PROOF)
    verdict = msg(
        "The hypothesis that the two sets are unrelated is rejected ({figures}), and {count} of {total} pairs "
        "{count:is|are} significant.",
        figures=figures,
        count=significant,
        total=len(result.tests),
    )
    pairs = [
        msg(
            "Pair {number} (r = {r}) links {first} with {second}.",
            number=pair + 1,
            r=result.correlations[pair],
            first=presenting.leading_columns(sides[0].columns, result.x.loadings[:, pair]),
            second=presenting.leading_columns(sides[1].columns, result.y.loadings[:, pair]),
        )
        for pair in range(min(significant, MOST_DESCRIBED))
    ]
    redundancy = msg(
        "Through the significant pairs, X explains {of_y:percent} of the variance of Y, and Y explains {of_x:percent} "
        "of that of X (the redundancy).",
        of_y=result.y.redundancy[:significant].sum(),
        of_x=result.x.redundancy[:significant].sum(),
    )
    return sentences(verdict, *pairs, redundancy, msg("A correlation does not show that one causes the other."))


METHOD = Method(
    id="canonical_correlation",
    name=msg("Canonical correlation analysis"),
    summary=msg("Finds how one set of columns relates to another set as a whole, and which columns carry the link."),
    aliases=("CCA", "redundancy", "典型变量", "典型载荷", "冗余分析", "两组变量相关"),
    options=Options,
    run=run,
    examples=[Example({"x_columns": BODY, "y_columns": FITNESS}, FITNESS_TESTS)],
)
