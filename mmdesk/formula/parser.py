"""Tokens to syntax trees. Each box reads its own kind of statement from these pieces."""

import math
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches

from mmdesk.formula import syntax
from mmdesk.formula.ambiguity import refuse_unclear_product
from mmdesk.formula.cursor import Cursor, split_statements
from mmdesk.formula.functions import FUNCTIONS
from mmdesk.formula.source import FormulaError, Source
from mmdesk.formula.syntax import Node
from mmdesk.formula.tokens import KEYWORDS, Token
from mmdesk.i18n import msg

DEEPEST_NESTING = 50
_LONGEST_LABEL = 12
RELATIONS = ("<", "<=", ">", ">=", "=", "!=")


@dataclass(frozen=True)
class Dialect:
    functions: Collection[str] = FUNCTIONS
    """In lower case. Before `(` these are calls, where any other name is a factor."""
    reserved: Collection[str] = ()
    """Words that end a formula instead of multiplying it, such as `integer`."""
    by_row: bool = False
    """Row formulas also have `&`, `A:B`, `and(...)` and `or(...)`."""


STANDARD = Dialect()


class Parser(Cursor):
    """Reads one statement."""

    def __init__(self, source: Source, tokens: list[Token], dialect: Dialect = STANDARD) -> None:
        super().__init__(source, tokens)
        self.dialect = dialect
        self._depth = 0

    def label(self) -> str | None:
        """A leading `label:`, if there is one."""
        length = next((ahead for ahead in range(1, _LONGEST_LABEL + 1) if self.peek(ahead).word == ":"), 0)
        if not length or self.dialect.by_row:
            return None
        start, tokens = self.here(), [self.take() for _ in range(length)]
        label = tokens[0].value if length == 1 else self.since(start).text
        self.take()
        return label

    def name(self) -> syntax.Name:
        span = self.here()
        if self.peek().kind != "name" or self.peek().word in KEYWORDS:
            raise span.refuse(msg("A name is needed here, such as x."))
        return syntax.Name(span, self.take().value)

    def target(self) -> tuple[syntax.Name, tuple[Node, ...]]:
        """`x` or `x[i, j]`. `x[i]'` is read as `x'[i]`."""
        name = self.name()
        indices = self._items("]") if self.accept("[") else ()
        while self.accept("'"):
            name = replace(name, name=name.name + "'")
        return name, indices

    def definition(self) -> syntax.Definition:
        """The rest of the statement as `name = formula`, with any `for`."""
        name, indices = self.target()
        self.expect("=")
        value, loops = self.expression(), self.loops()
        self.finish()
        return syntax.Definition(self.span, name, indices, value, loops)

    def loops(self) -> syntax.Loops | None:
        """A `for` clause, if one follows."""
        return self._loops() if self.accept("for") else None

    def expression(self) -> Node:
        """A formula, or a range."""
        first = self._chain(syntax.Logic, ("or",), self._conjunction)
        if not (self.accept("..") or (self.dialect.by_row and self.accept(":"))):
            return first
        last = self._chain(syntax.Logic, ("or",), self._conjunction)
        return syntax.Range(first.span.to(last.span), first, last)

    def arithmetic(self) -> Node:
        """A formula that ends before any comparison."""
        return self._chain(syntax.Sum, ("+", "-"), self._product)

    def call(self) -> syntax.Call:
        """`name(arguments)`, whether or not the name is a known function."""
        start, typed = self.here(), self.take().value
        function = typed if typed in start.source.callables else typed.lower()
        self.expect("(")
        arguments, loops = [], None
        with self._nested():
            if self.peek().word != ")":
                arguments.append(self.expression())
                loops = self._inner_loops(function)
            while loops is None and self.accept(","):
                arguments.append(self.expression())
        self.expect(")")
        return syntax.Call(self.since(start), function, tuple(arguments), loops)

    def _inner_loops(self, function: str) -> syntax.Loops | None:
        binders = ("in", "=") if function in syntax.INDEXED_FUNCTIONS and not self.dialect.by_row else ("in",)
        if self.peek().word == "," and self.peek(1).kind == "name" and self.peek(2).word in binders:
            self.take()
            return self._loops()
        return self.loops()

    def _loops(self) -> syntax.Loops:
        start = self.here()
        loops: list[syntax.Loop] = []
        while not loops or self.accept(","):
            index = self.name()
            if not self.accept("in"):
                self.expect("=")
            domain = self.expression()
            loops.append(syntax.Loop(self.since(index.span), index.name, domain))
        where = self.expression() if self.accept("where") else None
        return syntax.Loops(self.since(start), tuple(loops), where)

    def _chain(self, kind: type[syntax.Chain], words: tuple[str, ...], operand: Callable[[], Node]) -> Node:
        operands, operators = [operand()], []
        while operator := self.accept(*words):
            operators.append(operator)
            operands.append(operand())
        return _chained(kind, operands, operators)

    def _conjunction(self) -> Node:
        return self._chain(syntax.Logic, ("and",), self._condition)

    def _condition(self) -> Node:
        start = self.here()
        if self.accept("not"):
            with self._nested():
                operand = self._condition()
            return syntax.Unary(self.since(start), "not", operand)
        operands: list[Node] = []
        operators: list[str] = []
        while True:
            operands.append(self._chain(syntax.Join, ("&",) if self.dialect.by_row else (), self.arithmetic))
            if not (operator := self.accept(*RELATIONS)):
                return _chained(syntax.Comparison, operands, operators)
            operators.append(operator)

    def _product(self) -> Node:
        operands = [self._factor()]
        operators: list[str] = []
        while True:
            if operator := self.accept("*", "/"):
                operands.append(self._factor())
            elif self._starts_implicit_factor():
                operands.append(self._factor())
                refuse_unclear_product(operands, operators)
            elif self.peek().kind == "number":
                pair = {"left": operands[-1].span.text, "right": self.here().text}
                raise self.here().refuse(msg("An operator is missing: write {left}*{right} for a product.", **pair))
            else:
                return _chained(syntax.Product, operands, operators)
            operators.append(operator or "")

    def _starts_implicit_factor(self) -> bool:
        token = self.peek()
        if token.kind == "name":
            return token.word not in KEYWORDS and token.word not in self.dialect.reserved
        return token.word == "("

    def _factor(self) -> Node:
        start = self.here()
        if sign := self.accept("-", "+"):
            with self._nested():
                operand = self._factor()
            return syntax.Unary(self.since(start), sign, operand)
        base = self._with_suffixes(self._atom())
        if not self.accept("^"):
            return base
        with self._nested():
            exponent = self._factor()
        return syntax.Power(self.since(start), base, exponent)

    def _with_suffixes(self, node: Node) -> Node:
        while isinstance(node, syntax.Name | syntax.TableColumn | syntax.List | syntax.Call) and self.accept("["):
            indices = self._items("]")
            while self.accept("["):
                indices += self._items("]")
            while isinstance(node, syntax.Name) and self.accept("'"):
                node = replace(node, name=node.name + "'")
            node = syntax.Index(self.since(node.span), node, indices)
        if self.peek().kind == "superscript":
            span, digits = self.here(), self.take().value
            node = syntax.Power(node.span.to(span), node, syntax.Number(span, float(digits), digits))
        return node

    def _atom(self) -> Node:
        token, start = self.peek(), self.here()
        if token.kind == "number":
            return self._number()
        if token.kind == "text":
            return syntax.Quoted(start, self.take().value)
        if self.accept("("):
            with self._nested():
                inner = self.expression()
            self.expect(")")
            return syntax.Group(self.since(start), inner)
        if self.accept("["):
            items = self._items("]")
            return syntax.List(self.since(start), items)
        is_function = token.word in self.dialect.functions or (self.dialect.by_row and token.word in ("and", "or"))
        is_linked = token.kind == "name" and token.value in start.source.callables
        if (is_function or is_linked) and self.peek(1).word == "(":
            return self.call()
        if token.kind != "name" or token.word in KEYWORDS:
            raise self.unexpected()
        return self._named()

    def _named(self) -> Node:
        name = self.name()
        if self.peek().word == "." and self.peek(1).kind == "name":
            self.take()
            column = self.take().value
            return syntax.TableColumn(self.since(name.span), name.name, column)
        if self.peek().word == "(" and self._holds_a_comma():
            raise self._no_such_function(name)
        return name

    def _holds_a_comma(self) -> bool:
        depth, ahead = 0, 0
        while (token := self.peek(ahead)).kind != "end":
            depth += (token.word in ("(", "[")) - (token.word in (")", "]"))
            if depth == 0 or (depth == 1 and token.word == ","):
                return depth == 1
            ahead += 1
        return False

    def _no_such_function(self, name: syntax.Name) -> FormulaError:
        if nearest := get_close_matches(name.name.lower(), self.dialect.functions, n=1):
            problem = msg("There is no function “{name}”. Did you mean {nearest}?", name=name.name, nearest=nearest[0])
        else:
            problem = msg("There is no function “{name}”. An index goes in square brackets: x[i, j].", name=name.name)
        return name.span.refuse(problem)

    def _number(self) -> syntax.Number:
        span, digits = self.here(), self.take().value
        value = float(digits[:-1]) / 100 if digits.endswith("%") else float(digits)
        if math.isinf(value):
            raise span.refuse(msg("The number {number} is too large.", number=span.text))
        return syntax.Number(span, value, digits)

    def _items(self, closer: str) -> tuple[Node, ...]:
        items: list[Node] = []
        with self._nested():
            while not items or self.accept(","):
                items.append(self.expression())
        self.expect(closer)
        return tuple(items)

    @contextmanager
    def _nested(self) -> Iterator[None]:
        if self._depth >= DEEPEST_NESTING:
            problem = msg("This is nested over {limit} deep. Name some parts as parameters.", limit=DEEPEST_NESTING)
            raise self.here().refuse(problem)
        self._depth += 1
        yield
        self._depth -= 1


def statements(source: Source, dialect: Dialect = STANDARD) -> list[Parser]:
    return [Parser(source, tokens, dialect) for tokens in split_statements(source)]


def definitions(source: Source, dialect: Dialect = STANDARD) -> list[syntax.Definition]:
    """A box of lines `name = formula`."""
    return [statement.definition() for statement in statements(source, dialect)]


def parse_formula(source: Source, dialect: Dialect = STANDARD) -> Node:
    """A box that holds one formula."""
    found = statements(source, dialect)
    if not found:
        raise source.whole().refuse(msg("This must be filled in."))
    if len(found) > 1:
        raise found[1].span.refuse(msg("Only one formula fits here. Keep it on one line."))
    if dialect.by_row:
        found[0].accept("=")
    formula = found[0].expression()
    found[0].finish()
    return formula


def _chained(kind: type[syntax.Chain], operands: list[Node], operators: list[str]) -> Node:
    if not operators:
        return operands[0]
    return kind(operands[0].span.to(operands[-1].span), tuple(operands), tuple(operators))
