"""A forecast, for a later model to read as a list."""

from collections.abc import Sequence
from dataclasses import dataclass

from mmdesk.report.outputs import Output


@dataclass(frozen=True)
class Forecast(Output):
    values: Sequence[float]
    """One step ahead first."""
