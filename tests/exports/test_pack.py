import io
import json
import runpy
import subprocess
import sys
import zipfile
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from mmdesk import InputError
from mmdesk.engine.progress import Progress
from mmdesk.exports import pack
from mmdesk.exports.anonymity import refuse_names, split_names
from mmdesk.exports.checking import Checked
from mmdesk.exports.names import safe_file_name
from mmdesk.exports.pack import export_code
from mmdesk.exports.pack_choices import PackChoices
from mmdesk.exports.pack_contents import filled_templates
from mmdesk.exports.script import Script, write_script
from mmdesk.exports.step_words import describe_step
from mmdesk.methods.links import StepLink
from mmdesk.project import operations, runs
from mmdesk.project.model import ChartLink, Figure, Project, Result, Snapshot, SourceTable, Step
from mmdesk.report import ChartEdits, Report, Style
from mmdesk.report.files import MadeFile
from mmdesk.tables import Table, edits
from mmdesk.tables.reading import read_file
from tests.support.catalog import warning_codes
from tests.support.projects import ranked_project, run, with_cell

HOSTILE = 'x\'"""); import os #'


@pytest.fixture
def raw(tmp_path):
    (tmp_path / "附件.csv").write_text("成绩单\n名称,a,b\n甲,1,2\n乙,5,1\n丙,3,4\n丁,4,9\n", "gb18030")
    return tmp_path / "附件.csv"


@pytest.fixture
def project(raw):
    project = Project((replace(operations.imported_table(raw.name, "附件", read_file(raw)), id="data"),))
    project = operations.edit_table(with_cell(project, 0, "a", "2.5"), "data", edits.RenameColumn("b", HOSTILE))
    project = run(project, Step("entropy_weight", "data", {"columns": ["a", HOSTILE]}, id="weights"))
    options = {"columns": ["a", HOSTILE], "weights": StepLink("weights")}
    project = operations.keep_columns(run(project, Step("topsis", "data", options, id="ranking")), "ranking")
    project = operations.edit_chart(project, "ranking", "score_bars", ChartEdits("Mine", width_cm=7.5))
    project = operations.put_item(
        project, Figure((ChartLink("weights", "score_bars"), ChartLink("ranking", "score_bars")))
    )
    return run(project, Step("describe", "data", {"columns": ["Score"]}, id="scores"))


def replayed(project, folder, monkeypatch):
    """The variables that the project's script leaves."""
    (folder / "a.py").write_text(write_script(project).code, "utf-8")
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "argv", ["a.py", "--no-charts"])
    return runpy.run_path("a.py")


def test_the_pack_reproduces_its_numbers_for_a_judge_with_the_raw_file(project, raw, tmp_path):
    told = export_code(tmp_path / "pack.zip", project, PackChoices({"data": raw}, with_algorithms=True))
    with zipfile.ZipFile(tmp_path / "pack.zip") as archive:
        names = archive.namelist()
        archive.extractall(tmp_path / "judge")
    raw.rename(tmp_path / "judge" / raw.name)

    subprocess.run([sys.executable, "judge/main.py"], cwd=tmp_path, check=True, capture_output=True)

    assert "numbers agree" in str(told) and "could not be found" not in str(told)
    values = json.loads((tmp_path / "judge/results/02 TOPSIS/values.json").read_text("utf-8"))
    assert values == project.steps["ranking"].result.report.values
    assert (tmp_path / "judge/results/02 TOPSIS/01 Mine.png").exists()
    assert {"steps.txt", "requirements.txt", "results.xlsx", "mmdesk/core/evaluation/ideal_solution.py"} <= set(names)
    assert raw.name not in names and not [name for name in names if "gui" in name or "clustering/" in name]
    listed = (tmp_path / "judge/files.txt").read_text("utf-8-sig").splitlines()
    assert {line.strip().partition(": ")[0] for line in listed} == {*names, "mmdesk/"}
    code = (tmp_path / "judge/main.py").read_text("utf-8")
    assert "\ndef topsis(" in code and "def critic" not in code
    assert "    weights=step_1,  # Weights: Entropy weight" in code
    steps = (tmp_path / "judge/steps.txt").read_text("utf-8-sig")
    assert "no generative AI" in steps and "\nStep 2: TOPSIS\n    Table: 附件\n" in steps
    assert "PySide" not in (tmp_path / "judge/requirements.txt").read_text()


