"""Forecasts and solved plans, as the formulas of a later step read them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mmdesk.report.outputs import Output


@dataclass(frozen=True)
class ForecastValues(Output):
    values: np.ndarray
    """One step ahead, two steps ahead, and so on."""


@dataclass(frozen=True)
class StoredList:
    items: np.ndarray | Sequence[str]
    is_member: bool = False
    """The items come from a set, so they are names and not positions."""


@dataclass(frozen=True)
class StoredValue:
    """One value; with `shape` a list or matrix; with `keys` a family."""

    entries: StoredList
    shape: Sequence[int] = ()
    keys: Sequence[StoredList] = ()
    made_from: Sequence[str] = ()
    """The parameters that it was worked out from."""


@dataclass(frozen=True)
class SolvedPlan(Output):
    objectives: Sequence[float]
    variables: Mapping[str, StoredValue]
    parameters: Mapping[str, StoredValue]
