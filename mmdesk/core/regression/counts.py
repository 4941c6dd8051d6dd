"""Poisson and negative binomial regression. A Poisson model is one whose θ is infinite."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, special, stats

from mmdesk.core.regression.basis import Basis
from mmdesk.core.regression.inference import Estimates, ratios
from mmdesk.core.regression.newton import maximize
from mmdesk.core.statistics.hypothesis import HypothesisTest, chi_square_test
from mmdesk.engine.progress import SILENT, Progress

_LARGEST_MEAN = 1e13


@dataclass(frozen=True)
class CountFit:
    basis: Basis
    weights: np.ndarray
    theta: float
    means: np.ndarray
    log_likelihood: float

    @property
    def is_poisson(self) -> bool:
        return self.theta == np.inf

    @property
    def aic(self) -> float:
        return 2 * (len(self.weights) + (not self.is_poisson)) - 2 * self.log_likelihood

    def variances(self) -> np.ndarray:
        return self.means * (1 + self.means / self.theta)

    def estimates(self) -> Estimates:
        columns = self.basis.columns
        information = (columns.T * (self.means / (1 + self.means / self.theta))) @ columns
        errors = self.basis.errors(np.linalg.pinv(information, hermitian=True))
        return Estimates(self.basis.to_original @ self.weights, errors)

    def predict(self, x: np.ndarray, offset: np.ndarray) -> np.ndarray:
        return ratios(self.basis.at(x) @ self.weights + offset)

    def chances(self, count: int, means: np.ndarray) -> np.ndarray:
        """Each row's probability of this count."""
        with np.errstate(invalid="ignore"):
            return np.exp(_log_chances(np.float64(count), means, self.theta))

    def intervals(self, means: np.ndarray, alpha: float) -> np.ndarray:
        distinct, places = np.unique(np.where(means < _LARGEST_MEAN, means, np.nan), return_inverse=True)
        return self._distribution(np.maximum(distinct, 1e-12)[:, None]).ppf([alpha / 2, 1 - alpha / 2])[places]

    def shares_up_to(self, counts: np.ndarray) -> np.ndarray:
        """The expected share of the fitted rows at or below each count. Quantiles stand in for very many rows."""
        means = self.means if len(self.means) <= 5_000 else np.quantile(self.means, (np.arange(5_000) + 0.5) / 5_000)
        return self._distribution(means[:, None]).cdf(counts).mean(axis=0)

    def _distribution(self, means: np.ndarray) -> Any:
        return stats.poisson(means) if self.is_poisson else stats.nbinom(self.theta, self.theta / (self.theta + means))


@dataclass(frozen=True)
class CountModels:
    poisson: CountFit
    negative_binomial: CountFit | None
    """None when the counts vary no more than a Poisson model expects."""

    @property
    def overdispersion(self) -> HypothesisTest:
        """Poisson lies on the boundary of the larger model, which halves the χ² tail."""
        gain = (self.negative_binomial or self.poisson).log_likelihood - self.poisson.log_likelihood
        test = chi_square_test(2 * max(gain, 0), 1)
        return HypothesisTest(test.statistic, test.p_value / 2, 1)


def fit_counts(x: np.ndarray, y: np.ndarray, offset: np.ndarray, progress: Progress = SILENT) -> CountModels:
    basis = Basis.of(x)
    start = np.zeros(x.shape[1] + 1)
    start[0] = np.log(y.sum() / np.exp(offset).sum()) * np.sqrt(len(y))
    poisson = fit = _fit_at_theta(basis, y, offset, np.inf, start, progress.part(0, 0.3))
    excess = np.sum((y - poisson.means) ** 2 - y)
    if excess <= 1e-10 * y.sum():
        return CountModels(poisson, None)
    theta = np.sum(poisson.means**2) / excess
    for turn in range(200):
        previous, theta = theta, _best_theta(y, fit.means, theta)
        done = 1 - 0.7 * 0.6**turn
        fit = _fit_at_theta(basis, y, offset, theta, fit.weights, progress.part(done, done))
        if turn and abs(np.log(theta / previous)) < 1e-8:
            break
    return CountModels(poisson, fit)


def count_likelihood_ratio(fit: CountFit, y: np.ndarray, offset: np.ndarray) -> HypothesisTest:
    """Against the constant alone, with its own θ."""
    constant = fit_counts(np.empty((len(y), 0)), y, offset) if not fit.is_poisson else None
    if constant is None:
        null = float(_log_chances(y, np.exp(offset) * y.sum() / np.exp(offset).sum(), np.inf).sum())
    else:
        null = (constant.negative_binomial or constant.poisson).log_likelihood
    return chi_square_test(max(0, 2 * (fit.log_likelihood - null)), len(fit.weights) - 1)


def _log_chances(y: Any, means: np.ndarray, theta: float) -> np.ndarray:
    if theta == np.inf:
        return special.xlogy(y, means) - means - special.gammaln(y + 1)
    ways = -special.betaln(y + 1, theta) - np.log(y + theta)
    return ways + special.xlogy(y, means / (means + theta)) - theta * np.log1p(means / theta)


def _fit_at_theta(
    basis: Basis, y: np.ndarray, offset: np.ndarray, theta: float, start: np.ndarray, progress: Progress
) -> CountFit:
    columns = basis.columns

    def means_at(weights: np.ndarray) -> np.ndarray:
        return np.exp(np.clip(columns @ weights + offset, -300, 300))

    def kernel(weights: np.ndarray) -> float:
        """The part of ln L that depends on the means."""
        means = means_at(weights)
        cost = means if theta == np.inf else (y + theta) * np.log1p(means / theta)
        return float(np.sum(y * np.log(means) - cost))

    def derivatives(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means = means_at(weights)
        inflation = 1 + means / theta
        curvature = means / inflation * (1 + y / theta) / inflation
        return (y - means) / inflation @ columns, (columns.T * curvature) @ columns

    weights, _ = maximize(kernel, derivatives, start, progress)
    means = means_at(weights)
    return CountFit(basis, weights, theta, means, float(_log_chances(y, means, theta).sum()))


def _best_theta(y: np.ndarray, means: np.ndarray, guess: float) -> float:
    counts, repeats = np.unique(y, return_counts=True)

    def score(log_theta: float) -> float:
        theta = np.exp(log_theta)
        from_counts = repeats @ (special.digamma(counts + theta) - special.digamma(theta))
        return from_counts + np.sum((means - y) / (means + theta) - np.log1p(means / theta))

    ceiling = np.log(1e7 * max(1, y.mean()))
    low = high = min(np.log(guess), ceiling)
    while score(low) <= 0:
        low -= 1
    while score(high) > 0:
        if high >= ceiling:
            return float(np.exp(ceiling))
        high += 1
    return float(np.exp(optimize.brentq(score, low, high, xtol=1e-11)))