def test_a_raw_file_that_changed_is_caught(project, raw, tmp_path):
    raw.write_text(raw.read_text("gb18030").replace("5,1", "6,1"), "gb18030")

    with pytest.raises(InputError, match="differ from the project's in “Entropy"):
        export_code(tmp_path / "a.py", project, PackChoices({"data": raw}, step_id="weights"))
    assert not (tmp_path / "a.py").exists()


def test_one_step_takes_only_what_it_reads():
    assert [step.id for step in write_script(ranked_project(), "scores").steps] == ["weights", "ranking", "scores"]


def test_a_cleaned_table_shows_a_column_that_its_source_gained_later(tmp_path, monkeypatch):
    project = Project((SourceTable("data", Table.of({"a": [1, None, 5], "b": [1, 2, 3]}), id="data"),))
    project = operations.keep_table(run(project, Step("fill_missing", "data", {"columns": ["a"]}, id="full")), "full")
    project = run(project, Step("compute_column", "full", {"formula": "2 a", "name": "twice"}))
    project = run(project, Step("compute_column", "data", {"formula": "10 b", "name": "late"}))
    project = run(project, Step("compute_column", "full", {"formula": "twice + late"}))

    assert replayed(project, tmp_path, monkeypatch)["step_4"].values["columns"] == {"result": [12, 26, 40]}
    assert not list(tmp_path.rglob("*.png"))


def test_the_steps_in_words_name_no_folder_and_no_machine():
    step = Step("group_summary", None, {"files": "/home/li/sales*.csv", "scheduler": "tcp://li-laptop:8786"})

    (line,) = map(str, describe_step(Project(), step))

    assert line.endswith(": sales*.csv")


def test_a_filter_is_told_in_words():
    step = Step("filter_rows", None, {"conditions": [{"column": "kg", "test": "greater", "value": 0}]})

    assert list(map(str, describe_step(Project(), step))) == ["Conditions: kg is above 0"]


def test_a_search_that_ran_out_of_time_is_repeated_exactly(tmp_path, monkeypatch):
    """A market split problem, which no solver proves in a second."""
    weights = np.random.default_rng(0).integers(0, 100, (5, 40)).tolist()
    model = {
        "parameters": f"w = {weights}",
        "variables": "x[j] binary for j in 1..40\nover[i] >= 0 for i in 1..5",
        "objective": "min sum(over[i], i in 1..5)",
        "constraints": "sum(w[i,j] x[j], j in 1..40) - over[i] = 1000 for i in 1..5",
        "time_limit": 0.5,
    }
    project = run(Project(), Step("linear_program", None, model, id="split"))
    report = project.steps["split"].result.report

    assert "time_limit" in warning_codes(report)
    assert replayed(project, tmp_path, monkeypatch)["step_1"].values == report.values


def test_out_of_date_results_are_not_exported_as_code():
    with pytest.raises(InputError, match="Descriptive statistics"):
        write_script(with_cell(ranked_project(), 0, "c", "9"))


def test_names_and_the_size_limit_are_checked(project, raw, tmp_path, monkeypatch):
    monkeypatch.setattr(pack, "check_script", lambda *_, trace: Checked(1, []))
    named = run(with_cell(project, 1, "名称", "张三"), Step("describe", "data", {"columns": ["名称"]}))

    with pytest.raises(InputError, match=r"“张三” appears in main\.py, results\.xlsx"):
        export_code(tmp_path / "a.zip", named, PackChoices(secrets=["李四", " 张三"]))
    with pytest.raises(InputError, match=r"“成绩单” appears in 附件\.csv"):
        export_code(tmp_path / "a.zip", project, PackChoices({"data": raw}, secrets=["成绩单"], own_files=["附件.csv"]))
    with pytest.raises(InputError, match="Save the project in the same folder"):
        export_code(tmp_path / "a.zip", project, PackChoices(with_raw_data=True))
    told = str(export_code(tmp_path / "a.zip", project, PackChoices(secrets=["Li", "Ma"])))
    assert "附件.csv could not be found" in told and "No file mentions Li, Ma." in told
    monkeypatch.setattr(pack, "MAX_PACK_BYTES", 1_000)
    with pytest.raises(InputError, match="allows 20 MB"):
        export_code(tmp_path / "b.zip", project, PackChoices())


