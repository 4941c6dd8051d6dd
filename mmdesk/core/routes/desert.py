"""Crossing a desert with known weather, by dynamic programming.

Money is the value and not a state: for each day and region, an array holds the most money for each (water, food).
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Literal

import numpy as np

from mmdesk.core.routes.networks import Network, shortest_paths
from mmdesk.engine.progress import Progress

Action = Literal["start", "stay", "walk", "mine"]
_CENT = 1e-7


@dataclass(frozen=True)
class Game:
    """Arrays of two numbers are for water and food."""

    network: Network
    start: int
    end: int
    mines: frozenset[int]
    villages: frozenset[int]
    base_use: np.ndarray
    """A row for each day."""
    sandstorms: np.ndarray
    money: float
    load_limit: float
    mine_income: float
    masses: np.ndarray
    prices: np.ndarray
    factors: dict[Action, float]
    village_factor: float
    refund_factor: float

    def use(self, day: int, action: Action) -> np.ndarray:
        return np.rint(self.base_use[day - 1] * self.factors[action]).astype(int)

    def most_boxes(self, day: int) -> np.ndarray:
        """What is worth holding on the evening of this day."""
        fitting = np.floor(self.load_limit / self.masses + 1e-9)
        if self.refund_factor > min(1, self.village_factor):
            return fitting
        return np.minimum(fitting, np.ceil(self.base_use[day:].sum(axis=0) * max(self.factors.values())))

    @cached_property
    def stock_shape(self) -> tuple[int, ...]:
        return tuple(self.most_boxes(0).astype(int) + 1)

    @cached_property
    def village_worth(self) -> np.ndarray:
        """Of each (water, food)."""
        return _by_boxes(self.village_factor * self.prices, self.stock_shape)

    @cached_property
    def is_too_heavy(self) -> np.ndarray:
        return _by_boxes(self.masses, self.stock_shape) > self.load_limit + 1e-9


@dataclass(frozen=True)
class Day:
    region: int
    action: Action
    money: float
    stock: np.ndarray
    bought: np.ndarray


@dataclass(frozen=True)
class Crossing:
    days: list[Day]
    refund: float

    @property
    def final_money(self) -> float:
        return self.days[-1].money + self.refund


@dataclass(frozen=True)
class _Trace:
    """How each (water, food) of one day and region was reached."""

    moves: list[tuple[int, Action]]
    chosen: np.ndarray
    bought_last_box: tuple[np.ndarray, np.ndarray] | None = None


def memory_needed(game: Game) -> float:
    """In bytes."""
    regions, villages = len(_useful_neighbors(game)), len(game.villages)
    cells = [float(np.prod(game.most_boxes(day) + 1)) for day in range(len(game.base_use) + 1)]
    return sum(cells) * (regions + 2 * villages) + 8 * cells[0] * (2 * regions + 6)


def cross_desert(game: Game, progress: Progress) -> Crossing | None:
    neighbors = _useful_neighbors(game)
    steps_to_end = shortest_paths(game.network, game.end).distances[0]
    money = {game.start: _affordable(game.money - _by_boxes(game.prices, game.stock_shape), game)}
    traces: dict[tuple[int, int], _Trace] = {}
    best, arrival = -np.inf, None
    for day in progress.each(range(1, len(game.base_use) + 1)):
        evening = {}
        for region in neighbors:
            can_arrive = steps_to_end[region] <= np.sum(~game.sandstorms[day:])
            if can_arrive and (reached := _spend_day(game, day, region, neighbors[region], money)):
                evening[region], traces[day, region] = reached
        if (arrived := evening.pop(game.end, None)) is not None:
            final = arrived + _by_boxes(game.refund_factor * game.prices, arrived.shape)
            if final.max() > best + _CENT:
                best, arrival = final.max(), (day, np.array(np.unravel_index(final.argmax(), final.shape)))
        money = evening
    return None if arrival is None else _retrace(game, traces, *arrival)


def _useful_neighbors(game: Game) -> dict[int, list[int]]:
    """The regions from which each region is worth walking to.

    One shortest path to each mine, village and the end is enough, since waiting costs no more than walking.
    """
    network = game.network
    stops = sorted({game.start, *game.mines, *game.villages} - {game.end})
    # With edges at the end this long, a path passes through it only where there is no other.
    weights = np.where((network.sources == game.end) | (network.targets == game.end), float(network.size), 1.0)
    detouring = Network.of(network.size, network.sources, network.targets, weights, directed=False)
    paths = {stop: shortest_paths(detouring, stop) for stop in stops}
    neighbors: dict[int, set[int]] = {game.start: set()}
    goals = {*game.mines, *(game.villages - {game.start}), game.end}
    for first, last in combinations([*stops, game.end], 2):
        path = paths[first].to(last) or []
        for here, there in pairwise(path) if game.end not in path[:-1] else ():
            to_here, to_there = neighbors.setdefault(here, set()), neighbors.setdefault(there, set())
            if last in goals:
                to_there.add(here)
            if first in goals and last != game.end:
                to_here.add(there)
    return {region: sorted(others) for region, others in neighbors.items()}


def _spend_day(
    game: Game, day: int, region: int, neighbors: list[int], morning: dict[int, np.ndarray]
) -> tuple[np.ndarray, _Trace] | None:
    moves: list[tuple[int, Action]] = [(region, "stay")]
    if region in game.mines:
        moves.append((region, "mine"))
    if not game.sandstorms[day - 1]:
        moves += [(neighbor, "walk") for neighbor in neighbors]
    most_water, most_food = game.most_boxes(day).astype(int)
    offers = {}
    for number, (origin, action) in enumerate(moves):
        if origin in morning:
            water, food = game.use(day, action)
            left = morning[origin][water : water + most_water + 1, food : food + most_food + 1]
            offers[number] = left + game.mine_income if action == "mine" else left
    if not offers:
        return None
    sells = region in game.villages - {game.start, game.end}
    shape = (
        (most_water + 1, most_food + 1) if sells else tuple(np.max([left.shape for left in offers.values()], axis=0))
    )
    money, chosen = np.full(shape, -np.inf), np.zeros(shape, dtype=np.min_scalar_type(len(moves)))
    for number, left in offers.items():
        part = _corner(left)
        np.copyto(chosen[part], number, where=left > money[part])
        np.maximum(money[part], left, out=money[part])
    bought = None
    if sells:
        money, bought = _buy(money, game)
    is_alive = money > -np.inf
    if not is_alive.any():
        return None
    height, width = (np.flatnonzero(is_alive.any(axis=axis))[-1] + 1 for axis in (1, 0))
    return money[:height, :width], _Trace(moves, chosen, bought)


def _buy(money: np.ndarray, game: Game) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
    """Counted at village prices, buying keeps one's wealth, so the best is a running maximum along both axes."""
    worth = game.village_worth[_corner(money)]
    wealth = money + worth
    with_water = np.maximum.accumulate(wealth, axis=0)
    with_both = np.maximum.accumulate(with_water, axis=1)
    return _affordable(with_both - worth, game), (with_water > wealth, with_both > with_water)


