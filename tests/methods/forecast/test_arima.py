import warnings

import numpy as np
import pytest
from scipy import signal
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa import stattools
from statsmodels.tsa.statespace.sarimax import SARIMAX

import mmdesk
from mmdesk.core import forecast as core
from tests.support.catalog import warning_codes


def arima(x, **options):
    return mmdesk.run("arima", {"x": x}, **{"column": "x", "holdout": 0} | options)


def simulated(ar, ma, n=120, seed=1):
    return signal.lfilter(ma, ar, np.random.default_rng(seed).normal(size=n + 100))[100:]


@pytest.mark.parametrize(
    ("order", "seasonal_order"),
    [((2, 0, 1), (0, 0, 0)), ((0, 0, 3), (0, 0, 0)), ((1, 0, 1), (1, 0, 1)), ((3, 0, 0), (2, 0, 0))],
)
def test_estimates_errors_and_limits_agree_with_statsmodels(order, seasonal_order):
    x = 3 + simulated(np.convolve([1, -0.6, 0.3], [1, 0, 0, 0, -0.6]), [1, 0.4])
    values = arima(x, order=order, seasonal_order=seasonal_order, period=4).values
    *coefficients, mean = values["coefficients"].values()
    model = SARIMAX(x, np.ones(len(x)), order=order, seasonal_order=(*seasonal_order, 4), concentrate_scale=True)
    with warnings.catch_warnings(action="ignore"):
        theirs = model.fit(disp=False)
        at_ours = model.filter([mean, *coefficients], cov_type="approx")
    future = at_ours.get_forecast(5, exog=np.ones(5))
    box = acorr_ljungbox(
        at_ours.standardized_forecasts_error[0], [values["ljung_box"]["lag"]], model_df=len(coefficients)
    )

    assert values["log_likelihood"] == pytest.approx(at_ours.llf)
    assert values["log_likelihood"] > theirs.llf - 1e-5
    assert list(values["standard_errors"].values()) == pytest.approx(np.roll(at_ours.bse, -1), rel=2e-3)
    assert values["fitted"] == pytest.approx(at_ours.fittedvalues, abs=1e-6)
    assert np.c_[values["lower"], values["upper"]] == pytest.approx(future.conf_int())
    assert values["ljung_box"]["p_value"] == pytest.approx(box["lb_pvalue"].item(), abs=1e-5)


def test_forecasts_are_integrated_back_as_by_statsmodels():
    x = signal.lfilter([1], np.convolve([1, -1], [1, 0, 0, 0, -1]), simulated([1, -0.5], [1, 0, 0, 0, -0.5], 60))
    values = arima(x, order=[1, 1, 0], seasonal_order=[0, 1, 1], period=4, horizon=9).values
    model = SARIMAX(x, order=(1, 1, 0), seasonal_order=(0, 1, 1, 4))
    theirs = model.filter([*values["coefficients"].values(), values["sigma2"]]).get_forecast(9)

    assert np.c_[values["lower"], values["upper"]] == pytest.approx(theirs.conf_int(), rel=1e-4)
    assert values["fitted"][:5] == [None] * 5


def test_a_random_walk_with_drift_by_hand():
    values = arima(np.cumsum([0, 4, 6, 4, 6, 4, 6, 4, 6]), order=[0, 1, 0], horizon=4, period=1).values

    assert (values["constant"], values["sigma2"]) == (True, pytest.approx(1))
    assert values["forecast"] == pytest.approx([45, 50, 55, 60])
    assert values["upper"][3] == pytest.approx(60 + 2 * 1.959964)


@pytest.mark.parametrize("n", [140, 400, 2_500])
def test_the_search_does_as_well_as_the_true_order_in_any_units(n):
    x = simulated([1, -0.9, 0.6], [1], n, seed=2)
    small, large = (arima(x * unit, period=1).values for unit in (1e-9, 1e12))

    assert small["order"] == large["order"]
    assert small["aicc"] <= arima(x * 1e-9, period=1, order=[2, 0, 0]).values["aicc"] + 1e-6
    assert np.array(large["forecast"]) / 1e21 == pytest.approx(small["forecast"], rel=1e-4, abs=0)


def test_the_stationarity_tests_agree_with_statsmodels():
    x = simulated([1, -0.8], [1], 100)
    with warnings.catch_warnings(action="ignore"):
        adf, kpss = stattools.adfuller(x, 4, autolag=None), stattools.kpss(x, nlags=2)

    assert (core.dickey_fuller(x).p_value, core.kpss(x)) == pytest.approx((adf[1], kpss[0]))
    assert core.partial_autocorrelations(core.autocorrelations(x, 6)) == pytest.approx(stattools.pacf(x, 6, "ldb")[1:])


@pytest.mark.parametrize(
    "rule", [lambda t: 7 + 0 * t, lambda t: 0.1 * t, lambda t: t**2, lambda t: 2 * t + 9 * (t % 4)]
)
def test_an_exact_pattern_is_continued_with_no_doubt(rule):
    report = arima(rule(np.arange(40.0)), horizon=3)

    for name in ("forecast", "lower", "upper"):
        assert report.values[name] == pytest.approx(rule(np.arange(40.0, 43)))
    assert "not_converged" not in warning_codes(report)


def test_a_wrong_order_leaves_a_pattern():
    assert "residual_autocorrelation" in warning_codes(arima(simulated([1, -0.8], [1]), order=[0, 0, 0]))


@pytest.mark.parametrize(
    ("count", "options", "field"),
    [
        (7, {}, "column"),
        (10, {"order": [4, 1, 3]}, "order"),
        (30, {"log": True}, "log"),
        (30, {"seasonal_order": [0, 1, 1], "period": 1}, "seasonal_order"),
        (30, {"order": [0, 2, 1], "constant": True}, "constant"),
        (27, {"period": 12}, "period"),
    ],
)
def test_refusals_name_their_field(count, options, field):
    with pytest.raises(mmdesk.InputError) as refusal:
        arima(simulated([1], [1], count), **options)
    assert refusal.value.field == field


def test_one_difference_too_many_is_undone_by_a_root_held_at_the_limit():
    x = simulated([1, *[0] * 11, -0.7], [1], 300, seed=5)
    report = arima(x, period=12, seasonal_order=[1, 0, 0])
    values = report.values
    theta = [value for name, value in values["coefficients"].items() if name.startswith("ma")]
    order, w = (values["order"][0], 0, values["order"][2]), np.diff(x)
    theirs = SARIMAX(w, order=order, seasonal_order=(1, 0, 0, 12), concentrate_scale=True)

    assert (values["order"][1], values["constant"]) == (1, False)
    assert 1.01 <= np.abs(np.roots([*theta[::-1], 1])).min() < 1.011
    assert values["log_likelihood"] == pytest.approx(theirs.loglike(list(values["coefficients"].values())))
    assert values["aicc"] < arima(x, period=12, order=[3, 1, 0], seasonal_order=[1, 0, 0]).values["aicc"] - 10
    assert "one difference too many" in str(report.blocks[0].text)


def test_a_season_that_never_changes_is_forecast_about_as_well_as_by_the_true_model():
    n, horizon = 480, 48
    season = 5 * np.sin(np.arange(n + horizon) * np.pi / 6)
    x = season[:n] + np.random.default_rng(3).normal(size=n)
    values = arima(x, period=12, horizon=horizon).values

    # Without the seasonal MA term, the forecast would carry on the noise of the last years: an error of about 0.7.
    assert values["seasonal_order"][1:] == [1, 1]
    assert np.sqrt(np.mean((np.array(values["forecast"]) - season[n:]) ** 2)) < 0.35
