"""The final model's predictions and their intervals, as values, columns and blocks."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa

from mmdesk.i18n import Message, listing, msg, optional_sentences, sentences
from mmdesk.methods.learning.study import Forecast, Study
from mmdesk.report import Axis, Block, Cells, Chart, Panel, TableBlock
from mmdesk.report.marks import Band, Line, Mark, Ranges
from mmdesk.tables import Column, Table
from mmdesk.tables.snapshot import unique_name

_MOST_NAMED = 30
_MOST_CLASSES_SHOWN = 6


def values(study: Study) -> dict[str, Any]:
    target, own, new, intervals = study.problem.target, study.own, study.new, study.intervals
    probabilities = {name: own.batch.rows.spread(chances) for name, chances in _probabilities(study, own).items()}
    return {
        "predictions": own.batch.rows.spread(target.cells(own.predicted.values)),
        "probabilities": probabilities or None,
        "new_predictions": new.batch.rows.spread(target.cells(new.predicted.values)) if new else None,
        "new_metrics": study.new_scores.metrics if study.new_scores else None,
        "interval_scale": intervals.scale if intervals else None,
        "interval_margin": intervals.margin if intervals else None,
        "prediction_intervals": _interval_cells(study, own),
        "new_prediction_intervals": _interval_cells(study, new),
    }


def columns(study: Study, forecast: Forecast) -> list[Column]:
    return [forecast.batch.rows.column(cells.header, cells.values) for cells in _answers(study, forecast)]


def new_table(study: Study) -> Table | None:
    """The second table with its predictions."""
    if study.new is None:
        return None
    table = study.new.batch.rows.inputs.table
    added = [column.renamed(unique_name(column.name, table)) for column in columns(study, study.new)]
    return table.with_columns([*table.columns, *added])


def reading(study: Study) -> Message | None:
    answers = [
        msg(
            "{row} → {answer}",
            row=forecast.batch.names[row],
            answer=study.problem.target.said(forecast.predicted.values[row]),
        )
        for forecast, rows in study.asked()
        for row in rows[:4]
    ]
    count = sum(len(rows) for _, rows in study.asked())
    few = msg("Predicted: {answers}.", answers=listing(answers)) if count else None
    caveat = msg(
        "The {level:percent} prediction intervals hold on average for rows like the tested ones: not for each row, "
        "under a trend, or beyond the features' range.",
        level=1 - study.problem.options.alpha,
    )
    many = msg("{count} new rows were predicted.", count=count)
    parts = [many if count > 4 else few, caveat if study.intervals else None]
    return optional_sentences(*parts)


def interval_note(study: Study) -> Message | None:
    if study.intervals is None:
        return None
    lowest = min(each.predicted.values.min(initial=np.inf) for each in (study.own, study.new) if each)
    return sentences(
        msg("The intervals are conformal, made from the validation errors."),
        msg("They were made on square roots, and so widen with size.") if study.intervals.scale == "sqrt" else None,
        msg("No target is negative, so a prediction below 0 counts as 0 in its interval.")
        if lowest < study.intervals.floor
        else None,
    )


def interval_name(study: Study) -> Message:
    return msg("{level:percent} prediction interval", level=1 - study.problem.options.alpha)


def blocks(study: Study) -> list[Block]:
    found: list[Block] = []
    for forecast, rows in study.asked():
        is_new = forecast is study.new
        name = "new_predictions" if is_new else "predictions"
        title = msg("Predictions for the second table") if is_new else msg("Predictions for the unlabeled rows")
        answers = _answers(study, forecast)
        if len(answers) > _MOST_CLASSES_SHOWN + 1 and forecast.predicted.scores is not None:
            answers = [answers[0], Cells(msg("Probability"), forecast.predicted.scores.max(axis=1), "fixed")]
        cells = [Cells(each.header, each.values.take(rows), each.format) for each in answers]
        if sentence_column := study.problem.options.sentence_column:
            cells.insert(0, Cells(sentence_column, forecast.batch.rows.cells(sentence_column).take(rows)))
        found.append(TableBlock(name, title, [forecast.batch.names.cells(rows), *cells], interval_note(study)))
        if study.intervals:
            found.append(Chart.of(f"{name}_chart", title, _interval_panel(study, forecast, rows)))
    return found


def _probabilities(study: Study, forecast: Forecast) -> dict[str, np.ndarray]:
    if forecast.predicted.scores is None or not study.recipe.has_probabilities:
        return {}
    return dict(zip(study.problem.target.classes, forecast.predicted.scores.T, strict=True))


def _answers(study: Study, forecast: Forecast) -> list[Cells]:
    target = study.problem.target
    header = msg("Predicted “{column}”", column=target.name)
    answers = [Cells(header, target.cells(forecast.predicted.values), "full" if target.classes else "number")]
    answers += [Cells(f"P({name})", chances, "fixed") for name, chances in _probabilities(study, forecast).items()]
    if study.intervals:
        low, high = study.intervals.around(forecast.predicted.values).T
        level = 1 - study.problem.options.alpha
        answers.append(Cells(msg("{level:percent} lower bound", level=level), low))
        answers.append(Cells(msg("{level:percent} upper bound", level=level), high))
    return answers


def _interval_cells(study: Study, forecast: Forecast | None) -> Any:
    if study.intervals is None or forecast is None:
        return None
    ends = study.intervals.around(forecast.predicted.values).ravel()
    return forecast.batch.rows.spread(pa.ListArray.from_arrays(np.arange(0, len(ends) + 1, 2, dtype=np.int32), ends))


def _interval_panel(study: Study, forecast: Forecast, rows: np.ndarray) -> Panel:
    assert study.intervals is not None
    predicted, names = forecast.predicted.values[rows], forecast.batch.names
    amount = Axis(study.problem.target.name)
    if len(rows) <= _MOST_NAMED:
        low, high = study.intervals.around(predicted).T
        label = msg("Prediction, with its {level:percent} interval", level=1 - study.problem.options.alpha)
        ranges = Ranges("predicted", low, predicted, high, label=label)
        return Panel([ranges], Axis(names.header, names.pick(rows)), amount, horizontal=True)
    descending, ranks = np.sort(predicted)[::-1], np.arange(1, len(rows) + 1)
    marks: list[Mark] = [
        Band("predicted", ranks, *study.intervals.around(descending).T, label=interval_name(study)),
        Line("predicted", ranks, descending, label=msg("Prediction")),
    ]
    return Panel(marks, Axis(msg("Rows, from the highest prediction down"), whole=True), amount)
