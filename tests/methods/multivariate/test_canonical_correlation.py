import numpy as np
import pytest
from sklearn.datasets import load_linnerud
from statsmodels.multivariate.cancorr import CanCorr
from statsmodels.multivariate.manova import MANOVA

import mmdesk
from tests.support.catalog import warning_codes

Y, X = load_linnerud(return_X_y=True)
CLUB = dict(zip("abcpqr", np.c_[X, Y].T, strict=True))


def relate(table=CLUB, x="abc", y="pqr", **options):
    return mmdesk.run("canonical_correlation", table, x_columns=list(x), y_columns=list(y), **options)


def test_linnerud_s_fitness_club_agrees_with_statsmodels():
    peer = CanCorr(Y, X)
    values, expected = relate().values, peer.corr_test().stats

    assert values["correlations"] == pytest.approx(peer.cancorr)
    assert [test["wilks_lambda"] for test in values["tests"]] == pytest.approx(list(expected["Wilks' lambda"]))
    assert [test["p_value"] for test in values["tests"]] == pytest.approx(list(expected["Pr > F"]))


def test_sets_of_unequal_size_agree_with_the_multivariate_regression():
    test = MANOVA(Y[:, :2], np.c_[np.ones(20), X]).mv_test([("slopes", np.eye(4)[1:])])
    expected = test["slopes"]["stat"].loc["Wilks' lambda"]
    first = relate(y="pq").values["tests"][0]

    assert [first["wilks_lambda"], *first["df"], first["statistic"], first["p_value"]] == pytest.approx(list(expected))


def test_scores_loadings_and_redundancy_fit_their_definitions():
    values = relate().values
    u, v = np.array(values["scores"]["U1"]), np.array(values["scores"]["V1"])
    raw = [row["U1"] for row in values["x_raw_coefficients"].values()]
    cross = np.corrcoef(Y.T, u)[-1, :-1]

    assert u == pytest.approx((X - X.mean(axis=0)) @ raw)
    assert np.cov(u, v)[0] == pytest.approx([1, values["correlations"][0]])
    assert values["x_loadings"]["b"]["U1"] == pytest.approx(np.corrcoef(X[:, 1], u)[0, 1])
    assert [row["U1"] for row in values["y_cross_loadings"].values()] == pytest.approx(cross)
    assert values["y_redundancy"][0] == pytest.approx(np.mean(cross**2))


def test_only_significant_pairs_are_interpreted():
    strict, lenient = relate(), relate(alpha=0.1)

    assert warning_codes(strict) == {"small_sample", "no_significant_pair"}
    assert "Pair 1" not in str(strict.blocks[0].text)
    assert lenient.values["significant_pairs"] == 1
    assert "links b (0.93)" in str(lenient.blocks[0].text)


def test_a_near_copy_warns_of_multicollinearity():
    assert "multicollinearity" in warning_codes(relate(CLUB | {"d": X[:, 0] + np.arange(20) % 2}, x="ad"))


@pytest.mark.parametrize(
    ("table", "sets", "cause"),
    [
        (CLUB, {"y": "pa"}, "“a” is in both"),
        (CLUB | {"d": X[:, 0] - 2 * X[:, 1]}, {"x": "abdc"}, "“d” is a combination"),
        (CLUB | {"d": [1] * 20}, {"y": "pd"}, "“d” is 1 in every row"),
        ({name: cells[:7] for name, cells in CLUB.items()}, {}, "At least 8"),
    ],
)
def test_refusals(table, sets, cause):
    with pytest.raises(mmdesk.InputError, match=cause):
        relate(table, **sets)
