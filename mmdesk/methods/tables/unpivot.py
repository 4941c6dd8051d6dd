import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from mmdesk.core import tables as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.tables.samples import ORDERS
from mmdesk.methods.tables.steps import StepOptions, check_size, stacked, table_report
from mmdesk.report import Report
from mmdesk.tables import Column, Table, kinds, unique_name

_TOTAL = re.compile(r"合 ?计|总 ?计|(?<![a-z])totals?(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, eq=False, kw_only=True)
class StackedColumns(fields.Columns):
    def suggest(self, free: Sequence[Column]) -> Any:
        names = super().suggest(free)
        return [name for name in names if name not in _totals_among(names)]


class Options(StepOptions):
    columns: Annotated[
        list[str],
        StackedColumns(
            msg("Columns to stack"),
            msg("Such as one column for each week. The other columns are repeated."),
            kinds=fields.ANY_KIND,
            role="measure",
        ),
    ]
    name_column: Annotated[
        str, fields.Words(msg("Column for their names"), msg("What the names stand for, such as Week."))
    ] = "name"
    value_column: Annotated[
        str, fields.Words(msg("Column for their cells"), msg("What the cells stand for, such as Quantity."))
    ] = "value"
    numbers_from_names: Annotated[
        bool, fields.Flag(msg("Take the number in each name"), msg("W001 becomes 1, and 1906* becomes 1906."))
    ] = False
    drop_empty: Annotated[bool, fields.Flag(msg("Leave out empty cells"), msg("Zeros always stay."))] = False

    @classmethod
    def from_selection(cls, selected: Sequence[Column]) -> dict[str, Any]:
        return super().from_selection(selected) if len(selected) > 1 else {}


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    table, chosen = inputs.table, set(options.columns)
    wide = table.select(chosen).columns
    repeated = [column for column in table.columns if column.name not in chosen]
    dropped = sum(column.cells.null_count for column in wide) if options.drop_empty else 0
    check_size(table.row_count * len(wide) - dropped, len(repeated) + 2)
    names = [column.name for column in wide]
    labels = _numbers_in(names) if options.numbers_from_names else kinds.read_values("", names).cells
    cells, became_text = stacked([column.cells for column in wide])
    _warn(inputs, wide, became_text)

    if dropped:
        rows, places = np.nonzero(np.column_stack([column.filled() for column in wide]))
    else:
        rows, places = np.repeat(np.arange(table.row_count), len(wide)), np.tile(np.arange(len(wide)), table.row_count)
    columns = [column.with_cells(column.cells.take(rows)) for column in repeated]
    values = cells.take(places * table.row_count + rows)
    for name, new in ((options.name_column, labels.take(places)), (options.value_column, values)):
        columns.append(Column.of(unique_name(name, {column.name for column in columns}), new))
    said = msg(
        "The {count} {count:column|columns}, from “{first}” to “{last}”, {count:was|were} stacked: "
        "their names are in “{names}” and their cells in “{values}”.",
        count=len(wide),
        first=names[0],
        last=names[-1],
        names=columns[-2].name,
        values=columns[-1].name,
    )
    return table_report(inputs, Table.of(columns), said, {})


def _numbers_in(names: Sequence[str]) -> Any:
    owners: dict[float, str] = {}
    for name in names:
        digits = re.search(r"\d{1,300}", name)
        if digits is None:
            message = msg("The name “{name}” has no number in it. Leave that column out.", name=name)
            raise InputError(message, "numbers_from_names")
        number = float(digits[0])
        if owners.setdefault(number, name) != name:
            message = msg(
                "“{first}” and “{second}” both give the number {number:full}. Keep the names as they are.",
                first=owners[number],
                second=name,
                number=number,
            )
            raise InputError(message, "numbers_from_names")
    return pa.array(list(owners), pa.float64())


def _totals_among(names: Sequence[str]) -> list[str]:
    """Where every name says total, as in Total 2022 and Total 2023, none adds up the others."""
    totals = [name for name in names if _TOTAL.search(core.key_text(name))]
    return totals if len(totals) < max(len(names), 2) else []


def _warn(inputs: Inputs, wide: Sequence[Column], became_text: bool) -> None:
    if became_text:
        odd = [column.name for column in wide if column.kind != "number" and column.cells.null_count < len(column)]
        text = msg("The stacked cells became text, since {columns} hold another kind of cell.", columns=listing(odd))
        inputs.warn("kind_changed", text)
    if totals := _totals_among([column.name for column in wide]):
        text = msg("“{column}” was stacked too. If it adds up the others, every sum counts twice.", column=totals[0])
        inputs.warn("total_column", text)


METHOD = Method(
    id="unpivot",
    name=msg("Wide to long"),
    summary=msg("Turns a column for each week or year into a row for each, which joins and summaries need."),
    aliases=("melt", "reshape", "逆透视", "二维表转一维表", "面板数据"),
    options=Options,
    run=run,
    examples=[
        Example(
            {
                "columns": ["W01..W08"],
                "name_column": msg("Week number"),
                "value_column": msg("Quantity ordered"),
                "numbers_from_names": True,
            },
            ORDERS,
        )
    ],
    reads_every_column=True,
    is_table_step=True,
)
