"""Ticks and ranges."""

import numpy as np
from matplotlib import dates

from mmdesk.charts.figure import draw_chart
from mmdesk.report import Axis, Chart, ChartEdits, Panel, Style
from mmdesk.report.marks import Bars, Line
from mmdesk.report.style import AxisEdits


def test_two_months_of_days_are_ticked_on_mondays():
    days = np.arange("2024-03-01", "2024-05-01", dtype="datetime64[D]")
    figure = draw_chart(Chart.of("c", "t", Panel([Line("a", days, np.arange(len(days)))])), Style())

    assert {dates.num2date(tick).strftime("%u") for tick in figure.axes[0].get_xticks()} == {"1"}


def test_a_range_for_the_numeric_panel_leaves_the_names_of_the_other():
    panels = [Panel([Line("a", [0, 9], [0, 9])]), Panel([Bars("b", [1, 2, 3])], Axis(categories=["x", "y", "z"]))]
    figure = draw_chart(Chart("c", "t", panels), Style(), ChartEdits(horizontal=AxisEdits(low=1, high=5)))

    assert figure.axes[0].get_xlim() == (1, 5)
    assert [tick.get_text() for tick in figure.axes[1].get_xticklabels()] == ["x", "y", "z"]
