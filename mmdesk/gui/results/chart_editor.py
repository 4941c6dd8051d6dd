"""Edits one chart, with a live preview."""

from functools import partial

import numpy as np
import pyarrow as pa
from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QScrollArea,
    QTabWidget,
    QWidget,
)

from mmdesk.charts.palette import THEMES, palette_slots, series_color
from mmdesk.charts.size import size_cm
from mmdesk.errors import InputError
from mmdesk.gui.form.editor import number_text
from mmdesk.gui.results.chart_view import ChartView
from mmdesk.gui.widgets import STRETCH, Chooser, button, holder, label, row, stack, tool
from mmdesk.i18n import msg, tr
from mmdesk.methods.fields import parse_number
from mmdesk.report import Axis, Chart, ChartEdits, Style
from mmdesk.report.marks import Contour, HeatMap, Mark, Pie
from mmdesk.report.style import FULL_WIDTH_CM, HALF_WIDTH_CM, AxisEdits, SeriesEdits
from mmdesk.tables.dates import parse_dates

_PAUSE_MS = 200
_MOST_SERIES = 30


class AxisFields:
    def __init__(self, form: QFormLayout, heading: str, axis: Axis, style: Style, is_dates: bool) -> None:
        self._axis = axis
        self._is_dates = is_dates
        self.label = QLineEdit(placeholderText=style.say(axis.label))
        self.low, self.high = (QLineEdit(placeholderText=tr("Automatic")) for _ in range(2))
        self.log = QCheckBox(tr("Log scale"))
        form.addRow(label(heading, "caption"))
        form.addRow(tr("Label", "axis"), self.label)
        if axis.categories is None:
            form.addRow(tr("Range", "axis"), row(self.low, label("–", wrap=False), self.high))
        if axis.categories is None and not is_dates:
            form.addRow("", self.log)

    def show(self, edits: AxisEdits) -> None:
        self.label.setText(edits.label or "")
        for line, end in ((self.low, edits.low), (self.high, edits.high)):
            line.setText(
                str(np.datetime64(round(end), "D")) if self._is_dates and end is not None else number_text(end)
            )
        self.log.setChecked(self._axis.log if edits.log is None else edits.log)

    def edits(self) -> AxisEdits:
        low, high = self._end(self.low.text()), self._end(self.high.text())
        if low is not None and high is not None and low >= high:
            raise InputError(msg("The low end of a range must be below its high end."))
        if self.log.isChecked() and any(end is not None and end <= 0 for end in (low, high)):
            raise InputError(msg("The range of a log scale must be above 0."))
        log = None if self.log.isChecked() == self._axis.log else self.log.isChecked()
        return AxisEdits(self.label.text() or None, low, high, log)

    def _end(self, text: str) -> float | None:
        if not text.strip():
            return None
        if not self._is_dates:
            return min(max(parse_number(text), -1e150), 1e150)
        date = parse_dates(pa.array([text.strip()]))[0]
        if not date.is_valid:
            raise InputError(msg("“{value}” is not a date. Write it like 2023-07-01.", value=text))
        return date.value / 86_400e6  # Matplotlib counts days since 1970.


