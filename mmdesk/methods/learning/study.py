"""The one pipeline: fit a learner on all labeled rows, validate it, and predict."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mmdesk.core import learning as core
from mmdesk.engine.progress import Progress
from mmdesk.i18n import msg
from mmdesk.methods import Inputs, Rows
from mmdesk.methods.learning import cautions
from mmdesk.methods.learning.noise import NoiseResult
from mmdesk.methods.learning.options import LearnerOptions
from mmdesk.methods.learning.plan import Plan, plan_validation
from mmdesk.methods.learning.problem import Batch, Problem, in_new_table, read_problem
from mmdesk.methods.learning.recipe import Recipe


@dataclass(frozen=True)
class Forecast:
    """The final model's answers for the rows of one table."""

    batch: Batch
    predicted: core.Predicted


@dataclass(frozen=True)
class NewScores:
    """Of a second table that has the target."""

    metrics: core.Metrics
    baseline: core.Metrics


@dataclass(frozen=True)
class Study:
    problem: Problem
    recipe: Recipe
    model: Any
    plan: Plan | None
    validation: core.Validation | None
    own: Forecast
    new: Forecast | None
    new_scores: NewScores | None
    intervals: core.Conformal | None
    noise: NoiseResult | None

    @cached_property
    def fitted(self) -> core.Predicted:
        return self.own.predicted.take(np.flatnonzero(self.problem.is_labeled))

    @cached_property
    def training_metrics(self) -> core.Metrics:
        return self.fitted.metrics(self.problem.data.target)

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self.model.learner)

    @property
    def importance(self) -> np.ndarray | None:
        return self.validation.importance if self.validation else None

    @property
    def ranked_features(self) -> list[int]:
        """The most important first."""
        if self.importance is None:
            return list(range(self.problem.data.features.count))
        return np.argsort(-self.importance, kind="stable").tolist()

    def asked(self) -> list[tuple[Forecast, np.ndarray]]:
        """The rows whose answer was not known, by table."""
        tables = [(self.own, np.flatnonzero(~self.problem.is_labeled))]
        if self.new:
            tables.append((self.new, np.arange(self.new.batch.rows.n)))
        return [(forecast, rows) for forecast, rows in tables if len(rows)]


@contextmanager
def fitting(recipe: Recipe) -> Iterator[None]:
    try:
        with core.quiet_fits():
            yield
    except FloatingPointError as error:
        if recipe.on_overflow is None:
            raise
        raise recipe.on_overflow from error


def study_of(inputs: Inputs, options: LearnerOptions, recipe: Recipe, progress: Progress) -> Study:
    problem = read_problem(inputs, options, recipe)
    plan, tune = plan_validation(problem), options.tune
    trained_at = 0.75 if options.noise_levels else 0.95
    validated_at = trained_at * len(plan.splits) / (len(plan.splits) + 1) if plan else 0
    validation = None
    with fitting(recipe):  # The final model comes last, so that it never shares the memory with another.
        if plan:
            stage = progress.part(0, validated_at)
            validation = core.validate(recipe.learner, problem.data, plan.splits, tune=tune, progress=stage)
        model = core.train(recipe.learner, problem.data, tune=tune, progress=progress.part(validated_at, trained_at))
    return conclude(problem, recipe, model, plan, validation, progress.part(trained_at, 1))


def conclude(
    problem: Problem,
    recipe: Recipe,
    model: core.Model,
    plan: Plan | None,
    validation: core.Validation | None,
    progress: Progress,
) -> Study:
    """Uses the final model, and raises the shared warnings."""
    cautions.warn_of_data(problem)
    own = Forecast(problem.own, model.predict(problem.own.features))
    new = None
    if problem.new:
        nothing = own.predicted.take(np.arange(0))
        new = Forecast(problem.new, model.predict(problem.new.features) if problem.new.rows.n else nothing)
    intervals = _intervals(problem, validation) if validation and not problem.target.classes else None
    noise = _noise_test(problem, model, progress) if problem.options.noise_levels else None
    new_scores = _score_new(problem, new) if new else None
    if validation is None:
        text = msg(
            "With only {count} labeled rows nothing was validated or tuned, so the model's accuracy is unknown.",
            count=len(problem.data),
        )
        problem.inputs.warn("too_few_to_validate", text)
    else:
        cautions.warn_of_weakness(problem, validation)
    return Study(problem, recipe, model, plan, validation, own, new, new_scores, intervals, noise)


def _score_new(problem: Problem, new: Forecast) -> NewScores | None:
    rows, target = new.batch.rows, problem.target
    if target.name not in rows.inputs.table:
        return None
    known = np.flatnonzero(rows.inputs.table[target.name].filled()[rows.positions])
    if not len(known):
        return None
    predicted = new.predicted.take(known)
    if predicted.scores is not None:  # One more column, for classes that the model does not know.
        predicted = replace(predicted, scores=np.pad(predicted.scores, [(0, 0), (0, 1)]))
    with in_new_table():
        actual = target.read(Rows(rows.inputs, rows.positions[known]))
    baseline = core.baseline_metrics(actual, target.code_count, problem.data.target.mean())
    return NewScores(predicted.metrics(actual), baseline)


def _intervals(problem: Problem, validation: core.Validation) -> core.Conformal | None:
    alpha, never_negative = problem.options.alpha, bool(problem.data.target.min() >= 0)
    intervals = core.conformal(validation.actual, validation.predicted.values, alpha, never_negative=never_negative)
    if intervals is None:
        text = msg(
            "{count} tested rows are too few for {level:percent} prediction intervals. Test more rows, or raise the "
            "significance level.",
            count=len(validation.rows),
            level=1 - alpha,
        )
        problem.inputs.warn("too_few_for_interval", text)
    return intervals


def _noise_test(problem: Problem, model: core.Model, progress: Progress) -> NoiseResult:
    batch = problem.new if problem.new and problem.new.rows.n else problem.own
    noise = problem.options.noise(problem.options.seed)
    changes = core.prediction_changes(model, problem.data, batch.features, noise, progress)
    if problem.target.classes:
        return NoiseResult(noise, changes, batch.rows, batch.names, msg("Share of runs with another class"))
    measure = msg("Mean change, in standard deviations of the target")
    return NoiseResult(noise, changes, batch.rows, batch.names, measure, is_share=False)
