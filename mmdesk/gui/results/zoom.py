"""A chart as large as the screen allows, to look into by dragging boxes."""

import math

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QDialog, QRubberBand, QWidget

from mmdesk.charts.size import size_cm
from mmdesk.charts.zoom import Pixel, Zoom, can_zoom, zoom_into
from mmdesk.gui.results.chart_view import ChartView
from mmdesk.gui.widgets import STRETCH, button, label, row, stack
from mmdesk.i18n import tr
from mmdesk.report import Chart, ChartEdits, Style

_SMALLEST_BOX = 5


class ZoomView(ChartView):
    """Drawn afresh for each box, since a picture holds only the points and names that its range has room for."""

    def __init__(self, chart: Chart, style: Style, edits: ChartEdits, pixels_per_cm: int) -> None:
        super().__init__(chart, style, edits, pixels_per_cm=pixels_per_cm)
        self.setFixedWidth(math.ceil(size_cm(chart, style, edits)[0] * pixels_per_cm) + 1)
        self._box = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self._corner: QPoint | None = None

    def show_all(self) -> None:
        self._show({})

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.is_drawn:
            self._corner = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._corner is not None:
            self._box.setGeometry(QRect(self._corner, event.position().toPoint()).normalized())
            self._box.raise_()
            self._box.show()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        start, end, self._corner = self._corner, event.position().toPoint(), None
        self._box.hide()
        if start is None or min(abs(end.x() - start.x()), abs(end.y() - start.y())) < _SMALLEST_BOX:
            return
        assert self.canvas is not None
        if zoom := zoom_into(self.chart, self.canvas.figure, self._on_figure(start), self._on_figure(end)):
            self._show(zoom)

    def _on_figure(self, point: QPoint) -> Pixel:
        assert self.canvas is not None
        return self.canvas.mouseEventCoords(self.canvas.mapFromParent(point))

    def _show(self, zoom: Zoom) -> None:
        self.zoom = zoom
        self.invalidate()


class ZoomDialog(QDialog):
    def __init__(self, parent: QWidget, chart: Chart, style: Style, edits: ChartEdits) -> None:
        super().__init__(parent)
        self.setWindowTitle(edits.title or style.say(chart.title))
        room = self.screen().availableSize()
        width, height = size_cm(chart, style, edits)
        self.view = ZoomView(chart, style, edits, int(min(room.width() * 0.85 / width, (room.height() - 150) / height)))
        hint = label(tr("Drag a box to zoom in."), "muted", wrap=False)
        show_all = button(tr("Show all"), self.view.show_all)
        buttons = row(hint, STRETCH, show_all, button(tr("Close"), self.accept))
        self.setLayout(stack(row(STRETCH, self.view, STRETCH), buttons, margin=12))
        if any(map(can_zoom, chart.panels)):
            self.view.setCursor(Qt.CursorShape.CrossCursor)
        else:
            hint.hide()
            show_all.hide()
