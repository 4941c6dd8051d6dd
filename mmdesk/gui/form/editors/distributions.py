"""The editor of a simulation's inputs, with a picker that names each argument and sketches the distribution."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from mmdesk.errors import InputError
from mmdesk.formula import FormulaError, Source, statements, written
from mmdesk.gui.dialogs import show_modal
from mmdesk.gui.form.editor import Context, edits
from mmdesk.gui.form.editors.formula import FormulaEditor
from mmdesk.gui.theme import colors
from mmdesk.gui.widgets import Chooser, button, label, row
from mmdesk.i18n import tr
from mmdesk.methods.formula_field import Boxes
from mmdesk.methods.options import Option
from mmdesk.methods.simulation.distributions import DISTRIBUTIONS
from mmdesk.methods.simulation.random_model import RandomInputs, RandomOptions, read_inputs
from mmdesk.tables.snapshot import unique_name

_BINS = 60
_MOST_ARGUMENTS = 3


@edits(RandomInputs)
class RandomInputsEditor(FormulaEditor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self.pick_button = button(tr("Pick a distribution…"), self._pick, "mdi6.chart-bell-curve")
        if layout := self.layout():
            layout.addWidget(self.pick_button)

    def _pick(self) -> None:
        boxes = Boxes(RandomOptions, self._resolved_options(), self.context.table)
        dialog = DistributionDialog(self, boxes, unique_name("x", set(self._names())))
        if show_modal(dialog):
            self.box.add_lines([dialog.line()])


class Sketch(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(360, 140)
        self.heights = self.edges = np.empty(0)

    def show_draws(self, draws: np.ndarray, *, is_discrete: bool = False) -> None:
        self.heights = self.edges = np.empty(0)
        if len(draws):
            first, last = (draws.min(), draws.max()) if is_discrete else np.quantile(draws, [0.001, 0.999])
            self.heights, self.edges = np.histogram(draws, _BINS, (first, max(last, first + 1e-9 * abs(first))))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not len(self.heights):
            return
        painter = QPainter(self)
        floor, width = self.height() - self.fontMetrics().height() - 4, self.width() / _BINS
        for place, share in enumerate(self.heights / self.heights.max()):
            painter.fillRect(
                QRectF(place * width, floor * (1 - share), width - 1, floor * share), QColor(colors().accent)
            )
        painter.setPen(QColor(colors().muted))
        painter.drawLine(0, floor, self.width(), floor)
        sides = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight
        for side, value in zip(sides, self.edges[[0, _BINS // 2, -1]], strict=True):
            painter.drawText(self.rect(), side | Qt.AlignmentFlag.AlignBottom, f"{value:.4g}")


class DistributionDialog(QDialog):
    def __init__(self, parent: QWidget, boxes: Boxes, name: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Add an uncertain input"))
        self._boxes = boxes
        self.name, self.kind = QLineEdit(name), Chooser({key: each.name for key, each in DISTRIBUTIONS.items()})
        self.arguments = [QLineEdit() for _ in range(_MOST_ARGUMENTS)]
        self._captions = [label(wrap=False) for _ in self.arguments]
        self.low, self.high = QLineEdit(placeholderText="-inf"), QLineEdit(placeholderText="inf")
        self.sketch, self.verdict = Sketch(), label(role="muted")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._layout = QFormLayout(self)
        self._layout.addRow(tr("Name in formulas"), self.name)
        self._layout.addRow(tr("Distribution"), self.kind)
        for caption, argument in zip(self._captions, self.arguments, strict=True):
            self._layout.addRow(caption, argument)
        self._layout.addRow(tr("Only between"), row(self.low, self.high))
        for part in (self.sketch, self.verdict, buttons):
            self._layout.addRow(part)
        self.kind.currentIndexChanged.connect(self._name_arguments)
        for line in (self.name, *self.arguments, self.low, self.high):
            line.textEdited.connect(self._review)
        self._name_arguments()

    def line(self) -> str:
        kind = self.kind.value()
        arguments = [each.text().strip() for each in self.arguments[: len(DISTRIBUTIONS[kind].arguments)]]
        low, high = self.low.text().strip(), self.high.text().strip()
        limits = f" in {low or '-inf'}..{high or 'inf'}" if low or high else ""
        return f"{written(self.name.text().strip())} ~ {kind}({', '.join(arguments)}){limits}"

    def _name_arguments(self) -> None:
        distribution = DISTRIBUTIONS[self.kind.value()]
        numeric = [written(column.name) for column in self._boxes.table.columns if column.kind == "number"]
        for place, (caption, argument) in enumerate(zip(self._captions, self.arguments, strict=True)):
            self._layout.setRowVisible(argument, place < len(distribution.arguments))
            if place < len(distribution.arguments):
                caption.setText(str(distribution.arguments[place]))
                argument.setText(distribution.example[place] or next(iter(numeric), ""))
        self._review()

    def _review(self) -> None:
        try:
            drawn = read_inputs(statements(Source(self.line()))[0], self._boxes.scope(), self._boxes.links)[0]
        except InputError as error:
            self.verdict.setText(str(error.problem if isinstance(error, FormulaError) else error))
            self.sketch.show_draws(np.empty(0))
            self.ok.setEnabled(False)
            return
        distribution = DISTRIBUTIONS[drawn.kind]
        draws = distribution.sketch(drawn.arguments)
        draws = draws[(draws >= max(drawn.low, -1e100)) & (draws <= min(drawn.high, 1e100))]
        self.sketch.show_draws(draws, is_discrete=distribution.is_discrete)
        self.verdict.setText(self.line() if len(draws) else tr("Hardly any value falls in this range."))
        self.ok.setEnabled(True)
