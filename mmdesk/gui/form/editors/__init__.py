"""One editor for each kind of field. A module here is found by itself; its editors say what they edit with `edits`."""

import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache

from mmdesk.gui.form.editor import EDITORS, Editor
from mmdesk.methods.fields import Field

_COMMONEST = ("simple", "columns", "indicators")
"""The others import most of the methods, which a form that is opened at once should not wait for."""


def editor_for(field: Field) -> type[Editor]:
    """The editor of the field's own kind, or else of the nearest kind that it extends."""
    if type(field) not in EDITORS:
        _load(_COMMONEST)
    if type(field) not in EDITORS:
        load_all_editors()
    return next(EDITORS[kind] for kind in type(field).__mro__ if kind in EDITORS)


@cache
def load_all_editors() -> None:
    _load(module.name for module in pkgutil.iter_modules(__path__))


def _load(modules: Iterable[str]) -> None:
    for name in modules:
        importlib.import_module(f"{__name__}.{name}")
