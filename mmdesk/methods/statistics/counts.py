"""A table of counts, from rows of data or typed into the form."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, listing, msg
from mmdesk.methods import BaseOptions, Inputs, fields
from mmdesk.methods.matrix_field import Matrix, Names, names_or_numbers
from mmdesk.methods.statistics import checks

MOST_CELLS = 10_000
_MANY_LEVELS = 20
_FROM_ROWS, _TYPED = fields.When("source", "rows"), fields.When("source", "typed")


class CountOptions(BaseOptions):
    source: Annotated[
        Literal["rows", "typed"],
        fields.Choice(
            msg("Where the counts come from"),
            msg("A finished cross table can be typed or pasted, with no data open."),
            {"rows": msg("Count two columns of the data"), "typed": msg("Type or paste a table of counts")},
        ),
    ] = "rows"
    row_variable: Annotated[
        str | None,
        fields.Column(
            msg("Row variable"),
            msg("Its categories become the rows of the cross table."),
            kinds=fields.ANY_KIND,
            role="category",
            when=_FROM_ROWS,
        ),
    ] = None
    column_variable: Annotated[
        str | None,
        fields.Column(
            msg("Column variable"),
            msg("Its categories become the columns of the cross table."),
            kinds=fields.ANY_KIND,
            role="category",
            when=_FROM_ROWS,
        ),
    ] = None
    count_column: Annotated[
        str | None,
        fields.Column(
            msg("Column of frequencies"),
            msg("Only if a row stands for several cases, like Weight Cases in SPSS."),
            when=_FROM_ROWS,
        ),
    ] = None
    count_table: Annotated[
        list[list[float]] | None,
        Matrix(
            msg("Table of counts"),
            msg("Whole numbers of cases, without the totals."),
            row_names="row_names",
            column_names="column_names",
            when=_TYPED,
        ),
    ] = None
    row_names: Annotated[
        list[str] | None,
        Names(msg("Names of the rows"), msg("One for each row of counts."), edited_with="count_table", when=_TYPED),
    ] = None
    column_names: Annotated[
        list[str] | None,
        Names(
            msg("Names of the columns"), msg("One for each column of counts."), edited_with="count_table", when=_TYPED
        ),
    ] = None


@dataclass(frozen=True)
class Side:
    """The rows or the columns of a table of counts."""

    title: Text
    names: list[str]
    field: str


@dataclass(frozen=True)
class Counts:
    rows: Side
    columns: Side
    observed: np.ndarray

    @property
    def is_typed(self) -> bool:
        """Then the two variables have no names of their own."""
        return self.rows.field == "count_table"

    def by_cell(self, matrix: np.ndarray) -> dict[str, dict[str, Any]]:
        lines = zip(self.rows.names, matrix.tolist(), strict=True)
        return {name: dict(zip(self.columns.names, line, strict=True)) for name, line in lines}


def read_counts(inputs: Inputs, options: CountOptions) -> Counts:
    """With no empty row or column, and at least two of each."""
    has_variables = options.row_variable or options.column_variable
    if options.count_table and has_variables:
        raise InputError(msg("Give either two columns of the data or a table of counts, not both."), "count_table")
    is_typed = options.count_table or (options.source == "typed" and not has_variables)
    counts = _typed(options) if is_typed else _tallied(inputs, options)
    used_rows, used_columns = counts.observed.sum(axis=1) > 0, counts.observed.sum(axis=0) > 0
    rows, columns = _used(inputs, counts.rows, used_rows), _used(inputs, counts.columns, used_columns)
    return Counts(rows, columns, counts.observed[np.ix_(used_rows, used_columns)].astype(np.int64))


def _typed(options: CountOptions) -> Counts:
    if not options.count_table or not options.count_table[0]:
        raise InputError(msg("Type or paste the counts."), "count_table")
    observed = np.array(options.count_table)
    _refuse_many_cells(observed.shape[0], observed.shape[1], "count_table")
    if (misfits := checks.is_no_count(observed)).any():
        row, column = np.argwhere(misfits)[0]
        place = msg("Row {row}, column {column}", row=row + 1, column=column + 1)
        raise _no_count(place, observed[row, column], "count_table")
    rows = names_or_numbers(options.row_names, observed.shape[0], "row_names")
    columns = names_or_numbers(options.column_names, observed.shape[1], "column_names")
    sides = Side(msg("Row variable"), rows, "count_table"), Side(msg("Column variable"), columns, "count_table")
    return Counts(*sides, observed)


def _tallied(inputs: Inputs, options: CountOptions) -> Counts:
    first, second = options.row_variable, options.column_variable
    if first is None or second is None or first == second:
        message = msg("Choose two different columns of categories, or type a table of counts.")
        raise InputError(message, "row_variable" if first is None else "column_variable")
    rows = inputs.complete_rows([first, second, options.count_column])
    down, across = rows.levels(first), rows.levels(second)
    checks.refuse_many_groups(first, down, MOST_CELLS // 2, "row_variable")
    checks.refuse_many_groups(second, across, MOST_CELLS // 2, "column_variable")
    _refuse_many_cells(len(down), len(across), "row_variable" if len(down) > len(across) else "column_variable")
    weights = rows.numbers(options.count_column) if options.count_column else np.ones(rows.n)
    if (misfits := checks.is_no_count(weights)).any():
        index = misfits.argmax()
        place = msg("Row {row} of “{column}”", row=rows.row_numbers[index], column=options.count_column)
        raise _no_count(place, weights[index], "count_column")
    observed = np.zeros((len(down), len(across)))
    np.add.at(observed, (down.codes, across.codes), weights)
    return Counts(Side(first, down.names, "row_variable"), Side(second, across.names, "column_variable"), observed)


def _no_count(place: Message, value: float, field: str) -> InputError:
    message = msg(
        "{place} is {value:full}, which is not a count. Give whole numbers of cases, not shares or percentages.",
        place=place,
        value=float(value),
    )
    return InputError(message, field)


def _refuse_many_cells(rows: int, columns: int, field: str) -> None:
    if rows * columns > MOST_CELLS:
        message = msg(
            "The cross table would be {rows} × {columns}, and the limit is {limit} cells. "
            "Choose columns of categories, or put the values into bins first.",
            rows=rows,
            columns=columns,
            limit=MOST_CELLS,
        )
        raise InputError(message, field)


def _used(inputs: Inputs, side: Side, is_used: np.ndarray) -> Side:
    names = [name for name, used in zip(side.names, is_used, strict=True) if used]
    if len(names) < 2:
        message = msg("“{variable}” needs at least 2 categories that have cases.", variable=side.title)
        raise InputError(message, side.field)
    if len(names) < len(side.names):
        empty = listing(name for name, used in zip(side.names, is_used, strict=True) if not used)
        text = msg("Left out of “{variable}” for having no cases: {levels}.", variable=side.title, levels=empty)
        inputs.warn("empty_level", text)
    if len(names) > _MANY_LEVELS:
        text = msg(
            "“{variable}” has {count} categories. If it is a measurement, put it into bins first.",
            variable=side.title,
            count=len(names),
        )
        inputs.warn("many_levels", text)
    return Side(side.title, names, side.field)
