"""Piecewise polynomials through given points."""

import math

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator, PPoly

_MOST_LEFT_OUT = 200
_FEWEST_TO_VALIDATE = 5
# A node's pull on a spline at least halves with each node between, so beyond these it is below rounding.
_NODES_AROUND = 60


def curve_through(x: np.ndarray, y: np.ndarray, method: str) -> PPoly:
    """Beyond the nodes, the end pieces go on."""
    if method == "linear":
        return PPoly(np.array([np.diff(y) / np.diff(x), y[:-1]]), x)
    if method == "pchip":
        return PchipInterpolator(x, y)
    return CubicSpline(x, y, bc_type="natural" if method == "natural_spline" else "not-a-knot")


def left_out_rmse(x: np.ndarray, y: np.ndarray, method: str) -> float | None:
    """Predicts each inner node from the others."""
    if len(x) < _FEWEST_TO_VALIDATE:
        return None
    errors = []
    for node in np.linspace(1, len(x) - 2, min(len(x) - 2, _MOST_LEFT_OUT)).round().astype(int):
        others = np.r_[max(node - _NODES_AROUND, 0) : node, node + 1 : min(node + _NODES_AROUND, len(x))]
        errors.append(curve_through(x[others], y[others], method)(x[node]) - y[node])
    return float(np.sqrt(np.mean(np.square(errors))))


def step_count(low: float, high: float, step: float) -> float:
    """How many points from `low` do not pass `high`, allowing for rounding."""
    slack = 4 * np.finfo(float).eps * max(abs(low), abs(high)) / step + 1e-9
    return float(np.floor((high - low) / step + min(slack, 0.5))) + 1


def stepped(low: float, high: float, step: float) -> np.ndarray:
    """With 0.3 rather than 0.30000000000000004."""
    points = low + step * np.arange(int(step_count(low, high, step)))
    decimals = 14 - math.floor(math.log10(max(abs(low), abs(high), step)))
    points = np.clip(np.round(points, decimals) if abs(decimals) <= 22 else points, low, high)
    points[0] = low
    if high - points[-1] <= 1e-9 * step and len(points) > 1:
        points[-1] = high
    return points + 0.0
