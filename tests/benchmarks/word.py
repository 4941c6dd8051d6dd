"""A long report to Word, against only drawing its charts."""

import io
import tempfile
from pathlib import Path

import numpy as np

from mmdesk.charts.figure import draw_chart
from mmdesk.exports.documents import export_pages
from mmdesk.exports.settings import Settings
from mmdesk.project.pages import Page
from mmdesk.report import Cells, Formula, Style, TableBlock
from tests.benchmarks.harness import slowdown
from tests.support.catalog import example_report


def measure():
    reports = [example_report(method_id, "zh") for method_id in ("topsis", "kmeans", "gm11")]
    charts = [chart for report in reports for chart in report.charts][:10]
    formulas = [block for block in reports[0].blocks if isinstance(block, Formula)]
    numbers = np.random.default_rng(0).normal(size=(8, 2_000))
    table = TableBlock("long", "长表", [Cells(f"指标{index}", column) for index, column in enumerate(numbers)])
    page, style = Page("报告", [*charts, table, *formulas]), Style("zh")

    def draw():
        for chart in charts:
            draw_chart(chart, style).savefig(io.BytesIO(), format="png", dpi=300)

    with tempfile.TemporaryDirectory() as folder:
        name = "10 charts, 2,000 rows and formulas to Word against Matplotlib drawing the charts"
        yield slowdown(name, lambda: export_pages(Path(folder) / "a.docx", [page], Settings(style)), draw, 1.5)
