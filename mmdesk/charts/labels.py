"""Makes words fit: measuring, wrapping, turning and thinning them. Lengths are in points."""

import math
import re
import string
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

SMALLEST_LEGIBLE = 5.0
LINE_HEIGHT = 1.25
# Matplotlib would space lines by the Chinese font's metrics, which are far wider.
LINE_SPACING = 1.2
_TURNED_HEIGHT = 1.0
"""Names turned upright may stand closer than lines do, if that lets all of them show."""
_WORD_CHARACTERS = string.ascii_letters + string.digits
_WORDS = re.compile(r"[(（]?(?:[A-Za-z0-9.,%]+|.)[)）,，、:：]?\s*")


@dataclass(frozen=True)
class Ticks:
    positions: list[int]
    texts: list[str]
    rotation: int = 0


def literal(text: str) -> str:
    """Text that Matplotlib prints as it is: two dollar signs would start mathematics."""
    printable = "".join(c if c == "\n" or unicodedata.category(c) != "Cc" else " " for c in text)
    return printable.replace("$", r"\$")


def width(text: str, em: float) -> float:
    """An estimate on the safe side, which needs no renderer."""
    return em * max(sum(map(_share_of_em, line)) for line in text.split("\n"))


def wrap(text: str, room: float, em: float, most_lines: int = 3) -> str:
    """Breaks between words or Chinese characters; what still does not fit loses its middle."""
    if width(text, em) <= room:
        return text
    lines = [""]
    for word in _WORDS.findall(" ".join(text.split())):
        for piece in [word] if width(word.rstrip(), em) <= room else word:
            if lines[-1] and width((lines[-1] + piece).rstrip(), em) > room:
                lines.append("")
            lines[-1] += piece
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [shorten("".join(lines[most_lines - 1 :]), room, em)]
    elif len(lines) > 1 and len(lines[-1]) == 1 and len(lines[-2]) > 2 and _is_ideograph(lines[-2][-1]):
        lines[-2:] = lines[-2][:-1], lines[-2][-1] + lines[-1]  # One character is not left alone on a line.
    return "\n".join(line.strip() for line in lines)


def shorten(text: str, room: float, em: float) -> str:
    """Cuts the middle, since names that share a long start differ at their end."""
    text = " ".join(text.split())
    keep = min(len(text), int(room / em * 4))
    shortened = text
    while keep > 2 and width(shortened, em) > room:
        keep -= 1
        shortened = f"{text[: keep - keep // 2]}…{text[-(keep // 2) :]}"
    return shortened


def told_apart(names: Sequence[str], room: float, em: float) -> list[str]:
    """Names that would be cut lose the start and the end that they all share, not the part that differs."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) < 2 or all(width(name, em) <= room for name in distinct[:: len(distinct) // 500 + 1]):
        return list(names)
    long = {name for name in distinct if len(name) * em > room / 2}
    if len(long) < 2:
        return list(names)
    for context in (2, 0):
        start = _shared_start(list(long), context)
        end = _shared_start([name[start:][::-1] for name in long], context)
        cut = {name: "…" * bool(start) + name[start : len(name) - end] + "…" * bool(end) for name in long}
        if width(max(cut.values(), key=len), em) <= room:
            break
    return [cut.get(name, name) for name in names]


def ticks_along(names: Sequence[str], length: float, depth: float, em: float) -> Ticks:
    """Category names under an axis: wrapped if that is enough, else turned, else also thinned."""
    slot = length / max(len(names), 1)
    room = slot - max(0.5 * em, 0.1 * slot)
    if room > em:
        wrapped = [wrap(name, room, em, most_lines=99) for name in names]
        if all(_is_well_wrapped(name, text, room, depth, em) for name, text in zip(names, wrapped, strict=True)):
            return Ticks(list(range(len(names))), wrapped)
    widest = max((width(name, em) for name in names[:: len(names) // 500 + 1]), default=0)
    if slot < _TURNED_HEIGHT * em and widest < 6 * em:
        positions = _thinned(len(names), slot, widest + em)
        return Ticks(positions, [names[position] for position in positions])
    rotation = 45 if slot >= 1.8 * em else 90
    positions = _thinned(len(names), slot, LINE_HEIGHT * em if slot < _TURNED_HEIGHT * em else slot)
    names = told_apart(names, depth, em)
    return Ticks(positions, [shorten(names[position], depth, em) for position in positions], rotation)


def ticks_beside(names: Sequence[str], length: float, depth: float, em: float, font_size: float) -> Ticks:
    """Category names left of an axis: on as many lines as a row has room for, and thinned if it has none."""
    slot = length / max(len(names), 1)
    positions = _thinned(len(names), slot, 1.15 * font_size)
    lines = min(3, max(1, int(slot / (LINE_HEIGHT * font_size))))
    names = told_apart(names, depth * lines, em)
    return Ticks(positions, [wrap(" ".join(names[position].split()), depth, em, lines) for position in positions])


def _shared_start(names: Sequence[str], context: int) -> int:
    """How much of it may go: never part of a word or number, nor this many characters next to what differs."""
    first, last = min(names), max(names)
    length = next((place for place, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first))
    length = len(first[: max(0, len(first[:length].rstrip(_WORD_CHARACTERS)) - context)].rstrip(_WORD_CHARACTERS))
    return length if 2 < length < min(map(len, names)) else 0


def _is_well_wrapped(name: str, wrapped: str, room: float, depth: float, em: float) -> bool:
    breaks_a_word = any(width(word.rstrip(), em) > room for word in _WORDS.findall(name))
    most_lines = min(max(3, int(depth / (LINE_HEIGHT * em))), 4)
    return wrapped == name or (not breaks_a_word and wrapped.count("\n") < most_lines and room > 2 * em)


def _thinned(count: int, slot: float, needed: float) -> list[int]:
    return list(range(0, count, max(1, math.ceil(needed / slot))))


def _is_ideograph(character: str) -> bool:
    return "\u4e00" <= character <= "\u9fff"


def _share_of_em(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "…—%MWm@":
        return 1.0
    if character in " .,:;'|!iljtfr()[]-/":
        return 0.34
    return 0.72 if character.isupper() or character == "w" or not character.isascii() else 0.52
