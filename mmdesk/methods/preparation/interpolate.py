from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import preparation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.preparation import curve_report
from mmdesk.methods.preparation.curve_report import CURVES, Curve, Scale
from mmdesk.methods.preparation.samples import LAKE
from mmdesk.methods.tables.cell_fields import Texts, read_as
from mmdesk.methods.tables.steps import StepOptions, cell_at, check_size, table_report
from mmdesk.report import Report
from mmdesk.report.blocks import Remedy
from mmdesk.tables import Column, Table

MAX_POINTS = 1_000_000
_OVERSHOOT = 0.05


class Options(StepOptions):
    x: Annotated[
        str,
        fields.Column(
            msg("Position (x)"), msg("Numbers or dates, in any order."), kinds=("number", "date"), role="time"
        ),
    ]
    columns: Annotated[
        list[str],
        fields.Columns(msg("Columns"), msg("A curve is laid through the filled cells of each."), role="measure"),
    ]
    method: Annotated[
        Literal["pchip", "linear", "spline", "natural_spline"],
        fields.Choice(msg("Way of interpolating"), msg("PCHIP is smooth, and never overshoots the data."), CURVES),
    ] = "pchip"
    step: Annotated[
        float | None,
        fields.Number(
            msg("A point every"),
            msg("In days for dates. With neither this nor points, empty cells are filled."),
            above=0,
            when_empty=msg("None"),
        ),
    ] = None
    at: Annotated[Sequence[str], Texts(msg("Or at these points"), msg("Numbers or dates, with commas between."))] = ()
    extrapolate: Annotated[
        bool, fields.Flag(msg("Go beyond the data"), msg("Continues the end pieces, which soon goes wrong."))
    ] = False

    @classmethod
    def from_selection(cls, selected: Sequence[Column]) -> dict[str, Any]:
        usable = [column for column in selected if column.kind != "text"]
        if len(usable) < 2:
            return super().from_selection(selected)
        return {"x": usable[0].name, **super().from_selection(usable[1:])}


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    if options.x in options.columns:
        raise InputError(msg("“{column}” is the position, so untick it here.", column=options.x), "columns")
    source = inputs.table[options.x]
    scale = Scale.of(source)
    x = scale.numbers(source.cells) if source.kind == "date" else inputs.numbers(options.x)
    inputs.complete_rows([options.x], 2)
    points = _points(x[~np.isnan(x)], scale, options)
    check_size(len(points), len(options.columns) + 1)
    curves = [_curve(inputs, name, x, points, options) for name in progress.each(options.columns)]
    _warn(inputs, curves, options)

    errors = {curve.name: curve.errors for curve in curves}
    made = [inputs.table[curve.name].with_cells(curve.results) for curve in curves]
    table = Table.of([source.with_cells(scale.cells(points)), *made])
    way = msg("{way} was used for {columns}.", way=CURVES[options.method], columns=listing(options.columns))
    said = sentences(way, _error_sentence(curves[0], options.method))
    return table_report(
        inputs, table, said, {"cv_rmse": errors}, curve_report.blocks(curves, points, scale, options.method)
    )


def _error_sentence(curve: Curve, method: str) -> Message | None:
    if curve.errors[method] is None:
        return None
    best = min([method, *CURVES], key=lambda each: curve.errors[each] or 0)
    return sentences(
        msg(
            "Predicting each inner point of “{column}” from the others gives an RMSE of {error}.",
            column=curve.name,
            error=curve.errors[method],
        ),
        msg("No other way does better.")
        if best == method
        else msg("{best} does better, with {least}.", best=CURVES[best], least=curve.errors[best]),
    )


def _points(x: np.ndarray, scale: Scale, options: Options) -> np.ndarray:
    if options.at and options.step:
        raise InputError(msg("Give either a step (step) or points (at), not both."), "at")
    count = core.step_count(x.min(), x.max(), options.step) if options.step else len(options.at)
    if count > MAX_POINTS:
        message = msg("That is over {limit} points. Take a longer step.", limit=MAX_POINTS)
        raise InputError(message, "step" if options.step else "at")
    if options.step:
        return core.stepped(x.min(), x.max(), options.step)
    if not options.at:
        return np.unique(x)
    return _typed_numbers(options.at) if scale.origin is None else _typed_days(options.at, scale)


