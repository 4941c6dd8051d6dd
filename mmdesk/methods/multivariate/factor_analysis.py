from __future__ import annotations

from typing import Annotated, Literal

import numpy as np

from mmdesk.core import multivariate as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import msg, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, fields
from mmdesk.methods.multivariate import presenting, reduction
from mmdesk.methods.multivariate.composite import COMPOSITE, COST_COLUMNS, Composite
from mmdesk.methods.multivariate.factor_report import EXTRACTIONS, ROTATIONS, Solution
from mmdesk.methods.multivariate.reduction import Measures
from mmdesk.methods.multivariate.samples import CANTEEN, ITEMS
from mmdesk.report import Reading, Report

MOST_COLUMNS = 300


class Options(BaseOptions):
    columns: Annotated[
        list[str],
        fields.Columns(
            msg("Columns"), msg("Indicators or questionnaire items that may share causes."), role="measure", at_least=3
        ),
    ]
    label: Annotated[str | None, fields.LABEL] = None
    cost_columns: Annotated[list[str] | None, COST_COLUMNS] = None
    factors: Annotated[
        int | None,
        fields.Integer(msg("Number of factors"), msg("Automatic keeps one for each eigenvalue above 1."), at_least=1),
    ] = None
    extraction: Annotated[
        Literal["principal", "principal_axis", "maximum_likelihood"],
        fields.Choice(
            msg("Extraction method"),
            msg("Principal components is SPSS's default. The other two model only the shared variance."),
            EXTRACTIONS,
        ),
    ] = "principal"
    rotation: Annotated[
        Literal["varimax", "promax", "none"],
        fields.Choice(
            msg("Rotation method"), msg("Varimax keeps the factors uncorrelated; promax does not."), ROTATIONS
        ),
    ] = "varimax"
    composite: Annotated[bool | None, COMPOSITE] = None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    measures = reduction.read_measures(inputs, options.columns, options.cost_columns, options.label, MOST_COLUMNS)
    model = core.principal_components(measures.x)
    r, columns = model.correlations(), measures.columns
    suitability = reduction.check_suitability(inputs, measures, r)
    count = _count_factors(options, model.eigenvalues, is_singular=suitability is None)
    extraction = core.extract_factors(r, count, options.extraction, progress.part(0, 0.7))
    reduction.refuse_too_many(count, int(np.sum(np.sum(extraction.loadings**2, axis=0) > 1e-12)), "factors")
    factors = core.rotate_factors(extraction.loadings, options.rotation, progress.part(0.7, 1))
    _warn(inputs, measures, extraction, factors)

    names, coefficients = presenting.numbered("F", count), factors.score_coefficients(r)
    scores = model.scaled(measures.x) @ coefficients
    composite = Composite.of(
        measures,
        names,
        loadings=factors.loadings,
        variances=factors.variances,
        coefficients=coefficients,
        scores=scores,
        wanted=options.composite,
    )
    composite.warn(inputs, "factor_analysis")
    rotation = options.rotation if count > 1 else "none"
    solution = Solution(measures, names, options.extraction, extraction, rotation, factors)
    saved = presenting.by_row(measures.rows, names, scores)
    return Report(
        data={
            **reduction.suitability_values(measures, suitability),
            "factors": count,
            "eigenvalues": model.eigenvalues,
            "loadings": presenting.nested(columns, names, factors.loadings),
            "score_coefficients": presenting.nested(columns, names, coefficients),
            "variances": presenting.keyed(names, factors.variances),
            "explained_ratio": presenting.keyed(names, factors.variances / len(columns)),
            "factor_correlations": presenting.nested(names, names, factors.correlations),
            "scores": saved,
            "communalities": presenting.keyed(columns, extraction.communalities),
            "assignment": {name: names[index] for name, index in zip(columns, factors.assignment, strict=True)},
            **composite.values(),
        },
        blocks=[
            Reading(sentences(reduction.suitability_sentence(suitability), solution.reading(), composite.sentence())),
            *reduction.suitability_tables(suitability),
            solution.communality_table(suitability),
            solution.variance_table(model.eigenvalues),
            reduction.scree_chart(model.eigenvalues, count),
            *solution.loading_tables(),
            *solution.charts(),
            solution.coefficient_table(coefficients),
            *composite.blocks("F"),
        ],
        columns=[*presenting.saved_columns(saved), *composite.saved_columns()],
        offers=composite.offers("factor_analysis"),
    )


def _count_factors(options: Options, eigenvalues: np.ndarray, *, is_singular: bool) -> int:
    reduction.refuse_too_many(options.factors, int(np.sum(eigenvalues >= core.SINGULAR_BELOW)), "factors")
    count = options.factors or core.count_above_mean(eigenvalues)
    if options.extraction == "principal":
        return count
    if is_singular:
        message = msg(
            "The correlation matrix is singular, which this extraction cannot take. "
            "Leave out any total of other columns, add rows, or extract by principal components."
        )
        raise InputError(message, "extraction")
    if count > (most := core.most_common_factors(len(eigenvalues))):
        message = msg(
            "{columns} columns cannot identify {count} common factors. "
            "Set the number of factors to at most {most}, or extract by principal components.",
            columns=len(eigenvalues),
            count=count,
            most=most,
        )
        raise InputError(message, "factors")
    return count


def _warn(inputs: Inputs, measures: Measures, extraction: core.Extraction, factors: core.Factors) -> None:
    if (low := extraction.communalities < 0.4).any():
        text = msg(
            "The factors explain under 40% of {columns}. Consider leaving those out.", columns=measures.pick(low)
        )
        inputs.warn("low_communality", text)
    if (crossing := np.sum(np.abs(factors.loadings) >= presenting.SALIENT, axis=1) > 1).any():
        text = msg(
            "Loading 0.4 or more on two factors, and so hard to assign: {columns}.", columns=measures.pick(crossing)
        )
        inputs.warn("cross_loading", text)
    if extraction.at_cap.any():
        text = msg(
            "The communality of {columns} reached its cap (a Heywood case). Try fewer factors or more rows.",
            columns=measures.pick(extraction.at_cap),
        )
        inputs.warn("heywood_case", text)
    if not (extraction.converged and factors.converged):
        inputs.warn("not_converged", msg("The loadings did not settle, so they are approximate. Try fewer factors."))


METHOD = Method(
    id="factor_analysis",
    name=msg("Exploratory factor analysis"),
    summary=msg("Finds a few nameable factors behind many indicators or questionnaire items, and scores the rows."),
    aliases=(
        *("EFA", "varimax", "promax", "探索性因子分析", "最大方差旋转"),
        *("旋转成分矩阵", "因子得分", "公因子方差", "效度分析"),
    ),
    options=Options,
    run=run,
    examples=[Example({"columns": ITEMS}, CANTEEN)],
)
