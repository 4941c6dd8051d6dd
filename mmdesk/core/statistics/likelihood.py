"""Maximum-likelihood estimates that have no closed form. They are quick, since each is refitted 199 times."""

import math

import numpy as np
from scipy import optimize, special


def gamma_estimates(x: np.ndarray) -> tuple[float, float]:
    ratios = x / x.mean()
    s = float(np.mean(ratios - 1 - np.log(np.maximum(ratios, np.finfo(float).tiny))))
    shape = (3 - s + math.sqrt((s - 3) ** 2 + 24 * s)) / (12 * s)
    # For a huge shape the start is already exact, and Newton's step would be all rounding error.
    for _ in range(5 if shape < 1e5 else 0):
        shape -= (math.log(shape) - special.digamma(shape) - s) / (1 / shape - special.zeta(2, shape))
    return shape, x.mean() / shape


def weibull_estimates(x: np.ndarray) -> tuple[float, float]:
    logs = np.log(x) - math.log(x.max())
    reach = -logs.mean()

    def slope(shape: float) -> float:
        weights = np.exp(shape * logs)
        return weights @ logs / weights.sum() + reach - 1 / shape

    shape = optimize.brentq(slope, 0.5 / reach, (2 + math.log(len(x))) / reach)
    return shape, x.max() * np.mean(np.exp(shape * logs)) ** (1 / shape)


def triangular_estimates(x: np.ndarray, *, roughly: bool = False) -> tuple[float, float, float]:
    """For given ends the best mode is a data point. The ends are searched on ever finer grids.

    The likelihood has a peak for each mode, so a search that only climbs would stop on the nearest one.
    """
    ordered = np.sort(x)
    n, least, width = len(x), ordered[0], np.ptp(x)
    unit = (ordered - least) / width
    side = 17 if roughly else 41 if n <= 2_000 else 17 if n <= 20_000 else 9
    # The logs of the gaps between the sample's extremes and the ends.
    smallest, largest = math.log(1e-4 / n), math.log(2)
    centers, reach = np.full(2, (smallest + largest) / 2), (largest - smallest) / 2
    for _ in range(4 if roughly else 12):
        below, above = np.exp(centers[:, None] + np.linspace(-reach, reach, side))
        low, high, mode = _best_triangle(unit, below, above)
        centers, reach = np.log([low, high]), reach / 4
    return (
        least if unit[mode] == 0 else least - low * width,
        ordered[mode],
        ordered[-1] if unit[mode] == 1 else ordered[-1] + high * width,
    )


def _best_triangle(unit: np.ndarray, below: np.ndarray, above: np.ndarray) -> tuple[float, float, int]:
    """Of all these gaps below 0 and above 1, and all modes, the likeliest."""
    rising = _slope_likelihood(unit, below)
    falling = np.ascontiguousarray(_slope_likelihood(1 - unit[::-1], above)[:, ::-1])
    heights = np.array([(slope + falling).max(axis=1) for slope in rising])
    likelihoods = heights - len(unit) * np.log1p(below[:, None] + above)
    low, high = np.unravel_index(likelihoods.argmax(), likelihoods.shape)
    return below[low], above[high], int(np.argmax(rising[low] + falling[high]))


def _slope_likelihood(distances: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """For each gap and each mode, the sum of log(density / peak density) over the points up to the mode."""
    logs = np.log(distances + gaps[:, None])
    return logs.cumsum(axis=1) - np.arange(1, len(distances) + 1) * logs
