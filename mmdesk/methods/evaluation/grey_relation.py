from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import evaluation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg, sentences
from mmdesk.methods import BaseOptions, Inputs, Method, Rows, fields
from mmdesk.methods.evaluation import grey_report, ranking
from mmdesk.methods.evaluation.grey_report import GRADE, SCALINGS
from mmdesk.methods.evaluation.indicators import (
    FACTOR_DIRECTIONS,
    WeightedOptions,
    choose_weights,
    negative_value,
    read_directions,
    read_indicators,
    refuse_large_table,
)
from mmdesk.methods.evaluation.samples import GREY_EXAMPLES
from mmdesk.report import Cells, Reading, Report, TableBlock, Weights
from mmdesk.report.blocks import Remedy
from mmdesk.tables import Table, roles

_ONLY_ORDER = msg(
    "Only the order has meaning: a grade has no sign and no significance, and changes with the other series included."
)


class _Mode(BaseOptions):
    """A base of its own, so that these fields stand first in the form."""

    mode: Annotated[
        Literal["factors", "ranking"],
        fields.Choice(
            msg("Purpose"),
            msg("To find the factors, each row is a period. To rank, each row is something to evaluate."),
            {"factors": msg("Which factor follows a series"), "ranking": msg("Which row is nearest the ideal")},
        ),
    ] = "factors"
    reference: Annotated[
        str | None,
        fields.Column(
            msg("Parent series"),
            msg("The series that the factors are compared with."),
            role="measure",
            when=fields.When("mode", "factors"),
        ),
    ] = None


