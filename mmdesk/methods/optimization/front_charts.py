"""Pictures of a Pareto front. Objectives have a row each, in the user's signs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from mmdesk.core import optimization as core
from mmdesk.i18n import Text, msg
from mmdesk.methods.optimization.searches import GENERATION
from mmdesk.report import Axis, Chart, Panel
from mmdesk.report.marks import Line, Points, Points3D, Segments

FRONT = msg("Pareto front")
COMPROMISE = msg("Compromise")
IDEAL = msg("Ideal point")
PROGRESS = msg("The progress of the front")
_LIVE_POINTS = 25


def front_charts(
    names: Sequence[Text], objectives: np.ndarray, ideal: np.ndarray, scaled: np.ndarray, chosen: int
) -> list[Chart]:
    """A scatter in two or three dimensions. From three objectives on, there are parallel coordinates too."""
    parallel = [_parallel_coordinates(names, scaled, chosen)] if len(names) > 2 else []
    if len(names) > 3:
        return parallel
    # Seen along the line from the ideal to the nadir, the ideal would seem to lie within the front.
    is_rising = ideal[:2] < objectives[:2].max(axis=1)
    dots: Any = Points if len(names) == 2 else partial(Points3D, azimuth=-25 if is_rising[0] == is_rising[1] else -106)
    marks = [
        dots("front", *objectives, label=FRONT),
        dots("ideal", *ideal[:, None], shape="cross", tone="strong", label=IDEAL),
        dots("compromise", *objectives[:, [chosen]], shape="center", label=COMPROMISE),
    ]
    across, up, *height = map(Axis, names)
    return [Chart.of("front", FRONT, Panel(marks, across, up, secondary=height[0] if height else Axis())), *parallel]


def live_chart(names: Sequence[Text], signs: np.ndarray, checkpoints: core.Checkpoints) -> Chart | None:
    """The convergence so far, on the scale of the latest population, beside that population."""
    generations = list(checkpoints)[::-1][:: 1 + len(checkpoints) // _LIVE_POINTS][::-1]
    latest = checkpoints[generations[-1]]
    if not latest.size:
        return None
    members = Panel([Points("front", *(latest * signs[:, None])[:2])], Axis(names[0]), Axis(names[1]))
    curve = _convergence({generation: checkpoints[generation] for generation in generations}, latest)
    return Chart("progress", PROGRESS, [curve, members], columns=2)


def progress_chart(front: core.Front) -> Chart:
    note = msg(
        "The final front's hypervolume is {value}, with objectives scaled from 0 to 1 and the reference point at 1.1. "
        "A curve that has flattened has converged.",
        value=front.hypervolume(),
    )
    return Chart.of("progress", PROGRESS, _convergence(front.checkpoints, front.members.costs), note)


def _convergence(checkpoints: core.Checkpoints, front: np.ndarray) -> Panel:
    line = Line("hypervolume", list(checkpoints), core.hypervolumes(checkpoints.values(), front), markers=False)
    return Panel([line], Axis(GENERATION, whole=True), Axis(msg("Hypervolume")))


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
