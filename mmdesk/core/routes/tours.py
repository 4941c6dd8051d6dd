"""The traveling salesman: exact for a few places, and a genetic algorithm with local search beyond."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from mmdesk.core.routes.local_search import NEIGHBORS, Costs, Tour

EARTH_RADIUS_KM = 6371.0088
EXACT_UP_TO = 15
_KICKS_PER_PLACE = 5
_LONGEST_KICKED_STRETCH = 30

History = list[tuple[float, float]]
"""The shortest and the mean length, at the start and after each generation."""
Watcher = Callable[[float, History], bool]
"""Hears the share done and the history so far, and answers whether to go on."""


@dataclass(frozen=True)
class Trip:
    distances: np.ndarray
    """From row to column; infinite where there is no link."""
    start: int = 0
    closed: bool = True
    end: int | None = None

    def stops(self, order: np.ndarray) -> np.ndarray:
        return np.append(order, order[0]) if self.closed else order

    def legs(self, order: np.ndarray) -> np.ndarray:
        stops = self.stops(order)
        return self.distances[stops[:-1], stops[1:]]


@dataclass(frozen=True)
class Search:
    population: int = 30
    generations: int = 40
    seed: int = 0


@dataclass(frozen=True)
class Route:
    order: np.ndarray | None
    """From the start. None when every order that was found needs a missing link."""
    history: History
    is_exact: bool = False
    kicks: int = 0
    neighbors: int = NEIGHBORS
    was_stopped: bool = False


def straight_distances(points: np.ndarray) -> np.ndarray:
    return cdist(points, points)


def great_circle_km(latitude: np.ndarray, longitude: np.ndarray) -> np.ndarray:
    north, east = np.radians(latitude), np.radians(longitude)
    on_sphere = np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(straight_distances(on_sphere) / 2, 1))


def best_route(trip: Trip, search: Search, watch: Watcher) -> Route:
    if len(trip.distances) <= EXACT_UP_TO:
        order = _held_karp(trip)
        return Route(None if order is None else _in_standard_direction(order, trip), [], is_exact=True)
    random = np.random.default_rng(search.seed)
    costs = Costs(_as_round_trip(trip))
    population, history, goes_on = _evolve(trip, costs, search, random, watch)
    best, kicks = Tour(costs, population[0]), 0
    size = len(best.order)
    planned, longest = 1_500 + _KICKS_PER_PLACE * size, min(_LONGEST_KICKED_STRETCH, (size - 2) // 3)
    while goes_on and kicks < planned:
        best.try_double_bridge(int(random.integers(size)), random.integers(1, longest + 1, 3).tolist())
        kicks += 1
        goes_on = watch(0.5 + 0.5 * kicks / planned, history)
    order = _as_route(np.array(best.order), trip)
    found = _in_standard_direction(order, trip) if np.isfinite(trip.legs(order)).all() else None
    return Route(found, history, kicks=kicks, was_stopped=not goes_on)


def _held_karp(trip: Trip) -> np.ndarray | None:
    """shortest[S, j] is the shortest path from the start through exactly the set S, ending at j."""
    distances, n = trip.distances, len(trip.distances)
    shortest = np.full((1 << n, n), np.inf)
    shortest[1 << trip.start, trip.start] = 0
    sets = np.arange(1 << n)
    sizes = np.bitwise_count(sets)
    for size in range(2, n + 1):
        of_size = sets[sizes == size]
        for last in set(range(n)) - {trip.start}:
            holding = of_size[of_size >> last & 1 == 1]
            shortest[holding, last] = (shortest[holding ^ (1 << last)] + distances[:, last]).min(axis=1)
    totals = shortest[-1] + (distances[:, trip.start] if trip.closed else 0)
    order, left = [int(totals.argmin()) if trip.end is None else trip.end], (1 << n) - 1
    if np.isinf(totals[order[0]]):
        return None
    while len(order) < n:
        left ^= 1 << order[-1]
        order.append(int((shortest[left] + distances[:, order[-1]]).argmin()))
    return np.array(order[::-1])


def _as_round_trip(trip: Trip) -> np.ndarray:
    """Finite costs of a closed tour. An open route is closed through one more place, which its ends attract."""
    linked = np.isfinite(trip.distances)
    dearer_than_any_tour = len(linked) * (trip.distances[linked].max() or 1)
    costs = np.where(linked, trip.distances, dearer_than_any_tour)
    if trip.closed:
        return costs
    is_symmetric, reward = np.array_equal(costs, costs.T), -4 * (costs.max() or 1)
    costs = np.pad(costs, (0, 1))
    costs[-1, trip.start] = reward
    if trip.end is not None:
        costs[trip.end, -1] = reward
    return np.minimum(costs, costs.T) if is_symmetric else costs


def _as_route(ring: np.ndarray, trip: Trip) -> np.ndarray:
    ring = np.roll(ring, -int(np.argmax(ring == trip.start)))
    if trip.closed:
        return ring
    extra = len(trip.distances)
    between = ring[:0:-1] if ring[1] == extra else ring[1:]
    between = between[(between != extra) & (between != trip.end)]
    return np.r_[trip.start, between] if trip.end is None else np.r_[trip.start, between, trip.end]


def _in_standard_direction(order: np.ndarray, trip: Trip) -> np.ndarray:
    runs_both_ways = trip.closed and np.array_equal(trip.distances, trip.distances.T)
    return np.r_[order[0], order[:0:-1]] if runs_both_ways and order[1] > order[-1] else order


def _evolve(
    trip: Trip, costs: Costs, search: Search, random: np.random.Generator, watch: Watcher
) -> tuple[list[np.ndarray], History, bool]:
    """The last population with the shortest tour first, the history, and whether it ran to its end."""
    population: list[np.ndarray] = []
    lengths: list[float] = []
    history: History = []
    size, steps = len(costs.matrix), search.population * (search.generations + 1)
    goes_on = True
    for step in range(steps):
        member = step % search.population
        if step < search.population:
            tour = Tour(costs, _nearest_neighbor_tour(costs.matrix, random))
            tour.improve(range(size))
            population.append(np.array(tour.order))
            lengths.append(tour.length)
        else:
            mate = min(random.integers(search.population, size=2), key=lambda other: lengths[other])
            tour = _child(costs, population[member], population[mate], random)
            is_new = np.abs(np.subtract(lengths, tour.length)).min() > costs.tolerance
            if tour.length < lengths[member] and is_new:
                population[member], lengths[member] = np.array(tour.order), tour.length
        if member == search.population - 1:
            true_lengths = [float(trip.legs(_as_route(ring, trip)).sum()) for ring in population]
            history.append((min(true_lengths), float(np.mean(true_lengths))))
        if not (goes_on := watch(0.5 * step / steps, history)):
            break
    return [population[member] for member in np.argsort(lengths, kind="stable")], history, goes_on


def _nearest_neighbor_tour(matrix: np.ndarray, random: np.random.Generator) -> np.ndarray:
    order = [int(random.integers(len(matrix)))]
    visited = np.zeros(len(matrix))
    for _ in range(len(matrix) - 1):
        visited[order[-1]] = np.inf
        order.append(int((matrix[order[-1]] + visited).argmin()))
    return np.array(order)


def _child(costs: Costs, parent: np.ndarray, mate: np.ndarray, random: np.random.Generator) -> Tour:
    """Order crossover: a stretch of the mate, then the other places in the parent's order; then local search."""
    size = len(parent)
    stretch = np.roll(mate, -random.integers(size))[: random.integers(3, size // 2 + 1)]
    rest = np.roll(parent, -int(np.argmax(parent == stretch[-1])))
    rest = rest[~np.isin(rest, stretch, kind="table")]
    order = np.concatenate([stretch, rest])
    if costs.is_symmetric:
        order = min(order, np.concatenate([stretch[::-1], rest]), key=costs.length)
    following = np.empty(size, dtype=int)
    following[parent] = np.roll(parent, -1)
    after = np.roll(order, -1)
    is_new = (following[order] != after) & ((following[after] != order) | (not costs.is_symmetric))
    tour = Tour(costs, order)
    tour.improve([*order[is_new].tolist(), *after[is_new].tolist()])
    return tour
