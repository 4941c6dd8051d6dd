import io
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

import mmdesk
from mmdesk.charts import labels
from mmdesk.charts.figure import draw_chart
from mmdesk.exports.chart_data import chart_tables
from mmdesk.report import Axis, Chart, ChartEdits, Panel, Style
from mmdesk.report.combining import combined_chart
from mmdesk.report.marks import Bars, Diagram, Edge, HeatMap, Line, Node, Pie, Points, Points3D, Radar
from mmdesk.report.style import AxisEdits, SeriesEdits
from tests.support.catalog import example_report
from tests.support.charts import layout_faults

LONG_NAMES = [f"内蒙古自治区第{number}号绿色蔬菜种植专业合作社" for number in range(400)]


@pytest.mark.parametrize("count", [3, 12, 40, 400])
@pytest.mark.parametrize("horizontal", [False, True])
@pytest.mark.parametrize(("theme", "width"), [("paper", 15), ("gray", 7.5), ("slides", 15)])
def test_long_chinese_names_never_touch_or_leave_the_picture(count, horizontal, theme, width):
    bars = [Bars(key, np.linspace(-1e4, 1e6, count), label=name) for key, name in zip("ab", LONG_NAMES, strict=False)]
    panel = Panel(bars, Axis(LONG_NAMES[0], LONG_NAMES[:count]), Axis(LONG_NAMES[1]), horizontal=horizontal)

    assert layout_faults(Chart.of("c", "t", panel), Style("zh", theme=theme), ChartEdits(width_cm=width)) == []


@pytest.mark.parametrize("method_id", ["topsis", "critic_weight", "gm11", "kmeans"])
def test_examples_fit_half_the_width(method_id):
    charts = [chart for chart in example_report(method_id, "zh").charts if len(chart.panels) == 1]

    assert [fault for chart in charts for fault in layout_faults(chart, Style("zh"), ChartEdits(width_cm=7.5))] == []


def test_a_large_heat_map_keeps_its_labels_apart():
    heat_map = HeatMap("m", np.random.default_rng(0).normal(size=(60, 60)))
    names = Axis(categories=LONG_NAMES[:60])

    assert layout_faults(Chart.of("c", "t", Panel([heat_map], names, names)), Style("zh")) == []


def test_user_text_is_never_mathematics():
    name = "_a$_$b^{ 中\\$"
    report = mmdesk.run("describe", {name: [1, 2, 4]}, columns=[name])

    assert layout_faults(report.charts[0], Style()) == []


def test_thinning_a_long_line_keeps_its_spikes():
    y = np.zeros(300_000)
    y[[17, 123_456]] = 5, -7
    (line,) = draw_chart(Chart.of("c", "t", Panel([Line("y", np.arange(len(y)), y)])), Style()).axes[0].lines

    assert len(line.get_ydata()) < 5_000
    assert (line.get_ydata().max(), line.get_ydata().min()) == (5, -7)


def test_many_points_are_thinned_and_rasterized_but_an_outlier_stays():
    x, y = np.random.default_rng(0).normal(size=(2, 200_000))
    x[777] = 9
    figure, svg = draw_chart(Chart.of("c", "t", Panel([Points("p", x, y)])), Style()), io.BytesIO()
    figure.savefig(svg, format="svg")

    assert max(line.get_xdata().max() for line in figure.axes[0].lines) == 9
    assert len(svg.getvalue()) < 1_000_000


def test_every_edit_shows():
    chart = Chart.of("c", "t", Panel([Line("a", [1, 2, 3], [1, 10, 100], label="a")], Axis("x"), Axis("y")))
    edits = ChartEdits(
        title="标题",
        title_inside=True,
        horizontal=AxisEdits("年份", 0, 5),
        vertical=AxisEdits(log=True),
        series={"a": SeriesEdits("甲", "#ff0000")},
        legend="upper left",
        value_labels=True,
        font_size=12,
    )
    figure, picture = draw_chart(chart, Style(), edits), io.BytesIO()
    figure.savefig(picture, format="png")
    (axes,) = figure.axes

    assert (figure.get_suptitle(), axes.get_xlabel(), axes.get_xlim(), axes.get_yscale()) == (
        "标题",
        "年份",
        (0, 5),
        "log",
    )
    assert [text.get_text() for text in (*axes.get_legend().get_texts(), *axes.texts)] == ["甲", "1", "10", "100"]
    assert axes.xaxis.label.get_fontsize() == 12
    assert (np.array(Image.open(picture))[..., :3] == (255, 0, 0)).all(axis=2).any()


