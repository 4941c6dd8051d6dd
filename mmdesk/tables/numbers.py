"""Which texts are numbers, and numbers as text. Everything works on whole Arrow columns."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.i18n import full_number

Cells = Any
"""An Arrow array, chunked or not."""

_NUMBER = r"^[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)([eE][+-]?\d+)? ?%?$"
_IDENTIFIER = r"^(0\d+|[+-]?\d{16,})$"
_GROUPED_BY_POINTS = r"^[+-]?([1-9]\d{0,2}(\.\d{3})*|0)(,\d+)?$"
_GLANCED_CELLS = 1_000
_WIDE_FORMS = dict(zip("０１２３４５６７８９＋－−．，％：／", "0123456789+--.,%:/", strict=True))
_EXACT_WHOLE_LIMIT = 1e15
NO_TEXT = pa.nulls(1, pa.string())[0]  # `pa.scalar` would import pandas at start-up.


def narrowed(texts: Cells) -> Cells:
    """Full-width digits and signs as their ASCII forms."""
    if pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        return texts
    if not pc.any(pc.match_substring_regex(texts, f"[{''.join(_WIDE_FORMS)}]")).as_py():
        return texts
    for wide, narrow in _WIDE_FORMS.items():
        texts = pc.replace_substring(texts, wide, narrow)
    return texts


def plain_numbers(texts: Cells) -> Cells | None:
    """The quick way: the column as numbers if every filled cell is written the way programs write them."""
    try:
        texts.slice(0, 64).cast(pa.float64())  # A cast that fails is slow, so fail on a few cells.
        numbers = texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return numbers if pc.all(pc.is_finite(numbers), min_count=0).as_py() else None


def parse_numbers(texts: Cells, *, decimal_comma: bool = False) -> Cells:
    """Each text as a number, or empty where it is none. `12%` is 0.12."""
    numbers = plain_numbers(texts)
    if numbers is not None:
        return numbers
    texts = narrowed(texts)
    if decimal_comma:
        texts = pc.replace_substring(texts, ",", ".")
    texts = pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, NO_TEXT)
    digits = pc.ascii_ltrim(pc.ascii_rtrim(pc.replace_substring(texts, ",", ""), " %"), "+")
    percent = pc.ends_with(texts, "%")
    if pc.any(percent).as_py():
        # Moving the point in the text gives the nearest float; 1.1 / 100 does not.
        in_text = pc.and_(percent, pc.invert(pc.match_substring(digits, "e", ignore_case=True)))
        digits = pc.if_else(in_text, pc.binary_join_element_wise(digits, "e-2", ""), digits)
        numbers = pc.divide(digits.cast(pa.float64()), pc.if_else(pc.xor(percent, in_text), 100.0, 1.0))
    else:
        numbers = digits.cast(pa.float64())
    return pc.if_else(pc.is_finite(numbers), numbers, None)


def first_identifier(texts: Cells, numbers: Cells) -> str | None:
    """A cell such as `007`, or one of over 15 digits, which a number could not hold as written."""
    leading_zero = pc.starts_with(texts, "0")
    if pc.any(leading_zero).as_py():
        leading_zero = pc.and_(leading_zero, pc.equal(pc.floor(numbers), numbers))
    suspected = pc.or_(leading_zero, pc.greater_equal(pc.abs(numbers), _EXACT_WHOLE_LIMIT))
    if not pc.any(suspected).as_py():
        return None
    suspects = texts.filter(suspected)
    found = suspects.filter(pc.match_substring_regex(suspects, _IDENTIFIER))
    return found[0].as_py() if len(found) else None


def shows_decimal_comma(texts: Cells) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts[:_GLANCED_CELLS], r"^[+-]?[\d.]*\d,\d+ ?%?$")).as_py())


def may_group_by_points(texts: Cells) -> bool:
    """Whether every number could be written as in `2.189` for 2189, or `1.200,5`."""

    def fits(cells: Cells) -> bool:
        with_digits = cells.filter(pc.match_substring_regex(cells, r"\d"))
        return pc.all(pc.match_substring_regex(with_digits, _GROUPED_BY_POINTS), min_count=0).as_py()

    return fits(texts[:_GLANCED_CELLS]) and fits(texts)


def has_mark(texts: Cells, mark: str) -> bool:
    """Whether a number among them is written with this comma or point."""
    return bool(pc.any(pc.match_substring_regex(narrowed(texts), rf"\d[{mark}]|[{mark}]\d")).as_py())


def typed_form(number: float) -> str:
    """Text that reads back as this number. A huge one keeps its exponent: written out, it would be taken for an id."""
    return np.format_float_scientific(number, trim="-") if abs(number) >= _EXACT_WHOLE_LIMIT else full_number(number)


def numbers_as_text(numbers: Cells, spell: Callable[[float], str] = full_number) -> Cells:
    """Numbers written in full: `3`, never `3.0` or `1e+15`."""
    numbers = numbers.combine_chunks() if isinstance(numbers, pa.ChunkedArray) else numbers
    whole = pc.and_(pc.equal(pc.floor(numbers), numbers), pc.less(pc.abs(numbers), _EXACT_WHOLE_LIMIT))
    integers = pc.if_else(whole, numbers, None).cast(pa.int64()).cast(pa.string())
    texts = pc.coalesce(integers, pc.if_else(whole, None, numbers).cast(pa.string()))
    with_exponent = pc.fill_null(pc.match_substring(texts, "e"), False)
    rewritten = [spell(number) for number in numbers.filter(with_exponent).to_pylist()]
    return pc.replace_with_mask(texts, with_exponent, pa.array(rewritten, pa.string())) if rewritten else texts
