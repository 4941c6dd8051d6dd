from __future__ import annotations

from typing import Annotated, Any

import numpy as np

from mmdesk.core import regression as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, Rows, fields
from mmdesk.methods.regression import diagnostics, linear_tables, samples
from mmdesk.methods.regression.design import Design
from mmdesk.methods.regression.linear_model import LinearModel, fit_linear_model
from mmdesk.methods.regression.options import (
    FEATURES_LABEL,
    TARGET_LABEL,
    EntryLevel,
    RemovalLevel,
    Selection,
    Target,
)
from mmdesk.methods.regression.path_charts import DIRECT, INDIRECT, effect_bars, path_diagram
from mmdesk.methods.regression.study import Study, refuse_constant, refuse_target_among
from mmdesk.methods.statistics.significance import (
    STANDARD_ERROR,
    STARS_NOTE,
    VARIABLE,
    p_cells,
    starred,
)
from mmdesk.report import Block, Cells, Formula, Reading, Report, TableBlock
from mmdesk.report.printing import display_width

MOST_FEATURES = 100
_WIDEST_HEADER = 8
_FORMULAS = [r"r_{iy} = P_i + \sum_{j \neq i} r_{ij} P_j", r"R_i^2 = 2 P_i r_{iy} - P_i^2,\quad P_e = \sqrt{1 - R^2}"]


class Options(BaseOptions):
    target: Annotated[str, Target(TARGET_LABEL, msg("The outcome, such as yield."))]
    features: Annotated[
        list[str],
        fields.Columns(FEATURES_LABEL, msg("Two or more numeric columns that act on it."), role="measure", at_least=2),
    ]
    selection: Selection = "none"
    p_enter: EntryLevel = 0.05
    p_remove: RemovalLevel = 0.10
    alpha: Annotated[float, fields.ALPHA] = 0.05


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    model = fit_linear_model(_read_design(inputs, options), options, progress)
    design, names = model.design, model.design.names
    if not names:
        message = msg("No variable passed the selection, so there are no paths. Enter all variables, or try others.")
        raise InputError(message, "selection")
    paths = core.split_correlations(design.x, design.study.y, model.slopes.values)
    r_squared, p_values = model.fit.r_squared, model.slopes.p_values
    residual_path = float(np.sqrt(1 - r_squared))

    design.warn_of_collinearity(model.vif, msg("Use stepwise selection, or leave one of them out."))
    if r_squared < 0.5:
        text = msg(
            "These variables account for only {share:percent} of the variation, so important factors are missing.",
            share=r_squared,
        )
        inputs.warn("poor_fit", text)

    by_feature: dict[str, Any] = {
        "correlations": paths.correlations,
        "direct_effects": paths.direct,
        "p_values": p_values,
        "total_indirect_effects": paths.total_indirect,
        "decision_coefficients": paths.decision_coefficients,
        "vif": model.vif,
        "indirect_effects": [dict(zip(names, row, strict=True)) for row in paths.indirect],
    }
    normality = diagnostics.normality_check(model.fit.residuals)
    shown: list[Block | None] = [
        Reading(sentences(model.selection_sentence(options), *_reading(model, paths, residual_path, options.alpha))),
        _decomposition(model, paths, residual_path),
        _tests_table(model),
        model.steps_table(options),
        diagnostics.checks_table(msg("Normality of the residuals"), [normality]) if normality else None,
        path_diagram(design, paths, p_values, residual_path),
        effect_bars(names, paths),
        Formula(
            "decomposition_formulas",
            msg("How a correlation is split"),
            _FORMULAS,
            note=msg("P is a direct effect. The second line gives the decision coefficient and residual path."),
        ),
    ]
    return Report(
        data={
            "n": design.study.n,
            "selected": names,
            **{key: dict(zip(names, values, strict=True)) for key, values in by_feature.items()},
            "r_squared": r_squared,
            "residual_path": residual_path,
        },
        blocks=[block for block in shown if block is not None],
    )


