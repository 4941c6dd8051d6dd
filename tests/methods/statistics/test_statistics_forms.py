import pytest
from PySide6.QtCore import QPoint, Qt

from mmdesk.gui.form.editor import Context
from mmdesk.gui.form.options_form import OptionsForm
from mmdesk.methods.catalog import find_method
from mmdesk.project.model import Project
from mmdesk.tables import Table

TABLE = Table.of({"sex": [1, 2, 2, 1, 2, 1], "height": [170, 158, 163, 181, 160, 175]})


@pytest.fixture
def open_form(qtbot):
    def open_form(method_id):
        model = find_method(method_id).options
        form = OptionsForm(model, Context(TABLE, Project()), model.suggested(TABLE))
        qtbot.addWidget(form)
        form.show()
        return form

    return open_form


def test_the_t_test_form_asks_only_for_the_columns_that_its_design_needs(qtbot, open_form):
    form = open_form("t_test")

    def shown_after_next(name):
        qtbot.keyClick(form.editor(name).chooser, Qt.Key.Key_Down)
        return [field for field in ("column", "group", "columns", "test_value") if form.rows[field].frame.isVisible()]

    assert (form.options()["column"], form.options()["group"]) == ("height", "sex")
    assert shown_after_next("layout") == ["columns"]
    assert "column" not in form.options()
    assert shown_after_next("design") == ["columns"]
    assert shown_after_next("design") == ["column", "test_value"]


def test_distributions_are_unticked_by_click_and_by_key(qtbot, open_form):
    form = open_form("distribution_fit")
    boxes = form.editor("distributions").boxes
    assert "distributions" not in form.options()

    qtbot.mouseClick(boxes["uniform"], Qt.MouseButton.LeftButton, pos=QPoint(6, boxes["uniform"].height() // 2))
    qtbot.keyClick(boxes["gamma"], Qt.Key.Key_Space)

    assert form.options()["distributions"] == ["normal", "lognormal", "triangular", "exponential", "weibull"]
