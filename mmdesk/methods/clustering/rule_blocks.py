"""Frequent sets and rules as values, tables and charts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.core import clustering as core
from mmdesk.i18n import Message, msg
from mmdesk.methods.clustering.baskets import Market
from mmdesk.report import Axis, Block, Cells, Chart, Panel, TableBlock
from mmdesk.report.marks import Bars, Diagram, Edge, Node, Points

SUPPORT = msg("Support", "rule")
CONFIDENCE = msg("Confidence", "rule")
LIFT = msg("Lift", "rule")
BASKETS = msg("Baskets")
_TOP_LISTED = 50
_TOP_DRAWN = 20


@dataclass(frozen=True)
class Findings:
    market: Market
    frequent: core.FrequentSets
    rules: core.Rules

    @property
    def n(self) -> int:
        return len(self.market.baskets)

    @property
    def is_misleading(self) -> np.ndarray:
        return self.rules.lift <= 1 + 1e-9

    @cached_property
    def _item_lists(self) -> Any:
        return pa.array(
            [[self.market.items[item] for item in each] for each in self.frequent.sets], pa.list_(pa.string())
        )

    @cached_property
    def _set_names(self) -> Any:
        return pc.binary_join(self._item_lists, " + ")

    def values(self) -> dict[str, Any]:
        rules, counts, lists = self.rules, self.frequent.counts, self._item_lists
        by_rule = {
            "antecedent": lists.take(rules.antecedents),
            "consequent": lists.take(rules.consequents),
            "count": rules.counts,
            "support": rules.counts / self.n,
            "confidence": rules.confidence,
            "lift": rules.lift,
        }
        by_set = {"items": lists, "count": counts, "support": counts / self.n}
        return {
            "itemsets": pa.record_batch(by_set).to_struct_array(),
            "rules": pa.record_batch(by_rule).to_struct_array(),
        }

    def sentence(self, index: int) -> Message:
        rules = self.rules
        return msg(
            "Of the {holding} baskets with {antecedent}, {count} also have {consequent} ({confidence:percent}), "
            "{lift} times the usual share.",
            holding=self.frequent.counts[rules.antecedents[index]],
            antecedent=self._set_names[rules.antecedents[index]].as_py(),
            count=rules.counts[index],
            consequent=self._set_names[rules.consequents[index]].as_py(),
            confidence=rules.confidence[index],
            lift=round(rules.lift[index], 2),
        )

    def removal_note(self) -> Message | None:
        count = self.rules.removed_by_lift
        return msg("Confident rules removed for too low a lift: {count}.", count=count) if count else None

    def rule_cells(self) -> list[Cells]:
        rules = self.rules
        return [
            Cells(msg("Antecedent"), self._set_names.take(rules.antecedents)),
            Cells(msg("Consequent"), self._set_names.take(rules.consequents)),
            Cells(BASKETS, rules.counts),
            Cells(SUPPORT, rules.counts / self.n, "percent"),
            Cells(CONFIDENCE, rules.confidence, "percent"),
            Cells(LIFT, rules.lift),
        ]

    def blocks(self) -> list[Block]:
        rule_cells, set_cells = self.rule_cells(), self._set_cells()
        if self.is_misleading.any():
            rule_cells.append(Cells(msg("Lift at most 1"), pa.array(["", "×"]).take(self.is_misleading.astype(int))))
        blocks: list[Block] = []
        if len(self.rules.lift):
            best = _picked(rule_cells, np.arange(len(self.rules.lift)))
            top = TableBlock("rules", msg("The rules of greatest lift"), best, self.removal_note())
            blocks += [top, self._network(), self._scatter()]
        blocks.append(self._item_chart())
        if self.frequent.sets:
            commonest = np.argsort(-self.frequent.counts, kind="stable")
            blocks.append(TableBlock("itemsets", msg("The commonest frequent sets"), _picked(set_cells, commonest)))
        if len(self.frequent.sets) > _TOP_LISTED:
            blocks.append(TableBlock("all_itemsets", msg("All frequent sets"), set_cells))
        if len(self.rules.lift) > _TOP_LISTED:
            blocks.append(TableBlock("all_rules", msg("All rules"), rule_cells))
        return blocks

    def _set_cells(self) -> list[Cells]:
        counts = self.frequent.counts
        return [
            Cells(msg("Set of items"), self._set_names),
            Cells(BASKETS, counts),
            Cells(SUPPORT, counts / self.n, "percent"),
        ]

    def _item_chart(self) -> Chart:
        counts = self.market.baskets.counts
        top = np.argsort(-counts, kind="stable")[:_TOP_DRAWN]
        names = Axis(categories=[self.market.items[item] for item in top])
        panel = Panel([Bars("support", counts[top] / self.n)], names, Axis(SUPPORT, percent=True), horizontal=True)
        return Chart.of("items", msg("The commonest items"), panel)

    def _scatter(self) -> Chart:
        rules = self.rules  # Reversed, so that the best are drawn on top.
        points = Points(
            "rules", rules.counts[::-1] / self.n, rules.confidence[::-1], colors=rules.lift[::-1], color_label=LIFT
        )
        panel = Panel([points], Axis(SUPPORT, percent=True), Axis(CONFIDENCE, percent=True))
        return Chart.of("rule_scatter", msg("Support, confidence and lift of the rules"), panel)

    def _network(self) -> Chart:
        """Antecedents on the left, and each consequent on the right near those that lead to it."""
        rules = self.rules
        sources, targets = rules.antecedents[:_TOP_DRAWN], rules.consequents[:_TOP_DRAWN]
        lifts = rules.lift[:_TOP_DRAWN]
        right = list(dict.fromkeys(targets.tolist()))
        left = sorted(
            dict.fromkeys(sources.tolist()),
            key=lambda each: np.mean([right.index(end) for end in targets[sources == each]]),
        )
        wished = {end: np.mean([left.index(start) for start in sources[targets == end]]) for end in right}
        right.sort(key=wished.__getitem__)
        rows = max(len(left), len(right))
        places = (np.arange(len(left)), _kept_apart(np.array([wished[end] for end in right]), rows))
        nodes = [
            Node(self._set_names[each].as_py(), across, -float(place), strong=side is right)
            for across, side in enumerate((left, right))
            for each, place in zip(side, places[across], strict=True)
        ]
        edges = [
            Edge(
                left.index(source),
                len(left) + right.index(target),
                width=0.6 + 1.6 * lift / lifts[0],
                dashed=bool(is_weak),
            )
            for source, target, lift, is_weak in zip(sources, targets, lifts, self.is_misleading, strict=False)
        ]
        note = msg("The top {count} rules. A thicker arrow has a greater lift.", count=len(edges))
        panel = Panel([Diagram("rules", nodes, edges)])
        return Chart("network", msg("Network of the rules"), [panel], height_cm=2 + 0.85 * rows, note=note)


def _kept_apart(ascending: np.ndarray, rows: int) -> np.ndarray:
    """The same places, moved so that they are a row apart and within the rows."""
    steps = np.arange(len(ascending))
    return np.minimum(np.maximum.accumulate(ascending - steps), rows - len(steps)) + steps


def _picked(cells: list[Cells], order: np.ndarray) -> list[Cells]:
    return [Cells(each.header, each.values.take(order[:_TOP_LISTED]), each.format) for each in cells]
