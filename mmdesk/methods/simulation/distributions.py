"""The distributions that an input can have, as the user meets them. The window reads this, so it needs no SciPy."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from mmdesk.i18n import Message, msg

LOW, MODE, HIGH = msg("Least value"), msg("Most likely value"), msg("Greatest value")
MEAN, STD = msg("Mean"), msg("Std. deviation")
SHAPE, SCALE = msg("Shape", "distribution"), msg("Scale", "distribution")
_IN_ORDER = msg("The least value must be below the greatest, and a most likely value between them.")
_POSITIVE = msg("Each number must be above 0.")
_SPREAD = msg("The standard deviation must be above 0.")
_PREVIEW_DRAWS = 200_000


@dataclass(frozen=True)
class Distribution:
    name: Message
    arguments: Sequence[Message]
    example: Sequence[str]
    is_possible: Callable[..., Any]
    rule: Message
    """What `is_possible` asks."""
    sample: Callable[..., np.ndarray]
    """From a generator, a size and the arguments. Only for the form's sketch: a run draws by the inverse CDF."""
    is_discrete: bool = False

    def sketch(self, arguments: Sequence[Any]) -> np.ndarray:
        """Draws that show the shape; none where the numbers overflow."""
        with np.errstate(all="ignore"), suppress(OverflowError, ValueError):
            return self.sample(np.random.default_rng(0), _PREVIEW_DRAWS, *arguments)
        return np.empty(0)


def _are_positive(*numbers: float) -> bool:
    return min(numbers) > 0


def _are_in_order(*numbers: float) -> bool:
    return numbers[0] < numbers[-1] and list(numbers) == sorted(numbers)


def _sample_pert(random: np.random.Generator, size: int, low: float, mode: float, high: float) -> np.ndarray:
    c = (mode - low) / (high - low)
    return low + (high - low) * random.beta(1 + 4 * c, 5 - 4 * c, size)


def _sample_by_mean(random: np.random.Generator, size: int, mean: float, std: float) -> np.ndarray:
    variance = np.log1p(np.square(std / mean))
    return mean * random.lognormal(-variance / 2, np.sqrt(variance), size)


DISTRIBUTIONS = {
    "normal": Distribution(
        msg("Normal", "distribution"),
        (MEAN, STD),
        ("100", "15"),
        lambda mean, std: std > 0,
        _SPREAD,
        lambda random, size, mean, std: random.normal(mean, std, size),
    ),
    "uniform": Distribution(
        msg("Uniform", "distribution"),
        (LOW, HIGH),
        ("0", "10"),
        _are_in_order,
        _IN_ORDER,
        lambda random, size, low, high: random.uniform(low, high, size),
    ),
    "triangular": Distribution(
        msg("Triangular", "distribution"),
        (LOW, MODE, HIGH),
        ("2", "4", "9"),
        _are_in_order,
        _IN_ORDER,
        lambda random, size, low, mode, high: random.triangular(low, mode, high, size),
    ),
    "pert": Distribution(
        msg("PERT", "distribution"), (LOW, MODE, HIGH), ("2", "4", "9"), _are_in_order, _IN_ORDER, _sample_pert
    ),
    "lognormal": Distribution(
        msg("Lognormal, by its logarithm"),
        (msg("Mean of ln X"), msg("Std. deviation of ln X")),
        ("1", "0.5"),
        lambda log_mean, log_std: log_std > 0,
        _SPREAD,
        lambda random, size, log_mean, log_std: random.lognormal(log_mean, log_std, size),
    ),
    "lognormal_mean": Distribution(
        msg("Lognormal, by its own mean"), (MEAN, STD), ("50", "20"), _are_positive, _POSITIVE, _sample_by_mean
    ),
    "exponential": Distribution(
        msg("Exponential", "distribution"),
        (MEAN,),
        ("4",),
        _are_positive,
        _POSITIVE,
        lambda random, size, mean: random.exponential(mean, size),
    ),
    "weibull": Distribution(
        msg("Weibull", "distribution"),
        (SHAPE, SCALE),
        ("2", "30"),
        _are_positive,
        _POSITIVE,
        lambda random, size, shape, scale: scale * random.weibull(shape, size),
    ),
    "gamma": Distribution(
        msg("Gamma", "distribution"),
        (SHAPE, SCALE),
        ("3", "2"),
        _are_positive,
        _POSITIVE,
        lambda random, size, shape, scale: random.gamma(shape, scale, size),
    ),
    "beta": Distribution(
        msg("Beta", "distribution"),
        (msg("Shape a"), msg("Shape b")),
        ("2", "5"),
        _are_positive,
        _POSITIVE,
        lambda random, size, a, b: random.beta(a, b, size),
    ),
    "poisson": Distribution(
        msg("Poisson", "distribution"),
        (MEAN,),
        ("4",),
        lambda mean: 0 <= mean <= 1e9,
        msg("The mean must lie between 0 and 10⁹."),
        lambda random, size, mean: random.poisson(mean, size),
        is_discrete=True,
    ),
    "binomial": Distribution(
        msg("Binomial", "distribution"),
        (msg("Number of trials"), msg("Probability of success")),
        ("20", "0.3"),
        lambda n, p: 0 <= n <= 1e9 and n % 1 == 0 and 0 <= p <= 1,
        msg("The number of trials must be whole, from 0 to 10⁹, and the probability from 0 to 1."),
        lambda random, size, n, p: random.binomial(int(n), p, size),
        is_discrete=True,
    ),
    "discrete": Distribution(
        msg("Listed values"),
        (msg("List of values"), msg("List of probabilities")),
        ("[1, 2, 5]", "[0.5, 0.3, 0.2]"),
        lambda values, chances: (
            len(values) == len(chances) > 0 and chances.min() >= 0 and abs(chances.sum() - 1) <= 1.001e-6
        ),
        msg("Each value needs a probability that is not negative, and the probabilities must add up to 1."),
        lambda random, size, values, chances: random.choice(values, size, p=chances / chances.sum()),
        is_discrete=True,
    ),
    "empirical": Distribution(
        msg("The cells of a column"),
        (msg("Column of observations"),),
        ("",),
        len,
        msg("The column has no filled cell."),
        lambda random, size, values: random.choice(values, size),
        is_discrete=True,
    ),
}
