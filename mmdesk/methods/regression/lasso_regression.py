from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np

from mmdesk.core import regression as core
from mmdesk.engine.progress import Progress
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.regression import blocks, penalized, samples
from mmdesk.methods.regression.design import Design
from mmdesk.methods.regression.equations import linear_block, linear_equation
from mmdesk.methods.regression.options import NEW_DATA, ROW_LABEL, TermOptions
from mmdesk.methods.regression.predictions import Predictions
from mmdesk.methods.regression.study import Study
from mmdesk.methods.statistics.significance import VARIABLE
from mmdesk.report import Axis, Cells, Chart, Formula, Panel, Reading, Report, TableBlock
from mmdesk.report.marks import Line, Rule, Segments
from mmdesk.tables import Table

PENALTY = msg("Penalty λ")
RULES = {"min": msg("Least error"), "one_standard_error": msg("One standard error")}
_OBJECTIVE = (
    r"\min\ \frac{1}{2n} \sum_{i=1}^{n} \left(y_i - b_0 - \sum_{j} b_j z_{ij}\right)^2"
    r" + \lambda \sum_{j} \left|b_j\right|"
)


class Options(TermOptions):
    penalty: Annotated[
        float | None,
        fields.Number(
            PENALTY,
            msg("A larger one keeps fewer variables. Automatic chooses it by cross-validation."),
            above=0,
            at_most=1e100,
        ),
    ] = None
    rule: Annotated[
        Literal["min", "one_standard_error"],
        fields.Choice(
            msg("Rule for choosing λ"),
            msg("One standard error takes the simplest model that predicts about as well as the best."),
            RULES,
            when=fields.When("penalty", None),
        ),
    ] = "min"
    label: Annotated[str | None, ROW_LABEL] = None
    new_data: Annotated[Table | None, NEW_DATA] = None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    study = Study.read(inputs, options, at_least=5)
    design = penalized.read_design(study, options)
    grid = core.lasso_penalties(design.x, study.y)
    penalties = grid if options.penalty is None else np.r_[grid, options.penalty]
    errors = core.cross_validate_lasso(design.x, study.y, penalties, progress.part(0, 0.9))
    path = core.fit_lasso(design.x, study.y, penalties)
    choices = errors.choices(len(grid))
    chosen = choices[options.rule] if options.penalty is None else -1
    penalty, fit = float(penalties[chosen]), path.fit(chosen)
    cv_rmse = float(np.sqrt(errors.mean_squares[chosen]))

    paths = path.slopes / study.y.std()
    standardized = paths[:, chosen]
    kept = design.names_where(standardized != 0)
    predictions = Predictions(study, design.features, fit.predict(design.everywhere))
    r_squared = core.r_squared(study.y, predictions.fitted) if kept else 0.0
    rmse = core.root_mean_square(study.y - predictions.fitted)
    if not kept:
        text = msg("The penalty removed every variable. The first would enter below λ = {penalty}.", penalty=grid[0])
        inputs.warn("nothing_selected", text)
    penalized.warn_if_useless(study, cv_rmse)

    reading = sentences(
        msg(
            "With λ = {penalty} the lasso keeps {count} of {total} terms.",
            penalty=penalty,
            count=len(kept),
            total=len(design.terms),
        ),
        msg("λ was chosen by {folds}-fold cross-validation ({rule}).", folds=errors.folds, rule=RULES[options.rule])
        if options.penalty is None
        else None,
        penalized.fit_sentence(study, r_squared, cv_rmse),
        *(_kept_and_dropped(design, standardized) if kept else ()),
        predictions.summary(),
    )
    facts: list[tuple[Text, float]] = [
        ("λ", penalty),
        (msg("Terms kept"), len(kept)),
        (blocks.FITTED_R_SQUARED, r_squared),
        (blocks.FITTED_RMSE, rmse),
        (msg("RMSE ({folds}-fold cross-validation)", folds=errors.folds), cv_rmse),
    ]
    rules, axis = _rule_marks(grid, choices, options), Axis(PENALTY, log=True)
    convention = msg("The z are z-scores and Y keeps its units, so λ is on the scale of R's glmnet.")
    return predictions.report(
        {
            "penalty": penalty,
            "coefficients": design.by_term(fit.coefficients, intercept=True),
            "standardized_coefficients": design.by_term(standardized),
            "selected": kept,
            "r_squared": r_squared,
            "rmse": rmse,
            "cv_rmse": cv_rmse,
        },
        [
            Reading(reading),
            linear_block(design, fit.coefficients),
            _coefficient_table(design, fit.coefficients, standardized),
            TableBlock.facts("summary", blocks.MODEL_SUMMARY, facts),
            penalized.paths_chart(msg("Coefficient paths"), design, grid, paths[:, : len(grid)], axis, rules),
            _error_chart(grid, errors, axis, rules),
            blocks.actual_against_fitted(study, predictions.fitted),
            Formula("objective", msg("What the lasso minimizes"), [_OBJECTIVE], note=convention),
        ],
        [linear_equation(design, fit.coefficients)],
    )


