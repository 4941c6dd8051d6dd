from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, Literal

import numpy as np

from mmdesk.core import learning as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, fields
from mmdesk.methods.learning import classifier_blocks, samples
from mmdesk.methods.learning.classifier_blocks import (
    MOST_CURVES,
    PRECISION,
    RECALL,
    SENSITIVITY,
    SPECIFICITY,
    NamedCurve,
)
from mmdesk.methods.learning.options import TargetColumn
from mmdesk.methods.learning.positive_class import ClassName, positive_code
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Reading, Report, TableBlock
from mmdesk.report.marks import Line, Mark, Rule

SCORE = msg("Score column")
THRESHOLD = msg("Threshold")
YOUDEN = msg("Youden index")
_MOST_COLUMNS = 100
_THRESHOLDS_LISTED = 20


class Options(BaseOptions):
    target: Annotated[
        str, TargetColumn(msg("True class"), msg("What each row really is."), kinds=("number", "text"), role="category")
    ]
    columns: Annotated[
        list[str],
        fields.Columns(
            msg("Score columns"),
            msg("Probabilities, test results or any measures meant to tell the classes apart."),
            role="measure",
        ),
    ]
    positive: Annotated[
        str | None,
        ClassName(msg("Positive class"), msg("The class to detect. All others are negative."), label_option="target"),
    ] = None
    direction: Annotated[
        Literal["higher", "lower"],
        fields.Choice(
            msg("Positive rows tend to score"),
            msg("Decide this from what the score means, not from the result."),
            {"higher": msg("Higher", "score"), "lower": msg("Lower", "score")},
        ),
    ] = "higher"
    alpha: Annotated[float, fields.ALPHA] = 0.05


@dataclass(frozen=True)
class Figures:
    """A score's area, and its best threshold."""

    auc: float
    standard_error: float | None
    ci: tuple[float, float] | None
    p_value: float | None
    threshold: float
    sensitivity: float
    specificity: float
    youden: float


@dataclass(frozen=True)
class Score:
    name: str
    curve: core.RocCurve
    placements: core.Placements
    area: core.Estimate
    sign: int

    @property
    def thresholds(self) -> np.ndarray:
        return self.sign * self.curve.thresholds + 0.0

    def figures(self, alpha: float) -> Figures:
        best = self.curve.best
        return Figures(
            auc=self.curve.auc,
            standard_error=self.area.standard_error,
            ci=self.area.interval(alpha),
            p_value=self.area.p_value(0.5),
            threshold=self.thresholds[best],
            sensitivity=self.curve.sensitivity[best],
            specificity=self.curve.specificity[best],
            youden=self.curve.youden[best],
        )


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    difference: float
    statistic: float | None
    p_value: float | None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    if options.target in options.columns:
        raise InputError(
            msg("“{column}” is the true class, so it cannot be a score. Untick it.", column=options.target), "columns"
        )
    if len(options.columns) > _MOST_COLUMNS:
        raise InputError(msg("Choose at most {count} score columns.", count=_MOST_COLUMNS), "columns")
    rows = inputs.complete_rows([options.target, *options.columns], at_least=2)
    levels = rows.levels(options.target)
    code = positive_code(rows, options.target, levels, options.positive)
    is_positive, sign = levels.codes == code, 1 if options.direction == "higher" else -1
    scores = []
    for name in progress.each(options.columns):
        oriented = sign * rows.numbers(name)
        placements = core.placements(is_positive, oriented)
        scores.append(Score(name, core.roc_curve(is_positive, oriented), placements, placements.estimate(), sign))
    comparisons = [_compare(first, second) for first, second in combinations(scores, 2)]
    _warn(inputs, scores)

    ranked = sorted(scores, key=lambda score: -score.curve.auc)
    best, leading = ranked[0], {score.name for score in ranked[:MOST_CURVES]}
    drawn = [score for score in scores if score.name in leading]
    classes: list[Text] = [levels.names[code], levels.names[1 - code] if len(levels) == 2 else msg("Other classes")]
    curves = [NamedCurve(f"score_{number}", score.name, score.curve) for number, score in enumerate(drawn, 1)]
    note = msg("The {count} scores with the greatest AUC.", count=MOST_CURVES) if len(drawn) < len(scores) else None
    return Report(
        data={
            "n": rows.n,
            "positives": is_positive.sum(),
            "curves": {score.name: score.figures(options.alpha) for score in scores},
            "comparisons": comparisons,
        },
        blocks=[
            Reading(_reading(best, classes[0], is_positive, options)),
            classifier_blocks.roc_chart(curves, note, marks_best=True),
            *_summary_tables(scores, options.alpha),
            *_comparison_tables(comparisons),
            _precision_chart(curves, float(is_positive.mean())),
            _threshold_table(best),
            classifier_blocks.confusion_table(
                classes,
                best.curve.confusion_at(best.curve.best),
                msg("The threshold was chosen on these same rows, so the counts are optimistic."),
                msg("“{column}” at its best threshold", column=best.name),
            ),
        ],
    )


def _compare(first: Score, second: Score) -> Comparison:
    difference = (first.placements - second.placements).estimate()
    return Comparison(first.name, second.name, difference.value, difference.statistic(0), difference.p_value(0))


