"""What to say about a name that nothing defines."""

from collections.abc import Collection
from difflib import get_close_matches

from mmdesk.formula.functions import USAGE
from mmdesk.formula.tokens import written
from mmdesk.i18n import Message, msg

_LONGEST_GUESSED = 60


def unknown_name(name: str, known: Collection[str]) -> Message:
    if name.lower() in USAGE:
        return msg("“{name}” is a function. Write it as {usage}.", name=name, usage=USAGE[name.lower()])
    if guess := _guess(name, known) if len(name) <= _LONGEST_GUESSED else None:
        return msg("“{name}” is not defined. Did you mean {guess}?", name=name, guess=guess)
    return msg("“{name}” is not defined. Declare it, or choose the table that has this column.", name=name)


def factors_of(name: str, known: Collection[str]) -> list[str]:
    """`x1x2` as `x1` and `x2`, if it can be cut into known names."""
    cuts: dict[int, list[str]] = {0: []}
    for end in range(1, min(len(name), _LONGEST_GUESSED) + 1):
        start = next((start for start in cuts if name[start:end] in known), None)
        if start is not None:
            cuts[end] = [*cuts[start], name[start:end]]
    return cuts.get(len(name), [])


def _guess(name: str, known: Collection[str]) -> str | None:
    by_lower_case = {each.lower(): each for each in known}
    if name.lower() in by_lower_case:
        return written(by_lower_case[name.lower()])
    if factors := factors_of(name, known):
        return "*".join(map(written, factors))
    with_unit = [each for each in known if each.startswith((f"{name}(", f"{name}（", f"{name} "))]
    nearest = with_unit or get_close_matches(name, known, n=1, cutoff=0.5)
    nearest = nearest or get_close_matches(name.lower(), USAGE, n=1, cutoff=0.7)
    return written(nearest[0]) if nearest else None
