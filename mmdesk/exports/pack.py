"""The code of a project, as one script or as the contest's submission pack. Either is checked before it is written."""

import filecmp
import io
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from mmdesk.engine.progress import SILENT, Progress
from mmdesk.errors import InputError
from mmdesk.exports.anonymity import refuse_names
from mmdesk.exports.checking import Checked, check_script
from mmdesk.exports.documents import export_bytes, export_table
from mmdesk.exports.pack_choices import PackChoices
from mmdesk.exports.pack_contents import SCRIPT_NAME, pack_contents
from mmdesk.exports.script import Script, write_script
from mmdesk.exports.script_notes import with_notes
from mmdesk.exports.sources import Needs, needs_of
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods.catalog import find_method
from mmdesk.project.model import Project

MAX_PACK_BYTES = 20_000_000


def export_code(path: Path, project: Project, choices: PackChoices, progress: Progress = SILENT) -> Message:
    """Writes a .py or a .zip, and says what was checked."""
    script = write_script(project, choices.step_id)
    is_pack = path.suffix.lower() == ".zip"
    methods = [find_method(step.method_id).run.__module__ for step in script.steps]
    needs = needs_of(["mmdesk.exports.replay", "mmdesk.tables.edits", *methods])
    raw = _files_read(script, choices)
    absent = {table_id: name for table_id, name in script.raw_files.items() if name not in raw}
    packed = _raw_files_to_pack(script, raw, choices) if is_pack else {}

    checked = _rehearse(project, write_script(project, choices.step_id, absent), needs, raw, choices, progress)
    code = with_notes(script, needs, checked, project.style)
    if is_pack:
        contents = pack_contents(project, script, needs, code, _side_files(script) | packed)
        refuse_names(contents, choices.secrets)  # mmdesk's own modules hold nothing of the team's.
        contents = {path.name: _zipped(contents | needs.files())}
    else:
        contents = _side_files(script) | {path.name: code.encode()}
        refuse_names(contents, choices.secrets)
    _write_all(path.parent, contents)
    return _account(checked, absent.values(), choices.secrets, len(contents[path.name]) if is_pack else None)


def _files_read(script: Script, choices: PackChoices) -> dict[str, Path]:
    """Those that were found, by the name under which they stand beside the script."""
    found = [(name, choices.raw_paths[key]) for key, name in script.raw_files.items() if key in choices.raw_paths]
    files = [*((file.name, file) for file in script.large_files), *found]
    first_of_name: dict[str, Path] = {}
    for name, file in files:
        first = first_of_name.setdefault(name.casefold(), file)  # Windows and macOS ignore letter case.
        if first != file and not filecmp.cmp(first, file, shallow=False):
            message = msg(
                "Two different files are named “{name}”, and the script needs both in one folder. "
                "Rename one, and open it again.",
                name=name,
            )
            raise InputError(message)
    return dict(files)


def _raw_files_to_pack(script: Script, raw: Mapping[str, Path], choices: PackChoices) -> dict[str, bytes]:
    names = dict.fromkeys(script.raw_files.values())
    wanted = [name for name in names if choices.with_raw_data or name in choices.own_files]
    if lacking := [name for name in wanted if name not in raw]:
        message = msg("{files} could not be found. Save the project in the same folder.", files=listing(lacking))
        raise InputError(message)
    return {name: raw[name].read_bytes() for name in wanted}


def _rehearse(
    project: Project, script: Script, needs: Needs, raw: Mapping[str, Path], choices: PackChoices, progress: Progress
) -> Checked:
    """In an empty folder, with only what a judge would have."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _write_all(folder, {SCRIPT_NAME: script.code.encode(), **needs.files(), **_side_files(script)})
        for name, file in raw.items():
            _link_or_copy(file, folder / Path(name).name)
        return check_script(
            folder / SCRIPT_NAME, script, project.style, progress.part(0, 0.85), trace=choices.with_algorithms
        )


def _link_or_copy(file: Path, target: Path) -> None:
    if target.exists():  # It may be a link to the user's own file, which a copy would write into.
        return
    try:
        os.link(file, target)
    except OSError:  # It is on another disk.
        shutil.copyfile(file, target)


def _account(checked: Checked, absent: Iterable[str], secrets: Iterable[str], pack_bytes: int | None) -> Message:
    said = [msg("The script was run afresh, and its {count} numbers agree with the project's.", count=checked.compared)]
    if files := dict.fromkeys(absent):
        unchecked = msg(
            "{files} could not be found, so the check started from the project's own copy of the data.",
            files=listing(files),
        )
        said.append(unchecked)
    if names := [name.strip() for name in secrets if name.strip()]:
        said.append(msg("No file mentions {names}.", names=listing(names)))
    if pack_bytes is not None:
        said.append(msg("The pack takes {size} MB of the 20 MB allowed.", size=round(pack_bytes / 1e6, 2)))
    return sentences(*said)


def _side_files(script: Script) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        return {
            name: each if isinstance(each, bytes) else export_table(Path(scratch, "a.csv"), each, "").read_bytes()
            for name, each in script.side_files.items()
        }


def _zipped(contents: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
        largest = max(archive.infolist(), key=lambda entry: entry.compress_size).filename
    if buffer.tell() > MAX_PACK_BYTES:
        message = msg(
            "The pack would be {size} MB, and CUMCM allows 20 MB. Its largest file is {name}; leave that data out.",
            size=round(buffer.tell() / 1e6, 1),
            name=largest,
        )
        raise InputError(message)
    return buffer.getvalue()


def _write_all(folder: Path, contents: Mapping[str, bytes]) -> None:
    for name, content in contents.items():
        export_bytes(folder / name, content)
