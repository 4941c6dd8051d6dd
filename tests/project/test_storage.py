import errno
import json
import os
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmdesk import InputError
from mmdesk.exports.plain_text import page_text
from mmdesk.i18n import languages, msg
from mmdesk.project import operations, runs
from mmdesk.project.codec import Encoder, decode
from mmdesk.project.freshness import update_order
from mmdesk.project.history import History
from mmdesk.project.pages import page_of
from mmdesk.project.storage import ChangedOnDisk, open_project, save_project
from mmdesk.project.views import view
from mmdesk.report import ChartEdits, Style
from mmdesk.tables import edits, new_id
from tests.support.projects import CELLS, ranked_project, with_cell

SAMPLE = Path(__file__).parent / "format-1.mmdesk"


def seen(project):
    """All that a user can tell about a project."""
    tables = {
        name: [(column.name, column.kind, column.cells.to_pylist()) for column in table.columns]
        for table_id, name in project.table_names().items()
        if (table := view(project, table_id))
    }
    pages = [page_of(project, item.id) for item in project.items]
    texts = [(page_text(page, Style(language)), dict(page.chart_edits)) for page in pages for language in ("en", "zh")]
    steps = [(step.options, step.result and step.result.report.values) for step in project.steps.values()]
    histories = [(source.origin, [str(edit.label()) for edit in source.edits]) for source in project.tables]
    return tables, texts, steps, histories, project.style, update_order(project)


def table_edit(data, table):
    row = st.integers(0, table.row_count - 1)
    position, name = st.integers(0, len(table.columns) - 1), st.sampled_from(table.names)
    texts = st.lists(st.sampled_from(["1.5", "x", "", "2024-01-02", "007"]), min_size=1, max_size=3)
    return data.draw(
        st.builds(edits.WriteCells, row, position, texts.map(lambda cells: [pa.array(cells)]))
        | st.builds(edits.InsertRows, row, st.integers(1, 2))
        | st.builds(edits.DeleteRows, row, st.just(1))
        | st.builds(edits.MoveRows, row, st.just(1), row)
        | st.builds(edits.SortRows, name, st.booleans())
        | st.builds(edits.InsertColumns, position)
        | st.builds(edits.MoveColumns, position, st.just(1), position)
        | st.builds(edits.DeleteColumns, name.map(lambda one: [one]))
        | st.builds(edits.RenameColumn, name, st.sampled_from(["a", "Score", "新", "$"]))
        | st.builds(edits.SetKind, name, st.sampled_from(["text", "number", None]))
    )


def any_operation(data, project):
    choices = [lambda: runs.update(project)[0], lambda: replace(project, style=Style("zh", 2, "gray"))]
    source = project.source("data")
    if source and source.table.row_count and source.table.columns:
        choices += [lambda: operations.edit_table(project, "data", table_edit(data, source.table))] * 8
        choices.append(lambda: operations.editable_copy(project, "data", "copy"))
        choices.append(lambda: operations.remove_table(project, "data"))
    if project.items:
        item = project.items[data.draw(st.integers(0, len(project.items) - 1))].id
        choices += [
            lambda: operations.duplicate_item(project, item, new_id()),
            lambda: operations.remove_item(project, item),
            lambda: operations.move_item(project, item, 0),
            lambda: operations.rename_item(project, item, "名"),
            lambda: operations.keep_columns(project, item),
            lambda: operations.edit_chart(project, item, "score_bars", ChartEdits(width_cm=7.5)),
        ]
    return choices[data.draw(st.integers(0, len(choices) - 1))]()


@given(st.data())
def test_undo_gives_every_earlier_project_back_and_saving_changes_nothing(tmp_path, data):
    history = History(ranked_project())
    states = [seen(history.project)]
    for _ in range(data.draw(st.integers(1, 8))):
        with suppress(InputError):
            history.commit(msg("Run"), any_operation(data, history.project))
            states.append(seen(history.project))
    save_project(history.project, tmp_path / "a.mmdesk")

    assert seen(open_project(tmp_path / "a.mmdesk").project) == states[-1]
    for state in states[-2::-1]:
        history.undo()
        assert seen(history.project) == state
    for _ in states:
        history.redo()
    assert seen(history.project) == states[-1]


@pytest.fixture
def saved(tmp_path):
    save_project(ranked_project(), tmp_path / "a.mmdesk")
    return tmp_path / "a.mmdesk"


