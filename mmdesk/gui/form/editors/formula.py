"""The editor of formulas: a box, the formulas typeset beneath it, and any mistake marked as the user types."""

from collections.abc import Iterator, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from mmdesk.formula import FormulaError, Source, statements, tokenize
from mmdesk.formula.tokens import KEYWORDS
from mmdesk.gui.form.editor import Context, Editor, edits
from mmdesk.gui.form.editors.formula_box import FormulaBox
from mmdesk.gui.form.editors.formula_picker import insert_menu
from mmdesk.gui.form.options_form import OptionsForm
from mmdesk.gui.jobs import Job
from mmdesk.gui.results.formula_view import FormulaPreview
from mmdesk.gui.widgets import label, link, row, stack, tip
from mmdesk.i18n import listing, msg, tr
from mmdesk.methods.formula_field import PARAMETERS, FormulaText, Review
from mmdesk.methods.links import StepLink, TableLink, substituted
from mmdesk.methods.options import Option
from mmdesk.project.views import view
from mmdesk.report.notation import statement_latex
from mmdesk.tables import Table

_PAUSE_MS = 350
_PREVIEW_LINES = 4
_LONGEST_PREVIEW = 1_500


@edits(FormulaText)
class FormulaEditor(Editor):
    placement = "alone"

    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        assert isinstance(option.field, FormulaText)
        self._field = option.field
        self._options: Mapping[str, Any] = {}
        self._missing: list[str] = []
        self.box = FormulaBox(self._field.dialect, context.table.names, self._field.lines, self._names)
        self.box.setPlaceholderText(self._field.hint and tr("e.g. {formula}", formula=self._field.hint))
        self._text = ""
        self.box.textChanged.connect(self._note_change)
        self.insert_button = link(tr("Insert…"), self._offer_insertions)
        self.insert_button.setStyleSheet("padding: 0 2px")
        self.problem = label(role="error")
        self.declare_button = link(tr("Declare the missing names"), lambda: self.box.add_lines(self._missing))
        self.preview = FormulaPreview()
        heading = row(label(self._field.label), self.insert_button)
        heading.setStretch(0, 1)
        self.setLayout(stack(heading, self.box, self.problem, self.declare_button, self.preview, spacing=3))
        self.problem.hide()
        self.declare_button.hide()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._request_review)
        self._job_key = key = object()
        if lane := context.glances:
            self.destroyed.connect(lambda: lane.drop(key))
        self._typeset_later = QTimer(self, singleShot=True, interval=_PAUSE_MS // 2)
        self._typeset_later.timeout.connect(self._typeset)
        self.box.cursorPositionChanged.connect(self._typeset_later.start)

    def value(self) -> str | None:
        return self.box.toPlainText() or None

    def set_value(self, value: Any) -> None:
        self.box.setPlainText("\n".join(value) if isinstance(value, list | tuple) else str(value or ""))

    def follow(self, options: Mapping[str, Any]) -> None:
        self._options = options
        if self._field.check or self._field.completion:
            self._pause.start()

    def show_problem(self, error: FormulaError | None) -> None:
        is_here = error is not None and error.span.source.text == self.box.toPlainText()
        self.box.underline((error.span.start, error.span.end) if error and is_here else None)
        self.problem.setText(str(error.problem) if error else "")
        refusal = self._refusal()
        self.problem.setVisible(error is not None and (refusal is None or refusal.isHidden()))
        if refusal:
            refusal.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A refused run puts its own message under the box, and one is enough."""
        if event.type() == QEvent.Type.Show:
            self.problem.hide()
        return False

    def _note_change(self) -> None:
        """Coloring the text also counts as a change to Qt."""
        if self._text != self.box.toPlainText():
            self._text = self.box.toPlainText()
            self._typeset_later.start()
            self.changed.emit()

    def _form(self) -> OptionsForm | None:
        parent = self.parentWidget()
        while parent is not None and not isinstance(parent, OptionsForm):
            parent = parent.parentWidget()
        return parent

    def _refusal(self) -> QWidget | None:
        form = self._form()
        return form.rows[self.option.name].error if form and self.option.name in form.rows else None

    def _siblings(self) -> list["FormulaEditor"]:
        form = self._form()
        return form.findChildren(FormulaEditor) if form else [self]

    def _resolved_options(self) -> dict[str, Any]:
        def resolved(value: Any) -> Any:
            if isinstance(value, StepLink):
                step = self.context.project.steps.get(value.id)
                return step.result.report if step and step.result else None
            return view(self.context.project, value.id) or Table.of([]) if isinstance(value, TableLink) else value

        return substituted(self._options, resolved)

    def _other_tables(self) -> Mapping[str, Table]:
        return self._resolved_options().get("tables") or {}

    def _names(self) -> Iterator[str]:
        for table in (self.context.table, *self._other_tables().values()):
            yield from table.names
        yield from self._other_tables()
        yield from self._options.get("links") or ()
        for editor in self._siblings():
            dialect = editor._field.dialect
            for token in tokenize(editor.box.toPlainText()):
                is_word = token.word in KEYWORDS or token.word in dialect.functions or token.word in dialect.reserved
                if token.kind == "name" and not is_word:
                    yield token.value

    def _offer_insertions(self) -> None:
        tables = {"": self.context.table, **self._other_tables()}
        menu = insert_menu(
            self.box, self._field.dialect, tables, with_sets=self._field is PARAMETERS and "tables" in self._options
        )
        menu.popup(self.insert_button.mapToGlobal(self.insert_button.rect().bottomLeft()))

    def _request_review(self) -> None:
        """In the background, since a model of 100,000 variables takes a dozen frames to check."""
        arguments = (self._resolved_options(), self.context.table)
        if lane := self.context.glances:
            lane.submit(Job(self._field.review, arguments, self._show_review, key=self._job_key))
        else:
            self._show_review(self._field.review(*arguments))

    def _show_review(self, review: Review) -> None:
        mistake = review.mistake
        for editor in self._siblings() if self._field.check else ():
            editor.show_problem(mistake if mistake and mistake.field == editor.option.name else None)
        self._missing = review.missing_lines
        self.declare_button.setVisible(bool(self._missing))
        self.declare_button.setToolTip(tip(msg("Adds: {lines}", lines=listing(self._missing))))

    def _typeset(self) -> None:
        self.preview.show_lines(self._preview_lines())

    def _preview_lines(self) -> list[str]:
        """The statements around the cursor that can be read so far."""
        try:
            source = Source(self.box.toPlainText(), callables=frozenset(self._options.get("links") or ()))
            typed = statements(source, self._field.dialect)
        except FormulaError:
            return []
        current = sum(statement.span.end < self.box.textCursor().position() for statement in typed)
        first = max(0, min(current, len(typed) - 1) - _PREVIEW_LINES + 1)
        lines = []
        for statement in typed[first : first + _PREVIEW_LINES]:
            try:
                line = statement_latex(statement)
                if len(line) <= _LONGEST_PREVIEW:
                    lines.append(line)
            except (FormulaError, ValueError, RecursionError):
                continue
        return lines + [r"\vdots"] * (len(typed) > first + _PREVIEW_LINES)
