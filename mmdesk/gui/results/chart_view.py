"""A chart at its true proportions, as large as its place allows."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtGui import QResizeEvent

from mmdesk.charts.size import size_cm
from mmdesk.charts.zoom import Zoom
from mmdesk.gui.results.deferred import Deferred
from mmdesk.report import Chart, ChartEdits, Style

if TYPE_CHECKING:
    from mmdesk.gui.results.canvas import Canvas

PIXELS_PER_CM = 42.0


class ChartView(Deferred):
    def __init__(
        self, chart: Chart, style: Style, edits: ChartEdits, tallest: int = 10_000, pixels_per_cm: float = PIXELS_PER_CM
    ) -> None:
        super().__init__()
        self.chart, self.report_style, self.edits = chart, style, edits
        self.canvas: Canvas | None = None
        self.zoom: Zoom = {}
        self._tallest = tallest
        self._largest_scale = pixels_per_cm
        self._scale = 0.0
        self.setAccessibleName(style.say(chart.title))
        self._fit(10_000)

    def change(self, chart: Chart, edits: ChartEdits) -> None:
        if chart is not self.chart or edits != self.edits:
            self.chart, self.edits = chart, edits
            self._fit(self.width())
            self.invalidate()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit(self.width())
        self._center()

    def steps(self) -> Iterator[object]:
        """The last picture stays until the next is ready."""
        from mmdesk.charts.figure import drawing_steps

        yield None
        from mmdesk.gui.results.canvas import Canvas

        for figure in drawing_steps(self.chart, self.report_style, self.edits, self._scale * 2.54, self.zoom):
            yield figure
        canvas = Canvas(figure, self)
        canvas.hide()
        yield from figure.paint_steps()
        for earlier in self.findChildren(Canvas):  # The one on show, and any that a newer edit overtook.
            if earlier is not canvas:
                earlier.hide()
                earlier.deleteLater()
        self.canvas = canvas
        self._center()
        canvas.show()

    def _fit(self, room: int) -> None:
        width, height = size_cm(self.chart, self.report_style, self.edits)
        scale = max(4, int(min(self._largest_scale, room / width, self._tallest / height)))
        self.setFixedHeight(round(height * scale))
        if scale != self._scale:
            self._scale = scale
            self.invalidate()

    def _center(self) -> None:
        if self.canvas is not None:
            self.canvas.move((self.width() - self.canvas.width()) // 2, 0)
