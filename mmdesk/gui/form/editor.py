"""The base of the widgets that edit one option."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mmdesk.errors import InputError
from mmdesk.gui.jobs import Lane
from mmdesk.i18n import full_number
from mmdesk.methods.fields import Field, parse_number
from mmdesk.methods.options import Option
from mmdesk.project.model import Project, Step
from mmdesk.tables import Table

AnEditor = TypeVar("AnEditor", bound="type[Editor]")
EDITORS: dict[type[Field], type["Editor"]] = {}


@dataclass(frozen=True)
class Context:
    """What a form can point at."""

    table: Table
    project: Project
    table_id: str | None = None
    step_id: str | None = None
    glances: Lane | None = None
    """For checks that may be slow. Without it they are made at once."""

    def earlier_steps(self) -> list[Step]:
        return [step for step in self.project.steps.values() if step.result and step.id != self.step_id]


class Editor(QWidget):
    """Subclasses build their widgets in `__init__`, emit `changed`, and give `value` and `set_value`."""

    changed = Signal()
    file_requested = Signal()
    """A second table should come from a file. `take_tables` then hears what was opened."""
    placement: ClassVar[str] = "below"
    """Where it stands to its label: `below`, `beside`, or `alone` if it shows the label itself."""

    def __init__(self, option: Option, context: Context) -> None:
        super().__init__()
        self.option = option
        self.context = context

    def value(self) -> Any:
        """None when nothing is filled in. What cannot be read stays text, for the run to refuse by name."""
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        raise NotImplementedError

    def read(self) -> dict[str, Any]:
        """An editor of several options overrides this and `write`."""
        return {self.option.name: self.value()}

    def write(self, options: Mapping[str, Any]) -> None:
        self.set_value(options.get(self.option.name))

    def take_tables(self, table_ids: list[str]) -> None:
        """The tables of a file that was opened for this option."""

    def follow(self, options: Mapping[str, Any]) -> None:
        """Hears all the form's options whenever one of them changes."""


def edits(*kinds: type[Field]) -> Callable[[AnEditor], AnEditor]:
    def register(editor: AnEditor) -> AnEditor:
        EDITORS.update(dict.fromkeys(kinds, editor))
        return editor

    return register


def typed_number(text: str) -> float | int | str | None:
    """A fraction stays as it was typed, so that the form shows `1/3` again."""
    text = text.strip()
    try:
        number = parse_number(text)
    except InputError:
        return text or None
    return text if "/" in text else int(number) if number.is_integer() and abs(number) < 1e15 else number


def typed_numbers(text: str) -> list[Any]:
    for separator in ",，;；、~～[]【】":
        text = text.replace(separator, " ")
    return [typed_number(part) for part in text.split()]


def number_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(number_text, value))
    return "" if value is None else value if isinstance(value, str) else full_number(value)
