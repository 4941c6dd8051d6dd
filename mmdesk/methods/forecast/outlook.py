"""What the report of every forecast of a series has: its values, warnings, tables and charts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.methods import Inputs
from mmdesk.methods.forecast.holdout import Holdout, Predict, hold_out, holdout_size
from mmdesk.methods.forecast.prediction import ACTUAL, FITTED, FORECAST, RESIDUAL, Prediction
from mmdesk.methods.forecast.series import Series, SeriesOptions
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Reading, Report, TableBlock
from mmdesk.report.linkable import ForecastValues
from mmdesk.report.marks import Band, Line, Mark, Rule
from mmdesk.tables import Table, unique_name


@dataclass(frozen=True)
class Outlook:
    series: Series
    prediction: Prediction
    holdout: Holdout | None

    @property
    def future(self) -> list[Any]:
        return self.series.future_labels(len(self.prediction.forecast))

    def report(self, values: Mapping[str, Any], reading: Sequence[Text | None], blocks: Sequence[Block]) -> Report:
        """The arguments are the method's own, and follow the shared ones."""
        rows, fitted, cells = self.series.rows, self.prediction.fitted, self._forecast_cells()
        return Report(
            data={**self._values(), **values},
            blocks=[
                Reading(sentences(self._lead(), *reading)),
                *self._charts(),
                TableBlock("forecast_table", msg("Forecast values"), cells),
                *(self.holdout.blocks(self.series, self.prediction) if self.holdout else ()),
                *blocks,
            ],
            columns=[rows.column(FITTED, fitted), rows.column(RESIDUAL, self.series.values - fitted)],
            table=table_of(rows.inputs, cells),
            outputs=[ForecastValues(self.prediction.forecast)],
        )

    def residual_chart(self) -> Chart:
        residuals = Line("residuals", self.series.x, self.series.values - self.prediction.fitted)
        panel = Panel([residuals, Rule("zero", "y", 0, tone="muted")], self.series.time_axis, Axis(RESIDUAL))
        return Chart("residuals", msg("Residuals"), [panel], height_cm=5.5)

    def _values(self) -> dict[str, Any]:
        lower, upper = self.prediction.limits or (None, None)
        return {
            "n": self.series.n,
            "fitted": self.series.rows.spread(self.prediction.fitted),
            "forecast": self.prediction.forecast,
            "future_time": self.future,
            "lower": lower,
            "upper": upper,
            "holdout": self.holdout.values() if self.holdout else None,
        }

    def _lead(self) -> Message:
        """The forecast and its hold-out error, which come before anything about the fit."""
        forecast, future = self.prediction.forecast, self.future
        first = {"column": self.series.name, "value": forecast[0], "time": self.series.when(future[0])}
        if len(forecast) == 1:
            outlook = msg("“{column}” is forecast at {value} for {time}.", **first)
        else:
            last = {"last_value": forecast[-1], "last_time": self.series.when(future[-1])}
            outlook = msg(
                "“{column}” is forecast at {value} for {time} and {last_value} for {last_time}.", **first, **last
            )
        return sentences(outlook, self.holdout.reading() if self.holdout else None)

    def _forecast_cells(self) -> list[Cells]:
        cells = [Cells(self.series.time_name, self.future, "full"), Cells(FORECAST, self.prediction.forecast)]
        if self.prediction.limits:
            lower, upper = self.prediction.limits
            level = self.prediction.level
            cells += [
                Cells(msg("Lower {level:percent}", level=level), lower),
                Cells(msg("Upper {level:percent}", level=level), upper),
            ]
        return cells

    def _charts(self) -> list[Chart]:
        """After a long history the forecast is a sliver, and gets a second chart with only the latest points."""
        series, horizon = self.series, len(self.prediction.forecast)
        title = msg("History, fit and forecast of {column}", column=series.name)
        charts = [Chart.of("forecast_chart", title, self._panel(series.n))]
        if series.n > max(20 * horizon, 100):
            latest = self._panel(max(4 * horizon, 2 * self.prediction.period, 30))
            charts.append(Chart.of("close_up", msg("The latest points and the forecast"), latest))
        return charts

    def _panel(self, count: int) -> Panel:
        series, prediction = self.series, self.prediction
        x, future_x = series.x[-count:], series.future_x(len(prediction.forecast))
        marks: list[Mark] = [
            Line("actual", x, series.values[-count:], label=ACTUAL),
            Line("fitted", x, prediction.fitted[-count:], markers=False, label=FITTED),
            Line("forecast", future_x, prediction.forecast, markers=len(future_x) <= 12, label=FORECAST),
        ]
        if prediction.limits:
            # The band opens from the last point, or that of a single step would have no width.
            lower, upper = (np.r_[series.values[-1], limit] for limit in prediction.limits)
            label = msg("{level:percent} prediction interval", level=prediction.level)
            marks.append(Band("forecast", np.r_[x[-1:], future_x], lower, upper, label=label))
        return Panel(marks, series.time_axis, Axis(series.name))


def look_ahead(
    inputs: Inputs,
    series: Series,
    options: SeriesOptions,
    prediction: Prediction,
    predict: Predict,
    at_least: int,
) -> Outlook:
    """Checks `prediction` by running `predict(values, horizon)` again, as if the last points did not exist."""
    if not np.all(np.abs([prediction.forecast, *(prediction.limits or ())]) < 1e150):
        raise InputError(msg("The forecast grows beyond any usable size. Forecast fewer steps ahead."), "horizon")
    usual = max(1, min(options.horizon, series.n // 5))
    count = holdout_size(inputs, series.n, options.holdout, usual, at_least)
    holdout = hold_out(inputs, series.values, count, predict, is_typed=options.holdout is not None)
    if holdout and holdout.is_worse_than_naive:
        text = msg(
            "On the hold-out points this model has a larger RMSE than simply repeating the past. Try another method."
        )
        inputs.warn("worse_than_naive", text)
    warn_of_long_horizon(inputs, options.horizon, series.n)
    if series.values.min() > 0 > prediction.forecast.min():
        inputs.warn("negative_forecast", msg("The forecast falls below 0, though every past value is positive."))
    return Outlook(series, prediction, holdout)


def table_of(inputs: Inputs, cells: Sequence[Cells]) -> Table:
    """A report's table as one that the user can open."""
    columns: dict[str, Any] = {}
    for each in cells:
        columns[unique_name(inputs.say(each.header), columns)] = each.values
    return Table.of(columns)


def warn_of_long_horizon(inputs: Inputs, horizon: int, n: int) -> None:
    if horizon > n / 2:
        text = msg("{horizon} steps is far ahead for {n} points. Trust the first few most.", horizon=horizon, n=n)
        inputs.warn("long_horizon", text)
