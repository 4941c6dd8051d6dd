"""Fitted distributions, for a later simulation to draw from."""

from collections.abc import Mapping
from dataclasses import dataclass

from mmdesk.report.outputs import Output


@dataclass(frozen=True)
class FittedDistributions(Output):
    parameters: Mapping[str, Mapping[str, float]]
    """By the distribution's name, best fit first. Names and the order of parameters are those of a simulation."""

    @property
    def best(self) -> str:
        return next(iter(self.parameters))

    def call(self, name: str | None = None, digits: int = 17) -> str:
        """The best fit, or the one named, as it is typed: `gamma(4.2, 5.4)`."""
        name = name or self.best
        arguments = ", ".join(f"{value:.{digits}g}" for value in self.parameters[name].values())
        return f"{name}({arguments})"
