from __future__ import annotations

from functools import partial
from typing import Annotated, Any

import numpy as np

from mmdesk.core import optimization as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.formula.model import Model
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.methods import Inputs, Method, fields
from mmdesk.methods.formula_field import Boxes
from mmdesk.methods.linked_plans import solved_plan
from mmdesk.methods.live import watching
from mmdesk.methods.optimization import model_examples
from mmdesk.methods.optimization.front_charts import front_charts, live_chart, progress_chart
from mmdesk.methods.optimization.model_formulas import model_blocks
from mmdesk.methods.optimization.model_options import ModelOptions, model_of
from mmdesk.methods.optimization.model_report import (
    SHOWN_VARIABLES,
    closest_in_words,
    constraint_blocks,
    goal_name,
    variables_note,
)
from mmdesk.methods.optimization.search_report import NOT_PROVED, handling_in_words, settings_of
from mmdesk.methods.optimization.searches import GENERATIONS, POPULATION, refuse_unsearchable
from mmdesk.methods.optimization.solution import Solution
from mmdesk.methods.optimization.study import solutions_of, warn_of_answer, warn_of_model, warn_of_status
from mmdesk.report import Block, Cells, Formula, Reading, Remark, Report, TableBlock
from mmdesk.tables import Table, unique_name

WEIGHTS = msg("Weights of the objectives")
_LARGEST_POPULATION = 1_000


class Options(ModelOptions):
    population: Annotated[int, POPULATION] = 100
    generations: Annotated[int, GENERATIONS] = 300
    weights: Annotated[
        list[float] | None,
        fields.Numbers(
            WEIGHTS, msg("One for each objective. They choose the compromise, and do not change the front."), at_least=0
        ),
    ] = None
    seed: Annotated[int, fields.SEED] = 0


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    boxes = Boxes.of(options, inputs.table)
    model = model_of(boxes)
    weights = _weights(options, model)
    problem = core.Problem(model)
    refuse_unsearchable(problem, options.population)
    if options.population > _LARGEST_POPULATION:
        message = msg("For several objectives the population can be at most {limit}.", limit=_LARGEST_POPULATION)
        raise InputError(message, "population")
    names = [goal_name(goal, f"f{number}") for number, goal in enumerate(model.goals, start=1)]
    front = _evolve(problem, options, names, progress)
    warn_of_model(inputs, model, progress)
    closing = [*_method_blocks(problem, options, weights), *model_blocks(boxes, model)]
    if not len(front.members):
        warn_of_status(inputs, "no_feasible_point")
        nothing = dict.fromkeys(["ideal", "nadir", "compromise", "hypervolume"])
        broken = constraint_blocks(problem, front.closest.point, is_feasible=False)
        reading = Reading(closest_in_words(problem, front.closest.point))
        return Report({"status": "no_feasible_point", "front": [], **nothing}, [reading, *broken, *closing])

    objectives, points = front.members.costs * problem.signs[:, None] + 0.0, front.members.points
    chosen = front.compromise(weights)
    entries: list[dict[str, Any]] = [
        {"objectives": values, "solution": by_name}
        for values, by_name in zip(objectives.T, solutions_of(model, points), strict=True)
    ]
    if len(entries) == 1:
        inputs.warn("no_tradeoff", msg("The front is one point: it is the best found in every objective at once."))
    ideal = front.ideal * problem.signs + 0.0
    solution = Solution(model, points[:, chosen])
    warn_of_answer(inputs, problem, solution.point)
    return Report(
        data={
            "status": "best_found",
            "front": entries,
            "ideal": ideal,
            "nadir": front.nadir * problem.signs + 0.0,
            "compromise": entries[chosen],
            "hypervolume": front.hypervolume(),
            "solution_tables": solution.long_tables(),
        },
        blocks=[
            Reading(_reading(names, objectives, chosen, solution)),
            *front_charts(names, objectives, ideal, front.scaled(front.members.costs), chosen),
            _key_points(names, model, front, objectives, chosen),
            Remark("compromise", msg("The compromise in full"), heading=True),
            *solution.blocks(),
            *constraint_blocks(problem, solution.point, is_feasible=True),
            Remark("search", msg("The search and the model"), heading=True),
            progress_chart(front),
            *closing,
        ],
        columns=solution.columns(inputs),
        outputs=[solved_plan(model.scope, solution.point, objectives[:, chosen])],
        table=_front_table(
            [inputs.say(name) for name in names] + model.variables.names, np.vstack([objectives, points])
        ),
    )


