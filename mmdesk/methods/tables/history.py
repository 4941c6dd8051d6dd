"""A table's rows in time order within groups, for the steps that look at a row's neighbors in time."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mmdesk.core import tables as core
from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods import Inputs
from mmdesk.methods.tables.steps import cell_at, wholly_empty
from mmdesk.report import Axis
from mmdesk.tables.timeline import Timeline, read_timeline


def group_codes(inputs: Inputs, group: Sequence[str]) -> np.ndarray:
    """-1 for a row with an empty group cell."""
    codes = [core.key_codes(inputs.table[name].cells).codes for name in group]
    return core.combined_codes(codes) if codes else np.zeros(inputs.table.row_count, dtype=np.int64)


def read_times(inputs: Inputs, time: str | None) -> Timeline:
    """Without a time column, the row numbers."""
    if time is None:
        return Timeline(np.arange(1.0, inputs.table.row_count + 1), "number")
    column = inputs.table[time]
    if len(column) and column.cells.null_count == len(column):
        raise wholly_empty(time, "time")
    if column.kind == "number":
        inputs.numbers(time)
        if timeline := read_timeline(column.cells):
            return timeline
    coded = core.exact_codes(column.cells)
    timeline = read_timeline(coded.distinct)
    if timeline is None:
        message = msg(
            "“{column}” cannot be read as a time because of “{cell}”. Use numbers, dates, or forms such as 2023Q1.",
            column=time,
            cell=cell_at(coded.distinct, _first_unreadable(coded.distinct)),
        )
        raise InputError(message, "time")
    return Timeline(np.append(timeline.ticks, np.nan)[coded.codes], timeline.unit)


def read_history(inputs: Inputs, groups: np.ndarray, time: str | None, timeline: Timeline) -> core.History:
    history = core.History.of(groups, timeline.ticks)
    for row in history.repeated_rows()[:1]:
        message = msg(
            "“{time}” has {value} more than once within a group, as in row {row}. "
            "Is a group column missing? Otherwise keep one row for each time.",
            time=time,
            value=cell_at(inputs.table[time or ""].cells, row),
            row=inputs.row_number(row),
        )
        raise InputError(message, "time")
    return history


def time_axis(time: str | None, timeline: Timeline) -> Axis:
    return Axis(time or msg("Row"), whole=time is None or timeline.unit == "year")


def _first_unreadable(texts: pa.Array) -> int:
    readable, unreadable = 0, len(texts)
    while unreadable - readable > 1:
        middle = (readable + unreadable) // 2
        if read_timeline(texts[:middle]) is None:
            unreadable = middle
        else:
            readable = middle
    return readable
