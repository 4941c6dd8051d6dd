from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import tables as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.tables.join_keys import Keys, Side, codes_there, match, unknown_values
from mmdesk.methods.tables.other_fields import KeyPairs, OtherColumns
from mmdesk.methods.tables.samples import PRODUCT, PRODUCTS, SALES
from mmdesk.methods.tables.steps import EMPTY, ROWS, StepOptions, check_size, stacked, table_report
from mmdesk.report import Cells, Report, TableBlock
from mmdesk.report.blocks import Remedy
from mmdesk.tables import Column, Table, kinds, new_id, unique_name

_COLUMNS = OtherColumns(
    msg("Columns to bring (all if none is ticked)"),
    msg("With none ticked, every column of the other table but its keys."),
    when=fields.When("keep", "left", "matched", "all"),
)


class Options(StepOptions):
    other: Annotated[Table, fields.OtherTable(msg("Other table"), msg("The table in which each row is looked up."))]
    keys: Annotated[
        dict[str, str],
        KeyPairs(msg("Match rows on"), msg("Rows match when all these pairs of columns hold the same values.")),
    ]
    keep: Annotated[
        Literal["left", "matched", "all", "unmatched"],
        fields.Choice(
            msg("Rows to keep"),
            msg("What becomes of rows that have no partner."),
            {
                "left": msg("Every row of this table"),
                "matched": msg("Only rows with a partner"),
                "all": msg("Every row of both tables"),
                "unmatched": msg("Only rows without a partner"),
            },
        ),
    ] = "left"
    columns: Annotated[Sequence[str], _COLUMNS] = ()
    allow_repeats: Annotated[
        bool,
        fields.Flag(msg("Allow several partners"), msg("A row is then repeated once for each of its partners.")),
    ] = False

    @classmethod
    def from_selection(cls, selected: Sequence[Column]) -> dict[str, Any]:
        return {"keys": dict.fromkeys((column.name for column in selected), "")}


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    here = Side.of([inputs.table[name] for name in options.keys])
    there = Side.of(_of_other(options, list(options.keys.values()), "keys"))
    wanted = _COLUMNS.picker().columns(options.columns, options.other.names)
    rest = [name for name in options.other.names if name not in options.keys.values()]
    brought = _of_other(options, wanted or rest, "columns")
    codes = codes_there(inputs, here, there)
    matching = match(codes, there)
    is_matched = matching.partners > 0
    matched = int(np.count_nonzero(is_matched))
    lonely, other_lonely = here.keys_among(~is_matched), there.keys_among(~matching.is_matched_there)
    if not matched and options.keep in ("left", "matched"):
        message = msg(
            "No row has a partner. The keys here read like {here}, and those of the other table like {there}. "
            "Check the key columns.",
            here=lonely.texts(3) or EMPTY,
            there=other_lonely.texts(3) or EMPTY,
        )
        raise InputError(message, "keys")

    if options.keep == "unmatched":
        table = inputs.table.take(np.flatnonzero(~is_matched))
    else:
        _check_rows(inputs, options, here, matching, len(brought))
        table = _joined(inputs.table, options, matching, brought)
    if matched < len(is_matched):
        inputs.warn("unmatched_rows", _unmatched_sentence(len(is_matched) - matched, lonely))

    said = sentences(
        msg(
            "Matched on {keys}, {matched} of {total} rows found a partner.",
            keys=listing(options.keys),
            matched=matched,
            total=len(is_matched),
        ),
        msg("Added: {columns}.", columns=listing(added)) if (added := table.names[len(inputs.table.names) :]) else None,
    )
    data = {"matched": matched, "unmatched_keys": lonely.as_lists(), "other_unmatched_keys": other_lonely.as_lists()}
    blocks = [_counts_table(is_matched, matching.is_matched_there)]
    if len(lonely):
        rivals = [other_lonely, there.keys_among(matching.is_matched_there)]
        blocks.append(lonely.table("unmatched", msg("Keys of this table without a partner"), rivals))
        blocks += unknown_values(here, there, codes) if len(codes) > 1 else []
    if len(other_lonely):
        blocks.append(other_lonely.table("other_unmatched", msg("Keys of the other table without a partner"), [lonely]))
    return table_report(inputs, table, said, data, blocks)


def _of_other(options: Options, names: Sequence[str], option: str) -> list[Column]:
    for name in names:
        if name not in options.other:
            message = msg(
                "The other table has no column “{name}”. Its columns are: {names}.",
                name=name,
                names=listing(options.other.names, 12),
            )
            raise InputError(message, option)
    return [options.other[name] for name in names]


