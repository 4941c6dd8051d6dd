"""The docs' code and commands run, their links lead somewhere, and what is generated is current."""

import importlib.util
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mmdesk.commands import app
from mmdesk.engine.progress import SILENT
from mmdesk.methods import Inputs
from mmdesk.tables import Table
from tests.benchmarks.__main__ import all_benchmarks

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def run_python(source, folder):
    (folder / "from_the_docs.py").write_text(source, "utf-8")
    return runpy.run_path(str(folder / "from_the_docs.py"))


def test_the_scripting_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(ROOT / "tests" / "project" / "format-1.mmdesk", "study.mmdesk")

    run_python(*blocks("scripting.md", "python"), tmp_path)
    for command in blocks("scripting.md", "console")[0].splitlines():
        result = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
        assert result.exit_code == 0, result.stderr

    assert {"ranking.docx", "forecast.tex", "tables.xlsx", "pack.zip"} <= {path.name for path in tmp_path.iterdir()}


def test_the_method_in_the_walk_through_works(tmp_path):
    method = run_python(*blocks("architecture.md", "python"), tmp_path)["METHOD"]
    table = Table.of({"x": [2, 9, None]})

    assert method.run(Inputs(table), method.options.parse({"column": "x"}, table), SILENT).values == {
        "range": 7,
        "n": 2,
    }


def test_the_method_reference_is_current():
    spec = importlib.util.spec_from_file_location("reference", ROOT / ".ci" / "reference.py")
    reference = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(reference)

    assert reference.TARGET.read_text("utf-8") == reference.reference(), "Run: python .ci/reference.py"


def test_the_command_for_all_benchmarks_finds_those_that_the_page_names():
    page = (ROOT / "docs" / "benchmarks.md").read_text("utf-8")

    assert set(all_benchmarks()) == set(re.findall(r"(?m)^\| `(\w+)` \|", page)) | {"sweep", "table_steps", "tours"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)

    assert [target for target in targets if not (page.parent / target).exists()] == []
