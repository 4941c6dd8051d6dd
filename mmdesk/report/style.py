"""How reports look: the project's settings, and the user's edits to one chart."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from mmdesk.i18n import DEFAULT_DECIMALS, Language, Text, render
from mmdesk.report.chart import Axis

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
        return replace(axis, **{name: value for name, value in vars(self).items() if value is not None})


@dataclass(frozen=True)
class SeriesEdits:
    name: str | None = None
    color: str | None = None


@dataclass(frozen=True)
class ChartEdits:
    """None leaves a thing as the method and the theme made it."""

    title: str | None = None
    title_inside: bool = False
    """Papers put the title in a caption, so by default it is not drawn."""
    horizontal: AxisEdits = AxisEdits()
    vertical: AxisEdits = AxisEdits()
    series: Mapping[str, SeriesEdits] = field(default_factory=dict)
    legend: Legend = "auto"
    grid: bool | None = None
    value_labels: bool | None = None
    font: Literal["serif", "sans"] | None = None
    font_size: float | None = None
    width_cm: float | None = None
    height_cm: float | None = None
