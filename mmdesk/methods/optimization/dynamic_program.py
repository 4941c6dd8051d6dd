from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from mmdesk.core import routes as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, Sample
from mmdesk.methods.formula_field import Boxes
from mmdesk.methods.linked_scope import warn_of_extrapolation
from mmdesk.methods.optimization.stage_formulas import stage_formulas
from mmdesk.methods.optimization.stage_model import MOST_STAGES, StageModel, StageOptions
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Reading, Report, TableBlock
from mmdesk.report.marks import Bars, Line, Mark
from mmdesk.tables import Column

STAGE = msg("Stage t")
_MOST_STAGE_TABLES = 20
_MOST_STATES_TABLED = 50
_MOST_SERIES = 6
_MOST_BARS = 120


@dataclass(frozen=True)
class Plan:
    states: dict[str, np.ndarray]
    actions: dict[str, np.ndarray]
    rewards: np.ndarray


def run(inputs: Inputs, options: StageOptions, progress: Progress) -> Report:
    horizon = options.horizon or inputs.table.row_count
    if not 1 <= horizon <= MOST_STAGES:
        raise InputError(msg("Give the number of stages, from 1 to {most}.", most=MOST_STAGES), "horizon")
    boxes = Boxes.of(options, inputs.table)
    model = StageModel.read(boxes, horizon)
    first = model.at(1)
    state_names, action_names = first.states, [action.name for action in first.actions]
    policy = _solve(model, horizon, options.discount, progress)
    formulas = stage_formulas(boxes, model, horizon, options.discount)
    if policy.dies_at is not None:
        text = msg("No plan is feasible: at stage {stage}, no state has an allowed decision.", stage=policy.dies_at)
        if policy.dies_at > horizon:
            text = msg("No plan is feasible: no state after stage {stage} meets the final conditions.", stage=horizon)
        inputs.warn("infeasible", text)
        nothing: dict[str, Any] = dict.fromkeys(("objective", "actions", "states", "rewards"))
        return Report(
            {"status": "infeasible", **nothing},
            [Reading(sentences(text, _last_ranges(policy, state_names))), *formulas],
        )

    plan, objective = _plan(policy, state_names, action_names), float(policy.layers[0].values[0])
    for t in range(horizon) if boxes.links.callables else ():
        point = [[values[t]] for values in (*plan.states.values(), *plan.actions.values())]
        warn_of_extrapolation(inputs, model.at(t + 1).scope, np.array(point))
    blocks: list[Block] = [
        Reading(_reading(plan, objective, model, policy)),
        _plan_table(plan, is_discounted=options.discount != 1),
        _chart(plan),
        *formulas,
        *_stage_tables(policy, [*state_names, msg("Best total V"), *action_names]),
    ]
    by_row = {**plan.actions, **{name: values[:-1] for name, values in plan.states.items()}}
    columns = [Column.of(name, values) for name, values in by_row.items()] if horizon == inputs.table.row_count else []
    data = {"status": "optimal", "objective": objective, "actions": plan.actions, "states": plan.states}
    return Report(data | {"rewards": plan.rewards}, blocks, columns=columns)


def _solve(model: StageModel, horizon: int, discount: float, progress: Progress) -> core.Policy:
    def stage_at(t: int) -> core.Stage:
        stage = model.at(t)
        return core.Stage([core.Choices(action.values, action.is_range) for action in stage.actions], stage.outcome)

    try:
        ending = model.ending(horizon)
        return core.best_policy(model.initial(), stage_at, horizon, ending, model.goal.sign, discount, progress)
    except core.TooManyPairs as excess:
        message = msg(
            "At stage {stage} there would be over {limit} pairs of a state and a decision in all. "
            "Narrow the decisions, bound or round the states, or count in larger units.",
            stage=excess.stage,
            limit=excess.limit,
        )
        raise InputError(message, "actions") from None


