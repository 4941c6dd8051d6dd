"""Aggregates in row formulas: down the table, or across each row."""

from collections.abc import Sequence

import numpy as np

from mmdesk.core import tables as core
from mmdesk.formula import Span
from mmdesk.methods.tables.row_formulas.values import Value, alike, any_of, common_size, computed
from mmdesk.tables import Kind

AGGREGATES = {name: name for name in ("sum", "prod", "mean", "median", "std", "min", "max", "geomean", "count")} | {
    "average": "mean",
    "stdev": "std",
}
_OF_DATES = ("min", "max", "mean", "median")
_CELLS_AT_ONCE = 2_000_000


def down(name: str, value: Value, groups: np.ndarray, span: Span) -> Value:
    """Each row gets its group's figure; a row without a group gets none."""
    (numbers,), kind = _operands(name, [value], span)
    numbers, size = np.broadcast_to(numbers, len(groups)), int(groups.max(initial=0)) + 1
    figures = core.aggregate(name, numbers, groups, size)
    has_cells = np.isfinite(figures).all() or core.aggregate("count", numbers, groups, size) > 0
    result = computed(figures, [Value("number", np.where(has_cells, np.zeros(size), np.nan), span)], span, kind)
    return result if size == 1 and groups.min(initial=0) == 0 else result.at(groups)


def across(name: str, values: Sequence[Value], span: Span) -> Value:
    operands, kind = _operands(name, values, span)
    size = common_size(values)
    figures = np.empty(size)
    stretch = max(1, _CELLS_AT_ONCE // len(operands))
    for start in range(0, size, stretch):
        block = np.array([np.broadcast_to(each, size)[start : start + stretch] for each in operands])
        rows = np.tile(np.arange(block.shape[1]), len(operands))
        figures[start : start + stretch] = core.aggregate(name, block.ravel(), rows, block.shape[1])
    has_cells = any_of([~np.isnan(each) for each in operands])
    cells = Value("number", np.where(has_cells, 0, np.nan), span, any_of([value.undefined for value in values]))
    return computed(figures, [cells], span, kind)


def _operands(name: str, values: Sequence[Value], span: Span) -> tuple[list[np.ndarray], Kind]:
    if name == "count":
        return [np.where(value.is_empty(), np.nan, 1) for value in values], "number"
    if name in _OF_DATES and any(value.kind == "date" for value in values):
        return [value.cells for value in alike(values, span)], "date"
    return [value.numbers() for value in values], "number"
