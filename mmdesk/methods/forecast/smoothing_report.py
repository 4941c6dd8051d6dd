"""The sentences, tables, charts and equations of exponential smoothing."""

from __future__ import annotations

import math
from itertools import compress

import numpy as np

from mmdesk.core import forecast as core
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods.forecast.prediction import ACTUAL, FITTED
from mmdesk.methods.forecast.series import Series
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, TableBlock, latex
from mmdesk.report.marks import Line, Mark, Rule

TRENDS = {"none": msg("No trend"), "linear": msg("Linear trend"), "damped": msg("Damped trend")}
SEASONS = {"none": msg("No season"), "additive": msg("Additive season"), "multiplicative": msg("Multiplicative season")}
BROWN_ORDERS = {1: msg("Single: a level"), 2: msg("Double: a straight line"), 3: msg("Triple: a parabola")}
_CONSTANTS = (msg("Level α"), msg("Trend β"), msg("Season γ"), msg("Damping φ"))
_LEVEL = msg("Level", "series")
_BROWN_LINES = {
    1: [r"a_t = S_t^{(1)}"],
    2: [r"a_t = 2 S_t^{(1)} - S_t^{(2)}, \quad b_t = \frac{\alpha}{1 - \alpha} \left(S_t^{(1)} - S_t^{(2)}\right)"],
    3: [
        r"a_t = 3 S_t^{(1)} - 3 S_t^{(2)} + S_t^{(3)}",
        r"b_t = \frac{\alpha}{2 \left(1 - \alpha\right)^2} \left[\left(6 - 5 \alpha\right) S_t^{(1)}"
        r" - 2 \left(5 - 4 \alpha\right) S_t^{(2)} + \left(4 - 3 \alpha\right) S_t^{(3)}\right]",
        r"c_t = \frac{\alpha^2}{2 \left(1 - \alpha\right)^2} \left(S_t^{(1)} - 2 S_t^{(2)} + S_t^{(3)}\right)",
    ],
}


def ets_name(form: core.EtsForm) -> str:
    trend = {"none": "N", "linear": "A", "damped": "Ad"}[form.trend]
    return f"ETS({'M' if form.is_multiplicative else 'A'},{trend},{form.seasonal[0].upper()})"


def form_text(fit: core.Ets) -> Message:
    return msg("{model} with α = {value}", model=ets_name(fit.form), value=fit.constants[0])


def memory_sentence(alpha: float) -> Message:
    if alpha < 0.01:
        return msg("With α near 0, new points barely move the level: the whole past counts alike.")
    count = max(1, math.ceil(math.log(0.1) / math.log1p(-alpha) - 1e-9))
    return msg(
        "With α = {value}, the latest {count} {count:point carries|points carry} 90% of the weight in the level.",
        value=alpha,
        count=count,
    )


def ets_reading(fit: core.Ets) -> Message:
    form, (alpha, beta, gamma, phi) = fit.form, fit.constants
    lead = msg(
        "The model is {model} ({parts}).", model=ets_name(form), parts=[TRENDS[form.trend], SEASONS[form.seasonal]]
    )
    if not fit.sigma:
        return sentences(lead, msg("It fits the series exactly."))
    trend = msg("The slope hardly changes.") if beta * alpha < 0.01 else msg("The slope adapts to recent changes.")
    season = (
        msg("The seasonal pattern is nearly fixed.") if gamma < 0.05 else msg("The seasonal pattern drifts over time.")
    )
    damping = msg("In the forecast, the trend fades by {share:percent} a period.", share=1 - phi)
    details = [text for text, applies in zip((trend, season, damping), form.estimated[1:], strict=True) if applies]
    return sentences(lead, memory_sentence(alpha), *details)


