"""Naive Bayes for any mix of levels, amounts and words."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from mmdesk.core.learning.data import Dataset, Features
from mmdesk.core.learning.model import Learner, Model, Predicted


@dataclass(frozen=True)
class Frequencies:
    values: np.ndarray
    """The levels, or the places of the words, that the training rows have."""
    chances: np.ndarray
    """By value and class."""

    @classmethod
    def of(cls, values: np.ndarray, counts: np.ndarray, smoothing: float) -> "Frequencies":
        totals = counts.sum(axis=0) + smoothing * len(values)
        return cls(values, (counts + smoothing) / np.where(totals > 0, totals, 1))

    def log_likelihood(self, column: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self.values, column).clip(max=len(self.values) - 1)
        return np.where((self.values[places] == column)[:, None], _log(self.chances)[places], 0)


@dataclass(frozen=True)
class Normals:
    means: np.ndarray
    stds: np.ndarray

    def log_likelihood(self, column: np.ndarray) -> np.ndarray:
        z = np.clip((column[:, None] - self.means) / self.stds, -1e150, 1e150)
        return -0.5 * z**2 - np.log(self.stds * np.sqrt(2 * np.pi))


@dataclass(frozen=True)
class NaiveBayes(Learner):
    smoothing: float

    def fit(self, data: Dataset) -> "BayesModel":
        membership = (data.target[:, None] == np.arange(data.class_count)).astype(float)
        by_feature: dict[int, Frequencies | Normals] = {}
        for feature, column in enumerate(data.features.cells.T):
            values, places = np.unique(column, return_inverse=True)
            if data.features.is_categorical[feature] or len(values) == 2:
                counts = np.zeros((len(values), data.class_count))
                np.add.at(counts, (places, data.target), 1)
                by_feature[feature] = Frequencies.of(values, counts, self.smoothing)
            elif len(values) > 2:
                by_feature[feature] = _normals(column, data)
        words = None
        if data.features.words is not None:
            counts = data.features.words.T @ membership
            seen = np.flatnonzero(counts.any(axis=1))
            words = Frequencies.of(seen, counts[seen], self.smoothing)
        return BayesModel(self, membership.mean(axis=0), by_feature, words)

    def grid(self, data: Dataset) -> list[Learner]:
        return [replace(self, smoothing=smoothing) for smoothing in (0.1, 0.5, 1.0, 2.0)]


@dataclass(frozen=True)
class BayesModel(Model):
    learner: NaiveBayes
    priors: np.ndarray
    by_feature: dict[int, Frequencies | Normals]
    words: Frequencies | None

    def predict(self, features: Features) -> Predicted:
        logs = np.tile(_log(self.priors), (len(features), 1))
        for feature, distribution in self.by_feature.items():
            logs += distribution.log_likelihood(features.cells[:, feature])
        if self.words is not None:
            logs += features.words[:, self.words.values] @ _log(self.words.chances)
        logs[np.isneginf(logs).all(axis=1)] = _log(self.priors)
        return Predicted.by_score(softmax(logs, axis=1))

    def telling_words(self, code: int, count: int) -> list[tuple[int, float]]:
        """The words that add most to a class's divergence from the rest: their places, and how much likelier."""
        assert self.words is not None
        own = self.words.chances[:, code]
        others = np.delete(self.priors, code)
        elsewhere = np.delete(self.words.chances, code, axis=1) @ others / others.sum()
        weights = own * np.log(np.maximum(own, 1e-12) / np.maximum(elsewhere, 1e-12))
        best = [place for place in np.argsort(-weights, kind="stable")[:count] if weights[place] > 1e-12]
        return [(self.words.values[at], own[at] / elsewhere[at] if elsewhere[at] else np.inf) for at in best]


def _normals(column: np.ndarray, data: Dataset) -> Normals:
    sizes, centered = data.class_sizes(), column - column.mean()
    means = np.bincount(data.target, centered, len(sizes)) / np.maximum(sizes, 1)
    variances = np.bincount(data.target, (centered - means[data.target]) ** 2, len(sizes)) / np.maximum(sizes - 1, 1)
    return Normals(means + column.mean(), np.sqrt(np.maximum(variances, max(1e-4 * column.var(ddof=1), 1e-300))))


def _log(chances: np.ndarray) -> np.ndarray:
    return np.log(chances, out=np.full(chances.shape, -np.inf), where=chances > 0)
