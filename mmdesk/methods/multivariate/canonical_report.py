"""Canonical pairs as tables, equations and charts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from mmdesk.core import multivariate as core
from mmdesk.core import statistics
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import RowNames
from mmdesk.methods.multivariate import presenting
from mmdesk.methods.statistics.diagram_text import brief_names, diagram_figure, key_note
from mmdesk.methods.statistics.significance import VARIABLE, p_cells
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, TableBlock
from mmdesk.report.marks import Diagram, Edge, Node

PAIR = msg("Pair", "canonical")
MOST_DESCRIBED = 3
_MOST_PLOTTED = 9
_MOST_NODES = 8


@dataclass(frozen=True)
class Side:
    """One set of columns with its variates."""

    letter: str
    columns: list[str]
    variate: str
    other_variate: str
    found: core.Variates

    @property
    def names(self) -> list[str]:
        return presenting.numbered(self.variate, self.found.loadings.shape[1])

    def values(self) -> dict[str, Any]:
        found, others = self.found, presenting.numbered(self.other_variate, len(self.names))
        values = {
            "coefficients": presenting.nested(self.columns, self.names, found.coefficients),
            "raw_coefficients": presenting.nested(self.columns, self.names, found.raw_coefficients),
            "loadings": presenting.nested(self.columns, self.names, found.loadings),
            "cross_loadings": presenting.nested(self.columns, others, found.cross_loadings),
            "variance_explained": found.variance_explained,
            "redundancy": found.redundancy,
        }
        return {f"{self.letter}_{name}": value for name, value in values.items()}


def canonical_blocks(
    result: core.Canonical, sides: tuple[Side, Side], significant: int, names: RowNames
) -> list[Block]:
    shown = min(max(significant, 1), _MOST_PLOTTED)
    return [
        _tests_table(result, significant),
        _equations(sides, shown),
        *(_set_table(side) for side in sides),
        _redundancy_table(sides),
        _score_chart(names, result, shown),
        *(_structure_chart(result, sides, pair) for pair in range(min(shown, MOST_DESCRIBED))),
    ]


def _tests_table(result: core.Canonical, significant: int) -> TableBlock:
    tests = result.tests
    cells = [
        Cells(PAIR, np.arange(1, len(tests) + 1)),
        Cells("r", result.correlations),
        Cells("Wilks' Λ", [test.wilks_lambda for test in tests]),
        Cells("F", [test.statistic for test in tests]),
        Cells("df₁", [test.df[0] for test in tests]),
        Cells("df₂", [test.df[1] for test in tests]),
        p_cells([test.p_value for test in tests]),
        Cells("χ²", [test.chi_square for test in tests]),
        p_cells([test.chi_square_p_value for test in tests], "p (χ²)"),
    ]
    note = msg(
        "Each row tests that this correlation and all later ones are zero. "
        "Rao's F decides, as in SPSS; textbooks often give Bartlett's χ², on df₁."
    )
    note = sentences(note, msg("SPSS's eigenvalue is r²/(1 − r²)."))
    return TableBlock("tests", msg("Canonical correlations"), cells, note, strong_rows=list(range(significant)))


def _equations(sides: tuple[Side, Side], count: int) -> Formula:
    lines = [
        line
        for pair in range(count)
        for side in sides
        for line in presenting.symbol_lines(
            f"{side.variate}_{{{pair + 1}}}", side.found.coefficients[:, pair], side.letter
        )
    ]
    key = [presenting.symbols_note(side.letter, side.columns) for side in sides]
    return Formula("equations", msg("The canonical variates"), lines, note=msg("In z-scores: {key}.", key=key))


def _set_table(side: Side) -> TableBlock:
    found = side.found
    cells = [
        Cells(msg("Variate"), [name for name in side.names for _ in side.columns]),
        Cells(VARIABLE, side.columns * len(side.names)),
        Cells(msg("Standardized coefficient"), found.coefficients.T.ravel()),
        Cells(msg("Raw coefficient"), found.raw_coefficients.T.ravel()),
        Cells(msg("Loading", "canonical"), found.loadings.T.ravel()),
        Cells(msg("Cross loading"), found.cross_loadings.T.ravel()),
    ]
    note = msg("Other software may reverse the signs of both variates of a pair, which means nothing.")
    return TableBlock(
        f"set:{side.letter}", msg("Coefficients and loadings of {name}", name=side.letter.upper()), cells, note
    )


def _redundancy_table(sides: tuple[Side, Side]) -> TableBlock:
    cells = [Cells(PAIR, np.arange(1, len(sides[0].names) + 1))]
    for side in sides:
        for variate, shares in (
            (side.variate, side.found.variance_explained),
            (side.other_variate, side.found.redundancy),
        ):
            cells.append(
                Cells(msg("{name} by {variate}", name=side.letter.upper(), variate=variate), shares, "percent")
            )
    note = msg(
        "The share of a set's variance that a variate explains. By the other set's variate, it is the redundancy."
    )
    return TableBlock("redundancy", msg("Variance explained and redundancy"), cells, note)


def _score_chart(names: RowNames, result: core.Canonical, count: int) -> Chart:
    panels = [
        Panel(
            [presenting.row_points(names, result.x.scores[:, pair], result.y.scores[:, pair])],
            Axis(f"U{pair + 1}"),
            Axis(f"V{pair + 1}"),
            Message("r = {r}", {"r": result.correlations[pair]}),
        )
        for pair in range(count)
    ]
    return Chart("pairs", msg("The rows' scores on each pair"), panels)


def _structure_chart(result: core.Canonical, sides: tuple[Side, Side], pair: int) -> Chart:
    nodes = [
        Node(side.names[pair], x, 0.5, "circle", strong=True) for side, x in zip(sides, (-0.16, 0.16), strict=True)
    ]
    edges = [Edge(0, 1, f"{result.correlations[pair]:.2f}", arrow=False, strong=True)]
    key: list[Message] = []
    for hub, (side, x) in enumerate(zip(sides, (-1, 1), strict=True)):
        loadings = side.found.loadings[:, pair]
        shown = statistics.places_of_largest(np.abs(loadings), _MOST_NODES)
        names, own_key = brief_names(side.columns, shown, side.letter)
        key += own_key
        for place, loading in enumerate(loadings[shown].tolist()):
            is_salient = abs(loading) >= presenting.SALIENT
            edges.append(Edge(hub, len(nodes), diagram_figure(loading, 2), strong=is_salient, dashed=loading < 0))
            nodes.append(Node(names[place], x, 1 - (place + 0.5) / len(shown)))
    tallest = max(len(side.columns) for side in sides)
    note = sentences(
        msg("The numbers are the loadings and, in the middle, the canonical correlation. Dashes mark negative ones."),
        msg("Each set's {count} largest loadings are shown.", count=_MOST_NODES) if tallest > _MOST_NODES else None,
        key_note(key),
    )
    title = msg("Structure of pair {number}", number=pair + 1)
    height = 1.5 + 1.1 * min(tallest, _MOST_NODES)
    return Chart(
        f"structure:{pair + 1}", title, [Panel([Diagram("structure", nodes, edges)])], height_cm=height, note=note
    )
