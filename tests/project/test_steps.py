import pytest

from mmdesk import InputError
from mmdesk.project import operations, runs
from mmdesk.project.freshness import is_out_of_date, steps_needing, steps_needing_columns, update_order
from mmdesk.project.model import ChartLink, Figure, Project, SourceTable, Step
from mmdesk.project.pages import page_of
from mmdesk.project.views import view
from mmdesk.report import ChartEdits
from mmdesk.tables import Table, edits
from tests.support.projects import ranked_project, run, with_cell


def edited(project, *changes):
    for change in changes:
        project = operations.edit_table(project, "data", change)
    return project


def scores(project):
    table = view(project, "data")
    return dict(zip(table["name"].cells.to_pylist(), table["Score"].cells.to_pylist(), strict=True))


@pytest.mark.parametrize(
    ("column", "stale"), [("a", ["weights", "ranking", "scores"]), ("name", ["ranking", "scores"]), ("c", ["other"])]
)
def test_an_edit_marks_exactly_the_steps_that_depend_on_it(column, stale):
    assert update_order(with_cell(ranked_project(), 0, column, "9")) == stale


def test_updating_follows_the_chain_in_any_list_order_and_keeps_the_users_edits():
    project = operations.rename_item(operations.move_item(ranked_project(), "weights", 3), "ranking", "Mine")
    project = operations.edit_chart(project, "ranking", "score_bars", ChartEdits("T"))
    project = with_cell(with_cell(project, 0, "a", "99"), 0, "b", "99")

    updated, refusals = runs.update(project)

    assert (refusals, update_order(updated)) == ([], [])
    assert updated.steps["scores"].result.report.values["summary"]["Score"]["max"] == scores(updated)["甲"] == 1
    page = page_of(updated, "ranking")
    assert (page.title, page.chart_edits) == ("Mine", {"score_bars": ChartEdits("T")})
    assert updated.steps["other"] is project.steps["other"]


def test_a_refused_step_stays_out_of_date_with_those_that_read_it():
    updated, (refusal,) = runs.update(with_cell(ranked_project(), 1, "a", "约5"))

    assert "约5" in str(refusal)
    assert update_order(updated) == ["weights", "ranking", "scores"]


def test_a_result_whose_data_changed_while_it_ran_is_out_of_date():
    plan = runs.plan_run(ranked_project(), Step("describe", "data", {"columns": ["c"]}, id="late"))
    report = runs.perform(plan.request)

    assert is_out_of_date(runs.record(with_cell(ranked_project(), 0, "c", "9"), plan, report), "late")
    renamed = runs.record(edited(ranked_project(), edits.RenameColumn("c", "d")), plan, report)
    assert (renamed.steps["late"].options, is_out_of_date(renamed, "late")) == ({"columns": ["d"]}, False)


def test_renaming_breaks_nothing():
    project = edited(ranked_project(), edits.RenameColumn("a", "产量"), edits.RenameColumn("b", "a"))
    project = operations.rename_computed_column(project, "data", "Score", "S")

    assert update_order(project) == []
    assert project.steps["scores"].options == {"columns": ["S"]}
    weights = run(project, project.steps["ranking"]).steps["ranking"].result.report.values["weights"]
    before = ranked_project().steps["ranking"].result.report.values["weights"]
    assert weights == {"产量": before["a"], "a": before["b"]}
    assert runs.update(project, everything=True)[1] == []


def test_deleting_says_which_steps_need_it():
    project = ranked_project()

    assert [step.id for step in steps_needing_columns(project, "data", ["a"])] == ["weights", "ranking"]
    assert [step.id for step in steps_needing(project, "ranking")] == ["scores"]
    assert "no column “a”" in str(runs.update(operations.delete_columns(project, "data", ["a"]))[1][0])
    assert len(update_order(operations.remove_table(project, "data"))) == 4


def test_computed_columns_stay_with_their_rows():
    before = scores(ranked_project())
    changes = edits.SortRows("b"), edits.DeleteRows(0, 1), edits.InsertRows(2, 1), edits.MoveRows(0, 1, 3)

    after = scores(edited(ranked_project(), *changes))

    assert after == {name: score for name, score in before.items() if name != "乙"} | {None: None}


def test_a_step_cannot_come_to_read_itself():
    with pytest.raises(InputError, match="itself"):
        runs.plan_run(ranked_project(), Step("entropy_weight", "data", {"columns": ["a", "Score"]}, id="weights"))


def test_a_derived_table_follows_its_source_and_its_renames():
    table = Table.of({"t": range(2020, 2026), "y": [10, 11, 12, 14, 15, 17]})
    project = run(
        Project((SourceTable("data", table, id="data"),)), Step("gm11", "data", {"column": "y", "time": "t"}, id="gm")
    )
    project = run(
        operations.keep_table(project, "gm"), Step("describe", "gm", {"columns": ["t", "Forecast"]}, id="later")
    )
    project = with_cell(edited(project, edits.RenameColumn("t", "年份")), 5, "y", "18")

    assert update_order(project) == ["gm", "later"]
    updated, refusals = runs.update(project)
    assert (refusals, updated.steps["later"].options) == ([], {"columns": ["年份", "Forecast"]})


def test_a_combined_figure_follows_its_sources():
    figure = Figure(
        (ChartLink("weights", "score_bars"), ChartLink("ranking", "score_bars")), same_scale=True, id="both"
    )
    project = operations.put_item(ranked_project(), figure)
    project = operations.edit_chart(project, "ranking", "score_bars", ChartEdits("Mine"))

    titles = [str(panel.title) for panel in page_of(project, "both").charts[0].panels]
    assert titles == ["(a) Scores, best first", "(b) Mine"]
    assert not is_out_of_date(project, "both")
    assert is_out_of_date(with_cell(project, 0, "a", "9"), "both")
