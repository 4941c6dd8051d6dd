"""The report of one run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from datetime import date
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from mmdesk.i18n import Message, Text, render
from mmdesk.report.blocks import Block, Caution, Remedy
from mmdesk.report.chart import Chart
from mmdesk.report.outputs import Output
from mmdesk.tables import Column, Table
from mmdesk.tables.dates import dates_as_text

AnOutput = TypeVar("AnOutput", bound=Output)


@dataclass(frozen=True)
class Report:
    data: Mapping[str, Any]
    """The numbers behind the tables. Arrays, columns, tables and dataclasses stay as they are until `values`."""
    blocks: Sequence[Block]
    columns: Sequence[Column] = ()
    """Results by row, one cell for each row of the input table."""
    replaces_source: bool = False
    """The columns stand in for the input's columns of the same names, in a derived table."""
    suffix: str = ""
    """Added to the name of a column that is put beside its source."""
    table: Table | None = None
    outputs: Sequence[Output] = ()
    offers: Sequence[Remedy] = ()
    """Runs that the result suggests. The window shows them under the reading."""
    # The runner fills in the rest.
    warnings: Sequence[Caution] = ()
    method_id: str = ""
    title: Text = ""

    @property
    def values(self) -> dict[str, Any]:
        """`data` as plain JSON. Whatever is undefined is None."""
        return _plain(self.data)

    @property
    def charts(self) -> list[Chart]:
        return [block for block in self.blocks if isinstance(block, Chart)]

    def output(self, kind: type[AnOutput]) -> AnOutput | None:
        return next((output for output in self.outputs if isinstance(output, kind)), None)


def _plain(value: Any) -> Any:
    match value:
        case float():
            return float(value) if math.isfinite(value) else None
        case np.generic():
            return _plain(value.item())
        case np.ndarray() | pa.Array() | pa.ChunkedArray():
            return _plain_list(value)
        case Column():
            return _plain_list(value.cells)
        case Table():
            return {column.name: _plain_list(column.cells) for column in value.columns}
        case Message():
            return render(value, "en")
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple() | range():
            return [_plain(item) for item in value]
        case date():
            return str(value)
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    return value


def _plain_list(array: Any) -> list[Any]:
    if isinstance(array, np.ndarray):
        is_plain = array.dtype.kind in "iub" or (array.dtype.kind == "f" and np.isfinite(array).all())
        return array.tolist() if is_plain else _plain(array.tolist())
    if pa.types.is_timestamp(array.type):
        return dates_as_text(array).to_pylist()
    if pa.types.is_floating(array.type) and not np.isfinite(np.asarray(array.drop_null())).all():
        return _plain(array.to_pylist())
    return array.to_pylist()