def test_the_second_axis_the_color_key_and_the_slices_can_be_edited():
    twin = Panel([Line("a", [1, 2], [1, 2]), Line("b", [1, 2], [5, 6], secondary=True)])
    pie = Panel([Pie("p", [3, 1])], Axis(categories=["x", "y"]))
    edits = ChartEdits(secondary=AxisEdits("mine", 0, 9), series={"p/y": SeriesEdits("乙", "#ff0000")})

    right, key, sliced = (
        draw_chart(Chart.of("c", "t", panel), Style(), edits).axes[-1]
        for panel in (twin, Panel([HeatMap("m", [[1, 2]])]), pie)
    )

    assert (right.get_ylabel(), right.get_ylim()) == (key.get_ylabel(), key.get_ylim()) == ("mine", (0, 9))
    assert sliced.patches[1].get_facecolor() == (1, 0, 0, 1)
    assert sliced.figure.legends[0].get_texts()[1].get_text() == "乙 (25.0%)"


def test_a_combined_figure_keeps_the_edits_of_each_source_apart():
    chart = Chart.of("c", "t", Panel([Line("a", [1, 2], [1, 2], label="a")]))
    red = ChartEdits(title="first", series={"a": SeriesEdits("甲", "#ff0000")})
    combined = combined_chart("both", [(chart, red), (chart, ChartEdits())], same_scale=False)

    drawn = draw_chart(combined, Style(), ChartEdits(series={"1:a": SeriesEdits("乙")})).axes

    assert [axes.get_title() for axes in drawn] == ["(a) first", "(b) t"]
    assert [axes.get_legend().get_texts()[0].get_text() for axes in drawn] == ["甲", "乙"]
    assert [axes.lines[0].get_color() for axes in drawn] == ["#ff0000", "#0072b2"]


@pytest.mark.parametrize("width", [15, 7.5])
def test_points_in_space_keep_their_three_labels_and_their_data(width):
    x, y, z = np.random.default_rng(0).uniform(0, 1e5, (3, 20))
    panel = Panel([Points3D("p", x, y, z)], Axis("成本"), Axis("风险"), secondary=Axis("排放量（吨）"))
    chart = Chart.of("c", "t", panel)

    assert layout_faults(chart, Style("zh"), ChartEdits(width_cm=width)) == []
    assert [(cells.header, cells.values[3]) for cells in chart_tables(chart)[0].columns][2] == ("排放量（吨）", z[3])


def test_the_layout_is_the_same_at_every_resolution():
    chart = example_report("topsis", "zh").charts[0]
    screen, paper = (draw_chart(chart, Style("zh"), dpi=dpi).axes[0].get_position().bounds for dpi in (90, 600))

    assert screen == paper


def test_a_common_factor_is_written_as_a_power_of_ten():
    figure = draw_chart(Chart.of("c", "t", Panel([Line("a", [1, 2], [1e-7, 3e-7])])), Style())
    figure.canvas.draw()

    assert "10^{-7}" in figure.axes[0].yaxis.get_offset_text().get_text()


def drawn_words(panel, **edits):
    figure = draw_chart(Chart.of("c", "t", panel), Style("zh"), ChartEdits(**edits))
    figure.canvas.draw()
    (axes,) = figure.axes
    return axes, [text.get_window_extent() for text in axes.texts]


def test_names_of_points_stay_apart_across_series_and_off_the_axis():
    marks = [
        Points(key, [0, 1], [shift, 1], names=["某某少数民族自治州"] * 2) for key, shift in (("a", 0), ("b", 0.01))
    ]
    axes, boxes = drawn_words(Panel(marks))

    assert len(boxes) >= 2 and min(box.x0 for box in boxes) > axes.bbox.x0
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_names_of_crossing_edges_slide_apart():
    nodes = [Node(str(number), *divmod(number, 2), "circle") for number in range(4)]
    _, boxes = drawn_words(Panel([Diagram("d", nodes, [Edge(0, 3, "0.125"), Edge(1, 2, "0.375")])]))

    assert not boxes[-1].overlaps(boxes[-2])


@pytest.mark.parametrize("width", [15, 7.5])
def test_a_radar_makes_room_for_long_names(width):
    panel = Panel([Radar("r", np.arange(8.0))], Axis(categories=["研究与试验发展经费投入强度"] * 8))

    assert layout_faults(Chart.of("c", "t", panel), Style("zh"), ChartEdits(width_cm=width)) == []


def test_long_slices_are_told_apart_beside_other():
    panel = Panel([Pie("p", np.ones(9))], Axis(categories=[*LONG_NAMES[100:108], "其他"]))
    (legend,) = drawn_words(panel)[0].figure.legends

    assert all(str(100 + place) in text.get_text() for place, text in enumerate(legend.get_texts()[:8]))