def _weights(options: Options, model: Model) -> np.ndarray:
    count = len(model.goals)
    if not 2 <= count <= 4:
        message = msg(
            "Type 2 to 4 lines in the objective box, each starting with max or min. There {count:is|are} {count}.",
            count=count,
        )
        raise InputError(message, "objective")
    weights = np.array(options.weights or [1] * count, dtype=float)
    if len(weights) != count or not weights.any():
        raise InputError(msg("Give {count} weights, one for each objective, and not all 0.", count=count), "weights")
    weights /= weights.max()
    return weights / weights.sum()


def _evolve(problem: core.Problem, options: Options, names: list[Text], progress: Progress) -> core.Front:
    watch = watching(progress, partial(live_chart, names, problem.signs))
    return core.nsga2(problem, options.population, options.generations, options.seed, watch)


def _reading(names: list[Text], objectives: np.ndarray, chosen: int, solution: Solution) -> Message:
    pairs = [
        Message("{name} = {value}", {"name": name, "value": value})
        for name, value in zip(names, objectives[:, chosen], strict=True)
    ]
    if objectives.shape[1] == 1:
        return sentences(
            msg("The objectives do not conflict: one point gives {values}.", values=pairs), solution.in_words()
        )
    return sentences(
        msg(
            "The Pareto front found has {count} points, and none of them is better than another in every respect.",
            count=objectives.shape[1],
        ),
        msg("The compromise nearest to the ideal point gives {values}.", values=pairs),
        solution.in_words(),
        NOT_PROVED,
    )


def _key_points(names: list[Text], model: Model, front: core.Front, objectives: np.ndarray, chosen: int) -> TableBlock:
    members = [chosen, *front.members.costs.argmin(axis=1)]
    variables = model.variables.names
    columns = [
        Cells(msg("Point", "of a front"), [msg("Compromise"), *(msg("Best in {name}", name=name) for name in names)]),
        *(Cells(name, values[members]) for name, values in zip(names, objectives, strict=True)),
        *(
            Cells(name, row[members])
            for name, row in zip(variables[:SHOWN_VARIABLES], front.members.points, strict=False)
        ),
    ]
    title = msg("The compromise, and the best point in each objective")
    return TableBlock("key_points", title, columns, variables_note(len(variables)))


def _method_blocks(problem: core.Problem, options: Options, weights: np.ndarray) -> list[Block]:
    shares = Message("{weights}", {"weights": weights.tolist()})
    settings = [*settings_of(options, "population", "generations"), (WEIGHTS, shares), *settings_of(options, "seed")]
    description = msg(
        "NSGA-II: nondominated sorting in which the smaller violation dominates, crowding distance, tournaments of "
        "two, SBX (rate 0.9, index 15) and polynomial mutation (index 20, rate {rate} per gene), without duplicates. "
        "Each end of the front is then polished by a local search.",
        rate=f"1/{max(2, problem.size)}",
    )
    rule = r"z_k = \frac{f_k - f_k^{I}}{f_k^{N} - f_k^{I}},\quad \min\ \sum_{k} w_k z_k^{2}"
    note = msg("I marks the ideal and N the nadir: the best and the worst value of each objective on the front.")
    return [
        TableBlock.pairs("settings", msg("Settings"), settings),
        Remark("method", sentences(description, *handling_in_words(problem))),
        Formula("compromise_rule", msg("How the compromise is chosen"), [rule], note=note),
    ]


def _front_table(names: list[str], rows: np.ndarray) -> Table:
    cells: dict[str, np.ndarray] = {}
    for name, values in zip(names, rows, strict=True):
        cells[unique_name(name, cells)] = values
    return Table.of(cells)


METHOD = Method(
    id="multi_objective",
    name=msg("Multi-objective optimization"),
    summary=msg("Maps the trade-off between 2 to 4 objectives that conflict, and suggests a compromise."),
    aliases=("NSGA-II", "Pareto", "帕累托前沿", "非支配排序", "多目标规划", "理想点法"),
    options=Options,
    run=run,
    examples=[model_examples.BEAM, model_examples.PORTFOLIO],
    table="optional",
)
