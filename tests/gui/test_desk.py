"""From a workbook to a ranked result and a saved chart, by clicks and keys."""

import gc
import os
import signal
import weakref

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from mmdesk.gui.apology import apologize
from mmdesk.gui.preferences import Preferences, home
from mmdesk.gui.results.chart_view import ChartView
from mmdesk.gui.results.table_view import ThreeLineTable
from mmdesk.i18n import msg
from mmdesk.methods.catalog import find_method
from mmdesk.project.model import SourceTable
from mmdesk.report import Cells, Style, TableBlock
from mmdesk.tables import Table
from tests.support.driver import LEFT, PATIENCE_MS, SHIFT


def add_table(app, columns):
    app.session.add_table(msg("New table"), SourceTable("data", Table.of(columns)))


def start_long_run(app):
    add_table(app, dict(zip("abcd", np.random.default_rng(0).normal(size=(4, 200_000)), strict=True)))
    app.choose_method("kmeans")
    app.form.editor("algorithm").set_value("random")
    app.qtbot.mouseClick(app.desk.form.run_button, LEFT)


def test_from_a_workbook_to_a_ranking_and_a_saved_chart(app, tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["编号", "组", "风险", "海拔", "备用"],
        [1, "甲", 1, 3000, 5],
        [2, None, 2, 3750, 1],
        [3, "乙", 5, 4500, 3],
    ]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "附件 1.xlsx")

    app.drop(tmp_path / "附件 1.xlsx")
    app.choose_method("优劣解")
    assert app.form.options()["columns"] == ["风险", "海拔", "备用"]
    app.click_cell(3, 0, view=app.form.editor("columns").list)
    app.click_cell(0, 1, view=app.form.editor("cost_columns").grid)
    app.pick("Smaller is better")
    app.run()

    # Opricovic and Tzeng (2004), the mountain climber.
    assert app.values["scores"] == pytest.approx([0.5, 0.617, 0.5], abs=5e-4)
    assert "2 ranks first" in app.visible_text(app.desk.results)
    app.qtbot.keyClicks(app.form.editor("weighting").chooser, "En")
    app.run()
    assert (len(app.session.project.steps), app.step.options["weighting"]) == (1, "entropy")
    for name, signature in (("图.svg", b"<?xml"), ("图.pdf", b"%PDF")):
        app.save_as(tmp_path / name)
        app.click("Save the chart or its data")
        app.settle()
        assert (tmp_path / name).read_bytes().startswith(signature)


def test_charts_are_drawn_when_they_come_into_view_and_pass_the_wheel_on(app):
    app.run_example("topsis")
    page = app.desk.results.main.page_view
    app.qtbot.waitUntil(lambda: len(page.findChildren(ChartView)) == 3)
    app.qtbot.wait(50)
    last = page.findChildren(ChartView)[-1]
    assert last.canvas is None

    page.ensureWidgetVisible(last)
    app.qtbot.waitUntil(lambda: last.canvas is not None, timeout=PATIENCE_MS)

    scrolled = page.verticalScrollBar().value()
    point = last.canvas.mapTo(app.frame, last.canvas.rect().center())
    QTest.wheelEvent(app.frame.windowHandle(), QPointF(point), QPoint(0, 120))
    app.qtbot.waitUntil(lambda: page.verticalScrollBar().value() < scrolled)


def test_a_long_run_is_stopped_and_the_next_one_works(app):
    start_long_run(app)
    with app.qtbot.waitSignal(app.session.runs.progressed, timeout=PATIENCE_MS):
        app.sheet.scrollToBottom()

    app.click("Stop")
    app.settle()

    assert (app.session.project.items, app.workbench.status.notice.text()) == ((), "Stopped.")
    app.run_example("gm11")
    assert app.values["n"] == 11


def test_a_killed_engine_costs_that_one_run(app):
    start_long_run(app)
    app.qtbot.waitUntil(lambda: app.session.runs.engine.pid is not None)

    os.kill(app.session.runs.engine.pid, signal.SIGTERM)
    app.settle()

    assert "ended unexpectedly" in app.visible_text(app.desk.form)
    app.run_example("gm11")
    assert app.values["n"] == 11


