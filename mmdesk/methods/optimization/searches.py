"""The options and the run that the genetic algorithm, the particle swarm and simulated annealing share."""

from __future__ import annotations

from functools import partial
from typing import Annotated

import numpy as np

from mmdesk.core import optimization as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg
from mmdesk.methods import Inputs, fields
from mmdesk.methods.live import watching
from mmdesk.methods.optimization.convergence import convergence_chart
from mmdesk.methods.optimization.model_options import StagedOptions
from mmdesk.methods.optimization.study import Outcome, Study, solve_stages

MOST_SEARCH_VARIABLES = 10_000
GENERATION = msg("Generation")
ITERATION = msg("Iteration")
POPULATION = fields.Integer(
    msg("Population size"), msg("More members explore more widely, and take longer."), at_least=4, at_most=10_000
)
GENERATIONS = fields.Integer(
    msg("Generations"), msg("Raise it if the curve is still improving at the end."), at_least=1, at_most=100_000
)
ITERATIONS = fields.Integer(
    msg("Iterations"), msg("Raise it if the curve is still improving at the end."), at_least=1, at_most=100_000
)
_MOST_POPULATION_CELLS = 5_000_000


class SearchOptions(StagedOptions):
    runs: Annotated[
        int,
        fields.Integer(
            msg("Independent runs"),
            msg("Runs that agree are a sign that the best point has been found."),
            at_least=1,
            at_most=100,
            advanced=True,
        ),
    ] = 5
    polish: Annotated[
        bool,
        fields.Flag(
            msg("Polish the best point"), msg("A local search refines the best point of each run."), advanced=True
        ),
    ] = True
    seed: Annotated[int, fields.SEED] = 0


def refuse_unsearchable(problem: core.Problem, members: int) -> None:
    open_ended = np.flatnonzero(~(problem.high - problem.low < 1e150))
    if len(open_ended):
        variables = problem.model.variables
        text = msg(
            "A search needs a lower and an upper bound for {names}. Write them as in 0 <= x <= 100, "
            "or use Nonlinear programming.",
            names=listing(variables.names[slot] for slot in open_ended),
        )
        raise next(each for each in variables.declarations if open_ended[0] in each.slots).name.span.refuse(text)
    if not core.is_repairable(problem):
        message = msg(
            "A search takes at most {limit} equalities. Use Nonlinear programming, or if the model is linear, "
            "Linear and integer programming.",
            limit=core.MOST_EQUALITIES,
        )
        raise InputError(message, "constraints")
    widest = max(problem.size, len(problem.is_equality))
    if problem.size > MOST_SEARCH_VARIABLES or widest * members > _MOST_POPULATION_CELLS:
        message = msg(
            "A search takes at most {limit} variables, and {cells} for variables or constraints times members. "
            "Use a smaller model or population.",
            limit=MOST_SEARCH_VARIABLES,
            cells=_MOST_POPULATION_CELLS,
        )
        raise InputError(message, "variables")


def search_stages(
    inputs: Inputs,
    options: SearchOptions,
    progress: Progress,
    algorithm: core.Algorithm,
    step: Message,
    optima: int = 1,
) -> Study[core.Search]:
    plan = core.SearchPlan(options.runs, options.polish, options.seed, optima)
    return solve_stages(inputs, options, progress, partial(_search, algorithm, plan, step))


def _search(
    algorithm: core.Algorithm,
    plan: core.SearchPlan,
    step: Message,
    problem: core.Problem,
    progress: Progress,
    before: Outcome[core.Search] | None,
) -> Outcome[core.Search]:
    refuse_unsearchable(problem, algorithm.size)
    watch = watching(progress, partial(convergence_chart, problem, step=step, last=msg("This run")))
    is_alike = before and before.problem.model.variables.names == problem.model.variables.names
    found = core.run_search(problem, algorithm, plan, watch, before.detail if before and is_alike else None)
    return Outcome(problem, "best_found" if found.best.is_feasible else "no_feasible_point", found.best.point, found)
