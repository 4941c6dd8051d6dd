import numpy as np
import pytest

import mmdesk
from tests.support.catalog import warning_codes


def network(x, **options):
    return mmdesk.run("neural_forecast", {"x": x}, **{"column": "x", "holdout": 0} | options)


def test_it_learns_the_logistic_map():
    x = [0.2]
    for _ in range(121):
        x.append(3.9 * x[-1] * (1 - x[-1]))
    values = network(x[:-2], lags=1, difference=False, period=1, horizon=2).values

    assert values["forecast"] == pytest.approx(x[-2:], abs=0.05)
    assert values["training_rows"] == 119


def test_a_trend_is_continued_through_its_changes():
    x = 1e6 + 500 * np.arange(25) + np.random.default_rng(0).normal(0, 20, 25)
    report = network(x, horizon=3)

    assert report.values["forecast"] == pytest.approx(1e6 + 500 * np.arange(25, 28), abs=150)
    assert (report.values["difference"], report.values["fitted"].count(None)) == (True, 5)
    assert "small_sample" in warning_codes(report)


def test_a_constant_series_forecasts_its_value():
    assert network([0.1] * 15).values["forecast"] == [0.1] * 5


@pytest.mark.parametrize(("count", "options", "field"), [(11, {}, "column"), (15, {"lags": 8}, "lags")])
def test_too_little_to_train_on_is_refused(count, options, field):
    with pytest.raises(mmdesk.InputError) as refusal:
        network(np.sin(np.arange(count)), **options)
    assert refusal.value.field == field
