"""The orders of an ARMA model, by the stepwise search of Hyndman and Khandakar (2008)."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from mmdesk.core.forecast import arma
from mmdesk.core.forecast.arma import SMALLEST_ROOT, Arma, Terms
from mmdesk.core.forecast.diagnostics import small_sample_aic
from mmdesk.engine.progress import Progress

Order = tuple[int, int, int]
_MOST_MODELS = 94
_SCREENED_ABOVE = 2_000
_SCREENING_MARGIN = 2.0
_DECISIVE = 10.0
"""A model this far behind in AICc has essentially no support (Burnham and Anderson, 2002)."""
# A long series can support a mixed model that no single step leads to.
_LEAPS = ((1, 1), (2, 1), (1, 2), (2, 2))
_LEAPS_ABOVE = 200
_NEIGHBORS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


@dataclass(frozen=True)
class Limits:
    """The models that the search may try."""

    most: int
    """Ordinary terms of either kind."""
    seasonal_order: Order | None
    constants: list[bool]
    period: int

    @property
    def is_seasonal(self) -> bool:
        return self.period > 1 and self.seasonal_order is None

    def usual(self, ar: int, ma: int) -> Terms:
        seasonal = (min(ar, 1), 0, min(ma, 1)) if self.is_seasonal else self.seasonal_order or (0, 0, 0)
        return Terms(min(ar, self.most), min(ma, self.most), seasonal[0], seasonal[2], self.constants[0], self.period)

    def neighbors(self, terms: Terms) -> Iterator[Terms]:
        for ar, ma in _NEIGHBORS if self.is_seasonal else ():
            if {terms.seasonal_ar + ar, terms.seasonal_ma + ma} <= {0, 1}:
                yield replace(terms, seasonal_ar=terms.seasonal_ar + ar, seasonal_ma=terms.seasonal_ma + ma)
        for ar, ma in _NEIGHBORS:
            if 0 <= terms.ar + ar <= self.most and 0 <= terms.ma + ma <= self.most:
                yield replace(terms, ar=terms.ar + ar, ma=terms.ma + ma)
        yield from (replace(terms, constant=each) for each in self.constants)


class Fits:
    """Models of w, which is centered and scaled so that the answer does not depend on its units."""

    def __init__(self, w: np.ndarray) -> None:
        self.w = w
        self.scale = float(np.ptp(w) * np.std(w / np.ptp(w)))
        self.models: dict[Terms, Arma] = {}
        self.aicc: dict[Terms, float] = {}

    @property
    def best(self) -> Terms:
        if not self.aicc:
            raise np.linalg.LinAlgError
        return min(self.aicc, key=self.aicc.__getitem__)

    @property
    def lowest_aicc(self) -> float:
        return min(self.aicc.values(), default=math.inf)

    def scaled(self, terms: Terms) -> tuple[np.ndarray, float]:
        center = float(self.w.mean()) if terms.constant else 0.0
        return (self.w - center) / self.scale, center

    def record(self, model: Arma) -> None:
        self.models[model.terms], self.aicc[model.terms] = model, self.aicc_of(model)

    def aicc_of(self, model: Arma) -> float:
        n = len(self.w)
        return small_sample_aic(model.log_likelihood - n * math.log(self.scale), model.terms.k, n)


def fit_given(w: np.ndarray, candidates: list[Terms], progress: Progress) -> Fits:
    """For an order that the user chose: no root is ruled out, and two starts guard against a local maximum."""
    fits = Fits(w)
    for terms in progress.each([each for each in candidates if len(w) > each.k + 1]):
        scaled = fits.scaled(terms)[0]
        for start in (arma.conditional_estimate(scaled, terms), np.zeros(terms.count)):
            with suppress(np.linalg.LinAlgError):
                model = arma.maximize(scaled, terms, start)
                if fits.aicc_of(model) < fits.aicc.get(terms, math.inf) - 1e-6:
                    fits.record(model)
    # A fresh start lets a long climb finish.
    fits.record(arma.maximize(fits.scaled(fits.best)[0], fits.best, fits.models[fits.best].coefficients))
    return fits


def search_orders(w: np.ndarray, limits: Limits, progress: Progress) -> Fits:
    """The best model has no root under `SMALLEST_ROOT`, unless a typed seasonal order leaves no such model.

    One difference too many, or a seasonal one of a season that never changes, gives w an MA root of 1, so that every
    model with the MA term that would undo it is skipped. Where that costs decisively, a second search holds such
    roots at the limit instead.
    """
    rough_fits: dict[Terms, Arma] = {}
    plain = _Stepwise(w, limits, rough_fits, progress.part(0, 0.7), holds_roots=False)
    plain.search()
    if not plain.aicc:
        return fit_given(w, [replace(limits.usual(0, 0), constant=each) for each in limits.constants], progress)
    if plain.lowest_skipped > plain.lowest_aicc - _DECISIVE:
        return plain
    holding = _Stepwise(w, limits, rough_fits, progress.part(0.7, 1), holds_roots=True)
    holding.search(plain.best)
    return holding if holding.lowest_aicc < plain.lowest_aicc - _DECISIVE else plain


class _Stepwise(Fits):
    def __init__(
        self, w: np.ndarray, limits: Limits, rough_fits: dict[Terms, Arma], progress: Progress, *, holds_roots: bool
    ) -> None:
        super().__init__(w)
        self._limits = limits
        self._rough_fits = rough_fits
        self._progress = progress
        self._holds_roots = holds_roots
        self._seen: set[Terms] = set()
        self.lowest_skipped = math.inf
        """The AICc of the best model that was skipped for its MA roots."""

    def search(self, *promising: Terms) -> None:
        """From the best of a few usual models, moves to any better neighbor until there is none."""
        limits = self._limits
        usual = [limits.usual(ar, ma) for ar, ma in ((0, 0), (1, 0), (0, 1), (2, 2))]
        for terms in (*usual, replace(usual[0], constant=limits.constants[-1]), *promising):
            self._improves(terms)
        center = replace(self.best, constant=limits.constants[0]) if self.aicc else None
        while center and len(self._seen) < _MOST_MODELS:
            candidates = list(limits.neighbors(center))
            if len(self.w) > _LEAPS_ABOVE:
                candidates += [replace(center, ar=ar, ma=ma) for ar, ma in _LEAPS]
            center = next(filter(self._improves, candidates), None)
        self._finish_best()

    def _improves(self, terms: Terms) -> bool:
        if terms in self._seen or len(self.w) <= terms.k + 1:
            return False
        self._seen.add(terms)
        self._progress.report(len(self._seen) / (len(self._seen) + 10))
        record, tolerance = self.lowest_aicc, 1e-3 / len(self.w)
        with suppress(np.linalg.LinAlgError):
            if model := self._rough_fit(terms, tolerance):
                self._admit(model, tolerance)
        return self.lowest_aicc < record

    def _rough_fit(self, terms: Terms, tolerance: float) -> Arma | None:
        """With its roots free. None for a model of a long series that is clearly behind."""
        if terms in self._rough_fits:
            return self._rough_fits[terms]
        w = self.scaled(terms)[0]
        start = arma.conditional_estimate(w, terms)
        if len(w) > _SCREENED_ABOVE:
            screened = arma.evaluate(w, terms, start)
            if self.aicc_of(screened) > self.lowest_aicc + _SCREENING_MARGIN:
                return None
            # The climb to a root on the unit circle is the longest of all, and its end would be ruled out.
            if screened.smallest_ma_root < SMALLEST_ROOT:
                return screened
        self._rough_fits[terms] = arma.maximize(w, terms, start, tolerance)
        return self._rough_fits[terms]

    def _admit(self, model: Arma, tolerance: float) -> None:
        terms = model.terms
        if model.smallest_ma_root < SMALLEST_ROOT:
            self.lowest_skipped = min(self.lowest_skipped, self.aicc_of(model))
            if self._holds_roots:
                model = arma.maximize(self.scaled(terms)[0], terms, model.coefficients, tolerance, is_held=True)
        if min(terms.smallest_roots(model.coefficients)) >= SMALLEST_ROOT:
            self.record(model)

    def _finish_best(self) -> None:
        """Candidates are fitted roughly. Fitted in full, the best may cross the limit and give way to the next."""
        finished: set[Terms] = set()
        while self.aicc and (terms := self.best) not in finished:
            finished.add(terms)
            del self.aicc[terms]
            with suppress(np.linalg.LinAlgError):
                rough = self.models.pop(terms)
                w = self.scaled(terms)[0]
                self._admit(arma.maximize(w, terms, rough.coefficients, is_held=rough.is_held), 1e-10)
