"""Reads the boxes of differential equations. A point has the rows t, the states, then the fitted parameters."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mmdesk.errors import InputError
from mmdesk.formula import (
    Constant,
    Expression,
    Frame,
    Parser,
    Program,
    Scope,
    definitions,
    parse_formula,
    statements,
    syntax,
)
from mmdesk.formula.expressions import Apply, Slots, Total, in_order, stacked
from mmdesk.formula.functions import COMPARISONS
from mmdesk.i18n import listing, msg
from mmdesk.methods.formula_field import Boxes
from mmdesk.methods.simulation.templates import TEMPLATE_BOXES, subject, with_template, without_definitions

MOST_STATES = 500
MOST_FITTED = 30
_MOST_ORDER = 6


@dataclass(frozen=True)
class Equation:
    name: syntax.Name
    indices: tuple[syntax.Node, ...]
    order: int
    rate: syntax.Node
    loops: syntax.Loops | None


@dataclass(frozen=True)
class Fitted:
    name: str
    low: float
    high: float
    guess: float


@dataclass(frozen=True)
class EquationModel:
    scope: Scope
    equations: list[Equation]
    parameters: list[syntax.Definition]
    states: list[str]
    rates: Program
    initial: Program
    initial_times: list[tuple[str, float]]
    """The lines such as `x(2) = 5`, each with its time."""
    fitted: list[Fitted]
    observed: dict[str, Expression]
    stop: tuple[Program, bool] | None
    """A margin that is positive where the run should end, and whether 0 counts too."""
    numbers: dict[str, Program]
    """The parameters that are single numbers."""
    may_hide_pulses: bool

    def is_constant(self, program: Program) -> bool:
        return not np.any(program.slots <= len(self.states))


def read_equations(typed: Boxes) -> EquationModel:
    filled = {box: with_template(typed.source(box), typed.options.get("template")) for box in TEMPLATE_BOXES}
    whole = replace(typed, options={**typed.options, **filled})
    fitted_names = {subject(line) for line in statements(whole.source("fit"))}
    unfitted = without_definitions(whole.source("parameters"), fitted_names)
    boxes = replace(whole, options={**whole.options, "parameters": unfitted})
    equations = [_equation(line) for line in statements(boxes.source("equations"))]
    scope = boxes.scope()
    scope.declare(syntax.Name(boxes.source("equations").whole(), "t"))
    slots = [_declare_states(equation, scope) for equation in equations]
    if not (states := scope.variables[1:]):
        raise boxes.source("equations").whole().refuse(msg("Type the equations, or choose a template."))
    fitted = [each for line in statements(boxes.source("fit")) for each in _fitted(line, scope, whole, states)]
    rates: list[Expression] = []
    for equation, own in zip(equations, slots, strict=True):
        rates += [*map(Slots, own[1:]), scope.expand(equation.rate, scope.frame(equation.loops))]
    scope.check_parameters()
    parameters = definitions(boxes.source("parameters"))
    values = {line.name.name: scope.value(line.name) for line in parameters}
    values |= {each.name: Slots(np.array([scope.variables.index(each.name)])) for each in fitted}
    numbers = {
        name: Program([value]) for name, value in values.items() if isinstance(value, Expression) and not value.is_text
    }
    rates_program = Program(rates)
    return EquationModel(
        scope,
        equations,
        parameters,
        states,
        rates_program,
        *_initial(boxes, scope, states),
        fitted,
        _observed(boxes, scope, states),
        _stop(boxes, scope),
        numbers,
        may_hide_pulses=0 in rates_program.slots or _has_a_condition(rates),
    )


def _equation(line: Parser) -> Equation:
    name, indices = line.target()
    stem = name.name.rstrip("'")
    order = len(name.name) - len(stem)
    if not order and len(stem) > 1 and stem[0] == "d" and line.accept("/") and line.take().value == "dt":
        stem, order = stem[1:], 1
    if not 1 <= order <= _MOST_ORDER or stem == "t":
        raise name.span.refuse(msg("Start with a derivative in t, such as x', x'' or dx/dt."))
    if line.peek().word == "(":
        raise line.here().refuse(
            msg("Leave out (t) everywhere: write {name}' = -{name}, not {name}'(t) = -{name}(t).", name=stem)
        )
    line.expect("=")
    rate, loops = line.expression(), line.loops()
    line.finish()
    return Equation(replace(name, name=stem), indices, order, rate, loops)


def _declare_states(equation: Equation, scope: Scope) -> list[np.ndarray]:
    """The slots of x, x' and so on, up to one below the order."""
    frame, name = scope.frame(equation.loops), equation.name
    if len(scope.variables) - 1 + frame.size * equation.order > MOST_STATES:
        raise name.span.refuse(msg("There can be at most {most} states.", most=MOST_STATES))
    primed = [replace(name, name=name.name + "'" * order) for order in range(equation.order)]
    return [scope.declare(each, equation.indices, frame) for each in primed]


