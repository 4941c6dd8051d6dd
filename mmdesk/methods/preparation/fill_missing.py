from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.core import preparation as core
from mmdesk.core import tables
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.preparation import filling_report
from mmdesk.methods.preparation.columns import columns_report
from mmdesk.methods.preparation.filling_report import FILLINGS, Filling, Series
from mmdesk.methods.preparation.samples import AIR
from mmdesk.methods.tables.cell_fields import Texts, places_among, read_as
from mmdesk.methods.tables.history import group_codes, read_history, read_times
from mmdesk.methods.tables.steps import StepOptions
from mmdesk.report import Report
from mmdesk.report.blocks import Remedy
from mmdesk.tables import Column, kinds, roles
from mmdesk.tables.levels import Levels
from mmdesk.tables.timeline import Timeline

MUCH_MISSING = 0.3
MOST_DISTANCES = 3_000_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class GappyColumns(fields.Columns):
    def suggest(self, free: Sequence[Column]) -> Any:
        """A made-up id, name or date would be a false record."""
        gappy = [column for column in free if 0 < column.cells.null_count < len(column)]
        return [column.name for column in gappy if not roles.is_label(column) and not roles.is_time(column)]


class Options(StepOptions):
    columns: Annotated[
        list[str], GappyColumns(msg("Columns"), msg("Their empty cells are filled."), kinds=fields.ANY_KIND)
    ]
    method: Annotated[
        Literal["mean", "median", "mode", "constant", "previous", "linear", "knn"] | None,
        fields.Choice(
            msg("Fill with"),
            msg("Automatic takes the median or the commonest text; with a time, a line or the previous text."),
            {None: msg("Automatic"), **FILLINGS},
        ),
    ] = None
    value: Annotated[
        str | None,
        fields.Words(
            msg("Value to fill in"), msg("Such as 0 for “not detected”."), when=fields.When("method", "constant")
        ),
    ] = None
    k: Annotated[
        int,
        fields.Integer(
            msg("Number of similar rows"),
            msg("Rows are compared on the standardized columns chosen above."),
            at_least=1,
            when=fields.When("method", "knn"),
        ),
    ] = 5
    time: Annotated[
        str | None,
        fields.Column(
            msg("Time"),
            msg("Without it, the rows are taken in their order."),
            kinds=fields.ANY_KIND,
            when=fields.When("method", None, "previous", "linear"),
        ),
    ] = None
    group: Annotated[
        str | None,
        fields.Column(
            msg("Within groups of"), msg("Each cell is filled from its own group only."), kinds=fields.ANY_KIND
        ),
    ] = None
    missing_codes: Annotated[
        Sequence[str], Texts(msg("Also count as empty"), msg("Codes for a missing value, such as -999."))
    ] = ()


