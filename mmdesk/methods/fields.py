"""The kinds of option. A kind checks a value, knows which columns it names, and has one editor in the window."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Any, Literal

import pyarrow as pa

from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg
from mmdesk.report import Report, Weights
from mmdesk.tables import Column as TableColumn
from mmdesk.tables import Kind, Table, roles
from mmdesk.tables.kinds import cell_text
from mmdesk.tables.numbers import parse_numbers

Role = Literal["measure", "label", "time", "category"]
_ROLE_TESTS = {
    "measure": roles.is_measure,
    "label": roles.is_label,
    "time": roles.is_time,
    "category": roles.is_category,
}
NUMERIC: tuple[Kind, ...] = ("number",)
ANY_KIND: tuple[Kind, ...] = ("number", "date", "text")


class When:
    """Holds while an option has one of these values."""

    def __init__(self, option: str, *values: Any) -> None:
        self.option = option
        self.values = values

    def __call__(self, options: Mapping[str, Any]) -> bool:
        return options.get(self.option) in self.values


@dataclass(frozen=True, eq=False)
class Field:
    label: Message
    help: Message
    """One line in plain words."""
    _: KW_ONLY
    advanced: bool = False
    when: Callable[[Mapping[str, Any]], bool] | None = None
    """The field is in the form only while this holds for the options."""
    edited_with: str | None = None
    """Another option whose editor also edits this one."""

    def parse(self, value: Any, table: Table) -> Any:
        """The value that the method gets. Raises `InputError`, to which the field's name is added."""
        return value

    def columns(self, value: Any, names: Sequence[str]) -> list[str]:
        """The columns that an unchecked value names."""
        return []

    def renamed(self, value: Any, names: Mapping[str, str]) -> Any:
        return value

    def renamed_in_other(self, value: Any, names: Mapping[str, str]) -> Any:
        """For fields that name the columns of a second table, after those were renamed."""
        return value

    def suggest(self, free: Sequence[TableColumn]) -> Any:
        """What to preselect among the columns that no earlier field took."""
        return None

    def is_shown(self, options: Mapping[str, Any]) -> bool:
        return self.when is None or self.when(options)


@dataclass(frozen=True, eq=False)
class Flag(Field):
    def parse(self, value: Any, table: Table) -> bool:
        if value not in (True, False):
            raise InputError(msg("This must be true or false."))
        return bool(value)


@dataclass(frozen=True, eq=False)
class Choice(Field):
    choices: Mapping[Any, Message]
    """A None key is the automatic choice."""

    def parse(self, value: Any, table: Table) -> Any:
        for choice in self.choices:
            if choice == value:
                return choice
        known = [str(choice) for choice in self.choices if choice is not None]
        raise InputError(msg("“{value}” is not one of: {choices}.", value=str(value), choices=known))


@dataclass(frozen=True, eq=False)
class Words(Field):
    """Plain text."""

    lines: int = 1

    def parse(self, value: Any, table: Table) -> str | None:
        return cell_text(value)


@dataclass(frozen=True, eq=False, kw_only=True)
class Number(Field):
    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None
    below: float | None = None
    when_empty: Message | None = None
    """What leaving it empty means, where that is not an automatic choice."""

    def parse(self, value: Any, table: Table) -> Any:
        number = parse_number(value)
        if self.at_least is not None and number < self.at_least:
            raise InputError(
                msg("{value:full} is too small: the least is {limit:full}.", value=number, limit=self.at_least)
            )
        if self.above is not None and number <= self.above:
            raise InputError(
                msg("{value:full} is too small: it must be above {limit:full}.", value=number, limit=self.above)
            )
        if self.at_most is not None and number > self.at_most:
            raise InputError(
                msg("{value:full} is too large: the most is {limit:full}.", value=number, limit=self.at_most)
            )
        if self.below is not None and number >= self.below:
            raise InputError(
                msg("{value:full} is too large: it must be below {limit:full}.", value=number, limit=self.below)
            )
        return number


@dataclass(frozen=True, eq=False, kw_only=True)
class Integer(Number):
    def parse(self, value: Any, table: Table) -> int:
        return _whole(super().parse(value, table))


@dataclass(frozen=True, eq=False, kw_only=True)
class Numbers(Number):
    """A list of numbers, each within the limits."""

    whole: bool = False
    count: int | None = None

    def parse(self, value: Any, table: Table) -> list[Any]:
        numbers = [Number.parse(self, item, table) for item in as_list(value)]
        if self.count is not None and len(numbers) != self.count:
            raise InputError(msg("Give exactly {count} numbers.", count=self.count))
        return [_whole(number) for number in numbers] if self.whole else numbers


@dataclass(frozen=True, eq=False, kw_only=True)
class Column(Field):
    kinds: tuple[Kind, ...] = NUMERIC
    """What the picker offers. The cells themselves are checked when the method reads them."""
    role: Role | None = None
    """What to preselect."""

    def parse(self, value: Any, table: Table) -> Any:
        if isinstance(value, list | tuple | dict):
            raise InputError(msg("Give one column name here."))
        return table[_name(value)].name

    def columns(self, value: Any, names: Sequence[str]) -> list[str]:
        return [_name(value)] if value != "" else []

    def renamed(self, value: Any, names: Mapping[str, str]) -> Any:
        return names.get(_name(value), value)

    def suggest(self, free: Sequence[TableColumn]) -> Any:
        return next(iter(self._fitting(free)), None)

    def _fitting(self, free: Sequence[TableColumn]) -> Iterable[str]:
        if self.role is None:
            return ()
        return (column.name for column in free if column.kind in self.kinds and _ROLE_TESTS[self.role](column))


