from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from mmdesk.core import learning as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.learning import samples, score_blocks
from mmdesk.methods.learning.options import BALANCE_CLASSES, MAX_DEPTH, MIN_LEAF, LearnerOptions
from mmdesk.methods.learning.recipe import Recipe
from mmdesk.methods.learning.study import Study, study_of
from mmdesk.methods.learning.study_report import study_report
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Report, TableBlock
from mmdesk.report.marks import Line, Mark, Points

_FEATURES_TRACED = 4
_CLASSES_TRACED = 6
_MOST_GIGABYTES = 4


class Options(LearnerOptions):
    trees: Annotated[
        int,
        fields.Integer(msg("Number of trees"), msg("More trees are steadier, and slower."), at_least=1, at_most=5_000),
    ] = 200
    max_features: Annotated[
        int | None,
        fields.Integer(
            msg("Columns tried at a split"),
            msg("Automatic is the square root of their number for classes, and a third for amounts."),
            at_least=1,
            advanced=True,
        ),
    ] = None
    max_depth: Annotated[
        int | None, fields.Integer(MAX_DEPTH, msg("Automatic sets no limit."), at_least=1, at_most=1_000, advanced=True)
    ] = None
    min_leaf: Annotated[
        int,
        fields.Integer(MIN_LEAF, msg("Larger leaves smooth out noise."), at_least=1, at_most=100_000, advanced=True),
    ] = 1
    balance_classes: Annotated[bool, BALANCE_CLASSES] = False


def recipe(options: Options) -> Recipe:
    forest = core.Forest(**options.settings())

    def refuse_bulk(data: core.Dataset) -> None:
        size = max(each.greatest_bytes(data) for each in (forest.grid(data) if options.tune else [forest])) / 1e9
        if size > _MOST_GIGABYTES:
            message = msg(
                "This forest could take {size} GB of memory, and the most is {limit}. Use fewer trees, limit their "
                "depth, or raise the fewest rows in a leaf.",
                size=math.ceil(10 * size) / 10,
                limit=_MOST_GIGABYTES,
            )
            raise InputError(message, "trees")

    return Recipe(METHOD.id, METHOD.name, forest, most_rows=1_000_000, refuse_data=refuse_bulk)


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    study = study_of(inputs, options, recipe(options), progress)
    # The bags ignore groups and time, so with either they would flatter the forest.
    bags = None if options.group or options.scheme == "time" else study.model.out_of_bag(study.problem.data)
    blocks = [*(_bag_blocks(study, bags) if bags else ()), _dependence_chart(study)]
    remark = msg("Near-perfect training scores are normal for a forest, and prove nothing.")
    return study_report(study, blocks, {"oob": bags.metrics if bags else None}, remark)


def _bag_blocks(study: Study, bags: core.OutOfBag) -> list[Block]:
    data = study.problem.data
    baseline = core.baseline_metrics(data.target, data.class_count, data.target.mean())
    cells = [
        Cells(msg("Model"), [METHOD.name, score_blocks.BASELINE]),
        *score_blocks.metric_cells(study, [bags.metrics, baseline]),
    ]
    note = msg("Each row is predicted by the trees that never saw it, about 36.8% of them.")
    measure = score_blocks.ERROR_RATE if study.problem.target.classes else "RMSE"
    line = Line("oob", bags.trees, bags.errors, markers=False)
    panel = Panel([line], Axis(msg("Number of trees"), whole=True), Axis(measure, low=0))
    return [
        TableBlock("oob", msg("Out-of-bag performance"), cells, note),
        Chart.of("oob_chart", msg("Out-of-bag error against the number of trees"), panel),
    ]


def _dependence_chart(study: Study) -> Chart:
    problem, classes = study.problem, study.problem.target.classes
    traced = [1] if len(classes) == 2 else range(min(len(classes), _CLASSES_TRACED) or 1)
    answer = Axis(msg("Mean probability") if classes else problem.target.name)
    panels = []
    for index in study.ranked_features[:_FEATURES_TRACED]:
        feature, dependence = problem.features[index], core.partial_dependence(study.model, problem.data, index)
        marks: list[Mark] = []
        for code in traced:
            means, name = dependence.means[:, code], problem.target.legend(code) if classes else None
            if feature.levels is None:
                marks.append(Line(f"class_{code + 1}", dependence.grid, means, markers=len(means) < 6, label=name))
            else:
                marks.append(Points(f"class_{code + 1}", np.arange(len(means)), means, label=name))
        levels = None if feature.levels is None else [feature.said(code) for code in dependence.grid]
        panels.append(Panel(marks, Axis(feature.name, levels), answer))
    note = msg("The mean prediction when one feature is set to each value and the others stay as they are.")
    return Chart(
        "dependence",
        msg("Partial dependence"),
        panels,
        share_y=True,
        note=sentences(note, score_blocks.class_note(classes, _CLASSES_TRACED)),
    )


METHOD = Method(
    id="random_forest",
    name=msg("Random forest"),
    summary=msg("Averages many decision trees. Accurate with little tuning, and shows which features matter."),
    aliases=("RF", "bagging", "OOB", "袋外误差", "特征重要性"),
    options=Options,
    run=run,
    examples=[
        Example({**samples.TEA_OPTIONS, "trees": 60}, samples.TEA, msg("Predicting a class")),
        Example({**samples.BUILDING_OPTIONS, "trees": 60}, samples.BUILDING, msg("Predicting an amount")),
    ],
)
