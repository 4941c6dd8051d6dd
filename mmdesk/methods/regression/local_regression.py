from __future__ import annotations

from dataclasses import replace
from typing import Annotated

import numpy as np

from mmdesk.core import regression as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, fields
from mmdesk.methods.regression import blocks, samples
from mmdesk.methods.regression.options import NEW_DATA, NUMERIC_FEATURES, ROW_LABEL, TARGET
from mmdesk.methods.regression.predictions import Predictions
from mmdesk.methods.regression.study import Feature, Study, refuse_constant
from mmdesk.report import Axis, Cells, Chart, Formula, Panel, Reading, Report, TableBlock
from mmdesk.report.marks import Line, Points
from mmdesk.tables import Table

BANDWIDTH = msg("Bandwidth k")
LOCAL = msg("Locally weighted")
GLOBAL = msg("Ordinary linear regression")
MOST_ROWS = 50_000
MOST_PREDICTED = 100_000
MOST_FEATURES = 20
_WEIGHTS = r"w_i = \exp\left(-\frac{\sum_{j} \left(x_j - x_{ij}\right)^2}{2k^2}\right)"


class Options(BaseOptions):
    target: Annotated[str, TARGET]
    features: Annotated[list[str], NUMERIC_FEATURES]
    bandwidth: Annotated[
        float | None,
        fields.Number(
            BANDWIDTH,
            msg("A smaller one follows the data more closely. Automatic takes the least leave-one-out error."),
            above=0,
        ),
    ] = None
    standardize: Annotated[
        bool,
        fields.Flag(
            msg("Standardize"), msg("Measures k in standard deviations. Otherwise it is in the variables' own units.")
        ),
    ] = True
    label: Annotated[str | None, ROW_LABEL] = None
    new_data: Annotated[Table | None, NEW_DATA] = None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    study = Study.read(inputs, options, at_least=len(options.features) + 3)
    _refuse_too_large(study, len(options.features))
    features = [study.amount(name) for name in options.features]
    refuse_constant(features, study.n)
    n, y = study.n, study.y
    x = np.column_stack([feature.values for feature in features])
    spreads = x[:n].std(axis=0, ddof=1)
    units = spreads if options.standardize else np.ones(len(features))
    x /= units
    model = core.LocalRegression(x[:n], y)

    tried = core.BANDWIDTHS * core.root_mean_square(spreads / units)
    scored = core.evenly_spaced(n)
    errors = np.sqrt(np.mean(model.left_out_errors(tried, scored, progress.part(0, 0.7)) ** 2, axis=1))
    bandwidth = options.bandwidth or float(tried[errors.argmin()])
    fit = model.fit_at(x, bandwidth, progress.part(0.7, 0.9))
    cv_rmse = model.leave_one_out_rmse(bandwidth, fit, progress.part(0.9, 1))
    predictions = Predictions(study, features, fit.values)
    r_squared, rmse = core.r_squared(y, predictions.fitted), core.root_mean_square(y - predictions.fitted)
    effective_df = float(fit.own_weights[:n].sum())
    line = core.fit_least_squares(x[:n, core.independent_columns(x[:n])], y)
    _warn(study, fit, effective_df, len(features))

    reading = sentences(
        msg(
            "With bandwidth k = {k}, the local fit accounts for {share:percent} of the variation in {target} over "
            "{n} rows.",
            k=bandwidth,
            share=r_squared,
            target=study.target,
            n=n,
        ),
        msg("This k has the least leave-one-out error.") if options.bandwidth is None else None,
        _against_a_line(cv_rmse, line.cv_rmse),
        msg("There is no single equation, since every point has a line of its own."),
        predictions.summary(),
    )
    comparison = [
        Cells(blocks.MODEL, [LOCAL, GLOBAL]),
        Cells(blocks.EFFECTIVE_DF, [effective_df, line.df_model + 1.0], "fixed"),
        Cells(blocks.FITTED_R_SQUARED, [r_squared, line.r_squared]),
        Cells(blocks.FITTED_RMSE, [rmse, core.root_mean_square(line.residuals)]),
        Cells(blocks.LEAVE_ONE_OUT_RMSE, [cv_rmse, line.cv_rmse]),
    ]
    scale = msg("Distances are in standard deviations.") if options.standardize else None
    return predictions.report(
        {
            "bandwidth": bandwidth,
            "r_squared": r_squared,
            "rmse": rmse,
            "cv_rmse": cv_rmse,
            "effective_df": effective_df,
        },
        [
            Reading(reading),
            TableBlock("summary", msg("The local fit beside the ordinary one"), comparison),
            *(
                _curve_charts(study, features[0], model, line, units[0], bandwidth)
                if len(features) == 1
                else [blocks.actual_against_fitted(study, predictions.fitted)]
            ),
            _error_chart(tried, errors, bandwidth, len(scored) if len(scored) < n else None),
            Formula("weights", msg("The weight of row i in the fit at x"), [_WEIGHTS], note=scale),
        ],
    )


