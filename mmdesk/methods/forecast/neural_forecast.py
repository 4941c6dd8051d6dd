from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Annotated, Literal

import numpy as np

from mmdesk.core import forecast as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.forecast.outlook import Outlook, look_ahead
from mmdesk.methods.forecast.prediction import ACTUAL, FITTED, FORECAST, Prediction
from mmdesk.methods.forecast.samples import MOTHS
from mmdesk.methods.forecast.season import PERIOD, SEASON_LENGTH, Season, find_season
from mmdesk.methods.forecast.series import Series, SeriesOptions, read_series
from mmdesk.report import Axis, Block, Chart, Formula, Panel, Report, TableBlock, latex
from mmdesk.report.marks import Diagram, Edge, Line, Mark, Node, Points

FEWEST_POINTS = 12
MOST_POINTS = 50_000
LAGS = msg("Past values used")
HIDDEN_UNITS = msg("Hidden units")
DIFFERENCE = msg("What the network learns")
MODELED = {True: msg("The changes"), False: msg("The values themselves")}
_FEWEST_ROWS = 8
_MOST_WORK = 250_000_000
_MOST_IN_A_LAYER = 7


class Options(SeriesOptions):
    period: Annotated[int | None, PERIOD] = None
    lags: Annotated[
        int | None,
        fields.Integer(
            LAGS,
            msg("How many of the latest values predict the next. Automatic takes a season, or up to 4."),
            at_least=1,
            at_most=400,
        ),
    ] = None
    hidden_units: Annotated[
        int | None,
        fields.Integer(
            HIDDEN_UNITS, msg("More can learn a more complex rule, and need more data."), at_least=1, at_most=200
        ),
    ] = None
    difference: Annotated[
        bool | None,
        fields.Choice(
            DIFFERENCE,
            msg("A network cannot leave the range that it has seen, so for a trend it must learn the changes."),
            {None: msg("Automatic"), **MODELED},
            advanced=True,
        ),
    ] = None
    seed: Annotated[int, fields.SEED] = 0


@dataclass(frozen=True)
class Design:
    season: Season
    lags: int
    hidden_units: int
    difference: bool

    @property
    def rows(self) -> int:
        return self.season.n - self.lags - self.difference

    @property
    def weight_count(self) -> int:
        return (self.lags + 2) * self.hidden_units + 1

    @property
    def text(self) -> Message:
        shape = f"{self.lags}-{self.hidden_units}-1"
        if self.difference:
            return msg("a {shape} network on the changes", shape=shape)
        return msg("a {shape} network on the values", shape=shape)

    def prediction(self, result: core.NetworkForecast) -> Prediction:
        period = self.season.period
        form = {"period": period, "lags": self.lags, "hidden_units": self.hidden_units, "difference": self.difference}
        return Prediction(result.fitted, result.forecast, form, self.text, period)


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    series = read_series(inputs, options, FEWEST_POINTS, MOST_POINTS)

    def fit(values: np.ndarray, horizon: int, stage: Progress) -> tuple[Design, core.NetworkForecast]:
        chosen = _design(series, values, options)
        return chosen, core.network_forecast(
            values, horizon, chosen.lags, chosen.hidden_units, chosen.difference, options.seed, stage
        )

    def predict(values: np.ndarray, horizon: int) -> Prediction:
        earlier, its_result = fit(values, horizon, progress.part(0.5, 1))
        return earlier.prediction(its_result)

    design, result = fit(series.values, options.horizon, progress.part(0, 0.5))
    design.season.warn(inputs)
    outlook = look_ahead(inputs, series, options, design.prediction(result), predict, FEWEST_POINTS)
    if design.rows < max(30, design.weight_count):
        text = msg(
            "{rows} training rows are few for a network of {weights} weights. Try GM(1,1) or exponential smoothing.",
            rows=design.rows,
            weights=design.weight_count,
        )
        inputs.warn("small_sample", text)
    actual, fitted = series.values[-design.rows :], result.fitted[-design.rows :]
    rmse = core.forecast_accuracy(actual, fitted).rmse
    values = {**outlook.prediction.form, "training_rows": design.rows, "training_rmse": rmse}
    reading = [msg("The model is {model}.", model=design.text), _error_sentence(outlook, rmse)]
    blocks: list[Block] = [
        _diagram(design),
        _settings_table(design, rmse, options.seed),
        _formula(design, result),
        _fit_chart(actual, fitted),
        _paths_chart(series, result),
        outlook.residual_chart(),
    ]
    return outlook.report(values, reading, blocks)


