from __future__ import annotations

from typing import Annotated, Any

import numpy as np

from mmdesk.core import regression as core
from mmdesk.engine.progress import Progress
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.regression import blocks, linear_tables, samples
from mmdesk.methods.regression.design import Design
from mmdesk.methods.regression.diagnostics import Diagnostics
from mmdesk.methods.regression.equations import linear_block, linear_equation
from mmdesk.methods.regression.linear_model import MOST_TERMS, LinearModel, fit_linear_model
from mmdesk.methods.regression.options import NEW_DATA, ROW_LABEL, EntryLevel, RemovalLevel, Selection, TermOptions
from mmdesk.methods.regression.predictions import RESIDUAL, Predictions
from mmdesk.methods.regression.study import Study
from mmdesk.methods.statistics.plots import qq_panel
from mmdesk.report import Chart, Reading, Report
from mmdesk.report.blocks import Remedy
from mmdesk.tables import Table

ERRORS = {None: msg("Automatic"), False: msg("Classical"), True: msg("Robust (HC3)")}


class Options(TermOptions):
    selection: Selection = "none"
    p_enter: EntryLevel = 0.05
    p_remove: RemovalLevel = 0.10
    intercept: Annotated[
        bool,
        fields.Flag(
            msg("Include the constant"), msg("Turn it off only if Y must be 0 when every X is 0."), advanced=True
        ),
    ] = True
    robust_errors: Annotated[
        bool | None,
        fields.Choice(
            msg("Standard errors"),
            msg("Automatic uses robust errors when the residuals' spread varies. SPSS prints the classical ones."),
            ERRORS,
            advanced=True,
        ),
    ] = None
    alpha: Annotated[float, fields.ALPHA] = 0.05
    label: Annotated[str | None, ROW_LABEL] = None
    new_data: Annotated[Table | None, NEW_DATA] = None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    study = Study.read(inputs, options)
    candidates = Design.read(study, options, MOST_TERMS).without_constants()
    model = fit_linear_model(candidates, options, progress, intercept=options.intercept, robust=options.robust_errors)
    design, coefficients = model.design, model.estimates.values
    predicted = model.fit.predict(design.everywhere)
    features = design.features if options.selection == "none" else model.selected
    predictions = Predictions(study, features, predicted.values, predicted.intervals(options.alpha), options.alpha)
    diagnostics = Diagnostics.of(model)

    advice = msg("Use ridge regression or stepwise selection, or leave one of them out.")
    kept = options.model_dump(include={"target", "features", "categorical", "reference_levels"}, exclude_defaults=True)
    design.warn_of_collinearity(model.vif, advice, Remedy(msg("Use ridge regression"), "ridge_regression", kept))
    diagnostics.warn(inputs)
    return predictions.report(
        _values(model, options),
        [
            Reading(sentences(*_reading(model, options), predictions.summary())),
            linear_block(design, coefficients, options.intercept),
            linear_tables.coefficient_table(model, options.alpha),
            linear_tables.summary_table(model),
            linear_tables.anova_table(model),
            model.steps_table(options),
            diagnostics.table(),
            *_charts(model, predictions.fitted, options.alpha),
        ],
        [linear_equation(design, coefficients, options.intercept)],
    )


def _values(model: LinearModel, options: Options) -> dict[str, Any]:
    design, fit, estimates = model.design, model.fit, model.estimates
    by_term = {
        "coefficients": estimates.values,
        "standard_errors": estimates.errors,
        "statistics": estimates.statistics,
        "p_values": estimates.p_values,
        "ci": estimates.intervals(options.alpha).tolist(),
    }
    return {
        **{key: design.by_term(values, options.intercept) for key, values in by_term.items()},
        "standardized_coefficients": design.by_term(model.standardized.values),
        "vif": design.by_term(model.vif),
        "r_squared": fit.r_squared,
        "adjusted_r_squared": fit.adjusted_r_squared,
        "robust_errors": model.is_robust,
        "f_test": fit.overall_test(model.is_robust),
        "residual_std": np.sqrt(fit.variance),
        "rmse": core.root_mean_square(fit.residuals),
        "cv_rmse": fit.cv_rmse,
        "durbin_watson": fit.durbin_watson,
        "breusch_pagan": model.breusch_pagan,
        "selected": [feature.name for feature in model.selected],
        "steps": [
            {"action": step.action, "feature": design.features[step.feature].name, "p_value": step.test.p_value}
            for step in model.steps
        ],
        "cooks_distances": design.study.fitted.spread(fit.cooks_distances),
    }


