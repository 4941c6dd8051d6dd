"""ROC curves, and DeLong's (1988) inference on their areas. Higher scores mean positive."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import norm, rankdata


@dataclass(frozen=True)
class RocCurve:
    """One point for each observed score, descending, after a first at which no row is called positive."""

    thresholds: np.ndarray
    true_positives: np.ndarray
    false_positives: np.ndarray

    @property
    def sensitivity(self) -> np.ndarray:
        return self.true_positives / self.true_positives[-1]

    @property
    def false_positive_rate(self) -> np.ndarray:
        return self.false_positives / self.false_positives[-1]

    @property
    def specificity(self) -> np.ndarray:
        return 1 - self.false_positive_rate

    @property
    def youden(self) -> np.ndarray:
        return self.sensitivity - self.false_positive_rate

    @property
    def precision(self) -> np.ndarray:
        """The first point, which has none of its own, repeats the second's."""
        precision = self.true_positives[1:] / (self.true_positives + self.false_positives)[1:]
        return np.r_[precision[0], precision]

    @property
    def auc(self) -> float:
        doubled = np.diff(self.false_positives) @ (self.true_positives[1:] + self.true_positives[:-1])
        return float(doubled / (2 * self.true_positives[-1] * self.false_positives[-1]))

    @property
    def best(self) -> int:
        """The point of greatest Youden index, ties going to the more specific. Whole numbers keep ties exact."""
        scaled = self.true_positives * self.false_positives[-1] - self.false_positives * self.true_positives[-1]
        return int(scaled[1:].argmax()) + 1

    def confusion_at(self, point: int) -> np.ndarray:
        """Actual by predicted, the positive class first."""
        hits, alarms = self.true_positives[point], self.false_positives[point]
        return np.array([[hits, self.true_positives[-1] - hits], [alarms, self.false_positives[-1] - alarms]])


@dataclass(frozen=True)
class Estimate:
    """An area, or a difference of two. What needs a standard error is None when that is 0 or unknown."""

    value: float
    standard_error: float | None

    def interval(self, alpha: float) -> tuple[float, float] | None:
        if not self.standard_error:
            return None
        margin = float(norm.isf(alpha / 2)) * self.standard_error
        return max(0.0, self.value - margin), min(1.0, self.value + margin)

    def statistic(self, null: float) -> float | None:
        return (self.value - null) / self.standard_error if self.standard_error else None

    def p_value(self, null: float) -> float | None:
        statistic = self.statistic(null)
        return None if statistic is None else float(2 * norm.sf(abs(statistic)))


@dataclass(frozen=True)
class Placements:
    """For each row, the share of the other class's rows against which it is ranked rightly."""

    positives: np.ndarray
    negatives: np.ndarray

    def __sub__(self, other: "Placements") -> "Placements":
        return Placements(self.positives - other.positives, self.negatives - other.negatives)

    def estimate(self) -> Estimate:
        sides = (self.positives, self.negatives)
        if min(map(len, sides)) < 2:
            return Estimate(float(self.positives.mean()), None)
        error = float(np.sqrt(sum(side.var(ddof=1) / len(side) for side in sides)))
        return Estimate(float(self.positives.mean()), error if error > 1e-14 else 0.0)


def roc_curve(is_positive: np.ndarray, scores: np.ndarray) -> RocCurve:
    """Both classes must be present."""
    distinct, places = np.unique(scores, return_inverse=True)
    positives, negatives = (np.bincount(places[side], minlength=len(distinct)) for side in (is_positive, ~is_positive))
    return RocCurve(
        np.r_[np.inf, distinct[::-1]], np.r_[0, positives[::-1].cumsum()], np.r_[0, negatives[::-1].cumsum()]
    )


def placements(is_positive: np.ndarray, scores: np.ndarray) -> Placements:
    midranks = rankdata(scores)
    negatives_below = midranks[is_positive] - rankdata(scores[is_positive])
    positives_below = midranks[~is_positive] - rankdata(scores[~is_positive])
    return Placements(negatives_below / len(positives_below), 1 - positives_below / len(negatives_below))
