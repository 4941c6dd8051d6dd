"""K-means with automatic K on 100,000 × 10, against a scikit-learn loop over K with the same restarts."""

import numpy as np
from sklearn.cluster import KMeans

import mmdesk
from tests.benchmarks.harness import Figure, speedup


def measure():
    rng = np.random.default_rng(0)
    x = rng.normal(scale=2, size=(5, 10))[rng.integers(5, size=100_000)] + rng.normal(size=(100_000, 10))
    table = {f"x{index}": column for index, column in enumerate(x.T)}
    found, wcss = {}, {}

    def ours():
        found.update(mmdesk.run("kmeans", table, columns=list(table)).data)

    def loop():
        z = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
        wcss.update({k: KMeans(k, n_init=20, random_state=0).fit(z).inertia_ for k in range(1, 12)})

    ours()
    yield speedup("K-means with automatic K", ours, loop, at_least=4, rounds=1)
    k = max(range(2, 11), key=lambda k: (wcss[k - 1] - wcss[k]) / (wcss[k] - wcss[k + 1]))
    yield Figure("difference in K", abs(found["k"] - k), at_most=0, detail=f"K = {k}")
    yield Figure("excess WCSS at that K", found["wcss"] / wcss[k] - 1, at_most=0.001)
    excess = max(entry["wcss"] / wcss[each] - 1 for each, entry in found["scan"].items())
    yield Figure("greatest excess WCSS in the scan", excess, at_most=0.01)
