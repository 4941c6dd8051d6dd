"""Sends the sheet's edits into the project: at once when they are quick, else through the engine."""

from collections.abc import Callable
from typing import Any

from mmdesk.errors import InputError
from mmdesk.gui.jobs import Job
from mmdesk.gui.session import Session
from mmdesk.i18n import msg
from mmdesk.project import operations
from mmdesk.project.model import SourceTable
from mmdesk.tables import Table
from mmdesk.tables.edits import Edit, apply_edit

QUICK_CELLS = 100_000


def editable_source(session: Session) -> SourceTable | None:
    """The table on show, or None after telling the user that it is read-only."""
    source = session.project.source(session.table_id)
    if source is None and session.table is not None:
        session.failed.emit(InputError(msg("This table is the result of a step. Make an editable copy to change it.")))
    return source


def send_edit(session: Session, edit: Edit, cells_touched: int = 0, then: Callable[[], Any] = lambda: None) -> None:
    source = editable_source(session)
    if source is None:
        return

    def commit(edited: Table | None) -> None:
        now = session.project.source(source.id)
        if now is None or now.table is not source.table:
            message = msg("The table changed while “{edit}” was being prepared. Please do it again.", edit=edit.label())
            session.failed.emit(InputError(message))
        elif (
            session.commit(edit.label(), operations.edit_table, source.id, edit, edited)
            and session.table_id == source.id
        ):
            then()

    if cells_touched <= QUICK_CELLS:
        commit(None)
    else:
        session.files.submit(Job(apply_edit, (edit, source.table), commit, title=edit.label()))
