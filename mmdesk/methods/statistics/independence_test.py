from __future__ import annotations

from typing import Annotated, Literal

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.statistics.counts import CountOptions, Counts, read_counts
from mmdesk.methods.statistics.independence_report import NAMES, expected_sentence, independence_blocks
from mmdesk.methods.statistics.samples import COMMUTERS
from mmdesk.methods.statistics.significance import NOT_PROOF, TEST, size_word
from mmdesk.report import Reading, Report
from mmdesk.report.blocks import Remedy

MOST_FISHER_CASES = 10_000_000


class Options(CountOptions):
    test: Annotated[
        Literal["chi_square", "yates", "fisher"] | None,
        fields.Choice(
            TEST,
            msg("Automatic takes Fisher's test when expected counts are small, and otherwise Pearson's."),
            {None: msg("Automatic"), **{name: NAMES[name] for name in ("chi_square", "yates", "fisher")}},
        ),
    ] = None
    alpha: Annotated[float, fields.ALPHA] = 0.05
    seed: Annotated[int, fields.SEED] = 0


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    counts = read_counts(inputs, options)
    table = core.analyze_counts(counts.observed)
    test = _choose_test(inputs, options, table)
    needs_fisher = test == "fisher" or (table.is_two_by_two and table.n <= MOST_FISHER_CASES)
    p_values = {
        "chi_square": table.chi_square.p_value,
        "yates": table.yates.p_value if table.yates else None,
        "likelihood_ratio": table.likelihood_ratio.p_value,
        "fisher": core.fisher_p(table.observed, options.seed, progress) if needs_fisher else None,
    }
    p_value = p_values[test] or 0.0
    odds = core.odds_ratio(table.observed, options.alpha)
    return Report(
        data={
            "test": test,
            "p_value": p_value,
            "statistic": table.chi_square.statistic,
            "df": table.chi_square.df,
            "n": table.n,
            "p_values": p_values,
            "cramers_v": table.cramers_v,
            "observed": counts.by_cell(table.observed),
            "expected": counts.by_cell(table.expected),
            "adjusted_residuals": counts.by_cell(table.adjusted_residuals),
            "odds_ratio": odds and odds.ratio,
            "odds_ratio_ci": odds and odds.ci,
        },
        blocks=[
            Reading(_reading(counts, options, table, test, p_value)),
            *independence_blocks(counts, table, test, p_values, odds, options.alpha),
        ],
    )


def _choose_test(inputs: Inputs, options: Options, table: core.Contingency) -> str:
    fisher_is_possible = table.n <= MOST_FISHER_CASES
    if options.test == "yates" and not table.is_two_by_two:
        raise InputError(msg("The continuity correction (yates) is for 2×2 tables only. Choose another test."), "test")
    if options.test == "fisher" and not fisher_is_possible:
        message = msg("Fisher's test takes at most {limit} cases. Choose another test.", limit=MOST_FISHER_CASES)
        raise InputError(message, "test")
    test = options.test or ("fisher" if table.is_sparse and fisher_is_possible else "chi_square")
    if table.is_sparse:
        text = sentences(
            expected_sentence(table),
            msg("That is too few for the chi-square p to be trusted."),
            msg("Quote Fisher's p.") if test == "fisher" else None,
        )
        remedy = Remedy(msg("Use Fisher's test"), "independence_test", {"test": "fisher"})
        inputs.warn("small_expected_counts", text, remedy if test != "fisher" and fisher_is_possible else None)
    return test


def _reading(counts: Counts, options: Options, table: core.Contingency, test: str, p_value: float) -> Message:
    if options.test:
        why = msg("{name} is used, as chosen.", name=NAMES[test])
    elif test == "fisher":
        why = msg("Fisher's exact test is used, since some expected counts are small.")
    elif table.is_sparse:
        why = msg("Pearson's chi-square test is used, since there are too many cases for Fisher's.")
    else:
        why = msg("Pearson's chi-square test is used, since the expected counts are large enough.")
    statistic = table.yates if test == "yates" and table.yates else table.chi_square
    numbers = {"df": statistic.df, "value": statistic.statistic, "n": table.n, "p": p_value}
    figures = msg("χ²({df}) = {value}, n = {n}, p {p:p}", **numbers)
    if test == "fisher":
        figures = msg("χ²({df}) = {value}, n = {n}, Fisher's p {p:p}", **numbers)
    variables = msg("“{first}” and “{second}”", first=counts.rows.title, second=counts.columns.title)
    if counts.is_typed:
        rows, columns = listing(counts.rows.names, 4), listing(counts.columns.names, 4)
        variables = msg("the rows ({rows}) and the columns ({columns})", rows=rows, columns=columns)
    details = {"variables": variables, "figures": figures}
    size = size_word(table.phi, (0.1, 0.3, 0.5))
    strength = msg("The effect size is {name} = {value} ({size}).", name="Cramér's V", value=table.cramers_v, size=size)
    if p_value >= options.alpha:
        verdict = msg("There is no evidence of an association between {variables}: {figures}.", **details)
        return sentences(why, verdict, NOT_PROOF, strength)
    verdict = msg("Independence is rejected, so {variables} are associated: {figures}.", **details)
    more, fewer = (_cells_beyond(counts, sign * table.adjusted_residuals) for sign in (1, -1))
    return sentences(
        why,
        verdict,
        strength,
        msg("More cases than expected: {cells}.", cells=listing(more, 4)) if more else None,
        msg("Fewer than expected: {cells}.", cells=listing(fewer, 4)) if fewer else None,
        msg("An association does not show that one causes the other."),
    )


def _cells_beyond(counts: Counts, residuals: np.ndarray) -> list[str]:
    places = sorted(np.argwhere(residuals > 1.96).tolist(), key=lambda place: -residuals[*place])
    return [f"{counts.rows.names[row]} × {counts.columns.names[column]}" for row, column in places]


METHOD = Method(
    id="independence_test",
    name=msg("Chi-square test of independence"),
    summary=msg("Tests whether two columns of categories are associated, from the data or from a table of counts."),
    aliases=(
        *("contingency table", "crosstab", "Fisher exact", "R×C"),
        *("卡方检验", "交叉表", "列联分析", "费希尔精确检验"),
    ),
    options=Options,
    run=run,
    table="optional",
    examples=[
        Example(
            {"row_variable": "Home district", "column_variable": "Travel mode", "count_column": "People asked"},
            COMMUTERS,
            msg("Count two columns of the data"),
        ),
        Example(
            {
                "source": "typed",
                "count_table": [[11, 2], [4, 7]],
                "row_names": [msg("New process"), msg("Old process")],
                "column_names": [msg("Up to standard"), msg("Defective")],
            },
            title=msg("Type or paste a table of counts"),
        ),
    ],
)
