"""The tables, charts, sentences and formulas that every ranking report has."""

from collections.abc import Mapping, Sequence

import numpy as np

from mmdesk.core import evaluation as core
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods import RowNames
from mmdesk.methods.evaluation.indicators import Indicators, Weighting, describe_direction, warn_of_dominant_weight
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, Reading, Report, TableBlock, Weights
from mmdesk.report.marks import Bars
from mmdesk.tables import Column

MOST_BARS = 20
SCORE = msg("Score")
RANK = msg("Rank")
WEIGHT = msg("Weight")
INDICATOR = msg("Indicator")
FACTOR = msg("Factor", "evaluation")

MIN_MAX_LINE = r"z_{ij} = \frac{y_{ij} - \min_i y_{ij}}{\max_i y_{ij} - \min_i y_{ij}}"
SCALING_FORMULA = Formula(
    "scaling",
    msg("Normalization"),
    [MIN_MAX_LINE],
    note=msg("There are n rows and m indicators; y is the oriented value, which is x where larger is better."),
)
WEIGHTING_FORMULAS = {
    "entropy": Formula(
        "weighting",
        msg("Entropy weights"),
        [
            r"p_{ij} = \frac{z_{ij}}{\sum_{k=1}^{n} z_{kj}}",
            r"e_j = -\frac{1}{\ln n} \sum_{i=1}^{n} p_{ij} \ln p_{ij}",
            r"w_j = \frac{1 - e_j}{\sum_{k=1}^{m} \left(1 - e_k\right)}",
        ],
        note=msg("0 ln 0 is taken as 0."),
    ),
    "critic": Formula(
        "weighting",
        msg("CRITIC weights"),
        [r"C_j = \sigma_j \sum_{k=1}^{m} \left(1 - r_{jk}\right)", r"w_j = \frac{C_j}{\sum_{k=1}^{m} C_k}"],
        note=msg("σ is the standard deviation of z, and r is the Pearson correlation between two columns of z."),
    ),
}


def indicator_table(
    indicators: Indicators, title: Text, figures: Sequence[Cells], note: Text | None = None
) -> TableBlock:
    """Every such table repeats the directions: a cost left marked as a benefit is the commonest mistake."""
    directions = [describe_direction(direction) for direction in indicators.directions]
    columns = [Cells(INDICATOR, indicators.columns), Cells(msg("Direction"), directions), *figures]
    return TableBlock("weights", title, columns, note)


def weighting_table(indicators: Indicators, weighting: Weighting) -> TableBlock:
    return indicator_table(indicators, msg("Directions and weights"), [Cells(weighting.name, weighting.weights)])


def weighted_sum_report(
    indicators: Indicators, figures: Mapping[str, np.ndarray], meaning: Message, blocks: Sequence[Block], rule: Formula
) -> Report:
    """For a method that sets the `weights` among its `figures` by `rule`, and scores each row by its weighted sum."""
    weights, names = figures["weights"], indicators.names
    scores = indicators.z @ weights
    ranks = core.rank_descending(scores)
    warn_of_dominant_weight(indicators, weights)
    reading = sentences(weights_sentence(indicators.columns, weights), meaning, leader_sentence(names, scores, ranks))
    return Report(
        data={
            **{name: indicators.by_column(values) for name, values in figures.items()},
            "scores": indicators.rows.spread(scores),
            "ranks": indicators.rows.spread(ranks),
            "n": indicators.rows.n,
        },
        blocks=[
            Reading(reading),
            *blocks,
            ranking_table(names, ranks, [Cells(SCORE, scores)]),
            score_chart(names, scores, ranks),
            *orientation_formulas(indicators),
            SCALING_FORMULA,
            rule,
            Formula("score", SCORE, [r"S_i = \sum_{j=1}^{m} w_j z_{ij}"]),
        ],
        columns=score_columns(indicators, scores, ranks),
        outputs=[Weights(indicators.by_column(weights))],
    )


def ranking_table(names: RowNames, ranks: np.ndarray, figures: Sequence[Cells]) -> TableBlock:
    order = np.argsort(ranks, kind="stable")
    ordered = [Cells(cells.header, cells.values[order], cells.format) for cells in figures]
    return TableBlock("ranking", msg("Scores and ranking"), [names.cells(order), *ordered, Cells(RANK, ranks[order])])


def leading_rows(ranks: np.ndarray, most: int = MOST_BARS) -> np.ndarray:
    rows = np.flatnonzero(ranks <= most)
    return rows[np.argsort(ranks[rows], kind="stable")[:most]]


