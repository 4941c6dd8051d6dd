import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import roc_auc_score

import mmdesk
from mmdesk import InputError
from tests.support.catalog import warning_codes

FEATURES = ["size", "year", "kind"]


def logistic(data, **options):
    return mmdesk.run("logistic_regression", data, **{"target": "event", "features": FEATURES} | options)


def counts(data, **options):
    return mmdesk.run("count_regression", data, **{"target": "count", "features": FEATURES} | options)


def slopes(by_term):
    return list(by_term.values())[1:]


@pytest.fixture
def design(terms):
    return sm.add_constant(terms - terms.mean(axis=0))


@pytest.mark.parametrize("solver", ["newton", "gradient_descent"])
@pytest.mark.parametrize("target", ["event", "grade"])
def test_logistic_regression_agrees_with_statsmodels(frame, design, target, solver):
    values = logistic(frame, target=target, solver=solver).values
    peer = sm.MNLogit(frame[target].to_numpy(), design).fit(disp=False)

    assert np.array([slopes(each) for each in values["coefficients"].values()]) == pytest.approx(
        peer.params[1:].T, abs=1e-5
    )
    assert np.array([slopes(each) for each in values["p_values"].values()]) == pytest.approx(
        peer.pvalues[1:].T, abs=1e-5
    )
    assert values["likelihood_ratio"]["statistic"] == pytest.approx(peer.llr, rel=1e-5)
    assert values["predictions"] == peer.predict().argmax(axis=1).tolist()
    scores = peer.predict()[:, 1] if target == "event" else peer.predict()
    assert values["auc"] == pytest.approx(roc_auc_score(frame[target], scores, multi_class="ovr"))
    assert solver == "newton" or np.all(np.diff(values["loss_curve"]) < 1e-15)


def test_no_is_the_reference_wherever_it_stands_and_another_flips_the_signs(frame):
    frame = frame.sort_values("event", ascending=False).assign(
        event=lambda made: made["event"].map({1: "Yes", 0: "No"})
    )
    default, flipped = logistic(frame).values, logistic(frame, reference_class="Yes").values

    assert (default["classes"], default["reference_class"]) == (["Yes", "No"], "No")
    assert default["coefficients"]["Yes"]["size"] == pytest.approx(-flipped["coefficients"]["No"]["size"])
    assert default["probabilities"]["Yes"] == pytest.approx(flipped["probabilities"]["Yes"])


def test_firth_1993_adds_a_half_to_each_cell_of_a_table():
    data = {"exposed": [0] * 10 + [1] * 6, "noise": [0, 1] * 8, "event": [0] * 7 + [1] * 9}
    report = logistic(data, features=["exposed"])

    assert report.values["estimator"] == "firth"
    assert report.values["odds_ratios"]["1"]["exposed"] == pytest.approx((6.5 / 0.5) / (3.5 / 7.5))
    separation = logistic(data, features=["noise", "exposed"]).warnings[0]
    assert (separation.code, "exposed" in separation.message, "noise" in separation.message) == (
        "separation",
        True,
        False,
    )


def test_one_overlapping_pair_is_not_separation():
    data = {"x": list(range(2_000)), "event": [0] * 999 + [1, 0] + [1] * 999}
    values = logistic(data, features=["x"]).values

    assert (values["estimator"], values["converged"]) == ("maximum_likelihood", True)


def test_hosmer_and_lemeshow_by_deciles(frame):
    values = logistic(frame).values
    chances = np.array(values["probabilities"]["1"])
    groups = chances.argsort().reshape(10, -1)
    observed, expected = frame["event"].to_numpy()[groups].sum(axis=1), chances[groups].sum(axis=1)

    peer = stats.chisquare(np.r_[observed, 8 - observed], np.r_[expected, 8 - expected], ddof=11)
    assert values["hosmer_lemeshow"]["p_value"] == pytest.approx(peer.pvalue)


def test_a_rate_that_is_too_high_is_named_and_nothing_is_tested(frame):
    report = logistic(frame, solver="gradient_descent", learning_rate=500, max_iterations=50)

    assert report.values["p_values"]["1"]["size"] is report.values["odds_ratio_ci"]["1"]["size"] is None
    assert any("lower the learning rate" in warning.message for warning in report.warnings)


def test_an_amount_is_refused_as_a_class(frame):
    with pytest.raises(InputError, match="linear_regression"):
        logistic(frame, target="y")


def test_poisson_regression_agrees_with_statsmodels(frame, design):
    report = counts(frame, model="poisson", exposure="time")
    peer = sm.GLM(frame["count"].to_numpy(), design, sm.families.Poisson(), exposure=frame["time"].to_numpy()).fit()

    assert slopes(report.values["standard_errors"]) == pytest.approx(peer.bse[1:], rel=1e-5)
    assert report.values["predictions"] == pytest.approx(peer.mu)
    assert report.values["aic"] == pytest.approx(peer.aic)
    assert report.values["likelihood_ratio"]["statistic"] == pytest.approx(2 * (peer.llf - peer.llnull))
    assert "overdispersion" in warning_codes(report)


def test_overdispersed_counts_take_the_negative_binomial_of_statsmodels(frame, design):
    values = counts(frame, exposure="time").values
    model = sm.NegativeBinomial(frame["count"].to_numpy(), design, exposure=frame["time"].to_numpy())
    peer = model.fit(method="bfgs", gtol=1e-7, maxiter=500, disp=False)
    theta = 1 / peer.params[-1]
    first = stats.nbinom(theta, theta / (theta + peer.predict()[0]))

    assert (values["model"], values["theta"]) == ("negative_binomial", pytest.approx(theta, rel=1e-4))
    assert slopes(values["coefficients"]) == pytest.approx(peer.params[1:-1], rel=1e-4)
    assert values["log_likelihood"] == pytest.approx(peer.llf)
    assert values["prediction_intervals"][0] == list(first.interval(0.95))
    assert values["zero_probabilities"][0] == pytest.approx(first.pmf(0), rel=1e-4)


def test_underdispersed_counts_stay_poisson():
    report = counts({"g": [*"aaabbb"], "count": [4, 5, 6, 9, 10, 11]}, features=["g"], model="negative_binomial")

    assert (report.values["model"], report.values["overdispersion_test"]["statistic"]) == ("poisson", 0)
    assert report.values["rate_ratios"]["g=b"] == pytest.approx(2)
    assert warning_codes(report) == {"no_overdispersion"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda made: made.assign(count=made["count"] * (made["kind"] != "a")), "of kind occur only"),
        (lambda made: made.assign(count=made["count"] + 0.5), "row 1.*exposure"),
        (lambda made: made.assign(time=made["time"] * (made.index != 4)), "“time” has 0 in row 5"),
    ],
)
def test_count_refusals(frame, change, words):
    with pytest.raises(InputError, match=words):
        counts(change(frame), exposure="time")


def test_a_predicted_count_is_listed_with_its_exposure():
    table = {"count": [2, 5, 3, 9, 7, None], "size": [1, 2, 3, 4, 5, 3], "days": [1, 2, 1, 3, 2, 10]}

    predicted = counts(table, features=["size"], exposure="days").blocks[-1]

    assert [str(cells.header) for cells in predicted.columns[:3]] == ["Row", "size", "days"]
