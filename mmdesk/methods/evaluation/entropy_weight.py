from dataclasses import replace
from typing import Annotated, Literal

from mmdesk.core import evaluation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import msg, sentences
from mmdesk.methods import Inputs, Method, fields
from mmdesk.methods.evaluation import ranking
from mmdesk.methods.evaluation.indicators import IndicatorOptions, negative_value, read_indicators
from mmdesk.methods.evaluation.samples import RIVER_EXAMPLE
from mmdesk.report import Block, Cells, Report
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
    values = indicators.z if options.normalization == "minmax" else indicators.oriented
    if options.normalization == "none" and (fault := negative_value(indicators.rows, values, indicators.columns)):
        raise InputError(sentences(fault, msg("It has no shares. Choose min-max scaling.")), "normalization")
    result = core.entropy_weights(values)
    figures = [
        Cells(msg("Entropy e"), result.entropy),
        Cells(msg("Divergence 1 − e"), result.divergence),
        Cells(ranking.WEIGHT, result.weights),
    ]
    blocks: list[Block] = [
        ranking.indicator_table(indicators, msg("Entropy weights"), figures),
        ranking.weight_chart(indicators.columns, msg("Entropy weights"), [Bars("weights", result.weights)]),
    ]
    rule = ranking.WEIGHTING_FORMULAS["entropy"]
    if options.normalization == "none":
        rule = replace(rule, lines=[line.replace("z_", "y_") for line in rule.lines])
    meaning = msg("These weights measure how unevenly the data are spread, not how important an indicator is.")
    return ranking.weighted_sum_report(indicators, vars(result), meaning, blocks, rule)


METHOD = Method(
    id="entropy_weight",
    name=msg("Entropy weight method"),
    summary=msg("Lets the data set the weights: the more an indicator differs between rows, the more it counts."),
    aliases=("熵值法", "信息熵", "EWM", "客观赋权", "权重", "weights"),
    options=Options,
    run=run,
    examples=[RIVER_EXAMPLE],
)
