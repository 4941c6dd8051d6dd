from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from mmdesk.core import clustering
from mmdesk.core import regression as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, fields
from mmdesk.methods.formula_field import FormulaText
from mmdesk.methods.linked_results import LINKS
from mmdesk.methods.regression import samples
from mmdesk.methods.regression.curve_blocks import FittedCurve, comparison_blocks
from mmdesk.methods.regression.curve_fields import Abscissa, Bounds, StartValues
from mmdesk.methods.regression.curve_models import (
    COMPARED,
    FORMULA,
    HIGHEST_DEGREE,
    NAMED,
    POLYNOMIAL,
    USUAL_DEGREE,
    CurveModel,
    chosen_model,
)
from mmdesk.methods.regression.curve_reading import curve_reading, warn_about
from mmdesk.methods.regression.options import FEATURES_LABEL, NEW_DATA, ROW_LABEL, TARGET
from mmdesk.methods.regression.predictions import Predictions
from mmdesk.methods.regression.study import Feature, Study, refuse_constant
from mmdesk.report import Reading, Report
from mmdesk.tables import Table

MOST_ROWS = 1_000_000
MODELS: dict[Any, Message] = {
    None: msg("Compare the curves, or use a formula"),
    "polynomial": POLYNOMIAL,
    **{model.id: model.name for model in NAMED.values()},
}


def check_formula(options: Mapping[str, Any], table: Table) -> None:
    model = chosen_model(options)
    if model is not None and model.id == "formula":
        model.function()


class Options(BaseOptions):
    target: Annotated[str, TARGET]
    features: Annotated[list[str], Abscissa(FEATURES_LABEL, msg("One column, called x. A formula may use several."))]
    model: Annotated[
        str | None,
        fields.Choice(
            msg("Curve"), msg("With no curve and no formula, the common curves are fitted and ranked."), MODELS
        ),
    ] = None
    degree: Annotated[
        int,
        fields.Integer(
            msg("Degree", "polynomial"),
            msg("1 is a straight line, and 2 a parabola."),
            at_least=1,
            at_most=HIGHEST_DEGREE,
            when=fields.When("model", "polynomial"),
        ),
    ] = USUAL_DEGREE
    formula: Annotated[
        str,
        FormulaText(
            FORMULA,
            msg("The right side only. x or a column's name is the data, and any other name is a parameter to fit."),
            lines=1,
            hint="a*exp(-b*x) + c",
            check=check_formula,
            when=fields.When("model", None),
        ),
    ] = ""
    links: Annotated[Any, replace(LINKS, when=fields.When("model", None))] = None
    start_values: Annotated[
        dict[str, float] | None,
        StartValues(msg("Starting values and bounds"), msg("All optional: starting values are found automatically.")),
    ] = None
    bounds: Annotated[
        dict[str, tuple[float, float]] | None,
        Bounds(
            msg("Parameter bounds"), msg("The least and the most that a parameter may be."), edited_with="start_values"
        ),
    ] = None
    alpha: Annotated[float, fields.ALPHA] = 0.05
    label: Annotated[str | None, ROW_LABEL] = None
    new_data: Annotated[Table | None, NEW_DATA] = None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    model = chosen_model(dict(options))
    hints = _hints(model, options)
    if len(options.features) > 1 and (model is None or model.id != "formula"):
        raise InputError(
            msg("A named curve has one x. Choose one column, or type a formula that uses several."), "features"
        )
    study = Study.read(inputs, options)
    if study.size > MOST_ROWS:
        raise InputError(msg("At most {limit} rows can be fitted. Summarize the table first.", limit=MOST_ROWS))
    features = [study.amount(name) for name in options.features]
    if model is None:
        ranked = _compare(study, features[0], progress)
    else:
        ranked = [_fit(study, features, model, hints, progress)]
    best = ranked[0]
    fit, estimates, names = best.fit, best.estimates, best.model.parameters
    predicted = fit.predict(best.everywhere)
    predictions = Predictions(study, features, predicted.values, predicted.intervals(options.alpha), options.alpha)
    warn_about(best)
    best.model.warn_of_links(inputs, fit.point, best.everywhere)
    equation = best.equation()

    intervals = [ends.tolist() if np.isfinite(ends).all() else None for ends in estimates.intervals(options.alpha)]
    return predictions.report(
        {
            "model": options.model or best.model.id,
            "parameters": dict(zip(names, estimates.values, strict=True)),
            "standard_errors": dict(zip(names, estimates.errors, strict=True)),
            "ci": dict(zip(names, intervals, strict=True)),
            "sse": fit.sse,
            "r_squared": fit.r_squared,
            "rmse": best.rmse,
            "residual_std": fit.residual_std,
            "aicc": fit.aicc,
            "fits": {
                each.model.id: {"sse": each.fit.sse, "r_squared": each.fit.r_squared, "aicc": each.fit.aicc}
                for each in ranked
            },
        },
        [
            Reading(sentences(*curve_reading(ranked), predictions.summary())),
            *best.blocks(predictions.fitted, options.alpha),
            *(comparison_blocks(ranked) if model is None else ()),
            *best.model.links.blocks(),
        ],
        [equation] if equation else [],
    )


