import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mmdesk
from mmdesk.core.evaluation import rank_descending
from tests.support.catalog import warning_codes

TABLE = pd.DataFrame(np.random.default_rng(0).lognormal(size=(12, 4)), columns=list("abcd"))
ORIENTED = TABLE.assign(b=TABLE.b.max() - TABLE.b)
Z = (ORIENTED - ORIENTED.min()) / (ORIENTED.max() - ORIENTED.min())


def run(method, table=TABLE, **options):
    return mmdesk.run(method, table, **{"columns": list(table)} | options)


@pytest.mark.parametrize(("normalization", "shares_of"), [("minmax", Z), ("none", ORIENTED)])
def test_entropy_agrees_with_scipy(normalization, shares_of):
    values = run("entropy_weight", cost_columns=["b"], normalization=normalization).values
    divergence = 1 - stats.entropy(shares_of, base=12)

    assert list(values["divergence"].values()) == pytest.approx(divergence)
    assert values["scores"] == pytest.approx(list(Z @ divergence / divergence.sum()))


def test_critic_agrees_with_pandas():
    information = Z.std() * (1 - Z.corr()).sum()

    assert run("critic_weight", cost_columns=["b"]).values["weights"] == pytest.approx(
        dict(information / information.sum())
    )


@pytest.mark.parametrize("method", ["entropy_weight", "critic_weight"])
def test_a_constant_column_gets_no_weight_and_changes_no_other(method):
    report = run(method, TABLE.assign(e=3.3))

    assert report.values["weights"] == pytest.approx(run(method).values["weights"] | {"e": 0})
    assert "constant_column" in warning_codes(report)


def test_an_outlier_that_takes_the_weight_is_named():
    table = {"a": [1, 2, 3, 4, 5], "b": [5, 3, 4, 1, 2], "c": [1, 1, 1, 90, 1], "name": list("vwxyz")}
    (warning,) = run("entropy_weight", table, columns=list("abc"), label="name").warnings

    assert (warning.code, "90 for y" in warning.message) == ("dominant_weight", True)


def test_perfectly_correlated_columns_share_the_weight():
    report = run("critic_weight", {"a": [1, 2, 4], "b": [10, 20, 40], "c": [0, 0, 0]})

    assert report.values["weights"] == {"a": 0.5, "b": 0.5, "c": 0}
    assert "no_conflict" in warning_codes(report)


@pytest.mark.parametrize(
    ("method", "table", "options", "named"),
    [
        ("entropy_weight", {"a": [1, -2]}, {"normalization": "none"}, "row 2"),
        ("entropy_weight", {"a": [1, 1]}, {}, "apart"),
        ("critic_weight", {"a": [1, 2], "b": [2, 1]}, {}, "3 rows"),
        ("critic_weight", {"a": [1, 2, 3]}, {}, "2 columns"),
    ],
)
def test_refusals_name_their_cause(method, table, options, named):
    with pytest.raises(mmdesk.InputError, match=named):
        run(method, table, **options)


def test_a_table_of_several_blocks_agrees_with_numpy_and_scipy():
    x = np.random.default_rng(0).lognormal(size=(210_000, 20))
    table, z = pd.DataFrame(x).add_prefix("x"), (x - x.min(axis=0)) / np.ptp(x, axis=0)
    critic, entropy = (mmdesk.run(name, table, columns=list(table)) for name in ("critic_weight", "entropy_weight"))
    information = z.std(axis=0, ddof=1) * (1 - np.corrcoef(z.T)).sum(axis=0)
    assert list(critic.data["information"].values()) == pytest.approx(information, rel=1e-10)
    assert list(entropy.data["entropy"].values()) == pytest.approx(stats.entropy(z, base=len(z)), rel=1e-10)


@pytest.mark.parametrize("unit", [1e-3, 1, 1e30])
def test_ranks_agree_with_scipy_at_any_size_of_score(unit):
    scores = unit * np.random.default_rng(0).integers(-50, 50, 300)
    assert rank_descending(scores).tolist() == stats.rankdata(-scores, "min").tolist()