def ets_blocks(series: Series, fits: list[core.Ets]) -> list[Block]:
    best, form = fits[0], fits[0].form
    constants = list(compress(zip(_CONSTANTS, best.constants, strict=True), form.estimated))
    tried = [
        Cells(msg("Model"), [ets_name(fit.form) for fit in fits]),
        Cells(msg("Trend"), [TRENDS[fit.form.trend] for fit in fits]),
        Cells(msg("Season"), [SEASONS[fit.form.seasonal] for fit in fits]),
        Cells("AICc", [fit.aicc if fit.sigma else None for fit in fits]),
        Cells("RMSE", [core.forecast_accuracy(series.values, fit.fitted).rmse for fit in fits]),
    ]
    parts = [(_LEVEL, best.level), (msg("Trend"), best.slope), (msg("Season"), best.season)]
    # With 0 in view, a slope that hardly changes also looks flat.
    baselines: tuple[list[Mark], ...] = ([], [Rule("zero", "y", 0, tone="muted")], [])
    panels = [
        Panel([Line("component", series.x, values), *baseline], series.time_axis, Axis(name))
        for (name, values), baseline, is_used in zip(parts, baselines, form.estimated, strict=False)
        if is_used
    ]
    blocks: list[Block] = [
        TableBlock.facts("constants", msg("Smoothing constants"), constants),
        _ets_equations(best),
        TableBlock("tried", msg("The forms tried"), tried, msg("The lowest AICc, in the first row, was chosen.")),
        Chart("components", msg("Components of the series"), panels, columns=1, share_x=True),
    ]
    if form.period > 1:
        indices = [
            Cells(series.time_name, series.future_labels(form.period), "full"),
            Cells(msg("Seasonal index"), best.season[-form.period :]),
        ]
        note = (
            msg("An index multiplies the level.") if form.is_multiplicative else msg("An index is added to the level.")
        )
        blocks.append(TableBlock("seasonal_indices", msg("Seasonal indices for the coming season"), indices, note))
    return blocks


def _ets_equations(fit: core.Ets) -> Formula:
    form = fit.form
    alpha, beta, gamma, phi = (latex.number(value, 4) for value in fit.constants)
    rest_alpha, rest_beta, rest_gamma, _ = (latex.number(1 - value, 4) for value in fit.constants)
    slope = {"none": "", "linear": "b_{t-1}", "damped": f"{phi} b_{{t-1}}"}[form.trend]
    base = rf"\left(l_{{t-1}} + {slope}\right)" if slope else "l_{t-1}"
    past_season = f"s_{{t-{form.period}}}"

    def without(part: str) -> str:
        return rf"\frac{{x_t}}{{{part}}}" if form.is_multiplicative else rf"\left(x_t - {part}\right)"

    lines = [f"l_t = {alpha} {without(past_season) if form.period > 1 else 'x_t'} + {rest_alpha} {base}"]
    forecast = latex.number(fit.level[-1])
    if slope:
        lines.append(
            rf"b_t = {beta} \left(l_t - l_{{t-1}}\right) + {rest_beta} \times {slope}".replace(r"\times b", "b")
        )
        steps = "h" if form.trend == "linear" else rf"\sum_{{i=1}}^{{h}} {phi}^i"
        forecast += f" {latex.signed(fit.slope[-1])} {steps}"
    if form.period > 1:
        lines.append(f"s_t = {gamma} {without(base)} + {rest_gamma} {past_season}")
        forecast = rf"\left({forecast}\right) s_h" if form.is_multiplicative else f"{forecast} + s_h"
    note = sentences(
        msg("l is the level, b the slope, and h the number of steps ahead."),
        msg("In the forecast, s is the seasonal index of that step.") if form.period > 1 else None,
    )
    return Formula("model", msg("Equation of the model"), [*lines, rf"\hat{{x}}_{{n+h}} = {forecast}"], note=note)


def brown_blocks(series: Series, brown: core.Brown) -> list[Block]:
    a, *others = brown.coefficients
    terms = "".join(f" {latex.signed(value)} {power}" for value, power in zip(others, ("h", "h^2"), strict=False))
    lines = [
        rf"S_t^{{(k)}} = \alpha S_t^{{(k-1)}} + \left(1 - \alpha\right) S_{{t-1}}^{{(k)}}, \quad S_t^{{(0)}} = x_t, "
        rf"\quad \alpha = {latex.number(brown.level)}",
        *_BROWN_LINES[len(brown.coefficients)],
        rf"\hat{{x}}_{{n+h}} = {latex.number(a)}{terms}",
    ]
    columns = [
        Cells(series.time_name, series.labels, "full"),
        Cells(ACTUAL, series.values),
        *(Cells(name, values) for name, values in zip(("S⁽¹⁾", "S⁽²⁾", "S⁽³⁾"), brown.smoothed, strict=False)),
        Cells(FITTED, brown.fitted),
    ]
    marks: list[Mark] = [
        Line("errors", brown.levels, np.sqrt(brown.sse_by_level / (series.n - 1))),
        Rule("chosen", "x", brown.level, tone="muted"),
    ]
    panel = Panel(marks, Axis(msg("Smoothing constant α"), low=0, high=1), Axis("RMSE"))
    return [
        Formula("model", msg("Equation of the model"), lines, note=msg("h is the number of steps ahead.")),
        TableBlock("smoothed", msg("Smoothed values"), columns),
        Chart.of(
            "error_by_level", msg("One-step error against α"), panel, msg("The upright line marks the α that was used.")
        ),
    ]
