from __future__ import annotations

from typing import Annotated, Literal

import numpy as np

from mmdesk.core import learning as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.learning import samples
from mmdesk.methods.learning.options import FEATURE, MAX_DEPTH, MIN_LEAF, LearnerOptions
from mmdesk.methods.learning.problem import Problem
from mmdesk.methods.learning.recipe import Recipe
from mmdesk.methods.learning.study import study_of
from mmdesk.methods.learning.study_report import study_report
from mmdesk.methods.learning.tree_chart import tree_chart
from mmdesk.methods.learning.tree_rules import Rules
from mmdesk.methods.learning.tree_values import tree_values
from mmdesk.report import Block, Cells, Report, TableBlock

ALGORITHMS = {
    "cart": msg("CART (Gini index or squared error)"),
    "id3": msg("ID3 (information gain)"),
    "c45": msg("C4.5 (gain ratio)"),
}
_MOST_ID3_VALUES = 10


class Options(LearnerOptions):
    algorithm: Annotated[
        Literal["cart", "id3", "c45"],
        fields.Choice(
            msg("Algorithm"), msg("ID3 and C4.5 only classify. C4.5 can use rows with empty cells."), ALGORITHMS
        ),
    ] = "cart"
    max_depth: Annotated[
        int | None, fields.Integer(MAX_DEPTH, msg("A shallow tree is easier to read."), at_least=1, at_most=100)
    ] = None
    min_leaf: Annotated[
        int | None, fields.Integer(MIN_LEAF, msg("Automatic is 1 for ID3, and else 2."), at_least=1, advanced=True)
    ] = None
    prune: Annotated[
        bool,
        fields.Flag(
            msg("Prune"),
            msg("Removes branches that only fit noise."),
            advanced=True,
            when=fields.When("algorithm", "cart", "c45"),
        ),
    ] = True


def recipe(options: Options) -> Recipe:
    learner = core.DecisionTree(**options.settings())
    if options.algorithm == "cart":
        return Recipe(METHOD.id, METHOD.name, learner)
    keeps_gaps = options.algorithm == "c45"
    name = msg("C4.5 decision tree") if keeps_gaps else msg("ID3 decision tree")
    return Recipe(METHOD.id, name, learner, ["classification"], most_rows=50_000, keeps_gaps=keeps_gaps)


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    if options.algorithm == "id3":
        _refuse_amounts(inputs, options)
        options = options.model_copy(update={"categorical": options.features})
    study = study_of(inputs, options, recipe(options), progress)
    problem = study.problem
    root, scores = study.model.root, study.model.root_scores
    rules = Rules.of(problem, root)
    values = {
        **tree_values(problem, root),
        "rules": rules.values(),
        "root_scores": None if scores is None else {problem.features[index].name: scores[index] for index in scores},
    }

    def answer(leaf: core.TreeNode) -> Message:
        return Message("{answer}", {"answer": problem.target.said(leaf.prediction)})

    blocks: list[Block] = [tree_chart(problem, root, answer), rules.table()]
    if scores:
        blocks.append(_gain_table(problem, scores))
    return study_report(study, blocks, values, _shape(problem, root, len(rules.leaves)))


def _refuse_amounts(inputs: Inputs, options: Options) -> None:
    is_labeled = inputs.table[options.target].filled()
    for name in options.features:
        if name in (*options.categorical, options.target) or not inputs.is_numeric(name):
            continue
        values = inputs.numbers(name)[is_labeled]
        if (count := len(np.unique(values[~np.isnan(values)]))) > _MOST_ID3_VALUES:
            message = msg(
                "ID3 splits by category, and “{column}” has {count} different numbers. Choose C4.5 (c45), or bin the "
                "column first.",
                column=name,
                count=count,
            )
            raise InputError(message, "algorithm")


def _shape(problem: Problem, root: core.TreeNode, leaves: int) -> Message:
    if root.test is None:
        return msg("No split was worth making, so the tree is a single leaf.")
    first = problem.features[root.test.feature].name
    return msg("The tree has {leaves} leaves, and splits first on “{feature}”.", leaves=leaves, feature=first)


def _gain_table(problem: Problem, scores: dict[int, core.Gain]) -> TableBlock:
    cells = [
        Cells(FEATURE, [problem.features[index].name for index in scores]),
        Cells(msg("Information gain (bits)"), [score.gain for score in scores.values()]),
        Cells(msg("Gain ratio"), [score.gain_ratio for score in scores.values()]),
    ]
    return TableBlock("root_scores", msg("The candidates for the first split"), cells)


METHOD = Method(
    id="decision_tree",
    name=msg("Decision tree"),
    summary=msg("Learns IF-THEN rules that predict a class or an amount, and draws them as a tree."),
    aliases=("ID3", "C4.5", "CART", "分类树", "回归树", "信息增益", "增益率", "基尼指数", "剪枝"),
    options=Options,
    run=run,
    examples=[
        Example(samples.TEA_OPTIONS, samples.TEA, msg("CART on measurements")),
        Example(
            {"target": "Decision", "features": samples.LOAN_CATEGORIES, "algorithm": "id3"},
            samples.LOANS,
            msg("ID3 on categories"),
        ),
        Example(
            {"target": "Decision", "features": [*samples.LOAN_CATEGORIES, "Monthly income"], "algorithm": "c45"},
            samples.LOANS,
            msg("C4.5 with empty cells"),
        ),
    ],
)
