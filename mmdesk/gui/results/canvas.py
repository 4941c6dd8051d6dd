"""Matplotlib's canvas inside Qt. It is slow to import, so this module is loaded with the first chart."""

import shiboken6
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg, NavigationToolbar2QT
from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QDialog, QWidget

from mmdesk.charts.figure import draw_chart
from mmdesk.charts.size import size_cm
from mmdesk.gui.widgets import STRETCH, button, label, row, stack
from mmdesk.i18n import tr
from mmdesk.report import Chart, ChartEdits, Style


class Canvas(FigureCanvasQTAgg):
    """The figure keeps its size in centimeters and only its dpi changes, so it looks just as it will be saved."""

    def __init__(self, chart: Chart, style: Style, edits: ChartEdits, pixels_per_cm: float) -> None:
        super().__init__(draw_chart(chart, style, edits, pixels_per_cm * 2.54))
        self.setFixedSize(*(round(side * pixels_per_cm) for side in size_cm(chart, edits)))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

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
        width, height = size_cm(chart, edits)
        self.canvas = Canvas(chart, style, edits, min(room.width() * 0.85 / width, (room.height() - 150) / height))
        navigation = NavigationToolbar2QT(self.canvas, self, coordinates=False)
        navigation.hide()
        navigation.zoom()
        hint = label(tr("Drag a box to zoom in."), "muted", wrap=False)
        buttons = row(hint, STRETCH, button(tr("Show all"), navigation.home), button(tr("Close"), self.accept))
        self.setLayout(stack(row(STRETCH, self.canvas, STRETCH), buttons, margin=12))
