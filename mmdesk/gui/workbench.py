"""Puts the application together, and takes it apart."""

import gc
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QLibraryInfo, QObject, QTimer, QTranslator
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from mmdesk.engine.progress import Stopped
from mmdesk.errors import InputError
from mmdesk.gui import dialogs
from mmdesk.gui.apology import apologize
from mmdesk.gui.controls.exporting import Exporting
from mmdesk.gui.controls.opening import Opening
from mmdesk.gui.controls.organizing import Organizing
from mmdesk.gui.controls.running import Running
from mmdesk.gui.controls.saving import Saving
from mmdesk.gui.desk import Controls, Desk
from mmdesk.gui.form.editors import load_all_editors
from mmdesk.gui.jobs import Job
from mmdesk.gui.launch import Frame
from mmdesk.gui.menus import Menus
from mmdesk.gui.preferences import Preferences
from mmdesk.gui.quick_start import load_translations
from mmdesk.gui.session import Session
from mmdesk.gui.status import StatusBar
from mmdesk.gui.theme import apply_theme
from mmdesk.i18n import msg, set_language
from mmdesk.methods.catalog import all_methods

_WARM_UP_MS = 100
_TURN_SECONDS = 0.0005
"""The window waits this long for a busy worker to give up the interpreter lock, dozens of times a frame."""


class Workbench(QObject):
    def __init__(self, frame: Frame, preferences: Preferences) -> None:
        super().__init__(frame)
        load_translations()
        sys.setswitchinterval(_TURN_SECONDS)
        self.frame = frame
        self.session = session = Session(preferences, self)
        saving = Saving(session, frame)
        opening = Opening(session, frame, saving)
        self.controls = Controls(
            saving, opening, Running(session), Organizing(session, frame), Exporting(session, frame, opening)
        )
        self._qt_words = QTranslator(self)
        self._is_cleared_to_close = False
        self._warm_up_timer = QTimer(self, singleShot=True, interval=_WARM_UP_MS)
        self._warm_up_timer.timeout.connect(self._warm_up)
        session.failed.connect(self._explain)
        session.changed.connect(self._show_title)
        saving.state_changed.connect(self._show_title)
        frame.may_close = self._may_close
        frame.setAcceptDrops(True)
        frame.installEventFilter(self)
        self._build()

    def start(self, paths: Sequence[Path] = ()) -> None:
        self.controls.opening.open(paths)
        self._warm_up_timer.start()

    def _warm_up(self) -> None:
        """It takes every core and the interpreter lock, so it waits until the desk has been painted."""
        for engine in (self.session.files.engine, self.session.runs.engine):
            assert engine is not None
            engine.warm_up()
        self.session.glances.submit(Job(_load_slow_modules, (), lambda _: None))

    def shut_down(self) -> None:
        for lane in self.session.lanes:
            lane.close()
        saving = self.controls.saving
        saving.recovery.close(keep_copy=saving.has_unsaved_work and not self._is_cleared_to_close)

    def change_preference(self, key: str, value: str) -> None:
        """For the language, the appearance and the text size, all of which need a new desk."""
        session = self.session
        session.flush_requested.emit()
        session.preferences.set(key, value)
        if key == "language" and not session.project.items:
            session.restyle(language=session.preferences.report_language)
        old = self.desk
        old.remember_layout()
        draft, tab, marked = old.form.draft(), old.tabs.currentIndex(), old.project_list.currentRow()
        self.menus.remove()
        self._build()
        self.desk.form.restore(draft)
        self.desk.tabs.setCurrentIndex(tab)
        self.desk.project_list.setCurrentRow(marked)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:
            event.acceptProposedAction()
            if event.type() == QEvent.Type.Drop:
                self.controls.opening.open(paths)
        return bool(paths)

    def _build(self) -> None:
        preferences = self.session.preferences
        set_language(preferences.language)
        QApplication.removeTranslator(self._qt_words)
        translations = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if preferences.language == "zh" and self._qt_words.load("qtbase_zh_CN", translations):
            QApplication.installTranslator(self._qt_words)
        apply_theme(
            preferences.text("appearance", "system"), {"large": 1.5, "larger": 3}.get(preferences.text("text_size"), 0)
        )
        self.desk = Desk(self.session, self.controls)
        self.status = StatusBar(self.session)
        self.menus = Menus(self.frame, self.session, self.controls, self.desk, self.change_preference)
        self.desk.data.selection_described.connect(self.status.selection.setText)
        self.frame.setCentralWidget(self.desk)
        self.frame.setStatusBar(self.status)
        self.desk.find_method()
        self._show_title()

    def _show_title(self) -> None:
        saving = self.controls.saving
        self.frame.setWindowTitle(f"{saving.name}{'*' * saving.has_unsaved_work} - mmdesk")

    def _explain(self, error: Exception) -> None:
        if isinstance(error, Stopped):
            self.session.noticed.emit(msg("Stopped."))
        elif isinstance(error, InputError):
            dialogs.tell(self.frame, error.message)
        else:
            apologize(self.frame, error)

    def _may_close(self) -> bool:
        is_asking = True

        def proceed() -> None:
            self._is_cleared_to_close = True
            if not is_asking:  # The answer came later, when a save had finished.
                QTimer.singleShot(0, self.frame.close)

        if not self._is_cleared_to_close:
            self.controls.saving.when_safe(proceed)
        is_asking = False
        self.desk.remember_layout()
        self.session.preferences.set("window", self.frame.saveGeometry())
        return self._is_cleared_to_close


def _load_slow_modules() -> None:
    # Arrow imports pandas the first time it converts a list, which would stall the first edit.
    for module in ("pandas", "mmdesk.charts.figure", "mmdesk.charts.typeset"):
        importlib.import_module(module)
    all_methods()
    load_all_editors()
    gc.freeze()  # Else every full collection walks these modules, and drops frames.
