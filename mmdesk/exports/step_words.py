"""A project's tables and steps in words."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from pathlib import PurePath
from typing import Any

from mmdesk.i18n import Message, Text, full_number, listing, msg, sentences
from mmdesk.methods.catalog import find_method
from mmdesk.methods.fields import Choice
from mmdesk.methods.links import StepLink, TableLink
from mmdesk.project.model import Project, SourceTable, Step, title_of
from mmdesk.report.files import MadeFile


def describe_table(source: SourceTable) -> Message:
    if source.origin.file_name is None:
        return sentences(msg("The table “{name}” was entered in the project.", name=source.name), *source.origin.notes)
    reading = msg("Read the table “{name}” from {file}.", name=source.name, file=source.origin.file_name)
    edits = (
        msg("Then edit it: {edits}.", edits=listing(edit.label() for edit in source.edits)) if source.edits else None
    )
    return sentences(reading, *source.origin.facts[:1], edits)


def describe_step(project: Project, step: Step, number: int) -> Message:
    method = find_method(step.method_id)
    settings = []
    for option in method.options.declared():
        if option.name in step.options:
            names = option.field.choices if isinstance(option.field, Choice) else {}
            shown = _in_words(project, step.options[option.name], names)
            settings.append(msg("{option}: {value}.", option=option.field.label, value=shown))
    table = project.table_names().get(step.table_id or "")
    lead = msg("Step {number}: {method}.", number=number, method=title_of(step))
    return sentences(lead, msg("{option}: {value}.", option=msg("Table"), value=table) if table else None, *settings)


def _in_words(project: Project, value: Any, choices: Mapping[str, Text]) -> Text:
    match value:
        case str() if value in choices:
            return choices[value]
        case StepLink():
            return title_of(project.steps[value.id])
        case TableLink():
            return project.table_names()[value.id]
        case MadeFile() | PurePath():
            return value.name
        case bool():
            return msg("Yes") if value else msg("No")
        case int() | float():
            return full_number(value)
        case Mapping():
            pairs = [
                Message("{key} = {value}", {"key": str(key), "value": _in_words(project, item, choices)})
                for key, item in value.items()
            ]
            return listing(pairs, 12)
        case list() | tuple():
            return listing((_in_words(project, item, choices) for item in value), 12)
    return _in_words(project, vars(value), choices) if is_dataclass(value) else "; ".join(str(value).splitlines())
