"""The commands that work without a window."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from mmdesk.errors import InputError
from mmdesk.exports.documents import export_pages
from mmdesk.exports.pack_choices import CODE_SUFFIXES, PackChoices, find_raw_files
from mmdesk.exports.plain_text import page_text, table_text
from mmdesk.exports.settings import Settings
from mmdesk.i18n import Language, current_language, msg, sentences, set_language, system_language, tr
from mmdesk.methods import catalog
from mmdesk.methods.runner import run_method
from mmdesk.project import runs, storage
from mmdesk.project.pages import Page, page_of
from mmdesk.report import Cells, Style, TableBlock
from mmdesk.tables.reading import ImportChoices, Imported, read_file
from mmdesk.tables.snapshot import KIND_NAMES

BAD_INPUT = 2
_SHOWN_ROWS = 10

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

LanguageOption = Annotated[Literal["en", "zh"] | None, typer.Option(help="The default follows the system.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Sheet = Annotated[str | None, typer.Option(help="The default is the first visible sheet with data.")]
Encoding = Annotated[str | None, typer.Option(help="Of a text file, such as gb18030.")]
Separator = Annotated[str | None, typer.Option(help="Of a text file: one character, or `tab`.")]
HeaderRows = Annotated[int | None, typer.Option(help="0 if the first row is data.")]
CellRange = Annotated[str | None, typer.Option(help="Read only these cells, such as B3:F20.")]
DateOrder = Annotated[Literal["mdy", "dmy", "ymd"] | None, typer.Option(help="How to read dates such as 1/2/23.")]
Kinds = Annotated[str | None, typer.Option(help='Kinds by column, as JSON: {"code": "text"}.')]
Preset = Annotated[Literal["cumcm", "mcm"] | None, typer.Option(help="The paper format of Word and LaTeX files.")]
OUT_HELP = "A .docx, .tex or .xlsx file, or a folder that gets every chart as PNG."


@app.callback(invoke_without_command=True)
def about(show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """A workbench for mathematical modeling. `mmdesk [FILE...]` opens the window."""
    if show_version:
        print(f"mmdesk {version('mmdesk')}")


@app.command()
def methods(as_json: AsJson = False, language: LanguageOption = None) -> None:
    """List the methods."""
    with _speaking(language):
        listed = [
            {"id": method.id, "family": method.family, "name": str(method.name)} for method in catalog.all_methods()
        ]
        if as_json:
            print(json.dumps(listed))
            return
        for name, family in catalog.families().items():
            print(family.name)
            print(*(f"  {entry['id']:<26}{entry['name']}" for entry in listed if entry["family"] == name), sep="\n")


@app.command()
def run(
    method: str,
    file: Annotated[Path | None, typer.Argument()] = None,
    options: Annotated[str | None, typer.Option(help="The method's options, as a JSON object.")] = None,
    example: Annotated[bool, typer.Option("--example", help="Use the method's example data and options.")] = False,
    language: LanguageOption = None,
    as_json: AsJson = False,
    out: Annotated[Path | None, typer.Option(help=OUT_HELP)] = None,
    preset: Preset = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header_rows: HeaderRows = None,
    cell_range: CellRange = None,
    date_order: DateOrder = None,
    kinds: Kinds = None,
) -> None:
    """Run a method and print its report."""
    with _speaking(language) as style:
        declared = catalog.find_method(method)
        table, example_options = declared.examples[0].load(style.language, declared.options) if example else (None, {})
        file, given = declared.options.from_script(file, example_options | _json_object(options, "--options"))
        if file is not None:
            _refuse_overwriting(file, out)
            imported = _read(
                file, ImportChoices(sheet, encoding, separator, header_rows, cell_range, date_order), kinds
            )
            table = imported.table
            for note in imported.notes:
                typer.echo(note, err=True)
        report = run_method(method, table, given, style.language)
        if out is not None:
            export_pages(out, [Page.of(report)], Settings(style, preset))
        if as_json:
            warnings = [{"code": warning.code, "message": warning.message} for warning in report.warnings]
            print(json.dumps({"values": report.values, "warnings": warnings}))
        else:
            print(page_text(Page.of(report), style))


@app.command()
def show(
    file: Path,
    language: LanguageOption = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header_rows: HeaderRows = None,
    cell_range: CellRange = None,
    date_order: DateOrder = None,
    kinds: Kinds = None,
) -> None:
    """Print a file's columns, their kinds, what was decided in reading it, and its first rows."""
    with _speaking(language) as style:
        imported = _read(file, ImportChoices(sheet, encoding, separator, header_rows, cell_range, date_order), kinds)
        columns = imported.table.columns
        overview = [
            Cells(msg("Column"), [column.name for column in columns]),
            Cells(msg("Kind"), [KIND_NAMES[column.kind] for column in columns]),
            Cells(msg("Missing"), [column.cells.null_count for column in columns]),
        ]
        rows = TableBlock("rows", msg("First rows"), [Cells(column.name, column.cells, "full") for column in columns])
        print(table_text(TableBlock("columns", imported.table.shape_text(), overview), style, len(columns)), end="\n\n")
        print(*imported.facts, *imported.notes, sep="\n", end="\n\n")
        print(table_text(rows, style, _SHOWN_ROWS))


