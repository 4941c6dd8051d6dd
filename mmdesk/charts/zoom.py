"""What each panel shows after a box was dragged over a chart."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mmdesk.report import Axis, Chart, Panel
from mmdesk.report.marks import Pie, Points3D, Radar, Surface

Limits = tuple[float, float]
Pixel = tuple[float, float]
_FINEST_SHARE = 1e-9
"""Of the numbers on an axis. In a narrower range its ticks would all read the same."""


@dataclass(frozen=True)
class View:
    across: Limits
    up: Limits
    secondary: Limits | None = None

    def applied_to(self, panel: Panel) -> Panel:
        x, y = (self.up, self.across) if panel.horizontal else (self.across, self.up)
        secondary = _within(panel.secondary, self.secondary) if self.secondary else panel.secondary
        return replace(panel, x=_within(panel.x, x), y=_within(panel.y, y), secondary=secondary)


Zoom = Mapping[int, View]
"""By the panel's place."""


def can_zoom(panel: Panel) -> bool:
    return not any(isinstance(mark, Pie | Radar | Surface | Points3D) for mark in panel.marks)


def zoom_into(chart: Chart, figure: Any, start: Pixel, end: Pixel) -> Zoom | None:
    """None if the box starts on no panel that can be zoomed. The figure's own limits are changed on the way."""
    panels = {place: layers for place, layers in _layers_by_panel(figure).items() if can_zoom(chart.panels[place])}
    under = next((place for place, layers in panels.items() if layers[0].bbox.contains(*start)), None)
    if under is None:
        return None
    frame = panels[under][0].bbox
    corners = np.clip([start, end], frame.min, frame.max)
    boxes = [axes.transData.inverted().transform(corners) for axes in panels[under]]
    if any(np.any(np.ptp(box, axis=0) <= _FINEST_SHARE * np.abs(box).max(axis=0)) for box in boxes):
        return None
    across, up = chart.panels[under].shown_axes
    for axes, box in zip(panels[under], boxes, strict=True):
        axes.set_xbound(_whole_categories(across, *sorted(box[:, 0])))
        axes.set_ybound(_whole_categories(up, *sorted(box[:, 1])))
    return {
        place: View(axes.get_xlim(), axes.get_ylim(), twins[0].get_ylim() if twins else None)
        for place, (axes, *twins) in panels.items()
    }


def impose(figure: Any, zoom: Zoom) -> None:
    """Diagrams and hidden axes take no range from their panel, and words are not cut at its edge."""
    for place, (axes, *_) in _layers_by_panel(figure).items():
        if view := zoom.get(place):
            axes.set(xlim=view.across, ylim=view.up)
            for text in axes.texts:
                text.set_clip_on(True)


def _layers_by_panel(figure: Any) -> dict[int, list[Any]]:
    """Each panel's axes, and after them those of its right-hand scale. Color keys have no cell in the grid."""
    panels: dict[int, list[Any]] = {}
    for axes in figure.axes:
        if cell := axes.get_subplotspec():
            panels.setdefault(cell.num1, []).append(axes)
    return panels


def _whole_categories(axis: Axis, low: float, high: float) -> Limits:
    if axis.categories is None:
        return low, high
    first, last = np.clip(np.round([low, high]), 0, len(axis.categories) - 1)
    return first - 0.5, last + 0.5


def _within(axis: Axis, limits: Limits) -> Axis:
    return replace(axis, low=min(limits), high=max(limits))
