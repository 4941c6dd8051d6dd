"""Reading the option `new_data`, and saying which table a fault lies in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg
from mmdesk.methods import Inputs, Rows
from mmdesk.tables import Table


def read_new_rows(inputs: Inputs, table: Table, needed: Sequence[str], at_least: int) -> Rows:
    """The complete rows of the option `new_data`."""
    other = Inputs(table, inputs.language)
    with blaming("new_data"):
        rows = other.complete_rows(needed, at_least)
    for warning in other.warnings:
        inputs.warn(warning.code, _in_second_table(warning.text))
    return rows


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Puts a refusal beside this field of the form."""
    try:
        yield
    except InputError as error:
        raise InputError(_in_second_table(error.message) if field == "new_data" else error.message, field) from error


def _in_second_table(problem: Message) -> Message:
    return msg("In the second table: {problem}", problem=problem)
