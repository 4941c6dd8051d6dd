"""Text to tokens. This never fails, so that half-typed text can be colored, completed and renamed."""

import re
from typing import Literal, NamedTuple

from mmdesk.formula.keys import NARROW_FORMS

TokenKind = Literal["number", "name", "text", "symbol", "superscript", "break", "comment", "stray", "end"]
KEYWORDS = frozenset({"and", "or", "not", "for", "in", "where"})

# One character for one, so that positions in the mapped text are positions in the typed text.
_PLAIN_FORMS = NARROW_FORMS | str.maketrans(
    "×·÷−–—【】、。’‘′“”₀₁₂₃₄₅₆₇₈₉≦⩽≧⩾\u200b\ufeff\u2028\u2029", "**/---[],.'''\"\"0123456789≤≤≥≥  \n\n"
)
_SYMBOLS = {"≤": "<=", "≥": ">=", "≠": "!=", "<>": "!=", "==": "=", "**": "^"}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = str.maketrans(_RAISED + "⁺⁻", "0123456789+-")
_MARKS = r"\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e"
_TOKEN = re.compile(
    rf"""(?P<space>[^\S\n]+)
      | (?P<comment>\#[^\n]*)
      | (?P<break>[\n;])
      | (?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?%?)
      | (?P<superscript>[⁺⁻]?[{_RAISED}]+)
      | (?P<name>(?:π(?![0-9_])|∞|[^\W\d{_RAISED}](?:[^\Wπ{_RAISED}]|[{_MARKS}])*)'*)
      | (?P<backticks>`(?:[^`\n]|``)+`'*)
      | (?P<text>"(?:[^"\n]|"")*")
      | (?P<symbol>\.\.|<=|>=|!=|<>|==|\*\*|[-+*/^()\[\],:=<>≤≥≠&~.'])
      | (?P<stray>.)""",
    re.VERBOSE,
)
_SINGLE_QUOTED = re.compile(r"(?P<text>'[^'\n]*')")


class Token(NamedTuple):
    kind: TokenKind
    value: str
    """In its plain form: `<=` for `≤`, a name without its backticks, a text without its quotes."""
    start: int
    end: int
    in_backticks: bool = False

    @property
    def word(self) -> str:
        """What is compared with keywords, function names and symbols."""
        if self.kind == "name" and not self.in_backticks:
            return self.value.lower()
        return self.value if self.kind == "symbol" else ""

    @property
    def ends_operand(self) -> bool:
        if self.kind == "symbol":
            return self.value in (")", "]", "'")
        return self.kind in ("number", "name", "text", "superscript") and self.word not in KEYWORDS


def tokenize(text: str) -> list[Token]:
    plain = text.translate(_PLAIN_FORMS)
    tokens: list[Token] = []
    position = 0
    while position < len(plain):
        opens_text = plain[position] == "'" and not (tokens and tokens[-1].ends_operand)
        match = (opens_text and _SINGLE_QUOTED.match(plain, position)) or _TOKEN.match(plain, position)
        assert match is not None
        if match.lastgroup != "space":
            tokens.append(_token(match, text))
        position = match.end()
    return tokens


def written(name: str) -> str:
    """A name as it must be typed: in backticks, unless it is a plain word."""
    tokens = tokenize(name)
    is_plain = [(token.kind, token.value) for token in tokens] == [("name", name)] and name.lower() not in KEYWORDS
    return name if is_plain else "`" + name.replace("`", "``") + "`"


def plain_word(name: str) -> str:
    """A name like this one that needs no backticks."""
    word = "_".join(re.findall(rf"[^\Wπ{_RAISED}]+", name.translate(_PLAIN_FORMS)))
    return word if written(word) == word else f"T{word}"


def _token(match: re.Match[str], typed: str) -> Token:
    start, end = match.span()
    value = match[0]
    match match.lastgroup:
        case "name":
            return Token("name", value.replace("π", "pi").replace("∞", "inf"), start, end)
        case "backticks":
            close = start + value.rindex("`")
            name = typed[start + 1 : close].replace("``", "`") + "'" * (end - close - 1)
            return Token("name", name, start, end, in_backticks=True)
        case "text":
            return Token("text", typed[start + 1 : end - 1].replace('""', '"'), start, end)
        case "superscript":
            return Token("superscript", value.translate(_LOWERED), start, end)
        case "symbol":
            return Token("symbol", _SYMBOLS.get(value, value), start, end)
        case "number" | "break" | "comment" as kind:
            return Token(kind, value, start, end)
    return Token("stray", value, start, end)
