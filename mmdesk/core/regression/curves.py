"""The named curves. Each is fitted on a rescaled x, and its parameters are then restated for x itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from math import comb
from typing import Any

import numpy as np

from mmdesk.core.regression.nonlinear import Function


@dataclass(frozen=True)
class Curve:
    function: Function
    is_linear: Sequence[bool]
    starts: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """Trial parameters from t and y."""
    restated: Callable[[Any, float, float], Sequence[Any]]
    """The parameters for x from those for t = (x - center)/scale. It is differentiated by a complex step."""
    centered: bool = True
    """Then t runs from -1 to 1. Otherwise x is only divided, by its largest value."""


def polynomial(degree: int) -> Curve:
    def restated(c: Any, center: float, scale: float) -> list[Any]:
        shift = np.float64(-center / scale)
        return [
            sum(c[j] * comb(j, k) * shift ** (j - k) for j in range(k, degree + 1)) / np.float64(scale) ** k
            for k in range(degree + 1)
        ]

    def horner(c: Sequence[np.ndarray], t: np.ndarray) -> np.ndarray:
        total = c[-1]
        for coefficient in c[-2::-1]:
            total = total * t + coefficient
        return total

    return Curve(horner, [True] * (degree + 1), lambda t, y: np.zeros((1, degree + 1)), restated)


def _grid(*axes: Any) -> np.ndarray:
    return np.array(list(product(*axes)), dtype=float)


def _either_sign(least: float, most: float, count: int) -> np.ndarray:
    sizes = np.geomspace(least, most, count)
    return np.r_[sizes, -sizes]


def _places(t: np.ndarray, count: int) -> np.ndarray:
    """Among the data, across their range, and beyond it."""
    return np.r_[np.quantile(t, np.linspace(0, 1, count)), np.linspace(-1, 1, count), -4, -2, -1.4, 1.4, 2, 4]


def _sigmoid_starts(t: np.ndarray, y: np.ndarray) -> np.ndarray:
    return _grid([0], _either_sign(0.2, 300, 14), _places(t, 12))


def _peak_starts(t: np.ndarray, y: np.ndarray) -> np.ndarray:
    return _grid([0], np.r_[t[np.abs(y).argmax()], _places(t, 20)], np.geomspace(0.002, 8, 20))


def _saturation_starts(t: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The pole, at -b, stays outside the data."""
    return _grid([0], np.r_[np.geomspace(1e-6, 1e3, 40), -1 - np.geomspace(1e-2, 1e2, 10), -t.min() / 2])


def _wave_starts(t: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The peaks of the periodogram up to π over the median gap, and waves too slow to show a peak."""
    gap = np.median(np.diff(np.unique(t)))
    cell = max(gap / 4, 2 / 2**20)
    binned = np.bincount(np.rint((t + 1) / cell).astype(int), y - y.mean())
    size = 2 ** int(np.ceil(np.log2(len(binned))) + 3)
    frequencies = 2 * np.pi * np.fft.rfftfreq(size, cell)
    power = np.abs(np.fft.rfft(binned, size))[frequencies <= np.pi / gap]
    peaks = 1 + np.flatnonzero((power[1:-1] >= power[:-2]) & (power[1:-1] >= power[2:]))
    strongest = frequencies[peaks[np.argsort(-power[peaks])[:20]]]
    shares = np.linspace(0.05, 0.98, 20)
    tried = np.r_[strongest, min(5, np.pi / gap) * shares, np.pi / gap * shares]
    return _grid([0], tried, np.linspace(0, np.pi, 12, endpoint=False), [0])


def _restated_exponential(p: Any, center: float, scale: float) -> list[Any]:
    return [p[0] * np.exp(-p[1] * center / scale), p[1] / scale, *p[2:]]


def _restated_sigmoid(p: Any, center: float, scale: float) -> list[Any]:
    return [p[0], p[1] / scale, center + scale * p[2]]


def _restated_wave(p: Any, center: float, scale: float) -> list[Any]:
    a, w, phi, c = p
    if w.real < 0:
        a, w, phi = -a, -w, -phi
    if a.real < 0:
        a, phi = -a, phi + np.pi
    phi = phi - w * center / scale
    return [a, w / scale, phi - 2 * np.pi * np.ceil((phi.real - np.pi) / (2 * np.pi)), c]


CURVES = {
    "exponential": Curve(
        lambda p, t: p[0] * np.exp(p[1] * t),
        [True, False],
        lambda t, y: _grid([0], _either_sign(0.01, 300, 30)),
        _restated_exponential,
    ),
    "exponential_offset": Curve(
        lambda p, t: p[0] * np.exp(p[1] * t) + p[2],
        [True, False, True],
        lambda t, y: _grid([0], _either_sign(0.01, 300, 30), [0]),
        _restated_exponential,
    ),
    "power": Curve(
        lambda p, t: p[0] * t ** p[1],
        [True, False],
        lambda t, y: _grid([0], _either_sign(0.01, 300 / -np.log(t.min()) + 1, 30)),
        lambda p, center, scale: [p[0] * np.exp(-p[1] * np.log(scale)), p[1]],
        centered=False,
    ),
    "logarithmic": Curve(
        lambda p, t: p[0] + p[1] * np.log(t),
        [True, True],
        lambda t, y: np.zeros((1, 2)),
        lambda p, center, scale: [p[0] - p[1] * np.log(scale), p[1]],
        centered=False,
    ),
    "logistic": Curve(
        lambda p, t: p[0] / (1 + np.exp(-p[1] * (t - p[2]))), [True, False, False], _sigmoid_starts, _restated_sigmoid
    ),
    "gompertz": Curve(
        lambda p, t: p[0] * np.exp(-np.exp(-p[1] * (t - p[2]))),
        [True, False, False],
        _sigmoid_starts,
        _restated_sigmoid,
    ),
    "saturation": Curve(
        lambda p, t: p[0] * t / (p[1] + t),
        [True, False],
        _saturation_starts,
        lambda p, center, scale: [p[0], p[1] * scale],
        centered=False,
    ),
    "gaussian": Curve(
        lambda p, t: p[0] * np.exp(-((t - p[1]) ** 2) / (2 * p[2] ** 2)),
        [True, False, False],
        _peak_starts,
        lambda p, center, scale: [p[0], center + scale * p[1], scale * p[2] * np.sign(p[2].real)],
    ),
    "sine": Curve(
        lambda p, t: p[0] * np.sin(p[1] * t + p[2]) + p[3], [True, False, False, True], _wave_starts, _restated_wave
    ),
}
