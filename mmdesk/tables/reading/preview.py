"""The first rows of a file under some choices."""

from dataclasses import dataclass, replace
from pathlib import Path

from mmdesk.engine.progress import SILENT, Progress
from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.tables.reading.choices import ImportChoices, Imported
from mmdesk.tables.reading.reader import read_file, sheet_names

PREVIEW_ROWS = 200


@dataclass(frozen=True)
class Preview:
    sheets: tuple[str, ...]
    """Known even when the chosen sheet is refused, so that the user can pick another."""
    outcome: Imported | InputError


def preview_file(path: Path, choices: ImportChoices, progress: Progress = SILENT) -> Preview:
    """The whole file is read, since one late cell decides a column's kind."""
    try:
        imported = read_file(path, choices, progress)
    except InputError as error:
        return Preview(sheet_names(path), error)
    table = imported.table
    head = table.take(range(min(table.row_count, PREVIEW_ROWS)))
    shape = msg("Size: {shape}.", shape=table.shape_text())
    return Preview(imported.sheets, replace(imported, table=head, facts=(shape, *imported.facts)))
