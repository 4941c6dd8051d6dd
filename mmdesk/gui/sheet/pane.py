"""The Data tab: the sheet, with a tab for each table."""

from collections.abc import Sequence
from functools import partial

import pyarrow.compute as pc
import shiboken6
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from mmdesk.gui.controls.opening import Opening
from mmdesk.gui.controls.organizing import Organizing
from mmdesk.gui.controls.running import Running
from mmdesk.gui.controls.saving import Saving
from mmdesk.gui.jobs import Job
from mmdesk.gui.session import Session
from mmdesk.gui.sheet.commands import SheetCommands
from mmdesk.gui.sheet.editing import QUICK_CELLS
from mmdesk.gui.sheet.find_bar import FindBar
from mmdesk.gui.sheet.model import Sheet, SheetModel
from mmdesk.gui.sheet.notices import Notices
from mmdesk.gui.sheet.view import SheetView
from mmdesk.gui.start_page import start_page
from mmdesk.gui.widgets import STRETCH, clear, holder, no_mnemonic, popup_menu, row, stack, tool
from mmdesk.i18n import format_number, tr
from mmdesk.project.freshness import is_out_of_date
from mmdesk.project.views import owners
from mmdesk.tables import Column, Table

_LEAST_HEIGHT = 160


class DataPane(QWidget):
    selection_described = Signal(str)

    def __init__(
        self, session: Session, opening: Opening, organizing: Organizing, saving: Saving, running: Running
    ) -> None:
        super().__init__()
        self._session = session
        self._organizing = organizing
        self._names: dict[str, str] = {}
        self._table_id: str | None = None
        self.view = SheetView(SheetModel(self, session.glances))
        self.view.setAccessibleName(tr("Table"))
        self.commands = SheetCommands(session, self.view, opening)
        self.notices = Notices(session, self.view, opening, organizing, saving, running)
        self.find_bar = FindBar(session, self.view)
        self.tabs = QTabBar(expanding=False, drawBase=False, usesScrollButtons=True)
        self.tabs.setProperty("role", "sheets")
        self.tabs.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        tab_row = row(self.tabs, tool("mdi6.plus", tr("New table"), opening.new_table), STRETCH)
        self._pages = QStackedWidget()
        self._pages.setMinimumHeight(_LEAST_HEIGHT)  # Else the start page's height would count under the bars too.
        self._start = stack()
        self._make_start_page = partial(start_page, opening, saving, session.preferences)
        self._pages.addWidget(holder(self._start))
        self._pages.addWidget(holder(stack(self.find_bar, self.view, tab_row, spacing=0)))
        layout = stack(self.notices, self._pages, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

        self.tabs.currentChanged.connect(self._switch)
        self.tabs.tabBarDoubleClicked.connect(self._rename)
        self.tabs.customContextMenuRequested.connect(self._offer_menu)
        self.view.selectionModel().selectionChanged.connect(self._describe_selection)
        session.changed.connect(self._refresh)
        session.flush_requested.connect(self.view.finish_typing)
        session.table_shown.connect(self._focus_if_empty)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        project, table = session.project, session.table
        self._show_tabs()
        if table is None and (self._pages.currentIndex() or not self._start.count()):
            clear(self._start)  # The recent files have changed since it was last seen.
            self._start.addWidget(self._make_start_page())
        self._pages.setCurrentIndex(int(table is not None))
        source = project.source(session.table_id)
        makers = owners(project, session.table_id)
        stale = frozenset(column_id for column_id, step in makers.items() if is_out_of_date(project, step.id))
        sheet = Sheet(table or Table.of([]), len(source.table.columns) if source else None, stale)
        shown = self.view.sheet_model.sheet
        if sheet.table is not shown.table or stale != shown.stale_columns or session.table_id != self._table_id:
            self.view.show_sheet(sheet, is_another_table=session.table_id != self._table_id)
            self._table_id = session.table_id
            self._describe_selection()
        self.notices.refresh()

    def _show_tabs(self) -> None:
        names = self._session.project.table_names()
        self.tabs.blockSignals(True)
        if list(names.items()) != list(self._names.items()):
            self._names = names
            while self.tabs.count():
                self.tabs.removeTab(0)
            for name in names.values():
                self.tabs.addTab(no_mnemonic(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 220)))
        if self._session.table_id:
            self.tabs.setCurrentIndex(list(names).index(self._session.table_id))
        self.tabs.blockSignals(False)

    def _switch(self, index: int) -> None:
        self._session.show_table(list(self._names)[index])

    def _rename(self, index: int) -> None:
        if index >= 0:
            self._organizing.rename_table(list(self._names)[index])

    def _offer_menu(self, point: QPoint) -> None:
        if (index := self.tabs.tabAt(point)) >= 0:
            menu = popup_menu(self)
            self._organizing.fill_table_menu(menu, list(self._names)[index])
            menu.popup(self.tabs.mapToGlobal(point))

    def _focus_if_empty(self) -> None:
        if not self.view.sheet_model.sheet.table.columns:
            self.view.setFocus()

    def _describe_selection(self) -> None:
        columns = self.commands.cells.selected_cells()
        self._session.selected_columns = [column.name for column in columns]
        self._session.glances.drop("selection")
        if sum(map(len, columns)) <= QUICK_CELLS:
            self.selection_described.emit(_sum_and_mean(columns))
        else:
            self._session.glances.submit(Job(_sum_and_mean, (columns,), self._pass_on, key="selection"))

    def _pass_on(self, description: str) -> None:
        if shiboken6.isValid(self):
            self.selection_described.emit(description)


def _sum_and_mean(columns: Sequence[Column]) -> str:
    numbers = [column.cells for column in columns if column.kind == "number"]
    count = sum(len(cells) - cells.null_count for cells in numbers)
    if count < 2:
        return ""
    total = sum(pc.sum(cells).as_py() or 0 for cells in numbers)
    sum_text, mean_text = (format_number(value, trim=True) for value in (total, total / count))
    return tr("Count {count}    Sum {sum}    Mean {mean}", count=count, sum=sum_text, mean=mean_text)
