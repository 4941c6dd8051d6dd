"""The editors of the evaluation and forecasting methods, used by clicks and keys."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from mmdesk.methods.catalog import find_method
from tests.support.driver import CTRL, LEFT


def load_example(app, method_id, number):
    app.choose_method(method_id)
    app.desk.form.load_example(find_method(method_id).examples[number])
    app.settle()


def type_cell(app, grid, row, column, text):
    app.click_cell(row, column, view=grid)
    app.type(text + "\n")
    app.qtbot.wait(10)


def add(app, editor, names, button="Add under it"):
    app.qtbot.keyClicks(editor.names, names)
    app.click(button, editor)


def click_node(app, editor, text):
    (node, *_) = editor.tree.findItems(text, Qt.MatchFlag.MatchRecursive)
    editor.tree.scrollToItem(node)
    editor.tree.setFocus()
    app.qtbot.mouseClick(editor.tree.viewport(), LEFT, pos=editor.tree.visualItemRect(node).center())


def paste(app, grid, text):
    QApplication.clipboard().setText(text)
    app.click_cell(0, 0, view=grid)
    app.press(Qt.Key.Key_V, CTRL)


def test_a_hierarchy_is_built_judged_and_revised(app):
    app.choose_method("ahp")
    editor = app.form.editor("matrices")
    grid = editor.pane.grid
    add(app, editor, "a, b, c")
    for cell in ((1, 2, "2"), (2, 3, "2"), (3, 1, "4")):
        type_cell(app, grid, *cell)

    assert grid.text(1, 3) == "1/4"
    assert "not consistent" in editor.pane.verdict.text()

    app.click("Apply the revision", editor)
    assert (grid.text(1, 2), editor.pane.verdict.text()) == ("1/8", "CR = 0: consistent.")

    add(app, editor, "x, y", "Add as alternatives")
    for criterion, judgment in zip("abc", ("3", "1", "1/3"), strict=True):
        click_node(app, editor, criterion)
        type_cell(app, grid, 1, 2, judgment)
    app.run()
    assert app.values["weights"]["x"] == pytest.approx((0.75 + 8 * 0.5 + 4 * 0.25) / 13)


def test_pasted_judgments_survive_a_second_expert_a_renaming_and_a_removal(app):
    app.choose_method("ahp")
    editor = app.form.editor("matrices")
    paste(app, editor.pane.grid, "\ta\tb\tc\na\t1\t8\t3\nb\t\t1\t2\nc\t\t\t1\n")
    app.click("Add an expert", editor)
    paste(app, editor.pane.grid, "1 2 1\n1/2 1 1\n1 1 1")
    click_node(app, editor, "a")
    app.press(Qt.Key.Key_F2)
    app.type("first\n")
    app.qtbot.wait(20)
    click_node(app, editor, "c")
    app.click("Remove the chosen item", editor)
    app.run()

    assert app.values["weights"] == pytest.approx({"first": 0.8, "b": 0.2})


def test_the_reports_button_applies_the_revision(app):
    load_example(app, "ahp", 1)
    app.run()
    app.click("Apply the revision", app.desk.results)
    app.settle()
    app.run()

    assert app.values["level_cr"][0] < 0.1


def test_linked_weights_with_other_names_are_paired_in_a_grid(app):
    app.choose_method("ahp")
    paste(app, app.form.editor("matrices").pane.grid, "pH\toxygen\n1\t3\n1/3\t1\n")
    app.run()
    load_example(app, "rank_sum_ratio", 0)
    app.form.editor("columns").set_value(["Dissolved oxygen", "pH"])
    editor = app.form.editor("weights")
    app.qtbot.keyClick(editor.source, Qt.Key.Key_End)

    assert list(editor.choosers) == ["Dissolved oxygen"]

    app.qtbot.keyClick(editor.choosers["Dissolved oxygen"], Qt.Key.Key_Down)
    app.run()
    assert app.values["weights"] == pytest.approx({"Dissolved oxygen": 0.25, "pH": 0.75})


def test_a_membership_function_is_plotted_as_it_is_typed(app):
    load_example(app, "fuzzy_evaluation", 2)
    editor = app.form.editor("functions")
    editor.lines[0].selectAll()
    app.qtbot.keyClicks(editor.lines[0], "7, 5")

    assert 0 not in editor.plot.curves
    assert "a < b" in editor.problem.text()

    app.qtbot.keyClicks(editor.lines[0], "0")
    assert editor.plot.curves[0].parameters == (7, 50) == tuple(app.form.options()["functions"][0]["parameters"])


def test_a_typed_group_gets_a_row_and_a_weight(app):
    load_example(app, "fuzzy_evaluation", 1)
    type_cell(app, app.form.editor("hierarchy").grid, 0, 1, "life")
    type_cell(app, app.form.editor("hierarchy").grid, 3, 1, "all")
    type_cell(app, app.form.editor("standards").grid, 0, 1, "12")

    assert app.form.options()["hierarchy"] == {"life": ["Dissolved oxygen"], "all": ["life"]}
    assert app.form.editor("weights").names[3:] == ["life", "all"]
    assert app.form.editor("standards").plot.curves[0].parameters == (7, 12)


def test_buttons_fill_in_cut_points(app):
    load_example(app, "markov_chain", 1)
    runoff = app.cells()["Annual runoff"]
    app.click("Equal widths")
    app.run()

    assert app.values["cuts"][0] == pytest.approx(min(runoff) + (max(runoff) - min(runoff)) / 3, abs=0.01)


def test_a_matrix_pasted_the_wrong_way_round_is_transposed(app):
    app.choose_method("markov_chain")
    paste(app, app.form.editor("transition_matrix").grid, "up\tdown\n0.9\t0.3\n0.1\t0.7\n")
    app.click("Swap rows and columns")
    type_cell(app, app.form.editor("initial").grid, 1, 1, "5")
    app.run()

    assert app.values["distributions"][0] == pytest.approx({"up": 0.3, "down": 0.7})
