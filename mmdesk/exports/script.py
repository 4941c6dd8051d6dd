"""A project as a Python script that goes from the raw files to every result."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from mmdesk.errors import InputError
from mmdesk.exports import step_words
from mmdesk.exports.literals import Literals, call, changed_fields, comment, commented_call, paragraph
from mmdesk.exports.names import safe_file_name, safe_name
from mmdesk.i18n import Text, listing, msg
from mmdesk.methods.catalog import find_method
from mmdesk.methods.links import StepLink, TableLink, links_in
from mmdesk.methods.options import Option
from mmdesk.methods.preparation.large_files import Files, matching_files
from mmdesk.project import freshness, operations
from mmdesk.project.model import Figure, Project, SourceTable, Step, title_of
from mmdesk.project.views import view
from mmdesk.report import Style
from mmdesk.report.cut_short import CutShort
from mmdesk.report.files import MadeFile
from mmdesk.tables import Table
from mmdesk.tables.kinds import as_text
from mmdesk.tables.reading import ImportChoices

RULE = "# " + "-" * 98
_HELPERS = ("add_columns", "read_table", "replace_columns", "result_table", "typed_table")
_AMPLE_SECONDS = 86_400
_INLINE_CELLS = 20_000


@dataclass
class Script:
    code: str = ""
    steps: list[Step] = field(default_factory=list)
    """In the order run. A step's number is its place here, from 1."""
    tables: list[SourceTable] = field(default_factory=list)
    raw_files: dict[str, str] = field(default_factory=dict)
    """The names of the files that it reads, by table id."""
    large_files: list[Path] = field(default_factory=list)
    """Those that a step reads from the disk, since they are too large to open."""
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
        self._additions: dict[str, list[str]] = defaultdict(list)
        """By table id, the lines that added columns to it."""
        self._derived_from: dict[str, list[str]] = {}
        """By table id, the additions that its input had when it was derived."""
        self._numbers: dict[str, int] = {}
        self._literals = Literals(self._reference)

    def add_step(self, step: Step) -> None:
        linked = (link.id for link in step.links if isinstance(link, TableLink))
        read = list(filter(None, (step.table_id, *linked)))
        for table_id in read:
            if table_id not in self._tables and (source := self._project.source(table_id)):
                self._add_source(source)
        self._script.steps.append(step)
        number = self._numbers[step.id] = len(self._script.steps)
        self._begin(step_words.heading(step, number), find_method(step.method_id).summary)
        for table_id in read:
            self._derive(table_id)
        self._add_run(step, f"step_{number}")
        shown = [str(number), repr(self._say(title_of(step))), f"step_{number}"]
        self._lines.append(call("study.show", shown + [self._literals.of(step.chart_edits)] * bool(step.chart_edits)))
        if step.column_names and step.result and (whole := view(self._project, step.table_id)):
            table, names = self._tables[step.table_id or ""], {column.id: column.name for column in whole.columns}
            added = self._literals.of([names[column.id] for column in step.result.report.columns])
            self._lines.append(f"{table} = {call('add_columns', [table, f'step_{number}', added])}")
            self._additions[step.table_id or ""].append(self._lines[-1])

    def add_figure(self, figure: Figure) -> None:
        number = self._numbers[figure.id] = len(self._numbers) + 1
        self._begin(step_words.heading(figure, number), msg("Draws charts of earlier steps as the panels of a figure."))
        charts = ", ".join(f"({self._numbers[link.step_id]}, {link.chart_id!r})" for link in figure.charts)
        settings = {"same_scale": figure.same_scale} | ({"edits": figure.chart_edits} if figure.chart_edits else {})
        arguments = [str(number), repr(self._say(title_of(figure))), f"[{charts}]"]
        self._lines.append(call("study.combine", arguments + self._literals.keywords(settings)))

    def finish(self) -> Script:
        body = "\n".join(self._lines)
        style = self._literals.of(self._project.style)
        imported = {"mmdesk.exports.replay": ["Study", *(name for name in _HELPERS if f"{name}(" in body)]}
        for module, name in sorted((kind.__module__, kind.__name__) for kind in self._literals.types_used | {Style}):
            imported.setdefault(module, []).append(name)
        imports = [f"from {module} import {', '.join(names)}" for module, names in imported.items()]
        self._script.code = "\n".join([*imports, "", f"study = Study.beside(__file__, {style})", body, ""])
        return self._script

    def _begin(self, heading: Text, explanation: Text) -> None:
        self._lines += ["", RULE, comment(self._say(heading)), *paragraph(self._say(explanation)), RULE]

    def _add_run(self, step: Step, variable: str) -> None:
        runner, settings = "study", {option.name: (option, value) for option, value in step_words.settings_of(step)}
        if step.language != self._project.style.language:
            runner += f".naming_columns_in({step.language!r})"
        if step.result and (cut := step.result.report.output(CutShort)):
            self._lines += paragraph(self._say(step_words.describe_cut(cut)))
            runner += f".stopping_in_round({cut.round})"
            model = find_method(step.method_id).options
            if "time_limit" in model.defaults():
                settings["time_limit"] = (model.option("time_limit"), _AMPLE_SECONDS)
        arguments = [(repr(step.method_id), "")]
        if step.table_id:
            arguments.append((self._tables[step.table_id], self._project.table_names()[step.table_id]))
        arguments += [self._argument(option, value) for option, value in settings.values()]
        self._lines.append(f"{variable} = {commented_call(f'{runner}.run', arguments)}")

    def _argument(self, option: Option, value: Any) -> tuple[str, str]:
        """With its label in the form; and with its value in words, where the code has only an id or a variable."""
        if isinstance(option.field, Files):
            self._script.large_files += matching_files(value)
            value = PurePath(value)
        remark: Text = option.field.label
        if hasattr(option.field, "choices") or any(links_in(value)):
            remark = step_words.setting(remark, step_words.in_words(self._project, option, value))
        return f"{option.name}={self._literals.of(value)}", self._say(remark)

    def _add_source(self, source: SourceTable) -> None:
        variable = self._tables[source.id] = f"table_{len(self._tables) + 1}"
        self._script.tables.append(source)
        self._begin(step_words.setting(msg("Data"), source.name), step_words.describe_table(source))
        self._lines += self._source_lines(source, variable)

    def _derive(self, table_id: str) -> None:
        """Makes a step's table when it is first read; and again if it shows an input that has gained columns since."""
        maker = self._project.steps.get(table_id)
        if maker is None or maker.result is None or self._derived_from.get(table_id) == self._inherited(maker):
            return
        step, made = f"step_{self._numbers[table_id]}", maker.result.report.table
        if made is None:
            self._derive(maker.table_id or "")
            making = f"replace_columns({self._tables[maker.table_id or '']}, {step})"
        else:
            read = view(self._project, maker.table_id)
            was_renamed = read is not None and operations.renamed_columns(maker.result.read.names, read)
            making = call("result_table", [step, self._literals.of(made.names)] if was_renamed else [step])
        variable = self._tables.setdefault(table_id, f"table_{len(self._tables) + 1}")
        self._derived_from[table_id] = self._inherited(maker)
        self._lines += [f"{variable} = {making}  {comment(maker.table_name or '')}", *self._additions[table_id]]

    def _inherited(self, maker: Step | None) -> list[str]:
        """A table with replaced columns shows the other columns of its input, also those that are added later."""
        if maker is None or maker.result is None or maker.result.report.table is not None:
            return []
        return [*self._inherited(self._project.steps.get(maker.table_id or "")), *self._additions[maker.table_id or ""]]

    def _source_lines(self, source: SourceTable, variable: str) -> list[str]:
        origin, table = source.origin, source.table
        if origin.file_name and origin.choices and source.id not in self._embedded:
            self._script.raw_files[source.id] = origin.file_name
            reading = call(
                "read_table", [repr(origin.file_name), *self._literals.keywords(changed_fields(origin.choices))]
            )
            edits = [
                f"{variable} = {self._literals.of(edit)}.apply({variable})  {comment(self._say(edit.label()))}"
                for edit in source.edits
            ]
            counting = [comment(self._say(msg("Edits made in the sheet. Rows and columns count from 0.")))]
            return [f"{variable} = {reading}", *counting * bool(edits), *edits]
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
            path = f"data/{len(self._script.steps)}/{safe_file_name(value.name)}"
            self._script.side_files[path] = value.content
            return repr(path)
        if isinstance(value, StepLink):
            return f"step_{self._numbers[value.id]}"
        return self._tables[value.id] if isinstance(value, TableLink) else None
