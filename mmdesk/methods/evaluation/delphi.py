from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from mmdesk.core import evaluation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import BaseOptions, Inputs, Method, Rows, fields
from mmdesk.methods.evaluation import ranking
from mmdesk.methods.evaluation.indicators import refuse_large_table
from mmdesk.methods.evaluation.samples import DELPHI_EXAMPLE
from mmdesk.report import Axis, Cells, Chart, Formula, Panel, Reading, Report, TableBlock, Weights
from mmdesk.report.marks import Bars, Ranges
from mmdesk.tables import Column
from mmdesk.tables.levels import Levels

ROUND = msg("Round", "survey")
MOST_ROUNDS = 50
_CHARTED_ROUNDS = 4
_ROUND_NAME = re.compile(r"轮次|轮数|^(第.*)?轮$|^round", re.IGNORECASE)
_FORMULAS = [
    Formula(
        "weighting",
        msg("Coefficient of variation and weight"),
        [r"V_j = \frac{s_j}{\overline{x}_j}, \quad w_j = \frac{\overline{x}_j}{\sum_{l=1}^{k} \overline{x}_l}"],
    ),
    Formula(
        "concordance",
        msg("Kendall's coefficient of concordance"),
        [
            r"W = \frac{12 \sum_{j=1}^{k} \left(R_j - \overline{R}\right)^2}"
            r"{m^2 \left(k^3 - k\right) - m \sum \left(t^3 - t\right)}",
            r"\chi^2 = m \left(k - 1\right) W",
        ],
        note=msg("There are m experts and k indicators; R is an indicator's sum of ranks, and t the size of a tie."),
    ),
]


@dataclass(frozen=True, eq=False, kw_only=True)
class RoundColumn(fields.Column):
    def suggest(self, free: Sequence[Column]) -> Any:
        """By its name. Left free, the numbers of the rounds would be preselected as an indicator."""
        return next((column.name for column in free if _ROUND_NAME.search(column.name)), None)


class Options(BaseOptions):
    round_column: Annotated[
        str | None,
        RoundColumn(ROUND, msg("The column that tells the rounds apart, if there are several."), kinds=fields.ANY_KIND),
    ] = None
    label: Annotated[
        str | None,
        fields.Column(msg("Expert"), msg("The column that names the experts."), kinds=fields.ANY_KIND, role="label"),
    ] = None
    columns: Annotated[
        list[str],
        fields.Columns(
            msg("Indicators"), msg("A row holds one expert's scores in one round."), role="measure", at_least=2
        ),
    ]
    full_score: Annotated[
        float | None,
        fields.Number(
            msg("Full score"),
            msg("The top of the scale, such as 5. It gives the full-score rate."),
            when_empty=msg("None"),
            above=0,
        ),
    ] = None
    cv_limit: Annotated[
        float,
        fields.Number(
            msg("Limit of the coefficient of variation"),
            msg("An indicator above it counts as disputed."),
            at_least=0,
            advanced=True,
        ),
    ] = 0.25
    alpha: Annotated[float, fields.ALPHA] = 0.05


