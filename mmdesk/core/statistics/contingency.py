"""Tests of independence in a table of counts with no empty row or column."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from mmdesk.core.statistics.hypothesis import HypothesisTest, chi_square_test
from mmdesk.engine.progress import SILENT, Progress

RANDOM_TABLES = 100_000
_BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class Contingency:
    observed: np.ndarray
    expected: np.ndarray
    adjusted_residuals: np.ndarray
    chi_square: HypothesisTest
    likelihood_ratio: HypothesisTest
    yates: HypothesisTest | None
    cramers_v: float

    @property
    def n(self) -> int:
        return int(self.observed.sum())

    @property
    def is_two_by_two(self) -> bool:
        return self.observed.shape == (2, 2)

    @property
    def phi(self) -> float:
        """Which is also Cohen's w."""
        return math.sqrt(self.chi_square.statistic / self.n)

    @property
    def contingency_coefficient(self) -> float:
        return self.phi / math.hypot(1, self.phi)

    @property
    def small_cells(self) -> int:
        return int(np.sum(self.expected < 5))

    @property
    def is_sparse(self) -> bool:
        """Cochran's rule for when the chi-square distribution cannot be trusted."""
        return bool(self.expected.min() < 1 or 5 * self.small_cells > self.expected.size)


@dataclass(frozen=True)
class OddsRatio:
    ratio: float
    ci: tuple[float, float]


def analyze_counts(observed: np.ndarray) -> Contingency:
    n = float(observed.sum())
    rows, columns = observed.sum(axis=1, dtype=float), observed.sum(axis=0, dtype=float)
    expected = np.outer(rows, columns) / n
    excess = observed - expected
    df = (len(rows) - 1) * (len(columns) - 1)
    pearson = chi_square_test(np.sum(excess**2 / expected), df)
    corrected = np.maximum(np.abs(excess) - 0.5, 0)
    return Contingency(
        observed=observed,
        expected=expected,
        adjusted_residuals=excess / np.sqrt(expected * np.outer(1 - rows / n, 1 - columns / n)),
        chi_square=pearson,
        likelihood_ratio=chi_square_test(2 * special.rel_entr(observed, expected).sum(), df),
        yates=chi_square_test(np.sum(corrected**2 / expected), df) if df == 1 else None,
        cramers_v=math.sqrt(pearson.statistic / n / (min(observed.shape) - 1)),
    )


def fisher_p(observed: np.ndarray, seed: int, progress: Progress = SILENT) -> float:
    """Exact for 2×2, and beyond that estimated from random tables with the same margins."""
    if observed.shape == (2, 2):
        return float(stats.fisher_exact(observed).pvalue)
    tables = stats.random_table(observed.sum(axis=1), observed.sum(axis=0), seed=np.random.default_rng(seed))
    log_factorials = special.gammaln(np.arange(observed.sum(axis=1).max() + 1) + 1)
    # With the margins fixed, a table is the less likely the larger the product of its cells' factorials.
    threshold = log_factorials[observed].sum() * (1 - 1e-13) - 1e-9
    batch = max(1, _BATCH_CELLS // observed.size)
    as_rare = 0
    for done in progress.each(range(0, RANDOM_TABLES, batch)):
        drawn = tables.rvs(min(batch, RANDOM_TABLES - done))
        as_rare += int(np.sum(log_factorials[drawn].sum(axis=(1, 2)) >= threshold))
    return (as_rare + 1) / (RANDOM_TABLES + 1)


def odds_ratio(observed: np.ndarray, alpha: float) -> OddsRatio | None:
    """With Woolf's interval. None unless the table is 2×2 with no zero."""
    if observed.shape != (2, 2) or not observed.all():
        return None
    a, b, c, d = observed.ravel().tolist()
    ratio = a * d / (b * c)
    factor = math.exp(special.ndtri(1 - alpha / 2) * math.sqrt(np.sum(1 / observed)))
    return OddsRatio(ratio, (ratio / factor, ratio * factor))