@pytest.mark.parametrize("high", [None, 19_361])
def test_dates_under_stacked_panels_stay_apart_and_follow_the_range(high):
    panel = Panel([Line("a", np.datetime64("2023-01-01") + np.arange(40), np.arange(40.0))])
    chart = Chart("c", "t", [panel] * 2, columns=1, share_x=True)
    edits = ChartEdits(horizontal=AxisEdits(high=high), width_cm=12)
    axes = draw_chart(chart, Style(), edits).axes[1]
    first, last = axes.get_xlim()

    assert layout_faults(chart, Style(), edits) == []
    assert 2 <= sum(first <= tick <= last for tick in axes.get_xticks()) <= 5


def test_painting_in_steps_gives_the_picture_that_is_exported():
    panels = [Panel([HeatMap("m", [[1, 2]])]), Panel([Line("a", [1, 2], [3, 4], label="a")], equal_scale=True)]
    figure = draw_chart(Chart("c", "t", panels), Style(), ChartEdits(title_inside=True))
    list(figure.paint_steps())
    painted, saved = np.array(figure.canvas.buffer_rgba()), io.BytesIO()
    figure.savefig(saved, format="png")

    assert np.array_equal(painted, Image.open(saved))


def test_names_with_little_room_keep_only_what_differs():
    names = [f"规模以上工业企业{part}（万元）" for part in ("营业收入", "利润总额")]

    assert labels.told_apart(names, 6, 1) == ["…营业收入…", "…利润总额…"]


@pytest.mark.parametrize("theme", ["paper", "gray"])
def test_two_heat_maps_side_by_side_name_all_fourteen_columns(theme):
    oxides = ["SiO2", "Na2O", "K2O", "CaO", "MgO", "Al2O3", "Fe2O3", "CuO", "PbO", "BaO", "P2O5", "SrO", "SnO2", "SO2"]
    panel = Panel([HeatMap("r", np.eye(14), annotate=False)], Axis(categories=oxides), Axis(categories=oxides))
    pair = combined_chart("t", [(Chart.of("c", "t", panel), ChartEdits())] * 2, same_scale=True)
    style, edits = Style(theme=theme), ChartEdits(width_cm=15)

    figure = draw_chart(pair, style, edits)

    assert [label.get_text() for label in figure.axes[0].get_xticklabels()] == oxides
    assert layout_faults(pair, style, edits) == []


def drawn_points(panel, **edits):
    (axes,) = draw_chart(Chart.of("c", "t", panel), Style(), ChartEdits(**edits)).axes
    return np.unique(np.concatenate([line.get_xydata() for line in axes.lines]), axis=0)


def test_a_narrow_range_of_a_long_line_shows_every_value_in_it():
    x = np.arange(300_000.0)
    points = drawn_points(Panel([Line("y", x, np.sin(x))]), horizontal=AxisEdits(low=1_000, high=1_100))

    assert set(range(999, 1_102)) <= set(points[:, 0])


def test_the_start_of_a_long_line_is_whole_on_a_log_scale():
    x = np.arange(1.0, 300_000)

    assert set(range(1, 100)) <= set(drawn_points(Panel([Line("y", x, np.sin(x))], Axis(log=True)))[:, 0])


@pytest.mark.parametrize("axis", [AxisEdits(low=0, high=1), AxisEdits(log=True)])
def test_a_point_that_stands_alone_on_the_edited_axis_is_kept(axis):
    x, y = np.linspace(10, 1e6, 50_000), np.zeros(50_000)
    x[7] = 0.5

    assert 0.5 in drawn_points(Panel([Points("p", x, y)]), horizontal=axis)[:, 0]


@pytest.mark.parametrize("gap", [np.nan, np.inf])
def test_a_missing_point_hides_no_other(gap):
    x, y = np.ones(50_000), np.zeros(50_000)
    x[[7, 8]] = -9, gap

    assert -9 in drawn_points(Panel([Points("p", x, y)]))[:, 0]


def test_a_jagged_line_in_pieces_loses_no_segment():
    y = np.random.default_rng(0).normal(size=5_000)
    lines = draw_chart(Chart.of("c", "t", Panel([Line("y", np.arange(len(y)), y)])), Style()).axes[0].lines
    starts = np.concatenate([line.get_ydata()[:-1] for line in lines])

    assert len(lines) > 1 and np.array_equal(np.append(starts, lines[-1].get_ydata()[-1]), y)


def test_a_heat_map_of_more_cells_than_pixels_looks_as_imshow_draws_it():
    matrix = np.add.outer(np.arange(1_500.0), 2 * np.arange(2_000.0))
    figure = draw_chart(Chart.of("c", "t", Panel([HeatMap("m", matrix, has_key=False)])), Style(), dpi=200)
    list(figure.paint_steps())
    ours = np.array(figure.canvas.buffer_rgba(), dtype=int)
    figure.axes[0].images[0].remove()
    figure.axes[0].imshow(matrix, aspect="auto", interpolation="nearest", cmap="YlGnBu")
    figure.canvas.draw()

    assert np.abs(ours - figure.canvas.buffer_rgba()).max() <= 3
