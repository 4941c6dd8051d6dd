"""Comparisons of each pair of means, and the letters that sum them up."""

import math
import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from mmdesk.core.statistics.hypothesis import two_sided_p
from mmdesk.core.statistics.means import welch_df
from mmdesk.core.statistics.studentized_range import critical_range, range_p_value
from mmdesk.core.statistics.variance import MarginalMeans, Term

PostHoc = Literal["tukey", "games_howell", "lsd", "bonferroni"]


@dataclass(frozen=True)
class Comparisons:
    """One entry for each pair of levels. Differences are first minus second."""

    first: np.ndarray
    second: np.ndarray
    differences: np.ndarray
    standard_errors: np.ndarray
    p_values: np.ndarray
    low: np.ndarray
    high: np.ndarray


def compare_means(
    margin: MarginalMeans, residual: Term, samples: Sequence[np.ndarray], method: PostHoc, alpha: float
) -> Comparisons:
    """Games-Howell takes each sample's own variance, and the others the model's."""
    k = len(samples)
    first, second = np.triu_indices(k, 1)
    differences = margin.deviations[first] - margin.deviations[second]
    if method == "games_howell":
        sizes = np.array([len(sample) for sample in samples])
        squared = np.array([sample.var(ddof=1) for sample in samples]) / sizes
        errors = np.sqrt(squared[first] + squared[second])
        df = welch_df(squared[first], sizes[first], squared[second], sizes[second])
    else:
        own = np.diag(margin.covariance)
        errors = np.sqrt(residual.mean_square * (own[first] + own[second] - 2 * margin.covariance[first, second]))
        df = np.full(len(first), float(residual.df))
    t = np.abs(differences) / errors
    if method in ("tukey", "games_howell"):
        p_values, critical = range_p_value(t * math.sqrt(2), k, df), critical_range(alpha, k, df) / math.sqrt(2)
    else:
        tests = len(first) if method == "bonferroni" else 1
        p_values, critical = np.minimum(1, tests * two_sided_p(t, df)), -special.stdtrit(df, alpha / 2 / tests)
    margins = critical * errors
    return Comparisons(first, second, differences, errors, p_values, differences - margins, differences + margins)


def group_letters(means: np.ndarray, comparisons: Comparisons, alpha: float) -> list[str] | None:
    """A letter for each largest set of levels with no significant pair, from the highest means down.

    None if a to z and A to Z are not enough.
    """
    alike = np.zeros((len(means), len(means)), dtype=bool)
    alike[comparisons.first, comparisons.second] = comparisons.p_values >= alpha
    order = np.argsort(-means, kind="stable")
    alike = (alike | alike.T)[np.ix_(order, order)]
    sets: set[frozenset[int]] = {frozenset()}
    for place in range(len(means)):
        peers = frozenset(np.flatnonzero(alike[place]).tolist())
        candidates = sets | {members & peers | {place} for members in sets}
        sets = {members for members in candidates if not any(members < other for other in candidates)}
        if len(sets) > len(string.ascii_letters):
            return None
    lettered = list(zip(string.ascii_letters, sorted(sets, key=sorted), strict=False))
    return ["".join(letter for letter, members in lettered if place in members) for place in np.argsort(order)]
