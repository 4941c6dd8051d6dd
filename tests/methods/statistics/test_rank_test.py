import numpy as np
import pytest
from scipy import stats

import mmdesk
from tests.support.catalog import warning_codes

DISTINCT = dict(zip("abc", np.random.default_rng(0).normal([[0], [0.8], [1]], size=(3, 14)), strict=True))
TIED = {name: np.round(2 * values) for name, values in DISTINCT.items()}
each_way = pytest.mark.parametrize("alternative", ["two_sided", "less", "greater"])
with_and_without_ties = pytest.mark.parametrize(("table", "method"), [(DISTINCT, "exact"), (TIED, "asymptotic")])


def rank(table, **options):
    return mmdesk.run("rank_test", table, **{"columns": list(table)} | options)


@each_way
@with_and_without_ties
def test_mann_whitney_agrees_with_scipy(table, method, alternative):
    values = rank(table, columns=["a", "b"], alternative=alternative).values
    expected = stats.mannwhitneyu(table["a"], table["b"], alternative=alternative.replace("_", "-"), method=method)

    assert (values["statistic"], values["p_value"]) == pytest.approx(tuple(expected))
    assert values["exact"] == (method == "exact")
    assert values["effect_size"] == pytest.approx(np.sign(np.subtract.outer(table["a"], table["b"])).mean())


@each_way
@with_and_without_ties
def test_wilcoxon_agrees_with_scipy(table, method, alternative):
    values = rank(table, design="paired", columns=["a", "b"], alternative=alternative).values
    expected = stats.wilcoxon(
        table["a"], table["b"], correction=True, alternative=alternative.replace("_", "-"), method=method
    )

    assert values["p_value"] == pytest.approx(expected.pvalue)
    assert values["statistic"] == stats.wilcoxon(table["a"], table["b"], alternative="less", method=method).statistic


@pytest.mark.parametrize(("design", "reference"), [("independent", stats.kruskal), ("paired", stats.friedmanchisquare)])
def test_three_samples_agree_with_scipy(design, reference):
    values = rank(TIED, design=design).values

    assert (values["statistic"], values["p_value"]) == pytest.approx(tuple(reference(*TIED.values())))


def test_dunn_by_hand():
    # The mean ranks are 2, 5 and 8, and the variance of a difference is 9 · 10 / 12 · 2 / 3 = 5.
    report = rank({"a": [1, 2, 3], "b": [4, 5, 6], "c": [7, 8, 9]})
    pairs = report.values["comparisons"]

    assert pairs["a"]["c"]["p_value"] == pytest.approx(3 * 2 * stats.norm.sf(6 / 5**0.5))
    assert pairs["b"]["c"]["p_value"] == pytest.approx(2 * 2 * stats.norm.sf(3 / 5**0.5))
    assert "c > a" in str(report.blocks[0].text)
    assert warning_codes(report) == {"small_sample"}


def test_differences_that_are_equal_on_paper_tie():
    # The differences 0.2, -0.2 and 1 have the ranks 1.5, 1.5 and 3.
    paired = rank({"a": [1.3, 0.1, 2], "b": [1.1, 0.3, 1]}, design="paired").values
    single = mmdesk.run("rank_test", {"a": [1.3, 0.9, 2.1]}, design="one_sample", column="a", test_value=1.1).values

    assert (paired["statistic"], single["statistic"]) == (4.5, 4.5)


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ({"a": [1, 1], "b": [1, 1]}, {}, "All values of a, b are equal"),
        ({"a": [1, 2], "b": [1, 2], "c": [1, 2]}, {"design": "paired"}, "equal in every row"),
        (TIED, {"alternative": "less"}, "no direction"),
    ],
)
def test_refusals(table, options, cause):
    with pytest.raises(mmdesk.InputError, match=cause):
        rank(table, **options)
