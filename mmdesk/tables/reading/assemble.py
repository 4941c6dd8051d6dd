"""Turns a grid into a table: names, kinds, and the notes that go with them."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.engine.progress import SILENT, Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg
from mmdesk.tables import kinds
from mmdesk.tables.numbers import Cells, has_mark, may_group_by_points, shows_decimal_comma
from mmdesk.tables.reading import limits
from mmdesk.tables.reading.choices import ImportChoices
from mmdesk.tables.reading.delimited import Line
from mmdesk.tables.reading.grid import Grid, Row
from mmdesk.tables.reading.layout import Layout, find_layout
from mmdesk.tables.snapshot import KIND_NAMES, Column, Table, column_threads, unique_name

_TOTAL_NAMES = ["合计", "总计", "total"]


class NoData(InputError):
    def __init__(self) -> None:
        super().__init__(msg("There are no rows of data here. Check the file, the sheet and the cell range."))


def assemble(
    grid: Grid, choices: ImportChoices, progress: Progress = SILENT, line_of_row: Callable[[int], Line] | None = None
) -> tuple[Table, list[Message]]:
    """`line_of_row` is given for text files, where a value beyond the header means that cells have shifted."""
    area = choices.area(grid.row_count)
    whole, grid = grid, (grid.cut(area) if area else grid).without_margins()
    if not grid.columns:
        raise NoData
    layout = find_layout(grid, choices.header_rows, exact=area is not None)
    if layout.start == layout.stop:
        raise NoData
    limits.check_shape(layout.stop - layout.start, len(grid.columns))
    bodies = [column[layout.start : layout.stop] for column in grid.columns]
    if line_of_row and layout.header and not area and not any(row[-1] for row in layout.header):
        _refuse_shifted_cells(whole, layout, line_of_row)

    notes = list(layout.notes)
    if grid.merged:
        notes.append(msg("{count} merged {count:range was|ranges were} filled in.", count=len(grid.merged)))
    named = named_columns(layout.header, bodies, notes)
    for name in choices.kinds.keys() - named.keys():
        raise InputError(
            msg("The table has no column “{name}”. Its columns are: {names}.", name=name, names=listing(named))
        )

    pointed = set()
    if grid.decimal_comma and any(map(shows_decimal_comma, bodies)):
        pointed = {name for name, body in named.items() if may_group_by_points(body) and has_mark(body, ".")}

    def read(name: str) -> kinds.Reading:
        if name in pointed and name not in choices.kinds:
            return _kept_for_its_points(name, named[name])
        return _read_column(name, named[name], choices, grid.decimal_comma)

    columns = []
    with column_threads() as pool:
        for name, reading in zip(progress.each(list(named)), pool.map(read, named), strict=True):
            # An edit would otherwise give the column its kind afresh, and read those points as decimal marks.
            is_fixed = name in choices.kinds or name in pointed
            columns.append(replace(Column.of(name, reading.cells), kind_is_chosen=is_fixed))
            notes += reading.notes
    return Table.of(columns), [*notes, *_observations(columns, grid.is_text_file)]


def _refuse_shifted_cells(whole: Grid, layout: Layout, line_of_row: Callable[[int], Line]) -> None:
    rows_above = next(row for row in range(whole.row_count) if any(whole.rows(row, row + 1)[0]))
    width = max(line_of_row(rows_above + layout.top + index).field_count for index in range(len(layout.header)))
    start = rows_above + layout.start
    bodies = [column[start : rows_above + layout.stop] for column in whole.columns[width:]]
    if beyond := [body for body in bodies if body.null_count < len(body)]:
        row = start + min(pc.index(body.is_valid(), True).as_py() for body in beyond)
        message = msg(
            "Line {line} has more fields than the header, so its values would land in the wrong columns. "
            "Correct that line, or choose another separator.",
            line=line_of_row(row).number,
        )
        raise InputError(message)


def named_columns(header: list[Row], bodies: list[Cells], notes: list[Message]) -> dict[str, Cells]:
    given = [_joined_name([row[position] for row in header]) for position in range(len(bodies))]
    kept = [(name, body) for name, body in zip(given, bodies, strict=True) if name or body.null_count < len(body)]
    named: dict[str, Cells] = {}
    taken = set(given)
    made_up = []
    for position, (name, body) in enumerate(kept, start=1):
        if not name or name in named:
            name = unique_name(name or f"V{position}", taken)
            taken.add(name)
            made_up.append(name)
        named[name] = body
    if made_up and header:
        notes.append(msg("Blank or repeated column names became: {names}.", names=listing(made_up)))
    return named


def _joined_name(parts: Row) -> str:
    return "_".join(dict.fromkeys(" ".join(part.split()) for part in parts if part))


def _read_column(name: str, texts: Cells, choices: ImportChoices, decimal_comma: bool) -> kinds.Reading:
    kind = choices.kinds.get(name)
    if kind is None:
        return kinds.infer(name, texts, decimal_comma=decimal_comma, date_order=choices.date_order)
    cells = kinds.convert(texts, kind, decimal_comma=decimal_comma, date_order=choices.date_order)
    lost = kinds.misfits(texts, cells)
    if not len(lost):
        return kinds.Reading(cells)
    note = msg(
        "“{column}” was set to {kind}, which left {count} {count:cell|cells} empty, such as “{cell}” in row {row}.",
        column=name,
        kind=KIND_NAMES[kind],
        count=len(lost),
        cell=texts[int(lost[0])].as_py(),
        row=int(lost[0]) + 1,
    )
    return kinds.Reading(cells, (note,))


def _kept_for_its_points(name: str, texts: Cells) -> kinds.Reading:
    note = msg(
        "“{column}” stays text: this file writes decimals with commas, so its points may mark thousands. "
        "If they do, remove them with Find and replace. Then set the column to Number.",
        column=name,
    )
    return kinds.Reading(texts, (note,))


def _observations(columns: list[Column], is_text_file: bool) -> Iterator[Message]:
    """What is left alone, but worth knowing."""
    if empty := [column.name for column in columns if column.cells.null_count == len(column)]:
        yield msg("These columns are empty: {names}.", names=listing(empty))
        if not is_text_file:
            yield msg("If they hold formulas, save the file once in Excel or WPS, so that it stores their results.")
    gappy = [
        msg("{column} ({count})", column=column.name, count=column.cells.null_count)
        for column in columns
        if 0 < column.cells.null_count < len(column)
    ]
    if gappy:
        yield msg("Empty cells: {columns}.", columns=listing(gappy))
    first = columns[0]
    if first.kind == "text":
        totals = first.cells.filter(pc.is_in(pc.ascii_lower(first.cells), pa.array(_TOTAL_NAMES)))
        if len(totals):
            yield msg("A row is named “{name}”. Delete it if it only sums up the others.", name=totals[0].as_py())
    if backwards := [column.name for column in columns if _runs_backwards(column)]:
        yield msg("Time runs backwards in {names}: the newest row is first.", names=listing(backwards))
    years = [int(column.name[:4]) for column in columns if column.name.removesuffix("年").isdecimal()]
    if len(years) >= 3 and _are_falling_years(np.array(years)):
        yield msg("The years run backwards across the columns: the newest is first.")


def _runs_backwards(column: Column) -> bool:
    if column.kind == "text" or len(column) < 3 or column.cells.null_count:
        return False
    if column.cells[0].as_py() <= column.cells[-1].as_py():
        return False
    values = column.cells.to_numpy()
    return _are_falling_years(values) if column.kind == "number" else bool(np.all(values[1:] <= values[:-1]))


def _are_falling_years(values: np.ndarray) -> bool:
    return bool(values[0] <= 2100 and values[-1] >= 1900 and np.all(np.diff(values) == -1))
