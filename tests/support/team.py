"""A contest team at the window. It counts its actions: a click, a shortcut, a choice from a list, a field typed in."""

import json
import subprocess
import sys
import zipfile

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QPlainTextEdit

from mmdesk.gui.form.editors.columns import ColumnsEditor
from mmdesk.gui.form.editors.simple import ChooserEditor
from mmdesk.i18n import tr
from mmdesk.project.views import view
from tests.support.driver import CTRL, LEFT


class Team:
    def __init__(self, app, folder):
        self.app = app
        self.folder = folder
        self.session = app.session
        self.actions = 0
        self.raw_files = []

    def workbook(self, name, **sheets):
        with pd.ExcelWriter(self.folder / name) as writer:
            for sheet, frame in sheets.items():
                frame.to_excel(writer, sheet_name=sheet, index=False)
        return self.folder / name

    def open(self, *paths):
        """The ids of the tables that appear."""
        before = len(self.session.project.tables)
        self.raw_files += paths
        self.app.drop(*paths)
        self.actions += 1
        return [source.id for source in self.session.project.tables[before:]]

    def look_at(self, entry_id, *, is_table=True):
        entries, project = self.app.desk.project_list, self.session.project
        tables, items = list(project.table_names()), [item.id for item in project.items]
        entry = entries.item(tables.index(entry_id) if is_table else len(tables) + items.index(entry_id))
        entries.scrollToItem(entry)
        self.app.qtbot.mouseClick(entries.viewport(), LEFT, pos=entries.visualItemRect(entry).center())
        self.app.qtbot.wait(20)
        self.actions += 1

    def start(self, search, on=None, /, **options):
        """Finds a method and fills in its form."""
        if on and on != self.session.table_id:
            self.look_at(on)
        self.app.choose_method(search)
        self.actions += 1
        self.fill(**options)

    def do(self, search, on=None, /, **options):
        """Runs a method, and gives the step's id, which is also that of a table that it makes."""
        self.start(search, on, **options)
        return self.run()

    def prepare(self, search, on, /, **options):
        """Runs a method that cleans columns, and opens the cleaned table."""
        step_id = self.do(search, on, **options)
        self.click(tr("Open as a table"))
        return step_id

    def run(self):
        before = self.session.project
        self.app.run()
        self.actions += 1
        assert self.session.project is not before, self.app.visible_text(self.app.desk.form)
        return self.session.item_id

    def fill(self, **options):
        for name, value in options.items():
            form = self.app.form
            if form.everything().get(name) == value or (value in (None, []) and not form.everything().get(name)):
                continue
            option = self.app.desk.form.method.options.option(name)
            editor = form.editor(option.field.edited_with or name)
            if editor.option.field.advanced and not form.fold.isChecked():
                self.app.qtbot.mouseClick(form.fold, LEFT)
                self.actions += 1
            self.actions += self._enter(editor, name, value)

    def _enter(self, editor, name, value):
        if type(editor) is ColumnsEditor:
            return self._tick(editor, value)
        if isinstance(editor, ChooserEditor):
            assert editor.chooser.offers(value), (name, value)
            editor.chooser.choose(value)
        elif isinstance(value, bool):
            editor.findChild(QCheckBox).click()
        elif (
            isinstance(value, str | int | float)
            and name == editor.option.name
            and (box := editor.findChild(QPlainTextEdit) or editor.findChild(QLineEdit))
        ):
            QApplication.clipboard().setText(str(value))
            self.app.qtbot.keyClick(box, Qt.Key.Key_A, CTRL)
            self.app.qtbot.keyClick(box, Qt.Key.Key_V, CTRL)
        else:
            # A grid, whose own clicks and keys are tested with its editor. Each entry takes two actions.
            editor.write(self.app.form.everything() | {name: value})
            editor.changed.emit()
            return 2 * len(value) if isinstance(value, list | dict) else 1
        return 1

    def _tick(self, editor, names):
        had_ticks = bool(editor.value())
        editor.list.ticked.emit(editor.list.shown(), False)
        for name in names:
            if ".." in name:
                editor.search.setText(name)
                self.app.qtbot.keyClick(editor.search, Qt.Key.Key_Return)
            else:
                editor.list.setCurrentRow(editor.list.shown().index(name))
                self.app.qtbot.keyClick(editor.list, Qt.Key.Key_Space)
        return had_ticks + len(names)

    def click(self, text, **where):
        self.app.click(text, **where)
        self.app.settle()
        self.actions += 1

    def menu(self, *path):
        self.app.menu(*path)
        self.actions += len(path)

    def values(self, step_id):
        return self.session.project.steps[step_id].result.report.values

    def frame(self, table_id):
        return view(self.session.project, table_id).to_pandas()

    def export(self, name, *step_ids):
        """The whole reports of these steps, in the format of the name's suffix."""

        def choose(dialog):
            dialog.picker.tick_all(False)
            positions = [item.id for item in self.session.project.items]
            for step_id in step_ids:
                dialog.picker.topLevelItem(positions.index(step_id)).setCheckState(0, Qt.CheckState.Checked)
            dialog.format.choose((self.folder / name).suffix)
            dialog.export_button.click()

        self.app.save_as(self.folder / name)
        self.app.answer(choose)
        self.app.press(Qt.Key.Key_E, CTRL)
        self.actions += 5 + len(step_ids)
        return self.folder / name

    def hand_in(self, step_id):
        """Builds the pack, and runs it as a judge would, beside the raw files. It must give this step's values."""
        self.app.save_as(self.folder / "pack.zip")
        self.app.answer(lambda dialog: dialog.accept())
        self.app.workbench.menus.export_code.trigger()
        self.app.settle()
        self.actions += 4
        told = self.app.notice()
        assert (self.folder / "pack.zip").exists(), told
        judge = self.folder / "judge"
        with zipfile.ZipFile(self.folder / "pack.zip") as archive:
            archive.extractall(judge)
        for path in self.raw_files:
            (judge / path.name).write_bytes(path.read_bytes())
        subprocess.run([sys.executable, "main.py"], cwd=judge, check=True, capture_output=True)
        found = [json.loads(path.read_text("utf-8")) for path in judge.glob("results/*/values.json")]
        assert self.values(step_id) in found
