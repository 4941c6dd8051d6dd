"""Shortest paths in a network."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph


class NegativeCycle(Exception):
    def __init__(self, nodes: list[int]) -> None:
        self.nodes = nodes


@dataclass(frozen=True)
class Network:
    """Each pair of nodes has at most one edge. A two-way edge is listed once."""

    size: int
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    directed: bool
    parallel: np.ndarray
    """Whether the edge stood for several of different weights."""

    @classmethod
    def of(cls, size: int, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray, directed: bool) -> Network:
        """Keeps the shortest of parallel edges."""
        if not directed:
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        pairs = sources * size + targets
        order = np.argsort(pairs)
        pairs, weights = pairs[order], weights[order]
        starts = np.flatnonzero(np.diff(pairs, prepend=-1))
        shortest, longest = np.minimum.reduceat(weights, starts), np.maximum.reduceat(weights, starts)
        sources, targets = np.divmod(pairs[starts], size)
        return cls(size, sources, targets, shortest, directed, longest > shortest)

    def matrix(self, weights: np.ndarray | None = None) -> sparse.csr_array:
        """An explicit zero in it is an edge."""
        ends = self.sources.astype(np.int32), self.targets.astype(np.int32)
        return sparse.csr_array((self.weights if weights is None else weights, ends), shape=(self.size, self.size))


@dataclass(frozen=True)
class Paths:
    """A row for each start."""

    distances: np.ndarray
    previous: np.ndarray

    def to(self, node: int, row: int = 0) -> list[int] | None:
        if np.isinf(self.distances[row, node]):
            return None
        path = [node]
        while (node := int(self.previous[row, node])) >= 0:
            path.append(node)
        return path[::-1]


def shortest_paths(network: Network, start: int | None = None) -> Paths:
    """Dijkstra's algorithm, from one node or from all. Negative weights are first removed as Johnson showed."""
    heights = _potentials(network) if (network.weights < 0).any() else np.zeros(network.size)
    weights = np.maximum(network.weights + heights[network.sources] - heights[network.targets], 0)
    starts = np.arange(network.size) if start is None else np.array([start])
    distances, previous = csgraph.dijkstra(network.matrix(weights), network.directed, starts, return_predecessors=True)
    distances += heights - heights[starts, None]
    return Paths(distances, previous)


def _potentials(network: Network) -> np.ndarray:
    """Bellman-Ford from an imagined node that reaches all others for nothing. Unlike SciPy's, it names a cycle."""
    sources, targets, weights = network.sources, network.targets, network.weights
    if not network.directed:
        edge = int(np.argmin(weights))
        raise NegativeCycle([int(sources[edge]), int(targets[edge])])
    heights, previous = np.zeros(network.size), np.full(network.size + 1, network.size)
    rounds = 0
    while True:
        offers = heights[sources] + weights
        # Rounding must not make a cycle of 0.3, -0.1 and -0.2 negative.
        better = np.flatnonzero(offers < heights[targets] - 1e-12 * (np.abs(offers) + np.abs(weights)))
        if not len(better):
            return heights
        np.minimum.at(heights, targets[better], offers[better])
        best = better[offers[better] == heights[targets[better]]]
        previous[targets[best]] = sources[best]
        rounds += 1
        if rounds.bit_count() == 1 and (cycle := _cycle_in(previous)):
            raise NegativeCycle(cycle)


def _cycle_in(previous: np.ndarray) -> list[int]:
    """The last entry is the root, which points at itself. Whatever never leads there leads into a cycle."""
    far = previous
    for _ in range(len(previous).bit_length()):
        far = far[far]
    cycle = [int(far.min())]
    if cycle[0] == len(previous) - 1:
        return []
    while (node := int(previous[cycle[-1]])) != cycle[0]:
        cycle.append(node)
    return [cycle[0], *cycle[:0:-1]]
