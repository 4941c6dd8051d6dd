"""The editors of a Markov chain's cut points and starting amounts."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLineEdit

from mmdesk.errors import InputError
from mmdesk.gui.form.editor import Context, Editor, edits, number_text, typed_numbers
from mmdesk.gui.form.editors.by_column import ByColumnEditor
from mmdesk.gui.widgets import STRETCH, link, row, stack
from mmdesk.i18n import tr
from mmdesk.methods import Inputs
from mmdesk.methods.forecast.chain import MOST_STATES, ByState, Cuts, holds_states
from mmdesk.methods.inputs import LARGEST_NUMBER
from mmdesk.methods.options import Option
from mmdesk.tables.levels import Levels


def _state_count(options: Mapping[str, Any]) -> int:
    count = options.get("state_count")
    return count if isinstance(count, int) and 2 <= count <= MOST_STATES else 3


def _equal_widths(values: np.ndarray, count: int) -> np.ndarray:
    return np.linspace(values.min(), values.max(), count + 1)[1:-1]


def _around_the_mean(values: np.ndarray, count: int) -> np.ndarray:
    """From one standard deviation below to one above. For 5 states these are the usual ±0.5 and ±1."""
    distances = {2: [0], 5: [-1, -0.5, 0.5, 1]}.get(count) or np.linspace(-1, 1, count - 1)
    return values.mean() + values.std(ddof=1) * np.array(distances)


@edits(Cuts)
class CutsEditor(Editor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self._options: Mapping[str, Any] = {}
        rules = {tr("Equal widths"): _equal_widths, tr("Mean ± std"): _around_the_mean}
        self._buttons = [link(name, partial(self._fill, rule)) for name, rule in rules.items()]
        self.line = QLineEdit(placeholderText=tr("Automatic"))
        self.line.textChanged.connect(self.changed)
        self.setLayout(stack(self.line, row(*self._buttons, STRETCH, spacing=0), spacing=0))

    def value(self) -> Any:
        return typed_numbers(self.line.text()) or None

    def set_value(self, value: Any) -> None:
        self.line.setText(number_text(value))

    def follow(self, options: Mapping[str, Any]) -> None:
        self._options = options
        name, table = options.get("column"), self.context.table
        for each in self._buttons:
            each.setEnabled(name in table and table[str(name)].kind == "number")

    def _fill(self, rule: Callable[[np.ndarray, int], np.ndarray]) -> None:
        values = self.context.table[self._options["column"]].cells.to_numpy()
        values = values[np.abs(values) < LARGEST_NUMBER]
        if len(values) > 1 and np.ptp(values):
            decimals = 3 - int(np.floor(np.log10(np.ptp(values))))
            self.set_value([round(cut, decimals) for cut in rule(values, _state_count(self._options)).tolist()])


@edits(ByState)
class ByStateEditor(ByColumnEditor):
    def __init__(self, option: Option, context: Context) -> None:
        super().__init__(option, context)
        self.grid.setHorizontalHeaderLabels([tr("State", "chain"), str(option.field.label)])

    def names_in(self, options: Mapping[str, Any]) -> list[str]:
        source, name, matrix = options.get("source"), options.get("column"), options.get("transition_matrix")
        if source == "matrix" or (source is None and matrix):
            return list(map(number_text, options.get("states") or range(1, len(matrix or ()) + 1)))
        if name is None or name not in self.context.table:
            return []
        is_automatic = not source and not options.get("cuts")
        with suppress(InputError):
            if source == "states" or (is_automatic and holds_states(Inputs(self.context.table), name)):
                return Levels.of(self.context.table[name].cells).names[:MOST_STATES]
        count = len(options["cuts"]) + 1 if options.get("cuts") else _state_count(options)
        return list(map(str, range(1, count + 1)))
