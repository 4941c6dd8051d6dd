"""Each statistical and multivariate method on 20,000 rows, and on ten times as many."""

from functools import partial

import numpy as np

from mmdesk.methods.runner import run_method
from mmdesk.tables import Table
from tests.benchmarks.harness import Figure, side_by_side

MEASURES = [f"x{index}" for index in range(20)]
RUNS = {
    "describe": {"columns": MEASURES, "group": "region"},
    "correlation": {"columns": MEASURES[:8], "method": "kendall"},
    "normality_test": {"columns": MEASURES[:5], "group": "shift"},
    "t_test": {"column": "x0", "group": "shift"},
    "anova": {"column": "x0", "group": "region", "second_group": "shift"},
    "rank_test": {"column": "x0", "group": "region"},
    "independence_test": {"row_variable": "region", "column_variable": "shift"},
    "distribution_fit": {"column": "x0"},
    "pca": {"columns": MEASURES},
    "factor_analysis": {"columns": MEASURES, "extraction": "maximum_likelihood"},
    "svd": {"columns": MEASURES},
    "canonical_correlation": {"x_columns": MEASURES[:10], "y_columns": MEASURES[10:]},
}


def generated(rows):
    generator = np.random.default_rng(0)
    factors = generator.gamma(4, size=(4, rows))
    measures = {name: factors[index % 4] + generator.gamma(2, size=rows) for index, name in enumerate(MEASURES)}
    return Table.of(measures | {"region": generator.integers(30, size=rows), "shift": generator.integers(2, size=rows)})


def measure():
    tables = generated(20_000), generated(200_000)
    for method, options in RUNS.items():
        small, large = side_by_side(*(partial(run_method, method, table, options) for table in tables), rounds=2)
        yield Figure(f"{method} on 200,000 rows, seconds", large, detail=f"{small:.3g} s on 20,000")
