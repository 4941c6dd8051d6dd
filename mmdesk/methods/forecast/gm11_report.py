"""The sentences, tables, charts and equations of GM(1,1)."""

from __future__ import annotations

import math

import numpy as np

from mmdesk.core import forecast as core
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods.forecast.prediction import ACTUAL, FITTED, RESIDUAL
from mmdesk.methods.forecast.series import Series
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, TableBlock, latex
from mmdesk.report.marks import Line

GRADES = {1: msg("1 (good)"), 2: msg("2 (qualified)"), 3: msg("3 (barely qualified)"), 4: msg("4 (unqualified)")}
DEVELOPMENT = msg("Development coefficient a")
GREY_INPUT = msg("Grey input b")
SHIFT = msg("Shift")


def grey_reading(grey: core.GreyForecast) -> Message:
    return sentences(_growth_sentence(grey), _grade_sentence(grey))


def grey_blocks(series: Series, grey: core.GreyForecast) -> list[Block]:
    return [
        _level_ratio_table(series, grey),
        *_model_blocks(series, grey),
        *_residual_blocks(series, grey),
        *_metabolic_table(series, grey),
        *_fit_tables(series, grey),
        *_shift_chart(series, grey),
    ]


def _growth_sentence(grey: core.GreyForecast) -> Message:
    growth = math.expm1(-grey.model.a)
    subject = msg("The shifted series") if grey.shift else msg("The series")
    if growth < 0:
        return msg("{series} falls by {rate:percent} a period in the model.", series=subject, rate=-growth)
    return msg("{series} grows by {rate:percent} a period in the model.", series=subject, rate=growth)


def _grade_sentence(grey: core.GreyForecast) -> Message | None:
    if grey.tests.grade is None:
        return None
    return msg("The accuracy grade is {grade}; it describes the fit, not the forecast.", grade=GRADES[grey.tests.grade])


def _time_cells(series: Series, grey: core.GreyForecast) -> Cells:
    return Cells(series.time_name, series.labels[-len(grey.modeled) :], "full")


def _level_ratio_table(series: Series, grey: core.GreyForecast) -> TableBlock:
    low, high = grey.level_ratios.bounds
    verdict = (
        msg("The series passes.")
        if grey.level_ratios.passed
        else msg("The series fails; a shift of {shift:full} would make it pass.", shift=grey.required_shift)
    )
    cells = [
        _time_cells(series, grey),
        Cells(ACTUAL, grey.modeled),
        Cells(msg("Level ratio"), np.r_[np.nan, grey.level_ratios.ratios]),
    ]
    if grey.shift:
        shifted = grey.modeled + grey.shift
        cells.append(Cells(msg("Level ratio after the shift"), np.r_[np.nan, shifted[:-1] / shifted[1:]]))
    note = sentences(msg("The ratios should lie between {low} and {high}.", low=low, high=high), verdict)
    return TableBlock("level_ratios", msg("Level-ratio test"), cells, note)


def _model_blocks(series: Series, grey: core.GreyForecast) -> list[Block]:
    model = grey.model
    facts = [(DEVELOPMENT, model.a), (GREY_INPUT, model.b), (SHIFT, grey.shift)]
    lines = [rf"x^{{(0)}}(k) {latex.signed(model.a)} z^{{(1)}}(k) = {latex.number(model.b)}"]
    if abs(model.a) > 1e-6:
        level = model.b / model.a
        lines.append(rf"\hat{{x}}^{{(1)}}(k+1) = {_exponential(model.first - level, model.a)} {latex.signed(level)}")
    unshift = f" {latex.signed(-grey.shift)}" if grey.shift else ""
    lines.append(rf"\hat{{x}}^{{(0)}}(k+1) = {_exponential(model.amplitude, model.a)}{unshift}")
    note = sentences(
        msg("x⁽⁰⁾ is the series, x⁽¹⁾ its running sum, and z⁽¹⁾ the mean of two successive sums."),
        msg("k = 1, 2, … counts the periods after {first}.", first=series.labels[-len(grey.modeled)]),
        msg("Only the last line has the shift taken off again.") if grey.shift else None,
    )
    return [
        TableBlock.facts("parameters", msg("Model parameters"), facts),
        Formula("model", msg("Grey equation and time response"), lines, note=note),
    ]


