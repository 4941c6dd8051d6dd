from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from mmdesk.core import regression as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.regression import blocks, penalized, samples
from mmdesk.methods.regression.design import Design
from mmdesk.methods.regression.equations import linear_block, linear_equation
from mmdesk.methods.regression.options import NEW_DATA, ROW_LABEL, TermOptions
from mmdesk.methods.regression.predictions import Predictions
from mmdesk.methods.regression.study import Study
from mmdesk.methods.statistics.significance import VARIABLE
from mmdesk.report import Axis, Cells, Chart, Formula, Panel, Reading, Report, TableBlock
from mmdesk.report.marks import Line
from mmdesk.tables import Table

PENALTY = msg("Ridge parameter k")


class Options(TermOptions):
    penalty: Annotated[
        float | None,
        fields.Number(
            PENALTY,
            msg("The k of a textbook ridge trace. Automatic takes the least leave-one-out error."),
            at_least=0,
            at_most=1e12,
        ),
    ] = None
    label: Annotated[str | None, ROW_LABEL] = None
    new_data: Annotated[Table | None, NEW_DATA] = None


@dataclass(frozen=True)
class Solution:
    coefficients: np.ndarray
    standardized: np.ndarray
    vif: np.ndarray

    @classmethod
    def at(cls, penalty: float, ridge: core.Ridge, y_std: float) -> Solution:
        fit = ridge.fit(penalty)
        return cls(fit.coefficients, fit.slopes / y_std, ridge.variance_inflation(penalty))


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    study = Study.read(inputs, options, at_least=3)
    design, y_std = penalized.read_design(study, options), study.y.std()
    ridge = core.Ridge(design.x, study.y)
    if options.penalty == 0 and ridge.is_collinear:
        message = msg(
            "Some terms are exact combinations of others, so a penalty of 0 has no single answer. "
            "Use a k above 0, or leave it automatic."
        )
        raise InputError(message, "penalty")
    penalties = core.RIDGE_PENALTIES if options.penalty is None else np.r_[core.RIDGE_PENALTIES, options.penalty]
    errors = ridge.leave_one_out_rmse(penalties, progress)
    chosen = int(np.nanargmin(errors)) if options.penalty is None else -1
    penalty, cv_rmse = float(penalties[chosen]), float(errors[chosen])

    solution = Solution.at(penalty, ridge, y_std)
    ordinary = None if ridge.is_collinear else Solution.at(0, ridge, y_std)
    predictions = Predictions(study, design.features, ridge.fit(penalty).predict(design.everywhere))
    r_squared = core.r_squared(study.y, predictions.fitted)
    rmse = core.root_mean_square(study.y - predictions.fitted)
    penalized.warn_if_useless(study, cv_rmse)

    reading = sentences(
        msg("The ridge regression uses k = {k}, which has the least leave-one-out error.", k=penalty)
        if options.penalty is None
        else msg("The ridge regression uses k = {k}.", k=penalty),
        penalized.fit_sentence(study, r_squared, cv_rmse),
        penalized.strongest_sentence(design, solution.standardized),
        *_against_least_squares(design, solution, ordinary, ridge.least_squares_r_squared() - r_squared),
        predictions.summary(),
    )
    facts: list[tuple[Text, float]] = [
        ("k", penalty),
        (blocks.EFFECTIVE_DF, ridge.effective_df(penalty)),
        (blocks.FITTED_R_SQUARED, r_squared),
        (blocks.FITTED_RMSE, rmse),
        (blocks.LEAVE_ONE_OUT_RMSE, cv_rmse),
    ]
    convention = msg(
        "R holds the correlations among the terms, and r those with Y. This k is that of SPSS's ridge macro; "
        "scikit-learn's alpha on z-scores is n times it."
    )
    return predictions.report(
        {
            "penalty": penalty,
            "coefficients": design.by_term(solution.coefficients, intercept=True),
            "standardized_coefficients": design.by_term(solution.standardized),
            "vif": design.by_term(solution.vif),
            "effective_df": ridge.effective_df(penalty),
            "r_squared": r_squared,
            "rmse": rmse,
            "cv_rmse": cv_rmse,
        },
        [
            Reading(reading),
            linear_block(design, solution.coefficients),
            _coefficient_table(design, solution, ordinary),
            TableBlock.facts("summary", blocks.MODEL_SUMMARY, facts),
            *_charts(design, ridge, errors, penalty),
            blocks.actual_against_fitted(study, predictions.fitted),
            Formula(
                "estimator", msg("The ridge estimate"), [r"\beta(k) = \left(R + kI\right)^{-1} r"], note=convention
            ),
        ],
        [linear_equation(design, solution.coefficients)],
    )


def _against_least_squares(design: Design, solution: Solution, ordinary: Solution | None, lost: float) -> list[Message]:
    if ordinary is None:
        return [msg("Least squares has no single answer here, since some terms are exact combinations of others.")]
    flipped = design.names_where(solution.standardized * ordinary.standardized < -1e-15)
    return [
        msg(
            "Against least squares it gives up {lost} of R², and the largest VIF goes from {before} to {after}.",
            lost=max(round(lost, 12), 0),
            before=round(ordinary.vif.max(), 2),
            after=round(solution.vif.max(), 2),
        ),
        msg("The sign changed for {terms}.", terms=listing(flipped))
        if flipped
        else msg("No coefficient changed sign."),
    ]


def _coefficient_table(design: Design, solution: Solution, ordinary: Solution | None) -> TableBlock:
    cells = [
        Cells(VARIABLE, design.labels()),
        Cells("B", solution.coefficients),
        Cells("β", np.r_[np.nan, solution.standardized]),
        Cells("VIF", np.r_[np.nan, solution.vif]),
    ]
    if ordinary:
        cells += [
            Cells("B (OLS)", ordinary.coefficients),
            Cells("β (OLS)", np.r_[np.nan, ordinary.standardized]),
            Cells("VIF (OLS)", np.r_[np.nan, ordinary.vif]),
        ]
    note = sentences(
        blocks.B_AND_BETA,
        msg("OLS is ordinary least squares, which is k = 0.") if ordinary else None,
        design.references_note(),
        penalized.NO_TESTS,
    )
    return TableBlock("coefficients", msg("Ridge coefficients"), cells, note)


def _charts(design: Design, ridge: core.Ridge, errors: np.ndarray, penalty: float) -> list[Chart]:
    penalties, axis = core.RIDGE_PENALTIES, Axis(PENALTY, log=True)
    rules = [blocks.chosen_k_rule(penalty)] if penalty else []
    paths = ridge.slopes(penalties) / design.study.y.std()
    curve = Line("error", penalties, errors[: len(penalties)])
    is_steep = bool(np.nanmax(curve.y) > 5 * np.nanmin(curve.y) > 0)
    return [
        penalized.paths_chart(msg("Ridge trace"), design, penalties, paths, axis, rules),
        Chart.of(
            "errors",
            msg("Leave-one-out error against k"),
            Panel([curve, *rules], axis, Axis(blocks.LEAVE_ONE_OUT_RMSE, log=is_steep)),
        ),
    ]


METHOD = Method(
    id="ridge_regression",
    name=msg("Ridge regression"),
    summary=msg(
        "Linear regression with steadier coefficients, for variables that overlap heavily or outnumber the rows."
    ),
    aliases=("L2", "Tikhonov", "ridge trace", "岭迹图", "正则化", "共线性"),
    options=Options,
    run=run,
    examples=[Example({"target": "Fiscal revenue", "features": samples.ECONOMY_DRIVERS}, samples.ECONOMY)],
)
