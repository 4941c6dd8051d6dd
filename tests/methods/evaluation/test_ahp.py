from itertools import combinations

import numpy as np
import pytest

import mmdesk
from mmdesk.methods.catalog import find_method
from mmdesk.tables import Table
from tests.support.catalog import warning_codes

SCALE = [*(1 / n for n in range(9, 1, -1)), *range(1, 10)]


def matrix(parent, items, *upper, **extra):
    values = [[*[None] * (place + 1), *cells] for place, cells in enumerate([*upper, []])]
    return {"parent": parent, "items": list(items), "values": values, **extra}


def ahp(*matrices, **options):
    return mmdesk.run("ahp", matrices=matrices, **options)


def test_saaty_2008_drink_consumption():
    upper = (
        [9, 5, 2, 1, 1, "1/2"],
        ["1/3", *["1/9"] * 4],
        ["1/3", "1/4", "1/3", "1/9"],
        ["1/2", 1, "1/3"],
        [2, "1/2"],
        ["1/3"],
    )
    values = ahp(matrix("drinks", "cwtbsmh", *upper)).values

    assert list(values["weights"].values()) == pytest.approx([0.177, 0.019, 0.042, 0.116, 0.19, 0.129, 0.327], abs=6e-4)
    assert values["level_cr"] == pytest.approx([0.022], abs=6e-4)


def test_the_two_hand_methods():
    ways = ahp(matrix("g", "abc", [2, 4], [4])).values["matrices"]["g"]["weights_by_method"]

    assert ways["arithmetic"]["a"] == pytest.approx((1 / 1.75 + 2 / 3.25 + 4 / 9) / 3)
    assert ways["geometric"]["a"] == pytest.approx(2 / (2 + 2 ** (1 / 3) + 16 ** (-1 / 3)))


def test_an_item_under_several_parents_and_on_several_levels_sums_its_paths():
    values = ahp(matrix("b", "yx", [1]), matrix("g", "abx", [2, 2], [1]), matrix("a", "xy", [3])).values

    assert values["weights"] == pytest.approx({"x": 0.25 + 0.375 + 0.125, "y": 0.25})
    assert values["level_cr"] == [0, 0]


def test_experts_merge_by_name_and_by_the_geometric_mean():
    report = ahp(matrix("g", "ab", [8]), matrix("g", "ba", [2]))

    assert report.values["weights"] == pytest.approx({"a": 2 / 3, "b": 1 / 3})
    assert report.values["matrices"]["g"]["expert_cr"] == {"1": 0, "2": 0}


def test_stacked_matrices_are_read_from_a_table():
    table = {"who": ["p", "p", "q", "q"], "a": [1, 0.33, 1, 3], "b": ["3", "1", "1/3", None]}

    assert mmdesk.run("ahp", table, columns=["a", "b"], expert="who").values["weights"] == pytest.approx(
        {"a": 0.5, "b": 0.5}
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_first_revision_is_the_best_of_all_and_the_remedy_applies_them_all(seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.choice(SCALE, (6, 6)), 1)
    values = np.where(upper, upper, 1) / np.where(upper.T, upper.T, 1)
    report = ahp({"parent": "g", "items": list("abcdef"), "values": values})
    revisions = report.values["matrices"]["g"]["revisions"]

    def cr(i, j, value):
        trial = values.copy()
        trial[i, j], trial[j, i] = value, 1 / value
        return (np.linalg.eigvals(trial).real.max() - 6) / 5 / 1.25

    assert revisions[0]["cr"] == pytest.approx(
        min(cr(*cell, value) for cell in combinations(range(6), 2) for value in SCALE)
    )
    revised = mmdesk.run("ahp", **report.warnings[0].remedy.options)
    assert revised.values["level_cr"] == pytest.approx([revisions[-1]["cr"]])


def test_warnings():
    circle = [12, "1/5"], [5]
    report = ahp(matrix("g", "ab", [1]), matrix("a", "xyz", *circle), matrix("b", "xyz", [1, 1], [1]))

    assert warning_codes(report) == {"inconsistent_matrix", "inconsistent_hierarchy", "outside_scale"}


@pytest.mark.parametrize(
    ("matrices", "named"),
    [
        ([matrix("g", "abc", [2])], "not square"),
        ([matrix("g", "ab", [0])], "“a” over “b” is 0"),
        ([matrix("g", "ab", [None])], "“a” compares with “b”"),
        ([matrix("g", "ab", ["1月3日"])], "date"),
        ([matrix("g", "ab", [45294])], "date"),
        ([{"parent": "g", "items": ["a", "b"], "values": [[1, 3], [3, 1]]}], "not reciprocal"),
        ([{"parent": "g", "items": ["a", "b"], "values": [[2, 3], [None, 1]]}], "itself"),
        ([matrix("g", "ab", [1]), matrix("g", "ac", [1])], "b, c"),
        ([matrix("g", "ab", [1]), matrix("a", "gx", [1])], "cycle"),
        ([matrix("g", "ab", [1]), matrix("h", "xy", [1])], "g, h"),
    ],
)
def test_refusals_name_their_cause(matrices, named):
    with pytest.raises(mmdesk.InputError, match=named) as refusal:
        ahp(*matrices)
    assert refusal.value.field == "matrices"


def test_the_form_finds_the_experts_of_stacked_matrices():
    table = Table.of({"item": list("abab"), "who": list("ppqq"), "a": [1, 0.5, 1, 0.125], "b": [2, 1, 8, 1]})
    options = find_method("ahp").options.suggested(table)

    assert options == {"columns": ["a", "b"], "expert": "who"}
    assert mmdesk.run("ahp", table, **options).values["weights"] == pytest.approx({"a": 0.8, "b": 0.2})


def test_one_button_revises_every_failing_matrix():
    report = ahp(matrix("goal", "abc", [2, "1/4"], [2]), matrix("a", "xyz", [5, "1/5"], [5]))
    (remedy,) = (warning.remedy for warning in report.warnings if warning.remedy)

    assert [warning.code for warning in report.warnings] == ["inconsistent_matrix"] * 2
    assert not mmdesk.run("ahp", **remedy.options).warnings


def test_many_failing_matrices_share_one_warning_and_one_revision():
    groups = [f"g{number}" for number in range(14)]
    top = {"parent": "goal", "items": groups, "values": np.ones((14, 14)).tolist()}
    report = ahp(top, *(matrix(group, [group + end for end in "abc"], [3, "1/3"], [3]) for group in groups))
    failures = [warning for warning in report.warnings if warning.code == "inconsistent_matrix"]
    assert len(failures) == 11
    assert failures[-1].message == "The same is true under g10, g11, g12, g13."
    assert "inconsistent_matrix" not in warning_codes(mmdesk.run("ahp", **failures[0].remedy.options))