def _fitted(line: Parser, scope: Scope, whole: Boxes, states: list[str]) -> list[Fitted]:
    name, indices = line.target()
    if not line.accept("="):
        line.expect("in")
    limits, frame = line.expression(), scope.frame(line.loops())
    line.finish()
    if name.name in states:
        raise name.span.refuse(
            msg("To fit an initial value, give it a name, as in {name} = x0, and fit x0.", name=name.name)
        )
    if not isinstance(limits, syntax.Range):
        raise limits.span.refuse(msg("A range is needed here, such as 0..10."))
    lows, highs = scope.numbers(limits.first, frame), scope.numbers(limits.last, frame)
    if not np.all((lows < highs) & (np.abs(lows) < 1e100) & (np.abs(highs) < 1e100)):
        raise limits.span.refuse(msg("The range needs two finite ends, the low one first."))
    slots = scope.declare(name, indices, frame)
    if len(scope.variables) - 1 - len(states) > MOST_FITTED:
        raise line.span.refuse(msg("At most {most} parameters can be fitted.", most=MOST_FITTED))
    guesses = _own_values(syntax.Index(name.span, name, indices) if indices else name, frame, whole)
    return [Fitted(scope.variables[slot], *rest) for slot, *rest in zip(slots, lows, highs, guesses, strict=True)]


def _own_values(parameter: syntax.Node, frame: Frame, whole: Boxes) -> np.ndarray:
    try:
        return whole.scope().numbers(parameter, frame)
    except InputError:
        return np.full(frame.size, np.nan)


def _initial(boxes: Boxes, scope: Scope, states: list[str]) -> tuple[Program, list[tuple[str, float]]]:
    found: dict[str, Expression] = {}
    times = []
    for line in statements(boxes.source("initial")):
        name, indices = line.target()
        if line.accept("("):
            if isinstance(moment := line.expression(), syntax.Number):
                times.append((line.span.text, moment.value))
            line.expect(")")
        line.expect("=")
        formula, frame = line.expression(), scope.frame(line.loops())
        line.finish()
        value = scope.expand(formula, frame)
        read = Program([value]).slots
        if np.any((read > 0) & (read <= len(states))):
            raise formula.span.refuse(msg("An initial value can use parameters, but not the states."))
        members = scope.vocabulary.member_names(name.name, [scope.key(each, frame) for each in indices])
        for row, member in enumerate(members):
            if member not in states:
                raise name.span.refuse(
                    msg("“{name}” has no equation. The states are {states}.", name=member, states=listing(states))
                )
            if member in found:
                raise name.span.refuse(msg("“{name}” is defined twice. Keep one, or use another name.", name=member))
            found[member] = value.take(np.array([row]))
    if missing := [name for name in states if name not in found]:
        problem = msg(
            "{names} has no initial value. Add a line such as {name} = 0.", names=listing(missing), name=missing[0]
        )
        raise boxes.source("initial").whole().refuse(problem)
    return Program([stacked([found[name] for name in states])]), times


def _observed(boxes: Boxes, scope: Scope, states: list[str]) -> dict[str, Expression]:
    lines = definitions(boxes.source("observed"))
    if not lines:
        return {name: Slots(np.array([slot])) for slot, name in enumerate(states, start=1) if name in boxes.table}
    found = {}
    for line in lines:
        if line.name.name not in boxes.table or line.indices or line.loops or line.name.name in found:
            raise line.name.span.refuse(msg("Start with a column of the table, each once, as in cases = I."))
        found[line.name.name] = scope.expand(line.value)
        if isinstance(found[line.name.name], Constant):
            raise line.value.span.refuse(msg("This formula must use a state."))
    return found


def _stop(boxes: Boxes, scope: Scope) -> tuple[Program, bool] | None:
    if not statements(boxes.source("stop_when")):
        return None
    condition = parse_formula(boxes.source("stop_when"))
    if not isinstance(condition, syntax.Comparison) or condition.operators not in (("<",), ("<=",), (">",), (">=",)):
        raise condition.span.refuse(msg("One inequality is needed here, such as h <= 0."))
    sides = [scope.expand(side) for side in condition.operands]
    relation = condition.operators[0]
    return Program([Total(sides if ">" in relation else sides[::-1], [-1])]), "=" in relation


def _has_a_condition(rates: list[Expression]) -> bool:
    return any(isinstance(step, Apply) and step.operation in COMPARISONS.values() for step in in_order(rates))
