"""Matplotlib's canvas inside Qt. It is slow to import, so this module is loaded with the first chart."""

import shiboken6
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg, NavigationToolbar2QT
from matplotlib.figure import Figure
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QDialog, QWidget

from mmdesk.charts.figure import draw_chart
from mmdesk.charts.size import size_cm
from mmdesk.gui.widgets import STRETCH, button, label, row, stack
from mmdesk.i18n import tr
from mmdesk.report import Chart, ChartEdits, Style


class Canvas(FigureCanvasQTAgg):
    """The figure keeps its size in centimeters and only its dpi changes, so it looks just as it will be saved."""

    def __init__(self, figure: Figure, parent: QWidget) -> None:
        size = QSize(*(round(side) for side in figure.bbox.size))
        super().__init__(figure)
        self.setParent(parent)
        self.setFixedSize(size)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # Settled now, as Matplotlib would otherwise draw it again when it is first shown.
        self._set_device_pixel_ratio(parent.devicePixelRatioF())
        inches = self.device_pixel_ratio / figure.dpi
        figure.set_size_inches(size.width() * inches, size.height() * inches, forward=False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (event.size() * self.device_pixel_ratio).toTuple() != self.get_width_height(physical=True):
            super().resizeEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _draw_idle(self) -> None:
        # Matplotlib's timer may fire after the page that held this canvas was deleted.
        if shiboken6.isValid(self):
            super()._draw_idle()


class ZoomDialog(QDialog):
    def __init__(self, parent: QWidget, chart: Chart, style: Style, edits: ChartEdits) -> None:
        super().__init__(parent)
        self.setWindowTitle(edits.title or style.say(chart.title))
        room = self.screen().availableSize()
        width, height = size_cm(chart, style, edits)
        pixels_per_cm = min(room.width() * 0.85 / width, (room.height() - 150) / height)
        self.canvas = Canvas(draw_chart(chart, style, edits, pixels_per_cm * 2.54), self)
        if all(axes.name != "3d" for axes in self.canvas.figure.axes):
            self.canvas.figure.set_layout_engine("constrained")  # Zooming in makes the numbers on the axes longer.
        self.canvas.draw()
        navigation = NavigationToolbar2QT(self.canvas, self, coordinates=False)
        navigation.hide()
        navigation.zoom()
        hint = label(tr("Drag a box to zoom in."), "muted", wrap=False)
        buttons = row(hint, STRETCH, button(tr("Show all"), navigation.home), button(tr("Close"), self.accept))
        self.setLayout(stack(row(STRETCH, self.canvas, STRETCH), buttons, margin=12))
