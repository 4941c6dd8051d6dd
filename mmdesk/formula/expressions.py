"""Formulas after expansion. One expression stands for all the members of a family, or all the terms of a sum.

Its value has a row for each member and a column for each point, so one NumPy call serves a whole population.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mmdesk.formula.functions import Operation
from mmdesk.formula.source import Span

_ONE_POINT = np.empty((0, 1))


class Expression:
    size: int
    inputs: tuple[Expression, ...] = ()
    span: Span | None = None
    """What was typed, for the steps that may be refused as not linear."""
    is_text = False

    def compute(self, points: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def folded(self) -> Expression:
        """A constant, if no variable enters."""
        known = [each.values[:, None] for each in self.inputs if isinstance(each, Constant)]
        if len(known) < len(self.inputs):
            return self
        with np.errstate(all="ignore"):
            return Constant(self.compute(_ONE_POINT, *known)[:, 0], is_text=self.is_text)

    def take(self, rows: np.ndarray) -> Expression:
        return Rows(self, rows)


class Constant(Expression):
    def __init__(self, values: Any, *, is_text: bool = False, is_member: bool = False) -> None:
        self.values = np.asarray(values, dtype=float)
        """Texts are held as their numbers in the scope's `Vocabulary`."""
        self.size = len(self.values)
        self.is_text = is_text
        self.is_member = is_member
        """It comes from `set(column)`, so it is a name and not a position."""

    @classmethod
    def filled(cls, value: float, size: int, *, is_text: bool = False) -> Constant:
        return cls(np.full(size, value), is_text=is_text)

    def compute(self, points: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
        return self.values[:, None]

    def take(self, rows: np.ndarray) -> Constant:
        return Constant(self.values[rows], is_text=self.is_text, is_member=self.is_member)

    def followed_by(self, other: Constant) -> Constant:
        return Constant(np.concatenate([self.values, other.values]), is_text=self.is_text, is_member=self.is_member)


class Slots(Expression):
    """Variables, by their rows in the array of points."""

    def __init__(self, slots: np.ndarray) -> None:
        self.slots = slots
        self.size = len(slots)
        is_run = self.size == 1 or (self.size > 1 and bool(np.all(np.diff(slots) == 1)))
        self._selector = slice(slots[0], slots[-1] + 1) if is_run else slots

    def compute(self, points: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
        return points[self._selector]

    def take(self, rows: np.ndarray) -> Slots:
        return Slots(self.slots[rows])


class Rows(Expression):
    def __init__(self, whole: Expression, rows: np.ndarray) -> None:
        self.inputs, self.rows, self.size = (whole,), rows, len(rows)

    def compute(self, points: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
        return inputs[0][self.rows]


class Apply(Expression):
    def __init__(self, operation: Operation, inputs: Sequence[Expression], span: Span) -> None:
        self.operation, self.inputs, self.span, self.size = operation, tuple(inputs), span, inputs[0].size

    def compute(self, points: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
        return self.operation(*inputs)


class Total(Expression):
    """The first input, with each of the others added or taken away."""

    def __init__(self, inputs: Sequence[Expression], signs: Sequence[int]) -> None:
        self.inputs, self.signs, self.size = tuple(inputs), signs, inputs[0].size

    def compute(self, points: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
        total = inputs[0]
        for sign, term in zip(self.signs, inputs[1:], strict=True):
            total = total + term if sign > 0 else total - term
        return total


class Reduce(Expression):
    """Sums, products or extremes over consecutive runs of the rows of `terms`."""

    def __init__(self, operation: np.ufunc, terms: Expression, counts: np.ndarray, span: Span) -> None:
        self.operation, self.inputs, self.counts, self.span, self.size = operation, (terms,), counts, span, len(counts)
        self._is_even = terms.size > 0 and bool(np.all(counts == counts[0]))

    def compute(self, points: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
        terms = inputs[0]
        if self._is_even:
            return self.operation.reduce(terms.reshape(self.size, self.counts[0], terms.shape[1]), axis=1)
        identity = self.operation.identity
        result = np.full((self.size, terms.shape[1]), np.nan if identity is None else float(identity))
        if len(terms):
            filled = self.counts > 0
            result[filled] = self.operation.reduceat(terms, (np.cumsum(self.counts) - self.counts)[filled], axis=0)
        return result


class Merge(Expression):
    """Puts each input in its own rows. A row that gets none is undefined."""

    def __init__(self, inputs: Sequence[Expression], rows: Sequence[np.ndarray], size: int) -> None:
        self.inputs, self.rows, self.size = tuple(inputs), rows, size
        self.is_text = any(each.is_text for each in inputs)

    def compute(self, points: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
        result = np.full((self.size, points.shape[1]), np.nan)
        for rows, part in zip(self.rows, inputs, strict=True):
            result[rows] = part
        return result


class Pick(Expression):
    """Data under an index that depends on variables. `locate` gives positions, or -1."""

    def __init__(
        self, data: np.ndarray, locate: Callable[..., np.ndarray], indices: Sequence[Expression], span: Span
    ) -> None:
        self._data = np.append(data, np.nan)
        self._locate, self.inputs, self.span, self.size = locate, tuple(indices), span, indices[0].size

    def compute(self, points: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
        return self._data[self._locate(np.broadcast_arrays(*inputs))]


def stacked(parts: Sequence[Expression]) -> Expression:
    """The rows of each part, one after another."""
    if len(parts) == 1:
        return parts[0]
    slots = [part.slots for part in parts if isinstance(part, Slots)]
    if parts and len(slots) == len(parts):
        return Slots(np.concatenate(slots))
    ends = np.cumsum([0] + [part.size for part in parts])
    rows = [np.arange(end - part.size, end) for part, end in zip(parts, ends[1:], strict=True)]
    return Merge(parts, rows, int(ends[-1])).folded()


def in_order(results: Sequence[Expression]) -> list[Expression]:
    """Every step once, each after its inputs. A loop, since a chain of parameters may be thousands long."""
    ordered: dict[Expression, None] = {}
    pending = [(result, False) for result in reversed(results)]
    while pending:
        step, is_ready = pending.pop()
        if is_ready:
            ordered[step] = None
        elif step not in ordered:
            pending.append((step, True))
            pending += [(each, False) for each in step.inputs]
    return list(ordered)
