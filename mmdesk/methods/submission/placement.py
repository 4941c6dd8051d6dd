"""Works out which cell of a template each result goes in. The form's preview and the run both use it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Context, Decimal

from mmdesk.core import tables as core
from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods.submission.template_options import Options
from mmdesk.tables import Table
from mmdesk.tables.kinds import as_text
from mmdesk.tables.reading.choices import CellRange, ImportChoices
from mmdesk.tables.reading.grid import Grid
from mmdesk.tables.reading.workbook import Workbook
from mmdesk.tables.template import Place, Value, address

MAX_RESULTS = 500_000


@dataclass(frozen=True)
class Entry:
    sheet: str
    down: str
    across: str
    value: Value


@dataclass(frozen=True)
class Labels:
    """A block's labels as keys, each with its row or column."""

    down: dict[str, int]
    across: dict[str, int]


@dataclass
class Placement:
    cells: dict[str, dict[Place, Value]] = field(default_factory=dict)
    placed: list[tuple[Entry, Place]] = field(default_factory=list)
    unmatched: dict[str, list[str]] = field(default_factory=dict)
    """Each of our labels that has a result but no cell, with the template's labels that it might be."""


def place_results(table: Table, options: Options, workbook: Workbook) -> Placement:
    pairs = {core.key_text(ours): core.key_text(theirs) for ours, theirs in (options.pairs or {}).items()}
    sheets = {core.key_text(name): name for name in workbook.sheets}
    labels: dict[str, Labels] = {}
    placement = Placement()
    for entry in _entries(table, options, workbook):
        sheet_key, down, across = (
            pairs.get(key, key) for key in map(core.key_text, (entry.sheet, entry.down, entry.across))
        )
        sheet = sheets.get(sheet_key)
        if sheet is not None and sheet not in labels:
            labels[sheet] = _labels_of(workbook.grid(sheet), sheet, options)
        if sheet is None:
            lacking = {entry.sheet: list(workbook.sheets)}
        else:
            sides = ((entry.down, down, labels[sheet].down), (entry.across, across, labels[sheet].across))
            lacking = {label: list(known) for label, key, known in sides if key not in known}
        if lacking and entry.value:
            placement.unmatched |= lacking
        elif sheet is not None and not lacking and entry.value is not None:
            _put(placement, entry, sheet, (labels[sheet].down[down], labels[sheet].across[across]), options)
    for sheet, found in labels.items() if options.missing == "zero" else ():
        places = ((row, column) for row in found.down.values() for column in found.across.values())
        placement.cells[sheet] = dict.fromkeys(places, _written(0.0, options)) | placement.cells.get(sheet, {})
    return placement


def block_of(grid: Grid, block: str | None) -> CellRange:
    """The whole sheet unless a block is given."""
    return ImportChoices(cell_range=block).area(grid.row_count) or CellRange(0, 0, grid.row_count, len(grid.columns))


def _entries(table: Table, options: Options, workbook: Workbook) -> Iterator[Entry]:
    def texts(name: str) -> list[str]:
        return [text or "" for text in as_text(table[name].cells).to_pylist()]

    if options.layout == "long" and options.column_label and options.value:
        sources = [(texts(options.column_label), options.value)]
    elif options.layout == "wide" and options.columns:
        sources = [([name] * table.row_count, name) for name in options.columns]
    else:
        blank = "columns" if options.layout == "wide" else "value" if options.column_label else "column_label"
        raise options.option(blank).blame(msg("This must be filled in."))
    if table.row_count * len(sources) > MAX_RESULTS:
        raise InputError(msg("A template takes at most {limit} results. Filter the table first.", limit=MAX_RESULTS))
    sheets = (
        texts(options.sheet_column) if options.sheet_column else [options.sheet or workbook.sheets[0]] * table.row_count
    )
    for across, name in sources:
        cells = table[name].cells if table[name].kind != "date" else as_text(table[name].cells)
        yield from map(Entry, sheets, texts(options.row_label), across, cells.to_pylist())


def _labels_of(grid: Grid, sheet: str, options: Options) -> Labels:
    area = block_of(grid, options.block)
    label_row = area.top if options.label_row is None else options.label_row - 1
    if label_row >= grid.row_count or area.left >= len(grid.columns):
        raise InputError(msg("The block lies outside the sheet “{sheet}”. Choose it again.", sheet=sheet), "block")
    rows = [row for row in range(area.top, min(area.bottom, grid.row_count)) if row != label_row]
    columns = range(area.left + 1, min(area.right, len(grid.columns)))
    down = _keyed(grid, sheet, [(row, area.left) for row in rows], side=0)
    return Labels(down, _keyed(grid, sheet, [(label_row, column) for column in columns], side=1))


def _keyed(grid: Grid, sheet: str, places: list[Place], side: int) -> dict[str, int]:
    found: dict[str, int] = {}
    for place in places:
        if label := grid.columns[place[1]][place[0]].as_py():
            if core.key_text(label) in found:
                message = msg(
                    "“{label}” is repeated at {cell} of the sheet “{sheet}”. "
                    "Choose a block in which each label stands once.",
                    label=label,
                    cell=address(place),
                    sheet=sheet,
                )
                raise InputError(message, "block")
            found[core.key_text(label)] = place[side]
    return found


def _put(placement: Placement, entry: Entry, sheet: str, place: Place, options: Options) -> None:
    cells = placement.cells.setdefault(sheet, {})
    if place in cells:
        message = msg(
            "Two results belong in {cell} of the sheet “{sheet}” ({down}, {across}). Filter or sum them first.",
            cell=address(place),
            sheet=sheet,
            down=entry.down,
            across=entry.across,
        )
        raise InputError(message)
    cells[place] = _written(entry.value, options)
    placement.placed.append((Entry(sheet, entry.down, entry.across, cells[place]), place))


def _written(value: Value, options: Options) -> Value:
    if isinstance(value, float) and options.decimals is not None:
        step = Decimal(1).scaleb(-options.decimals)
        value = float(Decimal(f"{value:.15g}").quantize(step, ROUND_HALF_UP, Context(prec=400)))
    return None if options.zeros_as_blanks and value == 0 else value
