"""What can be done to the sheet's rows and columns, and the menus that offer it."""

from functools import partial

import pyarrow as pa
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from mmdesk.gui import dialogs
from mmdesk.gui.controls.opening import Opening
from mmdesk.gui.controls.organizing import may_break
from mmdesk.gui.session import Session
from mmdesk.gui.sheet.clipboard_commands import ClipboardCommands
from mmdesk.gui.sheet.editing import editable_source, send_edit
from mmdesk.gui.sheet.view import Selection, SheetView
from mmdesk.gui.steps.menu import add_step_menus
from mmdesk.gui.widgets import add_action, popup_menu
from mmdesk.i18n import listing, msg, tr
from mmdesk.project import freshness, operations
from mmdesk.project.views import owners
from mmdesk.tables import Column, Kind, Table, edits
from mmdesk.tables.ordering import sort_order
from mmdesk.tables.snapshot import KIND_CHOICES

Key = QKeySequence.StandardKey


class SheetCommands:
    def __init__(self, session: Session, view: SheetView, opening: Opening) -> None:
        self._session = session
        self._view = view
        self._opening = opening
        self._is_frozen = False
        self.cells = cells = ClipboardCommands(session, view)
        self.clipboard_actions = [
            add_action(view, tr("Cut"), cells.cut, "mdi6.content-cut", Key.Cut),
            add_action(view, tr("Copy"), cells.copy, "mdi6.content-copy", Key.Copy),
            add_action(view, tr("Copy with column names"), partial(cells.copy, with_names=True), keys="Ctrl+Shift+C"),
            add_action(view, tr("Paste"), cells.paste, "mdi6.content-paste", Key.Paste),
            add_action(view, tr("Paste with column names"), partial(cells.paste, with_names=True), keys="Ctrl+Shift+V"),
            add_action(view, tr("Clear the cells"), cells.clear, "mdi6.eraser"),
            add_action(view, tr("Fill down"), cells.fill_down, "mdi6.arrow-collapse-down", "Ctrl+D"),
        ]
        self.clipboard_actions[-2].setShortcuts([QKeySequence("Del"), QKeySequence("Backspace")])
        for action in self.clipboard_actions:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        view.sheet_model.typed.connect(cells.type_into)
        view.horizontalHeader().sectionDoubleClicked.connect(lambda: self.rename_column())
        menus = {
            view: self._offer_cell_menu,
            view.horizontalHeader(): self._offer_column_menu,
            view.verticalHeader(): self._offer_row_menu,
        }
        for part, offer in menus.items():
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            part.customContextMenuRequested.connect(offer)

    def fill_data_menu(self, menu: QMenu) -> None:
        def refill() -> None:
            menu.clear()
            self._fill_column_menu(menu)
            menu.addSeparator()
            self._fill_row_menu(menu)
            menu.addSeparator()
            freeze = add_action(menu, tr("Freeze the first column"), self._toggle_freeze)
            freeze.setCheckable(True)
            freeze.setChecked(self._is_frozen)
            source = self._session.project.source(self._session.table_id)
            adjust = partial(self._opening.adjust_import, self._session.table_id or "")
            add_action(
                menu, tr("Import options…"), adjust, "mdi6.cog-outline", enabled=bool(source and source.origin.choices)
            )

        menu.aboutToShow.connect(refill)

    def rename_column(self) -> None:
        column = self._current_column()
        if column is None or (not self._is_computed(column) and editable_source(self._session) is None):
            return
        name = dialogs.ask_name(self._view, tr("Rename column"), column.name)
        if name and self._is_computed(column):
            self._session.commit(
                msg("Rename column"), operations.rename_computed_column, self._session.table_id, column.name, name
            )
        elif name:
            send_edit(self._session, edits.RenameColumn(column.name, name))

    def sort(self, *, descending: bool) -> None:
        if column := self._current_column():
            edit: edits.Edit = edits.SortRows(column.name, descending)
            if self._is_computed(column):
                edit = edits.ReorderRows(pa.chunked_array([sort_order([column.cells], [descending])]))
            send_edit(self._session, edit, len(column) * len(self._table.columns))

    def set_kind(self, kind: Kind | None) -> None:
        column = self._current_column()
        if column is None or editable_source(self._session) is None:
            return
        edit = edits.SetKind(column.name, kind)
        if lost := edit.cells_lost(self._table):
            question = tr(
                "{count} {count:cell does|cells do} not fit that kind and would be emptied: {cells}.",
                count=len(lost),
                cells=listing(dict.fromkeys(lost), 6),
            )
            if dialogs.ask(self._view, question, tr("Empty them")) is None:
                return
        send_edit(self._session, edit, len(column))

    def delete_columns(self) -> None:
        session, chosen = self._session, self._selection().columns
        columns = self._table.columns[chosen.start : chosen.stop]
        makers = owners(session.project, session.table_id)
        own = [column.name for column in columns if column.id not in makers]
        if not columns or (own and editable_source(session) is None):
            return
        needing = freshness.steps_needing_columns(
            session.project, session.table_id or "", [column.name for column in columns]
        )
        if may_break(self._view, needing):
            session.commit(
                msg("Delete columns"), operations.delete_columns, session.table_id, [column.name for column in columns]
            )

    def move_columns(self, step: int) -> None:
        chosen = self._own_selection().columns
        to = chosen.start + step
        if chosen and 0 <= to <= (self._view.sheet_model.sheet.own_columns or 0) - len(chosen):
            follow = partial(self._view.select, self._view.selection().rows, range(to, to + len(chosen)))
            send_edit(self._session, edits.MoveColumns(chosen.start, len(chosen), to), then=follow)

    def move_rows(self, step: int) -> None:
        chosen = self._selection().rows
        to = chosen.start + step
        if chosen and 0 <= to <= self._table.row_count - len(chosen):
            follow = partial(self._view.select, range(to, to + len(chosen)), self._view.selection().columns)
            send_edit(self._session, edits.MoveRows(chosen.start, len(chosen), to), then=follow)

    @property
    def _table(self) -> Table:
        return self._view.sheet_model.sheet.table

    def _selection(self) -> Selection:
        return self._view.selection().within(self._table.row_count, len(self._table.columns))

    def _own_selection(self) -> Selection:
        return self._view.selection().within(self._table.row_count, self._view.sheet_model.sheet.own_columns or 0)

    def _current_column(self) -> Column | None:
        return self._view.sheet_model.column(self._view.selection().columns.start)

    def _is_computed(self, column: Column) -> bool:
        return column.id in owners(self._session.project, self._session.table_id)

    def _toggle_freeze(self) -> None:
        self._is_frozen = not self._is_frozen
        self._view.freeze_first_column(self._is_frozen)

    def _fill_column_menu(self, menu: QMenu) -> None:
        column, own = self._current_column(), self._own_selection().columns
        exists, is_own = column is not None, bool(own)
        add_action(
            menu, tr("Sort ascending"), partial(self.sort, descending=False), "mdi6.sort-ascending", enabled=exists
        )
        add_action(
            menu, tr("Sort descending"), partial(self.sort, descending=True), "mdi6.sort-descending", enabled=exists
        )
        chosen_columns = self._selection().columns
        add_step_menus(menu, self._session, self._table.columns[chosen_columns.start : chosen_columns.stop])
        menu.addSeparator()
        add_action(menu, tr("Rename column…"), self.rename_column, "mdi6.rename-box-outline", enabled=exists)
        kinds = menu.addMenu(tr("Kind"))
        kinds.setEnabled(is_own)
        chosen = column.kind if column and column.kind_is_chosen else None
        for kind, name in KIND_CHOICES.items():
            action = add_action(kinds, name, partial(self.set_kind, kind))
            action.setCheckable(True)
            action.setChecked(kind == chosen)
        for text, at in (
            (tr("Insert a column on the left"), own.start),
            (tr("Insert a column on the right"), own.stop),
        ):
            add_action(menu, text, partial(send_edit, self._session, edits.InsertColumns(at)), enabled=is_own)
        add_action(menu, tr("Move left"), partial(self.move_columns, -1), "mdi6.arrow-left", enabled=is_own)
        add_action(menu, tr("Move right"), partial(self.move_columns, 1), "mdi6.arrow-right", enabled=is_own)
        add_action(menu, tr("Delete columns"), self.delete_columns, "mdi6.table-column-remove", enabled=exists)

    def _fill_row_menu(self, menu: QMenu) -> None:
        rows = self._selection().rows
        send = partial(send_edit, self._session)
        can = bool(rows) and self._view.sheet_model.sheet.own_columns is not None
        add_action(menu, tr("Insert rows above"), partial(send, edits.InsertRows(rows.start, len(rows))), enabled=can)
        add_action(menu, tr("Insert rows below"), partial(send, edits.InsertRows(rows.stop, len(rows))), enabled=can)
        add_action(menu, tr("Move up"), partial(self.move_rows, -1), "mdi6.arrow-up", enabled=can)
        add_action(menu, tr("Move down"), partial(self.move_rows, 1), "mdi6.arrow-down", enabled=can)
        add_action(
            menu,
            tr("Delete rows"),
            partial(send, edits.DeleteRows(rows.start, len(rows))),
            "mdi6.table-row-remove",
            enabled=can,
        )

    def _offer_cell_menu(self, point: QPoint) -> None:
        menu = popup_menu(self._view)
        menu.addActions(self.clipboard_actions)
        menu.addSeparator()
        self._fill_row_menu(menu.addMenu(tr("Rows")))
        self._fill_column_menu(menu.addMenu(tr("Columns")))
        menu.popup(self._view.viewport().mapToGlobal(point))

    def _offer_column_menu(self, point: QPoint) -> None:
        header = self._view.horizontalHeader()
        if (position := header.logicalIndexAt(point)) not in self._view.selection().columns:
            self._view.selectColumn(position)
        menu = popup_menu(self._view)
        self._fill_column_menu(menu)
        menu.popup(header.mapToGlobal(point))

    def _offer_row_menu(self, point: QPoint) -> None:
        header = self._view.verticalHeader()
        if (position := header.logicalIndexAt(point)) not in self._view.selection().rows:
            self._view.selectRow(position)
        menu = popup_menu(self._view)
        self._fill_row_menu(menu)
        menu.popup(header.mapToGlobal(point))
