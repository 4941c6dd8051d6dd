from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from mmdesk.core import forecast as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.forecast import arima_report
from mmdesk.methods.forecast.outlook import look_ahead
from mmdesk.methods.forecast.prediction import Prediction, normal_limits
from mmdesk.methods.forecast.samples import RUNOFF, VISITORS_EXAMPLE
from mmdesk.methods.forecast.season import PERIOD, Season, find_season
from mmdesk.methods.forecast.series import Series, SeriesOptions, read_series, refuse_nonpositive, refuse_short
from mmdesk.report import Report

FEWEST_POINTS = 8
MOST_POINTS = 50_000
_MOST_LAGS = 800


class Options(SeriesOptions):
    period: Annotated[int | None, PERIOD] = None
    order: Annotated[
        list[int] | None,
        fields.Numbers(
            msg("Order p, d, q"),
            msg(
                "AR terms, differences and MA terms, such as 1, 1, 1. Automatic tests for d and searches for the rest."
            ),
            at_least=0,
            at_most=30,
            whole=True,
            count=3,
        ),
    ] = None
    seasonal_order: Annotated[
        list[int] | None,
        fields.Numbers(
            msg("Seasonal order P, D, Q"),
            msg("Such as 0, 1, 1. If you type the order and leave this empty, there is no seasonal part."),
            at_least=0,
            at_most=5,
            whole=True,
            count=3,
        ),
    ] = None
    log: Annotated[
        bool, fields.Flag(msg("Model the logarithm"), msg("For a series whose swings grow with its level."))
    ] = False
    constant: Annotated[
        bool | None,
        fields.Choice(
            msg("Constant term"),
            msg("The mean of the series or, after one difference, its drift."),
            {None: msg("Automatic"), True: msg("With a constant"), False: msg("Without a constant")},
            advanced=True,
        ),
    ] = None
    alpha: Annotated[float, fields.ALPHA] = 0.05


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    series = read_series(inputs, options, FEWEST_POINTS, MOST_POINTS)
    if options.log:
        refuse_nonpositive(series, msg("A logarithm (log) needs positive values."), "log")
    season, model = _fit(series, series.values, options.horizon, options, progress.part(0, 0.5))
    season.warn(inputs)

    def predict(values: np.ndarray, horizon: int) -> Prediction:
        return _prediction(_fit(series, values, horizon, options, progress.part(0.5, 1))[1], options)

    prediction = _prediction(model, options)
    outlook = look_ahead(inputs, series, options, prediction, predict, FEWEST_POINTS)
    whiteness = core.ljung_box(model.errors, season.period, model.terms.count)
    _warn(inputs, series, model, whiteness, options.alpha)

    names, k, n = arima_report.coefficient_names(model.terms), model.terms.k, len(model.w)
    errors = [None] * len(names) if model.standard_errors is None else model.standard_errors
    criteria = {
        "sigma2": model.sigma2,
        "log_likelihood": model.log_likelihood,
        "aic": 2 * k - 2 * model.log_likelihood,
        "aicc": model.aicc,
        "bic": k * math.log(n) - 2 * model.log_likelihood,
    }
    values = {
        **prediction.form,
        "coefficients": dict(zip(names, model.estimates, strict=True)),
        "standard_errors": dict(zip(names, errors, strict=True)),
        **criteria,
        "ljung_box": whiteness,
    }
    reading = [_model_sentence(model, options), _whiteness_sentence(whiteness, options.alpha)]
    blocks = [
        *arima_report.model_blocks(model, criteria, is_log=options.log),
        *arima_report.identification_blocks(_modeled(series.values, options), model),
        outlook.residual_chart(),
        *arima_report.residual_blocks(model, whiteness),
    ]
    return outlook.report(values, reading, blocks)


def _modeled(values: np.ndarray, options: Options) -> np.ndarray:
    return np.log(values) if options.log else values


def _triple(numbers: Sequence[int] | None) -> tuple[int, int, int] | None:
    return (numbers[0], numbers[1], numbers[2]) if numbers else None


