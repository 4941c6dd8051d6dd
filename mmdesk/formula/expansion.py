"""Syntax trees to expressions: arithmetic, conditions and calls, for all the rows of a frame at once."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mmdesk.formula import functions, syntax
from mmdesk.formula.ambiguity import two_readings
from mmdesk.formula.containers import Array, Collection, Value
from mmdesk.formula.expressions import Apply, Constant, Expression, Merge, Reduce, Total
from mmdesk.formula.frames import SINGLE, Frame
from mmdesk.formula.indexing import Indexer
from mmdesk.formula.source import FormulaError, Span
from mmdesk.i18n import msg

Branch = Callable[[Frame], Expression]


class Expander(Indexer):
    def value(self, node: syntax.Node, frame: Frame = SINGLE) -> Value:
        self.charge(node.span, steps=frame.size)
        match node:
            case syntax.Number():
                return self._number(node, frame)
            case syntax.Quoted():
                return Constant.filled(self.vocabulary.code(node.text), frame.size, is_text=True)
            case syntax.Name():
                return self._named(node, frame)
            case syntax.Group():
                return self.value(node.inner, frame)
            case syntax.Index():
                return self.entry(node, frame)
            case syntax.Call():
                return self._call(node, frame)
            case syntax.TableColumn():
                return self.data.column(node)
            case syntax.List() | syntax.Range():
                return self.listed(node, frame)
        return self._operation(node, frame)

    def _operation(self, node: syntax.Node, frame: Frame) -> Expression:
        match node:
            case syntax.Unary(operator="+"):
                return self.expand(node.operand, frame)
            case syntax.Unary():
                operation = np.negative if node.operator == "-" else functions.negation
                return Apply(operation, [self.expand(node.operand, frame)], node.span).folded()
            case syntax.Power():
                return self._power(node, frame)
            case syntax.Sum():
                return self._sum(node, frame)
            case syntax.Product():
                return self._product(node, frame)
            case syntax.Comparison():
                return self._comparison(node, frame)
            case syntax.Logic():
                return self._logic(node, frame)
        raise node.span.refuse(msg("“{word}” cannot stand here.", word=node.span.text))

    def _number(self, node: syntax.Number, frame: Frame) -> Constant:
        name = node.digits.lstrip("0123456789.")
        if name[1:].isdigit() and (name in frame.indices or self.is_declared(name) or name in self.data.main.names):
            mantissa = node.digits.removesuffix(name)
            raise two_readings(node.span, f"{mantissa}*{name}", f"{mantissa}*10^{name[1:]}")
        return Constant.filled(node.value, frame.size)

    def _named(self, node: syntax.Name, frame: Frame) -> Value:
        if node.name in frame.indices:
            return frame.indices[node.name]
        value = self.look_up(node, frame)
        return _repeated(value, frame) if isinstance(value, Expression) else value

    def _sum(self, node: syntax.Sum, frame: Frame) -> Expression:
        terms = [self.expand(term, frame) for term in node.operands]
        # Arithmetic on data and indices folds away, so it adds no terms.
        unknown = sum(not isinstance(term, Constant) for term in terms)
        self.charge(node.span, terms=max(0, unknown - 1) * frame.size)
        return Total(terms, [1 if operator == "+" else -1 for operator in node.operators]).folded()

    def _power(self, node: syntax.Power, frame: Frame) -> Expression:
        base, exponent = self.expand(node.base, frame), self.expand(node.exponent, frame)
        if isinstance(exponent, Constant) and np.all(exponent.values == 2):
            return Apply(np.square, [base], node.span).folded()
        return Apply(functions.power, [base, exponent], node.span).folded()

    def _product(self, node: syntax.Product, frame: Frame) -> Expression:
        product = self.expand(node.operands[0], frame)
        for operator, factor in zip(node.operators, node.operands[1:], strict=True):
            operation = functions.divide if operator == "/" else np.multiply
            product = Apply(operation, [product, self.expand(factor, frame)], node.span).folded()
        return product

    def _comparison(self, node: syntax.Comparison, frame: Frame) -> Expression:
        sides = [self.scalar(operand, frame) for operand in node.operands]
        holds: Expression | None = None
        for operator, left, right in zip(node.operators, sides, sides[1:], strict=False):
            if left.is_text != right.is_text:
                raise node.span.refuse(msg("This compares a text with a number. Put a text in quotes."))
            if left.is_text and operator not in ("=", "!="):
                raise node.span.refuse(msg("Texts can only be compared by = and !=."))
            link = Apply(functions.COMPARISONS[operator], [left, right], node.span).folded()
            holds = link if holds is None else Apply(np.minimum, [holds, link], node.span).folded()
        assert holds is not None
        return holds

    def _logic(self, node: syntax.Logic, frame: Frame) -> Expression:
        result = self._truth(node.operands[0], frame)
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            undecided: Branch = partial(self._truth, operand)
            decided: Branch = partial(_everywhere, float(operator == "or"))
            branches = (undecided, decided) if operator == "and" else (decided, undecided)
            result = self._choose(result, branches, frame, node.span)
        return result

    def _truth(self, node: syntax.Node, frame: Frame) -> Expression:
        return Apply(functions.truth, [self.expand(node, frame)], node.span).folded()

    def _choose(self, condition: Expression, branches: tuple[Branch, Branch], frame: Frame, span: Span) -> Expression:
        """A known condition sends each row down one branch only, so the other may be out of range there."""
        if not isinstance(condition, Constant):
            sides = [branch(frame) for branch in branches]
            if any(side.is_text for side in sides):
                raise span.refuse(msg("A text cannot depend on the variables."))
            return Apply(functions.choose, [condition, *sides], span)
        rows = [np.flatnonzero(np.abs(condition.values) > 0), np.flatnonzero(condition.values == 0)]
        sides = [branch(frame.take(taken)) for branch, taken in zip(branches, rows, strict=True)]
        for side in sides:
            if side.size == frame.size:
                return side
        self.refuse_mixed(sides, span)
        return Merge(sides, rows, frame.size).folded()

    def _call(self, call: syntax.Call, frame: Frame) -> Value:
        function, arguments = call.function, call.arguments
        if function in functions.REDUCTIONS and arguments:
            return self._reduction(call, frame)
        if call.loops:
            raise _misused(call)
        if function in functions.OF_ONE_NUMBER and len(arguments) == 1:
            return Apply(functions.OF_ONE_NUMBER[function], [self.expand(arguments[0], frame)], call.span).folded()
        match function, arguments:
            case "mod", (_, _):
                return Apply(np.mod, [self.expand(argument, frame) for argument in arguments], call.span).folded()
            case "if", (condition, if_true, if_false):
                branches = partial(self.scalar, if_true), partial(self.scalar, if_false)
                return self._choose(self.expand(condition, frame), branches, frame, call.span)
            case "length", (whole,):
                found = self.collection(whole, frame)
                return Constant.filled(found.shape[0] if isinstance(found, Array) else found.entries.size, frame.size)
            case "exists", (syntax.Index() as entry,):
                return self.exists(entry, frame)
        return self._data_call(call, frame)

    def _data_call(self, call: syntax.Call, frame: Frame) -> Collection:
        match call.function, call.arguments:
            case "set", (column,):
                return self.members_of(column, frame)
            case "lookup", (_, _, *_):
                return self.data.lookup(call)
            case "matrix", (_, *_):
                return self.matrix(call, frame)
        raise _misused(call)

    def _reduction(self, call: syntax.Call, frame: Frame) -> Expression:
        operation = functions.REDUCTIONS[call.function]
        if loops := call.ranging():
            inner, owners = self.unroll(loops, frame)
            counts = np.bincount(owners, minlength=frame.size)
            return Reduce(operation, self.expand(call.arguments[0], inner), counts, call.span).folded()
        if len(call.arguments) == 1:
            entries = self.all_entries(call.arguments[0], frame)
            return _repeated(Reduce(operation, entries, np.array([entries.size]), call.span).folded(), frame)
        if call.function in syntax.INDEXED_FUNCTIONS:
            raise _misused(call)
        result = self.expand(call.arguments[0], frame)
        for argument in call.arguments[1:]:
            result = Apply(operation, [result, self.expand(argument, frame)], call.span).folded()
        return result


def _repeated(single: Expression, frame: Frame) -> Expression:
    return single if frame.size == 1 else single.take(np.zeros(frame.size, dtype=int))


def _everywhere(value: float, frame: Frame) -> Constant:
    return Constant.filled(value, frame.size)


def _misused(call: syntax.Call) -> FormulaError:
    if call.function not in functions.USAGE:
        return call.span.refuse(msg("“{word}” cannot stand here.", word=call.function))
    usage = functions.USAGE[call.function]
    return call.span.refuse(
        msg("These arguments do not fit {name}. Write it as {usage}.", name=call.function, usage=usage)
    )
