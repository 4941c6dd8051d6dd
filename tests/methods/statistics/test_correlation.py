import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests

import mmdesk
from tests.support.catalog import warning_codes


def correlate(table, **options):
    return mmdesk.run("correlation", table, **{"columns": list(table)} | options)


def related(n, decimals=10):
    generator = np.random.default_rng(1)
    shared = generator.normal(size=n)
    return {name: np.round(shared + generator.normal(size=n), decimals) for name in "abc"}


@pytest.mark.parametrize(
    ("method", "reference"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr), ("kendall", stats.kendalltau)]
)
def test_each_coefficient_agrees_with_scipy_under_ties(method, reference):
    table, pairs = related(25, decimals=0), ["ab", "ac", "bc"]
    values = correlate(table, method=method).values
    expected = [reference(table[a], table[b]) for a, b in pairs]

    assert [values["coefficients"][b][a] for a, b in pairs] == pytest.approx([each.statistic for each in expected])
    assert [values["p_values"][a][b] for a, b in pairs] == pytest.approx([each.pvalue for each in expected])
    holm = multipletests([each.pvalue for each in expected], method="holm")[1]
    assert [values["adjusted_p_values"][b][a] for a, b in pairs] == pytest.approx(holm)
    assert values["p_values"]["a"]["a"] is None


def test_pearson_s_interval_agrees_with_scipy():
    table = related(20)
    ci = correlate(table, method="pearson", alpha=0.1).values["ci"]

    assert ci["a"]["b"] == pytest.approx(stats.pearsonr(table["a"], table["b"]).confidence_interval(0.9))
    assert ci["a"]["a"] is None


def test_small_samples_get_exact_p_values():
    # Of the 24 orderings of four rows, two are perfectly monotone.
    ordered = correlate({"a": [1, 2, 3, 4], "b": [1, 4, 9, 20]}, method="spearman")
    table = related(40)
    exact = stats.kendalltau(table["a"], table["b"], method="exact").pvalue

    assert ordered.values["p_values"]["a"]["b"] == pytest.approx(2 / 24)
    assert "small_sample" in warning_codes(ordered)
    assert correlate(table, method="kendall").values["p_values"]["a"]["b"] == pytest.approx(exact)


@pytest.mark.parametrize(("method", "transform"), [("pearson", np.asarray), ("spearman", stats.rankdata)])
def test_a_partial_correlation_has_the_p_of_the_regression_slope(method, transform):
    table = related(30)
    a, b, c = map(transform, table.values())
    fit = sm.OLS(a, sm.add_constant(np.c_[b, c])).fit()
    values = correlate(table, columns=["a", "b"], controls=["c"], method=method).values

    assert values["p_values"]["a"]["b"] == pytest.approx(fit.pvalues[1])
    assert values["coefficients"]["a"]["b"] == pytest.approx(fit.tvalues[1] / np.hypot(fit.tvalues[1], 27**0.5))


@pytest.mark.parametrize(
    ("change", "controls", "suggested"),
    [
        (lambda x: x, None, "pearson"),
        (lambda x: x > 0, None, "pearson"),
        (lambda x: np.exp(2 * x), None, "spearman"),
        (lambda x: np.clip(np.round(x), -2, 2), None, "kendall"),
        (lambda x: np.clip(np.round(x), -2, 2), ["c"], "spearman"),
    ],
)
def test_the_suggestion_follows_the_data(change, controls, suggested):
    table = related(60)
    table["a"] = change(table["a"]).astype(float)
    report = correlate(table, columns=["a", "b"], controls=controls, method="pearson")

    assert report.values["suggested_method"] == suggested
    assert ("method_unsuited" in warning_codes(report)) == (suggested != "pearson")


def test_a_column_that_the_controls_explain_has_no_coefficient():
    table = related(20)
    report = correlate(table | {"d": 3 * table["c"] + 1}, columns=["a", "b", "d"], controls=["c"])

    assert report.values["coefficients"]["a"]["d"] is None
    assert report.values["coefficients"]["a"]["b"] is not None
    assert "constant_column" in warning_codes(report)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"controls": ["c"], "method": "kendall"}, "Spearman"),
        ({"controls": ["a"]}, "“a” is both"),
        ({"controls": ["c"]}, "At least 4 rows"),
        ({"columns": ["a", "kind"]}, "independence_test"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(mmdesk.InputError, match=cause):
        correlate(related(3) | {"kind": list("xyz")}, **{"columns": ["a", "b"]} | options)
