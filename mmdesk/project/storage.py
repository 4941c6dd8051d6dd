"""The `.mmdesk` file. `docs/project-format.md` describes it."""

import json
import zipfile
import zlib
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa

from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, msg
from mmdesk.methods.catalog import find_method
from mmdesk.project.archive import Archive
from mmdesk.project.codec import Encoder, decode
from mmdesk.project.model import Figure, Item, Project, Result, SourceTable, Step, title_of
from mmdesk.report import Style
from mmdesk.tables.atomic import replacing

FORMAT = 1
SUFFIX = ".mmdesk"
_INDEX = "project"
_DAMAGE = (
    KeyError,
    IndexError,
    ValueError,
    TypeError,
    AttributeError,
    OSError,
    RecursionError,
    zlib.error,
    pa.ArrowException,
)

Stamp = tuple[int, int]


class ChangedOnDisk(InputError):
    """Another window or person saved the file since this one read or wrote it."""


@dataclass(frozen=True)
class Opened:
    project: Project
    stamp: Stamp | None
    losses: tuple[Message, ...] = ()


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def save_project(project: Project, path: Path, expected: Stamp | None = None) -> Stamp | None:
    """With `expected`, refuses to replace a file that is no longer the one last seen."""
    index = {
        "format": FORMAT,
        "saved_by": f"mmdesk {version('mmdesk')}",
        "style": project.style,
        "tables": {source.id: source.name for source in project.tables},
        "items": {item.id: title_of(item) for item in project.items},
    }
    with replacing(path) as file:
        with zipfile.ZipFile(file, "w") as archive:
            # The most precious and smallest parts come first, where a file that is cut short keeps them.
            _write(archive, _INDEX, index)
            for item in project.items:
                _write(archive, f"items/{item.id}", replace(item, result=None) if isinstance(item, Step) else item)
            for source in project.tables:
                _write(archive, f"tables/{source.id}", source)
            for step in project.steps.values():
                _write(archive, f"results/{step.id}", step.result)
        if expected is not None and stamp_of(path) not in (expected, None):
            raise ChangedOnDisk(
                msg("“{name}” was changed by another window or person since you opened it.", name=path.name)
            )
    return stamp_of(path)


def open_project(path: Path) -> Opened:
    """Opens as much as is sound, and says what is not."""
    stamp = stamp_of(path)
    try:
        archive = Archive(path)
    except OSError as error:
        raise InputError(
            msg("“{name}” cannot be read. Check that it is a file that you may open.", name=path.name)
        ) from error
    losses: list[Message] = []
    style, table_names, titles = _read_index(archive, path, losses)
    tables = []
    for table_id, name in table_names.items():
        if source := _read(archive, f"tables/{table_id}", SourceTable):
            tables.append(source)
        else:
            losses.append(msg("The table “{name}” is damaged, and was left out.", name=name))
    items = [item for item_id, title in titles.items() if (item := _read_item(archive, item_id, title, losses))]
    if losses and not tables and not items:
        raise InputError(msg("“{name}” is not an mmdesk project, or is damaged beyond repair.", name=path.name))
    return Opened(Project(tuple(tables), tuple(items), style), stamp, tuple(losses))


def _write(archive: zipfile.ZipFile, part: str, value: Any) -> None:
    encoder = Encoder()
    text = json.dumps(encoder.encode(value), ensure_ascii=False, allow_nan=False)
    archive.writestr(zipfile.ZipInfo(f"{part}.json"), text.encode(errors="replace"), zipfile.ZIP_DEFLATED, 1)
    for length, arrays in encoder.arrays.items():
        table = pa.table({str(index): array for index, array in enumerate(arrays)})
        options = pa.ipc.IpcWriteOptions(compression="zstd")
        entry = archive.open(zipfile.ZipInfo(f"{part}/{length}.arrow"), "w", force_zip64=table.nbytes > 1e9)
        with entry, pa.ipc.new_file(entry, table.schema, options=options) as writer:
            writer.write_table(table)


def _read(archive: Archive, part: str, expected: Any) -> Any:
    """None if the part is missing or damaged."""

    @cache
    def arrays(length: int) -> pa.Table:
        table = pa.ipc.open_file(archive.read(f"{part}/{length}.arrow")).read_all()
        table.validate(full=True)
        return table

    try:
        value = decode(json.loads(archive.read(f"{part}.json").to_pybytes()), arrays)
    except _DAMAGE:
        return None
    return value if isinstance(value, expected) else None


def _read_index(archive: Archive, path: Path, losses: list[Message]) -> tuple[Style, dict[str, Text], dict[str, Text]]:
    _refuse_newer_format(archive, path)
    match _read(archive, _INDEX, dict):
        case {"style": Style() as style, "tables": dict(tables), "items": dict(items)}:
            return style, tables, items
    losses.append(msg("The project's index is damaged, so its report settings were reset."))
    parts = [name.removesuffix(".json").partition("/") for name in archive.names() if name.endswith(".json")]
    tables, items = ({key: key for folder, _, key in parts if folder == wanted} for wanted in ("tables", "items"))
    return Style(), dict(tables), dict(items)


def _refuse_newer_format(archive: Archive, path: Path) -> None:
    try:
        index = json.loads(archive.read(f"{_INDEX}.json").to_pybytes())
        is_newer = index["format"] > FORMAT
    except _DAMAGE:
        return
    if is_newer:
        message = msg(
            "“{name}” was saved by a newer version ({version}). Update mmdesk to open it.",
            name=path.name,
            version=str(index.get("saved_by")),
        )
        raise InputError(message)


def _read_item(archive: Archive, item_id: str, title: Text, losses: list[Message]) -> Item | None:
    item = _read(archive, f"items/{item_id}", Step | Figure)
    if item is None:
        losses.append(msg("The step “{name}” is damaged, and was left out.", name=title))
    if not isinstance(item, Step):
        return item
    try:
        find_method(item.method_id)
    except InputError:
        losses.append(msg("The step “{name}” uses a method that this version lacks, and was left out.", name=title))
        return None
    result = _read(archive, f"results/{item_id}", Result)
    if result is None:
        losses.append(msg("The result of “{name}” is damaged. Update the step to compute it again.", name=title))
    return replace(item, result=result)