def _fit(
    series: Series, values: np.ndarray, horizon: int, options: Options, progress: Progress
) -> tuple[Season, core.Arima]:
    season = find_season(series, values, options.period)
    order, seasonal_order = _triple(options.order), _triple(options.seasonal_order)
    if any(seasonal_order or ()):
        season.refuse_if_absent("seasonal_order")
    if max(seasonal_order or [0]) * season.period > _MOST_LAGS:
        raise InputError(msg("That seasonal order reaches back too far. Lower it."), "seasonal_order")
    x = _modeled(values, options)
    differencing = core.choose_differencing(x, season.period, order, seasonal_order)
    # The hold-out may difference more than the final run does, and then simply has no constant.
    if options.constant and differencing.d + differencing.seasonal_d > 1 and len(values) == series.n:
        raise InputError(msg("A constant cannot be included after two or more differences. Leave it out."), "constant")
    terms = sum((order or ())[::2]) + sum((seasonal_order or ())[::2])
    smallest_k = terms + min(core.constants_allowed(differencing, options.constant)) + 1
    refuse_short(series.name, len(values), differencing.lost + smallest_k + 2, "order")
    try:
        return season, core.fit_arima(x, horizon, differencing, order, seasonal_order, options.constant, progress)
    except np.linalg.LinAlgError as error:
        raise InputError(
            msg("This order cannot be fitted to the series. Lower it, or difference once more."), "order"
        ) from error


def _prediction(model: core.Arima, options: Options) -> Prediction:
    def restored(values: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(values, 400)) if options.log else values

    terms, differencing = model.terms, model.differencing
    form: dict[str, Any] = {
        "period": terms.period,
        "order": [terms.ar, differencing.d, terms.ma],
        "seasonal_order": [terms.seasonal_ar, differencing.seasonal_d, terms.seasonal_ma],
        "constant": terms.constant,
    }
    lower, upper = map(restored, normal_limits(model.forecast, model.forecast_std, options.alpha))
    name = arima_report.model_name(terms, differencing)
    return Prediction(
        restored(model.fitted), restored(model.forecast), form, name, terms.period, (lower, upper), 1 - options.alpha
    )


def _warn(inputs: Inputs, series: Series, model: core.Arima, whiteness: core.LjungBox | None, alpha: float) -> None:
    if whiteness and whiteness.p_value < alpha:
        text = msg(
            "The residuals still hold a pattern, so the limits may be too narrow. Try another order, or a season."
        )
        inputs.warn("residual_autocorrelation", text)
    if series.n < 30:
        text = msg("{n} points are few for ARIMA. Compare with exponential smoothing or GM(1,1).", n=series.n)
        inputs.warn("small_sample", text)
    if model.standard_errors is None and model.sigma2:
        text = msg("The fit reached no clear maximum, so there are no standard errors. Try a simpler order.")
        inputs.warn("not_converged", text)


def _model_sentence(model: core.Arima, options: Options) -> Message:
    name = arima_report.model_name(model.terms, model.differencing)
    if not model.sigma2:
        return msg("The series follows {model} exactly.", model=name)
    held = msg(
        "Its MA part is held at the edge of what is allowed, "
        "a sign of one difference too many, or of a season that never changes."
    )
    return sentences(
        msg("The model of its logarithm is {model}.", model=name)
        if options.log
        else msg("The model is {model}.", model=name),
        held if model.terms in model.held else None,
    )


def _whiteness_sentence(whiteness: core.LjungBox | None, alpha: float) -> Message | None:
    if whiteness is None:
        return None
    if whiteness.p_value < alpha:
        return msg("Its residuals are not white noise (Ljung-Box p {p:p}).", p=whiteness.p_value)
    return msg("Its residuals pass for white noise (Ljung-Box p {p:p}).", p=whiteness.p_value)


METHOD = Method(
    id="arima",
    name=msg("ARIMA and seasonal ARIMA"),
    summary=msg("Forecasts a series of 30 points or more from its own past, with prediction intervals and any season."),
    aliases=(
        "ARMA",
        "SARIMA",
        "auto.arima",
        "Box-Jenkins",
        "时间序列",
        "平稳性检验",
        "ADF",
        "自相关",
        "白噪声检验",
        "差分自回归移动平均模型",
    ),
    options=Options,
    run=run,
    examples=[
        VISITORS_EXAMPLE,
        Example({"column": "Annual runoff", "time": "Year"}, RUNOFF, msg("Yearly data around a level")),
    ],
)
