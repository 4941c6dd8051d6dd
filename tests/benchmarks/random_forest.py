"""A forest with 5-fold validation and permutation importance, against the plain scikit-learn script."""

from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.model_selection import StratifiedKFold

import mmdesk
from mmdesk.core.learning.threads import thread_count
from tests.benchmarks.harness import slowdown

ROWS = 2_000


def measure():
    x, y = make_classification(ROWS, 10, n_informative=5, random_state=0)
    table = {f"x{index}": column for index, column in enumerate(x.T)}

    def ours():
        mmdesk.run("random_forest", table | {"y": y}, target="y", features=list(table))

    def script():
        forest = RandomForestClassifier(200, n_jobs=thread_count(ROWS), random_state=0)
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(x, y):
            forest.fit(x[train], y[train]).predict_proba(x[test])
            permutation_importance(forest, x[test], y[test], scoring="f1_macro", n_repeats=5, random_state=0)
        forest.fit(x, y).predict_proba(x)

    yield slowdown("forest with validation and importance", ours, script, at_most=1, rounds=1)
