"""The two languages, which one is in use, and the gettext catalog."""

import contextlib
import gettext
import io
import locale
import os
import sys
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Literal

Language = Literal["en", "zh"]
LANGUAGES: dict[Language, str] = {"zh": "中文", "en": "English"}

_current: Language = "en"
_catalog: gettext.GNUTranslations | None = None


def current_language() -> Language:
    return _current


def set_language(language: Language) -> None:
    global _current
    _current = language


def system_language() -> Language:
    name = os.environ.get("LC_ALL") or os.environ.get("LANG") or _mac_language() or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def _mac_language() -> str | None:
    """A program that Finder starts has no LANG, and Python then knows no locale."""
    if sys.platform == "darwin":
        import plistlib

        with contextlib.suppress(OSError, ValueError, LookupError):
            settings = (Path.home() / "Library" / "Preferences" / ".GlobalPreferences.plist").read_bytes()
            return str(plistlib.loads(settings)["AppleLanguages"][0])
    return None


def catalog_files() -> list[Traversable]:
    """Not the hidden files that macOS leaves among them."""
    folder = files("mmdesk.resources") / "translations" / "zh"
    return [file for file in folder.iterdir() if file.name.endswith(".po") and not file.name.startswith(".")]


def chinese_catalog() -> gettext.GNUTranslations:
    return _catalog or use_compiled_catalog(compile_catalog())


def use_compiled_catalog(compiled: bytes) -> gettext.GNUTranslations:
    global _catalog
    _catalog = gettext.GNUTranslations(io.BytesIO(compiled))
    return _catalog


def compile_catalog() -> bytes:
    import polib

    merged = polib.POFile()
    merged.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    for file in catalog_files():
        merged.extend(polib.pofile(file.read_text(encoding="utf-8")))
    return merged.to_binary()