def _check_rows(inputs: Inputs, options: Options, here: Side, matching: core.Matching, added_columns: int) -> None:
    rows = int(matching.partners.sum())
    if options.keep != "matched":
        rows += int(np.sum(matching.partners == 0))
    if options.keep == "all":
        rows += int(np.sum(~matching.is_matched_there))
    if matching.partners.max(initial=0) > 1:
        row = np.flatnonzero(matching.partners > 1)[:1]
        text = msg(
            "The key “{key}” stands in {count} rows of the other table, so {before} rows become {after}.",
            key=here.texts(row)[0],
            count=matching.partners[row[0]],
            before=inputs.table.row_count,
            after=rows,
        )
        if not options.allow_repeats:
            advice = msg(
                "Add one more key, or first give the other table one row a key with Group and pivot or "
                "Remove duplicates. If the repeats are meant, allow several partners."
            )
            allow = Remedy(msg("Allow several partners"), "join_tables", {"allow_repeats": True})
            raise InputError(sentences(text, advice), "keys", allow)
        inputs.warn("rows_multiplied", sentences(text, msg("Sums over this table's columns now count rows twice.")))
    check_size(rows, len(inputs.table.columns) + added_columns)


def _joined(table: Table, options: Options, matching: core.Matching, brought: Sequence[Column]) -> Table:
    rows, partners = matching.pairs()
    if options.keep == "matched" and partners.min(initial=0) < 0:
        rows, partners = rows[partners >= 0], partners[partners >= 0]
    if options.keep == "all":
        extra = np.flatnonzero(~matching.is_matched_there)
        result = Table.of(_with_other_rows(column, rows, options, extra) for column in table.columns)
        partners = np.concatenate([partners, extra])
    elif matching.partners.max(initial=0) > 1:
        result = Table.of(column.with_cells(column.cells.take(rows)) for column in table.columns)
    else:
        result = table if len(rows) == table.row_count else table.take(rows)
    columns = list(result.columns)
    names, ids = set(table.names), {column.id for column in columns}
    for column in brought:
        moved = column.with_cells(core.taken(column.cells, partners))
        columns.append(
            replace(moved, name=unique_name(moved.name, names), id=new_id() if moved.id in ids else moved.id)
        )
        names.add(columns[-1].name)
    return result.with_columns(columns)


def _with_other_rows(column: Column, rows: np.ndarray, options: Options, extra: np.ndarray) -> Column:
    if column.name not in options.keys:
        return column.with_cells(core.taken(column.cells, np.concatenate([rows, np.full(len(extra), -1)])))
    partner = options.other[options.keys[column.name]]
    pieces = [column.cells.take(rows), partner.cells.take(extra)]
    if partner.kind != column.kind and all(each.cells.null_count < len(each) for each in (partner, column)):
        pieces = list(map(kinds.as_text, pieces))
    return column.with_cells(stacked(pieces)[0])


def _unmatched_sentence(count: int, lonely: Keys) -> Message:
    if not len(lonely):
        return msg("{count} {count:row has|rows have} an empty key, which matches nothing.", count=count)
    return msg(
        "{count} {count:row has|rows have} no partner, with keys such as {keys}.", count=count, keys=lonely.texts(4)
    )


def _counts_table(here: np.ndarray, there: np.ndarray) -> TableBlock:
    totals, matched = np.array([len(here), len(there)]), np.array([np.count_nonzero(here), np.count_nonzero(there)])
    columns = [
        Cells(msg("Table"), [msg("This table"), msg("Other table")]),
        Cells(ROWS, totals),
        Cells(msg("With a partner"), matched),
        Cells(msg("Without a partner"), totals - matched),
    ]
    # The preview shows this note, and not the table.
    note = msg(
        "Matched: {matched} of {total} rows here, and {other_matched} of {other_total} in the other table.",
        matched=matched[0],
        total=totals[0],
        other_matched=matched[1],
        other_total=totals[1],
    )
    return TableBlock("matches", msg("Rows matched"), columns, note)


METHOD = Method(
    id="join_tables",
    name=msg("Join tables"),
    summary=msg("Brings in columns from another table by matching key columns, as VLOOKUP does."),
    aliases=("merge", "VLOOKUP", "lookup", "合并表格", "横向合并", "匹配", "关联"),
    options=Options,
    run=run,
    examples=[Example({"other": PRODUCTS, "keys": {"Product": PRODUCT}}, SALES)],
    reads_every_column=True,
    is_table_step=True,
)
