from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Annotated

import numpy as np

from mmdesk.core import learning as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.methods import Example, Inputs, Method
from mmdesk.methods.choices_field import Choices
from mmdesk.methods.learning import (
    adaboost,
    decision_tree,
    knn,
    model_tree,
    naive_bayes,
    neural_network,
    predictions,
    random_forest,
    samples,
    score_blocks,
    svm,
    xgboost,
)
from mmdesk.methods.learning.classifier_blocks import NamedCurve, roc_chart
from mmdesk.methods.learning.options import LearnerOptions
from mmdesk.methods.learning.plan import Plan, plan_validation
from mmdesk.methods.learning.problem import Problem, read_problem
from mmdesk.methods.learning.recipe import Recipe
from mmdesk.methods.learning.study import Study, conclude, fitting
from mmdesk.methods.learning.study_report import overview_values, verdict
from mmdesk.methods.learning.target import refuse_other_task
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Reading, Report, TableBlock
from mmdesk.report.marks import Bars, Box, Boxes, Mark

_MODULES = (knn, decision_tree, model_tree, naive_bayes, svm, adaboost, random_forest, xgboost, neural_network)
_LEGEND_NAMES = {"svm": "SVM"}
_LEARNERS = {module.METHOD.id: module for module in _MODULES}
MODELS = {"linear": msg("Linear or logistic regression")} | {name: each.METHOD.name for name, each in _LEARNERS.items()}


class Options(LearnerOptions):
    models: Annotated[
        tuple[str, ...] | None,
        Choices(msg("Models"), msg("With none ticked, all that can do the task are compared."), MODELS),
    ] = None


@dataclass(frozen=True)
class Entry:
    recipe: Recipe
    validation: core.Validation

    @property
    def merit(self) -> float:
        """Orders as the main score does, also where R² is undefined."""
        metrics = self.validation.metrics
        return round(metrics.f1, 12) if isinstance(metrics, core.ClassMetrics) else -float(f"{metrics.rmse:.12g}")


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    problem = read_problem(inputs, options, Recipe(METHOD.id, METHOD.name, core.Linear(), most_rows=1_000_000))
    plan = plan_validation(problem)
    if plan is None:
        message = msg("Comparing models needs at least 10 labeled rows, and there are {n}.", n=len(problem.data))
        raise InputError(message)
    recipes = [_recipe(name, problem) for name in MODELS if name in (options.models or MODELS)]
    if options.models is None:
        recipes = [recipe for recipe in recipes if problem.target.task in recipe.tasks]
    entries, failures = _validate_all(problem, plan, recipes, progress.part(0, 0.85))
    best = entries[0]
    with fitting(best.recipe):
        model = core.train(best.recipe.learner, problem.data, tune=options.tune, progress=progress.part(0.85, 0.9))
    study = conclude(problem, best.recipe, model, plan, best.validation, progress.part(0.9, 1))
    if len(entries) > 1 and _is_close(study, best, entries[1]):
        text = msg(
            "The lead of {best} over {second} is within one standard error. Either will do; prefer the simpler.",
            best=best.recipe.name,
            second=entries[1].recipe.name,
        )
        inputs.warn("no_clear_winner", text)
    reading = sentences(
        msg(
            "Of {count} {count:model|models}, {best} predicts “{target}” best.",
            count=len(entries),
            best=best.recipe.name,
            target=options.target,
        ),
        verdict(study),
        msg("That score is a little optimistic, having been picked as the highest."),
        predictions.reading(study),
        study.noise.reading() if study.noise else None,
    )
    return Report(
        data={
            **overview_values(study),
            "models": {
                entry.recipe.id: asdict(entry.validation.metrics) | {"rank": rank}
                for rank, entry in enumerate(entries, 1)
            },
            "failed": {recipe.id: reason for recipe, reason in failures},
            "best": best.recipe.id,
            **predictions.values(study),
        },
        blocks=[
            Reading(reading),
            _ranking_table(study, entries),
            *_failure_tables(failures),
            _score_chart(study, entries),
            *_roc_charts(problem, entries),
            *predictions.blocks(study),
            *(study.noise.blocks() if study.noise else ()),
        ],
        columns=predictions.columns(study, study.own),
        table=predictions.new_table(study),
    )


def _recipe(name: str, problem: Problem) -> Recipe:
    if name in _LEARNERS:
        return _LEARNERS[name].recipe(_LEARNERS[name].Options.model_construct())
    title = msg("Logistic regression") if problem.target.classes else msg("Linear regression")
    return Recipe(name, title, core.Linear(), most_rows=1_000_000)


