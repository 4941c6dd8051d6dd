from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import evaluation
from mmdesk.core import preparation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.evaluation.indicators import IndicatorOptions, Indicators, describe_direction, read_directions
from mmdesk.methods.evaluation.ranking import orientation_formulas
from mmdesk.methods.evaluation.samples import RIVER_INDICATORS, RIVERS
from mmdesk.methods.preparation.columns import (
    AFTER,
    BEFORE,
    box_panel,
    columns_report,
    filled,
    filled_numbers,
    mean_and_std,
)
from mmdesk.methods.preparation.compositions import no_logarithm, without_zeros
from mmdesk.methods.tables.samples import GLASS, OXIDES
from mmdesk.methods.tables.steps import COLUMN, StepOptions, columns_shown, first_rows
from mmdesk.report import Block, Cells, Chart, Formula, Report, TableBlock
from mmdesk.report.blocks import Remedy
from mmdesk.tables import Column

_CAUTIONS = {
    "zscore": msg("Z-scores do not make data normal."),
    "clr": msg("Each row's results sum to 0, so a regression must leave one column out."),
}
_MOST_BOXES = 15
_ROUNDING = 1e-15


@dataclass(frozen=True)
class Constants:
    mean: float | None
    std: float | None
    min: float
    max: float

    @classmethod
    def of(cls, values: np.ndarray) -> Constants:
        return cls(*mean_and_std(values), float(values.min()), float(values.max()))


@dataclass(frozen=True)
class Scaling:
    name: Message
    suffix: Message
    formula: str
    apply: Callable[[np.ndarray, Any], np.ndarray]
    """Takes the column and its `Constants`."""


_SCALINGS = {
    "zscore": Scaling(
        msg("Z-score standardization"),
        msg("zscore", "suffix"),
        r"\frac{y_{ij} - \overline{y}_j}{s_j}",
        lambda x, c: (x - c.mean) / c.std,
    ),
    "minmax": Scaling(
        msg("Min-max scaling"),
        msg("minmax", "suffix"),
        r"\frac{y_{ij} - \min_i y_{ij}}{\max_i y_{ij} - \min_i y_{ij}}",
        lambda x, c: (x - c.min) / (c.max - c.min),
    ),
    "mean": Scaling(
        msg("Division by the mean"), msg("by_mean", "suffix"), r"\frac{y_{ij}}{\overline{y}_j}", lambda x, c: x / c.mean
    ),
    "initial": Scaling(
        msg("Division by the first value"),
        msg("by_first", "suffix"),
        r"\frac{y_{ij}}{y_{1j}}",
        lambda x, c: x / filled(x)[0],
    ),
    "log": Scaling(msg("The logarithm ln x"), msg("ln", "suffix"), r"\ln y_{ij}", lambda x, c: np.log(x)),
    "log1p": Scaling(
        msg("The logarithm ln(1 + x)"), msg("ln1p", "suffix"), r"\ln\left(1 + y_{ij}\right)", lambda x, c: np.log1p(x)
    ),
    "clr": Scaling(
        msg("The centered log-ratio (CLR)"),
        msg("clr", "suffix"),
        r"\ln y_{ij} - \frac{1}{m} \; \sum_{k=1}^{m} \ln y_{ik}",
        lambda x, c: x,
    ),
    "none": Scaling(msg("Orientation only"), msg("oriented", "suffix"), "y_{ij}", lambda x, c: x),
}


