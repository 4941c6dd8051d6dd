"""The whole correlation report on 100,000 rows by 50 columns, against SciPy's bare coefficients."""

from itertools import combinations

import numpy as np
from scipy import stats

from mmdesk.methods.runner import run_method
from mmdesk.tables import Table
from tests.benchmarks.harness import speedup

ROWS, COLUMNS = 100_000, 50


def measure():
    generator = np.random.default_rng(0)
    columns = generator.normal(size=(COLUMNS, ROWS)) + generator.normal(size=ROWS)
    table = Table.of({f"x{index}": column for index, column in enumerate(columns)})

    def ours(method):
        return lambda: run_method("correlation", table, {"columns": table.names, "method": method}).values

    yield speedup(
        "Pearson with p values, against a pearsonr loop",
        ours("pearson"),
        lambda: [stats.pearsonr(a, b) for a, b in combinations(columns, 2)],
        at_least=5,
    )
    yield speedup("Spearman, against spearmanr", ours("spearman"), lambda: stats.spearmanr(columns.T), at_least=1)
