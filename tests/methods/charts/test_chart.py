import numpy as np
import pytest
from PySide6.QtCore import Qt
from scipy import stats

import mmdesk
from mmdesk.gui.form.editor import Context
from mmdesk.gui.form.options_form import OptionsForm
from mmdesk.methods.charts.options import Options
from mmdesk.project.model import Project
from mmdesk.report import Style
from mmdesk.tables import Table
from tests.support.catalog import warning_codes
from tests.support.charts import layout_faults

SALES = {
    "shop": ["north", "south", "north", "south", "north"],
    "day": [3, 1, 1, 2, 3],
    "sold": [4, 10, 2, 20, 9],
    "lost": [1, None, 3, 5, 2],
}


def draw(type, table=SALES, **options):
    return mmdesk.run("chart", table, type=type, **options)


def series(type, table=SALES, **options):
    return draw(type, table, **options).values["series"]


def test_a_line_is_sorted_and_its_axis_says_how_repeats_were_combined():
    report = draw("line", x="day", columns=["sold"], aggregate="sum")

    assert report.values["series"] == {"sold": {"x": [1, 2, 3], "y": [12, 20, 13]}}
    assert str(report.charts[0].panels[0].y.label) == "sold (Sum)"


def test_an_empty_cell_is_a_gap_in_a_line_even_when_summed():
    report = draw("line", columns=["lost"], aggregate="sum")

    assert report.values["series"]["lost"]["y"] == [1, None, 3, 5, 2]
    assert not report.warnings


def test_dates_are_sorted_and_text_keeps_its_order():
    table = {"date": ["2024-03-01", "2024-01-01"], "word": ["z", "a"], "y": [1, 2]}

    assert series("line", table, x="date", columns=["y"])["y"] == {"x": ["2024-01-01", "2024-03-01"], "y": [2, 1]}
    assert series("line", table, x="word", columns=["y"])["y"] == {"x": ["z", "a"], "y": [1, 2]}


def test_groups_and_panels_split_the_rows():
    report = draw("line", x="day", columns=["sold"], secondary=["lost"], panel="shop")

    assert [panel.title for panel in report.charts[0].panels] == ["north", "south"]
    assert report.values["series"]["north · sold"] == {"x": [1, 3], "y": [2, 6.5]}
    assert [mark.secondary for mark in report.charts[0].panels[0].marks] == [False, True]
    assert series("bar", x="day", columns=["sold"], group="shop")["south"]["y"] == [10, 20, None]


def test_the_trend_agrees_with_scipy():
    fit = stats.linregress(SALES["day"], SALES["sold"])
    report = draw("scatter", x="day", columns=["sold"], trend=True)
    line = report.charts[0].panels[0].marks[1]

    assert line.y == pytest.approx(fit.intercept + fit.slope * np.array([1, 3]))
    assert report.blocks[2].columns[2].values == pytest.approx([fit.rvalue**2])


def test_error_bars_agree_with_scipy():
    bars = draw("bar", x="shop", columns=["sold"], error="ci").charts[0].panels[0].marks[0]
    interval = stats.ttest_1samp([4, 2, 9], 0).confidence_interval()

    assert (bars.values[0], bars.errors[0]) == pytest.approx((5, interval.high - 5))


def test_percent_stacks_and_the_largest_bars():
    shares = series("bar", x="shop", columns=["sold", "lost"], aggregate="sum", stack="percent", top=1)

    assert shares["sold"] == {"x": ["south"], "y": [pytest.approx(30 / 35)]}


def test_bars_count_rows_when_no_column_is_ticked():
    assert series("bar", x="shop") == {"Count": {"x": ["north", "south"], "y": [3, 2]}}


def test_the_density_curve_agrees_with_scipy():
    values = np.random.default_rng(0).gamma(3, size=300)
    bins, curve = draw("histogram", {"v": values}, columns=["v"], density=True).charts[0].panels[0].marks

    assert curve.y == pytest.approx(stats.gaussian_kde(values)(curve.x), abs=1e-3)
    assert bins.heights @ np.diff(bins.edges) == pytest.approx(1)


def test_an_empty_cell_costs_only_its_own_box():
    report = draw("box", {"a": [1, 2, 3, 4, 100], "b": [1, 2, None, None, None]}, columns=["a", "b"])

    assert report.values["series"]["a"]["y"] == [1, 2, 3, 4, 4]
    assert report.values["series"]["a"]["points"] == [100]
    assert warning_codes(report) == {"rows_dropped"}


def test_small_slices_merge():
    slices = series("pie", {"name": list("abcdefghij"), "v": list(range(1, 11))}, x="name", columns=["v"])["v"]

    assert slices == {"x": [*"jihgfedc", "other"], "y": [10, 9, 8, 7, 6, 5, 4, 3, 3]}


def test_a_radar_is_rescaled_over_all_rows():
    table = {"name": list("pqr"), "a": [0, 1, 4], "b": [10, 20, 30], "c": [7, 7, 7]}

    assert series("radar", table, label="name", columns=list("abc"), rows=["q"])["q"]["y"] == [0.25, 0.5, 0.5]


