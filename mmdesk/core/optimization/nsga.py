"""NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002), and the front that it leaves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mmdesk.core.optimization import operators
from mmdesk.core.optimization.local import KeepGoing
from mmdesk.core.optimization.pareto import crowding_distances, dominance, hypervolume, nondominated, scaled_by, spans
from mmdesk.core.optimization.polish import polish
from mmdesk.core.optimization.problem import Population, Problem, joined
from mmdesk.core.optimization.space import Space

CROSSOVER_RATE = 0.9
LEAST_TRADE = 1e-4
_CHECKPOINTS = {2: 300, 3: 100, 4: 30}
"""By the number of objectives, with which a hypervolume grows dearer."""

Checkpoints = dict[int, np.ndarray]
"""The feasible costs after each generation, or in a long run after some."""
FrontWatcher = Callable[[float, Checkpoints], bool]


@dataclass(frozen=True)
class Front:
    members: Population
    """Feasible, nondominated and distinct, by rising first objective. Empty if no point was feasible."""
    closest: Population
    """The member of the last population with the least violation."""
    checkpoints: Checkpoints

    @property
    def ideal(self) -> np.ndarray:
        return self.members.costs.min(axis=1)

    @property
    def nadir(self) -> np.ndarray:
        return self.members.costs.max(axis=1)

    def scaled(self, costs: np.ndarray) -> np.ndarray:
        """0 at the ideal and 1 at the nadir."""
        return scaled_by(self.members.costs, costs)

    def compromise(self, weights: np.ndarray) -> int:
        return int((weights @ self.scaled(self.members.costs) ** 2).argmin())

    def hypervolume(self) -> float:
        return hypervolume(self.scaled(self.members.costs))


@np.errstate(all="ignore")
def nsga2(problem: Problem, size: int, generations: int, seed: int, watch: FrontWatcher) -> Front:
    space, rng = Space(problem), np.random.default_rng(seed)
    population, ranks, crowding = _survivors(space, space.score(space.random(size, rng)), size)
    checkpoints = {0: _feasible(population).costs}
    every = max(1, generations // _CHECKPOINTS[len(problem.signs)])
    going = True
    for generation in range(1, generations + 1):
        parents = _tournaments(population, ranks, crowding, size + size % 2, rng)
        mothers, fathers = population.points[:, parents[::2]], population.points[:, parents[1::2]]
        crossed = operators.simulated_binary(space, mothers, fathers, rng)
        offspring = operators.offspring((mothers, fathers), crossed, CROSSOVER_RATE, rng)[:, :size]
        operators.mutate("polynomial", space, offspring, min(0.5, 1 / space.size), rng)
        population, ranks, crowding = _survivors(space, joined(population, space.score(offspring)), size)
        going = watch(generation / generations, checkpoints)
        if generation % every == 0 or generation == generations or not going:
            checkpoints[generation] = _feasible(population).costs
        if not going:
            break
    if going:
        population = joined(*_polished_ends(problem, population, lambda: watch(1, checkpoints)), population)
    closest = population.take(population.violations.argsort()[:1])
    return Front(_front_of(problem, _feasible(population)), closest, checkpoints)


def _survivors(space: Space, everyone: Population, size: int) -> tuple[Population, np.ndarray, np.ndarray]:
    """The best distinct members, with their nondominated ranks and crowding distances."""
    is_new = ~space.is_repeat(everyone.points)
    ranks, crowding = np.full(len(everyone), len(everyone)), np.zeros(len(everyone))
    feasible = np.flatnonzero(is_new & (everyone.violations == 0))
    dominates = dominance(everyone.costs[:, feasible])
    superiors = dominates.sum(axis=0)
    rank = placed = 0
    while placed < min(size, len(feasible)):
        layer = np.flatnonzero(superiors == 0)
        members = feasible[layer]
        ranks[members], crowding[members] = rank, crowding_distances(everyone.costs[:, members])
        rank, placed = rank + 1, placed + len(layer)
        if placed < size:
            superiors -= dominates[layer].sum(axis=0)
            superiors[layer] = -1
    order = np.lexsort((-crowding, ranks, everyone.violations))
    kept = order[is_new[order]][:size]
    return everyone.take(kept), ranks[kept], crowding[kept]


def _tournaments(
    population: Population, ranks: np.ndarray, crowding: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    order = np.lexsort((rng.random(len(ranks)), -crowding, ranks, population.violations))
    return operators.tournament(order, count, rng)


def _polished_ends(problem: Problem, population: Population, keep_going: KeepGoing) -> list[Population]:
    feasible = _feasible(population)
    leaders = feasible.take(nondominated(feasible.costs)) if len(feasible) else population
    ranges = spans(leaders.costs) if len(feasible) else np.ones(len(problem.signs))
    ends = []
    for weights in _favoring_each(len(ranges)) / ranges:
        blended = problem.weighted(weights)
        ends.append(problem.score(polish(blended, blended.score(leaders.points).best(), keep_going).points))
    return ends


def _front_of(problem: Problem, feasible: Population) -> Population:
    if not len(feasible):
        return feasible
    front = feasible.take(nondominated(feasible.costs))
    scaled = scaled_by(front.costs, front.costs)
    front = front.take(nondominated(_favoring_each(len(scaled)) @ scaled))
    # What differs only by rounding is one point, or an agreement of the objectives would look like a trade-off.
    blur = 1e-7 * problem.natural_scales(front.point)[:, None]
    kept: list[int] = []
    for member in range(len(front)):
        costs, point = front.costs[:, [member]], front.points[:, [member]]
        same_costs = (np.abs(front.costs[:, kept] - costs) <= 1e-10 * np.abs(costs)).all(axis=0)
        if not (same_costs | (np.abs(front.points[:, kept] - point) <= blur).all(axis=0)).any():
            kept.append(member)
    front = front.take(kept)
    return front.take(np.lexsort((front.costs * problem.signs[:, None])[::-1]))


def _favoring_each(count: int) -> np.ndarray:
    return np.where(np.eye(count), 1, LEAST_TRADE)


def _feasible(population: Population) -> Population:
    return population.take(np.flatnonzero(population.violations == 0))
