"""What is remembered from one start to the next."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QByteArray, QSettings

from mmdesk.i18n import Language, system_language

_MOST_RECENT = 10


def home() -> Path:
    """Holds the settings, the log and the recovery copies. `MMDESK_HOME` moves it."""
    return Path(os.environ.get("MMDESK_HOME") or platformdirs.user_data_dir("mmdesk", appauthor=False))


class Preferences:
    def __init__(self) -> None:
        self._settings = QSettings(str(home() / "settings.ini"), QSettings.Format.IniFormat)

    @property
    def language(self) -> Language:
        return "zh" if self.text("language", system_language()) == "zh" else "en"

    @property
    def report_language(self) -> Language:
        return "zh" if self.text("report_language", self.language) == "zh" else "en"

    @property
    def recent(self) -> list[Path]:
        return [Path(line) for line in self.text("recent").splitlines()]

    @property
    def folder(self) -> Path:
        """Where the file dialogs start."""
        return Path(self.text("folder") or platformdirs.user_documents_dir())

    def add_recent(self, path: Path) -> None:
        paths = dict.fromkeys([path.resolve(), *self.recent])
        self.set("recent", "\n".join(map(str, list(paths)[:_MOST_RECENT])))
        self.set("folder", str(path.resolve().parent))

    def text(self, key: str, default: str = "") -> str:
        return str(self._settings.value(key, default))

    def layout(self, key: str) -> QByteArray:
        state = self._settings.value(f"layout/{key}")
        return state if isinstance(state, QByteArray) else QByteArray()

    def set(self, key: str, value: str | QByteArray) -> None:
        self._settings.setValue(f"layout/{key}" if isinstance(value, QByteArray) else key, value)
        self._settings.sync()
