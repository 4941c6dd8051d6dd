from __future__ import annotations

import numpy as np

from mmdesk.core import routes as core
from mmdesk.engine.progress import Progress
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method
from mmdesk.methods.optimization.assignment_input import GOALS, AssignmentOptions, Problem, read_problem
from mmdesk.methods.optimization.network_input import FROM, TO
from mmdesk.methods.optimization.route_samples import FREIGHT, RELAY
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, Reading, Report, TableBlock
from mmdesk.report.marks import HeatMap, Mark, Points, Segments
from mmdesk.report.named_matrix import NamedMatrix
from mmdesk.tables import Table

_MOST_TABLE_COLUMNS = 50
_MOST_FRAMED = 20
AMOUNT, RATE, TOTAL = msg("Amount", "shipped"), msg("Cost or score"), msg("Total")


def run(inputs: Inputs, options: AssignmentOptions, progress: Progress) -> Report:
    problem = read_problem(inputs, options)
    plan = core.best_shipment(problem.costs * (1 if options.goal == "min" else -1), problem.supply, problem.demand)
    rows, columns = np.nonzero(plan.flows)
    amounts, rates = plan.flows[rows, columns], problem.costs[rows, columns]
    sources, targets = [problem.sources[row] for row in rows], [problem.targets[column] for column in columns]
    total = float(amounts @ rates)
    _warn(inputs, problem, plan)
    cells = [Cells(FROM, sources), Cells(TO, targets), Cells(AMOUNT, amounts), Cells(RATE, rates, problem.cost_format)]
    if not problem.is_one_each:
        cells.append(Cells(msg("Subtotal"), amounts * rates))
    blocks: list[Block] = [
        Reading(_reading(problem, plan, total, options)),
        TableBlock("pairs", msg("The chosen pairs"), cells),
        *_matrices(problem, plan),
        _chart(problem, rows, columns, options.goal),
        _model(options, plan),
    ]
    data = {
        "total": total,
        "pairs": list(zip(sources, targets, strict=True)),
        "flows": NamedMatrix(problem.sources, problem.targets, plan.flows),
        "unused_supply": dict(zip(problem.sources, plan.unused_supply, strict=True)),
        "unmet_demand": dict(zip(problem.targets, plan.unmet_demand, strict=True)),
    }
    return Report(
        data, blocks, table=Table.of({inputs.say(each.header): each.values for each in cells}) if sources else None
    )


def _warn(inputs: Inputs, problem: Problem, plan: core.Shipment) -> None:
    supply, demand = problem.supply.sum(), problem.demand.sum()
    if not np.isclose(supply, demand, rtol=1e-10, atol=0):
        text = msg(
            "The rows can give {supply} and the columns can take {demand}, so some of the larger total stays unused.",
            supply=supply,
            demand=demand,
        )
        if problem.is_one_each:
            text = msg(
                "There are {rows} rows and {columns} columns, so not all can be paired.",
                rows=len(problem.sources),
                columns=len(problem.targets),
            )
        inputs.warn("unbalanced", text)
    if plan.unused_supply.any() and plan.unmet_demand.any():
        text = msg(
            "Because of the forbidden pairs, only {moved} of a possible {most} can be placed.",
            moved=plan.flows.sum(),
            most=min(supply, demand),
        )
        inputs.warn("incomplete", text)


def _reading(problem: Problem, plan: core.Shipment, total: float, options: AssignmentOptions) -> Message:
    pairs = [f"{problem.sources[row]} → {problem.targets[column]}" for row, column in np.argwhere(plan.flows)]
    said = [msg("{goal} is {total}.", goal=GOALS[options.goal], total=total)]
    if problem.is_one_each and pairs:
        said.append(msg("The pairs are {pairs}.", pairs=listing(pairs)))
    else:
        moved = plan.flows.sum()
        said.append(msg("In all, {amount} is moved over {count} {count:pair|pairs}.", amount=moved, count=len(pairs)))
    unused, unmet = _left(problem.sources, plan.unused_supply), _left(problem.targets, plan.unmet_demand)
    if problem.is_one_each and (unused or unmet):
        said.append(msg("Left without a partner: {names}.", names=listing([*unused, *unmet])))
    elif unused or unmet:
        said += [msg("Left unused: {names}.", names=_with_amounts(unused))] if unused else []
        said += [msg("Left unmet: {names}.", names=_with_amounts(unmet))] if unmet else []
    return sentences(*said)


