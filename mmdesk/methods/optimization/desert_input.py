"""The options of the desert crossing, and the game that they describe."""

from __future__ import annotations

import re
from typing import Annotated, Any

import numpy as np

from mmdesk.core import routes as core
from mmdesk.errors import InputError
from mmdesk.i18n import LANGUAGES, Message, msg, render
from mmdesk.methods import fields
from mmdesk.methods.cell_fields import CellName, CellNames
from mmdesk.methods.optimization.network_input import EDGE_OPTIONS, END, START, NamedNetwork, NetworkOptions

MOST_DAYS = 1_000
WEATHERS = (msg("sunny"), msg("hot"), msg("sandstorm"))
_SANDSTORM = 2
_IN_KG, _AT_THE_START = msg("Of one box, in kg."), msg("Of one box, at the start.")
_BY_WEATHER = msg("Boxes a day when staying: sunny, hot, sandstorm.")


def _rule(label: Message, help: Message, **limits: Any) -> fields.Number:
    return fields.Number(label, help, advanced=True, **(limits or {"at_least": 0}), at_most=1e12)


def _use(label: Message) -> fields.Numbers:
    return fields.Numbers(label, _BY_WEATHER, at_least=0, at_most=1e6, whole=True, count=3, advanced=True)


class DesertOptions(NetworkOptions):
    start: Annotated[str, CellName(START, msg("Supplies are bought here on day 0."), edge_options=EDGE_OPTIONS)]
    end: Annotated[str, CellName(END, msg("Reaching it ends the game."), edge_options=EDGE_OPTIONS)]
    weather: Annotated[
        str,
        fields.Words(
            msg("Weather of each day"), msg("One word a day, up to the deadline: sunny, hot or sandstorm."), lines=6
        ),
    ]
    mines: Annotated[
        list[str] | None, CellNames(msg("Mines"), msg("A day of mining earns money."), edge_options=EDGE_OPTIONS)
    ] = None
    villages: Annotated[
        list[str] | None, CellNames(msg("Villages"), msg("They sell water and food."), edge_options=EDGE_OPTIONS)
    ] = None
    money: Annotated[float, _rule(msg("Money at the start"), msg("It can never fall below 0."))] = 10_000
    load_limit: Annotated[float, _rule(msg("Load limit"), msg("The most that can be carried, in kg."))] = 1_200
    mine_income: Annotated[float, _rule(msg("Income from mining"), msg("For one day."))] = 1_000
    water_mass: Annotated[float, _rule(msg("Mass of water"), _IN_KG, at_least=1e-6)] = 3
    food_mass: Annotated[float, _rule(msg("Mass of food"), _IN_KG, at_least=1e-6)] = 2
    water_price: Annotated[float, _rule(msg("Price of water"), _AT_THE_START)] = 5
    food_price: Annotated[float, _rule(msg("Price of food"), _AT_THE_START)] = 10
    water_use: Annotated[list[int], _use(msg("Use of water"))] = [5, 8, 10]  # noqa: RUF012
    food_use: Annotated[list[int], _use(msg("Use of food"))] = [7, 6, 10]  # noqa: RUF012
    walk_factor: Annotated[float, _rule(msg("Walking factor"), msg("Multiplies the day's use."), at_least=1)] = 2
    mine_factor: Annotated[float, _rule(msg("Mining factor"), msg("Multiplies the day's use."))] = 3
    village_factor: Annotated[float, _rule(msg("Village price factor"), msg("Multiplies the prices."))] = 2
    refund_factor: Annotated[
        float, _rule(msg("Refund factor"), msg("The share of the price paid back at the end."))
    ] = 0.5


def read_weather(text: str) -> list[int]:
    """Each day's place in `WEATHERS`."""
    known = {render(word, language): kind for kind, word in enumerate(WEATHERS) for language in LANGUAGES}
    words = re.findall(r"[^\s,，、;；。.]+", text)
    for day, word in enumerate(words, start=1):
        if word.lower() not in known:
            message = msg("Day {day} has “{word}”. Use one of: {known}.", day=day, word=word, known=list(WEATHERS))
            raise InputError(message, "weather")
    if not 1 <= len(words) <= MOST_DAYS:
        raise InputError(msg("Give the weather of 1 to {most} days.", most=MOST_DAYS), "weather")
    return [known[word.lower()] for word in words]


def read_game(named: NamedNetwork, weather: list[int], options: DesertOptions) -> core.Game:
    start, end = named.node(options.start, "start"), named.node(options.end, "end")
    if start == end:
        raise InputError(msg("The end must differ from the start."), "end")
    use = np.column_stack([options.water_use, options.food_use])
    for option in ("walk_factor", "mine_factor"):
        boxes = use * getattr(options, option)
        for odd in boxes[np.abs(boxes - np.round(boxes)) > 1e-9][:1]:
            message = msg("This factor makes a day use {boxes} boxes. Daily use must be whole boxes.", boxes=odd)
            raise InputError(message, option)
    return core.Game(
        network=named.network,
        start=start,
        end=end,
        mines=frozenset(named.node(name, "mines") for name in options.mines or ()),
        villages=frozenset(named.node(name, "villages") for name in options.villages or ()),
        base_use=use[weather],
        sandstorms=np.array(weather) == _SANDSTORM,
        money=float(options.money),
        load_limit=options.load_limit,
        mine_income=options.mine_income,
        masses=np.array([options.water_mass, options.food_mass], dtype=float),
        prices=np.array([options.water_price, options.food_price], dtype=float),
        factors={"stay": 1, "walk": options.walk_factor, "mine": options.mine_factor},
        village_factor=options.village_factor,
        refund_factor=options.refund_factor,
    )
