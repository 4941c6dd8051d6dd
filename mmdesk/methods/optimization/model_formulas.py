"""The model, typeset for a paper."""

import re

from mmdesk.formula import Span, definitions, syntax, tokenize
from mmdesk.formula.model import Goal, Model, Rule
from mmdesk.formula.variables import Declaration
from mmdesk.i18n import Message, msg
from mmdesk.methods.formula_blocks import MOST_LINES, first_lines
from mmdesk.methods.formula_field import Boxes
from mmdesk.report import Block, Cells, Formula, TableBlock, latex
from mmdesk.report.notation import formula_latex, loops_latex, name_latex

_NAMES_TO_A_LINE = 8
_KIND_NAMES = {"real": msg("Real variable"), "integer": msg("Integer variable"), "binary": msg("0-1 variable")}

Symbol = tuple[syntax.Name, tuple[syntax.Node, ...], Message]
"""A name, its indices and its kind."""


def model_blocks(boxes: Boxes, model: Model) -> list[Block]:
    conditions = [_rule(rule) for rule in model.rules[: MOST_LINES + 1]] + _domains(model.variables.declarations)
    goals, note = [_goal(goal) for goal in model.goals], None
    if any(name_latex("rows") in line for line in goals + conditions) and not model.scope.is_declared("rows"):
        note = msg("rows = {count} is the number of rows of the table.", count=boxes.table.row_count)
    blocks: list[Block] = [Formula("objective", msg("Objective function"), goals, note=note)]
    if len(conditions) == 1:
        # After a space, a bare minus would be set as a subtraction.
        line = r"\mathrm{s.t.}\quad " + re.sub("^-", "{-}", conditions[0])
        blocks.append(Formula("constraints_typeset", msg("Constraints"), [line]))
    elif conditions:
        blocks.append(first_lines("constraints_typeset", msg("Constraints"), conditions, r"\mathrm{s.t.}"))
    variables = [(each.name, each.indices, _KIND_NAMES[each.kind]) for each in model.variables.declarations]
    return blocks + glossary(boxes, variables)


def glossary(boxes: Boxes, variables: list[Symbol]) -> list[Block]:
    """What the names in the formulas stand for: parameters, symbols and earlier results."""
    parameters = definitions(boxes.source("parameters"))
    lines = [formula_latex(definition) for definition in parameters[: MOST_LINES + 1]]
    typeset: list[Block] = [first_lines("parameters", msg("Parameters"), lines)] if lines else []
    named = [*variables, *((each.name, each.indices, msg("Parameter")) for each in parameters)]
    return typeset + _symbols(named) + boxes.links.blocks()


def _goal(goal: Goal) -> str:
    name = goal.symbol or goal.label
    return (
        (r"\min\ " if goal.sign > 0 else r"\max\ ")
        + (f"{name_latex(name)} = " if name else "")
        + formula_latex(goal.formula)
    )


def _rule(rule: Rule) -> str:
    label = rf"\quad {latex.text(f'({rule.label})')}" if rule.label else ""
    return formula_latex(rule.formula) + loops_latex(rule.loops) + label


def _domains(declarations: list[Declaration]) -> list[str]:
    """Names that were declared together stay on one line."""
    together: dict[object, list[Declaration]] = {}
    for each in declarations:
        together.setdefault((each.name.span.statement, each.low, each.high), []).append(each)
    return [line for group in together.values() if (line := _domain(group))]


def _domain(group: list[Declaration]) -> str | None:
    first = group[0]
    symbols = [name_latex(each.name.name, ",".join(map(formula_latex, each.indices))) for each in group]
    shown = symbols if len(symbols) <= _NAMES_TO_A_LINE else [*symbols[:2], r"\ldots", symbols[-1]]
    names = ", ".join(shown)
    parts = []
    if first.low and first.high:
        parts.append(rf"{formula_latex(first.low)} \leq {names} \leq {formula_latex(first.high)}")
    elif limit := first.low or first.high:
        parts.append(names + (r" \geq " if first.low else r" \leq ") + formula_latex(limit))
    if first.kind != "real":
        parts.append(names + (r" \in \left\{0, 1\right\}" if first.kind == "binary" else r" \in \mathbb{Z}"))
    return r",\quad ".join(parts) + loops_latex(first.loops) if parts else None


def _symbols(named: list[Symbol]) -> list[Block]:
    """A table of symbols, if the user explained any in a comment at the end of its line."""
    sources = {name.span.source for name, _, _ in named}
    comments = {
        (source, Span(source, token.start, token.end).line): source.text[token.start + 1 : token.end].strip()
        for source in sources
        for token in tokenize(source.text)
        if token.kind == "comment"
    }
    meanings = [comments.get((name.span.source, name.span.line), "") for name, _, _ in named] if comments else []
    if not any(meanings):
        return []
    symbols = [
        name.name + (f"[{','.join(index.span.text for index in indices)}]" if indices else "")
        for name, indices, _ in named
    ]
    kinds = [kind for _, _, kind in named]
    columns = [Cells(msg("Symbol"), symbols), Cells(msg("Meaning"), meanings), Cells(msg("Kind"), kinds)]
    return [TableBlock("symbols", msg("Symbols"), columns)]
