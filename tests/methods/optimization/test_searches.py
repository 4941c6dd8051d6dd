"""The nonlinear solver and the three population methods."""

from unittest import mock

import numpy as np
import pytest
from scipy import stats

import mmdesk
from mmdesk import InputError
from mmdesk.core.optimization import Population, Problem, Space, operators
from mmdesk.engine.progress import Progress
from mmdesk.formula import Scope, Source
from mmdesk.formula.model import read_model
from mmdesk.methods.runner import run_method
from mmdesk.report import Chart

SEARCHES = ["genetic_algorithm", "particle_swarm", "simulated_annealing"]
every_search = pytest.mark.parametrize("method", SEARCHES)
RASTRIGIN = "-5.12 <= x[i] <= 5.12 for i = 1..10", "min sum((x[i] - 1)² + 10 - 10cos(2π(x[i] - 1)), i, 1, 10)"
SCHWEFEL = "-500 <= x[i] <= 500 for i = 1..10", "min 4189.828873 - sum(x[i] sin(sqrt(abs(x[i]))), i, 1, 10)"


def solve(method, variables, objective, constraints="", **options):
    return mmdesk.run(method, None, variables=variables, objective=objective, constraints=constraints, **options)


def codes(report):
    return [warning.code for warning in report.warnings]


def space_of(variables):
    return Space(Problem(read_model(Scope(), Source(variables), Source("min 0"), Source(""))))


@pytest.mark.parametrize("method", ["nonlinear_program", *SEARCHES])
def test_hock_and_schittkowski_problem_71(method):
    budget = {"nonlinear_program": {"restarts": 4}, "genetic_algorithm": {"runs": 1, "generations": 30}}
    options = budget.get(method, {"runs": 1, "iterations": 50})
    model = "1 <= a, b, c, d <= 5", "min a d (a + b + c) + c", "a b c d >= 25; a² + b² + c² + d² = 40"
    values = solve(method, *model, **options).values

    assert values["objective"] == pytest.approx(17.0140173, abs=1e-6)
    assert values.get("search_objective", 17) < 17.5


@pytest.mark.parametrize(
    ("objective", "expected"),
    [
        ("1e-9(x-3)^2", 3),
        ("1e9(x-3)^2", 3),
        ("abs(x-3)", 3),
        ("x ln(x)", 1 / np.e),
        ("(x-1e6)^2", 1e6),
        ("-exp(-(x-3)²)", 3),
    ],
)
def test_scale_kinks_and_undefined_points_do_not_mislead_the_local_solver(objective, expected):
    report = solve("nonlinear_program", "x", f"min {objective}", restarts=8)
    assert (report.values["solution"]["x"], codes(report)) == (pytest.approx(expected), [])


def test_local_optima_are_listed_best_first():
    """The derivative is 12x(x + 1)(x - 2)."""
    report = solve("nonlinear_program", "x", "min 3x^4 - 4x³ - 12x²")

    assert [each["objective"] for each in report.values["optima"]] == pytest.approx([-32, -5])
    assert codes(report) == ["several_local_optima"]


def test_branch_and_bound_agrees_with_enumeration():
    a, b = np.meshgrid(np.arange(30), np.arange(30))
    expected = np.where((a * b >= 50) & (7 * a + 4 * b <= 80), (a - 3.3) ** 2 + 5 * (b - 2.6) ** 2, np.inf).min()
    report = solve(
        "nonlinear_program", "a, b >= 0 integer", "min (a - 3.3)² + 5(b - 2.6)²", "a b >= 50; 7a + 4b <= 80", restarts=4
    )
    assert report.values["objective"] == pytest.approx(expected)


def test_a_condition_is_a_constraint():
    values = solve("nonlinear_program", "x, y", "min x² + y²", "x >= 3 or y >= 2", restarts=6).values
    assert values["solution"] == pytest.approx({"x": 0, "y": 2}, abs=1e-5)


def test_running_off_is_not_an_answer():
    report = solve("nonlinear_program", "x, y >= 0", "max x*y", "x - y <= 1", restarts=4)
    assert (report.values["objective"], codes(report)) == (None, ["unbounded"])


@every_search
@pytest.mark.parametrize("model", [RASTRIGIN, SCHWEFEL])
def test_the_defaults_reach_the_minimum_of_rugged_functions(method, model):
    report = solve(method, *model, runs=2)

    assert report.values["objective"] == pytest.approx(0, abs=1e-5)
    assert np.all(np.diff(report.values["history"]) <= 0)
    assert report.values["history"][-1] == report.values["search_objective"]


