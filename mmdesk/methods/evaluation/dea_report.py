"""The reading, tables, charts and formulas of a data envelopment analysis."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmdesk.core import evaluation as core
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import RowNames
from mmdesk.methods.evaluation import ranking
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, TableBlock
from mmdesk.report.marks import Line, Points

OVERALL = msg("Overall (CCR)")
PURE = msg("Pure technical (BCC)")
SCALE = msg("Scale efficiency")
_UNITS = msg("Decision-making units")
_PEERS = msg("Peers (λ)")
_RETURNS = {
    "constant": msg("Constant", "returns"),
    "increasing": msg("Increasing", "returns"),
    "decreasing": msg("Decreasing", "returns"),
}
_STATUS = {
    "efficient": msg("Efficient"),
    "weakly_efficient": msg("Weakly efficient"),
    "inefficient": msg("Inefficient"),
}
_ADVISED_IN_READING = 3
_MOST_NAMES = 150
_MOST_IN_WORDS = 300
"""Units that get a sentence each. Thousands of sentences would stall the window as they arrive."""
_GAP_KINDS = msg("Excess input"), msg("Output shortfall")


@dataclass(frozen=True)
class DeaReport:
    result: core.Envelopment
    names: RowNames
    columns: list[str]
    input_count: int
    amounts: np.ndarray
    model: str
    orientation: str

    @cached_property
    def lagging(self) -> np.ndarray:
        """The units with something to change, least efficient first."""
        order = np.argsort(self.result.efficiency, kind="stable")
        return order[np.array(self.result.status)[order] != "efficient"]

    def reading(self) -> Message:
        efficient = np.flatnonzero(np.array(self.result.status) == "efficient")
        lead = msg(
            "Under {model}, {count} of {n} units {count:is|are} efficient: {units}. The mean efficiency is {mean}.",
            model=self.model.upper(),
            count=len(efficient),
            n=len(self.amounts),
            units=ranking.row_listing(self.names, efficient),
            mean=self.result.efficiency.mean(),
        )
        advice = [
            msg(
                "{unit} ({score}) should {changes}.",
                unit=self.names[unit],
                score=self.result.efficiency[unit],
                changes=self._changes(unit),
            )
            for unit in self.lagging[:_ADVISED_IN_READING]
        ]
        rest = msg("The tables below cover the rest.") if len(self.lagging) > len(advice) else None
        return sentences(lead, *advice, rest)

    def blocks(self) -> list[Block]:
        result = self.result
        return [
            self._efficiency_table(),
            ranking.score_chart(self.names, result.efficiency, result.ranks, PURE if self.model == "bcc" else OVERALL),
            self._scatter_chart(),
            *([self._frontier_chart()] if len(self.columns) == 2 else []),
            *([self._advice_table(), self._target_table()] if len(self.lagging) else []),
            *self._peer_tables(),
            self._formula(),
        ]

    def _changes(self, unit: int) -> Message:
        changes = []
        for name, actual, target in zip(self.columns, self.amounts[unit], self.result.targets[unit], strict=True):
            if target < actual:
                changes.append(msg("cut “{column}” by {share:percent}", column=name, share=1 - target / actual))
            elif target > actual > 0:
                changes.append(msg("raise “{column}” by {share:percent}", column=name, share=target / actual - 1))
            elif target > actual:
                changes.append(msg("raise “{column}” to {value}", column=name, value=target))
        return listing(changes, most=20)

    def _efficiency_table(self) -> TableBlock:
        result = self.result
        columns = [
            self.names.cells(),
            Cells(OVERALL, result.ccr),
            Cells(PURE, result.bcc),
            Cells(SCALE, result.scale_efficiency),
            Cells(msg("Returns to scale"), [_RETURNS[each] for each in result.returns_to_scale]),
            Cells(msg("Status under {model}", model=self.model.upper()), [_STATUS[each] for each in result.status]),
        ]
        note = msg("Overall efficiency = pure technical efficiency × scale efficiency.")
        return TableBlock("efficiency", msg("Efficiency of each unit"), columns, note)

    def _advice_table(self) -> TableBlock:
        units = self.lagging[:_MOST_IN_WORDS]
        columns = [
            self.names.cells(units),
            Cells(msg("Efficiency"), self.result.efficiency[units]),
            Cells(msg("To become efficient"), [self._changes(unit) for unit in units]),
        ]
        note = ranking.first_shown(len(units), len(self.lagging))
        return TableBlock("advice", msg("Advice for each unit that is not efficient"), columns, note)

    def _target_table(self) -> TableBlock:
        units, places = np.nonzero((self.result.targets != self.amounts)[self.lagging])
        units = self.lagging[units]
        actual, target = self.amounts[units, places], self.result.targets[units, places]
        kinds = [_GAP_KINDS[is_output] for is_output in (places >= self.input_count).tolist()]
        columns = [
            self.names.cells(units),
            Cells(ranking.INDICATOR, [self.columns[place] for place in places]),
            Cells(msg("Kind of gap"), kinds),
            Cells(msg("Actual"), actual),
            Cells(msg("Target", "goal"), target),
            Cells(msg("Change", "amount"), target - actual),
            Cells(msg("Change (%)"), target / np.where(actual > 0, actual, np.nan) - 1, "percent"),
            Cells(msg("Of which slack"), self.result.slacks[units, places]),
        ]
        note = msg(
            "A change is the proportional part that the efficiency implies, and any slack that is left after it."
        )
        return TableBlock("targets", msg("Excess inputs, output shortfalls and targets"), columns, note)

    def _peer_tables(self) -> list[TableBlock]:
        result = self.result
        order = np.lexsort((-np.nan_to_num(result.super_efficiency, nan=np.inf), result.ranks))
        columns = [
            self.names.cells(order),
            Cells(ranking.RANK, result.ranks[order]),
            Cells(msg("Super-efficiency"), result.super_efficiency[order]),
        ]
        is_few = len(order) <= _MOST_IN_WORDS
        if is_few:
            columns.append(Cells(_PEERS, [self._peers_in_words(unit) for unit in order]))
        note = msg(
            "Other mixes of peers may do as well. Super-efficiency is undefined where no mix of the others compares."
        )
        table = TableBlock("peers", msg("Ranks, super-efficiency and peers"), columns, note)
        return [table] if is_few else [table, self._mix_table(order)]

    def _peers_in_words(self, unit: int) -> Message:
        return listing(ranking.with_value(self.names[peer], share) for peer, share in self.result.peers[unit].items())

    def _mix_table(self, order: np.ndarray) -> TableBlock:
        """A row for each peer of each unit."""
        entries = [(unit, peer, share) for unit in order for peer, share in self.result.peers[unit].items()]
        units, peers, shares = map(np.array, zip(*entries, strict=True))
        columns = [self.names.cells(units), Cells(msg("Peer"), self.names.texts.take(peers)), Cells("λ", shares)]
        return TableBlock("mixes", _PEERS, columns)

    def _points(self, x: np.ndarray, y: np.ndarray, label: Message | None = None) -> Points:
        """Units in one place, as the fully efficient ones are, share a point and its name."""
        if len(x) > _MOST_NAMES:
            return Points("units", x, y, label=label)
        places = np.round(np.c_[x / x.max(), y / y.max()], 6)
        _, first, place_of = np.unique(places, axis=0, return_index=True, return_inverse=True)
        names = [listing(self.names.pick(np.flatnonzero(place_of == place)), most=4) for place in range(len(first))]
        return Points("units", x[first], y[first], names=names, label=label)

    def _scatter_chart(self) -> Chart:
        panel = Panel([self._points(self.result.bcc, self.result.scale_efficiency)], Axis(PURE), Axis(SCALE))
        note = msg("Units to the left are run less well; units lower down are too small or too large.")
        return Chart.of("decomposition", msg("Pure technical efficiency against scale efficiency"), panel, note)

    def _frontier_chart(self) -> Chart:
        x, y = self.amounts.T
        on_frontier = np.flatnonzero(self.result.bcc == 1)
        corners = on_frontier[np.lexsort((y[on_frontier], x[on_frontier]))]
        reach = min(x.max(), 1.1 * y.max() / (y / x).max())
        marks = [
            self._points(x, y, _UNITS),
            Line(
                "bcc",
                np.r_[x.min(), x[corners], x.max()],
                np.r_[0, y[corners], y.max()],
                markers=False,
                label=msg("BCC frontier"),
            ),
            Line("ccr", [0, reach], [0, reach * (y / x).max()], markers=False, label=msg("CCR frontier")),
        ]
        panel = Panel(marks, Axis(self.columns[0], low=0), Axis(self.columns[1], low=0))
        return Chart.of("frontier", msg("The efficient frontier"), panel)

    def _formula(self) -> Formula:
        is_input = self.orientation == "input"
        theta, phi = (r"\theta ", "") if is_input else ("", r"\varphi ")
        lines = [
            rf"\sum_{{j=1}}^{{n}} \lambda_j x_{{ij}} + s_i^{{\text{{−}}}} = {theta}x_{{i0}}",
            rf"\sum_{{j=1}}^{{n}} \lambda_j y_{{rj}} - s_r^{{\text{{+}}}} = {phi}y_{{r0}}",
            *([r"\sum_{j=1}^{n} \lambda_j = 1"] if self.model == "bcc" else []),
            r"\lambda_j, s_i^{\text{−}}, s_r^{\text{+}} \geq 0",
        ]
        note = sentences(
            msg(
                "x are inputs and y outputs; 0 is the unit being judged, and its efficiency is {score}.",
                score="θ" if is_input else "1/φ",
            ),
            msg("A second program then maximizes the slacks s, each divided by its column's mean."),
        )
        brace = (r"\min \theta" if is_input else r"\max \varphi") + r" \quad \mathrm{s.t.}"
        return Formula("model", msg("The {model} model", model=self.model.upper()), lines, brace, note)
