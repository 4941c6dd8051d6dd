"""Which inputs drive the outputs of a simulation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from mmdesk.core.simulation.laws import Law
from mmdesk.engine.progress import Progress

SOBOL_POINTS = 8_192
MOST_SOBOL_INPUTS = 30

Model = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Sensitivity:
    """A row for each output and a column for each input. NaN is undefined."""

    baseline: np.ndarray
    """With every input at its median."""
    at_low: np.ndarray
    at_high: np.ndarray
    spearman: np.ndarray
    sobol_first: np.ndarray
    sobol_total: np.ndarray


def sensitivity(
    model: Model,
    laws: Sequence[Law],
    draws: np.ndarray,
    results: np.ndarray,
    seed: int,
    is_independent: bool,
    progress: Progress,
) -> Sensitivity:
    low, median, high = np.array([law.quantile(np.array([0.05, 0.5, 0.95])) for law in laws]).T
    is_varied = np.eye(len(laws), dtype=bool)
    at_low, at_high = (model(np.where(is_varied, end, median[:, None])) for end in (low, high))
    indices = np.full((2, len(results), len(laws)), np.nan)
    if is_independent and len(laws) <= MOST_SOBOL_INPUTS:
        indices = _sobol(model, laws, seed)
        indices[:, np.isnan(results).any(axis=1) | np.isnan(indices).any(axis=(0, 2))] = np.nan
    spearman = _spearman(draws, results, progress)
    return Sensitivity(model(median[:, None])[:, 0], at_low, at_high, spearman, indices[0], indices[1])


def _sobol(model: Model, laws: Sequence[Law], seed: int) -> np.ndarray:
    """Saltelli's estimator of the first-order indices and Jansen's of the total ones."""
    shares = stats.qmc.Sobol(2 * len(laws), bits=52, rng=seed).random(SOBOL_POINTS).T.clip(2**-53)
    a, b = (np.array([law.quantile(u) for law, u in zip(laws, half, strict=True)]) for half in np.split(shares, 2))
    on_a, on_b = model(a), model(b)
    indices = np.empty((2, len(on_a), len(laws)))
    with np.errstate(all="ignore"):
        both = np.hstack([on_a, on_b])
        variance = np.where(np.ptp(both, axis=1) > 0, both.var(axis=1), np.nan)
        centered_b = on_b - both.mean(axis=1, keepdims=True)
        for column in range(len(laws)):
            mixed = a.copy()
            mixed[column] = b[column]
            change = model(mixed) - on_a
            indices[0, :, column] = np.mean(centered_b * change, axis=1) / variance
            indices[1, :, column] = np.mean(change**2, axis=1) / (2 * variance)
    return indices.clip(0, 1)


def _spearman(draws: np.ndarray, results: np.ndarray, progress: Progress) -> np.ndarray:
    correlations = np.empty((len(results), len(draws)))
    is_complete = ~np.isnan(results).any(axis=1)
    # Outputs without undefined draws share the ranks of the inputs; each of the others needs its own.
    groups = [np.flatnonzero(is_complete)] * bool(is_complete.any()) + list(np.flatnonzero(~is_complete)[:, None])
    for number, outputs in enumerate(groups):
        kept = ~np.isnan(results[outputs[0]])
        ranks = np.array([_unit_ranks(results[output, kept]) for output in outputs])
        for column in progress.part(number / len(groups), (number + 1) / len(groups)).each(range(len(draws))):
            correlations[outputs, column] = ranks @ _unit_ranks(draws[column, kept])
    return correlations.clip(-1, 1)


def _unit_ranks(values: np.ndarray) -> np.ndarray:
    centered = stats.rankdata(values) - (len(values) + 1) / 2
    return centered / (np.linalg.norm(centered) or np.nan)
