"""Fitting differential equations to the table, and that part of the report."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from mmdesk.core import simulation as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.formula import Program
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Inputs, Rows
from mmdesk.methods.live import warn_if_stopped, watching
from mmdesk.methods.simulation.equation_model import EquationModel
from mmdesk.methods.simulation.equation_options import EquationOptions
from mmdesk.report import Axis, Block, Cells, Chart, Panel, TableBlock
from mmdesk.report.marks import Line, Mark, Points, Rule
from mmdesk.tables import Column

_MOST_PANELS = 9


@dataclass(frozen=True)
class Fit:
    model: EquationModel
    rows: Rows
    observed: core.Observations
    result: core.Calibration

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.model.fitted]

    @property
    def r_squared(self) -> dict[str, float | None]:
        found = {}
        for name, actual, fitted in zip(self.model.observed, self.observed.values, self.result.fitted, strict=True):
            spread = np.nansum((actual - np.nanmean(actual)) ** 2)
            varies = np.nanmax(actual) > np.nanmin(actual)
            found[name] = float(1 - np.nansum((actual - fitted) ** 2) / spread) if varies else None
        return found

    def values(self) -> dict[str, Any]:
        return {
            "parameters": dict(zip(self.names, self.result.estimates, strict=True)),
            "standard_errors": dict(zip(self.names, self.result.standard_errors, strict=True)),
            "sse": self.result.sse,
            "n": self.result.n,
            "r_squared": self.r_squared,
        }

    def columns(self) -> list[Column]:
        pairs = zip(self.model.observed, self.result.fitted, strict=True)
        return [self.rows.column(msg("{column} (fitted)", column=name), fitted) for name, fitted in pairs]

    def reading(self) -> Message:
        estimates = [
            msg("{name} = {value}", name=name, value=value) for name, value in self.values()["parameters"].items()
        ]
        fits = [msg("{value} for “{column}”", column=name, value=value) for name, value in self.r_squared.items()]
        return sentences(
            msg(
                "Fitted to {n} observations: {estimates}. R²: {fits}.",
                n=self.result.n,
                estimates=listing(estimates),
                fits=listing(fits),
            ),
            self._entanglement(),
        )

    def warn(self, inputs: Inputs) -> None:
        if text := self._entanglement():
            inputs.warn("not_identifiable", text)
        if on_edge := self._named(self.result.at_bound):
            text = msg(
                "The estimate of {names} lies on the edge of its range. Widen the range.", names=listing(on_edge)
            )
            inputs.warn("at_bound", text)
        if poor := [name for name, value in self.r_squared.items() if value is not None and value < 0]:
            text = msg(
                "The solution fits {names} worse than a flat line does. Check the initial values, or name them and "
                "fit them too, as in x = x0.",
                names=listing(poor),
            )
            inputs.warn("poor_fit", text)
        if not self.result.converged:
            inputs.warn("not_converged", msg("The fit ended before it had settled. These are the best values so far."))

    def blocks(
        self, system: core.System, trajectory: core.Trajectory, times: np.ndarray, time_name: str
    ) -> list[Block]:
        result, observed = self.result, self.observed
        cells = [
            Cells(msg("Parameter"), self.names),
            Cells(msg("Estimate"), result.estimates),
            Cells(msg("Std. error"), result.standard_errors),
            Cells(msg("Lower {level:percent}", level=0.95), result.estimates - result.margins),
            Cells(msg("Upper {level:percent}", level=0.95), result.estimates + result.margins),
        ]
        note = sentences(
            msg(
                "Least squares from the best 4 of 64 Sobol points and any typed values. SSE = {sse}, n = {n}.",
                sse=result.sse,
                n=result.n,
            ),
            msg("Residuals were divided by each column's std.") if np.any(observed.scales != 1) else None,
        )
        last = observed.times.max()
        times = np.union1d(times, [min(last, times[-1])])
        curves = observed.predict(system.points(times, trajectory.at(times), result.estimates))
        fits, residuals = [], []
        by_column = zip(self.model.observed, observed.values, result.fitted, curves, strict=True)
        for name, actual, fitted, curve in islice(by_column, _MOST_PANELS):
            marks: list[Mark] = [
                Line("fitted", times[times <= last], curve[times <= last], markers=False, label=msg("Fitted curve")),
                Points("observed", observed.times, actual, label=msg("Observed")),
            ]
            if times[-1] > last:
                later, label = times >= last, msg("Forecast beyond the data")
                marks.append(Line("forecast", times[later], curve[later], markers=False, dashed=True, label=label))
            fits.append(Panel(marks, Axis(time_name), Axis(name)))
            marks = [Rule("zero", "y", 0, tone="muted"), Points("residual", observed.times, actual - fitted)]
            residuals.append(Panel(marks, Axis(time_name), Axis(msg("Residual of {column}", column=name))))
        cut = msg("The first {count} columns are drawn.", count=len(fits)) if len(fits) < len(curves) else None
        return [
            TableBlock("estimates", msg("Estimated parameters"), cells, note),
            Chart("fit", msg("The data and the fitted solution"), fits, note=cut),
            Chart("residuals", msg("Residuals over time"), residuals, note=cut),
        ]

    def _named(self, is_meant: np.ndarray) -> list[str]:
        return [self.names[place] for place in np.flatnonzero(is_meant)]

    def _entanglement(self) -> Message | None:
        if not self.result.entangled.any():
            return None
        return msg(
            "The data cannot fix {names}: other values fit just as well, so there are no standard errors. "
            "Fit fewer parameters, or observe more.",
            names=listing(self._named(self.result.entangled)),
        )


def fit_equations(
    inputs: Inputs, options: EquationOptions, model: EquationModel, system: core.System, rows: Rows, progress: Progress
) -> Fit:
    observed = _observations(inputs, options, model, system, rows)
    low, high, guess = np.array([(each.low, each.high, each.guess) for each in model.fitted]).T
    watch = watching(progress, _convergence)
    result = core.calibrate(system, observed, np.array([low, high]), guess, options.seed, model.may_hide_pulses, watch)
    if result is None:
        message = msg("The equations could not be solved anywhere in these ranges. Narrow them to likely values.")
        raise InputError(message, "fit")
    fit = Fit(model, rows, observed, result)
    fit.warn(inputs)
    warn_if_stopped(inputs, progress)
    return fit


def _convergence(history: list[float]) -> Chart:
    line = Line("sse", np.arange(1, len(history) + 1), list(history), markers=False)
    panel = Panel([line], Axis(msg("Solutions tried"), whole=True), Axis("SSE", log=True))
    return Chart.of("convergence", msg("Convergence of the search"), panel)


def _observations(
    inputs: Inputs, options: EquationOptions, model: EquationModel, system: core.System, rows: Rows
) -> core.Observations:
    if not model.observed:
        message = msg(
            "Nothing is observed: no column is named like a state. Say what a column observes, as in cases = {state}.",
            state=model.states[0],
        )
        raise InputError(message, "observed")
    times, values = rows.numbers(options.time or ""), rows.matrix(list(model.observed)).T
    for name in (name for name, cells in zip(model.observed, values, strict=True) if np.isnan(cells).all()):
        raise InputError(msg("“{column}” has no filled cell. Leave it out.", column=name), "observed")
    if times.min() < system.start or times.max() == system.start:
        message = msg(
            "The data run from {first:full} to {last:full}. "
            "None may lie before the start time, and some must lie after it.",
            first=times.min(),
            last=times.max(),
        )
        raise InputError(message, "start_time")
    if (n := int(np.sum(~np.isnan(values)))) <= len(model.fitted):
        message = msg(
            "{count} parameters need more than {count} observations, and there are {n}.", count=len(model.fitted), n=n
        )
        raise InputError(message, "fit")
    filled = [cells[~np.isnan(cells)] for cells in values]
    stds = np.array([cells.std(ddof=1) if np.ptp(cells) else 0 for cells in filled])
    if not options.standardize and stds.any() and stds.max() > 10 * stds[stds > 0].min():
        text = msg(
            "“{column}” varies over 10 times as much as another observed column, and all but decides the fit.",
            column=list(model.observed)[stds.argmax()],
        )
        inputs.warn("scales_differ", text)
    scales = np.where(stds > 0, stds, 1) if options.standardize and len(stds) > 1 else np.ones(len(stds))
    return core.Observations(times, values, scales, Program(list(model.observed.values())))
