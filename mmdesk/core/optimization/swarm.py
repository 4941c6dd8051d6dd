"""Particle swarm optimization."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mmdesk.core.optimization.problem import Population
from mmdesk.core.optimization.search import Generation
from mmdesk.core.optimization.space import Space

JUMPING_SHARE = 0.1


@dataclass(frozen=True)
class Swarm:
    size: int
    steps: int
    inertia_start: float
    inertia_end: float
    cognitive: float
    social: float

    def evolve(self, space: Space, start: Population, rng: np.random.Generator) -> Iterator[Generation]:
        positions, velocities, own_best = start.points, np.zeros(start.points.shape), start
        fastest = space.span / 2
        for step, inertia in enumerate(np.linspace(self.inertia_start, self.inertia_end, self.steps)):
            leaders = own_best.points[:, self._leaders(own_best, in_ring=step < self.steps / 2)]
            own_pull, social_pull = rng.random((2, *positions.shape))
            velocities = (
                inertia * velocities
                + self.cognitive * own_pull * (own_best.points - positions)
                + self.social * social_pull * (leaders - positions)
            ).clip(-fastest, fastest)
            wanted = positions + velocities
            positions = wanted.clip(space.low, space.high)
            velocities[positions != wanted] = 0
            self._jump(space, positions, leaders, rng)
            swarm = space.score(positions)
            positions = np.where(space.problem.is_integer[:, None], positions, swarm.points)
            own_best = own_best.replaced(swarm.beats(own_best), swarm)
            yield Generation(swarm)

    def _leaders(self, own_best: Population, *, in_ring: bool) -> np.ndarray:
        order = own_best.order()
        if not in_ring:
            return np.full(self.size, order[0])
        ranks = order.argsort()
        ring = np.concatenate([ranks[-1:], ranks, ranks[:1]])
        return order[np.minimum(np.minimum(ring[:-2], ring[2:]), ranks)]

    def _jump(self, space: Space, positions: np.ndarray, leaders: np.ndarray, rng: np.random.Generator) -> None:
        jumpers = rng.permutation(self.size)[: max(1, round(JUMPING_SHARE * self.size))]
        genes = rng.integers(space.size, size=len(jumpers))
        values = leaders[genes, jumpers]
        drawn = space.low[genes, 0] + space.span[genes, 0] * rng.random(len(jumpers))
        positions[:, jumpers] = leaders[:, jumpers]
        positions[genes, jumpers] = space.moved(values, drawn - values, genes)
