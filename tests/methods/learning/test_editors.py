import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QCheckBox

from mmdesk.gui.form.editor import Context
from mmdesk.gui.form.options_form import OptionsForm
from mmdesk.methods.catalog import find_method
from mmdesk.project.model import Project


@pytest.fixture
def form(qtbot):
    method = find_method("compare_models")
    form = OptionsForm(method.options, Context(method.examples[0].sample.table("en"), Project()), {})
    qtbot.addWidget(form)
    form.fold.setChecked(True)
    form.show()
    return form


def tick(qtbot, form, text):
    box = next(box for box in form.findChildren(QCheckBox) if box.text() == text)
    qtbot.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(6, box.height() // 2))


def test_one_tick_fills_in_the_noise_levels_which_can_then_be_edited(qtbot, form):
    assert not form.editor("noise_runs").isVisible()

    tick(qtbot, form, "Noise test")
    assert form.options()["noise_levels"] == [0.01, 0.05, 0.1]
    assert form.editor("noise_runs").isVisible()

    qtbot.keyClicks(form.editor("noise_levels").line, ", 20%")
    assert form.options()["noise_levels"] == [0.01, 0.05, 0.1, 0.2]

    tick(qtbot, form, "Noise test")
    assert "noise_levels" not in form.options()


def test_models_are_ticked_by_name(qtbot, form):
    tick(qtbot, form, "Random forest")
    tick(qtbot, form, "Decision tree")

    assert form.options()["models"] == ["decision_tree", "random_forest"]


@pytest.mark.parametrize(
    ("method_id", "number", "expected"),
    [
        (
            "knn",
            0,
            {
                "target": "Tea type",
                "features": ["Polyphenols", "Amino acids", "Caffeine", "Moisture"],
                "label": "Batch",
            },
        ),
        ("naive_bayes", 1, {"target": "Sentiment", "text": "Review"}),
        ("roc_curve", 0, {"target": "Diseased", "columns": ["Marker A", "Marker B"]}),
    ],
)
def test_sensible_columns_are_preselected(method_id, number, expected):
    method = find_method(method_id)

    assert method.options.suggested(method.examples[number].sample.table("en")) == expected


def test_the_folds_and_the_share_to_test_show_only_when_they_are_used(form):
    def shown():
        return [name for name in ("folds", "test_share") if form.editor(name).isVisible()]

    assert shown() == ["folds"]

    form.editor("time").set_value("Moisture")
    assert shown() == ["test_share"]
