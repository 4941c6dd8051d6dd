"""What the Data tab shows while the project has no table."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QToolButton, QWidget

from mmdesk.gui.controls.opening import Opening
from mmdesk.gui.controls.saving import Saving
from mmdesk.gui.preferences import Preferences
from mmdesk.gui.theme import colors, icon
from mmdesk.gui.widgets import STRETCH, button, empty_state, label, link, row, stack, tip
from mmdesk.i18n import tr
from mmdesk.project.storage import SUFFIX
from mmdesk.project.studies import STUDIES

_MOST_RECENT = 4
_NAME_WIDTH = 230


def start_page(opening: Opening, saving: Saving, preferences: Preferences) -> QWidget:
    actions = row(
        STRETCH,
        button(tr("Open a file"), opening.choose_files, "mdi6.folder-open-outline", primary=True),
        button(tr("Type data"), opening.new_table, "mdi6.table-edit"),
        STRETCH,
        margin=8,
    )
    studies = [_with_icon(link(study.title, partial(saving.open_study, study)), study.icon) for study in STUDIES]
    recent = []
    for path in preferences.recent[:_MOST_RECENT]:
        entry = link(path.name, partial(opening.open, [path]))
        entry.setText(entry.fontMetrics().elidedText(entry.text(), Qt.TextElideMode.ElideMiddle, _NAME_WIDTH))
        entry.setToolTip(tip(str(path)))
        recent.append(_with_icon(entry, "mdi6.briefcase-outline" if path.suffix == SUFFIX else "mdi6.table"))
    columns = [_column(tr("Sample projects"), studies), *([_column(tr("Recent files"), recent)] if recent else [])]
    hint = tr("Excel, WPS, CSV and text files all open here. Or pick a method on the left and press Example.")
    lists = row(STRETCH, *columns, STRETCH, margin=16, spacing=40)
    return empty_state("mdi6.tray-arrow-down", tr("Drop a workbook here"), hint, actions, lists)


def _with_icon(entry: QToolButton, glyph: str) -> QToolButton:
    entry.setIcon(icon(glyph, colors().accent))
    entry.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return entry


def _column(heading: str, entries: Sequence[QWidget]) -> QLayout:
    column = stack(row(label(heading, "muted", wrap=False), margin=6), *entries, spacing=0)
    column.setAlignment(Qt.AlignmentFlag.AlignTop)
    return column
