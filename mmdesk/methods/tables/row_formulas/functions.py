"""The functions of row formulas that look at one row at a time."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.core import tables as core
from mmdesk.formula import Span
from mmdesk.formula.functions import OF_ONE_NUMBER, power
from mmdesk.i18n import msg
from mmdesk.methods.tables.row_formulas.values import Value, any_of, calculated, chosen, common_size, computed
from mmdesk.methods.tables.steps import DAY
from mmdesk.tables import kinds
from mmdesk.tables.numbers import parse_numbers

_LONGEST_TEXT = 10**9
_NUMBER_FORMAT = re.compile(r"(?P<whole>0{1,30})(?:\.(?P<decimals>0{1,15}))?(?P<percent>%?)")
_DATE_PARTS = re.compile("yyyy|mm|dd", re.IGNORECASE)


@dataclass(frozen=True)
class Function:
    usage: str
    counts: Sequence[int]
    """The numbers of arguments that it takes."""
    apply: Callable[..., Value]
    """Takes the call's place in the formula, then the arguments."""


def rounded(x: np.ndarray, digits: Any = 0.0) -> np.ndarray:
    """Halves go away from 0, as judged at 15 significant digits: 2.675 is stored as 2.67499..."""
    digits = np.trunc(digits)
    scale = 10.0 ** np.abs(digits)
    scaled = np.where(digits < 0, np.abs(x) / scale, np.abs(x) * scale)
    unit = 10.0 ** np.clip(14 - np.floor(np.log10(scaled)), 0, 15)
    whole = np.floor(np.round(scaled * unit) / unit + 0.5)
    return np.where(scaled >= 1e15, x, np.sign(x) * np.where(digits < 0, whole * scale, whole / scale)) + 0.0


def _logarithm(x: np.ndarray, base: np.ndarray) -> np.ndarray:
    """Exact at the powers of its base, which ln 1000 / ln 10 is not."""
    result = np.log(x) / np.log(np.where(base > 0, base, np.nan))
    return np.where(base ** np.round(result) == x, np.round(result), result)


def _if(span: Span, condition: Value, if_true: Value, if_false: Value) -> Value:
    taken = chosen(condition.is_true(), if_true, if_false, span)
    return chosen(condition.is_empty(), Value("blank", np.full(1, np.nan), span, condition.undefined), taken, span)


def _of_text(kernel: Callable[..., Any], shapes: str, span: Span, subject: Value, *settings: Value) -> Value:
    """Runs an Arrow kernel once for each combination of settings. `shapes` has t for a text and n for a number."""
    size = common_size([subject, *settings])
    texts = subject.texts(size)
    given = [
        setting.texts() if shape == "t" else pa.array(np.trunc(setting.numbers()), from_pandas=True)
        for shape, setting in zip(shapes, settings, strict=False)
    ]
    codes = np.zeros(size, dtype=np.int64)
    if any(len(cells) > 1 for cells in given):
        codes = core.combined_codes([np.broadcast_to(core.exact_codes(cells).codes, size) for cells in given])
    # An empty piece gives the result its type, even where no row has an answer.
    pieces = [kernel(texts[:0], *(" " if shape == "t" else 1 for shape in shapes))]
    places, done = np.full(size, -1), 0
    for rows in filter(len, core.rows_by_code(codes, int(codes.max(initial=0)) + 1)):
        values = [cells[int(rows[0]) % len(cells)].as_py() for cells in given]
        values = [int(min(value, _LONGEST_TEXT)) if isinstance(value, float) else value for value in values]
        if None not in values and (piece := kernel(texts.take(rows), *values)) is not None:
            pieces.append(piece)
            places[rows] = done + np.arange(len(rows))
            done += len(rows)
    cells = core.taken(pa.concat_arrays(pieces), places)
    if not pa.types.is_string(cells.type):
        return computed(np.asarray(cells.cast(pa.float64())), [subject, *settings], span)
    checked = computed(np.where(np.asarray(cells.is_null()), np.nan, 0), [subject, *settings], span)
    return Value("text", kinds.emptied(cells), span, checked.undefined)


def _mid(texts: Any, start: int, count: int) -> Any:
    return pc.utf8_slice_codeunits(texts, start - 1, start - 1 + count) if start >= 1 and count >= 0 else None


def _right(texts: Any, count: int) -> Any:
    return pc.utf8_slice_codeunits(texts, -count) if count > 0 else _mid(texts, 1, count)


def _position(texts: Any, part: str) -> Any:
    before = pc.list_element(pc.split_pattern(texts, part, max_splits=1), 0)
    return pc.if_else(pc.match_substring(texts, part), pc.add(pc.utf8_length(before), 1), None)


def _substitute(span: Span, text: Value, old: Value, new: Value) -> Value:
    if new.quoted == "":
        return _of_text(lambda texts, part: pc.replace_substring(texts, part, ""), "t", span, text, old)
    return _of_text(pc.replace_substring, "tt", span, text, old, new)


def _value(span: Span, text: Value) -> Value:
    if text.kind != "text":
        return replace(text, cells=text.numbers(), span=span)
    filled = replace(text, cells=kinds.without_markers(core.cleaned(text.cells)))
    return computed(np.asarray(parse_numbers(filled.cells), dtype=float), [filled], span)


