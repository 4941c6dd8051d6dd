"""Seasonal ARIMA, with the order chosen as by Hyndman and Khandakar (2008)."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy import signal

from mmdesk.core.forecast import arma
from mmdesk.core.forecast.arma import Arma, Terms
from mmdesk.core.forecast.diagnostics import is_flat, needs_differencing, seasonal_strength, small_sample_aic
from mmdesk.engine.progress import SILENT, Progress

Order = tuple[int, int, int]
_SEASONAL_STRENGTH = 0.64
_SMALLEST_ROOT = 1.01
_MOST_MODELS = 94
_SCREENED_ABOVE = 2_000
_SCREENING_MARGIN = 2.0
# A long series can support a mixed model that no single step leads to.
_LEAPS = ((1, 1), (2, 1), (1, 2), (2, 2))
_LEAPS_ABOVE = 200
_NEIGHBORS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


@dataclass(frozen=True)
class Differencing:
    d: int
    seasonal_d: int
    period: int

    @property
    def polynomial(self) -> np.ndarray:
        polynomial = np.ones(1)
        for lag in [1] * self.d + [self.period] * self.seasonal_d:
            polynomial = np.convolve(polynomial, np.r_[1, np.zeros(lag - 1), -1])
        return polynomial

    @property
    def lost(self) -> int:
        return self.d + self.seasonal_d * self.period

    def apply(self, x: np.ndarray) -> np.ndarray:
        for _ in range(self.seasonal_d):
            x = x[self.period :] - x[: -self.period]
        return np.diff(x, self.d)

    def undo(self, x: np.ndarray, future_w: np.ndarray) -> np.ndarray:
        if not self.lost:
            return future_w
        state = signal.lfiltic([1.0], self.polynomial, x[: -self.lost - 1 : -1])
        return signal.lfilter([1.0], self.polynomial, future_w, zi=state)[0]


@dataclass(frozen=True)
class Arima:
    differencing: Differencing
    terms: Terms
    w: np.ndarray
    estimates: np.ndarray
    """The coefficients, then any constant."""
    standard_errors: np.ndarray | None
    """None if the fit did not converge, or is exact."""
    sigma2: float
    log_likelihood: float
    """NaN if the fit is exact."""
    errors: np.ndarray
    """The one-step errors of w, standardized."""
    fitted: np.ndarray
    forecast: np.ndarray
    forecast_std: np.ndarray
    tried: dict[Terms, float]
    """The AICc of each admissible model that was fitted exactly."""

    @property
    def aicc(self) -> float:
        return small_sample_aic(self.log_likelihood, self.terms.k, len(self.w))


def choose_differencing(x: np.ndarray, period: int, order: Order | None, seasonal_order: Order | None) -> Differencing:
    """By tests, since AICc cannot compare different amounts of differencing."""
    if order:
        return Differencing(order[1], seasonal_order[1] if seasonal_order else 0, period)
    seasonal_d = (
        seasonal_order[1] if seasonal_order else int(period > 1 and seasonal_strength(x, period) > _SEASONAL_STRENGTH)
    )
    chosen = Differencing(0, seasonal_d, period)
    while chosen.d < (1 if seasonal_d else 2) and len(w := chosen.apply(x)) > 3 and needs_differencing(w, x):
        chosen = replace(chosen, d=chosen.d + 1)
    return chosen


def constants_allowed(differencing: Differencing, constant: bool | None) -> list[bool]:
    total = differencing.d + differencing.seasonal_d
    if total > 1:
        return [False]
    return [constant] if constant is not None else [True, False] if total else [True]


def fit_arima(
    x: np.ndarray,
    horizon: int,
    differencing: Differencing,
    order: Order | None,
    seasonal_order: Order | None,
    constant: bool | None,
    progress: Progress = SILENT,
) -> Arima:
    """The smallest model allowed must have k + 1 < len(w). Raises `LinAlgError` if no model can be fitted."""
    w, period = differencing.apply(x), differencing.period
    if is_flat(w, x):
        return _exact_continuation(x, w, horizon, differencing)
    constants = constants_allowed(differencing, constant)
    search = _Search(w, progress, is_screened=not order and len(x) > _SCREENED_ABOVE)
    if order:
        seasonal_ar, _, seasonal_ma = seasonal_order or (0, 0, 0)
        terms = search.among([Terms(order[0], order[2], seasonal_ar, seasonal_ma, each, period) for each in constants])
    else:
        terms = search.stepwise(min(3 if period > 1 else 5, len(x) // 3), seasonal_order, constants, period)
    scaled, center = search.scaled(terms)
    model = arma.maximize(scaled, terms, search.models[terms].coefficients)
    search.record(model)

    scale = search.scale
    future_w, variances = model.forecast(scaled, horizon, differencing.polynomial)
    units = np.r_[np.ones(terms.count), [scale] * terms.constant]
    errors = arma.standard_errors(scaled, model) if model.converged else None
    return Arima(
        differencing=differencing,
        terms=terms,
        w=w,
        estimates=np.r_[model.coefficients, [center + scale * model.mean] * terms.constant],
        standard_errors=None if errors is None else errors * units,
        sigma2=model.sigma2 * scale**2,
        log_likelihood=model.log_likelihood - len(w) * math.log(scale),
        errors=model.errors * scale,
        fitted=x - np.r_[np.full(differencing.lost, np.nan), model.errors * model.spreads * scale],
        forecast=differencing.undo(x, center + scale * future_w),
        forecast_std=scale * np.sqrt(variances),
        tried=search.aicc,
    )


class _Search:
    """Fits models to w, centered and scaled so that the answer does not depend on its units."""

    def __init__(self, w: np.ndarray, progress: Progress, *, is_screened: bool) -> None:
        self._w = w
        self._progress = progress
        self._is_screened = is_screened
        self._seen: set[Terms] = set()
        self.scale = float(np.ptp(w) * np.std(w / np.ptp(w)))
        self.models: dict[Terms, Arma] = {}
        self.aicc: dict[Terms, float] = {}

    @property
    def best(self) -> Terms:
        if not self.aicc:
            raise np.linalg.LinAlgError
        return min(self.aicc, key=self.aicc.__getitem__)

    def scaled(self, terms: Terms) -> tuple[np.ndarray, float]:
        center = float(self._w.mean()) if terms.constant else 0.0
        return (self._w - center) / self.scale, center

    def record(self, model: Arma) -> None:
        self.models[model.terms], self.aicc[model.terms] = model, self._aicc(model)

    def among(self, candidates: list[Terms]) -> Terms:
        """For an order that the user chose: no root is ruled out, and two starts guard against a local maximum."""
        for terms in self._progress.each([each for each in candidates if len(self._w) > each.k + 1]):
            w = self.scaled(terms)[0]
            for start in (arma.conditional_estimate(w, terms), np.zeros(terms.count)):
                with suppress(np.linalg.LinAlgError):
                    model = arma.maximize(w, terms, start)
                    if self._aicc(model) < self.aicc.get(terms, math.inf) - 1e-6:
                        self.record(model)
        return self.best

    def stepwise(self, most: int, seasonal_order: Order | None, constants: list[bool], period: int) -> Terms:
        """From the best of a few usual models, moves to any better neighbor until there is none."""
        is_seasonal = period > 1 and seasonal_order is None

        def usual(ar: int, ma: int) -> Terms:
            seasonal_ar, _, seasonal_ma = seasonal_order or (is_seasonal * min(ar, 1), 0, is_seasonal * min(ma, 1))
            return Terms(min(ar, most), min(ma, most), seasonal_ar, seasonal_ma, constants[0], period)

        for terms in (usual(0, 0), usual(1, 0), usual(0, 1), usual(2, 2), replace(usual(0, 0), constant=constants[-1])):
            self._improves(terms)
        if not self.aicc:
            return self.among([replace(usual(0, 0), constant=each) for each in constants])
        center: Terms | None = replace(self.best, constant=constants[0])
        while center and len(self._seen) < _MOST_MODELS:
            candidates = list(_neighbors(center, most, constants, is_seasonal=is_seasonal))
            if len(self._w) > _LEAPS_ABOVE:
                candidates += [replace(center, ar=ar, ma=ma) for ar, ma in _LEAPS]
            center = next(filter(self._improves, candidates), None)
        return self.best

    def _improves(self, terms: Terms) -> bool:
        if terms in self._seen or len(self._w) <= terms.k + 1:
            return False
        self._seen.add(terms)
        self._progress.report(len(self._seen) / (len(self._seen) + 10))
        w, record = self.scaled(terms)[0], min(self.aicc.values(), default=math.inf)
        try:
            start = arma.conditional_estimate(w, terms)
            if self._is_screened and self._aicc(arma.evaluate(w, terms, start)) > record + _SCREENING_MARGIN:
                return False
            model = arma.maximize(w, terms, start, tolerance=1e-3 / len(w))
        except np.linalg.LinAlgError:
            return False
        if terms.smallest_root(model.coefficients) < _SMALLEST_ROOT:
            return False
        self.record(model)
        return self.aicc[terms] < record

    def _aicc(self, model: Arma) -> float:
        n = len(self._w)
        return small_sample_aic(model.log_likelihood - n * math.log(self.scale), model.terms.k, n)


def _neighbors(terms: Terms, most: int, constants: list[bool], *, is_seasonal: bool) -> Iterator[Terms]:
    for ar, ma in _NEIGHBORS if is_seasonal else ():
        if {terms.seasonal_ar + ar, terms.seasonal_ma + ma} <= {0, 1}:
            yield replace(terms, seasonal_ar=terms.seasonal_ar + ar, seasonal_ma=terms.seasonal_ma + ma)
    for ar, ma in _NEIGHBORS:
        if 0 <= terms.ar + ar <= most and 0 <= terms.ma + ma <= most:
            yield replace(terms, ar=terms.ar + ar, ma=terms.ma + ma)
    yield from (replace(terms, constant=each) for each in constants)


def _exact_continuation(x: np.ndarray, w: np.ndarray, horizon: int, differencing: Differencing) -> Arima:
    level = 0.0 if is_flat(np.append(w, 0), x) else float(np.median(w))
    has_constant = bool(level) or not differencing.lost
    return Arima(
        differencing=differencing,
        terms=Terms(0, 0, 0, 0, has_constant, differencing.period),
        w=w,
        estimates=np.array([level] * has_constant),
        standard_errors=None,
        sigma2=0.0,
        log_likelihood=math.nan,
        errors=np.zeros(len(w)),
        fitted=np.r_[np.full(differencing.lost, np.nan), x[differencing.lost :]],
        forecast=differencing.undo(x, np.full(horizon, level)),
        forecast_std=np.zeros(horizon),
        tried={},
    )
