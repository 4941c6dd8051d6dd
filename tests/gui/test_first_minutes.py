import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from mmdesk.methods import catalog
from mmdesk.methods.advice import GOALS
from mmdesk.methods.catalog import entries, search
from mmdesk.methods.links import StepLink
from mmdesk.project.freshness import update_order
from mmdesk.project.model import Step
from mmdesk.project.next_steps import next_steps
from mmdesk.project.studies import STUDIES, build_study
from mmdesk.report import Style
from mmdesk.tables import Table
from tests.support.catalog import every_method
from tests.support.driver import unnamed_controls


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.example_of)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_sample_project_is_a_finished_study(study, language):
    project = build_study(study, Style(language))

    assert [step.method_id for step in project.steps.values()] == [stage.method_id for stage in study.stages]
    assert update_order(project) == []


def test_a_sample_project_opens_from_the_start_page(app):
    app.click("Rank rivers by water quality")
    app.settle()

    assert "ranks first" in app.visible_text(app.desk.results)


@pytest.mark.parametrize("rows", [0, 10, 50, 20_000])
def test_every_answer_leads_to_two_or_three_methods_that_exist(rows):
    table = Table.of({f"m{index}": [index + 0.5] * rows for index in range(9)}) if rows else None
    for goal in GOALS:
        for answer in goal.answers:
            advised = goal.advise(answer, table)
            assert 2 <= len(advised) <= 3, answer
            assert all(
                set(each.options) <= set(catalog.find_method(each.method_id).options.defaults()) for each in advised
            )


def test_the_advice_looks_at_the_table_and_fills_the_form(app):
    def ask_for_a_forecast(dialog):
        app.qtbot.keyClick(dialog.goals, Qt.Key.Key_Down)
        assert "With only 11 points" in app.visible_text(dialog)
        app.click("Use it", dialog)

    app.choose_method("gm11")
    app.click("Example")
    app.pick("Classic")
    app.choose_method("describe")
    app.answer(ask_for_a_forecast)
    app.click("Which method?")

    assert (app.desk.form.method.id, app.form.options()) == ("gm11", {"column": "Electricity use", "time": "Year"})


@every_method
def test_every_report_has_a_next_step(method):
    assert next_steps(Step(method.id, None, {}))


def test_a_next_step_carries_the_columns_directions_and_weights(app):
    app.run_example("entropy_weight")
    app.qtbot.waitUntil(lambda: "Next steps" in app.visible_text(app.desk.results))

    app.click("Rank the rows: TOPSIS")

    options = app.form.options()
    assert (options["cost_columns"], options["weights"]) == (["Bacteria"], StepLink(app.step.id))


def test_f6_leads_out_of_the_sheet(app):
    app.choose_method("topsis")
    app.click("Example")
    app.click_cell(0, 0)

    app.press(Qt.Key.Key_F6)

    assert app.desk.form.tables.hasFocus()


def test_a_run_for_each_group_is_not_carried_to_the_next_method(app):
    app.choose_method("describe")
    app.click("Example")
    app.session.form_requested.emit("topsis", {"by": app.session.table.names[0]})

    app.choose_method("entropy_weight")

    assert "by" not in app.form.options()


def test_every_control_has_a_name(app):
    app.run_example("topsis")

    for tab in range(app.desk.tabs.count()):
        app.desk.tabs.setCurrentIndex(tab)
        assert unnamed_controls(app.frame) == []


def test_larger_text_clips_no_button(app):
    app.menu("View", "Text size", "Larger")
    app.run_example("topsis")

    buttons = [each for each in app.frame.findChildren(QPushButton) if each.isVisible()]
    assert [each.text() for each in buttons if each.width() < each.sizeHint().width()] == []
    assert app.frame.size().toTuple() == (1366, 768)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("pivot", "group_summary"),
        ("plot", "chart"),
        ("logistic", "logistic_regression"),
        ("SA", "simulated_annealing"),
        ("优劣解", "topsis"),
    ],
)
def test_search_puts_the_closest_name_first(query, first):
    assert search(query, entries())[0].id == first


def test_the_start_page_offers_the_project_that_was_just_left(app, tmp_path):
    app.run_example("gm11")
    app.save_as(tmp_path / "growth.mmdesk")
    app.menu("File", "Save as")
    app.settle()
    app.menu("File", "New project")

    app.click("growth.mmdesk")
    app.settle()

    assert app.step.method_id == "gm11"
