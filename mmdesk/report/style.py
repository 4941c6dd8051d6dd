"""How reports look: the project's settings, and the user's edits to one chart."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from mmdesk.i18n import DEFAULT_DECIMALS, Language, Text, render
from mmdesk.report.chart import Axis, Panel
from mmdesk.report.marks import Mark, Pie

ThemeName = Literal["paper", "gray", "slides"]
Legend = Literal["auto", "top", "bottom", "right", "upper left", "upper right", "lower left", "lower right", "none"]
FULL_WIDTH_CM = 15.0
HALF_WIDTH_CM = 7.5


@dataclass(frozen=True)
class Style:
    language: Language = "en"
    decimals: int = DEFAULT_DECIMALS
    theme: ThemeName = "paper"

    def say(self, text: Text) -> str:
        return render(text, self.language, self.decimals)


@dataclass(frozen=True)
class AxisEdits:
    label: str | None = None
    low: float | None = None
    high: float | None = None
    log: bool | None = None

    def applied_to(self, axis: Axis) -> Axis:
        changes: dict[str, Any] = vars(self) if axis.categories is None else {"label": self.label}
        return replace(axis, **{name: value for name, value in changes.items() if value is not None})


@dataclass(frozen=True)
class SeriesEdits:
    name: str | None = None
    color: str | None = None


def slice_id(pie: Pie, place: int, panel: Panel) -> str:
    """Each slice of a pie is edited as a series of its own."""
    return f"{pie.id}/{render((panel.x.categories or ())[place], 'en')}"


@dataclass(frozen=True)
class ChartEdits:
    """None leaves a thing as the method and the theme made it."""

    title: str | None = None
    title_inside: bool = False
    """Papers put the title in a caption, so by default it is not drawn."""
    horizontal: AxisEdits = AxisEdits()
    vertical: AxisEdits = AxisEdits()
    secondary: AxisEdits = AxisEdits()
    """The right-hand axis, or the height of three axes."""
    panel_titles: Mapping[str, str] = field(default_factory=dict)
    """By the panel's place, from "0"."""
    series: Mapping[str, SeriesEdits] = field(default_factory=dict)
    legend: Legend = "auto"
    grid: bool | None = None
    value_labels: bool | None = None
    font: Literal["serif", "sans"] | None = None
    font_size: float | None = None
    width_cm: float | None = None
    height_cm: float | None = None
    columns: int | None = None
    """Panels in a row."""

    def applied_to(self, panel: Panel) -> Panel:
        """The panel with the user's axes, and the user's names and colors of its series."""
        along, value = (self.vertical, self.horizontal) if panel.horizontal else (self.horizontal, self.vertical)
        marks = [self._edited(mark, panel) for mark in panel.marks]
        x = along.applied_to(panel.x)
        for pie in (mark for mark in panel.marks if isinstance(mark, Pie)):
            slices = zip(self._slices(pie, panel), x.categories or (), strict=True)
            x = replace(x, categories=[edits.name or name for edits, name in slices])
        secondary = self.secondary.applied_to(panel.secondary)
        return replace(panel, marks=marks, x=x, y=value.applied_to(panel.y), secondary=secondary)

    def _edited(self, mark: Mark, panel: Panel) -> Mark:
        if isinstance(mark, Pie):
            slices = enumerate(self._slices(mark, panel))
            chosen = {place: edits.color for place, edits in slices if edits.color}
            return replace(mark, slice_colors={**mark.slice_colors, **chosen})
        edits = self.series.get(mark.id)
        if edits is None:
            return mark
        # A series may be drawn by several marks, of which only the named one stands in the legend.
        has_named_twin = any(other.id == mark.id and other.label is not None for other in panel.marks)
        first = next(
            other for other in panel.marks if other.id == mark.id and (other.label is not None or not has_named_twin)
        )
        label = (edits.name if mark is first else None) or mark.label
        is_own_tone = mark.tone == first.tone
        return replace(mark, label=label, color=(edits.color if is_own_tone else None) or mark.color)

    def _slices(self, pie: Pie, panel: Panel) -> list[SeriesEdits]:
        return [self.series.get(slice_id(pie, place, panel), SeriesEdits()) for place in range(len(pie.values))]
