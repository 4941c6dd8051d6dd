"""The tables of a linear regression, laid out as SPSS and the textbooks have them."""

from __future__ import annotations

import numpy as np

from mmdesk.core import regression as core
from mmdesk.i18n import Text, msg, sentences
from mmdesk.methods.regression import blocks
from mmdesk.methods.regression.linear_model import LinearModel
from mmdesk.methods.statistics.significance import (
    DF,
    STANDARD_ERROR,
    STARS_NOTE,
    VARIABLE,
    interval_cells,
    p_cells,
)
from mmdesk.report import Cells, TableBlock

THROUGH_THE_ORIGIN = msg("Without a constant R² is measured about zero, and cannot be compared with an ordinary R².")
ROBUST_TESTS = msg("The tests use robust (HC3) standard errors, which allow the spread of the residuals to vary.")


def coefficient_table(model: LinearModel, alpha: float) -> TableBlock:
    fit, estimates = model.fit, model.estimates
    blank = [np.nan] * model.intercept
    ends = estimates.intervals(alpha)
    cells = [
        Cells(VARIABLE, model.design.labels(model.intercept)),
        Cells("B", estimates.values),
        Cells(STANDARD_ERROR, estimates.errors),
        Cells("β", np.r_[blank, model.standardized.values]),
        Cells("t", estimates.statistics),
        *blocks.significance_cells(estimates.p_values),
        *interval_cells(ends[:, 0], ends[:, 1], alpha),
        Cells("VIF", np.r_[blank, model.vif], "fixed"),
    ]
    test = fit.overall_test(model.is_robust)
    note = sentences(
        msg(
            "Dependent variable: {target}. n = {n}, R² = {r_squared}, adjusted R² = {adjusted}.",
            target=model.design.study.target,
            n=fit.n,
            r_squared=fit.r_squared,
            adjusted=fit.adjusted_r_squared,
        ),
        msg("{test}.", test=blocks.quoted_test("Wald F" if model.is_robust else "F", test)) if test else None,
        blocks.B_AND_BETA,
        msg("SPSS's tolerance is 1/VIF."),
        model.design.references_note(),
        msg("For the errors that SPSS prints, set Standard errors to Classical.") if model.is_robust else None,
        STARS_NOTE,
    )
    title = msg("Regression coefficients with robust (HC3) standard errors") if model.is_robust else blocks.COEFFICIENTS
    return TableBlock("coefficients", title, cells, note)


def summary_table(model: LinearModel) -> TableBlock:
    fit = model.fit
    facts: list[tuple[Text, float]] = [
        ("R", np.sqrt(max(fit.r_squared, 0))),
        ("R²", fit.r_squared),
        (msg("Adjusted R²"), fit.adjusted_r_squared),
        (msg("Std. error of the estimate"), np.sqrt(fit.variance)),
        (blocks.FITTED_RMSE, core.root_mean_square(fit.residuals)),
        (blocks.LEAVE_ONE_OUT_RMSE, fit.cv_rmse),
    ]
    note = sentences(
        msg("R² describes the fitted rows. The leave-one-out RMSE is the error to expect in new rows."),
        msg("It is optimistic here, since the variables were selected on all rows.") if model.steps else None,
        None if model.intercept else THROUGH_THE_ORIGIN,
    )
    return TableBlock.facts("summary", blocks.MODEL_SUMMARY, facts, note)


def anova_table(model: LinearModel) -> TableBlock | None:
    fit = model.fit
    test = fit.overall_test()
    if test is None:
        return None
    explained = fit.tss - fit.sse
    cells = [
        Cells(
            msg("Source of variation"),
            [msg("Regression", "variation"), msg("Residual"), msg("Total", "sum of squares")],
        ),
        Cells(msg("Sum of squares"), [explained, fit.sse, fit.tss], "fixed"),
        Cells(DF, [fit.df_model, fit.df_residual, fit.df_model + fit.df_residual]),
        Cells(msg("Mean square"), [explained / fit.df_model, fit.variance, ""], "fixed"),
        Cells("F", [test.statistic, "", ""], "fixed"),
        p_cells([test.p_value, "", ""]),
    ]
    note = msg("This F is the classical one, which assumes a constant spread.") if model.is_robust else None
    return TableBlock("anova", msg("Analysis of variance of the regression"), cells, note)
