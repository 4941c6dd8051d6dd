"""Tables, equations and charts of columns against dimensions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mmdesk.i18n import Message, Text, listing, msg
from mmdesk.methods import RowNames, Rows
from mmdesk.methods.regression.equations import sum_lines
from mmdesk.methods.statistics.diagram_text import symbol_meaning
from mmdesk.report import Axis, Cells, Chart, Panel
from mmdesk.report.marks import HeatMap, Points
from mmdesk.tables import Column, Table
from mmdesk.tables.snapshot import unique_name

CUMULATIVE = msg("Cumulative %")
SIGN_NOTE = msg("Other software may show a whole column with the opposite sign, which means nothing.")
SALIENT = 0.4
"""The size from which a loading is read."""
_MOST_SYMBOLS = 30
_MOST_NAMED_ROWS = 60


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def nested(columns: Sequence[str], dimensions: Sequence[str], matrix: np.ndarray) -> dict[str, dict[str, float]]:
    return {name: keyed(dimensions, row) for name, row in zip(columns, matrix, strict=True)}


def keyed(names: Sequence[str], values: np.ndarray) -> dict[str, Any]:
    return dict(zip(names, values.tolist(), strict=True))


def by_row(rows: Rows, names: Sequence[str], matrix: np.ndarray) -> dict[str, Any]:
    return {name: rows.spread(column) for name, column in zip(names, matrix.T, strict=True)}


def saved_columns(scores: dict[str, Any]) -> list[Column]:
    return [Column.of(name, cells) for name, cells in scores.items()]


def labeled_table(source: Table, label: str | None, columns: dict[str, Any]) -> Table:
    """Results for every row of the source, after its label column."""
    labels = {unique_name(label, columns): source[label].cells} if label and label in source else {}
    return Table.of(labels | columns)


def matrix_cells(headers: Sequence[Text], matrix: np.ndarray, bold_from: float | None = None) -> list[Cells]:
    return [
        Cells(header, column, "fixed", bold=None if bold_from is None else np.abs(column) >= bold_from)
        for header, column in zip(headers, matrix.T, strict=True)
    ]


def with_loading(name: Text, loading: float) -> Message:
    return msg("{column} ({value})", column=name, value=f"{round(loading, 2) + 0.0:.2f}")


def leading_columns(names: Sequence[Text], loadings: np.ndarray, most: int = 6) -> Message:
    """The salient ones, or else the largest, with their loadings."""
    order = np.argsort(-np.abs(loadings), kind="stable")[: max(1, np.sum(np.abs(loadings) >= SALIENT))]
    return listing((with_loading(names[index], loadings[index]) for index in order), most)


def symbol_lines(left: str, coefficients: np.ndarray, symbol: str) -> list[str]:
    """An equation over numbered symbols."""
    terms = [(value, f"{symbol}_{{{number}}}", 0) for number, value in enumerate(coefficients.tolist(), start=1)]
    return sum_lines(left, terms, digits=4)


def symbols_note(symbol: str, names: Sequence[Text]) -> Message:
    key = [symbol_meaning(f"{symbol}{i}", name) for i, name in enumerate(names, 1)]
    return listing(key, _MOST_SYMBOLS)


def loading_heat_map(columns: Sequence[Text], dimensions: Sequence[str], loadings: np.ndarray) -> Chart:
    panel = Panel(
        [HeatMap("loadings", loadings, limits=(-1, 1))], Axis(categories=dimensions), Axis(categories=columns)
    )
    return Chart.of("loading_map", msg("Heat map of the loadings"), panel)


def row_points(names: RowNames, x: np.ndarray, y: np.ndarray) -> Points:
    return Points("rows", x, y, names=names.pick(range(len(x))) if len(x) <= _MOST_NAMED_ROWS else None)


def share_axis(name: str, share: float) -> Axis:
    return Axis(Message("{name} ({share:percent})", {"name": name, "share": share}))
