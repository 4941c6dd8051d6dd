"""A formula as it was typed, as a tree. Sums and products are flat, so a long one is not a deep one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields

from mmdesk.formula.source import Span

INDEXED_FUNCTIONS = ("sum", "prod")


@dataclass(frozen=True, eq=False)
class Node:
    span: Span

    def children(self) -> Iterator[Node]:
        for field in fields(self):
            value = getattr(self, field.name)
            yield from (item for item in (value if isinstance(value, tuple) else [value]) if isinstance(item, Node))

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children():
            yield from child.walk()


@dataclass(frozen=True, eq=False)
class Number(Node):
    value: float
    digits: str
    """As typed, in plain characters: `2e3`, `5%`."""


@dataclass(frozen=True, eq=False)
class Quoted(Node):
    text: str


@dataclass(frozen=True, eq=False)
class Name(Node):
    name: str


@dataclass(frozen=True, eq=False)
class TableColumn(Node):
    """`table.column`"""

    table: str
    column: str


@dataclass(frozen=True, eq=False)
class Group(Node):
    """Parentheses."""

    inner: Node


@dataclass(frozen=True, eq=False)
class List(Node):
    items: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Range(Node):
    """`1..n`, or the columns `B1..B4`."""

    first: Node
    last: Node


@dataclass(frozen=True, eq=False)
class Loop(Node):
    index: str
    domain: Node


@dataclass(frozen=True, eq=False)
class Loops(Node):
    """`i = 1..n, c in crops where condition`"""

    loops: tuple[Loop, ...]
    where: Node | None = None

    @property
    def indices(self) -> list[str]:
        return [loop.index for loop in self.loops]


@dataclass(frozen=True, eq=False)
class Call(Node):
    function: str
    """In lower case, unless it names an earlier result."""
    arguments: tuple[Node, ...]
    loops: Loops | None = None
    """For `sum(term, i in set)`."""

    def ranging(self) -> Loops | None:
        """The indices that the first argument runs over, also where they are typed `sum(term, i, 1, n)`."""
        match self.arguments:
            case (_, Name() as index, first, last) if self.function in INDEXED_FUNCTIONS:
                span = index.span.to(last.span)
                return Loops(span, (Loop(span, index.name, Range(first.span.to(last.span), first, last)),))
        return self.loops


@dataclass(frozen=True, eq=False)
class Index(Node):
    base: Node
    indices: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Unary(Node):
    operator: str
    """`-`, `+` or `not`."""
    operand: Node


@dataclass(frozen=True, eq=False)
class Power(Node):
    base: Node
    exponent: Node


@dataclass(frozen=True, eq=False)
class Chain(Node):
    """Operands of one precedence, with one operator fewer between them."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]


class Product(Chain):
    """`*`, `/`, and the empty operator of an implicit product."""


class Sum(Chain):
    """`+` and `-`."""


class Join(Chain):
    """`&`, in row formulas."""


class Comparison(Chain):
    """`<`, `<=`, `>`, `>=`, `=` and `!=`."""


class Logic(Chain):
    """All `and`, or all `or`."""


@dataclass(frozen=True, eq=False)
class Definition(Node):
    """`name = value`, or `name[i] = value for i = 1..n`."""

    name: Name
    indices: tuple[Node, ...]
    value: Node
    loops: Loops | None


def free_names(node: Node, bound: frozenset[str] = frozenset()) -> Iterator[Name]:
    """The names that a formula reads, apart from its own indices."""
    if isinstance(node, Name):
        if node.name not in bound:
            yield node
        return
    parts = list(node.children())
    loops = None
    if isinstance(node, Definition):
        parts, loops = [*node.indices, node.value], node.loops
    elif isinstance(node, Loops):
        parts, loops = [], node
    elif isinstance(node, Call) and (loops := node.ranging()):
        parts = parts[:1]
    if loops:
        for loop in loops.loops:
            yield from free_names(loop.domain, bound)
            bound |= {loop.index}
        parts += [loops.where] if loops.where else []
    for part in parts:
        yield from free_names(part, bound)