class Options(IndicatorOptions, StepOptions):
    columns: Annotated[list[str], fields.Columns(msg("Columns"), msg("Each gets a scaled twin."), role="measure")]
    method: Annotated[
        Literal["zscore", "minmax", "mean", "initial", "log", "log1p", "clr", "none"],
        fields.Choice(
            msg("Scale by"),
            msg("Directions are applied first. CLR is for parts of a whole, such as percentages."),
            {method: scaling.name for method, scaling in _SCALINGS.items()},
        ),
    ] = "zscore"
    zero_value: Annotated[
        float | None,
        fields.Number(
            msg("Replace zeros by"),
            msg("Automatic is 0.65 times the least positive value of the column."),
            above=0,
            when=fields.When("method", "clr"),
        ),
    ] = None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    directions, scaling = read_directions(options), _SCALINGS[options.method]
    is_oriented = any(direction != evaluation.Direction() for direction in directions)
    oriented = {name: _oriented(inputs, name, way) for name, way in zip(options.columns, directions, strict=True)}
    constants = {name: Constants.of(filled(x)) for name, x in oriented.items()}
    zero_values = None
    if options.method == "clr":
        if is_oriented:
            raise InputError(
                msg("Parts of a whole have no direction. Set them all to larger is better."), "cost_columns"
            )
        parts, zero_values = without_zeros(inputs, oriented, options.zero_value)
        scaled = dict(zip(oriented, core.centered_log_ratios(parts).T, strict=True))
    else:
        scaled = {
            name: _scaled(inputs, name, oriented[name], constants[name], options.method)
            for name in progress.each(options.columns)
        }
    constant = [name for name, each in constants.items() if _is_constant(each)]
    if constant and options.method in ("zscore", "minmax"):
        inputs.warn(
            "constant_column",
            msg(
                "{columns} {count:does|do} not vary, so {count:it|they} became 0.",
                columns=listing(constant),
                count=len(constant),
            ),
        )

    made = {name: Column.of(name, values) for name, values in scaled.items()}
    before = [Cells(msg("Direction"), list(map(describe_direction, directions)))] if is_oriented else []
    if options.method == "initial":
        before.append(Cells(msg("First value"), [filled(x)[0] for x in oriented.values()]))
    if zero_values:
        before.append(Cells(msg("Replace zeros by"), list(zero_values.values())))
    note = msg("These figures are of the values after orienting.") if is_oriented else None
    uses_constants = options.method in ("zscore", "minmax", "mean", "initial")
    blocks: list[Block] = [
        _summary("before", msg("Constants used") if uses_constants else msg("Before scaling"), constants, before, note),
        _summary("after", msg("After scaling"), {name: Constants.of(filled(x)) for name, x in scaled.items()}),
        first_rows([*([inputs.table[options.label]] if options.label else []), *made.values()]),
        _boxes(inputs, scaled),
        *(_orientation_formulas(inputs, directions, oriented) if is_oriented else ()),
        _formula(scaling, is_oriented),
    ]
    data = {"constants": constants, "zero_values": zero_values}
    return columns_report(
        made, _reading(options, oriented, constants, is_oriented), data, blocks, inputs.say(scaling.suffix)
    )


def _oriented(inputs: Inputs, name: str, direction: evaluation.Direction) -> np.ndarray:
    known, x = filled_numbers(inputs, name), inputs.numbers(name).copy()
    if direction != evaluation.Direction():
        x[~np.isnan(x)] = evaluation.orient(known[:, None], [direction])[:, 0]
    return x


def _is_constant(constants: Constants) -> bool:
    return not constants.std or constants.max - constants.min <= _ROUNDING * abs(constants.max)


def _scaled(inputs: Inputs, name: str, x: np.ndarray, constants: Constants, method: str) -> np.ndarray:
    if method in ("zscore", "minmax") and _is_constant(constants):
        return np.where(np.isnan(x), np.nan, 0)
    if method in ("mean", "initial"):
        divisor = (constants.mean or 0) if method == "mean" else filled(x)[0]
        if divisor <= 1e-14 * max(-constants.min, constants.max if method == "mean" else 1e-80):
            message = msg(
                "“{column}” would be divided by {value}, which is not above 0. Choose another way to scale it.",
                column=name,
                value=round(float(divisor), 12),
            )
            raise InputError(message, "method")
    for row in np.flatnonzero(x <= {"log": 0, "log1p": -1}.get(method, -np.inf))[:1]:
        raise _refused_logarithm(inputs, name, x, row, constants.min)
    return _SCALINGS[method].apply(x, constants)


def _refused_logarithm(inputs: Inputs, name: str, x: np.ndarray, row: int, least: float) -> InputError:
    problem = no_logarithm(inputs, name, x, row)
    if x[row] != inputs.numbers(name)[row]:
        problem = sentences(problem, msg("That is its value after orienting."))
    if least < 0:
        return InputError(sentences(problem, msg("Choose another way to scale it.")), "method")
    remedy = Remedy(_SCALINGS["log1p"].name, "scale", {"method": "log1p"})
    return InputError(sentences(problem, msg("With zeros, use ln(1 + x) (log1p).")), "method", remedy)


