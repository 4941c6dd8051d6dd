"""What the Data tab shows while the project has no table."""

from functools import partial

from PySide6.QtWidgets import QWidget

from mmdesk.gui.controls.opening import Opening
from mmdesk.gui.preferences import Preferences
from mmdesk.gui.widgets import STRETCH, button, empty_state, label, link, row, stack, tip
from mmdesk.i18n import tr

_MOST_RECENT = 5


def start_page(opening: Opening, preferences: Preferences) -> QWidget:
    actions = row(
        STRETCH,
        button(tr("Open a file"), opening.choose_files, "mdi6.folder-open-outline", primary=True),
        button(tr("Type data"), opening.new_table, "mdi6.table-edit"),
        STRETCH,
        margin=8,
    )
    recent = stack(spacing=0)
    for path in preferences.recent[:_MOST_RECENT]:
        if not recent.count():
            recent.addLayout(row(STRETCH, label(tr("Recent files"), "muted", wrap=False), STRETCH, margin=4))
        entry = link(path.name, partial(opening.open, [path]))
        entry.setToolTip(tip(str(path)))
        recent.addLayout(row(STRETCH, entry, STRETCH))
    hint = tr("Excel, WPS, CSV and text files all open here. Or pick a method on the left and press Example.")
    return empty_state("mdi6.tray-arrow-down", tr("Drop a workbook here"), hint, actions, recent)
