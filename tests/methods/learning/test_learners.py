import pickle
import pickletools

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, make_friedman1
from sklearn.ensemble import AdaBoostRegressor, RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeRegressor

import mmdesk
from mmdesk.core.learning import cart
from mmdesk.core.learning.words import split_words
from tests.support.catalog import warning_codes
from tests.support.report_tables import table_columns

IRIS_X, IRIS_Y = load_iris(return_X_y=True)
HILL_X, HILL_Y = make_friedman1(80, 5, noise=1, random_state=0)
# Quinlan (1986), table 1.
WEATHER = {
    "outlook": list("ssorrrossrsoor"),
    "temperature": list("hhhmcccmcmmmhm"),
    "humidity": list("hhhhnnnhnnnhnh"),
    "windy": list("ftfffttfffttft"),
    "y": list("NNPPPNPNPPPPPN"),
}


def learn(method, table, **options):
    features = [name for name in table if name != "y"]
    return mmdesk.run(method, table, **{"target": "y", "features": features, "validation": "holdout"} | options)


def columns(x, y):
    return {f"x{index}": column for index, column in enumerate(x.T)} | {"y": y}


def z(x):
    return (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)


@pytest.mark.parametrize(("distance", "metric"), [("euclidean", "euclidean"), ("manhattan", "cityblock")])
def test_every_row_tied_with_the_kth_neighbor_votes(distance, metric):
    rng = np.random.default_rng(0)
    x, y = rng.integers(7, size=(400, 2)), rng.normal(size=400)

    values = learn("knn", columns(x, y), k=7, distance=distance, standardize=False).values

    distances = cdist(x, x, metric)
    votes = distances <= np.sort(distances)[:, [6]]
    assert values["predictions"] == pytest.approx(votes @ y / votes.sum(axis=1))


def test_a_tied_vote_goes_to_the_class_with_the_nearest_member():
    assert learn("knn", {"x": [0, 10], "y": ["a", "b"]}, k=2, new_data={"x": [6, 5]}).values["new_predictions"] == [
        "b",
        "a",
    ]


def test_the_neighbors_of_every_new_row_are_listed_nearest_first():
    table = {"x": [0, 10, 25], "y": list("abc")}

    report = learn("knn", table, k=2, standardize=False, new_data={"x": [20, 1] * 20})

    columns = table_columns(report, "new_neighbors")
    assert (columns["y"], columns["Distance"]) == (list("cbab") * 20, [5, 10, 1, 9] * 20)


def test_knn_without_a_target_points_to_kmeans():
    with pytest.raises(mmdesk.InputError, match="kmeans"):
        learn("knn", {"x": [1, 2, 3]}, target=None)


def test_id3_takes_numbers_as_levels_in_the_noise_test_and_in_new_rows():
    table = {"x": [1, 2, 3] * 4, "y": list("abb") * 4}

    report = learn("decision_tree", table, algorithm="id3", noise_levels=[0.1], new_data={"x": [1, 1.5]})

    assert report.values["new_predictions"] == ["a", "b"]
    assert (report.values["noise_test"][0]["changed"], "unseen_level" in warning_codes(report)) == (0, True)


def test_quinlan_1986_weather_gains_and_tree():
    values = learn("decision_tree", WEATHER, algorithm="id3").values

    assert [score["gain"] for score in values["root_scores"].values()] == pytest.approx(
        [0.246, 0.029, 0.151, 0.048], abs=1e-3
    )
    assert values["root_scores"]["outlook"]["gain_ratio"] == pytest.approx(0.156, abs=1e-3)
    assert {level: node["feature"] for level, node in values["tree"]["children"].items()} == {
        "s": "humidity",
        "o": None,
        "r": "windy",
    }