def test_pies_in_panels_have_the_same_slices():
    report = draw("pie", x="day", columns=["sold"], panel="shop")

    assert report.values["series"] == {
        "north": {"x": ["2", "3", "1"], "y": [0, 13, 2]},
        "south": {"x": ["2", "3", "1"], "y": [20, 0, 10]},
    }
    assert "south · 2” has the largest share: 20 of 30" in str(report.blocks[0].text)
    assert layout_faults(report.charts[0], Style()) == []


@pytest.mark.parametrize("ticked", ["q", "q #2", "q #4"])
def test_a_radar_follows_a_name_through_its_panels_on_one_scale(ticked):
    table = {"name": list("pqpq"), "year": [1, 1, 2, 2], "a": [0, 1, 2, 4], "b": [0, 5, 0, 10], "c": [8, 4, 0, 2]}

    drawn = series("radar", table, label="name", columns=list("abc"), rows=[ticked], panel="year")

    assert {name: each["y"] for name, each in drawn.items()} == {"1 · q": [0.25, 0.5, 0.5], "2 · q": [1, 1, 0.25]}


def test_dense_scattered_points_on_a_plane_give_that_plane():
    x, y = np.random.default_rng(0).uniform(0, 1, (2, 60_000))
    (chart,) = draw("contour", {"x": x, "y": y, "z": 2 * x - y}, x="x", y="y", columns=["z"]).charts
    mark = chart.panels[0].marks[0]

    assert mark.z[1:-1, 1:-1] == pytest.approx((2 * mark.x - mark.y[:, None])[1:-1, 1:-1])
    assert "averaged" in str(chart.note)


def test_a_shuffled_full_grid_is_drawn_as_it_is():
    table = {"x": [1, 0, 0, 1], "y": [5, 6, 5, 6], "z": [2, 3, 1, 4]}
    mark = draw("contour", table, x="x", y="y", columns=["z"]).charts[0].panels[0].marks[0]

    assert mark.z.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("type", "options", "words"),
    [
        ("line", {"columns": ["name"]}, "name"),
        ("pie", {"x": "name", "columns": ["v"]}, "row 1"),
        ("bar", {"x": "name", "columns": ["v"], "stack": "percent"}, "negative"),
        ("box", {"columns": ["v"], "group": "name"}, "“name” has 40"),
        ("contour", {"x": "v", "y": "v", "columns": ["v"]}, "one line"),
        ("bar", {"x": "name", "columns": ["v"], "error": "std"}, "several rows"),
    ],
)
def test_refusals(type, options, words):
    with pytest.raises(mmdesk.InputError, match=words):
        draw(type, {"name": [f"n{i}" for i in range(40)], "v": list(range(-1, 39))}, **options)


def test_400_long_chinese_names_lie_down_and_stay_legible():
    table = {"供应商": [f"内蒙古自治区第{i}号原材料供应有限公司" for i in range(400)], "v": np.arange(400.0)}
    chart = draw("bar", table, x="供应商", columns=["v"]).charts[0]

    assert chart.panels[0].horizontal
    assert layout_faults(chart, Style("zh")) == []


def test_each_type_starts_with_its_own_roles():
    table = Table.of({"ID": ["a", "b"], "Year": [2020, 2021], "u": [1.5, 2], "v": [3.5, 1], "w": [0.5, 9]})

    assert Options.suggested(table) == {"type": "line", "x": "Year", "columns": ["u", "v", "w"]}
    assert Options.suggested(table, {"type": "surface"}) == {"type": "surface", "x": "u", "y": "v", "columns": ["w"]}


def test_radar_rows_are_ticked_from_the_label_column(qtbot):
    form = OptionsForm(Options, Context(Table.of({"name": ["p", "q"]}), Project()), {"type": "radar"})
    qtbot.addWidget(form)
    form.show()
    form.editor("label").set_value("name")
    ticks = form.editor("rows").list

    qtbot.mouseClick(ticks.viewport(), Qt.MouseButton.LeftButton, pos=ticks.visualItemRect(ticks.item(1)).center())

    assert form.options() == {"type": "radar", "label": "name", "rows": ["q"]}
    assert form.rows["bins"].frame.isHidden()


def test_the_printed_trend_over_years_gives_the_values_of_numpy_polyfit():
    years, prices = np.array([2021, 2022, 2023, 2024]), np.array([3.14159, 4.27183, 5.41421, 6.61803])
    report = draw("scatter", {"year": years, "price": prices}, x="year", columns=["price"], trend=True)

    (equation,) = report.blocks[-1].columns[1].values
    slope, intercept = equation.removeprefix("y = ").replace("− ", "-").split("x ")

    expected = np.polyval(np.polyfit(years, prices, 1), years)
    assert float(slope) * years + float(intercept) == pytest.approx(expected, abs=1e-3)


def test_titles_and_readings_name_what_is_drawn():
    assert str(draw("scatter", x="day", columns=["sold"]).title) == "Scatter plot of sold against day"
    assert str(draw("bar", x="day", columns=["sold"], stack="values").title) == "Stacked bar chart of sold"
    assert str(draw("box", columns=["sold"], group="shop").blocks[0].text).startswith("“sold” is compared by “shop”.")