def _design(series: Series, values: np.ndarray, options: Options) -> Design:
    season = find_season(series, values, options.period)
    lags = options.lags or (season.period if season.period > 1 else min(4, len(values) // 5))
    difference = core.needs_differencing(values, values) if options.difference is None else options.difference
    design = Design(season, lags, options.hidden_units or max(4, math.ceil((lags + 1) / 2)), difference)
    if design.rows < _FEWEST_ROWS:
        message = msg(
            "{lags} past values (lags) leave fewer than {needed} rows to train on. Use at most {most}.",
            lags=lags,
            needed=_FEWEST_ROWS,
            most=lags + design.rows - _FEWEST_ROWS,
        )
        raise InputError(message, "lags")
    if design.rows * design.weight_count > _MOST_WORK:
        message = msg(
            "A network of {weights} weights takes at most {most} rows. Use fewer past values or hidden units.",
            weights=design.weight_count,
            most=_MOST_WORK // design.weight_count,
        )
        raise InputError(message, "hidden_units")
    return design


def _error_sentence(outlook: Outlook, rmse: float) -> Message:
    training = msg("One step ahead on its training data, its RMSE is {rmse}.", rmse=rmse)
    if outlook.holdout is None:
        return training
    if outlook.holdout.accuracy.rmse <= rmse:
        return sentences(training, msg("The hold-out error is no larger, so there is no sign of overfitting."))
    return sentences(training, msg("Expect the larger hold-out error in practice."))


def _diagram(design: Design) -> Chart:
    nodes: list[Node] = []
    layers = []
    inputs = [f"z(t−{lag})" for lag in range(1, design.lags + 1)]
    for depth, names in enumerate((inputs, [f"h{unit + 1}" for unit in range(design.hidden_units)], ["z(t)"])):
        shown = names if len(names) <= _MOST_IN_A_LAYER else [*names[: _MOST_IN_A_LAYER - 2], "…", names[-1]]
        layers.append([len(nodes) + place for place, name in enumerate(shown) if name != "…"])
        shape: Literal["circle", "box"] = "circle" if depth == 1 else "box"
        nodes += [
            Node(name, depth, len(shown) / 2 - place, "none" if name == "…" else shape, strong=depth == 2)
            for place, name in enumerate(shown)
        ]
    edges = [
        Edge(source, target, arrow=False, width=0.6) for pair in pairwise(layers) for source, target in product(*pair)
    ]
    return Chart.of("network", msg("Structure of the network"), Panel([Diagram("network", nodes, edges)]))


def _settings_table(design: Design, rmse: float, seed: int) -> TableBlock:
    settings = [
        (DIFFERENCE, MODELED[design.difference]),
        (SEASON_LENGTH, design.season.period),
        (LAGS, design.lags),
        (HIDDEN_UNITS, design.hidden_units),
        (msg("Weights in each network"), design.weight_count),
        (msg("Training rows"), design.rows),
        (msg("Training RMSE"), rmse),
        (fields.SEED.label, seed),
    ]
    note = msg(
        "The mean of 10 tanh networks, each trained by L-BFGS for up to 200 iterations with an L2 penalty of 0.1."
    )
    return TableBlock.pairs("settings", msg("Settings of the network"), settings, note)


def _formula(design: Design, result: core.NetworkForecast) -> Formula:
    modeled = "x_t - x_{t-1}" if design.difference else "x_t"
    lines = [
        rf"z_t = \frac{{{modeled} {latex.signed(-result.center)}}}{{{latex.number(result.scale or 1)}}}",
        rf"\hat{{z}}_t = c + \sum_{{j=1}}^{{{design.hidden_units}}} v_j "
        rf"\tanh\left(b_j + \sum_{{i=1}}^{{{design.lags}}} w_{{ij}} z_{{t-i}}\right)",
    ]
    return Formula(
        "model", msg("Equation of the model"), lines, note=msg("Each forecast is fed back to make the next.")
    )


def _fit_chart(actual: np.ndarray, fitted: np.ndarray) -> Chart:
    ends = [actual.min(), actual.max()]
    marks = [Line("equal", ends, ends, markers=False, dashed=True, tone="muted"), Points("fit", actual, fitted)]
    return Chart.of("fit", msg("Fitted against actual"), Panel(marks, Axis(ACTUAL), Axis(FITTED)))


def _paths_chart(series: Series, result: core.NetworkForecast) -> Chart:
    horizon = len(result.forecast)
    x, context = np.r_[series.x[-1:], series.future_x(horizon)], -max(2 * horizon, 10)
    marks: list[Mark] = [Line("actual", series.x[context:], series.values[context:], label=ACTUAL)]
    for place, path in enumerate(result.paths):
        label = None if place else msg("Each network by itself")
        marks.append(
            Line("paths", x, np.r_[series.values[-1], path], markers=False, dashed=False, tone="muted", label=label)
        )
    marks.append(Line("forecast", x[1:], result.forecast, label=FORECAST))
    note = msg("This is the spread between random starts. It is not a prediction interval.")
    return Chart.of(
        "paths", msg("The paths of the 10 networks"), Panel(marks, series.time_axis, Axis(series.name)), note
    )


METHOD = Method(
    id="neural_forecast",
    name=msg("BP neural network forecast"),
    summary=msg(
        "Learns a nonlinear rule from a long series' own past. For other columns as inputs, see machine learning."
    ),
    aliases=("BP", "MLP", "NAR", "NNAR", "人工神经网络", "反向传播", "滑动窗口", "时间序列"),
    options=Options,
    run=run,
    examples=[Example({"column": "Moths trapped", "time": "Generation", "lags": 2, "period": 1}, MOTHS)],
)
