"""Renaming, copying and deleting the project's tables and results."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from mmdesk.gui import dialogs
from mmdesk.gui.session import Session
from mmdesk.gui.widgets import add_action
from mmdesk.i18n import listing, msg, tr
from mmdesk.project import freshness, operations
from mmdesk.project.model import Step, title_of
from mmdesk.tables import new_id


def may_break(window: QWidget, steps: Sequence[Step]) -> bool:
    """Says which steps need what is about to be deleted, and asks."""
    if not steps:
        return True
    question = tr(
        "These steps need it, and cannot be updated without it: {steps}.", steps=listing(map(title_of, steps))
    )
    return dialogs.ask(window, question, tr("Delete anyway")) == 0


class Organizing:
    def __init__(self, session: Session, window: QWidget) -> None:
        self._session = session
        self._window = window

    def fill_table_menu(self, menu: QMenu, table_id: str) -> None:
        add_action(menu, tr("Rename…"), lambda: self.rename_table(table_id), "mdi6.rename-box-outline")
        add_action(menu, tr("Make an editable copy"), lambda: self.copy_table(table_id), "mdi6.content-duplicate")
        add_action(menu, tr("Delete"), lambda: self.delete_table(table_id), "mdi6.delete-outline")

    def fill_item_menu(self, menu: QMenu, item_id: str) -> None:
        session = self._session
        position = [item.id for item in session.project.items].index(item_id)
        add_action(menu, tr("Rename…"), lambda: self.rename_item(item_id), "mdi6.rename-box-outline")
        add_action(menu, tr("Duplicate"), lambda: self.duplicate_item(item_id), "mdi6.content-duplicate")
        others = [item for item in session.project.items if item.id != item_id]
        beside = menu.addMenu(tr("View side by side with"))
        beside.setEnabled(bool(others))
        for other in others:
            add_action(beside, title_of(other), partial(self.compare, item_id, other.id))
        add_action(
            menu, tr("Move up"), lambda: self.move_item(item_id, position - 1), "mdi6.arrow-up", enabled=position > 0
        )
        add_action(
            menu,
            tr("Move down"),
            lambda: self.move_item(item_id, position + 1),
            "mdi6.arrow-down",
            enabled=position < len(others),
        )
        add_action(menu, tr("Delete"), lambda: self.delete_item(item_id), "mdi6.delete-outline")

    def rename_table(self, table_id: str) -> None:
        if name := dialogs.ask_name(self._window, tr("Rename table"), self._session.project.table_names()[table_id]):
            self._session.commit(msg("Rename table"), operations.rename_table, table_id, name)

    def copy_table(self, table_id: str) -> None:
        name = tr("{name} (copy)", name=self._session.project.table_names()[table_id])
        if self._session.commit(msg("Make an editable copy"), operations.editable_copy, table_id, name):
            self._session.show_table(self._session.project.tables[-1].id)

    def delete_table(self, table_id: str) -> None:
        if may_break(self._window, freshness.steps_needing(self._session.project, table_id)):
            self._session.commit(msg("Delete table"), operations.remove_table, table_id)

    def rename_item(self, item_id: str) -> None:
        item = self._session.project.item(item_id)
        if item and (name := dialogs.ask_name(self._window, tr("Rename result"), str(title_of(item)))):
            self._session.commit(msg("Rename result"), operations.rename_item, item_id, name)

    def duplicate_item(self, item_id: str) -> None:
        copy_id = new_id()
        self._session.commit(msg("Duplicate"), operations.duplicate_item, item_id, copy_id)
        self._session.show_item(copy_id)

    def compare(self, item_id: str, other_id: str) -> None:
        self._session.show_item(item_id)
        self._session.compare_with(other_id)

    def move_item(self, item_id: str, to: int) -> None:
        self._session.commit(msg("Move result"), operations.move_item, item_id, to)

    def delete_item(self, item_id: str) -> None:
        if may_break(self._window, freshness.steps_needing(self._session.project, item_id)):
            self._session.commit(msg("Delete result"), operations.remove_item, item_id)
