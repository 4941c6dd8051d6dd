from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
import pyarrow.compute as pc

from mmdesk.core import learning as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg, optional_sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.learning import samples
from mmdesk.methods.learning.classifier_blocks import CLASS, ROW_COUNT
from mmdesk.methods.learning.group_means import mean_and_std_cells
from mmdesk.methods.learning.options import FEATURE, FEATURE_COLUMNS, LearnerOptions, target_field
from mmdesk.methods.learning.problem import Problem
from mmdesk.methods.learning.recipe import Recipe
from mmdesk.methods.learning.score_blocks import class_note, feature_note
from mmdesk.methods.learning.study import Study, study_of
from mmdesk.methods.learning.study_report import study_report
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Report, TableBlock
from mmdesk.report.marks import Line
from mmdesk.tables import Table, roles

_TELLING_WORDS = 15
_MOST_DENSITIES = 6
_MOST_CLASSES_SHOWN = 8


class Options(LearnerOptions):
    target: Annotated[str, target_field("category")]
    features: Annotated[Sequence[str], FEATURE_COLUMNS] = ()  # type: ignore[assignment]
    text: Annotated[
        str | None,
        fields.Column(msg("Column of sentences"), msg("Reviews or messages, in Chinese or English."), kinds=("text",)),
    ] = None
    smoothing: Annotated[
        float,
        fields.Number(
            msg("Smoothing λ"),
            msg("Added to every count, so that nothing is impossible. 1 is Laplace smoothing."),
            at_least=0,
            at_most=1e6,
            advanced=True,
        ),
    ] = 1.0

    @property
    def sentence_column(self) -> str | None:
        return self.text

    @classmethod
    def suggested(cls, table: Table, given: Mapping[str, Any] | None = None) -> dict[str, Any]:
        texts = [column for column in table.columns if column.kind == "text" and roles.is_label(column)]
        wordy = [column.name for column in texts if (pc.mean(pc.binary_length(column.cells[:1_000])).as_py() or 0) > 24]
        return super().suggested(table, ({"text": wordy[0]} if wordy else {}) | dict(given or {}))


def recipe(options: Options) -> Recipe:
    return Recipe(METHOD.id, METHOD.name, core.NaiveBayes(options.smoothing), ["classification"], most_rows=1_000_000)


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    if not options.features and not options.text:
        raise InputError(msg("Choose some features, a column of sentences, or both."), "features")
    study = study_of(inputs, options, recipe(options), progress)
    problem, model = study.problem, study.model
    priors = [
        Cells(CLASS, problem.target.classes),
        Cells(ROW_COUNT, problem.data.class_sizes()),
        Cells(msg("Prior probability"), model.priors),
    ]
    blocks: list[Block] = [
        TableBlock("priors", msg("Prior probabilities"), priors),
        *_frequency_tables(problem, model),
        *_density_blocks(study),
    ]
    vocabulary_size = remark = None
    if model.words is not None:
        vocabulary_size = len(model.words.values)
        remark = msg("The sentences hold {count} different words.", count=vocabulary_size)
        blocks.append(_word_table(problem, model))
    values = {
        "priors": dict(zip(problem.target.classes, model.priors, strict=True)),
        "vocabulary_size": vocabulary_size,
    }
    return study_report(study, blocks, values, remark)


def _frequency_tables(problem: Problem, model: core.BayesModel) -> list[TableBlock]:
    counted = [
        (problem.features[i], each) for i, each in model.by_feature.items() if isinstance(each, core.Frequencies)
    ]
    if not counted:
        return []
    chances = np.vstack([each.chances for _, each in counted])
    cells = [
        Cells(FEATURE, [feature.name for feature, each in counted for _ in each.values]),
        Cells(msg("Value"), [feature.said(value) for feature, each in counted for value in each.values]),
        *(Cells(name, column) for name, column in zip(problem.target.classes, chances.T, strict=True)),
    ]
    return [TableBlock("conditional", msg("Probability of each value, given the class"), cells)]


def _density_blocks(study: Study) -> list[Block]:
    problem, model = study.problem, study.model
    normals = {index: each for index, each in model.by_feature.items() if isinstance(each, core.Normals)}
    if not normals:
        return []
    classes = problem.target.classes
    means, stds = np.array([(each.means, each.stds) for each in normals.values()]).swapaxes(0, 1)
    names = Cells(FEATURE, [problem.features[index].name for index in normals])
    cells = [names, *mean_and_std_cells(classes, means, stds)]
    panels = []
    for index in [index for index in study.ranked_features if index in normals][:_MOST_DENSITIES]:
        each = normals[index]
        reach = each.means + np.linspace(-3.5, 3.5, 41)[:, None] * each.stds
        grid = np.unique(reach[:, :_MOST_CLASSES_SHOWN])
        densities = np.exp(each.log_likelihood(grid))
        lines = [
            Line(f"class_{code + 1}", grid, densities[:, code], markers=False, label=problem.target.legend(code))
            for code in range(min(len(classes), _MOST_CLASSES_SHOWN))
        ]
        panels.append(Panel(lines, Axis(problem.features[index].name), Axis(msg("Density"))))
    cuts = feature_note(len(normals), _MOST_DENSITIES), class_note(classes, _MOST_CLASSES_SHOWN)
    note = optional_sentences(*cuts)
    return [
        TableBlock("normals", msg("Mean ± standard deviation in each class"), cells),
        Chart("densities", msg("The normal density of each class"), panels, note=note),
    ]


def _word_table(problem: Problem, model: core.BayesModel) -> TableBlock:
    ranked = [model.telling_words(code, _TELLING_WORDS) for code in range(problem.data.class_count)]
    length = max(map(len, ranked))
    cells = [Cells(msg("Rank"), np.arange(1, length + 1))]
    for name, words in zip(problem.target.classes, ranked, strict=True):
        entries = [
            Message("{word} (×{ratio})", {"word": problem.vocabulary[place], "ratio": round(ratio, 1)})
            for place, ratio in words
        ]
        cells.append(Cells(name, [*entries, *[None] * (length - len(words))]))
    note = msg("In brackets, how many times likelier the word is in this class than in the others.")
    return TableBlock("words", msg("The most telling words of each class"), cells, note)


METHOD = Method(
    id="naive_bayes",
    name=msg("Naive Bayes"),
    summary=msg("Classifies by Bayes' rule, from categories, numbers, or sentences such as reviews and spam."),
    aliases=("贝叶斯分类", "文本分类", "情感分类", "垃圾邮件", "spam"),
    options=Options,
    run=run,
    examples=[
        Example(
            {"target": "Decision", "features": [*samples.LOAN_CATEGORIES, "Monthly income"]},
            samples.LOANS,
            msg("Categories and numbers"),
        ),
        Example({"target": "Sentiment", "text": "Review"}, samples.REVIEWS, msg("Sentences")),
    ],
)
