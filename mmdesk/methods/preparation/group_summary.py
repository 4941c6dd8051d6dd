from __future__ import annotations

import time
from dataclasses import replace

from mmdesk.core import preparation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg
from mmdesk.methods import Example, Inputs, Method
from mmdesk.methods.preparation import large_files, map_reduce, summary_report
from mmdesk.methods.preparation.csv_pieces import CsvFile
from mmdesk.methods.preparation.large_files import LARGE_BYTES
from mmdesk.methods.preparation.summary_options import SummaryOptions
from mmdesk.methods.preparation.summary_plan import Plan
from mmdesk.methods.preparation.summary_table import Summary, lay_out
from mmdesk.methods.preparation.workers import scheduler_refusal, workers_at
from mmdesk.methods.tables.samples import SALES
from mmdesk.methods.tables.steps import cell_at
from mmdesk.report import Reading, Remark, Report
from mmdesk.tables import Table
from mmdesk.tables.reading import limits


def run(inputs: Inputs, options: SummaryOptions, progress: Progress) -> Report:
    plan, files, started = _plan(options), [CsvFile.at(path) for path in options.files or ()], time.perf_counter()
    for file in files:
        file.require(plan.used)
    engine = _engine(options)
    table = map_reduce.gathered(files, plan.used, progress) if files and engine == "memory" else inputs.table
    is_streamed = bool(files) and engine == "dask"
    if not is_streamed:
        if not table.row_count:
            raise InputError(msg("There are no rows to summarize. Choose a table or a file."))
        for name in plan.numeric:
            Inputs(table).numbers(name)
    if engine == "memory":
        partial, blocks = plan.summarize({name: table[name].cells for name in plan.used}, table.row_count), 1
    else:
        block_bytes = max(int(options.block_mb * limits.MEGABYTE), 64)
        with workers_at(options.scheduler, progress) as workers:
            if is_streamed:
                partial, blocks = map_reduce.reduce_files(files, plan, block_bytes, workers, progress)
            else:
                partial, blocks = map_reduce.reduce_table(table, plan, block_bytes, workers, progress)
    plan.check_size(partial)
    used = int(partial.rows.sum())
    if not used:
        raise InputError(msg("Every row has an empty cell in a group, time or pivot column."), "group")
    summary = lay_out(partial, plan)
    _warn(inputs, summary, partial, used)

    result = Table.of(
        replace(column, id=table[column.name].id) if column.name in plan.group and column.name in table else column
        for column in summary.columns
    )
    work = summary_report.Work(blocks, used + partial.dropped, time.perf_counter() - started)
    listed = msg("Files read: {names}.", names=listing((file.path.name for file in files), 40))
    data = {"n": used, "engine": engine, "files": max(len(files), 1), "blocks": blocks, "table": result}
    parts = [
        Reading(summary_report.reading(summary, used)),
        *([Remark("files", listed)] if files else []),
        *summary_report.blocks(summary, work if engine == "dask" else None),
    ]
    return Report(data, parts, table=result)


def _plan(options: SummaryOptions) -> Plan:
    statistics = list(dict.fromkeys(options.statistics)) or ["weighted_mean" if options.weight else "mean"]
    if "weighted_mean" in statistics and not options.weight:
        raise InputError(msg("A weighted mean (weighted_mean) needs a weight column (weight)."), "weight")
    if options.weight and ("weighted_mean" not in statistics):
        message = msg("A weight (weight) is only for a weighted mean (weighted_mean). Tick that, or choose no weight.")
        raise InputError(message, "weight")
    if options.pivot in options.group:
        raise InputError(
            msg("“{column}” cannot go both down and across. Untick it among the groups.", column=options.pivot), "pivot"
        )
    return Plan(
        options.group, options.time, options.time_unit, options.pivot, options.columns, statistics, options.weight
    )


def _engine(options: SummaryOptions) -> str:
    size = large_files.total_bytes(options.files or [])
    if options.engine != "memory":
        return options.engine or ("dask" if options.scheduler or size > LARGE_BYTES else "memory")
    if options.scheduler:
        raise scheduler_refusal(
            msg("A cluster cannot be used with the engine “In memory” (memory). Change one of them.")
        )
    if size > limits.MAX_FILE_BYTES:
        raise InputError(msg("These files are too large for memory. Set the engine to Automatic."), "engine")
    return "memory"


def _warn(inputs: Inputs, summary: Summary, partial: core.Partial, used: int) -> None:
    plan = summary.plan
    if partial.dropped:
        text = msg(
            "{count} of {total} rows were left out for an empty cell in {columns}.",
            count=partial.dropped,
            total=used + partial.dropped,
            columns=listing(filter(None, [*plan.group, plan.time, plan.pivot])),
        )
        inputs.warn("rows_dropped", text)
    if len(summary.empty_periods):
        text = msg(
            "{count} {count:period has|periods have} no rows, such as {period}. They are listed with a count of 0 "
            "and empty figures, so that the series keeps its spacing.",
            count=len(summary.empty_periods),
            period=" / ".join(cell_at(key.cells, summary.empty_periods[0]) for key in summary.keys),
        )
        inputs.warn("empty_periods", text)


METHOD = Method(
    id="group_summary",
    name=msg("Group and pivot"),
    summary=msg("Sums, averages or counts by group or period, as a pivot table does. Also for files beyond memory."),
    aliases=(
        *("group by", "pivot", "resample", "MapReduce", "Dask"),
        *("分类汇总", "数据透视", "按月汇总", "大数据", "大文件"),
    ),
    options=SummaryOptions,
    run=run,
    examples=[
        Example(
            {"time": "Date", "columns": ["Kilograms"], "statistics": ["sum"], "pivot": "Product"},
            SALES,
            msg("Monthly totals, a column for each product"),
        ),
        Example(
            {
                "group": ["Product"],
                "columns": ["Unit price"],
                "statistics": ["std", "weighted_mean"],
                "weight": "Kilograms",
                "engine": "dask",
                "block_mb": 0.001,
            },
            SALES,
            msg("Weighted prices by map-reduce"),
        ),
    ],
    table="optional",
    is_table_step=True,
)
