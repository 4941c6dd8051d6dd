"""The three panes of the window, and how they follow one another."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QSplitter, QTabWidget

from mmdesk.gui.advisor import advise
from mmdesk.gui.controls.exporting import Exporting
from mmdesk.gui.controls.opening import Opening
from mmdesk.gui.controls.organizing import Organizing
from mmdesk.gui.controls.running import Running
from mmdesk.gui.controls.saving import Saving
from mmdesk.gui.form.panel import FormPanel
from mmdesk.gui.help_view import HelpView
from mmdesk.gui.method_tree import MethodTree
from mmdesk.gui.project_list import ProjectList
from mmdesk.gui.results.pane import ResultsPane
from mmdesk.gui.session import Session
from mmdesk.gui.sheet.pane import DataPane
from mmdesk.gui.theme import scaled
from mmdesk.gui.widgets import holder, label, stack
from mmdesk.i18n import tr


@dataclass(frozen=True)
class Controls:
    """They outlive the desk, which is built anew when the language or the theme changes."""

    saving: Saving
    opening: Opening
    running: Running
    organizing: Organizing
    exporting: Exporting


class Desk(QSplitter):
    def __init__(self, session: Session, controls: Controls) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._session = session
        self.methods = MethodTree(session.selected_table)
        self.project_list = ProjectList(session, controls.organizing)
        self.data = DataPane(session, controls.opening, controls.organizing, controls.saving, controls.running)
        self.results = ResultsPane(session, controls.running, controls.organizing, controls.exporting)
        self.help = HelpView()
        self.form = FormPanel(session, controls.running)

        self._side = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        self._side.addWidget(self.methods)
        self._side.addWidget(holder(stack(label(tr("Tables and results"), "muted"), self.project_list, margin=8)))
        self._side.setSizes([445, 205])
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().setExpanding(False)
        for pane, name in ((self.data, tr("Data")), (self.results, tr("Results")), (self.help, tr("Help"))):
            self.tabs.addTab(pane, name)
        for part in (self._side, self.tabs, self.form):
            self.addWidget(part)
        self.setStretchFactor(1, 1)
        self._side.setMinimumWidth(scaled(216))
        self.setSizes([236, 780, 350])
        self.restoreState(session.preferences.layout("panes"))
        self._side.restoreState(session.preferences.layout("side"))

        self.methods.chosen.connect(session.form_requested)
        self.data.selection_described.connect(self.methods.follow_selection)
        self.methods.advice_requested.connect(self.ask_advice)
        self.form.help_requested.connect(self.show_help)
        self.form.method_changed.connect(self.help.show_method)
        self.results.went_live.connect(self._show_results)
        session.table_shown.connect(self._show_data)
        session.item_shown.connect(self._show_results)
        session.replaced.connect(self._show_data)
        session.changed.connect(self._make_room)
        session.form_requested.connect(self._end_comparison)
        self.tabs.currentChanged.connect(self._make_room)

    def remember_layout(self) -> None:
        self._session.preferences.set("panes", self.saveState())
        self._session.preferences.set("side", self._side.saveState())

    def next_pane(self) -> None:
        """Tab moves between cells in the sheet, so F6 is the way out of it."""
        panes = [self.methods, self.project_list, self.tabs, self.form]
        focused = QApplication.focusWidget()
        here = next(
            (index for index, pane in enumerate(panes) if focused and (pane is focused or pane.isAncestorOf(focused))),
            -1,
        )
        middle = self.data.view if self.data.view.isVisible() else self.tabs.tabBar()
        [self.methods.search, self.project_list, middle, self.form.tables][(here + 1) % len(panes)].setFocus()

    def show_help(self) -> None:
        self.tabs.setCurrentWidget(self.help)

    def ask_advice(self) -> None:
        advise(self.window(), self._session)

    def find_method(self) -> None:
        self.methods.search.setFocus()
        self.methods.search.selectAll()

    def _make_room(self) -> None:
        """Two reports side by side need the form's width too."""
        self.form.setHidden(self._session.compared_id is not None and self.tabs.currentWidget() is self.results)

    def _end_comparison(self) -> None:
        if self._session.compared_id is not None:
            self._session.compare_with(None)

    def _show_data(self) -> None:
        self.tabs.setCurrentWidget(self.data)

    def _show_results(self) -> None:
        self.tabs.setCurrentWidget(self.results)
