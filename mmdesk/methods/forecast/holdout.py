"""The hold-out check: the last points are hidden and forecast, by the method and by repeating the past."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mmdesk.core import forecast as core
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import Inputs
from mmdesk.methods.forecast.prediction import ACTUAL, Prediction
from mmdesk.methods.forecast.series import Series
from mmdesk.report import Axis, Block, Cells, Chart, Panel, TableBlock
from mmdesk.report.marks import Line

NAIVE = msg("Naive forecast")
_HOLDOUT_FORECAST = msg("Hold-out forecast")
_UNCHECKED = msg("There are too few points to hold any out, so the forecast is unchecked.")

Predict = Callable[[np.ndarray, int], Prediction]
"""From the values of a series and the number of steps ahead."""


@dataclass(frozen=True)
class Holdout:
    actual: np.ndarray
    prediction: Prediction
    naive: np.ndarray
    accuracy: core.Accuracy
    naive_accuracy: core.Accuracy

    @property
    def is_worse_than_naive(self) -> bool:
        return self.accuracy.rmse > self.naive_accuracy.rmse + 1e-12 * np.abs(self.actual).max()

    def values(self) -> dict[str, Any]:
        return {
            "n": len(self.actual),
            "actual": self.actual,
            "forecast": self.prediction.forecast,
            "naive": self.naive,
            "rmse": self.accuracy.rmse,
            "mae": self.accuracy.mae,
            "mape": self.accuracy.mape,
            "naive_rmse": self.naive_accuracy.rmse,
            "form": self.prediction.form,
        }

    def reading(self) -> Message:
        rmse = msg(
            "With the last {count} {count:point|points} held out, its RMSE was {rmse} (naive forecast: {naive}).",
            count=len(self.actual),
            rmse=self.accuracy.rmse,
            naive=self.naive_accuracy.rmse,
        )
        mape = self.accuracy.mape
        return sentences(rmse, None if mape is None else msg("Its average error was {mape:percent}.", mape=mape))

    def blocks(self, series: Series, final: Prediction) -> list[Block]:
        forecast, count = self.prediction.forecast, len(self.actual)
        context = -max(2 * count, 10)
        marks = [
            Line("actual", series.x[context:], series.values[context:], label=ACTUAL),
            Line("holdout", series.x[-count:], forecast, label=_HOLDOUT_FORECAST),
            Line("naive", series.x[-count:], self.naive, label=NAIVE),
        ]
        cells = [
            Cells(series.time_name, series.labels[-count:], "full"),
            Cells(ACTUAL, self.actual),
            Cells(_HOLDOUT_FORECAST, forecast),
            Cells(msg("Error", "statistics"), self.actual - forecast),
            Cells(NAIVE, self.naive),
        ]
        both = (self.accuracy, self.naive_accuracy)
        errors = [
            Cells(msg("Method"), [msg("This model"), NAIVE]),
            Cells("RMSE", [accuracy.rmse for accuracy in both]),
            Cells("MAE", [accuracy.mae for accuracy in both]),
            Cells("MAPE", [accuracy.mape for accuracy in both], "percent"),
        ]
        note = None
        if self.prediction.form != final.form:
            note = msg("Without these points the method chose {form}.", form=self.prediction.form_text)
        title = holdout_title(count)
        return [
            Chart.of("holdout_chart", title, Panel(marks, series.time_axis, Axis(series.name))),
            TableBlock("holdout_table", title, cells, note),
            TableBlock("holdout_errors", msg("Hold-out errors"), errors),
        ]


def holdout_title(count: int) -> Message:
    return msg("Hold-out check on the last {count} {count:point|points}", count=count)


def holdout_size(inputs: Inputs, n: int, typed: int | None, usual: int, at_least: int) -> int:
    spare = n - at_least
    if typed is not None and typed > spare:
        message = msg(
            "A hold-out of {count} leaves fewer than the {needed} points needed. Hold out at most {spare}.",
            count=typed,
            needed=at_least,
            spare=spare,
        )
        raise InputError(message, "holdout")
    if typed is not None:
        return typed
    if spare < 1:
        inputs.warn("too_few_to_validate", _UNCHECKED)
    return min(usual, spare)


def hold_out(inputs: Inputs, values: np.ndarray, most: int, predict: Predict, *, is_typed: bool) -> Holdout | None:
    """An automatic hold-out is shortened until the method accepts the points before it."""
    for count in range(most, 0, -1):
        history, actual = values[:-count], values[-count:]
        try:
            earlier = predict(history, count)
        except InputError as error:
            if not is_typed:
                continue
            problem = msg("A hold-out of {count} leaves too few points. Hold out fewer.", count=count)
            raise InputError(sentences(problem, error.message), "holdout") from error
        naive = core.naive_forecast(history, count, earlier.period)
        accuracies = core.forecast_accuracy(actual, earlier.forecast), core.forecast_accuracy(actual, naive)
        return Holdout(actual, earlier, naive, *accuracies)
    if most:
        inputs.warn("too_few_to_validate", _UNCHECKED)
    return None
