from __future__ import annotations

from functools import partial
from typing import Annotated

import numpy as np

from mmdesk.core import optimization as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import Inputs, Method, fields
from mmdesk.methods.live import watching
from mmdesk.methods.optimization import model_examples
from mmdesk.methods.optimization.convergence import BEST_SO_FAR, CONVERGENCE, objective_axis
from mmdesk.methods.optimization.landscape import landscape_charts
from mmdesk.methods.optimization.model_options import StagedOptions
from mmdesk.methods.optimization.model_report import model_report, optima_table, unbounded_in_words
from mmdesk.methods.optimization.search_report import NOT_PROVED, local_solver
from mmdesk.methods.optimization.study import Outcome, optima_values, solve_stages
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Remark, Report
from mmdesk.report.marks import Line, Points

MOST_VARIABLES = 5_000
MOST_CONSTRAINTS = 10_000


class Options(StagedOptions):
    restarts: Annotated[
        int,
        fields.Integer(
            msg("Starting points"),
            msg("More starts are more likely to find the best of several local optima."),
            at_least=1,
            at_most=1_024,
            advanced=True,
        ),
    ] = 30
    seed: Annotated[int, fields.SEED] = 0


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    study = solve_stages(inputs, options, progress, partial(_solve, options))
    problem, found = study.last.problem, study.last.detail
    blocks: list[Block] = [Remark("method", _what_ran(problem, found, options))]
    reading: list[Message] = []
    optima = []
    if study.last.status == "unbounded":
        reading.append(unbounded_in_words(problem, found.runaways))
    elif study.last.answer is not None:
        optima = optima_values(problem, found.optima)
        arrivals = Cells(msg("Starts that reached it"), found.arrivals)
        blocks[:0] = [*landscape_charts(problem, found.optima), optima_table(problem, found.optima, arrivals)]
        if not problem.is_integer.any():
            reading.append(msg("Of {total} starts, {count} got there.", count=found.arrivals[0], total=found.starts))
        reading.append(NOT_PROVED)
        if found.objectives_differ:
            text = msg("The starts ended at different local optima. The best is reported, and a better one may exist.")
            inputs.warn("several_local_optima", text)
    if found.hit_node_limit:
        text = msg("Branch and bound stopped after {count} nodes, so a better solution may exist.", count=found.nodes)
        inputs.warn("node_limit", text)
    return model_report(inputs, study, reading, blocks, {"optima": optima})


def _solve(
    options: Options, problem: core.Problem, progress: Progress, _: Outcome[core.Multistart] | None
) -> Outcome[core.Multistart]:
    if problem.size > MOST_VARIABLES or len(problem.is_equality) > MOST_CONSTRAINTS:
        message = msg(
            "This solver takes at most {variables} variables and {constraints} constraints. "
            "If the model is linear, use Linear and integer programming; if not, a genetic algorithm.",
            variables=MOST_VARIABLES,
            constraints=MOST_CONSTRAINTS,
        )
        raise InputError(message, "variables")
    watch = watching(progress, partial(_starts_chart, problem))
    found = core.solve_nonlinear(problem, options.restarts, options.seed, watch)
    status = "unbounded" if len(found.runaways) else "best_found" if found.best.is_feasible else "no_feasible_point"
    return Outcome(problem, status, None if status == "unbounded" else found.best.point, found)


def _starts_chart(problem: core.Problem, costs: list[float]) -> Chart | None:
    if np.isnan(costs).all():
        return None
    starts, reached = np.arange(1, len(costs) + 1), problem.signs[0] * np.array(costs)
    best = problem.signs[0] * np.fmin.accumulate(costs)
    marks = [
        Points("starts", starts, reached, tone="muted", label=msg("Where each start ended")),
        Line("best", starts, best, markers=False, steps=True, label=BEST_SO_FAR),
    ]
    panel = Panel(marks, Axis(msg("Starting points"), whole=True), objective_axis(problem, reached))
    return Chart.of("convergence", CONVERGENCE, panel)


def _what_ran(problem: core.Problem, found: core.Multistart, options: Options) -> Message:
    return sentences(
        msg(
            "{solver} was run from {count} of 1,024 Sobol points, "
            "half of them the best and half drawn at random, with seed {seed}.",
            solver=local_solver(problem),
            count=options.restarts,
            seed=options.seed,
        ),
        msg("One more start was the result of an adaptive genetic algorithm.")
        if found.used_genetic_algorithm
        else msg("One more start was the best of all those points."),
        msg("Integer variables were handled by branch and bound, in {count} nodes.", count=found.nodes)
        if problem.is_integer.any()
        else None,
    )


METHOD = Method(
    id="nonlinear_program",
    name=msg("Nonlinear programming"),
    summary=msg("Finds the best point of a smooth model precisely, from many starts. Variables need no bounds."),
    aliases=("NLP", "MINLP", "SLSQP", "fmincon", "multi-start", "二次规划", "无约束优化", "函数极值", "多起点"),
    options=Options,
    run=run,
    examples=[model_examples.CAN, model_examples.DEPOT],
    table="optional",
)
