"""One report for a method that ran once for each group or column."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import is_dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods.declaration import Method
from mmdesk.methods.headline_figures import headline
from mmdesk.methods.repeats import Outcomes, Run
from mmdesk.report import Axis, Block, Cells, Chart, Reading, Remark, Report, TableBlock
from mmdesk.report.by_name import ByName
from mmdesk.report.marks import Diagram
from mmdesk.report.outputs import OutputsByRun
from mmdesk.report.packed_values import PackedValues
from mmdesk.tables import Column, Table, unique_name
from mmdesk.tables.kinds import as_text
from mmdesk.tables.snapshot import as_cells

_MOST_PANELS = 16
_MOST_FIGURES = 16


def combine(method: Method, outcomes: Outcomes) -> Report:
    inputs, done = outcomes.inputs, outcomes.done
    for name, error in outcomes.failed.items():
        inputs.warn("group_failed", msg("The run for {run} was refused. {problem}", run=name, problem=error.message))
    for run, report in done:
        for warning in report.warnings:
            inputs.warn(warning.code, msg("{run}: {text}", run=run.name, text=warning.text))
    summary = _summary(done)
    is_forecast = all("future_time" in report.data and report.data.get("forecast") is not None for _, report in done)
    forecasts = _forecasts(done) if is_forecast else None
    table = Table.of(forecasts) if forecasts else _stacked_table(outcomes)
    blocks: list[Block] = [Reading(_reading(method, outcomes))]
    if forecasts:
        time, *runs = forecasts.values()
        cells = [
            Cells(msg("Time"), time, "full"),
            *(Cells(run.name, each) for (run, _), each in zip(done, runs, strict=True)),
        ]
        blocks.append(TableBlock("forecasts", msg("Forecast values"), cells))
    blocks += [
        *_summary_table(summary),
        *_small_multiples(done),
        *(block for run, report in done for block in _own_blocks(run, report)),
    ]
    return Report(
        data={
            "results": {run.name: report.data for run, report in done},
            "failed": {name: error.message for name, error in outcomes.failed.items()},
            "summary": summary,
            "per_row": _per_row(outcomes) if outcomes.by else None,
            "table": forecasts or table,
        },
        blocks=blocks,
        columns=_columns(outcomes),
        replaces_source=bool(outcomes.by) and done[0][1].replaces_source,
        suffix=done[0][1].suffix,
        table=table,
        outputs=[OutputsByRun({run.name: report.outputs for run, report in done})],
    )


def _reading(method: Method, outcomes: Outcomes) -> Message:
    names = listing(run.name for run, _ in outcomes.done)
    if outcomes.by:
        lead = msg(
            "{method} was run for each value of “{column}”: {runs}.", method=method.name, column=outcomes.by, runs=names
        )
    else:
        lead = msg("{method} was run for each of {runs}.", method=method.name, runs=names)
    is_relative = outcomes.by and {"scores", "weights"} & set(outcomes.done[0][1].data)
    caveat = (
        msg("Scores and weights are relative to each group, and cannot be compared across groups.")
        if is_relative
        else None
    )
    return sentences(lead, caveat, msg("Each run's full report follows the combined results."))


def _scalars(data: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Every value that is one number or text, with mappings opened one deep."""
    for key, value in data.items():
        is_record = is_dataclass(value) and not isinstance(value, Message | Table | ByName | PackedValues)
        inner = vars(value) if is_record else value if isinstance(value, Mapping) else None
        entries = [(f"{key}.{name}", item) for name, item in inner.items()] if inner else [(key, value)]
        yield from ((name, item) for name, item in entries if isinstance(item, Real | str | np.bool_))


def _summary(done: Sequence[tuple[Run, Report]]) -> dict[str, list[Any]]:
    rows = [dict(_scalars(report.data)) for _, report in done]
    names = dict.fromkeys(name for row in rows for name in row if name != "run")
    return {"run": [run.name for run, _ in done]} | {name: [row.get(name) for row in rows] for name in names}


def _summary_table(summary: dict[str, list[Any]]) -> list[TableBlock]:
    cells = [
        Cells(header, values, "p" if name == "p_value" else "number")
        for name, values in summary.items()
        if (header := headline(name))
    ]
    runs = Cells(msg("Run", "repeat"), summary["run"])
    return [TableBlock("summary", msg("The runs side by side"), [runs, *cells[:_MOST_FIGURES]])] if cells else []


def _forecasts(done: Sequence[tuple[Run, Report]]) -> dict[str, list[Any]]:
    by_run = [dict(zip(report.data["future_time"], report.data["forecast"], strict=True)) for _, report in done]
    times = sorted({time for forecast in by_run for time in forecast}, key=lambda time: (isinstance(time, str), time))
    has_labels = any(isinstance(time, str) for time in times)
    columns: dict[str, list[Any]] = {"time": list(map(str, times)) if has_labels else times}
    for (run, _), forecast in zip(done, by_run, strict=True):
        columns[unique_name(run.name, columns)] = [forecast.get(time) for time in times]
    return columns


