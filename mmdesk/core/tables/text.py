"""Clean texts and keys, for whole Arrow columns."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.formula.keys import clean_text, key_text

_UNCLEAN = r"^$|^ | $|  |[\t-\r\x1c-\x1f\x{85}\x{a0}\x{1680}\x{2000}-\x{200b}\x{2028}-\x{202f}\x{205f}\x{3000}\x{feff}]"
_WIDE = r"[\x{ff01}-\x{ff5e}]"


def cleaned(texts: Any) -> Any:
    """`clean_text` for an Arrow column. A cell with nothing left is empty."""
    return _rewritten(texts, _UNCLEAN, clean_text)


def as_keys(texts: Any) -> Any:
    """`key_text` for an Arrow column."""
    return _rewritten(texts, f"{_UNCLEAN}|{_WIDE}", key_text)


def _rewritten(texts: Any, pattern: str, rewrite: Callable[[str], str]) -> Any:
    """Only the distinct texts that need it go through Python."""
    affected = pc.unique(texts.filter(pc.match_substring_regex(texts, pattern)))
    if not len(affected):
        return texts
    rewritten = pa.array([rewrite(text) or None for text in affected.to_pylist()], pa.string())
    places = pc.index_in(texts, affected)
    return pc.if_else(places.is_valid(), rewritten.take(places), texts)
