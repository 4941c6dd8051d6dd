"""The noise test of the learners and the clusterings: its options and its report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import learning as core
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.methods import BaseOptions, RowNames, Rows, fields
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Remark, TableBlock
from mmdesk.report.marks import Line

USUAL_LEVELS = (0.01, 0.05, 0.1)


@dataclass(frozen=True, eq=False, kw_only=True)
class NoiseLevels(fields.Numbers):
    """Edited with a tick that fills in the usual levels."""


def _tests_noise(options: Mapping[str, Any]) -> bool:
    return bool(options.get("noise_levels"))


class NoiseOptions(BaseOptions):
    noise_levels: Annotated[
        Sequence[float],
        NoiseLevels(
            msg("Noise test"),
            msg("Disturbs the numeric inputs by up to these shares, and counts how much the result changes."),
            above=0,
            at_most=1,
            advanced=True,
        ),
    ] = ()
    noise_runs: Annotated[
        int,
        fields.Integer(
            msg("Runs at each noise level"),
            msg("More runs give steadier shares."),
            at_least=1,
            at_most=10_000,
            advanced=True,
            when=_tests_noise,
        ),
    ] = 50
    noise_scale: Annotated[
        Literal["value", "std"],
        fields.Choice(
            msg("Noise is a share of"),
            msg("Choose the standard deviation for columns with many zeros or an arbitrary zero point."),
            {"value": msg("Each value"), "std": msg("The column's standard deviation")},
            advanced=True,
            when=_tests_noise,
        ),
    ] = "value"

    def noise(self, seed: int) -> core.Noise:
        return core.Noise(self.noise_levels, self.noise_runs, self.noise_scale, seed)


@dataclass(frozen=True)
class NoiseResult:
    noise: core.Noise
    changes: core.Changes
    rows: Rows | None
    """None when columns were clustered."""
    names: RowNames
    measure: Message
    is_share: bool = True

    def values(self) -> list[dict[str, Any]]:
        return [
            {"level": level, "by_row": self.rows.spread(by_row) if self.rows else by_row, "changed": by_row.mean()}
            for level, by_row in zip(self.noise.levels, self.changes.by_row, strict=True)
        ]

    def reading(self) -> Message:
        if not self.changes.disturbed_columns:
            return msg("The noise test shows nothing here: every input is a category or has two values, and so stays.")
        strongest = int(np.argmax(self.noise.levels))
        figures = {"level": self.noise.levels[strongest], "change": self.changes.by_row[strongest].mean()}
        if self.is_share:
            finding = msg("Under noise of ±{level:percent}, {change:percent} of the assignments change.", **figures)
        else:
            finding = msg(
                "Under noise of ±{level:percent}, predictions move by {change} standard deviations.", **figures
            )
        zeros = (
            msg("The noise is a share of each value, so a zero never moves.") if self.noise.scale == "value" else None
        )
        return sentences(finding, zeros, msg("A stable result is not thereby a right one."))

    def blocks(self) -> list[Block]:
        order = np.argsort(self.noise.levels)
        levels, means = np.array(self.noise.levels)[order], self.changes.by_row.mean(axis=1)[order]
        style: Literal["percent", "number"] = "percent" if self.is_share else "number"
        level_name = msg("Noise level")
        line = Line("noise", np.r_[0, levels], np.r_[0, means])
        panel = Panel([line], Axis(level_name, percent=True), Axis(self.measure, percent=self.is_share))
        by_level = [Cells(level_name, levels, "percent"), Cells(self.measure, means, style)]
        shakiest = np.argsort(-self.changes.by_row.mean(axis=0), kind="stable")
        by_row = [self.names.cells(shakiest)] + [
            Cells(Message("±{level:percent}", {"level": level}), changes[shakiest], style)
            for level, changes in zip(levels, self.changes.by_row[order], strict=True)
        ]
        return [
            Remark("noise_heading", msg("Noise test"), heading=True),
            Remark("noise_procedure", self._procedure()),
            Chart.of("noise_chart", msg("Change against the noise level"), panel),
            TableBlock("noise_levels", msg("Change at each noise level"), by_level),
            TableBlock("noise_rows", msg("Change of each, the least stable first"), by_row, self.measure),
        ]

    def _procedure(self) -> Text:
        return sentences(
            msg("Each level was run {runs} times with uniform noise.", runs=self.noise.runs),
            msg("Categories and inputs with two values were left as they are."),
        )
