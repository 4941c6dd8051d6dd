from __future__ import annotations

from typing import Annotated, Literal

import numpy as np

from mmdesk.core import regression as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.regression import blocks, count_blocks, samples
from mmdesk.methods.regression.count_blocks import MODELS, RATE_RATIO
from mmdesk.methods.regression.design import Design
from mmdesk.methods.regression.equations import equation_block, linear_lines
from mmdesk.methods.regression.options import NEW_DATA, ROW_LABEL, TARGET_LABEL, Target, TermOptions
from mmdesk.methods.regression.predictions import Predictions
from mmdesk.methods.regression.study import Study
from mmdesk.methods.statistics.checks import is_no_count
from mmdesk.report import Cells, Formula, Reading, Report
from mmdesk.report.blocks import Remedy
from mmdesk.report.notation import name_latex
from mmdesk.tables import Column, Table, roles

MOST_TERMS = 500


def holds_counts(column: Column) -> bool:
    return roles.is_measure(column) and not is_no_count(np.asarray(column.cells[:1_000].drop_null())).any()


class Options(TermOptions):
    target: Annotated[
        str,
        Target(
            TARGET_LABEL,
            msg("Counts: 0, 1, 2 and so on. A row where it is empty gets a prediction."),
            suits=holds_counts,
        ),
    ]
    exposure: Annotated[
        str | None,
        fields.Column(msg("Exposure"), msg("The time, area or population behind each count, if it differs by row.")),
    ] = None
    model: Annotated[
        Literal["poisson", "negative_binomial"] | None,
        fields.Choice(
            blocks.MODEL,
            msg("Automatic takes the negative binomial when the counts vary more than Poisson allows."),
            {None: msg("Automatic"), **MODELS},
        ),
    ] = None
    alpha: Annotated[float, fields.ALPHA] = 0.05
    label: Annotated[str | None, ROW_LABEL] = None
    new_data: Annotated[Table | None, NEW_DATA] = None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    if options.exposure == options.target:
        raise InputError(msg("The counts cannot be their own exposure. Choose another column."), "exposure")
    study = Study.read(inputs, options, also_needed=options.exposure)
    _refuse_other_than_counts(study)
    offset = _offset(study, options.exposure)
    design = _read_design(study, options)
    y, alpha = study.y, options.alpha
    models = core.fit_counts(design.x, y, offset[: study.n], progress.part(0.1, 0.8))
    is_overdispersed = models.overdispersion.p_value < 0.05
    wants_dispersion = is_overdispersed if options.model is None else options.model == "negative_binomial"
    fit = models.negative_binomial if wants_dispersion and models.negative_binomial else models.poisson
    estimates = fit.estimates()
    overall = core.count_likelihood_ratio(fit, y, offset[: study.n])
    progress.report(0.85)

    means = fit.predict(design.everywhere, offset)
    zero_chances = Cells(msg("Probability of 0"), fit.chances(0, means))
    intervals = fit.intervals(means, alpha)
    predictions = Predictions(
        study, design.features, means, intervals, alpha, [zero_chances], exposure=options.exposure
    )
    _warn(study, options, models, fit)
    design.warn_of_collinearity(core.variance_inflation(design.x), msg("Leave one of them out."))

    def describe(index: int) -> Message:
        change, slope = blocks.effect_of(design.terms[index], estimates.values[index + 1], study.n)
        share = abs(core.ratios(slope) - 1)
        words = {"change": change, "target": options.target, "share": share, "p": estimates.p_values[index + 1]}
        if slope > 0:
            return msg("{change}, the expected count of {target} is {share:percent} higher (p {p:p}).", **words)
        return msg("{change}, the expected count of {target} is {share:percent} lower (p {p:p}).", **words)

    reading = sentences(
        _why_this_model(options, models, fit),
        blocks.overall_verdict(blocks.quoted_test("χ²", overall), overall.p_value < alpha),
        *blocks.effect_sentences(design.terms, estimates[1:], alpha, describe),
        predictions.summary(),
        msg("Prediction intervals leave out the uncertainty of the coefficients."),
    )
    by_term = {
        "coefficients": estimates.values,
        "standard_errors": estimates.errors,
        "p_values": estimates.p_values,
        "rate_ratios": core.ratios(estimates.values),
        "rate_ratio_ci": core.ratios(estimates.intervals(alpha)).tolist(),
    }
    return predictions.report(
        {
            "model": count_blocks.model_of(fit),
            **{key: design.by_term(values, intercept=True) for key, values in by_term.items()},
            "theta": None if fit.is_poisson else fit.theta,
            "overdispersion_test": models.overdispersion,
            "log_likelihood": fit.log_likelihood,
            "aic": fit.aic,
            "likelihood_ratio": overall,
            "rmse": core.root_mean_square(y - fit.means),
            "zero_probabilities": predictions.by_row(zero_chances.values),
        },
        [
            Reading(reading),
            _equation(design, estimates.values, options),
            count_blocks.comparison_table(models, fit, y),
            count_blocks.coefficient_table(design, fit, estimates, overall, alpha),
            blocks.forest_chart(msg("Rate ratios"), design.names, estimates[1:], alpha, RATE_RATIO, ratios=True),
            count_blocks.frequency_chart(study, fit),
            blocks.actual_against_fitted(study, fit.means),
        ],
    )