def test_the_answer_does_not_lean_on_the_tolerance():
    """g06 of the CEC 2006 suite (Liang and others), whose multipliers are over 1,000."""
    model = "13 <= x <= 100; 0 <= y <= 100", "min (x-10)³ + (y-20)³", "(x-5)² + (y-5)² >= 100; (x-6)² + (y-5)² <= 82.81"
    assert solve("genetic_algorithm", *model, runs=1).values["objective"] == pytest.approx(-6961.81387558, abs=1e-6)


@every_search
def test_stop_gives_the_best_so_far_after_a_live_chart(method):
    updates = []
    options = dict(zip(("variables", "objective"), RASTRIGIN, strict=True)) | {
        "stages": "t = 1..3",
        "constraints": "x[1] <= t",
    }
    report = run_method(method, None, options, progress=Progress(updates.append, lambda: len(updates) >= 10))

    assert isinstance(updates[0].partial, Chart)
    assert (len(report.values["history"]), len(report.values["stages"]), codes(report)) == (11, 1, ["stopped"])
    assert report.values["objective"] == pytest.approx(report.values["history"][-1])


@every_search
def test_no_feasible_point_shows_what_is_broken(method):
    report = solve(method, "0 <= x <= 1", "max x²", "high: x + 1 >= 3", runs=1)
    broken = next(block for block in report.blocks if block.id == "broken")

    assert (report.values["solution"], report.values["run_objectives"]) == (None, [None])
    assert [str(broken.columns[0].values[0]), broken.columns[-1].values[0]] == ["high", pytest.approx(1)]


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "binary", "selection": "roulette", "crossover": "single_point"},
        {"encoding": "binary", "elite": 0},
        {"crossover": "arithmetic", "mutation": "gaussian"},
        {"crossover": "uniform", "selection": "roulette"},
        {"constraint_handling": "penalty", "penalty_factor": 100},
    ],
)
def test_the_classic_operators_find_a_negative_maximum(options):
    settings = {"variant": "classic", "polish": False, "runs": 1, "generations": 60, **options}
    values = solve(
        "genetic_algorithm", "-5 <= x <= 5; 0 <= n <= 6 integer", "max -9 - (x-2)² - (n-5)²", "n <= 4", **settings
    ).values
    assert values["solution"] == {"x": pytest.approx(2, abs=0.05), "n": 4}


def test_without_crossover_and_mutation_the_classic_algorithm_finds_nothing_new():
    options = {"variant": "classic", "crossover_rate": 0, "mutation_rate": 0, "runs": 1, "generations": 5}
    assert len(set(solve("genetic_algorithm", *RASTRIGIN, **options).values["history"])) == 1


def test_a_weak_penalty_still_gives_a_feasible_answer():
    options = {"constraint_handling": "penalty", "penalty_factor": 1e-3, "polish": False, "runs": 1, "generations": 20}
    assert solve("genetic_algorithm", "0 <= x <= 9", "max x", "x² <= 4", **options).values["objective"] <= 2


def test_niching_finds_every_peak_and_no_more():
    report = solve("genetic_algorithm", "0 <= x <= 1", "max sin(3π x)²", optima=4, runs=1, generations=40)

    assert sorted(each["solution"]["x"] for each in report.values["optima"]) == pytest.approx([1 / 6, 1 / 2, 5 / 6])
    assert codes(report) == ["fewer_optima"]


def test_a_linear_model_is_offered_to_the_exact_solver():
    remedy = solve("particle_swarm", "0 <= x <= 9", "max 2x", "x <= 4", runs=1, iterations=5).warnings[0].remedy
    assert mmdesk.run(remedy.method_id, None, **remedy.options).values["objective"] == 8


