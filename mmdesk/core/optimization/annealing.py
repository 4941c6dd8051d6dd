"""Simulated annealing, with many chains side by side."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mmdesk.core.optimization.problem import Population
from mmdesk.core.optimization.search import Generation
from mmdesk.core.optimization.space import Space

TEMPERATURE_SAMPLES = 200
RESTART_EVERY = 50
_STEP_DECADES = 2.5


@dataclass(frozen=True)
class Annealing:
    size: int
    steps: int
    initial_temperature: float | None
    final_ratio: float

    @property
    def cooling_factor(self) -> float:
        return float(self.final_ratio ** (1 / max(1, self.steps - 1)))

    def evolve(self, space: Space, start: Population, rng: np.random.Generator) -> Iterator[Generation]:
        """Its figures are the temperature and the share of moves taken."""
        chains, first_temperature = start, self.initial_temperature or _typical_difference(space, rng)
        for step in range(self.steps):
            temperature = first_temperature * self.cooling_factor**step
            trials = space.score(self._moved(space, chains.points, rng))
            # Metropolis: a worsening w is taken with probability exp(-w/T).
            is_tolerable = trials.costs <= chains.costs + temperature * rng.standard_exponential(self.size)
            is_tied = trials.violations == chains.violations
            is_taken = np.where(is_tied, is_tolerable, trials.violations < chains.violations)
            chains = chains.replaced(is_taken, trials)
            if (step + 1) % RESTART_EVERY == 0 and (quarter := self.size // 4):
                order, sources = chains.order(), np.arange(self.size)
                sources[order[-quarter:]] = order[:quarter]
                chains = chains.take(sources)
            yield Generation(chains, (temperature, np.count_nonzero(is_taken) / self.size))

    def _moved(self, space: Space, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        genes, members = rng.integers(space.size, size=self.size), np.arange(self.size)
        if space.size > 1:
            twice = np.flatnonzero(rng.random(self.size) < 0.5)
            others = (genes[twice] + rng.integers(1, space.size, size=len(twice))) % space.size
            genes, members = np.concatenate([genes, others]), np.concatenate([members, twice])
        stds = space.span[genes, 0] * 10 ** (-_STEP_DECADES * rng.random(len(genes)))
        moved = points.copy()
        moved[genes, members] = space.moved(points[genes, members], stds * rng.standard_normal(len(genes)), genes)
        return moved


def _typical_difference(space: Space, rng: np.random.Generator) -> float:
    costs = space.score(space.random(TEMPERATURE_SAMPLES, rng)).costs
    differences = np.abs(np.diff(costs[np.isfinite(costs)] / 2)) * 2
    if not differences.any():
        return 1.0
    return float(np.median(differences) or np.median(differences[differences > 0]))
