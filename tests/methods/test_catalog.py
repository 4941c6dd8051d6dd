"""One battery over every registered method."""

import json
import re
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pytest

from mmdesk import InputError
from mmdesk.charts.typeset import typeset
from mmdesk.exports.plain_text import page_text
from mmdesk.methods import catalog
from mmdesk.methods.help import help_page
from mmdesk.methods.runner import run_method
from mmdesk.project import runs, storage
from mmdesk.project.model import Project, Step
from mmdesk.project.pages import Page, page_of
from mmdesk.report import Formula, Reading, Style, TableBlock
from mmdesk.tables import Table
from mmdesk.tables.kinds import as_text
from tests.support.catalog import every_example, every_method, example_report
from tests.support.charts import layout_faults

CHINESE = re.compile(r"[\u4e00-\u9fff]")
HELP_HEADINGS = {
    "en": ["When to use it", "What data it needs", "How to read the result", "Formulas", "Source"],
    "zh": ["何时使用", "数据要求", "如何解读", "公式", "参考文献"],
}


def snapshot(table):
    return table and [(column.name, column.cells.to_pylist()) for column in table.columns]


@every_example
def test_the_same_input_gives_the_same_values_and_is_left_unchanged(method, number):
    table, options = method.examples[number].load("en", method.options)
    before = snapshot(table), repr(options)

    values = run_method(method.id, table, options).values

    assert (snapshot(table), repr(options)) == before
    assert json.loads(json.dumps(values, allow_nan=False)) == example_report(method.id, "en", number).values


@every_example
@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_report_renders(method, number, language):
    report, style = example_report(method.id, language, number), Style(language)
    text = page_text(Page.of(report), style)

    assert isinstance(report.blocks[0], Reading)
    assert len({block.id for block in report.blocks}) == len(report.blocks)
    assert bool(CHINESE.search(style.say(report.blocks[0].text))) == (language == "zh")
    assert not re.search(r"\bnan\b|np\.float|array\(|Message\(", text)
    for block in report.blocks:
        if isinstance(block, TableBlock):
            assert {len(cells.values) for cells in block.columns} == {block.row_count}, block.id
        for line in [*block.lines, *filter(None, [block.brace])] if isinstance(block, Formula) else ():
            assert typeset(line).any()
    assert [fault for chart in report.charts for fault in layout_faults(chart, style)] == []


@every_example
def test_the_report_survives_a_project_file(method, number, tmp_path):
    report = example_report(method.id, "en", number)
    step = Step(method.id, None, {})
    saved = runs.record(Project(), runs.plan_run(Project(), step), report)
    storage.save_project(saved, tmp_path / "a.mmdesk")

    opened = storage.open_project(tmp_path / "a.mmdesk")

    assert opened.losses == ()
    assert opened.project.steps[step.id].result.report.values == report.values
    assert page_text(page_of(opened.project, step.id), Style("zh")) == page_text(Page.of(report), Style("zh"))


def with_numbers(table, change):
    columns = [
        column.with_cells(change(np.array(column.cells, dtype=float), index)) if column.kind == "number" else column
        for index, column in enumerate(table.columns)
    ]
    return table.with_columns(columns)


def with_gaps(table):
    def gappy(column, index):
        rows = np.arange(len(column))
        return column.with_cells(column.cells.take(pa.array(rows, mask=(rows + 3 * index) % 11 == 1)))

    return table.with_columns(gappy(column, index) for index, column in enumerate(table.columns))


def with_text(table):
    columns = [column.with_cells(["约20", *as_text(column.cells).to_pylist()[1:]]) for column in table.columns]
    return table.with_columns(columns)


SPOILERS = {
    "no_columns": lambda table: Table.of([]),
    "no_rows": lambda table: table.take([]),
    "one_row": lambda table: table.take([0]),
    "three_rows": lambda table: table.take(range(min(3, table.row_count))),
    "constant": lambda table: with_numbers(table, lambda values, _: np.full_like(values, 7)),
    "one_constant": lambda table: with_numbers(table, lambda values, index: values * (index != 1)),
    "all_empty": lambda table: with_numbers(table, lambda values, _: pa.nulls(len(values), pa.float64())),
    "gappy": with_gaps,
    "text": with_text,
    "infinite": lambda table: with_numbers(table, lambda values, _: np.r_[np.inf, values[1:]]),
}


@pytest.mark.parametrize(
    "method", [each for each in catalog.all_methods() if each.examples[0].sample], ids=lambda each: each.id
)
@pytest.mark.parametrize("spoiler", SPOILERS)
def test_bad_data_give_a_result_or_a_refusal(method, spoiler):
    table, options = method.examples[0].load("en", method.options)
    try:
        report = run_method(method.id, SPOILERS[spoiler](table), options)
    except InputError as error:
        assert CHINESE.search(Style("zh").say(error.message))
        return
    assert json.dumps(report.values, allow_nan=False)
    assert not re.search(r"\bnan\b", page_text(Page.of(report), Style()))
    assert [fault for chart in report.charts for fault in layout_faults(chart, Style())] == []


@every_method
def test_an_unknown_option_is_refused_by_name(method):
    table, options = method.examples[0].load("en", method.options)
    with pytest.raises(InputError, match="colums"):
        run_method(method.id, table, options | {"colums": 1})


@every_method
@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_help_is_complete(method, language):
    page = help_page(method, language)

    assert re.findall(r"^## (.+)$", page, re.MULTILINE)[:-1] == HELP_HEADINGS[language]
    assert all(typeset(line).any() for line in re.findall(r"^\$\$(.+)\$\$$", page, re.MULTILINE))


@every_method
def test_the_method_is_found_by_each_of_its_names(method):
    assert catalog.find_method(method.id) is method
    for name in (method.id, method.name.template, method.name.template_in("zh"), *method.aliases):
        assert method.id in [entry.id for entry in catalog.search(name, catalog.entries())]


def test_every_help_page_belongs_to_a_method():
    pages = {page.name.removesuffix(".md") for page in (files("mmdesk.resources") / "help" / "en").iterdir()}
    assert pages == {method.id for method in catalog.all_methods()}


def test_the_window_and_all_its_forms_import_no_heavy_library():
    program = """
import sys
from PySide6.QtWidgets import QApplication
from mmdesk.gui import launch, preferences, workbench
from mmdesk.gui.results import canvas
from mmdesk.methods.catalog import all_methods
application = QApplication([])
bench = workbench.Workbench(launch.Frame(preferences.Preferences()), preferences.Preferences())
for method in all_methods():
    bench.desk.form.open_method(method.id, {})
    bench.desk.form.load_example(method.examples[0])
bench.shut_down()
print([name for name in ("scipy", "sklearn", "statsmodels", "xgboost", "dask", "highspy") if name in sys.modules])
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "[]\n"
