from __future__ import annotations

from typing import Annotated, Literal

import numpy as np

from mmdesk.core import evaluation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.evaluation import ranking
from mmdesk.methods.evaluation.indicators import Indicators, WeightedOptions, choose_weights, read_indicators
from mmdesk.methods.evaluation.samples import RIVER_INDICATORS, RIVERS
from mmdesk.report import Axis, Cells, Chart, Formula, Panel, Reading, Report, TableBlock, Weights
from mmdesk.report.marks import Radar, Ranges

CLOSENESS = msg("Closeness")
_MOST_SPOKES = 12
_MOST_UPSETS_NAMED = 2


class Options(WeightedOptions):
    normalization: Annotated[
        Literal["minmax", "vector", "oriented_vector"],
        fields.Choice(
            msg("Normalization"),
            msg("Only min-max scaling is unaffected by where a column's zero lies."),
            {
                "minmax": msg("Min-max scaling"),
                "vector": msg("Vector (Hwang and Yoon)"),
                "oriented_vector": msg("Orient, then vector"),
            },
            advanced=True,
        ),
    ] = "minmax"
    weight_position: Annotated[
        Literal["matrix", "distance"],
        fields.Choice(
            msg("Weights apply to"),
            msg("Textbooks differ, and the two can rank differently. The report shows the formula used."),
            {"matrix": msg("The normalized matrix"), "distance": msg("The squared distances")},
            advanced=True,
        ),
    ] = "matrix"
    perturbation: Annotated[
        float,
        fields.Number(
            msg("Weight change in the stability check"),
            msg("Each weight in turn is lowered and raised by this share."),
            at_least=0,
            below=1,
            advanced=True,
        ),
    ] = 0.2


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    indicators = read_indicators(inputs, options)
    weighting = choose_weights(indicators, options)
    weights = weighting.weights
    if not np.any(weights[indicators.varies] > 1e-100):
        raise InputError(msg("All the weight is on indicators that do not vary. Give some to the others."), "weights")
    if options.normalization == "minmax":
        matrix = core.Normalized.of_scaled(indicators.z)
    else:
        orients_costs = options.normalization == "oriented_vector"
        matrix = core.normalize_vectors(indicators.raw, indicators.directions, orients_costs=orients_costs)
    result = core.topsis(matrix, weights, options.weight_position)
    stability = core.weight_stability(matrix, weights, options.weight_position, options.perturbation, progress)

    stability_sentence = _stability_sentence(indicators, stability, options)
    if stability.upsets:
        text = msg(
            "First place changes hands in {count} of {total} weight changes. Treat the leaders as close.",
            count=len(stability.upsets),
            total=2 * len(weights),
        )
        inputs.warn("top_rank_unstable", text)

    rows, names = indicators.rows, indicators.names
    reading = sentences(
        ranking.leader_sentence(names, result.scores, result.ranks),
        _profile_sentence(indicators, int(result.ranks.argmin())),
        stability_sentence,
        msg("The scores are relative to this set of rows."),
    )
    distances = [
        Cells(msg("Distance to ideal D⁺"), result.distance_best),
        Cells(msg("Distance to anti-ideal D⁻"), result.distance_worst),
        Cells(CLOSENESS, result.scores),
    ]
    return Report(
        data={
            "weights": indicators.by_column(weights),
            "ideal": indicators.by_column(matrix.ideal),
            "anti_ideal": indicators.by_column(matrix.anti_ideal),
            "distance_best": rows.spread(result.distance_best),
            "distance_worst": rows.spread(result.distance_worst),
            "scores": rows.spread(result.scores),
            "score_shares": rows.spread(result.scores / result.scores.sum()),
            "ranks": rows.spread(result.ranks),
            "best_rank": rows.spread(stability.best_rank),
            "worst_rank": rows.spread(stability.worst_rank),
            "top_kept": stability.top_kept,
            "n": rows.n,
        },
        blocks=[
            Reading(reading),
            ranking.weighting_table(indicators, weighting),
            ranking.ranking_table(names, result.ranks, distances),
            ranking.score_chart(names, result.scores, result.ranks, CLOSENESS),
            _rank_range_chart(indicators, result, stability, options),
            *([_upset_table(indicators, stability.upsets)] if stability.upsets else []),
            *_radar_chart(indicators, result, weights),
            *_matrix_tables(indicators, matrix),
            *_formulas(indicators, weighting.kind, options),
        ],
        columns=ranking.score_columns(indicators, result.scores, result.ranks),
        outputs=[Weights(indicators.by_column(weights))],
    )


def _profile_sentence(indicators: Indicators, leader: int) -> Message | None:
    standing = np.where(indicators.varies, indicators.z[leader], np.nan)
    highest, lowest = np.nanmax(standing), np.nanmin(standing)
    if highest == lowest:
        return None

    def standing_at(level: float) -> Message:
        places = np.flatnonzero(np.abs(standing - level) < 1e-12)
        return listing((msg("“{name}”", name=indicators.columns[place]) for place in places), 4)

    return msg(
        "Among its indicators, {leader} is strongest on {strong} and weakest on {weak}.",
        leader=indicators.names[leader],
        strong=standing_at(highest),
        weak=standing_at(lowest),
    )


