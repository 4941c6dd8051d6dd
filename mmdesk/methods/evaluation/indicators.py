"""What the ranking methods share: indicator columns, their directions and their weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import evaluation as core
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, listing, msg
from mmdesk.methods import BaseOptions, Inputs, RowNames, Rows, fields
from mmdesk.report import Weights
from mmdesk.tables.kinds import cell_text

MOST_INDICATORS = 1_000
MOST_CELLS = 50_000_000
DIRECTION_NAMES = {
    "benefit": msg("Larger is better"),
    "cost": msg("Smaller is better"),
    "value": msg("Best at a value"),
    "interval": msg("Best in an interval"),
}
FACTOR_DIRECTIONS = {"benefit": msg("With the parent"), "cost": msg("Against the parent")}
WEIGHTINGS = {
    None: msg("As given, or else equal"),
    "equal": msg("Equal weights"),
    "entropy": msg("Entropy weights"),
    "critic": msg("CRITIC weights"),
    "given": msg("Given weights"),
}


def relates_factors(options: Mapping[str, Any]) -> bool:
    """In this mode of grey relational analysis, a column moves with a parent series or against it, unweighted."""
    return options.get("mode") == "factors"


def takes_given_weights(options: Mapping[str, Any]) -> bool:
    return options.get("weighting", "equal") in (None, "given") and not relates_factors(options)


@dataclass(frozen=True, eq=False, kw_only=True)
class Directions(fields.Columns):
    """The cost columns. Its editor is the grid of indicators, which also takes the best values and typed weights."""


def _weighs_indicators(options: Mapping[str, Any]) -> bool:
    return not relates_factors(options)


@dataclass(frozen=True, eq=False)
class IndicatorWeights(fields.WeightsByName):
    """Typed in the grid of indicators. Its own editor links an earlier result, and fills `weight_names`."""

    def is_shown(self, options: Mapping[str, Any]) -> bool:
        return takes_given_weights(options)


@dataclass(frozen=True, eq=False)
class NamePairs(fields.ByColumn):
    def parse_entry(self, entry: Any) -> str:
        return cell_text(entry) or ""


WEIGHTING = fields.Choice(
    msg("Weighting"),
    msg("Type the weights in the grid, or let the data set them."),
    WEIGHTINGS,
    when=_weighs_indicators,
)
WEIGHTS = IndicatorWeights(
    msg("Weights"),
    msg("Type them in the grid, or take them from an earlier result. They are rescaled to sum to 1."),
)
WEIGHT_NAMES = NamePairs(
    msg("Names in the earlier result"),
    msg("For each indicator that goes by another name in the result that gives the weights, that name."),
    edited_with="weights",
)


class IndicatorOptions(BaseOptions):
    columns: Annotated[
        list[str],
        fields.Columns(msg("Indicators"), msg("The columns by which the rows are judged."), role="measure"),
    ]
    label: Annotated[str | None, fields.LABEL] = None
    cost_columns: Annotated[
        Sequence[str],
        Directions(msg("Directions"), msg("Mark the indicators for which smaller is better, such as cost.")),
    ] = ()
    best_values: Annotated[
        dict[str, float] | None,
        fields.ByColumn(
            msg("Best values"),
            msg("For indicators that are best at one value, such as pH 7."),
            edited_with="cost_columns",
        ),
    ] = None
    best_intervals: Annotated[
        dict[str, tuple[float, float]] | None,
        fields.IntervalByColumn(
            msg("Best intervals"), msg("For indicators that are best anywhere in a range."), edited_with="cost_columns"
        ),
    ] = None


class WeightedOptions(IndicatorOptions):
    weighting: Annotated[Literal["equal", "entropy", "critic", "given"] | None, WEIGHTING] = None
    weights: Annotated[Weights | None, WEIGHTS] = None
    weight_names: Annotated[dict[str, str] | None, WEIGHT_NAMES] = None


@dataclass(frozen=True)
class Indicators:
    columns: list[str]
    directions: list[core.Direction]
    rows: Rows
    names: RowNames
    raw: np.ndarray
    z: np.ndarray
    """Oriented, and scaled from 0 to 1."""
    varies: np.ndarray

    @cached_property
    def oriented(self) -> np.ndarray:
        return core.orient(self.raw, self.directions)

    def by_column(self, values: np.ndarray) -> dict[str, float]:
        return dict(zip(self.columns, values.tolist(), strict=True))


@dataclass(frozen=True)
class Weighting:
    kind: str
    weights: np.ndarray
    name: Text


def refuse_large_table(inputs: Inputs, columns: Sequence[str]) -> None:
    if len(columns) > MOST_INDICATORS:
        message = msg("Choose at most {most} indicators; there are {count}.", most=MOST_INDICATORS, count=len(columns))
        raise InputError(message, "columns")
    if len(columns) * inputs.table.row_count > MOST_CELLS:
        message = msg(
            "With {count} indicators, the most is {most} rows. Filter the rows, or choose fewer columns.",
            count=len(columns),
            most=MOST_CELLS // len(columns),
        )
        raise InputError(message, "columns")


def read_indicators(inputs: Inputs, options: IndicatorOptions, at_least: int = 2) -> Indicators:
    refuse_large_table(inputs, options.columns)
    directions = read_directions(options)
    rows = inputs.complete_rows(options.columns, at_least)
    raw = rows.matrix(options.columns)
    z = core.min_max(core.orient(raw, directions), in_place=True)
    varies = z.max(axis=0) > 0
    if not varies.any():
        message = msg("No indicator tells the rows apart. Choose columns whose values differ.")
        raise InputError(message, "columns")
    if not varies.all():
        constant = [name for name, does in zip(options.columns, varies, strict=True) if not does]
        text = msg(
            "Every row is equally good on {columns}, so that does not affect the order.", columns=listing(constant)
        )
        inputs.warn("constant_column", text)
    names = rows.names(options.label)
    return Indicators(options.columns, directions, rows, names, raw, z, varies)


def choose_weights(indicators: Indicators, options: WeightedOptions) -> Weighting:
    kind = options.weighting or ("given" if options.weights else "equal")
    if options.weights and kind != "given":
        message = msg(
            "Weights were given, but the weighting is “{kind}”. Keep only one of the two.", kind=WEIGHTINGS[kind]
        )
        raise InputError(message, "weighting")
    name: Text = WEIGHTINGS[kind]
    if kind == "entropy":
        weights = core.entropy_weights(indicators.z).weights
    elif kind == "critic":
        if indicators.rows.n < 3 or len(indicators.columns) < 2:
            raise InputError(msg("CRITIC weights need at least 3 rows and 2 indicators."), "weighting")
        weights = core.critic_weights(indicators.z).weights
    elif kind == "given":
        given = paired_weights(options.weights or Weights({}), options.weight_names)
        weights = _given_weights(given, indicators.columns)
        name = weights_title(given)
    else:
        weights = np.full(len(indicators.columns), 1 / len(indicators.columns))
    if kind in ("entropy", "critic"):
        warn_of_dominant_weight(indicators, weights)
    return Weighting(kind, weights, name)


def paired_weights(given: Weights, pairs: Mapping[str, str] | None) -> Weights:
    """`pairs` says, for some of the names here, what the weights call them."""
    pairs = pairs or {}
    for name, theirs in pairs.items():
        if theirs not in given.by_name or list(pairs.values()).count(theirs) > 1:
            message = msg(
                "Pair “{name}” with a weight of its own: “{other}” is not there, or is taken.", name=name, other=theirs
            )
            raise InputError(message, "weights")
    unpaired = {name: weight for name, weight in given.by_name.items() if name not in pairs.values()}
    return replace(given, by_name=unpaired | {name: given.by_name[theirs] for name, theirs in pairs.items()})


def weights_title(given: Weights) -> Message:
    return msg("Weights from “{source}”", source=given.source) if given.source else WEIGHTINGS["given"]


def warn_of_dominant_weight(indicators: Indicators, weights: np.ndarray) -> None:
    heaviest = int(weights.argmax())
    if len(weights) < 3 or weights[heaviest] <= 0.5 + 1e-12:
        return
    values = indicators.raw[:, heaviest]
    extreme = int(np.abs(values - np.median(values)).argmax())
    text = msg(
        "“{column}” holds {weight:percent} of the weight. Check its most extreme value, {value} for {row}.",
        column=indicators.columns[heaviest],
        weight=weights[heaviest],
        value=values[extreme],
        row=indicators.names[extreme],
    )
    indicators.rows.inputs.warn("dominant_weight", text)


def negative_value(rows: Rows, values: np.ndarray, columns: Sequence[str]) -> Message | None:
    """Where the first one is, if there is any."""
    for row, column in np.argwhere(values < 0)[:1]:
        return msg("“{column}” is negative in row {row}.", column=columns[column], row=rows.row_numbers[row])
    return None


def describe_direction(direction: core.Direction) -> Message:
    if direction.best is None:
        return DIRECTION_NAMES["cost" if direction.is_cost else "benefit"]
    low, high = direction.best
    if low == high:
        return msg("Best at {value:full}", value=low)
    return msg("Best from {low:full} to {high:full}", low=low, high=high)


def read_directions(options: IndicatorOptions) -> list[core.Direction]:
    marked: dict[str, core.Direction] = {}
    entries = [
        *((name, core.Direction(is_cost=True)) for name in options.cost_columns),
        *((name, core.Direction(best=(best, best))) for name, best in (options.best_values or {}).items()),
        *((name, core.Direction(best=ends)) for name, ends in (options.best_intervals or {}).items()),
    ]
    for name, direction in entries:
        if name not in options.columns:
            message = msg("“{column}” has a direction but is not among the indicators. Add it to them.", column=name)
            raise InputError(message, "cost_columns")
        if name in marked:
            raise InputError(msg("“{column}” has two directions. Keep one.", column=name), "cost_columns")
        marked[name] = direction
    return [marked.get(name, core.Direction()) for name in options.columns]


def _given_weights(given: Weights, columns: list[str]) -> np.ndarray:
    if missing := [name for name in columns if name not in given.by_name]:
        raise InputError(msg("Give a weight for {columns}.", columns=listing(missing)), "weights")
    if unknown := [name for name in given.by_name if name not in columns]:
        message = msg("There are weights for {columns}, which are not among the indicators.", columns=listing(unknown))
        raise InputError(message, "weights")
    weights = np.array([given.by_name[name] for name in columns])
    if not weights.any():
        raise InputError(msg("All the weights are 0. Give at least one a positive value."), "weights")
    weights /= weights.max()
    return weights / weights.sum()
