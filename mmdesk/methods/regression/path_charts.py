"""The pictures of a path analysis."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from mmdesk.core import regression as core
from mmdesk.core import statistics
from mmdesk.i18n import msg, sentences
from mmdesk.methods.regression.design import Design
from mmdesk.methods.statistics.diagram_text import brief_names, diagram_figure, key_note, symbol_meaning
from mmdesk.methods.statistics.significance import STARS_NOTE, stars
from mmdesk.report import Axis, Chart, Panel
from mmdesk.report.marks import Bars, Diagram, Edge, Node, Rule
from mmdesk.report.printing import display_width

DIRECT = msg("Direct effect", "path analysis")
INDIRECT = msg("Total indirect effect")
_MOST_DRAWN = 8
_WIDEST_TARGET = 20
_MOST_CORRELATIONS_DRAWN = 10


def path_diagram(design: Design, paths: core.Paths, p_values: np.ndarray, residual_path: float) -> Chart:
    drawn = statistics.places_of_largest(np.abs(paths.direct), _MOST_DRAWN)
    count = len(drawn)
    middle = -(count - 1) / 2
    # The arcs pass close by the names, the more so the more there are.
    names, key = brief_names(design.names, drawn, "x", widest=16 if count <= 4 else 8)
    nodes = [Node(name, 0, -place) for place, name in enumerate(names)]
    if display_width(target := design.study.target) > _WIDEST_TARGET:
        target, key = "y", [*key, symbol_meaning("y", target)]
    nodes += [Node(target, 1, middle, strong=True), Node("e", 1, max(middle + 1, 0), "circle")]
    if count > 1:
        nodes.append(Node("", -max(0.6, count / 8), middle, "none"))  # Leaves room for the arcs.
    edges = [Edge(count + 1, count, diagram_figure(residual_path, 3))]
    for place, index in enumerate(drawn):
        effect = paths.direct[index]
        text = diagram_figure(effect, 3) + stars(p_values[index])
        edges.append(Edge(place, count, text, width=0.35 + 1.2 * min(abs(effect), 1), strong=True, dashed=effect < 0))
    among = paths.among_features[np.ix_(drawn, drawn)]
    pairs = sorted(combinations(range(count), 2), key=lambda pair: -abs(among[pair]))
    for first, last in pairs[:_MOST_CORRELATIONS_DRAWN]:
        r = among[first, last]
        bend = 0.5 if last - first == 1 else 0.9
        edges.append(Edge(first, last, diagram_figure(r, 3), bend=bend, dashed=r < 0, both_ways=True))
    note = sentences(
        msg(
            "Straight arrows are direct effects, curved ones are correlations, and e is the residual. Dashed is "
            "negative."
        ),
        msg("Only the {count} largest direct effects are drawn.", count=count) if count < len(design.terms) else None,
        msg("Only the {count} strongest correlations are drawn.", count=_MOST_CORRELATIONS_DRAWN)
        if len(pairs) > _MOST_CORRELATIONS_DRAWN
        else None,
        key_note(key),
        STARS_NOTE,
    )
    panel = Panel([Diagram("paths", nodes, edges)])
    return Chart("diagram", msg("Path diagram"), [panel], height_cm=max(7.0, 2.5 + 1.6 * count), note=note)


def effect_bars(names: list[str], paths: core.Paths) -> Chart:
    marks = [
        Bars("direct", paths.direct, label=DIRECT),
        Bars("indirect", paths.total_indirect, label=INDIRECT),
        Rule("zero", "y", 0, tone="muted"),
    ]
    panel = Panel(marks, Axis(categories=names), Axis(msg("Path coefficient")), horizontal=True, stacked=True)
    return Chart.of("effects", msg("Direct and indirect effects"), panel)
