"""What the user may decide about a file, and what comes of reading it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg
from mmdesk.tables.dates import DATE_ORDERS, DateOrder
from mmdesk.tables.snapshot import KIND_NAMES, Kind, Table

SEPARATORS = {",": msg("comma"), "\t": msg("tab"), ";": msg("semicolon"), " ": msg("spaces"), "": msg("none")}
_RANGE = re.compile(r"\$?([A-Z]{1,3})\$?([1-9]\d*)[:：]\$?([A-Z]{1,3})\$?([1-9]\d*)?")


@dataclass(frozen=True)
class CellRange:
    """Zero-based, with the ends left out, as in a slice."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str, row_count: int = 0) -> "CellRange":
        """From a range such as `B3:F20`. `B3:F` runs to the last of `row_count` rows."""
        match = _RANGE.fullmatch(text.strip().upper())
        if not match:
            raise InputError(msg("“{text}” is not a cell range. Write it like B3:F20.", text=text))
        left, top, right, bottom = match.groups()
        return cls(int(top) - 1, _column_number(left) - 1, int(bottom or row_count), _column_number(right))


@dataclass(frozen=True)
class ImportChoices:
    """None means automatic."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_rows: int | None = None
    cell_range: str | None = None
    date_order: DateOrder | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)

    def check(self) -> None:
        if self.header_rows is not None and self.header_rows not in range(11):
            raise InputError(msg("The number of header rows must be from 0 to 10."))
        if self.separator is not None and (len(self.separator) > 1 or self.separator in ('"', "\n", "\r")):
            raise InputError(msg("The separator must be one character, such as a comma."))
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(msg("The date order must be one of: {choices}.", choices=list(DATE_ORDERS)))
        if not set(self.kinds.values()) <= set(KIND_NAMES):
            raise InputError(msg("A column's kind must be one of: {choices}.", choices=list(KIND_NAMES)))

    def area(self, row_count: int) -> CellRange | None:
        return CellRange.parse(self.cell_range, row_count) if self.cell_range else None


@dataclass(frozen=True)
class Imported:
    table: Table
    choices: ImportChoices
    """The user's choices, with the sheet, encoding and separator as they were resolved."""
    notes: tuple[Message, ...] = ()
    """What was decided about the cells. A clean file has none."""
    facts: tuple[Message, ...] = ()
    """What is true of any file: which sheet, encoding and separator."""
    sheets: tuple[str, ...] = ()


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number
