"""A search's chart while it runs. It is drawn again and again, so the files engine draws it, and not the window."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QSizePolicy

from mmdesk.charts.size import width_cm
from mmdesk.exports.snippets import chart_picture
from mmdesk.gui.jobs import Job, Lane
from mmdesk.gui.results.chart_view import PIXELS_PER_CM
from mmdesk.report import Chart, ChartEdits, Style

_REST_MS = 400
_LEAST_DPI = 20


class LiveChart(QLabel):
    """Set `chart` to the latest, and the picture follows."""

    def __init__(self, lane: Lane, chart: Chart, style: Style) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignCenter)
        self.chart = chart
        self._drawn: Chart | None = None
        self._lane = lane
        self._style = style
        self._job_key = key = object()
        self.destroyed.connect(lambda: lane.drop(key))
        self.setAccessibleName(style.say(chart.title))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._request)
        self._rest.start(0)

    def _request(self) -> None:
        if self.chart is self._drawn or not self.isVisible():
            self._rest_a_while()
            return
        self._drawn, edits = self.chart, ChartEdits()
        pixels_per_cm = min(PIXELS_PER_CM, self.width() / width_cm(edits)) * self.devicePixelRatio()
        arguments = (self.chart, edits, self._style, max(_LEAST_DPI, int(pixels_per_cm * 2.54)))
        self._lane.submit(Job(chart_picture, arguments, self._show, self._rest_a_while, key=self._job_key))

    def _show(self, png: bytes) -> None:
        picture = QPixmap()
        picture.loadFromData(png)
        picture.setDevicePixelRatio(self.devicePixelRatio())
        self.setPixmap(picture)
        self._rest_a_while()

    def _rest_a_while(self, _failure: Exception | None = None) -> None:
        """After a failure too: the search goes on, and its report has the chart."""
        self._rest.start(_REST_MS)
