import numpy as np
import pytest
from sklearn.linear_model import Lasso, Ridge, RidgeCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

import mmdesk
from mmdesk import InputError
from tests.support.catalog import warning_codes

FEATURES = ["size", "year", "kind"]


def fit(method, x, y, **options):
    features = {f"x{index}": column.tolist() for index, column in enumerate(x.T)}
    return mmdesk.run(method, features | {"y": y.tolist()}, target="y", features=list(features), **options)


def test_the_automatic_ridge_penalty_is_that_of_ridgecv(frame, terms):
    values = mmdesk.run("ridge_regression", frame, target="y", features=FEATURES).values
    peer = RidgeCV(alphas=len(frame) * np.logspace(-6, 3, 91)).fit(scale(terms), frame["y"])

    assert values["penalty"] == pytest.approx(peer.alpha_ / len(frame))
    assert values["cv_rmse"] == pytest.approx(np.sqrt(-peer.best_score_))
    assert values["predictions"] == pytest.approx(peer.predict(scale(terms)))


@pytest.mark.parametrize(("rows", "columns", "penalty"), [(40, 3, 1e-14), (8, 20, 0.1)])
def test_ridge_agrees_with_the_svd_on_nearly_collinear_and_on_wide_data(rows, columns, penalty):
    generator = np.random.default_rng(0)
    x = generator.normal(size=(rows, 1)) + 1e-6 * generator.normal(size=(rows, columns))
    y = generator.normal(size=rows)
    peer = Ridge(alpha=rows * penalty, solver="svd").fit(scale(x), y)

    values = fit("ridge_regression", x, y, penalty=penalty).values

    assert list(values["standardized_coefficients"].values()) == pytest.approx(peer.coef_ / y.std(), rel=1e-6)


def test_ridge_refuses_no_penalty_on_collinear_terms(terms, frame):
    with pytest.raises(InputError, match="no single answer"):
        fit("ridge_regression", np.c_[terms, terms[:, 0] + terms[:, 1]], frame["y"], penalty=0)


def test_the_lasso_and_its_validation_agree_with_scikit_learn(frame, terms):
    values = mmdesk.run("lasso_regression", frame, target="y", features=FEATURES, penalty=0.1).values
    peer = make_pipeline(StandardScaler(), Lasso(alpha=0.1, tol=1e-12))
    validated = cross_val_predict(peer, terms, frame["y"], cv=PredefinedSplit(np.arange(len(frame)) % 10))

    assert values["predictions"] == pytest.approx(peer.fit(terms, frame["y"]).predict(terms))
    assert [value == 0 for value in values["coefficients"].values()][1:] == list(peer[-1].coef_ == 0)
    assert values["cv_rmse"] == pytest.approx(np.sqrt(np.mean((validated - frame["y"]) ** 2)))


def test_the_lasso_is_optimal_where_ties_derail_least_angle_regression():
    x = np.random.default_rng(1).integers(0, 2, (12, 40)).astype(float)
    x = x[:, x.std(axis=0) > 0]
    y = x[:, :4].sum(axis=1)

    values = fit("lasso_regression", x, y, penalty=0.01).values
    pulls = scale(x).T @ (y - values["predictions"]) / len(y)
    slopes = np.array(list(values["standardized_coefficients"].values()))

    assert np.abs(pulls).max() <= 0.01 + 1e-9
    assert pulls[slopes != 0] == pytest.approx(0.01 * np.sign(slopes[slopes != 0]))


def test_a_large_lasso_penalty_leaves_the_mean(frame, terms):
    report = fit("lasso_regression", terms, frame["y"], penalty=50)

    assert report.values["predictions"] == pytest.approx([frame["y"].mean()] * len(frame))
    assert warning_codes(report) == {"nothing_selected", "no_better_than_baseline"}


@pytest.mark.parametrize("bandwidth", [0.12, 1])
def test_local_regression_is_a_weighted_plane_at_each_row(frame, terms, bandwidth):
    x, y = terms[:, :2] / terms[:, :2].std(axis=0, ddof=1), frame["y"].to_numpy()

    def smoother_row(point, rows):
        distances = np.sum((x[rows] - point) ** 2, axis=1)
        roots = np.exp(-(distances - distances.min()) / (4 * bandwidth**2))
        design = np.c_[np.ones(len(rows)), x[rows] - point] * roots[:, None]
        return np.linalg.pinv(design)[0] * roots if np.linalg.cond(design) <= 1e8 else roots**2 / np.sum(roots**2)

    everyone = np.arange(len(y))
    smoother = np.array([smoother_row(point, everyone) for point in x])
    left_out = [smoother_row(x[row], np.delete(everyone, row)) @ np.delete(y, row) for row in everyone]

    values = fit("local_regression", terms[:, :2], y, bandwidth=bandwidth).values

    assert values["predictions"] == pytest.approx(smoother @ y, abs=1e-6)
    assert values["effective_df"] == pytest.approx(np.trace(smoother))
    assert values["cv_rmse"] == pytest.approx(np.sqrt(np.mean((left_out - y) ** 2)), rel=1e-5)


def test_a_tiny_bandwidth_gives_each_row_its_own_value():
    y = np.array([2, 4, 3, 7, 6])
    report = fit("local_regression", np.arange(5)[:, None], y, bandwidth=1e-200)

    assert report.values["predictions"] == pytest.approx(y)
    assert warning_codes(report) == {"overfit", "sparse_neighborhood"}