def test_an_error_shows_beside_its_field(app):
    add_table(app, {"a": [1, 2, 4], "b": [3, 1, 2]})
    app.choose_method("topsis")
    app.qtbot.keyClicks(app.form.editor("perturbation").line, "x")

    app.run()

    assert app.form.rows["perturbation"].error.isVisible()
    assert app.form.rows["perturbation"].error.text() == "“0.2x” is not a number."


def test_a_range_of_columns_takes_two_clicks_or_one_line(app):
    add_table(app, {"name": ["x", "y"]} | {f"W{week:03}": [week, 0] for week in range(1, 241)})
    app.choose_method("topsis")
    picker = app.form.editor("columns")

    app.click("Clear", picker)
    app.click_cell(1, 0, view=picker.list)
    app.click_cell(199, 0, SHIFT, view=picker.list)
    assert picker.value() == [f"W{week:03}" for week in range(2, 201)]

    picker.search.setFocus()
    app.type("W010..W012\n")
    assert picker.value() == ["W010", "W011", "W012"]


def test_the_window_and_the_report_have_their_own_languages(app):
    app.run_example("gm11")
    app.form.editor("horizon").line.setText("7")

    app.menu("View", "语言", "中文")
    assert (app.desk.form.run_button.text(), app.form.options()["horizon"]) == ("重新运行", 7)
    assert "is forecast at" in app.visible_text(app.desk.results)
    assert "GM(1,1)" in app.desk.project_list.currentItem().text()

    app.menu("报告", "报告语言", "中文")
    assert "的预测值" in app.visible_text(app.desk.results)
    assert Preferences().language == "zh"


def test_names_are_shown_as_typed(app):
    add_table(app, {"<b>a&b</b>": [1, 2, 4]})
    app.choose_method("describe")
    app.run()

    assert "“<b>a&b</b>” averages" in app.visible_text(app.desk.results)


def test_f1_shows_the_methods_help(app):
    app.choose_method("gm11")
    app.press(Qt.Key.Key_F1)

    assert app.desk.help.isVisible()
    assert "Steps ahead" in app.desk.help.toPlainText()


def test_an_unexpected_error_gives_an_apology_with_details_and_a_log(app):
    apologize(app.frame, KeyError("lost key"))

    assert "lost key" in app.frame.findChild(QMessageBox).detailedText()
    assert app.notice().startswith("Sorry")
    assert "lost key" in (home() / "errors.log").read_text("utf-8")


def test_a_replaced_report_is_freed(app):
    app.run_example("gm11")
    app.qtbot.waitUntil(lambda: app.desk.results.main.page_view.is_built)
    replaced = weakref.ref(app.desk.results.main.page_view)

    app.run()

    app.qtbot.waitUntil(lambda: gc.collect() >= 0 and replaced() is None)


@pytest.mark.parametrize("method_id", ["topsis", "filter_rows"])
def test_a_result_leaves_its_form_standing(app, method_id):
    app.desk.form.open_method(method_id, {})
    app.desk.form.load_example(find_method(method_id).examples[0])
    form = app.form

    app.run()

    assert app.form is form and app.desk.form.run_button.text() == "Rerun"


@pytest.mark.parametrize("lines", ["方差\n贡献率", "标准化\n系数", "均值的\n标准误", "RMSE\n（留一法）"])
def test_a_chinese_header_is_broken_between_words(qtbot, lines):
    table = ThreeLineTable(TableBlock("t", "t", [Cells(lines.replace("\n", ""), [1])] * 20), Style("zh"))
    qtbot.addWidget(table)

    assert table.model().headerData(0, Qt.Orientation.Horizontal) == lines


def test_a_very_long_report_is_read_to_its_end_by_scrolling(app, tmp_path):
    rows = "".join(f"shop {shop},{shop + day * day}\n" for shop in range(30) for day in range(5))
    (tmp_path / "sales.csv").write_text(f"shop,sold\n{rows}")
    app.drop(tmp_path / "sales.csv")
    app.choose_method("describe")
    app.form.editor("by").chooser.choose("shop")
    app.run()
    page = app.desk.results.main.page_view
    app.qtbot.waitUntil(lambda: page.is_built)
    assert "Next steps" not in app.visible_text(page)

    def has_reached_the_end():
        app.qtbot.keyClick(page, Qt.Key.Key_PageDown)
        assert "Next steps" in app.visible_text(page)

    app.qtbot.waitUntil(has_reached_the_end, timeout=30_000)
    assert page.findChildren(ThreeLineTable)[-1].accessibleName().startswith("shop 29: ")
