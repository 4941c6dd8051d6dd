"""What the population methods share: independent runs, their histories, and polishing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from mmdesk.core.optimization.polish import group_optima, polish
from mmdesk.core.optimization.problem import Population, Problem, joined
from mmdesk.core.optimization.space import Space

NICHE_SHARE = 0.05

Watcher = Callable[[float, Sequence[Sequence[float]]], bool]
"""Is told the share done and each run's history so far. Answers whether to go on."""


@dataclass(frozen=True)
class Generation:
    population: Population
    figures: tuple[float, ...] = ()
    """The algorithm's own state, such as a temperature."""


class Algorithm(Protocol):
    @property
    def size(self) -> int: ...

    @property
    def steps(self) -> int: ...

    def evolve(self, space: Space, start: Population, rng: np.random.Generator) -> Iterator[Generation]:
        """The population after each step. A point better than all before it must appear in it."""


@dataclass
class Run:
    best: Population
    last: Population
    history: list[float] = field(default_factory=list)
    """The least feasible cost so far, at the start and after each step; NaN before there is one."""
    means: list[float] = field(default_factory=list)
    """The mean cost of the feasible members."""
    figures: list[tuple[float, ...]] = field(default_factory=list)

    def record(self, population: Population) -> None:
        self.last = population
        costs = population.costs[population.violations == 0]
        if not self.best.is_feasible or (len(costs) and costs.min() < self.best.cost):
            self.best = joined(self.best, population.best()).best()
        self.history.append(self.best.cost if self.best.is_feasible else np.nan)
        self.means.append(float((costs / len(costs)).sum()) if len(costs) else np.nan)


@dataclass(frozen=True)
class Search:
    runs: list[Run]
    results: Population
    """The best point of each run, polished."""
    optima: Population
    """Distinct and feasible, best first."""
    was_stopped: bool

    @property
    def best(self) -> Population:
        return self.results.best()

    @property
    def best_run(self) -> Run:
        """Of runs that end equally well, the one that needed the least polishing."""
        is_as_good = self.results.costs <= self.best.cost + 1e-9 * max(1e-3, abs(self.best.cost))
        reached = np.flatnonzero(is_as_good & (self.results.violations == self.best.violations[0]))
        return self.runs[reached[joined(*(self.runs[each].best for each in reached)).order()[0]]]

    @property
    def agreeing_runs(self) -> int:
        margin = max(1e-3 * abs(self.best.cost), 1e-6)
        return int(np.count_nonzero((self.results.violations == 0) & (self.results.costs <= self.best.cost + margin)))


@dataclass(frozen=True)
class SearchPlan:
    runs: int = 1
    polish: bool = True
    seed: int = 0
    optima: int = 1


@np.errstate(all="ignore")
def run_search(
    problem: Problem, algorithm: Algorithm, plan: SearchPlan, watch: Watcher, earlier: Search | None = None
) -> Search:
    """With the search of an `earlier` stage, half of each run starts from where that ended."""
    space = Space(problem)
    runs: list[Run] = []
    candidates: list[Population] = []
    going = True

    def keep_going() -> bool:
        nonlocal going
        done = (len(runs) - 1 + len(runs[-1].history) / (algorithm.steps + 1)) / plan.runs
        going = going and watch(done, [run.history for run in runs])
        return going

    for number, rng in enumerate(np.random.default_rng(plan.seed).spawn(plan.runs)):
        positions = space.random(algorithm.size, rng)
        if earlier:
            last = earlier.runs[number].last
            positions[:, : algorithm.size // 2] = last.points[:, last.order()[: algorithm.size // 2]]
        start = space.score(positions)
        run = Run(start.best(), start)
        runs.append(run)
        run.record(start)
        for generation in algorithm.evolve(space, start, rng):
            run.record(generation.population)
            run.figures.append(generation.figures)
            if not keep_going():
                break
        leaders = _niche_leaders(problem, run, plan.optima)
        if plan.polish and going:
            leaders = [polish(problem, leader, keep_going) for leader in leaders]
        candidates.append(joined(*leaders))
        if not going:
            break
    everything = joined(*candidates)
    distinct = [group[0] for group in group_optima(problem, everything)[: plan.optima]]
    results = joined(*(found.best() for found in candidates))
    return Search(runs, results, everything.take(np.array(distinct, dtype=int)), was_stopped=not going)


def _niche_leaders(problem: Problem, run: Run, optima: int) -> list[Population]:
    if optima == 1 or not run.best.is_feasible:
        return [run.best]
    members = joined(run.best, run.last)
    # Some leaders stand on the slopes of another's peak, so more are taken than are wanted.
    return [members.take(group[:1]) for group in group_optima(problem, members, NICHE_SHARE)[: 2 * optima + 4]]
