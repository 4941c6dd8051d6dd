"""The part of expansion that deals with many values: lists, ranges, `for`, and reading an entry by its index."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from mmdesk.formula import syntax
from mmdesk.formula.containers import Array, Collection, Family, Value, Vocabulary
from mmdesk.formula.data import Data, distinct_members, side_by_side
from mmdesk.formula.expressions import Constant, Expression, Pick, stacked
from mmdesk.formula.frames import SINGLE, Frame, places_in_runs
from mmdesk.formula.source import FormulaError, Span
from mmdesk.i18n import msg

MOST_TERMS = 2_000_000
_MOST_STEPS = 30 * MOST_TERMS


class Indexer(ABC):
    def __init__(self, data: Data, vocabulary: Vocabulary) -> None:
        self.data = data
        self.vocabulary = vocabulary
        self._terms = self._steps = 0.0

    @abstractmethod
    def value(self, node: syntax.Node, frame: Frame = SINGLE) -> Value:
        """Whatever the formula gives: a value for each row of the frame, or a list, matrix or family."""

    @abstractmethod
    def look_up(self, node: syntax.Name, frame: Frame) -> Value: ...

    @abstractmethod
    def is_declared(self, name: str) -> bool: ...

    def scalar(self, node: syntax.Node, frame: Frame = SINGLE) -> Expression:
        """A number or a text for each row of the frame."""
        value = self.value(node, frame)
        if not isinstance(value, Expression):
            example = f"{node.span.text}[{','.join('ijklmn'[: value.dimensions])}]"
            problem = msg("{name} holds many values. Pick one, as in {example}.", name=node.span.text, example=example)
            raise node.span.refuse(problem)
        return value

    def expand(self, node: syntax.Node, frame: Frame = SINGLE) -> Expression:
        """A number for each row of the frame. It may depend on the variables."""
        value = self.scalar(node, frame)
        if value.is_text:
            raise _text_for_number(node)
        return value

    def numbers(self, node: syntax.Node, frame: Frame = SINGLE) -> np.ndarray:
        """A known, defined number for each row of the frame."""
        return self._known(self.expand(node, frame), node).values

    def number(self, node: syntax.Node) -> float:
        return float(self.numbers(node)[0])

    def number_list(self, node: syntax.Node, frame: Frame = SINGLE) -> np.ndarray:
        """The numbers of a list, a range or a column."""
        return self._known(self.all_entries(node, frame), node).values

    def key(self, node: syntax.Node, frame: Frame) -> Constant:
        return self._known(self.scalar(node, frame), node)

    def collection(self, node: syntax.Node, frame: Frame = SINGLE) -> Collection:
        value = self.value(node, frame)
        if isinstance(value, Expression):
            problem = msg("{name} is one value, and a list, a range or a column is needed here.", name=node.span.text)
            raise node.span.refuse(problem)
        return value

    def all_entries(self, node: syntax.Node, frame: Frame) -> Expression:
        whole = self.collection(node, frame)
        if whole.entries.is_text:
            raise _text_for_number(node)
        if isinstance(whole, Array) and isinstance(whole.entries, Constant):
            for gap in np.flatnonzero(np.isnan(whole.entries.values))[:1]:
                place = [Constant([index + 1]) for index in np.unravel_index(gap, whole.shape)]
                raise self._absent(node, node.span, place, whole, is_empty=True)
        return whole.entries

    def frame(self, loops: syntax.Loops | None) -> Frame:
        """The members of a statement that may end in `for`."""
        return self.unroll(loops, SINGLE)[0] if loops else SINGLE

    def unroll(self, loops: syntax.Loops, frame: Frame) -> tuple[Frame, np.ndarray]:
        """The frame inside the loops, and for each of its rows the row of `frame` that it came from."""
        owners = np.arange(frame.size)
        for place, loop in enumerate(loops.loops):
            if loop.index in loops.indices[:place]:
                raise loop.span.refuse(msg("The index “{name}” is used twice.", name=loop.index))
            counts, members = self._domain(loop.domain, frame)
            rows = np.repeat(np.arange(frame.size), counts)
            frame, owners = frame.take(rows).with_index(loop.index, members), owners[rows]
        if loops.where is None:
            return frame, owners
        kept = np.flatnonzero(self.numbers(loops.where, frame))
        self._terms -= frame.size - len(kept)
        return frame.take(kept), owners[kept]

    def charge(self, span: Span, terms: float = 0, steps: float = 0) -> None:
        """Counts work before it is done."""
        self._terms += terms
        self._steps += steps
        if not (self._terms <= MOST_TERMS and self._steps <= _MOST_STEPS):
            raise too_many_terms(span)

    def listed(self, node: syntax.List | syntax.Range, frame: Frame) -> Array:
        for name in syntax.free_names(node):
            if name.name in frame.indices:
                raise name.span.refuse(msg("A list cannot depend on the index “{name}” here.", name=name.name))
        if isinstance(node, syntax.Range):
            members = self._range(node, SINGLE)[1]
            return Array(members, (members.size,))
        items = [self.value(item) for item in node.items]
        singles = [item for item in items if isinstance(item, Expression)]
        if len(singles) == len(items):
            return Array(self.stack(singles, node.span), (len(items),))
        rows = [item for item in items if isinstance(item, Array)]
        if len(rows) < len(items) or len({row.shape for row in rows}) > 1:
            raise node.span.refuse(msg("The rows of a matrix must be lists of the same length."))
        self.charge(node.span, steps=len(rows) * rows[0].entries.size)
        return Array(self.stack([row.entries for row in rows], node.span), (len(rows), *rows[0].shape))

    def matrix(self, call: syntax.Call, frame: Frame) -> Array:
        columns: list[Constant] = []
        for argument in call.arguments:
            if isinstance(argument, syntax.Range):
                found: Sequence[Collection] = self.data.columns_between(argument)
            else:
                found = [self.collection(argument, frame)]
            for column in found:
                if not isinstance(column, Array) or column.dimensions > 1 or not isinstance(column.entries, Constant):
                    raise argument.span.refuse(msg("The name of a column is needed here."))
                columns.append(column.entries)
        self.refuse_mixed(columns, call.span)
        self.charge(call.span, steps=len(columns) * max(column.size for column in columns))
        return side_by_side(columns)

    def members_of(self, node: syntax.Node, frame: Frame) -> Array:
        column = self.data.column(node) if self.data.is_column(node) else self.collection(node, frame)
        if not isinstance(column.entries, Constant):
            raise node.span.refuse(msg("The name of a column is needed here."))
        return distinct_members(column.entries)

    def entry(self, node: syntax.Index, frame: Frame) -> Expression:
        whole, indices = self._indexed(node, frame)
        known = [index for index in indices if isinstance(index, Constant)]
        if len(known) < len(indices):
            if not isinstance(whole.entries, Constant) or whole.entries.is_text:
                raise node.span.refuse(msg("The index of {name} cannot depend on variables.", name=node.base.span.text))
            return Pick(whole.entries.values, whole.locate, indices, node.span)
        positions, is_filled = self._positions(whole, known)
        for missing in np.flatnonzero(~is_filled)[:1]:
            place = [index.take(np.array([missing])) for index in known]
            raise self._absent(node.base, node.span, place, whole, is_empty=bool(positions[missing] >= 0))
        return whole.entries.take(positions)

    def exists(self, node: syntax.Index, frame: Frame) -> Constant:
        whole, indices = self._indexed(node, frame)
        known = [self._known(index, typed) for index, typed in zip(indices, node.indices, strict=True)]
        return Constant(self._positions(whole, known)[1])

    def stack(self, parts: Sequence[Expression], span: Span) -> Expression:
        self.refuse_mixed(parts, span)
        return stacked(parts)

    def refuse_mixed(self, parts: Sequence[Expression], span: Span) -> None:
        if len({part.is_text for part in parts}) > 1:
            raise span.refuse(msg("Texts and numbers cannot be mixed here."))

    def _known(self, value: Expression, node: syntax.Node) -> Constant:
        if not isinstance(value, Constant):
            problem = msg("{name} must be a known number here: it cannot depend on variables.", name=node.span.text)
            raise node.span.refuse(problem)
        if np.isnan(value.values).any():
            raise undefined(node.span)
        return value

    def _domain(self, node: syntax.Node, frame: Frame) -> tuple[np.ndarray, Constant]:
        """How many values an index takes in each row of the frame, and all those values."""
        if isinstance(node, syntax.Range):
            return self._range(node, frame)
        if isinstance(node, syntax.List):
            count = len(node.items)
            self.charge(node.span, terms=(count - 1) * frame.size)
            members = self._known(self.stack([self.scalar(item, frame) for item in node.items], node.span), node)
            order = np.arange(members.size).reshape(count, frame.size).T.ravel()
        else:
            members = self._known(self.collection(node, frame).entries, node)
            count = members.size
            self.charge(node.span, terms=(count - 1) * frame.size)
            order = np.tile(np.arange(count), frame.size)
        return np.full(frame.size, count), members.take(order)

    def _range(self, node: syntax.Range, frame: Frame) -> tuple[np.ndarray, Constant]:
        first, last = self.numbers(node.first, frame), self.numbers(node.last, frame)
        with np.errstate(all="ignore"):
            lengths = np.maximum(np.floor(last - first + 1e-9) + 1, 0)
            self.charge(node.span, terms=float(lengths.sum()) - frame.size)
        counts = lengths.astype(int)
        return counts, Constant(np.repeat(first, counts) + places_in_runs(counts))

    def _indexed(self, node: syntax.Index, frame: Frame) -> tuple[Collection, list[Expression]]:
        name = node.base.span.text
        whole = self.value(node.base, frame)
        if isinstance(whole, Expression):
            raise node.span.refuse(msg("{name} is one value, so it takes no index.", name=name))
        if len(node.indices) != whole.dimensions:
            raise node.span.refuse(
                msg("{name} takes {count} {count:index|indices}.", name=name, count=whole.dimensions)
            )
        indices = [self.scalar(index, frame) for index in node.indices]
        for index, typed in zip(indices, node.indices, strict=True):
            if isinstance(whole, Array) and isinstance(index, Constant) and (index.is_text or index.is_member):
                problem = msg(
                    "{name} is read by position, and {index} is a name and not a position. "
                    "Define a parameter as lookup({name}, key column), and index that.",
                    name=name,
                    index=typed.span.text,
                )
                raise node.span.refuse(problem)
        return whole, indices

    def _positions(self, whole: Collection, indices: Sequence[Constant]) -> tuple[np.ndarray, np.ndarray]:
        """Where the entries are, and which of them are there and filled."""
        if isinstance(whole, Family):
            indices = [self.vocabulary.like(index, key) for index, key in zip(indices, whole.keys, strict=True)]
        positions = whole.locate([index.values for index in indices])
        is_filled = positions >= 0
        if isinstance(whole, Array) and isinstance(whole.entries, Constant):
            is_filled[is_filled] = ~np.isnan(whole.entries.values[positions[is_filled]])
        return positions, is_filled

    def _absent(
        self, base: syntax.Node, span: Span, place: Sequence[Constant], whole: Collection, *, is_empty: bool
    ) -> FormulaError:
        name = base.name if isinstance(base, syntax.Name) else base.span.text
        entry = self.vocabulary.member_names(name, place)[0]
        if is_empty:
            return span.refuse(msg("{entry} is empty. Fill it in: an empty cell is never taken as 0.", entry=entry))
        if isinstance(whole, Array):
            limits = [f"1..{length}" for length in whole.shape]
            return span.refuse(msg("There is no {entry}: the index runs over {limits}.", entry=entry, limits=limits))
        problem = msg(
            "There is no {entry}. Add it, narrow the range, or leave it out with “where exists({typed})”.",
            entry=entry,
            typed=span.text,
        )
        return span.refuse(problem)


def too_many_terms(span: Span) -> FormulaError:
    return span.refuse(msg("Written out, this has over {limit} terms. Make the ranges smaller.", limit=MOST_TERMS))


def undefined(span: Span) -> FormulaError:
    return span.refuse(
        msg(
            "{name} is undefined. Look for an empty cell, a division by 0, or a root or logarithm out of range.",
            name=span.text,
        )
    )


def _text_for_number(node: syntax.Node) -> FormulaError:
    return node.span.refuse(msg("{name} is text, and a number is needed here.", name=node.span.text))
