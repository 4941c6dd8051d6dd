from __future__ import annotations

from typing import Annotated, Literal

import numpy as np

from mmdesk.core import learning as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.learning import samples
from mmdesk.methods.learning.equations import MOST_TERMS_WRITTEN, coefficient_table, coefficient_values, equation_line
from mmdesk.methods.learning.options import BALANCE_CLASSES, STANDARDIZE, LearnerOptions
from mmdesk.methods.learning.problem import Problem
from mmdesk.methods.learning.recipe import Recipe
from mmdesk.methods.learning.regions import region_charts
from mmdesk.methods.learning.study import Study, study_of
from mmdesk.methods.learning.study_report import study_report
from mmdesk.report import Block, Formula, Report
from mmdesk.report.marks import Line, Mark, Points

_SLOW_ROWS = 20_000
_MOST_RINGED = 1_000
_BOUNDARY = msg("Boundary")
_MARGINS = msg("Margins", "svm")


class Options(LearnerOptions):
    kernel: Annotated[
        Literal["rbf", "linear", "polynomial"],
        fields.Choice(
            msg("Kernel", "svm"),
            msg("The Gaussian kernel follows curves; the linear one gives an equation."),
            {
                "rbf": msg("Gaussian (RBF) kernel"),
                "linear": msg("Linear kernel"),
                "polynomial": msg("Polynomial kernel"),
            },
        ),
    ] = "rbf"
    c: Annotated[
        float,
        fields.Number(msg("Penalty C"), msg("A larger C fits the training rows more closely."), above=0, at_most=1e10),
    ] = 1.0
    gamma: Annotated[
        float | None,
        fields.Number(
            msg("Kernel coefficient γ"),
            msg("A larger γ bends more. Automatic is 1 over the number of encoded columns."),
            above=0,
            advanced=True,
            when=fields.When("kernel", "rbf", "polynomial"),
        ),
    ] = None
    degree: Annotated[
        int,
        fields.Integer(
            msg("Degree of the polynomial"),
            msg("2 or 3 is usually enough."),
            at_least=1,
            at_most=10,
            when=fields.When("kernel", "polynomial"),
        ),
    ] = 3
    standardize: Annotated[bool, STANDARDIZE] = True
    balance_classes: Annotated[bool, BALANCE_CLASSES] = False


def recipe(options: Options) -> Recipe:
    overflow = msg(
        "The kernel's values are too large to compute with. Standardize the features, or lower γ or the degree."
    )
    return Recipe(
        METHOD.id,
        METHOD.name,
        core.SupportVectors(**options.settings()),
        most_rows=50_000,
        has_probabilities=False,
        on_overflow=InputError(overflow, "kernel"),
    )


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    study = study_of(inputs, options, recipe(options), progress)
    problem, model = study.problem, study.model
    if len(problem.data) > _SLOW_ROWS:
        inputs.warn("slow", msg("Support vector machines are slow on this many rows. XGBoost would be much faster."))
    if not model.converged:
        inputs.warn(
            "not_converged", msg("The solver stopped before it had settled. Standardize the features, or lower C.")
        )
    equation = model.equation()
    values = {
        "support_vectors": len(model.support),
        "coefficients": coefficient_values(problem, equation) if equation else None,
        "intercept": equation.intercept if equation else None,
    }
    crowded = msg("There are too many support vectors to ring.")
    blocks = [
        *(_equation_blocks(problem, equation) if equation else ()),
        *region_charts(
            study, lambda plane: _margins(study, plane), crowded if len(model.support) > _MOST_RINGED else None
        ),
    ]
    remark = msg("{count} of the rows are support vectors.", count=len(model.support))
    return study_report(study, blocks, values, remark, with_regions=False)


def _equation_blocks(problem: Problem, equation: core.Equation) -> list[Block]:
    classes, note = problem.target.classes, None
    if classes:
        note = msg("f > 0 predicts “{second}”, and f < 0 predicts “{first}”.", first=classes[0], second=classes[1])
    equations = [(msg("Coefficient"), equation)]
    if len(equation.terms) > MOST_TERMS_WRITTEN:
        return [coefficient_table(problem, equations, note)]
    line = equation_line(problem, "f" if classes else r"\hat{y}", equation)
    return [Formula("hyperplane", msg("The hyperplane"), [line], note=note), coefficient_table(problem, equations)]


def _margins(study: Study, plane: core.Plane) -> list[Mark]:
    marks: list[Mark] = []
    if study.problem.data.class_count == 2 and plane.predicted.scores is not None:
        decisions = plane.predicted.scores[:, 1]
        boundary = plane.contour(decisions, 0)
        margins = np.vstack([plane.contour(decisions, -1), [[np.nan, np.nan]], plane.contour(decisions, 1)])
        marks += [
            Line(
                "boundary", boundary[:, 0], boundary[:, 1], markers=False, dashed=False, tone="strong", label=_BOUNDARY
            ),
            Line("margins", margins[:, 0], margins[:, 1], markers=False, dashed=True, tone="muted", label=_MARGINS),
        ]
    if len(study.model.support) <= _MOST_RINGED:
        vectors = study.problem.data.features.cells[study.model.support]
        marks.append(
            Points("support", vectors[:, 0], vectors[:, 1], shape="ring", tone="strong", label=msg("Support vectors"))
        )
    return marks


METHOD = Method(
    id="svm",
    name=msg("Support vector machine"),
    summary=msg("Separates classes by the widest margin, or fits a smooth curve. Strong on small and medium tables."),
    aliases=("SVM", "SVC", "SVR", "支持向量回归", "核函数", "SMO"),
    options=Options,
    run=run,
    examples=[
        Example(samples.TEA_OPTIONS, samples.TEA, msg("Three classes")),
        Example(
            {"target": "Diseased", "features": ["Marker A", "Marker B"], "kernel": "linear"},
            samples.SCREENING,
            msg("A hyperplane and its margins"),
        ),
        Example({**samples.BUILDING_OPTIONS, "c": 10}, samples.BUILDING, msg("Support vector regression")),
    ],
)
