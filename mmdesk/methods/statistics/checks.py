"""Reading and refusing, as several statistical methods do it."""

from collections.abc import Sequence

import numpy as np

from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods import Inputs
from mmdesk.tables.levels import Levels

# Below this, squares of differences are lost to underflow.
_SMALLEST_SPREAD = 1e-100
LARGEST_COUNT = 10**12


def is_no_count(values: np.ndarray) -> np.ndarray:
    return (values < 0) | (values != np.round(values)) | (values > LARGEST_COUNT)


def refuse_empty(inputs: Inputs, name: str, field: str) -> None:
    if inputs.table[name].cells.null_count == inputs.table.row_count:
        raise InputError(msg("“{column}” has no filled cell. Leave it out.", column=name), field)


def read_groups(inputs: Inputs, name: str, limit: int) -> Levels:
    """The levels of the option `group` over all rows."""
    refuse_empty(inputs, name, "group")
    levels = inputs.all_rows().levels(name)
    refuse_many_groups(name, levels, limit, "group")
    return levels


def filled_numbers(inputs: Inputs, name: str, at_least: int, field: str) -> np.ndarray:
    """A column's own filled cells, whatever the other columns hold."""
    refuse_empty(inputs, name, field)
    values = inputs.numbers(name)
    values = values[~np.isnan(values)]
    if len(values) < at_least:
        message = msg(
            "“{column}” has {count} filled {count:cell|cells}, and at least {needed} are needed.",
            column=name,
            count=len(values),
            needed=at_least,
        )
        raise InputError(message, field)
    return values


def refuse_constant(name: str, values: np.ndarray, field: str) -> None:
    if np.ptp(values) < _SMALLEST_SPREAD:
        message = msg(
            "“{column}” is {value:full} in every row used, and this method needs it to vary. Choose other columns.",
            column=name,
            value=float(values[0]),
        )
        raise InputError(message, field)


def refuse_many_columns(names: Sequence[str], limit: int, field: str) -> None:
    if len(names) > limit:
        message = msg("{count} columns are chosen, and the limit is {limit}.", count=len(names), limit=limit)
        raise InputError(message, field)


def refuse_many_groups(name: str, levels: Levels, limit: int, field: str) -> None:
    if len(levels) > limit:
        message = msg(
            "“{column}” has {count} different values, and the limit is {limit} groups. Choose a column of categories.",
            column=name,
            count=len(levels),
            limit=limit,
        )
        raise InputError(message, field)


def split_by_level(values: np.ndarray, levels: Levels) -> list[np.ndarray]:
    """The values of each level, in table order. Those with no level are left out."""
    ordered = values[np.argsort(levels.codes, kind="stable")][np.count_nonzero(levels.codes < 0) :]
    return np.split(ordered, levels.counts().cumsum()[:-1])
