from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.core import tables as core
from mmdesk.engine.progress import Progress
from mmdesk.i18n import listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.tables.samples import MEDALS
from mmdesk.methods.tables.steps import LISTED_ROWS, ROW, StepOptions, first_of, picked, table_report
from mmdesk.report import Cells, Report, TableBlock
from mmdesk.tables import Column, Table, kinds

_KEEPS = {"first": msg("The first of each set"), "last": msg("The last of each set"), "none": msg("None of them")}
_MOST_COLUMNS = 5


class Options(StepOptions):
    columns: Annotated[
        Sequence[str],
        fields.Columns(
            msg("Columns to compare (all if none is ticked)"),
            msg("With none ticked, whole rows are compared."),
            kinds=fields.ANY_KIND,
        ),
    ] = ()
    keep: Annotated[
        Literal["first", "last", "none"], fields.Choice(msg("Rows to keep"), msg("Which of equal rows stays."), _KEEPS)
    ] = "first"


@dataclass(frozen=True)
class Duplicates:
    """The rows that have a twin."""

    rows: np.ndarray
    sets: np.ndarray
    """The number of each row's set, from 0 by first appearance."""
    firsts: np.ndarray
    """Where each set first stands in `rows`."""

    @classmethod
    def of(cls, table: Table, names: Sequence[str]) -> Duplicates:
        rows, sets = np.arange(table.row_count), np.zeros(table.row_count, dtype=np.int64)
        is_filled = np.zeros(table.row_count, dtype=bool)
        for name in names:
            codes = core.key_codes(_cells_at(table[name], rows)).codes
            is_filled |= codes >= 0
            sets = core.combined_codes([sets, codes], empty_matches=True)
            has_twin = (core.code_counts(sets) > 1)[sets]
            if not has_twin.all():
                rows, sets, is_filled = rows[has_twin], sets[has_twin], is_filled[has_twin]
        sets = core.exact_codes(pa.array(sets[is_filled])).codes
        return cls(rows[is_filled], sets, core.first_rows(sets))

    def kept(self, keep: str) -> np.ndarray:
        is_kept = np.zeros(len(self.rows), dtype=bool)
        if keep == "first":
            is_kept[self.firsts] = True
        elif keep == "last":
            is_kept[::-1][core.first_rows(self.sets[::-1])] = True
        return is_kept

    def differ_in(self, column: Column) -> np.ndarray:
        """For each set. Numbers and dates are compared as they are, since coding millions of different ones is slow."""
        cells = _cells_at(column, self.rows)
        if column.kind == "text":
            cells = pa.array(core.key_codes(cells).codes)
        leading = cells.take(self.firsts).take(self.sets)
        is_unlike = pc.coalesce(pc.not_equal(cells, leading), pc.xor(cells.is_null(), leading.is_null()))
        differs = np.zeros(len(self.firsts), dtype=bool)
        differs[self.sets[np.asarray(is_unlike)]] = True
        return differs

    def listed(self, is_conflict: np.ndarray) -> np.ndarray:
        """Places in `rows`, set by set. The sets whose rows differ come first, since those need a look."""
        leading_sets = np.argsort(~is_conflict, kind="stable")[:LISTED_ROWS]
        places = np.flatnonzero(np.isin(self.sets, leading_sets, kind="table"))
        sets = self.sets[places]
        return places[np.lexsort((sets, ~is_conflict[sets]))[:LISTED_ROWS]]


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    table = inputs.table
    compared = list(options.columns) or table.names
    duplicates = Duplicates.of(table, compared)
    is_kept = duplicates.kept(options.keep)

    differing: dict[str, np.ndarray] = {}
    is_conflict = np.zeros(len(duplicates.firsts), dtype=bool)
    for column in table.columns:
        if column.name not in compared and (differs := duplicates.differ_in(column)).any():
            differing[column.name] = differs
            is_conflict |= differs
    conflicts = int(np.count_nonzero(is_conflict))
    if conflicts:
        text = msg(
            "In {count} {count:set|sets} of duplicates the rows differ in {columns}. Check that the right one stayed.",
            count=conflicts,
            columns=listing(differing),
        )
        inputs.warn("rows_differ", text)

    removed = duplicates.rows[~is_kept]
    said = msg(
        "Compared on {columns}, there {sets:is|are} {sets} {sets:set|sets} of duplicates, "
        "and {count} {count:row was|rows were} removed.",
        columns=listing(compared),
        sets=len(duplicates.firsts),
        count=len(removed),
    )
    result = table.take(np.delete(np.arange(table.row_count), removed))
    shown = duplicates.listed(is_conflict)
    blocks = [_sets_table(inputs, compared, duplicates, shown, is_kept, differing)] if len(shown) else []
    data = {"removed_rows": inputs.row_number(removed), "conflicts": conflicts}
    return table_report(inputs, result, said, data, blocks)


def _cells_at(column: Column, rows: np.ndarray) -> Any:
    return column.cells if len(rows) == len(column) else column.cells.take(rows)


def _sets_table(
    inputs: Inputs,
    compared: Sequence[str],
    duplicates: Duplicates,
    shown: np.ndarray,
    is_kept: np.ndarray,
    differing: Mapping[str, np.ndarray],
) -> TableBlock:
    table, rows, sets = inputs.table, duplicates.rows[shown], duplicates.sets[shown]
    columns = [Cells(msg("Set", "duplicates"), sets + 1), Cells(ROW, inputs.row_number(rows))]
    columns += [Cells(name, picked(table[name].cells, rows), "full") for name in compared[:_MOST_COLUMNS]]
    for name, differs in list(differing.items())[:_MOST_COLUMNS]:
        texts = kinds.as_text(picked(table[name].cells, rows)).to_pylist()
        marked = [f"{text or ''} *" if mark else text for text, mark in zip(texts, differs[sets], strict=True)]
        columns.append(Cells(name, marked, bold=differs[sets]))
    columns.append(Cells(msg("Fate"), [msg("Kept") if kept else msg("Removed") for kept in is_kept[shown]]))
    legend = msg("* marks cells that differ within their set.") if differing else None
    cut = first_of(len(shown), len(duplicates.rows))
    return TableBlock("sets", msg("Sets of duplicates"), columns, sentences(legend, cut) if legend or cut else None)


METHOD = Method(
    id="remove_duplicates",
    name=msg("Remove duplicates"),
    summary=msg("Keeps one of the rows that agree in the chosen columns, and shows where they differ otherwise."),
    aliases=("distinct", "unique", "去重", "重复值"),
    options=Options,
    run=run,
    examples=[Example({"columns": ["Year", "Country", "Event"]}, MEDALS)],
    reads_every_column=True,
    is_table_step=True,
)
