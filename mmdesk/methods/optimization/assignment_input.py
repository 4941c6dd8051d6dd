"""The options of assignment and transportation, and the table of costs that they describe."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.errors import InputError
from mmdesk.i18n import DEFAULT_DECIMALS, Text, msg
from mmdesk.methods import BaseOptions, Inputs, Rows, fields
from mmdesk.methods.cell_fields import CellName
from mmdesk.methods.optimization.network_input import place_of, unique_labels
from mmdesk.tables import Table
from mmdesk.tables.kinds import as_text

MOST_CELLS = 250_000
GOALS = {"min": msg("The least total cost"), "max": msg("The greatest total score")}


class AssignmentOptions(BaseOptions):
    label: Annotated[str | None, fields.LABEL] = None
    columns: Annotated[
        list[str] | None,
        fields.Columns(
            msg("Tasks or destinations (all if none is ticked)"),
            msg("With none ticked, all but the row names and the supply."),
        ),
    ] = None
    goal: Annotated[
        Literal["min", "max"], fields.Choice(msg("Goal"), msg("An empty cell forbids that pair."), GOALS)
    ] = "min"
    supply: Annotated[
        str | None, fields.Column(msg("Column of supplies"), msg("The most that each row can give. With none, 1."))
    ] = None
    demand_row: Annotated[
        str | None, CellName(msg("Row of demands"), msg("The most that each column can take. With none, 1."))
    ] = None

    @classmethod
    def suggested(cls, table: Table, given: Mapping[str, Any] | None = None) -> dict[str, Any]:
        options = super().suggested(table, given)
        for column in table.columns:
            if column.kind == "number" and re.search("产量|供应|供给|supply", column.name, re.IGNORECASE):
                options.setdefault("supply", column.name)
        if options.get("label") in table and table.row_count:
            last = as_text(table[options["label"]].cells[-1:])[0].as_py() or ""
            if re.search("销量|需求|demand", last, re.IGNORECASE):
                options.setdefault("demand_row", last)
        return options


@dataclass(frozen=True)
class Problem:
    header: Text
    sources: list[str]
    targets: list[str]
    costs: np.ndarray
    supply: np.ndarray
    demand: np.ndarray

    @cached_property
    def cost_format(self) -> Literal["full", "number"]:
        """Typed costs are shown as they were typed, and computed ones are rounded."""
        return "full" if np.array_equal(self.costs, self.costs.round(DEFAULT_DECIMALS), equal_nan=True) else "number"

    @property
    def is_one_each(self) -> bool:
        return bool(np.all(self.supply == 1) and np.all(self.demand == 1))


def read_problem(inputs: Inputs, options: AssignmentOptions) -> Problem:
    table = inputs.table
    targets = [name for name in options.columns or table.names if name not in (options.label, options.supply)]
    if not targets or table.row_count <= (options.demand_row is not None):
        raise InputError(msg("At least one row and one column of costs are needed."), "columns")
    if table.row_count * len(targets) > MOST_CELLS + len(targets):
        message = msg(
            "Up to {most} pairs can be handled, and the table has {count}.",
            most=MOST_CELLS,
            count=table.row_count * len(targets),
        )
        raise InputError(message, "columns")
    if options.label:
        inputs.refuse_gaps(options.label)
    everything = inputs.all_rows()
    names = unique_labels(inputs, options.label, everything.positions)
    matrix = np.full((table.row_count, len(targets)), np.nan)
    for place, name in enumerate(targets):
        if table[name].cells.null_count < table.row_count:
            matrix[:, place] = inputs.numbers(name)
    demand, rows = np.ones(len(targets)), everything
    if options.demand_row is not None:
        row = place_of(options.demand_row, names, "demand_row")
        demand, rows = _amounts(matrix[row], targets, "demand_row"), Rows(inputs, np.delete(rows.positions, row))
    sources = [names[row] for row in rows.positions]
    supply = _amounts(rows.numbers(options.supply), sources, "supply") if options.supply else np.ones(rows.n)
    return Problem(options.label or msg("Row"), sources, targets, matrix[rows.positions], supply, demand)


def _amounts(amounts: np.ndarray, names: list[str], option: str) -> np.ndarray:
    for place in np.flatnonzero(~(amounts >= 0))[:1]:
        if option == "supply":
            text = msg(
                "The supply of “{name}” is empty or negative. If that row holds demands, choose it as such.",
                name=names[place],
            )
        else:
            text = msg(
                "The demand of “{name}” is empty or negative. Correct it, or untick that column.", name=names[place]
            )
        raise InputError(text, option)
    return amounts