def _plan(policy: core.Policy, state_names: list[str], action_names: list[str]) -> Plan:
    *places, last = policy.path()
    visited = list(zip(policy.layers, places, strict=True))
    states = np.column_stack([*(layer.states[:, place] for layer, place in visited), policy.last_states[:, last]])
    actions = np.column_stack([layer.actions[:, place] for layer, place in visited])
    rewards = np.array([layer.rewards[place] for layer, place in visited])
    return Plan(dict(zip(state_names, states, strict=True)), dict(zip(action_names, actions, strict=True)), rewards)


def _last_ranges(policy: core.Policy, names: list[str]) -> Message:
    ranges = [
        msg("{name} from {low} to {high}", name=name, low=values.min(), high=values.max())
        for name, values in zip(names, policy.last_states, strict=True)
    ]
    return msg("The states reached by then have {ranges}.", ranges=listing(ranges))


def _reading(plan: Plan, objective: float, model: StageModel, policy: core.Policy) -> Message:
    facts = {"count": len(plan.rewards), "total": objective}
    return sentences(
        msg("Over {count} {count:stage|stages}, the optimal plan has the least total, {total}.", **facts)
        if model.goal.sign > 0
        else msg("Over {count} {count:stage|stages}, the optimal plan has the greatest total, {total}.", **facts),
        *(
            msg("By stage, “{name}” is {values}.", name=name, values=listing(values.tolist(), 15))
            for name, values in list(plan.actions.items())[:3]
        ),
        msg("In all, {count} pairs of a state and a decision were compared.", count=policy.pairs),
    )


def _plan_table(plan: Plan, *, is_discounted: bool) -> TableBlock:
    cells = [
        Cells(STAGE, np.arange(1, len(plan.rewards) + 1)),
        *(Cells(name, values[:-1]) for name, values in plan.states.items()),
        *(Cells(name, values) for name, values in plan.actions.items()),
        *(Cells(f"{name}′", values[1:]) for name, values in plan.states.items()),
        Cells(msg("Reward or cost"), plan.rewards),
    ]
    note = sentences(
        msg("A prime marks the state after the stage."),
        msg("The last column is not discounted.") if is_discounted else None,
    )
    return TableBlock("plan", msg("The optimal plan by stage"), cells, note)


def _chart(plan: Plan) -> Chart:
    stages, across = np.arange(1, len(plan.rewards) + 2), Axis(STAGE, whole=True)
    actions = list(plan.actions.items())[:_MOST_SERIES]
    bars: list[Mark] = [Bars(name, values, x=stages[:-1], label=name) for name, values in actions]
    if len(stages) * len(actions) > _MOST_BARS:
        bars = [Line(name, stages[:-1], values, markers=False, steps=True, label=name) for name, values in actions]
    lines = [Line(name, stages, values, label=name) for name, values in list(plan.states.items())[:_MOST_SERIES]]
    panels = [
        Panel(bars, across, Axis(msg("Decision"), whole=_are_whole(plan.actions))),
        Panel(lines, across, Axis(msg("State at the start"), whole=_are_whole(plan.states))),
    ]
    note = msg("At most {count} decisions and {count} states are drawn.", count=_MOST_SERIES)
    is_cut = max(len(plan.actions), len(plan.states)) > _MOST_SERIES
    title = msg("Decisions and states over the stages")
    return Chart("plan_chart", title, panels, columns=1, share_x=True, note=note if is_cut else None)


def _are_whole(series: dict[str, np.ndarray]) -> bool:
    return all(np.all(values % 1 == 0) for values in series.values())