def _hints(model: CurveModel | None, options: Options) -> core.Hints:
    names = model.parameters if model else ()
    starts, bounds = options.start_values or {}, options.bounds or {}
    advice = msg("Its parameters are {names}.", names=listing(names, 20)) if names else msg("Choose a curve first.")
    for field, given in (("start_values", starts), ("bounds", bounds)):
        for name in given:
            if name not in names:
                raise InputError(sentences(msg("The curve has no parameter “{name}”.", name=name), advice), field)
    low, high = np.array([bounds.get(name, (-np.inf, np.inf)) for name in names]).reshape(-1, 2).T
    return core.Hints(np.array([starts.get(name, np.nan) for name in names]), low, high)


def _fit(
    study: Study, features: list[Feature], model: CurveModel, hints: core.Hints, progress: Progress
) -> FittedCurve:
    x = np.column_stack([feature.values[: study.n] for feature in features])
    _refuse_too_few(x, model)
    if model.id == "formula":
        fit = core.fit_function(model.function(), x, study.y, hints, progress)
    else:
        need = msg("This curve needs x of 0 or more.")
        if model.domain == "positive":
            need = msg("This curve needs x above 0.")
        reason = sentences(need, msg("Choose another curve, or shift x."))
        study.refuse_cells(features[0], model.excludes(features[0].values), reason, "features")
        fit = core.fit_curve(model.curve(), x[:, 0], study.y, hints, progress)
    if fit is None:
        message = msg(
            "No starting point gave a fit. Check that the curve is defined in every row, and type rough starting "
            "values (start_values)."
        )
        raise InputError(message, "start_values")
    return FittedCurve(study, features, model, fit)


def _refuse_too_few(x: np.ndarray, model: CurveModel) -> None:
    count = len(model.parameters)
    distinct = clustering.count_distinct_rows(x, enough=count)
    if len(x) <= count or distinct < count:
        problem = msg(
            "{count} parameters need more than {count} rows and at least {count} different x. There are {n} rows, with "
            "{distinct} different x.",
            count=count,
            n=len(x),
            distinct=len(np.unique(x, axis=0)),
        )
        if model.is_polynomial:
            raise InputError(sentences(problem, msg("Lower the degree.")), "degree")
        raise InputError(
            sentences(problem, msg("Choose a simpler curve.")), "formula" if model.id == "formula" else "model"
        )


def _compare(study: Study, feature: Feature, progress: Progress) -> list[FittedCurve]:
    """The best first."""
    x = feature.values[: study.n]
    refuse_constant([feature], study.n)
    most_parameters = min(study.n - 3, len(np.unique(x)))
    models = [model for model in COMPARED if len(model.parameters) <= most_parameters and not model.excludes(x).any()]
    if not models:
        raise InputError(msg("Comparing curves takes at least 5 rows. Add rows, or choose one curve."), "model")
    fits = [(model, core.fit_curve(model.curve(), x, study.y)) for model in progress.each(models)]
    fitted = [FittedCurve(study, [feature], model, fit) for model, fit in fits if fit]
    return sorted(fitted, key=lambda each: round(each.fit.aicc, 6))


METHOD = Method(
    id="curve_fit",
    name=msg("Curve fitting"),
    summary=msg("Finds the formula of a curve through the data: the best of the common ones, or one that you type."),
    aliases=(
        *("nonlinear regression", "polyfit", "cftool", "非线性回归", "多项式拟合", "指数拟合", "幂函数"),
        *("生长曲线", "S型曲线", "自定义函数拟合", "曲线估计"),
    ),
    options=Options,
    run=run,
    examples=[
        Example({"target": "Users", "features": ["Year"]}, samples.USERS, msg("Comparing the common curves")),
        Example(
            {
                "target": "Water temperature",
                "features": ["Minutes"],
                "formula": "c + a*exp(-k*x)",
                "bounds": {"k": [0, None]},
            },
            samples.COOLING,
            FORMULA,
        ),
        Example(
            {"target": "Power demand", "features": ["Air temperature"], "model": "polynomial", "degree": 3},
            samples.DEMAND,
            POLYNOMIAL,
        ),
    ],
)
