"""The files of the contest's submission pack."""

import tempfile
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from mmdesk.exports import step_words
from mmdesk.exports.documents import export_pages
from mmdesk.exports.names import safe_file_name
from mmdesk.exports.script import Script
from mmdesk.exports.settings import Settings
from mmdesk.exports.sources import Needs
from mmdesk.i18n import Message, Text, msg
from mmdesk.methods.catalog import find_method
from mmdesk.methods.links import StepLink
from mmdesk.project.model import Project
from mmdesk.project.pages import Page
from mmdesk.report import Style, TableBlock
from mmdesk.report.files import MadeFile

SCRIPT_NAME = "main.py"
_MOST_RESULT_CELLS = 200_000


@dataclass(frozen=True)
class Enclosure:
    content: bytes
    purpose: Message
    """For the file list."""


def pack_contents(
    project: Project, script: Script, needs: Needs, code: str, data: Mapping[str, bytes]
) -> dict[str, bytes]:
    """All but mmdesk's own modules."""
    say = project.style.say
    templates = filled_templates(script)
    # A raw file keeps its name also where the judge has to put it beside the script.
    taken = {name.casefold() for name in (*data, *templates, *script.raw_files.values())}
    enclosures = {
        SCRIPT_NAME: Enclosure(code.encode(), msg("The program, which reproduces every result: python main.py")),
        "requirements.txt": Enclosure(
            "".join(f"{line}\n" for line in needs.requirements()).encode(),
            msg("The libraries that it needs: pip install -r requirements.txt"),
        ),
        _free_name("steps.txt", taken): Enclosure(
            _text_file(_steps_in_words(project, script)), msg("The steps in words")
        ),
    }
    if workbook := _result_tables(script, project.style):
        purpose = msg("The result tables, by the number of their step")
        enclosures[_free_name("results.xlsx", taken)] = Enclosure(workbook, purpose)
    for name, content in data.items():
        enclosures[name] = Enclosure(content, msg("Data that the program reads"))
    for name, content in templates.items():
        enclosures[name] = Enclosure(content, msg("A filled template"))
    list_name = _free_name("files.txt", taken)
    listed: list[Text] = [
        step_words.setting(list_name, msg("This list")),
        *(step_words.setting(name, enclosure.purpose) for name, enclosure in enclosures.items()),
        step_words.setting("mmdesk/", msg("The modules that the program calls, which are these:")),
        *(f"    {name}" for name in sorted(needs.files())),
    ]
    return {list_name: _text_file(map(say, listed))} | {name: each.content for name, each in enclosures.items()}


def _free_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name = f"mmdesk-{name}"
    return name


def _steps_in_words(project: Project, script: Script) -> list[str]:
    say = project.style.say
    methods = list(dict.fromkeys(say(find_method(step.method_id).name) for step in script.steps))
    tool = msg(
        "Made with mmdesk {version}, which holds no generative AI. Methods used: {methods}.",
        version=version("mmdesk"),
        methods=methods,
    )
    lines = [say(tool), "", *(say(step_words.describe_table(source)) for source in script.tables)]
    for number, step in enumerate(script.steps, start=1):
        lines += ["", say(step_words.heading(step, number))]
        for words in step_words.describe_step(project, step):
            first, *further = say(words).splitlines()
            lines += [f"    {first}", *(f"        {line}" for line in further)]
    return lines


def _result_tables(script: Script, style: Style) -> bytes | None:
    """A table too long for the pack is still among the script's own results."""
    tables = [
        replace(block, title=f"{number} {style.say(block.title)}")
        for number, step in enumerate(script.steps, start=1)
        for block in (step.result.report.blocks if step.result else ())
        if isinstance(block, TableBlock) and block.row_count * len(block.columns) <= _MOST_RESULT_CELLS
    ]
    if not tables:
        return None
    with tempfile.TemporaryDirectory() as scratch:
        return export_pages(Path(scratch, "a.xlsx"), [Page("", tables)], Settings(style)).read_bytes()


def filled_templates(script: Script) -> dict[str, bytes]:
    """Of several fillings of one template, the last keeps the name. Those that it did not build on go in folders."""
    made = [
        (number, step, file)
        for number, step in enumerate(script.steps, start=1)
        if step.result and (file := step.result.report.output(MadeFile))
    ]
    built_on = {link.id for _, step, _ in made for link in step.links if isinstance(link, StepLink)}
    files: dict[str, bytes] = {}
    for number, step, file in reversed(made):
        if step.id not in built_on:
            name = safe_file_name(file.name)
            files[f"{number}/{name}" if name in files or name in script.raw_files.values() else name] = file.content
    return files


def _text_file(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\r\n" for line in lines).encode("utf-8-sig")
