import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.diagnostic import lilliefors, normal_ad

import mmdesk
from mmdesk.core import statistics as core
from tests.support.catalog import warning_codes

SKEWED = np.random.default_rng(2).lognormal(size=60)


def check(table, **options):
    return mmdesk.run("normality_test", table, **{"columns": ["x"]} | options)


@pytest.mark.parametrize("power", [1, 0.3, 0.15, 0.01])
def test_the_four_tests_agree_with_scipy_and_statsmodels(power):
    x = SKEWED**power
    result = check({"x": x}).values["results"]["x"]
    expected = {
        "shapiro_wilk": stats.shapiro(x),
        "kolmogorov_smirnov": lilliefors(x, pvalmethod="approx"),
        "anderson_darling": normal_ad(x),
        "jarque_bera": stats.jarque_bera(x),
    }

    for name, (statistic, p_value) in expected.items():
        assert (result[name]["statistic"], result[name]["p_value"]) == pytest.approx((statistic, p_value)), name


def test_when_only_the_logs_pass_they_are_charted_and_can_be_saved():
    report = check({"x": SKEWED})

    assert (report.values["results"]["x"]["normal"], report.values["results"]["x"]["lognormal"]) == (False, True)
    assert [chart.id for chart in report.charts] == ["normality:x", "normality:ln(x)"]
    assert report.columns[0].cells.to_pylist() == pytest.approx(np.log(SKEWED))
    assert check({"x": SKEWED}, log=True).values["results"]["x"]["mean"] == pytest.approx(np.log(SKEWED).mean())


def test_a_large_sample_with_a_wild_value_is_rejected_by_anderson_darling():
    report = check({"x": np.r_[np.random.default_rng(0).normal(size=6_000), 1e6]})
    result = report.values["results"]["x"]

    assert (result["shapiro_wilk"], result["normal"], result["lognormal"]) == (None, False, None)
    assert result["anderson_darling"]["p_value"] < 1e-20
    assert warning_codes(report) == {"large_sample"}


def test_a_small_group_gets_the_tests_that_it_has_enough_values_for():
    groups = check({"x": SKEWED[:6], "g": list("aaaabb")}, group="g").values["by_group"]

    assert groups["a"]["x"]["shapiro_wilk"]["p_value"] == pytest.approx(stats.shapiro(SKEWED[:4]).pvalue)
    assert (groups["a"]["x"]["kolmogorov_smirnov"], groups["b"]["x"]["normal"]) == (None, None)


@pytest.mark.parametrize("n", [50, 6_000])
def test_the_kernel_density_agrees_with_scipy(n):
    x, grid = np.random.default_rng(0).gamma(3, size=n), np.linspace(0.5, 8, 9)

    assert core.kernel_density(x, grid) == pytest.approx(stats.gaussian_kde(x)(grid), rel=1e-3)


@pytest.mark.parametrize(
    ("x", "cause"), [([1, 2, None], "2 filled cells"), ([4, 4, 4], "is 4 in every row"), ([3, 0, 1], "0 in row 2")]
)
def test_refusals(x, cause):
    with pytest.raises(mmdesk.InputError, match=cause):
        check({"x": x}, log=True)
