"""A solution as tables, columns and a chart, family by family."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from mmdesk.errors import InputError
from mmdesk.formula import Constant, syntax
from mmdesk.formula.model import Model
from mmdesk.formula.variables import Declaration
from mmdesk.i18n import Message, listing, msg
from mmdesk.methods import Inputs
from mmdesk.report import Axis, Block, Cells, Chart, Panel, TableBlock
from mmdesk.report.marks import Bars
from mmdesk.report.table_parts import TableParts
from mmdesk.tables import Column, Table, unique_name

VARIABLE = msg("Variable")
_WIDEST_MATRIX = 40
_SHOWN_IN_FULL = 24
_MOST_BARS = 60


@dataclass(frozen=True)
class Family:
    name: str
    indices: list[str]
    keys: list[Constant]
    slots: np.ndarray
    is_by_row: bool
    """Its first index runs from 1 to `rows`."""

    @property
    def title(self) -> Message:
        return msg("Solution: {name}", name=f"{self.name}[{','.join(self.indices)}]")

    @property
    def key_kinds(self) -> list[tuple[str, bool]]:
        """For each index a name of its own, also in x[i,i], and whether it is text."""
        names: list[str] = []
        for index in self.indices:
            names.append(unique_name(index, names))
        return [(name, key.is_text) for name, key in zip(names, self.keys, strict=True)]


@dataclass(frozen=True)
class Solution:
    model: Model
    point: np.ndarray

    def in_words(self) -> Message:
        """A few values, or else those that are not 0."""
        names, used = self.model.variables.names, np.flatnonzero(self.point)
        is_few = len(names) <= 6 or len(used) == len(names)
        shown = np.arange(len(names)) if is_few else used
        pairs = [Message("{name} = {value}", {"name": names[slot], "value": self.point[slot]}) for slot in shown]
        if is_few:
            return msg("It is reached at {values}.", values=listing(pairs, 6))
        if not pairs:
            return msg("It is reached with every variable at 0.")
        return msg("It is reached at {values}; the other variables are 0.", values=listing(pairs, 6))

    def blocks(self) -> list[Block]:
        families = self._families()
        tabled = [each for each in families if len(each.keys) > 1 or self._row_names(each, each.keys[0])]
        listed = np.ones(len(self.point), dtype=bool)
        for family in tabled:
            listed[family.slots] = False
        blocks: list[Block] = [self._list(np.flatnonzero(listed))] if listed.any() else []
        blocks += [self._matrix(each) if _fits_a_matrix(each) else self._by_key(each) for each in tabled]
        return blocks + [self._bars(each) for each in families if self._is_worth_bars(each)][:1]

    def long_tables(self) -> dict[str, Table]:
        return {family.name: self._long_table(family) for family in self._families()}

    def table(self, inputs: Inputs) -> tuple[Table, list[TableParts]]:
        """A row for each variable and a column for each index, and the way to each family's own table."""
        families = self._families()
        if len(families) == 1 and len(families[0].slots) == len(self.point):
            return self._long_table(families[0]), []
        names = np.array(self.model.variables.names, dtype=object)
        keys: dict[tuple[str, bool], np.ndarray] = {}
        for family in families:
            names[family.slots] = family.name
            for kind, key in zip(family.key_kinds, family.keys, strict=True):
                keys.setdefault(kind, np.full(len(names), None))[family.slots] = self._key_cells(key)
        cells: dict[str, object] = {inputs.say(VARIABLE): names}
        headers = {}
        for kind, members in keys.items():
            headers[kind] = unique_name(kind[0], [*cells, "value"])
            cells[headers[kind]] = members
        columns = {family.name: [*(headers[kind] for kind in family.key_kinds), "value"] for family in families}
        parts = [TableParts(inputs.say(VARIABLE), columns)] if families else []
        return Table.of(cells | {"value": self.point}), parts

    def columns(self, inputs: Inputs) -> list[Column]:
        """The families that have a member for each row of the table."""
        return [
            Column.of(family.name, self.point[family.slots[order]])
            for family in self._families()
            if len(family.keys) == 1 and (order := self._in_row_order(family.keys[0], inputs.table)) is not None
        ]

    def _in_row_order(self, key: Constant, table: Table) -> np.ndarray | None:
        if key.size != table.row_count:
            return None
        if key.is_text or key.is_member:
            members = self._key_cells(key)
            return np.arange(key.size) if any(column.cells.to_pylist() == members for column in table.columns) else None
        return key.values.argsort() if np.array_equal(np.sort(key.values), np.arange(1, key.size + 1)) else None

    def _families(self) -> list[Family]:
        by_name: dict[str, Family] = {}
        for each in self.model.variables.declarations:
            if not each.indices or not len(each.slots):
                continue
            indices = [
                index.name if isinstance(index, syntax.Name) else f"i{place}"
                for place, index in enumerate(each.indices, 1)
            ]
            family = Family(each.name.name, indices, list(each.keys), each.slots, _runs_over_rows(each))
            if earlier := by_name.get(family.name):
                keys = [old.followed_by(new) for old, new in zip(earlier.keys, family.keys, strict=True)]
                family = Family(
                    family.name, earlier.indices, keys, np.concatenate([earlier.slots, family.slots]), False
                )
            by_name[family.name] = family
        return list(by_name.values())

    def _key_cells(self, key: Constant) -> list[str] | list[float]:
        return self.model.vocabulary.names(key) if key.is_text else key.values.tolist()

    def _long_table(self, family: Family) -> Table:
        cells: dict[str, object] = {}
        for index, key in zip(family.indices, family.keys, strict=True):
            cells[unique_name(index, [*cells, "value"])] = self._key_cells(key)
        return Table.of(cells | {"value": self.point[family.slots]})

    def _row_names(self, family: Family, rows: Constant) -> list[Cells]:
        """For an index over the table's rows, the names in its first column, if that names them."""
        sheet = self.model.scope.data.main
        if not (family.is_by_row and sheet.names):
            return []
        with suppress(InputError):
            names = sheet.read(sheet.names[0])
            if names.dtype == object and rows.values.max() <= len(names):
                return [Cells(sheet.names[0], names[rows.values.astype(int) - 1].tolist())]
        return []

    def _worth_listing(self, slots: np.ndarray) -> tuple[np.ndarray, Message | None]:
        """The places among these slots that a table shows, and its note. A long one leaves out the zeros."""
        used = np.flatnonzero(self.point[slots])
        if len(slots) <= _SHOWN_IN_FULL or len(used) in (0, len(slots)):
            return np.arange(len(slots)), None
        return used, msg("The {count} variables not listed are 0.", count=len(slots) - len(used))

    def _list(self, slots: np.ndarray) -> TableBlock:
        shown, note = self._worth_listing(slots)
        variables, slots = self.model.variables, slots[shown]
        values = [int(self.point[slot]) if variables.is_integer[slot] else self.point[slot] for slot in slots]
        columns = [Cells(VARIABLE, [variables.names[slot] for slot in slots]), Cells(msg("Value"), values)]
        return TableBlock("solution", msg("Solution"), columns, note)

    def _by_key(self, family: Family) -> TableBlock:
        shown, note = self._worth_listing(family.slots)
        names = (self.model.vocabulary.names(key.take(shown)) for key in family.keys)
        first, *others = map(Cells, family.indices, names)
        value = Cells(msg("Value"), self.point[family.slots[shown]])
        columns = [first, *self._row_names(family, family.keys[0].take(shown)), *others, value]
        return TableBlock(f"solution:{family.name}", family.title, columns, note)

    def _is_worth_bars(self, family: Family) -> bool:
        values = self.point[family.slots]
        return (
            len(family.keys) == 1
            and len(values) <= _MOST_BARS
            and len(np.unique(np.rint(1e6 * (values / (np.abs(values).max() or 1))))) > 2
        )

    def _matrix(self, family: Family) -> TableBlock:
        (row_names, rows), (column_names, columns) = (self._levels(key) for key in family.keys)
        matrix = np.full((len(row_names), len(column_names)), np.nan)
        matrix[rows, columns] = self.point[family.slots]
        cells = [Cells(" \\ ".join(family.indices), row_names)]
        cells += self._row_names(family, Constant(np.unique(family.keys[0].values)))
        cells += [Cells(name, values) for name, values in zip(column_names, matrix.T, strict=True)]
        return TableBlock(f"solution:{family.name}", family.title, cells)

    def _levels(self, key: Constant) -> tuple[list[str], np.ndarray]:
        _, firsts, codes = np.unique(key.values, return_index=True, return_inverse=True)
        order = firsts.argsort() if key.is_text else np.arange(len(firsts))
        return self.model.vocabulary.names(key.take(firsts[order])), order.argsort()[codes]

    def _bars(self, family: Family) -> Chart:
        numbered = Cells(family.indices[0], self.model.vocabulary.names(family.keys[0]))
        members = next(iter(self._row_names(family, family.keys[0])), numbered)
        across = Axis(members.header, categories=[name or "" for name in members.values])
        up = Axis(family.name, whole=bool(self.model.variables.is_integer[family.slots].all()))
        return Chart.of("solution_chart", family.title, Panel([Bars("value", self.point[family.slots])], across, up))


def _runs_over_rows(declared: Declaration) -> bool:
    index = declared.indices[0]
    for loop in declared.loops.loops if declared.loops and isinstance(index, syntax.Name) else ():
        if loop.index == index.span.text and isinstance(loop.domain, syntax.Range):
            return (loop.domain.first.span.text, loop.domain.last.span.text) == ("1", "rows")
    return False


def _fits_a_matrix(family: Family) -> bool:
    if len(family.keys) != 2:
        return False
    rows, columns = (len(np.unique(key.values)) for key in family.keys)
    return columns <= _WIDEST_MATRIX and rows * columns <= 10 * len(family.slots)
