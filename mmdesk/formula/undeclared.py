"""The declarations that a model lacks, written for the user."""

from mmdesk.formula import functions, syntax
from mmdesk.formula.model import Goal, read_rules
from mmdesk.formula.parser import statements
from mmdesk.formula.scope import Scope
from mmdesk.formula.source import Source
from mmdesk.formula.variables import read_variables


def undeclared(scope: Scope, variables: Source, objective: Source, constraints: Source) -> list[str]:
    """A line `name >= 0` for each name that the objective or the constraints use and nothing defines."""
    if statements(variables):
        read_variables(variables, scope)
    used: list[tuple[syntax.Node, syntax.Loops | None]] = [
        (Goal.read(line).formula, None) for line in statements(objective)
    ]
    used += [(rule.formula, rule.loops) for rule in read_rules(constraints)]
    lines: dict[str, str] = {}
    for formula, loops in used:
        _collect_undeclared(formula, loops.loops if loops else (), scope, lines)
    return list(lines.values())


def _collect_undeclared(node: syntax.Node, loops: tuple[syntax.Loop, ...], scope: Scope, lines: dict[str, str]) -> None:
    base = node.base if isinstance(node, syntax.Index) else node
    if not isinstance(base, syntax.Name):
        inner = node.ranging() if isinstance(node, syntax.Call) else None
        for child in list(node.children())[: 1 if inner else None]:
            _collect_undeclared(child, loops + (inner.loops if inner else ()), scope, lines)
        return
    by_index = {loop.index: loop.domain for loop in loops}
    if scope.knows(base.name) or base.name.lower() in functions.FUNCTIONS or base.name in by_index:
        return
    indices = node.indices if isinstance(node, syntax.Index) else ()
    if all(isinstance(index, syntax.Number) for index in indices):
        lines.setdefault(node.span.text, f"{node.span.text} >= 0")
        return
    names = list(dict.fromkeys(index.name for index in indices if isinstance(index, syntax.Name)))
    if len(names) == len(indices) and by_index.keys() >= set(names):
        ranges = ", ".join(_loop_text(name, by_index[name]) for name in names)
        lines.setdefault(base.name, f"{node.span.text} >= 0 for {ranges}")


def _loop_text(index: str, domain: syntax.Node) -> str:
    if isinstance(domain, syntax.Range):
        return f"{index} = {domain.first.span.text}..{domain.last.span.text}"
    return f"{index} in {domain.span.text}"
