import io

import numpy as np
import pytest
from PIL import Image

import mmdesk
from mmdesk.charts.figure import draw_chart
from mmdesk.report import Axis, Chart, ChartEdits, Panel, Style
from mmdesk.report.marks import Bars, HeatMap, Line, Points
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

    assert figure.axes[0].lines[0].get_xdata().max() == 9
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
