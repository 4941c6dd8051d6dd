"""A fitted equation that a later step can call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from mmdesk.report.outputs import Output


@dataclass(frozen=True)
class Argument:
    """A feature: an amount with the range that was fitted, or a category with its levels."""

    name: str
    symbols: Sequence[str]
    """What the body calls it. A category stands there as the place of its level, from 0."""
    low: float | None = None
    high: float | None = None
    levels: Sequence[str] | None = None


@dataclass(frozen=True)
class Equation(Output):
    target: str
    arguments: Sequence[Argument]
    body: str
    """In the formula language, made of the arguments' symbols and the constants."""
    constants: Mapping[str, float]

    def renamed(self, names: Mapping[str, str]) -> Self:
        arguments = [replace(argument, name=names.get(argument.name, argument.name)) for argument in self.arguments]
        return replace(self, target=names.get(self.target, self.target), arguments=arguments)
