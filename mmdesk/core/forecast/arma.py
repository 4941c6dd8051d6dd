"""The exact Gaussian likelihood of a seasonal ARMA model, and its maximum.

Filtering a series by its AR polynomial leaves a banded covariance matrix (Ansley, 1979). One banded Cholesky
factorization then gives the likelihood, the one-step errors and the forecasts, with no loop over time in Python.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations_with_replacement

import numpy as np
from scipy import optimize, signal
from scipy.linalg import lapack

SMALLEST_ROOT = 1.01
"""Of a model that the search may choose."""
_HELD_INVERSE_ROOT = 0.99
_OUT_OF_BOUNDS = 1e6
_HESSIAN_STEP = 1e-4


@dataclass(frozen=True)
class Terms:
    """How many coefficients of each kind there are. A vector of coefficients holds them in this order."""

    ar: int
    ma: int
    seasonal_ar: int
    seasonal_ma: int
    constant: bool
    period: int = 1

    @property
    def count(self) -> int:
        return self.ar + self.ma + self.seasonal_ar + self.seasonal_ma

    @property
    def k(self) -> int:
        """The parameters that AICc counts: the constant and the variance too."""
        return self.count + self.constant + 1

    @cached_property
    def parts(self) -> tuple[slice, slice, slice, slice]:
        first, second = self.ar + self.ma, self.count - self.seasonal_ma
        return slice(0, self.ar), slice(self.ar, first), slice(first, second), slice(second, self.count)

    def polynomials(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The AR and MA polynomials in B, with the seasonal factors multiplied in."""
        ar, ma, seasonal_ar, seasonal_ma = self.parts
        return (
            self._product(-coefficients[ar], -coefficients[seasonal_ar]),
            self._product(coefficients[ma], coefficients[seasonal_ma]),
        )

    def smallest_roots(self, coefficients: np.ndarray) -> list[float]:
        """The least modulus in each of the four factors, as a polynomial in B."""
        signs, powers = (-1, 1, -1, 1), (1, 1, self.period, self.period)
        largest_inverses = [
            np.abs(_inverse_roots(sign * coefficients[part])).max(initial=0) ** (1 / power)
            for part, sign, power in zip(self.parts, signs, powers, strict=True)
        ]
        return [1 / inverse if inverse else math.inf for inverse in largest_inverses]

    def _product(self, plain: np.ndarray, seasonal: np.ndarray) -> np.ndarray:
        polynomial = np.concatenate(([1.0], plain))
        if not len(seasonal):
            return polynomial
        spaced = np.zeros(len(seasonal) * self.period + 1)
        spaced[0], spaced[self.period :: self.period] = 1, seasonal
        return np.convolve(polynomial, spaced)


