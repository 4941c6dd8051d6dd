"""One output of a simulation: its values, its reading and its charts."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mmdesk.core import simulation as core
from mmdesk.core import statistics
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods.simulation.random_model import Output
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Remark, TableBlock
from mmdesk.report.marks import Band, Bars, Histogram, Line, Mark, Ranges, Rule

INPUT = msg("Input", "simulation")
_FEW_DRAWS = 10
_MOST_BARS = 15
_TIE = 0.95
_FIRST, _TOTAL = msg("First-order Sobol index"), msg("Total Sobol index")


@dataclass(frozen=True)
class Simulated:
    output: Output
    draws: np.ndarray
    """Without the undefined ones."""
    threshold: float | None
    input_names: list[str]
    effects: core.Sensitivity
    row: int
    """Its row in `effects`."""

    @property
    def name(self) -> str:
        return self.output.name

    @cached_property
    def summary(self) -> core.Outcome:
        return core.summarize_draws(self.draws)

    @property
    def has_heavy_tail(self) -> bool:
        return self.summary.has_heavy_tail and not self.output.is_condition

    @cached_property
    def exceeding(self) -> int | None:
        return None if self.threshold is None else int(np.sum(self.draws > self.threshold))

    @property
    def hits(self) -> int | None:
        """The draws in the event that the reading tells of: the condition itself, or passing the threshold."""
        return int(self.draws.sum()) if self.output.is_condition else self.exceeding

    @property
    def is_rare(self) -> bool:
        return self.hits is not None and min(self.hits, len(self.draws) - self.hits) < _FEW_DRAWS

    def values(self) -> dict[str, Any]:
        def by_input(numbers: np.ndarray) -> dict[str, Any]:
            return dict(zip(self.input_names, numbers.tolist(), strict=True))

        effects, row, n = self.effects, self.row, len(self.draws)
        has_sobol = not np.isnan(effects.sobol_total[row]).any()
        return {name: value for name, value in asdict(self.summary).items() if name != "has_heavy_tail"} | {
            "exceedance": None if self.exceeding is None else self.exceeding / n,
            "exceedance_ci": None if self.exceeding is None else core.wilson_interval(self.exceeding, n),
            "tornado": by_input(np.column_stack([effects.at_low[row], effects.at_high[row]])),
            "spearman": by_input(effects.spearman[row]),
            "sobol_first": by_input(effects.sobol_first[row]) if has_sobol else None,
            "sobol_total": by_input(effects.sobol_total[row]) if has_sobol else None,
        }

    def reading(self) -> Message:
        return sentences(self.findings(), self._driver())

    def findings(self) -> Message:
        return sentences(None if self.output.is_condition else self._center(), self._chance())

    def blocks(self, *, with_heading: bool) -> list[Block]:
        heading: list[Block] = [
            Remark(f"heading:{self.name}", msg("The output {name}", name=self.name), heading=True),
            Remark(f"reading:{self.name}", self.reading()),
        ]
        shape = [] if self.output.is_condition else [self._distribution_chart()]
        return [*(heading if with_heading else ()), *shape, self._running_mean_chart(), *self._sensitivity_blocks()]

    def _center(self) -> Message:
        summary = self.summary
        facts = {"name": self.name, "low": summary.quantiles[0.025], "high": summary.quantiles[0.975]}
        if summary.min == summary.max:
            return msg("“{name}” is {value} in every draw.", name=self.name, value=summary.min)
        if self.has_heavy_tail:
            return msg(
                "“{name}” has the median {median}, and 95% of its outcomes lie between {low} and {high}. "
                "Its mean is unreliable.",
                median=summary.quantiles[0.5],
                **facts,
            )
        return msg(
            "95% of the outcomes of “{name}” lie between {low} and {high}. "
            "Their mean is {mean}, which the simulation fixes to within ±{margin}.",
            mean=summary.mean,
            margin=summary.mean_interval[1] - summary.mean,
            **facts,
        )

    def _chance(self) -> Message | None:
        if (hits := self.hits) is None:
            return None
        n = len(self.draws)
        low, high = core.wilson_interval(hits, n)
        if self.output.is_condition:
            event, opposite = msg("“{name}” holds", name=self.name), msg("it does not hold")
        else:
            event = msg("{name} > {threshold:full}", name=self.name, threshold=self.threshold)
            opposite = msg("{name} ≤ {threshold:full}", name=self.name, threshold=self.threshold)
        if not self.is_rare:
            return msg(
                "P({event}) = {chance}, with a 95% interval of {low} to {high}; P({opposite}) = {rest}.",
                event=event,
                chance=hits / n,
                low=low,
                high=high,
                opposite=opposite,
                rest=1 - hits / n,
            )
        if 2 * hits > n:
            event, opposite, hits, low, high = opposite, event, n - hits, 1 - high, 1 - low
        return msg(
            "P({event}) lies between {low} and {high} (95% interval; seen in {hits} of {n} draws), "
            "and P({opposite}) is 1 minus that.",
            event=event,
            low=low,
            high=high,
            hits=hits,
            n=n,
            opposite=opposite,
        )

    def _driver(self) -> Message | None:
        total, ranks = self.effects.sobol_total[self.row], self.effects.spearman[self.row]
        if len(self.input_names) < 2 or np.isnan(ranks).all():
            return None
        if np.nan_to_num(total).any():
            name, index = self.input_names[total.argmax()], total.max()
            ties = [
                other
                for other, own in zip(self.input_names, total, strict=True)
                if own > _TIE * index and other != name
            ]
            return sentences(
                msg("The most influential input is “{name}” (total Sobol index {index}).", name=name, index=index),
                msg("About as influential: {names}.", names=listing(ties, 4)) if ties else None,
            )
        strongest = int(np.nanargmax(np.abs(ranks)))
        return msg(
            "“{name}” has the strongest rank correlation with it ({rho}), a measure that sees only monotone effects.",
            name=self.input_names[strongest],
            rho=ranks[strongest],
        )

    def _distribution_chart(self) -> Chart:
        # A few extreme draws would squeeze all the rest into one bin.
        tail = 0.01 if self.has_heavy_tail else 0.0005
        first, last = np.quantile(self.draws, [tail, 1 - tail], method="nearest")
        shown = self.draws[(self.draws >= first) & (self.draws <= last)]
        edges = statistics.bin_edges(shown)
        shares = np.linspace(tail, 1 - tail, 1_000)
        rule: list[Mark] = []
        if self.threshold is not None and first - (last - first) <= self.threshold <= last + (last - first):
            label = msg("Threshold {threshold:full}", threshold=self.threshold)
            rule = [Rule("threshold", "x", self.threshold, tone="strong", label=label)]
        bars = Histogram("draws", edges, np.histogram(shown, edges)[0] / len(self.draws))
        curve = Line("draws", np.quantile(self.draws, shares), shares, markers=False)
        panels = [
            Panel([bars, *rule], Axis(self.name), Axis(msg("Share of the draws"), percent=True)),
            Panel([curve, *rule], Axis(self.name), Axis(msg("Cumulative probability"), low=0, high=1)),
        ]
        note = msg("The outermost {share:percent} at each end is not drawn.", share=tail)
        title = msg("Distribution of {column}", column=self.name)
        return Chart(f"distribution:{self.name}", title, panels, note=note if len(shown) < len(self.draws) else None)

    def _running_mean_chart(self) -> Chart:
        counts, means, margins = core.running_mean(self.draws)
        marks = [
            Band("mean", counts, means - margins, means + margins, label=msg("95% confidence interval")),
            Line("mean", counts, means, markers=False, label=msg("Mean so far")),
        ]
        panel = Panel(marks, Axis(msg("Number of draws"), log=True), Axis(self.name))
        return Chart(
            f"running_mean:{self.name}", msg("How the mean of {name} settles", name=self.name), [panel], height_cm=6
        )

    def _sensitivity_blocks(self) -> list[Block]:
        effects, row = self.effects, self.row
        low, high = effects.at_low[row] - effects.baseline[row], effects.at_high[row] - effects.baseline[row]
        swings = np.nan_to_num(np.ptp([low, high, np.zeros(len(low))], axis=0))
        cells = [
            Cells(INPUT, self.input_names),
            Cells(msg("At its 5% quantile"), effects.at_low[row]),
            Cells(msg("At its 95% quantile"), effects.at_high[row]),
            Cells("Spearman ρ", effects.spearman[row]),
        ]
        blocks: list[Block] = [self._tornado(low, high, swings)] if swings.any() else []
        note = msg(
            "The first two figures are values of {name}, with the other inputs at their medians.", name=self.name
        )
        if not np.isnan(total := effects.sobol_total[row]).any():
            cells += [Cells(_FIRST, effects.sobol_first[row]), Cells(_TOTAL, total)]
            blocks += [self._sobol_chart()] if len(total) > 1 else []
        else:
            lack = msg(
                "Sobol indices need independent inputs, at most 30, and an output that varies and is always defined."
            )
            note = sentences(note, lack)
        return [*blocks, TableBlock(f"effects:{self.name}", msg("What drives {name}", name=self.name), cells, note)]

    def _tornado(self, low: np.ndarray, high: np.ndarray, swings: np.ndarray) -> Chart:
        order = np.argsort(-swings, kind="stable")[: min(_MOST_BARS, np.count_nonzero(swings))]
        marks = [
            Bars("low", low[order], label=msg("At its 5% quantile")),
            Bars("high", high[order], label=msg("At its 95% quantile")),
            Rule("baseline", "y", 0, tone="strong"),
        ]
        up = Axis(msg("Change in {name} from {value}", name=self.name, value=self.effects.baseline[self.row]))
        # Two bars on the same side would add up if they shared a line.
        shares_a_line = not np.any(np.sign(low[order]) * np.sign(high[order]) > 0)
        panel = Panel(marks, self._input_axis(order), up, horizontal=True, stacked=shares_a_line)
        note = msg("One input moves at a time, while the others stay at their medians.")
        return Chart.of(f"tornado:{self.name}", msg("Tornado chart of {name}", name=self.name), panel, note)

    def _sobol_chart(self) -> Chart:
        first, total = self.effects.sobol_first[self.row], self.effects.sobol_total[self.row]
        order = np.argsort(-total, kind="stable")[:_MOST_BARS]
        marks = [Bars("first", first[order].round(3), label=_FIRST), Bars("total", total[order].round(3), label=_TOTAL)]
        panel = Panel(marks, self._input_axis(order), Axis(msg("Share of the variance")), horizontal=True)
        return Chart.of(f"sobol:{self.name}", msg("Sobol indices of {name}", name=self.name), panel)

    def _input_axis(self, order: np.ndarray) -> Axis:
        return Axis(categories=[self.input_names[place] for place in order])


def family_chart(name: str, members: list[Simulated]) -> Chart:
    """All the members at a glance: for conditions their probabilities, and otherwise their medians and ranges."""
    across = Axis(categories=[each.name.removeprefix(name)[1:-1] for each in members])
    if members[0].output.is_condition:
        panel = Panel([Bars("chance", [each.summary.mean for each in members])], across, Axis(msg("Probability")))
        return Chart.of(f"family:{name}", msg("The chance of each member of {name}", name=name), panel)
    low, median, high = ([each.summary.quantiles[share] for each in members] for share in (0.025, 0.5, 0.975))
    marks: list[Mark] = [Ranges("range", low, median, high)]
    if len(members) > _MOST_BARS:
        places = np.arange(len(members))
        marks = [Band("range", places, low, high), Line("range", places, median, markers=False)]
    title = msg("The median and the 95% range of each member of {name}", name=name)
    return Chart.of(f"family:{name}", title, Panel(marks, across, Axis(name)))
