"""Deeply nested values of a report, such as a large tree."""

import json
from collections.abc import ItemsView, Iterator, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class PackedValues(Mapping[str, Any]):
    """One text until it is read. A dict for each node would stall the window as it arrives, and as it is saved."""

    text: str

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "PackedValues":
        return cls(json.dumps(values, ensure_ascii=False))

    def items(self) -> ItemsView[str, Any]:
        """Unpacks once, where `Mapping` would for each key."""
        return json.loads(self.text).items()

    def __getitem__(self, key: str) -> Any:
        return json.loads(self.text)[key]

    def __iter__(self) -> Iterator[str]:
        return iter(json.loads(self.text))

    def __len__(self) -> int:
        return len(json.loads(self.text))
