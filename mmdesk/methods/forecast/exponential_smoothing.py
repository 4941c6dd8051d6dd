from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np

from mmdesk.core import forecast as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.forecast import smoothing_report
from mmdesk.methods.forecast.outlook import Outlook, look_ahead
from mmdesk.methods.forecast.prediction import Prediction, normal_limits
from mmdesk.methods.forecast.samples import ELECTRICITY, VISITORS_EXAMPLE
from mmdesk.methods.forecast.season import PERIOD, Season, find_season
from mmdesk.methods.forecast.series import Series, SeriesOptions, read_series, refuse_nonpositive, refuse_short
from mmdesk.methods.forecast.smoothing_report import BROWN_ORDERS, SEASONS, TRENDS
from mmdesk.report import Block, Report

FEWEST_ETS_POINTS, MOST_ETS_POINTS = 5, 20_000
FEWEST_BROWN_POINTS, MOST_BROWN_POINTS = 4, 500_000
_ETS, _BROWN = fields.When("family", "ets"), fields.When("family", "brown")
_ETS_VALUES = ("trend", "seasonal", "smoothing_trend", "smoothing_seasonal", "damping", "aicc")


class Options(SeriesOptions):
    family: Annotated[
        Literal["ets", "brown"],
        fields.Choice(
            msg("Kind of smoothing"),
            msg("The double and triple smoothing of Chinese textbooks are Brown's, not Holt's or Holt-Winters."),
            {"ets": msg("ETS: Holt and Holt-Winters"), "brown": msg("Brown: single, double, triple")},
        ),
    ] = "ets"
    trend: Annotated[
        Literal["none", "linear", "damped"] | None,
        fields.Choice(
            msg("Trend"),
            msg("Automatic takes the form with the lowest AICc."),
            {None: msg("Automatic"), **TRENDS},
            when=_ETS,
        ),
    ] = None
    seasonal: Annotated[
        Literal["none", "additive", "multiplicative"] | None,
        fields.Choice(
            msg("Season"),
            msg("A multiplicative season swings more as the level rises."),
            {None: msg("Automatic"), **SEASONS},
            when=_ETS,
        ),
    ] = None
    period: Annotated[int | None, replace(PERIOD, when=_ETS)] = None
    brown_order: Annotated[
        int,
        fields.Choice(
            msg("Times smoothed"), msg("None of these has a season; for that, choose ETS."), BROWN_ORDERS, when=_BROWN
        ),
    ] = 2
    smoothing_level: Annotated[
        float | None,
        fields.Number(
            msg("Smoothing constant α"),
            msg("A larger one forgets the past sooner. Automatic takes that with the least one-step error."),
            above=0,
            below=1,
            when=_BROWN,
        ),
    ] = None
    start_rule: Annotated[
        Literal["first", "mean_of_three"],
        fields.Choice(
            msg("Starting value"),
            msg("It matters only for a short series or a small α."),
            {"first": msg("The first value"), "mean_of_three": msg("The mean of the first three")},
            when=_BROWN,
            advanced=True,
        ),
    ] = "first"
    alpha: Annotated[float, fields.ALPHA] = 0.05
    seed: Annotated[int, replace(fields.SEED, when=_ETS)] = 0


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    for name in ("smoothing_level",) if options.family == "ets" else ("trend", "seasonal"):
        if getattr(options, name) is not None:
            message = msg("{name} belongs to the other kind of smoothing. Remove it, or change the family.", name=name)
            raise InputError(message, name)
    return _run_ets(inputs, options, progress) if options.family == "ets" else _run_brown(inputs, options)


def _run_ets(inputs: Inputs, options: Options, progress: Progress) -> Report:
    series = read_series(inputs, options, FEWEST_ETS_POINTS, MOST_ETS_POINTS)
    if options.seasonal == "multiplicative":
        refuse_nonpositive(
            series, msg("A multiplicative season needs positive values. Choose an additive one."), "seasonal"
        )
    season, fits = _fit_forms(series, series.values, options, progress.part(0, 0.5))
    season.warn(inputs)
    best = fits[0]

    def predict(values: np.ndarray, horizon: int) -> Prediction:
        earlier_season, earlier_fits = _fit_forms(series, values, options, progress.part(0.5, 1))
        return _ets_prediction(earlier_fits[0], earlier_season, horizon)

    limits = best.limits(options.horizon, options.alpha, options.seed)
    prediction = replace(_ets_prediction(best, season, options.horizon), limits=limits, level=1 - options.alpha)
    outlook = look_ahead(inputs, series, options, prediction, predict, FEWEST_ETS_POINTS)
    if options.trend == "none":
        _warn_of_trend(inputs, series)
    _, beta, gamma, phi = np.where(best.form.estimated, best.constants, np.nan)
    values = (best.form.trend, best.form.seasonal, beta, gamma, phi, best.aicc if best.sigma else None)
    data = dict(zip(_ETS_VALUES, values, strict=True)) | {"coefficients": None}
    return _report(outlook, data, smoothing_report.ets_reading(best), smoothing_report.ets_blocks(series, fits))


