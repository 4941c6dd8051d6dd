import numpy as np
import pytest

import mmdesk
from tests.support.catalog import warning_codes


def roc(table, **options):
    return mmdesk.run("roc_curve", table, target="y", columns=[name for name in table if name != "y"], **options)


def test_hanley_and_mcneil_1982_ratings():
    ratings = np.r_[np.repeat(range(1, 6), [33, 6, 6, 11, 2]), np.repeat(range(1, 6), [3, 2, 2, 11, 33])]

    curve = roc({"rating": ratings, "y": [0] * 58 + [1] * 51}).values["curves"]["rating"]

    assert curve["auc"] == pytest.approx(0.893, abs=5e-4)
    assert (curve["threshold"], curve["sensitivity"], curve["specificity"]) == pytest.approx((4, 44 / 51, 45 / 58))


def test_the_paired_test_agrees_with_delongs_sums_over_all_pairs():
    rng = np.random.default_rng(0)
    y = np.arange(40) < 15
    a, b = rng.integers(6, size=(2, 40)) + [[2], [1]] * y
    lead = (np.sign(a[y, None] - a[~y]) - np.sign(b[y, None] - b[~y])) / 2
    error = np.sqrt(lead.mean(axis=1).var(ddof=1) / 15 + lead.mean(axis=0).var(ddof=1) / 25)

    (comparison,) = roc({"a": a, "b": b, "y": y.astype(int)}).values["comparisons"]

    assert (comparison["difference"], comparison["statistic"]) == pytest.approx((lead.mean(), lead.mean() / error))


def test_the_direction_is_never_flipped():
    table = {"x": [1, 2, 3, 4], "y": ["是", "是", "否", "否"]}

    curve = roc(table, direction="lower").values["curves"]["x"]

    assert (curve["auc"], curve["threshold"], curve["ci"], curve["p_value"]) == (1, 2, None, None)
    assert "auc_below_half" in warning_codes(roc(table))


def test_an_unclear_positive_class_must_be_chosen():
    table = {"x": [1, 2, 3], "y": ["cat", "dog", "hen"]}

    assert roc(table, positive="dog").values["curves"]["x"]["auc"] == 0.5
    with pytest.raises(mmdesk.InputError, match="positive"):
        roc(table)
