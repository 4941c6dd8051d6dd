"""A seeded user who does anything at any time. `MMDESK_RANDOM_ACTIONS=3000` makes the session longer."""

import os
import random
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from mmdesk.gui import dialogs
from mmdesk.gui.preferences import home
from mmdesk.methods.catalog import all_methods
from mmdesk.project.storage import open_project
from tests.support.driver import CTRL, SHIFT

ACTION_COUNT = int(os.environ.get("MMDESK_RANDOM_ACTIONS", "120"))
Key = Qt.Key


class RandomUser:
    def __init__(self, app, seed, file):
        self.app = app
        self.random = random.Random(seed)
        self.file = file
        self.controls = app.workbench.controls
        self.session = app.session

    def act(self):
        weights = {
            self.try_an_example: 5,
            self.change_method: 2,
            self.type_a_cell: 6,
            self.press_keys: 4,
            self.change_the_table: 5,
            self.organize: 4,
            self.session.undo: 3,
            self.session.redo: 2,
            self.app.desk.form.run: 3,
            self.controls.running.update_all: 2,
            self.session.runs.stop: 1,
            self.app.settle: 3,
            self.save_and_reopen: 1,
            self.change_a_setting: 1,
            self.resize_the_window: 2,
        }
        self.random.choices(list(weights), list(weights.values()))[0]()
        self.read_messages()

    def read_messages(self):
        self.app.qtbot.wait(2)
        for box in self.app.frame.findChildren(QMessageBox):
            assert not box.detailedText(), box.detailedText()
            box.accept()

    def try_an_example(self):
        method = self.random.choice(all_methods())
        self.app.desk.form.open_method(method.id, {})
        self.app.desk.form.load_example(self.random.choice(method.examples))
        self.app.desk.form.run()

    def change_method(self):
        self.app.desk.form.open_method(self.random.choice(all_methods()).id, {})
        self.app.desk.form.run()

    def is_back_in_the_window(self):
        """A job that is refused in the background may put a message in front at any moment."""
        self.app.frame.activateWindow()
        self.read_messages()
        return self.app.frame.isActiveWindow()

    def pick_a_cell(self):
        model = self.app.sheet.sheet_model
        if not model.rowCount() or not model.columnCount():
            return False
        self.session.show_table(self.session.table_id)
        self.app.qtbot.waitUntil(self.is_back_in_the_window)
        self.app.click_cell(
            self.random.randrange(min(model.rowCount(), 12)), self.random.randrange(min(model.columnCount(), 5))
        )
        return True

    def type_a_cell(self):
        if not self.pick_a_cell():
            self.controls.opening.new_table()
            return
        place, table_id = self.app.sheet.currentIndex(), self.session.table_id
        is_editable = place.flags() & Qt.ItemFlag.ItemIsEditable
        column = self.app.sheet.sheet_model.column(place.column())
        text = self.random.choice(["7", "0", "-2.5", "abc", "2024-01-02"])
        if is_editable and not (column and column.kind_is_chosen):
            self.app.type(text)
            self.app.sheet.finish_typing()
            assert self.session.table_id == table_id
            assert self.app.sheet.sheet_model.index(place.row(), place.column()).data() == text

    def press_keys(self):
        if self.pick_a_cell():
            keys = [
                (Key.Key_Down, SHIFT),
                (Key.Key_Right, SHIFT),
                (Key.Key_A, CTRL),
                (Key.Key_C, CTRL),
                (Key.Key_V, CTRL),
                (Key.Key_D, CTRL),
            ]
            for key, modifier in self.random.sample(keys, 3):
                self.app.qtbot.keyClick(self.app.sheet, key, modifier)

    def change_the_table(self):
        if self.pick_a_cell():
            menu = self.app.frame.menuBar().actions()[2].menu()
            menu.aboutToShow.emit()
            entries = [
                inner for action in menu.actions() for inner in (action.menu().actions() if action.menu() else [action])
            ]
            self.random.choice([entry for entry in entries if entry.isEnabled()]).trigger()

    def organize(self):
        project, organizing = self.session.project, self.controls.organizing
        if project.items and self.random.random() < 0.7:
            first, second = (self.random.choice(project.items).id for _ in range(2))
            actions = [
                self.session.show_item,
                organizing.duplicate_item,
                organizing.delete_item,
                organizing.rename_item,
                self.keep_results,
            ]
            self.random.choice([*actions, lambda item_id: organizing.compare(item_id, second)])(first)
        elif project.table_names():
            self.random.choice([organizing.delete_table, organizing.copy_table, self.session.show_table])(
                self.random.choice(list(project.table_names()))
            )

    def keep_results(self, item_id):
        self.session.show_item(item_id)
        self.app.qtbot.wait(2)
        for button in self.app.desk.results.main.findChildren(type(self.app.desk.form.run_button)):
            if button.isVisible() and self.random.random() < 0.7:
                button.click()

    def save_and_reopen(self):
        self.app.settle()
        self.controls.saving.save()
        self.app.settle()
        project = self.session.project
        opened = open_project(self.file)
        assert opened.losses == ()
        assert (opened.project.table_names(), list(opened.project.steps)) == (
            project.table_names(),
            list(project.steps),
        )
        self.controls.saving.open(self.file)
        self.app.settle()

    def resize_the_window(self):
        self.app.frame.resize(self.random.randint(1100, 1920), self.random.randint(600, 1080))

    def change_a_setting(self):
        if self.random.random() < 0.5:
            self.app.workbench.change_preference("language", self.random.choice(["zh", "en"]))
        else:
            self.session.restyle(
                language=self.random.choice(["zh", "en"]), theme=self.random.choice(["paper", "gray", "slides"])
            )


@pytest.mark.parametrize("seed", [int(os.environ.get("MMDESK_RANDOM_SEED", "0"))])
def test_nothing_breaks_or_leaks(app, seed, tmp_path, monkeypatch):
    user = RandomUser(app, seed, tmp_path / "a.mmdesk")
    app.save_as(user.file)
    monkeypatch.setattr(dialogs, "ask", lambda *_: 0)
    monkeypatch.setattr(dialogs, "folder_to_fill", lambda *_: tmp_path)
    monkeypatch.setattr(dialogs, "ask_name", lambda *_: user.random.choice(["新", "a b", "x&<y>", "Score"]))
    threads = {thread.name for thread in threading.enumerate()}

    for _ in range(ACTION_COUNT):
        user.act()
    app.settle()
    user.read_messages()

    assert not (home() / "errors.log").exists()
    assert {thread.name for thread in threading.enumerate() if not thread.name.startswith("Dummy")} <= threads
    assert [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()] == [app.frame]