def first_shown(count: int, total: int) -> Message | None:
    """The note of a chart or table that had to be cut short."""
    return msg("The first {count} of {total} are shown.", count=count, total=total) if count < total else None


def with_value(name: Text, value: float) -> Message:
    return msg("{column} ({value})", column=name, value=value)


def row_listing(names: RowNames, rows: np.ndarray, most: int = 8) -> Message:
    """As `listing`, without looking up the names that it leaves out."""
    return listing([*(names[row] for row in rows[:most]), *[None] * (len(rows) - most)], most)


def score_chart(names: RowNames, scores: np.ndarray, ranks: np.ndarray, measure: Message = SCORE) -> Chart:
    shown = leading_rows(ranks)
    title = (
        msg("Scores, best first") if len(shown) == len(ranks) else msg("Scores of the top {count}", count=len(shown))
    )
    bars = Bars("scores", scores[shown])
    return Chart.of(
        "score_bars", title, Panel([bars], Axis(names.header, names.pick(shown)), Axis(measure), horizontal=True)
    )


def weight_chart(columns: Sequence[str], title: Text, series: Sequence[Bars], header: Text = INDICATOR) -> Chart:
    """Sorted by the first series."""
    order = np.argsort(-np.asarray(series[0].values), kind="stable")[: 2 * MOST_BARS]
    bars = [Bars(one.id, np.asarray(one.values)[order], label=one.label) for one in series]
    panel = Panel(bars, Axis(header, [columns[index] for index in order]), Axis(WEIGHT), horizontal=True)
    note = msg("The {count} largest weights are shown.", count=len(order)) if len(order) < len(columns) else None
    return Chart.of("weight_bars", title, panel, note)


def score_columns(indicators: Indicators, scores: np.ndarray, ranks: np.ndarray) -> list[Column]:
    return [indicators.rows.column(SCORE, scores), indicators.rows.column(RANK, ranks)]


def leader_sentence(names: RowNames, scores: np.ndarray, ranks: np.ndarray) -> Message:
    first, second = leading_rows(ranks, 2)
    if ranks[second] == 1:
        tied = np.flatnonzero(ranks == 1)
        return msg(
            "Of {n} rows, {count} tie for first with a score of {score}: {leaders}.",
            n=len(ranks),
            count=len(tied),
            score=scores[first],
            leaders=[names[row] for row in tied[:5]],
        )
    return msg(
        "Of {n} rows, {leader} ranks first with a score of {score}, ahead of {runner_up} with {second_score}.",
        n=len(ranks),
        leader=names[first],
        score=scores[first],
        runner_up=row_listing(names, np.flatnonzero(ranks == 2), 3),
        second_score=scores[second],
    )


def weights_sentence(columns: Sequence[str], weights: np.ndarray) -> Message:
    heaviest = np.argsort(-weights, kind="stable")[: min(3, np.count_nonzero(weights))]
    entries = [msg("{column} ({weight:percent})", column=columns[index], weight=weights[index]) for index in heaviest]
    return msg("The most weight goes to {columns}.", columns=listing(entries))


def orientation_formulas(indicators: Indicators, *, costs: bool = True) -> list[Formula]:
    """One for each kind of direction in use."""
    formulas = []
    directions = indicators.directions
    if costs and any(direction.is_cost for direction in directions):
        formulas.append(
            Formula("orient_cost", msg("Orienting a smaller-is-better indicator"), [r"y_{ij} = \max_i x_{ij} - x_{ij}"])
        )
    ends = [direction.best for direction in directions if direction.best]
    scaled = r"y_{ij} = 1 - \frac{d_{ij}}{\max_i d_{ij}}"
    if any(low == high for low, high in ends):
        line = scaled + r", \quad d_{ij} = \left|x_{ij} - c_j\right|"
        formulas.append(Formula("orient_value", msg("Orienting an indicator that is best at the value c"), [line]))
    if any(low < high for low, high in ends):
        line = scaled + r", \quad d_{ij} = \max\left(a_j - x_{ij}, x_{ij} - b_j, 0\right)"
        formulas.append(Formula("orient_interval", msg("Orienting an indicator that is best from a to b"), [line]))
    return formulas


def preparation_formulas(indicators: Indicators, weighting: str, *, uses_z: bool, costs: bool = True) -> list[Formula]:
    """From the raw values to the weights. Weights that the data decide always start from z."""
    rule = WEIGHTING_FORMULAS.get(weighting)
    formulas = orientation_formulas(indicators, costs=costs or rule is not None)
    if rule:
        return [*formulas, SCALING_FORMULA, rule]
    return [*formulas, SCALING_FORMULA] if uses_z else formulas
