"""Fitted equations: typeset for the report, and as outputs for later steps."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from mmdesk.i18n import Text, msg, sentences
from mmdesk.methods.regression.design import Design, Term
from mmdesk.methods.regression.study import Feature
from mmdesk.report import Formula, latex
from mmdesk.report.equation import Argument, Equation
from mmdesk.report.notation import name_latex
from mmdesk.report.printing import display_width

EQUATION = msg("Fitted equation")
_LINE_WIDTH = 72
_MOST_TERMS = 120
_FEWEST_DIGITS, _MOST_DIGITS = 5, 17


def enough_digits(numbers: np.ndarray, predict: Callable[[np.ndarray], np.ndarray]) -> int:
    """So that the printed numbers give the predictions to a ten-thousandth of their range."""
    exact = predict(numbers)
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS):
        rounded = np.array([float(f"{number:.{digits}g}") for number in numbers])
        if np.all(np.abs(predict(rounded) - exact) <= 1e-4 * (np.ptp(exact) or np.abs(exact).max())):
            return digits
    return _MOST_DIGITS


def sum_lines(left: str, summands: Sequence[tuple[float, str, int]], digits: int) -> list[str]:
    """`left = a + b x + ...` in lines that fit a page, from each coefficient, its factor and that factor's width."""
    lines, width = [f"{left} ="], _printed_width(left)
    for index, (coefficient, factor, factor_width) in enumerate(summands[:_MOST_TERMS]):
        number = (latex.signed if index else latex.number)(coefficient, digits)
        needed = len(f"{coefficient:.{digits}g}") + factor_width + 4
        if index and width + needed > _LINE_WIDTH:
            lines.append("")
            width = 0
        lines[-1] += f" {number}" + (rf"\,{factor}" if factor else "")
        width += needed
    if len(summands) > _MOST_TERMS:
        lines[-1] += r" + \cdots"
    return [line.strip() for line in lines]


def linear_lines(left: str, design: Design, coefficients: np.ndarray, intercept: bool = True) -> list[str]:
    x = design.x[:: 1 + len(design.x) // 200]
    digits = enough_digits(coefficients, lambda b: x @ b[int(intercept) :] + b[0] * intercept)
    factors = [("", 0)] * intercept + [(_term_latex(term), display_width(term.name)) for term in design.terms]
    summands = [(value, *factor) for value, factor in zip(coefficients, factors, strict=True) if value or not factor[0]]
    return sum_lines(left, summands or [(0, "", 0)], digits)


def equation_block(design: Design, lines: Sequence[str], note: Text | None = None) -> Formula:
    notes = [note] if note else []
    if any(term.level for term in design.terms):
        notes.append(msg("A term in square brackets is 1 in the rows of that level, and 0 in the others."))
    if lines[-1].endswith(r"\cdots"):
        notes.append(msg("The remaining terms are in the table of coefficients."))
    return Formula("equation", EQUATION, lines, note=sentences(*notes) if notes else None)


def linear_block(design: Design, coefficients: np.ndarray, intercept: bool = True) -> Formula:
    return equation_block(design, linear_lines(name_latex(design.study.target), design, coefficients, intercept))


def linear_equation(design: Design, coefficients: np.ndarray, intercept: bool = True) -> Equation:
    """A function of all the features in the order given, also of those that ended with no term."""
    symbols = {feature.name: f"x{place}" for place, feature in enumerate(design.features, 1)}
    constants = {"b0": float(coefficients[0]) if intercept else 0.0}
    summands = ["b0"]
    for number, (term, value) in enumerate(zip(design.terms, coefficients[int(intercept) :], strict=True), 1):
        if value:
            symbol = symbols[term.feature.name]
            constants[f"b{number}"] = float(value)
            summands.append(f"b{number}*{symbol}" if term.place is None else f"b{number}*({symbol} = {term.place})")
    arguments = [argument_of(feature, [symbols[feature.name]], design.study.n) for feature in design.features]
    return Equation(design.study.target, arguments, " + ".join(summands), constants)


def argument_of(feature: Feature, symbols: Sequence[str], n: int) -> Argument:
    if feature.levels is not None:
        return Argument(feature.name, symbols, levels=feature.levels)
    return Argument(feature.name, symbols, float(feature.values[:n].min()), float(feature.values[:n].max()))


def _printed_width(formula: str) -> int:
    """Roughly. The two parts of a fraction stand one above the other."""
    letters = display_width(re.sub(r"\\[a-z]+|[{}]", "", formula))
    return 4 + letters // (2 if r"\frac" in formula else 1)


def _term_latex(term: Term) -> str:
    return name_latex(term.name) if term.level is None else rf"\left[{latex.text(term.name)}\right]"
