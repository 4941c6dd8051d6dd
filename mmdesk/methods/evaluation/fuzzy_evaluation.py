from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa

from mmdesk.core import evaluation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg
from mmdesk.methods import BaseOptions, Inputs, Method, fields
from mmdesk.methods.evaluation import fuzzy_report, membership_report, ranking
from mmdesk.methods.evaluation.fuzzy_fields import (
    MEASURED,
    FactorGroups,
    FactorWeights,
    MembershipFunctions,
    NameColumn,
    ObjectColumn,
    Standards,
)
from mmdesk.methods.evaluation.fuzzy_model import TOP, Assessment, Curves, factor_tree, measured, tallied
from mmdesk.methods.evaluation.fuzzy_report import GRADE, OPERATORS, FuzzyReport, Verdict
from mmdesk.methods.evaluation.indicators import WEIGHT_NAMES, paired_weights, weights_title
from mmdesk.methods.evaluation.samples import FUZZY_EXAMPLES
from mmdesk.methods.matrix_field import Names
from mmdesk.report import Reading, Report, Weights


class Options(BaseOptions):
    source: Annotated[
        Literal["votes", "matrix", "standards", "functions"],
        fields.Choice(
            msg("Memberships come from"),
            msg("With votes or a matrix, a row is a factor. With standards or functions, a row is an object."),
            {
                "votes": msg("Votes for each grade"),
                "matrix": msg("A given membership matrix"),
                "standards": msg("Measurements and grade standards"),
                "functions": msg("Measurements and membership functions"),
            },
        ),
    ] = "votes"
    columns: Annotated[
        list[str],
        fields.Columns(
            msg("Grades, best first, or measured factors"),
            msg("With votes or a matrix these are the grades; otherwise they are the factors."),
            role="measure",
        ),
    ]
    group: Annotated[
        str | None,
        ObjectColumn(
            msg("Object"),
            msg("The column that names the object, if several are evaluated."),
            kinds=fields.ANY_KIND,
            when=fields.When("source", "votes", "matrix"),
        ),
    ] = None
    label: Annotated[
        str | None,
        NameColumn(
            fields.LABEL.label,
            msg("With votes or a matrix this column names the factors; otherwise it names the objects."),
            kinds=fields.ANY_KIND,
            role="label",
        ),
    ] = None
    grades: Annotated[
        list[str] | None,
        Names(msg("Grades, best first"), msg("Such as: good, fair, poor."), when=fields.When("source", *MEASURED)),
    ] = None
    standards: Annotated[
        dict[str, list[float]] | None,
        Standards(
            msg("Grade standards"),
            msg("Each factor's typical value in each grade. Membership is linear between them."),
            when=fields.When("source", "standards"),
        ),
    ] = None
    functions: Annotated[
        dict[tuple[str, str], Any] | None,
        MembershipFunctions(
            msg("Membership functions"),
            msg("One for each factor and grade. A grade without parameters has membership 0."),
            when=fields.When("source", "functions"),
        ),
    ] = None
    hierarchy: Annotated[
        dict[str, list[str]] | None,
        FactorGroups(msg("Groups of factors"), msg("For several levels, type the group that each factor belongs to.")),
    ] = None
    weights: Annotated[
        Weights | None,
        FactorWeights(
            msg("Weights"), msg("They are rescaled within each group. Without any, its members share equally.")
        ),
    ] = None
    weight_names: Annotated[dict[str, str] | None, WEIGHT_NAMES] = None
    operator: Annotated[
        Literal["weighted_average", "min_max", "product_max", "min_sum"],
        fields.Choice(
            msg("Operator", "fuzzy"), msg("Only the weighted average lets every factor count."), {**OPERATORS}
        ),
    ] = "weighted_average"
    grade_scores: Annotated[
        list[float] | None,
        fields.Numbers(
            msg("Scores of the grades"),
            msg("Such as 95, 80, 65, 40. Automatic counts down to 1."),
            at_least=-1e100,
            at_most=1e100,
        ),
    ] = None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    grades = _grades(options)
    curves = _curves(options, grades) if options.source in MEASURED else None
    if curves is None:
        assessment = tallied(inputs, grades, options.label, options.group, are_votes=options.source == "votes")
    else:
        assessment = measured(inputs, options.columns, options.label, grades, curves)
    given = paired_weights(options.weights, options.weight_names) if options.weights else None
    tree = factor_tree(assessment.factors, options.hierarchy or {}, given)
    by_group = tree.compose(assessment, options.operator)
    grade_scores = np.array(options.grade_scores or range(len(grades), 0, -1), dtype=float)
    verdict = Verdict.of(by_group[TOP], grade_scores)
    _check_verdict(inputs, assessment, verdict)
    ranks = core.rank_descending(verdict.scores)

    report = FuzzyReport(assessment, tree, grade_scores, by_group, verdict, ranks)
    groups = {group: b for group, b in by_group.items() if group != TOP}
    by_object = {
        "membership_matrix": _nested(dict(zip(assessment.factors, assessment.memberships, strict=True)), grades),
        "group_memberships": _nested(groups, grades) if groups else pa.array([{}] * len(ranks), pa.struct([])),
        "raw_memberships": _by_grade(by_group[TOP], grades),
        "memberships": _by_grade(verdict.memberships, grades),
        "grades": verdict.grades(grades),
        "scores": verdict.scores,
        "ranks": ranks,
    }
    rows = assessment.rows
    saved = {GRADE: by_object["grades"], ranking.SCORE: verdict.scores, ranking.RANK: ranks}
    return Report(
        data={name: rows.spread(values) if rows else values for name, values in by_object.items()} | {"n": len(ranks)},
        blocks=[
            Reading(report.reading()),
            *report.blocks(weights_title(given) if given and given.source else ranking.WEIGHT),
            *(membership_report.curve_blocks(assessment, curves) if curves else ()),
            fuzzy_report.formula(options.operator),
        ],
        columns=[rows.column(name, values) for name, values in saved.items()] if rows else (),
    )


