"""What to say about a name that is no column, to someone who comes from a spreadsheet."""

import re
from collections.abc import Iterable, Sequence

from mmdesk.core import tables as core
from mmdesk.formula import unknown_name, written
from mmdesk.i18n import Message, msg
from mmdesk.methods.tables.row_formulas.functions import ROW_FUNCTIONS

_CELL_ADDRESS = re.compile(r"[A-Z]{1,2}[0-9]+")


def unknown_column(name: str, columns: Sequence[str], parameters: Iterable[str]) -> Message:
    if name == "this":
        return msg("“this” stands for each of the columns that the formula is applied to. Choose some first.")
    for column in columns:
        if written(column) != column and core.key_text(name) in re.findall(r"\w+", core.key_text(column)):
            return msg(
                "“{name}” is not a column. Write a name like this in backticks: {guess}",
                name=name,
                guess=written(column),
            )
    if _CELL_ADDRESS.fullmatch(name) and name.lower() not in map(str.lower, columns):
        example = written(columns[0]) if columns else "x"
        return msg(
            "“{name}” is not a column. Columns go by their names here, such as {example}.",
            name=name,
            example=example,
        )
    if function := ROW_FUNCTIONS.get(name.lower()):
        return msg("“{name}” is a function. Write it as {usage}.", name=name, usage=function.usage)
    return unknown_name(name, [*parameters, *columns, "row"])
