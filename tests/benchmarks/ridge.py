"""Ridge regression with its automatic penalty and its whole report, against scikit-learn on the same penalties."""

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import scale

from mmdesk.core.regression import RIDGE_PENALTIES
from mmdesk.methods.runner import run_method
from mmdesk.tables import Table
from tests.benchmarks.harness import speedup

ROWS, COLUMNS = 100_000, 50


def measure():
    generator = np.random.default_rng(0)
    x = generator.normal(size=(ROWS, COLUMNS)) + generator.normal(size=(ROWS, 1))
    y = x @ generator.normal(size=COLUMNS) + 30 * generator.normal(size=ROWS)
    features = {f"x{index}": column for index, column in enumerate(x.T.copy())}
    table, z = Table.of({**features, "y": y}), scale(x)

    def ours():
        return run_method("ridge_regression", table, {"target": "y", "features": list(features)}).data["penalty"]

    def peer():
        return RidgeCV(alphas=ROWS * RIDGE_PENALTIES).fit(z, y).alpha_ / ROWS

    assert np.isclose(ours(), peer())
    yield speedup(f"Ridge at {ROWS:,} × {COLUMNS} against RidgeCV", ours, peer, at_least=5)
