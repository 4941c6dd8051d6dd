"""A correlation matrix as tables and charts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods.statistics.correlation_charts import heat_map, scatter_matrix
from mmdesk.methods.statistics.significance import (
    STARS_NOTE,
    VARIABLE,
    interval_cells,
    p_cells,
    starred,
)
from mmdesk.report import Block, Cells, Formula, TableBlock

NAMES: dict[core.Coefficient, Message] = {
    "pearson": msg("Pearson correlation"),
    "spearman": msg("Spearman rank correlation"),
    "kendall": msg("Kendall's tau-b"),
}
SYMBOLS = {"pearson": "r", "spearman": "ρ", "kendall": "τ"}
_PEARSON_LINE = (
    r"\frac{\sum_i \left(x_i - \overline{x}\right) \left(y_i - \overline{y}\right)}"
    r"{\sqrt{\sum_i \left(x_i - \overline{x}\right)^2 \sum_i \left(y_i - \overline{y}\right)^2}}"
)
_KENDALL_LINE = r"\tau_b = \frac{C - D}{\sqrt{\left(C + D + T_x\right) \left(C + D + T_y\right)}}"
_COMPARED_PAIRS = 5
# Ranking is most of the work in a table this long, so fewer pairs get all three coefficients.
_LONG_TABLE, _COMPARED_PAIRS_WHEN_LONG = 20_000, 2


@dataclass(frozen=True)
class Findings:
    names: list[str]
    x: np.ndarray
    held: np.ndarray | None
    """The columns held fixed, in a partial correlation."""
    method: core.Coefficient
    result: core.Correlations
    alpha: float

    @property
    def n(self) -> int:
        return len(self.x)

    @cached_property
    def interval(self) -> tuple[np.ndarray, np.ndarray] | None:
        return self.result.fisher_interval(self.alpha) if self.method == "pearson" else None

    def blocks(self) -> list[Block]:
        is_partial = self.held is not None
        title = msg("{name}, partial", name=NAMES[self.method]) if is_partial else NAMES[self.method]
        blocks: list[Block] = [self._triangle_table(title), heat_map(self.names, self.result, title)]
        if len(self.result.strongest_pairs()[0]):
            scatter = scatter_matrix(self.names, self.x, self.result, is_partial=is_partial)
            blocks += [scatter, self._pairs_table(), self._three_coefficients_table()]
        return [*blocks, _formula(self.method, is_partial)]

    def _triangle_table(self, title: Message) -> TableBlock:
        result = self.result
        cells = [Cells(VARIABLE, self.names)]
        for index, name in enumerate(self.names):
            column = zip(
                result.coefficients[index:, index].tolist(), result.p_values[index:, index].tolist(), strict=True
            )
            diagonal, *below = (None if np.isnan(r) else starred(r, p_value) for r, p_value in column)
            cells.append(Cells(name, [*[""] * index, diagonal and "1", *below]))
        note = sentences(
            STARS_NOTE,
            msg("SPSS prints two stars at most."),
            msg(
                "Two-sided, on the {n} rows that are filled in every column; SPSS by default takes each pair's own.",
                n=self.n,
            ),
            msg("With few rows p is exact, where SPSS approximates it.") if result.has_exact else None,
        )
        return TableBlock("coefficients", title, cells, note)

    def _pairs_table(self) -> TableBlock:
        result, pairs = self.result, self.result.strongest_pairs()
        cells = [
            *self._pair_names(*pairs),
            Cells(SYMBOLS[self.method], result.coefficients[pairs]),
            p_cells(result.p_values[pairs]),
            p_cells(result.adjusted_p_values[pairs], msg("Adjusted p")),
        ]
        if self.interval:
            low, high = self.interval
            cells += interval_cells(low[pairs], high[pairs], self.alpha)
        note = msg("Holm's adjustment allows for the number of pairs tested.")
        return TableBlock("pairs", msg("Tests of the pairs, strongest first"), cells, note)

    def _three_coefficients_table(self) -> TableBlock:
        count = _COMPARED_PAIRS if self.n < _LONG_TABLE else _COMPARED_PAIRS_WHEN_LONG
        first, second = (indices[:count] for indices in self.result.strongest_pairs())
        cells = self._pair_names(first, second)
        for method in NAMES:
            if method != "kendall" or self.held is None:
                figures = [self._starred(method, pair) for pair in zip(first, second, strict=True)]
                cells.append(Cells(method.title(), figures))
        note = msg("Pearson far from Spearman points to outliers or a curve. Kendall is usually the smallest.")
        return TableBlock("compared", msg("The coefficients compared, for the strongest pairs"), cells, note)

    def _starred(self, method: core.Coefficient, pair: tuple[int, int]) -> Message:
        if method == self.method:
            return starred(self.result.coefficients[pair], self.result.p_values[pair])
        other = core.correlate(self.x[:, pair], method, self.held)
        return starred(other.coefficients[0, 1], other.p_values[0, 1])

    def _pair_names(self, first: np.ndarray, second: np.ndarray) -> list[Cells]:
        return [
            Cells(msg("Variable {number}", number=number), [self.names[index] for index in indices])
            for number, indices in ((1, first), (2, second))
        ]


def _formula(method: core.Coefficient, is_partial: bool) -> Formula:
    if method == "kendall":
        note = msg("C and D count the concordant and discordant pairs of rows; T counts those tied on x or y alone.")
        return Formula("coefficient", NAMES[method], [_KENDALL_LINE], note=note)
    note = sentences(
        msg("Here x and y are the ranks, with ties averaged.") if method == "spearman" else None,
        msg("Each is first replaced by its residuals on the columns held fixed.") if is_partial else None,
    )
    line = ("r = " if method == "pearson" else r"\rho = ") + _PEARSON_LINE
    return Formula("coefficient", NAMES[method], [line], note=note if is_partial or method == "spearman" else None)