def _warn(inputs: Inputs, scores: Sequence[Score]) -> None:
    if inverted := [score.name for score in scores if score.curve.auc < 0.5]:
        text = msg(
            "The AUC of {columns} is below 0.5. Check the positive class and the direction.", columns=listing(inverted)
        )
        inputs.warn("auc_below_half", text)
    if binary := [score.name for score in scores if len(score.curve.thresholds) == 3]:
        text = msg(
            "{columns} has only two values, like predicted labels. A curve needs the scores behind them.",
            columns=listing(binary),
        )
        inputs.warn("binary_score", text)


def _reading(best: Score, positive: Text, is_positive: np.ndarray, options: Options) -> Message:
    figures = best.figures(options.alpha)
    return sentences(
        msg(
            "The positive class is “{name}”, with {count} of {n} rows.",
            name=positive,
            count=is_positive.sum(),
            n=len(is_positive),
        ),
        msg("“{column}” has the greatest AUC, {auc}.", column=best.name, auc=best.curve.auc)
        if len(options.columns) > 1
        else msg("The AUC of “{column}” is {auc}.", column=best.name, auc=best.curve.auc),
        msg(
            "Calling a row positive at {sign} {threshold:full} gives a sensitivity of {sensitivity:percent} and a "
            "specificity of {specificity:percent}.",
            sign="≥" if best.sign > 0 else "≤",
            threshold=figures.threshold,
            sensitivity=figures.sensitivity,
            specificity=figures.specificity,
        ),
        msg("When false alarms cost more than misses, pick a threshold with a lower false-positive rate."),
    )


def _summary_tables(scores: Sequence[Score], alpha: float) -> list[Block]:
    figures = [score.figures(alpha) for score in scores]
    names = Cells(SCORE, [score.name for score in scores])
    low, high = zip(*(each.ci or (None, None) for each in figures), strict=True)
    areas = [
        names,
        Cells("AUC", [each.auc for each in figures]),
        Cells(msg("Standard error"), [each.standard_error for each in figures]),
        Cells(msg("{level:percent} lower bound", level=1 - alpha), list(low)),
        Cells(msg("{level:percent} upper bound", level=1 - alpha), list(high)),
        Cells("p", [each.p_value for each in figures], "p"),
    ]
    points = [
        names,
        Cells(THRESHOLD, [each.threshold for each in figures], "full"),
        Cells(SENSITIVITY, [each.sensitivity for each in figures]),
        Cells(SPECIFICITY, [each.specificity for each in figures]),
        Cells(YOUDEN, [each.youden for each in figures]),
    ]
    return [
        TableBlock("areas", msg("Areas under the curves"), areas, msg("DeLong's standard error; p tests AUC = 0.5.")),
        TableBlock("best_points", msg("The thresholds of greatest Youden index"), points),
    ]


def _comparison_tables(comparisons: Sequence[Comparison]) -> list[Block]:
    cells = [
        Cells(msg("Pair", "scores"), [f"{each.first} − {each.second}" for each in comparisons]),
        Cells(msg("Difference in AUC"), [each.difference for each in comparisons]),
        Cells("z", [each.statistic for each in comparisons]),
        Cells("p", [each.p_value for each in comparisons], "p"),
    ]
    return [TableBlock("comparisons", msg("DeLong's paired tests"), cells)] if comparisons else []


def _precision_chart(curves: Sequence[NamedCurve], prevalence: float) -> Chart:
    marks: list[Mark] = [Rule("chance", "y", prevalence, tone="muted", label=msg("Share of positive rows"))]
    for entry in curves:
        shown = classifier_blocks.visible_points(entry.curve)
        recall, precision = entry.curve.sensitivity[shown], entry.curve.precision[shown]
        marks.append(Line(entry.id, recall, precision, markers=False, label=entry.name))
    panel = Panel(marks, Axis(RECALL), Axis(PRECISION, low=0, high=1.03))
    return Chart.of("precision_recall", msg("Precision against recall"), panel)


def _threshold_table(score: Score) -> TableBlock:
    curve, last = score.curve, len(score.curve.thresholds) - 1
    points = np.union1d(np.linspace(1, last, min(last, _THRESHOLDS_LISTED)).round().astype(int), [curve.best])
    cells = [
        Cells(THRESHOLD, score.thresholds[points], "full"),
        Cells(SENSITIVITY, curve.sensitivity[points]),
        Cells(SPECIFICITY, curve.specificity[points]),
        Cells(PRECISION, curve.precision[points]),
        Cells(YOUDEN, curve.youden[points]),
    ]
    note = msg("{count} of the {total} thresholds.", count=len(points), total=last) if len(points) < last else None
    title = msg("Thresholds of “{column}”", column=score.name)
    return TableBlock("thresholds", title, cells, note, strong_rows=[int(np.searchsorted(points, curve.best))])


METHOD = Method(
    id="roc_curve",
    name=msg("ROC curve"),
    summary=msg("Measures how well a score tells two classes apart, finds its best threshold, and compares scores."),
    aliases=("AUC", "DeLong", "Youden", "约登指数", "灵敏度", "特异度", "最佳阈值"),
    options=Options,
    run=run,
    examples=[Example({"target": "Diseased", "columns": ["Marker A", "Marker B"]}, samples.SCREENING)],
)
