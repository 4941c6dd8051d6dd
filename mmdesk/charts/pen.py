"""What the drawing of any mark needs: its colors, the room it has, and the user's edits."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from matplotlib.colors import to_rgb

from mmdesk.charts import labels
from mmdesk.charts.palette import DASHES, HATCHES, INK, MARKERS, Theme, series_color
from mmdesk.i18n import Text, format_number, format_percent
from mmdesk.report import Axis, ChartEdits, Panel, Style
from mmdesk.report.marks import Mark

RASTERIZE_ABOVE = 5_000
# A step paints one artist whole, so a large mark is made of several.
MARKERS_AT_ONCE = 5_000
SHAPES_AT_ONCE = 1_000
_SANS_WIDENING = 1.2


@dataclass(frozen=True)
class Look:
    """Color is never the only cue: each series also has its own marker, dashes and hatch."""

    color: str
    marker: str
    dashes: Any
    hatch: str


@dataclass
class Pen:
    style: Style
    theme: Theme
    edits: ChartEdits
    slots: dict[str, int]
    """The place of each series in the palette."""
    panel: Panel
    """With the user's edits applied."""
    width: float
    height: float
    """The panel's size in points, labels included."""
    legend: dict[str, Any] = field(default_factory=dict)
    named_places: list[tuple[Any, Any]] = field(default_factory=list)
    """The center and half the size of each name written among the data so far."""
    sharing_row: int = 1
    """How many panels share the labels on its left, and so the room for them."""
    shares_legend: bool = False
    """Whether other panels show the same series."""

    @property
    def font_size(self) -> float:
        return self.edits.font_size or self.theme.font_size

    @property
    def em(self) -> float:
        return self.font_size * (_SANS_WIDENING if (self.edits.font or self.theme.font) == "sans" else 1)

    @property
    def key_axis(self) -> Axis:
        """A color key stands where the second axis would, and takes its label and range."""
        return Axis() if any(mark.secondary for mark in self.panel.marks) else self.panel.secondary

    def words(self, text: Text, room: float | None = None, most_lines: int = 2) -> str:
        said = self.style.say(text)
        return labels.literal(said if room is None else labels.wrap(said, room, self.em, most_lines))

    def names(self, categories: Iterable[Text]) -> list[str]:
        return [name if isinstance(name, str) else self.style.say(name) for name in categories]

    def value_axis(self, mark: Mark) -> Axis:
        return self.panel.secondary if mark.secondary else self.panel.y

    def number(self, value: float, *, percent: bool = False) -> str:
        if percent:
            return format_percent(value)
        decimals = min(self.style.decimals, 3 if abs(value) < 1 else 2 if abs(value) < 100 else 0)
        return format_number(value, decimals, trim=float(value).is_integer()).replace("-", "−")

    def look(self, mark: Mark) -> Look:
        look = self.look_of_slot(self.slots.get(mark.id, 0))
        return Look(series_color(mark, self.theme, self.slots), look.marker, look.dashes, look.hatch)

    def look_of_slot(self, slot: int) -> Look:
        choices: tuple[Any, ...] = (self.theme.colors, MARKERS, DASHES, HATCHES)
        return Look(*(options[slot % len(options)] for options in choices))

    def area_paint(self, color: str, hatch: str, rim: float = 0) -> dict[str, Any]:
        """Of a bar or a slice."""
        if not self.theme.outlines_areas or len(set(to_rgb(color))) > 1:
            return {"facecolor": color, "edgecolor": "white", "hatch": hatch, "linewidth": rim}
        shade = to_rgb(color)[0]
        return {
            "facecolor": str(0.72 + 0.28 * shade if hatch else 0.6),
            "edgecolor": INK,
            "hatch": hatch,
            "linewidth": 0.5,
        }

    def enter(self, mark: Mark, handle: Any) -> None:
        """Lists the mark in the legend, if it has a name."""
        if mark.label is not None:
            self.legend.setdefault(self.style.say(mark.label), handle)