def test_c45_sends_an_empty_cell_down_every_branch():
    table = {"x": [1, 2, 3, 4, 5, 6, 11, 12, 13, None], "y": list("aaaaaabbbb")}

    values = learn("decision_tree", table, algorithm="c45").values

    assert values["tree"]["threshold"] == 6
    assert [child["n"] for child in values["tree"]["children"].values()] == pytest.approx([6 + 2 / 3, 3 + 1 / 3])
    assert values["probabilities"]["a"][-1] == pytest.approx(2 / 3 * 0.9)


def test_cart_and_its_pruning_agree_with_scikit_learn():
    full = DecisionTreeRegressor(min_samples_leaf=5).fit(HILL_X, HILL_Y)
    strengths = np.array([0.1, 0.4, 1, 3, 50])

    values = learn("decision_tree", columns(HILL_X, HILL_Y), min_leaf=5, prune=False).values
    leaves = cart._prune(full.tree_, strengths).leaves

    assert values["predictions"] == pytest.approx(full.predict(HILL_X))
    assert leaves.tolist() == [full.set_params(ccp_alpha=each).fit(HILL_X, HILL_Y).get_n_leaves() for each in strengths]


def test_pruning_keeps_the_one_real_split_of_features_too_fine_for_float32():
    rng = np.random.default_rng(0)
    step = np.arange(200)
    table = {"t": 1.7e9 + step, "noise": rng.normal(size=200), "y": 10 * (step > 99) + rng.normal(size=200)}

    values = learn("decision_tree", table).values

    assert [rule["condition"] for rule in values["rules"]] == ["t ≤ 1700000099.5", "t > 1700000099.5"]


def test_rules_merge_the_bounds_on_one_feature():
    values = learn("decision_tree", {"x": list(range(9)), "y": list("aaabbbccc")}).values

    assert [rule["condition"] for rule in values["rules"]] == ["x ≤ 2.5", "2.5 < x ≤ 5.5", "x > 5.5"]


def test_a_rule_rounds_its_threshold_only_as_far_as_no_row_changes_side():
    def first_rule(x):
        return learn("decision_tree", {"x": x, "y": list("aabb")}).values["rules"][0]["condition"]

    assert first_rule([0, 1 / 3, 1, 2]) == "x ≤ 0.66667"
    assert first_rule([0, 1.0000011, 1.0000014, 2]) == "x ≤ 1.0000012"


def test_the_model_tree_takes_the_cut_that_an_exhaustive_search_finds():
    rng = np.random.default_rng(2)
    x = np.c_[rng.normal(size=(90, 2)), rng.integers(2, size=90)]
    y = 4 * np.abs(x[:, 1] - 0.3) + x[:, 0] + 2 * x[:, 2] + rng.normal(scale=0.3, size=90)
    design = np.c_[np.ones(90), x]

    def fit(rows):
        return np.linalg.lstsq(design[rows], y[rows])

    cuts = np.convolve(np.sort(x[:, 1]), [0.5, 0.5], "valid")[11:-11]
    best = min(cuts, key=lambda cut: fit(x[:, 1] <= cut)[1][0] + fit(x[:, 1] > cut)[1][0])
    tree = learn("model_tree", columns(x, y), categorical=["x2"], max_depth=1).values["tree"]

    low = tree["children"]["<="]
    assert (tree["feature"], tree["threshold"]) == ("x1", pytest.approx(best))
    assert list(low["coefficients"]) == ["x0", "x1", "x2=1"]
    assert [low["intercept"], *low["coefficients"].values()] == pytest.approx(fit(x[:, 1] <= best)[0])


@pytest.mark.parametrize("seed", range(4))
def test_the_bounded_scan_of_the_model_tree_misses_no_cut(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=400)
    y = np.abs(x - 0.4) + rng.normal(scale=0.6, size=400)
    ascending, by_x = np.sort(x), y[np.argsort(x)]

    def error(rows):
        return np.polyfit(ascending[rows], by_x[rows], 1, full=True)[1][0]

    size = min(range(10, 391), key=lambda size: error(slice(size)) + error(slice(size, None)))
    tree = learn("model_tree", {"x": x, "y": y}, max_depth=1).values["tree"]

    assert tree["children"]["<="]["n"] == size


