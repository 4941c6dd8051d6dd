"""Matplotlib's canvas inside Qt. It is slow to import, so this module is loaded with the first chart."""

import shiboken6
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget


class Canvas(FigureCanvasQTAgg):
    """The figure keeps its size in centimeters and only its dpi changes, so it looks just as it will be saved."""

    def __init__(self, figure: Figure, parent: QWidget) -> None:
        size = QSize(*(round(side) for side in figure.bbox.size))
        super().__init__(figure)
        self.setParent(parent)
        self.setFixedSize(size)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        # Settled now, as Matplotlib would otherwise draw it again when it is first shown.
        self._set_device_pixel_ratio(parent.devicePixelRatioF())
        inches = self.device_pixel_ratio / figure.dpi
        figure.set_size_inches(size.width() * inches, size.height() * inches, forward=False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (event.size() * self.device_pixel_ratio).toTuple() != self.get_width_height(physical=True):
            super().resizeEvent(event)

    def _draw_idle(self) -> None:
        # Matplotlib's timer may fire after the page that held this canvas was deleted.
        if shiboken6.isValid(self):
            super()._draw_idle()
