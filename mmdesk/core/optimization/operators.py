"""The textbook operators of genetic algorithms. Parents and children are columns."""

import numpy as np

from mmdesk.core.optimization.problem import Population
from mmdesk.core.optimization.space import Space

SBX_INDEX = 15
MUTATION_INDEX = 20
GAUSSIAN_SHARE = 0.1
BITS_PER_REAL = 20


def tournament(order: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The better of two members drawn at random, `count` times. `order` lists the members, best first."""
    return order[rng.integers(len(order), size=(2, count)).min(axis=0)]


def roulette(population: Population, count: int, rng: np.random.Generator) -> np.ndarray:
    """Weights are distances from the worst, so that neither the sign nor an offset of the objective matters."""
    is_feasible = population.violations == 0
    worst_feasible = population.costs[is_feasible].max() if is_feasible.any() else 0
    costs = np.where(is_feasible, population.costs, worst_feasible + population.violations)
    is_defined = np.isfinite(costs)
    if not is_defined.any():
        return rng.integers(len(costs), size=count)
    halves = costs[is_defined] / 2
    spread = np.ptp(halves)
    weights = np.zeros(len(costs))
    weights[is_defined] = (halves.max() - halves) / spread + 0.01 if spread else 1
    return rng.choice(len(costs), count, p=weights / weights.sum())


def exchange(
    kind: str, mothers: np.ndarray, fathers: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Crossover at a `single_point`, at `two_point`s, or gene by gene (`uniform`)."""
    length, count = mothers.shape
    places = np.arange(length)[:, None]
    if kind == "uniform":
        is_swapped = rng.random((length, count)) < 0.5
    else:
        cut = rng.integers(1, max(2, length), count)
        is_swapped = places >= cut
        if kind == "two_point" and length > 2:
            other = rng.integers(1, length - 1, count)
            is_swapped ^= places >= other + (other >= cut)
    return np.where(is_swapped, fathers, mothers), np.where(is_swapped, mothers, fathers)


def arithmetic(mothers: np.ndarray, fathers: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    shift = rng.random(mothers.shape[1]) * (fathers - mothers)
    return mothers + shift, fathers - shift


def simulated_binary(
    space: Space, mothers: np.ndarray, fathers: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """SBX in its bounded form (Deb and Agrawal, 1995), on each gene with probability 0.5."""
    crossed = np.nonzero((rng.random(mothers.shape) < 0.5) & (np.abs(mothers - fathers) > 1e-14 * space.span))
    lesser, greater = np.minimum(mothers[crossed], fathers[crossed]), np.maximum(mothers[crossed], fathers[crossed])
    gap = greater - lesser
    draws, coins = rng.random((2, len(gap)))
    room = np.stack([lesser - space.low[crossed[0], 0], space.high[crossed[0], 0] - greater])
    mass = draws * (2 - (1 + 2 * room / gap) ** -(SBX_INDEX + 1.0))
    spread = np.where(mass <= 1, mass, 1 / (2 - mass)) ** (1 / (SBX_INDEX + 1))
    below, above = lesser + gap * (1 - spread[0]) / 2, greater - gap * (1 - spread[1]) / 2
    daughters, sons = mothers.copy(), fathers.copy()
    daughters[crossed], sons[crossed] = np.where(coins < 0.5, (below, above), (above, below))
    return daughters, sons


def offspring(
    parents: tuple[np.ndarray, np.ndarray],
    crossed: tuple[np.ndarray, np.ndarray],
    rate: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Each pair of parents gives its `crossed` children with probability `rate`, and otherwise copies of itself."""
    mates = rng.random(parents[0].shape[1]) < rate
    return np.hstack([np.where(mates, children, copies) for children, copies in zip(crossed, parents, strict=True)])


def mutate(kind: str, space: Space, points: np.ndarray, rate: float, rng: np.random.Generator) -> None:
    """`polynomial` or `gaussian` mutation of each gene with probability `rate`, in place."""
    genes, members = np.nonzero((rng.random(points.shape) < rate) & (space.span > 0))
    values, span = points[genes, members], space.span[genes, 0]
    if kind == "gaussian":
        shares = GAUSSIAN_SHARE * rng.standard_normal(len(genes))
    else:
        draws = rng.random(len(genes))
        goes_down = draws < 0.5
        place = np.clip((values - space.low[genes, 0]) / span, 0, 1)
        weight, far_side = 2 * np.minimum(draws, 1 - draws), np.where(goes_down, 1 - place, place)
        size = 1 - (weight + (1 - weight) * far_side ** (MUTATION_INDEX + 1)) ** (1 / (MUTATION_INDEX + 1))
        shares = np.where(goes_down, -size, size)
    points[genes, members] = space.moved(values, shares * span, genes)


class GrayCode:
    """Each variable as a run of bits, the highest first."""

    def __init__(self, space: Space) -> None:
        problem = space.problem
        self._low, self._is_integer = problem.low[:, None], problem.is_integer[:, None]
        self._widths = (problem.high - problem.low + problem.is_integer)[:, None]
        needed = np.ceil(np.log2(np.maximum(self._widths[:, 0], 2)))
        counts = np.where(problem.is_integer, np.minimum(needed, 52), BITS_PER_REAL).astype(int)
        self.length = int(counts.sum())
        self._starts = np.cumsum(counts) - counts
        self._owners = np.repeat(np.arange(space.size), counts)
        self._shifts = (np.cumsum(counts)[self._owners] - 1 - np.arange(self.length))[:, None]
        self._levels = 2.0 ** counts[:, None] - ~self._is_integer

    def decode(self, bits: np.ndarray) -> np.ndarray:
        numbers = np.add.reduceat(bits.astype(np.int64) << self._shifts, self._starts, axis=0)
        for shift in (1, 2, 4, 8, 16, 32):
            numbers ^= numbers >> shift
        offsets = numbers * self._widths / self._levels
        return self._low + np.where(self._is_integer, np.floor(offsets), offsets)

    def encode(self, points: np.ndarray) -> np.ndarray:
        scaled = (points - self._low) * self._levels / np.where(self._widths > 0, self._widths, 1)
        numbers = np.where(self._is_integer, np.ceil(scaled), np.rint(scaled)).astype(np.int64)
        return ((numbers ^ (numbers >> 1))[self._owners] >> self._shifts & 1).astype(bool)