def test_naive_bayes_on_text_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    texts, y = [" ".join(rng.choice(["aa", "bb", "cc", "dd", "ee"], 6)) for _ in range(30)], rng.integers(2, size=30)
    counts = CountVectorizer().fit_transform(texts)

    values = learn("naive_bayes", {"text": texts, "y": y}, features=[], text="text", smoothing=0.5).values

    assert values["probabilities"]["1"] == pytest.approx(
        MultinomialNB(alpha=0.5).fit(counts, y).predict_proba(counts)[:, 1]
    )


def test_mitchell_1997_play_tennis_posterior():
    table = {name: [*cells, asked] for (name, cells), asked in zip(WEATHER.items(), [*"scht", None], strict=True)}

    assert learn("naive_bayes", table, smoothing=0).values["probabilities"]["N"][-1] == pytest.approx(0.795, abs=1e-3)


def test_words_are_normalized_and_chinese_is_segmented():
    assert split_words("我不喜欢ＷｉＦｉ6, a_b!") == ["我", "不", "喜欢", "wifi6", "a", "b"]


def test_the_svm_agrees_with_scikit_learn_on_three_classes():
    machine = SVC(gamma=1 / 4).fit(z(IRIS_X), IRIS_Y)

    values = learn("svm", columns(IRIS_X, IRIS_Y)).values

    assert values["predictions"] == machine.predict(z(IRIS_X)).tolist()
    assert values["training_metrics"]["auc"] == pytest.approx(
        roc_auc_score(np.eye(3)[IRIS_Y], machine.decision_function(z(IRIS_X)))
    )
    assert values["probabilities"] is None


@pytest.mark.parametrize(("kernel", "theirs"), [("rbf", "rbf"), ("linear", "linear"), ("polynomial", "poly")])
def test_each_kernel_agrees_with_scikit_learn_on_amounts_and_on_two_or_four_classes(kernel, theirs):
    shared, x = {"kernel": theirs, "gamma": 1 / 5, "coef0": 1}, z(HILL_X)

    amounts = learn("svm", columns(HILL_X, HILL_Y), kernel=kernel).values["predictions"]

    expected = SVR(**shared).fit(x, z(HILL_Y)).predict(x) * HILL_Y.std(ddof=1) + HILL_Y.mean()
    assert amounts == pytest.approx(expected, abs=0.02)
    for y in (np.digitize(HILL_Y, [14]), np.digitize(HILL_Y, [10, 14, 18])):
        classes = learn("svm", columns(HILL_X, y), kernel=kernel).values["predictions"]
        assert classes == SVC(**shared).fit(x, y).predict(x).tolist()


def test_the_hyperplane_is_in_original_units():
    values = learn("svm", {"x": [0, 10, 30, 70], "y": list("aabb")}, kernel="linear", c=1e4).values

    assert (values["coefficients"]["x"], values["intercept"]) == pytest.approx((0.1, -2), abs=1e-3)


def test_li_hang_example_8_1_adaboost():
    values = learn("adaboost", {"x": list(range(10)), "y": [1, 1, 1, -1, -1, -1, 1, 1, 1, -1]}, rounds=3).values

    assert values["round_weights"] == pytest.approx([0.4236, 0.6496, 0.7514], abs=1e-3)


def test_adaboost_names_the_commonest_class_when_no_stump_beats_chance():
    values = learn("adaboost", {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]}).values

    assert (values["rounds_run"], values["predictions"]) == (0, [0, 0, 0, 0])


def test_adaboost_r2_agrees_with_scikit_learn():
    booster = AdaBoostRegressor(n_estimators=10, random_state=0).fit(z(HILL_X), z(HILL_Y))

    values = learn("adaboost", columns(HILL_X, HILL_Y), rounds=10).values

    assert values["predictions"] == pytest.approx(booster.predict(z(HILL_X)) * HILL_Y.std(ddof=1) + HILL_Y.mean())


