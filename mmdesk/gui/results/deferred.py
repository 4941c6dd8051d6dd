"""A place on the page whose picture is made only when it comes into view, one picture to a turn of the event loop."""

from collections import deque

import shiboken6
from PySide6.QtCore import QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

_PAUSE_MS = 15
_waiting: deque["Deferred"] = deque()


class Deferred(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.is_drawn = False

    def draw(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self.is_drawn = False
        self._queue()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._queue()

    def _queue(self) -> None:
        if not self.is_drawn and self not in _waiting:
            _waiting.append(self)
            if len(_waiting) == 1:
                QTimer.singleShot(_PAUSE_MS, _draw_next)


def _draw_next() -> None:
    place = _waiting.popleft()
    try:
        if shiboken6.isValid(place) and not place.visibleRegion().isEmpty():
            place.is_drawn = True
            place.draw()
    finally:
        if _waiting:
            QTimer.singleShot(_PAUSE_MS, _draw_next)
