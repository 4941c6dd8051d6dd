"""An option that is several of a few named things."""

from dataclasses import dataclass
from typing import Any

from mmdesk.methods.fields import Choice, as_list
from mmdesk.tables import Table


@dataclass(frozen=True, eq=False)
class Choices(Choice):
    """A tuple, in the order of `choices` whatever order they were given in."""

    def parse(self, value: Any, table: Table) -> tuple[Any, ...]:
        chosen = [Choice.parse(self, entry, table) for entry in as_list(value)]
        return tuple(choice for choice in self.choices if choice in chosen)
