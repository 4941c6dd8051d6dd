from __future__ import annotations

from typing import Annotated, Any

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, fields
from mmdesk.methods.choices_field import Choices
from mmdesk.methods.statistics import checks, densities
from mmdesk.methods.statistics.densities import NAMES, SHAPES
from mmdesk.methods.statistics.samples import STORMS
from mmdesk.methods.statistics.significance import p_cells
from mmdesk.report import Cells, Reading, Remark, Report, TableBlock
from mmdesk.report.distributions import FittedDistributions

DISTRIBUTION = msg("Distribution")
_SHARES = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)
_EQUALLY_GOOD = 2
_QUANTILE_COLUMNS = 3


class Options(BaseOptions):
    column: Annotated[str, fields.Column(msg("Column to fit"), msg("A column of measurements."), role="measure")]
    distributions: Annotated[
        tuple[str, ...], Choices(msg("Distributions to try"), msg("They are ranked by how well they fit."), NAMES)
    ] = tuple(NAMES)
    threshold: Annotated[
        float | None,
        fields.Number(
            msg("Threshold (optional)"), msg("Gives the chance of a value at or below it."), when_empty=msg("None")
        ),
    ] = None
    alpha: Annotated[float, fields.ALPHA] = 0.05
    seed: Annotated[int, fields.SEED] = 0


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    x = inputs.complete_rows([options.column], at_least=5).numbers(options.column)
    checks.refuse_constant(options.column, x, "column")
    names = _applicable(inputs, options, x)
    fits = [
        core.fit_distribution(name, x, options.seed, progress.part(index / len(names), (index + 1) / len(names)))
        for index, name in enumerate(names)
    ]
    fits.sort(key=lambda fit: fit.score)
    _warn(inputs, options, x, fits[0])
    digits = _digits_for(x)
    output = FittedDistributions({fit.name: fit.parameters for fit in fits})
    to_paste = msg(
        "To draw from this fit in a Monte Carlo simulation, paste this among its inputs: {line}",
        line=f"x ~ {output.call(digits=digits)}",
    )
    return Report(
        data={
            "n": len(x),
            "best": fits[0].name,
            "ranking": [fit.name for fit in fits],
            "fits": {fit.name: _fit_values(fit, options) for fit in fits},
        },
        blocks=[
            Reading(_reading(options, fits)),
            _ranking_table(fits, len(x)),
            densities.density_formula(fits[0].name, fits[0].parameters, digits),
            Remark("simulation", to_paste),
            _parameter_table(fits, output, digits),
            _implied_table(fits, options),
            _quantile_table(fits, x),
            densities.density_chart(options.column, x, fits),
            densities.cumulative_chart(options.column, x, fits),
            densities.quantile_chart(options.column, x, fits[0]),
        ],
        outputs=[output],
    )


def _digits_for(x: np.ndarray) -> int:
    """More than usual where all values begin alike, so that the printed parameters still tell them apart."""
    return 5 + max(0, int(np.log10(np.abs(x).max() / np.ptp(x))))


def _applicable(inputs: Inputs, options: Options, x: np.ndarray) -> list[str]:
    names = [name for name in options.distributions if core.can_fit(name, x)]
    if skipped := [NAMES[name] for name in options.distributions if name not in names]:
        text = msg(
            "“{column}” goes down to {least:full}, which rules out: {names}.",
            column=options.column,
            least=float(x.min()),
            names=skipped,
        )
        if not names:
            raise InputError(sentences(text, msg("Tick another distribution.")), "distributions")
        inputs.warn("distribution_skipped", text)
    return names


def _warn(inputs: Inputs, options: Options, x: np.ndarray, best: core.DistributionFit) -> None:
    if best.p_value < 0.05:
        text = msg(
            "Even the best fit is rejected (p {p:p}). Look for several peaks, outliers, or groups to fit separately.",
            p=best.p_value,
        )
        inputs.warn("poor_fit", text)
    if len(x) < 30:
        inputs.warn("small_sample", msg("With only {n} values, distributions are hard to tell apart.", n=len(x)))
    if (distinct := len(np.unique(x))) <= min(10, len(x) / 2):
        text = msg(
            "“{column}” has only {count} different values, and these distributions are for continuous data.",
            column=options.column,
            count=distinct,
        )
        inputs.warn("discrete_data", text)


def _interval(fit: core.DistributionFit, options: Options) -> list[float]:
    return fit.quantile([options.alpha / 2, 1 - options.alpha / 2]).tolist()


def _fit_values(fit: core.DistributionFit, options: Options) -> dict[str, Any]:
    return {
        "parameters": fit.parameters,
        "log_likelihood": fit.log_likelihood,
        "aic": fit.aic,
        "score": fit.score,
        "ks_statistic": fit.ks_statistic,
        "p_value": fit.p_value,
        "mean": fit.mean,
        "median": fit.quantile(0.5),
        "std": fit.std,
        "interval": _interval(fit, options),
        "probability_below": None if options.threshold is None else fit.share_below(options.threshold),
    }


