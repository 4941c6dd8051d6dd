"""The form of differential equations."""

from collections.abc import Mapping
from typing import Annotated, Any

from mmdesk.i18n import Message, msg
from mmdesk.methods import BaseOptions, fields
from mmdesk.methods.formula_field import PARAMETERS, TABLES, Boxes, FormulaText
from mmdesk.methods.linked_results import LINKS
from mmdesk.methods.simulation.equation_model import read_equations
from mmdesk.methods.simulation.templates import TEMPLATES, TemplateChoice
from mmdesk.tables import Table

_CHOICES: dict[str | None, Message] = {None: msg("My own equations")}
_CHOICES |= {key: template.name for key, template in TEMPLATES.items()}


def _check(options: Mapping[str, Any], table: Table) -> None:
    read_equations(Boxes(EquationOptions, options, table))


class EquationOptions(BaseOptions):
    template: Annotated[
        str | None,
        TemplateChoice(msg("Template", "equations"), msg("Fills the boxes below, which you can then edit."), _CHOICES),
    ] = None
    equations: Annotated[
        str,
        FormulaText(
            msg("Differential equations"),
            msg("One to a line, as x' = …, dx/dt = … or x'' = …. Time is t."),
            hint="x' = r x(1 - x/K)",
            check=_check,
        ),
    ] = ""
    parameters: Annotated[str, PARAMETERS] = ""
    initial: Annotated[
        str,
        FormulaText(
            msg("Initial values"),
            msg("Of every state, at the start time. They may use parameters."),
            hint="x = 5",
            lines=1,
        ),
    ] = ""
    start_time: Annotated[
        float | None,
        fields.Number(msg("Start time"), msg("Automatic is 0, or in a fit the earliest time in the table.")),
    ] = None
    end_time: Annotated[
        float | None, fields.Number(msg("End time"), msg("Needed unless the table's latest time is meant."))
    ] = None
    fit: Annotated[
        str,
        FormulaText(
            msg("Parameters to fit to the table"),
            msg("Each with the range to search. Leave it empty to solve without data."),
            hint="r in 0..5",
            lines=1,
        ),
    ] = ""
    time: Annotated[
        str | None, fields.Column(msg("Column of times"), msg("When each row was observed, as a number."), role="time")
    ] = None
    observed: Annotated[
        str,
        FormulaText(
            msg("What the columns observe"),
            msg("A column, = and a formula of the states. Empty takes the columns named like a state."),
            hint="cases = I + R",
            lines=1,
        ),
    ] = ""
    stop_when: Annotated[
        str,
        FormulaText(
            msg("Stop when"),
            msg("Ends the run once this inequality turns true."),
            hint="h <= 0",
            lines=1,
            advanced=True,
        ),
    ] = ""
    points: Annotated[
        int,
        fields.Integer(
            msg("Output times"),
            msg("How many rows the solution has. It does not affect the accuracy."),
            at_least=2,
            at_most=100_000,
            advanced=True,
        ),
    ] = 201
    log_axis: Annotated[
        bool, fields.Flag(msg("Logarithmic value axis"), msg("Shows states of very different sizes."), advanced=True)
    ] = False
    standardize: Annotated[
        bool,
        fields.Flag(msg("Weigh observed columns alike"), msg("Divides residuals by each column's std."), advanced=True),
    ] = True
    links: Annotated[Any, LINKS] = None
    tables: Annotated[Mapping[str, Any] | None, TABLES] = None
    seed: Annotated[int, fields.SEED] = 0