def test_gray_code():
    code = operators.GrayCode(space_of("3 <= n <= 7 integer"))
    bits = np.array([[int(bit) for bit in word] for word in ["000", "001", "011", "010", "110", "111", "101", "100"]])

    assert code.decode(bits.T)[0].tolist() == [3 + k * 5 // 8 for k in range(8)]
    assert code.decode(code.encode(np.arange(3.0, 8)[None]))[0].tolist() == [3, 4, 5, 6, 7]


def test_roulette_weights_are_distances_from_the_worst():
    population = Population(np.zeros((1, 3)), np.array([-10.0, -4, -99]), np.array([0, 0, 4.0]))
    shares = np.bincount(operators.roulette(population, 100_000, np.random.default_rng(0))) / 100_000
    assert shares == pytest.approx(np.array([10.1, 4.1, 0.1]) / 14.3, abs=0.004)


def test_sbx_spreads_its_children_as_deb_and_agrawal_define():
    mothers, fathers = np.zeros((1, 20_000)), np.ones((1, 20_000))
    daughters, sons = operators.simulated_binary(space_of("-99 <= x <= 99"), mothers, fathers, np.random.default_rng(0))
    spreads = np.abs(daughters - sons)[daughters != mothers]

    assert len(spreads) == pytest.approx(10_000, abs=300)
    assert stats.kstest(spreads, lambda beta: np.where(beta < 1, beta**16 / 2, 1 - beta**-16 / 2)).pvalue > 0.01


def test_a_mutation_flips_a_binary_variable():
    points = np.array([[0.0, 1] * 20])
    operators.mutate("polynomial", space_of("x binary"), points, 1, np.random.default_rng(0))
    assert points[0].tolist() == [1, 0] * 20


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"variables": "0 <= x <= 1; speed >= 0"}, "speed"),
        ({"variant": "classic", "encoding": "binary", "crossover": "sbx"}, "sbx"),
        ({"variant": "classic", "elite": 100}, "elite"),
    ],
)
def test_refusals(options, said):
    with pytest.raises(InputError, match=said):
        mmdesk.run("genetic_algorithm", None, **{"variables": "0 <= x <= 1", "objective": "min x²", **options})


def test_a_large_model_reaches_its_optimum_by_the_augmented_lagrangian():
    """The weights of least variance are proportional to 1/i, and the variance is 1 over the sum of those."""
    model = "x[i] >= 0 for i = 1..150", "min sum(i x[i]², i, 1, 150)", "sum(x) = 1; x[1] <= 0.9"
    values = solve("nonlinear_program", *model, restarts=1).values
    assert values["objective"] == pytest.approx(1 / np.sum(1 / np.arange(1, 151)), rel=1e-6)


def test_starts_agree_on_large_values_and_show_their_convergence():
    """Cobb-Douglas spends the shares 0.3 and 0.7."""
    updates = []
    options = {"variables": "x, y >= 0", "objective": "max x^0.3*y^0.7", "constraints": "2e6x + 3e6y <= 1e12"}
    with mock.patch("mmdesk.methods.live._SECONDS_BETWEEN_PICTURES", 0):
        report = run_method("nonlinear_program", None, options, progress=Progress(updates.append))

    assert report.values["solution"] == pytest.approx({"x": 150_000, "y": 700_000 / 3}, rel=1e-5)
    assert next(block for block in report.blocks if block.id == "optima").columns[2].values[0] > 20
    assert updates[-1].partial.id == "convergence"


@pytest.mark.parametrize(
    ("model", "code"),
    [
        (("x >= 0", "max 1 - 1/(1 + x)"), "unbounded"),
        (("0 <= x <= 1", "max 1/x"), "near_pole"),
        (("x, y >= 0", "min x + y", "x y >= 1e-10"), "tiny_units"),
    ],
)
def test_an_answer_that_is_none_is_called_out(model, code):
    assert code in codes(solve("nonlinear_program", *model, restarts=4))


def test_random_points_are_repaired_onto_linear_equalities_within_their_bounds():
    rules = "sum(x[i,j], i, 1, 3) = 2 for j = 1..3; sum(x[i,j], j, 1, 3) = i for i = 1..3"
    variables = "0 <= x[i,j] <= 2 for i = 1..3, j = 1..3"
    space = Space(Problem(read_model(Scope(), Source(variables), Source("min 0"), Source(rules))))
    plans = space.score(space.random(50, np.random.default_rng(0))).points.T.reshape(-1, 3, 3)

    is_met = np.isclose(plans.sum(axis=1), 2).all(axis=1) & np.isclose(plans.sum(axis=2), [1, 2, 3]).all(axis=1)
    assert is_met.mean() > 0.9
    assert plans.min() >= 0


def test_the_contour_plot_draws_an_equality():
    report = solve("nonlinear_program", "-2 <= x, y <= 2", "min x + y", "x² + y² = 1", restarts=2)
    edges = next(mark for mark in report.charts[0].panels[0].marks if mark.id == "edges")
    assert np.linalg.norm(edges.paths, axis=2) == pytest.approx(1, abs=1e-3)


def test_logarithms_of_many_free_variables_find_a_start():
    report = solve("nonlinear_program", "x[i] for i = 1..20", "max sum(ln(x[i]) - x[i], i, 1, 20)", restarts=2)
    assert report.values["objective"] == pytest.approx(-20)
