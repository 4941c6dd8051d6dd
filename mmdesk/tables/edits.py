"""What a user does to a table. Each edit is plain data, so a project records how its tables came to be."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from itertools import count

import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.engine.progress import SILENT, Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg
from mmdesk.tables import kinds
from mmdesk.tables.numbers import Cells
from mmdesk.tables.ordering import sort_order
from mmdesk.tables.reading import limits
from mmdesk.tables.snapshot import Column, Kind, Table, new_row_ids, unique_name
from mmdesk.tables.splicing import joined, settled, spliced, write_texts


@dataclass(frozen=True)
class Edit:
    """Rows and columns count from 0."""

    def apply(self, table: Table) -> Table:
        raise NotImplementedError

    def label(self) -> Message:
        raise NotImplementedError


@dataclass(frozen=True)
class WriteCells(Edit):
    """Typing, pasting, clearing and filling. The table grows to hold the block."""

    row: int
    column: int
    texts: Sequence[Cells]
    """An array or list of texts for each column of the block."""
    names: Sequence[str | None] = ()
    """New names for those columns, when the block was pasted with its header."""

    def apply(self, table: Table) -> Table:
        rows, width = self.row + len(self.texts[0]), self.column + len(self.texts)
        limits.check_shape(max(rows, table.row_count), max(width, len(table.columns)))
        if rows > table.row_count:
            table = InsertRows(table.row_count, rows - table.row_count).apply(table)
        if width > len(table.columns):
            table = InsertColumns(len(table.columns), width - len(table.columns)).apply(table)
        columns = list(table.columns)
        for offset, texts in enumerate(self.texts, start=self.column):
            columns[offset] = write_texts(
                columns[offset], self.row, pa.array(texts, pa.string()) if isinstance(texts, list) else texts
            )
        for offset, name in enumerate(self.names, start=self.column):
            if name and name.strip():
                others = {column.name for column in columns} - {columns[offset].name}
                columns[offset] = columns[offset].renamed(unique_name(" ".join(name.split()), others))
        return table.with_columns(columns)

    def label(self) -> Message:
        return msg("Edit {count:cell|cells}", count=len(self.texts) * len(self.texts[0]))


@dataclass(frozen=True)
class InsertRows(Edit):
    at: int
    count: int

    def apply(self, table: Table) -> Table:
        limits.check_shape(table.row_count + self.count, len(table.columns))
        columns = tuple(
            column.with_cells(spliced(column.cells, self.at, 0, pa.nulls(self.count, column.cells.type)))
            for column in table.columns
        )
        return Table(columns, spliced(table.row_ids, self.at, 0, new_row_ids(self.count)))

    def label(self) -> Message:
        return msg("Insert rows")


@dataclass(frozen=True)
class DeleteRows(Edit):
    start: int
    count: int

    def apply(self, table: Table) -> Table:
        shorter = _rearranged(table, lambda cells: joined([cells[: self.start], cells[self.start + self.count :]]))
        return shorter.with_columns(map(settled, shorter.columns))

    def label(self) -> Message:
        return msg("Delete rows")


@dataclass(frozen=True)
class MoveRows(Edit):
    start: int
    count: int
    to: int
    """Where the first of them ends up."""

    def apply(self, table: Table) -> Table:
        def move(cells: Cells) -> Cells:
            rest = joined([cells[: self.start], cells[self.start + self.count :]])
            return spliced(rest, self.to, 0, cells[self.start : self.start + self.count])

        return _rearranged(table, move)

    def label(self) -> Message:
        return msg("Move rows")


@dataclass(frozen=True)
class SortRows(Edit):
    column: str
    descending: bool = False

    def apply(self, table: Table) -> Table:
        return table.take(sort_order([table[self.column].cells], [self.descending]))

    def label(self) -> Message:
        return msg("Sort by “{column}”", column=self.column)


@dataclass(frozen=True)
class ReorderRows(Edit):
    """A sort by something outside the table's own columns, such as a computed score."""

    order: Cells

    def apply(self, table: Table) -> Table:
        return table.take(self.order)

    def label(self) -> Message:
        return msg("Sort rows")


@dataclass(frozen=True)
class InsertColumns(Edit):
    at: int
    count: int = 1

    def apply(self, table: Table) -> Table:
        limits.check_shape(table.row_count, len(table.columns) + self.count)
        taken = set(table.names)
        added = []
        for position in range(self.at + 1, self.at + self.count + 1):
            added.append(Column.of(_free_name(position, taken), pa.nulls(table.row_count, pa.float64())))
            taken.add(added[-1].name)
        return table.with_columns([*table.columns[: self.at], *added, *table.columns[self.at :]])

    def label(self) -> Message:
        return msg("Insert columns")


