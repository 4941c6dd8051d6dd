from dataclasses import replace
from typing import Annotated, Literal

import numpy as np

from mmdesk.core import evaluation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import msg, sentences
from mmdesk.methods import Inputs, Method, fields
from mmdesk.methods.evaluation import ranking
from mmdesk.methods.evaluation.indicators import IndicatorOptions, Indicators, read_indicators, warn_of_dominant_weight
from mmdesk.methods.evaluation.samples import RIVER_EXAMPLE
from mmdesk.report import Cells, Formula, Reading, Report, Weights
from mmdesk.report.marks import Bars


class Options(IndicatorOptions):
    normalization: Annotated[
        Literal["minmax", "none"],
        fields.Choice(
            msg("Normalization"),
            msg("Whether the shares are taken from the scaled values or from the oriented values themselves."),
            {"minmax": msg("Min-max scaling"), "none": msg("None: shares of the oriented values")},
            advanced=True,
        ),
    ] = "minmax"


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    indicators = read_indicators(inputs, options)
    if options.normalization == "none":
        _refuse_negative_values(indicators)
    result = core.entropy_weights(indicators.z if options.normalization == "minmax" else indicators.oriented)
    scores = indicators.z @ result.weights
    ranks = core.rank_descending(scores)
    warn_of_dominant_weight(inputs, indicators, result.weights)

    reading = sentences(
        ranking.weights_sentence(indicators.columns, result.weights),
        msg("These weights measure how unevenly the data are spread, not how important an indicator is."),
        ranking.leader_sentence(indicators.names, scores, ranks),
    )
    figures = [
        Cells(msg("Entropy e"), result.entropy),
        Cells(msg("Divergence 1 − e"), result.divergence),
        Cells(ranking.WEIGHT, result.weights),
    ]
    return Report(
        data={
            "entropy": indicators.by_column(result.entropy),
            "divergence": indicators.by_column(result.divergence),
            "weights": indicators.by_column(result.weights),
            "scores": indicators.rows.spread(scores),
            "ranks": indicators.rows.spread(ranks),
            "n": indicators.rows.n,
        },
        blocks=[
            Reading(reading),
            ranking.indicator_table(indicators, msg("Entropy weights"), figures),
            ranking.weight_chart(indicators.columns, msg("Entropy weights"), [Bars("weights", result.weights)]),
            ranking.ranking_table(indicators.names, ranks, [Cells(ranking.SCORE, scores)]),
            ranking.score_chart(indicators.names, scores, ranks),
            *_formulas(indicators, options),
        ],
        columns=ranking.score_columns(indicators, scores, ranks),
        outputs=[Weights(indicators.by_column(result.weights))],
    )


def _refuse_negative_values(indicators: Indicators) -> None:
    for row, column in np.argwhere(indicators.oriented < 0)[:1]:
        message = msg(
            "“{column}” is negative in row {row}, so it has no shares. Choose min-max scaling.",
            column=indicators.columns[column],
            row=indicators.rows.row_numbers[row],
        )
        raise InputError(message, "normalization")


def _formulas(indicators: Indicators, options: Options) -> list[Formula]:
    (weighting,) = ranking.weighting_formulas("entropy")
    if options.normalization == "none":
        weighting = replace(weighting, lines=[ranking.SHARE_LINE.replace("z_", "y_"), *ranking.ENTROPY_LINES])
    score = Formula("score", ranking.SCORE, [ranking.WEIGHTED_SUM_LINE])
    return [*ranking.orientation_formulas(indicators), ranking.scaling_formula(), weighting, score]


METHOD = Method(
    id="entropy_weight",
    name=msg("Entropy weight method"),
    summary=msg("Lets the data set the weights: the more an indicator differs between rows, the more it counts."),
    aliases=("熵值法", "信息熵", "EWM", "客观赋权", "权重", "weights"),
    options=Options,
    run=run,
    examples=[RIVER_EXAMPLE],
)
