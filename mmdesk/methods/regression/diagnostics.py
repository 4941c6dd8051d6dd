"""Whether the assumptions of a least-squares fit hold: the table of checks, and the warnings."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mmdesk.core import statistics
from mmdesk.i18n import Message, Text, listing, msg
from mmdesk.methods import Inputs
from mmdesk.methods.regression.design import HIGH_VIF
from mmdesk.methods.regression.linear_model import LinearModel
from mmdesk.methods.statistics.significance import (
    STATISTIC,
    normality_statistic_name,
    p_cells,
)
from mmdesk.report import Cells, TableBlock
from mmdesk.report.blocks import Remedy

_NORMALITY_MATTERS_BELOW = 100


@dataclass(frozen=True)
class Check:
    name: Text
    statistic: float | None
    p_value: float | None
    verdict: Message


def normality_check(residuals: np.ndarray) -> Check | None:
    test = statistics.normality_check(residuals)
    if test is None:
        return None
    if test.p_value >= 0.05:
        verdict = msg("No evidence against normal residuals")
    elif len(residuals) < _NORMALITY_MATTERS_BELOW:
        verdict = msg("The residuals are not normal")
    else:
        verdict = msg("Not normal, which affects only prediction intervals with this many rows")
    return Check(normality_statistic_name(len(residuals)), test.statistic, test.p_value, verdict)


def checks_table(title: Text, checks: list[Check], note: Text | None = None) -> TableBlock:
    cells = [
        Cells(msg("Check", "diagnostics"), [check.name for check in checks]),
        Cells(STATISTIC, [check.statistic for check in checks]),
        p_cells([check.p_value for check in checks]),
        Cells(msg("Verdict", "diagnostics"), [check.verdict for check in checks]),
    ]
    return TableBlock("diagnostics", title, cells, note)


@dataclass(frozen=True)
class Diagnostics:
    model: LinearModel
    normality: Check | None
    cooks_distances: np.ndarray

    @classmethod
    def of(cls, model: LinearModel) -> Diagnostics:
        return cls(model, normality_check(model.fit.residuals), np.nan_to_num(model.fit.cooks_distances))

    def table(self) -> TableBlock | None:
        model = self.model
        if model.fit.is_exact or not model.design.terms:
            return None
        overlap = (
            msg("Serious multicollinearity") if model.vif.max() > HIGH_VIF else msg("No serious multicollinearity")
        )
        farthest = self.cooks_distances.max()
        influence = msg("A single row sways the fit") if farthest > 1 else msg("No single row sways the fit")
        checks = [
            Check(msg("Largest VIF"), model.vif.max(), None, overlap),
            self._spread(model.breusch_pagan) if model.breusch_pagan else None,
            self.normality,
            Check("Durbin-Watson", model.fit.durbin_watson, None, _independence(model.fit.durbin_watson)),
            Check(msg("Largest Cook's distance"), farthest, None, influence),
        ]
        note = msg(
            "Durbin-Watson matters only when the rows are in time order; 1.5 to 2.5 is taken as near 2. "
            "Breusch-Pagan is Koenker's form, n·R² of the squared residuals on the terms."
        )
        return checks_table(msg("Regression diagnostics"), [check for check in checks if check], note)

    def warn(self, inputs: Inputs) -> None:
        model = self.model
        if not model.design.terms:
            text = msg("No variable is in the model, and the constant is all that is left. Try other variables.")
            inputs.warn("nothing_selected", text)
        if model.breusch_pagan and model.is_heteroscedastic and not model.is_robust:
            text = msg(
                "The spread of the residuals varies (Breusch-Pagan p {p:p}), so the classical errors and p values may "
                "mislead. Use robust errors, or fit the logarithm of Y.",
                p=model.breusch_pagan.p_value,
            )
            remedy = Remedy(msg("Use robust errors"), "linear_regression", {"robust_errors": True})
            inputs.warn("heteroscedasticity", text, None if model.fit.pinned.any() else remedy)
        p_value = self.normality.p_value if self.normality else None
        if p_value is not None and p_value < 0.05 and model.fit.n < _NORMALITY_MATTERS_BELOW:
            text = msg(
                "The residuals are not normal (Shapiro-Wilk p {p:p}), so with {n} rows the p values and intervals are "
                "approximate. Look for outliers in the Q-Q plot, or transform Y.",
                p=p_value,
                n=model.fit.n,
            )
            inputs.warn("non_normal", text)
        if rows := model.design.study.row_numbers(self.cooks_distances > 1):
            text = msg(
                "Cook's distance is above 1 in {count:row|rows} {rows}. Check those values, and compare the fit "
                "without them.",
                count=len(rows),
                rows=listing(rows),
            )
            inputs.warn("influential_rows", text)

    def _spread(self, test: statistics.HypothesisTest) -> Check:
        verdict = msg("No evidence of heteroscedasticity")
        if self.model.is_heteroscedastic:
            verdict = msg("Heteroscedastic; robust errors used") if self.model.is_robust else msg("Heteroscedastic")
        return Check("Breusch-Pagan χ²", test.statistic, test.p_value, verdict)


def _independence(durbin_watson: float) -> Message:
    if durbin_watson < 1.5:
        return msg("Suggests positive autocorrelation")
    return msg("Suggests negative autocorrelation") if durbin_watson > 2.5 else msg("No sign of autocorrelation")
