import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mmdesk
from tests.support.catalog import warning_codes

PHONES = {
    "price": [250, 200, 300, 275, 225],
    "storage": [16, 16, 32, 32, 16],
    "camera": [12, 8, 16, 8, 16],
    "looks": [5, 3, 4, 4, 2],
}


def topsis(table=PHONES, **options):
    return mmdesk.run("topsis", table, **{"columns": list(table)} | options)


def test_opricovic_and_tzeng_2004_mountain_climber():
    values = topsis({"risk": [1, 2, 5], "altitude": [3000, 3750, 4500]}, cost_columns=["risk"]).values

    assert values["scores"] == pytest.approx([0.5, 0.617, 0.5], abs=5e-4)
    assert values["ranks"] == [2, 1, 2]


def test_the_vector_form_agrees_with_pydecision_5_1_8():
    weights = {"price": 35, "storage": "25", "camera": 25, "looks": "30/2"}
    values = topsis(cost_columns=["price"], normalization="vector", weights=weights).values

    assert values["scores"] == pytest.approx([0.4459356188, 0.3700417228, 0.6299582772, 0.4936191445, 0.4758268155])


def test_weights_on_the_distances_are_not_squared():
    # Row 1 is best on a and worst on b, so D+ = sqrt(0.2) and D- = sqrt(0.8).
    values = topsis({"a": [1, 0], "b": [0, 1]}, weights={"a": 0.8, "b": 0.2}, weight_position="distance").values

    assert values["scores"] == pytest.approx([2 / 3, 1 / 3])


def test_a_narrow_lead_is_flagged_as_by_pymcdm_1_4():
    report = topsis({"a": [10, 2, 5, 1], "b": [2, 10, 5, 0]}, weights={"a": 0.52, "b": 0.48})

    assert (report.values["best_rank"], report.values["worst_rank"]) == ([1, 1, 2, 4], [2, 3, 3, 4])
    assert warning_codes(report) == {"top_rank_unstable"}


def test_rows_equally_far_from_the_best_value_are_equally_good():
    report = topsis(
        {"a": [1, 2], "pH": [6.9, 7.1], "b": [0.1 + 0.2, 0.3], "c": [0.1, 0.5]}, best_values={"c": 0.3, "pH": 7}
    )

    assert report.values["scores"] == [0, 1]


def test_weights_come_from_an_earlier_result_by_name():
    entropy = mmdesk.run("entropy_weight", PHONES, columns=list(PHONES)[::-1])

    assert topsis(weights=entropy).values["scores"] == pytest.approx(topsis(weighting="entropy").values["scores"])


@given(st.integers(0, 10_000), st.sampled_from(["equal", "entropy", "critic"]))
def test_scores_do_not_depend_on_units_or_on_row_order(seed, weighting):
    rng = np.random.default_rng(seed)
    table = {name: rng.normal(size=9) for name in "abc"}
    order = rng.permutation(9)
    other = {name: cells[order] * rng.uniform(1e-3, 1e3) + rng.normal() for name, cells in table.items()}

    first, second = (topsis(each, weighting=weighting, cost_columns=["b"]).values["scores"] for each in (table, other))

    assert second == pytest.approx(np.array(first)[order], abs=1e-8)


@pytest.mark.parametrize(
    ("options", "named", "field"),
    [
        ({"weights": {"price": 1}}, "storage", "weights"),
        ({"weights": dict.fromkeys(PHONES, 0)}, "0", "weights"),
        ({"weights": dict.fromkeys(PHONES, -1)}, "negative", "weights"),
        ({"weights": dict.fromkeys(PHONES, 1), "weighting": "entropy"}, "Entropy", "weighting"),
        ({"cost_columns": ["price"], "best_values": {"price": 220}}, "two directions", "cost_columns"),
        ({"columns": ["looks"], "cost_columns": ["price"]}, "price", "cost_columns"),
        ({"best_intervals": {"price": [300, 200]}}, "price", "best_intervals"),
        ({"perturbation": 1}, "perturbation", "perturbation"),
        ({"columns": ["cost"]}, "cost", "columns"),
    ],
)
def test_refusals_name_their_cause_and_field(options, named, field):
    with pytest.raises(mmdesk.InputError, match=named) as refusal:
        topsis(**options)
    assert refusal.value.field == field


@pytest.mark.parametrize("position", ["matrix", "distance"])
def test_the_stability_check_is_a_run_with_each_changed_weight(position):
    table = dict(zip("abc", np.random.default_rng(3).random((3, 12)), strict=True))
    report = topsis(table, weight_position=position, perturbation=0.9)
    changes = [{name: factor if name == changed else 1 for name in table} for changed in table for factor in (0.1, 1.9)]
    reruns = np.array([topsis(table, weight_position=position, weights=each).values["ranks"] for each in changes])
    worst = np.maximum(reruns.max(axis=0), report.values["ranks"])
    blocks = {block.id: block for block in report.blocks}

    assert report.values["worst_rank"] == worst.tolist()
    assert blocks["upsets"].row_count == np.sum(reruns[:, np.argmin(report.values["ranks"])] > 1)
    assert f"{np.sum(worst <= 10)} of the top 10" in str(blocks["rank_ranges"].note)


def test_too_many_indicators_are_refused():
    with pytest.raises(mmdesk.InputError, match=r"at most 1,?000 indicators"):
        topsis({f"x{number}": [1, 2] for number in range(1_001)})


def test_the_reading_names_every_indicator_and_row_in_a_tie():
    table = {"a": [9, 2, 1, 0], "b": [9, 1, 2, 0], "c": [1, 2, 2, 0]}
    reading = str(mmdesk.run("topsis", table, columns=list(table)).blocks[0].text)
    assert "ahead of row 2, row 3 with" in reading
    assert "strongest on “a”, “b” and weakest on “c”" in reading
