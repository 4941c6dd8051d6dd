"""Starts the application. The bare frame is painted first, and the rest is imported while the user sees it."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QLabel, QMainWindow

from mmdesk.gui.preferences import Preferences
from mmdesk.i18n import set_language, tr


class Frame(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.may_close: Callable[[], bool] = lambda: True
        self.on_first_paint: Callable[[], None] | None = None
        self.setWindowTitle("mmdesk")
        self.setCentralWidget(QLabel("mmdesk", alignment=Qt.AlignmentFlag.AlignCenter))
        if not self.restoreGeometry(preferences.layout("window")):
            self.resize(self.screen().availableSize().boundedTo(QSize(1366, 800)))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.on_first_paint:
            QTimer.singleShot(0, self.on_first_paint)
            self.on_first_paint = None

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.may_close())


def open_window(paths: Sequence[Path]) -> int:
    preferences = Preferences()
    set_language(preferences.language)
    if _lacks_a_display():
        advice = tr("There is no display, so the window cannot open. Use “mmdesk run” instead: see “mmdesk --help”.")
        print(advice, file=sys.stderr)
        return 2
    application = QApplication(["mmdesk"])
    frame = Frame(preferences)
    painted = QEventLoop()
    frame.on_first_paint = painted.quit
    QTimer.singleShot(1_000, painted.quit)
    frame.show()
    painted.exec()

    gc.disable()  # What start-up makes is there to stay, so searching it for garbage only costs time.
    from mmdesk.gui.apology import catch_unexpected_errors
    from mmdesk.gui.workbench import Workbench

    catch_unexpected_errors(frame)
    workbench = Workbench(frame, preferences)
    gc.freeze()
    gc.enable()
    QTimer.singleShot(0, lambda: workbench.start(paths))
    try:
        return application.exec() if frame.isVisible() else 0
    finally:
        workbench.shut_down()


def _lacks_a_display() -> bool:
    """On Linux, Qt aborts where it cannot reach one, so look first."""
    return sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
