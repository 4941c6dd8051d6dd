"""Comparing, adding, joining and combining the values of a row formula."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.core import tables as core
from mmdesk.formula import Span
from mmdesk.i18n import msg
from mmdesk.methods.tables.row_formulas.values import DAY, Value, alike, any_of, common_size, computed
from mmdesk.tables import kinds

_EQUAL_WITHIN = 1e-12
_RELATIONS = {
    "=": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def compare(left: Value, relation: str, right: Value, span: Span) -> Value:
    if "" in (left.quoted, right.quoted) and relation in ("=", "!="):
        is_empty = (left if right.quoted == "" else right).is_empty()
        return Value("number", (is_empty == (relation == "=")).astype(float), span)
    by_day = any(side.quoted and ":" not in core.key_text(side.quoted) for side in (left, right))
    left, right = alike([left, right], span)
    if left.kind == "text":
        if relation not in ("=", "!="):
            problem = msg("Texts can only be equal or not. To compare them as numbers, use value(…).")
            raise span.refuse(problem)
        gap = _text_gap(left, right)
    elif left.kind == "date":
        gap = left.cells // DAY - right.cells // DAY if by_day else left.cells - right.cells
    else:
        gap = _number_gap(left.cells, right.cells)
    is_empty = np.isnan(gap)
    result = _RELATIONS[relation](gap, 0, out=gap)
    if not is_empty.any():
        return Value("number", result, span)
    result[is_empty] = np.nan
    return computed(result, [left, right], span)


def combine(word: str, conditions: Sequence[Value], span: Span) -> Value:
    """One false condition decides an `and`, and one true an `or`, whatever is empty."""
    numbers = [condition.numbers() for condition in conditions]
    is_decided = any_of([each == 0 if word == "and" else np.abs(each) > 0 for each in numbers])
    result = (is_decided != (word == "and")).astype(float)
    result[any_of([np.isnan(each) for each in numbers]) & ~is_decided] = np.nan
    return computed(result, conditions, span)


def add(left: Value, operator: str, right: Value, span: Span) -> Value:
    operation = np.add if operator == "+" else np.subtract
    if "date" not in (left.kind, right.kind):
        return computed(operation(left.numbers(), right.numbers()), [left, right], span)
    if operator == "-" and (right.kind == "date" or right.quoted):
        return computed((left.dates() - right.dates()) / DAY, [left, right], span)
    date, days = (left, right) if left.kind == "date" else (right, left)
    return computed(operation(date.cells, days.numbers() * DAY), [left, right], span, "date")


def join(parts: Sequence[Value], span: Span) -> Value:
    size = common_size(parts)
    texts = [pc.fill_null(part.texts(size), "") for part in parts]
    joined = kinds.emptied(pc.binary_join_element_wise(*texts, ""))
    return Value("text", joined, span, any_of([part.undefined for part in parts]) & np.asarray(joined.is_null()))


def _number_gap(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """0 where only rounding parts the two. Two whole numbers, such as long codes, must be identical."""
    gap = left - right
    near = np.flatnonzero(np.abs(gap) <= 2 * _EQUAL_WITHIN * (1 + np.abs(min(left, right, key=len))))
    near = near[gap[near] != 0]
    a, b = (np.broadcast_to(side, len(gap))[near] for side in (left, right))
    tolerance = _EQUAL_WITHIN * reduce(np.maximum, (np.abs(a), np.abs(b), 1))
    gap[near[(np.abs(a - b) <= tolerance) & np.isfinite(tolerance) & ((a % 1 != 0) | (b % 1 != 0))]] = 0
    return gap


def _text_gap(left: Value, right: Value) -> np.ndarray:
    one, other = core.key_codes(left.cells), core.key_codes(right.cells)
    places = np.asarray(pc.fill_null(pc.index_in(one.distinct, other.distinct), -2).cast(pa.int64()))
    differs = core.looked_up(places, one.codes) != other.codes
    return np.where((one.codes < 0) | (other.codes < 0), np.nan, differs)
