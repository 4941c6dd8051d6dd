"""The strip under a step's form: its first rows, and the rows in and out, before anything is applied."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QSizePolicy, QTableView, QToolButton, QWidget

from mmdesk.engine.progress import Stopped
from mmdesk.errors import InputError
from mmdesk.gui.form.options_form import OptionsForm
from mmdesk.gui.jobs import Job
from mmdesk.gui.results.table_view import PrintedModel
from mmdesk.gui.session import Session
from mmdesk.gui.steps.pairing import pair_keys
from mmdesk.gui.theme import colors, icon
from mmdesk.gui.widgets import STRETCH, holder, label, link, row, soon, stack, tip
from mmdesk.i18n import Text, current_language, sentences, tr
from mmdesk.methods import Method
from mmdesk.methods.tables.steps import StepOptions, unopened_table
from mmdesk.project import runs
from mmdesk.project.model import Step
from mmdesk.project.preview import Glimpse, first_rows_of, glimpse
from mmdesk.report import Style, TableBlock
from mmdesk.report.printing import PrintedTable

_PAUSE_MS = 350
_SLOW_SECONDS = 3
_VISIBLE_ROWS = 3
_WIDEST_COLUMN = 150
_LONGEST_NOTE = 110


class RowsView(QTableView):
    """A few rows in little room."""

    def __init__(self) -> None:
        super().__init__(wordWrap=False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setMaximumSectionSize(_WIDEST_COLUMN)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().hide()
        height = self.fontMetrics().height() + 4
        self.verticalHeader().setMinimumSectionSize(height)
        self.verticalHeader().setDefaultSectionSize(height)
        self.setFixedHeight(height * (_VISIBLE_ROWS + 2) - 4)

    def show_block(self, block: TableBlock, place_in_view: int = 0) -> None:
        if old := self.model():
            old.deleteLater()
        self.setModel(PrintedModel(PrintedTable(block, Style(current_language())), self))
        self.resizeColumnsToContents()
        self.show()
        soon(self, partial(self._bring_into_view, place_in_view))

    def _bring_into_view(self, place: int) -> None:
        """With as many of the columns after it as fit."""
        for column in (self.model().columnCount() - 1, place):
            self.scrollTo(self.model().index(0, column))


class StepPreview(QWidget):
    def __init__(self, session: Session, step_on_show: Callable[[], Step], move_to: Callable[[str], Any]) -> None:
        super().__init__()
        self._session = session
        self._step_on_show = step_on_show
        self._move_to = move_to
        self._method: Method | None = None
        self._unmatched: Mapping[str, TableBlock] = {}
        self._asked: Any = None
        self._asked_at = 0.0
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._request)
        self.counts, self.note = QToolButton(), label(role="muted")
        self.counts.setCheckable(True)
        self.counts.setChecked(True)
        self.counts.setProperty("role", "fold")
        self.counts.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.counts.toggled.connect(self._unfold)
        self.rows = RowsView()
        self.rows.setAccessibleName(tr("Preview"))
        self.pair = link(tr("Unmatched keys…"), self._pair)
        self._body = holder(stack(self.rows, self.note, spacing=3))
        rule = QFrame()
        rule.setFixedHeight(1)
        rule.setStyleSheet(f"background: {colors().faint}")
        layout = stack(rule, row(self.counts, STRETCH, self.pair), self._body, spacing=2)
        layout.setContentsMargins(14, 0, 14, 0)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._unfold(True)
        self.hide()
        session.changed.connect(self._timer.start)
        session.runs.state_changed.connect(self._timer.start)
        self.destroyed.connect(lambda: session.files.drop(StepPreview))

    def watch(self, method: Method, form: OptionsForm, on_other_columns: Callable[[], Any]) -> None:
        """`on_other_columns` is called when the form comes to point at another file, whose columns it must offer."""
        self._method = method if issubclass(method.options, StepOptions) else None
        self.setVisible(self._method is not None)
        self._say("")
        self._restart()
        file_head = unopened_table(method, form.options())

        def follow() -> None:
            self._restart()
            if unopened_table(method, form.options()) is not file_head:
                soon(form, partial(self._follow_file, method, form, on_other_columns))

        if self._method:
            form.changed.connect(follow)

    def _follow_file(self, method: Method, form: OptionsForm, on_other_columns: Callable[[], Any]) -> None:
        """Keeps the columns that are chosen if the file has them all, and else starts from its own."""
        options = form.options()
        head, place = unopened_table(method, options), {"files": options.pop("files", None)}
        named = method.options.columns_named(options, head.names if head else [])
        if head is None or (named and set(named) <= set(head.names)):
            on_other_columns()
        else:
            unset = dict.fromkeys(option.name for option in method.options.declared())
            self._session.form_requested.emit(method.id, unset | method.options.suggested(head) | place)

    def _unfold(self, is_open: bool) -> None:
        self._body.setVisible(is_open)
        self.counts.setIcon(icon("mdi6.chevron-down" if is_open else "mdi6.chevron-right"))

    def _restart(self) -> None:
        self._abandon()
        self._timer.start()

    def _abandon(self) -> None:
        """A slow preview is stopped, since files and exports wait behind it."""
        lane = self._session.files
        lane.drop(StepPreview)
        if lane.current and lane.current.key is StepPreview and time.monotonic() - self._asked_at > _SLOW_SECONDS:
            lane.current.stop_requested = True
        self._asked = None
        self.pair.setEnabled(False)

    def _request(self) -> None:
        # A preview is a whole run, and would compete with the one that the user is waiting for.
        if self._method is None or self._session.runs.current:
            return
        step = self._step_on_show()
        if head := unopened_table(self._method, step.options):
            self._show_file(first_rows_of(head.columns))
            return
        if step.options.get("scheduler"):
            self._say(tr("Nothing is sent to the cluster until you press Run."))
            return
        if step.options.get("files"):
            self._say("")
            return
        try:
            plan = runs.plan_run(self._session.project, step)
        except InputError as error:
            self._abandon()
            self._fail(error)
            return
        if self._asked != (asked := (step.table_id, plan.read.versions, plan.read.names)):
            self._abandon()
            if self.rows.isHidden():
                self._write_note(tr("Working it out…"))
            self._asked, self._asked_at = asked, time.monotonic()
            self._session.files.submit(Job(glimpse, (plan.request,), self._show, self._fail, key=StepPreview))

    def _show(self, seen: Glimpse) -> None:
        self._say(sentences(seen.matches.note if seen.matches else None, *(warning.text for warning in seen.warnings)))
        self.counts.setText(tr("Preview: {before} → {after} rows", before=seen.rows_in, after=seen.rows_out))
        self.rows.show_block(seen.first_rows, seen.first_new)
        self._unmatched = seen.unmatched
        self.pair.setVisible(bool(seen.unmatched))
        self.pair.setEnabled(True)

    def _show_file(self, head: TableBlock) -> None:
        self._say("")
        self.counts.setText(tr("The first rows of the file"))
        self.rows.show_block(head)

    def _fail(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self._say(error.message)
        elif not isinstance(error, Stopped):
            self._say(tr("There is no preview. Press Run to see why."))

    def _say(self, text: Text) -> None:
        self.counts.setText(tr("Preview"))
        self.rows.hide()
        self.pair.hide()
        self._write_note(text)

    def _write_note(self, text: Text) -> None:
        whole = str(text)
        self.note.setText(whole if len(whole) <= _LONGEST_NOTE else whole[:_LONGEST_NOTE] + "…")
        self.note.setToolTip(tip(whole))
        self.note.setVisible(bool(whole))

    def _pair(self) -> None:
        if self._unmatched:
            pair_keys(self, self._session, self._step_on_show(), self._unmatched, self._move_to)
