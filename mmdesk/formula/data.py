"""Table columns as the data of a model: `column`, `matrix(...)`, `set(...)` and `lookup(...)`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mmdesk.errors import InputError
from mmdesk.formula import syntax
from mmdesk.formula.containers import Array, Family, Vocabulary
from mmdesk.formula.expressions import Constant
from mmdesk.formula.spelling import unknown_name
from mmdesk.i18n import listing, msg


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table, as far as formulas need to know it."""

    names: Sequence[str] = ()
    row_count: int = 0
    read: Callable[[str], np.ndarray] = lambda name: np.empty(0)
    """Floats with NaN for an empty cell, or an object array of texts with None."""


NO_SHEET = Sheet()


class Data:
    def __init__(self, main: Sheet, others: Mapping[str, Sheet], vocabulary: Vocabulary) -> None:
        self.main = main
        self.others = others
        self._vocabulary = vocabulary
        self._main_names = set(main.names)
        self._cells: dict[tuple[Sheet, str], Constant] = {}

    def is_column(self, node: syntax.Node) -> bool:
        return isinstance(node, syntax.TableColumn) or (isinstance(node, syntax.Name) and node.name in self._main_names)

    def column(self, node: syntax.Node) -> Array:
        """Without its trailing empty cells."""
        cells = self._read(node, *self._place(node, self.main))
        filled = np.flatnonzero(~np.isnan(cells.values))
        length = int(filled[-1]) + 1 if len(filled) else 0
        return Array(cells.take(np.arange(length)), (length,))

    def columns_between(self, ends: syntax.Range) -> list[Array]:
        sheet, first = self._place(ends.first, self.main)
        _, last = self._place(ends.last, sheet, only=True)
        start, stop = sorted(sheet.names.index(name) for name in (first, last))
        table = next((name for name, other in self.others.items() if other is sheet), None)
        return [
            self.column(syntax.TableColumn(ends.span, table, name) if table else syntax.Name(ends.span, name))
            for name in sheet.names[start : stop + 1]
        ]

    def lookup(self, call: syntax.Call) -> Family:
        value_node, *key_nodes = call.arguments
        sheet, value_name = self._place(value_node, self.main)
        values = self._read(value_node, sheet, value_name)
        keys = [self._read(node, *self._place(node, sheet, only=True)) for node in key_nodes]
        rows = np.flatnonzero(~np.any([np.isnan(cells.values) for cells in (values, *keys)], axis=0))
        values = values.take(rows)
        family = Family(values, tuple(key.take(rows) for key in keys))
        first = family.first_with_same_key()
        for clash in np.flatnonzero(values.values != values.values[first])[:1]:
            pair = np.array([first[clash], clash])
            problem = msg(
                "The key {key} has two different values of “{column}”, in rows {rows}. "
                "Add another key column, or keep one row for each key.",
                key=[self._vocabulary.names(key.take(pair))[0] for key in family.keys],
                column=value_name,
                rows=(rows[pair] + 1).tolist(),
            )
            raise call.span.refuse(problem)
        distinct = np.unique(first)
        return Family(values.take(distinct), tuple(key.take(distinct) for key in family.keys))

    def _place(self, node: syntax.Node, sheet: Sheet, *, only: bool = False) -> tuple[Sheet, str]:
        """The table and name of a column. A bare name is looked up in `sheet`, and with `only` every name."""
        if isinstance(node, syntax.TableColumn):
            if node.table not in self.others:
                problem = msg("There is no table “{name}”. Add it under “More tables”.", name=node.table)
                raise node.span.refuse(problem)
            if only and self.others[node.table] is not sheet:
                raise node.span.refuse(msg("These columns must all come from one table."))
            sheet, name = self.others[node.table], node.column
        elif isinstance(node, syntax.Name):
            name = node.name
        else:
            raise node.span.refuse(msg("The name of a column is needed here."))
        if name in sheet.names:
            return sheet, name
        if not sheet.names:
            raise node.span.refuse(unknown_name(name, ()))
        problem = msg(
            "The table has no column “{name}”. Its columns are: {names}.", name=name, names=listing(sheet.names, 12)
        )
        raise node.span.refuse(problem)

    def _read(self, node: syntax.Node, sheet: Sheet, name: str) -> Constant:
        if (sheet, name) not in self._cells:
            try:
                cells = sheet.read(name)
            except InputError as error:
                raise node.span.refuse(error.message) from error
            is_text = cells.dtype == object
            if is_text:
                codes = {text: self._vocabulary.code(text) for text in dict.fromkeys(cells) if text and text.strip()}
                cells = np.array([codes.get(text, np.nan) for text in cells], dtype=float)
            self._cells[sheet, name] = Constant(cells, is_text=is_text)
        return self._cells[sheet, name]


def distinct_members(cells: Constant) -> Array:
    filled = cells.values[~np.isnan(cells.values)]
    members = filled[np.sort(np.unique(filled, return_index=True)[1])]
    return Array(Constant(members, is_text=cells.is_text, is_member=True), (len(members),))


def side_by_side(columns: Sequence[Constant]) -> Array:
    cells = np.full((max(column.size for column in columns), len(columns)), np.nan)
    for place, column in enumerate(columns):
        cells[: column.size, place] = column.values
    return Array(Constant(cells.ravel(), is_text=columns[0].is_text), cells.shape)
