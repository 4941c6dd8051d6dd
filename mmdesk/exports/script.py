"""A project as a Python script that goes from the raw files to every result."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from mmdesk.charts import labels
from mmdesk.errors import InputError
from mmdesk.exports.literals import Literals, call, changed_fields, comment
from mmdesk.exports.names import safe_name
from mmdesk.exports.step_words import describe_step, describe_table
from mmdesk.i18n import Text, listing, msg
from mmdesk.methods.catalog import find_method
from mmdesk.methods.links import StepLink, TableLink, links_in
from mmdesk.project import freshness, operations
from mmdesk.project.model import Figure, Project, SourceTable, Step, title_of
from mmdesk.project.views import view
from mmdesk.report import Style
from mmdesk.report.files import MadeFile
from mmdesk.tables import Table
from mmdesk.tables.kinds import as_text
from mmdesk.tables.reading import ImportChoices

_INLINE_CELLS = 20_000


@dataclass
class Script:
    code: str = ""
    steps: list[Step] = field(default_factory=list)
    """In the order run. A step's number is its place here, from 1."""
    words: list[Text] = field(default_factory=list)
    """What it does, an entry for each table and step."""
    raw_files: dict[str, str] = field(default_factory=dict)
    """The names of the files that it reads, by table id."""
    side_files: dict[str, Table | bytes] = field(default_factory=dict)
    """The team's own data and templates, by their path beside the script."""


def write_script(project: Project, step_id: str | None = None, embedded: Collection[str] = ()) -> Script:
    """Of one step with all that it reads, or of everything. Tables in `embedded` are written out, not read."""
    last = project.steps.get(step_id or "")
    order = [*freshness.update_order(project, everything=True, before=last), *([last.id] if last else [])]
    if not order:
        raise InputError(msg("The project has no results yet, so there is no code to export."))
    if stale := [title_of(project.steps[key]) for key in order if freshness.is_out_of_date(project, key)]:
        raise InputError(
            msg(
                "The code must agree with the results, and these are out of date: {steps}. Update them first.",
                steps=listing(stale),
            )
        )
    writer = _Writer(project, embedded)
    for key in order:
        writer.add_step(project.steps[key])
    for item in project.items if last is None else ():
        if isinstance(item, Figure) and not freshness.is_out_of_date(project, item.id):
            writer.add_figure(item)
    return writer.finish()


