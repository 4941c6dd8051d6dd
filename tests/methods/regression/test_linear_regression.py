import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.outliers_influence import variance_inflation_factor

import mmdesk
from mmdesk import InputError
from tests.support.catalog import warning_codes

FEATURES = ["size", "year", "kind"]
CEMENT = ["x1", "x2", "x3", "x4"]


def linear(data, **options):
    return mmdesk.run("linear_regression", data, **{"target": "y", "features": FEATURES} | options)


def listed(by_term):
    return np.array(list(by_term.values()))


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("robust", [True, False])
def test_the_table_agrees_with_statsmodels(frame, terms, intercept, robust):
    values = linear(frame, intercept=intercept, robust_errors=robust).values
    model = sm.OLS(frame["y"].to_numpy(), sm.add_constant(terms) if intercept else terms)
    peer = model.fit(method="qr", cov_type="HC3" if robust else "nonrobust", use_t=True)

    assert list(values["coefficients"])[-2:] == ["kind=b", "kind=c"]
    assert listed(values["coefficients"]) == pytest.approx(peer.params)
    assert listed(values["p_values"]) == pytest.approx(peer.pvalues)
    assert listed(values["ci"]) == pytest.approx(peer.conf_int())
    assert values["adjusted_r_squared"] == pytest.approx(peer.rsquared_adj)
    assert values["f_test"]["statistic"] == pytest.approx(peer.fvalue)
    assert values["breusch_pagan"]["p_value"] == pytest.approx(het_breuschpagan(peer.resid, sm.add_constant(terms))[1])


def test_the_diagnostics_agree_with_statsmodels(frame, terms):
    values, design = linear(frame).values, sm.add_constant(terms)
    peer = sm.OLS(frame["y"].to_numpy(), design).fit()
    influence = peer.get_influence()

    assert values["cooks_distances"] == pytest.approx(influence.cooks_distance[0])
    assert values["cv_rmse"] == pytest.approx(np.sqrt(influence.ess_press / len(frame)))
    assert values["durbin_watson"] == pytest.approx(sm.stats.durbin_watson(peer.resid))
    assert listed(values["vif"]) == pytest.approx([variance_inflation_factor(design, index) for index in range(1, 5)])
    assert np.array(values["prediction_intervals"]) == pytest.approx(peer.get_prediction().conf_int(obs=True))


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({"selection": "stepwise", "p_enter": 0.1}, ["enter x4", "enter x1", "enter x2", "remove x4"]),
        ({"selection": "backward"}, ["remove x3", "remove x4"]),
    ],
)
def test_draper_and_smith_1998_selection_on_the_cement_data(cement, options, steps):
    values = linear(cement, features=CEMENT, **options).values

    assert [f"{step['action']} {step['feature']}" for step in values["steps"]] == steps
    expected = {"(intercept)": 52.577, "x1": 1.468, "x2": 0.662, "x3": None, "x4": None}
    assert values["coefficients"] == pytest.approx(expected, abs=5e-4)


def test_a_category_enters_whole_by_the_partial_f_test(frame, terms):
    step = linear(frame, features=["kind"], selection="forward", p_enter=0.9, p_remove=0.9).values["steps"][0]

    assert step["p_value"] == pytest.approx(sm.OLS(frame["y"], sm.add_constant(terms[:, 2:])).fit().f_pvalue)


def test_stepwise_selection_finds_a_late_feature_among_more_features_than_rows():
    generator = np.random.default_rng(0)
    data = {f"x{index}": generator.normal(size=12).tolist() for index in range(30)}
    y = (5 * np.array(data["x28"]) + generator.normal(0, 0.1, 12)).tolist()

    assert linear(data | {"y": y}, features=list(data), selection="stepwise", p_enter=1e-4).values["selected"] == [
        "x28"
    ]


def test_a_chosen_reference_level_gives_differences_from_it():
    data = {"g": [1, 1, 2, 2, 3, 3], "y": [1, 3, 5, 7, 10, 12]}
    values = linear(data, features=["g"], categorical=["g"], reference_levels={"g": 3}).values

    assert values["coefficients"] == pytest.approx({"(intercept)": 11, "g=1": -9, "g=2": -5})


def test_rows_without_a_target_and_a_second_table_are_predicted():
    data = {"x": [1, 2, 3, 1, 2, 9, None], "g": [*"aaabbba"], "y": [2, 4, 6, 12, 14, None, 5]}
    report = linear(data, features=["x", "g"], new_data={"x": [2, 2, None], "g": ["b", "z", "a"]})

    assert report.values["n"] == 5
    assert report.values["predictions"] == pytest.approx([2, 4, 6, 12, 14, 28, None])
    assert report.values["new_predictions"] == pytest.approx([14, None, None])
    assert report.table.columns[2].cells.to_pylist() == pytest.approx([14, None, None])
    assert report.values["p_values"]["x"] is None
    assert warning_codes(report) == {"rows_dropped", "extrapolation", "unseen_level"}


def test_constant_and_dependent_terms_are_left_out(frame):
    report = linear(frame.assign(one=1, twice=2 * frame["size"] + 3), features=["one", "size", "twice"])

    assert [name for name, value in report.values["coefficients"].items() if value is None] == ["one", "twice"]
    assert "term_dropped" in warning_codes(report)


def test_the_printed_equation_keeps_the_digits_that_a_large_offset_needs():
    times = 1_700_000_000 + np.arange(10)
    report = linear({"t": times.tolist(), "y": (np.arange(10) / 3 + [0.1, -0.1] * 5).tolist()}, features=["t"])
    line = " ".join(next(block for block in report.blocks if block.id == "equation").lines)
    _, _, constant, _, slope = line.removesuffix(r"\,t").split()

    assert float(constant) + float(slope) * times == pytest.approx(report.values["predictions"], abs=1e-3)


@pytest.mark.parametrize(
    ("options", "field", "words"),
    [
        ({"features": ["size", "y"]}, "features", "dependent variable"),
        ({"categorical": ["size"]}, "features", "differs in every row"),
        ({"selection": "stepwise", "p_enter": 0.2}, "p_enter", "p_remove"),
        ({"new_data": {"size": [1]}}, "new_data", "year"),
        ({"reference_levels": {"kind": "z"}}, "reference_levels", "a, b, c"),
    ],
)
def test_refusals(frame, options, field, words):
    with pytest.raises(InputError, match=words) as refusal:
        linear(frame, **options)
    assert refusal.value.field == field


def test_path_analysis_splits_each_correlation(cement):
    values = mmdesk.run("path_analysis", cement, target="y", features=CEMENT).values
    matrix = np.corrcoef(list(cement.values()))
    direct = np.linalg.solve(matrix[:4, :4], matrix[:4, 4])

    assert listed(values["direct_effects"]) == pytest.approx(direct)
    assert direct + listed(values["total_indirect_effects"]) == pytest.approx(matrix[:4, 4])
    assert values["indirect_effects"]["x3"]["x1"] == pytest.approx(matrix[0, 2] * direct[0])
    assert values["residual_path"] == pytest.approx(np.sqrt(1 - direct @ matrix[:4, 4]))
