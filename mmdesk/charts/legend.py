"""Places the legend. By default it stands outside the axes, where it can hide no data."""

import math
from collections.abc import Sequence
from typing import Any

from mmdesk.charts import labels
from mmdesk.charts.pen import Pen
from mmdesk.report.marks import Pie

_HANDLE_EMS = 4.0


def add_legends(figure: Any, drawn: Sequence[tuple[Any, Pen]]) -> None:
    named = [(axes, pen) for axes, pen in drawn if pen.legend]
    if not named or named[0][1].edits.legend == "none":
        return
    first = named[0][1]
    entries = {name: handle for _, pen in named for name, handle in pen.legend.items()}
    place: str = first.edits.legend
    if place == "auto":
        place = "right" if any(isinstance(mark, Pie) for mark in first.panel.marks) else "top"
    if place not in ("top", "bottom", "right"):
        for axes, pen in named:
            _add_inside(axes, pen, place)
    elif _each_name_has_one_look(named):
        _add_outside(figure, entries, place, first)
    else:
        for axes, pen in named:
            _add_inside(axes, pen, "best")


def _each_name_has_one_look(named: Sequence[tuple[Any, Pen]]) -> bool:
    """False for charts that were combined into panels, where one color means a different thing in each."""
    return all(pen.slots is named[0][1].slots for _, pen in named)


def _add_inside(axes: Any, pen: Pen, place: str) -> None:
    names = [pen.words(name, pen.width * 0.45, 1) for name in pen.legend]
    frame = {"frameon": True, "framealpha": 0.85, "edgecolor": "none"}
    axes.legend(pen.legend.values(), names, loc=place, fontsize="small", ncols=math.ceil(len(names) / 8), **frame)


def _add_outside(figure: Any, entries: dict[str, Any], place: str, pen: Pen) -> None:
    width, height = figure.get_size_inches() * 72
    if place == "right":
        names = [pen.words(name, width * 0.3, 2 if len(entries) <= 6 else 1) for name in entries]
        columns = math.ceil(len(names) * 1.6 * pen.em / (height - pen.em))
        figure.legend(entries.values(), names, loc="outside right center", ncols=columns)
        return
    room = width * (0.75 if len(entries) <= 2 else 0.38)
    names = [pen.words(name, room, 1) for name in labels.told_apart(list(entries), room, pen.em)]
    columns = next(count for count in range(len(names), 0, -1) if count == 1 or _row_width(names, count, pen) <= width)
    columns = math.ceil(len(names) / math.ceil(len(names) / columns))
    side = "lower" if place == "bottom" or pen.edits.title_inside else "upper"
    figure.legend(entries.values(), names, loc=f"outside {side} center", ncols=columns, borderaxespad=0.2)


def _row_width(names: list[str], columns: int, pen: Pen) -> float:
    widths = sorted((labels.width(name, pen.em) for name in names), reverse=True)
    return sum(widths[:columns]) + columns * _HANDLE_EMS * pen.font_size