class _Writer:
    def __init__(self, project: Project, embedded: Collection[str]) -> None:
        self._project = project
        self._embedded = embedded
        self._say = project.style.say
        self._script = Script()
        self._lines: list[str] = []
        self._tables: dict[str, str] = {}
        self._numbers: dict[str, int] = {}
        self._literals = Literals(self._reference)

    def add_step(self, step: Step) -> None:
        for table_id in (step.table_id, *(link.id for link in links_in(step.options) if isinstance(link, TableLink))):
            self._introduce(table_id)
        self._script.steps.append(step)
        number = self._numbers[step.id] = len(self._script.steps)
        self._explain(describe_step(self._project, step, number))
        defaults = find_method(step.method_id).options.defaults()
        options = {name: defaults[name] for name in defaults if name == "seed"} | dict(step.options)
        table = self._tables.get(step.table_id or "", "None")
        arguments = [repr(step.method_id), table, repr(step.language), *self._literals.keywords(options)]
        shown = [str(number), repr(self._say(title_of(step))), f"step_{number}", "STYLE"]
        self._lines.append(f"step_{number} = {call('run', arguments)}")
        self._lines.append(
            f"page_{number} = {call('show', shown + [self._literals.of(step.chart_edits)] * bool(step.chart_edits))}"
        )
        if step.column_names and step.result and (whole := view(self._project, step.table_id)):
            names = {column.id: column.name for column in whole.columns}
            added = self._literals.of([names[column.id] for column in step.result.report.columns])
            self._lines.append(f"{table} = {call('add_columns', [table, f'step_{number}', added])}")

    def add_figure(self, figure: Figure) -> None:
        number = self._numbers[figure.id] = len(self._numbers) + 1
        charts = ", ".join(f"(page_{self._numbers[link.step_id]}, {link.chart_id!r})" for link in figure.charts)
        arguments = [str(number), repr(self._say(title_of(figure))), f"[{charts}]", str(figure.same_scale), "STYLE"]
        self._lines += ["", call("show_figure", [*arguments, self._literals.of(figure.chart_edits)])]

    def finish(self) -> Script:
        body = "\n".join(self._lines)
        style = self._literals.of(self._project.style)
        helpers = (
            "add_columns",
            "read_table",
            "replace_columns",
            "result_table",
            "run",
            "show",
            "show_figure",
            "typed_table",
        )
        imports = [f"from mmdesk.exports.replay import {', '.join(name for name in helpers if f'{name}(' in body)}"]
        imports += sorted(
            f"from {kind.__module__} import {kind.__name__}" for kind in self._literals.types_used | {Style}
        )
        start = ["os.chdir(Path(__file__).parent)", 'sys.stdout.reconfigure(errors="replace")', f"STYLE = {style}"]
        self._script.code = "\n".join(
            ["import os", "import sys", "from pathlib import Path", "", *imports, "", *start, body, ""]
        )
        return self._script

    def _explain(self, words: Text) -> None:
        self._script.words.append(words)
        self._lines += ["", *map(comment, labels.wrap(self._say(words), room=52, em=1, most_lines=12).split("\n"))]

    def _introduce(self, table_id: str | None) -> None:
        """Gives a table its variable, just before the first step that reads it."""
        if table_id is None or table_id in self._tables:
            return
        variable = self._tables[table_id] = f"table_{len(self._tables) + 1}"
        if source := self._project.source(table_id):
            self._explain(describe_table(source))
            self._lines += self._source_lines(source, variable)
            return
        maker = self._project.steps[table_id]
        assert maker.result is not None
        step, made = f"step_{self._numbers[table_id]}", maker.result.report.table
        if made is None:
            self._lines += ["", f"{variable} = replace_columns({self._tables[maker.table_id or '']}, {step})"]
            return
        read = view(self._project, maker.table_id)
        was_renamed = read is not None and operations.renamed_columns(maker.result.read.names, read)
        self._lines += [
            "",
            f"{variable} = {call('result_table', [step, self._literals.of(made.names)] if was_renamed else [step])}",
        ]

    def _source_lines(self, source: SourceTable, variable: str) -> list[str]:
        origin, table = source.origin, source.table
        if origin.file_name and origin.choices and source.id not in self._embedded:
            self._script.raw_files[source.id] = origin.file_name
            reading = call(
                "read_table", [repr(origin.file_name), *self._literals.keywords(changed_fields(origin.choices))]
            )
            edits = [f"{variable} = {self._literals.of(edit)}.apply({variable})" for edit in source.edits]
            return [f"{variable} = {reading}", *edits]
        if table.row_count * len(table.columns) <= _INLINE_CELLS:
            columns = [
                (column.name, column.kind, as_text(column.cells) if column.kind == "date" else column.cells)
                for column in table.columns
            ]
            return [f"{variable} = {call('typed_table', list(map(self._literals.of, columns)))}"]
        path = f"data/{variable} {safe_name(source.name)}.csv"
        self._script.side_files[path] = table
        exact = ImportChoices(
            None, "utf-8", ",", 1, "A1:XFD", kinds={column.name: column.kind for column in table.columns}
        )
        return [f"{variable} = {call('read_table', [repr(path), *self._literals.keywords(changed_fields(exact))])}"]

    def _reference(self, value: Any) -> str | None:
        if isinstance(value, MadeFile):
            path = f"data/{len(self._script.steps)}/{safe_name(value.name)}"
            self._script.side_files[path] = value.content
            return repr(path)
        if isinstance(value, StepLink):
            return f"step_{self._numbers[value.id]}"
        return self._tables[value.id] if isinstance(value, TableLink) else None
