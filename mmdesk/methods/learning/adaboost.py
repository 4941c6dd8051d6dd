from __future__ import annotations

from typing import Annotated

import numpy as np

from mmdesk.core import learning as core
from mmdesk.engine.progress import Progress
from mmdesk.i18n import msg
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.learning import samples, score_blocks
from mmdesk.methods.learning.options import LEARNING_RATE, MAX_DEPTH, ROUNDS, LearnerOptions
from mmdesk.methods.learning.problem import Problem
from mmdesk.methods.learning.recipe import Recipe
from mmdesk.methods.learning.study import study_of
from mmdesk.methods.learning.study_report import study_report
from mmdesk.methods.learning.tree_rules import condition
from mmdesk.report import Block, Cells, Report, TableBlock

_ROUNDS_LISTED = 10


class Options(LearnerOptions):
    rounds: Annotated[int, ROUNDS] = 50
    learning_rate: Annotated[
        float,
        fields.Number(
            LEARNING_RATE,
            msg("A lower rate learns more gently and needs more rounds."),
            above=0,
            at_most=2,
            advanced=True,
        ),
    ] = 1.0
    max_depth: Annotated[
        int | None,
        fields.Integer(
            MAX_DEPTH, msg("Automatic is 1 for two classes, and else 3."), at_least=1, at_most=20, advanced=True
        ),
    ] = None


def recipe(options: Options) -> Recipe:
    return Recipe(METHOD.id, METHOD.name, core.AdaBoost(**options.settings()), has_probabilities=False)


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    study = study_of(inputs, options, recipe(options), progress)
    model, classifies = study.model, bool(study.problem.target.classes)
    if not isinstance(model, core.AdaBoostModel):
        remark = msg("The first tree was no better than chance, so the model names the commonest class.")
        return study_report(study, [], {"rounds_run": 0, "round_errors": [], "round_weights": []}, remark)
    weights = np.where(model.errors > 0, model.weights, np.nan) if classifies else None
    measure = score_blocks.ERROR_RATE if classifies else "RMSE"
    blocks: list[Block] = [
        score_blocks.learning_curve(study, msg("Error by round"), measure, _error),
        _round_table(study.problem, model, weights),
    ]
    rounds = len(model.trees)
    values = {"rounds_run": rounds, "round_errors": model.errors, "round_weights": weights}
    early_end = msg("Boosting ended after round {count}.", count=rounds) if rounds < options.rounds else None
    return study_report(study, blocks, values, early_end)


def _error(actual: np.ndarray, predicted: core.Predicted) -> float:
    if predicted.scores is None:
        return core.number_metrics(actual, predicted.values).rmse
    return float(np.mean(actual != predicted.values))


def _round_table(problem: Problem, model: core.AdaBoostModel, weights: np.ndarray | None) -> TableBlock:
    count = min(len(model.trees), _ROUNDS_LISTED)
    tests = [model.first_test(index) for index in range(count)]
    splits = [test and condition(problem, [(test, "=" if test.threshold is None else "<=")]) for test in tests]
    cells = [
        Cells(msg("Round", "boosting"), np.arange(1, count + 1)),
        Cells(msg("First split"), splits),
        Cells(msg("Weighted error e"), model.errors[:count]),
    ]
    if weights is not None:
        cells.append(Cells(msg("Weight α"), weights[:count]))
    return TableBlock("rounds", msg("The first rounds"), cells)


METHOD = Method(
    id="adaboost",
    name=msg("AdaBoost"),
    summary=msg("Combines many small trees, each attending to the rows that the earlier ones got wrong."),
    aliases=("自适应提升", "boosting", "元算法", "集成学习", "提升方法"),
    options=Options,
    run=run,
    examples=[Example({"target": "Diseased", "features": ["Marker A", "Marker B"], "rounds": 30}, samples.SCREENING)],
)
