"""DBSCAN (Ester et al., 1996), in memory that grows with the rows and not with their neighborhoods."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from mmdesk.core.clustering.partition import NOISE, number_by_appearance
from mmdesk.core.learning.threads import thread_count
from mmdesk.engine.progress import SILENT, Progress

_LINKED = 10
_CHUNK_ROWS = 5_000


@dataclass(frozen=True)
class Neighborhoods:
    k_distances: np.ndarray
    """To each row's `min_points`-th nearest, itself being the first."""
    nearest: np.ndarray
    nearest_distances: np.ndarray

    def automatic_eps(self) -> float:
        """A quarter above the knee of the sorted k-distances."""
        curve = np.sort(self.k_distances)
        below_chord = np.linspace(curve[0], curve[-1], len(curve)) - curve
        return 1.25 * float(curve[below_chord.argmax()])


@dataclass(frozen=True)
class DenseClusters:
    labels: np.ndarray
    is_core: np.ndarray


def neighborhoods(x: np.ndarray, min_points: int, progress: Progress = SILENT) -> Neighborhoods:
    tree, places = KDTree(x, leafsize=32), [*range(1, min(_LINKED, min_points) + 1), min_points]
    chunks = np.split(x, range(_CHUNK_ROWS, len(x), _CHUNK_ROWS))
    found = [tree.query(chunk, places, workers=thread_count(len(x))) for chunk in progress.each(chunks)]
    distances, rows = (np.vstack(part) for part in zip(*found, strict=True))
    return Neighborhoods(distances[:, -1], rows, distances)


def dbscan(x: np.ndarray, around: Neighborhoods, eps: float) -> DenseClusters:
    reach = eps * (1 + 1e-9)
    is_core = around.k_distances <= reach
    labels = np.full(len(x), NOISE)
    if not is_core.any():
        return DenseClusters(labels, is_core)
    rows, places = np.nonzero(is_core[:, None] & is_core[around.nearest] & (around.nearest_distances <= reach))
    # In sorted order, even a border row halfway between two cores does not depend on the order of the table.
    cores = np.flatnonzero(is_core)[np.lexsort(x[is_core].T)]
    labels[cores] = _join_touching(x[cores], _components(len(x), rows, around.nearest[rows, places])[cores], reach)
    others = np.flatnonzero(~is_core)
    borders, nearest = _nearest_within(x[others], x[cores], reach)
    labels[others[borders]] = labels[cores[nearest]]
    labels[labels != NOISE] = number_by_appearance(labels[labels != NOISE])
    return DenseClusters(labels, is_core)


def _join_touching(points: np.ndarray, pieces: np.ndarray, reach: float) -> np.ndarray:
    """Two pieces differ in some bit of their numbers, so a search across each bit finds whether any still touch."""
    pieces = np.unique(pieces, return_inverse=True)[1]
    while count := int(pieces.max()):
        links = []
        for bit in range(count.bit_length()):
            has_bit = (pieces >> bit & 1).astype(bool)
            fewer, more = sorted((np.flatnonzero(has_bit), np.flatnonzero(~has_bit)), key=len)
            near, nearest = _nearest_within(points[fewer], points[more], reach)
            links.append((pieces[fewer[near]], pieces[more[nearest]]))
        sources, targets = (np.concatenate(ends) for ends in zip(*links, strict=True))
        if not len(sources):
            break
        pieces = _components(count + 1, sources, targets)[pieces]
    return pieces


def _nearest_within(queries: np.ndarray, points: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """The queries that have a point within reach, and that point."""
    tree = KDTree(points, leafsize=32)
    distances, nearest = tree.query(queries, distance_upper_bound=reach, workers=thread_count(len(queries)))
    found = np.flatnonzero(np.isfinite(distances))
    return found, nearest[found]


def _components(count: int, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    graph = coo_array((np.ones(len(sources)), (sources, targets)), shape=(count, count))
    return connected_components(graph, directed=False)[1]
