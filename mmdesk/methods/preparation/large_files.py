"""The options that point past the open tables: files on disk, and a cluster."""

import os
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods import fields
from mmdesk.methods.preparation.csv_pieces import blamed_on
from mmdesk.tables import Table

LARGE_BYTES = 100_000_000


@dataclass(frozen=True, eq=False)
class Files(fields.Field):
    """A path whose file name may hold `*` and `?`. A project keeps only the name, so it must be chosen again."""

    def parse(self, value: Any, table: Table) -> list[Path]:
        return matching_files(value)


class Confirmed(str):
    """An address that the user typed or agreed to. A project file can only hold a plain `str`."""

    __slots__ = ()


@dataclass(frozen=True, eq=False)
class Scheduler(fields.Words):
    def parse(self, value: Any, table: Table) -> str:
        if not isinstance(value, Confirmed):
            message = msg(
                "The address {address} came with the project. Confirm it in the form before any rows are sent there.",
                address=str(value),
            )
            raise InputError(message)
        return value.strip()


def is_pattern(path: Path) -> bool:
    return bool({"*", "?"} & set(path.name))


def matching_files(value: Any) -> list[Path]:
    """In code-point order of their names."""
    if not isinstance(value, str | os.PathLike):
        raise InputError(msg("Give the path of a file."))
    path = Path(value)
    with blamed_on(path.name):
        if is_pattern(path) and path.parent.is_dir():
            found = [each for each in path.parent.iterdir() if fnmatch(each.name, path.name.replace("[", "[[]"))]
        else:
            found = [path]
        found = sorted((each for each in found if each.is_file()), key=lambda each: each.name)
    if not found:
        raise InputError(
            msg("No file matches “{name}”. Check its name and folder, or choose it again.", name=path.name)
        )
    return found


def total_bytes(paths: list[Path]) -> int:
    return sum(path.stat().st_size for path in paths)
