"""Works out which cell of a template each result goes in. The form's preview and the run both use it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import product
from typing import Any

import pyarrow as pa

from mmdesk.core import tables as core
from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods.submission.template_options import Options
from mmdesk.tables import Kind, Table, kinds
from mmdesk.tables.reading.choices import CellRange, ImportChoices
from mmdesk.tables.reading.grid import Grid
from mmdesk.tables.reading.workbook import Workbook
from mmdesk.tables.template import Place, Value, address

MOST_RESULTS = 1_000_000


@dataclass(frozen=True)
class Entry:
    sheet: str
    down: str
    across: str
    value: Value


class Labels:
    """The labels down or across a block, or the names of the sheets. They match ours as the keys of a join do."""

    def __init__(self, places: Mapping[str, int], our_kind: Kind, pairs: Mapping[str, str]) -> None:
        self.places = places
        self._pairs = {core.key_text(ours): core.key_text(theirs) for ours, theirs in pairs.items()}
        self._kind = our_kind if our_kind != "text" else kinds.reread("", pa.array(list(places), pa.string())).kind
        values = self._as_values(list(places))
        counts = Counter(values)
        self._by_value = {
            value: place for value, place in zip(values, places.values(), strict=True) if value and counts[value] == 1
        }
        self._found: dict[str, int | None] = {}

    def find(self, label: str) -> int | None:
        if label not in self._found:
            key = self._pairs.get(core.key_text(label), core.key_text(label))
            if key in self.places:
                self._found[label] = self.places[key]
            else:
                self._found[label] = self._by_value.get(self._as_values([key])[0])
        return self._found[label]

    def _as_values(self, keys: list[str]) -> list[Any]:
        """Beside numbers or dates, `01` is 1 and `2023/7/1` is 2023-07-01."""
        cells = kinds.convert(pa.array(keys, pa.string()), self._kind).to_pylist()
        return [kinds.cell_text(cell) for cell in cells]


@dataclass
class Placement:
    cells: dict[str, dict[Place, Value]] = field(default_factory=dict)
    placed: list[tuple[Entry, Place]] = field(default_factory=list)
    unmatched: dict[str, list[str]] = field(default_factory=dict)
    """Each of our labels that has a result but no cell, with the template's labels that it might be."""


def place_results(table: Table, options: Options, workbook: Workbook) -> Placement:
    def labels(places: Mapping[str, int], our_column: str | None) -> Labels:
        return Labels(places, table[our_column].kind if our_column else "text", options.pairs or {})

    names = workbook.sheets
    sheets = labels({core.key_text(name): place for place, name in enumerate(names)}, options.sheet_column)
    blocks: dict[str, tuple[Labels, Labels]] = {}
    placement = Placement()
    for entry in _entries(table, options, workbook):
        if (place := sheets.find(entry.sheet)) is None:
            _note_unmatched(placement, entry, entry.sheet, sheets)
            continue
        if (sheet := names[place]) not in blocks:
            rows, columns = _labels_of(workbook.grid(sheet), sheet, options)
            top_labels = options.column_label if options.layout == "long" else None
            blocks[sheet] = labels(rows, options.row_label), labels(columns, top_labels)
        down, across = blocks[sheet]
        if (row := down.find(entry.down)) is None:
            _note_unmatched(placement, entry, entry.down, down)
        if (column := across.find(entry.across)) is None:
            _note_unmatched(placement, entry, entry.across, across)
        if row is not None and column is not None and entry.value is not None:
            _put(placement, entry, sheet, (row, column), options)
    if options.missing == "zero":
        for sheet, (down, across) in blocks.items():
            zeros = dict.fromkeys(product(down.places.values(), across.places.values()), _written(0.0, options))
            placement.cells[sheet] = zeros | placement.cells.get(sheet, {})
    placement.cells = {sheet: placement.cells[sheet] for sheet in names if sheet in placement.cells}
    return placement


def _note_unmatched(placement: Placement, entry: Entry, label: str, labels: Labels) -> None:
    """A 0 or an empty result needs no cell."""
    if entry.value and label not in placement.unmatched:
        placement.unmatched[label] = list(labels.places)


def _block_of(grid: Grid, block: str | None) -> CellRange:
    """The whole sheet unless a block is given."""
    return ImportChoices(cell_range=block).area(grid.row_count) or CellRange(0, 0, grid.row_count, len(grid.columns))


def _entries(table: Table, options: Options, workbook: Workbook) -> Iterator[Entry]:
    def texts(name: str) -> list[str]:
        return [text or "" for text in kinds.as_text(table[name].cells).to_pylist()]

    if options.layout == "long" and options.column_label and options.value:
        sources = [(texts(options.column_label), options.value)]
    elif options.layout == "wide" and options.columns:
        sources = [([name] * table.row_count, name) for name in options.columns]
    else:
        blank = "columns" if options.layout == "wide" else "value" if options.column_label else "column_label"
        raise options.option(blank).blame(msg("This must be filled in."))
    if table.row_count * len(sources) > MOST_RESULTS:
        raise InputError(msg("A template takes at most {limit} results. Filter the table first.", limit=MOST_RESULTS))
    sheets = [options.sheet or workbook.sheets[0]] * table.row_count
    if options.sheet_column:
        sheets = texts(options.sheet_column)
    for across, name in sources:
        cells = table[name].cells if table[name].kind != "date" else kinds.as_text(table[name].cells)
        yield from map(Entry, sheets, texts(options.row_label), across, cells.to_pylist())


def _labels_of(grid: Grid, sheet: str, options: Options) -> tuple[dict[str, int], dict[str, int]]:
    """As keys: those down the side with their rows, and those across the top with their columns."""
    area = _block_of(grid, options.block)
    label_row = area.top if options.label_row is None else options.label_row - 1
    if label_row >= grid.row_count or area.left >= len(grid.columns):
        raise InputError(msg("The block lies outside the sheet “{sheet}”. Choose it again.", sheet=sheet), "block")
    rows = [row for row in range(area.top, min(area.bottom, grid.row_count)) if row != label_row]
    columns = range(area.left + 1, min(area.right, len(grid.columns)))
    down = _keyed(grid, sheet, [(row, area.left) for row in rows], side=0)
    return down, _keyed(grid, sheet, [(label_row, column) for column in columns], side=1)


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
