"""The kind of option that holds formulas, and the way from a method's options to their `Scope`."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from mmdesk.errors import InputError
from mmdesk.formula import STANDARD, Dialect, FormulaError, Scope, Sheet, Source, definitions
from mmdesk.formula.columns import columns_named, with_columns_renamed
from mmdesk.i18n import msg
from mmdesk.methods.fields import Field, OtherTable
from mmdesk.methods.inputs import Inputs
from mmdesk.methods.linked_results import LINKS_WITH_DISTRIBUTIONS, Links
from mmdesk.methods.linked_scope import LinkedScope
from mmdesk.methods.options import BaseOptions
from mmdesk.tables import Table
from mmdesk.tables.kinds import as_text, cell_text

Check = Callable[[Mapping[str, Any], Table], object]
"""Reads all the boxes of a form as typed so far, and raises `FormulaError` at the first mistake."""


@dataclass(frozen=True)
class Review:
    """What the window shows of a form as typed so far."""

    mistake: FormulaError | None
    missing_lines: list[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class FormulaText(Field):
    lines: int = 2
    """The height of the box while it is nearly empty."""
    hint: str = ""
    """An example, shown in the empty box."""
    dialect: Dialect = STANDARD
    check: Check | None = None
    """One box of a form carries the check for them all. The window runs it as the user types."""
    completion: Callable[[Mapping[str, Any], Table], list[str]] | None = None
    """Lines that this box lacks, given the other boxes, which one click adds."""

    def parse(self, value: Any, table: Table) -> str:
        if isinstance(value, list | tuple) and all(isinstance(line, str) for line in value):
            return "\n".join(value)
        if isinstance(value, list | tuple | dict):
            raise InputError(msg("Give the formulas as text, one to a line."))
        return value if isinstance(value, str) else cell_text(value) or ""

    def review(self, options: Mapping[str, Any], table: Table) -> Review:
        """A field that is not filled in yet is no mistake."""
        mistake, missing_lines = None, []
        try:
            if self.check:
                self.check(options, table)
        except InputError as error:
            if isinstance(error, FormulaError) and error.span.source.text.strip():
                mistake = error
        with suppress(InputError):
            missing_lines = self.completion(options, table) if self.completion else []
        return Review(mistake, missing_lines)

    def columns(self, value: Any, names: Sequence[str]) -> list[str]:
        return columns_named(_as_text(value), self.dialect, names)

    def renamed(self, value: Any, names: Mapping[str, str]) -> Any:
        return with_columns_renamed(value, self.dialect, names) if isinstance(value, str) else value


@dataclass(frozen=True, eq=False)
class NamedTables(Field):
    """More tables for a model, whose columns are typed `name.column`."""

    def parse(self, value: Any, table: Table) -> dict[str, Table]:
        if not isinstance(value, Mapping):
            raise InputError(msg("Give each table under the name that the formulas use."))
        return {str(name): OtherTable(self.label, self.help).parse(other, table) for name, other in value.items()}


PARAMETERS = FormulaText(
    msg("Parameters"),
    msg("Names for numbers, lists, matrices and parts of formulas, one to a line, in any order."),
    hint="n = 5; c = [4, 7, 2]",
    lines=1,
)
TABLES = NamedTables(
    msg("More tables"), msg("A column of one of these tables is typed as table.column."), advanced=True
)


@dataclass(frozen=True)
class Boxes:
    """The formula boxes of one method, from a run's options or from a form that is being filled."""

    model: type[BaseOptions]
    options: Mapping[str, Any]
    table: Table

    @classmethod
    def of(cls, options: BaseOptions, table: Table) -> "Boxes":
        return cls(type(options), dict(options), table)

    def source(self, name: str) -> Source:
        label = next(option.field.label for option in self.model.declared() if option.name == name)
        return Source(_as_text(self.options.get(name)), name, label, self.links.callables)

    @cached_property
    def links(self) -> Links:
        return LINKS_WITH_DISTRIBUTIONS.parse(self.options.get("links") or {}, self.table)

    def scope(self, given: Mapping[str, float] | None = None) -> Scope:
        """A fresh scope with the table, and with `parameters`, `tables` and `links` where the method has them."""
        typed = _as_text(self.options.get("parameters"))
        parameters = definitions(Source(typed, "parameters", PARAMETERS.label, self.links.callables))
        others = {name: sheet_of(other) for name, other in (self.options.get("tables") or {}).items()}
        return Scope(parameters, sheet_of(self.table), others, given, LinkedScope(self.links))

    def scopes_like(self, first: Scope) -> Callable[[Mapping[str, float]], Scope]:
        """`scope` for many stages, which work out once whatever is the same in them all."""
        fixed = first.fixed_values()
        return lambda given: first.anew(given, fixed, LinkedScope(self.links))


def renamed_in_named_table(
    model: type[BaseOptions], options: Mapping[str, Any], table: object, names: Mapping[str, str]
) -> dict[str, Any]:
    """The same options after columns were renamed in `table`, if that is one of a model's further tables."""
    renamed = dict(options)
    aliases = [alias for alias, other in (options.get("tables") or {}).items() if other == table]
    for option in model.declared():
        if isinstance(option.field, FormulaText) and isinstance(options.get(option.name), str):
            for alias in aliases:
                renamed[option.name] = with_columns_renamed(renamed[option.name], option.field.dialect, names, alias)
    return renamed


def sheet_of(table: Table) -> Sheet:
    return Sheet(table.names, table.row_count, partial(_cells, Inputs(table)))


def _cells(inputs: Inputs, name: str) -> np.ndarray:
    if inputs.is_numeric(name):
        return inputs.numbers(name)
    return np.array(as_text(inputs.table[name].cells).to_pylist(), dtype=object)


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "\n".join(map(str, value))
    return "" if value is None else str(value)
