"""The box that declares a model's variables, with their bounds and kinds."""

from dataclasses import dataclass, field

import numpy as np

from mmdesk.formula import syntax
from mmdesk.formula.expressions import Constant
from mmdesk.formula.frames import Frame
from mmdesk.formula.parser import Dialect, Parser, statements
from mmdesk.formula.scope import Scope
from mmdesk.formula.source import FormulaError, Source, Span
from mmdesk.i18n import msg

KINDS = {
    "real": "real",
    "integer": "integer",
    "binary": "binary",
    "实数": "real",
    "整数": "integer",
    "二进制": "binary",
}
VARIABLES_DIALECT = Dialect(reserved=KINDS)
_INEQUALITIES = ("<", "<=", ">", ">=")


@dataclass(frozen=True)
class Declaration:
    """One variable or one family, as one line declares it."""

    name: syntax.Name
    indices: tuple[syntax.Node, ...]
    loops: syntax.Loops | None
    kind: str
    low: syntax.Node | None
    high: syntax.Node | None
    slots: np.ndarray
    keys: tuple[Constant, ...]


@dataclass(frozen=True)
class Variables:
    names: list[str]
    low: np.ndarray
    high: np.ndarray
    is_integer: np.ndarray
    declarations: list[Declaration]
    strict: list[Span]
    """The lines that have `<` or `>`."""


@dataclass
class _Group:
    """Names that share their bounds."""

    targets: list[syntax.Node] = field(default_factory=list)
    low: syntax.Node | None = None
    high: syntax.Node | None = None

    def bound(self, limit: syntax.Node, *, is_low: bool) -> None:
        if (self.low if is_low else self.high) is not None:
            raise _malformed(limit.span)
        self.low, self.high = (limit, self.high) if is_low else (self.low, limit)


def read_variables(source: Source, scope: Scope) -> Variables:
    """Declares them in the scope."""
    declarations: list[Declaration] = []
    lows, highs, strict = [], [], []
    for line in statements(source, VARIABLES_DIALECT):
        groups, is_strict = _groups(line, scope)
        kind = line.accept(*KINDS)
        loops = line.loops()
        kind = KINDS[kind or line.accept(*KINDS) or "real"]
        line.finish()
        if is_strict and kind != "real":
            raise strict_on_integers(line.span)
        strict += [line.span] * is_strict
        frame = scope.frame(loops)
        for group in groups:
            for target in group.targets:
                name, indices = _target(target)
                slots, keys = scope.declare(name, indices, frame), tuple(scope.key(index, frame) for index in indices)
                declarations.append(Declaration(name, indices, loops, kind, group.low, group.high, slots, keys))
                low, high = _bounds(declarations[-1], scope, frame)
                lows.append(low)
                highs.append(high)
    if not scope.variables:
        raise source.whole().refuse(msg("Declare at least one variable, such as x >= 0."))
    is_integer = np.concatenate([np.full(len(each.slots), each.kind != "real") for each in declarations])
    return Variables(scope.variables, np.concatenate(lows), np.concatenate(highs), is_integer, declarations, strict)


def strict_on_integers(span: Span) -> FormulaError:
    return span.refuse(msg("With whole numbers, < and <= give different answers. Write x <= 4 for x < 5."))


def _groups(line: Parser, scope: Scope) -> tuple[list[_Group], bool]:
    """Reads `0 <= x, y <= 5`, and also `x >= 0, y <= 3`."""
    groups, is_strict = [_Group()], False
    while line.peek().word not in KINDS:
        operands, relations = [line.arithmetic()], []
        while relation := line.accept(*_INEQUALITIES):
            relations.append(relation)
            operands.append(line.arithmetic())
        is_strict = is_strict or any(relation in ("<", ">") for relation in relations)
        if len(operands) > 3 or line.peek().word in ("=", "!="):
            raise _malformed(line.span)
        if len(operands) == 3 or (len(operands) == 2 and _starts_with_bound(operands, scope)):
            groups.append(_Group())
            groups[-1].bound(operands.pop(0), is_low=relations.pop(0).startswith("<"))
        groups[-1].targets.append(operands[0])
        if relations:
            groups[-1].bound(operands[1], is_low=relations[0].startswith(">"))
            groups.append(_Group())
        if not line.accept(","):
            break
    if not any(group.targets for group in groups):
        raise _malformed(line.span)
    return groups, is_strict


def _starts_with_bound(operands: list[syntax.Node], scope: Scope) -> bool:
    first, second = (node.base if isinstance(node, syntax.Index) else node for node in operands)
    if not isinstance(first, syntax.Name):
        return True
    return scope.knows(first.name) and isinstance(second, syntax.Name) and not scope.knows(second.name)


def _target(node: syntax.Node) -> tuple[syntax.Name, tuple[syntax.Node, ...]]:
    match node:
        case syntax.Name():
            return node, ()
        case syntax.Index(base=syntax.Name() as name):
            return name, node.indices
    raise _malformed(node.span)


def _bounds(declared: Declaration, scope: Scope, frame: Frame) -> tuple[np.ndarray, np.ndarray]:
    low = scope.numbers(declared.low, frame) if declared.low else np.full(frame.size, -np.inf)
    high = scope.numbers(declared.high, frame) if declared.high else np.full(frame.size, np.inf)
    for place in np.flatnonzero((low > high) | (low == np.inf) | (high == -np.inf))[:1]:
        problem = msg(
            "The lower bound {low:full} of {name} is above its upper bound {high:full}.",
            name=scope.variables[declared.slots[place]],
            low=low[place],
            high=high[place],
        )
        raise declared.name.span.refuse(problem)
    if declared.kind == "real":
        return low, high
    low, high = whole_bounds(low, high)
    if declared.kind == "binary":
        low, high = np.maximum(low, 0), np.minimum(high, 1)
    for place in np.flatnonzero(low > high)[:1]:
        name = scope.variables[declared.slots[place]]
        raise declared.name.span.refuse(msg("No value of its kind lies within the bounds of {name}.", name=name))
    return low, high


def whole_bounds(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.ceil(low - 1e-9) + 0.0, np.floor(high + 1e-9)


def _malformed(span: Span) -> FormulaError:
    return span.refuse(
        msg("Declare variables as in “x, y >= 0” or “0 <= n <= 9 integer”. Anything else goes in the constraints.")
    )
