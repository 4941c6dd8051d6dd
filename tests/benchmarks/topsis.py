"""Entropy-weighted TOPSIS with its stability check, against pymcdm making the same rankings."""

import numpy as np
import pandas as pd

import mmdesk
from tests.benchmarks.harness import speedup

ROWS, COLUMNS, COSTS = 100_000, 20, 5


def with_pymcdm(x):
    from pymcdm.helpers import normalize_matrix
    from pymcdm.methods import TOPSIS
    from pymcdm.normalizations import minmax_normalization
    from pymcdm.weights import entropy_weights

    types = np.where(np.arange(COLUMNS) < COSTS, -1, 1)
    # Its entropy weights ignore directions and reject a 0, so they get scaled columns, lifted a little.
    weights = entropy_weights(normalize_matrix(x, minmax_normalization, types) + 1e-12)
    method, scores, rankings = TOPSIS(), [], []
    for factors in [np.ones(COLUMNS), *(1 + 0.2 * np.eye(COLUMNS)), *(1 - 0.2 * np.eye(COLUMNS))]:
        scores.append(method(x, weights * factors / (weights @ factors), types, validation=False))
        # Its own `rank` is quadratic in the number of rows.
        rankings.append(np.argsort(np.argsort(-scores[-1])) + 1)
    return scores[0], np.min(rankings, axis=0), np.max(rankings, axis=0)


def measure():
    x = np.random.default_rng(0).lognormal(size=(ROWS, COLUMNS))
    names = [f"x{number}" for number in range(COLUMNS)]
    table = pd.DataFrame(x, columns=names)

    def ours():
        return mmdesk.run("topsis", table, columns=names, cost_columns=names[:COSTS], weighting="entropy").values

    np.testing.assert_allclose(ours()["scores"], with_pymcdm(x)[0], atol=1e-8)
    yield speedup(f"Entropy-weighted TOPSIS on {ROWS:,} × {COLUMNS}", ours, lambda: with_pymcdm(x), at_least=1)
