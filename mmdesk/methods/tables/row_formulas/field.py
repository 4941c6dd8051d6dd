"""Row formulas as options, and what their reports share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mmdesk.core import tables as core
from mmdesk.formula import Dialect, Source, definitions, parse_formula, syntax, written
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods.formula_field import PARAMETERS, FormulaText
from mmdesk.methods.linked_results import LINKS, Links
from mmdesk.methods.tables.row_formulas.equations import RowEquations
from mmdesk.methods.tables.row_formulas.evaluator import ROW_DIALECT, Evaluator
from mmdesk.report import Formula
from mmdesk.report.notation import formula_latex
from mmdesk.tables import Table

_CHECKED_ROWS = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class RowFormula(FormulaText):
    dialect: Dialect = ROW_DIALECT

    def columns(self, value: Any, names: Sequence[str]) -> list[str]:
        """Also those typed without the backticks that they need, so that the refusal can name them."""
        typed = core.key_text(str(value))
        unquoted = [name for name in names if core.key_text(name) in typed and written(name) != name]
        return list(dict.fromkeys([*super().columns(value, names), *unquoted]))


ROW_PARAMETERS = RowFormula(PARAMETERS.label, PARAMETERS.help, hint="k = 0.5; w = [2, 3, 5]", lines=1, advanced=True)


def read_formula(text: str, links: Links) -> syntax.Node:
    return parse_formula(Source(text, callables=links.callables), ROW_DIALECT)


def read_parameters(text: str | None, links: Links) -> list[syntax.Definition]:
    return definitions(Source(text or "", "parameters", PARAMETERS.label, links.callables), ROW_DIALECT)


def check_row_formula(options: Mapping[str, Any], table: Table) -> None:
    """On the first rows only, since this runs while the user types."""
    if options.get("formula") and table.row_count:
        columns = tuple(replace(column, cells=column.cells[:_CHECKED_ROWS]) for column in table.columns)
        head = Table(columns, table.row_ids[:_CHECKED_ROWS])
        this = next((name for name in options.get("columns") or () if name in table), None)
        links = LINKS.parse(options.get("links") or {}, table)
        parameters = read_parameters(options.get("parameters"), links)
        evaluator = Evaluator(head, None, parameters, this, equations=RowEquations(links))
        evaluator.evaluate(read_formula(options["formula"], links))


def typeset(formula: syntax.Node, parameters: Sequence[syntax.Definition], left: str = "") -> Formula:
    lines = [left + formula_latex(formula), *map(formula_latex, parameters)]
    return Formula("formula", msg("Formula"), lines)


def direction_sentences(directions: Mapping[str, bool], group: Sequence[str] = ()) -> Message | None:
    said = []
    for call, is_across in list(directions.items())[:6]:
        if is_across:
            said.append(msg("{call} goes across each row.", call=call))
        elif group:
            said.append(msg("{call} goes down the table, within each group of {group}.", call=call, group=list(group)))
        else:
            said.append(msg("{call} goes down the whole table.", call=call))
    return sentences(*said) if said else None
