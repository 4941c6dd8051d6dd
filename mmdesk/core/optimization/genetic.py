"""The genetic algorithm: as in the textbook, and in an adaptive form."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mmdesk.core.optimization import operators
from mmdesk.core.optimization.problem import Population, joined
from mmdesk.core.optimization.search import Generation
from mmdesk.core.optimization.space import Space

LEAST_SHARE = 0.5
GREATEST_SHARE = 0.8
STEP_DECADES = 3
RESET_RATE = 0.25
LEADER_SHARE = 0.2
NEIGHBORS = 6
_MEMORY = 0.9


def penalized(population: Population, factor: float | None) -> Population:
    """What selection sees: with a factor, every defined point is feasible at a higher cost."""
    if factor is None:
        return population
    with np.errstate(over="ignore"):
        costs = population.costs + factor * population.violations
    return Population(population.points, costs, np.where(np.isfinite(costs), 0, np.inf))


@dataclass(frozen=True)
class ClassicGenetic:
    size: int
    steps: int
    penalty_factor: float | None
    is_binary: bool
    selection: str
    crossover: str
    crossover_rate: float
    mutation: str
    mutation_rate: float | None
    elite: int

    def gene_count(self, space: Space) -> int:
        return operators.GrayCode(space).length if self.is_binary else space.size

    def evolve(self, space: Space, start: Population, rng: np.random.Generator) -> Iterator[Generation]:
        code = operators.GrayCode(space) if self.is_binary else None
        rate = 1 / self.gene_count(space) if self.mutation_rate is None else self.mutation_rate
        population, chromosomes = start, code.encode(start.points) if code else start.points
        wanted = self.size - self.elite
        for _ in range(self.steps):
            ranked = penalized(population, self.penalty_factor)
            order, count = ranked.order(), wanted + wanted % 2
            if self.selection == "roulette":
                parents = operators.roulette(ranked, count, rng)
            else:
                parents = operators.tournament(order, count, rng)
            offspring = self._cross(space, chromosomes[:, parents[::2]], chromosomes[:, parents[1::2]], rng)[:, :wanted]
            if code:
                offspring ^= rng.random(offspring.shape) < rate
            else:
                operators.mutate(self.mutation, space, offspring, rate, rng)
            children = space.score(code.decode(offspring) if code else offspring)
            elite = order[: self.elite]
            population = joined(population.take(elite), children)
            chromosomes = np.hstack([chromosomes[:, elite], offspring]) if code else population.points
            yield Generation(population)

    def _cross(self, space: Space, mothers: np.ndarray, fathers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.crossover == "sbx":
            crossed = operators.simulated_binary(space, mothers, fathers, rng)
        elif self.crossover == "arithmetic":
            crossed = operators.arithmetic(mothers, fathers, rng)
        else:
            crossed = operators.exchange(self.crossover, mothers, fathers, rng)
        return operators.offspring((mothers, fathers), crossed, self.crossover_rate, rng)


@dataclass(frozen=True)
class AdaptiveGenetic:
    """Two ways of breeding compete for the children of each generation.

    Uniform crossover with a mutation of any size solves what can be solved one variable at a time, and still
    explores when the population has collapsed. Differential crossover follows valleys and the edges of constraints.
    """

    size: int = 100
    steps: int = 300
    penalty_factor: float | None = None
    keeps_niches: bool = False

    def evolve(self, space: Space, start: Population, rng: np.random.Generator) -> Iterator[Generation]:
        population = start.take(penalized(start, self.penalty_factor).order())
        success, share = np.array([0.5, 0.5]), 0.5
        for _ in range(self.steps):
            split = min(max(1, round(share * self.size)), self.size - 1)
            mates = self._neighbors(space, population, rng) if self.keeps_niches else self._mates(rng)
            offspring = [
                _mixed_and_mutated(space, population.points, mates[:, :split], rng),
                _differential(space, population.points, mates[:, split:], rng),
            ]
            children = space.score(np.concatenate(offspring, axis=1))
            everyone = joined(population, children)
            ranked = penalized(everyone, self.penalty_factor)
            kept = self._crowd(space, ranked) if self.keeps_niches else self._truncate(space, ranked)
            population = everyone.take(kept)

            born = kept[kept >= self.size] - self.size
            mixed = np.count_nonzero(born < split)
            rates = np.array([mixed / split, (len(born) - mixed) / (self.size - split)])
            success = _MEMORY * success + (1 - _MEMORY) * rates + 1e-9
            share = min(max(success[0] / success.sum(), LEAST_SHARE), GREATEST_SHARE)
            # A penalty may rank the best feasible child out of the population.
            seen = population if self.penalty_factor is None else joined(population, children.best())
            yield Generation(seen, (share,))

    def _mates(self, rng: np.random.Generator) -> np.ndarray:
        """For each child: two parents, a leader, and two members whose difference is a step."""
        draws = rng.random((7, self.size))
        draws[:2] = np.minimum(draws[:2], draws[5:])
        draws[2] *= LEADER_SHARE
        return (draws[:5] * self.size).astype(np.intp)

    def _neighbors(self, space: Space, population: Population, rng: np.random.Generator) -> np.ndarray:
        count = min(NEIGHBORS, self.size)
        nearest = np.argpartition(_distances(space, population.points, population.points), count - 1)[:, :count]
        parents = rng.permutation(self.size)
        mates = nearest[parents, rng.integers(count, size=(5, self.size))]
        mates[0] = mates[2] = parents
        return mates

    def _truncate(self, space: Space, everyone: Population) -> np.ndarray:
        return np.lexsort((everyone.costs, everyone.violations, space.is_repeat(everyone.points)))[: self.size]

    def _crowd(self, space: Space, everyone: Population) -> np.ndarray:
        """A child competes only for the place of the member nearest to it."""
        rivals = _distances(space, everyone.points[:, self.size :], everyone.points[:, : self.size]).argmin(axis=1)
        order = everyone.order()
        places = np.concatenate([np.arange(self.size), rivals])[order]
        return order[np.sort(np.unique(places, return_index=True)[1])]


def _mixed_and_mutated(space: Space, points: np.ndarray, mates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    count = mates.shape[1]
    children = np.where(rng.random((space.size, count)) < 0.5, points.take(mates[0], 1), points.take(mates[1], 1))
    place, decade, reset, fresh = rng.random((4, count))
    genes, members = (place * space.size).astype(np.intp), np.arange(count)
    values, span = children[genes, members], space.span[genes, 0]
    nudges = span * 10 ** (-STEP_DECADES * decade) * rng.standard_normal(count)
    steps = np.where(reset < RESET_RATE, space.low[genes, 0] + span * fresh - values, nudges)
    children[genes, members] = space.moved(values, steps, genes)
    return children


def _differential(space: Space, points: np.ndarray, mates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    parents, _, leaders, heads, tails = points.take(mates, 1).swapaxes(0, 1)
    factors = 0.5 + 0.5 * rng.random(mates.shape[1])
    children = parents + factors * (leaders - parents + heads - tails)
    inside = np.minimum(np.maximum(children, space.low), space.high)
    return np.where(children == inside, children, (inside + parents) / 2)


def _distances(space: Space, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Squared, in shares of each range, less a constant for each row."""
    units = np.where(space.span > 0, space.span, 1)
    first, second = (first - space.low) / units, (second - space.low) / units
    return (second**2).sum(axis=0) - 2 * first.T @ second
