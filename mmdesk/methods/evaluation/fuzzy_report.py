"""The verdict of a fuzzy evaluation, and its tables, charts and formulas."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from mmdesk.core import evaluation as core
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.methods.evaluation import ranking
from mmdesk.methods.evaluation.fuzzy_model import TOP, Assessment, FactorTree
from mmdesk.methods.evaluation.ranking import FACTOR
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, TableBlock
from mmdesk.report.marks import Bars

GRADE = msg("Grade", "rating")
MEMBERSHIP = msg("Membership")
OPERATORS: dict[core.Operator, Message] = {
    "weighted_average": msg("Weighted average M(·,+)"),
    "min_max": msg("Dominant factor M(∧,∨)"),
    "product_max": msg("Prominent factor M(·,∨)"),
    "min_sum": msg("Bounded sum M(∧,⊕)"),
}
_OPERATOR_LINES = {
    "weighted_average": r"b_j = \sum_i w_i r_{ij}",
    "min_max": r"b_j = \max_i \min\left(w_i, r_{ij}\right)",
    "product_max": r"b_j = \max_i w_i r_{ij}",
    "min_sum": r"b_j = \min\left(1, \sum_i \min\left(w_i, r_{ij}\right)\right)",
}
_MOST_IN_DETAIL = 2_000


@dataclass(frozen=True)
class Verdict:
    memberships: np.ndarray
    """Normalized; NaN for an object that belongs to no grade at all."""
    is_top_grade: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, b: np.ndarray, grade_scores: np.ndarray) -> Verdict:
        totals = b.sum(axis=1, keepdims=True)
        memberships = b / np.where(totals > 0, totals, np.nan)
        is_top_grade = memberships >= memberships.max(axis=1, keepdims=True) - 1e-10
        return cls(memberships, is_top_grade, memberships @ grade_scores)

    def grades(self, names: list[str]) -> pa.Array:
        return pa.array(names).take(pa.array(self.is_top_grade.argmax(axis=1), mask=np.isnan(self.scores)))


@dataclass(frozen=True)
class FuzzyReport:
    assessment: Assessment
    tree: FactorTree
    grade_scores: np.ndarray
    by_group: Mapping[str, np.ndarray]
    verdict: Verdict
    ranks: np.ndarray

    def reading(self) -> Message:
        objects, verdict, leader = self.assessment.objects, self.verdict, int(self.ranks.argmin())
        grade = verdict.grades(self.assessment.grades)[leader].as_py()
        figures = {"grade": grade, "share": verdict.memberships[leader].max()}
        if len(self.ranks) == 1:
            lead = msg(
                "The grade is “{grade}”, with a membership of {share}, and the score is {score}.",
                **figures,
                score=verdict.scores[0],
            )
        else:
            lead = sentences(
                ranking.leader_sentence(objects, verdict.scores, self.ranks),
                msg(
                    "The grade of {leader} is “{grade}”, with a membership of {share}.",
                    leader=objects[leader],
                    **figures,
                ),
            )
        scores = Verdict.of(self.assessment.memberships[:, leader], self.grade_scores).scores
        overall = min(verdict.scores[leader], np.fmax.reduce(scores))
        weakest = [place for place in np.argsort(scores, kind="stable")[:2] if scores[place] < overall - 1e-10]
        entries = [ranking.with_value(self.assessment.factors[place], scores[place]) for place in weakest]
        return sentences(lead, msg("It scores lowest on {factors}.", factors=entries) if entries else None)

    def blocks(self, weights_name: Text) -> list[Block]:
        assessment, verdict = self.assessment, self.verdict
        groups = {group: b for group, b in self.by_group.items() if group != TOP}
        blocks: list[Block] = [self._verdict_table(), *self._stacked_charts()]
        if len(self.ranks) > 1:
            blocks.append(ranking.score_chart(assessment.objects, verdict.scores, self.ranks))
        by_factor = dict(zip(assessment.factors, assessment.memberships, strict=True))
        return [
            *blocks,
            self._weight_table(weights_name),
            self._detail_table("matrix", msg("Membership matrix R"), FACTOR, list(by_factor), list(by_factor.values())),
            self._detail_table(
                "groups",
                msg("Composed memberships before normalizing"),
                msg("Group of factors"),
                [*groups, msg("Overall")],
                list(self.by_group.values()),
            ),
            self._operator_table(),
        ]

    def _grade_cells(self, memberships: np.ndarray) -> list[Cells]:
        return [Cells(grade, cells) for grade, cells in zip(self.assessment.grades, memberships.T, strict=True)]

    def _verdict_table(self) -> TableBlock:
        order = np.argsort(self.ranks, kind="stable")
        columns = [
            *self._grade_cells(self.verdict.memberships[order]),
            Cells(GRADE, self.verdict.grades(self.assessment.grades).take(order)),
            Cells(ranking.SCORE, self.verdict.scores[order]),
        ]
        if len(order) > 1:
            columns = [self.assessment.objects.cells(order), *columns, Cells(ranking.RANK, self.ranks[order])]
        note = msg("The grades score {scores}.", scores=self.grade_scores.tolist())
        return TableBlock("ranking", msg("Memberships, grade and score"), columns, note)

    def _weight_table(self, weights_name: Text) -> TableBlock:
        pairs = [(TOP, name) for name in self.tree.members[TOP]]
        for _, group in pairs:
            pairs += [(group, name) for name in self.tree.members.get(group, ())]
        columns = [
            Cells(FACTOR, [name for _, name in pairs]),
            Cells(weights_name, [self.tree.weights[name] for _, name in pairs]),
        ]
        if len(self.tree.members) > 1:
            columns.insert(0, Cells(msg("Group of factors"), [group or msg("Overall") for group, _ in pairs]))
        return TableBlock("weights", msg("Weights"), columns)

    def _detail_table(
        self,
        id: str,
        title: Message,
        header: Message,
        names: Sequence[Text],
        parts: Sequence[np.ndarray],
        *extra: Cells,
    ) -> TableBlock:
        """A row for each of `names` within each object."""
        count = min(len(self.ranks), _MOST_IN_DETAIL)
        memberships = np.stack([part[:count] for part in parts], axis=1).reshape(count * len(names), -1)
        columns = [Cells(header, list(names) * count), *self._grade_cells(memberships), *extra]
        if count > 1:
            columns.insert(0, self.assessment.objects.cells(np.repeat(np.arange(count), len(names))))
        return TableBlock(id, title, columns, ranking.first_shown(count, len(self.ranks)))

    def _operator_table(self) -> TableBlock:
        head = replace(self.assessment, memberships=self.assessment.memberships[:, :_MOST_IN_DETAIL])
        parts = [self.tree.compose(head, operator)[TOP] for operator in OPERATORS]
        verdict = Verdict.of(np.stack(parts, axis=1).reshape(-1, len(head.grades)), self.grade_scores)
        return self._detail_table(
            "operators",
            msg("The four operators side by side"),
            msg("Operator", "fuzzy"),
            list(OPERATORS.values()),
            [Verdict.of(part, self.grade_scores).memberships for part in parts],
            Cells(GRADE, verdict.grades(head.grades)),
            Cells(ranking.SCORE, verdict.scores),
        )

    def _stacked_charts(self) -> list[Chart]:
        assessment, leaders = self.assessment, ranking.leading_rows(self.ranks)
        factors = assessment.factors[: 2 * ranking.MOST_BARS]
        title = msg("Memberships by factor")
        if len(self.ranks) > 1:
            title = msg("Memberships of {object} by factor", object=assessment.objects[leaders[0]])
        panel = self._stack(assessment.memberships[: len(factors), leaders[0]], Axis(FACTOR, factors))
        charts = [Chart.of("by_factor", title, panel, ranking.first_shown(len(factors), len(assessment.factors)))]
        if len(self.ranks) > 1:
            names = Axis(assessment.objects.header, assessment.objects.pick(leaders))
            panel = self._stack(self.verdict.memberships[leaders], names)
            note = ranking.first_shown(len(leaders), len(self.ranks))
            charts.insert(0, Chart.of("by_object", msg("Memberships by object"), panel, note))
        return charts

    def _stack(self, memberships: np.ndarray, names: Axis) -> Panel:
        bars = [
            Bars(f"grade:{cells.header}", cells.values, label=cells.header) for cells in self._grade_cells(memberships)
        ]
        return Panel(bars, names, Axis(MEMBERSHIP), horizontal=True, stacked=True)


def formula(operator: core.Operator) -> Formula:
    note = msg("r is the membership of factor i in grade j, w its weight, and v the grade's score.")
    score = r"S = \frac{\sum_j b_j v_j}{\sum_j b_j}"
    return Formula("composition", OPERATORS[operator], [_OPERATOR_LINES[operator], score], note=note)