def _residual_blocks(series: Series, grey: core.GreyForecast) -> list[Block]:
    if (residual := grey.residual) is None:
        return []
    facts = [(DEVELOPMENT, residual.model.a), (GREY_INPUT, residual.model.b), (msg("Residuals used"), residual.points)]
    correction = _exponential(residual.sign * residual.model.amplitude, residual.model.a)
    lift = f" {latex.signed(-residual.sign * residual.lift)}" if residual.lift else ""
    note = msg("Added to the model; k counts the periods after {first}.", first=series.labels[-residual.points])
    line = rf"\hat{{\varepsilon}}(k+1) = {correction}{lift}"
    return [
        TableBlock.facts("residual_model", msg("Model of the residuals"), facts),
        Formula("correction", msg("Residual correction"), [line], note=note),
    ]


def _metabolic_table(series: Series, grey: core.GreyForecast) -> list[TableBlock]:
    if not (steps := grey.metabolic_steps):
        return []
    cells = [
        Cells(series.time_name, series.future_labels(len(steps)), "full"),
        Cells(DEVELOPMENT, [step.a for step in steps]),
        Cells(GREY_INPUT, [step.b for step in steps]),
    ]
    return [TableBlock("metabolic_steps", msg("The model at each metabolic step"), cells)]


def _exponential(factor: float, a: float) -> str:
    return rf"{latex.number(factor)} e^{{{latex.number(-a)} k}}"


def _fit_tables(series: Series, grey: core.GreyForecast) -> list[TableBlock]:
    errors = grey.modeled - grey.fitted
    cells = [
        _time_cells(series, grey),
        Cells(ACTUAL, grey.modeled),
        Cells(FITTED, grey.fitted),
        Cells(RESIDUAL, errors),
        Cells(msg("Relative error"), np.abs(errors / np.where(grey.modeled != 0, grey.modeled, np.nan)), "percent"),
        Cells(msg("Ratio deviation"), np.r_[np.nan, grey.ratio_deviations]),
    ]
    tests = grey.tests
    accuracy = [
        Cells(msg("Mean relative error"), [tests.mean_relative_error], "percent"),
        Cells(msg("Posterior ratio C"), [tests.posterior_ratio]),
        Cells(msg("Small-error probability P"), [tests.small_error_probability]),
        Cells(msg("Accuracy grade"), [tests.grade and GRADES[tests.grade]]),
    ]
    return [
        TableBlock("fit", msg("Fit by period"), cells),
        TableBlock("accuracy", msg("Posterior-error test"), accuracy),
    ]


def _shift_chart(series: Series, grey: core.GreyForecast) -> list[Chart]:
    if grey.rejected_fit is None:
        return []
    x = series.x[-len(grey.modeled) :]
    chosen = grey.model.series(len(x)) - grey.shift
    plain, shifted = (grey.rejected_fit, chosen) if grey.shift else (chosen, grey.rejected_fit)
    shifted_name = msg("Fit with a shift of {shift:full}", shift=grey.required_shift)
    marks = [
        Line("actual", x, grey.modeled, label=ACTUAL),
        Line("plain", x, plain, markers=False, label=msg("Fit without a shift")),
        Line("shifted", x, shifted, markers=False, label=shifted_name),
    ]
    panel = Panel(marks, series.time_axis, Axis(series.name))
    note = msg("The one with the smaller squared error was used.")
    return [Chart.of("shift_comparison", msg("The fit with and without a shift"), panel, note)]