@dataclass(frozen=True, eq=False, kw_only=True)
class Columns(Column):
    """Several columns. `W001..W240` means those two and all that stand between them."""

    at_least: int = 1

    def parse(self, value: Any, table: Table) -> list[str]:
        names = [table[name].name for name in self.columns(value, table.names)]
        if len(names) < self.at_least:
            raise InputError(msg("Choose at least {count} columns.", count=self.at_least))
        return names

    def columns(self, value: Any, names: Sequence[str]) -> list[str]:
        places = {name: place for place, name in enumerate(names)}
        found: list[str] = []
        for entry in map(_name, as_list(value)):
            first, _, last = (part.strip() for part in entry.partition(".."))
            if entry not in places and first in places and last in places:
                start, stop = sorted((places[first], places[last]))
                found += names[start : stop + 1]
            else:
                found.append(entry)
        return list(dict.fromkeys(found))

    def renamed(self, value: Any, names: Mapping[str, str]) -> Any:
        def rename(entry: str) -> str:
            return names.get(entry) or "..".join(names.get(end, end) for end in entry.split(".."))

        return [rename(_name(entry)) for entry in as_list(value)]

    def suggest(self, free: Sequence[TableColumn]) -> Any:
        return list(self._fitting(free))


@dataclass(frozen=True, eq=False)
class ByColumn(Field):
    """A number for each of some columns."""

    def parse(self, value: Any, table: Table) -> Any:
        if not isinstance(value, Mapping):
            raise InputError(msg("Give a value for each column, by the column's name."))
        parsed = {}
        for name, entry in value.items():
            try:
                parsed[_name(name)] = self.parse_entry(entry)
            except InputError as error:
                raise InputError(msg("“{column}”: {problem}", column=_name(name), problem=error.message)) from error
        return parsed

    def parse_entry(self, entry: Any) -> Any:
        return parse_number(entry)

    def renamed(self, value: Any, names: Mapping[str, str]) -> Any:
        if not isinstance(value, Mapping):
            return value
        return {names.get(name, name): entry for name, entry in value.items()}


@dataclass(frozen=True, eq=False)
class IntervalByColumn(ByColumn):
    def parse_entry(self, entry: Any) -> tuple[float, float]:
        ends = [parse_number(end) for end in as_list(entry)]
        if len(ends) != 2:
            raise InputError(msg("Give the interval as two numbers, such as 10, 20."))
        if ends[0] > ends[1]:
            raise InputError(
                msg("The low end {low:full} is above the high end {high:full}.", low=ends[0], high=ends[1])
            )
        return ends[0], ends[1]


@dataclass(frozen=True, eq=False)
class WeightsByName(ByColumn):
    """Typed weights, or an earlier result that gives weights."""

    def parse(self, value: Any, table: Table) -> Any:
        if not isinstance(value, Report):
            return Weights(super().parse(value, table))
        weights = value.output(Weights)
        if weights is None:
            raise InputError(msg("The result “{name}” gives no weights. Choose another.", name=value.title))
        return replace(weights, source=value.title)

    def parse_entry(self, entry: Any) -> float:
        weight = parse_number(entry)
        if weight < 0:
            raise InputError(msg("A weight cannot be negative."))
        return weight


@dataclass(frozen=True, eq=False)
class OtherTable(Field):
    """A second table: an open one in the window; a path, a DataFrame or `{column: cells}` in a script."""

    def parse(self, value: Any, table: Table) -> Any:
        from mmdesk.tables.reading import to_table

        return to_table(value)


def parse_number(value: Any) -> float:
    """A number as people type it: `0.5`, `1/3`, `5%`, `12,000`, also in full-width characters."""
    number = math.nan
    try:
        if isinstance(value, Real) and not isinstance(value, bool):
            number = float(value)
        elif isinstance(value, str):
            numerator, slash, denominator = value.replace("／", "/").partition("/")
            number = _typed_number(numerator) / (_typed_number(denominator) if slash else 1)
    except (ArithmeticError, ValueError):
        pass
    if value is None or value == "":
        raise InputError(msg("A number is missing."))
    if not math.isfinite(number):
        raise InputError(msg("“{value}” is not a number.", value=str(value)))
    return number


def as_list(value: Any) -> list[Any]:
    """One value where a list is expected is a list of one."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]


def _typed_number(text: str) -> float:
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text):
        return float(text)  # Spares a form the start-up of Arrow's converters.
    number = parse_numbers(pa.array([text.strip()]))[0].as_py()
    return math.nan if number is None else number


def _whole(number: float) -> int:
    if not number.is_integer():
        raise InputError(msg("{value:full} is not a whole number.", value=number))
    return int(number)


def _name(value: Any) -> str:
    return cell_text(value) or ""


ALPHA = Number(msg("Significance level"), msg("0.05 gives 95% intervals."), above=0, below=1, advanced=True)
SEED = Integer(
    msg("Random seed"), msg("The same seed gives the same result."), at_least=0, at_most=2**32 - 1, advanced=True
)
LABEL = Column(
    msg("Row names"), msg("The column that names each row in the tables and charts."), kinds=ANY_KIND, role="label"
)