def _read_design(inputs: Inputs, options: Options) -> Design:
    refuse_target_among(options.features, options.target)
    rows = inputs.complete_rows([options.target, *options.features], len(options.features) + 2)
    study = Study(inputs, options.target, rows, Rows(inputs, rows.positions[:0]), None)
    features = [study.amount(name) for name in options.features]
    refuse_constant(features, study.n)
    design = Design.of(study, features, MOST_FEATURES)
    if dependent := design.feature_names(~core.independent_columns(design.x)):
        message = msg(
            "“{column}” is an exact combination of earlier variables, so its direct effect cannot be told from theirs. "
            "Leave it out.",
            column=dependent[0],
        )
        raise InputError(message, "features")
    return design


def _reading(model: LinearModel, paths: core.Paths, residual_path: float, alpha: float) -> list[Message]:
    design = model.design
    ranked = [
        msg("{feature} ({effect})", feature=design.names[index], effect=paths.direct[index])
        for index in np.argsort(-np.abs(paths.direct))
    ]
    said = [
        msg(
            "The direct effects on {target}, largest first: {effects}.",
            target=design.study.target,
            effects=listing(ranked),
        )
    ]
    if unclear := design.names_where(model.slopes.p_values >= alpha):
        text = msg(
            "There is no evidence of a direct effect of {features} (p ≥ {alpha}).",
            features=listing(unclear),
            alpha=alpha,
        )
        said.append(text)
    if mediated := design.names_where(np.abs(paths.total_indirect) > np.abs(paths.direct)):
        said.append(msg("Acting mainly through other variables: {features}.", features=listing(mediated)))
    if opposed := design.names_where(paths.direct * paths.correlations < -1e-12):
        text = msg("The direct effect of {features} is opposite in sign to its correlation.", features=listing(opposed))
        said.append(text)
    together = msg(
        "The variables together account for {share:percent} of the variation, which leaves a residual path of "
        "{residual}.",
        share=model.fit.r_squared,
        residual=residual_path,
    )
    caveat = msg("This splits correlations. It is not a structural equation model, and does not show cause.")
    return [*said, together, caveat]


def _decomposition(model: LinearModel, paths: core.Paths, residual_path: float) -> TableBlock:
    names = model.design.names
    symbols = [f"x{number}" for number in range(1, len(names) + 1)]
    # Symbols keep the table narrow, unless the names are as short themselves.
    if max(map(display_width, names)) > _WIDEST_HEADER:
        names = [f"{name} ({symbol})" for name, symbol in zip(names, symbols, strict=True)]
    else:
        symbols = names
    through = zip(symbols, paths.indirect.T, strict=True)
    cells = [
        Cells(VARIABLE, names),
        Cells(msg("Correlation with Y"), paths.correlations),
        Cells(DIRECT, list(map(starred, paths.direct, model.slopes.p_values))),
        *(Cells(msg("Through {feature}", feature=name), effects) for name, effects in through),
        Cells(INDIRECT, paths.total_indirect),
        Cells(msg("Decision coefficient"), paths.decision_coefficients),
    ]
    totals = msg(
        "Dependent variable: {target}. n = {n}, R² = {r_squared}, residual path = {residual}.",
        target=model.design.study.target,
        n=model.fit.n,
        r_squared=model.fit.r_squared,
        residual=residual_path,
    )
    return TableBlock(
        "decomposition", msg("Direct and indirect path coefficients"), cells, sentences(totals, STARS_NOTE)
    )


def _tests_table(model: LinearModel) -> TableBlock:
    direct = model.standardized
    cells = [
        Cells(VARIABLE, model.design.names),
        Cells(DIRECT, direct.values),
        Cells(STANDARD_ERROR, direct.errors),
        Cells("t", direct.statistics),
        p_cells(direct.p_values),
        Cells("VIF", model.vif),
    ]
    note = sentences(
        msg("A direct effect is the standardized coefficient (SPSS's Beta) of the linear regression."),
        linear_tables.ROBUST_TESTS if model.is_robust else None,
    )
    return TableBlock("tests", msg("Tests of the direct effects"), cells, note)


METHOD = Method(
    id="path_analysis",
    name=msg("Path analysis"),
    summary=msg(
        "Splits each variable's correlation with an outcome into its direct effect and those through the others."
    ),
    aliases=(
        *("path coefficient", "direct and indirect effects"),
        *("通径系数", "直接效应", "间接效应", "决策系数", "路径分析"),
    ),
    options=Options,
    run=run,
    examples=[Example({"target": "Grain yield", "features": samples.WHEAT_TRAITS[:4]}, samples.WHEAT)],
)
