"""Finding and renaming the columns in typed text. This works on tokens, so the text need not be right yet."""

from collections.abc import Iterator, Mapping, Sequence

from mmdesk.formula.parser import Dialect
from mmdesk.formula.tokens import KEYWORDS, Token, tokenize, written


def columns_named(text: str, dialect: Dialect, names: Sequence[str]) -> list[str]:
    """Of the main table's columns, those that the text may read."""
    places = {name: place for place, name in enumerate(names)}
    tokens = tokenize(text)
    found: list[str] = []
    for place, table in _column_tokens(tokens, dialect):
        name = tokens[place].value
        if table is not None or name not in places:
            continue
        found.append(name)
        if place >= 2 and tokens[place - 1].word in ("..", ":") and tokens[place - 2].value in places:
            start, stop = sorted((places[tokens[place - 2].value], places[name]))
            found += names[start:stop]
    return list(dict.fromkeys(found))


def with_columns_renamed(text: str, dialect: Dialect, names: Mapping[str, str], table: str | None = None) -> str:
    """`table` is the name of a further table; None is the main one."""
    tokens = tokenize(text)
    pieces, done = [], 0
    for place, owner in _column_tokens(tokens, dialect):
        token = tokens[place]
        if owner == table and token.value in names:
            # Without a space, 2a renamed to e3 would read as the number 2e3.
            touches_left = place > 0 and tokens[place - 1].end == token.start and tokens[place - 1].ends_operand
            touches_right = text[token.end : token.end + 1].isalpha()
            name = written(names[token.value])
            if name.lower() in dialect.functions and text[token.end :].lstrip().startswith(("(", "（")):
                name = f"`{name}`"  # Else a factor would turn into a call.
            pieces += [text[done : token.start], " " * touches_left, name, " " * touches_right]
            done = token.end
    return "".join(pieces) + text[done:]


def _column_tokens(tokens: Sequence[Token], dialect: Dialect) -> Iterator[tuple[int, str | None]]:
    """The places of the names that may be columns, each with its table."""
    words = [token.word for token in tokens] + [""] * 3
    # The keys of lookup(table.column, key), and the end of table.first..last, are that table's too.
    inherited: str | None = None
    for place, token in enumerate(tokens):
        if token.kind == "break" or token.word == ")":
            inherited = None
        if token.kind != "name" or token.word in KEYWORDS:
            continue
        after = words[place + 1]
        if after == ".":
            if words[max(0, place - 2) : place] == ["lookup", "("] or words[place + 3] == "..":
                inherited = token.value
        elif place >= 2 and words[place - 1] == ".":
            yield place, tokens[place - 2].value
        elif not (after == "(" and token.word in dialect.functions) and (after != ":" or dialect.by_row):
            yield place, inherited
