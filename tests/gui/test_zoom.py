"""Looking into a chart by dragging a box over it."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage

from mmdesk.gui.results.zoom import ZoomDialog
from mmdesk.report import Axis, Chart, ChartEdits, Panel, Style
from mmdesk.report.marks import Bars, HeatMap, Line
from mmdesk.report.style import AxisEdits
from tests.support.driver import LEFT, PATIENCE_MS


class Zooming:
    def __init__(self, app, *panels, edits=None):
        self.app = app
        self.dialog = ZoomDialog(app.frame, Chart("c", "t", panels), Style(), edits or ChartEdits())
        self.view = self.dialog.view
        self.dialog.show()
        self.wait()

    @property
    def axes(self):
        return self.view.canvas.figure.axes

    def wait(self):
        self.app.qtbot.waitUntil(lambda: self.view.is_drawn, timeout=PATIENCE_MS)

    def drag(self, start, end):
        """Between two points of the first panel's data."""
        canvas = self.view.canvas
        pixels = self.axes[0].transData.transform([start, end]) / canvas.device_pixel_ratio
        first, second = (canvas.mapToParent(QPoint(round(x), round(canvas.height() - y))) for x, y in pixels)
        self.app.qtbot.mousePress(self.view, LEFT, pos=first)
        self.app.qtbot.mouseRelease(self.view, LEFT, pos=second)
        self.wait()


def test_the_chart_is_drawn(app):
    zooming = Zooming(app, Panel([Line("a", [0, 1], [0, 1], color="#ff0000")]))
    picture = zooming.view.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
    column = [picture.pixelColor(picture.width() // 2, row).name() for row in range(picture.height())]

    assert 0 < column.count("#ff0000") < 10
    assert column.count("#ffffff") > 0.8 * len(column)


def test_a_box_brings_back_the_points_that_the_whole_chart_had_no_room_for(app):
    x = np.arange(100_000.0)
    zooming = Zooming(app, Panel([Line("a", x, np.sin(x))]))

    zooming.drag((50_000, -0.9), (51_000, 0.9))

    drawn = np.concatenate([line.get_xdata() for line in zooming.axes[0].lines])
    assert zooming.axes[0].get_xlim() == pytest.approx((50_000, 51_000), abs=150)
    assert set(range(50_200, 50_800)) <= set(drawn)


def test_a_box_names_the_categories_that_the_whole_chart_left_out(app):
    names = [f"n{place}" for place in range(300)]
    zooming = Zooming(app, Panel([Bars("a", np.ones(300))], Axis(categories=names)))

    zooming.drag((100, 0.1), (110, 0.9))

    ticks = {tick.get_position()[0]: tick.get_text() for tick in zooming.axes[0].get_xticklabels()}
    assert ticks.items() >= {place: names[place] for place in range(101, 110)}.items()
    assert len(ticks) <= 11


def test_a_box_on_a_heat_map_takes_whole_cells(app):
    names = Axis(categories=list("abcdef"))
    zooming = Zooming(app, Panel([HeatMap("m", np.eye(6))], names, names))

    zooming.drag((1.2, 2.3), (2.8, 3.7))

    assert (zooming.axes[0].get_xlim(), zooming.axes[0].get_ylim()) == ((0.5, 3.5), (4.5, 1.5))
    assert [tick.get_text() for tick in zooming.axes[0].get_yticklabels()] == ["c", "d", "e"]


def test_only_the_panel_under_the_box_changes_and_show_all_returns_to_the_edited_range(app):
    panel = Panel([Line("a", [0, 10], [0, 10])])
    zooming = Zooming(app, panel, panel, edits=ChartEdits(horizontal=AxisEdits(low=1, high=9)))

    zooming.drag((6, 6), (2, 2))
    assert [axes.get_xlim() for axes in zooming.axes] == [pytest.approx((2, 6), abs=0.05), (1, 9)]

    app.click("Show all", zooming.dialog)
    zooming.wait()
    assert zooming.axes[0].get_xlim() == (1, 9)


def test_a_click_is_no_box(app):
    zooming = Zooming(app, Panel([Line("a", [0, 10], [0, 10])], Axis(low=0, high=10)))

    zooming.drag((5, 5), (5, 5))

    assert zooming.axes[0].get_xlim() == (0, 10)
