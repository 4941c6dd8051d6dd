from collections.abc import Mapping, Sequence
from typing import Annotated

import numpy as np
import pyarrow as pa

from mmdesk.core import tables as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Text, listing, msg
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.tables.cell_fields import Texts
from mmdesk.methods.tables.other_fields import ColumnRenames, OtherTables
from mmdesk.methods.tables.samples import JULY_SALES, SALES
from mmdesk.methods.tables.steps import ROWS, StepOptions, cell_at, check_size, stacked, table_report
from mmdesk.report import Cells, Report, TableBlock
from mmdesk.tables import Column, Table, kinds, new_id, unique_name
from mmdesk.tables.snapshot import Kind

Parts = dict[int, Column]
"""The columns that become one, by the position of their table."""


class Options(StepOptions):
    others: Annotated[
        list[Table], OtherTables(msg("Tables to put below"), msg("They follow in the order in which they are ticked."))
    ]
    rename: Annotated[
        dict[str, str] | None,
        ColumnRenames(msg("Columns with other names"), msg("Say which column here each of them continues.")),
    ] = None
    source_column: Annotated[
        str | None,
        fields.Words(msg("Source column"), msg("Give it a name to add a column that says where each row came from.")),
    ] = None
    source_names: Annotated[
        Sequence[str],
        Texts(msg("Table names"), msg("One for each table, this one first."), edited_with="others"),
    ] = ()


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    tables = [inputs.table, *options.others]
    if options.source_names and len(options.source_names) != len(tables):
        raise InputError(msg("Give exactly {count} names.", count=len(tables)), "source_names")
    titles: Sequence[Text] = options.source_names or [msg("table {number}", number=n + 1) for n in range(len(tables))]
    paired = _paired(tables, options.rename or {}, titles)
    sizes = np.array([table.row_count for table in tables])
    check_size(int(sizes.sum()), len(paired))
    sources = np.repeat(np.arange(len(tables)), sizes)

    columns: list[Column] = []
    for name, parts in paired.items():
        first = next(iter(parts.values()))
        pieces = [parts[n].cells if n in parts else pa.nulls(size, first.cells.type) for n, size in enumerate(sizes)]
        cells, became_text = stacked(pieces)
        if became_text:
            _warn_of_kinds(inputs, name, parts, titles)
        is_taken = any(column.id == first.id for column in columns)
        columns.append(Column(name, cells, new_id() if is_taken else first.id, kind_is_chosen=first.kind_is_chosen))
    partial = [name for name, parts in paired.items() if len(parts) < len(tables)]
    if partial:
        text = msg(
            "Some tables lack {columns}, so those cells are empty. If a column only has another name, pair it.",
            columns=listing(partial),
        )
        inputs.warn("columns_differ", text)
    _warn_of_overlap(inputs, columns, sources, titles)
    if options.source_column:
        labels = pa.array(options.source_names).take(sources) if options.source_names else sources + 1
        columns.append(Column.of(unique_name(options.source_column, paired), labels))

    overview = [Cells(msg("Table"), list(titles)), Cells(ROWS, sizes)]
    if partial:
        lacking = [[name for name in partial if n not in paired[name]] for n in range(len(tables))]
        overview.append(Cells(msg("Columns lacking"), [listing(names) if names else None for names in lacking]))
    said = msg("The {count} tables were stacked, with their columns paired by name.", count=len(tables))
    blocks = [TableBlock("tables", msg("Tables stacked"), overview)]
    return table_report(inputs, Table.of(columns), said, {"partial_columns": partial}, blocks)


def _paired(tables: Sequence[Table], rename: Mapping[str, str], titles: Sequence[Text]) -> dict[str, Parts]:
    renames = {core.key_text(there): here for there, here in rename.items()}
    for unknown in sorted(renames.keys() - {core.key_text(name) for table in tables[1:] for name in table.names}):
        raise InputError(msg("None of the other tables has a column “{name}”.", name=unknown), "rename")
    paired: dict[str, Parts] = {}
    names: dict[str, str] = {}
    for position, table in enumerate(tables):
        shares_a_column = position == 0
        for column in table.columns:
            wanted = renames.get(core.key_text(column.name), column.name) if position else column.name
            name = wanted if wanted in paired else names.setdefault(core.key_text(wanted), wanted)
            if position in paired.get(name, ()):
                name = unique_name(wanted, paired)
            shares_a_column |= name in paired
            paired.setdefault(name, {})[position] = column
        if not shares_a_column:
            message = msg(
                "No column of {table} has a name that the tables before it have. Its columns are: {names}. "
                "Pair the names, or check its header row.",
                table=titles[position],
                names=listing(table.names),
            )
            raise InputError(message, "others")
    return paired


def _warn_of_kinds(inputs: Inputs, name: str, parts: Parts, titles: Sequence[Text]) -> None:
    filled = {n: column for n, column in parts.items() if column.cells.null_count < len(column)}
    usual: Kind = next(column.kind for column in filled.values() if column.kind != "text")
    position, odd = next((n, column) for n, column in filled.items() if column.kind != usual)
    texts = kinds.as_text(odd.cells)
    misfits = kinds.misfits(texts, kinds.convert(texts, usual))
    row = misfits[0] if len(misfits) else np.argmax(odd.filled())
    text = msg(
        "“{column}” became text because of cells such as “{cell}” in row {row} of {table}.",
        column=name,
        cell=cell_at(texts, row),
        row=row + 1,
        table=titles[position],
    )
    inputs.warn("kind_changed", text)


def _warn_of_overlap(inputs: Inputs, columns: Sequence[Column], sources: np.ndarray, titles: Sequence[Text]) -> None:
    # Each column leaves fewer rows that might still have a twin in another table.
    rows, codes = np.arange(len(sources)), np.zeros(len(sources), dtype=np.int64)
    is_filled = np.zeros(len(sources), dtype=bool)
    is_repeat = is_filled
    for column in columns:
        own = core.key_codes(column.cells.take(rows)).codes
        is_filled[rows] |= own >= 0
        codes = core.combined_codes([codes, own], empty_matches=True)
        is_repeat = sources[rows] > sources[rows[core.first_rows(codes)[codes]]]
        stays = np.isin(codes, codes[is_repeat], kind="table")
        rows, codes, is_repeat = rows[stays], codes[stays], is_repeat[stays]
    repeats = rows[is_repeat & is_filled[rows]]
    if len(repeats):
        source = sources[repeats[0]]
        text = msg(
            "{count} {count:row equals|rows equal} a row of an earlier table, such as row {row} of {table}. "
            "They were kept; if the tables overlap, remove the duplicates.",
            count=len(repeats),
            row=repeats[0] - np.searchsorted(sources, source) + 1,
            table=titles[source],
        )
        inputs.warn("overlap", text)


METHOD = Method(
    id="append_tables",
    name=msg("Append tables"),
    summary=msg("Puts tables with the same columns one below another, such as one sheet for each month."),
    aliases=("concat", "stack", "union", "追加", "上下拼接", "合并工作表"),
    options=Options,
    run=run,
    examples=[Example({"others": [JULY_SALES], "source_column": msg("Source table")}, SALES)],
    reads_every_column=True,
    is_table_step=True,
)
