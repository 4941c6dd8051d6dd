import gettext
import io
import json
import os
import plistlib
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from mmdesk.commands import app
from mmdesk.exports.sources import Needs
from mmdesk.i18n import format_number, format_p, format_percent, languages, msg, render
from mmdesk.project import storage
from mmdesk.project.freshness import update_order
from tests.support.projects import ranked_project, with_cell


def mmdesk(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def data(tmp_path):
    (tmp_path / "a.csv").write_text("成绩单\n名称,x,y\n甲,1,4\n乙,3,\n丙,2,6\n", "gb18030")
    return tmp_path / "a.csv"


def test_methods_as_json():
    listed = {entry["id"]: entry["family"] for entry in json.loads(mmdesk("methods", "--json").stdout)}

    assert listed["topsis"] == "evaluation"


def test_run_as_json_keeps_the_notes_out_of_the_json(data):
    result = mmdesk("run", "topsis", data, "--options", '{"columns": ["x", "y"]}', "--json", "--language", "zh")
    printed = json.loads(result.stdout)

    assert printed["values"]["ranks"] == [2, None, 1]
    assert [warning["code"] for warning in printed["warnings"]] == ["rows_dropped"]
    assert "已去掉标题“成绩单”" in result.stderr


def test_run_an_example_into_a_folder(tmp_path):
    result = mmdesk("run", "entropy_weight", "--example", "--out", tmp_path / "new" / "charts")

    assert "The most weight goes to" in result.stdout
    assert [path.suffix for path in (tmp_path / "new" / "charts").iterdir()] == [".png", ".png"]


def test_show(data):
    printed = mmdesk("show", data, "--kinds", '{"x": "text"}').stdout

    assert all(part in printed for part in ("3 rows × 3 columns", "x       Text", "GB18030", "丙"))


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["run", "topsys", "--example"], "topsis"),
        (["run", "topsis"], "needs a table"),
        (["run", "topsis", "absent.csv"], "absent.csv"),
        (["run", "topsis", "--example", "--options", "{x"], "JSON"),
        (["run", "topsis", "--example", "--out", "a.pptx"], ".docx"),
        (["update", "absent.mmdesk"], "absent.mmdesk"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(arguments, told):
    result = mmdesk(*arguments)

    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert told in result.stderr


def test_update_and_export_a_project(tmp_path):
    path = tmp_path / "a.mmdesk"
    storage.save_project(with_cell(ranked_project(), 0, "a", "9"), path)

    assert "3 steps" in mmdesk("update", path).stdout
    assert update_order(storage.open_project(path).project) == []
    assert "0 steps" in mmdesk("update", path).stdout
    assert "4 steps" in mmdesk("update", path, "--all").stdout
    assert mmdesk("export", path, "--out", tmp_path / "a.xlsx").exit_code == 0
    assert (tmp_path / "a.xlsx").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can lack a display")
def test_without_a_display_it_points_to_the_command_line():
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and key != "QT_QPA_PLATFORM"}
    done = subprocess.run(
        [sys.executable, "-m", "mmdesk"], env=environment, capture_output=True, text=True, check=False
    )

    assert (done.returncode, "mmdesk run" in done.stderr) == (2, True)


def test_tiny_and_huge_numbers_never_print_as_zero():
    assert [format_number(value, 3) for value in (0, -0.0, 0.00004, 1.5e15, -2.5)] == [
        "0.000",
        "0.000",
        "4.00×10⁻⁵",
        "1.50×10¹⁵",
        "-2.500",
    ]
    assert [format_p(0.0002), format_p(0.0312), format_percent(0.00004)] == ["< 0.001", "0.031", "0.0040%"]


def test_a_small_number_in_a_sentence_keeps_two_digits():
    assert [format_number(value, 4, trim=True) for value in (0.000347, 0.000057, 0.05)] == [
        "0.00035",
        "0.000057",
        "0.05",
    ]


def test_user_text_in_a_message_is_never_a_template():
    assert render(msg("Sheet: {name}.", name="{0.__class__} {x}"), "zh") == "工作表：{0.__class__} {x}。"


def test_a_gbk_console_gets_the_whole_report():
    command = [sys.executable, "-m", "mmdesk", "run", "linear_regression", "--example", "--language", "zh"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "gbk"}, capture_output=True, check=True)

    assert "回归系数" in done.stdout.decode("gbk")


def test_a_report_never_replaces_the_file_that_it_was_made_from(tmp_path):
    path = tmp_path / "a.xlsx"
    pd.DataFrame({"x": [1, 2, 4]}).to_excel(path, index=False)

    result = mmdesk("run", "describe", path, "--options", '{"columns": ["x"]}', "--out", path)

    assert result.exit_code == 2
    assert pd.read_excel(path, engine="openpyxl").to_dict("list") == {"x": [1, 2, 4]}


def test_what_finder_leaves_among_the_translations_is_neither_read_nor_packed(tmp_path, monkeypatch):
    folder = tmp_path / "translations" / "zh"
    folder.mkdir(parents=True)
    (folder / "a.po").write_text('msgid "Yes"\nmsgstr "是"\n', "utf-8")
    for name in (".DS_Store", "._a.po"):
        (folder / name).write_bytes(b"\x00\x05\x16\x07\xff")
    monkeypatch.setattr(languages, "files", lambda _: tmp_path)

    assert gettext.GNUTranslations(io.BytesIO(languages.compile_catalog())).gettext("Yes") == "是"
    assert [name for name in Needs().files() if "/zh/" in name] == ["mmdesk/resources/translations/zh/a.po"]


@pytest.mark.parametrize(("preferred", "expected"), [(["zh-Hans-CN", "en-CN"], "zh"), (["en-CN", "zh-Hans-CN"], "en")])
def test_a_mac_program_started_from_finder_has_no_lang_and_follows_the_settings(
    preferred, expected, tmp_path, monkeypatch
):
    settings = tmp_path / "Library" / "Preferences" / ".GlobalPreferences.plist"
    settings.parent.mkdir(parents=True)
    settings.write_bytes(plistlib.dumps({"AppleLanguages": preferred}, fmt=plistlib.FMT_BINARY))
    for name in ("LC_ALL", "LANG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(sys, "platform", "darwin")

    assert languages.system_language() == expected
