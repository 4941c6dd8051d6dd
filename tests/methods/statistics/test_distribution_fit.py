import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.stats.diagnostic import lilliefors

import mmdesk
from mmdesk.charts.typeset import typeset
from mmdesk.core.statistics.likelihood import triangular_estimates
from mmdesk.methods.statistics.densities import density_formula
from mmdesk.report.distributions import FittedDistributions
from tests.support.catalog import example_report, warning_codes

WAITS = np.random.default_rng(1).gamma(3, 2, size=60)


def fit(x, *distributions, **options):
    return mmdesk.run("distribution_fit", {"x": x}, column="x", distributions=list(distributions), **options)


@pytest.mark.parametrize(
    ("name", "family", "fixed", "count"),
    [
        ("normal", stats.norm, {}, 2),
        ("uniform", stats.uniform, {}, 2),
        ("lognormal", stats.lognorm, {"floc": 0}, 2),
        ("exponential", stats.expon, {"floc": 0}, 1),
        ("gamma", stats.gamma, {"floc": 0}, 2),
        ("weibull", stats.weibull_min, {"floc": 0}, 2),
    ],
)
def test_each_fit_agrees_with_scipy(name, family, fixed, count):
    peer = family(*family.fit(WAITS, **fixed))
    values = fit(WAITS, name, threshold=5, alpha=0.1).values["fits"][name]
    aic = 2 * count - 2 * peer.logpdf(WAITS).sum()

    assert [values["aic"], values["score"]] == pytest.approx([aic, aic + 6 * (name == "uniform")])
    assert [values[key] for key in ("mean", "median", "std", "probability_below", "ks_statistic")] == pytest.approx(
        [peer.mean(), peer.median(), peer.std(), peer.cdf(5), stats.kstest(WAITS, peer.cdf).statistic], rel=1e-4
    )
    assert values["interval"] == pytest.approx(peer.interval(0.9), rel=1e-4)


def triangular_log_likelihood(x, low, mode, high):
    rising, falling = (x[x < mode] - low) / (mode - low), (high - x[x > mode]) / (high - mode)
    return np.log(rising).sum() + np.log(falling).sum() + len(x) * np.log(2 / (high - low))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("draw", ["normal", "exponential"])
def test_no_other_mode_gives_a_likelier_triangle(draw, seed):
    x = np.round(getattr(np.random.default_rng(seed), draw)(size=20), 1)

    def best_with(mode):
        def loss(gaps):
            return -triangular_log_likelihood(x, x.min() - gaps[0], mode, x.max() + gaps[1])

        return -optimize.minimize(loss, [0.3, 0.3], bounds=[(1e-9, None)] * 2).fun

    found = triangular_log_likelihood(x, *triangular_estimates(x))

    assert found == pytest.approx(max(map(best_with, np.unique(x))), abs=1e-5)


@pytest.mark.parametrize("n", [60, 5_000])
def test_the_simulated_p_is_near_lilliefors_s(n):
    x = np.random.default_rng(3).normal(size=n)

    assert fit(x, "normal").values["fits"]["normal"]["p_value"] == pytest.approx(lilliefors(x)[1], abs=0.12)


def test_the_output_lists_the_fits_best_first_as_a_simulation_types_them():
    report = fit([1, 2, 3, 4, 5], "uniform", "exponential", "normal")
    output = report.output(FittedDistributions)

    assert list(output.parameters) == report.values["ranking"]
    assert (output.call(digits=3), output.call("uniform")) == ("normal(3, 1.41)", "uniform(1, 5)")
    assert warning_codes(report) == {"small_sample"}


def test_every_density_can_be_typeset():
    for name, parameters in example_report("distribution_fit").output(FittedDistributions).parameters.items():
        assert all(typeset(line).any() for line in density_formula(name, parameters, 5).lines)


def test_counts_with_a_zero_skip_the_positive_distributions():
    report = fit([0, 1, 9] * 12, "exponential", "gamma")

    assert report.values["ranking"] == ["exponential"]
    assert warning_codes(report) == {"distribution_skipped", "poor_fit", "discrete_data"}


@pytest.mark.parametrize(
    ("x", "name", "cause"),
    [
        ([1, 2, 3, 4], "normal", "At least 5"),
        ([2] * 5, "normal", "“x” is 2 in every row"),
        ([-1, 2, 3, 4, 5], "exponential", "“x” goes down to -1"),
        (WAITS, "cauchy", "“cauchy” is not one of"),
    ],
)
def test_refusals(x, name, cause):
    with pytest.raises(mmdesk.InputError, match=cause):
        fit(x, name)