def _refuse_other_than_counts(study: Study) -> None:
    misfits = is_no_count(study.y)
    if misfits.any():
        message = msg(
            "“{column}” has {value:full} in row {row}, and a count is a whole number from 0 to 10¹². For a rate, "
            "choose the count itself, and give what it was divided by as the exposure.",
            column=study.target,
            value=study.y[misfits][0],
            row=study.row_numbers(misfits)[0],
        )
        raise InputError(message, "target")


def _offset(study: Study, name: str | None) -> np.ndarray:
    if name is None:
        return np.zeros(study.size)
    exposure = study.amount(name, "exposure")
    study.refuse_cells(exposure, exposure.values <= 0, msg("An exposure must be above 0."), "exposure")
    return np.log(exposure.values)


def _read_design(study: Study, options: Options) -> Design:
    design = Design.read(study, options, MOST_TERMS).without_constants()
    design.refuse_if_empty()
    design = design.without_combinations()
    if len(design.terms) + 1 >= study.n:
        message = msg(
            "{n} rows are too few for {count} coefficients. Choose fewer variables.",
            n=study.n,
            count=len(design.candidates) + 1,
        )
        raise InputError(message, "features")
    if names := design.feature_names(core.vanishing_terms(design.x, study.y)):
        message = msg(
            "Some values of {features} occur only where the count is 0, so no finite coefficient exists. "
            "Merge such a level with another, or leave the variable out.",
            features=listing(names),
        )
        raise InputError(message, "features")
    return design


def _why_this_model(options: Options, models: core.CountModels, fit: core.CountFit) -> Message:
    test = models.overdispersion
    words = {"target": options.target, "p": test.p_value}
    return sentences(
        msg("{model} was fitted to {n} rows.", model=MODELS[count_blocks.model_of(fit)], n=len(fit.means)),
        msg("That is the model chosen in the form.") if options.model == count_blocks.model_of(fit) else None,
        msg("The counts of {target} vary more than a Poisson model allows (overdispersion test, p {p:p}).", **words)
        if test.p_value < 0.05
        else msg("There is no evidence that {target} is overdispersed for a Poisson model (p {p:p}).", **words),
        msg("Counts are taken in proportion to {exposure}.", exposure=options.exposure) if options.exposure else None,
    )


def _warn(study: Study, options: Options, models: core.CountModels, fit: core.CountFit) -> None:
    inputs = study.inputs
    if fit.is_poisson and models.overdispersion.p_value < 0.05:
        text = msg("The counts are overdispersed, so the Poisson model's errors and p values are too small.")
        remedy = Remedy(msg("Use the negative binomial"), "count_regression", {"model": "negative_binomial"})
        inputs.warn("overdispersion", text, remedy)
    if fit.is_poisson and options.model == "negative_binomial":
        text = msg("The counts vary no more than a Poisson model expects, so the negative binomial reduces to Poisson.")
        inputs.warn("no_overdispersion", text)
    chances, zeros = fit.chances(0, fit.means), int(np.sum(study.y == 0))
    if zeros > chances.sum() + 3 * np.sqrt(np.sum(chances * (1 - chances))):
        text = msg(
            "There are {zeros} zeros where the model expects {expected}. Some rows may be unable to have a count at "
            "all: model zero against nonzero with a logistic regression too.",
            zeros=zeros,
            expected=round(chances.sum(), 1),
        )
        inputs.warn("excess_zeros", text)


def _equation(design: Design, coefficients: np.ndarray, options: Options) -> Formula:
    left = rf"\ln \frac{{\mu}}{{{name_latex(options.exposure)}}}" if options.exposure else r"\ln \mu"
    note = msg("μ is the expected count of {target}.", target=options.target)
    return equation_block(design, linear_lines(left, design, coefficients), note)


METHOD = Method(
    id="count_regression",
    name=msg("Count regression"),
    summary=msg("Explains or predicts how many times something happens, such as accidents, claims or medals."),
    aliases=(
        *("Poisson regression", "negative binomial", "GLM"),
        *("泊松回归", "负二项回归", "过度离散", "发生率比", "广义线性模型"),
    ),
    options=Options,
    run=run,
    examples=[
        Example(
            {
                "target": "Accidents",
                "features": ["Daily traffic", "Curves per km", "Road type"],
                "exposure": "Section length",
            },
            samples.ROADS,
        )
    ],
)
