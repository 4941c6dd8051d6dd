"""Values as Python source. Text is always written by `repr`, so nothing that a user typed can become code."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from pathlib import PurePath
from typing import Any

import pyarrow as pa

from mmdesk.charts import labels
from mmdesk.report.printing import display_width

_WIDTH = 100
_INDENT = "    "


class Literals:
    def __init__(self, special: Callable[[Any], str | None]) -> None:
        """`special` gives the source of the values that stand for a variable or a file."""
        self._special = special
        self.types_used: set[type] = set()

    def of(self, value: Any) -> str:
        if (source := self._special(value)) is not None:
            return source
        match value:
            case pa.Array() | pa.ChunkedArray():
                return self.of(value.to_pylist())
            case Mapping():
                return bracketed("{", [f"{self.of(key)}: {self.of(item)}" for key, item in value.items()], "}")
            case list() | tuple():
                return bracketed("[", [self.of(item) for item in value], "]")
            case str() if "\n" in value.strip():
                return _indented("(", list(map(repr, value.splitlines(keepends=True))), ")")
            case PurePath():
                return repr(value.name)
            case float() if not math.isfinite(value):
                return f'float("{value}")'
        return self._dataclass(value) if is_dataclass(value) else repr(value)

    def keywords(self, values: Mapping[str, Any]) -> list[str]:
        return [f"{name}={self.of(value)}" for name, value in values.items()]

    def _dataclass(self, value: Any) -> str:
        self.types_used.add(type(value))
        return call(type(value).__name__, self.keywords(changed_fields(value)))


def changed_fields(value: Any) -> dict[str, Any]:
    """The fields of a dataclass that differ from their defaults."""
    changed = {}
    for field in fields(value):
        default = field.default if field.default_factory is MISSING else field.default_factory()
        current = getattr(value, field.name)
        if default is MISSING or not (current == default or (current == [] and default == ())):
            changed[field.name] = current
    return changed


def call(function: str, arguments: list[str]) -> str:
    return bracketed(f"{function}(", arguments, ")", one_to_a_line=True)


def bracketed(opening: str, items: list[str], closing: str, *, one_to_a_line: bool = False) -> str:
    flat = ", ".join(items)
    if len(flat) + len(opening) < _WIDTH - 20 and "\n" not in flat:
        return f"{opening}{flat}{closing}"
    lines = [""]
    for item in items:
        if lines[-1] and (one_to_a_line or "\n" in item or len(lines[-1]) + len(item) > _WIDTH - 12):
            lines.append("")
        lines[-1] = f"{lines[-1]} {item},".lstrip()
    return _indented(opening, lines, closing)


def commented_call(function: str, arguments: Sequence[tuple[str, str]]) -> str:
    """Takes each argument with a remark, which stands beside it, or above it where that is easier to read."""
    lines = []
    for argument, remark in arguments:
        beside = f"{argument},  {comment(remark)}" if remark else f"{argument},"
        fits = not remark or ("\n" not in argument and display_width(beside) <= _WIDTH - len(_INDENT))
        lines += [beside] if fits else [comment(remark), f"{argument},"]
    return _indented(f"{function}(", lines, ")")


def comment(text: str) -> str:
    return "# " + "".join(character if character.isprintable() else " " for character in text)


def paragraph(text: str) -> list[str]:
    """A comment of as many lines as it needs."""
    return [comment(line.rstrip()) for line in labels.wrap(text, room=50, em=1, most_lines=40).split("\n")]


def _indented(opening: str, lines: Sequence[str], closing: str) -> str:
    body = "\n".join(lines).replace("\n", f"\n{_INDENT}")
    return f"{opening}\n{_INDENT}{body}\n{closing}"
