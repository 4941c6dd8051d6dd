"""Dresses the axes of a panel: labels, ranges, scales, ticks, grid."""

import math
from collections.abc import Callable, Generator, Iterator
from typing import Any

from matplotlib import dates, ticker
from matplotlib.transforms import Bbox

from mmdesk.charts import labels
from mmdesk.charts.pen import Pen
from mmdesk.report import Axis
from mmdesk.report.marks import Contour, HeatMap, Points

_TICKS_AT_ONCE = 5
_FIRST_MONDAY = 4
"""In days since 1970."""
_DATE_FORMATS = {365.0: "%Y", 30.0: "%Y-%m", 1.0: "%Y-%m-%d", 1 / 1440: "%m-%d %H:%M", 1 / 86_400: "%H:%M:%S"}


class _PlainNumbers(ticker.ScalarFormatter):
    """Only the common factor is set as mathematics, which is many times slower to measure than text."""

    def get_offset(self) -> str:
        power = super().get_offset().removeprefix("1e").replace("−", "-")
        return rf"$\times\mathdefault{{10^{{{power}}}}}$" if power else ""


def dress(axes: Any, pen: Pen) -> Iterator[None]:
    panel = pen.panel
    across, up = panel.shown_axes
    is_field = any(isinstance(mark, HeatMap | Contour) for mark in panel.marks)
    yield from _dress_vertical(axes, up, pen, downward=panel.horizontal or is_field)
    has_key = is_field or any(mark.secondary or getattr(mark, "colors", None) is not None for mark in panel.marks)
    left_margin = (
        max((labels.width(tick.get_text(), pen.em) for tick in axes.get_yticklabels()), default=0)
        if up.categories
        else 2 * pen.em
    )
    room = pen.width - (left_margin + 2.5 * pen.em) / pen.sharing_row - (5.5 if has_key else 1) * pen.em
    if pen.edits.legend == "right":
        room -= 0.28 * pen.width
    yield from _dress_horizontal(axes, across, max(room, 3 * pen.em), pen)
    _number_within_categories(axes.xaxis, across, pen)
    _number_within_categories(axes.yaxis, up, pen)
    if across.hidden and up.hidden:
        axes.spines[:].set_visible(False)
    if panel.equal_scale:
        axes.set_aspect("equal", adjustable="box")
    if not is_field if pen.edits.grid is None else pen.edits.grid:
        is_scatter = all(isinstance(mark, Points) for mark in panel.marks)
        axes.grid(axis="both" if is_scatter else "x" if panel.horizontal else "y")


def dress_secondary(twin: Any, pen: Pen) -> Iterator[None]:
    twin.spines["right"].set_visible(True)
    yield from _dress_vertical(twin, pen.panel.secondary, pen, downward=False)


def is_crowded(axes: Any, pen: Pen) -> bool:
    """Whether its words are so many or so long that the estimates of `dress` should be checked by measuring."""
    across, up = pen.panel.shown_axes
    ticks = [*(axes.get_xticklabels() if across.categories else ()), *(axes.get_yticklabels() if up.categories else ())]
    was_squeezed = any(tick.get_rotation() or "\n" in tick.get_text() or "…" in tick.get_text() for tick in ticks)
    is_dense = len(up.categories or ()) * 1.5 * pen.em > pen.height or len(across.categories or ()) > 12
    return was_squeezed or is_dense or labels.width(axes.get_ylabel(), pen.em) > 0.6 * pen.height


def fit_words(axes: Any, pen: Pen) -> Generator[None, None, bool]:
    """Fits labels and category names again, to the size that the layout really gave the axes. True if any changed."""
    before = _words_on(axes)
    across, up = pen.panel.shown_axes
    width, height = axes.bbox.size * 72 / axes.figure.dpi
    if axes.get_ylabel():
        axes.set_ylabel(pen.words(up.label, height + pen.em))
    if axes.get_xlabel():
        axes.set_xlabel(pen.words(across.label, width - pen.em / 2))
    if up.categories is not None and not up.hidden:
        yield from _name_rows(axes, up, height, pen)
    if across.categories is not None and not across.hidden:
        yield from _name_columns(axes, across, width, pen)
        _number_within_categories(axes.xaxis, across, pen)
    return _words_on(axes) != before


