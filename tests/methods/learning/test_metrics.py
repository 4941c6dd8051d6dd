import numpy as np
import pytest
from sklearn import metrics

from mmdesk.core import learning as core


def test_class_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    actual, predicted = rng.integers(3, size=80), rng.integers(2, size=80)
    scores = rng.integers(1, 5, size=(80, 3))

    ours = core.class_metrics(core.Confusion.of(actual, predicted, 3), core.curves_by_class(actual, scores))

    expected = metrics.precision_recall_fscore_support(actual, predicted, average="macro", zero_division=0)
    assert (ours.precision, ours.recall, ours.f1) == pytest.approx(expected[:3])
    assert ours.kappa == pytest.approx(metrics.cohen_kappa_score(actual, predicted))
    assert ours.auc == pytest.approx(metrics.roc_auc_score(np.eye(3)[actual], scores))


def test_the_curve_has_a_point_for_every_observed_score():
    rng = np.random.default_rng(1)
    is_positive, scores = rng.random(50) < 0.4, rng.integers(8, size=50)

    curve = core.roc_curve(is_positive, scores)

    expected = metrics.roc_curve(is_positive, scores, drop_intermediate=False)
    np.testing.assert_allclose([curve.false_positive_rate, curve.sensitivity, curve.thresholds], expected)


def test_r_squared_is_undefined_for_constant_actual_values():
    assert core.number_metrics(np.full(3, 0.1), np.array([0.1, 0.2, 0.3])).r_squared is None