def _affordable(money: np.ndarray, game: Game) -> np.ndarray:
    return np.where(game.is_too_heavy[_corner(money)] | (money <= -_CENT), -np.inf, money)


def _corner(smaller: np.ndarray) -> tuple[slice, slice]:
    return np.s_[: smaller.shape[0], : smaller.shape[1]]


def _by_boxes(per_box: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return np.add.outer(per_box[0] * np.arange(shape[0]), per_box[1] * np.arange(shape[1]))


def _retrace(game: Game, traces: dict[tuple[int, int], _Trace], arrival: int, stock: np.ndarray) -> Crossing:
    refund = float(game.refund_factor * game.prices @ stock)
    region, backward = game.end, []
    for day in range(arrival, 0, -1):
        trace, held = traces[day, region], stock.copy()
        for good in (1, 0):
            while trace.bought_last_box and trace.bought_last_box[good][tuple(held)]:
                held[good] -= 1
        origin, action = trace.moves[trace.chosen[tuple(held)]]
        backward.append((region, action, stock, stock - held))
        region, stock = origin, held + game.use(day, action)
    days = [Day(game.start, "start", game.money - float(game.prices @ stock), stock, stock)]
    for region, action, stock, bought in reversed(backward):
        change = game.mine_income * (action == "mine") - float(game.village_factor * game.prices @ bought)
        days.append(Day(region, action, days[-1].money + change, stock, bought))
    return Crossing(days, refund)
