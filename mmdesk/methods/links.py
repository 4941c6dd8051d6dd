"""Option values that point into a project. They are replaced by the report or table before a run."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

_PLAIN_TYPES = frozenset({int, float, str})


@dataclass(frozen=True)
class StepLink:
    id: str


@dataclass(frozen=True)
class TableLink:
    id: str


def links_in(value: Any) -> Iterator[StepLink | TableLink]:
    if isinstance(value, StepLink | TableLink):
        yield value
    elif isinstance(value, Mapping | list | tuple) and not _is_plain_matrix(value):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from links_in(item)


def substituted(value: Any, substitute: Callable[[Any], Any]) -> Any:
    """A copy of nested options with `substitute` applied to every key and leaf, but for the cells of typed matrices."""
    if _is_plain_matrix(value):
        return list(map(list, value))
    if isinstance(value, Mapping):
        return {substitute(key): substituted(item, substitute) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [substituted(item, substitute) for item in value]
    return substitute(value)


def _is_plain_matrix(value: Any) -> bool:
    """Typed matrices are the bulk of large options, and hold no links."""
    is_rows = type(value) is list and set(map(type, value)) == {list}
    return is_rows and _PLAIN_TYPES.issuperset(map(type, chain.from_iterable(value)))