@dataclass(frozen=True)
class DeleteColumns(Edit):
    names: Sequence[str]

    def apply(self, table: Table) -> Table:
        return table.select(set(table.names) - set(self.names))

    def label(self) -> Message:
        return msg("Delete columns")


@dataclass(frozen=True)
class MoveColumns(Edit):
    start: int
    count: int
    to: int

    def apply(self, table: Table) -> Table:
        moved = table.columns[self.start : self.start + self.count]
        rest = table.columns[: self.start] + table.columns[self.start + self.count :]
        return table.with_columns([*rest[: self.to], *moved, *rest[self.to :]])

    def label(self) -> Message:
        return msg("Move columns")


@dataclass(frozen=True)
class RenameColumn(Edit):
    old: str
    new: str

    def apply(self, table: Table) -> Table:
        return _with_column(table, table[self.old].renamed(checked_name(self.new, set(table.names) - {self.old})))

    def label(self) -> Message:
        return msg("Rename column")


@dataclass(frozen=True)
class SetKind(Edit):
    """Cells that do not fit become empty, so show `cells_lost` to the user first. None works the kind out again."""

    column: str
    kind: Kind | None

    def apply(self, table: Table) -> Table:
        column = table[self.column]
        if self.kind not in (None, column.kind):
            column = column.with_cells(kinds.convert(kinds.as_text(column.cells), self.kind or "text"))
        return _with_column(table, settled(replace(column, kind_is_chosen=self.kind is not None)))

    def cells_lost(self, table: Table) -> list[str]:
        if self.kind in (None, "text", table[self.column].kind):
            return []
        texts = kinds.as_text(table[self.column].cells)
        return texts.filter(kinds.convert(texts, self.kind or "text").is_null()).drop_null().to_pylist()

    def label(self) -> Message:
        return msg("Change the kind of “{column}”", column=self.column)


@dataclass(frozen=True)
class BlankStrays(Edit):
    """Empties the few cells that keep a column from being numbers or dates."""

    column: str

    def apply(self, table: Table) -> Table:
        column = table[self.column]
        fits = kinds.convert(column.cells, kinds.leaning(column.cells)).is_valid()
        return _with_column(table, settled(column.with_cells(pc.if_else(fits, column.cells, None))))

    def label(self) -> Message:
        return msg("Empty the odd cells of “{column}”", column=self.column)


@dataclass(frozen=True)
class Search:
    text: str
    whole_cell: bool = False
    match_case: bool = False

    @property
    def pattern(self) -> str:
        literal = "".join(rf"\x{{{ord(character):x}}}" for character in self.text)
        return ("" if self.match_case else "(?i)") + (f"^{literal}$" if self.whole_cell else literal)

    def matches(self, column: Column) -> Cells:
        if column.kind != "text" and self.text.strip("0123456789+-.e: "):
            return pa.repeat(False, len(column))
        return pc.fill_null(pc.match_substring_regex(kinds.as_typed(column.cells), self.pattern), False)


@dataclass(frozen=True)
class ReplaceAll(Edit):
    search: Search
    replacement: str
    columns: Sequence[str]

    def apply(self, table: Table) -> Table:
        for column in map(table.__getitem__, self.columns):
            if pc.any(self.search.matches(column)).as_py():
                table = _with_column(table, write_texts(column, 0, self.replaced(kinds.as_typed(column.cells))))
        return table

    def replaced(self, texts: Cells) -> Cells:
        return pc.replace_substring_regex(texts, self.search.pattern, self.replacement.replace("\\", "\\\\"))

    def label(self) -> Message:
        return msg("Replace “{text}”", text=self.search.text)


def apply_edit(edit: Edit, table: Table, progress: Progress = SILENT) -> Table:
    """The form in which the engine runs an edit."""
    return edit.apply(table)


def checked_name(name: str, taken: Container[str]) -> str:
    name = " ".join(name.split())
    if not name:
        raise InputError(msg("A name cannot be empty."))
    if name in taken:
        raise InputError(msg("The name “{name}” is already in use. Choose another.", name=name))
    return name


def _free_name(position: int, taken: Container[str]) -> str:
    return next(name for number in count(position) if (name := f"V{number}") not in taken)


def _with_column(table: Table, changed: Column) -> Table:
    return table.with_columns(changed if column.id == changed.id else column for column in table.columns)


def _rearranged(table: Table, rearrange: Callable[[Cells], Cells]) -> Table:
    columns = tuple(column.with_cells(rearrange(column.cells)) for column in table.columns)
    return Table(columns, rearrange(table.row_ids))