def _reading(
    options: Options, oriented: dict[str, np.ndarray], constants: dict[str, Constants], is_oriented: bool
) -> Message:
    name = next((name for name, each in constants.items() if not _is_constant(each)), None)
    return sentences(
        msg("{way} was used for {columns}.", way=_SCALINGS[options.method].name, columns=listing(options.columns)),
        msg("They were first oriented so that larger is better.") if is_oriented else None,
        _formula_sentence(options.method, name, constants[name], filled(oriented[name])[0]) if name else None,
        _CAUTIONS.get(options.method),
        msg("The machine learning methods standardize by themselves, inside their validation."),
    )


def _formula_sentence(method: str, name: str, constants: Constants, first: float) -> Message | None:
    def shifted(center: float, spread: float | None) -> Message:
        parts = {"sign": "−" if center >= 0 else "+", "center": abs(center), "spread": spread}
        return msg("For “{column}”, z = (x {sign} {center}) / {spread}.", column=name, **parts)

    def divided(divisor: float | None) -> Message:
        return msg("For “{column}”, z = x / {divisor}.", column=name, divisor=divisor)

    return {
        "zscore": shifted(constants.mean or 0, constants.std),
        "minmax": shifted(constants.min, constants.max - constants.min),
        "mean": divided(constants.mean),
        "initial": divided(first),
        "clr": msg("Each part becomes its ln x minus the row's mean of ln x."),
    }.get(method)


def _formula(scaling: Scaling, is_oriented: bool) -> Formula:
    if is_oriented:
        line, note = scaling.formula, msg("y is the value after orienting, in row i and column j.")
    else:
        line, note = scaling.formula.replace("y", "x"), msg("x is the value in row i and column j.")
    return Formula("scaling", scaling.name, [f"z_{{ij}} = {line}"], note=note)


def _orientation_formulas(
    inputs: Inputs, directions: list[evaluation.Direction], oriented: dict[str, np.ndarray]
) -> list[Formula]:
    rows, names, y = inputs.all_rows(), list(oriented), np.column_stack(list(oriented.values()))
    z, varies = evaluation.min_max(y), np.ptp(y, axis=0) > 0
    return orientation_formulas(Indicators(names, directions, rows, rows.names(None), rows.matrix(names), z, varies))


def _summary(
    id: str, title: Message, constants: dict[str, Constants], extra: Sequence[Cells] = (), note: Message | None = None
) -> TableBlock:
    headers = {"mean": msg("Mean"), "std": msg("Standard deviation"), "min": msg("Minimum"), "max": msg("Maximum")}
    figures = []
    for figure, header in headers.items():
        values = np.array([getattr(each, figure) for each in constants.values()], dtype=float)
        sizes = np.array([max(-each.min, each.max) for each in constants.values()])
        figures.append(Cells(header, np.where(np.abs(values) < 1e-13 * sizes, 0, values)))
    return TableBlock(id, title, [Cells(COLUMN, list(constants)), *extra, *figures], note)


def _boxes(inputs: Inputs, scaled: dict[str, np.ndarray]) -> Chart:
    names = list(scaled)[:_MOST_BOXES]
    panels = [
        box_panel([filled(inputs.numbers(name)) for name in names], names, BEFORE),
        box_panel([filled(scaled[name]) for name in names], names, AFTER),
    ]
    return Chart("boxes", msg("Box plots before and after"), panels, note=columns_shown(len(names), len(scaled)))


METHOD = Method(
    id="scale",
    name=msg("Scale and orient"),
    summary=msg("Puts columns on one scale, turns them so that larger is better, or takes logarithms."),
    aliases=(
        *("normalize", "standardize", "归一化", "无量纲化", "均值化", "初值化", "对数变换", "指标正向化"),
        *("CLR", "中心对数比", "成分数据"),
    ),
    options=Options,
    run=run,
    examples=[
        Example(RIVER_INDICATORS | {"method": "minmax"}, RIVERS, msg("Indicators from 0 to 1")),
        Example({"columns": OXIDES, "method": "clr", "label": "Sampling point"}, GLASS, msg("Parts of a whole")),
    ],
)