def room_of(axes: Any, pen: Pen) -> Bbox:
    """The panel's share of the figure's width, at the height that the layout gave its axes. In pixels."""
    figure, cell = axes.figure, axes.get_subplotspec()
    place = axes.get_position(original=True).transformed(figure.transFigure)
    beside = [legend.get_window_extent().x0 for legend in figure.legends if pen.edits.legend == "right"]
    width = min([figure.bbox.width, *beside]) / cell.get_gridspec().ncols
    room = Bbox.from_bounds(cell.colspan.start * width, place.y0, width, place.height)
    return room.padded(-0.3 * pen.em * figure.dpi / 72, 0)


def finish_ticks(axes: Any) -> Iterator[None]:
    """Has a common factor written as a power of ten, and makes the many small ticks of a log scale."""
    for line in (axes.xaxis, axes.yaxis, *([axes.zaxis] if axes.name == "3d" else [])):
        if type(line.get_major_formatter()) is ticker.ScalarFormatter:
            line.set_major_formatter(_PlainNumbers())
        if line.get_scale() == "log":
            yield from _make_ticks(line.get_minor_ticks, len(line.get_minorticklocs()))


def _words_on(axes: Any) -> list[tuple[str, float]]:
    texts = (axes.xaxis.label, axes.yaxis.label, *axes.get_xticklabels(), *axes.get_yticklabels())
    return [(text.get_text(), text.get_rotation()) for text in texts]


def _dress_vertical(axes: Any, axis: Axis, pen: Pen, *, downward: bool) -> Iterator[None]:
    axes.set_ylabel(pen.words(axis.label, pen.height - 4 * pen.em))
    if axis.hidden:
        axes.set_yticks([])
    elif axis.categories is None:
        _scale(axes.yaxis, axes.set_yscale, axis, bins=int(pen.height / (2.6 * pen.em)))
        set_range(axes.set_ylim, axes.yaxis, axis)
    else:
        length = pen.height - (5.5 if pen.legend or pen.panel.title else 4) * pen.em
        yield from _name_rows(axes, axis, length, pen)
        ends = (-0.5, max(len(axis.categories), 1) - 0.5)
        axes.set_ylim(ends[::-1] if downward else ends)


def _dress_horizontal(axes: Any, axis: Axis, room: float, pen: Pen) -> Iterator[None]:
    axes.set_xlabel(pen.words(axis.label, room))
    if axis.hidden:
        axes.set_xticks([])
    elif axis.categories is not None:
        yield from _name_columns(axes, axis, room, pen)
        axes.set_xlim(-0.5, max(len(axis.categories), 1) - 0.5)
    elif isinstance(axes.xaxis.get_major_formatter(), dates.AutoDateFormatter | dates.DateFormatter):
        set_range(axes.set_xlim, axes.xaxis, axis)
        _date_ticks(axes, most=max(2, int(room / (6.5 * pen.em))))
    else:
        first, last = _ends(axis, *axes.get_xlim())
        decimals = 0 if axis.whole or last - first >= 10 else 2 - math.floor(math.log10(abs(last - first)))
        digits = max(len(f"{end:.{decimals}f}") for end in (first, last)) + 3 * axis.percent
        _scale(axes.xaxis, axes.set_xscale, axis, bins=int(room / ((min(digits, 10) * 0.52 + 1.0) * pen.em)))
        set_range(axes.set_xlim, axes.xaxis, axis)


def _name_rows(axes: Any, axis: Axis, length: float, pen: Pen) -> Iterator[None]:
    is_heat_map = any(isinstance(mark, HeatMap) for mark in pen.panel.marks)
    depth = pen.width * pen.sharing_row * (0.26 if is_heat_map or pen.sharing_row > 1 else 0.36)
    first, names = _names_in_range(axis, pen)
    ticks = labels.ticks_beside(names, max(length, pen.em), depth, pen.em, pen.font_size)
    yield from _set_ticks(axes.yaxis, ticks, first, linespacing=labels.LINE_SPACING)


def _name_columns(axes: Any, axis: Axis, length: float, pen: Pen) -> Iterator[None]:
    first, names = _names_in_range(axis, pen)
    ticks = labels.ticks_along(names, length, min(pen.height * 0.3, 10 * pen.em), pen.em)
    across, up = ("right", "center") if ticks.rotation else ("center", "top")
    look = {"rotation": ticks.rotation, "ha": across, "va": up, "rotation_mode": "anchor"}
    axes.tick_params(axis="x", pad=5 if ticks.rotation else 3.5)
    yield from _set_ticks(axes.xaxis, ticks, first, linespacing=labels.LINE_SPACING, **look)


def _names_in_range(axis: Axis, pen: Pen) -> tuple[int, list[str]]:
    """The place of the first, and the names."""
    categories = axis.categories or ()
    low, high = _ends(axis, 0, len(categories) - 1)
    first = max(0, math.ceil(low))
    return first, pen.names(categories[first : max(0, math.floor(high) + 1)])