def _reading(model: LinearModel, options: Options) -> list[Message | None]:
    fit, target = model.fit, options.target
    if not model.design.terms:
        return [msg("No variable is in the model, so it predicts the mean of {target} for every row.", target=target)]
    test = fit.overall_test(model.is_robust)
    if test is None:
        return [
            msg(
                "The equation gives {target} exactly in all {n} rows, so there is nothing to test.",
                target=target,
                n=fit.n,
            )
        ]

    def describe(index: int) -> Message:
        change, slope = blocks.effect_of(model.design.terms[index], model.slopes.values[index], fit.n)
        words = {"change": change, "target": target, "size": abs(slope), "p": model.slopes.p_values[index]}
        if slope > 0:
            return msg("{change}, {target} is on average {size} higher (p {p:p}).", **words)
        return msg("{change}, {target} is on average {size} lower (p {p:p}).", **words)

    return [
        model.selection_sentence(options),
        msg(
            "The model accounts for {share:percent} of the variation in {target} over {n} rows.",
            share=fit.r_squared,
            target=target,
            n=fit.n,
        ),
        None if options.intercept else linear_tables.THROUGH_THE_ORIGIN,
        blocks.overall_verdict(blocks.quoted_test("F", test), test.p_value < options.alpha),
        *blocks.effect_sentences(model.design.terms, model.slopes, options.alpha, describe),
        linear_tables.ROBUST_TESTS if model.is_robust else None,
    ]


def _charts(model: LinearModel, fitted: np.ndarray, alpha: float) -> list[Chart | None]:
    design, fit = model.design, model.fit
    study = design.study
    charts: list[Chart | None] = []
    if len(design.terms) == 1 and design.terms[0].level is None:

        def predict(x: np.ndarray, of_mean: bool = False) -> core.Estimates:
            return fit.predict(x[:, None], of_mean=of_mean)

        line = blocks.curve_chart(
            study, design.names[0], design.everywhere[:, 0], predict, alpha, msg("Regression line")
        )
        charts.append(line)
    title = msg("Standardized coefficients")
    charts.append(blocks.forest_chart(title, design.names, model.standardized, alpha, blocks.BETA))
    charts.append(blocks.actual_against_fitted(study, fitted))
    if not fit.is_exact:
        panels = [
            blocks.residual_panel(fitted, fit.residuals, blocks.fitted_axis(study)),
            qq_panel(fit.residuals, RESIDUAL),
        ]
        charts.append(Chart("residuals", msg("Residuals against fitted values, and their normal Q-Q plot"), panels))
    return charts


METHOD = Method(
    id="linear_regression",
    name=msg("Linear regression"),
    summary=msg("Explains or predicts a number from other columns, and tests which of them matter."),
    aliases=(
        *("OLS", "least squares", "stepwise", "VIF"),
        *("多元线性回归", "一元线性回归", "最小二乘", "逐步回归", "多重共线性", "虚拟变量", "异方差"),
    ),
    options=Options,
    run=run,
    examples=[
        Example(
            {"target": "Sale price", "features": ["Floor area", "Building age", "Distance to metro", "Location"]},
            samples.APARTMENTS,
            msg("Several variables, one a category"),
        ),
        Example(
            {"target": "Grain yield", "features": samples.WHEAT_TRAITS, "selection": "stepwise"},
            samples.WHEAT,
            msg("Stepwise selection"),
        ),
        Example({"target": "Fiscal revenue", "features": ["Retail sales"]}, samples.ECONOMY, msg("One variable")),
    ],
)
