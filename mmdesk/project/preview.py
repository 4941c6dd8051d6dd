"""What a step would make, cut down to what fits under its form."""

from collections.abc import Sequence
from dataclasses import dataclass

from mmdesk.engine.progress import SILENT, Progress
from mmdesk.methods.tables.steps import head_of
from mmdesk.project.runs import Request, perform
from mmdesk.report import Caution, TableBlock
from mmdesk.tables import Column

_ROWS = 20
_COLUMNS = 30


@dataclass(frozen=True)
class Glimpse:
    rows_in: int
    rows_out: int
    first_rows: TableBlock
    warnings: Sequence[Caution]
    matches: TableBlock | None
    unmatched: TableBlock | None
    """With `matches`, what a join found."""


def first_rows_of(columns: Sequence[Column]) -> TableBlock:
    return TableBlock("first_rows", "", head_of(columns, _ROWS, _COLUMNS))


def glimpse(request: Request, progress: Progress = SILENT) -> Glimpse:
    """The whole step is run, since its last row can change its counts or be refused."""
    report = perform(request, progress)
    columns = report.columns if report.table is None else report.table.columns
    tables = {block.id: block for block in report.blocks if isinstance(block, TableBlock)}
    return Glimpse(
        request.table.row_count if request.table else 0,
        len(columns[0]) if columns else 0,
        first_rows_of(columns),
        report.warnings,
        tables.get("matches"),
        tables.get("unmatched"),
    )
