from __future__ import annotations

from typing import Annotated, Literal

import numpy as np

from mmdesk.core import forecast as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.forecast.gm11_report import SHIFT, grey_blocks, grey_reading
from mmdesk.methods.forecast.outlook import look_ahead
from mmdesk.methods.forecast.prediction import Prediction
from mmdesk.methods.forecast.samples import ELECTRICITY
from mmdesk.methods.forecast.series import Series, SeriesOptions, read_series
from mmdesk.report import Report

MOST_POINTS = 10_000


class Options(SeriesOptions):
    variant: Annotated[
        Literal["classic", "metabolic", "residual"],
        fields.Choice(
            msg("Variant"),
            msg("Metabolic refits on a moving window; residual corrects the model by its latest errors."),
            {"classic": msg("Classic"), "metabolic": msg("Metabolic"), "residual": msg("Residual correction")},
        ),
    ] = "classic"
    window: Annotated[
        int | None,
        fields.Integer(
            msg("Window"),
            msg("How many of the latest points each fit uses. Automatic uses them all."),
            at_least=4,
            when=fields.When("variant", "metabolic"),
        ),
    ] = None
    shift: Annotated[
        float | None,
        fields.Number(
            SHIFT,
            msg("A number added before fitting and taken off after. Automatic shifts only when that helps."),
            at_least=-1e100,
            at_most=1e100,
            advanced=True,
        ),
    ] = None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    at_least = 5 if options.variant == "residual" else 4
    series = read_series(inputs, options, at_least, MOST_POINTS)
    _check_against_series(series, options)

    def fit(values: np.ndarray, horizon: int) -> core.GreyForecast:
        return core.grey_forecast(values, horizon, options.variant, options.shift, options.window)

    def predict(values: np.ndarray, horizon: int) -> Prediction:
        return _prediction(fit(values, horizon), len(values))

    grey = fit(series.values, options.horizon)
    outlook = look_ahead(inputs, series, options, _prediction(grey, series.n), predict, at_least)
    _warn(inputs, grey)
    residual = grey.residual
    values = {
        "a": grey.model.a,
        "b": grey.model.b,
        "shift": grey.shift,
        "required_shift": grey.required_shift,
        "level_ratios": grey.level_ratios.ratios,
        "level_ratio_bounds": grey.level_ratios.bounds,
        "level_ratio_passed": grey.level_ratios.passed,
        "ratio_deviations": grey.ratio_deviations,
        **vars(grey.tests),
        "residual_model": residual and {"a": residual.model.a, "b": residual.model.b, "points": residual.points},
    }
    return outlook.report(values, [grey_reading(grey)], [*grey_blocks(series, grey), outlook.residual_chart()])


def _check_against_series(series: Series, options: Options) -> None:
    if options.window is not None and options.window > series.n:
        message = msg(
            "The window of {window} is longer than the series. Use 4 to {n}.", window=options.window, n=series.n
        )
        raise InputError(message, "window")
    if options.shift is not None and series.values.min() + options.shift <= 0:
        message = msg(
            "A shift of {shift:full} does not lift {lowest:full} above 0. Raise it, or leave it automatic.",
            shift=options.shift,
            lowest=series.values.min(),
        )
        raise InputError(message, "shift")


def _prediction(grey: core.GreyForecast, n: int) -> Prediction:
    fitted = np.pad(grey.fitted, (n - len(grey.fitted), 0), constant_values=np.nan)
    return Prediction(fitted, grey.forecast, {"shift": grey.shift}, msg("a shift of {shift:full}", shift=grey.shift))


def _warn(inputs: Inputs, grey: core.GreyForecast) -> None:
    if not grey.passes_as_modeled:
        text = msg("The series as modeled fails the level-ratio test. Judge the model by its hold-out error.")
        inputs.warn("level_ratio_failed", text)
    if grey.shift:
        text = msg("{shift:full} was added to the series before fitting, and taken off the results.", shift=grey.shift)
        inputs.warn("series_shifted", text)
    if grey.tests.grade == 4 or (grey.tests.mean_relative_error or 0) > 0.2:
        inputs.warn("poor_fit", msg("The model fits poorly: the series is not close to steady growth or decay."))
    if max(abs(grey.model.a), abs(grey.residual.model.a) if grey.residual else 0) > 0.5:
        inputs.warn("steep_growth", msg("|a| is above 0.5, so trust the forecast for a step or two at most."))
    if len(grey.modeled) > 20:
        text = msg(
            "GM(1,1) suits short series. With {n} points, try exponential smoothing or ARIMA.", n=len(grey.modeled)
        )
        inputs.warn("long_series", text)
    if grey.residual and grey.residual.signs_mixed:
        text = msg(
            "The latest residuals change sign, so their correction is uncertain. Compare with the classic model."
        )
        inputs.warn("residual_signs_mixed", text)


METHOD = Method(
    id="gm11",
    name=msg("Grey forecast GM(1,1)"),
    summary=msg("Forecasts a short series, from 4 points up, that grows or falls steadily and has no seasons."),
    aliases=("GM(1,1)", "gray model", "灰色模型", "新陈代谢", "残差修正", "级比检验", "后验差检验"),
    options=Options,
    run=run,
    examples=[
        Example({"column": "Electricity use", "time": "Year", "horizon": 4}, ELECTRICITY, msg("Classic")),
        Example(
            {"column": "Electricity use", "time": "Year", "horizon": 4, "variant": "metabolic", "window": 6},
            ELECTRICITY,
            msg("Metabolic"),
        ),
    ],
)
