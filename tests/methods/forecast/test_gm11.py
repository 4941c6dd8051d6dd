import numpy as np
import pytest

import mmdesk
from tests.support.catalog import warning_codes

NOISE = [71.1, 72.4, 72.4, 72.1, 71.4, 72.0, 71.6]


def gm11(x, **options):
    return mmdesk.run("gm11", {"x": x}, **{"column": "x", "holdout": 0} | options)


def textbook(x, count):
    """The printed form: least squares, the time response with b/a, and differences."""
    sums = np.cumsum(x)
    a, b = np.linalg.lstsq(np.c_[-(sums[1:] + sums[:-1]) / 2, np.ones(len(x) - 1)], x[1:])[0]
    return np.diff((x[0] - b / a) * np.exp(-a * np.arange(count)) + b / a, prepend=0)


def test_si_and_sun_traffic_noise():
    """Si Shoukui and Sun Xijing, 数学建模算法与应用, the grey forecast of a city's traffic noise."""
    values = gm11(NOISE).values

    assert (values["a"], values["b"]) == pytest.approx((0.0023, 72.6573), abs=5e-5)
    assert values["fitted"] + values["forecast"] == pytest.approx(textbook(NOISE, 12))
    assert values["level_ratio_passed"]


def test_the_posterior_error_test_follows_its_definition():
    errors = NOISE - textbook(NOISE, 7)
    values = gm11(NOISE).values

    assert values["posterior_ratio"] == pytest.approx(errors.std() / np.std(NOISE))
    assert values["mean_relative_error"] == pytest.approx(np.mean(np.abs(errors / NOISE)[1:]))
    assert (values["small_error_probability"], values["grade"]) == (pytest.approx(6 / 7), 2)


def test_the_metabolic_variant_refits_on_a_moving_window():
    first = textbook(NOISE[-5:], 6)[-1]
    second = textbook([*NOISE[-4:], first], 6)[-1]

    assert gm11(NOISE, variant="metabolic", window=5, horizon=2).values["forecast"] == pytest.approx([first, second])


def test_the_residual_variant_adds_a_model_of_the_last_residuals():
    x = np.array([10, 12, 13, 15.5, 17, 20.5, 23, 28])
    plain = textbook(x, 10)
    tail = (x - plain[:8])[-5:]
    lift = -2 * tail.min()
    report = gm11(x, variant="residual", horizon=2, shift=0)

    assert report.values["forecast"] == pytest.approx(plain[8:] + textbook(tail + lift, 7)[5:] - lift)
    assert "residual_signs_mixed" in warning_codes(report)


def test_fast_steady_growth_is_not_flattened_by_a_shift():
    report = gm11([1, 2, 4, 8, 16, 32])

    assert report.values["shift"] == 0 < report.values["required_shift"]
    assert {"level_ratio_failed", "steep_growth"} <= warning_codes(report)


def test_a_series_with_a_negative_value_is_shifted_and_shifted_back():
    x = np.array([-2, 1, 3, 6, 8.0])
    values = gm11(x, horizon=1).values
    ratios = (x[:-1] + values["shift"]) / (x[1:] + values["shift"])

    assert np.all(np.abs(np.log(ratios)) < 1 / 3)
    assert values["forecast"] == pytest.approx(textbook(x + values["shift"], 6)[5:] - values["shift"])


def test_a_constant_series_forecasts_its_value_and_has_no_grade():
    values = gm11([5] * 6).values

    assert (values["forecast"], values["grade"]) == ([5] * 5, None)


@pytest.mark.parametrize(
    ("options", "field"),
    [({"shift": -72}, "shift"), ({"variant": "metabolic", "window": 8}, "window"), ({"holdout": 4}, "holdout")],
)
def test_refusals_name_their_field(options, field):
    with pytest.raises(mmdesk.InputError) as refusal:
        gm11(NOISE, **options)
    assert refusal.value.field == field
