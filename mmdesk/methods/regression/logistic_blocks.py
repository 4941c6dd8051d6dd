"""A fitted logistic regression with its tables and charts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mmdesk.core import learning, statistics
from mmdesk.core import regression as core
from mmdesk.i18n import Text, msg, sentences
from mmdesk.methods.learning import classifier_blocks
from mmdesk.methods.regression import blocks
from mmdesk.methods.regression.classes import Classes
from mmdesk.methods.regression.design import Design
from mmdesk.methods.regression.equations import equation_block, linear_lines
from mmdesk.methods.statistics.significance import DF, STANDARD_ERROR, STARS_NOTE, VARIABLE, p_cells
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, TableBlock, latex
from mmdesk.report.marks import Line, Mark, Points, Rule, Segments


@dataclass(frozen=True)
class LogisticModel:
    design: Design
    classes: Classes
    fit: core.LogisticFit
    is_firth: bool
    threshold: float
    alpha: float

    @property
    def is_binary(self) -> bool:
        return len(self.classes.names) == 2

    @property
    def event(self) -> int:
        """With two classes, the one that is not the reference."""
        return 1 - self.classes.reference

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self._probabilities_at(self.design.everywhere)

    @cached_property
    def predicted(self) -> np.ndarray:
        if not self.is_binary:
            return self.probabilities.argmax(axis=1)
        # A fitted probability of exactly a half must not fall below the cutoff by rounding.
        return np.where(self.probabilities[:, self.event] >= self.threshold - 1e-12, self.event, self.classes.reference)

    @cached_property
    def confusion(self) -> learning.Confusion:
        return learning.Confusion.of(self.classes.codes, self.predicted[: self.design.study.n], len(self.classes.names))

    @cached_property
    def curves(self) -> dict[int, learning.RocCurve]:
        scores = self.probabilities[: self.design.study.n].round(14)
        curves = learning.curves_by_class(self.classes.codes, scores)
        return {self.event: curves[self.event]} if self.is_binary else curves

    @property
    def auc(self) -> float:
        return float(np.mean([curve.auc for curve in self.curves.values()]))

    @property
    def likelihood_ratio(self) -> statistics.HypothesisTest:
        return self._tested(self.fit.likelihood_ratio)

    @cached_property
    def hosmer_lemeshow(self) -> statistics.HypothesisTest | None:
        if not self.is_binary:
            return None
        test = core.hosmer_lemeshow(
            self.probabilities[: self.design.study.n, self.event], self.classes.codes == self.event
        )
        return test and self._tested(test)

    @property
    def slopes(self) -> core.Estimates:
        """Of all equations, end to end."""
        return core.Estimates.joined([equation[1:] for equation in self.fit.equations])

    def blocks(self) -> list[Block | None]:
        names, confusion = self.classes.names, self.confusion
        terms: list[Text] = [*self.design.names]
        if not self.is_binary:
            terms = [msg("{level}: {term}", level=level, term=term) for level in self.classes.others for term in terms]
        cutoff = msg("The cutoff is {threshold}.", threshold=self.threshold) if self.is_binary else None
        curves = [
            classifier_blocks.NamedCurve(f"class_{code}", names[code], curve) for code, curve in self.curves.items()
        ]
        return [
            self._equation(),
            self._tests_table(),
            self._summary_table(),
            self._coefficient_table(),
            blocks.forest_chart(
                msg("Odds ratios"), terms, self.slopes, self.alpha, msg("Odds ratio (OR)"), ratios=True
            ),
            classifier_blocks.confusion_table(names, confusion.counts, sentences(blocks.ON_FITTED_ROWS, cutoff)),
            classifier_blocks.class_table(names, confusion, blocks.ON_FITTED_ROWS),
            classifier_blocks.roc_chart(curves[: classifier_blocks.MOST_CURVES], blocks.ON_FITTED_ROWS),
            self._picture(),
            self._loss_chart(),
        ]

    def _tested(self, test: statistics.HypothesisTest) -> statistics.HypothesisTest:
        return test if self.fit.converged else replace(test, p_value=np.nan)

    def _probabilities_at(self, x: np.ndarray) -> np.ndarray:
        return self.fit.probabilities(x)[:, self.classes.model_places]

    def _equation(self) -> Formula:
        reference = latex.text(self.classes.names[self.classes.reference])
        lines = []
        for name, equation in zip(self.classes.others, self.fit.equations, strict=True):
            left = rf"\ln \frac{{P\left({latex.text(name)}\right)}}{{P\left({reference}\right)}}"
            lines += linear_lines(left, self.design, equation.values)
        return equation_block(self.design, lines)

    def _tests_table(self) -> TableBlock:
        tests: list[tuple[Text, statistics.HypothesisTest]] = [
            (msg("Likelihood ratio (omnibus)"), self.likelihood_ratio)
        ]
        note = None
        if self.hosmer_lemeshow:
            tests.append(("Hosmer-Lemeshow", self.hosmer_lemeshow))
            note = msg(
                "A small Hosmer-Lemeshow p means that the probabilities fit badly. Its groups are cut at the deciles; "
                "SPSS groups a little differently."
            )
        cells = [
            Cells(msg("Check", "diagnostics"), [name for name, _ in tests]),
            Cells("χ²", [test.statistic for _, test in tests]),
            Cells(DF, [test.df for _, test in tests]),
            p_cells([test.p_value for _, test in tests]),
        ]
        return TableBlock("tests", msg("Tests of the model"), cells, note)

    def _summary_table(self) -> TableBlock:
        fit = self.fit
        facts: list[tuple[Text, float]] = [
            (msg("-2 log likelihood"), -2 * fit.log_likelihood),
            ("AIC", fit.aic),
            ("McFadden R²", fit.mcfadden_r_squared),
            ("Cox & Snell R²", fit.cox_snell_r_squared),
            ("Nagelkerke R²", fit.nagelkerke_r_squared),
        ]
        return TableBlock.facts("summary", blocks.MODEL_SUMMARY, facts)

    def _coefficient_table(self) -> TableBlock:
        estimates, labels, others = core.Estimates.joined(self.fit.equations), self.design.labels(), self.classes.others
        cells = [
            Cells(VARIABLE, labels * len(others)),
            Cells("B", estimates.values),
            Cells(STANDARD_ERROR, estimates.errors),
            Cells("Wald χ²", estimates.statistics**2),
            *blocks.significance_cells(estimates.p_values),
            *blocks.ratio_cells("OR", estimates, self.alpha),
        ]
        if not self.is_binary:
            cells.insert(0, Cells(self.design.study.target, [name for name in others for _ in labels]))
        note = sentences(
            msg(
                "The reference class is {reference}. OR is the odds ratio, SPSS's Exp(B), and the limits are its own.",
                reference=self.classes.names[self.classes.reference],
            ),
            msg("Each Wald χ² has 1 df."),
            self.design.references_note(),
            msg("SPSS takes the last level as the reference unless told otherwise.")
            if self.design.references_note() or not self.is_binary
            else None,
            STARS_NOTE,
        )
        title = msg("Regression coefficients (Firth's estimate)") if self.is_firth else blocks.COEFFICIENTS
        return TableBlock("coefficients", title, cells, note)

    def _picture(self) -> Chart | None:
        terms = self.design.terms
        if len(terms) > 2 or any(term.level for term in terms):
            return None
        return self._s_curve() if len(terms) == 1 else self._boundary()

    def _s_curve(self) -> Chart:
        x = self.design.x[:, 0]
        grid = np.linspace(x.min(), x.max(), blocks.CURVE_POINTS)
        chances = self._probabilities_at(grid[:, None])
        marks: list[Mark] = [
            Line(f"class_{code}", grid, chances[:, code], label=self.classes.names[code]) for code in self.curves
        ]
        if self.is_binary:
            marks.append(
                Points("observed", x, 1.0 * (self.classes.codes == self.event), tone="muted", label=blocks.OBSERVED)
            )
            marks.append(Rule("cutoff", "y", self.threshold, tone="muted", label=msg("Classification cutoff")))
        panel = Panel(marks, Axis(self.design.names[0]), Axis(msg("Fitted probability")))
        return Chart.of("curve", msg("Fitted probability against {feature}", feature=self.design.names[0]), panel)

    def _boundary(self) -> Chart:
        x, (across, up) = self.design.x, self.design.names
        marks: list[Mark] = [
            Points(f"class_{code}", *x[self.classes.codes == code].T, label=name)
            for code, name in enumerate(self.classes.names)
        ]
        scores = np.array([np.zeros(3), *(equation.values for equation in self.fit.equations)])
        if self.is_binary:
            cutoff = np.clip(self.threshold, 1e-12, 1 - 1e-12)
            scores[0, 0] = np.log(cutoff / (1 - cutoff))
        borders = core.class_borders(scores, x.min(axis=0), x.max(axis=0))
        if len(borders):
            marks.append(Segments("boundary", borders, tone="strong", label=msg("Decision boundary")))
        return Chart.of("boundary", msg("Decision boundary"), Panel(marks, Axis(across), Axis(up)))

    def _loss_chart(self) -> Chart | None:
        descent = self.fit.descent
        if descent is None:
            return None
        curve = Line("loss", np.arange(len(descent.losses)), descent.losses)
        panel = Panel([curve], Axis(msg("Iteration"), whole=True), Axis(msg("Mean negative log likelihood")))
        note = msg("Learning rate {rate}, on standardized terms.", rate=descent.rate)
        return Chart.of("loss", msg("Loss during gradient descent"), panel, note)