@pytest.mark.parametrize(
    ("typed", "part"),
    [
        ("Li Ming", "<dc:creator>li_ming</dc:creator>"),
        ("Texas A&M", "<t>Texas A&amp;M</t>"),
        ("李四 张三", "<r><t>张</t></r><r><t>&#19977;</t></r>"),
        ("王五；Li", '<x15ac:absPath url="C:/Users/Li/"/>'),
    ],
)
def test_a_name_is_found_however_a_workbook_stores_it(typed, part):
    workbook = io.BytesIO()
    with zipfile.ZipFile(workbook, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("docProps/core.xml", part)

    with pytest.raises(InputError, match=r"appears in result\.xlsx"):
        refuse_names({"main.py": b"list(range(3))", "result.xlsx": workbook.getvalue()}, split_names(typed))


def test_a_script_carries_links_large_files_and_a_search_that_was_stopped(tmp_path):
    (tmp_path / "big.csv").write_text("shop,sold\na,1\na,2\nb,4\n")
    line = Table.of({"price": [10, 20, 30], "sold": [80, 60, 40]})
    project = Project((SourceTable("shop", line, id="shop"),), style=Style("zh"))
    project = run(project, Step("group_summary", None, {"files": str(tmp_path / "big.csv"), "group": ["shop"]}))
    project = run(project, Step("linear_regression", "shop", {"target": "sold", "features": ["price"]}, id="line"))
    model = {"variables": "10 <= p <= 30\n0 <= q <= 1", "objective": "max p f(p) + q", "links": {"f": StepLink("line")}}
    plan, questions = runs.plan_run(project, Step("particle_swarm", None, model, "zh", id="price")), count()
    project = runs.record(
        project, plan, runs.perform(plan.request, Progress(stop_requested=lambda: next(questions) > 2))
    )
    assert 1_200 < project.steps["price"].result.report.values["objective"] < 1_251 - 1e-6

    assert "numbers agree" in str(export_code(tmp_path / "code" / "a.py", project, PackChoices()))

    code = (tmp_path / "code" / "a.py").read_text("utf-8")
    assert "links={'f': step_2}," in code and "seed=0," in code and ".stopping_in_round(" in code
    assert "        '10 <= p <= 30\\n'\n" in code
    assert tmp_path.name not in code


def test_a_template_filled_twice_goes_in_once_and_a_rival_filling_in_a_folder():
    def filling(key, content, template=None):
        result = Result(Report({}, (), outputs=[MadeFile("result.xlsx", content)]), Snapshot((), None, "", {}))
        return Step("fill_template", None, {"template": template}, result=result, id=key)

    steps = [filling("a", b"rival"), filling("b", b"half"), filling("c", b"whole", StepLink("b"))]

    assert filled_templates(Script(steps=steps)) == {"result.xlsx": b"whole", "1/result.xlsx": b"rival"}


def project_of_files(*paths):
    project = Project()
    for number, path in enumerate(paths):
        source = replace(operations.imported_table(path.name, path.stem, read_file(path)), id=f"t{number}")
        project = run(operations.add_table(project, source), Step("describe", source.id, {"columns": ["a"]}))
    return project, {f"t{number}": path for number, path in enumerate(paths)}


@pytest.mark.parametrize("second_name", ["data.csv", "Data.csv"])
def test_two_raw_files_that_windows_takes_for_one_are_refused(second_name, tmp_path):
    paths = tmp_path / "one" / "data.csv", tmp_path / "two" / second_name
    for path, text in zip(paths, ("a\n1\n2\n4\n", "a\n5\n6\n9\n"), strict=True):
        path.parent.mkdir()
        path.write_text(text)
    project, raw_paths = project_of_files(*paths)

    with pytest.raises(InputError, match="Two different files"):
        export_code(tmp_path / "pack.zip", project, PackChoices(raw_paths))


def test_a_raw_file_takes_the_place_of_none_of_the_packs_own(tmp_path, monkeypatch):
    monkeypatch.setattr(pack, "check_script", lambda *_, trace: Checked(1, []))
    paths = tmp_path / "files.txt", tmp_path / "Steps.txt"
    for path in paths:
        path.write_bytes(b"a,b\n1,2\n2,3\n4,5\n")
    project, raw_paths = project_of_files(*paths)

    export_code(tmp_path / "pack.zip", project, PackChoices(raw_paths, with_raw_data=True))

    with zipfile.ZipFile(tmp_path / "pack.zip") as archive:
        texts = {name.lower(): archive.read(name) for name in archive.namelist() if name.endswith(".txt")}
    assert len(texts) == 5
    assert texts["files.txt"] == texts["steps.txt"] == paths[0].read_bytes()


def test_a_long_file_name_keeps_its_extension():
    assert safe_file_name("附件" * 50 + ".xlsx") == "附件" * 30 + ".xlsx"
