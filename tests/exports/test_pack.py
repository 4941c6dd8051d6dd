import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

from mmdesk import InputError
from mmdesk.exports import pack
from mmdesk.exports.pack import export_code
from mmdesk.exports.pack_choices import PackChoices
from mmdesk.exports.script import write_script
from mmdesk.methods.links import StepLink
from mmdesk.project import operations
from mmdesk.project.model import ChartLink, Figure, Project, Step
from mmdesk.report import ChartEdits
from mmdesk.tables import edits
from mmdesk.tables.reading import read_file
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
    assert (tmp_path / "judge/files.txt").read_text("utf-8-sig").splitlines() == names
    assert "# def topsis(" in (tmp_path / "judge/main.py").read_text("utf-8")
    assert "PySide" not in (tmp_path / "judge/requirements.txt").read_text()


def test_a_raw_file_that_changed_is_caught(project, raw, tmp_path):
    raw.write_text(raw.read_text("gb18030").replace("5,1", "6,1"), "gb18030")

    with pytest.raises(InputError, match="differ from the project's in “Entropy"):
        export_code(tmp_path / "a.py", project, PackChoices({"data": raw}, step_id="weights"))
    assert not (tmp_path / "a.py").exists()


def test_one_step_takes_only_what_it_reads():
    assert [step.id for step in write_script(ranked_project(), "scores").steps] == ["weights", "ranking", "scores"]


def test_out_of_date_results_are_not_exported_as_code():
    with pytest.raises(InputError, match="Descriptive statistics"):
        write_script(with_cell(ranked_project(), 0, "c", "9"))


def test_names_and_the_size_limit_are_checked(project, tmp_path, monkeypatch):
    monkeypatch.setattr(pack, "check_script", lambda *_: 1)
    named = run(with_cell(project, 1, "名称", "张三"), Step("describe", "data", {"columns": ["名称"]}))

    with pytest.raises(InputError, match=r"“张三” appears in main\.py, results\.xlsx"):
        export_code(tmp_path / "a.zip", named, PackChoices(secrets=["李四", " 张三"]))
    assert "附件.csv could not be found" in str(export_code(tmp_path / "a.zip", project, PackChoices()))
    monkeypatch.setattr(pack, "MAX_PACK_BYTES", 1_000)
    with pytest.raises(InputError, match="allows 20 MB"):
        export_code(tmp_path / "b.zip", project, PackChoices())
