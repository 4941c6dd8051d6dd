"""Works a row formula out on whole columns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa

from mmdesk.core import tables as core
from mmdesk.engine.progress import SILENT, Progress
from mmdesk.formula import SINGLE, Dialect, Expression, FormulaError, Scope, Span, syntax
from mmdesk.formula.functions import Operation, negation, power
from mmdesk.formula.scope import BUILT_IN
from mmdesk.i18n import msg
from mmdesk.methods.formula_field import sheet_of
from mmdesk.methods.linked_scope import LinkedScope
from mmdesk.methods.tables.row_formulas import aggregates, operators
from mmdesk.methods.tables.row_formulas.aggregates import AGGREGATES
from mmdesk.methods.tables.row_formulas.equations import RowEquations
from mmdesk.methods.tables.row_formulas.functions import ROW_FUNCTIONS
from mmdesk.methods.tables.row_formulas.spelling import unknown_column
from mmdesk.methods.tables.row_formulas.values import ColumnSpan, Value, calculated, computed
from mmdesk.tables import Table

ROW_DIALECT = Dialect(frozenset({*ROW_FUNCTIONS, *AGGREGATES, "length", "matrix"}), by_row=True)
MOST_TERMS = 20_000
MOST_TERM_CELLS = 300_000_000
_DEEPEST_PARAMETERS = 10
_UNARY: dict[str, Operation] = {"-": np.negative, "+": np.positive, "not": negation}


@dataclass
class Evaluator:
    table: Table
    groups: np.ndarray | None
    parameters: list[syntax.Definition]
    this: str | None = None
    progress: Progress = SILENT
    equations: RowEquations = field(default_factory=RowEquations)
    columns_used: dict[str, Value] = field(default_factory=dict)
    directions: dict[str, bool] = field(default_factory=dict)
    """Each aggregate as typed, and whether it went across the row."""
    _indices: dict[str, Value] = field(default_factory=dict)
    _worked_out: dict[str, Value | None] = field(default_factory=dict)
    _terms: int = 0

    def evaluate(self, formula: syntax.Node) -> Value:
        with np.errstate(all="ignore"):
            value = self._value(formula)
            if value.kind == "number" and isinstance(formula, syntax.Name | syntax.Group | syntax.Call):
                value = computed(value.cells, [value], value.span)
        for node in () if self.columns_used else formula.walk():
            if isinstance(node, syntax.Number) and node.digits in self.table:
                raise _meant_as_column(node)
        return value

    def _value(self, node: syntax.Node) -> Value:
        match node:
            case syntax.Number():
                return Value.of_number(node.value, node.span)
            case syntax.Quoted():
                return Value.of_quote(node.text, node.span)
            case syntax.Name():
                return replace(self._named(node), span=node.span, is_scratch=False)
            case syntax.Group():
                return self._value(node.inner)
            case syntax.Index():
                return self._indexed(node)
            case syntax.Call():
                return self._call(node)
            case syntax.Chain():
                return self._chain(node)
            case syntax.Unary():
                return calculated(_UNARY[node.operator], node.span, self._value(node.operand))
            case syntax.Power():
                return calculated(power, node.span, self._value(node.base), self._value(node.exponent))
        raise node.span.refuse(msg("This is not one value for each row. Put a range in a function: sum(A..C)."))

    def _chain(self, node: syntax.Chain) -> Value:
        if isinstance(node, syntax.Sum | syntax.Product):
            result = self._value(node.operands[0])
            for operator, operand in zip(node.operators, map(self._value, node.operands[1:]), strict=True):
                span = node.operands[0].span.to(operand.span)
                if isinstance(node, syntax.Sum):
                    result = operators.add(result, operator, operand, span)
                else:
                    result = calculated(np.divide if operator == "/" else np.multiply, span, result, operand)
            return result
        operands = [self._value(operand) for operand in node.operands]
        if isinstance(node, syntax.Join):
            return operators.join(operands, node.span)
        if isinstance(node, syntax.Logic):
            return operators.combine(node.operators[0], operands, node.span)
        pairs = zip(node.operators, pairwise(operands), strict=True)
        outcomes = [operators.compare(left, relation, right, node.span) for relation, (left, right) in pairs]
        return outcomes[0] if len(outcomes) == 1 else operators.combine("and", outcomes, node.span)

    def _named(self, node: syntax.Name) -> Value:
        if node.name in self._indices:
            return self._indices[node.name]
        if node.name in self._definitions:
            return self._parameter(node)
        if name := self._column_name(node):
            return self._column(name, node.span)
        if self._is_linked(node):
            return Value.of_number(self._scope.number(node), node.span)
        if node.name == "row":
            return Value("number", np.arange(1.0, self.table.row_count + 1), node.span)
        if node.name == "rows" or node.name in BUILT_IN:
            return Value.of_number(BUILT_IN.get(node.name, self.table.row_count), node.span)
        raise node.span.refuse(unknown_column(node.name, self.table.names, self._definitions))

    def _column_name(self, node: syntax.Node) -> str | None:
        if not isinstance(node, syntax.Name) or node.name in self._indices or node.name in self._definitions:
            return None
        if node.name == "this" and self.this:
            return self.this
        return node.name if node.name in self.table else None

    def _column(self, name: str, span: Span) -> Value:
        if name not in self.columns_used:
            self.columns_used[name] = Value.of_cells(self.table[name].cells, span)
        return replace(self.columns_used[name], span=span)

    @cached_property
    def _definitions(self) -> Mapping[str, syntax.Definition]:
        return {definition.name.name: definition for definition in self.parameters}

    @cached_property
    def _scope(self) -> Scope:
        """Lists and matrices are left to the model language."""
        return Scope(self.parameters, sheet_of(self.table), links=LinkedScope(self.equations.links))

    def _is_linked(self, node: syntax.Name) -> bool:
        if not self.equations.links.by_name or node.name in self._definitions or node.name in self.table:
            return False
        return self._scope.links is not None and self._scope.links.offers(node.name)

    def _is_list(self, node: syntax.Node) -> bool:
        if isinstance(node, syntax.Name) and self._is_linked(node):
            return not isinstance(self._scope.look_up(node, SINGLE), Expression)
        definition = self._definitions.get(node.name) if isinstance(node, syntax.Name) else None
        if definition is None:
            return isinstance(node, syntax.List) or (isinstance(node, syntax.Call) and node.function == "matrix")
        value = definition.value
        is_literal = isinstance(value, syntax.Range) or (not isinstance(value, syntax.Name) and self._is_list(value))
        return bool(definition.indices) or is_literal

    def _parameter(self, node: syntax.Name) -> Value:
        if self._is_list(node):
            raise node.span.refuse(msg("“{name}” is a list. Pick one entry, as in {name}[1].", name=node.name))
        if node.name not in self._worked_out:
            if list(self._worked_out.values()).count(None) >= _DEEPEST_PARAMETERS:
                raise node.span.refuse(msg("Too many parameters are defined by one another here."))
            self._worked_out[node.name] = None
            self._worked_out[node.name] = self._value(self._definitions[node.name].value)
        value = self._worked_out[node.name]
        if value is None:
            raise node.span.refuse(msg("“{name}” is defined by itself.", name=node.name))
        return value

    def _indexed(self, node: syntax.Index) -> Value:
        indices = [self._value(index) for index in node.indices]
        places = np.column_stack(np.broadcast_arrays(*(index.numbers() for index in indices)))
        if self._is_list(node.base):
            return computed(self._entries(node, places), indices, node.span)
        if len(indices) != 1:
            raise node.span.refuse(msg("A column takes one index, the row: x[row - 1]."))
        base, rows = self._value(node.base), places[:, 0]
        is_inside = (rows >= 1) & (rows <= self.table.row_count) & (rows % 1 == 0)
        found = base.at(np.where(is_inside, np.minimum(rows, len(base)) - 1, -1).astype(np.int64))
        return replace(found, span=node.span, undefined=found.undefined | indices[0].undefined | (rows % 1 > 0))

    def _entries(self, node: syntax.Index, places: np.ndarray) -> np.ndarray:
        codes = core.combined_codes([core.exact_codes(pa.array(each, from_pandas=True)).codes for each in places.T])
        first = core.first_rows(codes)
        entries = np.full(len(first) + 1, np.nan)
        for code in np.flatnonzero(first >= 0):
            self._count_term(node.span, 0)
            numbers = tuple(syntax.Number(node.span, place, f"{place:g}") for place in places[first[code]])
            entries[code] = self._scope.number(replace(node, indices=numbers))
        return entries[codes]

    def _call(self, call: syntax.Call) -> Value:
        if call.function in self.equations.links.callables:
            return self.equations.apply(call, [self._value(each) for each in call.arguments])
        if call.function in AGGREGATES and call.arguments:
            return self._aggregate(call, AGGREGATES[call.function])
        if call.function in ("and", "or") and call.arguments:
            return operators.combine(call.function, [self._value(each) for each in call.arguments], call.span)
        if call.function == "length" and len(call.arguments) == 1:
            return Value.of_number(len(self._scope.number_list(call.arguments[0])), call.span)
        function = ROW_FUNCTIONS.get(call.function)
        if call.function == "log" and len(call.arguments) == 1:
            problem = msg("log means base 10 in Excel and base e elsewhere. Write ln(x) or log10(x).")
            raise call.span.refuse(problem)
        if function is None or call.loops or len(call.arguments) not in function.counts:
            usage = function.usage if function else f"{call.function}(x)"
            raise call.span.refuse(msg("“{name}” is a function. Write it as {usage}.", name=call.function, usage=usage))
        return function.apply(call.span, *map(self._value, call.arguments))

    def _aggregate(self, call: syntax.Call, name: str) -> Value:
        if (loops := call.ranging()) and not self._is_four_cells(call):
            return self._series(call, loops)
        only = call.arguments[0]
        if len(call.arguments) == 1 and not isinstance(only, syntax.Range) and not self._is_list(only):
            self.directions[call.span.text] = False
            groups = np.zeros(self.table.row_count, dtype=np.int64) if self.groups is None else self.groups
            return aggregates.down(name, self._value(only), groups, call.span)
        self.directions[call.span.text] = True
        return aggregates.across(name, [each for node in call.arguments for each in self._spread(node)], call.span)

    def _is_four_cells(self, call: syntax.Call) -> bool:
        """`sum(a, b, c, d)` over columns has the shape of `sum(term, i, from, to)`."""
        if call.loops or not self._column_name(index := call.arguments[1]):
            return False
        assert isinstance(index, syntax.Name)
        if any(used.name == index.name for used in syntax.free_names(call.arguments[0])):
            problem = msg(
                "“{name}” is a column, so it cannot also count the terms. Use another letter, or add with +.",
                name=index.name,
            )
            raise index.span.refuse(problem)
        return True

    def _spread(self, node: syntax.Node) -> list[Value]:
        if self._is_list(node):
            return [Value.of_number(number, node.span) for number in self._scope.number_list(node)]
        if not isinstance(node, syntax.Range):
            return [self._value(node)]
        start, stop = sorted(self.table.names.index(self._range_end(end)) for end in (node.first, node.last))
        names = self.table.names[start : stop + 1]
        return [self._column(name, ColumnSpan.of(node.span, name)) for name in names]

    def _range_end(self, node: syntax.Node) -> str:
        if name := self._column_name(node):
            return name
        if isinstance(node, syntax.Number) and node.digits in self.table:
            raise _meant_as_column(node)
        problem = (
            unknown_column(node.name, self.table.names, self._definitions)
            if isinstance(node, syntax.Name)
            else msg("The name of a column is needed here.")
        )
        raise node.span.refuse(problem)

    def _series(self, call: syntax.Call, loops: syntax.Loops) -> Value:
        loop = loops.loops[0]
        is_plain = call.function in syntax.INDEXED_FUNCTIONS and len(loops.loops) == 1 and not loops.where
        if not is_plain or not isinstance(loop.domain, syntax.Range):
            raise call.span.refuse(msg("Here an index runs as in sum(x[i], i, 1, 5)."))
        first, last = (self._value(end).numbers() for end in (loop.domain.first, loop.domain.last))
        steps = np.floor(last - first) + 1
        count, outer = np.max(steps, initial=0, where=steps > 0), self._indices
        if count > MOST_TERMS or count * self.table.row_count > MOST_TERM_CELLS:
            raise _too_many_terms(call.span)
        total = Value("number", np.where(steps <= 0, float(call.function == "prod"), np.nan), call.span)
        for step in range(int(count)):
            self._count_term(call.span, self.table.row_count)
            self._indices = outer | {loop.index: Value("number", first + step, call.span)}
            term = self._value(call.arguments[0])
            term = Value("number", np.where(step < steps, term.numbers(), np.nan), term.span, term.undefined)
            total = aggregates.across(call.function, [total, term], call.span)
        self._indices = outer
        return total

    def _count_term(self, span: Span, cells: int) -> None:
        self._terms += 1
        self.progress.report(self._terms / MOST_TERMS)
        if self._terms > MOST_TERMS or self._terms * cells > MOST_TERM_CELLS:
            raise _too_many_terms(span)


def _too_many_terms(span: Span) -> FormulaError:
    return span.refuse(msg("This has too many terms. For running totals, use Lags and running values."))


def _meant_as_column(node: syntax.Number) -> FormulaError:
    return node.span.refuse(msg("{number} is read as a number. For the column, write `{number}`.", number=node.digits))
