"""Messages and their translation: one mechanism for the window, the reports and the errors."""

from mmdesk.i18n.languages import LANGUAGES, Language, current_language, set_language, system_language
from mmdesk.i18n.messages import Message, Text, listing, msg, optional_sentences, render, sentences, tr
from mmdesk.i18n.numbers import DEFAULT_DECIMALS, format_number, format_p, format_percent, full_number, without_noise

__all__ = [
    "DEFAULT_DECIMALS",
    "LANGUAGES",
    "Language",
    "Message",
    "Text",
    "current_language",
    "format_number",
    "format_p",
    "format_percent",
    "full_number",
    "listing",
    "msg",
    "optional_sentences",
    "render",
    "sentences",
    "set_language",
    "system_language",
    "tr",
    "without_noise",
]
