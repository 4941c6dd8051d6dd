"""Grade standards and membership functions, plotted as they are typed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QLabel, QLineEdit, QTableWidgetItem, QWidget

from mmdesk.core import evaluation as core
from mmdesk.errors import InputError
from mmdesk.gui.form.editor import Context, Editor, edits, number_text, typed_number, typed_numbers
from mmdesk.gui.form.editors.entry_grid import RowwiseGrid
from mmdesk.gui.theme import colors
from mmdesk.gui.widgets import STRETCH, Chooser, clear, label, link, row, stack, tip
from mmdesk.i18n import tr
from mmdesk.methods.evaluation import fuzzy_fields
from mmdesk.methods.evaluation.fuzzy_fields import SHAPES, TYPES, read_function
from mmdesk.methods.evaluation.membership_report import curve_points
from mmdesk.methods.inputs import LARGEST_NUMBER
from mmdesk.methods.options import Option

_CURVE_COLORS = ("#3b82f6", "#f08c00", "#2f9e44", "#e03131", "#9c6ade", "#0ca5b0")
_MOST_TICKS = 300
_NARROWEST_STANDARD = 44


class CurvePlot(QWidget):
    """Drawn by hand, since it changes with every key."""

    def __init__(self) -> None:
        super().__init__()
        self.curves: dict[int, core.Membership] = {}
        self._grades: list[str] = []
        self._values = np.empty(0)
        self.setFixedHeight(130)

    def show_curves(self, grades: list[str], curves: dict[int, "core.Membership"], values: np.ndarray) -> None:
        """The factor's `values` are ticks along the axis, which show whether the curves suit the data."""
        self._grades, self.curves, self._values = grades, curves, values
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        line = self.fontMetrics().height()
        frame = QRectF(self.rect()).adjusted(16, line + 2, -6, -line - 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(frame, QColor(colors().surface))
            painter.setPen(QColor(colors().line))
            painter.drawRect(frame)
            painter.setPen(QColor(colors().muted))
            painter.drawText(QPointF(2, frame.top() + line / 3), "1")
            painter.drawText(QPointF(2, frame.bottom()), "0")
            if self.curves:
                self._paint_curves(painter, frame)
            else:
                painter.drawText(frame, Qt.AlignmentFlag.AlignCenter, tr("The curves appear as you type."))

    def _paint_curves(self, painter: QPainter, frame: QRectF) -> None:
        x = np.union1d(curve_points(list(self.curves.values())), self._values)
        across = frame.left() + (x - x[0]) / np.ptp(x) * frame.width()
        for tick in np.interp(self._values, x, across):
            painter.drawLine(QPointF(tick, frame.bottom()), QPointF(tick, frame.bottom() - 6))
        metrics, free_from = self.fontMetrics(), 0.0
        for corner in sorted({corner for curve in self.curves.values() for corner in curve.corners}):
            width = metrics.horizontalAdvance(text := f"{corner:g}")
            if (left := float(np.interp(corner, x, across)) - width / 2) >= free_from:
                painter.drawText(QPointF(left, frame.bottom() + metrics.ascent() + 2), text)
                free_from = left + width + 6
        for place, curve in self.curves.items():
            heights = curve(x)
            painter.setPen(QPen(QColor(_CURVE_COLORS[place % len(_CURVE_COLORS)]), 1.6))
            down = frame.bottom() - heights * frame.height()
            painter.drawPolyline([QPointF(*point) for point in zip(across, down, strict=True)])
            peak = across[heights >= heights.max() - 0.01]
            room = frame.width() / len(self._grades)
            name = metrics.elidedText(self._grades[place], Qt.TextElideMode.ElideRight, int(room))
            width = metrics.horizontalAdvance(name)
            left = np.clip((peak[0] + peak[-1] - width) / 2, frame.left(), frame.right() - width)
            painter.drawText(QPointF(left, frame.top() - 4), name)


class FactorsByGradeEditor(Editor):
    """Follows the factors and grades. What was typed is kept by the grade's place, so it survives a renaming."""

    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self.factors: list[str] = []
        self.grades: list[str] = []
        self.plot = CurvePlot()
        self.hint, self.problem = label(role="muted"), label(role="error")

    def follow(self, options: Mapping[str, Any]) -> None:
        factors, grades = list(options.get("columns") or ()), list(map(number_text, options.get("grades") or ()))
        if (factors, grades) != (self.factors, self.grades):
            self.factors, self.grades = factors, grades
            self.refill()

    def refill(self) -> None:
        raise NotImplementedError

    def show_curves(self, factor: str | None, curves: dict[int, "core.Membership"], problems: list[str]) -> None:
        table, values = self.context.table, np.empty(0)
        if factor is not None and factor in table and table[factor].kind == "number":
            values = table[factor].cells.to_numpy()
            values = values[np.abs(values) < LARGEST_NUMBER]
        hint = ""
        if not self.factors or not self.grades:
            hint = tr("First choose the factors and type the grades.")
        elif len(values):
            ends = {"low": values.min(), "high": values.max()}
            hint = tr("In the table, “{factor}” runs from {low} to {high}.", factor=factor, **ends)
        self.plot.show_curves(self.grades, curves, values[:: len(values) // _MOST_TICKS + 1])
        for line, text in ((self.hint, hint), (self.problem, "\n".join(problems))):
            line.setText(text)
            line.setVisible(bool(text))


@edits(fuzzy_fields.Standards)
class StandardsEditor(FactorsByGradeEditor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._typed: dict[tuple[str, int], str] = {}
        self.grid = RowwiseGrid([])
        self.grid.itemChanged.connect(self._note_typing)
        self.grid.currentCellChanged.connect(self._draw)
        self.setLayout(stack(self.grid, self.plot, self.hint, self.problem, spacing=3))

    def value(self) -> dict[str, list[Any]] | None:
        rows = {factor: self._numbers(factor) for factor in self.factors}
        return {factor: cells for factor, cells in rows.items() if any(cell is not None for cell in cells)} or None

    def set_value(self, value: Any) -> None:
        entries = (value or {}).items()
        self._typed = {
            (factor, place): number_text(cell) for factor, cells in entries for place, cell in enumerate(cells)
        }
        self.refill()

    def refill(self) -> None:
        self.grid.blockSignals(True)
        self.grid.setColumnCount(len(self.grades) + 1)
        self.grid.setHorizontalHeaderLabels([tr("Factor", "evaluation"), *self.grades])
        self.grid.set_rows(len(self.factors))
        for down, factor in enumerate(self.factors):
            self.grid.put(down, 0, factor, editable=False)
            for place in range(len(self.grades)):
                self.grid.put(down, place + 1, self._typed.get((factor, place), ""))
        self.grid.blockSignals(False)
        self._fit_names()
        self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_names()

    def _fit_names(self) -> None:
        """The factors get all the room that the grades can spare."""
        header = self.grid.horizontalHeader()
        widths = [max(header.sectionSizeHint(place + 1), _NARROWEST_STANDARD) for place in range(len(self.grades))]
        fits = sum(widths) < 0.75 * self.width()
        for place, width in enumerate(widths, start=1):
            header.setSectionResizeMode(place, QHeaderView.ResizeMode.Fixed if fits else QHeaderView.ResizeMode.Stretch)
            header.resizeSection(place, width)

    def _numbers(self, factor: str) -> list[Any]:
        return [typed_number(self._typed.get((factor, place), "")) for place in range(len(self.grades))]

    def _note_typing(self, item: QTableWidgetItem) -> None:
        self._typed[self.factors[item.row()], item.column() - 1] = item.text()
        self._draw()
        self.changed.emit()

    def _draw(self) -> None:
        assert isinstance(self.option.field, fuzzy_fields.Standards)
        current = max(self.grid.currentRow(), 0)
        factor = self.factors[current] if current < len(self.factors) else None
        curves, problems = [], []
        if factor is not None and self.grades and None not in (numbers := self._numbers(factor)):
            try:
                curves = core.standard_memberships(self.option.field.parse_entry(numbers))
            except InputError as error:
                problems.append(tr("“{column}”: {problem}", column=factor, problem=error.message))
        self.show_curves(factor, dict(enumerate(curves)), problems)


@dataclass(frozen=True)
class _Draft:
    type: str
    shape: str = "trapezoid"
    parameters: str = ""


@edits(fuzzy_fields.MembershipFunctions)
class FunctionsEditor(FactorsByGradeEditor):
    """One factor at a time, with a type, a shape and parameters for each grade."""

    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._drafts: dict[tuple[str, int], _Draft] = {}
        self.lines: list[QLineEdit] = []
        self.factor = Chooser()
        self.factor.currentIndexChanged.connect(self._show_factor)
        self._rows = stack(spacing=8)
        self._next = link(tr("Go to the next factor without functions"), self._choose_unfinished)
        self.setLayout(
            stack(self.factor, self.plot, self.hint, self._rows, self.problem, row(self._next, STRETCH), spacing=3)
        )

    def value(self) -> list[dict[str, Any]] | None:
        return [
            {"factor": factor, "grade": grade, **vars(draft), "parameters": typed_numbers(draft.parameters)}
            for factor in self.factors
            for place, grade in enumerate(self.grades)
            if (draft := self._drafts.get((factor, place))) and draft.parameters.strip()
        ] or None

    def set_value(self, value: Any) -> None:
        self._drafts = {
            (each["factor"], self.grades.index(grade)): _Draft(
                each["type"], each["shape"], number_text(each["parameters"])
            )
            for each in value or ()
            if (grade := number_text(each["grade"])) in self.grades
        }
        self._show_factor()

    def refill(self) -> None:
        current = self.factor.value()
        self.factor.blockSignals(True)
        self.factor.clear()
        for factor in self.factors:
            self.factor.add(factor, factor)
        self.factor.choose(current)
        self.factor.blockSignals(False)
        self._show_factor()

    def _show_factor(self) -> None:
        clear(self._rows)
        self.lines = []
        for place, grade in enumerate(self.grades if self.factors else ()):
            usual = "small" if place == 0 else "large" if place == len(self.grades) - 1 else "middle"
            draft = self._drafts.get((self.factor.value(), place), _Draft(usual))
            types, shapes, line = Chooser(TYPES, draft.type), Chooser(SHAPES, draft.shape), QLineEdit(draft.parameters)
            names = label(wrap=False, role="muted")
            note = partial(self._note_typing, place, types, shapes, line, names)
            for signal in (types.currentIndexChanged, shapes.currentIndexChanged, line.textChanged):
                signal.connect(lambda _, note=note: note())
            for part in (types, shapes, line):
                part.setAccessibleName(grade)
            _explain(draft, names, line)
            self._rows.addLayout(stack(label(grade, "caption"), row(types, shapes), row(names, line), spacing=2))
            self.lines.append(line)
        self._draw()

    def _note_typing(self, place: int, types: Chooser, shapes: Chooser, line: QLineEdit, names: QLabel) -> None:
        draft = self._drafts[self.factor.value(), place] = _Draft(types.value(), shapes.value(), line.text())
        _explain(draft, names, line)
        self._draw()
        self.changed.emit()

    def _draw(self) -> None:
        curves, problems = {}, []
        for place, grade in enumerate(self.grades):
            if (draft := self._drafts.get((self.factor.value(), place))) and draft.parameters.strip():
                try:
                    curves[place] = read_function(draft.type, draft.shape, typed_numbers(draft.parameters))
                except InputError as error:
                    problems.append(tr("“{column}”: {problem}", column=grade, problem=error.message))
        self.show_curves(self.factor.value(), curves, problems)
        self._next.setVisible(bool(curves and self._unfinished()))

    def _unfinished(self) -> list[str]:
        begun = {factor for (factor, _), draft in self._drafts.items() if draft.parameters.strip()}
        return [factor for factor in self.factors if factor not in begun]

    def _choose_unfinished(self) -> None:
        self.factor.choose(self._unfinished()[0])
        self.lines[0].setFocus()


def _explain(draft: _Draft, names: QLabel, line: QLineEdit) -> None:
    names.setText(", ".join(core.parameter_names(draft.type, draft.shape)) + " =")
    if draft.shape in ("trapezoid", "parabola", "ridge"):
        meaning = {
            "small": tr("Falls from a to b"),
            "middle": tr("Up from a to b, down from c to d"),
            "large": tr("Rises from a to b"),
        }[draft.type]
    elif draft.shape == "rectangle":
        meaning = tr("Where it jumps")
    else:
        meaning = tr("Its place, then its spread")
    line.setPlaceholderText(meaning)
    line.setToolTip(tip(meaning))
