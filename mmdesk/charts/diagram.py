"""Nodes and edges."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from mmdesk.charts import labels
from mmdesk.charts.palette import INK, MUTED
from mmdesk.charts.pen import Pen
from mmdesk.report.marks import Diagram, Edge, Node

_SMALLEST_LEGIBLE = 5.0
_LOOP_REACH = 30.0


def draw_diagram(axes: Any, mark: Diagram, pen: Pen) -> None:
    texts = [pen.style.say(node.text) for node in mark.nodes]
    margin = _LOOP_REACH if any(edge.source == edge.target for edge in mark.edges) else 0
    size, places, texts = _fit(np.array([(node.x, node.y) for node in mark.nodes], dtype=float), texts, margin, pen)
    # Data units are points, so that arrows and loops can be sized against the text.
    axes.set(xlim=(0, pen.width), ylim=(0, pen.height))
    axes.set_axis_off()
    color = pen.look(mark).color
    frames = []
    for node, place, text in zip(mark.nodes, places, texts, strict=True):
        tint = 1 - (1 - np.array(to_rgb(color))) * (0.35 if node.strong else 0.08)
        shape = "circle,pad=0.3" if node.shape == "circle" else "round,pad=0.3"
        frame = {
            "boxstyle": shape,
            "facecolor": tint,
            "edgecolor": color,
            "linewidth": 0.8,
            "visible": node.shape != "none",
        }
        written = axes.text(*place, labels.literal(text), ha="center", va="center", size=size, bbox=frame, zorder=1)
        written.set_in_layout(False)
        frames.append(written.get_bbox_patch())
    reaches = [_reach(node, text, size * pen.em / pen.font_size) for node, text in zip(mark.nodes, texts, strict=True)]
    for edge in mark.edges:
        _draw_edge(axes, edge, places, frames, reaches, color if edge.strong else MUTED, size, pen)


def _fit(spots: np.ndarray, texts: list[str], margin: float, pen: Pen) -> tuple[float, np.ndarray, list[str]]:
    """The largest font and the widest wrapping at which no two nodes touch."""
    span = np.ptp(spots, axis=0)
    unit = np.where(span > 0, (spots - spots.min(axis=0)) / np.where(span > 0, span, 1), 0.5)
    area = np.array([pen.width, pen.height])
    for size in np.arange(0.95 * pen.font_size, min(_SMALLEST_LEGIBLE, pen.font_size / 2), -0.75):
        em = size * pen.em / pen.font_size
        for room in (18, 12, 8, 6, 4.1):
            wrapped = ["\n".join(labels.wrap(line, room * em, em) for line in text.split("\n")) for text in texts]
            extents = np.array([(labels.width(text, em), (text.count("\n") + 1) * 1.25 * em) for text in wrapped]) + em
            inset = extents.max(axis=0) / 2 + margin + 2
            places = inset + unit * (area - 2 * inset)
            touching = np.abs(places[:, None] - places) < (extents[:, None] + extents) / 2
            if touching.all(axis=2).sum() == len(texts):
                return size, places, wrapped
    return size, places, wrapped


def _reach(node: Node, text: str, em: float) -> np.ndarray:
    """Half the width and height of a node's frame."""
    halves = np.array([labels.width(text, em), (text.count("\n") + 1) * 1.1 * em]) / 2 + 0.35 * em
    return np.full(2, halves.max()) if node.shape == "circle" else halves


def _loop(center: np.ndarray, outward: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """The four points of a curve that leaves a node on its outer side and comes back."""
    angles = (np.arctan2(outward[1], outward[0]) if outward.any() else np.pi / 2) + np.array([0.5, 0.7, -0.7, -0.5])
    rays = np.c_[np.cos(angles), np.sin(angles)]
    rim = reach * rays / np.linalg.norm(rays, 2 if reach[0] == reach[1] else np.inf, axis=1, keepdims=True)
    return center + rim + rays * np.array([[0], [1.4], [1.4], [0]]) * _LOOP_REACH


def _draw_edge(
    axes: Any, edge: Edge, places: np.ndarray, frames: list[Any], reaches: list[Any], color: str, size: float, pen: Pen
) -> None:
    start, end = places[edge.source], places[edge.target]
    run = end - start
    middle = (start + end) / 2 + edge.bend / 2 * np.array([run[1], -run[0]])
    route: dict[str, Any] = {
        "posA": tuple(start),
        "posB": tuple(end),
        "patchA": frames[edge.source],
        "patchB": frames[edge.target],
        "connectionstyle": f"arc3,rad={edge.bend}",
    }
    if edge.source == edge.target:
        loop = _loop(start, start - places.mean(axis=0), reaches[edge.source])
        route, middle = {"path": Path(loop, [Path.MOVETO, *[Path.CURVE4] * 3])}, np.array([1, 3, 3, 1]) @ loop / 8
    arrow = FancyArrowPatch(
        **route,
        arrowstyle="<|-|>" if edge.both_ways else "-|>" if edge.arrow else "-",
        mutation_scale=8,
        color=color,
        linewidth=0.8 * edge.width * (2 if edge.strong else 1),
        linestyle="--" if edge.dashed else "-",
        shrinkA=0,
        shrinkB=0,
        zorder=2,
    )
    arrow.set_in_layout(False)
    axes.add_artist(arrow)
    if edge.text is not None:
        backing = {"facecolor": "white", "linewidth": 0, "pad": 0.8}
        text = pen.words(edge.text, 10 * pen.em)
        axes.text(*middle, text, ha="center", va="center", size=0.9 * size, color=INK, bbox=backing, in_layout=False)
