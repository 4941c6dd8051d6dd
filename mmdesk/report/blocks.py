"""What a report is made of. Every block has an id that is stable across runs, which keys the user's edits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pyarrow as pa

from mmdesk.i18n import Message, Text, msg
from mmdesk.report.chart import Chart

_LONGEST_LIST = 2_000


@dataclass(frozen=True)
class Reading:
    """The conclusion in plain words, made of the user's own numbers. It stands first."""

    text: Text
    id: str = "reading"


@dataclass(frozen=True)
class Remark:
    """A paragraph among the tables and charts, or with `heading` the title of a part."""

    id: str
    text: Text
    heading: bool = False


@dataclass(frozen=True)
class Cells:
    """One column of a report's table: an array, or a list of numbers, texts, messages and None."""

    header: Text
    values: Any
    format: Literal["number", "fixed", "p", "percent", "full"] = "number"
    """Under `number`, a column of whole numbers prints without decimals; under `fixed`, it keeps them.

    `full` is for the user's own cells.
    """
    bold: Any = None
    """A mask by row."""

    def __post_init__(self) -> None:
        # A long list would stall the window as it arrives, object by object.
        if isinstance(self.values, list) and len(self.values) > _LONGEST_LIST:
            kinds = set(map(type, self.values)) - {type(None)}
            if kinds in ({str}, {float}):
                object.__setattr__(self, "values", pa.array(self.values))


@dataclass(frozen=True)
class TableBlock:
    id: str
    title: Text
    columns: Sequence[Cells]
    note: Text | None = None
    strong_rows: Sequence[int] = ()
    """Set in bold."""

    @classmethod
    def facts(cls, id: str, title: Text, facts: Sequence[tuple[Text, Any]], note: Text | None = None) -> TableBlock:
        """A table of one row: a few named figures side by side."""
        return cls(id, title, [Cells(header, [value]) for header, value in facts], note)

    @classmethod
    def pairs(cls, id: str, title: Text, pairs: Sequence[tuple[Text, Any]], note: Text | None = None) -> TableBlock:
        """A table of two columns: many named figures or settings, one under another."""
        names, values = zip(*pairs, strict=True)
        return cls(id, title, [Cells(msg("Item"), list(names)), Cells(msg("Value"), list(values))], note)

    @property
    def row_count(self) -> int:
        return len(self.columns[0].values) if self.columns else 0


@dataclass(frozen=True)
class Formula:
    """Single lines in the LaTeX that both mathtext and pandoc accept. Put user text through `latex.text`."""

    id: str
    title: Text
    lines: Sequence[str]
    brace: str | None = None
    """What stands left of a brace around the lines, such as `\\mathrm{s.t.}`; None for no brace."""
    note: Text | None = None

    def equations(self) -> list[str]:
        """Each line by itself, or all as one braced system."""
        if self.brace is None:
            return list(self.lines)
        rows = r" \\ ".join(self.lines)
        return [rf"{self.brace} \left\{{ \begin{{array}}{{l}} {rows} \end{{array}} \right."]

    def as_latex(self) -> str:
        return "\n".join(self.equations())


Block = Reading | Remark | TableBlock | Formula | Chart


@dataclass(frozen=True)
class Remedy:
    """A run that would cure a warning. The window offers it as a button that fills the form."""

    label: Message
    method_id: str
    options: Mapping[str, Any] = field(default_factory=dict)
    """For the report's own method these are laid over its options."""


@dataclass(frozen=True)
class Caution:
    """A warning. The same trouble has the same code in every method."""

    code: str
    text: Message
    remedy: Remedy | None = None

    @property
    def message(self) -> str:
        return str(self.text)
