"""What the methods that rework columns share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mmdesk.errors import InputError
from mmdesk.i18n import Text, msg
from mmdesk.methods import Inputs
from mmdesk.methods.tables.steps import columns_shown
from mmdesk.report import Axis, Block, Chart, Panel, Reading, Report
from mmdesk.report.blocks import Remedy
from mmdesk.report.marks import Box, Boxes
from mmdesk.tables import Column

MOST_PANELS = 4
BEFORE, AFTER = msg("Before", "step"), msg("After", "step")


def columns_report(
    made: Mapping[str, Column],
    reading: Text,
    data: Mapping[str, Any],
    blocks: Sequence[Block],
    suffix: str,
    offers: Sequence[Remedy] = (),
) -> Report:
    """For columns that go by the names of their sources."""
    return Report(
        {"columns": made, **data},
        [Reading(reading), *blocks],
        list(made.values()),
        replaces_source=True,
        suffix=f"_{suffix}",
        offers=offers,
    )


def filled_numbers(inputs: Inputs, name: str, at_least: int = 1) -> np.ndarray:
    values = filled(inputs.numbers(name))
    if len(values) < at_least:
        message = msg(
            "“{column}” has {count} {count:value|values}, and at least {needed} {needed:is|are} needed. Leave it out.",
            column=name,
            count=len(values),
            needed=at_least,
        )
        raise InputError(message, "columns")
    return values


def filled(values: Any) -> np.ndarray:
    values = np.asarray(values)
    return values[~np.isnan(values)]


def mean_and_std(values: np.ndarray) -> tuple[float | None, float | None]:
    if len(values) < 2:
        return float(values[0]) if len(values) else None, None
    # In a unit that is a power of 2, no digit changes and the squares of tiny values do not vanish.
    unit = 2.0 ** np.frexp(np.abs(values).max())[1]
    return float(values.mean()), float((values / unit).std(ddof=1) * unit)


def box_panel(samples: Sequence[np.ndarray], names: Sequence[Text], title: Text) -> Panel:
    boxes = Boxes("boxes", [Box.of(values) if len(values) else None for values in samples])
    return Panel([boxes], Axis(categories=names), title=title, horizontal=len(names) > 2)


def chart_by_column(
    id: str, title: Text, panels: Sequence[Panel], total: int, columns: int | None = None
) -> list[Chart]:
    if not panels:
        return []
    return [Chart(id, title, panels, columns, share_x=columns == 1, note=columns_shown(len(panels), total))]
