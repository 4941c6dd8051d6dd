"""The tables and charts of a count regression."""

from __future__ import annotations

import numpy as np

from mmdesk.core import regression as core
from mmdesk.core import statistics
from mmdesk.i18n import msg, sentences
from mmdesk.methods.regression import blocks
from mmdesk.methods.regression.design import Design
from mmdesk.methods.regression.study import Study
from mmdesk.methods.statistics.significance import STANDARD_ERROR, STARS_NOTE, VARIABLE
from mmdesk.report import Axis, Cells, Chart, Panel, TableBlock
from mmdesk.report.marks import Bars, Line

MODELS = {"poisson": msg("Poisson regression"), "negative_binomial": msg("Negative binomial regression")}
RATE_RATIO = msg("Rate ratio (IRR)")
_MOST_BARS = 25


def model_of(fit: core.CountFit) -> str:
    return "poisson" if fit.is_poisson else "negative_binomial"


def comparison_table(models: core.CountModels, used: core.CountFit, y: np.ndarray) -> TableBlock:
    dispersed = models.negative_binomial or models.poisson
    fits = [models.poisson, dispersed]
    df = len(y) - len(used.weights)
    cells = [
        Cells(blocks.MODEL, list(MODELS.values())),
        Cells(blocks.LOG_LIKELIHOOD, [fit.log_likelihood for fit in fits]),
        Cells("AIC", [models.poisson.aic, dispersed.aic + 2 * dispersed.is_poisson]),
        Cells("Pearson χ²/df", [np.sum((y - fit.means) ** 2 / fit.variances()) / df for fit in fits]),
        Cells("θ", ["", dispersed.theta], "fixed"),
        Cells("α = 1/θ", ["", 1 / dispersed.theta], "fixed"),
        Cells("RMSE", [core.root_mean_square(y - fit.means) for fit in fits]),
    ]
    note = sentences(
        blocks.ON_FITTED_ROWS,
        msg("The model used is in bold."),
        msg(
            "Likelihood-ratio test of overdispersion: {test}, which is half the usual tail since Poisson is the "
            "limiting case.",
            test=blocks.quoted_test("χ²", models.overdispersion),
        ),
        msg(
            "The variance is μ + μ²/θ. R reports θ; SPSS and Stata report α, which SPSS holds at 1 unless told to "
            "estimate it."
        )
        if models.negative_binomial
        else msg("Here the best negative binomial is Poisson itself, and its AIC still counts θ."),
    )
    return TableBlock(
        "models", msg("Poisson against negative binomial"), cells, note, strong_rows=[int(not used.is_poisson)]
    )


def coefficient_table(
    design: Design, fit: core.CountFit, estimates: core.Estimates, overall: statistics.HypothesisTest, alpha: float
) -> TableBlock:
    cells = [
        Cells(VARIABLE, design.labels()),
        Cells("B", estimates.values),
        Cells(STANDARD_ERROR, estimates.errors),
        Cells("z", estimates.statistics),
        *blocks.significance_cells(estimates.p_values),
        *blocks.ratio_cells("IRR", estimates, alpha),
    ]
    note = sentences(
        msg(
            "Dependent variable: {target}. n = {n}. Likelihood ratio (omnibus): {test}.",
            target=design.study.target,
            n=design.study.n,
            test=blocks.quoted_test("χ²", overall),
        ),
        msg("IRR is the rate ratio exp(B), and the limits are its own. SPSS's Wald χ² is z²."),
        design.references_note(),
        STARS_NOTE,
    )
    return TableBlock("coefficients", msg("{model}: coefficients", model=MODELS[model_of(fit)]), cells, note)


def frequency_chart(study: Study, fit: core.CountFit) -> Chart:
    """Counts go in ranges where they are large, and the last bar holds all above."""
    y = study.y
    top = max(np.quantile(y, 0.98, method="higher"), 2)
    width = int(np.ceil((top - y.min() + 1) / _MOST_BARS))
    starts = np.arange(y.min() if y.min() > _MOST_BARS else 0, top + 1, width).astype(int)
    observed = np.bincount(np.searchsorted(starts, y, side="right") - 1, minlength=len(starts))
    expected = np.diff(np.r_[0, fit.shares_up_to(starts[1:] - 1), 1]) * len(y)
    names = [str(start) if width == 1 else f"{start}–{start + width - 1}" for start in starts]
    names[-1] = f"≥{starts[-1]}"
    if starts[0]:
        names[0] = f"≤{starts[0] + width - 1}"
    places = np.arange(len(starts), dtype=float)
    marks = [
        Bars("observed", observed, x=places, label=msg("Observed frequency")),
        Line("expected", places, expected, dashed=False, label=msg("Expected by the model")),
    ]
    panel = Panel(marks, Axis(study.target, names), Axis(msg("Number of rows"), whole=True))
    return Chart.of("frequencies", msg("Observed and expected frequencies"), panel)
