"""Pictures of a Pareto front. Objectives have a row each, in the user's signs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mmdesk.core import optimization as core
from mmdesk.i18n import Text, msg
from mmdesk.methods.optimization.search_report import GENERATION
from mmdesk.report import Axis, Chart, Panel
from mmdesk.report.marks import Line, Points, Segments

FRONT = msg("Pareto front")
COMPROMISE = msg("Compromise")
IDEAL = msg("Ideal point")


def front_charts(
    names: Sequence[Text], objectives: np.ndarray, ideal: np.ndarray, scaled: np.ndarray, chosen: int
) -> list[Chart]:
    """Two objectives are the axes and a third is the color. From three on, there are parallel coordinates too."""
    shading: dict[str, Any] = {"colors": objectives[2], "color_label": names[2]} if len(names) == 3 else {}
    x, y = objectives[:2]
    marks = [
        Points("front", x, y, label=None if shading else FRONT, **shading),
        Points("ideal", ideal[:1], ideal[1:2], shape="cross", tone="strong", label=IDEAL),
        Points("compromise", x[[chosen]], y[[chosen]], shape="center", label=COMPROMISE),
    ]
    scatter = [Chart.of("front", FRONT, Panel(marks, Axis(names[0]), Axis(names[1])))] if len(names) < 4 else []
    return scatter + ([_parallel_coordinates(names, scaled, chosen)] if len(names) > 2 else [])


def live_chart(names: Sequence[Text], objectives: np.ndarray) -> Chart:
    panel = Panel([Points("front", objectives[0], objectives[1])], Axis(names[0]), Axis(names[1]))
    return Chart.of("population", msg("The feasible members of the population"), panel)


def progress_chart(front: core.Front) -> Chart:
    volumes = [front.hypervolume(costs) for costs in front.checkpoints.values()]
    line = Line("hypervolume", list(front.checkpoints), volumes, markers=False)
    panel = Panel([line], Axis(GENERATION, whole=True), Axis(msg("Hypervolume")))
    note = msg(
        "The final front's hypervolume is {value}, with objectives scaled from 0 to 1 and the reference point at 1.1. "
        "A curve that has flattened has converged.",
        value=front.hypervolume(),
    )
    return Chart.of("progress", msg("The progress of the front"), panel, note)


def _parallel_coordinates(names: Sequence[Text], scaled: np.ndarray, chosen: int) -> Chart:
    places = np.arange(len(names))
    paths = np.stack([np.broadcast_to(places, scaled.T.shape), scaled.T], axis=2)
    marks = [
        Segments("front", paths, tone="muted", label=FRONT),
        Line("compromise", places, scaled[:, chosen], dashed=False, label=COMPROMISE),
        Line("ideal", places, np.zeros(len(names)), markers=False, dashed=True, tone="strong", label=IDEAL),
    ]
    panel = Panel(marks, Axis(categories=names), Axis(msg("Scaled objective (0 best, 1 worst)")))
    return Chart.of(
        "parallel", msg("The Pareto front in parallel coordinates"), panel, msg("Each line is one point of the front.")
    )