class Options(WeightedOptions, _Mode):
    normalization: Annotated[
        Literal["mean", "initial", "minmax"] | None,
        fields.Choice(
            msg("Normalization"),
            msg("Automatic divides factors by their means where it can, and otherwise scales by min-max."),
            {None: msg("Automatic"), **SCALINGS},
        ),
    ] = None
    rho: Annotated[
        float,
        fields.Number(
            msg("Distinguishing coefficient ρ"),
            msg("A smaller one spreads the grades more. 0.5 is usual."),
            above=0,
            at_most=1,
            advanced=True,
        ),
    ] = 0.5

    @classmethod
    def suggested(cls, table: Table, given: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Rows that are periods go by their years or dates."""
        options = super().suggested(table, given)
        time = next((column.name for column in table.columns if roles.is_time(column)), None)
        return {"label": time} | options if time else options

    @classmethod
    def inherited(cls, other: type[BaseOptions], given: Mapping[str, Any]) -> dict[str, Any]:
        """Indicators that come from another ranking method are there to rank rows."""
        carried = super().inherited(other, given)
        return carried | {"mode": "ranking"} if other is not cls and "columns" in carried else carried


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    return _relate_factors(inputs, options) if options.mode == "factors" else _rank_rows(inputs, options)


def _relate_factors(inputs: Inputs, options: Options) -> Report:
    factors = options.columns
    series = [_parent(options), *factors]
    refuse_large_table(inputs, factors)
    rows = inputs.complete_rows(series, at_least=2)
    raw = rows.matrix(series)
    inverse = np.isin(series, list(options.cost_columns))
    scaling = _factor_scaling(rows, raw, series, inverse, options.normalization)
    scaled = core.scale_series(raw, scaling, inverse)
    _warn_of_shapes(inputs, scaled, series, options)
    gaps = np.abs(scaled[:, 1:] - scaled[:, :1])
    relation = core.grey_relation(gaps, options.rho)
    grades = relation.coefficients.mean(axis=0)
    ranks = core.rank_descending(grades)

    order = np.argsort(ranks, kind="stable")
    ordered = [ranking.with_value(factors[place], grades[place]) for place in order]
    lead = msg(
        "From the closest to “{parent}” down, the factors are {order}.", parent=series[0], order=listing(ordered)
    )
    cells = [
        Cells(ranking.FACTOR, [factors[place] for place in order]),
        Cells(msg("Direction"), [FACTOR_DIRECTIONS["cost" if inverse[place + 1] else "benefit"] for place in order]),
        Cells(GRADE, grades[order]),
        Cells(ranking.RANK, ranks[order]),
    ]
    names = rows.names(options.label)
    return Report(
        data={
            **_common_values(rows, factors, scaling, relation),
            "scores": dict(zip(factors, grades.tolist(), strict=True)),
            "ranks": dict(zip(factors, ranks.tolist(), strict=True)),
            "weights": None,
        },
        blocks=[
            Reading(sentences(lead, _ONLY_ORDER)),
            TableBlock("ranking", msg("Relational grades"), cells),
            grey_report.grade_chart(factors, grades, order),
            grey_report.series_chart(names, series, scaled, order, scaling),
            *grey_report.coefficient_blocks(names, factors, relation, np.arange(rows.n)),
            _rho_table(Cells(ranking.FACTOR, factors), gaps, lambda coefficients: coefficients.mean(axis=0)),
            *grey_report.factor_formulas(scaling, options.rho, has_inverse=bool(inverse.any())),
        ],
    )


def _rank_rows(inputs: Inputs, options: Options) -> Report:
    scaling = options.normalization or "minmax"
    if scaling == "initial":
        message = msg(
            "Dividing by the first value would make the ranking depend on the order of the rows. Choose another."
        )
        raise InputError(message, "normalization")
    indicators = read_indicators(inputs, options)
    rows, names = indicators.rows, indicators.names
    if scaling == "mean" and (fault := negative_value(rows, indicators.oriented, indicators.columns)):
        raise InputError(sentences(fault, msg("Choose min-max scaling.")), "normalization")
    weighting = choose_weights(indicators, options)
    scaled = core.scale_series(indicators.oriented, scaling)
    gaps = scaled.max(axis=0) - scaled
    relation = core.grey_relation(gaps, options.rho)
    grades = relation.coefficients @ weighting.weights
    ranks = core.rank_descending(grades)
    order = np.argsort(ranks, kind="stable")
    in_order = msg("From the best down, the order is {rows}.", rows=ranking.row_listing(names, order))
    return Report(
        data={
            **_common_values(rows, indicators.columns, scaling, relation),
            "scores": rows.spread(grades),
            "ranks": rows.spread(ranks),
            "weights": indicators.by_column(weighting.weights),
        },
        blocks=[
            Reading(sentences(ranking.leader_sentence(names, grades, ranks), in_order, _ONLY_ORDER)),
            ranking.weighting_table(indicators, weighting),
            ranking.ranking_table(names, ranks, [Cells(GRADE, grades)]),
            ranking.score_chart(names, grades, ranks, GRADE),
            grey_report.profile_chart(indicators, scaled, ranks, scaling),
            *grey_report.coefficient_blocks(names, indicators.columns, relation, order),
            _rho_table(names.cells(), gaps, lambda coefficients: coefficients @ weighting.weights),
            *grey_report.ranking_formulas(indicators, weighting.kind, scaling, options.rho),
        ],
        columns=[rows.column(GRADE, grades), rows.column(ranking.RANK, ranks)],
        outputs=[Weights(indicators.by_column(weighting.weights))],
    )


def _parent(options: Options) -> str:
    if options.reference is None:
        raise InputError(msg("Choose the parent series (reference) that the factors are compared with."), "reference")
    if options.reference in options.columns:
        message = msg("“{column}” is the parent series. Take it out of the factors.", column=options.reference)
        raise InputError(message, "columns")
    for name in ("best_values", "best_intervals", "weighting", "weights"):
        if getattr(options, name):
            raise InputError(msg("{name} applies only when rows are ranked. Remove it.", name=name), name)
    read_directions(options)
    return options.reference


def _factor_scaling(
    rows: Rows, raw: np.ndarray, series: list[str], inverse: np.ndarray, chosen: core.GreyScaling | None
) -> core.GreyScaling:
    if chosen == "minmax":
        return chosen
    divides_by_zero = np.where(inverse, ~raw.all(axis=0), (raw[0] if chosen == "initial" else raw.mean(axis=0)) == 0)
    fault = negative_value(rows, raw, series)
    if fault is None and divides_by_zero.any():
        fault = msg("Scaling “{column}” would divide by 0.", column=series[divides_by_zero.argmax()])
    if fault is None:
        return chosen or "mean"
    if chosen:
        raise InputError(sentences(fault, msg("Choose min-max scaling.")), "normalization")
    rows.inputs.warn(
        "normalization_changed", sentences(fault, msg("So min-max scaling was used in place of the mean."))
    )
    return "minmax"


def _warn_of_shapes(inputs: Inputs, scaled: np.ndarray, series: list[str], options: Options) -> None:
    varies = np.ptp(scaled, axis=0) > 0
    if not varies.any():
        raise InputError(msg("None of these series varies. Choose columns whose values differ."), "columns")
    if not varies.all():
        constant = [name for name, does in zip(series, varies, strict=True) if not does]
        inputs.warn("constant_column", msg("There is no movement to compare in {columns}.", columns=listing(constant)))
    z = core.min_max(scaled)
    opposite = [
        name
        for place, name in enumerate(series)
        if varies[0] and varies[place] and np.corrcoef(z[:, 0], z[:, place])[0, 1] < -0.5
    ]
    if opposite:
        turned = [name for name in options.columns if (name in options.cost_columns) != (name in opposite)]
        text = msg(
            "As marked, {columns} {count:moves|move} against the parent, which a grade takes for a weak relation.",
            columns=listing(opposite),
            count=len(opposite),
        )
        inputs.warn(
            "opposite_trend", text, Remedy(msg("Reverse the direction"), "grey_relation", {"cost_columns": turned})
        )


def _common_values(rows: Rows, columns: list[str], scaling: str, relation: core.GreyRelation) -> dict[str, Any]:
    return {
        "normalization": scaling,
        "delta_min": relation.delta_min,
        "delta_max": relation.delta_max,
        "coefficients": {
            name: rows.spread(cells) for name, cells in zip(columns, relation.coefficients.T, strict=True)
        },
        "n": rows.n,
    }


def _rho_table(names: Cells, gaps: np.ndarray, grades_of: Callable[[np.ndarray], np.ndarray]) -> TableBlock:
    columns = [
        Cells(f"{rho:.1f}", core.rank_descending(grades_of(core.grey_relation(gaps, rho).coefficients)))
        for rho in np.arange(1, 10) / 10
    ]
    return TableBlock("rho", msg("Ranks at other values of ρ"), [names, *columns])


METHOD = Method(
    id="grey_relation",
    name=msg("Grey relational analysis"),
    summary=msg(
        "Finds which factors move most like a series of interest, or ranks rows by their likeness to the ideal."
    ),
    aliases=("GRA", "gray relational", "灰色关联度", "灰色综合评价", "母序列", "子序列", "均值化", "初值化"),
    options=Options,
    run=run,
    examples=GREY_EXAMPLES,
)
