"""Which class counts as positive."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg
from mmdesk.methods import Rows
from mmdesk.methods.cell_fields import CellName
from mmdesk.tables import Table
from mmdesk.tables.levels import Levels

_AFFIRMATIVE = {"yes", "true", "positive", "是", "有", "阳性"}


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassName(CellName):
    def offered(self, options: Mapping[str, Any], table: Table) -> list[str]:
        target = options.get(self.label_option) or ""
        return Levels.of(table[target].cells).names if target in table else []


def positive_code(rows: Rows, target: str, levels: Levels, positive: str | None) -> int:
    """The given class; else the larger of two numbers, or the one of two texts that says yes."""
    if len(levels) < 2:
        raise InputError(
            msg("“{column}” has only one class. Both positive and negative rows are needed.", column=target), "target"
        )
    if positive is None:
        affirmative = [code for code, name in enumerate(levels.names) if name.casefold() in _AFFIRMATIVE]
        if len(levels) == 2 and rows.inputs.table[target].kind == "number":
            return 1
        if len(levels) == 2 and len(affirmative) == 1:
            return affirmative[0]
    for spelling in (str, str.casefold):
        if positive is not None and spelling(positive) in (names := [spelling(name) for name in levels.names]):
            return names.index(spelling(positive))
    message = msg(
        "Choose the positive class (positive) among those of “{column}”: {classes}.",
        column=target,
        classes=listing(levels.names),
    )
    raise InputError(message, "positive")
