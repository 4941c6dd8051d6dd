"""The tables, charts and equation of an ARIMA model."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mmdesk.core import forecast as core
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods.statistics.plots import qq_panel
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, TableBlock, latex
from mmdesk.report.marks import Bars, Rule

_ACF = msg("Autocorrelation (ACF)")
_HELD = msg("Held at 1.01")
_MOST_TRIED = 12
_LIMITS_NOTE = msg("Bars beyond the dashed lines differ from 0 at the 5% level.")


def model_name(terms: core.Terms, differencing: core.Differencing) -> Message:
    name = f"ARIMA({terms.ar},{differencing.d},{terms.ma})"
    if terms.seasonal_ar or differencing.seasonal_d or terms.seasonal_ma:
        name += f"({terms.seasonal_ar},{differencing.seasonal_d},{terms.seasonal_ma})[{terms.period}]"
    if not terms.constant:
        return Message("{model}", {"model": name})
    if differencing.d + differencing.seasonal_d > 1:
        return msg("{model} with a constant", model=name)
    return msg("{model} with drift", model=name) if differencing.lost else msg("{model} with a mean", model=name)


def coefficient_names(terms: core.Terms) -> list[str]:
    counts = {"ar": terms.ar, "ma": terms.ma, "sar": terms.seasonal_ar, "sma": terms.seasonal_ma}
    names = [f"{kind}{lag + 1}" for kind, count in counts.items() for lag in range(count)]
    return [*names, "constant"] if terms.constant else names


def model_blocks(model: core.Arima, criteria: Mapping[str, float], *, is_log: bool) -> list[Block]:
    names = [msg("Constant term") if name == "constant" else name.upper() for name in coefficient_names(model.terms)]
    errors = np.full(len(names), np.nan) if model.standard_errors is None else model.standard_errors
    z = model.estimates / errors
    columns = [
        Cells(msg("Term"), names),
        Cells(msg("Coefficient"), model.estimates),
        Cells(msg("Standard error"), errors),
        Cells("z", z),
        Cells("p", [math.erfc(abs(each) / math.sqrt(2)) for each in z], "p"),
    ]
    headers = ("σ²", msg("Log-likelihood"), "AIC", "AICc", "BIC")
    title = model_name(model.terms, model.differencing)
    held = msg(
        "These maximize the likelihood with no MA root under 1.01, so their tests are only rough. "
        "Type this order to lift that limit."
    )
    note = held if model.terms in model.held else None
    return [
        _equation(model, is_log=is_log),
        *([TableBlock("coefficients", msg("Coefficients of {model}", model=title), columns, note)] if names else []),
        TableBlock.facts("criteria", msg("Fit of the model"), list(zip(headers, criteria.values(), strict=True))),
    ]


def identification_blocks(x: np.ndarray, model: core.Arima) -> list[Block]:
    blocks: list[Block] = [_stationarity_table(x, model.differencing)]
    if model.sigma2:
        correlations = core.autocorrelations(model.w, _lag_count(model))
        panels = [
            _correlogram(correlations[1:], len(model.w), _ACF),
            _correlogram(
                core.partial_autocorrelations(correlations), len(model.w), msg("Partial autocorrelation (PACF)")
            ),
        ]
        title = (
            msg("ACF and PACF of the differenced series")
            if model.differencing.lost
            else msg("ACF and PACF of the series")
        )
        blocks.append(Chart("correlograms", title, panels, note=_LIMITS_NOTE))
    if len(model.tried) > 1:
        best = sorted(model.tried, key=model.tried.__getitem__)[:_MOST_TRIED]
        columns = [
            Cells(msg("Model"), [model_name(terms, model.differencing) for terms in best]),
            Cells("AICc", [model.tried[terms] for terms in best]),
        ]
        if model.held.intersection(best):
            columns.append(
                Cells(msg("MA roots"), [_HELD if terms in model.held else msg("Free", "roots") for terms in best])
            )
        note = msg("Lower is better. Models that failed, were nearly unstable or fell far behind are not listed.")
        blocks.append(TableBlock("tried", msg("The best of the models tried"), columns, note))
    return blocks


def residual_blocks(model: core.Arima, whiteness: core.LjungBox | None) -> list[Block]:
    blocks: list[Block] = []
    if np.ptp(model.errors):
        panels = [
            _correlogram(core.autocorrelations(model.errors, _lag_count(model))[1:], len(model.w), _ACF),
            qq_panel(model.errors, msg("Residual")),
        ]
        blocks.append(Chart("residual_checks", msg("ACF and Q-Q plot of the residuals"), panels, note=_LIMITS_NOTE))
    if whiteness:
        columns = [
            Cells(msg("Lags tested"), [whiteness.lag]),
            Cells("Q", [whiteness.statistic]),
            Cells("df", [whiteness.df]),
            Cells("p", [whiteness.p_value], "p"),
        ]
        note = msg("Here a large p is the good outcome: no pattern is left in the residuals.")
        blocks.append(TableBlock("ljung_box", msg("Ljung-Box test of the residuals"), columns, note))
    return blocks


def _lag_count(model: core.Arima) -> int:
    return min(max(20, 2 * model.terms.period + 1), len(model.w) // 2 + 1, len(model.w) - 1)


def _correlogram(correlations: np.ndarray, n: int, name: Message) -> Panel:
    limit = 1.96 / math.sqrt(n)
    marks = [
        Bars("correlations", correlations, np.arange(1, len(correlations) + 1)),
        *(Rule("limits", "y", side, tone="muted") for side in (-limit, limit)),
    ]
    return Panel(marks, Axis(msg("Lag", "steps"), whole=True), Axis(name, low=-1, high=1))


def _stationarity_table(x: np.ndarray, chosen: core.Differencing) -> TableBlock:
    steps = [replace(chosen, d=0, seasonal_d=count) for count in range(chosen.seasonal_d)]
    steps += [replace(chosen, d=count) for count in range(chosen.d + 1)]
    varying = [None if core.is_flat(w := step.apply(x), x) else w for step in steps]
    unit_roots = [None if w is None else core.dickey_fuller(w) for w in varying]
    statistics = [None if w is None else core.kpss(w) for w in varying]
    verdicts = [msg("Not stationary") if (each or 0) > core.KPSS_LIMIT else msg("Stationary") for each in statistics]
    columns = [
        Cells("d", [step.d for step in steps]),
        *([Cells("D", [step.seasonal_d for step in steps])] if chosen.seasonal_d else []),
        Cells("ADF", [test and test.statistic for test in unit_roots]),
        Cells(msg("ADF lags"), [test and test.lags for test in unit_roots]),
        Cells("ADF p", [test and test.p_value for test in unit_roots], "p"),
        Cells("KPSS", statistics),
        Cells(msg("By KPSS"), verdicts),
    ]
    note = sentences(
        msg("ADF supposes that the series is not stationary, so a small p speaks for stationarity."),
        msg("KPSS supposes that it is, so a statistic above 0.463 speaks against. The automatic d follows KPSS."),
    )
    return TableBlock("stationarity", msg("Stationarity after each difference"), columns, note)


def _equation(model: core.Arima, *, is_log: bool) -> Formula:
    terms, differencing = model.terms, model.differencing
    ar, ma, seasonal_ar, seasonal_ma = (model.estimates[part] for part in terms.parts)

    def factor(coefficients: np.ndarray, spacing: int) -> str:
        powers = [_power("B", spacing * lag) for lag in range(1, len(coefficients) + 1)]
        tail = " ".join(f"{latex.signed(value, 4)} {power}" for value, power in zip(coefficients, powers, strict=True))
        return rf"\left(1 {tail}\right)" if tail else ""

    differences = _power(r"\left(1 - B\right)", differencing.d)
    differences += _power(rf"\left(1 - {_power('B', terms.period)}\right)", differencing.seasonal_d)
    series = r"\ln x_t" if is_log else "x_t"
    w = "w_t" if differences else series
    centered = rf"\left({w} {latex.signed(-model.estimates[-1])}\right)" if terms.constant else w
    lines = [
        *([f"w_t = {differences} {series}"] if differences else []),
        rf"{factor(-ar, 1)}{factor(-seasonal_ar, terms.period)} {centered} = "
        rf"{factor(ma, 1)}{factor(seasonal_ma, terms.period)} \varepsilon_t".strip(),
    ]
    note = msg("B steps one period back, and ε is white noise with the variance σ².")
    return Formula("model", msg("Equation of the model"), lines, note=note)


def _power(base: str, exponent: int) -> str:
    return "" if exponent == 0 else base if exponent == 1 else f"{base}^{{{exponent}}}"
