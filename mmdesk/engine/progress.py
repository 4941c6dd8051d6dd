"""How a long job says how far it is, and learns that it should stop."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

Item = TypeVar("Item")


class Stopped(Exception):
    """The user stopped the job."""


@dataclass(frozen=True)
class Update:
    fraction: float
    partial: Any = None
    """Something to show while the job runs, such as a convergence chart."""
    keeps_best: bool = False
    """The job answers a stop with its best result so far, so it is given time to finish."""


@dataclass(frozen=True)
class Progress:
    """The default reports to no one and never stops, which is what scripts and tests want."""

    send: Callable[[Update], None] = lambda update: None
    stop_requested: Callable[[], bool] = lambda: False
    start: float = 0.0
    span: float = 1.0

    def report(self, fraction: float) -> None:
        """Raises `Stopped` once the user has pressed Stop."""
        if self.stop_requested():
            raise Stopped
        self.send(Update(self.start + self.span * fraction))

    def keep_going(self, fraction: float, partial: Any = None) -> bool:
        """For searches: False once the user has pressed Stop, so that the best so far can be returned."""
        self.send(Update(self.start + self.span * fraction, partial, keeps_best=True))
        return not self.stop_requested()

    def part(self, start: float, end: float) -> "Progress":
        """The progress of a stage that takes this stretch of the whole."""
        return replace(self, start=self.start + self.span * start, span=self.span * (end - start))

    def each(self, items: Sequence[Item]) -> Iterator[Item]:
        for done, item in enumerate(items):
            self.report(done / len(items))
            yield item


SILENT = Progress()