@dataclass(frozen=True)
class Round:
    name: str
    asked: list[str]
    summary: core.ScoringRound

    @property
    def title(self) -> Message:
        return msg("Round {name}", name=self.name) if self.name.isdecimal() else Message("{name}", {"name": self.name})

    def by_indicator(self, values: np.ndarray | None) -> dict[str, Any] | None:
        return None if values is None else dict(zip(self.asked, values.tolist(), strict=True))

    def values(self) -> dict[str, Any]:
        figures = ("mean", "std", "cv", "median", "full_score_rate", "weights")
        by_indicator = {figure: self.by_indicator(getattr(self.summary, figure)) for figure in figures}
        return {"n": self.summary.n, **by_indicator, **vars(self.summary.concordance)}


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    rounds = _read_rounds(inputs, options)
    last = rounds[-1]
    weights, agreement = last.summary.weights, last.summary.concordance
    disputed = [name for name, cv in zip(last.asked, last.summary.cv, strict=True) if cv > options.cv_limit + 1e-12]
    if agreement.p_value is not None and agreement.p_value >= options.alpha:
        inputs.warn("no_consensus", msg("The experts agree no more than chance would have it. Hold another round."))
    if disputed:
        text = msg(
            "Ask again about {columns}, where the coefficient of variation is above {limit}.",
            columns=listing(disputed),
            limit=options.cv_limit,
        )
        inputs.warn("disputed_indicators", text)
    if last.summary.n < 5:
        inputs.warn(
            "small_sample", msg("Only {count} experts scored the last round. Ask 5 or more.", count=last.summary.n)
        )

    reading = sentences(
        _agreement_sentence(rounds, options.alpha),
        msg("Opinions still differ on {columns}.", columns=listing(disputed))
        if disputed
        else msg("No indicator is disputed."),
        ranking.weights_sentence(last.asked, weights),
    )
    return Report(
        data={
            "rounds": {each.name: each.values() for each in rounds},
            "weights": last.by_indicator(weights),
            "ranks": last.by_indicator(core.rank_descending(weights)),
            "kendall_w": agreement.kendall_w,
            "p_value": agreement.p_value,
            "disputed": disputed,
        },
        blocks=[
            Reading(reading),
            *map(_round_table, rounds),
            _agreement_table(rounds),
            _means_chart(rounds, options.columns),
            ranking.weight_chart(last.asked, msg("Weights from the last round"), [Bars("weights", weights)]),
            *_FORMULAS,
        ],
        outputs=[Weights(last.by_indicator(weights) or {})],
    )


def _read_rounds(inputs: Inputs, options: Options) -> list[Round]:
    columns, count = options.columns, inputs.table.row_count
    if options.round_column in columns:
        message = msg("“{column}” names the rounds. Take it out of the indicators.", column=options.round_column)
        raise InputError(message, "columns")
    refuse_large_table(inputs, columns)
    scores = inputs.all_rows().matrix(columns)
    _refuse_impossible_scores(inputs, scores, options)
    levels = (
        inputs.all_rows().levels(options.round_column) if options.round_column else Levels(["1"], np.zeros(count, int))
    )
    if len(levels) > MOST_ROUNDS:
        message = msg("That makes {count} rounds, and the most is {most}.", count=len(levels), most=MOST_ROUNDS)
        raise InputError(message, "round_column")
    asked = [~np.isnan(scores[levels.codes == code]).all(axis=0) for code in range(len(levels))]
    for code, is_asked in enumerate(asked):
        scores[np.ix_(levels.codes == code, ~is_asked)] = 0
    # With the indicators that a round did not ask about filled in, only real gaps cost an expert.
    filled = {name: pa.array(cells, from_pandas=True) for name, cells in zip(columns, scores.T, strict=True)}
    table = inputs.table.with_columns(
        column.with_cells(filled[column.name]) if column.name in filled else column for column in inputs.table.columns
    )
    complete = replace(inputs, table=table).complete_rows([*columns, options.round_column], at_least=2).positions
    rounds = []
    for code, (name, is_asked) in enumerate(zip(levels.names, asked, strict=True)):
        rows = Rows(inputs, complete[levels.codes[complete] == code])
        names = [column for column, is_in in zip(columns, is_asked, strict=True) if is_in]
        rounds.append(_read_round(name, rows, names, options))
    return rounds


def _read_round(name: str, rows: Rows, asked: list[str], options: Options) -> Round:
    if rows.n < 2 or len(asked) < 2:
        message = msg(
            "Round “{name}” needs at least 2 experts with complete scores on 2 indicators or more.", name=name
        )
        raise InputError(message, "round_column" if options.round_column else "columns")
    if options.label and (experts := rows.levels(options.label)).counts().max(initial=0) > 1:
        message = msg(
            "Expert “{expert}” has more than one row in round “{name}”. Remove one, or choose the column of rounds.",
            expert=experts.names[experts.counts().argmax()],
            name=name,
        )
        raise InputError(message, "label")
    scores = rows.matrix(asked)
    if not scores.any():
        raise InputError(msg("Every score in round “{name}” is 0, which gives no weights.", name=name), "columns")
    return Round(name, asked, core.summarize_round(scores, options.full_score))


