import pickle
import pickletools
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog

import mmdesk
from mmdesk import InputError
from mmdesk.engine.progress import Progress
from mmdesk.methods.catalog import find_method
from mmdesk.methods.formula_field import renamed_in_named_table
from mmdesk.methods.links import TableLink
from mmdesk.methods.runner import run_method


def solve(variables, objective, constraints="", data=None, **options):
    return mmdesk.run(
        "linear_program", data, variables=variables, objective=objective, constraints=constraints, **options
    )


def codes(report):
    return [warning.code for warning in report.warnings]


def test_wyndor_glass_of_hillier_and_lieberman():
    """Introduction to Operations Research, sections 3.1 and 4.7."""
    report = solve("x1, x2 >= 0", "max Z = 3x1 + 5x2", "x1 <= 4\nplant two: 12 >= 2x2\n3x1 + 2x2 <= 18")
    values, rows = report.values, report.values["constraints"]

    assert (values["status"], values["objective"], values["solution"]) == ("optimal", 36, {"x1": 2, "x2": 6})
    assert list(rows) == ["1", "plant two", "3"]
    assert [row["shadow_price"] for row in rows.values()] == pytest.approx([0, 1.5, 1])
    assert [row["rhs_range"] for row in rows.values()] == [[2, None], pytest.approx([6, 18]), pytest.approx([12, 24])]
    assert values["cost_ranges"] == {"x1": pytest.approx([0, 7.5]), "x2": [pytest.approx(2), None]}
    assert codes(report) == []
    assert "region" in [chart.id for chart in report.charts]


@pytest.mark.parametrize("seed", range(16))
def test_prices_and_ranges_agree_with_solving_again(seed):
    """Small whole coefficients make many of these optima degenerate."""
    rng = np.random.default_rng(seed)
    matrix, costs, sign = rng.integers(-1, 4, (5, 4)), rng.integers(-5, 6, 4), (-1) ** seed
    turned = rng.choice([1, -1], 5)
    right = matrix @ rng.integers(0, 3, 4) + turned * rng.integers(0, 2, 5)

    def optimum(right, costs=costs):
        found = linprog(sign * costs, turned[:, None] * matrix, turned * right, bounds=(0, 4))
        return sign * found.fun if found.success else None

    rows = [f"sum(a[{i + 1},j] x[j], j, 1, 4) {'<=' if turned[i] > 0 else '>='} {right[i]}" for i in range(5)]
    objective = f"{'min' if sign > 0 else 'max'} sum(c[j] x[j], j, 1, 4)"
    parameters = f"a = {matrix.tolist()}; c = {costs.tolist()}"
    values = solve("0 <= x[j] <= 4 for j = 1..4", objective, "\n".join(rows), parameters=parameters).values
    best, point = optimum(right), np.array(list(values["solution"].values()))

    assert values["objective"] == pytest.approx(best)
    for unit, row in zip(np.eye(5), values["constraints"].values(), strict=True):
        if row["shadow_price"] is None:
            assert optimum(right + 1e-3 * unit) is None
            continue
        changes = [end - right @ unit for end in row["rhs_range"] if end is not None]
        for change in [1e-3, *changes]:
            assert optimum(right + change * unit) == pytest.approx(best + change * row["shadow_price"], abs=1e-7)
    for unit, (low, high) in zip(np.eye(4), values["cost_ranges"].values(), strict=True):
        for end in (-99 if low is None else low, 99 if high is None else high):
            changed = costs + (end - costs @ unit) * unit
            assert optimum(right, changed) == pytest.approx(changed @ point, abs=1e-7)


def test_a_conflict_holds_no_innocent_constraint():
    constraints = "a: x + y <= 90\ncap: s[i] <= 2 for i = 1..3\nneed: 5 <= s[1] + s[3] <= 9\nb: x >= 1"
    report = solve("x, y >= 0; s[i] >= 0 for i = 1..3", "max x", constraints)

    assert report.values["conflict"] == ["cap[1]", "cap[3]", "need.1"]
    assert (report.values["solution"], codes(report)) == (None, ["infeasible"])


def test_whole_numbers_can_be_what_conflicts():
    assert solve("x, y integer", "max x", "odd: 2x + 2y = 3\nx <= 9").values["conflict"] == ["odd"]


def test_no_bound_is_assumed():
    report = solve("x; y >= 0", "min x + y", "x + y <= 4")
    assert (report.values["unbounded_variables"], codes(report)) == (["x"], ["unbounded"])


def test_a_large_coefficient_does_not_let_a_switch_leak():
    assert solve("x >= 0; y binary", "min 100y + x", "x <= 1e9y; x >= 5").values["objective"] == 105


def test_tiny_costs_still_count():
    assert solve("x, y >= 0", "max 1e-9x + 2e-9y", "x + y <= 4").values["solution"] == {"x": 0, "y": 4}


def test_stages_override_a_parameter():
    report = solve("x >= 0", "max 2x", "x <= t - 2", parameters="t = 99", stages="t = [1, 2, 5]")

    assert [stage["objective"] for stage in report.values["stages"]] == [None, 0, 6]
    assert (report.values["status"], codes(report)) == ("optimal", ["infeasible"])


def test_a_family_with_a_member_for_each_row_is_a_column():
    data = {"value": [6, 5, 4], "weight": [3, 2, 2]}
    report = solve(
        "x[i] 二进制 for i = 1..rows",
        "max sum(value[i] x[i], i, 1, rows)",
        "sum(weight[i] x[i], i, 1, rows) <= 4",
        data,
    )

    assert report.columns[0].cells.to_pylist() == [0, 1, 1]
    assert report.values["reduced_costs"] is None


