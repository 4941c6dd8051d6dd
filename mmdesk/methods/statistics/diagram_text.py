"""Names and numbers that must fit inside a diagram, and the key that explains them."""

from collections.abc import Iterable, Sequence

from mmdesk.i18n import Message, Text, msg
from mmdesk.report.printing import display_width


def diagram_figure(value: float, decimals: int) -> str:
    return f"{value:.{decimals}f}".replace("-", "−")


def brief_names(
    names: Sequence[str], shown: Iterable[int], symbol: str, widest: int = 20
) -> tuple[list[str], list[Message]]:
    """The names to draw, and a key. A long one becomes a numbered symbol, since cutting may leave two alike."""
    brief = {
        index: names[index] if display_width(names[index]) <= widest else f"{symbol}{index + 1}" for index in shown
    }
    key = [symbol_meaning(text, names[index]) for index, text in sorted(brief.items()) if text != names[index]]
    return list(brief.values()), key


def symbol_meaning(symbol: str, name: Text) -> Message:
    return Message("{symbol} = {name}", {"symbol": symbol, "name": name})


def key_note(key: Sequence[Message]) -> Message | None:
    return msg("In the chart, {key}.", key=list(key)) if key else None