def _stacked_table(outcomes: Outcomes) -> Table | None:
    tables = [(run.name, report.table) for run, report in outcomes.done if report.table is not None]
    if not tables:
        return None
    names = list(dict.fromkeys(name for _, table in tables for name in table.names))
    columns = {
        name: _joined([table[name].cells if name in table else pa.nulls(table.row_count) for _, table in tables])
        for name in names
    }
    if outcomes.by in columns:
        return Table.of(columns)
    runs = np.repeat([name for name, _ in tables], [table.row_count for _, table in tables])
    return Table.of({unique_name(outcomes.by or "run", names): runs} | columns)


def _joined(pieces: Sequence[Any]) -> Any:
    """One after another. Pieces of several kinds become text."""
    types = {piece.type for piece in pieces if piece.null_count < len(piece)} or {pa.float64()}
    if len(types) > 1:
        pieces, types = [as_text(as_cells(piece)) for piece in pieces], {pa.string()}
    (common,) = types
    typed = [piece if piece.null_count < len(piece) else pa.nulls(len(piece), common) for piece in pieces]
    return pa.chunked_array([chunk for piece in typed for chunk in getattr(piece, "chunks", [piece])], common)


def _in_table_order(pieces: Sequence[tuple[Any, Any]], row_count: int) -> Any:
    """From each run's positions and cells."""
    source = np.full(row_count, -1)
    positions = np.concatenate([positions for positions, _ in pieces])
    source[positions] = np.arange(len(positions))
    return _joined([cells for _, cells in pieces]).take(pa.array(source, mask=source < 0))


def _with_run_name(run: Run, labels: Any) -> Any:
    """Cluster 1 of one group has nothing to do with cluster 1 of another."""
    return pc.binary_join_element_wise(run.name, as_text(as_cells(labels)), "-")


def _per_row(outcomes: Outcomes) -> dict[str, Any]:
    pieces: dict[str, list[tuple[Any, Any]]] = {}
    for run, report in outcomes.done:
        for key, value in report.data.items():
            positions = run.new_positions if key.startswith("new_") else run.positions
            if isinstance(value, pa.Array | pa.ChunkedArray) and positions is not None and len(value) == len(positions):
                pieces.setdefault(key, []).append((positions, _with_run_name(run, value) if key == "labels" else value))
    counts = {
        key: outcomes.new_row_count if key.startswith("new_") else outcomes.inputs.table.row_count for key in pieces
    }
    return {key: _in_table_order(found, counts[key]) for key, found in pieces.items()}


def _columns(outcomes: Outcomes) -> list[Column]:
    if not outcomes.by:
        return [
            column.renamed(f"{run.name}_{column.name}") for run, report in outcomes.done for column in report.columns
        ]
    pieces: dict[str, list[tuple[Any, Any]]] = {}
    for run, report in outcomes.done:
        for column in report.columns:
            is_labels = "labels" in report.data and column is report.columns[0]
            pieces.setdefault(column.name, []).append(
                (run.positions, _with_run_name(run, column.cells) if is_labels else column.cells)
            )
    return [Column.of(name, _in_table_order(found, outcomes.inputs.table.row_count)) for name, found in pieces.items()]


def _small_multiples(done: Sequence[tuple[Run, Report]]) -> list[Chart]:
    """The main chart of each run as a panel. Axes are shared where they show the same thing."""
    mains = [(run, report.charts[0]) for run, report in done[:_MOST_PANELS] if report.charts]
    panels = [replace(chart.panels[0], title=run.name) for run, chart in mains]
    if len(panels) < 2 or any(isinstance(mark, Diagram) for panel in panels for mark in panel.marks):
        return []
    along, values = _are_alike([panel.x for panel in panels]), _are_alike([panel.y for panel in panels])
    share_x, share_y = (values, along) if panels[0].horizontal else (along, values)
    titles = {str(chart.title) for _, chart in mains}
    title: Text = mains[0][1].title if len(titles) == 1 else msg("The main chart of each run")
    has_names = any(panel.x.categories is not None for panel in panels)
    return [
        Chart(
            "panels",
            title,
            panels,
            columns=2 if has_names and len(panels) <= 8 else None,
            share_x=share_x,
            share_y=share_y,
            note=msg("The first {count} runs are shown.", count=_MOST_PANELS) if len(done) > _MOST_PANELS else None,
        )
    ]


def _are_alike(axes: Sequence[Axis]) -> bool:
    return len({(str(axis.label), str(axis.categories)) for axis in axes}) == 1


def _own_blocks(run: Run, report: Report) -> Iterator[Block]:
    yield Remark(f"{run.name}/", run.name, heading=True)
    for block in report.blocks:
        key = f"{run.name}/{block.id}"
        if isinstance(block, Reading):
            yield Remark(key, block.text)
        elif isinstance(block, Remark):
            yield replace(block, id=key)
        else:
            yield replace(block, id=key, title=msg("{run}: {text}", run=run.name, text=block.title))
