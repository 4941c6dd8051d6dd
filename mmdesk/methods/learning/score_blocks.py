"""The tables and charts of a learner's validation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from mmdesk.core import learning as core
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.methods.learning import classifier_blocks, predictions
from mmdesk.methods.learning.classifier_blocks import MOST_CURVES, PRECISION, RECALL, NamedCurve
from mmdesk.methods.learning.options import FEATURE
from mmdesk.methods.learning.study import Study
from mmdesk.report import Axis, Block, Cells, Chart, Panel, TableBlock
from mmdesk.report.marks import Band, Bars, Line, Mark, Points, Rule

VALIDATED = msg("Validated")
TRAINING = msg("Training")
BASELINE = msg("Baseline")
ERROR_RATE = msg("Error rate")
MOST_BARS = 20
_ACTUAL = msg("Actual value")
_PREDICTED = msg("Predicted value")
_CLASS_METRICS: dict[str, Text] = {
    "accuracy": msg("Accuracy", "classifier"),
    "kappa": "Kappa",
    "precision": PRECISION,
    "recall": RECALL,
    "f1": "F1",
    "auc": "AUC",
}
_NUMBER_METRICS: dict[str, Text] = {"r_squared": "R²", "rmse": "RMSE", "mae": "MAE", "mape": "MAPE"}


def metric_names(study: Study) -> Mapping[str, Text]:
    return _CLASS_METRICS if study.problem.target.classes else _NUMBER_METRICS


def main_score_name(study: Study) -> str:
    return "F1" if study.problem.target.classes else "R²"


def metric_cells(study: Study, results: Sequence[core.Metrics]) -> list[Cells]:
    """A column for each metric, and a row for each result."""
    return [Cells(name, [getattr(each, key) for each in results], "fixed") for key, name in metric_names(study).items()]


def baseline_note(study: Study) -> Message | None:
    """For a chart whose scale a line at the baseline would flatten."""
    if study.validation is None:
        return None
    return msg("The baseline's {score} is {value}.", score=main_score_name(study), value=study.validation.baseline.main)


def metrics_note(study: Study) -> Message:
    if study.problem.target.classes:
        return msg("Precision, recall, F1 and AUC are means over the classes. The baseline names the commonest class.")
    return msg("MAPE is a fraction. The baseline answers with the mean of the training rows.")


def metrics_table(study: Study) -> TableBlock:
    names, validation = metric_names(study), study.validation

    def column(header: Text, metrics: core.Metrics) -> Cells:
        return Cells(header, [getattr(metrics, key) for key in names], "fixed")

    cells = [Cells(msg("Metric"), list(names.values()))]
    if validation:
        cells.append(column(VALIDATED, validation.metrics))
        if has_folds(study):
            folds = validation.metrics_by_fold()
            spreads = [_spread([getattr(fold, key) for fold in folds]) for key in names]
            cells.append(Cells(msg("Std over folds"), spreads, "fixed"))
        cells.append(column(BASELINE, validation.baseline))
    cells.append(column(TRAINING, study.training_metrics))
    if study.new_scores:
        cells.append(column(msg("Second table"), study.new_scores.metrics))
        cells.append(column(msg("Its baseline"), study.new_scores.baseline))
    note = sentences(
        metrics_note(study) if validation else None,
        msg("Training figures come from rows that the model has seen, and are no measure of its accuracy."),
    )
    return TableBlock("metrics", msg("Performance of the model"), cells, note)


def has_folds(study: Study) -> bool:
    """Folds large enough to have scores of their own."""
    validation = study.validation
    return validation is not None and 1 < validation.fold_count <= len(validation.rows) / 2


def confusion_of(study: Study) -> core.Confusion:
    assert study.validation is not None
    return core.Confusion.of(study.validation.actual, study.validation.predicted.values, study.problem.data.class_count)


def validation_blocks(study: Study) -> list[Block]:
    if not study.problem.target.classes:
        return [agreement_chart(study), _row_order_chart(study)]
    if study.validation is None or study.validation.predicted.scores is None:
        return []
    classes, confusion, note = study.problem.target.classes, confusion_of(study), _tested_note(study)
    guessing = msg("By guessing, a class's precision would equal its share.")
    blocks: list[Block] = [
        classifier_blocks.class_table(classes, confusion, sentences(note, guessing)),
        classifier_blocks.confusion_chart(classes, confusion.counts, note),
    ]
    curves = core.curves_by_class(study.validation.actual, study.validation.predicted.scores)
    largest = sorted(sorted(curves, key=lambda code: -confusion.sizes[code])[:MOST_CURVES])
    if shown := largest[1:] if len(classes) == 2 else largest:
        named = [NamedCurve(f"class_{code + 1}", study.problem.target.legend(code), curves[code]) for code in shown]
        cut = msg("The {count} largest classes.", count=MOST_CURVES) if len(curves) > MOST_CURVES else None
        pairing = msg("Each class against the rest.") if len(classes) > 2 else None
        blocks.append(classifier_blocks.roc_chart(named, sentences(pairing, cut, note)))
    return blocks


def importance_blocks(study: Study) -> list[Block]:
    if study.importance is None:
        return []
    order = study.ranked_features
    names, drops = [study.problem.feature_names[index] for index in order], study.importance[order]
    measure = msg("Drop in {score} when shuffled", score=main_score_name(study))
    title = msg("Permutation importance")
    note = sentences(msg("The mean of 5 shuffles of the tested rows."), sample_note(study))
    table = TableBlock("importance", title, [Cells(FEATURE, names), Cells(measure, drops)], note)
    if len(names) == 1:
        return [table]
    bars = Bars("importance", drops[:MOST_BARS])
    panel = Panel([bars], Axis(categories=names[:MOST_BARS]), Axis(measure), horizontal=True)
    return [Chart.of("importance_chart", title, panel, sentences(feature_note(len(names), MOST_BARS), note)), table]


def learning_curve(
    study: Study, title: Message, measure: Text, loss: Callable[[np.ndarray, core.Predicted], float]
) -> Chart:
    """A loss by boosting round, on the training rows and on the tested ones."""
    data, stages, validation = study.problem.data, study.model.learner.stages(study.problem.data), study.validation
    seen = data.take(core.sample_rows(data, core.PROBED_ROWS))
    on_training = [loss(seen.target, each) for each in study.model.predict_stages(seen.features, stages)]
    marks: list[Mark] = [Line("training", stages, on_training, markers=len(stages) < 12, label=TRAINING)]
    if validation:
        actual = validation.actual[validation.probed]
        on_tested = [loss(actual, validation.staged[stage]) for stage in stages]
        marks.append(Line("validated", stages, on_tested, markers=len(stages) < 12, label=VALIDATED))
        naive = loss(actual, _naive_answers(study, len(actual)))
        marks.append(Rule("baseline", "y", naive, tone="muted", label=BASELINE))
    panel = Panel(marks, Axis(msg("Round", "boosting"), whole=True), Axis(measure))
    return Chart.of("learning_curve", title, panel, sample_note(study))


def class_note(classes: Sequence[str], most: int) -> Message | None:
    return msg("Only the first {count} classes are drawn.", count=most) if len(classes) > most else None


def feature_note(count: int, most: int) -> Message | None:
    return msg("The {count} leading features.", count=most) if count > most else None


def sample_note(study: Study) -> Message | None:
    is_sampled = len(study.problem.data) > core.PROBED_ROWS
    return msg("On a sample of at most {count} rows.", count=core.PROBED_ROWS) if is_sampled else None


def _tested_note(study: Study) -> Message:
    if study.plan is None:
        return msg("On the training rows, which flatters the model.")
    return msg("On the tested rows of {validation}.", validation=study.plan.name)


def _naive_answers(study: Study, count: int) -> core.Predicted:
    data = study.problem.data
    if data.class_count:
        return core.Predicted.by_score(np.tile(data.class_sizes() / len(data), (count, 1)))
    return core.Predicted(np.full(count, data.target.mean()))


def _judged_rows(study: Study) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tested rows or, without validation, the training rows; their actual values; and their predictions."""
    data, validation = study.problem.data, study.validation
    rows = validation.rows if validation else np.arange(len(data))
    return rows, data.target[rows], (validation.predicted if validation else study.fitted).values


