import numpy as np
import pytest
from scipy import optimize, stats

import mmdesk
from mmdesk import InputError
from mmdesk.methods.regression.curve_models import with_names_replaced
from tests.support.catalog import warning_codes

X = np.linspace(1, 12, 30)
NOISE = np.random.default_rng(3).normal(0, 0.05, len(X))
CURVES = {
    "exponential": (lambda x, a, b: a * np.exp(b * x), [5, -0.3]),
    "exponential_offset": (lambda x, a, b, c: a * np.exp(b * x) + c, [-5, -0.3, 9]),
    "power": (lambda x, a, b: a * x**b, [2, 0.7]),
    "logarithmic": (lambda x, a, b: a + b * np.log(x), [2, 3]),
    "logistic": (lambda x, k, r, x0: k / (1 + np.exp(-r * (x - x0))), [8, -0.9, 5]),
    "gompertz": (lambda x, k, r, x0: k * np.exp(-np.exp(-r * (x - x0))), [8, 0.5, 5]),
    "saturation": (lambda x, a, b: a * x / (b + x), [8, 3]),
    "gaussian": (lambda x, a, m, s: a * np.exp(-((x - m) ** 2) / (2 * s**2)), [-4, 8, 1.2]),
    "sine": (lambda x, a, w, phi, c: a * np.sin(w * x + phi) + c, [3, 4.1, -2.5, 10]),
}


def fit(x, y, **options):
    return mmdesk.run("curve_fit", {"t": list(x), "y": list(y)}, target="y", features=["t"], **options)


@pytest.mark.parametrize("model", CURVES)
def test_each_named_curve_agrees_with_scipy_started_at_the_truth(model):
    function, truth = CURVES[model]
    y = function(X, *truth) + NOISE
    best, covariance = optimize.curve_fit(function, X, y, truth, xtol=1e-14, ftol=1e-14)

    values = fit(X, y, model=model).values

    assert list(values["parameters"].values()) == pytest.approx(best, rel=1e-6)
    assert list(values["standard_errors"].values()) == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-4)


def test_nist_boxbod_needs_no_starting_values():
    values = fit([1, 2, 3, 5, 7, 10], [109, 149, 149, 191, 213, 224], formula="b1(1 - exp(-b2 t))").values

    assert values["parameters"] == pytest.approx({"b1": 213.80940889, "b2": 0.54723748542})
    assert values["standard_errors"] == pytest.approx({"b1": 12.354515176, "b2": 0.10455993237})


def test_a_typed_logistic_curve_is_found_on_calendar_years():
    years = np.arange(1790, 2001, 10)
    values = fit(years, 440 / (1 + 5e18 * np.exp(-0.022 * years)), formula="k/(1 + a exp(-r x))").values

    assert values["parameters"] == pytest.approx({"k": 440, "a": 5e18, "r": 0.022}, rel=1e-5)


def test_a_formula_may_use_several_features():
    data = {"L": [1, 2, 3, 4, 5, 6], "K": [5, 3, 8, 2, 7, 9]}
    data["y"] = [2 * labor**0.6 * capital**0.3 for labor, capital in zip(data["L"], data["K"], strict=True)]
    values = mmdesk.run("curve_fit", data, target="y", features=["L", "K"], formula="A * L^a * K^b").values

    assert values["parameters"] == pytest.approx({"A": 2, "a": 0.6, "b": 0.3})


def test_a_straight_line_has_the_textbook_prediction_interval():
    y = 2 * X + 20 * NOISE
    line = stats.linregress(X, y)
    spread = np.sqrt(np.sum((y - line.intercept - line.slope * X) ** 2) / 28)
    margin = stats.t.isf(0.025, 28) * spread * np.sqrt(1 + 1 / 30 + (15 - X.mean()) ** 2 / (30 * X.var()))

    report = fit([*X, 15], [*y, None], model="polynomial", degree=1)

    assert report.values["prediction_intervals"][-1] == pytest.approx(
        line.intercept + 15 * line.slope + [-margin, margin]
    )
    assert warning_codes(report) == {"extrapolation"}


def test_of_exact_fits_the_simplest_wins():
    assert fit(X, 3 + 2 * X).values["model"] == "polynomial_1"


@pytest.mark.parametrize("options", [{"model": "logarithmic"}, {"formula": "a + b ln(x)"}])
def test_a_parameter_stops_exactly_on_its_bound(options):
    y = 2 + 3 * np.log(X) + NOISE
    report = fit(X, y, bounds={"b": [None, 2]}, **options)

    assert report.values["parameters"] == {"a": pytest.approx(np.mean(y - 2 * np.log(X))), "b": 2}
    assert report.values["standard_errors"]["b"] is None
    assert warning_codes(report) == {"at_bound"}


def test_a_typed_start_wins_a_tie():
    def root(**options):
        return fit(X, 4 * X + NOISE, formula="a^2*x", **options).values["parameters"]["a"]

    assert [root(), root(start_values={"a": -1})] == pytest.approx([2, -2], abs=0.01)


def test_parameters_that_cannot_be_told_apart_get_no_errors():
    report = fit(X, 4 * X + NOISE, formula="a*b*x")

    assert report.values["standard_errors"] == {"a": None, "b": None}
    assert warning_codes(report) == {"not_identifiable"}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("x + a", "x - 2"), ("exp(-a x)", "exp (  2 x )"), ("a^x", "(-2) ^ x"), ("x a(x - a)", "x *-2 *( x + 2 )")],
)
def test_a_negative_number_takes_a_parameters_place(typed, expected):
    assert with_names_replaced(typed, {"a": "-2"}) == expected


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"model": "polynomial", "degree": 5}, "degree"),
        ({"model": "power"}, "features"),
        ({"formula": "2x"}, "formula"),
        ({"formula": "a + b"}, "formula"),
        ({"formula": "y = a x"}, "formula"),
        ({"formula": "a x", "start_values": {"b": 1}}, "start_values"),
        ({"formula": "a ln(x)"}, "start_values"),
    ],
)
def test_refusals(options, field):
    with pytest.raises(InputError) as refusal:
        fit([0, 1, 2, 3, 4], [1, 3, 2, 5, 9], **options)
    assert refusal.value.field == field


def test_a_typed_wave_comes_with_its_plain_frequency_and_phase():
    days = np.arange(1, 31)
    found = fit(days, 10 * np.sin(0.52 * days + 1) + NOISE, formula="a sin(w x + p)").values["parameters"]

    assert abs(found["w"]) == pytest.approx(0.52, abs=0.01)
    assert abs(found["p"]) <= np.pi
