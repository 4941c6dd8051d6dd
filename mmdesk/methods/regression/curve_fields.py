"""The options that are special to curve fitting."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods import fields
from mmdesk.tables import Column, roles


@dataclass(frozen=True, eq=False, kw_only=True)
class Abscissa(fields.Columns):
    """Preselects one column: the time if there is one."""

    def suggest(self, free: Sequence[Column]) -> Any:
        numeric = [column for column in free if column.kind == "number"]
        suitable = [*filter(roles.is_time, numeric), *filter(roles.is_measure, numeric), *numeric]
        return [column.name for column in suitable[:1]]


@dataclass(frozen=True, eq=False)
class StartValues(fields.ByColumn):
    """By parameter. Its editor also sets the bounds."""

    def renamed(self, value: Any, names: Any) -> Any:
        return value


@dataclass(frozen=True, eq=False)
class Bounds(StartValues):
    def parse_entry(self, entry: Any) -> tuple[float, float]:
        ends = fields.as_list(entry)
        if len(ends) != 2:
            raise InputError(msg("Give a lower and an upper bound, either of which may be empty."))
        low, high = (
            open_end if end in (None, "", open_end) else fields.parse_number(end)
            for end, open_end in zip(ends, (-math.inf, math.inf), strict=True)
        )
        if low > high:
            raise InputError(msg("The low end {low:full} is above the high end {high:full}.", low=low, high=high))
        return low, high
