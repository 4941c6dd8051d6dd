"""A linear equation in the features, as values, as a line of a formula and as a table."""

from __future__ import annotations

from collections.abc import Sequence

from mmdesk.core import learning as core
from mmdesk.i18n import Text, msg
from mmdesk.methods.learning.problem import Problem
from mmdesk.report import Cells, TableBlock, latex

MOST_TERMS_WRITTEN = 5


def coefficient_values(problem: Problem, equation: core.Equation) -> dict[str, float]:
    return dict(zip(map(problem.term_name, equation.terms), equation.coefficients.tolist(), strict=True))


def equation_line(problem: Problem, left: str, equation: core.Equation) -> str:
    terms = [
        rf"{latex.signed(coefficient, 4)} \times {latex.text(_bracketed(problem, term))}"
        for term, coefficient in zip(equation.terms, equation.coefficients, strict=True)
        if coefficient
    ]
    return " ".join([left, "=", latex.number(equation.intercept, 5), *terms])


def coefficient_table(
    problem: Problem, equations: Sequence[tuple[Text, core.Equation]], note: Text | None = None
) -> TableBlock:
    names: list[Text] = [msg("Intercept"), *map(problem.term_name, equations[0][1].terms)]
    columns = [Cells(header, [equation.intercept, *equation.coefficients]) for header, equation in equations]
    return TableBlock(
        "coefficients", msg("Coefficients in original units"), [Cells(msg("Term"), names), *columns], note
    )


def _bracketed(problem: Problem, term: core.Term) -> str:
    return problem.term_name(term) if term.level is None else f"[{problem.term_name(term)}]"
