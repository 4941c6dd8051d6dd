"""What a model predicts over the plane of two numeric features."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from mmdesk.core import learning as core
from mmdesk.i18n import Text, msg
from mmdesk.methods.learning.study import Study
from mmdesk.report import Axis, Chart, Panel
from mmdesk.report.marks import Band, Contour, Mark, Points

_MOST_IN_LEGEND = 16
_MOST_OVER_CONTOURS = 500


def region_charts(
    study: Study, overlay: Callable[[core.Plane], Sequence[Mark]] = lambda plane: (), note: Text | None = None
) -> list[Chart]:
    """None unless there are exactly two features, both numeric and varying."""
    problem, data = study.problem, study.problem.data
    cells = data.features.cells
    if data.features.count != 2 or cells.shape[1] != 2 or data.features.is_categorical.any():
        return []
    if not data.features.varies().all():
        return []
    plane = core.predict_plane(study.model, data.features)
    marks: list[Mark] = []
    if problem.target.classes:
        title = msg("Decision regions")
        marks += [_region(plane, code) for code in np.unique(plane.values)]
        for code in range(data.class_count):
            name = problem.target.legend(code) if data.class_count <= _MOST_IN_LEGEND else None
            marks.append(Points(f"class_{code + 1}", *cells[data.target == code].T, label=name))
    else:
        title = msg("Predictions over the two features")
        marks.append(Contour("surface", plane.across, plane.up, plane.values, problem.target.name))
        marks.append(Points("rows", *cells[core.sample_rows(data, _MOST_OVER_CONTOURS)].T, tone="strong"))
    across = Axis(problem.features[0].name, low=plane.across[0], high=plane.across[-1])
    up = Axis(problem.features[1].name, low=plane.up[0], high=plane.up[-1])
    height = 9.5 + 0.5 * (data.class_count // 4 if data.class_count <= _MOST_IN_LEGEND else 0)
    return [Chart("regions", title, [Panel([*marks, *overlay(plane)], across, up)], height_cm=height, note=note)]


def _region(plane: core.Plane, code: int) -> Band:
    """A class's area as upright strips, parted by gaps."""
    steps = np.diff(np.pad(code == plane.values.T, [(0, 0), (1, 1)]).astype(np.int8), axis=1)
    (strips, starts), (_, ends) = np.nonzero(steps > 0), np.nonzero(steps < 0)
    across, up = _cell_edges(plane.across), _cell_edges(plane.up)
    x = np.column_stack([across[strips], across[strips + 1], np.full(len(strips), np.nan)])
    return Band(f"class_{code + 1}", x.ravel(), np.repeat(up[starts], 3), np.repeat(up[ends], 3))


def _cell_edges(centers: np.ndarray) -> np.ndarray:
    return np.r_[centers[0], (centers[1:] + centers[:-1]) / 2, centers[-1]]
