"""A chart as a description: panels of marks on axes. `mmdesk.charts` draws it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from mmdesk.i18n import Text
from mmdesk.report.marks import Mark


@dataclass(frozen=True)
class Axis:
    label: Text = ""
    categories: Sequence[Text] | None = None
    """Names for the positions 0, 1, 2 and so on. Crowded ones are wrapped, then turned, then thinned."""
    low: float | None = None
    high: float | None = None
    log: bool = False
    whole: bool = False
    """Ticks only at whole numbers."""
    percent: bool = False
    reverse: bool = False
    hidden: bool = False
    scale: Sequence[tuple[float, str]] = ()
    """Places and their numbers, in small print inside the names, where each category spans a scale of its own."""


@dataclass(frozen=True)
class Panel:
    marks: Sequence[Mark]
    x: Axis = Axis()
    y: Axis = Axis()
    title: Text | None = None
    secondary: Axis = Axis()
    """The right-hand axis, used by marks with `secondary`; on three axes, the height."""
    horizontal: bool = False
    """Lays `x` down the left side, first category on top. For bars, ranges and boxes."""
    stacked: bool = False
    equal_scale: bool = False

    @property
    def shown_axes(self) -> tuple[Axis, Axis]:
        """The horizontal and the vertical one."""
        return (self.y, self.x) if self.horizontal else (self.x, self.y)


@dataclass(frozen=True)
class Chart:
    id: str
    title: Text
    panels: Sequence[Panel]
    columns: int | None = None
    """Panels in a row; None chooses."""
    share_x: bool = False
    share_y: bool = False
    independent: bool = False
    """The panels come from different charts, so each has its own colors and legend."""
    height_cm: float | None = None
    """None suits the height to the content."""
    note: Text | None = None

    @classmethod
    def of(cls, id: str, title: Text, panel: Panel, note: Text | None = None) -> Chart:
        return cls(id, title, [panel], note=note)
