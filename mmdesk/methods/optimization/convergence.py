"""The chart of how a search improves."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mmdesk.core import optimization as core
from mmdesk.i18n import Message, msg
from mmdesk.methods.optimization.model_report import goal_name
from mmdesk.report import Axis, Chart, Panel
from mmdesk.report.marks import Line, Mark

CONVERGENCE = msg("Convergence: the best feasible value so far")
BEST_SO_FAR = msg("Best so far")


def convergence_chart(
    problem: core.Problem, histories: Sequence[Sequence[float]], step: Message, last: Message
) -> Chart:
    """The last history stands out, under the name `last`."""
    curves = [problem.signs[0] * np.array(history) for history in histories]
    others = msg("Other runs")
    marks: list[Mark] = [
        Line("other_runs", np.arange(len(curve)), curve, markers=False, dashed=False, tone="muted", label=others)
        for curve in curves[:-1]
    ]
    marks.append(Line("best_run", np.arange(len(curves[-1])), curves[-1], markers=False, dashed=False, label=last))
    height = objective_axis(problem, np.concatenate(curves))
    return Chart.of("convergence", CONVERGENCE, Panel(marks, Axis(step, whole=True), height))


def objective_axis(problem: core.Problem, values: np.ndarray) -> Axis:
    """Logarithmic where the values fall through many powers of ten."""
    finite = values[np.isfinite(values)]
    is_steep = len(finite) > 0 and finite.min() > 0 and finite.max() / 1e3 > finite.min()
    return Axis(goal_name(problem.model.goals[0]), log=bool(is_steep))