def _stage_tables(policy: core.Policy, names: list[Text]) -> list[Block]:
    """`names` are those of the states, the value and the decisions. Many stages share one table."""
    rows, on_plan, counts = [], [], []
    for layer, place in zip(policy.layers, policy.path(), strict=False):
        alive = np.flatnonzero(np.isfinite(layer.values))
        first = np.searchsorted(alive, place) - _MOST_STATES_TABLED // 2
        shown = alive[max(0, min(first, len(alive) - _MOST_STATES_TABLED)) :][:_MOST_STATES_TABLED]
        rows.append(np.vstack([layer.states[:, shown], layer.values[shown], layer.actions[:, shown]]))
        on_plan.append(shown == place)
        counts.append(len(alive))

    def table(id: str, title: Message, part: slice, *leading: Cells) -> TableBlock:
        columns, shown, count = np.hstack(rows[part]), sum(map(len, on_plan[part])), sum(counts[part])
        notes = [] if part.start else [msg("Rows in bold lie on the optimal plan.")]
        if shown < count:
            notes.append(msg("{shown} of {count} feasible states are shown.", shown=shown, count=count))
        note = sentences(*notes) if notes else None
        strong = np.flatnonzero(np.concatenate(on_plan[part])).tolist()
        return TableBlock(id, title, [*leading, *map(Cells, names, columns)], note, strong)

    stages = range(1, len(rows) + 1)
    if len(rows) > _MOST_STAGE_TABLES:
        numbers = Cells(STAGE, np.repeat(stages, [len(each) for each in on_plan]))
        return [table("stages", msg("The best decision in each stage and state"), slice(None), numbers)]
    return [
        table(f"stage_{t}", msg("Stage {stage}: the best decision in each state", stage=t), slice(t - 1, t))
        for t in stages
    ]


_CARGO = Sample("knapsack_items", msg("Items to pack"), words=(msg("Item", "cargo"), msg("Mass"), msg("Worth")))
_ORDERS = Sample("monthly_demand", msg("Demand over eight months"), words=(msg("Month"), msg("Demand")))
METHOD = Method(
    id="dynamic_program",
    name=msg("Dynamic programming"),
    summary=msg("Finds the best sequence of decisions when each changes a state, such as a stock or the room left."),
    aliases=("DP", "贝尔曼方程", "Bellman", "多阶段决策", "背包问题", "生产与存储", "资源分配", "设备更新"),
    options=StageOptions,
    run=run,
    examples=[
        Example(
            {
                "states": msg("stock = 0"),
                "actions": "q = 0..12",
                "transition": msg("stock' = stock + q - Demand[t]"),
                "constraints": msg("0 <= stock' <= 9"),
                "objective": msg("min if(q > 0, 9, 0) + stock'"),
            },
            _ORDERS,
            msg("Production and inventory"),
        ),
        Example(
            {
                "states": msg("r = 50  # room left"),
                "actions": msg("x = 0..1  # 1 to pack item t"),
                "transition": "r' = r - x*Mass[t]",
                "constraints": "r' >= 0",
                "objective": "max x*Worth[t]",
            },
            _CARGO,
            msg("The knapsack"),
        ),
        Example(
            {
                "horizon": 3,
                "parameters": "g = [[0, 4, 7, 9, 10, 10], [0, 3, 8, 12, 13, 14], [0, 5, 8, 10, 12, 13]]",
                "states": msg("s = 5  # machines left"),
                "actions": msg("x = 0..s  # machines for plant t"),
                "transition": "s' = s - x",
                "objective": "max g[t, x + 1]",
                "final_constraints": "s = 0",
            },
            title=msg("Sharing five machines among three plants"),
        ),
        Example(
            {
                "horizon": 8,
                "parameters": msg("u = if(x = 1, 0, a)  # age in use\nv = 70*0.7^a  # resale value"),
                "states": msg("a = 1  # age of the machine"),
                "actions": msg("x = [0, 1]  # 1 to replace it"),
                "transition": "a' = u + 1",
                "objective": "min 12 + 3u^2 + x*(110 - v)",
                "terminal": "-v",
                "discount": 0.95,
            },
            title=msg("When to replace a machine"),
        ),
    ],
    table="optional",
)
