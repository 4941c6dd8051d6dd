from itertools import permutations

import numpy as np
import pytest

import mmdesk
from tests.support.catalog import warning_codes


@pytest.mark.parametrize(("goal", "best"), [("min", min), ("max", max)])
def test_an_assignment_agrees_with_trying_every_one(goal, best):
    costs = np.random.default_rng(0).normal(size=(6, 4))
    report = mmdesk.run("assignment", dict(zip("abcd", costs.T, strict=True)), goal=goal)

    assert report.values["total"] == pytest.approx(
        best(costs[rows, range(4)].sum() for rows in permutations(range(6), 4))
    )
    assert warning_codes(report) == {"unbalanced"}


@pytest.mark.parametrize("scale", [1, 1e-9, 1e9])
def test_dantzigs_cannery_at_any_scale(scale):
    # Dantzig (1963), Linear Programming and Extensions, section 3-3.
    cells = np.array([[0.225, 0.153, 0.162, 350], [0.225, 0.162, 0.126, 600], [325, 300, 275, np.nan]]) * scale
    table = dict(zip(("New York", "Chicago", "Topeka", "supply"), cells.T, strict=True))
    values = mmdesk.run("assignment", table, supply="supply", demand_row=3).values

    assert values["total"] / scale**2 == pytest.approx(153.675)
    assert sum(values["unused_supply"].values()) / scale == pytest.approx(50)


def test_moving_more_comes_before_paying_less():
    table = {"who": ["a", "b", "c"], "x": [1, 900, None], "y": [900, None, None], "z": [None, None, None]}
    report = mmdesk.run("assignment", table, label="who")

    assert (report.values["total"], report.values["pairs"]) == (1800, [["a", "y"], ["b", "x"]])
    assert warning_codes(report) == {"incomplete"}


def test_an_empty_supply_and_a_repeated_label_are_refused():
    with pytest.raises(mmdesk.InputError, match="supply of “2”"):
        mmdesk.run("assignment", {"x": [1, 2], "s": [1, None]}, supply="s")
    with pytest.raises(mmdesk.InputError, match="rows 1 and 2"):
        mmdesk.run("assignment", {"who": ["a", "a"], "x": [1, 2]}, label="who")
