"""Edits one chart, with a live preview."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QTabWidget,
    QWidget,
)

from mmdesk.charts.palette import THEMES, series_color, slots_by_panel
from mmdesk.charts.size import width_cm
from mmdesk.errors import InputError
from mmdesk.gui.results.axis_fields import add_axis_fields
from mmdesk.gui.results.chart_view import ChartView
from mmdesk.gui.widgets import STRETCH, Chooser, Scroller, button, holder, label, row, stack, tool
from mmdesk.i18n import tr
from mmdesk.report import Chart, ChartEdits, Style
from mmdesk.report.marks import Contour, HeatMap, Pie
from mmdesk.report.style import FULL_WIDTH_CM, HALF_WIDTH_CM, AxisEdits, SeriesEdits, slice_id

_PAUSE_MS = 200
_MOST_SERIES = 30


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
            (tr("Panels", "chart"), self._fill_panels),
        ):
            form = QFormLayout(verticalSpacing=8)
            fill(form)
            if form.rowCount():
                page = Scroller()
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
        self.axes = add_axis_fields(form, self._chart, self._style)

    def _fill_series(self, form: QFormLayout) -> None:
        self._series = dict(list(_series_of(self._chart, self._style).items())[:_MOST_SERIES])
        self.series_names = {}
        self._swatches = {}
        for key, (name, _) in self._series.items():
            self.series_names[key] = QLineEdit(placeholderText=name or tr("Not in the legend"))
            self._swatches[key] = tool("mdi6.square", tr("Color"), partial(self._pick_color, key))
            form.addRow(self._swatches[key], self.series_names[key])

    def _fill_panels(self, form: QFormLayout) -> None:
        panels = self._chart.panels
        self.columns = Chooser({None: tr("Automatic")} | {count: str(count) for count in range(1, 5)})
        self.panel_titles = {}
        if len(panels) > 1:
            form.addRow(tr("Panels in a row"), self.columns)
            for index, panel in enumerate(panels):
                self.panel_titles[str(index)] = line = QLineEdit(placeholderText=self._style.say(panel.title or ""))
                form.addRow(tr("Title {number}", number=index + 1), line)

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
        self.width_cm.setValue(width_cm(edits))
        self.height_cm.setValue(edits.height_cm or 0)
        self.font_size.setValue(edits.font_size or THEMES[self._style.theme].font_size)
        self.typeface.choose(edits.font)
        self.legend.choose(edits.legend)
        self.grid.choose(edits.grid)
        self.value_labels.choose(edits.value_labels)
        self.columns.choose(edits.columns)
        for key, fields in self.axes.items():
            fields.show(getattr(edits, key))
        for key, line in self.panel_titles.items():
            line.setText(edits.panel_titles.get(key, ""))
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
        _, themed = self._series[key]
        return QColor(self._colors[key] or themed)

    def _pick_color(self, key: str) -> None:
        color = QColorDialog.getColor(self._color_of(key), self)
        if color.isValid():
            self.set_color(key, color.name())

    def _read(self) -> ChartEdits:
        def unless_default(value: float, default: float) -> float | None:
            return None if value == default else value

        series = {key: SeriesEdits(line.text() or None, self._colors[key]) for key, line in self.series_names.items()}
        axes = {key: fields.edits() for key, fields in self.axes.items()}
        return ChartEdits(
            title=self.title.text() or None,
            title_inside=self.title_inside.isChecked(),
            horizontal=axes.get("horizontal", AxisEdits()),
            vertical=axes.get("vertical", AxisEdits()),
            secondary=axes.get("secondary", AxisEdits()),
            panel_titles={key: line.text() for key, line in self.panel_titles.items() if line.text()},
            columns=self.columns.value(),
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


def _series_of(chart: Chart, style: Style) -> dict[str, tuple[str, str]]:
    """The name and the color of each series, by its id."""
    theme = THEMES[style.theme]
    found: dict[str, tuple[str, str]] = {}
    for panel, slots in zip(chart.panels, slots_by_panel(chart), strict=True):
        for mark in panel.marks:
            if isinstance(mark, Pie):
                for place, name in enumerate(panel.x.categories or ()):
                    color = mark.slice_colors.get(place, theme.colors[place % len(theme.colors)])
                    found[slice_id(mark, place, panel)] = style.say(name), color
            elif not isinstance(mark, HeatMap | Contour) and (mark.label is not None or mark.tone == "series"):
                is_named = mark.id in found and found[mark.id][0]
                if not is_named:
                    found[mark.id] = style.say(mark.label or ""), series_color(mark, theme, slots)
    return found


def _spin(least: float, most: float, unit: str, step: float) -> QDoubleSpinBox:
    return QDoubleSpinBox(minimum=least, maximum=most, suffix=unit, singleStep=step, decimals=1)
