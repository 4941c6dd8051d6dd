"""Gives a file's columns their kinds when no one sees them whole.

Each piece tells the styles in which it could be read. A column takes the first style that all its pieces allow.
"""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg
from mmdesk.methods.preparation.csv_pieces import Layout
from mmdesk.methods.tables.steps import cell_at
from mmdesk.tables import kinds
from mmdesk.tables.dates import DATE_ORDERS, parse_dates, possible_orders
from mmdesk.tables.numbers import first_identifier, has_mark, may_group_by_points, parse_numbers

Styles = frozenset[str]
_IN_ORDER = ("number", "percent", "date", *DATE_ORDERS, "text")
_MARKS: Styles = frozenset({"no points", "no commas", "points may group"})
"""What holds for the numbers of a file with semicolons. Like a style, each must hold in all of a column's pieces."""
ANY_STYLE: Styles = frozenset(_IN_ORDER) | _MARKS
ONLY_TEXT: Styles = frozenset({"text"})
NUMBER_STYLES: Styles = frozenset({"number", "percent"})


def preferred(styles: Styles) -> str:
    return next(style for style in _IN_ORDER if style in styles)


def is_ambiguous(styles: Styles) -> bool:
    """Dates such as 1/2/2023 that can be read in several orders stay text, as do numbers with unclear points."""
    if preferred(styles) in NUMBER_STYLES:
        return "no points" not in styles and ("points may group" in styles or "no commas" not in styles)
    return preferred(styles) in DATE_ORDERS and len(styles & DATE_ORDERS.keys()) > 1


def read_in(style: str, texts: Any, layout: Layout) -> tuple[Any, Styles]:
    """The cells in this style, and all the styles that would do. The cells mean nothing if it is not among them."""
    if style == "text":
        return texts, ONLY_TEXT
    cells = kinds.infer("", texts, decimal_comma=layout.decimal_comma, explain=False).cells
    if cells.null_count == len(cells):
        return pa.nulls(len(cells), pa.float64() if style in NUMBER_STYLES else pa.timestamp("us")), ANY_STYLE
    if pa.types.is_floating(cells.type):
        first = texts[pc.index(cells.is_valid(), True).as_py()].as_py()
        return cells, ONLY_TEXT | {"percent" if first.endswith(("%", "％")) else "number"} | _marks(texts, layout)
    filled = kinds.without_markers(texts)
    if pa.types.is_timestamp(cells.type) and parse_dates(filled).null_count == filled.null_count:
        return cells, ANY_STYLE - NUMBER_STYLES
    orders = possible_orders(filled)
    return next((parse_dates(filled, order) for order in orders if order == style), texts), ONLY_TEXT | set(orders)


def _marks(texts: Any, layout: Layout) -> Styles:
    if not layout.decimal_comma:
        return _MARKS
    holds = {
        "no points": not has_mark(texts, "."),
        "no commas": not has_mark(texts, ","),
        "points may group": layout.shows_decimal_comma and may_group_by_points(texts),
    }
    return frozenset(mark for mark in _MARKS if holds[mark])


def not_numbers(name: str, texts: Any, place: Callable[[int], Message], *, decimal_comma: bool) -> InputError:
    numbers = parse_numbers(texts, decimal_comma=decimal_comma)
    for row in kinds.misfits(texts, numbers)[:1]:
        where = {"column": name, "cell": cell_at(texts, row), "place": place(row)}
        return InputError(
            msg("“{column}” has “{cell}” in {place}, which is not a number. Correct or empty that cell.", **where)
        )
    if cell := first_identifier(texts, numbers):
        where = {"column": name, "cell": cell, "place": place(pc.index(texts, cell).as_py())}
        return InputError(msg("“{column}” has “{cell}” in {place}, which is an id and not an amount.", **where))
    return mixed_numbers(name)


def mixed_numbers(name: str) -> InputError:
    return InputError(
        msg("“{column}” is text, since it mixes ways of writing numbers, as 5% and 0.05 do.", column=name)
    )


def unclear_points(name: str) -> InputError:
    message = msg(
        "“{column}” has numbers with points, in a file that writes decimals with commas. "
        "Remove the points if they mark thousands, or else change them to commas.",
        column=name,
    )
    return InputError(message)
