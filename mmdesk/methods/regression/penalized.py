"""What ridge regression and the lasso share."""

from collections.abc import Sequence

import numpy as np

from mmdesk.i18n import Message, Text, msg
from mmdesk.methods.regression.blocks import BETA
from mmdesk.methods.regression.design import Design
from mmdesk.methods.regression.options import TermOptions
from mmdesk.methods.regression.study import Study
from mmdesk.report import Axis, Chart, Panel
from mmdesk.report.marks import Line, Mark, Rule, Segments

NO_TESTS = msg("The coefficients are shrunk on purpose, so they have no t tests or p values.")
_MOST_TERMS = 5_000
_MOST_NAMED_PATHS = 8
_MOST_PATHS = 200


def read_design(study: Study, options: TermOptions) -> Design:
    design = Design.read(study, options, _MOST_TERMS).without_constants()
    design.refuse_if_empty()
    return design


def fit_sentence(study: Study, r_squared: float, cv_rmse: float) -> Message:
    return msg(
        "The model accounts for {share:percent} of the variation in {target} over {n} rows. In rows left out of the "
        "fit its error (RMSE) is {error}, where the standard deviation of {target} is {spread}.",
        share=r_squared,
        target=study.target,
        n=study.n,
        error=cv_rmse,
        spread=study.y.std(ddof=1),
    )


def strongest_sentence(design: Design, standardized: np.ndarray) -> Message:
    order = [index for index in np.argsort(-np.abs(standardized))[:3] if standardized[index]]
    terms = [msg("{term} (β = {beta})", term=design.terms[index].name, beta=standardized[index]) for index in order]
    return msg("The strongest {count:term is|terms are} {terms}.", count=len(terms), terms=terms)


def warn_if_useless(study: Study, cv_rmse: float) -> None:
    if cv_rmse >= study.y.std(ddof=1):
        text = msg(
            "In rows left out of the fit, the model predicts {target} no better than its mean does. "
            "Do not rely on its coefficients.",
            target=study.target,
        )
        study.inputs.warn("no_better_than_baseline", text)


def paths_chart(
    title: Text, design: Design, penalties: np.ndarray, paths: np.ndarray, axis: Axis, rules: Sequence[Rule]
) -> Chart:
    """`paths` has a row of standardized coefficients for each term. The largest are named, and the rest are gray."""
    order = np.argsort(-np.abs(paths).mean(axis=1))
    named, rest = np.sort(order[:_MOST_NAMED_PATHS]), order[_MOST_NAMED_PATHS:_MOST_PATHS]
    marks: list[Mark] = []
    if len(rest):
        lines = np.dstack(np.broadcast_arrays(penalties, paths[rest]))
        marks.append(Segments("other_terms", lines, tone="muted", label=msg("Other terms")))
    marks += [
        Line(f"term_{index}", penalties, paths[index], markers=False, label=design.terms[index].name) for index in named
    ]
    return Chart.of("paths", title, Panel([*marks, *rules], axis, Axis(BETA)))
