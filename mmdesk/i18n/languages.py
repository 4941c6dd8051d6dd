"""The two languages, which one is in use, and the gettext catalog."""

import gettext
import io
import locale
import os
from functools import cache
from importlib.resources import files
from typing import Literal

import polib

Language = Literal["en", "zh"]
LANGUAGES: dict[Language, str] = {"zh": "中文", "en": "English"}

_current: Language = "en"


def current_language() -> Language:
    return _current


def set_language(language: Language) -> None:
    global _current
    _current = language


def system_language() -> Language:
    name = os.environ.get("LC_ALL") or os.environ.get("LANG") or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


@cache
def chinese_catalog() -> gettext.GNUTranslations:
    merged = polib.POFile()
    merged.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    for file in (files("mmdesk.resources") / "translations" / "zh").iterdir():
        merged.extend(polib.pofile(file.read_text(encoding="utf-8")))
    return gettext.GNUTranslations(io.BytesIO(merged.to_binary()))