def _stability_sentence(indicators: Indicators, stability: core.Stability, options: Options) -> Message:
    if not stability.upsets:
        return msg("First place holds when any one weight changes by {change:percent}.", change=options.perturbation)
    named = []
    for upset in stability.upsets[:_MOST_UPSETS_NAMED]:
        details = {
            "column": indicators.columns[upset.column],
            "change": options.perturbation,
            "rival": indicators.names[upset.new_leader],
        }
        named.append(
            msg("Raising the weight of “{column}” by {change:percent} puts {rival} first.", **details)
            if upset.factor > 1
            else msg("Lowering the weight of “{column}” by {change:percent} puts {rival} first.", **details)
        )
    rest = len(stability.upsets) - len(named)
    return sentences(
        *named, msg("A table lists {count} more such {count:change|changes}.", count=rest) if rest else None
    )


def _upset_table(indicators: Indicators, upsets: list[core.Upset]) -> TableBlock:
    columns = [
        Cells(ranking.INDICATOR, [indicators.columns[upset.column] for upset in upsets]),
        Cells(msg("Change of its weight"), [upset.factor - 1 for upset in upsets], "percent"),
        Cells(msg("First place goes to"), [indicators.names[upset.new_leader] for upset in upsets]),
    ]
    return TableBlock("upsets", msg("Weight changes that unseat the leader"), columns)


def _rank_range_chart(
    indicators: Indicators, result: core.Closeness, stability: core.Stability, options: Options
) -> Chart:
    shown = ranking.leading_rows(result.ranks)
    ranges = Ranges("ranks", stability.best_rank[shown], result.ranks[shown], stability.worst_rank[shown])
    names = Axis(indicators.names.header, indicators.names.pick(shown))
    title = msg("Range of ranks when each weight changes by {change:percent}", change=options.perturbation)
    panel = Panel([ranges], names, Axis(ranking.RANK, low=0.5, whole=True), horizontal=True)
    staying = [
        msg("{count} of the top {top}", count=min(top, int(np.sum(stability.worst_rank <= top))), top=top)
        for top in (3, 10, 50)
        if top < indicators.rows.n
    ]
    note = sentences(
        msg("A dot is the rank with unchanged weights."),
        msg("Under every change, {staying} stay there.", staying=staying) if staying else None,
        ranking.first_shown(len(shown), indicators.rows.n),
    )
    return Chart.of("rank_ranges", title, panel, note)


def _radar_chart(indicators: Indicators, result: core.Closeness, weights: np.ndarray) -> list[Chart]:
    if len(weights) < 3:
        return []
    spokes = np.sort(np.argsort(-weights, kind="stable")[:_MOST_SPOKES])
    leaders = ranking.leading_rows(result.ranks, 5)
    outlines = [
        Radar(f"place_{place}", indicators.z[row, spokes], label=indicators.names[row])
        for place, row in enumerate(leaders, start=1)
    ]
    panel = Panel(outlines, Axis(categories=[indicators.columns[index] for index in spokes]), Axis(low=0, high=1))
    note = sentences(
        msg("Each axis runs from the worst row (0) to the best (1)."),
        msg("The {count} largest weights are shown.", count=len(spokes)) if len(spokes) < len(weights) else None,
    )
    return [Chart.of("radar", msg("The top {count} on each indicator", count=len(leaders)), panel, note)]


def _matrix_tables(indicators: Indicators, matrix: core.Normalized) -> list[TableBlock]:
    normalized = [Cells(name, column) for name, column in zip(indicators.columns, matrix.r.T, strict=True)]
    ideals = [
        Cells(ranking.INDICATOR, indicators.columns),
        Cells(msg("Ideal"), matrix.ideal),
        Cells(msg("Anti-ideal"), matrix.anti_ideal),
    ]
    return [
        TableBlock("normalized", msg("Normalized matrix"), [indicators.names.cells(), *normalized]),
        TableBlock("ideals", msg("Ideal and anti-ideal solutions"), ideals, msg("Before weighting.")),
    ]


def _formulas(indicators: Indicators, weighting: str, options: Options) -> list[Formula]:
    formulas = ranking.preparation_formulas(
        indicators, weighting, uses_z=options.normalization == "minmax", costs=options.normalization != "vector"
    )
    r = "z" if options.normalization == "minmax" else "r"
    if options.normalization != "minmax":
        line = r"r_{ij} = \frac{y_{ij}}{\sqrt{\sum_{k=1}^{n} \left(y_{kj}\right)^2}}"
        raw_costs = msg("Here a smaller-is-better indicator keeps its raw value, and its ideal is its minimum.")
        note = raw_costs if options.normalization == "vector" else None
        formulas.append(Formula("vector", msg("Vector normalization"), [line], note=note))
    weight = "w_j^2" if options.weight_position == "matrix" else "w_j"
    distances = []
    for mark in (r"^{\text{+}}", r"^{\text{−}}"):
        gap = rf"\left({r}_{{ij}} - {r}_j{mark}\right)^2"
        distances.append(rf"D_i{mark} = \sqrt{{\sum_{{j=1}}^{{m}} {weight} {gap}}}")
    closeness = r"S_i = \frac{D_i^{\text{−}}}{D_i^{\text{+}} + D_i^{\text{−}}}"
    return [*formulas, Formula("closeness", msg("Distances and closeness"), [*distances, closeness])]


METHOD = Method(
    id="topsis",
    name=msg("TOPSIS"),
    summary=msg(
        "Ranks rows on several indicators at once, by how near each is to the best and how far from the worst."
    ),
    aliases=("理想解法", "逼近理想解排序法", "熵权TOPSIS", "贴近度", "正向化", "排名", "综合评价", "ranking"),
    options=Options,
    run=run,
    examples=[Example(RIVER_INDICATORS | {"weighting": "entropy"}, RIVERS)],
)
