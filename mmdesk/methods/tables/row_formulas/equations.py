"""Fitted equations of earlier results, worked out for every row."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.core import tables as core
from mmdesk.formula import Program, Scope, Source, parse_formula, syntax
from mmdesk.methods.linked_results import Links
from mmdesk.methods.linked_scope import called_equations
from mmdesk.methods.tables.row_formulas.values import Value, computed
from mmdesk.report.equation import Argument, Equation


@dataclass
class RowEquations:
    links: Links = field(default_factory=Links)
    handed: list[tuple[str, Argument, np.ndarray]] = field(default_factory=list)
    """The amounts that each equation was given, to be held against its fitted range."""

    def apply(self, call: syntax.Call, arguments: Sequence[Value]) -> Value:
        """A row whose group or level was not fitted is undefined."""
        link, size = self.links.by_name[call.function], max(map(len, arguments), default=1)
        equations = called_equations(link, call)
        groups = _places(arguments[0], list(link.by_group), size) if link.by_group else np.zeros(size)
        result = np.full(size, np.nan)
        for place, equation in enumerate(equations):
            rows = np.flatnonzero(groups == place)
            if not len(rows):
                continue
            columns = []
            for argument, value in zip(equation.arguments, arguments[bool(link.by_group) :], strict=True):
                if argument.levels is None:
                    columns.append(np.broadcast_to(value.numbers(), size)[rows])
                    self.handed.append((call.function, argument, columns[-1][None]))
                else:
                    columns.append(_places(value, argument.levels, size)[rows])
            result[rows] = _evaluated(equation, columns)
        return computed(result, arguments, call.span)


def _places(value: Value, levels: Sequence[str], size: int) -> np.ndarray:
    found = pc.index_in(core.as_keys(value.texts(size)), core.as_keys(pa.array(levels)))
    return np.asarray(found, dtype=float)


def _evaluated(equation: Equation, columns: Sequence[np.ndarray]) -> np.ndarray:
    source, scope, points = Source(equation.body), Scope(given=equation.constants), []
    for argument, column in zip(equation.arguments, columns, strict=True):
        for symbol in argument.symbols:
            scope.declare(syntax.Name(source.whole(), symbol))
            points.append(column)
    values = Program([scope.expand(parse_formula(source))])(np.array(points))[0]
    return np.where(np.isnan(columns).any(axis=0), np.nan, values)
