"""Where a formula was typed, so that a refusal can point at the place."""

from __future__ import annotations

from dataclasses import dataclass

from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, msg

_LONGEST_QUOTE = 160


@dataclass(frozen=True)
class Source:
    """The text of one box of a form."""

    text: str
    field: str = "formula"
    label: Text = msg("Formula")
    callables: frozenset[str] = frozenset()
    """The names of earlier results that are functions."""

    def whole(self) -> Span:
        return Span(self, 0, len(self.text))


@dataclass(frozen=True)
class Span:
    source: Source
    start: int
    end: int
    statement: tuple[int, int] | None = None
    """Where the statement around it starts and ends."""

    @property
    def text(self) -> str:
        """As typed, shortened if it is very long."""
        return _shortened(self.source.text[self.start : self.end])

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end, self.statement)

    def refuse(self, problem: Message) -> FormulaError:
        return FormulaError(problem, self)


class FormulaError(InputError):
    """A refusal that names the box and the line, and quotes the statement."""

    def __init__(self, problem: Message, span: Span) -> None:
        source = span.source
        start, end = span.statement or (span.start, span.end)
        fault = problem
        if statement := _shortened(source.text[start:end].strip()):
            fault = msg("Line {line}, “{statement}”: {problem}", line=span.line, statement=statement, problem=problem)
        message = msg("{label} ({name}): {fault}", label=source.label, name=source.field, fault=fault)
        super().__init__(message, source.field)
        self.problem = problem
        self.span = span


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
