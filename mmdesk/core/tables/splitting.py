"""Cuts clean texts at a separator."""

import re
from typing import Any

import numpy as np
import pyarrow.compute as pc

from mmdesk.core.tables.keys import taken
from mmdesk.core.tables.text import key_text

# Clean text holds neither of these, so they can fence a separator in.
_OPEN, _CLOSE = "\x1f", "\x1e"
_DASHES = "-－–—−"
_DASH = f"[{_DASHES}]"
_DIGIT = "[0-9０-９]"


def mark_separators(texts: Any, separator: str) -> Any:
    """A separator's full-width form and any kind of dash count too, but not the sign of a number."""
    narrow = "".join(key_text(character) or " " for character in separator)
    if narrow in set(_DASHES):
        # With a dash in front, the first part may have a sign like any other.
        led = pc.binary_join_element_wise("-", texts, "")
        marked = pc.replace_substring_regex(led, f"({_DASH})( ?{_DASH}{_DIGIT})?", rf"{_OPEN}\1{_CLOSE}\2")
        return pc.utf8_slice_codeunits(marked, 3)
    pattern = "".join(map(_any_form, re.sub(" +", " ", narrow)))
    return pc.replace_substring_regex(texts, pattern, rf"{_OPEN}\0{_CLOSE}")


def part_counts(marked: Any) -> np.ndarray:
    """0 for an empty cell."""
    return np.asarray(pc.fill_null(pc.add(pc.count_substring(marked, _OPEN), 1), 0))


def cut(marked: Any, parts: int, *, from_right: bool) -> list[Any]:
    """A column for each part. The side where cutting starts is filled first, and the uncut rest stays whole."""
    pieces = pc.list_flatten(pc.split_pattern(marked, _OPEN, max_splits=parts - 1, reverse=from_right))
    pieces = pc.replace_substring_regex(pieces, f"^[^{_OPEN}{_CLOSE}]*{_CLOSE}|[{_OPEN}{_CLOSE}]", "")
    pieces = pc.replace_substring_regex(pieces, f"^ ?[–—]({_DIGIT})", r"-\1")
    counts = np.minimum(part_counts(marked), parts)
    starts = np.cumsum(counts) - counts
    columns = []
    for part in range(parts):
        place = part - (parts - counts if from_right else 0)
        columns.append(taken(pieces, np.where((place >= 0) & (place < counts), starts + place, -1)))
    return columns


def _any_form(character: str) -> str:
    if character in _DASHES:
        return _DASH
    codes = [ord(character), ord(character) + 0xFEE0] if "!" <= character <= "~" else [ord(character)]
    return "[" + "".join(rf"\x{{{code:x}}}" for code in codes) + "]"