def _left(names: list[str], amounts: np.ndarray) -> dict[str, float]:
    return {name: amount for name, amount in zip(names, amounts, strict=True) if amount}


def _with_amounts(amounts: dict[str, float]) -> Message:
    return listing(msg("{column} ({value})", column=name, value=amount) for name, amount in amounts.items())


def _matrices(problem: Problem, plan: core.Shipment) -> list[Block]:
    """Where they are too wide for a page, the totals alone."""
    if len(problem.targets) > _MOST_TABLE_COLUMNS:
        given = _totals(FROM, problem.sources, plan.flows.sum(axis=1), plan.unused_supply)
        taken = _totals(TO, problem.targets, plan.flows.sum(axis=0), plan.unmet_demand)
        return [
            TableBlock("given", msg("The plan: totals by row"), given),
            TableBlock("taken", msg("The plan: totals by column"), taken),
        ]
    costs, flows = [Cells(problem.header, problem.sources)], [Cells(problem.header, [*problem.sources, TOTAL])]
    for name, rates, amounts in zip(problem.targets, problem.costs.T, plan.flows.T, strict=True):
        costs.append(Cells(name, rates, problem.cost_format, bold=amounts > 0))
        flows.append(Cells(name, np.append(amounts, amounts.sum())))
    flows.append(Cells(TOTAL, np.append(plan.flows.sum(axis=1), plan.flows.sum())))
    return [
        TableBlock("costs", msg("Costs or scores"), costs, msg("The chosen pairs are in bold.")),
        TableBlock("plan", msg("The plan"), flows),
    ]


def _totals(header: Text, names: list[str], moved: np.ndarray, left: np.ndarray) -> list[Cells]:
    return [Cells(header, names), Cells(AMOUNT, moved), Cells(msg("Left over"), left)]


def _chart(problem: Problem, rows: np.ndarray, columns: np.ndarray, goal: str) -> Chart:
    frame = 0.42 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
    frames: Mark = Segments("chosen", np.column_stack([columns, rows])[:, None] + frame, label=msg("Chosen pair"))
    if max(problem.costs.shape) > _MOST_FRAMED:
        # The best cells are the palest when minimizing, and the darkest when maximizing.
        frames = Points("chosen", columns, rows, tone="strong" if goal == "min" else "series", label=msg("Chosen pair"))
    panel = Panel(
        [HeatMap("costs", problem.costs, RATE), frames],
        Axis(categories=problem.targets),
        Axis(problem.header, categories=problem.sources),
    )
    return Chart.of("chosen_cells", msg("The chosen pairs among all"), panel)


def _model(options: AssignmentOptions, plan: core.Shipment) -> Formula:
    lines = [
        rf"\{options.goal}\ z = \sum_{{i}} \sum_{{j}} c_{{ij}} x_{{ij}}",
        r"\sum_{j} x_{ij} \leq a_i, \quad \sum_{i} x_{ij} \leq b_j",
        r"\sum_{i} \sum_{j} x_{ij} = Q, \quad x_{ij} \geq 0",
    ]
    note = sentences(
        msg(
            "a are the supplies, b the demands, and Q = {amount} is the most that can be moved.",
            amount=plan.flows.sum(),
        ),
        msg("Solved exactly by the Jonker-Volgenant form of the Hungarian method.")
        if plan.is_matching
        else msg("Solved exactly by the simplex method of HiGHS."),
    )
    return Formula("model", msg("The model"), lines, note=note)


METHOD = Method(
    id="assignment",
    name=msg("Assignment and transportation"),
    summary=msg("Matches people to tasks, or ships supplies to demands, at the best total from a table of costs."),
    aliases=("匈牙利算法", "Hungarian", "任务分配", "产销平衡", "表上作业法"),
    options=AssignmentOptions,
    run=run,
    examples=[
        Example({"label": "Swimmer"}, RELAY, msg("Assignment: picking a relay team")),
        Example(
            {"label": "Factory", "supply": "Supply", "demand_row": msg("Demand")},
            FREIGHT,
            msg("Transportation: factories to markets"),
        ),
    ],
    reads_every_column=True,
)
