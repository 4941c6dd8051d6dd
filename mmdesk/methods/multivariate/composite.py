"""The composite score that ranks rows by their components or factors."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from mmdesk.core import evaluation
from mmdesk.core import multivariate as core
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import Inputs, fields
from mmdesk.methods.evaluation import ranking
from mmdesk.methods.multivariate import presenting
from mmdesk.methods.multivariate.reduction import Measures
from mmdesk.methods.statistics.significance import VARIABLE
from mmdesk.report import Block, Cells, Formula, Remark, TableBlock
from mmdesk.report.blocks import Remedy
from mmdesk.tables import Column

COMPOSITE_SCORE = msg("Composite score")
COST_COLUMNS = fields.Columns(
    msg("Columns where smaller is better"), msg("They are negated first, so that a high score is a good one.")
)
COMPOSITE = fields.Choice(
    msg("Composite score and ranking"),
    msg("Automatic gives them unless a column would count against its row."),
    {None: msg("Automatic"), True: msg("Always give them"), False: msg("Leave them out")},
    advanced=True,
)


@dataclass(frozen=True)
class Composite:
    measures: Measures
    dimensions: list[str]
    dimension_scores: np.ndarray
    weights: np.ndarray
    column_weights: np.ndarray
    wanted: bool | None
    scores: np.ndarray | None
    ranks: np.ndarray | None

    @classmethod
    def of(
        cls,
        measures: Measures,
        dimensions: list[str],
        *,
        loadings: np.ndarray,
        variances: np.ndarray,
        coefficients: np.ndarray,
        scores: np.ndarray,
        wanted: bool | None,
    ) -> Composite:
        """`coefficients` turn the columns into the dimensions' `scores`."""
        weights = core.composite_weights(loadings, variances)
        column_weights = coefficients @ weights
        combined = ranks = None
        if wanted or (wanted is None and not _is_negative(column_weights).any()):
            combined = scores @ weights
            # Ties are judged to fixed decimals, which must not depend on the columns' units.
            ranks = evaluation.rank_descending(combined / (np.abs(combined).max() or 1))
        return cls(measures, dimensions, scores, weights, column_weights, wanted, combined, ranks)

    def warn(self, inputs: Inputs, method_id: str) -> None:
        if objection := self._objection():
            anyway = None if self.wanted else Remedy(msg("Rank anyway"), method_id, {"composite": True})
            inputs.warn("negative_weight", objection, anyway)

    def offers(self, method_id: str) -> list[Remedy]:
        """The other ways out of a negative weight."""
        if self._objection() is None:
            return []
        measures, is_negative = self.measures, _is_negative(self.column_weights)
        turned = list(compress(measures.columns, (measures.signs < 0) != is_negative))
        weighting = {
            "columns": measures.columns,
            "label": measures.row_names.label,
            "cost_columns": list(compress(measures.columns, measures.signs < 0)),
            "weighting": "entropy",
        }
        turn = msg("Reverse which way is better for {columns}", columns=measures.pick(is_negative))
        return [
            Remedy(turn, method_id, {"cost_columns": turned}),
            Remedy(msg("Rank by TOPSIS with entropy weights"), "topsis", weighting),
        ]

    def values(self) -> dict[str, Any]:
        rows = self.measures.rows
        return {
            "composite_weights": presenting.keyed(self.dimensions, self.weights),
            "column_weights": presenting.keyed(self.measures.columns, self.column_weights),
            "composite_scores": None if self.scores is None else rows.spread(self.scores),
            "ranks": None if self.ranks is None else rows.spread(self.ranks),
        }

    def saved_columns(self) -> list[Column]:
        if self.ranks is None:
            return []
        rows = self.measures.rows
        return [rows.column(COMPOSITE_SCORE, self.scores), rows.column(ranking.RANK, self.ranks)]

    def sentence(self) -> Message | None:
        if self.scores is None or self.ranks is None:
            return None
        return ranking.leader_sentence(self.measures.row_names, self.scores, self.ranks)

    def blocks(self, symbol: str) -> list[Block]:
        names, cells = self.measures.row_names, presenting.matrix_cells(self.dimensions, self.dimension_scores)
        unranked = TableBlock("scores", msg("Scores of the rows"), [names.cells(), *cells])
        if self.wanted is False:
            return [unranked]
        note = sentences(
            msg("Each weight is a dimension's share of the variance kept."),
            msg("It is negative where the loadings add up to less than 0.") if self.weights.min() < 0 else None,
        )
        weights = [Cells(VARIABLE, self.measures.marked), Cells(ranking.WEIGHT, self.column_weights)]
        blocks: list[Block] = [
            Formula("composite", COMPOSITE_SCORE, presenting.symbol_lines("S", self.weights, symbol), note=note),
            TableBlock("column_weights", msg("Each column's net weight in the composite score"), weights),
        ]
        if objection := self._objection():
            blocks.append(Remark("negative_weight", objection))
        if self.scores is None or self.ranks is None:
            return [*blocks, unranked]
        return [
            *blocks,
            ranking.ranking_table(names, self.ranks, [*cells, Cells(COMPOSITE_SCORE, self.scores)]),
            ranking.score_chart(names, self.scores, self.ranks, COMPOSITE_SCORE),
        ]

    def _objection(self) -> Message | None:
        is_negative = _is_negative(self.column_weights)
        if self.wanted is False or not is_negative.any():
            return None
        return sentences(
            msg(
                "The composite score gives a negative weight to {columns}, so a row would fall by doing better there.",
                columns=self.measures.pick(is_negative),
            ),
            None if self.wanted else msg("No ranking is given, unless you choose to rank anyway."),
            msg(
                "If smaller is better in such a column, tick it as such. "
                "Otherwise rank by a weighting method, such as TOPSIS with entropy weights."
            ),
        )


def _is_negative(weights: np.ndarray) -> np.ndarray:
    return weights < -1e-9
