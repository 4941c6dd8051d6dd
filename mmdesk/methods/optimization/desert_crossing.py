from __future__ import annotations

from itertools import groupby
from typing import Any

import numpy as np

from mmdesk.core import routes as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import Example, Inputs, Method
from mmdesk.methods.optimization.desert_input import WEATHERS, DesertOptions, read_game, read_weather
from mmdesk.methods.optimization.network_input import END, START, read_network, route_text
from mmdesk.methods.optimization.route_samples import DESERT_LEVEL_1, DESERT_LEVEL_2
from mmdesk.report import Axis, Block, Cells, Chart, Formula, Panel, Reading, Report, TableBlock
from mmdesk.report.marks import Line
from mmdesk.tables import Table

MOST_BYTES = 2e9
DAY, MONEY = msg("Day", "desert"), msg("Money left")
WATER, FOOD = msg("Water left"), msg("Food left")
_ACTIONS = {
    "start": msg("set out", "desert"),
    "stay": msg("stay", "desert"),
    "walk": msg("walk", "desert"),
    "mine": msg("mine", "desert"),
}
_RECURSION = Formula(
    "recursion",
    msg("The recursion"),
    [
        r"V_t(r, w, f, m) = \max_{a \in A_t(r, w, f, m)} V_{t+1}\left(r_a, w_a, f_a, m_a\right)",
        r"V_t\left(r_{\text{end}}, w, f, m\right) = m + \rho \left(p_w w + p_f f\right)",
        r"V_T(r, w, f, m) = -\infty, \quad r \neq r_{\text{end}}",
    ],
    note=msg(
        "r is the region, w and f are the boxes of water and food, and m is the money on day t. A holds the allowed "
        "actions and purchases, p are the prices, ρ is the refund factor, and T is the deadline."
    ),
)


def run(inputs: Inputs, options: DesertOptions, progress: Progress) -> Report:
    weather = read_weather(options.weather)
    named = read_network(inputs, options)
    game = read_game(named, weather, options)
    if (needed := core.memory_needed(game)) > MOST_BYTES:
        message = msg(
            "This would need about {size} GB of memory, and the limit is 2. "
            "Count in larger boxes, or use a lower load limit, fewer days or fewer mines and villages.",
            size=round(needed / 1e9, 1),
        )
        raise InputError(message, "load_limit")
    crossing = core.cross_desert(game, progress)
    special = [(game.mines, msg("Mine")), (game.villages, msg("Village")), ([game.start], START), ([game.end], END)]
    roles = {region: role for regions, role in special for region in regions}
    if crossing is None:
        text = _why_infeasible(game)
        inputs.warn("infeasible", text)
        data = {"status": "infeasible", "final_money": None, "arrival_day": None, "days": None}
        return Report(data, [Reading(text), *named.chart(msg("The network"), [], weighted=False, roles=roles)])

    path = [region for region, _ in groupby(day.region for day in crossing.days)]
    cells = _day_cells(crossing.days, named.names, weather)
    blocks: list[Block] = [
        Reading(_reading(crossing, [named.names[region] for region in path])),
        TableBlock("days", msg("The plan, day by day"), cells, msg("Stocks and money are those of each evening.")),
        *named.chart(msg("The route on the map"), path, weighted=False, roles=roles),
        _stocks_chart(crossing.days),
        _RECURSION,
    ]
    values = {
        "status": "optimal",
        "final_money": crossing.final_money,
        "arrival_day": len(crossing.days) - 1,
        "days": [_day_values(number, day, named.names) for number, day in enumerate(crossing.days)],
    }
    saved = {
        inputs.say(each.header): [inputs.say(cell) if isinstance(cell, Message) else cell for cell in each.values]
        for each in cells
    }
    return Report(values, blocks, table=Table.of(saved))


