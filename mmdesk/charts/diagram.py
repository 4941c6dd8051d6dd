"""Nodes and edges."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.bezier import BezierSegment
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from mmdesk.charts import labels
from mmdesk.charts.palette import INK, MUTED
from mmdesk.charts.pen import Pen
from mmdesk.report.marks import Diagram, Edge, Node

_LOOP_REACH = 30.0
_PLACES_ALONG = (0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74)


@dataclass(frozen=True)
class _Drawing:
    """The nodes as they stand on the page."""

    places: np.ndarray
    reaches: np.ndarray
    texts: list[Any]
    layer_axis: int | None


class _Arrow(FancyArrowPatch):
    """It lies under the nodes and so is drawn first, but it needs their frames to know where it ends."""

    ends: tuple[Any, Any]

    def draw(self, renderer: Any) -> None:
        for text in self.ends:
            text.update_bbox_position_size(renderer)
        super().draw(renderer)


def draw_diagram(axes: Any, mark: Diagram, pen: Pen) -> Iterator[None]:
    texts = [pen.style.say(node.text) for node in mark.nodes]
    margin = _LOOP_REACH if any(edge.source == edge.target for edge in mark.edges) else 0
    size, places, texts = _fit(np.array([(node.x, node.y) for node in mark.nodes], dtype=float), texts, margin, pen)
    # Data units are points, so that arrows and loops can be sized against the text.
    axes.set(xlim=(0, pen.width), ylim=(0, pen.height))
    axes.set_axis_off()
    color = pen.look(mark).color
    nodes = []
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
        nodes.append(written)
        yield
    reaches = [_reach(node, text, size * pen.em / pen.font_size) for node, text in zip(mark.nodes, texts, strict=True)]
    drawing = _Drawing(places, np.array(reaches), nodes, _layer_axis(mark, places))
    pen.named_places += zip(places, reaches, strict=True)
    plain = []
    for edge in mark.edges:
        look: dict[str, Any] = {
            "color": color if edge.strong else MUTED,
            "linewidth": 0.8 * edge.width * (2 if edge.strong else 1),
            "linestyle": "--" if edge.dashed else "-",
        }
        route = _route(edge, drawing)
        if _is_plain(edge, mark):
            plain.append((np.array([places[edge.source], *route, places[edge.target]]), look))
        else:
            _draw_arrow(axes, edge, route, drawing, look)
        if edge.text is not None:
            _name_edge(axes, pen.words(edge.text, 10 * pen.em), route, 0.9 * size, pen)
        yield
    if plain:
        # One collection under the nodes draws far sooner than lines that are each cut at two frames.
        looks = {f"{name}s": [look[name] for _, look in plain] for name in ("color", "linewidth", "linestyle")}
        axes.add_collection(LineCollection([points for points, _ in plain], zorder=0, **looks), autolim=False)


def _fit(spots: np.ndarray, texts: list[str], margin: float, pen: Pen) -> tuple[float, np.ndarray, list[str]]:
    """The largest font and the widest wrapping at which no two nodes touch."""
    span = np.ptp(spots, axis=0)
    unit = np.where(span > 0, (spots - spots.min(axis=0)) / np.where(span > 0, span, 1), 0.5)
    area = np.array([pen.width, pen.height])
    for size in np.arange(0.95 * pen.font_size, min(labels.SMALLEST_LEGIBLE, pen.font_size / 2), -0.75):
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


def _is_plain(edge: Edge, mark: Diagram) -> bool:
    has_frames = "none" not in (mark.nodes[edge.source].shape, mark.nodes[edge.target].shape)
    return has_frames and not (edge.arrow or edge.both_ways or edge.bend or edge.source == edge.target)


def _layer_axis(mark: Diagram, places: np.ndarray) -> int | None:
    """0 where boxes stand in columns and 1 where in rows, with plain edges only from each to the next."""
    if any(node.shape != "box" for node in mark.nodes) or not all(_is_plain(edge, mark) for edge in mark.edges):
        return None
    for axis in (1, 0):
        layer = np.unique(places[:, axis].round(3), return_inverse=True)[1]
        if all(abs(layer[edge.source] - layer[edge.target]) == 1 for edge in mark.edges):
            return axis
    return None


def _route(edge: Edge, drawing: _Drawing) -> np.ndarray:
    """The control points of the edge as a Bézier curve."""
    start, end = drawing.places[[edge.source, edge.target]]
    run = end - start
    if edge.source == edge.target:
        return _loop(start, start - drawing.places.mean(axis=0), drawing.reaches[edge.source])
    if drawing.layer_axis is not None:  # From side to facing side, so that it passes behind no neighbor.
        onward = np.sign(run) * np.eye(2)[drawing.layer_axis]
        return np.array([start + onward * drawing.reaches[edge.source], end - onward * drawing.reaches[edge.target]])
    return np.array([start, (start + end) / 2 + edge.bend * np.array([run[1], -run[0]]), end])


def _draw_arrow(axes: Any, edge: Edge, route: np.ndarray, drawing: _Drawing, look: dict[str, Any]) -> None:
    course: dict[str, Any] = {
        "posA": tuple(route[0]),
        "posB": tuple(route[-1]),
        "patchA": drawing.texts[edge.source].get_bbox_patch(),
        "patchB": drawing.texts[edge.target].get_bbox_patch(),
        "connectionstyle": f"arc3,rad={edge.bend}",
    }
    if edge.source == edge.target:
        course = {"path": Path(route, [Path.MOVETO, *[Path.CURVE4] * 3])}
    head = "<|-|>" if edge.both_ways else "-|>" if edge.arrow else "-"
    arrow = _Arrow(**course, arrowstyle=head, mutation_scale=8, shrinkA=0, shrinkB=0, zorder=0, **look)
    arrow.ends = drawing.texts[edge.source], drawing.texts[edge.target]
    arrow.set_in_layout(False)
    axes.add_artist(arrow)


def _name_edge(axes: Any, text: str, route: np.ndarray, size: float, pen: Pen) -> None:
    """In the middle, or as near to it as is free of nodes and other names."""
    em = size * pen.em / pen.font_size
    half = np.array([labels.width(text, em), (text.count("\n") + 1) * 1.1 * em]) / 2 + 1
    others, halves = np.array(pen.named_places).transpose(1, 0, 2)
    spots = BezierSegment(route)(np.array(_PLACES_ALONG))
    overlaps = (halves + half - np.abs(spots[:, None] - others)).clip(0).prod(axis=2).sum(axis=1)
    spot = spots[overlaps.argmin()]
    pen.named_places.append((spot, half))
    backing = {"facecolor": "white", "linewidth": 0, "pad": 0.8}
    axes.text(*spot, text, ha="center", va="center", size=size, color=INK, bbox=backing, in_layout=False)
