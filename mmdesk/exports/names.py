"""Names that every file system and Excel accept."""

import re
from collections.abc import Iterable

from mmdesk.tables import unique_name

_FORBIDDEN = re.compile(r"""[\x00-\x1f<>:"/\\|?*\[\]']""")
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def safe_name(title: str, length: int = 60) -> str:
    name = _FORBIDDEN.sub("_", title)[:length].strip(" .") or "_"
    return f"_{name}" if _RESERVED_ON_WINDOWS.fullmatch(name) else name


def safe_file_name(name: str) -> str:
    """However long the name, it keeps its extension."""
    stem, dot, extension = name.rpartition(".")
    return f"{safe_name(stem)}.{safe_name(extension)}" if dot and stem and extension else safe_name(name)


def distinct_names(titles: Iterable[str], length: int = 60) -> list[str]:
    """Distinct even where letter case does not count."""
    taken: set[str] = set()
    names = []
    for title in titles:
        name = safe_name(title, length)
        folded = unique_name(name.lower(), taken)
        taken.add(folded)
        names.append(name + folded[len(name.lower()) :])
    return names
