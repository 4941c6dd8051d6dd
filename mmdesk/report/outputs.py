"""What a later step may read from an earlier result, besides its columns and its table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from mmdesk.i18n import Text


@dataclass(frozen=True)
class Output:
    """Subclass this in the `report` package, as a frozen dataclass, and it is saved with the project."""

    def renamed(self, names: Mapping[str, str]) -> Self:
        """The same output after the columns that it mentions were renamed."""
        return self


@dataclass(frozen=True)
class Weights(Output):
    by_name: Mapping[str, float]
    source: Text | None = None
    """The title of the result that they were taken from, which the report cites."""

    def renamed(self, names: Mapping[str, str]) -> Self:
        return replace(self, by_name={names.get(name, name): weight for name, weight in self.by_name.items()})


@dataclass(frozen=True)
class OutputsByRun(Output):
    """What each run gave, when a method ran once for each group or column."""

    by_run: Mapping[str, Sequence[Output]]

    def renamed(self, names: Mapping[str, str]) -> Self:
        return replace(
            self, by_run={run: [each.renamed(names) for each in outputs] for run, outputs in self.by_run.items()}
        )