def _reading(options: Options, fits: list[core.DistributionFit]) -> Message:
    best = fits[0]
    details = {"column": options.column, "name": NAMES[best.name], "d": best.ks_statistic, "p": best.p_value}
    if best.p_value < 0.05:
        verdict = msg(
            "The {name} distribution fits “{column}” best, but the data rejects it (K-S D = {d}, p {p:p}).", **details
        )
    else:
        verdict = msg(
            "The {name} distribution fits “{column}” best, and the data is consistent with it (K-S D = {d}, p {p:p}).",
            **details,
        )
    rivals = [NAMES[fit.name] for fit in fits[1:] if fit.score - best.score <= _EQUALLY_GOOD]
    low, high = _interval(best, options)
    spread = msg(
        "Under this fit the mean is {mean}, the median is {median}, and {level:percent} of single values lie between "
        "{low} and {high}.",
        mean=best.mean,
        median=best.quantile(0.5),
        level=1 - options.alpha,
        low=low,
        high=high,
    )
    chance = None
    if options.threshold is not None:
        share = best.share_below(options.threshold)
        chance = msg("The chance of {value:full} or less is {share:percent}.", value=options.threshold, share=share)
    alike = msg("Equally good, within 2 of its score: {names}.", names=listing(rivals)) if rivals else None
    return sentences(verdict, alike, SHAPES[best.name], spread, chance)


def _names(fits: list[core.DistributionFit]) -> Cells:
    return Cells(DISTRIBUTION, [NAMES[fit.name] for fit in fits])


def _ranking_table(fits: list[core.DistributionFit], n: int) -> TableBlock:
    cells = [
        _names(fits),
        Cells(msg("Log-likelihood"), [fit.log_likelihood for fit in fits]),
        Cells("AIC", [fit.aic for fit in fits]),
        Cells(msg("Score", "of a fit"), [fit.score for fit in fits]),
        Cells("K-S D", [fit.ks_statistic for fit in fits]),
        p_cells([fit.p_value for fit in fits]),
    ]
    scaled = msg("Those have {count} values each, and D is scaled by √n.", count=core.LARGEST_SIMULATION)
    note = sentences(
        msg("The lowest score is best. It is the AIC, plus 6 for the uniform and triangular, which hug the sample."),
        msg("A printed K-S table would give too large a p, since the parameters were fitted to the same data."),
        msg(
            "So p is from {count} samples drawn from the fit and refitted, and is at least {least:full}.",
            count=core.SIMULATIONS,
            least=1 / (core.SIMULATIONS + 1),
        ),
        scaled if n > core.LARGEST_SIMULATION else None,
    )
    return TableBlock("ranking", msg("The distributions, best first"), cells, note)


def _parameter_table(fits: list[core.DistributionFit], output: FittedDistributions, digits: int) -> TableBlock:
    cells = [
        _names(fits),
        Cells(msg("Parameters", "distribution"), [densities.PARAMETERS[fit.name] for fit in fits]),
        Cells(msg("As typed in a simulation"), [output.call(fit.name, digits) for fit in fits]),
    ]
    note = msg("By maximum likelihood, so a standard deviation divides by n.")
    return TableBlock("parameters", msg("Fitted parameters"), cells, note)


def _implied_table(fits: list[core.DistributionFit], options: Options) -> TableBlock:
    lows, highs = zip(*(_interval(fit, options) for fit in fits), strict=True)
    cells = [
        _names(fits),
        Cells(msg("Mean"), [fit.mean for fit in fits]),
        Cells(msg("Median"), [fit.quantile(0.5) for fit in fits]),
        Cells(msg("Std. deviation"), [fit.std for fit in fits]),
        Cells(msg("{share:percent} quantile", share=options.alpha / 2), list(lows)),
        Cells(msg("{share:percent} quantile", share=1 - options.alpha / 2), list(highs)),
    ]
    if options.threshold is not None:
        header = Message("P(X ≤ {value:full})", {"value": options.threshold})
        cells.append(Cells(header, [fit.share_below(options.threshold) for fit in fits]))
    note = msg("The two quantiles bound single values. They are not a confidence interval of the mean.")
    return TableBlock("implied", msg("What each fit implies"), cells, note)


def _quantile_table(fits: list[core.DistributionFit], x: np.ndarray) -> TableBlock:
    cells = [
        Cells(densities.CUMULATIVE, list(_SHARES), "full"),
        Cells(msg("Sample", "statistics"), np.quantile(x, _SHARES)),
        *(Cells(NAMES[fit.name], fit.quantile(_SHARES)) for fit in fits[:_QUANTILE_COLUMNS]),
    ]
    return TableBlock("quantiles", msg("Quantiles of the sample and of the best fits"), cells)


METHOD = Method(
    id="distribution_fit",
    name=msg("Distribution fitting"),
    summary=msg("Finds the distribution that describes a column best, for probabilities or as a simulation's input."),
    aliases=(
        *("goodness of fit", "uncertainty", "对数正态分布", "正态分布", "均匀分布", "三角分布"),
        *("指数分布", "伽马分布", "威布尔分布", "不确定性量化"),
    ),
    options=Options,
    run=run,
    examples=[Example({"column": "Storm rainfall", "threshold": 50}, STORMS)],
)
