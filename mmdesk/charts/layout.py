"""Gives each panel the room that its words leave, in short steps."""

from collections.abc import Generator, Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.transforms import Bbox

from mmdesk.charts import round_marks, space_marks
from mmdesk.charts.axes import fit_words, is_crowded
from mmdesk.charts.painting import measure_words
from mmdesk.charts.pen import Pen


def lay_out(figure: Any, drawn: list[tuple[Any, Pen]]) -> Iterator[None]:
    """Fitting one axis's words changes the room of the other's, so it may take two rounds."""
    flat = [(axes, pen) for axes, pen in drawn if axes.name == "rectilinear" and axes.axison]
    rounds = 2 if any(is_crowded(axes, pen) for axes, pen in flat) else 0
    yield from _arrange(figure)
    for _ in range(rounds):
        changes = []
        for axes, pen in flat:
            changes.append((yield from fit_words(axes, pen)))
        if not any(changes):
            break
        yield from _arrange(figure)
    for axes, pen in drawn:
        if axes.name == "3d":
            yield from space_marks.fit_space(axes, pen)
        elif axes.name == "polar":
            round_marks.fit_radar(axes, pen)
        yield


def _arrange(figure: Any) -> Iterator[None]:
    """Matplotlib measures every axes twice in one call. They are measured here instead, one to a step."""
    renderer = figure.canvas.get_renderer()
    for part in (*figure.axes, *figure.legends):
        yield from measure_words(part, renderer)
    for _ in range(2):
        for axes in figure.axes:
            extent = yield from _extent_of(axes, renderer)
            axes.get_tightbbox = partial(_with_overhang, axes, extent.extents - _place_of(axes))
        figure.get_layout_engine().execute(figure)
        for axes in figure.axes:
            del axes.get_tightbbox
        yield


def _extent_of(axes: Any, renderer: Any) -> Generator[None, None, Bbox]:
    """As `get_tightbbox` gives it, with a pause after each thing that may stick out."""
    boxes = [axes.get_tightbbox(renderer, bbox_extra_artists=[], for_layout_only=True)]
    yield
    for artist in axes.get_default_bbox_extra_artists():
        box = artist.get_tightbbox(renderer)
        if box is not None and np.isfinite(box.extents).all() and box.size.any():
            boxes.append(box)
        yield
    return Bbox.union(boxes)


def _with_overhang(axes: Any, overhang: np.ndarray, *_: Any, **__: Any) -> Bbox:
    return Bbox.from_extents(_place_of(axes) + overhang)


def _place_of(axes: Any) -> np.ndarray:
    return axes.get_position(original=True).transformed(axes.figure.transFigure).extents
