"""The options of filling a template, and the kinds of field that only they have."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from mmdesk.errors import InputError
from mmdesk.i18n import msg
from mmdesk.methods import BaseOptions, fields
from mmdesk.report import Report
from mmdesk.report.files import MadeFile
from mmdesk.tables import Table

MOST_TEMPLATE_BYTES = 20_000_000
_LONG, _WIDE = fields.When("layout", "long"), fields.When("layout", "wide")


@dataclass(frozen=True, eq=False)
class Template(fields.Field):
    """A workbook, which the project keeps; or an earlier step's filled one, to fill another block of it."""

    def parse(self, value: Any, table: Table) -> MadeFile:
        made = value.output(MadeFile) if isinstance(value, Report) else value
        if isinstance(made, str | os.PathLike):
            return read_template(Path(made))
        if not isinstance(made, MadeFile):
            raise InputError(msg("Choose the organizers' .xlsx file."))
        return made


@dataclass(frozen=True, eq=False)
class LabelPairs(fields.Field):
    def parse(self, value: Any, table: Table) -> dict[str, str]:
        if not isinstance(value, Mapping):
            raise InputError(msg("Give the template's label for each of your labels."))
        return {str(ours): str(theirs) for ours, theirs in value.items()}


def read_template(path: Path) -> MadeFile:
    try:
        if path.stat().st_size > MOST_TEMPLATE_BYTES:
            raise InputError(msg("“{name}” is over 20 MB, which is too large for a result template.", name=path.name))
        return MadeFile(path.name, path.read_bytes())
    except OSError as error:
        raise InputError(
            msg("“{name}” cannot be read. Check that it is a file that you may open.", name=path.name)
        ) from error


class Options(BaseOptions):
    layout: Annotated[
        Literal["long", "wide"],
        fields.Choice(
            msg("Your results"),
            msg("A solved model gives a row for each result; a pivoted table gives a column for each label."),
            {"long": msg("A row for each result"), "wide": msg("Laid out like the template")},
        ),
    ] = "long"
    row_label: Annotated[
        str,
        fields.Column(
            msg("Labels down the side"), msg("The column that says which row a result goes in."), kinds=fields.ANY_KIND
        ),
    ]
    column_label: Annotated[
        str | None,
        fields.Column(
            msg("Labels across the top"),
            msg("The column that says which column a result goes in."),
            kinds=fields.ANY_KIND,
            when=_LONG,
        ),
    ] = None
    value: Annotated[
        str | None,
        fields.Column(
            msg("Values to write"), msg("The column of results."), kinds=("number", "text"), role="measure", when=_LONG
        ),
    ] = None
    columns: Annotated[
        list[str] | None,
        fields.Columns(
            msg("Columns to write"),
            msg("Each goes under the template's label of the same name."),
            kinds=("number", "text"),
            when=_WIDE,
        ),
    ] = None
    sheet_column: Annotated[
        str | None,
        fields.Column(
            msg("Sheet names"), msg("For a template with a sheet for each year or case."), kinds=fields.ANY_KIND
        ),
    ] = None
    template: Annotated[
        MadeFile, Template(msg("Template"), msg("The organizers' .xlsx file. It is never changed; a copy is filled."))
    ]
    sheet: Annotated[
        str | None,
        fields.Words(msg("Sheet"), msg("The sheet to fill, when no column names the sheets."), edited_with="template"),
    ] = None
    block: Annotated[
        str | None,
        fields.Words(
            msg("Block", "cells"),
            msg("Such as B1:Q27. Its first row and first column hold the labels."),
            edited_with="template",
        ),
    ] = None
    pairs: Annotated[
        dict[str, str] | None,
        LabelPairs(
            msg("Paired labels"), msg("For labels that the template spells differently."), edited_with="template"
        ),
    ] = None
    label_row: Annotated[
        int | None,
        fields.Integer(
            msg("Row of the top labels"),
            msg("For a second block further down, which has no label row of its own."),
            at_least=1,
            advanced=True,
        ),
    ] = None
    missing: Annotated[
        Literal["leave", "zero"],
        fields.Choice(
            msg("Cells with no result"),
            msg("What the block's other cells get."),
            {"leave": msg("Leave as they are"), "zero": msg("Write 0")},
            advanced=True,
        ),
    ] = "leave"
    zeros_as_blanks: Annotated[
        bool, fields.Flag(msg("Write zeros as blanks"), msg("Keeps a sparse plan readable."), advanced=True)
    ] = False
    decimals: Annotated[
        int | None,
        fields.Integer(
            msg("Round to decimals"), msg("Automatic keeps every digit."), at_least=0, at_most=15, advanced=True
        ),
    ] = None
