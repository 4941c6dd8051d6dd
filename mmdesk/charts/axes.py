"""Dresses the axes of a panel: labels, ranges, scales, ticks, grid."""

import math
from typing import Any

from matplotlib import dates, ticker

from mmdesk.charts import labels
from mmdesk.charts.pen import Pen
from mmdesk.report import Axis
from mmdesk.report.marks import Contour, HeatMap, Points

_DATE_FORMATS = {365.0: "%Y", 30.0: "%Y-%m", 1.0: "%Y-%m-%d", 1 / 1440: "%m-%d %H:%M", 1 / 86_400: "%H:%M:%S"}


def dress(axes: Any, pen: Pen) -> None:
    panel = pen.panel
    across, up = (panel.y, panel.x) if panel.horizontal else (panel.x, panel.y)
    is_field = any(isinstance(mark, HeatMap | Contour) for mark in panel.marks)
    left_margin = _dress_vertical(axes, pen.edits.vertical.applied_to(up), pen, downward=panel.horizontal or is_field)
    has_key = is_field or any(mark.secondary or getattr(mark, "colors", None) is not None for mark in panel.marks)
    room = pen.width - left_margin / pen.sharing_row - (5.5 if has_key else 1) * pen.em
    if pen.edits.legend == "right":
        room -= 0.28 * pen.width
    _dress_horizontal(axes, pen.edits.horizontal.applied_to(across), max(room, 3 * pen.em), pen)
    if panel.equal_scale:
        axes.set_aspect("equal", adjustable="box")
    if not is_field if pen.edits.grid is None else pen.edits.grid:
        is_scatter = all(isinstance(mark, Points) for mark in panel.marks)
        axes.grid(axis="both" if is_scatter else "x" if panel.horizontal else "y")


def dress_secondary(twin: Any, pen: Pen) -> None:
    twin.spines["right"].set_visible(True)
    _dress_vertical(twin, pen.panel.secondary, pen, downward=False)


def _dress_vertical(axes: Any, axis: Axis, pen: Pen, *, downward: bool) -> float:
    """Returns the width that its labels take."""
    axes.set_ylabel(pen.words(axis.label, pen.height - 4 * pen.em))
    if axis.hidden:
        axes.set_yticks([])
        return 2 * pen.em
    if axis.categories is None:
        _scale(axes.yaxis, axes.set_yscale, axis, bins=int(pen.height / (2.6 * pen.em)))
        _limit(axes.set_ylim, axes.yaxis, axis)
        return 4.5 * pen.em
    names = [pen.style.say(name) for name in axis.categories]
    is_heat_map = any(isinstance(mark, HeatMap) for mark in pen.panel.marks)
    length = pen.height * 0.65 if is_heat_map else pen.height - (5.5 if pen.legend or pen.panel.title else 4) * pen.em
    depth = pen.width * pen.sharing_row * (0.26 if is_heat_map or pen.sharing_row > 1 else 0.36)
    ticks = labels.ticks_beside(names, max(length, pen.em), depth, pen.em)
    axes.set_yticks(ticks.positions, map(labels.literal, ticks.texts))
    ends = (-0.5, max(len(names), 1) - 0.5)
    axes.set_ylim(ends[::-1] if downward else ends)
    return max((labels.width(text, pen.em) for text in ticks.texts), default=0) + (2.5 if axis.label else 1) * pen.em


def _dress_horizontal(axes: Any, axis: Axis, room: float, pen: Pen) -> None:
    axes.set_xlabel(pen.words(axis.label, room))
    if axis.hidden:
        axes.set_xticks([])
    elif axis.categories is not None:
        names = [pen.style.say(name) for name in axis.categories]
        ticks = labels.ticks_along(names, room, min(pen.height * 0.3, 10 * pen.em), pen.em)
        turned = {"rotation": ticks.rotation, "ha": "right", "va": "center", "rotation_mode": "anchor"}
        axes.set_xticks(ticks.positions, map(labels.literal, ticks.texts), **(turned if ticks.rotation else {}))
        axes.tick_params(axis="x", pad=5 if ticks.rotation else 3.5)
        axes.set_xlim(-0.5, max(len(names), 1) - 0.5)
    elif isinstance(axes.xaxis.get_major_locator(), dates.DateLocator):
        _date_ticks(axes, most=max(2, int(room / (6.5 * pen.em))))
        _limit(axes.set_xlim, axes.xaxis, axis)
    else:
        first, last = axes.get_xlim()
        decimals = 0 if axis.whole or last - first >= 10 else 2 - math.floor(math.log10(abs(last - first)))
        digits = max(len(f"{end:.{decimals}f}") for end in (first, last)) + 3 * axis.percent
        _scale(axes.xaxis, axes.set_xscale, axis, bins=int(room / ((min(digits, 10) * 0.52 + 1.0) * pen.em)))
        _limit(axes.set_xlim, axes.xaxis, axis)


def _scale(line: Any, set_scale: Any, axis: Axis, bins: int) -> None:
    if axis.log and line.get_data_interval()[1] > 0:
        set_scale("log")
        return
    line.set_major_locator(
        ticker.MaxNLocator(min(max(bins, 2), 10), steps=[1, 2, 5, 10], integer=axis.whole, min_n_ticks=1)
    )
    if axis.percent:
        line.set_major_formatter(ticker.FuncFormatter(lambda share, _: f"{share * 100:g}%".replace("-", "−")))


def _limit(set_limits: Any, line: Any, axis: Axis) -> None:
    low, high = (None if end is None or (axis.log and end <= 0) else end for end in (axis.low, axis.high))
    now = sorted(line.get_view_interval())
    if (low, high) != (None, None) and (now[0] if low is None else low) < (now[1] if high is None else high):
        set_limits(low, high)
    if axis.reverse:
        line.set_inverted(True)


def _date_ticks(axes: Any, most: int) -> None:
    first, last = axes.get_xlim()
    days = (last - first) / most
    locator: Any
    if days > 183:
        locator, unit = dates.YearLocator(int(days / 365) + 1), 365.0
    elif days > 15:
        step = next(months for months in (1, 2, 3, 6, 12) if months * 30.5 >= days)
        locator, unit = dates.MonthLocator(range(1, 13, step)), 30.0
    elif days > 0.5:
        locator, unit = ticker.MultipleLocator(int(days) + 1), 1.0
    else:
        steps = (1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200)
        seconds = next(step for step in steps if step >= days * 86_400)
        locator, unit = ticker.MultipleLocator(seconds / 86_400), 1 / 1440 if seconds >= 60 else 1 / 86_400
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(dates.DateFormatter(_DATE_FORMATS[unit]))
