"""One editor for each kind of field. A module here is found by itself; its editors say what they edit with `edits`."""

import importlib
import pkgutil
from functools import cache

from mmdesk.gui.form.editor import EDITORS, Editor
from mmdesk.methods.fields import Field


def editor_for(field: Field) -> type[Editor]:
    _load_editors()
    return next(EDITORS[kind] for kind in type(field).__mro__ if kind in EDITORS)


@cache
def _load_editors() -> None:
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        importlib.import_module(module.name)