@pytest.mark.parametrize("weighting", [None, "balanced"])
def test_the_forest_and_its_bags_agree_with_scikit_learn(weighting):
    x, y = IRIS_X[:120], IRIS_Y[:120]
    forest = RandomForestClassifier(40, oob_score=True, class_weight=weighting, random_state=0).fit(z(x), y)

    values = learn("random_forest", columns(x, y), trees=40, balance_classes=bool(weighting)).values

    assert values["probabilities"]["2"] == pytest.approx(forest.predict_proba(z(x))[:, 2])
    assert values["oob"]["accuracy"] == pytest.approx(forest.oob_score_)


def test_a_forest_too_large_for_the_memory_is_refused_before_it_grows():
    rows = np.arange(20_000.0)

    with pytest.raises(mmdesk.InputError, match=r"9\.2 GB"):  # 5,000 trees of 25,280 nodes of 72 bytes.
        learn("random_forest", {"x": rows, "y": rows}, trees=5_000)


def test_one_round_of_xgboost_by_hand():
    # From the mean 4, each leaf moves by 6 / (2 rows + λ); the empty cell joins the side that it fits.
    table = {"x": [1, 2, 8, None], "y": [0.5, 1.5, 6.5, 7.5]}

    values = learn("xgboost", table, rounds=1, max_depth=1, learning_rate=1).values

    assert values["predictions"] == pytest.approx([2, 2, 6, 6], abs=1e-5)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_network_agrees_with_scikit_learn_and_says_when_it_was_cut_short():
    network = MLPRegressor(
        hidden_layer_sizes=[4, 3], activation="tanh", alpha=0.1, learning_rate_init=0.02, max_iter=9, random_state=0
    )

    report = learn("neural_network", columns(HILL_X, HILL_Y), hidden_layers="4, 3", l2_penalty=0.1, epochs=9)

    assert report.values["loss_curve"] == pytest.approx(network.fit(z(HILL_X), z(HILL_Y)).loss_curve_)
    assert "not_converged" in warning_codes(report)


def test_a_runaway_network_blames_the_learning_rate():
    with pytest.raises(mmdesk.InputError, match="learning_rate"):
        learn("neural_network", columns(HILL_X, HILL_Y), solver="sgd", activation="relu", learning_rate=50)


def test_a_threshold_is_the_midpoint_as_a_person_would_write_it():
    data = {"x": [3.0, 3.05, 3.11, 3.13, 3.2, 3.3] * 3, "y": list("aaabbb") * 3}

    assert mmdesk.run("decision_tree", data, target="y", features=["x"]).values["tree"]["threshold"] == 3.12


def test_a_tree_of_many_leaves_is_reported_in_few_objects():
    # With random classes, nearly every row needs a leaf of its own.
    digits = np.indices((4,) * 5).reshape(5, -1)
    data = {f"x{place}": column.tolist() for place, column in enumerate(digits)}
    data["y"] = [f"class {number}" for number in np.random.default_rng(0).integers(20, size=4**5)]
    report = mmdesk.run("decision_tree", data, target="y", features=list(data)[:5], algorithm="id3")
    pickled = pickle.dumps(report)
    values = pickle.loads(pickled).values

    assert len(values["rules"]) == values["leaves"] > 1_000
    assert sum(1 for _ in pickletools.genops(pickled)) < 10 * values["leaves"]
    node, rule = values["tree"], values["rules"][0]
    for clause in rule["condition"].split(" AND "):
        feature, level = clause.split(" = ")
        assert node["feature"] == feature
        node = node["children"][level]
    assert (node["prediction"], node["n"]) == (rule["prediction"], rule["n"]) == (data["y"][0], 1)
    assert table_columns(report, "rules")["IF"][0] == rule["condition"].replace(" AND ", " & ")
