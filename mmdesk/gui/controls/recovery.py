"""Keeps a recovery copy of unsaved work, and finds the copies that crashed windows left behind."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from mmdesk.errors import InputError
from mmdesk.gui.jobs import Job
from mmdesk.gui.preferences import home
from mmdesk.gui.session import Session
from mmdesk.i18n import msg
from mmdesk.project.storage import SUFFIX, save_project
from mmdesk.tables import new_id

_DELAY_MS = 1_500


@dataclass(frozen=True)
class Orphan:
    """A recovery copy whose window is gone. Holding its lock keeps other windows from offering it too."""

    path: Path
    saved_at: datetime
    lock: QLockFile

    def discard(self) -> None:
        _remove(self.path)
        self.lock.unlock()


class Recovery(QObject):
    def __init__(self, session: Session, has_unsaved_work: Callable[[], bool]) -> None:
        super().__init__(session)
        self._session = session
        self._has_unsaved_work = has_unsaved_work
        folder = home() / "recovery"
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / f"{new_id()}{SUFFIX}"
        self._lock = _lock_of(self.path)
        self._lock.tryLock(0)
        self.orphans = [orphan for path in sorted(folder.glob(f"*{SUFFIX}")) if (orphan := _claim(path))]
        self._seen = session.project
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.keep_up)
        session.changed.connect(self._note_change)

    def keep_up(self) -> None:
        if self._has_unsaved_work():
            job = Job(save_project, (self._session.project, self.path), lambda _: None, self._warn, key="recovery")
        else:
            job = Job(_remove, (self.path,), lambda _: None, key="recovery")
        self._session.disk.submit(job)

    def adopt(self, orphan: Orphan) -> None:
        """Its work is now this window's, so its file becomes this window's copy."""
        with contextlib.suppress(OSError):
            orphan.path.replace(self.path)
            orphan.discard()
        self.orphans.remove(orphan)

    def close(self, *, keep_copy: bool) -> None:
        self._timer.stop()
        if keep_copy:
            with contextlib.suppress(InputError):
                save_project(self._session.project, self.path)
        else:
            _remove(self.path)
        for lock in (self._lock, *(orphan.lock for orphan in self.orphans)):
            lock.unlock()

    def _note_change(self) -> None:
        # The timer is not restarted, so that steady typing cannot put the copy off.
        if self._session.project is not self._seen and not self._timer.isActive():
            self._timer.start()
        self._seen = self._session.project

    def _warn(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            self._session.failed.emit(error)
        self._session.noticed.emit(msg("The recovery copy could not be written. Save your project now."))


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Only the death of its process frees a lock, never its age.
    return lock


def _claim(path: Path) -> Orphan | None:
    lock = _lock_of(path)
    with contextlib.suppress(OSError):
        if lock.tryLock(0):
            return Orphan(path, datetime.fromtimestamp(path.stat().st_mtime), lock)
    return None


def _remove(path: Path) -> None:
    for file in (path, *path.parent.glob(f"~{path.name}.*.tmp")):
        with contextlib.suppress(OSError):
            file.unlink()