def _grades(options: Options) -> list[str]:
    field = "grades" if options.source in MEASURED else "columns"
    grades = getattr(options, field) or []
    if len(grades) < 2:
        raise InputError(msg("Give at least 2 grades."), field)
    if options.grade_scores and len(options.grade_scores) != len(grades):
        raise InputError(msg("Give a score for each of the {count} grades.", count=len(grades)), "grade_scores")
    return grades


def _standard_curves(standards: Mapping[str, list[float]], grades: list[str]) -> Curves:
    curves = {}
    for factor, typical in standards.items():
        if len(typical) != len(grades):
            message = msg(
                "“{factor}” needs one standard for each of the {count} grades.", factor=factor, count=len(grades)
            )
            raise InputError(message, "standards")
        for grade, function in zip(grades, core.standard_memberships(typical), strict=True):
            curves[factor, grade] = function
    return curves


def _curves(options: Options, grades: list[str]) -> Curves:
    field = options.source
    curves = (options.functions or {}) if field == "functions" else _standard_curves(options.standards or {}, grades)
    for factor, grade in curves:
        if factor not in options.columns:
            raise InputError(msg("“{factor}” is not among the chosen factors.", factor=factor), field)
        if grade not in grades:
            raise InputError(msg("“{factor}” has the unknown grade “{grade}”.", factor=factor, grade=grade), field)
    covered = {factor for factor, _ in curves}
    if missing := [factor for factor in options.columns if factor not in covered]:
        raise InputError(msg("Fill this in for {factors}.", factors=listing(missing)), field)
    return curves


def _check_verdict(inputs: Inputs, assessment: Assessment, verdict: Verdict) -> None:
    objects = assessment.objects
    for place in np.flatnonzero(np.isnan(verdict.scores))[:1]:
        message = msg(
            "Every membership of {object} is 0, so it has no grade. Check its values and the weights.",
            object=objects[place],
        )
        raise InputError(message)
    if len(tied := np.flatnonzero(verdict.is_top_grade.sum(axis=1) > 1)):
        text = msg("Two grades tie for {objects}; the first was taken.", objects=ranking.row_listing(objects, tied))
        inputs.warn("grade_tied", text)
    if len(weak := np.flatnonzero(core.maximum_validity(verdict.memberships) < 0.5 - 1e-12)):
        text = msg(
            "No grade clearly stands out for {objects} (validity below 0.5). Rely on the score.",
            objects=ranking.row_listing(objects, weak),
        )
        inputs.warn("weak_maximum", text)


def _by_grade(memberships: np.ndarray, grades: Sequence[str]) -> pa.StructArray:
    """Reads as a list of dicts, yet stays an array however many objects there are."""
    return pa.StructArray.from_arrays(list(memberships.T), names=grades)


def _nested(parts: Mapping[str, np.ndarray], grades: Sequence[str]) -> pa.StructArray:
    return pa.StructArray.from_arrays([_by_grade(part, grades) for part in parts.values()], names=list(parts))


METHOD = Method(
    id="fuzzy_evaluation",
    name=msg("Fuzzy comprehensive evaluation"),
    summary=msg("Assigns a grade such as good, fair or poor, from votes or measurements on several factors."),
    aliases=("FCE", "模糊综合评判", "多级模糊", "隶属度", "隶属函数", "模糊统计法", "指派法", "模糊算子", "最大隶属度"),
    options=Options,
    run=run,
    examples=FUZZY_EXAMPLES,
)