def _set_ticks(line: Any, ticks: labels.Ticks, first: int, **look: Any) -> Iterator[None]:
    yield from _make_ticks(line.get_major_ticks, len(ticks.positions))
    line.set_ticks([first + position for position in ticks.positions], map(labels.literal, ticks.texts), **look)
    yield


def _make_ticks(get_ticks: Callable[[int], Any], count: int) -> Iterator[None]:
    """An axis makes all the ticks that it lacks when it is first asked for them, at a millisecond each."""
    for made in range(_TICKS_AT_ONCE, count, _TICKS_AT_ONCE):
        yield
        get_ticks(made)


def _number_within_categories(line: Any, axis: Axis, pen: Pen) -> None:
    if not axis.scale:
        return
    places, numbers = zip(*axis.scale, strict=True)
    widest = 0.75 * max(labels.width(number, pen.em) for number in numbers)
    is_across = line.axis_name == "x"
    is_turned = is_across and 1.6 * widest * len(numbers) > 0.7 * pen.width
    line.remove_overlapping_locs = False
    line.set_ticks(places, numbers, minor=True, fontsize=0.75 * pen.font_size, rotation=90 * is_turned)
    line.set_tick_params(which="minor", length=2, pad=1.5)
    line.set_tick_params(which="major", pad=7 + (0.75 * pen.em if is_across and not is_turned else widest))


def _scale(line: Any, set_scale: Any, axis: Axis, bins: int) -> None:
    if axis.log and line.get_data_interval()[1] > 0:
        set_scale("log")
        low, high = _ends(axis, max(line.get_minpos(), 1e-300), line.get_data_interval()[1])
        if high < 1_000 * low:  # Too short for powers of ten to say much.
            line.set_major_locator(
                ticker.MaxNLocator(max(bins - 2, 2), steps=[1, 2, 5, 10])
                if high < 5 * low
                else ticker.LogLocator(subs=(1, 2, 5) if bins > 7 else (1, 3))
            )
            line.set_major_formatter(_PlainNumbers() if high < 5 * low else ticker.FormatStrFormatter("%.8g"))
            line.set_minor_formatter(ticker.NullFormatter())
        elif high > 10_000 * low:
            line.set_minor_locator(ticker.NullLocator())
        return
    line.set_major_locator(
        ticker.MaxNLocator(min(max(bins, 2), 10), steps=[1, 2, 5, 10], integer=axis.whole, min_n_ticks=1)
    )
    if axis.percent:
        line.set_major_formatter(ticker.FuncFormatter(lambda share, _: f"{share * 100:g}%".replace("-", "−")))


def _chosen_ends(axis: Axis, least: float, greatest: float) -> tuple[float | None, float | None]:
    """None for an end that is left open, or that cannot be drawn."""
    low, high = (None if end is None or (axis.log and end <= 0) else end for end in (axis.low, axis.high))
    is_in_order = (least if low is None else low) < (greatest if high is None else high)
    return (low, high) if is_in_order else (None, None)


def _ends(axis: Axis, least: float, greatest: float) -> tuple[float, float]:
    low, high = _chosen_ends(axis, least, greatest)
    return least if low is None else low, greatest if high is None else high


def set_range(set_limits: Any, line: Any, axis: Axis) -> None:
    low, high = _chosen_ends(axis, *sorted(line.get_view_interval()))
    if (low, high) != (None, None):
        set_limits(low, high)
    if axis.reverse:
        line.set_inverted(True)


def _date_ticks(axes: Any, most: int) -> None:
    first, last = sorted(axes.get_xlim())
    days = (last - first) / most
    locator: Any
    if days > 183:
        locator, unit = dates.YearLocator(int(days / 365) + 1), 365.0
    elif days > 15:
        step = next(months for months in (1, 2, 3, 6, 12) if months * 30.5 >= days)
        locator, unit = dates.MonthLocator(range(1, 13, step)), 30.0
    elif days > 0.5:
        step = next(step for step in (1, 2, 3, 5, 7, 14, 21) if step > days)
        locator, unit = ticker.MultipleLocator(step, offset=_FIRST_MONDAY), 1.0
    else:
        steps = (1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200)
        seconds = next(step for step in steps if step >= days * 86_400)
        locator, unit = ticker.MultipleLocator(seconds / 86_400), 1 / 1440 if seconds >= 60 else 1 / 86_400
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(dates.DateFormatter(_DATE_FORMATS[unit]))
