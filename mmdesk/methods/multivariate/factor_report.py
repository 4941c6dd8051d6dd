"""A factor solution in the tables that SPSS users know."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mmdesk.core import multivariate as core
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods.multivariate import loading_plots, presenting, reduction
from mmdesk.methods.multivariate.reduction import Measures
from mmdesk.methods.statistics.significance import VARIABLE
from mmdesk.report import Axis, Cells, Chart, TableBlock
from mmdesk.report.marks import Points, Rule

EXTRACTIONS = {
    "principal": msg("Principal components", "extraction"),
    "principal_axis": msg("Principal axis factoring"),
    "maximum_likelihood": msg("Maximum likelihood", "extraction"),
}
ROTATIONS = {"varimax": msg("Varimax"), "promax": msg("Promax (oblique)"), "none": msg("No rotation")}
FACTOR = msg("Factor", "latent")
_MOST_DESCRIBED = 8


@dataclass(frozen=True)
class _Titles:
    """SPSS's titles depend on the extraction."""

    unrotated: Message
    rotated: Message
    coefficients: Message


_COMPONENT_TITLES = _Titles(
    msg("Component matrix (unrotated loadings)"),
    msg("Rotated component matrix (loadings)"),
    msg("Component score coefficient matrix"),
)
_FACTOR_TITLES = _Titles(
    msg("Factor matrix (unrotated loadings)"),
    msg("Rotated factor matrix (loadings)"),
    msg("Factor score coefficient matrix"),
)


@dataclass(frozen=True)
class Solution:
    measures: Measures
    names: list[str]
    extraction_method: str
    extraction: core.Extraction
    rotation_method: str
    factors: core.Factors

    @property
    def order(self) -> np.ndarray:
        """The columns by factor, and within one by size of loading."""
        return np.lexsort((-np.abs(self.factors.loadings).max(axis=1), self.factors.assignment))

    def reading(self) -> Message:
        parts = [
            msg(
                "The {count}-factor solution explains {share:percent} of the variance.",
                count=len(self.names),
                share=self.factors.variances.sum() / len(self.measures.columns),
            )
        ]
        marked, order, loadings = self.measures.marked, self.order, self.factors.loadings
        for index, name in enumerate(self.names[:_MOST_DESCRIBED]):
            members = [
                presenting.with_loading(marked[row], loadings[row, index])
                for row in order[self.factors.assignment[order] == index]
            ]
            gathers = msg("{name} gathers {columns}.", name=name, columns=listing(members, 12))
            parts.append(gathers if members else msg("No column loads mainly on {name}.", name=name))
        return sentences(*parts, msg("Name each factor after what its columns have in common."))

    def communality_table(self, suitability: core.Suitability | None) -> TableBlock:
        cells = [
            Cells(VARIABLE, self.measures.marked),
            Cells(msg("Initial", "communality"), self.extraction.initial_communalities, "fixed"),
            Cells(msg("Extraction", "communality"), self.extraction.communalities),
            *([Cells("KMO", suitability.kmo_by_column)] if suitability else []),
        ]
        return TableBlock("communalities", msg("Communalities"), cells, self._extraction_note())

    def variance_table(self, eigenvalues: np.ndarray) -> TableBlock:
        stages = {
            msg("Initial", "eigenvalue"): eigenvalues,
            msg("Extracted"): np.sum(self.extraction.loadings**2, axis=0),
        }
        if self.rotation_method != "none":
            stages[msg("Rotated")] = self.factors.variances
        total = len(eigenvalues)
        cells = [Cells(FACTOR, np.arange(1, total + 1))]
        for header, variances in stages.items():
            cells += [
                replace(column, values=[*column.values.tolist(), *[""] * (total - len(variances))])
                for column in reduction.variance_cells(header, variances, total)
            ]
        note = sentences(
            msg("Initial eigenvalues, and then the sums of squared loadings of the factors kept."),
            msg("The rotated variances share out the total. SPSS's overlap, so they are larger and do not add up.")
            if self.rotation_method == "promax"
            else None,
        )
        return TableBlock("variance", reduction.VARIANCE_EXPLAINED, cells, note)

    def loading_tables(self) -> list[TableBlock]:
        note = sentences(msg("Sorted by factor, with loadings from 0.4 in bold."), presenting.SIGN_NOTE)
        unrotated, rotated = self._titles.unrotated, self._titles.rotated
        if self.rotation_method == "none":
            return [self._sorted_table("loadings", unrotated, self.factors.loadings, note)]
        numbers = presenting.numbered("", len(self.names))
        cells = [
            Cells(VARIABLE, self.measures.marked),
            *presenting.matrix_cells(numbers, self.extraction.loadings),
        ]
        method = msg(
            "Rotation: {name}, with Kaiser normalization. SPSS stops sooner, so its third decimal may differ.",
            name=ROTATIONS[self.rotation_method],
        )
        is_oblique = self.rotation_method == "promax"
        title = msg("Pattern matrix (rotated loadings)") if is_oblique else rotated
        tables = [
            TableBlock("unrotated", unrotated, cells, self._extraction_note()),
            self._sorted_table("loadings", title, self.factors.loadings, sentences(method, note)),
        ]
        if is_oblique:
            meaning = msg("The correlations of the columns with the factors.")
            correlations = [Cells(FACTOR, self.names), *presenting.matrix_cells(self.names, self.factors.correlations)]
            tables += [
                self._sorted_table("structure", msg("Structure matrix"), self.factors.structure, meaning),
                TableBlock("factor_correlations", msg("Correlations of the factors"), correlations),
            ]
        return tables

    def coefficient_table(self, coefficients: np.ndarray) -> TableBlock:
        cells = [Cells(VARIABLE, self.measures.marked), *presenting.matrix_cells(self.names, coefficients)]
        note = msg("By the regression method: a score is the sum of each coefficient times its column's z-score.")
        return TableBlock("score_coefficients", self._titles.coefficients, cells, note)

    def charts(self) -> list[Chart]:
        marked, loadings = self.measures.marked, self.factors.loadings
        heat_map = presenting.loading_heat_map([marked[row] for row in self.order], self.names, loadings[self.order])
        if len(self.names) < 2:
            return [heat_map]
        plane = loadings[:, :2]
        under = [
            Rule("across", "y", 0, tone="muted"),
            Rule("up", "x", 0, tone="muted"),
            Points("columns", plane[:, 0], plane[:, 1]),
        ]
        shown = loading_plots.longest(plane)
        panel = loading_plots.named_panel(self.measures, shown, plane[shown], under, plane, Axis("F1"), Axis("F2"))
        title, note = msg("Loadings on the first two factors"), loading_plots.naming_note(self.measures, shown)
        return [heat_map, Chart("loading_plot", title, [panel], height_cm=11, note=note)]

    @property
    def _titles(self) -> _Titles:
        return _COMPONENT_TITLES if self.extraction_method == "principal" else _FACTOR_TITLES

    def _extraction_note(self) -> Message:
        return msg("Extraction: {name}.", name=EXTRACTIONS[self.extraction_method])

    def _sorted_table(self, id: str, title: Text, matrix: np.ndarray, note: Text) -> TableBlock:
        marked, order = self.measures.marked, self.order
        variables = Cells(VARIABLE, [marked[row] for row in order])
        return TableBlock(
            id, title, [variables, *presenting.matrix_cells(self.names, matrix[order], presenting.SALIENT)], note
        )