def _against_a_line(local: float, straight: float) -> Message:
    """Both are leave-one-out errors."""
    if not np.isfinite(straight):
        return msg("A small k flatters R², so judge by the leave-one-out RMSE: {local}.", local=local)
    comparison = msg(
        "A small k flatters R², so judge by the leave-one-out RMSE: {local}, against {straight} for an ordinary "
        "linear regression.",
        local=local,
        straight=straight,
    )
    simpler = msg("The ordinary regression does about as well, and is simpler.")
    return sentences(comparison, simpler if straight < 1.02 * local else None)


def _refuse_too_large(study: Study, feature_count: int) -> None:
    if study.n > MOST_ROWS or study.size - study.n > MOST_PREDICTED or feature_count > MOST_FEATURES:
        message = msg(
            "Every row needs a fit of its own, so the most is {rows} fitted rows, {predicted} rows to predict and "
            "{features} variables. Summarize or filter the table first, or use another method.",
            rows=MOST_ROWS,
            predicted=MOST_PREDICTED,
            features=MOST_FEATURES,
        )
        raise InputError(message, "features")


def _warn(study: Study, fit: core.LocalFit, effective_df: float, feature_count: int) -> None:
    if effective_df > study.n / 2:
        text = msg(
            "The fit spends {df} degrees of freedom on {n} rows, so it mostly follows noise. Use a larger k.",
            df=round(effective_df, 1),
            n=study.n,
        )
        study.inputs.warn("overfit", text)
    if fit.is_mean.any():
        rows = study.row_numbers(fit.is_mean[: study.n])
        text = sentences(
            msg(
                "At {count} {count:point|points} the neighbors were too few, or too alike, to fit a line, so their "
                "weighted mean was used.",
                count=int(fit.is_mean.sum()),
            ),
            msg("See {count:row|rows} {rows}.", count=len(rows), rows=listing(rows)) if rows else None,
        )
        study.inputs.warn("sparse_neighborhood", text)
    if feature_count > 4:
        text = msg(
            "With {count} variables few rows are near each other, and a local fit gains little.", count=feature_count
        )
        study.inputs.warn("many_features", text)


def _curve_charts(
    study: Study, feature: Feature, model: core.LocalRegression, line: core.LeastSquares, unit: float, bandwidth: float
) -> list[Chart]:
    grid = np.linspace(feature.values.min(), feature.values.max(), blocks.CURVE_POINTS)
    points, axes = grid[:, None] / unit, (Axis(feature.name), Axis(study.target))
    observed = Points("observed", feature.values[: study.n], study.y, tone="muted", label=blocks.OBSERVED)
    curves = {factor: model.fit_at(points, bandwidth * factor).values for factor in (1 / 3, 1, 3)}
    marks = [
        observed,
        Line("fit", grid, curves[1], dashed=False, label=LOCAL),
        Line("line", grid, line.predict(points).values, dashed=True, label=GLOBAL),
    ]
    # Between distant rows a narrow kernel can swing far out, which would flatten the rest of the picture.
    margin = 0.15 * np.ptp(study.y)
    near_the_data = Axis(study.target, low=study.y.min() - margin, high=study.y.max() + margin)
    panels = [
        Panel(
            [observed, Line("fit", grid, curve, dashed=False, label=LOCAL)],
            axes[0],
            near_the_data,
            msg("k = {k}", k=bandwidth * factor),
        )
        for factor, curve in curves.items()
    ]
    return [
        Chart.of("curve", msg("The locally weighted curve"), Panel(marks, *axes)),
        Chart("bandwidths", msg("The curve at k/3, k and 3k"), panels, share_y=True),
    ]


def _error_chart(tried: np.ndarray, errors: np.ndarray, bandwidth: float, sampled: int | None) -> Chart:
    ceiling = 1.5 * max(errors[-1], 2 * errors.min())
    up = Axis(blocks.LEAVE_ONE_OUT_RMSE)
    if errors.max() > ceiling:
        up = replace(up, low=0, high=ceiling)
    panel = Panel([Line("error", tried, errors), blocks.chosen_k_rule(bandwidth)], Axis(BANDWIDTH, log=True), up)
    note = msg("Scored on {count} evenly spaced rows.", count=sampled) if sampled else None
    return Chart.of("errors", msg("Leave-one-out error against k"), panel, note)


METHOD = Method(
    id="local_regression",
    name=msg("Locally weighted regression"),
    summary=msg("Draws a smooth curve through the data when no formula for it is known."),
    aliases=(
        *("LWLR", "LWR", "kernel regression", "LOESS"),
        *("局部加权线性回归", "局部回归", "核回归", "非参数回归", "平滑"),
    ),
    options=Options,
    run=run,
    examples=[Example({"target": "Power demand", "features": ["Air temperature"]}, samples.DEMAND)],
)