class ChartEditor(QDialog):
    def __init__(self, parent: QWidget, chart: Chart, style: Style, edits: ChartEdits) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Edit the chart"))
        self.resize(1060, 600)
        self._chart = chart
        self._style = style
        self._edits = edits
        self._colors: dict[str, str | None] = {}
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._preview)
        self.preview = ChartView(chart, style, edits, tallest=510)
        self.problem = label(role="error")
        tabs = QTabWidget(documentMode=True)
        tabs.tabBar().setDrawBase(False)
        tabs.setFixedWidth(370)
        for name, fill in (
            (tr("General"), self._fill_general),
            (tr("Axes"), self._fill_axes),
            (tr("Series", "chart"), self._fill_series),
        ):
            form = QFormLayout(verticalSpacing=8)
            fill(form)
            page = QScrollArea(widgetResizable=True)
            page.setWidget(holder(form))
            tabs.addTab(page, name)
        self.ok_button = button(tr("OK"), self._confirm, primary=True)
        reset = button(tr("Reset"), partial(self._show, ChartEdits()))
        buttons = row(reset, self.problem, STRETCH, button(tr("Cancel"), self.reject), self.ok_button)
        buttons.setStretch(1, 9)
        body = row(holder(stack(STRETCH, self.preview, STRETCH, margin=8), "paper"), tabs, spacing=10)
        body.setStretch(0, 1)
        self.setLayout(stack(body, buttons, margin=12, spacing=10))
        self._show(edits)
        self._watch_fields()

    def edits(self) -> ChartEdits:
        return self._edits

    def _fill_general(self, form: QFormLayout) -> None:
        self.title = QLineEdit(placeholderText=self._style.say(self._chart.title))
        self.title_inside = QCheckBox(tr("Also draw it in the picture"))
        self.width_cm, self.height_cm = _spin(4, 40, " cm", 0.5), _spin(2.5, 40, " cm", 0.5)
        self.height_cm.setSpecialValueText(tr("Automatic"))
        presets = {tr("Full width"): FULL_WIDTH_CM, tr("Half width"): HALF_WIDTH_CM}
        self.font_size = _spin(5, 28, " pt", 0.5)
        self.typeface = Chooser(
            {None: tr("As the theme"), "serif": tr("Serif (Song, Times)"), "sans": tr("Sans serif (Hei)")}
        )
        shown = {None: tr("Automatic"), True: tr("Show"), False: tr("Hide")}
        self.grid, self.value_labels = Chooser(shown), Chooser(shown)
        outside = {"auto": tr("Automatic"), "top": tr("Above"), "bottom": tr("Below"), "right": tr("On the right")}
        corners = {
            "upper left": tr("Upper left"),
            "upper right": tr("Upper right"),
            "lower left": tr("Lower left"),
            "lower right": tr("Lower right"),
        }
        self.legend = Chooser(outside | corners | {"none": tr("Hide")})
        form.addRow(tr("Title"), self.title)
        form.addRow("", self.title_inside)
        form.addRow(tr("Width"), self.width_cm)
        form.addRow("", row(*(button(name, partial(self.width_cm.setValue, width)) for name, width in presets.items())))
        form.addRow(tr("Height"), self.height_cm)
        form.addRow(tr("Font"), self.typeface)
        form.addRow(tr("Font size"), self.font_size)
        form.addRow(tr("Legend"), self.legend)
        form.addRow(tr("Grid"), self.grid)
        form.addRow(tr("Value labels"), self.value_labels)

    def _fill_axes(self, form: QFormLayout) -> None:
        panel = self._chart.panels[0]
        across, up = (panel.y, panel.x) if panel.horizontal else (panel.x, panel.y)
        is_dates = any(np.asarray(getattr(mark, "x", None)).dtype.kind == "M" for mark in panel.marks)
        self.horizontal = AxisFields(form, tr("Horizontal axis"), across, self._style, is_dates)
        self.vertical = AxisFields(form, tr("Vertical axis"), up, self._style, is_dates=False)

    def _fill_series(self, form: QFormLayout) -> None:
        marks: dict[str, Mark] = {}
        for mark in (mark for panel in self._chart.panels for mark in panel.marks):
            if not isinstance(mark, HeatMap | Contour | Pie) and (mark.label is not None or mark.tone == "series"):
                marks.setdefault(mark.id, mark)
        self._marks = dict(list(marks.items())[:_MOST_SERIES])
        self.series_names = {}
        self._swatches = {}
        for key, mark in self._marks.items():
            self.series_names[key] = QLineEdit(
                placeholderText=self._style.say(mark.label) if mark.label else tr("Not in the legend")
            )
            self._swatches[key] = tool("mdi6.square", tr("Color"), partial(self._pick_color, key))
            form.addRow(self._swatches[key], self.series_names[key])
        if not marks:
            form.addRow(label(tr("This chart takes its colors from the theme."), "muted"))

    def _watch_fields(self) -> None:
        def schedule() -> None:
            self._timer.start()

        for line in self.findChildren(QLineEdit):
            line.textChanged.connect(schedule)
        for box in self.findChildren(QCheckBox):
            box.toggled.connect(schedule)
        for chooser in self.findChildren(Chooser):
            chooser.currentIndexChanged.connect(schedule)

    def _show(self, edits: ChartEdits) -> None:
        self.title.setText(edits.title or "")
        self.title_inside.setChecked(edits.title_inside)
        self.width_cm.setValue(size_cm(self._chart, edits)[0])
        self.height_cm.setValue(edits.height_cm or 0)
        self.font_size.setValue(edits.font_size or THEMES[self._style.theme].font_size)
        self.typeface.choose(edits.font)
        self.legend.choose(edits.legend)
        self.grid.choose(edits.grid)
        self.value_labels.choose(edits.value_labels)
        self.horizontal.show(edits.horizontal)
        self.vertical.show(edits.vertical)
        for key, line in self.series_names.items():
            series = edits.series.get(key, SeriesEdits())
            line.setText(series.name or "")
            self.set_color(key, series.color)

    def set_color(self, key: str, color: str | None) -> None:
        self._colors[key] = color
        swatch = QPixmap(16, 16)
        swatch.fill(self._color_of(key))
        self._swatches[key].setIcon(swatch)
        self._timer.start()

    def _color_of(self, key: str) -> QColor:
        themed = series_color(self._marks[key], THEMES[self._style.theme], palette_slots(self._chart.panels))
        return QColor(self._colors[key] or themed)

    def _pick_color(self, key: str) -> None:
        color = QColorDialog.getColor(self._color_of(key), self)
        if color.isValid():
            self.set_color(key, color.name())

    def _read(self) -> ChartEdits:
        def unless_default(value: float, default: float) -> float | None:
            return None if value == default else value

        series = {key: SeriesEdits(line.text() or None, self._colors[key]) for key, line in self.series_names.items()}
        return ChartEdits(
            title=self.title.text() or None,
            title_inside=self.title_inside.isChecked(),
            horizontal=self.horizontal.edits(),
            vertical=self.vertical.edits(),
            series={key: edits for key, edits in series.items() if edits != SeriesEdits()},
            legend=self.legend.value(),
            grid=self.grid.value(),
            value_labels=self.value_labels.value(),
            font=self.typeface.value(),
            font_size=unless_default(self.font_size.value(), THEMES[self._style.theme].font_size),
            width_cm=unless_default(self.width_cm.value(), FULL_WIDTH_CM),
            height_cm=unless_default(self.height_cm.value(), self.height_cm.minimum()),
        )

    def _preview(self) -> bool:
        try:
            self._edits = self._read()
        except InputError as error:
            self.problem.setText(str(error))
            return False
        self.problem.clear()
        self.preview.change(self._chart, self._edits)
        return True

    def _confirm(self) -> None:
        if self._preview():
            self.accept()


def _spin(least: float, most: float, unit: str, step: float) -> QDoubleSpinBox:
    return QDoubleSpinBox(minimum=least, maximum=most, suffix=unit, singleStep=step, decimals=1)
