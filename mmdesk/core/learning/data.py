"""The rows that a learner sees, and their encoding as a matrix."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Features:
    cells: np.ndarray
    """A column for each feature: amounts, or the codes of levels. NaN is an empty cell, and -1 an unseen level."""
    is_categorical: np.ndarray
    words: Any = None
    """For a column of sentences, a sparse matrix of word counts. It counts as one more feature, the last."""

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def count(self) -> int:
        return self.cells.shape[1] + (self.words is not None)

    def varies(self) -> np.ndarray:
        """For each column of `cells`, whether it has two different values."""
        return np.fmax.reduce(self.cells) > np.fmin.reduce(self.cells)

    def take(self, rows: np.ndarray) -> Features:
        return Features(self.cells[rows], self.is_categorical, None if self.words is None else self.words[rows])

    def repeated(self, times: int) -> Features:
        return self.take(np.tile(np.arange(len(self)), times))

    def borrowing(self, feature: int, source: Features, donors: np.ndarray) -> Features:
        """These rows with one feature taken from other rows."""
        if feature == self.cells.shape[1]:
            return replace(self, words=source.words[donors])
        cells = self.cells.copy()
        cells[:, feature] = source.cells[donors, feature]
        return replace(self, cells=cells)


@dataclass(frozen=True)
class Dataset:
    features: Features
    target: np.ndarray
    """Class codes from 0, or numbers."""
    class_count: int = 0
    """0 for regression."""
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    seed: int = 0

    def __len__(self) -> int:
        return len(self.target)

    def take(self, rows: np.ndarray) -> Dataset:
        groups, times = (None if each is None else each[rows] for each in (self.groups, self.times))
        return replace(self, features=self.features.take(rows), target=self.target[rows], groups=groups, times=times)

    def class_sizes(self) -> np.ndarray:
        return np.bincount(self.target, minlength=self.class_count)

    def balancing_weights(self) -> np.ndarray:
        """Row weights under which every class counts the same."""
        sizes = self.class_sizes()
        return len(self) / (np.count_nonzero(sizes) * sizes[self.target])

    def losses(self, predicted: np.ndarray) -> np.ndarray:
        """For each row, 1 if its class is wrong, or the squared error."""
        return (predicted != self.target).astype(float) if self.class_count else (predicted - self.target) ** 2


@dataclass(frozen=True)
class Scale:
    center: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, values: np.ndarray) -> Scale:
        """To z-scores. A constant is only centered."""
        known = values[~np.isnan(values)]
        if len(known) == 0 or np.ptp(known) == 0:
            return cls(float(known[0]) if len(known) else 0.0)
        return cls(float(known.mean()), float(known.std(ddof=1)) or 1.0)

    def apply(self, values: Any) -> Any:
        return (values - self.center) / self.spread

    def undo(self, values: Any) -> Any:
        return values * self.spread + self.center


@dataclass(frozen=True)
class Term:
    """A column of the encoded matrix: a scaled amount, or 0/1 for one level."""

    feature: int
    level: int | None = None
    scale: Scale = Scale()


@dataclass(frozen=True)
class Equation:
    """Linear in the terms, in original units."""

    intercept: float
    terms: list[Term]
    coefficients: np.ndarray


@dataclass(frozen=True)
class Encoder:
    terms: list[Term]

    @classmethod
    def of(cls, features: Features, *, standardize: bool = True) -> Encoder:
        terms = []
        for feature, column in enumerate(features.cells.T):
            if features.is_categorical[feature]:
                terms += [Term(feature, int(level)) for level in np.unique(column[column >= 0])] or [Term(feature, 0)]
            else:
                terms.append(Term(feature, scale=Scale.of(column) if standardize else Scale()))
        return cls(terms)

    def encode(self, features: Features) -> np.ndarray:
        sources, levels, centers, spreads = self._by_term
        matrix = features.cells.take(sources, axis=1)
        is_level = levels >= 0
        codes = matrix[:, is_level]
        matrix[:, is_level] = np.where(np.isnan(codes), np.nan, codes == levels[is_level])
        matrix -= centers
        matrix /= spreads
        return matrix

    @cached_property
    def _by_term(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return (
            np.array([term.feature for term in self.terms], dtype=int),
            np.array([-1 if term.level is None else term.level for term in self.terms]),
            np.array([term.scale.center for term in self.terms]),
            np.array([term.scale.spread for term in self.terms]),
        )

    def equation(self, intercept: float, weights: np.ndarray, target: Scale) -> Equation:
        """A linear function of the encoded matrix that gives the scaled target, restated in original units."""
        slopes = weights / [term.scale.spread for term in self.terms]
        offset = intercept - slopes @ [term.scale.center for term in self.terms]
        return Equation(float(target.undo(offset)), self.terms, slopes * target.spread)
