"""Scores a learner on rows that it has not seen. All that is learned, tuning too, happens inside `Learner.fit`."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mmdesk.core.learning.data import Dataset
from mmdesk.core.learning.metrics import Confusion, Metrics, number_metrics
from mmdesk.core.learning.model import Learner, Model, Predicted, fit_model
from mmdesk.core.learning.splits import FEWEST_TO_VALIDATE, Split, inner_splits
from mmdesk.core.learning.threads import in_threads, thread_count
from mmdesk.engine.progress import SILENT, Progress

PROBED_ROWS = 2_000
SHUFFLES = 5
_BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class Validation:
    """Every array has an entry for each tested row, split after split."""

    rows: np.ndarray
    folds: np.ndarray
    actual: np.ndarray
    predicted: Predicted
    training_means: np.ndarray
    probed: np.ndarray
    """The places of the tested rows behind `importance` and `staged`: all, or a sample."""
    importance: np.ndarray | None
    staged: list[Predicted]

    @cached_property
    def metrics(self) -> Metrics:
        return self.predicted.metrics(self.actual)

    @property
    def fold_count(self) -> int:
        return int(self.folds[-1]) + 1

    def metrics_by_fold(self) -> list[Metrics]:
        places = [np.flatnonzero(self.folds == fold) for fold in range(self.fold_count)]
        return [self.predicted.take(own).metrics(self.actual[own]) for own in places]


@dataclass(frozen=True)
class _Outcome:
    predicted: Predicted
    shuffled: np.ndarray
    """Predictions by feature, shuffle and probed row."""
    staged: list[Predicted]


def main_score(actual: np.ndarray, predicted: np.ndarray, class_count: int) -> float:
    """F1, or R². NaN where that is undefined."""
    if class_count:
        return float(np.nanmean(Confusion.of(actual, predicted, class_count).f1))
    r_squared = number_metrics(actual, predicted).r_squared
    return np.nan if r_squared is None else r_squared


def train(learner: Learner, data: Dataset, *, tune: bool, progress: Progress = SILENT) -> Model:
    splits = inner_splits(data, 3) if tune and len(data) >= FEWEST_TO_VALIDATE else []
    if splits and len(candidates := learner.grid(data)) > 1:
        scores = [
            main_score(*cross_predict(each, data, splits), data.class_count) for each in progress.each(candidates)
        ]
        learner = candidates[int(np.nan_to_num(scores, nan=-np.inf).argmax())]
    return fit_model(learner, data)


def cross_predict(learner: Learner, data: Dataset, splits: Sequence[Split]) -> tuple[np.ndarray, np.ndarray]:
    """The actual and the predicted values of the tested rows."""
    parts = [fit_model(learner, data.take(split.train)).predict(data.features.take(split.test)) for split in splits]
    return np.concatenate([data.target[split.test] for split in splits]), Predicted.joined(parts).values


def validate(
    learner: Learner,
    data: Dataset,
    splits: Sequence[Split],
    *,
    tune: bool = False,
    with_importance: bool = True,
    stages: Sequence[int] = (),
    progress: Progress = SILENT,
) -> Validation:
    rows = np.concatenate([split.test for split in splits])
    sizes = [len(split.test) for split in splits]
    folds = np.repeat(np.arange(len(splits)), sizes)
    rng = np.random.default_rng(data.seed)
    probed = np.sort(rng.permutation(len(rows))[:PROBED_ROWS])
    shuffled_count = data.features.count if with_importance else 0
    donors = rng.permuted(np.tile(rows[probed], (shuffled_count, SHUFFLES, 1)), axis=2)

    only_stops = Progress(stop_requested=progress.stop_requested)

    # A model answers all questions at once and is then dropped, since a forest may take gigabytes.
    def examine(fold: int) -> _Outcome:
        model = train(learner, data.take(splits[fold].train), tune=tune, progress=only_stops)
        is_own = folds[probed] == fold
        own = rows[probed][is_own]
        return _Outcome(
            model.predict(data.features.take(splits[fold].test)),
            _predict_shuffled(model, data, own, donors[:, :, is_own]),
            model.predict_stages(data.features.take(own), stages) if len(own) and stages else [],
        )

    threads = 1 if learner.uses_every_core else thread_count(len(data))
    outcomes = in_threads(examine, range(len(splits)), threads, progress)
    predicted = Predicted.joined([outcome.predicted for outcome in outcomes])
    actual = data.target[rows]
    shuffled = np.concatenate([outcome.shuffled for outcome in outcomes], axis=2)
    by_stage = zip(*(outcome.staged for outcome in outcomes if outcome.staged), strict=True)
    return Validation(
        rows,
        folds,
        actual,
        predicted,
        np.repeat([data.target[split.train].mean() for split in splits], sizes),
        probed,
        _importance(actual[probed], predicted.values[probed], shuffled, data.class_count),
        [Predicted.joined(parts) for parts in by_stage],
    )


@contextmanager
def quiet_fits() -> Iterator[None]:
    """A method says in its own words what went wrong. Filters are global, so they are set outside the threads."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", category=UserWarning, module="sklearn")
        yield


def _predict_shuffled(model: Model, data: Dataset, rows: np.ndarray, donors: np.ndarray) -> np.ndarray:
    """Several features go into one call, whose fixed cost is most of a forest's on a small table."""
    predictions = np.empty(donors.shape)
    if not predictions.size:
        return predictions
    repeated = data.features.take(rows).repeated(SHUFFLES)
    step = 1 if repeated.words is not None else max(1, _BATCH_CELLS // repeated.cells.size)
    for start in range(0, len(donors), step):
        features = range(start, min(start + step, len(donors)))
        variants = [repeated.borrowing(feature, data.features, donors[feature].ravel()) for feature in features]
        batch = replace(variants[0], cells=np.vstack([variant.cells for variant in variants]))
        predictions[start : start + step] = model.predict(batch).values.reshape(len(features), SHUFFLES, -1)
    return predictions


def _importance(actual: np.ndarray, predicted: np.ndarray, shuffled: np.ndarray, class_count: int) -> np.ndarray | None:
    intact = main_score(actual, predicted, class_count)
    if not len(shuffled) or np.isnan(intact):
        return None
    drops = [[intact - main_score(actual, values, class_count) for values in shuffles] for shuffles in shuffled]
    return np.mean(drops, axis=1).round(12)