@dataclass
class Filler:
    inputs: Inputs
    """With the missing codes already emptied."""
    original: Inputs
    options: Options
    progress: Progress

    @cached_property
    def groups(self) -> np.ndarray:
        return group_codes(self.original, [self.options.group] if self.options.group else [])

    @cached_property
    def timeline(self) -> Timeline:
        time = self.options.time
        if time and self.original.table[time].kind == "date":
            return Timeline(np.asarray(self.original.table[time].cells.cast(pa.int64()), dtype=float), "instant")
        return read_times(self.original, time)

    @cached_property
    def order(self) -> np.ndarray:
        return read_history(self.original, self.groups, self.options.time, self.timeline).order

    @cached_property
    def neighbors(self) -> np.ndarray:
        x = self.inputs.all_rows().matrix(self.options.columns)
        if x.shape[1] < 2:
            raise InputError(msg("Similar rows are found through the other columns. Choose at least 2."), "columns")
        members = tables.rows_by_code(self.groups, int(self.groups.max(initial=-1)) + 1)
        members = [rows for rows in members if np.isnan(x[rows]).any()]
        if sum(len(rows) * int(np.isnan(x[rows]).sum()) for rows in members) > MOST_DISTANCES:
            message = msg(
                "Empty cells times rows is over {limit}, which is too many to compare. "
                "Fill within groups, or choose another way.",
                limit=MOST_DISTANCES,
            )
            raise InputError(message, "method")
        for done, rows in enumerate(members):
            share = self.progress.part(done / len(members), (done + 1) / len(members))
            x[rows] = core.neighbor_fill(x[rows], self.options.k, share)
        return x

    def fill(self, name: str) -> Filling:
        column, method = self.inputs.table[name], self.options.method or self._automatic(name)
        if method == "constant":
            return Filling(column, Column.of(name, self._with_constant(column)), method)
        if column.cells.null_count == len(column):
            message = msg("“{column}” is wholly empty. Fill it with a fixed value, or leave it out.", column=name)
            raise InputError(message, "columns")
        estimates = pa.array(self._estimates(column, method), from_pandas=True)
        return Filling(column, Column.of(name, pc.coalesce(column.cells, estimates)), method)

    def _automatic(self, name: str) -> str:
        for_numbers, for_texts = ("linear", "previous") if self.options.time else ("median", "mode")
        return for_numbers if self.inputs.is_numeric(name) else for_texts

    def _estimates(self, column: Column, method: str) -> Any:
        cells = column.cells.combine_chunks()
        if method == "mode":
            return tables.taken(cells, core.modal_rows(Levels.of(cells).codes, self.groups))
        if method == "previous":
            return tables.taken(cells, core.known_neighbors(self.order, self.groups, column.filled()))
        x = self.inputs.numbers(column.name)
        if method == "linear":
            return core.linear_fill(x, self.timeline.ticks, self.order, self.groups)
        if method == "knn":
            return self.neighbors[:, self.options.columns.index(column.name)]
        return np.append(tables.aggregate(method, x, self.groups, int(self.groups.max()) + 1), np.nan)[self.groups]

    def _with_constant(self, column: Column) -> Any:
        text = (self.options.value or "").strip()
        if not text:
            raise InputError(msg("Give the value to fill in."), "value")
        if column.cells.null_count == len(column):
            return pa.repeat(kinds.read_values("", [text]).cells[0], len(column))
        try:
            value = fields.parse_number(text) if column.kind == "number" else read_as("date", [text])[0].as_py()
        except InputError:
            value = None
        if value is None and column.kind != "text":
            message = msg("The value “{value}” is not of the kind of “{column}”.", value=text, column=column.name)
            raise InputError(message, "value")
        return pc.fill_null(column.cells, text if column.kind == "text" else value)


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    emptied = [_without_codes(inputs.table[name], options.missing_codes) for name in options.columns]
    filler = Filler(Inputs(inputs.table.with_columns(emptied)), inputs, options, progress)
    fillings = {name: filler.fill(name) for name in progress.each(options.columns)}

    conditions = [each for name in options.columns for each in _completeness(inputs.table[name], options.missing_codes)]
    delete = Remedy(msg("Delete the incomplete rows instead"), "filter_rows", {"conditions": conditions})
    if much := [name for name, each in fillings.items() if each.missing > MUCH_MISSING * inputs.table.row_count]:
        text = msg(
            "Over 30% of {columns} was missing, so results on it rest largely on filled values.", columns=listing(much)
        )
        inputs.warn("much_missing", text)
    if left := [name for name, each in fillings.items() if each.filled < each.missing]:
        text = msg(
            "{count} {count:cell is|cells are} still empty in {columns}, with no known value to go by, "
            "as at the ends of a series.",
            count=sum(each.missing - each.filled for each in fillings.values()),
            columns=listing(left),
        )
        inputs.warn("still_missing", text)

    in_time = any(each.method in ("linear", "previous") for each in fillings.values())
    group = inputs.table[options.group] if options.group else None
    series = Series(options.time, filler.timeline, filler.order, filler.groups, group) if in_time else None
    data = {
        "missing": {name: each.missing for name, each in fillings.items()},
        "filled": {name: each.filled for name, each in fillings.items()},
    }
    return columns_report(
        {name: each.after for name, each in fillings.items()},
        filling_report.reading(list(fillings.values()), options.group, options.k),
        data,
        filling_report.blocks(list(fillings.values()), series),
        inputs.say(msg("filled", "suffix")),
        [delete] if conditions else [],
    )


def _completeness(column: Column, codes: Sequence[str]) -> list[dict[str, str]]:
    """The conditions of a filter that keeps the rows where this column is known."""
    conditions = [{"column": column.name, "test": "filled"}] if column.cells.null_count else []
    for place in np.unique(places_among(column, codes)) if codes else ():
        if place >= 0:
            conditions.append({"column": column.name, "test": "not_equals", "value": codes[place]})
    return conditions


def _without_codes(column: Column, codes: Sequence[str]) -> Column:
    is_code = places_among(column, codes) >= 0 if codes else np.zeros(0, dtype=bool)
    if not is_code.any():
        return column
    column = column.with_cells(pc.if_else(is_code, None, column.cells))
    if column.kind == "text" and not column.kind_is_chosen:
        return _without_codes(kinds.reread(column.name, column.cells), codes)
    return column


_MEASURES = ["PM2.5", "Air temperature", "Humidity"]
METHOD = Method(
    id="fill_missing",
    name=msg("Fill missing values"),
    summary=msg("Fills empty cells with a typical value, a fixed one, the neighbors in time, or similar rows."),
    aliases=("impute", "缺失值填补", "插补", "均值填充", "KNN填充"),
    options=Options,
    run=run,
    examples=[
        Example({"columns": _MEASURES, "time": "Date"}, AIR, msg("Gaps in a daily series")),
        Example({"columns": _MEASURES, "method": "knn"}, AIR, msg("From similar days")),
    ],
)
