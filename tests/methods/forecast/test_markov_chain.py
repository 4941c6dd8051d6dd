import numpy as np
import pytest
from scipy import stats

import mmdesk
from tests.support.catalog import warning_codes


def typed(matrix, **options):
    return mmdesk.run("markov_chain", transition_matrix=matrix, **options)


def observed(cells, **options):
    return mmdesk.run("markov_chain", {"x": list(cells)}, column="x", **options)


def test_kemeny_and_snell_land_of_oz():
    matrix = [["1/2", "1/4", "1/4"], ["1/2", 0, "1/2"], ["1/4", "1/4", "1/2"]]
    values = typed(matrix, states=["rain", "nice", "snow"], initial={"nice": 3}, horizon=2).values

    assert values["stationary"] == pytest.approx({"rain": 0.4, "nice": 0.2, "snow": 0.4})
    assert values["distributions"][1] == pytest.approx({"rain": 0.375, "nice": 0.25, "snow": 0.375})
    assert values["most_likely"] == ["rain", "rain"]


def test_grinstead_and_snell_drunkards_walk():
    walk = (np.eye(5, k=1) + np.eye(5, k=-1)) / 2
    walk[[0, 4]] = np.eye(5)[[0, 4]]
    report = typed(walk, initial={2: 1})

    assert report.values["absorbing"]["expected_steps"] == pytest.approx({"2": 3, "3": 4, "4": 3})
    assert report.values["long_run"] == pytest.approx({"1": 0.75, "2": 0, "3": 0, "4": 0, "5": 0.25})
    assert report.values["stationary"] is None
    assert warning_codes(report) == {"several_closed_classes"}


def test_a_cycle_is_flagged_only_within_a_closed_class():
    assert warning_codes(typed([[0, 1], [0.99, 0]])) == {"periodic_chain", "rows_rescaled"}
    assert warning_codes(typed([[0, 1, 0], [0.5, 0, 0.5], [0, 0, 1]])) == set()


def test_the_dependence_test_agrees_with_scipy():
    values = observed(np.random.default_rng(0).integers(1, 4, 100)).values
    counts = [list(row.values()) for row in values["counts"].values()]
    theirs = stats.chi2_contingency(counts, lambda_="log-likelihood")

    assert list(values["dependence_test"].values()) == pytest.approx([theirs.statistic, 4, theirs.pvalue])


def test_a_second_order_pattern_is_flagged():
    assert {"higher_order", "no_dependence"} <= warning_codes(observed("aabb" * 10))


def test_a_state_seen_only_at_the_end_is_not_absorbing():
    report = observed("ababac")

    assert report.values["transition_matrix"]["c"] == pytest.approx({"a": 1 / 2, "b": 1 / 3, "c": 1 / 6})
    assert report.values["absorbing"] is None
    assert "state_never_left" in warning_codes(report)


def test_a_series_is_cut_and_the_holdout_has_cuts_of_its_own():
    values = observed([1.5, 8, 2.5, 9, 2, 7, 1, 10, 3, 8], state_count=2, horizon=2).values

    assert (values["cuts"], values["forecast"]) == ([5], [2, 8.4])
    assert values["holdout"] == {"n": 2, "accuracy": 1, "naive_accuracy": 0, "form": {"cuts": [4.75]}}


@pytest.mark.parametrize(
    ("run", "named"),
    [
        (lambda: typed([[0.9, 0.5], [0.1, 0.5]]), "transpose"),
        (lambda: typed([[1.1, -0.1], [0.5, 0.5]], states=["up", "down"]), "“up” to “down”"),
        (lambda: typed([[0.5, 0.5]]), "square"),
        (lambda: typed(np.eye(2), initial={"3": 1}), "“3”"),
        (lambda: observed("aaaaa"), "only state"),
        (lambda: observed("abab"), "5 points"),
        (lambda: observed([1, 9, 2, 8, 1], cuts=[4, 6]), "state “2”"),
    ],
)
def test_refusals_name_their_cause(run, named):
    with pytest.raises(mmdesk.InputError, match=named):
        run()


def test_a_chain_that_loses_to_the_last_state_is_not_said_to_have_an_rmse():
    report = mmdesk.run("markov_chain", {"state": list("ab" * 10 + "a" * 5)}, column="state")
    (warning,) = (each for each in report.warnings if each.code == "worse_than_naive")
    assert "right less often" in warning.message