def _validate_all(
    problem: Problem, plan: Plan, recipes: Sequence[Recipe], progress: Progress
) -> tuple[list[Entry], list[tuple[Recipe, Message]]]:
    """The models from best to worst, and those that failed."""
    entries, failures = [], []
    for index, recipe in enumerate(recipes):
        stage = progress.part(index / len(recipes), (index + 1) / len(recipes))
        try:
            refuse_other_task(problem.target.name, problem.target.task, recipe)
            recipe.refuse_excess(len(problem.data), problem.term_count)
            with fitting(recipe):
                validation = core.validate(
                    recipe.learner,
                    problem.data,
                    plan.splits,
                    tune=problem.options.tune,
                    with_importance=False,
                    progress=stage,
                )
            entries.append(Entry(recipe, validation))
        except InputError as error:
            failures.append((recipe, error.message))
        except MemoryError:
            failures.append((recipe, msg("There was not enough memory for this model.")))
    if not entries:
        raise InputError(failures[0][1], "models")
    return sorted(entries, key=lambda entry: -entry.merit), failures


def _is_close(study: Study, best: Entry, second: Entry) -> bool:
    """Without folds that have scores of their own, the tested rows stand in for them."""
    leads = _fold_scores(best) - _fold_scores(second) if score_blocks.has_folds(study) else np.empty(0)
    leads = leads[~np.isnan(leads)]
    if len(leads) < 2:
        tested = study.problem.data.take(best.validation.rows)
        leads = tested.losses(second.validation.predicted.values) - tested.losses(best.validation.predicted.values)
        leads /= np.abs(leads).max() or 1
    return len(leads) < 2 or bool(leads.mean() <= leads.std(ddof=1) / np.sqrt(len(leads)))


def _fold_scores(entry: Entry) -> np.ndarray:
    return np.array([metrics.main for metrics in entry.validation.metrics_by_fold()], dtype=float)


def _ranking_table(study: Study, entries: Sequence[Entry]) -> TableBlock:
    names: list[Text] = [*(entry.recipe.name for entry in entries), score_blocks.BASELINE]
    results = [*(entry.validation.metrics for entry in entries), study.baseline]
    cells = [Cells(msg("Rank"), [*range(1, len(entries) + 1), None]), Cells(msg("Model"), names)]
    for key, header in score_blocks.metric_names(study).items():
        cells.append(Cells(header, [score_blocks.figure(metrics, key) for metrics in results], "fixed"))
    settings = (
        msg("Each model was tuned within the training parts.")
        if study.problem.options.tune
        else msg("Each model has its default settings.")
    )
    note = sentences(
        msg("Ranked by {score}, on the same rows and splits.", score=score_blocks.main_score_name(study)),
        settings,
        score_blocks.metrics_note(study),
    )
    return TableBlock("ranking", msg("The models compared"), cells, note, strong_rows=[0])


def _failure_tables(failures: Sequence[tuple[Recipe, Message]]) -> list[Block]:
    names, reasons = [recipe.name for recipe, _ in failures], [reason for _, reason in failures]
    cells = [Cells(msg("Model"), names), Cells(msg("Reason"), reasons)]
    return [TableBlock("failures", msg("Models that could not be run"), cells)] if failures else []


def _score_chart(study: Study, entries: Sequence[Entry]) -> Chart:
    mark: Mark = Bars("scores", np.array([entry.validation.metrics.main for entry in entries], dtype=float))
    title = msg("Validated scores")
    if score_blocks.has_folds(study):
        known = [scores[~np.isnan(scores)] for scores in map(_fold_scores, entries)]
        mark = Boxes("scores", [replace(Box.of(scores), points=scores) if len(scores) else None for scores in known])
        title = msg("Scores by fold")
    models = Axis(categories=[entry.recipe.name for entry in entries])
    return Chart.of("scores", title, Panel([mark], models, Axis(score_blocks.main_score_name(study)), horizontal=True))


def _roc_charts(problem: Problem, entries: Sequence[Entry]) -> list[Block]:
    sizes = np.bincount(entries[0].validation.actual) if problem.target.classes else np.empty(0)
    if np.count_nonzero(sizes) < 2:
        return []
    # The later of the rarest classes, which for two classes of one size is the second.
    code = len(sizes) - 1 - int(np.where(sizes > 0, sizes, np.inf)[::-1].argmin())
    curves = [
        NamedCurve(
            entry.recipe.id,
            _LEGEND_NAMES.get(entry.recipe.id, entry.recipe.name),
            core.roc_curve(entry.validation.actual == code, scores[:, code]),
        )
        for entry in entries
        if (scores := entry.validation.predicted.scores) is not None
    ]
    return [roc_chart(curves, msg("“{name}” against the rest, on the tested rows.", name=problem.target.classes[code]))]


METHOD = Method(
    id="compare_models",
    name=msg("Compare models"),
    summary=msg("Validates several learners on the same splits and ranks them. Start here when unsure which to use."),
    aliases=("model selection", "AutoML", "模型选择", "多模型比较"),
    options=Options,
    run=run,
    examples=[
        Example(
            {**samples.TEA_OPTIONS, "models": ["linear", "knn", "decision_tree", "naive_bayes", "svm", "xgboost"]},
            samples.TEA,
        )
    ],
)
