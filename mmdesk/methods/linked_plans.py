"""A solved model's values, out of its scope and into that of a later step."""

from collections.abc import Sequence

import numpy as np

from mmdesk.formula import Constant, Expression, Program, Scope
from mmdesk.formula.containers import Array, Family, Value, Vocabulary
from mmdesk.report.linkable import SolvedPlan, StoredList, StoredValue


def solved_plan(scope: Scope, point: np.ndarray, objectives: Sequence[float]) -> SolvedPlan:
    def stored(entries: Expression) -> StoredList:
        if not isinstance(entries, Constant):
            return StoredList(Program([entries])(point[:, None])[:, 0])
        return StoredList(scope.vocabulary.names(entries) if entries.is_text else entries.values, entries.is_member)

    variables, parameters = {}, {}
    for name, value in scope.named_values().items():
        entries = value if isinstance(value, Expression) else value.entries
        shape = value.shape if isinstance(value, Array) else ()
        keys = [stored(key) for key in value.keys] if isinstance(value, Family) else []
        if scope.is_parameter(name) or isinstance(entries, Constant):
            parameters[name] = StoredValue(stored(entries), shape, keys, scope.names_behind(name))
        else:
            variables[name] = StoredValue(stored(entries), shape, keys)
    return SolvedPlan([float(objective) for objective in objectives], variables, parameters)


def restored(value: StoredValue, vocabulary: Vocabulary) -> Value:
    entries = constant_of(value.entries, vocabulary)
    if value.keys:
        return Family(entries, tuple(constant_of(key, vocabulary) for key in value.keys))
    return Array(entries, tuple(value.shape)) if value.shape else entries


def constant_of(stored: StoredList, vocabulary: Vocabulary) -> Constant:
    if isinstance(stored.items, np.ndarray):
        return Constant(stored.items, is_member=stored.is_member)
    codes = [vocabulary.code(text) if text else np.nan for text in stored.items]
    return Constant(codes, is_text=True, is_member=stored.is_member)