def _text(span: Span, value: Value, layout: Value) -> Value:
    pattern = layout.cells[0].as_py() if layout.kind == "text" and len(layout) == 1 else None
    if form := _NUMBER_FORMAT.fullmatch(pattern or ""):
        decimals = len(form["decimals"] or "")
        numbers = rounded(value.numbers() * (100 if form["percent"] else 1), decimals)
        coded = core.exact_codes(pa.array(numbers, from_pandas=True))
        width = len(form["whole"]) + decimals + bool(decimals)
        texts = [f"{x:0{width + (x < 0)}.{decimals}f}{form['percent']}" for x in coded.distinct.to_pylist()]
    elif pattern and _DATE_PARTS.search(pattern):
        coded = core.exact_codes(Value("date", value.dates() // DAY * DAY, span).as_arrow())
        texts = [_written_date(pattern, date) for date in coded.distinct.to_pylist()]
    else:
        raise layout.span.refuse(msg('The format must be like "000", "0.00" or "yyyy-mm-dd".'))
    return Value("text", core.taken(pa.array(texts, pa.string()), coded.codes), span, value.undefined)


def _written_date(pattern: str, date: Any) -> str:
    parts = {"yyyy": f"{date.year:04}", "mm": f"{date.month:02}", "dd": f"{date.day:02}"}
    return _DATE_PARTS.sub(lambda found: parts[found[0].lower()], pattern)


def _date_part(kernel: Callable[..., Any], span: Span, date: Value, *week_start: Value) -> Value:
    for start in week_start:
        if not np.all(start.numbers() == 2):
            raise start.span.refuse(msg("Weekdays run from Monday, 1, to Sunday, 7. Leave this argument out."))
    return computed(np.asarray(kernel(Value("date", date.dates(), span).as_arrow()), dtype=float), [date], span)


def _date(span: Span, *parts: Value) -> Value:
    if len(parts) == 1:
        read = parts[0]
        if read.kind != "date":
            read = Value.of_cells(kinds.convert(core.cleaned(read.texts()), "date"), span)
        return computed(read.cells // DAY * DAY, parts, span, "date")
    year, month, day = np.broadcast_arrays(*(part.numbers() for part in parts))
    limits = ((year, 9999), (month, 12), (day, 31))
    is_wrong = any_of([~((part >= 1) & (part <= most) & (part % 1 == 0)) for part, most in limits])
    months = np.where(is_wrong, 0, (year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + np.where(is_wrong, 0, day - 1).astype(np.int64)
    is_wrong = is_wrong | (days.astype("datetime64[M]") != months)
    return computed(np.where(is_wrong, np.nan, days.astype(np.int64) * DAY), parts, span, "date")


def _on_numbers(usage: str, operation: Callable[..., np.ndarray], *counts: int) -> Function:
    return Function(usage, counts, partial(calculated, operation))


def _on_text(usage: str, kernel: Callable[..., Any], shapes: str = "") -> Function:
    return Function(usage, [1 + len(shapes)], partial(_of_text, kernel, shapes))


ROW_FUNCTIONS: dict[str, Function] = {
    **{name: _on_numbers(f"{name}(x)", operation, 1) for name, operation in OF_ONE_NUMBER.items()},
    "round": _on_numbers("round(x, 2)", rounded, 1, 2),
    "int": _on_numbers("int(x)", np.floor, 1),
    "power": _on_numbers("power(x, 2)", power, 2),
    "log": _on_numbers("ln(x), log10(x), log(x, 2)", _logarithm, 2),
    "mod": _on_numbers("mod(x, 7)", np.mod, 2),
    "if": Function("if(x > 0, a, b)", [3], _if),
    "iferror": Function("iferror(x, 0)", [2], lambda span, x, fallback: chosen(x.is_empty(), fallback, x, span)),
    "isblank": Function("isblank(x)", [1], lambda span, x: Value("number", x.is_empty(), span, is_full=True)),
    "left": _on_text("left(t, 2)", lambda texts, count: _mid(texts, 1, count), "n"),
    "right": _on_text("right(t, 2)", _right, "n"),
    "mid": _on_text("mid(t, 3, 2)", _mid, "nn"),
    "len": _on_text("len(t)", pc.utf8_length),
    "trim": _on_text("trim(t)", lambda texts: pc.if_else(texts.is_valid(), core.cleaned(texts).fill_null(""), texts)),
    "upper": _on_text("upper(t)", pc.utf8_upper),
    "lower": _on_text("lower(t)", pc.utf8_lower),
    "contains": _on_text('contains(t, "a")', pc.match_substring, "t"),
    "substitute": Function('substitute(t, "a", "b")', [3], _substitute),
    "find": Function('find("a", t)', [2], lambda span, part, text: _of_text(_position, "t", span, text, part)),
    "value": Function("value(t)", [1], _value),
    "text": Function('text(x, "0.00")', [2], _text),
    **{
        name: Function(f"{name}(d)", [1], partial(_date_part, getattr(pc, name)))
        for name in ("year", "quarter", "month", "day", "hour", "minute")
    },
    "weekday": Function("weekday(d)", [1, 2], partial(_date_part, partial(pc.day_of_week, count_from_zero=False))),
    "date": Function("date(2023, 7, 1), date(t)", [1, 3], _date),
}
