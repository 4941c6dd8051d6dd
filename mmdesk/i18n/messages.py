"""Text that is translated when it is shown, not when it is made.

A template names its arguments, and may say how to print one:

    {x}           a number at the reader's decimals; text as it is; a list as an enumeration
    {x:percent}   0.125 as 12.5%
    {x:p}         a p value with its relation, "= 0.032" or "< 0.001"
    {x:full}      every digit
    {x:fixed}     the reader's decimals with trailing zeros kept, for table cells
    {x:row|rows}  the first word when x is 1, else the second
"""

import math
import string
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from mmdesk.i18n.languages import Language, chinese_catalog, current_language
from mmdesk.i18n.numbers import DEFAULT_DECIMALS, format_number, format_p, format_percent, full_number

_PROSE_DIGITS = 6


@dataclass(frozen=True)
class Message:
    """An English template and its arguments. Make one with `msg`, so that it is found for translation."""

    template: str
    arguments: Mapping[str, Any] = field(default_factory=dict, hash=False)
    context: str = ""
    # Filled when read from a project, so that rewording a message never harms a saved report.
    saved_chinese: str | None = field(default=None, compare=False)

    def template_in(self, language: Language) -> str:
        if language == "en" or not self.template:
            return self.template
        if self.saved_chinese is not None:
            return self.saved_chinese
        catalog = chinese_catalog()
        return catalog.pgettext(self.context, self.template) if self.context else catalog.gettext(self.template)

    def __str__(self) -> str:
        return render(self)


Text = str | Message
"""A `str` is the user's own text, and is never translated or read as a template."""


def msg(template: str, context: str = "", /, **arguments: Any) -> Message:
    """A translatable message. `context` tells apart two meanings of the same English words."""
    return Message(template, arguments, context)


def tr(template: str, context: str = "", /, **arguments: Any) -> str:
    """A message in the window's language, now."""
    return render(Message(template, arguments, context))


def listing(items: Iterable[Any], most: int = 8) -> Message:
    """An enumeration that stays short: "a, b, c and 12 more"."""
    everything = list(items)
    if len(everything) <= most:
        return Message("{items}", {"items": everything})
    return msg("{items} and {count} more", items=everything[:most], count=len(everything) - most)


def sentences(*parts: Text | None) -> Message:
    """Sentences joined into a paragraph; None is skipped."""
    return Message("{parts:sentences}", {"parts": [part for part in parts if part is not None]})


def optional_sentences(*parts: Text | None) -> Message | None:
    """None where there is nothing to say."""
    return sentences(*parts) if any(parts) else None


def render(text: Text, language: Language | None = None, decimals: int = DEFAULT_DECIMALS) -> str:
    return _Printer(language or current_language(), decimals).format_field(text, "")


class _Printer(string.Formatter):
    def __init__(self, language: Language, decimals: int) -> None:
        self.language = language
        self.decimals = decimals

    def get_field(self, field_name: str, args: Any, kwargs: Mapping[str, Any]) -> tuple[Any, str]:
        # Templates also come from project files, so they may not reach into attributes.
        return kwargs.get(field_name, "?"), field_name

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            return format_spec.split("|")[0 if value == 1 else 1]
        if isinstance(value, Message):
            return self.vformat(value.template_in(self.language), (), value.arguments)
        if isinstance(value, list | tuple):
            return self._joined(value, format_spec)
        if value is None:
            return format_number(math.nan)
        if isinstance(value, Integral) and not format_spec:
            return str(value)
        if isinstance(value, Real):
            return self._number(float(value), format_spec)
        return str(value)

    def _joined(self, items: Iterable[Any], format_spec: str) -> str:
        english = self.language == "en"
        if format_spec == "sentences":
            return (" " if english else "").join(self.format_field(item, "") for item in items)
        return (", " if english else "、").join(self.format_field(item, format_spec) for item in items)

    def _number(self, value: float, format_spec: str) -> str:
        if format_spec == "percent":
            return format_percent(value, trim=True)
        if format_spec == "p":
            text = format_p(value)
            return text if text.startswith("<") else f"= {text}"
        if format_spec == "full":
            return full_number(value)
        if format_spec == "fixed":
            return format_number(value, self.decimals)
        whole_digits = len(str(int(abs(value)))) if math.isfinite(value) else 1
        return format_number(value, min(self.decimals, max(0, _PROSE_DIGITS - whole_digits)), trim=True)