def test_named_sets_match_keys_across_tables():
    report = solve(
        "x[p,c] >= 0 for p in P, c in C where exists(gain[c, p]); spare >= 0",
        "max sum(gain[c, p] x[p,c], p in P, c in C where exists(x[p,c])) - spare",
        "land: sum(x[p,c], c in C where exists(x[p,c])) <= size[p] for p in P",
        {"plot": ["A", "B"], "area": [10, 20]},
        tables={"t": {"crop": ["rice", "beans", "rice"], "where": ["B", "Ａ ", "A"], "margin": [3, 5, 4]}},
        parameters="P = set(plot); C = set(t.crop); size = lookup(area, plot); gain = lookup(t.margin, crop, `where`)",
    )

    assert report.values["objective"] == 10 * 5 + 20 * 3
    assert report.values["solution_tables"] == {
        "x": {"p": ["A", "A", "B"], "c": ["rice", "beans", "rice"], "value": [0, 10, 20]}
    }
    assert report.values["constraints"]["land[B]"]["shadow_price"] == 3
    assert report.table["c"].cells.to_pylist() == ["rice", "beans", "rice", None]


def test_a_rename_in_one_further_table_leaves_the_others():
    options = {"parameters": "A = set(a.k); B = set(b.k)", "tables": {"a": TableLink("1"), "b": TableLink("2")}}
    renamed = renamed_in_named_table(find_method("linear_program").options, options, TableLink("2"), {"k": "key"})
    assert renamed["parameters"] == "A = set(a.k); B = set(b.key)"


def test_stopping_keeps_the_best_plan_and_does_not_call_it_optimal():
    updates = []
    options = {
        "variables": "x[j] binary for j = 1..150",
        "objective": "max sum((mod(j^3, 97) + 500) x[j], j, 1, 150)",
        "constraints": "sum(mod(37i j² + i² j + 11j³, 997) x[j], j, 1, 150) <= 20000 for i = 1..30",
    }
    report = run_method("linear_program", None, options, progress=Progress(updates.append, lambda: len(updates) > 8))

    assert (report.values["status"], codes(report)) == ("best_found", ["stopped"])
    assert report.values["gap"] > 0


@pytest.mark.parametrize(
    ("variables", "objective", "constraints", "field", "said"),
    [
        ("x, y", "max x", "x <= 1\n2 + x*y <= 4", "constraints", "Line 2, “2 + x*y <= 4”: x*y is not linear"),
        ("x", "max x", "x != 3", "constraints", "not linear"),
        ("x integer", "max x", "x < 3", "constraints", "x <= 4 for x < 5"),
        ("5 <= x <= 2", "max x", "", "variables", "5 of x is above"),
        ("0.2 <= x <= 0.8 integer", "max x", "", "variables", "No value"),
        ("x; x >= 0", "max x", "", "variables", "twice"),
        ("x", "x + 1", "", "objective", "max or min"),
        ("x", "max x\nmin x", "", "objective", "Multi-objective"),
        ("x", "max x/0", "", "objective", "undefined"),
        ("x", "max x", "x + 1", "constraints", "compares two sides"),
        ("x", "max x", "x <= 12,000", "constraints", "separators"),
        ("x", "max x", "a: x <= 1; a: x <= 2", "constraints", "Rename"),
        ("x[i] for i = 1..100001", "max 1", "", "variables", "100000 variables"),
    ],
)
def test_refusals_name_the_box(variables, objective, constraints, field, said):
    with pytest.raises(InputError) as caught:
        solve(variables, objective, constraints)
    assert caught.value.field == field
    assert said in str(caught.value)


@pytest.mark.parametrize("kind", ["real", "integer"])
def test_a_constraint_in_tiny_units_holds(kind):
    values = solve(f"x, y >= 0 {kind}", "max 3x + y", "1e-13x + 1e-13y <= 1e-12").values
    assert values["objective"] == pytest.approx(30)
    if kind == "real":
        assert values["constraints"]["1"]["shadow_price"] == pytest.approx(3e13)


def test_constraints_may_stand_as_on_paper():
    values = solve("x, y >= 0", "max 3x + 2y", "s.t.\nx + y <= 4,\nx <= 1").values
    assert (values["objective"], list(values["constraints"])) == (9, ["1", "2"])


def test_a_sweep_of_a_name_that_the_model_lacks_is_called_out():
    assert codes(solve("0 <= x <= 4", "max p x", parameters="p = 3", stages="price = [1, 2]")) == ["unused_stage"]


def test_a_family_over_the_rows_is_shown_with_their_names():
    report = solve(
        "x[i] binary for i = 1..rows", "max sum(g[i] x[i], i, 1, rows)", data={"n": ["a", "b"], "g": [-1, 2]}
    )
    assert [list(cells.values) for cells in report.blocks[1].columns] == [["1", "2"], ["a", "b"], [0, 1]]


def test_values_by_name_travel_as_arrays_even_after_they_were_read():
    report = solve("0 <= x[i] <= 1 for i = 1..5000", "max sum(i x[i], i, 1, 5000)", "x[i] <= 2 for i = 1..5000")
    values, pickled = report.values, pickle.dumps(report.data)
    assert sum(1 for _ in pickletools.genops(pickled)) < 5_000
    assert replace(report, data=pickle.loads(pickled)).values == values
