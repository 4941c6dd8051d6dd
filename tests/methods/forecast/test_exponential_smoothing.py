import warnings

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

import mmdesk
from tests.support.catalog import warning_codes


def smooth(x, **options):
    return mmdesk.run("exponential_smoothing", {"x": x}, **{"column": "x", "holdout": 0} | options)


def quarterly(seed=3):
    rng = np.random.default_rng(seed)
    level = 20 + np.cumsum(rng.normal(0.6, 0.7, 48))
    return level * np.tile([0.8, 1.1, 1.25, 0.85], 12) * rng.normal(1, 0.02, 48)


@pytest.mark.parametrize("trend", ["none", "linear", "damped"])
@pytest.mark.parametrize("seasonal", ["none", "additive", "multiplicative"])
def test_each_form_reaches_the_likelihood_of_statsmodels(trend, seasonal):
    x = quarterly() / 10
    values = smooth(x, trend=trend, seasonal=seasonal, period=4).values
    model = ETSModel(
        pd.Series(x),
        error="mul" if seasonal == "multiplicative" else "add",
        trend=None if trend == "none" else "add",
        damped_trend=trend == "damped",
        seasonal=None if seasonal == "none" else seasonal[:3],
        seasonal_periods=4,
    )
    with warnings.catch_warnings(action="ignore"):
        theirs = model.fit(disp=False)
    k = 3 + 2 * (trend != "none") + (trend == "damped") + 4 * (seasonal != "none")
    log_likelihood = k * 48 / (48 - k - 1) - values["aicc"] / 2

    assert theirs.llf - 0.02 < log_likelihood < theirs.llf + 1
    assert values["forecast"] == pytest.approx(theirs.forecast(5).to_numpy(), rel=0.03)


def test_the_limits_of_a_level_follow_the_textbook_formula():
    values = smooth(np.cumsum(np.random.default_rng(0).normal(size=30)), trend="none", period=1).values
    variances = values["sse"] / 28 * (1 + np.arange(5) * values["smoothing_level"] ** 2)

    assert np.subtract(values["upper"], values["forecast"]) == pytest.approx(1.959964 * np.sqrt(variances))


def test_a_growing_swing_is_found_to_be_multiplicative_and_its_limits_follow_the_seed():
    first, again, other = (smooth(quarterly(), seed=seed) for seed in (0, 0, 1))

    assert (first.values["seasonal"], first.values["period"]) == ("multiplicative", 4)
    assert "period_detected" in warning_codes(first)
    assert first.values["upper"] == again.values["upper"] != other.values["upper"]
    assert first.values["upper"] == pytest.approx(other.values["upper"], rel=0.02)


def test_double_smoothing_by_hand():
    # With α = 1/2: S¹ = 2, 3, 5.5, 6.75 and S² = 2, 2.5, 4, 5.375. The one-step errors are 2, 4 and -0.5.
    values = smooth([2, 4, 8, 8], family="brown", smoothing_level=0.5, horizon=2).values

    assert values["coefficients"] == pytest.approx([8.125, 1.375])
    assert values["fitted"] == pytest.approx([None, 2, 4, 8.5])
    assert values["upper"][1] == pytest.approx(10.875 + 1.959964 * np.sqrt(20.25 / 3 * 2))


def test_triple_smoothing_continues_a_parabola():
    values = smooth(np.arange(60.0) ** 2, family="brown", brown_order=3, smoothing_level=0.6, horizon=2).values

    assert values["forecast"] == pytest.approx([3600, 3721])


@pytest.mark.parametrize(("rule", "trend"), [(lambda t: 7 + 0 * t, "none"), (lambda t: 0.1 * t - 1, "linear")])
def test_an_exact_pattern_gets_the_simplest_form(rule, trend):
    values = smooth(rule(np.arange(20.0)), horizon=2).values

    assert values["trend"] == trend
    assert values["lower"] == values["upper"] == pytest.approx(rule(np.array([20, 21])))


@pytest.mark.parametrize("options", [{"trend": "none"}, {"family": "brown", "brown_order": 1}])
def test_a_form_without_a_trend_says_so(options):
    assert "trend_ignored" in warning_codes(smooth([1, 3, 4, 7, 8, 11, 12, 15], **options))


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"trend": "damped"}, "column"),
        ({"seasonal": "additive"}, "seasonal"),
        ({"smoothing_level": 0.3}, "smoothing_level"),
        ({"family": "brown", "trend": "linear"}, "trend"),
    ],
)
def test_refusals_name_their_field(options, field):
    with pytest.raises(mmdesk.InputError) as refusal:
        smooth([1, 3, 4, 7, 8, 11, 12], **options)
    assert refusal.value.field == field