def agreement_chart(study: Study) -> Chart:
    _, actual, predicted = _judged_rows(study)
    ends = [min(actual.min(), predicted.min()), max(actual.max(), predicted.max())]
    agreement: list[Mark] = [
        Line("exact", ends, ends, markers=False, dashed=True, tone="muted"),
        Points("rows", predicted, actual),
    ]
    if study.intervals:
        grid = np.linspace(predicted.min(), predicted.max(), 60)
        agreement.insert(0, Band("rows", grid, *study.intervals.around(grid).T, label=predictions.interval_name(study)))
    residuals = [Rule("zero", "y", 0, tone="muted"), Points("rows", predicted, actual - predicted)]
    panels = [
        Panel(agreement, Axis(_PREDICTED), Axis(_ACTUAL)),
        Panel(residuals, Axis(_PREDICTED), Axis(msg("Residual"))),
    ]
    note = sentences(_tested_note(study), None if study.asked() else predictions.interval_note(study))
    return Chart("agreement", msg("Actual against predicted values, and the residuals"), panels, note=note)


def _row_order_chart(study: Study) -> Chart:
    rows, actual, predicted = _judged_rows(study)
    order = np.argsort(rows)
    numbers = study.problem.labeled.row_numbers[rows[order]]
    lines = [
        Line("actual", numbers, actual[order], label=_ACTUAL),
        Line("predicted", numbers, predicted[order], label=_PREDICTED),
    ]
    panel = Panel(lines, Axis(msg("Row"), whole=True), Axis(study.problem.target.name))
    return Chart.of("by_row", msg("Actual and predicted values in row order"), panel, _tested_note(study))


def _spread(figures: Sequence[float | None]) -> float | None:
    known = [each for each in figures if each is not None]
    return float(np.std(known, ddof=1)) if len(known) > 1 else None
