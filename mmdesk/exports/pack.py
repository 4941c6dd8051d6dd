"""The code of a project, as one script or as the contest's submission pack. Either is checked before it is written."""

import io
import platform
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from mmdesk.engine.progress import SILENT, Progress
from mmdesk.errors import InputError
from mmdesk.exports.checking import check_script
from mmdesk.exports.documents import export_bytes, export_pages, export_table
from mmdesk.exports.literals import comment
from mmdesk.exports.names import safe_name
from mmdesk.exports.pack_choices import PackChoices
from mmdesk.exports.script import Script, write_script
from mmdesk.exports.settings import Settings
from mmdesk.exports.sources import Needs, needs_of
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods.catalog import find_method
from mmdesk.project.model import Project
from mmdesk.project.pages import Page, page_of
from mmdesk.report import Style, TableBlock
from mmdesk.report.files import MadeFile

MAX_PACK_BYTES = 20_000_000
SCRIPT_NAME = "main.py"
_MOST_RESULT_CELLS = 200_000


def export_code(path: Path, project: Project, choices: PackChoices, progress: Progress = SILENT) -> Message:
    """Writes a .py or a .zip, and says what was checked."""
    script = write_script(project, choices.step_id)
    needs = needs_of(
        [
            "mmdesk.exports.replay",
            "mmdesk.tables.edits",
            *(find_method(step.method_id).run.__module__ for step in script.steps),
        ]
    )
    raw = {name: choices.raw_paths[key] for key, name in script.raw_files.items() if key in choices.raw_paths}
    absent = [key for key, name in script.raw_files.items() if name not in raw]
    compared = _rehearse(project, write_script(project, choices.step_id, absent), needs, raw, progress.part(0, 0.85))

    code = _with_preamble(script, needs, project.style, with_algorithms=choices.with_algorithms)
    with tempfile.TemporaryDirectory() as scratch:
        contents = _side_files(script, Path(scratch))
        if path.suffix.lower() == ".zip":
            contents |= {name: file.read_bytes() for name, file in raw.items() if choices.with_raw_data}
            contents = _pack_contents(project, script, needs, {SCRIPT_NAME: code.encode(), **contents}, Path(scratch))
            _refuse_secrets(contents, choices.secrets)
            contents = {path.name: _zipped(contents)}
        else:
            contents[path.name] = code.encode()
            _refuse_secrets(contents, choices.secrets)
    _write_all(path.parent, contents)
    checked = msg("The script was run afresh, and its {count} numbers agree with the project's.", count=compared)
    names = listing(dict.fromkeys(script.raw_files[key] for key in absent))
    unchecked = msg(
        "{files} could not be found, so the check started from the project's own copy of the data.", files=names
    )
    return sentences(checked, unchecked if absent else None)


def _rehearse(project: Project, script: Script, needs: Needs, raw: Mapping[str, Path], progress: Progress) -> int:
    """In an empty folder, with only what a judge would have."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _write_all(folder, {SCRIPT_NAME: script.code.encode(), **needs.files(), **_side_files(script, folder)})
        for name, file in raw.items():
            shutil.copyfile(file, folder / Path(name).name)
        return check_script(folder / SCRIPT_NAME, script, project.style, progress)


def _with_preamble(script: Script, needs: Needs, style: Style, *, with_algorithms: bool) -> str:
    lines: list[Text] = [
        msg("Reproduces every result, from the raw files on. Numbers and charts are written to the folder “results”."),
        *(
            [msg("Put these files beside it: {files}.", files=sorted(set(script.raw_files.values())))]
            if script.raw_files
            else []
        ),
        msg(
            "Made with mmdesk {version} on Python {python}, with:",
            version=version("mmdesk"),
            python=platform.python_version(),
        ),
        *(f"    {requirement}" for requirement in needs.requirements()),
    ]
    # The first line is ours, since Python would read "coding:" in the first two as an encoding.
    code = "\n".join(["# -*- coding: utf-8 -*-", *(comment(style.say(line)) for line in lines), "", script.code])
    for module, source in needs.algorithms().items() if with_algorithms else ():
        heading = style.say(msg("Appendix: the algorithms in {module}", module=module))
        code += "\n".join(
            ["", "", comment(f"===== {heading} ====="), *(comment(line).rstrip() for line in source.splitlines()), ""]
        )
    return code


def _side_files(script: Script, scratch: Path) -> dict[str, bytes]:
    return {
        name: content if isinstance(content, bytes) else export_table(scratch / "table.csv", content, "").read_bytes()
        for name, content in script.side_files.items()
    }


def _pack_contents(
    project: Project, script: Script, needs: Needs, own: dict[str, bytes], scratch: Path
) -> dict[str, bytes]:
    say = project.style.say
    contents = own | {
        "requirements.txt": "".join(f"{line}\n" for line in needs.requirements()).encode(),
        "steps.txt": _text_file(f"{number}. {say(words)}" for number, words in enumerate(script.words, start=1)),
    }
    pages = [page_of(project, step.id) for step in script.steps]
    tables = [block for page in pages for block in page.blocks if isinstance(block, TableBlock)]
    if tables := [table for table in tables if table.row_count * len(table.columns) <= _MOST_RESULT_CELLS]:
        contents["results.xlsx"] = export_pages(
            scratch / "a.xlsx", [Page("", tables)], Settings(project.style)
        ).read_bytes()
    for step in script.steps:
        if step.result and (made := step.result.report.output(MadeFile)):
            contents[safe_name(made.name)] = made.content
    contents |= needs.files()
    return {"files.txt": _text_file(["files.txt", *contents])} | contents


def _text_file(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\r\n" for line in lines).encode("utf-8-sig")


def _refuse_secrets(contents: Mapping[str, bytes], secrets: Sequence[str]) -> None:
    for secret in filter(None, map(str.strip, secrets)):
        forms = {secret.encode(encoding, "replace").lower() for encoding in ("utf-8", "gb18030", "utf-16-le")}
        forms.add(secret.encode("ascii", "xmlcharrefreplace").lower())
        found = [
            name
            for name, content in contents.items()
            if any(form in part.lower() for part in _parts(name, content) for form in forms)
        ]
        if found:
            message = msg(
                "“{word}” appears in {files}, so nothing was exported. Remove it, and export again.",
                word=secret,
                files=listing(found),
            )
            raise InputError(message)


def _parts(name: str, content: bytes) -> Iterator[bytes]:
    """A file's name and bytes; for a workbook, each part, its properties included."""
    yield name.encode()
    if not zipfile.is_zipfile(io.BytesIO(content)):
        yield content
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        yield from map(archive.read, archive.namelist())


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
