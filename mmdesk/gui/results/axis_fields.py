"""The chart editor's fields for the axes."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit

from mmdesk.errors import InputError
from mmdesk.gui.form.editor import number_text
from mmdesk.gui.widgets import label, row
from mmdesk.i18n import msg, tr
from mmdesk.methods.fields import parse_number
from mmdesk.report import Axis, Chart, Style
from mmdesk.report.marks import Contour, Diagram, HeatMap, Pie, Points3D, Radar, Surface
from mmdesk.report.style import AxisEdits
from mmdesk.tables.dates import parse_dates


class AxisFields:
    def __init__(
        self,
        form: QFormLayout,
        heading: str,
        axis: Axis,
        style: Style,
        *,
        is_dates: bool = False,
        has_label: bool = True,
        has_log: bool = False,
    ) -> None:
        self._axis = axis
        self._is_dates = is_dates
        self.label = QLineEdit(placeholderText=style.say(axis.label))
        self.low, self.high = (QLineEdit(placeholderText=tr("Automatic")) for _ in range(2))
        self.log = QCheckBox(tr("Log scale"))
        form.addRow(label(heading, "caption"))
        if has_label:
            form.addRow(tr("Label", "axis"), self.label)
        if axis.categories is None:
            form.addRow(tr("Range", "axis"), row(self.low, label("–", wrap=False), self.high))
        if axis.categories is None and has_log:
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


def add_axis_fields(form: QFormLayout, chart: Chart, style: Style) -> dict[str, AxisFields]:
    """Only for the axes that the chart has, by the name of each in `ChartEdits`."""
    framed = [panel for panel in chart.panels if not any(isinstance(mark, Pie | Diagram) for mark in panel.marks)]
    if not framed:
        return {}
    if len(framed) > 1:
        form.addRow(label(tr("These apply to every panel."), "muted"))
    panel = framed[0]
    if any(isinstance(mark, Radar) for mark in panel.marks):
        return {"vertical": AxisFields(form, tr("From the center to the rim"), panel.y, style, has_label=False)}
    painted = [mark for mark in panel.marks if isinstance(mark, HeatMap | Contour) or _has_colors(mark)]
    third = replace(panel.secondary, label=getattr(painted[0], "color_label", "")) if painted else panel.secondary
    if any(isinstance(mark, Surface | Points3D) for mark in panel.marks):
        named = {"horizontal": ("X", panel.x), "vertical": ("Y", panel.y), "secondary": ("Z", third)}
        return {key: AxisFields(form, name, axis, style) for key, (name, axis) in named.items()}
    across, up = panel.shown_axes
    is_dates = any(np.asarray(getattr(mark, "x", None)).dtype.kind == "M" for mark in panel.marks)
    fields = {
        "horizontal": AxisFields(form, tr("Horizontal axis"), across, style, is_dates=is_dates, has_log=not is_dates),
        "vertical": AxisFields(form, tr("Vertical axis"), up, style, has_log=True),
    }
    if twinned := [each for each in framed if any(mark.secondary for mark in each.marks)]:
        fields["secondary"] = AxisFields(form, tr("Right-hand axis"), twinned[0].secondary, style, has_log=True)
    elif painted:
        fields["secondary"] = AxisFields(form, tr("Color key"), third, style)
    return fields


def _has_colors(mark: object) -> bool:
    return getattr(mark, "colors", None) is not None
