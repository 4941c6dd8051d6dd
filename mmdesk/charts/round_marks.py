"""Radar charts and pies."""

from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from mmdesk.charts import labels
from mmdesk.charts.axes import room_of, set_range
from mmdesk.charts.pen import Pen
from mmdesk.i18n import format_percent
from mmdesk.report.marks import Pie, Radar


def draw_radar(axes: Any, mark: Radar, pen: Pen) -> None:
    look = pen.look(mark)
    angles = np.linspace(0, 2 * np.pi, len(mark.values) + 1)
    values = np.append(mark.values, mark.values[0])
    (line,) = axes.plot(angles, values, color=look.color, linestyle=look.dashes, marker=look.marker, markersize=3)
    axes.fill(angles, values, color=look.color, alpha=0.06)
    for angle, value in zip(angles[:-1], mark.values, strict=True) if pen.edits.value_labels else ():
        beside = {"xytext": (0, 3), "textcoords": "offset points", "ha": "center", "size": "x-small"}
        axes.annotate(pen.number(value), (angle, value), color=look.color, **beside)
    pen.enter(mark, line)


def frame_radar(axes: Any, pen: Pen) -> None:
    names = pen.panel.x.categories or ()
    angles = np.linspace(0, 2 * np.pi, len(names), endpoint=False)
    axes.set_theta_offset(np.pi / 2)
    axes.set_theta_direction(-1)
    rooms = pen.width * np.where((np.abs(np.sin(angles)) < 0.1) & (len(names) <= 8), 0.5, 0.22)
    lines = 2 if len(names) <= 10 else 1
    axes.set_xticks(angles, [pen.words(name, room, lines) for name, room in zip(names, rooms, strict=True)])
    for label, angle in zip(axes.get_xticklabels(), angles, strict=True):
        label.set_horizontalalignment("center" if abs(np.sin(angle)) < 0.1 else "left" if angle < np.pi else "right")
    set_range(axes.set_ylim, axes.yaxis, pen.panel.y)
    if pen.edits.grid is False:
        axes.yaxis.grid(visible=False)
    axes.set_rlabel_position(180 / len(names))
    axes.yaxis.set_major_locator(
        MaxNLocator(5 if min(pen.width, pen.height) > 24 * pen.em else 3, steps=[1, 2, 5, 10], prune="lower")
    )
    axes.tick_params(axis="x", pad=3)
    axes.tick_params(axis="y", labelsize="x-small", labelcolor="#555555")
    for label in axes.get_yticklabels():
        label.set(horizontalalignment="right", verticalalignment="top")  # Inside its ring, and so off the rim.
    axes.spines["polar"].set_color("#b0b0b0")


def fit_radar(axes: Any, pen: Pen) -> None:
    """Matplotlib's layout leaves a circle as large as its height allows, whatever stands beside it."""
    room = room_of(axes, pen)
    for _ in range(3):
        axes.apply_aspect()
        words = Bbox.union([text.get_window_extent() for text in axes.get_xticklabels()])
        excess = max(room.x0 - words.x0, words.x1 - room.x1)
        if excess <= 0:
            break
        share = max(0.7, 1 - 2.2 * excess / axes.bbox.width)
        axes.set_position(axes.get_position().expanded(share, share))


def draw_pie(axes: Any, mark: Pie, pen: Pen) -> None:
    shares = np.asarray(mark.values, dtype=float) / np.sum(mark.values)
    ring = {"width": 0.42 if mark.donut else 1}
    wedges = axes.pie(shares, startangle=90, counterclock=False, wedgeprops=ring)[0]
    said = pen.names(pen.panel.x.categories or ())
    names = labels.told_apart(said, max((0.6 if len(said) <= 6 else 0.3) * pen.width - 4 * pen.em, 8 * pen.em), pen.em)
    for place, (wedge, name, share) in enumerate(zip(wedges, names, shares, strict=True)):
        look = pen.look_of_slot(place)
        wedge.set(**pen.area_paint(mark.slice_colors.get(place, look.color), look.hatch, rim=0.8))
        pen.legend[name if pen.shares_legend else f"{name} ({format_percent(share)})"] = wedge
        if (
            share >= (0.04 if min(pen.width, pen.height) > 16 * pen.em else 0.06)
            and pen.edits.value_labels is not False
        ):
            middle = np.radians((wedge.theta1 + wedge.theta2) / 2)
            side = "left" if np.cos(middle) > 0.2 else "right" if np.cos(middle) < -0.2 else "center"
            axes.text(1.1 * np.cos(middle), 1.1 * np.sin(middle), format_percent(share), ha=side, va="center")
