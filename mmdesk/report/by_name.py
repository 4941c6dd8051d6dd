"""A value for each variable, constraint or node, among a report's values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa


@dataclass(frozen=True, eq=False)
class ByName(Mapping[str, Any]):
    """Two arrays until it is read: a dict of 100,000 entries would stall the window as it arrives."""

    names: pa.Array
    cells: np.ndarray | pa.Array

    def __reduce__(self) -> tuple[Any, ...]:
        return ByName, (self.names, self.cells)

    @cached_property
    def _entries(self) -> dict[str, Any]:
        return dict(zip(self.names.to_pylist(), self.cells.tolist(), strict=True))

    def __getitem__(self, name: str) -> Any:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