def _fit_forms(
    series: Series, values: np.ndarray, options: Options, progress: Progress
) -> tuple[Season, list[core.Ets]]:
    """Every form that the options and the data allow, best first."""
    season = find_season(series, values, options.period)
    if options.seasonal not in (None, "none"):
        season.refuse_if_absent("seasonal")
    possible = ["none"]
    if season.period > 1:
        possible += ["additive", "multiplicative"] if values.min() > 0 else ["additive"]
    forms = [
        core.EtsForm(trend, seasonal, 1 if seasonal == "none" else season.period)
        for seasonal in ([options.seasonal] if options.seasonal else possible)
        for trend in ([options.trend] if options.trend else TRENDS)
    ]
    refuse_short(series.name, len(values), forms[0].k + 2)
    forms = [form for form in forms if len(values) > form.k + 1]
    fits = [core.fit_ets(values, form, progress.part(place / len(forms), 1)) for place, form in enumerate(forms)]
    return season, sorted(fits, key=lambda fit: fit.aicc if np.isfinite(fit.aicc) else np.inf)


def _ets_prediction(fit: core.Ets, season: Season, horizon: int) -> Prediction:
    form = {
        "period": season.period,
        "trend": fit.form.trend,
        "seasonal": fit.form.seasonal,
        "smoothing_level": fit.constants[0],
    }
    return Prediction(fit.fitted, fit.forecast(horizon), form, smoothing_report.form_text(fit), season.period)


def _run_brown(inputs: Inputs, options: Options) -> Report:
    series = read_series(inputs, options, FEWEST_BROWN_POINTS, MOST_BROWN_POINTS)

    def fit(values: np.ndarray, horizon: int) -> core.Brown:
        start = values[0] if options.start_rule == "first" else values[0] + np.mean(values[:3] - values[0])
        return core.brown_forecast(values, horizon, options.brown_order, options.smoothing_level, start)

    def prediction(model: core.Brown) -> Prediction:
        limits = normal_limits(model.forecast, model.forecast_std, options.alpha)
        form = {"period": 1, "trend": None, "seasonal": None, "smoothing_level": model.level}
        text = Message("α = {value}", {"value": model.level})
        return Prediction(model.fitted, model.forecast, form, text, limits=limits, level=1 - options.alpha)

    def predict(values: np.ndarray, horizon: int) -> Prediction:
        return prediction(fit(values, horizon))

    brown = fit(series.values, options.horizon)
    outlook = look_ahead(inputs, series, options, prediction(brown), predict, FEWEST_BROWN_POINTS)
    if options.brown_order == 1:
        _warn_of_trend(inputs, series)
    data = dict.fromkeys(_ETS_VALUES) | {"coefficients": brown.coefficients}
    return _report(
        outlook, data, smoothing_report.memory_sentence(brown.level), smoothing_report.brown_blocks(series, brown)
    )


def _warn_of_trend(inputs: Inputs, series: Series) -> None:
    if core.has_clear_trend(series.values):
        text = msg("The series has a clear trend, which this form cannot continue. Choose one with a trend.")
        inputs.warn("trend_ignored", text)


def _report(outlook: Outlook, data: Mapping[str, object], reading: Message, blocks: list[Block]) -> Report:
    sse = np.nansum((outlook.series.values - outlook.prediction.fitted) ** 2)
    values = {**data, **outlook.prediction.form, "sse": sse}
    return outlook.report(values, [reading], [*blocks, outlook.residual_chart()])


METHOD = Method(
    id="exponential_smoothing",
    name=msg("Exponential smoothing"),
    summary=msg("Forecasts by following the level, trend and season of a series, with recent points counting most."),
    aliases=(
        "ETS",
        "Holt",
        "Holt-Winters",
        "Brown",
        "一次指数平滑",
        "二次指数平滑",
        "三次指数平滑",
        "霍尔特",
        "温特斯",
        "季节预测",
        "时间序列",
    ),
    options=Options,
    run=run,
    examples=[
        VISITORS_EXAMPLE,
        Example(
            {"column": "Electricity use", "time": "Year", "family": "brown", "horizon": 3},
            ELECTRICITY,
            msg("Brown's double smoothing"),
        ),
    ],
)
