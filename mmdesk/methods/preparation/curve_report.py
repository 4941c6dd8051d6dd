"""The charts and tables of an interpolation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.core import preparation as core
from mmdesk.i18n import msg, optional_sentences
from mmdesk.methods.preparation.columns import MOST_PANELS, chart_by_column
from mmdesk.methods.tables.steps import COLUMN, DAY, LISTED_ROWS, first_of
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, TableBlock
from mmdesk.report.marks import Line, Mark, Points
from mmdesk.tables import Column

CURVES = {
    "pchip": msg("Piecewise cubic Hermite (PCHIP)"),
    "linear": msg("Linear interpolation"),
    "spline": msg("Cubic spline (not-a-knot)"),
    "natural_spline": msg("Natural cubic spline"),
}
_DRAWN_POINTS = 600
_MOST_MARKED = 400
_KNOWN = msg("Known points")


@dataclass(frozen=True)
class Scale:
    """The position column as numbers. Dates count days from the first, which keeps their seconds exact."""

    name: str
    origin: int | None

    @classmethod
    def of(cls, column: Column) -> Scale:
        return cls(column.name, (pc.min(column.cells).value or 0) if column.kind == "date" else None)

    def numbers(self, dates: Any) -> np.ndarray:
        return np.asarray(pc.subtract(dates.cast(pa.int64()), self.origin), dtype=float) / DAY

    def cells(self, x: np.ndarray) -> np.ndarray:
        if self.origin is None:
            return x
        return (np.round(x * DAY / 1000).astype(np.int64) * 1000 + self.origin).astype("datetime64[us]")


@dataclass(frozen=True)
class Curve:
    name: str
    x: np.ndarray
    y: np.ndarray
    results: np.ndarray
    is_outside: np.ndarray
    errors: Mapping[str, float | None]

    def drawn(self, method: str, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x = np.union1d(self.x, np.linspace(reach.min(), reach.max(), _DRAWN_POINTS))
        with np.errstate(all="ignore"):
            return x, core.curve_through(self.x, self.y, method)(x)


def blocks(curves: Sequence[Curve], points: np.ndarray, scale: Scale, method: str) -> list[Block]:
    first = curves[0]
    panels = [_curve_panel(curve, points, scale, method) for curve in curves[:MOST_PANELS]]
    errors = [Cells(name, [curve.errors[each] for curve in curves]) for each, name in CURVES.items()]
    line = r"S_i\left(x\right) = a_i + b_i\left(x - x_i\right)"
    line += "" if method == "linear" else r" + c_i\left(x - x_i\right)^2 + d_i\left(x - x_i\right)^3"
    return [
        *chart_by_column("curves", msg("The interpolated curve"), panels, len(curves)),
        Chart.of("compared", msg("The four ways compared on “{column}”", column=first.name), _compared(first, scale)),
        TableBlock(
            "errors",
            msg("Leave-one-out RMSE"),
            [Cells(COLUMN, [curve.name for curve in curves]), *errors],
            msg("Each inner point is predicted from the others. At least 5 points are needed."),
        ),
        Formula("piece", CURVES[method], [line + r", \quad x_i \leq x \leq x_{i+1}"]),
        *(_pieces(place, curve, scale, method) for place, curve in enumerate(curves[:MOST_PANELS])),
    ]


def _curve_panel(curve: Curve, points: np.ndarray, scale: Scale, method: str) -> Panel:
    is_new = ~np.isnan(curve.results) & ~np.isin(points, curve.x)
    x, y = curve.drawn(method, np.concatenate([curve.x, points[is_new]]))
    marks: list[Mark] = [Line("curve", scale.cells(x), y, markers=False, label=CURVES[method])]
    if 0 < np.count_nonzero(is_new) <= _MOST_MARKED:
        marks.append(
            Points("new", scale.cells(points[is_new]), curve.results[is_new], "cross", label=msg("New points"))
        )
    return Panel([*marks, *_nodes(curve, scale)], Axis(scale.name), Axis(curve.name))


def _compared(curve: Curve, scale: Scale) -> Panel:
    lines = []
    for method, name in CURVES.items():
        x, y = curve.drawn(method, curve.x)
        lines.append(Line(method, scale.cells(x), y, markers=False, label=name))
    return Panel([*lines, *_nodes(curve, scale)], Axis(scale.name), Axis(curve.name))


def _nodes(curve: Curve, scale: Scale) -> list[Mark]:
    nodes = Points("nodes", scale.cells(curve.x), curve.y, label=_KNOWN, tone="strong")
    return [nodes] if len(curve.x) <= _MOST_MARKED else []


def _pieces(place: int, curve: Curve, scale: Scale, method: str) -> TableBlock:
    count = min(len(curve.x) - 1, LISTED_ROWS)
    coefficients = core.curve_through(curve.x, curve.y, method).c[::-1, :count]
    columns = [
        Cells(msg("From", "interval"), scale.cells(curve.x[:count]), "full"),
        Cells(msg("To", "interval"), scale.cells(curve.x[1 : count + 1]), "full"),
        *(Cells(letter, values) for letter, values in zip("abcd", coefficients, strict=False)),
    ]
    notes = [first_of(count, len(curve.x) - 1), None if scale.origin is None else msg("x counts days.")]
    title = msg("Coefficients of each piece of “{column}”", column=curve.name)
    return TableBlock(f"pieces_{place + 1}", title, columns, optional_sentences(*notes))
