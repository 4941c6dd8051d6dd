"""Seven distributions, fitted by maximum likelihood and checked by simulation."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from scipy import stats

from mmdesk.core.statistics.likelihood import gamma_estimates, triangular_estimates, weibull_estimates
from mmdesk.engine.progress import SILENT, Progress

SIMULATIONS = 199
LARGEST_SIMULATION = 2_000
_BOUNDED_PENALTY = 6
_NORMAL_GAMMA_SHAPE = 1e9


@dataclass(frozen=True)
class _Family:
    parameters: tuple[str, ...]
    estimate: Callable[[np.ndarray], tuple[float, ...]]
    distribution: Callable[..., Any]
    """SciPy's, from our parameters."""
    support: Literal["any", "bounded", "positive", "non_negative"] = "any"
    quick_estimate: Callable[[np.ndarray], tuple[float, ...]] | None = None


def _gamma(shape: Any, scale: Any) -> Any:
    # The two then agree to four digits, and the gamma density starts to lose its own to rounding.
    if np.min(shape) > _NORMAL_GAMMA_SHAPE:
        return stats.norm(shape * scale, np.sqrt(shape) * scale)
    return stats.gamma(shape, scale=scale)


_FAMILIES = {
    "normal": _Family(("mean", "std"), lambda x: (x.mean(), x.std()), stats.norm),
    "lognormal": _Family(
        ("log_mean", "log_std"),
        lambda x: (np.log(x).mean(), np.log(x).std()),
        lambda log_mean, log_std: stats.lognorm(log_std, scale=np.exp(log_mean)),
        "positive",
    ),
    "uniform": _Family(
        ("low", "high"), lambda x: (x.min(), x.max()), lambda low, high: stats.uniform(low, high - low), "bounded"
    ),
    "triangular": _Family(
        ("low", "mode", "high"),
        triangular_estimates,
        lambda low, mode, high: stats.triang((mode - low) / (high - low), low, high - low),
        "bounded",
        partial(triangular_estimates, roughly=True),
    ),
    "exponential": _Family(("mean",), lambda x: (x.mean(),), lambda mean: stats.expon(scale=mean), "non_negative"),
    "gamma": _Family(("shape", "scale"), gamma_estimates, _gamma, "positive"),
    "weibull": _Family(
        ("shape", "scale"), weibull_estimates, lambda shape, scale: stats.weibull_min(shape, scale=scale), "positive"
    ),
}


@dataclass(frozen=True)
class DistributionFit:
    name: str
    parameters: Mapping[str, float]
    log_likelihood: float
    aic: float
    score: float
    """AIC, with a penalty for the distributions whose ends hug the sample."""
    ks_statistic: float
    p_value: float
    mean: float
    std: float
    distribution: Any

    def density(self, x: Any) -> Any:
        return _quietly(self.distribution.pdf, x)

    def share_below(self, x: Any) -> Any:
        return _quietly(self.distribution.cdf, x)

    def quantile(self, shares: Any) -> Any:
        return _quietly(self.distribution.ppf, shares)


def can_fit(name: str, x: np.ndarray) -> bool:
    return bool({"positive": x.min() > 0, "non_negative": x.min() >= 0}.get(_FAMILIES[name].support, True))


def fit_distribution(name: str, x: np.ndarray, seed: int, progress: Progress = SILENT) -> DistributionFit:
    family = _FAMILIES[name]
    # Far tails underflow and the moments of a hopeless fit overflow; such a fit simply ranks last.
    with np.errstate(all="ignore"):
        estimates = [float(estimate) for estimate in family.estimate(x)]
        fitted = family.distribution(*estimates)
        log_likelihood = float(fitted.logpdf(x).sum())
        aic = 2 * len(estimates) - 2 * log_likelihood
        distance = float(_ks_distance(fitted.cdf(np.sort(x))))
        return DistributionFit(
            name=name,
            parameters=dict(zip(family.parameters, estimates, strict=True)),
            log_likelihood=log_likelihood,
            aic=aic,
            score=aic + _BOUNDED_PENALTY * (family.support == "bounded"),
            ks_statistic=distance,
            p_value=_simulated_p(family, fitted, distance, len(x), seed, progress),
            mean=float(fitted.mean()),
            std=float(fitted.std()),
            distribution=fitted,
        )


def _quietly(function: Callable[[Any], Any], values: Any) -> Any:
    with np.errstate(all="ignore"):
        return function(values)


def _ks_distance(shares: np.ndarray) -> np.ndarray:
    """From the fitted CDF at the sorted values, along the last axis."""
    n = shares.shape[-1]
    return np.abs(shares - (np.arange(n) + 0.5) / n).max(axis=-1) + 0.5 / n


def _simulated_p(family: _Family, fitted: Any, distance: float, n: int, seed: int, progress: Progress) -> float:
    """A parametric bootstrap. The distribution of √n·D no longer changes in large samples, so smaller ones stand in."""
    size = min(n, LARGEST_SIMULATION)
    samples = np.sort(fitted.rvs((SIMULATIONS, size), random_state=np.random.default_rng(seed)))
    if family.support == "positive":
        samples = np.clip(samples, np.finfo(float).tiny, 1e300)
    estimate = family.quick_estimate or family.estimate
    refitted = np.array([estimate(sample) for sample in progress.each(list(samples))])
    distances = _ks_distance(family.distribution(*refitted.T[:, :, None]).cdf(samples))
    return (1 + int(np.sum(distances * math.sqrt(size / n) >= distance))) / (SIMULATIONS + 1)
