"""The warnings that any learner can raise."""

from __future__ import annotations

from itertools import compress

import numpy as np

from mmdesk.core import learning as core
from mmdesk.i18n import listing, msg
from mmdesk.methods.learning.problem import Problem


def is_imbalanced(data: core.Dataset) -> bool:
    return bool(data.class_count and data.class_sizes().max() > 5 * data.class_sizes().min())


def warn_of_data(problem: Problem) -> None:
    inputs, data = problem.inputs, problem.data
    names = [feature.name for feature in problem.features]
    if constant := list(compress(names, ~data.features.varies())):
        text = msg("The same in every labeled row, and so of no use: {columns}.", columns=listing(constant))
        inputs.warn("constant_column", text)
    if leaks := [name for index, name in enumerate(names) if _mirrors_target(problem, index)]:
        text = msg(
            "{columns} all but repeats “{target}”. If it is not known at the time of predicting, leave it out.",
            columns=listing(leaks),
            target=problem.target.name,
        )
        inputs.warn("possible_leak", text)
    if is_imbalanced(data):
        sizes = data.class_sizes()
        text = msg(
            "“{common}” has {most} rows and “{rare}” only {fewest}. Accuracy flatters here: judge by recall and F1.",
            common=problem.target.classes[sizes.argmax()],
            most=sizes.max(),
            rare=problem.target.classes[sizes.argmin()],
            fewest=sizes.min(),
        )
        inputs.warn("class_imbalance", text)
    _warn_of_unknown_ground(problem)


def warn_of_weakness(problem: Problem, validation: core.Validation) -> None:
    metrics, baseline = validation.metrics, validation.baseline
    if isinstance(metrics, core.ClassMetrics):
        is_weak = (metrics.kappa or 0) < 0.1
        text = msg("Kappa is {kappa}: the model hardly beats guessing. Do not rely on it.", kappa=metrics.kappa)
    else:
        assert isinstance(baseline, core.NumberMetrics)
        is_weak = metrics.rmse > 0.95 * baseline.rmse
        text = msg("The model hardly beats answering with the mean. Do not rely on it.")
    if is_weak:
        problem.inputs.warn("no_better_than_baseline", text)


def _mirrors_target(problem: Problem, feature: int) -> bool:
    column, is_amount = problem.data.features.cells[:, feature], problem.features[feature].levels is None
    known = ~np.isnan(column)
    x, y = column[known], problem.data.target[known]
    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return False
    if class_count := problem.data.class_count:
        values, places = np.unique(x, return_inverse=True)
        if len(values) == class_count == len(np.unique(places * class_count + y)) == len(np.unique(y)):
            return True
        if problem.inputs.table[problem.target.name].kind == "number":
            y = np.asarray(problem.target.cells(y), dtype=float)
        elif class_count > 2:
            return False
    return is_amount and abs(np.corrcoef((x - x[0]) / np.ptp(x), (y - y[0]) / np.ptp(y))[0, 1]) > 0.999


def _warn_of_unknown_ground(problem: Problem) -> None:
    parts = [problem.own.features.cells[~problem.is_labeled], *([problem.new.features.cells] if problem.new else [])]
    asked, fitted = np.vstack(parts), problem.data.features.cells
    is_outside = ((asked < np.fmin.reduce(fitted)) | (asked > np.fmax.reduce(fitted))).any(axis=0)
    strange = list(compress(problem.features, is_outside))
    if unseen := [feature.name for feature in strange if feature.levels is not None]:
        text = msg(
            "Rows to predict have categories that no labeled row has, in {columns}. Such a category counts as none "
            "of the known ones.",
            columns=listing(unseen),
        )
        problem.inputs.warn("unseen_level", text)
    if (outside := [feature.name for feature in strange if feature.levels is None]) and not problem.target.classes:
        text = msg(
            "Rows to predict lie outside the fitted range of {columns}. Trees and neighbors cannot follow a trend "
            "there, and no model was tested there.",
            columns=listing(outside),
        )
        problem.inputs.warn("extrapolation", text)
