"""The right-hand pane: a method's name, its table, its form, and Run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QSizePolicy, QStackedWidget

from mmdesk.errors import InputError
from mmdesk.gui.controls.running import Running
from mmdesk.gui.form.editor import Context
from mmdesk.gui.form.options_form import OptionsForm
from mmdesk.gui.session import Session
from mmdesk.gui.steps.preview import StepPreview
from mmdesk.gui.theme import scaled
from mmdesk.gui.widgets import (
    STRETCH,
    Chooser,
    Scroller,
    add_action,
    button,
    clear,
    empty_state,
    holder,
    label,
    link,
    popup_menu,
    row,
    soon,
    stack,
)
from mmdesk.i18n import current_language, msg, tr
from mmdesk.methods import Example, Method, Sample
from mmdesk.methods.catalog import find_method
from mmdesk.methods.links import TableLink, links_in, substituted
from mmdesk.methods.tables.steps import unopened_table
from mmdesk.project import operations
from mmdesk.project.model import Origin, SourceTable, Step, title_of
from mmdesk.project.views import view
from mmdesk.tables import Table


@dataclass(frozen=True)
class Draft:
    """What the form holds."""

    method_id: str
    table_id: str | None
    options: Mapping[str, Any] = field(default_factory=dict)
    step_id: str | None = None
    """The step that Run would replace."""


class FormPanel(QStackedWidget):
    help_requested = Signal()
    method_changed = Signal(str)

    def __init__(self, session: Session, running: Running) -> None:
        super().__init__()
        self._session = session
        self._running = running
        self._draft: Draft | None = None
        self._context: Context | None = None
        self._submitted: Step | None = None
        self.form: OptionsForm | None = None

        self._name, self._summary, self.error = label(role="heading"), label(role="muted"), label(role="error")
        self._remedy = stack()
        self.tables = Chooser()
        self.tables.setAccessibleName(tr("Table"))
        self.tables.activated.connect(lambda: self._move_to(self.tables.value()))
        self._table_row = holder(row(label(tr("Table"), wrap=False), self.tables, spacing=10))
        self.tables.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._scroll = Scroller()
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.example_button = button(tr("Example"), self._offer_examples)
        self.run_button = button(tr("Run"), self.run, "mdi6.play", primary=True)
        self.run_as_new_button = button(tr("Run as new"), partial(self.run, as_new=True))
        self.run_as_new_button.setToolTip(tr("Keeps the earlier result, and adds another."))
        help_button = button(tr("Help"), self.help_requested.emit)
        head = stack(self._name, self._summary, self._table_row)
        head.setContentsMargins(14, 12, 14, 4)
        buttons = row(self.example_button, help_button, STRETCH, self.run_as_new_button, self.run_button, spacing=4)
        hint = tr("Pick one on the left, or search for it by any of its names.")
        self.addWidget(empty_state("mdi6.function-variant", tr("Choose a method"), hint))
        self.preview = StepPreview(session, self._step_on_show, self._move_to)
        body = stack(head, self._scroll, self.preview, stack(self.error, self._remedy, buttons, margin=10), spacing=4)
        body.setStretchFactor(self._scroll, 1)
        self.addWidget(holder(body))
        self.setMinimumWidth(scaled(340))

        session.form_requested.connect(self.open_method)
        session.changed.connect(self._follow_project)
        session.item_shown.connect(self._open_step)
        session.table_shown.connect(self._follow_table)
        session.replaced.connect(self._follow_table)
        session.runs.state_changed.connect(self._show_buttons)
        running.refused.connect(self._show_refusal)

    @property
    def method(self) -> Method:
        assert self._draft is not None
        return find_method(self._draft.method_id)

    def draft(self) -> Draft | None:
        return replace(self._draft, options=self.form.everything()) if self._draft and self.form else None

    def restore(self, draft: Draft | None) -> None:
        if draft is not None:
            self._show(draft)

    def open_method(self, method_id: str, options: Mapping[str, Any]) -> None:
        """Starts a new step on the table on show, with the options that the last form shares with it."""
        self._session.flush_requested.emit()
        method = find_method(method_id)
        table_id = None if method.table == "none" else self._session.table_id
        carried = self._carried_to(method) if self._draft and self._draft.table_id == table_id else {}
        self._show(Draft(method_id, table_id, self._suggested(method, table_id, carried | dict(options))))

    def run(self, *, as_new: bool = False) -> None:
        if self._session.runs.current is not None or self.form is None:
            return
        if (typing := QApplication.focusWidget()) and self.form.isAncestorOf(typing):
            self.run_button.setFocus()  # Closes a cell of a grid that is still being typed in.
        self._session.flush_requested.emit()
        assert self._draft is not None
        self.form.clear_errors()
        self._clear_refusal()
        self._submitted = self._step_on_show(as_new=as_new)
        self._running.run(self._submitted)

    def load_example(self, example: Example) -> None:
        method, language = self.method, current_language()
        options = substituted(example.options_in(language, method.options), self._with_sample_as_table)
        table_id = self._sample_table(example.sample) if example.sample else None
        self._show(Draft(method.id, table_id, options))
        if table_id:
            self._session.show_table(table_id)

    def _step_on_show(self, *, as_new: bool = False) -> Step:
        assert self._draft is not None and self.form is not None
        project, options = self._session.project, self.form.options()
        earlier = None if as_new else project.steps.get(self._draft.step_id or "")
        step = earlier or Step(self._draft.method_id, None, {}, project.style.language)
        table_id = None if unopened_table(self.method, options) else self._draft.table_id
        return replace(step, table_id=table_id, options=options)

    def _offer_examples(self) -> None:
        chosen = self.form.everything() if self.form else {}
        examples = self.method.examples_for(chosen)
        if len(examples) == 1:
            self.load_example(examples[0])
            return
        menu = popup_menu(self)
        for example in examples:
            add_action(menu, example.title or self.method.name, partial(self.load_example, example))
        menu.popup(self.example_button.mapToGlobal(self.example_button.rect().topLeft()))

    def _with_sample_as_table(self, value: Any) -> Any:
        return TableLink(self._sample_table(value)) if isinstance(value, Sample) else value

    def _sample_table(self, sample: Sample) -> str:
        name = str(sample.title)
        for source in self._session.project.tables:
            if source.name == name and source.origin.notes == (sample.source,) and not source.edits:
                return source.id
        source = SourceTable(name, sample.table(current_language()), Origin(notes=(sample.source,)))
        self._session.commit(msg("Load an example"), operations.add_table, source)
        return source.id

    def _carried_to(self, method: Method) -> dict[str, Any]:
        filled = self.form.options() if self.form and method is not self.method else {}
        return method.options.inherited(self.method.options, filled)

    def _suggested(self, method: Method, table_id: str | None, given: Mapping[str, Any]) -> dict[str, Any]:
        table = view(self._session.project, table_id)
        if table is None:
            return dict(given)
        selected = table.select(self._session.selected_columns)
        from_selection = method.options.suggested(selected, given) if len(selected.columns) > 1 else given
        return method.options.suggested(table, from_selection)

    def _make_context(self, draft: Draft) -> Context:
        project = self._session.project
        unopened = unopened_table(find_method(draft.method_id), draft.options)
        table = unopened or view(project, draft.table_id) or Table.of([])
        step = project.steps.get(draft.step_id or "")
        own = (step.column_names if step else None) or {}
        return Context(
            table.with_columns(column for column in table.columns if column.id not in own),
            project,
            draft.table_id,
            draft.step_id,
            self._session.glances,
        )

    def _show(self, draft: Draft, *, in_place: bool = False) -> None:
        scrolled, was_unfolded = (
            self._scroll.verticalScrollBar().value(),
            bool(self.form and self.form.fold.isChecked()),
        )
        self._draft, self._context = draft, self._make_context(draft)
        self.form = OptionsForm(self.method.options, self._context, draft.options)
        self.form.changed.connect(self._clear_refusal)
        for name, entry in self.form.rows.items():
            take = partial(self._take_tables, draft.method_id, name)
            entry.editor.file_requested.connect(partial(self._session.tables_requested.emit, take))
        self.preview.watch(self.method, self.form, self._follow_project)
        if old := self._scroll.takeWidget():
            old.setParent(self)
            old.deleteLater()
        self._scroll.setWidget(self.form)
        if in_place:
            self.form.fold.setChecked(was_unfolded)
            soon(self, partial(self._scroll.verticalScrollBar().setValue, scrolled))
        self._summary.setText(str(self.method.summary))
        self._clear_refusal()
        self._show_heading()
        self.setCurrentIndex(1)
        self.method_changed.emit(draft.method_id)

    def _take_tables(self, method_id: str, option: str, table_ids: list[str]) -> None:
        if self.form and self.method.id == method_id:
            self.form.editor(option).take_tables(table_ids)

    def _show_heading(self) -> None:
        assert self._draft is not None
        project, table_id = self._session.project, self._draft.table_id
        step = project.steps.get(self._draft.step_id or "")
        self._name.setText(str(title_of(step) if step and step.title else self.method.name))
        names = {key: name for key, name in project.table_names().items() if key != self._draft.step_id}
        self.tables.clear()
        if table_id not in names or self.method.table == "optional":
            self.tables.add(None, tr("None"))
        for key, name in names.items():
            self.tables.add(key, name, "mdi6.table")
        self.tables.choose(table_id)
        self._table_row.setVisible(self.method.table != "none")
        self._show_buttons()

    def _show_buttons(self) -> None:
        is_rerun = self._draft is not None and self._draft.step_id in self._session.project.steps
        self.run_button.setText(tr("Rerun") if is_rerun else tr("Run"))
        self.run_as_new_button.setVisible(is_rerun)
        for each in (self.run_button, self.run_as_new_button):
            each.setEnabled(self._session.runs.current is None)

    def _move_to(self, table_id: str | None, *, as_new: bool = False) -> None:
        """Keeps the settings, and the columns that the other table has too."""
        draft = self.draft()
        if draft is None or draft.table_id == table_id:
            return
        table = view(self._session.project, table_id)
        model, names = self.method.options, table.names if table else []
        kept = {
            name: value
            for name, value in draft.options.items()
            if value is not None and set(model.columns_named({name: value}, names)) <= set(names)
        }
        options = self._suggested(self.method, table_id, kept)
        self._show(Draft(draft.method_id, table_id, options, None if as_new else draft.step_id))

    def _follow_table(self) -> None:
        if self._draft is None or self.method.table == "none":
            return
        # Looking at a step's own output, or at its second table, must not upset its form.
        project, draft = self._session.project, self.draft()
        is_idle_on_a_table = self._draft.table_id in project.table_names()
        looked_at = self._session.table_id
        belongs_to_form = draft and (
            looked_at == draft.step_id or TableLink(looked_at or "") in links_in(draft.options)
        )
        if not (is_idle_on_a_table and belongs_to_form):
            self._move_to(looked_at, as_new=True)

    def _open_step(self) -> None:
        step = self._session.project.steps.get(self._session.item_id or "")
        if step is None:
            return
        draft = Draft(step.method_id, step.table_id, step.options, step.id)
        just_ran = self._submitted is not None and self._submitted.id == step.id
        self._submitted = None
        if not just_ran:
            self._show(draft)
        elif (typed := self.draft()) and typed.method_id == step.method_id:
            self._draft = replace(typed, step_id=step.id)
            self._follow_project()

    def _follow_project(self) -> None:
        """Builds the form again when what it can point at has changed, keeping what was typed."""
        draft, old = self.draft(), self._context
        if draft is None or old is None:
            return
        if self._has_just_made_its_step(draft, old):
            assert self._submitted is not None
            self._draft = draft = replace(draft, step_id=self._submitted.id)
        new = self._make_context(draft)
        before, after = (context.project.steps.get(draft.step_id or "") for context in (old, new))
        self._context = new
        if before and after and before.result is not after.result and self._submitted is None:
            self._show(replace(draft, table_id=after.table_id, options=after.options), in_place=True)
        elif _offers(old) != _offers(new):
            names = operations.renamed_columns({column.id: column.name for column in old.table.columns}, new.table)
            self._show(replace(draft, options=self.method.options.renamed(draft.options, names)), in_place=True)
        else:
            self._show_heading()

    def _has_just_made_its_step(self, draft: Draft, old: Context) -> bool:
        step = self._submitted
        if step is None or step.method_id != draft.method_id:
            return False
        return step.id in self._session.project.steps and step.id not in old.project.steps

    def _clear_refusal(self) -> None:
        self.error.hide()
        clear(self._remedy)

    def _show_refusal(self, step: Step, error: InputError) -> None:
        self._submitted = None
        clear(self._remedy)
        if remedy := error.remedy:
            options = {**step.options, **remedy.options} if remedy.method_id == step.method_id else remedy.options
            self._remedy.addWidget(link(remedy.label, partial(self.open_method, remedy.method_id, options)))
        if self.form is None or self.method.id != step.method_id:
            self._session.failed.emit(error)
        elif beside_field := self.form.show_error(error):
            soon(beside_field, partial(self._scroll.ensureWidgetVisible, beside_field))
        else:
            self.error.setText(str(error))
            self.error.show()


def _offers(context: Context) -> list[Any]:
    columns = [(column.name, column.kind) for column in context.table.columns]
    tables = {key: name for key, name in context.project.table_names().items() if key != context.step_id}
    return [columns, tables, [(step.id, step.title) for step in context.earlier_steps()]]
