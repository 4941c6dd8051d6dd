"""One round of expert scoring, and how far the experts agree (Kendall and Babington Smith, 1939)."""

from dataclasses import dataclass

import numpy as np
from scipy import stats


@dataclass(frozen=True)
class Concordance:
    kendall_w: float | None
    statistic: float | None
    df: int | None
    p_value: float | None


@dataclass(frozen=True)
class ScoringRound:
    n: int
    mean: np.ndarray
    std: np.ndarray
    cv: np.ndarray
    median: np.ndarray
    full_score_rate: np.ndarray | None
    weights: np.ndarray
    concordance: Concordance


def summarize_round(scores: np.ndarray, full_score: float | None) -> ScoringRound:
    """A row for each expert, a column for each indicator."""
    mean, std = scores.mean(axis=0), scores.std(axis=0, ddof=1) * (np.ptp(scores, axis=0) > 0)
    return ScoringRound(
        n=len(scores),
        mean=mean,
        std=std,
        cv=std / np.where(mean > 0, mean, np.nan),
        median=np.median(scores, axis=0),
        full_score_rate=None if full_score is None else (scores == full_score).mean(axis=0),
        weights=mean / mean.sum(),
        concordance=concordance(scores),
    )


def concordance(scores: np.ndarray) -> Concordance:
    experts, k = scores.shape
    deviations = stats.rankdata(scores, axis=1) - (k + 1) / 2
    # An expert's squared deviations sum to (k³ - k - Σ(t³ - t)) / 12, so this is the denominator corrected for ties.
    greatest = experts * np.sum(deviations**2)
    if greatest == 0:
        return Concordance(None, None, None, None)
    w = float(np.sum(deviations.sum(axis=0) ** 2) / greatest)
    statistic = experts * (k - 1) * w
    return Concordance(w, statistic, k - 1, float(stats.chi2.sf(statistic, k - 1)))