def rewrite(path, name, content):
    with zipfile.ZipFile(path) as archive:
        entries = {each: archive.read(each) for each in archive.namelist()} | {name: content}
    with zipfile.ZipFile(path, "w") as archive:
        for entry in entries.items():
            archive.writestr(*entry)


def test_the_sample_of_format_1_opens_whole():
    opened = open_project(SAMPLE)

    assert opened.losses == ()
    assert view(opened.project, "data")["b"].cells.to_pylist() == CELLS["b"]
    assert update_order(opened.project) == ["other"]
    assert "丁 排名第一" in page_text(page_of(opened.project, "ranking"), Style("zh"))
    assert runs.update(opened.project, everything=True)[1] == []


def test_the_file_is_only_json_and_arrow(saved):
    with zipfile.ZipFile(saved) as archive:
        assert archive.testzip() is None
        assert {Path(name).suffix for name in archive.namelist()} == {".json", ".arrow"}
        assert pa.ipc.open_file(archive.read("tables/data/5.arrow")).read_all().column(0).to_pylist() == CELLS["a"]


def test_a_saved_report_needs_no_catalog(saved, monkeypatch):
    project = open_project(saved).project
    monkeypatch.setattr(languages.chinese_catalog(), "_catalog", {})

    assert "排名第一" in page_text(page_of(project, "ranking"), Style("zh"))


def test_a_newer_format_is_refused_by_name(saved):
    rewrite(saved, "project.json", json.dumps({"format": 2, "saved_by": "mmdesk 9.0"}))

    with pytest.raises(InputError, match=r"mmdesk 9\.0"):
        open_project(saved)


def test_a_damaged_result_leaves_its_step_to_be_updated(saved):
    rewrite(saved, "results/ranking.json", '{"$": "Popen", "args": "x"}')

    opened = open_project(saved)

    assert ["TOPSIS" in str(loss) for loss in opened.losses] == [True]
    assert seen(runs.update(opened.project)[0])[0] == seen(ranked_project())[0]


@given(st.floats(0, 1), st.booleans())
def test_any_damage_gives_part_of_the_project_or_a_refusal(saved, place, is_cut):
    content = bytearray(saved.read_bytes())
    position = int(place * (len(content) - 1))
    content[position] ^= 0xFF
    damaged = saved.with_name("damaged.mmdesk")
    damaged.write_bytes(content[:position] if is_cut else content)
    try:
        opened = open_project(damaged)
    except InputError:
        assert position < len(content) / 4
        return
    assert (seen(opened.project) == seen(ranked_project())) or opened.losses


def test_a_full_disk_leaves_the_previous_file(saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)

    with pytest.raises(InputError, match="disk is full"):
        save_project(with_cell(ranked_project(), 0, "a", "9"), saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


def test_a_file_saved_by_someone_else_is_not_overwritten(saved):
    mine = open_project(saved)
    save_project(with_cell(ranked_project(), 0, "a", "9"), saved)

    with pytest.raises(ChangedOnDisk):
        save_project(mine.project, saved, mine.stamp)
    assert view(open_project(saved).project, "data")["a"].cells[0].as_py() == 9


SAVE_FOREVER = """
import itertools, sys
from dataclasses import replace
from pathlib import Path
from mmdesk.project.storage import open_project, save_project
project = open_project(Path(sys.argv[1])).project
for count in itertools.count(1):
    save_project(replace(project, style=replace(project.style, decimals=count)), Path(sys.argv[1]))
    print(count, flush=True)
"""


@pytest.mark.parametrize("delay", [0, 0.003, 0.007, 0.012, 0.018, 0.025, 0.033, 0.05])
def test_a_kill_in_the_middle_of_saving_leaves_a_whole_file(saved, delay):
    with subprocess.Popen([sys.executable, "-c", SAVE_FOREVER, saved], stdout=subprocess.PIPE) as process:
        finished = [process.stdout.readline()]
        time.sleep(delay)
        process.kill()
        finished += process.stdout.readlines()

    opened = open_project(saved)

    assert opened.losses == ()
    assert opened.project.style.decimals - int(finished[-1]) in (0, 1)
    assert seen(opened.project)[:4] == seen(ranked_project())[:4]


@pytest.mark.parametrize("unit", ["D", "us", "ns"])
def test_a_single_date_stays_a_date_in_every_unit(unit):
    day = np.datetime64("2023-09-07", unit)

    assert decode(json.loads(json.dumps(Encoder().encode(day))), None) == np.datetime64("2023-09-07")
