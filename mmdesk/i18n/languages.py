"""The two languages, which one is in use, and the gettext catalog."""

import gettext
import io
import locale
import os
from importlib.resources import files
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
    name = os.environ.get("LC_ALL") or os.environ.get("LANG") or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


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
    for file in (files("mmdesk.resources") / "translations" / "zh").iterdir():
        merged.extend(polib.pofile(file.read_text(encoding="utf-8")))
    return merged.to_binary()