@app.command()
def update(
    project: Path,
    everything: Annotated[bool, typer.Option("--all", help="Rerun every step.")] = False,
    language: LanguageOption = None,
) -> None:
    """Rerun a project's out-of-date steps, and save it."""
    with _speaking(language):
        opened = storage.open_project(project)
        if opened.losses:
            raise InputError(sentences(*opened.losses, msg("Open the project in the window to repair it.")))
        updated, refusals = runs.update(opened.project, everything=everything)
        count = sum(step.result is not opened.project.steps[key].result for key, step in updated.steps.items())
        if count:
            storage.save_project(updated, project, opened.stamp)
        print(tr("{count} {count:step was|steps were} updated.", count=count))
        if refusals:
            raise runs.combined(refusals)


@app.command()
def export(
    project: Path,
    out: Annotated[Path, typer.Option(help=f"{OUT_HELP} A .py is the project's code, and a .zip its submission pack.")],
    preset: Preset = None,
    language: Annotated[Literal["en", "zh"] | None, typer.Option(help="The default is the project's own.")] = None,
    algorithms: Annotated[bool, typer.Option("--algorithms", help="Add the algorithms' source to the code.")] = False,
    raw_data: Annotated[bool, typer.Option("--raw-data", help="Put the raw files into the pack.")] = False,
    forbid: Annotated[list[str] | None, typer.Option(help="A name that must not appear in the code or pack.")] = None,
) -> None:
    """Export every result of a project, or its code."""
    with _speaking(language):
        opened = storage.open_project(project)
        for loss in opened.losses:
            typer.echo(loss, err=True)
        style = replace(opened.project.style, language=language or opened.project.style.language)
        raw_paths = find_raw_files(opened.project, [project.parent, Path.cwd()])
        for raw in raw_paths.values():
            _refuse_overwriting(raw, out)
        if out.suffix.lower() in CODE_SUFFIXES:
            from mmdesk.exports.pack import export_code

            choices = PackChoices(raw_paths, None, algorithms, raw_data, forbid or ())
            print(export_code(out, replace(opened.project, style=style), choices))
        else:
            pages = [page_of(opened.project, item.id) for item in opened.project.items]
            export_pages(out, pages, Settings(style, preset))


@contextmanager
def _speaking(language: Language | None) -> Iterator[Style]:
    """Sets the language, and turns bad input into one message and the exit code 2."""
    set_language(language or system_language())
    try:
        yield Style(current_language())
    except InputError as error:
        typer.echo(error, err=True)
        raise typer.Exit(BAD_INPUT) from error


def _refuse_overwriting(file: Path, out: Path | None) -> None:
    if out is not None and out.exists() and file.exists() and out.samefile(file):
        raise InputError(msg("“{name}” is the data file. Give --out another name.", name=out.name))


def _read(file: Path, choices: ImportChoices, kinds: str | None) -> Imported:
    separator = "\t" if choices.separator in ("tab", r"\t") else choices.separator
    return read_file(file, replace(choices, separator=separator, kinds=_json_object(kinds, "--kinds")))


def _json_object(text: str | None, flag: str) -> dict[str, Any]:
    try:
        value = json.loads(text or "{}")
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InputError(
            msg("{flag} must be a JSON object, such as {example}.", flag=flag, example='{"name": "value"}')
        )
    return value