def _kept_and_dropped(design: Design, standardized: np.ndarray) -> list[Message]:
    said = [penalized.strongest_sentence(design, standardized)]
    kept, dropped, names = np.flatnonzero(standardized), np.flatnonzero(standardized == 0), design.names
    if len(dropped):
        said.append(
            msg(
                "Dropped: {terms}. A dropped variable may still matter, and merely duplicate one that was kept.",
                terms=listing((names[index] for index in dropped), 6),
            )
        )
    pairs = [
        msg("{dropped} with {kept} (r = {r})", dropped=names[first], kept=names[second], r=round(r, 3))
        for first, second, r in core.near_duplicates(design.x, dropped, kept, above=0.9)
    ]
    return [*said, msg("Nearly duplicate: {pairs}.", pairs=listing(pairs, 5))] if pairs else said


def _coefficient_table(design: Design, coefficients: np.ndarray, standardized: np.ndarray) -> TableBlock:
    order = np.r_[0, 1 + np.argsort(standardized == 0, kind="stable")]
    labels = design.labels()
    outcomes = ["", *(msg("Kept", "selection") if beta else msg("Dropped", "selection") for beta in standardized)]
    cells = [
        Cells(VARIABLE, [labels[index] for index in order]),
        Cells("B", coefficients[order]),
        Cells("β", np.r_[np.nan, standardized][order]),
        Cells(msg("Outcome", "selection"), [outcomes[index] for index in order]),
    ]
    note = sentences(blocks.B_AND_BETA, design.references_note(), penalized.NO_TESTS)
    return TableBlock("coefficients", msg("Lasso coefficients"), cells, note)


def _rule_marks(grid: np.ndarray, choices: Mapping[str, int], options: Options) -> list[Rule]:
    rules = [
        Rule(
            rule,
            "x",
            grid[index],
            tone="strong" if rule == "min" else "muted",
            label=msg("{rule}: λ = {penalty}", rule=RULES[rule], penalty=grid[index]),
        )
        for rule, index in choices.items()
    ]
    if options.penalty is not None:
        rules.append(Rule("chosen", "x", options.penalty, label=msg("λ = {penalty}, as used", penalty=options.penalty)))
    return rules


def _error_chart(grid: np.ndarray, errors: core.LassoErrors, axis: Axis, rules: list[Rule]) -> Chart:
    means, margins = errors.mean_squares[: len(grid)], errors.standard_errors[: len(grid)]
    bars = np.dstack([np.column_stack([grid, grid]), np.column_stack([means - margins, means + margins])])
    marks = [Segments("bars", bars, tone="muted"), Line("error", grid, means), *rules]
    panel = Panel(marks, axis, Axis(msg("Mean squared error")))
    return Chart.of(
        "errors", msg("Cross-validated error against λ"), panel, msg("Bars reach one standard error each way.")
    )


METHOD = Method(
    id="lasso_regression",
    name=msg("Lasso regression"),
    summary=msg("Picks the few variables that matter out of many, by shrinking the other coefficients to zero."),
    aliases=("L1", "variable selection", "套索回归", "变量筛选", "特征选择"),
    options=Options,
    run=run,
    examples=[Example({"target": "Grain yield", "features": samples.WHEAT_TRAITS}, samples.WHEAT)],
)
