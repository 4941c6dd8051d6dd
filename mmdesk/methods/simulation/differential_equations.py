from __future__ import annotations

from typing import Any

import numpy as np

from mmdesk.core import simulation as core
from mmdesk.engine.progress import SILENT, Progress
from mmdesk.errors import InputError
from mmdesk.i18n import msg, sentences
from mmdesk.methods import Example, Inputs, Method, Rows, Sample
from mmdesk.methods.formula_field import Boxes
from mmdesk.methods.linked_scope import warn_of_extrapolation
from mmdesk.methods.simulation.equation_fit import fit_equations
from mmdesk.methods.simulation.equation_model import EquationModel, read_equations
from mmdesk.methods.simulation.equation_options import EquationOptions
from mmdesk.methods.simulation.equation_report import (
    Solution,
    early_end,
    epidemic_reading,
    solution_charts,
    solution_reading,
    summary_table,
    system_blocks,
)
from mmdesk.methods.simulation.templates import TEMPLATE_BOXES, TEMPLATES
from mmdesk.report import Block, Reading, Report
from mmdesk.report.blocks import Remedy
from mmdesk.tables import Table, unique_name

_MOST_CELLS = 5_000_000


def run(inputs: Inputs, options: EquationOptions, progress: Progress) -> Report:
    boxes = Boxes.of(options, inputs.table)
    model = read_equations(boxes)
    if options.points * len(model.states) > _MOST_CELLS:
        raise InputError(
            msg("With this many states, ask for at most {most}.", most=_MOST_CELLS // len(model.states)), "points"
        )
    rows, start, end = _span(inputs, options, model)
    for typed, moment in [each for each in model.initial_times if each[1] not in (0, start)][:1]:
        text = msg(
            "“{line}” is taken at the start time, {start:full}, as every initial value is.", line=typed, start=start
        )
        remedy = Remedy(msg("Start at {time:full}", time=moment), "differential_equations", {"start_time": moment})
        inputs.warn("initial_time", text, remedy)
    system = core.System(model.rates, model.initial, len(model.states), start)
    fit = fit_equations(inputs, options, model, system, rows, progress.part(0, 0.95)) if model.fitted else None
    solution = _solve(
        inputs, model, system, fit.result.estimates if fit else np.empty(0), end, SILENT if fit else progress
    )
    times = np.linspace(start, solution.final_time, options.points)
    states = dict(zip(model.states, solution.trajectory.at(times), strict=True))
    r0 = _r0(solution, options)
    data: dict[str, Any] = {
        "time": times,
        "states": states,
        "final_time": solution.final_time,
        "final": dict(zip(model.states, solution.trajectory.states[:, -1], strict=True)),
        "peaks": {
            name: {"time": time, "value": value}
            for name, (time, value) in zip(model.states, solution.peaks, strict=True)
        },
        "r0": r0,
        **(fit.values() if fit else dict.fromkeys(("parameters", "standard_errors", "sse", "n", "r_squared"))),
    }
    time_name = options.time if fit and options.time else "t"
    blocks: list[Block] = [
        Reading(
            sentences(
                fit.reading() if fit else None, solution_reading(solution, options), epidemic_reading(solution, r0)
            )
        ),
        *(fit.blocks(system, solution.trajectory, solution.drawn_times(), time_name) if fit else ()),
        *solution_charts(solution, time_name, options.log_axis, rows.numbers(time_name).max() if fit else None),
        summary_table(solution),
        *system_blocks(model, solution),
        *boxes.links.blocks(),
    ]
    table = Table.of({unique_name(time_name, states): times} | states)
    return Report(data, blocks, columns=fit.columns() if fit else (), table=table)


def _span(inputs: Inputs, options: EquationOptions, model: EquationModel) -> tuple[Rows, float, float]:
    """The rows that have a time, and the start and end."""
    start, end, rows = options.start_time, options.end_time, inputs.all_rows()
    if model.fitted and options.time is None:
        raise InputError(msg("A fit needs a table, and the column that holds the times."), "time")
    if options.time is not None and (model.fitted or end is None):
        rows = inputs.complete_rows([options.time])
        times = rows.numbers(options.time)
        start = times.min() if start is None and model.fitted else start
        end = times.max() if end is None else end
    start = float(start or 0)
    if end is None:
        raise InputError(msg("Give the time at which the solution should end."), "end_time")
    if not end - start > 1e-9 * abs(start) or max(-start, end) > 1e100:
        message = msg("The end time {end:full} must come after the start time {start:full}.", end=end, start=start)
        raise InputError(message, "end_time")
    return rows, start, float(end)


def _solve(
    inputs: Inputs, model: EquationModel, system: core.System, estimates: np.ndarray, end: float, progress: Progress
) -> Solution:
    first = system.first_points(estimates[:, None])
    for row in np.flatnonzero(np.isnan(first[1 : 1 + system.size, 0]))[:1]:
        raise InputError(msg("The initial value of “{name}” is undefined.", name=model.states[row]), "initial")
    for row in np.flatnonzero(np.isnan(model.rates(first)[:, 0]))[:1]:
        message = msg(
            "The derivative of “{name}” is undefined at the start. Look for a division by 0, or a root or logarithm "
            "out of range, and start a little away from it.",
            name=model.states[row],
        )
        raise InputError(message, "equations")
    try:
        trajectory = core.solve(system, estimates, end, model.stop, progress)
    except core.TooManySteps as excess:
        message = msg(
            "The solution changes too fast to be followed beyond t = {time}. "
            "End earlier, or smooth any rate that flips back and forth at one value.",
            time=excess.time,
        )
        raise InputError(message, "end_time") from None
    if trajectory.blew_up:
        inputs.warn("blow_up", early_end(trajectory))
    times = np.linspace(system.start, trajectory.times[-1], 500)
    warn_of_extrapolation(inputs, model.scope, system.points(times, trajectory.at(times), estimates))
    numbers = {name: float(program(first)[0, 0]) for name, program in model.numbers.items()}
    return Solution(model.states, trajectory, [trajectory.peak(row) for row in range(system.size)], numbers)


def _r0(solution: Solution, options: EquationOptions) -> float | None:
    is_epidemic = options.template is not None and TEMPLATES[options.template].is_epidemic
    beta, gamma = (solution.numbers.get(name) for name in ("beta", "gamma"))
    return beta / gamma if is_epidemic and beta is not None and gamma else None


def _from_template(template: str, **options: Any) -> dict[str, Any]:
    return {"template": template, **{box: getattr(TEMPLATES[template], box) for box in TEMPLATE_BOXES}, **options}


_OUTBREAK = Sample("campus_outbreak", msg("An outbreak on a campus"), words=(msg("Day", "count"), msg("Patients")))
METHOD = Method(
    id="differential_equations",
    name=msg("Differential equation model"),
    summary=msg("Solves rates of change over time, such as an epidemic or a population, and fits them to data."),
    aliases=(
        *("ODE", "differential equations", "常微分方程", "传染病模型", "SIR", "SEIR", "Logistic", "阻滞增长"),
        *("Lotka-Volterra", "捕食者", "龙格库塔", "ode45", "刚性", "参数估计", "机理分析"),
    ),
    options=EquationOptions,
    run=run,
    examples=[
        Example(
            _from_template("sir", fit="beta in 0..3\ngamma in 0..1", time="Day", observed="Patients = I", end_time=45),
            _OUTBREAK,
            msg("Fitting an epidemic to data"),
        ),
        Example(_from_template("lotka_volterra", end_time=40), title=TEMPLATES["lotka_volterra"].name),
        Example(
            {"equations": "h'' = -9.8 - k h' abs(h')", "parameters": "k = 0.02", "initial": "h = 1.8\nh' = 25"}
            | {"end_time": 10, "stop_when": "h <= 0"},
            title=msg("A ball thrown up, until it lands"),
        ),
    ],
    table="optional",
    reads_every_column=True,
)
