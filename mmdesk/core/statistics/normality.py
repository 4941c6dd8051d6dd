"""Tests of normality, and the curves to judge it by eye."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from mmdesk.core.statistics.hypothesis import HypothesisTest, chi_square_test
from mmdesk.core.statistics.summary import summarize, z_scores

SHAPIRO_WILK_LIMIT = 5_000
_MOST_QUANTILES = 2_000
_TAIL_QUANTILES = 300
_DENSITY_BINS = 4_096
# Beyond this the p value's formula turns upward; it is below 1e-30 by then.
_LARGEST_ANDERSON_DARLING = 13


@dataclass(frozen=True)
class Normality:
    """A test that the sample is too small, too large or too flat for is None."""

    n: int
    mean: float | None = None
    std: float | None = None
    skewness: float | None = None
    kurtosis: float | None = None
    shapiro_wilk: HypothesisTest | None = None
    kolmogorov_smirnov: HypothesisTest | None = None
    anderson_darling: HypothesisTest | None = None
    jarque_bera: HypothesisTest | None = None
    normal: bool | None = None
    lognormal: bool | None = None

    @property
    def deciding_test(self) -> HypothesisTest | None:
        return self.shapiro_wilk or self.anderson_darling


@dataclass(frozen=True)
class QuantilePlot:
    expected: np.ndarray
    observed: np.ndarray
    line: np.ndarray
    """Through the quartiles."""
    margin: np.ndarray
    """Half the width of a pointwise 95% band around the line."""


def shapiro_wilk(x: np.ndarray) -> HypothesisTest | None:
    """None for a constant sample, and outside the 3 to 5,000 values for which its p value holds."""
    if not 3 <= len(x) <= SHAPIRO_WILK_LIMIT or np.ptp(x) == 0:
        return None
    statistic, p_value = stats.shapiro(z_scores(x))
    return HypothesisTest(float(statistic), float(np.clip(p_value, 0, 1)))


def anderson_darling(x: np.ndarray) -> HypothesisTest | None:
    """With the p value of D'Agostino and Stephens (1986), for an estimated mean and std."""
    n = len(x)
    if n < 8 or np.ptp(x) == 0:
        return None
    z = np.sort(z_scores(x))
    # statsmodels takes the log of the CDF itself, which is infinite for a value 9 std out.
    logs = special.log_ndtr(z) + special.log_ndtr(-z[::-1])
    statistic = float(-n - np.arange(1, 2 * n, 2) @ logs / n)
    a = min(statistic * (1 + 0.75 / n + 2.25 / n**2), _LARGEST_ANDERSON_DARLING)
    if a < 0.2:
        p_value = 1 - math.exp(-13.436 + 101.14 * a - 223.73 * a**2)
    elif a < 0.34:
        p_value = 1 - math.exp(-8.318 + 42.796 * a - 59.938 * a**2)
    elif a < 0.6:
        p_value = math.exp(0.9177 - 4.279 * a - 1.38 * a**2)
    else:
        p_value = math.exp(1.2937 - 5.709 * a + 0.0186 * a**2)
    return HypothesisTest(statistic, p_value)


def normality_check(x: np.ndarray) -> HypothesisTest | None:
    """Shapiro-Wilk up to 5,000 values, and Anderson-Darling above."""
    return shapiro_wilk(x) or anderson_darling(x)


def assess_normality(x: np.ndarray, alpha: float, *, of_logs: bool = False) -> Normality:
    """With `of_logs` every figure is of ln x, and the two verdicts are the same."""
    logs = np.log(x) if np.all(x > 0) else None
    x = np.log(x) if of_logs else x
    summary = summarize(x)
    if len(x) < 3 or np.ptp(x) == 0:
        return Normality(len(x), summary.mean, summary.std)
    shapiro, anderson = shapiro_wilk(x), anderson_darling(x)
    deciding = shapiro or anderson
    log_test = None if logs is None else normality_check(logs)
    z = z_scores(x)
    return Normality(
        n=len(x),
        mean=summary.mean,
        std=summary.std,
        skewness=summary.skewness,
        kurtosis=summary.kurtosis,
        shapiro_wilk=shapiro,
        kolmogorov_smirnov=_lilliefors(z),
        anderson_darling=anderson,
        jarque_bera=chi_square_test(stats.jarque_bera(z).statistic, 2),
        normal=deciding.p_value >= alpha if deciding else None,
        lognormal=log_test.p_value >= alpha if log_test else None,
    )


def plotting_positions(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Blom's probabilities and the sorted values. A large sample is thinned, but not in its tails."""
    n = len(x)
    kept = np.arange(n)
    if n > _MOST_QUANTILES:
        evenly = np.linspace(0, n - 1, _MOST_QUANTILES - 2 * _TAIL_QUANTILES).astype(int)
        kept = np.unique(np.r_[kept[:_TAIL_QUANTILES], evenly, kept[-_TAIL_QUANTILES:]])
    return (kept + 1 - 3 / 8) / (n + 1 / 4), np.sort(x)[kept]


def normal_quantiles(x: np.ndarray) -> QuantilePlot:
    shares, observed = plotting_positions(x)
    expected = special.ndtri(shares)
    q1, q3 = np.quantile(x, [0.25, 0.75])
    slope = (q3 - q1) / (2 * special.ndtri(0.75))
    errors = slope / stats.norm.pdf(expected) * np.sqrt(shares * (1 - shares) / len(x))
    return QuantilePlot(expected, observed, (q1 + q3) / 2 + slope * expected, special.ndtri(0.975) * errors)


def kernel_density(x: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Gaussian, with Scott's bandwidth. A large sample is first gathered into narrow bins."""
    width = np.ptp(x)
    unit, at = (x - x.min()) / width, (grid - x.min()) / width
    bandwidth = len(x) ** -0.2
    if len(x) <= _DENSITY_BINS:
        return stats.gaussian_kde(unit, bandwidth)(at) / width
    counts, edges = np.histogram(unit, _DENSITY_BINS)
    kernels = stats.norm.pdf(at[:, None], (edges[:-1] + edges[1:]) / 2, bandwidth * unit.std(ddof=1))
    return kernels @ counts / len(x) / width


def normal_density(x: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Of the normal distribution with the sample's mean and std."""
    summary = summarize(x)
    return stats.norm.pdf(grid, summary.mean, summary.std)


def _lilliefors(z: np.ndarray) -> HypothesisTest | None:
    # statsmodels takes a second to import, which callers of the other tests should not pay.
    from statsmodels.stats.diagnostic import lilliefors

    if len(z) < 5:
        return None
    statistic, p_value = lilliefors(z, pvalmethod="approx")
    return HypothesisTest(float(statistic), float(p_value))
