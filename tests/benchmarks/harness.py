"""A benchmark is a module here with a generator `measure()` of `Figure`s."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    def __str__(self):
        if self.at_least is None and self.at_most is None:
            return f"{'':7}{self.name}: {self.value:.3g}  {self.detail}"
        is_met = self.value >= self.at_least if self.at_least is not None else self.value <= self.at_most
        target = f">= {self.at_least:g}" if self.at_least is not None else f"<= {self.at_most:g}"
        return f"{'met' if is_met else 'MISSED':7}{self.name}: {self.value:.3g} (target {target})  {self.detail}"


def seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def side_by_side(ours, peer, rounds=3):
    """The best time of each. They take turns, so that both meet the same load."""
    times = [(seconds(ours), seconds(peer)) for _ in range(rounds)]
    return tuple(map(min, zip(*times, strict=True)))


def speedup(name, ours, peer, at_least, rounds=3):
    mine, theirs = side_by_side(ours, peer, rounds)
    return Figure(
        f"{name}, times as fast", theirs / mine, at_least=at_least, detail=f"{mine:.3g} s against {theirs:.3g} s"
    )


def slowdown(name, ours, peer, at_most, rounds=3):
    mine, theirs = side_by_side(ours, peer, rounds)
    return Figure(
        f"{name}, times as long", mine / theirs, at_most=at_most, detail=f"{mine:.3g} s against {theirs:.3g} s"
    )
