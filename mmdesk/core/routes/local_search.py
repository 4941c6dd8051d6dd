"""Shortening a closed tour by exchanging two or three of its edges.

Plain lists, since each step reads a few single numbers, which NumPy does slowly.
"""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np

NEIGHBORS = 7


class Costs:
    """A distance matrix in the form that the search reads fastest."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix = matrix
        self.is_symmetric = bool(np.array_equal(matrix, matrix.T))
        self.tolerance = 1e-14 * len(matrix) * float(np.abs(matrix).max())
        self.leaving, self.nearest_leaving = _rows(matrix), _nearest(matrix)
        self.entering = self.leaving if self.is_symmetric else _rows(matrix.T)
        self.nearest_entering = self.nearest_leaving if self.is_symmetric else _nearest(matrix.T)

    def length(self, order: np.ndarray) -> float:
        return float(self.matrix[order, np.roll(order, -1)].sum())


class Tour:
    def __init__(self, costs: Costs, order: np.ndarray) -> None:
        self.costs = costs
        self.order: list[int] = order.tolist()
        self.position: list[int] = np.argsort(order).tolist()
        self.length = costs.length(order)
        self._reversal_costs: list[float] | None = None

    def improve(self, places: Iterable[int]) -> None:
        """Until no exchange helps around these places, or around any place that an exchange touched."""
        waiting = dict.fromkeys(places)
        while waiting:
            place, _ = waiting.popitem()
            touched = self._exchange(place, 1) or self._exchange(place, -1)
            if not touched and not self.costs.is_symmetric:
                touched = self._reverse_one_way(place)
            if touched:
                waiting.update(dict.fromkeys(touched))
                self._reversal_costs = None

    def try_double_bridge(self, start: int, lengths: Sequence[int]) -> None:
        """Puts three stretches in a row in the opposite order and improves that. A longer result is undone."""
        before = self.order.copy(), self.position.copy(), self.length
        n, leaving = len(self.order), self.costs.leaving
        first, second, third = lengths[0], lengths[0] + lengths[1], sum(lengths)
        window = [self.order[(start + offset) % n] for offset in range(third + 2)]
        a, b, c, d, e, f, g, h = (window[cut + side] for cut in (0, first, second, third) for side in (0, 1))
        self.length += leaving[a][f] + leaving[g][d] + leaving[e][b] + leaving[c][h]
        self.length -= leaving[a][b] + leaving[c][d] + leaving[e][f] + leaving[g][h]
        inner = window[1:-1]
        self._write(start + 1, inner[second:] + inner[first:second] + inner[:first])
        self._reversal_costs = None
        self.improve((a, b, c, d, e, f, g, h))
        if self.length > before[2] + self.costs.tolerance:
            self.order, self.position, self.length = before
            self._reversal_costs = None

    def _exchange(self, t1: int, step: int) -> tuple[int, ...]:
        """The first gain from dropping the edge t1-t2, in Lin and Kernighan's notation. Gives the places touched."""
        costs, order, position, n = self.costs, self.order, self.position, len(self.order)
        cost = costs.entering if step > 0 else costs.leaving
        nearest = costs.nearest_entering if step > 0 else costs.nearest_leaving
        t2 = order[(position[t1] + step) % n]
        for t3 in nearest[t2]:
            gain = cost[t2][t1] - cost[t2][t3]
            if gain <= costs.tolerance:
                break
            touched = self._with_reversal(t1, t2, t3, gain, step) if costs.is_symmetric else ()
            if touched := touched or self._with_swap(t1, t2, t3, gain, step):
                return touched
        return ()

    def _with_reversal(self, t1: int, t2: int, t3: int, gain: float, step: int) -> tuple[int, ...]:
        """2-opt, or two 2-opt moves that gain only together."""
        order, position, n = self.order, self.position, len(self.order)
        cost, tolerance = self.costs.leaving, self.costs.tolerance
        t4 = order[(position[t3] - step) % n]
        if t4 == t2:
            return ()
        gain += cost[t3][t4]
        if gain - cost[t4][t1] > tolerance:
            self._flip(t1, t2, t4)
            self.length -= gain - cost[t4][t1]
            return t1, t2, t3, t4
        origin = position[t2]
        reversed_span = (position[t4] - origin) * step % n
        for t5 in self.costs.nearest_leaving[t4]:
            so_far = gain - cost[t4][t5]
            if so_far <= tolerance:
                break
            is_inside = (position[t5] - origin) * step % n <= reversed_span
            t6 = order[(position[t5] + (step if is_inside else -step)) % n]
            total = so_far + cost[t5][t6] - cost[t6][t1]
            if total > tolerance and t5 != t3 and t5 != t1:
                self._flip(t1, t2, t4)
                self._flip(t1, t4, t6)
                self.length -= total
                return t1, t2, t3, t4, t5, t6
        return ()

    def _with_swap(self, t1: int, t2: int, t3: int, gain: float, step: int) -> tuple[int, ...]:
        """Two stretches change places and keep their direction, as in Or-opt, or else each turns where it is."""
        costs, order, position, n = self.costs, self.order, self.position, len(self.order)
        cost = costs.entering if step > 0 else costs.leaving
        t4 = order[(position[t3] + step) % n]
        gain += cost[t4][t3]
        origin = position[t2]
        span = (position[t3] - origin) * step % n
        for t5 in (costs.nearest_entering if step > 0 else costs.nearest_leaving)[t4]:
            so_far = gain - cost[t4][t5]
            if so_far <= costs.tolerance:
                break
            if (position[t5] - origin) * step % n >= span:
                continue
            t6 = order[(position[t5] + step) % n]
            if (total := so_far + cost[t6][t5] - cost[t6][t1]) > costs.tolerance:
                self._flip(t1, t2, t3)
                self._flip(t1, t3, t6)
                self._flip(t3, t5, t2)
                self._face(t3, t2, step)
            else:
                t6 = order[(position[t5] - step) % n]
                total = so_far + cost[t6][t5] - cost[t6][t1]
                if total <= costs.tolerance or t5 == t2 or not costs.is_symmetric:
                    continue
                self._flip(t1, t2, t6)
                self._flip(t2, t5, t3)
            self.length -= total
            return t1, t2, t3, t4, t5, t6
        return ()

    def _reverse_one_way(self, t1: int) -> tuple[int, ...]:
        """2-opt where distances depend on the direction, so the reversed stretch changes its own length."""
        order, position, n, cost = self.order, self.position, len(self.order), self.costs.leaving
        t2 = order[(position[t1] + 1) % n]
        for t4 in self.costs.nearest_leaving[t1]:
            if cost[t1][t4] >= cost[t1][t2]:
                break
            t3 = order[(position[t4] + 1) % n]
            gain = cost[t1][t2] + cost[t4][t3] - cost[t1][t4] - cost[t2][t3]
            if gain > 0 and (gain := gain - self._reversal_cost(position[t2], position[t4])) > self.costs.tolerance:
                self._flip(t1, t2, t4)
                self._face(t1, t4, 1)
                self.length -= gain
                return t1, t2, t3, t4
        return ()

    def _reversal_cost(self, first: int, last: int) -> float:
        if self._reversal_costs is None:
            ring, matrix = np.array([*self.order, self.order[0]]), self.costs.matrix
            self._reversal_costs = [0.0, *np.cumsum(matrix[ring[1:], ring[:-1]] - matrix[ring[:-1], ring[1:]]).tolist()]
        sums = self._reversal_costs
        return sums[last] - sums[first] + (sums[-1] if last < first else 0)

    def _flip(self, anchor: int, first: int, last: int) -> None:
        """Reverses the stretch from `first`, which is next to `anchor`, to `last`; or the rest, if that is shorter."""
        order, position, n = self.order, self.position, len(self.order)
        if order[position[first] - 1] != anchor:
            first, last = last, first
        start, count = position[first], (position[last] - position[first]) % n + 1
        if 2 * count > n:
            start, count = (position[last] + 1) % n, n - count
        stretch = order[start : start + count] + order[: max(0, start + count - n)]
        self._write(start, stretch[::-1])

    def _face(self, place: int, following: int, step: int) -> None:
        """A flip may leave the whole tour facing backward, which matters only for one-way distances."""
        if not self.costs.is_symmetric and self.order[(self.position[place] + step) % len(self.order)] != following:
            self._write(0, self.order[::-1])

    def _write(self, start: int, places: list[int]) -> None:
        order, position, n = self.order, self.position, len(self.order)
        for index, place in enumerate(places, start):
            if index >= n:
                index -= n
            order[index], position[place] = place, index


def _rows(matrix: np.ndarray) -> list[Sequence[float]]:
    return [array("d", row.tobytes()) for row in matrix]


def _nearest(matrix: np.ndarray) -> list[list[int]]:
    others = matrix + np.diag(np.full(len(matrix), np.inf))
    return np.argsort(others, axis=1, kind="stable")[:, :NEIGHBORS].tolist()
