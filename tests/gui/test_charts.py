"""Charts in the window: the tree of types and the editor; and the tables beside them."""

import pytest
from PySide6.QtCore import Qt

from mmdesk.gui.results.chart_editor import ChartEditor
from mmdesk.gui.results.table_view import ThreeLineTable
from mmdesk.i18n import msg
from mmdesk.project.model import SourceTable
from mmdesk.report import Axis, Cells, Chart, ChartEdits, Panel, Style, TableBlock
from mmdesk.report.marks import Pie
from mmdesk.report.style import SeriesEdits
from mmdesk.tables import Table
from tests.support.driver import PATIENCE_MS


def test_the_types_have_thumbnails_and_follow_the_selected_columns(app):
    table = Table.of({"shop": list("abcd"), "sold": [4, 1, 7, 2], "lost": [3, 9, 2, 5]})
    app.session.add_table(msg("New table"), SourceTable("sales", table))
    (branch,) = app.desk.methods.tree.findItems("Charts", Qt.MatchFlag.MatchExactly)
    branch.setExpanded(True)
    pictures = [branch.child(index).icon(0).pixmap(54, 36).toImage() for index in range(branch.childCount())]

    assert len({bytes(picture.bits()) for picture in pictures if picture.width() == 54}) == 12
    app.click_cell(0, 1)
    app.qtbot.waitUntil(lambda: branch.child(0).text(0) == "Histogram")
    app.click_cell(0, 2, Qt.KeyboardModifier.ShiftModifier)
    app.qtbot.waitUntil(lambda: branch.child(0).text(0) == "Scatter plot")


def test_the_editor_offers_a_pie_its_slices_and_no_axes(app):
    chart = Chart.of("c", "t", Panel([Pie("p", [3, 1])], Axis(categories=["x", "y"])))
    editor = ChartEditor(app.frame, chart, Style(), ChartEdits())
    editor.show()

    app.qtbot.keyClicks(editor.series_names["p/y"], "rest")
    app.qtbot.waitUntil(lambda: bool(editor.preview.edits.series) and editor.preview.is_drawn, timeout=PATIENCE_MS)
    app.click("OK", editor)

    assert editor.axes == {}
    assert editor.edits() == ChartEdits(series={"p/y": SeriesEdits("rest")})
    assert editor.preview.canvas.figure.legends[0].get_texts()[1].get_text() == "rest (25.0%)"


@pytest.mark.parametrize("figures", [5, 12])
def test_a_wide_table_shows_its_last_row_whole(app, figures):
    names = [Cells("监测站点所在的行政区名称", ["内蒙古自治区呼和浩特市第10监测站"] * 12)] * 2
    block = TableBlock("t", "t", [*names, *[Cells("异常值个数", [102.0001] * 12)] * figures])
    view = ThreeLineTable(block, Style("zh"))
    view.setParent(app.frame)
    view.setFixedWidth(720)
    view.show()
    app.qtbot.wait(50)

    assert view.horizontalScrollBar().isVisible() == (figures == 12)
    assert view.rowViewportPosition(11) + view.rowHeight(11) <= view.viewport().height()


def test_a_table_with_narrow_columns_that_just_fits_does_not_scroll(app):
    view = ThreeLineTable(TableBlock.facts("t", "t", [("n", 1)] * 10), Style())
    view.setParent(app.frame)
    view.setFixedWidth(10 * (view.fontMetrics().horizontalAdvance("1n") + 10))
    view.show()
    app.qtbot.wait(50)

    assert not view.horizontalScrollBar().isVisible()
