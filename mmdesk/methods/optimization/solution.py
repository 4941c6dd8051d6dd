"""A solution as tables, columns and a chart, family by family."""

from dataclasses import dataclass

import numpy as np

from mmdesk.formula import Constant, syntax
from mmdesk.formula.model import Model
from mmdesk.i18n import Message, listing, msg
from mmdesk.methods import Inputs
from mmdesk.report import Axis, Block, Cells, Chart, Panel, TableBlock
from mmdesk.report.marks import Bars
from mmdesk.tables import Column, Table, unique_name

VARIABLE = msg("Variable")
_WIDEST_MATRIX = 40
_SHOWN_IN_FULL = 100
_MOST_BARS = 60


@dataclass(frozen=True)
class Family:
    name: str
    indices: list[str]
    keys: list[Constant]
    slots: np.ndarray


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
        matrices = [each for each in families if len(each.keys) == 2 and _fits_a_matrix(each)]
        listed = np.ones(len(self.point), dtype=bool)
        for family in matrices:
            listed[family.slots] = False
        blocks: list[Block] = [self._list(np.flatnonzero(listed))] if listed.any() else []
        blocks += [self._matrix(family) for family in matrices]
        charted = [each for each in families if len(each.keys) == 1 and 2 < len(each.slots) <= _MOST_BARS]
        return blocks + [self._bars(family) for family in charted[:1] if np.ptp(self.point[family.slots]) > 1e-6]

    def long_tables(self) -> dict[str, Table]:
        return {family.name: self._long_table(family) for family in self._families()}

    def table(self, inputs: Inputs) -> Table:
        """The one family with a column for each index, or else every variable by name."""
        families = self._families()
        if len(families) == 1 and len(families[0].slots) == len(self.point):
            return self._long_table(families[0])
        return Table.of({inputs.say(VARIABLE): self.model.variables.names, "value": self.point})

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
            family = Family(each.name.name, indices, list(each.keys), each.slots)
            if earlier := by_name.get(family.name):
                keys = [old.followed_by(new) for old, new in zip(earlier.keys, family.keys, strict=True)]
                family = Family(family.name, earlier.indices, keys, np.concatenate([earlier.slots, family.slots]))
            by_name[family.name] = family
        return list(by_name.values())

    def _key_cells(self, key: Constant) -> list[str] | list[float]:
        return self.model.vocabulary.names(key) if key.is_text else key.values.tolist()

    def _long_table(self, family: Family) -> Table:
        cells: dict[str, object] = {}
        for index, key in zip(family.indices, family.keys, strict=True):
            cells[unique_name(index, [*cells, "value"])] = self._key_cells(key)
        return Table.of(cells | {"value": self.point[family.slots]})

    def _list(self, slots: np.ndarray) -> TableBlock:
        zeros = np.count_nonzero(self.point[slots] == 0)
        note = None
        if len(slots) > _SHOWN_IN_FULL and 0 < zeros < len(slots):
            slots, note = slots[self.point[slots] != 0], msg("The {count} variables not listed are 0.", count=zeros)
        names = [self.model.variables.names[slot] for slot in slots]
        return TableBlock(
            "solution", msg("Solution"), [Cells(VARIABLE, names), Cells(msg("Value"), self.point[slots])], note
        )

    def _matrix(self, family: Family) -> TableBlock:
        (row_names, rows), (column_names, columns) = (self._levels(key) for key in family.keys)
        matrix = np.full((len(row_names), len(column_names)), np.nan)
        matrix[rows, columns] = self.point[family.slots]
        cells = [Cells(" \\ ".join(family.indices), row_names)]
        cells += [Cells(name, values) for name, values in zip(column_names, matrix.T, strict=True)]
        title = msg("Solution: {name}", name=f"{family.name}[{','.join(family.indices)}]")
        return TableBlock(f"solution:{family.name}", title, cells)

    def _levels(self, key: Constant) -> tuple[list[str], np.ndarray]:
        _, firsts, codes = np.unique(key.values, return_index=True, return_inverse=True)
        order = firsts.argsort() if key.is_text else np.arange(len(firsts))
        return self.model.vocabulary.names(key.take(firsts[order])), order.argsort()[codes]

    def _bars(self, family: Family) -> Chart:
        across = Axis(family.indices[0], categories=self.model.vocabulary.names(family.keys[0]))
        up = Axis(family.name, whole=bool(self.model.variables.is_integer[family.slots].all()))
        title = msg("Solution: {name}", name=f"{family.name}[{family.indices[0]}]")
        return Chart.of("solution_chart", title, Panel([Bars("value", self.point[family.slots])], across, up))


def _fits_a_matrix(family: Family) -> bool:
    rows, columns = (len(np.unique(key.values)) for key in family.keys)
    return columns <= _WIDEST_MATRIX and rows * columns <= 10 * len(family.slots)