@dataclass(frozen=True)
class Arma:
    terms: Terms
    coefficients: np.ndarray
    mean: float
    errors: np.ndarray
    """The one-step errors, each divided by its `spreads`, so that all have the variance σ²."""
    spreads: np.ndarray
    converged: bool = True
    is_held: bool = False
    """Its MA roots were kept away from the unit circle, where the likelihood is higher still."""

    @property
    def sigma2(self) -> float:
        return float(self.errors @ self.errors) / len(self.errors)

    @property
    def smallest_ma_root(self) -> float:
        return min(self.terms.smallest_roots(self.coefficients)[1::2])

    @property
    def log_likelihood(self) -> float:
        return -len(self.errors) / 2 * (math.log(2 * math.pi * self.sigma2) + 1) - float(np.log(self.spreads).sum())

    def forecast(self, w: np.ndarray, horizon: int, differences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The next values of w, and the forecast variances of the series that `differences` turned into w."""
        n = len(w)
        ar, ma = self.terms.polynomials(self.coefficients)
        factor = _covariance_factor(ar, ma, n + horizon)
        errors = np.r_[self.errors, np.zeros(horizon)]
        filtered = np.zeros(n + horizon + len(factor))
        for lag, diagonal in enumerate(factor):
            filtered[lag : lag + n + horizon] += diagonal * errors
        impulse = signal.lfilter([1.0], np.convolve(ar, differences), signal.unit_impulse(horizon))
        variances = np.zeros(horizon)
        for step in range(horizon):
            variances[step:] += np.convolve(factor[:, n + step], impulse[: horizon - step])[: horizon - step] ** 2
        return self.mean + signal.lfilter([1.0], ar, filtered)[n : n + horizon], self.sigma2 * variances


def evaluate(w: np.ndarray, terms: Terms, coefficients: np.ndarray, mean: float | None = None) -> Arma:
    """Without a `mean`, the best one for these coefficients. Raises `LinAlgError` if they are not stationary."""
    n = len(w)
    ar, ma = terms.polynomials(coefficients)
    factor = _covariance_factor(ar, ma, n)
    filtered = np.empty((n, 1 + terms.constant), order="F")
    filtered[:, 0] = np.convolve(w, ar)[:n]
    if terms.constant:
        filtered[:, 1] = ar.sum()
        filtered[: len(ar), 1] = ar.cumsum()[:n]
    whitened = lapack.dtbtrs(factor, filtered, uplo="L")[0]
    if not terms.constant:
        return Arma(terms, coefficients, 0.0, whitened[:, 0], factor[0])
    series, ones = whitened.T
    mean = float(series @ ones / (ones @ ones)) if mean is None else mean
    return Arma(terms, coefficients, mean, series - mean * ones, factor[0])


def conditional_estimate(w: np.ndarray, terms: Terms) -> np.ndarray:
    """Conditional least squares: quick, and near the exact estimate in a long series. Always stationary."""
    start = np.zeros(terms.count)
    skipped = terms.ar + terms.seasonal_ar * terms.period
    if not terms.count or len(w) - skipped <= terms.k:
        return start
    centered = w - w.mean() * terms.constant

    def errors(coefficients: np.ndarray) -> np.ndarray:
        ar, ma = terms.polynomials(coefficients)
        filtered = np.convolve(centered, ar, "valid")
        found = signal.lfilter([1.0], ma, filtered) if len(ma) > 1 else filtered
        return found if abs(found[-1]) < _OUT_OF_BOUNDS else np.full(len(found), _OUT_OF_BOUNDS)

    estimate = _least_squares(errors, start, 1e-5, rounds=25)[0]
    return estimate if np.isfinite(_unconstrained(terms, estimate)).all() else start


def maximize(
    w: np.ndarray, terms: Terms, start: np.ndarray, tolerance: float = 1e-10, *, is_held: bool = False
) -> Arma:
    """With σ² concentrated out, the likelihood is a sum of squares: the errors, scaled by their mean spread."""
    if not terms.count:
        return evaluate(w, terms, start)

    def coefficients_of(free: np.ndarray) -> np.ndarray:
        coefficients = _stationary(terms, free)
        if is_held:
            for part, lag in zip(terms.parts[1::2], (1, terms.period), strict=True):
                coefficients[part] = _held_off(coefficients[part], _HELD_INVERSE_ROOT**lag)
        return coefficients

    def scaled_errors(free: np.ndarray) -> np.ndarray:
        try:
            model = evaluate(w, terms, coefficients_of(free))
        except np.linalg.LinAlgError:
            return np.full(len(w), _OUT_OF_BOUNDS)
        return model.errors * math.exp(np.log(model.spreads).sum() / len(w))

    free, converged = _least_squares(scaled_errors, _unconstrained(terms, start), tolerance, rounds=60)
    coefficients = coefficients_of(free)
    for part in terms.parts[1::2]:
        coefficients[part] = _invertible(coefficients[part])
    model = evaluate(w, terms, coefficients)
    is_at_limit = math.isclose(model.smallest_ma_root * _HELD_INVERSE_ROOT, 1, rel_tol=1e-6)
    return replace(model, converged=converged, is_held=is_held and is_at_limit)


def standard_errors(w: np.ndarray, model: Arma) -> np.ndarray | None:
    """Of the coefficients and then any mean, from the observed Hessian. None if that shows no maximum."""
    terms = model.terms
    best = np.append(model.coefficients, [model.mean] * terms.constant)
    steps = np.eye(len(best)) * _HESSIAN_STEP

    def rise(step: np.ndarray) -> float:
        """The second difference along a step."""
        sides = [evaluate(w, terms, at[: terms.count], at[-1]).log_likelihood for at in (best + step, best - step)]
        return 2 * model.log_likelihood - sum(sides)

    hessian = np.empty((len(best), len(best)))
    try:
        along = [rise(step) for step in steps]
        for i, j in combinations_with_replacement(range(len(best)), 2):
            mixed = along[i] if i == j else (rise(steps[i] + steps[j]) - along[i] - along[j]) / 2
            hessian[i, j] = hessian[j, i] = mixed / _HESSIAN_STEP**2
        return np.linalg.norm(np.linalg.inv(np.linalg.cholesky(hessian)), axis=0)
    except np.linalg.LinAlgError:
        return None


def _least_squares(
    errors: Callable[[np.ndarray], np.ndarray], start: np.ndarray, tolerance: float, rounds: int
) -> tuple[np.ndarray, bool]:
    # MINPACK's steps are relative to the size of each value, so the search runs around 1 rather than 0.
    most = rounds * (len(start) + 1)
    with np.errstate(all="ignore"):
        found, _, _, _, status = optimize.leastsq(
            lambda moved: errors(moved - 1),
            start + 1,
            full_output=True,
            ftol=tolerance,
            maxfev=most,
            epsfcn=1e-14,
            factor=0.3,
            diag=np.ones(len(start)),
        )
    return found - 1, status != 5


def _covariance_factor(ar: np.ndarray, ma: np.ndarray, n: int) -> np.ndarray:
    """The Cholesky factor of the covariance of ar(B) w, w being 0 before it starts, as LAPACK stores a band."""
    p, q = len(ar) - 1, len(ma) - 1
    r = max(p, q)
    band = np.zeros((max(p - 1, q) + 1, max(n, r)), order="F")
    band[: q + 1] = np.correlate(ma, ma, "full")[q:, None]
    if p:
        # Only the first r rows and columns differ from those of a pure moving average.
        lags, lower_lags, rows, columns = _corner_indices(r)
        padded = np.zeros(2 * r + 2)
        padded[: p + 1] = ar
        truncated_filter = padded[lower_lags]
        corner = truncated_filter @ _autocovariances(padded, ma, r)[lags] @ truncated_filter.T
        band[rows - columns, columns] = corner[rows, columns]
    factor, failure = lapack.dpbtrf(band, lower=1, overwrite_ab=1)
    if failure or not math.isfinite(factor[0, -1]):
        raise np.linalg.LinAlgError
    return factor[:, :n]


def _autocovariances(padded_ar: np.ndarray, ma: np.ndarray, r: int) -> np.ndarray:
    """At lags 0 to r, for σ² = 1, from the Yule-Walker equations of an ARMA process."""
    differences, sums = _equation_indices(r)
    lower = padded_ar[differences]
    padded_ma = np.zeros(r + 1)
    padded_ma[: len(ma)] = ma
    psi = lapack.dtrtrs(lower, padded_ma, lower=1)[0]
    _, _, solution, failure = lapack.dgesv(lower + padded_ar[sums], np.correlate(padded_ma, psi, "full")[r:])
    if failure:
        raise np.linalg.LinAlgError
    return solution


@cache
def _corner_indices(r: int) -> tuple[np.ndarray, ...]:
    """An index of -1 picks the padding's 0."""
    differences = np.subtract.outer(np.arange(r), np.arange(r))
    return np.abs(differences), np.maximum(differences, -1), *np.tril_indices(r)


@cache
def _equation_indices(r: int) -> tuple[np.ndarray, np.ndarray]:
    lags = np.arange(r + 1)
    return np.maximum(np.subtract.outer(lags, lags), -1), np.where(lags > 0, np.add.outer(lags, lags), -1)


def _stationary(terms: Terms, free: np.ndarray) -> np.ndarray:
    """Any numbers give stationary AR coefficients, by way of partial autocorrelations (Jones, 1980)."""
    coefficients = free.tolist()
    for part in terms.parts[::2]:
        phi: list[float] = []
        for partial in map(math.tanh, coefficients[part]):
            phi = [*(a - partial * b for a, b in zip(phi, phi[::-1], strict=True)), partial]
        coefficients[part] = phi
    return np.array(coefficients)


def _unconstrained(terms: Terms, coefficients: np.ndarray) -> np.ndarray:
    """The inverse of `_stationary`, with NaN where there is none."""
    free = coefficients.copy()
    for part in terms.parts[::2]:
        phi = coefficients[part]
        for place in range(part.stop - 1, part.start - 1, -1):
            partial = phi[-1] if abs(phi[-1]) < 1 else math.nan
            free[place] = math.atanh(partial)
            phi = (phi[:-1] + partial * phi[-2::-1]) / (1 - partial**2)
    return free


def _inverse_roots(tail: np.ndarray) -> np.ndarray:
    """Of the polynomial 1 + tail[0] B + tail[1] B² + …"""
    if len(tail) < 2:
        return -tail
    companion = np.eye(len(tail), k=-1)
    companion[0] = -tail
    return np.linalg.eigvals(companion)


def _invertible(theta: np.ndarray) -> np.ndarray:
    """A root and its reciprocal give the same likelihood. The convention keeps the one outside the unit circle."""
    roots = _inverse_roots(theta).astype(complex)
    is_inside = np.abs(roots) > 1
    if not is_inside.any():
        return theta
    roots[is_inside] = 1 / roots[is_inside]
    return np.poly(roots).real[1:]


def _held_off(theta: np.ndarray, largest_inverse_root: float) -> np.ndarray:
    """With every root that is too near the unit circle, or inside it, moved out just past `SMALLEST_ROOT`."""
    if len(theta) < 2:
        return theta.clip(-largest_inverse_root, largest_inverse_root)
    roots = _inverse_roots(theta)
    return np.poly(roots / np.maximum(np.abs(roots) / largest_inverse_root, 1)).real[1:]
