"""A sheet or text file as a rectangle of trimmed texts, before anything is decided about it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mmdesk.tables.numbers import Cells
from mmdesk.tables.reading.choices import CellRange

Row = list[str | None]


@dataclass(frozen=True)
class Grid:
    columns: list[Cells]
    merged: tuple[CellRange, ...] = ()
    """Every cell of a merged range already holds its value."""
    is_text_file: bool = False
    decimal_comma: bool = False

    @property
    def row_count(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, start: int, stop: int) -> list[Row]:
        block = [column[start:stop].to_pylist() for column in self.columns]
        return [list(row) for row in zip(*block, strict=True)]

    def filled_counts(self) -> np.ndarray:
        counts = np.zeros(self.row_count, dtype=np.int32)
        for column in self.columns:
            counts += np.asarray(column.is_valid()) if column.null_count else 1
        return counts

    def cut(self, area: CellRange) -> Grid:
        merged = tuple(
            CellRange(span.top - area.top, span.left - area.left, span.bottom - area.top, span.right - area.left)
            for span in self.merged
            if span.bottom > area.top and span.top < area.bottom and span.right > area.left and span.left < area.right
        )
        columns = [column[area.top : area.bottom] for column in self.columns[area.left : area.right]]
        return replace(self, columns=columns, merged=merged)

    def without_margins(self) -> Grid:
        """Without the empty rows and columns around the cells."""
        rows = np.flatnonzero(self.filled_counts())
        used = [index for index, column in enumerate(self.columns) if column.null_count < len(column)]
        if not used:
            return replace(self, columns=[])
        return self.cut(CellRange(int(rows[0]), used[0], int(rows[-1]) + 1, used[-1] + 1))

    def merged_across(self, row: int) -> list[CellRange]:
        return [span for span in self.merged if span.top <= row < span.bottom and span.right - span.left > 1]
