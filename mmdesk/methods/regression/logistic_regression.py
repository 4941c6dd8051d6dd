from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import regression as core
from mmdesk.engine.progress import Progress
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.learning.classifier_blocks import confusion_values
from mmdesk.methods.regression import blocks, samples
from mmdesk.methods.regression.classes import Classes, read_classes
from mmdesk.methods.regression.design import Design
from mmdesk.methods.regression.logistic_blocks import LogisticModel
from mmdesk.methods.regression.options import NEW_DATA, ROW_LABEL, TARGET_LABEL, Target, TargetLevel, TermOptions
from mmdesk.methods.regression.predictions import Predictions
from mmdesk.methods.regression.study import Study
from mmdesk.report import Cells, Reading, Report
from mmdesk.report.blocks import Remedy
from mmdesk.tables import Table, roles

MOST_COEFFICIENTS = 500
SOLVERS = {"newton": msg("Newton's method"), "gradient_descent": msg("Gradient descent")}
_BY_DESCENT = fields.When("solver", "gradient_descent")


class Options(TermOptions):
    target: Annotated[
        str,
        Target(
            TARGET_LABEL,
            msg("The class of each row. A row where it is empty gets a prediction."),
            kinds=("number", "text"),
            suits=roles.is_category,
        ),
    ]
    reference_class: Annotated[
        str | None,
        TargetLevel(msg("Reference class"), msg("The class that the others are compared with, such as “no” or 0.")),
    ] = None
    threshold: Annotated[
        float,
        fields.Number(
            msg("Classification cutoff"),
            msg("With two classes, the event is predicted from this probability up."),
            at_least=0,
            at_most=1,
            advanced=True,
        ),
    ] = 0.5
    solver: Annotated[
        Literal["newton", "gradient_descent"],
        fields.Choice(
            msg("Solver"),
            msg("Both reach the same answer. Gradient descent also draws its loss curve."),
            SOLVERS,
            advanced=True,
        ),
    ] = "newton"
    learning_rate: Annotated[
        float | None,
        fields.Number(
            msg("Learning rate"),
            msg("The automatic rate never raises the loss."),
            above=0,
            at_most=1e6,
            advanced=True,
            when=_BY_DESCENT,
        ),
    ] = None
    max_iterations: Annotated[
        int,
        fields.Integer(
            msg("Most iterations"),
            msg("A run that has not settled stops here."),
            at_least=1,
            at_most=1_000_000,
            advanced=True,
            when=_BY_DESCENT,
        ),
    ] = 10_000
    alpha: Annotated[float, fields.ALPHA] = 0.05
    label: Annotated[str | None, ROW_LABEL] = None
    new_data: Annotated[Table | None, NEW_DATA] = None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    study = Study.read(inputs, options)
    classes = read_classes(study, options.reference_class)
    design = Design.read(study, options, MOST_COEFFICIENTS // len(classes.others)).without_constants()
    design.refuse_if_empty()
    design = design.without_combinations()
    separating = _separating_features(design, classes, progress.part(0, 0.3))
    fitting = progress.part(0.3, 0.9)
    if separating:
        fit = core.fit_firth(design.x, classes.against_reference, fitting)
    elif options.solver == "newton":
        fit = core.fit_logistic(design.x, classes.against_reference, fitting)
    else:
        fit = core.fit_by_descent(
            design.x, classes.against_reference, options.learning_rate, options.max_iterations, fitting
        )
    model = LogisticModel(design, classes, fit, bool(separating), options.threshold, options.alpha)
    _warn(model, separating)

    chances = [
        Cells(msg("Probability of {level}", level=name), model.probabilities[:, index])
        for index, name in enumerate(classes.names)
    ]
    predictions = Predictions(
        study, design.features, classes.cells.take(model.predicted), extras=chances, has_residuals=False
    )
    probabilities = {name: predictions.by_row(cells.values) for name, cells in zip(classes.names, chances, strict=True)}
    return predictions.report(
        {**_values(model), "probabilities": probabilities},
        [Reading(sentences(*_reading(model), predictions.summary())), *model.blocks()],
    )


def _separating_features(design: Design, classes: Classes, progress: Progress) -> list[str]:
    """Those that separate the classes each by itself, or else those that do so together."""
    together = design.feature_names(core.separating_terms(design.x, classes.codes, progress.part(0, 0.5)))
    alone = []
    for name in progress.part(0.5, 1).each(together):
        own = np.array([term.feature.name == name for term in design.terms])
        if core.separating_terms(design.x[:, own], classes.codes).any():
            alone.append(name)
    return alone or together


def _values(model: LogisticModel) -> dict[str, Any]:
    fit, classes = model.fit, model.classes

    def by_class(pick: Callable[[core.Estimates], Any]) -> dict[str, Any]:
        equations = zip(classes.others, fit.equations, strict=True)
        return {name: model.design.by_term(pick(equation), intercept=True) for name, equation in equations}

    def intervals(equation: core.Estimates) -> list[Any]:
        return [ends if fit.converged else None for ends in core.ratios(equation.intervals(model.alpha)).tolist()]

    return {
        "classes": classes.cells,
        "reference_class": classes.cells[classes.reference].as_py(),
        "estimator": "firth" if model.is_firth else "maximum_likelihood",
        "converged": fit.converged,
        "coefficients": by_class(lambda equation: equation.values),
        "standard_errors": by_class(lambda equation: equation.errors),
        "p_values": by_class(lambda equation: equation.p_values),
        "odds_ratios": by_class(lambda equation: core.ratios(equation.values)),
        "odds_ratio_ci": by_class(intervals),
        "log_likelihood": fit.log_likelihood,
        "aic": fit.aic,
        "likelihood_ratio": model.likelihood_ratio,
        "mcfadden_r_squared": fit.mcfadden_r_squared,
        "nagelkerke_r_squared": fit.nagelkerke_r_squared,
        "hosmer_lemeshow": model.hosmer_lemeshow,
        "accuracy": model.confusion.accuracy,
        "auc": model.auc,
        "confusion": confusion_values(classes.names, model.confusion.counts),
        "loss_curve": fit.descent.losses if fit.descent else None,
    }


def _reading(model: LogisticModel) -> list[Message]:
    classes, fit = model.classes, model.fit
    reference = classes.names[classes.reference]
    said = [
        msg(
            "The model gives the odds that {target} is {events} rather than {reference}, the reference class.",
            target=model.design.study.target,
            events=listing(classes.others),
            reference=reference,
        )
    ]
    if model.is_firth:
        said.append(msg("The classes are separated, so these are Firth's penalized estimates."))
    if fit.converged:
        said += _tested_sentences(model)
    else:
        said.append(msg("The fit had not converged, so its coefficients are unfinished and are not tested."))
    said.append(
        msg(
            "The model classifies {accuracy:percent} of the {n} fitted rows correctly, where always guessing "
            "{largest} would get {baseline:percent}.",
            accuracy=model.confusion.accuracy,
            n=len(classes.codes),
            largest=classes.names[classes.sizes.argmax()],
            baseline=classes.sizes.max() / len(classes.codes),
        )
    )
    if model.is_binary:
        said.append(msg("The AUC is {auc}.", "regression", auc=model.auc))
    else:
        said.append(msg("The AUC, averaged over the classes, is {auc}.", auc=model.auc))
    return [*said, msg("New rows usually fare a little worse.")]


def _tested_sentences(model: LogisticModel) -> list[Message]:
    classes, test = model.classes, model.likelihood_ratio
    said = [
        blocks.overall_verdict(blocks.quoted_test("χ²", test), test.p_value < model.alpha),
        msg("Nagelkerke's R² is {value}.", value=model.fit.nagelkerke_r_squared),
    ]
    if (calibration := model.hosmer_lemeshow) and calibration.p_value < 0.05:
        said.append(
            msg("The Hosmer-Lemeshow test finds that the probabilities fit badly (p {p:p}).", p=calibration.p_value)
        )
    events = [name for name in classes.others for _ in model.design.terms]
    terms = list(model.design.terms) * len(classes.others)

    def describe(index: int) -> Message:
        change, slope = blocks.effect_of(terms[index], model.slopes.values[index], len(classes.codes))
        words = {
            "change": change,
            "event": events[index],
            "ratio": core.ratios(slope),
            "p": model.slopes.p_values[index],
        }
        return msg("{change}, the odds of {event} are multiplied by {ratio} (p {p:p}).", **words)

    return [*said, *blocks.effect_sentences(terms, model.slopes, model.alpha, describe)]


def _warn(model: LogisticModel, separating: list[str]) -> None:
    design, classes, descent = model.design, model.classes, model.fit.descent
    inputs = design.study.inputs
    if separating:
        text = msg(
            "The classes are separated by {features}, wholly or in part, so maximum likelihood has no answer and SPSS "
            "would print huge coefficients. Firth's penalized estimate is reported instead, whichever solver was "
            "chosen.",
            features=listing(separating),
        )
        inputs.warn("separation", text)
    if not model.fit.converged and descent:
        text = sentences(
            msg("Gradient descent had not settled after {count} steps.", count=len(descent.losses) - 1),
            msg("The loss rose at times: lower the learning rate, or leave it automatic.")
            if np.any(np.diff(descent.losses) > 1e-12)
            else msg("The loss was still falling: allow more iterations, or raise the learning rate."),
        )
        inputs.warn(
            "not_converged", text, Remedy(msg("Use Newton's method"), "logistic_regression", {"solver": "newton"})
        )
    elif not model.fit.converged:
        inputs.warn("not_converged", msg("The estimates did not settle. Choose fewer variables, or merge rare levels."))
    rarest = {"level": classes.names[classes.sizes.argmin()], "count": int(classes.sizes.min())}
    if classes.sizes.min() < 10 * len(design.terms):
        text = msg(
            "The rarest class, {level}, has {count} {count:row|rows} for {terms} {terms:term|terms}. With under 10 a "
            "term the odds ratios are unsteady and tend to be exaggerated.",
            terms=len(design.terms),
            **rarest,
        )
        inputs.warn("few_events", text)
    if classes.sizes.max() > 5 * classes.sizes.min():
        text = msg(
            "The classes are unbalanced: {level} has {count} {count:row|rows} and the largest class has {largest}. "
            "Judge by recall and AUC, not by accuracy.",
            largest=int(classes.sizes.max()),
            **rarest,
        )
        inputs.warn("class_imbalance", text)
    design.warn_of_collinearity(core.variance_inflation(design.x), msg("Leave one of them out."))


_LOAN_FEATURES = ["Yearly income", "Debt ratio", "Housing"]

METHOD = Method(
    id="logistic_regression",
    name=msg("Logistic regression"),
    summary=msg(
        "Explains or predicts a yes-or-no outcome, or one of a few classes, with odds ratios and probabilities."
    ),
    aliases=(
        *("logit", "multinomial", "odds ratio", "gradient descent"),
        *("二元Logistic回归", "多分类Logistic回归", "梯度下降法", "梯度上升", "优势比", "ROC曲线"),
    ),
    options=Options,
    run=run,
    examples=[
        Example({"target": "Loan outcome", "features": _LOAN_FEATURES}, samples.LOANS, msg("Two classes")),
        Example(
            {"target": "Way to work", "features": ["Commute distance", "Yearly income"]},
            samples.COMMUTERS,
            msg("Three classes"),
        ),
        Example(
            {"target": "Loan outcome", "features": ["Debt ratio"], "solver": "gradient_descent"},
            samples.LOANS,
            msg("One variable, by gradient descent"),
        ),
    ],
)
