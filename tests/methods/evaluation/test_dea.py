import numpy as np
import pytest
from scipy.optimize import linprog

import mmdesk


def dea(table, **options):
    sides = {
        "inputs": [name for name in table if name[0] == "x"],
        "outputs": [name for name in table if name[0] == "y"],
    }
    return mmdesk.run("dea", table, **sides | options)


def multiplier_score(x, y, unit, model, orientation):
    """The dual of the program that the method solves: weights for the inputs and outputs, and a free term."""
    own_inputs, own_outputs = np.r_[x[unit], 0 * y[unit], 0], np.r_[0 * x[unit], y[unit], 0]
    free = np.eye(len(own_inputs))[-1]
    costs, fixed = (-own_outputs - free, own_inputs) if orientation == "input" else (own_inputs - free, own_outputs)
    bounds = [(0, None)] * (len(free) - 1) + [(None, None) if model == "bcc" else (0, 0)]
    best = linprog(costs, np.c_[-x, y, np.ones(len(x))], np.zeros(len(x)), [fixed], [1], bounds).fun
    return -best if orientation == "input" else 1 / best


@pytest.mark.parametrize("orientation", ["input", "output"])
@pytest.mark.parametrize("model", ["ccr", "bcc"])
def test_scores_agree_with_the_multiplier_form_and_targets_are_efficient(model, orientation):
    amounts = np.random.default_rng(0).lognormal(size=(20, 4))
    names, units = ["x1", "x2", "y1", "y2"], [1e9, 1, 1e-9, 1]
    options = {"model": model, "orientation": orientation}
    values = dea(dict(zip(names, (amounts * units).T, strict=True)), **options).values
    expected = [multiplier_score(amounts[:, :2], amounts[:, 2:], unit, **options) for unit in range(20)]

    assert values["efficiency"] == pytest.approx(expected)
    assert set(dea(values["targets"], **options).values["status"]) == {"efficient"}


def test_cooper_seiford_and_tone_2007_six_stores():
    table = {"store": list("ABCDEF"), "x1": [4, 7, 8, 4, 2, 10], "x2": [3, 3, 1, 2, 4, 1], "y": [1] * 6}
    values = dea(table, model="ccr", label="store").values

    assert values["efficiency"] == pytest.approx([0.8571, 0.6316, 1, 1, 1, 1], abs=5e-5)
    assert values["peers"][0] == pytest.approx({"D": 0.7143, "E": 0.2857}, abs=5e-5)
    assert (values["status"][5], values["slacks"]["x1"][5]) == ("weakly_efficient", pytest.approx(2))


def test_returns_to_scale_and_super_efficiency_by_hand():
    values = dea({"x": [2, None, 3, 6], "y": [1, 1, 3, 4]}).values

    assert values["returns_to_scale"] == ["increasing", None, "constant", "decreasing"]
    assert values["super_efficiency"] == pytest.approx([1.5, None, 14 / 9, None])


@pytest.mark.parametrize(
    ("table", "options", "named"),
    [
        ({"x": [1, 2], "y": [1, -1]}, {}, "“y” has -1 in row 2"),
        ({"x": [1, 0], "y": [1, 1]}, {}, "row 2, all of x"),
        ({"x": [1, 2], "x2": [0, 0], "y": [1, 1]}, {}, "“x2” is 0"),
        ({"x": [1, 2], "y": [1, 1]}, {"outputs": ["x"]}, "both"),
        ({"x": np.ones(5_001), "y": np.ones(5_001)}, {}, "at most 5000"),
    ],
)
def test_refusals_name_their_cause(table, options, named):
    with pytest.raises(mmdesk.InputError, match=named):
        dea(table, **options)


def test_every_inefficient_unit_gets_advice():
    report = dea({"x": [1, 2, 4, 5, 8, 10], "y": [1] * 6})
    advice = next(block for block in report.blocks if block.id == "advice").columns[-1].values

    assert [str(each) for each in advice] == [f"cut “x” by {share}%" for share in (90, 87.5, 80, 75, 50)]


def test_many_units_have_their_peers_in_a_table_of_numbers():
    x, y = np.random.default_rng(0).lognormal(size=(2, 320))
    report = mmdesk.run("dea", {"x": x, "y": y}, inputs=["x"], outputs=["y"], model="ccr")
    tables = {block.id: block for block in report.blocks}
    assert tables["advice"].row_count == 300
    units, peers, shares = (cells.values for cells in tables["mixes"].columns)
    # With one input and one output, the only peer is the unit with the best ratio, scaled to the same output.
    best = (y / x).argmax()
    assert set(peers.to_pylist()) == {str(best + 1)}
    assert shares == pytest.approx(y[np.array(units.to_pylist(), dtype=int) - 1] / y[best])
