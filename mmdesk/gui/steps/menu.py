"""The steps in the Data menu and in a column's menu."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu

from mmdesk.gui.session import Session
from mmdesk.gui.theme import icon
from mmdesk.gui.widgets import add_action
from mmdesk.methods import catalog
from mmdesk.methods.tables.steps import StepOptions
from mmdesk.tables import Column


def add_step_menus(menu: QMenu, session: Session, selected: Sequence[Column]) -> None:
    submenus: dict[str, QMenu] = {}
    for method in catalog.all_methods():
        if not issubclass(method.options, StepOptions):
            continue
        if method.family not in submenus:
            family = catalog.families()[method.family]
            submenus[method.family] = menu.addMenu(icon(family.icon), str(family.name))
        options = method.options.from_selection(selected)
        add_action(submenus[method.family], f"{method.name}…", partial(session.form_requested.emit, method.id, options))
