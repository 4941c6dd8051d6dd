"""Pairs the keys that a join left unmatched. The pairs become a lookup table, and a recode step before the join."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QDialog, QDialogButtonBox, QLineEdit, QStyledItemDelegate, QWidget

from mmdesk.gui import dialogs
from mmdesk.gui.form.grid import FormGrid
from mmdesk.gui.jobs import Job
from mmdesk.gui.session import Session
from mmdesk.gui.widgets import label, link, row, stack
from mmdesk.i18n import msg, tr
from mmdesk.methods.links import TableLink
from mmdesk.project import operations, runs
from mmdesk.project.model import SourceTable, Step
from mmdesk.project.views import view
from mmdesk.report import Report, TableBlock
from mmdesk.tables import Table
from mmdesk.tables.levels import Levels

_KEY, _NEAREST, _PARTNER = 0, 2, 3


class _Completing(QStyledItemDelegate):
    def __init__(self, words: list[str], parent: QWidget) -> None:
        super().__init__(parent)
        self._words = words

    def createEditor(self, parent: QWidget, option: Any, index: Any) -> QWidget:
        line = QLineEdit(parent)
        completer = QCompleter(self._words, line)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        line.setCompleter(completer)
        return line


class PairingDialog(QDialog):
    def __init__(self, parent: QWidget, unmatched: TableBlock, partners: list[str] | None) -> None:
        """Without `partners`, as for a key of several columns, the keys are only listed."""
        super().__init__(parent)
        self.setWindowTitle(str(unmatched.title))
        self.grid = FormGrid([*(cells.header for cells in unmatched.columns), tr("Pair with")], visible_rows=14)
        self.grid.set_rows(unmatched.row_count)
        for line in range(unmatched.row_count):
            for place, cells in enumerate(unmatched.columns):
                self.grid.put(line, place, str(cells.values[line] or ""), editable=False)
            self.grid.put(line, _PARTNER, "")
        self.grid.setItemDelegateForColumn(_PARTNER, _Completing(partners or [], self.grid))
        self.grid.setColumnHidden(_PARTNER, partners is None)
        self.grid.cellClicked.connect(self._take_clicked)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        hint = label(tr("Click a nearest key to take it, or type the key that the other table uses."), "muted")
        take_all = link(tr("Take every nearest key"), self._take_all)
        self.setLayout(stack(hint, self.grid, row(take_all, buttons), margin=14))
        for part in (hint, take_all):
            part.setVisible(partners is not None)
        self.setMinimumWidth(680)

    def pairs(self) -> dict[str, str]:
        typed = {self.grid.text(line, _KEY): self.grid.text(line, _PARTNER) for line in range(self.grid.rowCount())}
        return {key: partner for key, partner in typed.items() if partner.strip()}

    def _take_clicked(self, line: int, place: int) -> None:
        if place == _NEAREST and not self.grid.isColumnHidden(_PARTNER):
            self.grid.put(line, _PARTNER, self.grid.text(line, _NEAREST))

    def _take_all(self) -> None:
        for line in range(self.grid.rowCount()):
            if not self.grid.text(line, _PARTNER):
                self._take_clicked(line, _NEAREST)


def pair_keys(parent: QWidget, session: Session, join: Step, unmatched: TableBlock, then: Callable[[str], Any]) -> None:
    """`then` hears the id of the recoded table, on which the join should now run."""
    (here, there), *further = join.options["keys"].items()
    other = view(session.project, join.options["other"].id)
    partners = Levels.of(other[there].cells).names if other and not further else None
    dialog = PairingDialog(parent, unmatched, partners)
    if not dialogs.show_modal(dialog) or not (pairs := dialog.pairs()):
        return
    cells = {tr("Old value"): list(pairs), tr("New value"): list(pairs.values())}
    lookup = SourceTable(tr("Key pairs of “{column}”", column=here), Table.of(cells))
    session.commit(msg("Pair the keys"), operations.add_table, lookup)
    recode = Step("recode", join.table_id, {"columns": [here], "lookup": TableLink(lookup.id)}, join.language)
    plan = runs.plan_run(session.project, recode)

    def record(report: Report) -> None:
        session.commit(msg("Pair the keys"), runs.record, plan, report)
        then(recode.id)

    session.runs.submit(Job(runs.perform, (plan.request,), record, title=msg("Pair the keys")))
