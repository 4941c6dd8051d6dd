"""A large matrix among a report's values, which becomes a dict of dicts only when it is read as one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class NamedMatrix(Mapping[str, dict[str, float]]):
    rows: Sequence[str]
    columns: Sequence[str]
    cells: np.ndarray

    def __getitem__(self, row: str) -> dict[str, float]:
        if row not in self.rows:
            raise KeyError(row)
        return dict(zip(self.columns, self.cells[self.rows.index(row)].tolist(), strict=True))

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)