def _refuse_impossible_scores(inputs: Inputs, scores: np.ndarray, options: Options) -> None:
    for row, column in np.argwhere((scores < 0) | (scores > (options.full_score or np.inf)))[:1]:
        where = {"column": options.columns[column], "row": inputs.row_number(row), "value": scores[row, column]}
        if scores[row, column] < 0:
            raise InputError(
                msg("“{column}” has {value:full} in row {row}, but it cannot be negative.", **where), "columns"
            )
        raise InputError(
            msg("“{column}” has {value:full} in row {row}, which is above the full score.", **where), "full_score"
        )


def _agreement_sentence(rounds: list[Round], alpha: float) -> Message:
    first, last = rounds[0].summary.concordance, rounds[-1].summary.concordance
    if last.kendall_w is None or last.p_value is None:
        return msg("Each expert scored all the indicators alike, so agreement on their order cannot be measured.")
    figures = {"w": last.kendall_w, "p": last.p_value}
    trend = None
    if len(rounds) > 1 and first.kendall_w is not None:
        if last.kendall_w <= first.kendall_w and last.p_value < alpha:
            trend = msg("Agreement is no closer than in the first round, when W was {w}.", w=first.kendall_w)
        elif last.p_value < alpha:
            trend = msg("Opinion has converged since the first round, when W was {w}.", w=first.kendall_w)
        else:
            trend = msg("Opinion has not converged since the first round, when W was {w}.", w=first.kendall_w)
    return sentences(
        msg("The experts agree significantly (Kendall's W = {w}, p {p:p}).", **figures)
        if last.p_value < alpha
        else msg("The experts show no significant agreement (Kendall's W = {w}, p {p:p}).", **figures),
        trend,
        msg("A significant W shows only that there is some agreement; its size, from 0 to 1, shows how much."),
    )


def _round_table(each: Round) -> TableBlock:
    summary, rates = each.summary, each.summary.full_score_rate
    columns = [
        Cells(ranking.INDICATOR, each.asked),
        Cells(msg("Mean"), summary.mean),
        Cells(msg("Standard deviation"), summary.std),
        Cells(msg("Coefficient of variation"), summary.cv),
        Cells(msg("Median"), summary.median),
        *([] if rates is None else [Cells(msg("Full-score rate"), rates, "percent")]),
        Cells(ranking.WEIGHT, summary.weights),
    ]
    return TableBlock(
        f"round:{each.name}", msg("{round}: scores of {n} experts", round=each.title, n=summary.n), columns
    )


def _agreement_table(rounds: list[Round]) -> TableBlock:
    tests = [each.summary.concordance for each in rounds]
    columns = [
        Cells(ROUND, [each.name for each in rounds]),
        Cells(msg("Experts"), [each.summary.n for each in rounds]),
        Cells(msg("Kendall's W"), [test.kendall_w for test in tests]),
        Cells("χ²", [test.statistic for test in tests]),
        Cells("df", [test.df for test in tests]),
        Cells("p", [test.p_value for test in tests], "p"),
    ]
    return TableBlock("agreement", msg("Agreement in each round"), columns)


def _means_chart(rounds: list[Round], columns: list[str]) -> Chart:
    shown = columns[: 2 * ranking.MOST_BARS]
    marks = []
    for each in rounds[-_CHARTED_ROUNDS:]:
        places = [each.asked.index(name) if name in each.asked else -1 for name in shown]
        mean, std = (np.append(figure, np.nan)[places] for figure in (each.summary.mean, each.summary.std))
        label = each.title if len(rounds) > 1 else None
        marks.append(Ranges(f"round:{each.name}", mean - std, mean, mean + std, label=label))
    panel = Panel(marks, Axis(ranking.INDICATOR, shown), Axis(msg("Experts' score")), horizontal=True)
    note = ranking.first_shown(len(shown), len(columns))
    if len(rounds) > _CHARTED_ROUNDS:
        note = sentences(note, msg("The last {count} rounds are shown.", count=_CHARTED_ROUNDS))
    return Chart.of("means", msg("Mean score ± one standard deviation"), panel, note)


METHOD = Method(
    id="delphi",
    name=msg("Delphi expert scoring"),
    summary=msg("Summarizes rounds of expert scores into weights, and tests whether the experts have come to agree."),
    aliases=("专家打分法", "专家咨询", "Kendall's W", "肯德尔协调系数", "协调系数", "满分频率", "主观赋权"),
    options=Options,
    run=run,
    examples=[DELPHI_EXAMPLE],
)
