"""The numbers behind a chart, as a table for each of its marks."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mmdesk.i18n import Message, Text, msg
from mmdesk.report import Cells, Chart, Panel, TableBlock, marks


def chart_tables(chart: Chart) -> list[TableBlock]:
    tables = []
    for panel in chart.panels:
        for mark in panel.marks:
            names = [name for name in (panel.title, mark.label) if name] or [panel.y.label or chart.title]
            if columns := list(_columns(mark, panel)):
                tables.append(TableBlock(mark.id, Message("{names}", {"names": names}), columns))
    return tables


def _columns(mark: marks.Mark, panel: Panel) -> Iterator[Cells]:
    x_name: Text = panel.x.label or "x"
    y_name: Text = (panel.secondary if mark.secondary else panel.y).label or msg("Value")
    if isinstance(mark, marks.HeatMap):
        matrix = np.asarray(mark.matrix)
        yield Cells(panel.y.label, panel.y.categories or range(1, len(matrix) + 1))
        yield from map(Cells, panel.x.categories or map(str, range(1, matrix.shape[1] + 1)), matrix.T)
    elif isinstance(mark, marks.Contour):
        x, y = np.meshgrid(mark.x, mark.y) if np.ndim(mark.z) == 2 else (mark.x, mark.y)
        yield from map(Cells, (x_name, y_name, mark.color_label or "z"), map(np.ravel, (x, y, mark.z)))
    elif isinstance(mark, marks.Points3D):
        yield from map(Cells, (x_name, y_name, panel.secondary.label or "z"), (mark.x, mark.y, mark.z))
    elif isinstance(mark, marks.Diagram):
        yield Cells(msg("From", "edge"), [mark.nodes[edge.source].text for edge in mark.edges])
        yield Cells(msg("To", "edge"), [mark.nodes[edge.target].text for edge in mark.edges])
        yield Cells(msg("Value"), [edge.text for edge in mark.edges])
    elif isinstance(mark, marks.Segments):
        yield from map(Cells, (x_name, y_name), np.reshape(mark.paths, (-1, 2)).T)
    elif isinstance(mark, marks.Histogram):
        yield from map(
            Cells, (msg("From", "edge"), msg("To", "edge"), y_name), (mark.edges[:-1], mark.edges[1:], mark.heights)
        )
    elif figures := _figures(mark, y_name):
        yield Cells(x_name, _places(getattr(mark, "x", None), panel, len(figures[0].values)))
        yield from figures


def _figures(mark: marks.Mark, y_name: Text) -> list[Cells]:
    """The columns of a mark that has one entry for each x or category."""
    low, high = msg("Low end"), msg("High end")
    match mark:
        case marks.Boxes():
            headers: dict[str, Text] = {"low": low, "q1": "Q1", "median": msg("Median"), "q3": "Q3", "high": high}
            return [
                Cells(header, [box and getattr(box, name) for box in mark.boxes]) for name, header in headers.items()
            ]
        case marks.Points():
            extras = ((msg("Name"), mark.names), (mark.size_label, mark.sizes), (mark.color_label, mark.colors))
            return [Cells(y_name, mark.y), *(Cells(header, values) for header, values in extras if values is not None)]
        case marks.Bars():
            errors = () if mark.errors is None else np.atleast_2d(mark.errors)
            return [Cells(y_name, mark.values), *(Cells("±", side) for side in errors)]
        case marks.Line() | marks.Labels():
            return [Cells(y_name, mark.y)]
        case marks.Pie() | marks.Radar():
            return [Cells(y_name, mark.values)]
        case marks.Ranges():
            return [Cells(y_name, mark.center), Cells(low, mark.low), Cells(high, mark.high)]
        case marks.Band():
            return [Cells(low, mark.low), Cells(high, mark.high)]
    return []


def _places(x: Any, panel: Panel, count: int) -> Any:
    names = panel.x.categories
    if names is None:
        return np.arange(1, count + 1) if x is None else np.asarray(x)
    return [
        names[round(place)] if 0 <= round(place) < len(names) else None for place in (range(count) if x is None else x)
    ]
