"""The charts, columns and sentences that several regression reports share."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from mmdesk.core import regression as core
from mmdesk.core import statistics
from mmdesk.i18n import Message, Text, listing, msg
from mmdesk.methods.regression.design import Term
from mmdesk.methods.regression.predictions import RESIDUAL
from mmdesk.methods.regression.study import Study
from mmdesk.methods.statistics.significance import df_text, interval_cells, p_cells, stars
from mmdesk.report import Axis, Cells, Chart, Panel
from mmdesk.report.marks import Band, Line, Mark, Points, Ranges, Rule

COEFFICIENTS = msg("Regression coefficients")
MODEL = msg("Model")
MODEL_SUMMARY = msg("Model summary")
OBSERVED = msg("Observed", "regression")
FITTED_RMSE = msg("RMSE (fitted rows)")
FITTED_R_SQUARED = msg("R² (fitted rows)")
LEAVE_ONE_OUT_RMSE = msg("RMSE (leave-one-out)")
LOG_LIKELIHOOD = msg("Log-likelihood")
EFFECTIVE_DF = msg("Effective df")
BETA = msg("Standardized coefficient β")
B_AND_BETA = msg("B is unstandardized and β is standardized.")
ON_FITTED_ROWS = msg("On the fitted rows.")
NOT_CAUSE = msg("These are associations, and do not show cause.")
CURVE_POINTS = 300
_MOST_IN_FOREST = 30
_MOST_EFFECTS = 10
_FAINTEST_SLOPE = 0.01


def significance_cells(p_values: np.ndarray) -> list[Cells]:
    return [p_cells(p_values), Cells("", [stars(p_value) for p_value in p_values])]


def ratio_cells(header: str, estimates: core.Estimates, alpha: float) -> list[Cells]:
    """Odds ratios or rate ratios with their limits, from their logarithms."""
    ends = core.ratios(estimates.intervals(alpha))
    return [Cells(header, core.ratios(estimates.values)), *interval_cells(ends[:, 0], ends[:, 1], alpha)]


def quoted_test(symbol: str, test: statistics.HypothesisTest) -> Message:
    """As papers write it: F(2, 37) = 23.89, p < 0.001."""
    return msg(
        "{symbol}({df}) = {statistic}, p {p:p}",
        symbol=symbol,
        df=df_text(test.df),
        statistic=round(test.statistic, 3),
        p=test.p_value,
    )


def effect_sentences(
    terms: Sequence[Term], slopes: core.Estimates, alpha: float, describe: Callable[[int], Message]
) -> list[Message]:
    """The clearest significant effects, each worded by `describe` from its place. A term may come once a class."""
    p_values = slopes.p_values
    significant = [int(index) for index in np.argsort(-np.abs(slopes.statistics)) if p_values[index] < alpha]
    said = [describe(index) for index in significant[:_MOST_EFFECTS]]
    if others := dict.fromkeys(terms[index].name for index in significant[_MOST_EFFECTS:]):
        said.append(msg("Also significant: {terms}.", terms=listing(others, 5)))
    if said and len({term.feature.name for term in terms}) > 1:
        said.append(msg("Each effect is with the other variables held fixed."))
    clear = {terms[index] for index in significant}
    if unclear := dict.fromkeys(term.name for term in terms if term not in clear):
        said.append(
            msg("There is no evidence of an effect of {terms} (p ≥ {alpha}).", terms=listing(unclear, 5), alpha=alpha)
        )
    return [*said, NOT_CAUSE] if significant else said


def effect_of(term: Term, slope: float, n: int) -> tuple[Message, float]:
    """A change in the term, and the slope over it. That is one unit, unless one unit is far too much or too little."""
    if term.level is not None:
        return _level_change(term), slope
    x = term.feature.values[:n]
    if np.ptp(x) < 1 or (abs(slope) < _FAINTEST_SLOPE and x.std() >= 10):
        step = 10.0 ** np.floor(np.log10(x.std()))
        change = msg("For each {step:full} more of {feature}", step=float(f"{step:.1g}"), feature=term.feature.name)
        return change, slope * step
    return msg("For each unit more of {feature}", feature=term.feature.name), slope


def _level_change(term: Term) -> Message:
    return msg(
        "Where {feature} is {level} and not {reference}",
        feature=term.feature.name,
        level=term.level,
        reference=term.reference,
    )


def forest_chart(
    title: Text, names: Sequence[Text], estimates: core.Estimates, alpha: float, axis: Text, *, ratios: bool = False
) -> Chart | None:
    """With `ratios`, the estimates are logarithms, and are shown as ratios on a log axis."""
    ends = estimates.intervals(alpha)
    drawable = np.flatnonzero(np.all(np.abs(ends) < (200 if ratios else np.inf), axis=1))
    if not len(drawable):
        return None
    shown = np.sort(drawable[np.argsort(estimates.p_values[drawable])[:_MOST_IN_FOREST]])
    scale = np.exp if ratios else np.asarray
    marks = [
        Rule("no_effect", "y", int(ratios), tone="muted"),
        Ranges("estimates", scale(ends[shown, 0]), scale(estimates.values[shown]), scale(ends[shown, 1])),
    ]
    panel = Panel(marks, Axis(categories=[names[index] for index in shown]), Axis(axis, log=ratios), horizontal=True)
    note = msg(
        "Bars are {level:percent} confidence intervals. One that crosses the dashed line is not significant.",
        level=1 - alpha,
    )
    if len(shown) < len(names):
        note = msg("{note} {count} of the {total} terms are shown.", note=note, count=len(shown), total=len(names))
    return Chart.of("forest", title, panel, note)


def fitted_axis(study: Study) -> Axis:
    return Axis(msg("Fitted {target}", target=study.target))


def actual_against_fitted(study: Study, fitted: np.ndarray) -> Chart:
    ends = [min(study.y.min(), fitted.min()), max(study.y.max(), fitted.max())]
    marks = [Line("equal", ends, ends, markers=False, dashed=True, tone="muted"), Points("observed", fitted, study.y)]
    panel = Panel(marks, fitted_axis(study), Axis(msg("Actual {target}", target=study.target)))
    return Chart.of("actual_fitted", msg("Actual against fitted values"), panel)


def residual_panel(across: np.ndarray, residuals: np.ndarray, axis: Axis) -> Panel:
    return Panel([Rule("zero", "y", 0, tone="muted"), Points("values", across, residuals)], axis, Axis(RESIDUAL))


def curve_chart(
    study: Study, name: str, x: np.ndarray, predict: Callable[..., core.Estimates], alpha: float, title: Text
) -> Chart:
    """The data, the fit and its bands, out to the predicted rows. `x` is the one feature in all the study's rows."""
    grid = np.linspace(x.min(), x.max(), CURVE_POINTS)
    mean, single = predict(grid, of_mean=True), predict(grid)
    marks: list[Mark] = []
    if np.isfinite(single.errors).any():
        wide, narrow = single.intervals(alpha), mean.intervals(alpha)
        wide_name = msg("{level:percent} prediction band", level=1 - alpha)
        narrow_name = msg("{level:percent} confidence band", level=1 - alpha)
        marks = [
            Band("prediction", grid, wide[:, 0], wide[:, 1], tone="muted", label=wide_name),
            Band("fit", grid, narrow[:, 0], narrow[:, 1], label=narrow_name),
        ]
    marks += [
        Points("observed", x[: study.n], study.y, tone="strong", label=OBSERVED),
        Line("fit", grid, mean.values, dashed=False, label=msg("Fit", "regression")),
    ]
    if len(x) > study.n:
        further = x[study.n :]
        marks.append(
            Points("predicted", further, predict(further).values, shape="center", label=msg("Predicted", "regression"))
        )
    return Chart.of("curve", title, Panel(marks, Axis(name), Axis(study.target)))


def chosen_k_rule(k: float) -> Rule:
    return Rule("chosen", "x", k, tone="strong", label=msg("k = {k}, as used", k=k))


def overall_verdict(test: Message, is_significant: bool) -> Message:
    if is_significant:
        return msg("The model as a whole is significant: {test}.", test=test)
    return msg("There is no evidence that the model does better than a constant: {test}.", test=test)
