"""The reading, tables and charts of a Markov chain."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mmdesk.core import forecast as core
from mmdesk.i18n import Message, format_number, listing, msg, sentences
from mmdesk.methods.forecast.chain import Chain
from mmdesk.methods.forecast.holdout import NAIVE, holdout_title
from mmdesk.methods.forecast.prediction import ACTUAL, FORECAST
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, TableBlock
from mmdesk.report.marks import Diagram, Edge, HeatMap, Line, Mark, Node, Rule
from mmdesk.report.printing import display_width

STATE = msg("State", "chain")
_PROBABILITY = msg("Probability")
_FROM = msg("From state")
_MOST_ARROWS = 25
_MOST_LINES = 8
_FORMULA = Formula(
    "model",
    msg("Equation of the model"),
    [r"\pi_h = \pi_0 P^h", r"\pi P = \pi, \quad \sum_i \pi_i = 1"],
    note=msg("The first line gives the probabilities h steps ahead, and the second a stationary distribution."),
)
_ESTIMATION = Formula(
    "estimation",
    msg("Estimate and test of dependence"),
    [r"p_{ij} = \frac{n_{ij}}{\sum_k n_{ik}}", r"G = 2 \sum_i \sum_j n_{ij} \ln \frac{n_{ij}}{e_{ij}}"],
    note=msg("n counts the moves from i to j, and e is the count expected if the present state did not matter."),
)


@dataclass(frozen=True)
class StateHoldout:
    n: int
    accuracy: float
    naive_accuracy: float
    form: Mapping[str, np.ndarray | None]

    def reading(self) -> Message:
        return msg(
            "With the last {count} {count:state|states} held out, it got {accuracy:percent} right "
            "(repeating the state before: {naive:percent}).",
            count=self.n,
            accuracy=self.accuracy,
            naive=self.naive_accuracy,
        )

    def table(self) -> TableBlock:
        columns = [
            Cells(msg("Method"), [msg("This model"), NAIVE]),
            Cells(msg("States predicted correctly"), [self.accuracy, self.naive_accuracy], "percent"),
        ]
        cuts = self.form["cuts"]
        note = None if cuts is None else msg("It used cuts at {cuts}.", cuts=cuts.tolist())
        return TableBlock("holdout_errors", holdout_title(self.n), columns, note)


@dataclass(frozen=True)
class Evidence:
    """What only a chain estimated from data has."""

    counts: np.ndarray
    dependence: core.GTest
    order: core.GTest
    holdout: StateHoldout | None


@dataclass(frozen=True)
class MarkovReport:
    chain: Chain
    initial: np.ndarray
    steps: np.ndarray
    n_step: np.ndarray
    forecast: np.ndarray | None
    future: core.LongRun
    evidence: Evidence | None
    alpha: float

    def reading(self) -> Message:
        states, series, first = self.chain.states, self.chain.series, core.most_likely(self.steps)[0]
        time = series.when(series.future_labels(1)[0]) if series else msg("the next step")
        likeliest = msg(
            "The most likely state for {time} is “{state}” ({chance:percent}).",
            time=time,
            state=states[first],
            chance=self.steps[0, first],
        )
        expected = None if self.forecast is None else msg("The expected value is {value}.", value=self.forecast[0])
        holdout = self.evidence.holdout if self.evidence else None
        return sentences(likeliest, expected, holdout.reading() if holdout else None, self._long_run_sentence())

    def _long_run_sentence(self) -> Message:
        shares = self.future.shares
        largest = [
            msg("“{state}” ({share:percent})", state=self.chain.states[place], share=shares[place])
            for place in np.argsort(-shares.round(12), kind="stable")
            if shares[place] > 0
        ]
        if self.future.absorption:
            return msg("The chain ends, for good, in {states}.", states=listing(largest, most=4))
        return msg("The long-run shares are {states}.", states=listing(largest, most=4))

    def step_cells(self) -> list[Cells]:
        series, horizon = self.chain.series, len(self.steps)
        return [
            Cells(series.time_name, series.future_labels(horizon), "full")
            if series
            else Cells(msg("Steps ahead"), np.arange(1, horizon + 1)),
            *self._by_state(self.steps),
            Cells(msg("Most likely state"), [self.chain.states[place] for place in core.most_likely(self.steps)]),
            *([] if self.forecast is None else [Cells(FORECAST, self.forecast)]),
        ]

    def blocks(self) -> list[Block]:
        chain, evidence = self.chain, self.evidence
        axes = Axis(msg("To state"), chain.states), Axis(_FROM, chain.states)
        title = msg("Transition matrix")
        return [
            *([] if chain.cuts is None else self._definitions(chain.cuts)),
            TableBlock("steps", msg("Probabilities by step"), self.step_cells()),
            self._step_chart(),
            self._diagram(),
            *([self._matrix_table("counts", msg("Counts of transitions"), evidence.counts)] if evidence else []),
            self._matrix_table("transitions", title, chain.p),
            Chart.of(
                "transition_map", title, Panel([HeatMap("transitions", chain.p, _PROBABILITY, limits=(0, 1))], *axes)
            ),
            self._matrix_table(
                "n_step", msg("Transition matrix over {count} steps", count=len(self.steps)), self.n_step
            ),
            *self._long_run_tables(),
            *(self._evidence_tables(evidence) if evidence else []),
            *([_ESTIMATION] if evidence else []),
            _FORMULA,
        ]

    def _by_state(self, matrix: np.ndarray) -> list[Cells]:
        return [Cells(state, column) for state, column in zip(self.chain.states, matrix.T, strict=True)]

    def _matrix_table(self, id: str, title: Message, matrix: np.ndarray) -> TableBlock:
        return TableBlock(id, title, [Cells(_FROM, self.chain.states), *self._by_state(matrix)])

    def _definitions(self, cuts: np.ndarray) -> list[Block]:
        series = self.chain.series
        assert series is not None and self.chain.path is not None
        columns = [
            Cells(STATE, self.chain.states),
            Cells(msg("At least"), np.r_[np.nan, cuts]),
            Cells(msg("Below", "amount"), np.r_[cuts, np.nan]),
            Cells(msg("Count"), np.bincount(self.chain.path)),
            Cells(msg("Mean"), self.chain.state_means()),
        ]
        marks: list[Mark] = [Line("actual", series.x, series.values, label=ACTUAL)]
        if self.forecast is not None:
            marks.append(Line("forecast", series.future_x(len(self.forecast)), self.forecast, label=FORECAST))
        marks += [Rule("cuts", "y", cut, tone="muted") for cut in cuts]
        return [
            Chart.of("series", msg("The series and its cut points"), Panel(marks, series.time_axis, Axis(series.name))),
            TableBlock("states", msg("Definition of the states"), columns),
        ]

    def _step_chart(self) -> Chart:
        history, states = np.vstack([self.initial, self.steps]), self.chain.states
        shown = np.sort(np.argsort(-history.mean(axis=0), kind="stable")[:_MOST_LINES])
        lines = [
            Line(f"state:{states[each]}", np.arange(len(history)), history[:, each], label=states[each])
            for each in shown
        ]
        panel = Panel(lines, Axis(msg("Steps ahead"), whole=True), Axis(_PROBABILITY))
        note = msg("The {count} likeliest states are shown.", count=len(shown)) if len(shown) < len(states) else None
        return Chart.of("step_chart", msg("Probabilities by step"), panel, note)

    def _diagram(self) -> Chart:
        p, states = self.chain.p, self.chain.states
        angles = 2 * np.pi * np.arange(len(p)) / len(p) - (np.pi / 2 if len(p) == 2 else 0)
        shape: Literal["circle", "box"] = "circle" if max(map(display_width, states)) <= 6 else "box"
        nodes = [
            Node(state, round(np.sin(angle), 9), round(np.cos(angle), 9), shape)
            for state, angle in zip(states, angles, strict=True)
        ]
        likeliest = np.argsort(-p, axis=None, kind="stable")[: min(_MOST_ARROWS, np.count_nonzero(p))]
        edges = [
            Edge(int(i), int(j), _arrow_text(p[i, j]), bend=0.16, width=0.7 + 1.5 * p[i, j])
            for i, j in zip(*np.unravel_index(likeliest, p.shape), strict=True)
        ]
        note = (
            msg("The {count} likeliest moves are shown.", count=len(edges))
            if len(edges) < np.count_nonzero(p)
            else None
        )
        height = 4.5 if len(p) == 2 else 9.0 if len(p) <= 4 else 13.0
        return Chart(
            "diagram", msg("State diagram"), [Panel([Diagram("states", nodes, edges)])], height_cm=height, note=note
        )

    def _long_run_tables(self) -> list[TableBlock]:
        future, states = self.future, self.chain.states
        columns = [
            Cells(STATE, states),
            Cells(msg("Starting share"), self.initial),
            Cells(msg("Long-run share"), future.shares),
        ]
        note = (
            msg("This is the stationary distribution, the same from any start.")
            if len(future.closed_classes) == 1
            else msg("These shares hold for this start only.")
        )
        tables = [TableBlock("long_run", msg("The long run"), columns, note)]
        if absorption := future.absorption:
            ends = [states[members[0]] for members in future.closed_classes]
            columns = [
                Cells(_FROM, [states[place] for place in absorption.transient]),
                *(
                    Cells(msg("Ends in {state}", state=end), chances)
                    for end, chances in zip(ends, absorption.probabilities.T, strict=True)
                ),
                Cells(msg("Expected steps"), absorption.expected_steps),
            ]
            tables.append(TableBlock("absorption", msg("Absorption"), columns))
        return tables

    def _evidence_tables(self, evidence: Evidence) -> list[TableBlock]:
        tests = (evidence.dependence, evidence.order)
        findings = [
            (msg("The present state matters"), msg("No sign that the present state matters")),
            (msg("The state before matters too"), msg("No sign that the state before matters")),
        ]
        verdicts = [
            msg("Too few kinds of move to test") if test.p_value is None else pair[test.p_value >= self.alpha]
            for test, pair in zip(tests, findings, strict=True)
        ]
        columns = [
            Cells(msg("Test of"), [msg("Dependence"), msg("First order")]),
            Cells("G", [test.statistic for test in tests]),
            Cells("df", [test.df for test in tests]),
            Cells("p", [test.p_value for test in tests], "p"),
            Cells(msg("Conclusion"), verdicts),
        ]
        note = msg("A chain suits the data when the first p is small and the second is not.")
        table = TableBlock("tests", msg("Tests of the Markov property"), columns, note)
        return [table, evidence.holdout.table()] if evidence.holdout else [table]


def _arrow_text(probability: float) -> str:
    if 0.999 < probability < 1:
        return "> 0.999"
    return "< 0.001" if probability < 0.001 else format_number(probability, 3, trim=True)
