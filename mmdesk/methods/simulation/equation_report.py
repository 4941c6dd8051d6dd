"""A solution of differential equations: its reading, charts, tables and typeset system."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mmdesk.core import simulation as core
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods.formula_blocks import first_lines
from mmdesk.methods.simulation.equation_model import Equation, EquationModel
from mmdesk.methods.simulation.equation_options import EquationOptions
from mmdesk.report import Axis, Block, Cells, Chart, Panel, TableBlock
from mmdesk.report.marks import Line, Points, Rule
from mmdesk.report.notation import formula_latex, loops_latex, name_latex

_MOST_CURVES = 12


@dataclass(frozen=True)
class Solution:
    states: list[str]
    trajectory: core.Trajectory
    peaks: list[tuple[float, float]]
    numbers: dict[str, float]
    """The single-valued parameters, at the start."""

    @property
    def final_time(self) -> float:
        return float(self.trajectory.times[-1])

    def drawn_times(self) -> np.ndarray:
        """Evenly spaced, with the solver's own steps wherever it had to take many. Infinity itself is left out."""
        times = self.trajectory.times
        even = np.linspace(times[0], times[-1], 700)
        if self.trajectory.blew_up:
            return even[:-3]
        return np.unique(np.r_[even, [time for time, _ in self.peaks], times[:: 3 if len(times) < 3_600 else 1]])


def early_end(trajectory: core.Trajectory) -> Message:
    if trajectory.chatters:
        return msg(
            "The solution ends at t = {time}, where a rate flips back and forth at one value. "
            "Smooth that switch: for example, write (1 + tanh(100(a - x)))/2 in place of x < a.",
            time=trajectory.times[-1],
        )
    return msg("The solution becomes infinite or undefined at t = {time}, and ends there.", time=trajectory.times[-1])


def solution_reading(solution: Solution, options: EquationOptions) -> Message:
    trajectory = solution.trajectory
    final = zip(solution.states, trajectory.states[:, -1], strict=True)
    facts = {
        "time": solution.final_time,
        "values": listing((msg("{name} = {value}", name=name, value=value) for name, value in final), 5),
    }
    if trajectory.blew_up:
        return early_end(trajectory)
    peaks = [
        msg("{name} peaks at {value} when t = {time}.", name=name, value=value, time=time)
        for name, (time, value) in zip(solution.states, solution.peaks, strict=True)
        if trajectory.times[0] < time < solution.final_time
    ]
    condition = options.stop_when.strip()
    return sentences(
        msg("“{condition}” becomes true at t = {time}, where {values}.", condition=condition, **facts)
        if trajectory.was_stopped
        else msg("At t = {time}, {values}.", **facts),
        msg("“{condition}” never turned from false to true.", condition=condition)
        if condition and not trajectory.was_stopped
        else None,
        *peaks[:3],
    )


def epidemic_reading(solution: Solution, r0: float | None) -> Message | None:
    if r0 is None:
        return None
    first, last = (dict(zip(solution.states, solution.trajectory.states[:, end], strict=True)) for end in (0, -1))
    population = sum(first.get(name, 0) for name in "SEIR")
    if not population > 0 or not {"S", "R"} <= first.keys():
        return None
    share = (population - first["R"] - last["S"]) / population
    return msg(
        "R₀ = β/γ = {r0}, and by t = {time}, {share:percent} of the population has been infected.",
        r0=r0,
        time=solution.final_time,
        share=share,
    )


def solution_charts(solution: Solution, time_name: str, is_log: bool, data_end: float | None) -> list[Chart]:
    times = solution.drawn_times()
    curves, names = solution.trajectory.at(times), solution.states
    shown = np.unique(np.linspace(0, len(names) - 1, _MOST_CURVES).round().astype(int))
    heights = np.where(curves > 1e-12 * np.abs(curves).max(), curves, np.nan) if is_log else curves
    lines = [
        Line(names[row], times, heights[row], markers=False, label=names[row] if len(names) > 1 else None)
        for row in shown
    ]
    rules = []
    if data_end is not None and data_end < times[-1]:
        rules = [Rule("data_end", "x", data_end, tone="muted", label=msg("End of the data"))]
    sizes = np.abs(curves[shown]).max(axis=1)
    if not is_log and len(shown) <= 6 and sizes.max() / 50 > sizes[sizes > 0].min(initial=np.inf):
        # On one axis the small states would lie flat on zero.
        panels = [Panel([replace(line, label=None), *rules], Axis(time_name), Axis(line.id)) for line in lines]
    else:
        up: Text = names[0] if len(names) == 1 else msg("Value", "axis")
        panels = [Panel([*lines, *rules], Axis(time_name), Axis(up, log=is_log))]
    note = msg("{shown} of the {count} states are drawn.", shown=len(shown), count=len(names))
    charts = [Chart("solution", msg("The solution over time"), panels, note=note if len(shown) < len(names) else None)]
    if len(names) == 2:
        marks = [
            Line("orbit", curves[0], curves[1], markers=False),
            Points("start", curves[0, :1], curves[1, :1], shape="center", label=msg("Initial state")),
        ]
        charts.append(Chart.of("phase_plane", msg("The phase plane"), Panel(marks, Axis(names[0]), Axis(names[1]))))
    return charts


def summary_table(solution: Solution) -> TableBlock:
    times, values = np.array(solution.peaks).T
    cells = [
        Cells(msg("State", "equations"), solution.states),
        Cells(msg("Initial value"), solution.trajectory.states[:, 0]),
        Cells(msg("Maximum"), values),
        Cells(msg("Time of the maximum"), times),
        Cells(msg("Final value"), solution.trajectory.states[:, -1]),
    ]
    note = msg(
        "From t = {start} to {end}, by LSODA with a relative tolerance of 10⁻⁹.",
        start=solution.trajectory.times[0],
        end=solution.final_time,
    )
    return TableBlock("summary", msg("Peaks and final values"), cells, note)


def system_blocks(model: EquationModel, solution: Solution) -> list[Block]:
    constants = {name: value for name, value in solution.numbers.items() if model.is_constant(model.numbers[name])}
    lines = [_typeset(equation) for equation in model.equations]
    lines += [formula_latex(line) for line in model.parameters if line.name.name not in constants]
    blocks: list[Block] = [first_lines("system", msg("The system"), lines, "" if len(lines) > 1 else None)]
    if constants:
        cells = [Cells(msg("Parameter"), list(constants)), Cells(msg("Value"), list(constants.values()))]
        blocks.append(TableBlock("parameters", msg("Parameters"), cells))
    return blocks


def _typeset(equation: Equation) -> str:
    state = name_latex(equation.name.name, ",".join(map(formula_latex, equation.indices)))
    power = "" if equation.order == 1 else f"^{{{equation.order}}}"
    derivative = rf"\frac{{\mathrm{{d}}{power}{state}}}{{\mathrm{{d}}t{power}}}"
    return f"{derivative} = {formula_latex(equation.rate)}{loops_latex(equation.loops)}"
