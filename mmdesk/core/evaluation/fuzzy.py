"""Membership functions and fuzzy composition. It needs only NumPy, so that the form can plot as the user types."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

Operator = Literal["weighted_average", "min_max", "product_max", "min_sum"]


@dataclass(frozen=True)
class Membership:
    type: str
    """`small`, `middle` or `large`: the values that belong."""
    shape: str
    parameters: tuple[float, ...]

    @property
    def corners(self) -> tuple[float, ...]:
        """The parameters that are places on the axis. Any after them set a width or a power."""
        names = parameter_names(self.type, self.shape)
        return self.parameters[: sum(name in "abcd" for name in names)]

    def is_valid(self) -> bool:
        corners = self.corners
        is_wide_enough = self.shape not in ("trapezoid", "parabola", "ridge") or corners[0] < corners[-1]
        is_positive = all(parameter > 0 for parameter in self.parameters[len(corners) :])
        return list(corners) == sorted(corners) and is_wide_enough and is_positive

    def span(self) -> tuple[float, float]:
        """The stretch of the axis on which the function changes."""
        reach, last = 0.0, self.parameters[-1]
        if self.shape == "normal":
            reach = 2.5 * last
        elif self.shape == "gamma":
            reach = 4 / last
        elif self.shape == "cauchy":
            reach = 3 * float(np.exp(np.clip(-np.log(self.parameters[1]) / last, -50, 50)))
        return self.corners[0] - reach * (self.type == "middle"), self.corners[-1] + reach

    def __call__(self, x: np.ndarray) -> np.ndarray:
        low, high = self.corners[0], self.corners[-1]
        if self.shape == "rectangle":
            return (((x >= low) | (self.type == "small")) & ((x <= high) | (self.type == "large"))).astype(float)
        if self.shape in ("trapezoid", "parabola", "ridge"):
            t = self._trapezoid(x)
            if self.shape == "ridge":
                return (1 - np.cos(np.pi * t)) / 2
            return t ** self.parameters[-1] if self.shape == "parabola" else t
        distance = np.maximum(np.maximum(x - high, low - x if self.type == "middle" else 0), 0)
        # A power that overflows, or 0 to a negative one, is infinite and gives the right limit.
        with np.errstate(over="ignore", divide="ignore"):
            if self.shape == "cauchy":
                alpha, beta = self.parameters[1:]
                return 1 / (1 + alpha * distance ** (-beta if self.type == "large" else beta))
            last = self.parameters[-1]
            falling = np.exp(-((distance / last) ** 2) if self.shape == "normal" else -last * distance)
        return 1 - falling if self.type == "large" else falling

    def _trapezoid(self, x: np.ndarray) -> np.ndarray:
        if self.type == "middle":
            a, b, c, d = self.corners
            return np.minimum(_ramp(x, a, b), _ramp(-x, -d, -c))
        rising = _ramp(x, *self.corners)
        return rising if self.type == "large" else 1 - rising


def parameter_names(type: str, shape: str) -> str:
    """A letter for each parameter."""
    sloped = "abcd" if type == "middle" else "ab"
    flat = "ab" if type == "middle" else "a"
    by_shape = {"rectangle": flat, "parabola": sloped + "k", "normal": "aσ", "cauchy": "aαβ", "gamma": flat + "k"}
    return by_shape.get(shape, sloped)


def standard_memberships(typical: Sequence[float]) -> list[Membership]:
    """A triangle on each grade's typical value. The two end grades stay at 1 beyond theirs."""
    rising = sorted(typical)
    functions = [
        Membership("small", "trapezoid", tuple(rising[:2])),
        *(
            Membership("middle", "trapezoid", (a, b, b, c))
            for a, b, c in zip(rising, rising[1:], rising[2:], strict=False)
        ),
        Membership("large", "trapezoid", tuple(rising[-2:])),
    ]
    return functions if typical[0] < typical[-1] else functions[::-1]


def compose(weights: np.ndarray, memberships: np.ndarray, operator: Operator) -> np.ndarray:
    """`memberships` has the shape (factors, objects, grades); the result, (objects, grades)."""
    w = weights[:, None, None]
    weighted = w * memberships if operator in ("weighted_average", "product_max") else np.minimum(w, memberships)
    if operator in ("min_max", "product_max"):
        return weighted.max(axis=0)
    return np.minimum(weighted.sum(axis=0), 1) if operator == "min_sum" else weighted.sum(axis=0)


def maximum_validity(b: np.ndarray) -> np.ndarray:
    """How clearly the largest of each row of normalized memberships stands out. Below 0.5 it says little."""
    m = b.shape[1]
    second, first = np.sort(b, axis=1)[:, -2:].T
    return np.divide(m * first - 1, 2 * second * (m - 1), out=np.full(len(b), np.inf), where=second > 1e-15)


def _ramp(x: np.ndarray, start: float, end: float) -> np.ndarray:
    return (np.clip(x, start, end) - start) / (end - start) if start < end else (x >= end).astype(float)
