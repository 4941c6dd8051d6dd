"""Pieces of formulas, in the LaTeX that both mathtext and pandoc accept."""

import math
import re

_SPECIAL = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\backslash ",
    "^": r"\text{\textasciicircum}",
    "~": r"\text{\textasciitilde}",
}


def text(words: str) -> str:
    """The user's words, upright and literal, inside a formula."""
    pieces = re.split(r"([#$%&_{}\\^~])", " ".join(words.split()))
    return "".join(_SPECIAL.get(piece) or rf"\text{{{piece}}}" for piece in pieces if piece)


def number(value: float, digits: int = 6) -> str:
    """A coefficient to some significant digits."""
    if not math.isfinite(value):
        return r"\infty" if value > 0 else r"-\infty"
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    return rf"{mantissa}\times 10^{{{int(exponent)}}}" if exponent else mantissa


def signed(value: float, digits: int = 6) -> str:
    """A term that follows another: `+ 3` or `- 3`."""
    return f"{'-' if value < 0 else '+'} {number(abs(value), digits)}"