def _typed_numbers(texts: Sequence[str]) -> np.ndarray:
    numbers = np.asarray(read_as("number", texts), dtype=float).copy()
    try:
        for place in np.flatnonzero(np.isnan(numbers)).tolist():
            numbers[place] = fields.parse_number(texts[place])
    except InputError as error:
        raise InputError(error.message, "at") from error
    return numbers


def _typed_days(texts: Sequence[str], scale: Scale) -> np.ndarray:
    days = scale.numbers(read_as("date", texts))
    for place in np.flatnonzero(np.isnan(days))[:1]:
        raise InputError(msg("“{text}” is not a date. Write it like 2023-07-01.", text=texts[place]), "at")
    return days


def _curve(inputs: Inputs, name: str, x: np.ndarray, points: np.ndarray, options: Options) -> Curve:
    y = inputs.numbers(name)
    rows = np.flatnonzero(~np.isnan(x) & ~np.isnan(y))
    rows = rows[np.argsort(x[rows], kind="stable")]
    is_repeat = np.diff(x[rows], prepend=np.nan) == 0
    for row in rows[is_repeat & (np.diff(y[rows], prepend=np.nan) != 0)][:1]:
        message = msg(
            "“{column}” has two different values where “{x}” is {value}. "
            "Average them first with Group and pivot (group_summary).",
            column=name,
            x=options.x,
            value=cell_at(inputs.table[options.x].cells, row),
        )
        means = {"group": [options.x], "columns": options.columns, "statistics": ["mean"]}
        raise InputError(message, "x", Remedy(msg("Average them"), "group_summary", means))
    nodes, heights = x[rows[~is_repeat]], y[rows[~is_repeat]]
    if len(nodes) < 2:
        raise InputError(msg("“{column}” needs values at 2 or more different positions.", column=name), "columns")
    try:
        with np.errstate(over="raise", invalid="raise"):
            results = core.curve_through(nodes, heights, options.method)(points)
            errors = {method: core.left_out_rmse(nodes, heights, method) for method in CURVES}
    except (ArithmeticError, ValueError) as error:
        raise InputError(
            msg("The values of “{column}” are too steep to interpolate. Rescale them.", column=name)
        ) from error
    nearest = np.searchsorted(nodes, points).clip(max=len(nodes) - 1)
    results = np.where(nodes[nearest] == points, heights[nearest], results)
    is_outside = (points < nodes[0]) | (points > nodes[-1])
    results[(is_outside & (not options.extrapolate)) | ~(np.abs(results) < 1e150)] = np.nan
    return Curve(name, nodes, heights, results, is_outside, errors)


def _warn(inputs: Inputs, curves: Sequence[Curve], options: Options) -> None:
    if beyond := [curve for curve in curves if curve.is_outside.any()]:
        where = msg(
            "{count} {count:point lies|points lie} beyond the data of {columns}.",
            count=int(np.any([curve.is_outside for curve in beyond], axis=0).sum()),
            columns=listing(curve.name for curve in beyond),
        )
        if options.extrapolate:
            inputs.warn("extrapolation", sentences(where, msg("There the end piece was continued, which is a guess.")))
        else:
            go_on = Remedy(msg("Go beyond the data"), "interpolate", {"extrapolate": True})
            inputs.warn("outside_range", sentences(where, msg("The results there are empty.")), go_on)
    if swinging := [curve.name for curve in curves if _overshoots(curve)]:
        text = msg(
            "The curve of {columns} swings beyond the range of the data between its points.", columns=listing(swinging)
        )
        inputs.warn("overshoot", text, Remedy(msg("Use PCHIP"), "interpolate", {"method": "pchip"}))


def _overshoots(curve: Curve) -> bool:
    low, high, inside = curve.y.min(), curve.y.max(), curve.results[~curve.is_outside]
    slack = _OVERSHOOT * (high - low) + 1e-12 * max(-low, high)
    return bool(np.any((inside < low - slack) | (inside > high + slack)))


METHOD = Method(
    id="interpolate",
    name=msg("Interpolation"),
    summary=msg("Lays a curve through measured points, to get values between them or to fill gaps."),
    aliases=(
        *("spline", "pchip", "Hermite", "线性插值", "三次样条", "分段三次埃尔米特", "数据加密"),
        *("Lagrange", "Newton interpolation", "拉格朗日插值", "牛顿插值"),
    ),
    options=Options,
    run=run,
    examples=[Example({"x": "Water depth", "columns": ["Water temperature"], "step": 0.5}, LAKE)],
)
