"""Guesses at what a column is for, so that forms start with sensible columns and never with an id."""

import re

import numpy as np
import pyarrow.compute as pc

from mmdesk.tables.snapshot import Column
from mmdesk.tables.timeline import read_timeline

_HEAD = 1_000
_ID_NAME = re.compile(
    r"(编号|序号|编码|代码|代号|学号|工号|号码|单号|账号|批号|邮编)$|(^|[^a-z])(id|no\.?|index|code|serial|#)$",
    re.IGNORECASE,
)
_TIME_NAME = re.compile(
    r"^(年|年份|年度|月份|日期|时间|季度|year|month|date|time|quarter|period|t)(\W.*|_.*)?$", re.IGNORECASE
)


def is_identifier(column: Column) -> bool:
    if _ID_NAME.search(column.name) or re.search(r"[a-z]I[Dd]$", column.name):
        return True
    if column.kind != "number" or column.cells.null_count or len(column) < 5:
        return False
    head = np.asarray(column.cells[:_HEAD])
    counts_rows = np.all(np.diff(head) == 1) and (head[0] in (0, 1) or head[0] > 2999)
    return bool(counts_rows or (head.min() >= 1e14 and np.all(head == np.round(head))))


def is_time(column: Column) -> bool:
    if column.kind == "date" or _TIME_NAME.match(column.name):
        return True
    head = column.cells[:50]
    timeline = read_timeline(head) if head.null_count < len(head) else None
    if timeline is None or timeline.unit == "number":
        return False
    return column.kind == "text" or set(np.abs(np.diff(timeline.ticks))) == {1}


def is_measure(column: Column) -> bool:
    is_filled = column.cells.null_count < len(column)
    return column.kind == "number" and is_filled and not is_identifier(column) and not is_time(column)


def is_label(column: Column) -> bool:
    return is_identifier(column) or (column.kind == "text" and _distinct(column) * 2 > min(len(column), _HEAD))


def is_category(column: Column) -> bool:
    return not is_identifier(column) and 2 <= _distinct(column) <= min(12, len(column) / 2)


def _distinct(column: Column) -> int:
    return pc.count_distinct(column.cells[:_HEAD]).as_py()
