"""The options of a group summary, which may point at files in place of a table."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods import fields
from mmdesk.methods.choices_field import Choices
from mmdesk.methods.preparation import large_files
from mmdesk.methods.preparation.csv_pieces import CsvFile, is_workbook
from mmdesk.methods.preparation.large_files import LARGE_BYTES, Confirmed, Files, Scheduler
from mmdesk.methods.preparation.periods import UNITS, Unit
from mmdesk.methods.preparation.summary_plan import STATISTICS
from mmdesk.methods.preparation.workers import SCHEDULER
from mmdesk.methods.tables.steps import StepOptions
from mmdesk.tables import Column, Table, roles


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupColumns(fields.Columns):
    def suggest(self, free: Sequence[Column]) -> Any:
        return super().suggest(free)[:1]


def _has_time(options: Mapping[str, Any]) -> bool:
    return bool(options.get("time"))


@dataclass(frozen=True, eq=False)
class Statistics(Choices):
    def parse(self, value: Any, table: Table) -> tuple[Any, ...]:
        """In the order given, which is that of the result's columns."""
        return tuple(fields.Choice.parse(self, entry, table) for entry in fields.as_list(value))


class SummaryOptions(StepOptions):
    files: Annotated[
        list[Path] | None,
        Files(
            msg("Or a CSV file too large to open"),
            msg(
                "It is read in blocks, instead of the table above. With * in the name, all such files are read as one."
            ),
        ),
    ] = None
    group: Annotated[
        Sequence[str],
        GroupColumns(
            msg("Group by", "summary"),
            msg("The result has a row for each combination."),
            kinds=fields.ANY_KIND,
            role="category",
        ),
    ] = ()
    time: Annotated[
        str | None,
        fields.Column(msg("And by the dates in"), msg("Periods without rows are listed too."), kinds=fields.ANY_KIND),
    ] = None
    time_unit: Annotated[
        Unit,
        fields.Choice(
            msg("Length of a period"),
            msg("Weeks begin on Monday, and are numbered as in ISO 8601."),
            UNITS,
            when=_has_time,
        ),
    ] = "month"
    columns: Annotated[
        Sequence[str],
        fields.Columns(
            msg("Columns to summarize"),
            msg("With none ticked, rows are only counted."),
            kinds=fields.ANY_KIND,
            role="measure",
        ),
    ] = ()
    statistics: Annotated[
        Sequence[str],
        Statistics(
            msg("Figures to compute"), msg("With none ticked, the mean, weighted if there is a weight."), STATISTICS
        ),
    ] = ()
    weight: Annotated[
        str | None, fields.Column(msg("Weight column"), msg("For a weighted mean, such as kilograms for a price."))
    ] = None
    pivot: Annotated[
        str | None,
        fields.Column(
            msg("Spread across (pivot)"), msg("Each of its levels gets its own columns."), kinds=fields.ANY_KIND
        ),
    ] = None
    engine: Annotated[
        Literal["memory", "dask"] | None,
        fields.Choice(
            msg("Engine"),
            msg("Automatic uses Dask for files over 100 MB, and with a cluster."),
            {None: msg("Automatic"), "memory": msg("In memory"), "dask": msg("Map-reduce on Dask")},
            advanced=True,
        ),
    ] = None
    block_mb: Annotated[
        float,
        fields.Number(
            msg("Block size (MB)"), msg("Smaller blocks need less memory."), above=0, at_most=1024, advanced=True
        ),
    ] = 64
    scheduler: Annotated[
        str | None,
        Scheduler(SCHEDULER, msg("The scheduler of your own Dask cluster. Empty runs on this machine."), advanced=True),
    ] = None

    @classmethod
    def parse(cls, given: Mapping[str, Any], table: Table) -> Self:
        """With files, the columns are those of the first file."""
        if given.get("files"):
            try:
                first = CsvFile.at(large_files.matching_files(given["files"])[0])
            except InputError as error:
                raise InputError(error.message, "files") from error
            table = first.head
            first.require(super().columns_named(given, table.names))
        return super().parse(given, table)

    @classmethod
    def columns_named(cls, given: Mapping[str, Any], names: Sequence[str]) -> list[str]:
        return [] if given.get("files") else super().columns_named(given, names)

    @classmethod
    def from_script(cls, data: Any, given: Mapping[str, Any]) -> tuple[Any, Mapping[str, Any]]:
        if isinstance(given.get("scheduler"), str):
            given = {**given, "scheduler": Confirmed(given["scheduler"])}
        if not isinstance(data, str | os.PathLike):
            return data, given
        path = Path(data)
        wants_dask = given.get("engine") == "dask" or given.get("scheduler")
        is_csv = (
            not large_files.is_pattern(path) and path.is_file() and os.access(path, os.R_OK) and not is_workbook(path)
        )
        if large_files.is_pattern(path) or (is_csv and (wants_dask or path.stat().st_size > LARGE_BYTES)):
            return None, {**given, "files": path}
        return data, given

    @classmethod
    def unopened_table(cls, given: Mapping[str, Any]) -> Table | None:
        try:
            return CsvFile.at(large_files.matching_files(given["files"])[0]).head if given.get("files") else None
        except InputError:
            return None

    @classmethod
    def from_selection(cls, selected: Sequence[Column]) -> dict[str, Any]:
        dates = [column.name for column in selected if column.kind == "date"][:1]
        measures = [column.name for column in selected if roles.is_measure(column)]
        keys = [column.name for column in selected if column.name not in (*dates, *measures)]
        chosen = {"group": keys} if keys or dates else {}
        return chosen | {name: value for name, value in (("time", "".join(dates)), ("columns", measures)) if value}
