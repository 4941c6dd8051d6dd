"""Reads a text file piece by piece, by the rules for opening one, without ever holding it whole."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg
from mmdesk.tables import Column, Table, kinds
from mmdesk.tables.numbers import shows_decimal_comma
from mmdesk.tables.reading.assemble import NoData, named_columns
from mmdesk.tables.reading.delimited import TextFile
from mmdesk.tables.reading.layout import find_layout
from mmdesk.tables.reading.workbook import SIGNATURES

PIECE_BYTES = 4 << 20
_HEAD_BYTES = 1 << 18
_LONGEST_RECORD = 32 << 20
_HEAD_ROWS = 200


@dataclass(frozen=True)
class Layout:
    """What every piece of a file needs to know."""

    file_name: str
    separator: str
    places: Mapping[str, int]
    width: int | None
    """Of the header, if there is one."""
    encoding: str | None
    """None while nothing but ASCII was seen."""
    shows_decimal_comma: bool

    @property
    def decimal_comma(self) -> bool:
        return self.separator == ";"


@dataclass(frozen=True)
class Piece:
    """Whole records, as they stand in the file."""

    content: bytes
    layout: Layout
    is_last: bool
    first_line: int

    def place(self, row: int) -> Message:
        """Where one of its rows stands in the file, as an editor counts lines."""
        line = TextFile(self._as_utf8(), "utf-8", self.layout.separator).line_of_row(row)
        return msg("line {number}", "of a file", number=self.first_line + line.number - 1)

    def texts(self, names: Sequence[str]) -> tuple[dict[str, Any], int]:
        """The trimmed cells of these columns, and the number of rows."""
        with blamed_on(self.layout.file_name):
            # With a stray quotation mark earlier, a last cell of several lines would look as if it never closed.
            guard = b"-\n" if not self.is_last and b'"' in self.content and self.content.count(b'"') % 2 else b""
            grid = TextFile(self._as_utf8() + guard, "utf-8", self.layout.separator).grid()
            beyond = grid.columns[self.layout.width :] if self.layout.width else []
            for cells in (cells for cells in beyond if cells.null_count < len(cells)):
                row = pc.index(cells.is_valid(), True).as_py()
                message = msg(
                    "There are more fields than the header has in {place}, such as “{cell}”. Correct that line.",
                    place=self.place(row),
                    cell=cells[row].as_py(),
                )
                raise InputError(message)
        count = grid.row_count - bool(guard)
        if self.is_last and grid.filled_counts().any():
            count = find_layout(grid, 0).stop
        columns = [*grid.columns, pa.chunked_array([pa.nulls(count, pa.string())])]
        return {name: columns[min(self.layout.places[name], len(grid.columns))][:count] for name in names}, count

    def _as_utf8(self) -> bytes:
        if self.content.isascii():
            return self.content
        try:
            return self.content.decode(self.layout.encoding or "utf-8").encode()
        except UnicodeError as error:
            raise _mixed_encodings(self.layout.encoding or "utf-8") from error


@dataclass(frozen=True)
class CsvFile:
    path: Path
    layout: Layout
    head: Table
    """Its first rows, with the kinds that those alone suggest."""
    is_utf16: bool
    body_start: int
    lines_above: int

    @staticmethod
    def at(path: Path) -> CsvFile:
        with blamed_on(path.name):
            status = path.stat()
            return _examined(path, status.st_mtime_ns, status.st_size)

    def require(self, names: Sequence[str]) -> None:
        for name in names:
            if name not in self.layout.places:
                message = msg(
                    "“{file}” has no column “{name}”. Its columns are: {names}.",
                    file=self.path.name,
                    name=name,
                    names=listing(self.layout.places, 12),
                )
                raise InputError(message, "files")

    def pieces(self, size: int = PIECE_BYTES) -> Iterator[Piece]:
        """The last piece takes the remainder too, so that it holds any footnotes whole."""
        layout, held, rest, skip = self.layout, b"", b"", self.body_start
        line = self.lines_above + 1
        with blamed_on(self.path.name):
            for chunk in _chunks(self.path, size, self.is_utf16):
                rest, skip = rest + chunk[skip:], max(skip - len(chunk), 0)
                end = _end_of_records(rest, layout.separator) if len(rest) >= size else 0
                if end:
                    if held.strip():
                        layout = _with_encoding(layout, held)
                        yield Piece(held, layout, False, line)
                    line += held.count(b"\n") or held.count(b"\r")
                    held, rest = rest[:end], rest[end:]
                elif len(rest) > _LONGEST_RECORD:
                    raise InputError(msg('A quotation mark (") is never closed. Remove or close it.'))
            if (held := held + rest).strip():
                yield Piece(held, _with_encoding(layout, held), True, line)


@contextmanager
def blamed_on(file_name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            msg("In “{file}”: {problem}", file=file_name, problem=error.message), error.field or "files"
        ) from error
    except OSError as error:
        message = msg("“{name}” cannot be read. Check that it is a file that you may open.", name=file_name)
        raise InputError(message, "files") from error


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16).startswith(SIGNATURES)


@lru_cache(maxsize=16)
def _examined(path: Path, modified: int, size: int) -> CsvFile:
    if is_workbook(path):
        raise InputError(msg("Only CSV files can be summarized unopened. Open this workbook instead."))
    start = next(_chunks(path, _HEAD_BYTES, False), b"")
    is_utf16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    start = next(_chunks(path, _HEAD_BYTES, True), b"") if is_utf16 else start
    if not start.strip():
        raise NoData
    is_whole = size <= _HEAD_BYTES
    lines = start if is_whole else start[: max(start.rfind(b"\n"), start.rfind(b"\r")) + 1]
    text = TextFile.decode(lines, "utf-8" if is_utf16 else None, None)
    skipped = len(lines.splitlines()) - len(text.content.splitlines())
    if not is_whole:
        text = replace(text, content=text.content[: _end_of_records(text.content, text.separator)])
    grid = text.grid()
    found = find_layout(grid, None)
    bodies = [cells[found.start : found.stop] for cells in grid.columns]
    named = named_columns(found.header, bodies, [])
    place_of = {id(body): place for place, body in enumerate(bodies)}
    header_rows = range(found.top, found.top + len(found.header))
    layout = Layout(
        path.name,
        text.separator,
        {name: place_of[id(body)] for name, body in named.items()},
        max((text.line_of_row(row).field_count for row in header_rows), default=None),
        None if lines.isascii() and not is_utf16 else text.encoding,
        grid.decimal_comma and any(map(shows_decimal_comma, bodies)),
    )
    head = Table.of(
        Column.of(name, kinds.infer(name, body[:_HEAD_ROWS], decimal_comma=layout.decimal_comma, explain=False).cells)
        for name, body in named.items()
    )
    above = skipped + text.line_of_row(found.start).number - 1 if found.start < grid.row_count else len(lines)
    return CsvFile(path, layout, head, is_utf16, sum(map(len, lines.splitlines(keepends=True)[:above])), above)


def _chunks(path: Path, size: int, is_utf16: bool) -> Iterator[bytes]:
    """UTF-16 comes as UTF-8. In the other encodings, line breaks and quotation marks are already their ASCII bytes."""
    decoder = codecs.getincrementaldecoder("utf-16")()
    with path.open("rb") as file:
        while chunk := file.read(size):
            try:
                yield decoder.decode(chunk).encode() if is_utf16 else chunk
            except UnicodeError as error:
                raise _mixed_encodings("utf-16") from error


def _with_encoding(layout: Layout, content: bytes) -> Layout:
    if layout.encoding is not None or content.isascii():
        return layout
    return replace(layout, encoding=TextFile.decode(b"-\n" + content, None, "").encoding)


def _end_of_records(content: bytes, separator: str) -> int:
    """Where the last complete record ends. A line break inside quotes ends none."""
    newline = b"\n" if b"\n" in content else b"\r"
    if b'"' not in content:
        return content.rfind(newline) + 1
    starts = re.escape(separator.encode()) + newline
    quoted = rb'(?<![^%s])"(?:[^"]++|"")*+"' % starts
    match = re.match(rb'(?:(?:[^"%s]++|%s|(?<=[^%s])")*+%s)*+' % (newline, quoted, starts, newline), content)
    return match.end() if match else 0


def _mixed_encodings(encoding: str) -> InputError:
    return InputError(
        msg("Part of the file is not {encoding}, as its start is. Save it as UTF-8.", encoding=encoding.upper())
    )
