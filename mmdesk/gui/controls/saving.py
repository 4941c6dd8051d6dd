"""The project's file: saving, opening, and never losing work on the way."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from mmdesk.gui import dialogs
from mmdesk.gui.controls.recovery import Orphan, Recovery
from mmdesk.gui.jobs import Job
from mmdesk.gui.session import Session
from mmdesk.i18n import msg, sentences, tr
from mmdesk.project.model import Project
from mmdesk.project.storage import SUFFIX, ChangedOnDisk, Opened, Stamp, open_project, save_project
from mmdesk.project.studies import Study, build_study


class Saving(QObject):
    state_changed = Signal()

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(session)
        self._session = session
        self._window = window
        self.path: Path | None = None
        self._stamps: dict[Path, Stamp | None] = {}
        self._saved: Project | None = session.project
        self.recovery = Recovery(session, lambda: self.has_unsaved_work)

    @property
    def has_unsaved_work(self) -> bool:
        project = self._session.project
        return project is not self._saved and bool(project.tables or project.items or self.path)

    @property
    def name(self) -> str:
        return self.path.stem if self.path else tr("Untitled")

    def save(self, then: Callable[[], Any] | None = None) -> None:
        if self.path is None:
            self.save_as(then)
        else:
            self._write(self.path, then)

    def save_as(self, then: Callable[[], Any] | None = None) -> None:
        path = dialogs.file_to_save(self._window, self._session.preferences, self.name, {SUFFIX: tr("mmdesk project")})
        if path is not None:
            self._stamps.pop(path, None)  # The file dialog has asked before replacing.
            self._write(path, then)

    def when_safe(self, proceed: Callable[[], Any]) -> None:
        """Calls `proceed` once nothing would be lost by leaving this project."""
        self._session.flush_requested.emit()
        if not self.has_unsaved_work:
            proceed()
            return
        question = tr("“{name}” has changes that are not saved.", name=self.name)
        answer = dialogs.ask(self._window, question, tr("Save"), tr("Don't save"))
        if answer == 0:
            self.save(lambda: self.when_safe(proceed))
        elif answer == 1:
            proceed()

    def new(self) -> None:
        self.when_safe(lambda: self._take(Opened(self._session.blank_project(), None), None))

    def open(self, path: Path, then: Callable[[], Any] = lambda: None) -> None:
        def take(opened: Opened) -> None:
            self._take(opened, path)
            self._session.preferences.add_recent(path)
            then()

        self._read(path, take)

    def open_study(self, study: Study) -> None:
        def take(project: Project) -> None:
            self._take(Opened(project, None), None)
            self._session.show_item(project.items[-1].id)

        title = msg("Opening {name}", name=study.title)
        arguments = (study, self._session.project.style)
        self._session.runs.submit(
            Job(build_study, arguments, lambda project: self.when_safe(lambda: take(project)), title=title)
        )

    def restore(self, orphan: Orphan) -> None:
        def take(opened: Opened) -> None:
            self._take(opened, None, is_saved=False)
            self.recovery.adopt(orphan)
            self.state_changed.emit()

        self._read(orphan.path, take)

    def discard(self, orphan: Orphan) -> None:
        if dialogs.ask(self._window, tr("Delete this recovered work for good?"), tr("Delete")) == 0:
            orphan.discard()
            self.recovery.orphans.remove(orphan)
            self.state_changed.emit()

    def _read(self, path: Path, take: Callable[[Opened], None]) -> None:
        # The question comes after the reading, so that it covers edits made meanwhile.
        title = msg("Opening {name}", name=path.name)
        job = Job(open_project, (path,), lambda opened: self.when_safe(lambda: take(opened)), title=title)
        self._session.disk.submit(job)

    def _take(self, opened: Opened, path: Path | None, *, is_saved: bool = True) -> None:
        # A damaged file is never saved over: what could not be read may still be in it.
        self.path = None if opened.losses else path
        self._stamps = {path: opened.stamp} if path else {}
        self._saved = opened.project if is_saved and not opened.losses else None
        self._session.replace_project(opened.project)
        self.state_changed.emit()
        if opened.losses:
            dialogs.tell(self._window, sentences(msg("The project was opened as far as possible."), *opened.losses))

    def _write(self, path: Path, then: Callable[[], Any] | None) -> None:
        self._session.flush_requested.emit()
        history, project = self._session.history, self._session.project

        def write() -> None:
            self._stamps[path] = save_project(project, path, self._stamps.get(path))

        def done(_: None) -> None:
            if self._session.history is history:
                self.path, self._saved = path, project
            self._session.preferences.add_recent(path)
            self._session.noticed.emit(msg("Saved {name}", name=path.name))
            self.recovery.keep_up()
            self.state_changed.emit()
            if then:
                then()

        title = msg("Saving {name}", name=path.name)
        self._session.disk.submit(Job(write, (), done, lambda error: self._resolve(error, path, then), title))

    def _resolve(self, error: Exception, path: Path, then: Callable[[], Any] | None) -> None:
        if not isinstance(error, ChangedOnDisk):
            self._session.failed.emit(error)
            return
        answer = dialogs.ask(self._window, error.message, tr("Save under another name"), tr("Replace their changes"))
        if answer == 0:
            self.save_as(then)
        elif answer == 1:
            self._stamps.pop(path, None)
            self._write(path, then)