def _why_infeasible(game: core.Game) -> Message:
    steps = core.shortest_paths(game.network, game.start).distances[0, game.end]
    walking_days = int(np.sum(~game.sandstorms))
    if np.isinf(steps):
        return msg("The end cannot be reached: the map has no way there.")
    if steps > walking_days:
        return msg(
            "The end cannot be reached in time: it is {steps} moves away, and the weather allows {days}.",
            steps=int(steps),
            days=walking_days,
        )
    return msg("The end cannot be reached: the load limit or the money does not cover the water and food.")


def _reading(crossing: core.Crossing, route: list[str]) -> Message:
    days = crossing.days
    return sentences(
        msg(
            "The optimal plan reaches the end on day {day}, and the final money is {money}.",
            day=len(days) - 1,
            money=crossing.final_money,
        ),
        msg("That includes a refund of {refund}.", refund=crossing.refund) if crossing.refund else None,
        msg(
            "It sets out with {water} boxes of water and {food} of food, and mines on {count} {count:day|days}.",
            water=days[0].stock[0],
            food=days[0].stock[1],
            count=sum(day.action == "mine" for day in days),
        ),
        msg("The route is {route}.", route=route_text(route)),
    )


def _day_values(number: int, day: core.Day, names: list[str]) -> dict[str, Any]:
    return {
        "day": number,
        "region": names[day.region],
        "action": day.action,
        "money": day.money,
        "water": day.stock[0],
        "food": day.stock[1],
        "bought_water": day.bought[0],
        "bought_food": day.bought[1],
    }


def _day_cells(days: list[core.Day], names: list[str], weather: list[int]) -> list[Cells]:
    stocks, bought = np.array([day.stock for day in days]), np.array([day.bought for day in days])
    return [
        Cells(DAY, np.arange(len(days))),
        Cells(msg("Region", "where the player is"), [names[day.region] for day in days]),
        Cells(MONEY, [day.money for day in days]),
        Cells(WATER, stocks[:, 0]),
        Cells(FOOD, stocks[:, 1]),
        Cells(msg("Weather"), [None, *(WEATHERS[kind] for kind in weather[: len(days) - 1])]),
        Cells(msg("Action", "desert"), [_ACTIONS[day.action] for day in days]),
        Cells(msg("Water bought"), bought[:, 0]),
        Cells(msg("Food bought"), bought[:, 1]),
    ]


def _stocks_chart(days: list[core.Day]) -> Chart:
    numbers, (water, food) = np.arange(len(days)), np.array([day.stock for day in days]).T
    across = Axis(DAY, whole=True)
    stocks = [Line("water", numbers, water, label=WATER), Line("food", numbers, food, label=FOOD)]
    money = Line("money", numbers, [day.money for day in days], label=MONEY)
    panels = [Panel(stocks, across, Axis(msg("Boxes"))), Panel([money], across, Axis(MONEY))]
    return Chart("stocks", msg("Stocks and money by day"), panels)


_CONTEST_WEATHER = msg(
    "hot, hot, sunny, sandstorm, sunny, hot, sandstorm, sunny, hot, hot, sandstorm, hot, sunny, hot, hot, "
    "hot, sandstorm, sandstorm, hot, hot, sunny, sunny, hot, sunny, sandstorm, hot, sunny, sunny, hot, hot"
)
_CONTEST = {"from_column": "Region", "to_column": "Neighboring region", "start": "1", "weather": _CONTEST_WEATHER}
METHOD = Method(
    id="desert_crossing",
    name=msg("Desert crossing"),
    summary=msg("Plans the route, supplies and mining that leave the most money, when the weather is known ahead."),
    aliases=("2020 国赛 B 题", "CUMCM 2020 B", "带资源约束的路径规划", "挖矿", "补给"),
    options=DesertOptions,
    run=run,
    examples=[
        Example(
            {**_CONTEST, "end": "27", "mines": ["12"], "villages": ["15"]},
            DESERT_LEVEL_1,
            DESERT_LEVEL_1.title,
        ),
        Example(
            {**_CONTEST, "end": "64", "mines": ["30", "55"], "villages": ["39", "62"]},
            DESERT_LEVEL_2,
            DESERT_LEVEL_2.title,
        ),
    ],
    reads_every_column=True,
)
