"""The curves that can be fitted, named or typed, each with its formula."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from mmdesk.core import regression as core
from mmdesk.formula import FUNCTIONS, Expression, Program, Scope, Source, parse_formula, syntax, tokenize
from mmdesk.i18n import Message, msg
from mmdesk.methods import Inputs
from mmdesk.methods.linked_results import LINKS, Links
from mmdesk.methods.linked_scope import LinkedScope, warn_of_extrapolation
from mmdesk.report.notation import formula_latex
from mmdesk.tables import Table

FORMULA = msg("Your own formula")
POLYNOMIAL = msg("Polynomial")
MOST_PARAMETERS = 20
USUAL_DEGREE, HIGHEST_DEGREE = 2, 10
NO_LINKS = Links()
_CONSTANTS = ("pi", "e")


@dataclass(frozen=True)
class CurveModel:
    id: str
    name: Message
    parameters: Sequence[str]
    text: str
    """In the formula language."""
    symbols: Sequence[Sequence[str]] = (("x",),)
    """What the text calls each feature."""
    domain: Literal["any", "positive", "not_negative"] = "any"
    links: Links = NO_LINKS

    @property
    def is_polynomial(self) -> bool:
        return self.id.startswith("polynomial")

    def curve(self) -> core.Curve:
        return core.polynomial(len(self.parameters) - 1) if self.is_polynomial else core.CURVES[self.id]

    def excludes(self, x: np.ndarray) -> np.ndarray:
        return {"positive": x <= 0, "not_negative": x < 0}.get(self.domain, np.zeros(x.shape, dtype=bool))

    def function(self) -> core.Function:
        """The text as a function of the parameters and a matrix of the features."""
        program = Program([self._expanded()[1]])
        return lambda parameters, x: program(self._points(parameters, x)).reshape(-1, len(x))

    def warn_of_links(self, inputs: Inputs, parameters: np.ndarray, x: np.ndarray) -> None:
        """Where the fit calls an earlier equation outside the range that it was fitted on."""
        if self.links.callables:
            warn_of_extrapolation(inputs, self._expanded()[0], self._points(list(parameters[:, None, None]), x))

    def latex(self, replacements: Mapping[str, str] | None = None) -> str:
        callables = self.links.callables
        text = with_names_replaced(self.text, replacements or {}, callables)
        return formula_latex(parse_formula(Source(text, callables=callables)))

    def _expanded(self) -> tuple[Scope, Expression]:
        source = Source(self.text, "formula", FORMULA, self.links.callables)
        scope = Scope(links=LinkedScope(self.links))
        for name in (*self.parameters, *(symbol for symbols in self.symbols for symbol in symbols)):
            scope.declare(syntax.Name(source.whole(), name))
        return scope, scope.expand(parse_formula(source))

    def _points(self, parameters: Sequence[np.ndarray], x: np.ndarray) -> np.ndarray:
        """A row for each name of the scope, and a column for each set of parameters in each row of x."""
        places = [place for place, symbols in enumerate(self.symbols) for _ in symbols]
        points = np.empty((len(parameters) + len(places), len(parameters[0]), len(x)))
        points[: len(parameters)] = parameters
        points[len(parameters) :] = x.T[places, None]
        return points.reshape(len(points), -1)


def polynomial(degree: int) -> CurveModel:
    powers = ["c0", "c1*x", *(f"c{power}*x^{power}" for power in range(2, degree + 1))]
    names = {1: msg("Straight line"), 2: msg("Quadratic"), 3: msg("Cubic", "curve")}
    name = names.get(degree, msg("Polynomial of degree {degree}", degree=degree))
    return CurveModel(f"polynomial_{degree}", name, [f"c{power}" for power in range(degree + 1)], " + ".join(powers))


NAMED = {
    model.id: model
    for model in (
        CurveModel("exponential", msg("Exponential", "curve"), ("a", "b"), "a*exp(b*x)"),
        CurveModel("exponential_offset", msg("Exponential plus a constant"), ("a", "b", "c"), "a*exp(b*x) + c"),
        CurveModel("power", msg("Power", "curve"), ("a", "b"), "a*x^b", domain="positive"),
        CurveModel("logarithmic", msg("Logarithmic", "curve"), ("a", "b"), "a + b*ln(x)", domain="positive"),
        CurveModel("logistic", msg("Logistic growth", "curve"), ("k", "r", "x0"), "k/(1 + exp(-r*(x - x0)))"),
        CurveModel("gompertz", msg("Gompertz growth"), ("k", "r", "x0"), "k*exp(-exp(-r*(x - x0)))"),
        CurveModel("saturation", msg("Saturation curve"), ("a", "b"), "a*x/(b + x)", domain="not_negative"),
        CurveModel("gaussian", msg("Gaussian peak"), ("a", "m", "s"), "a*exp(-(x - m)^2/(2*s^2))"),
        CurveModel("sine", msg("Sine wave"), ("a", "w", "phi", "c"), "a*sin(w*x + phi) + c"),
    )
}
COMPARED = [*map(polynomial, (1, 2, 3)), *(model for model in NAMED.values() if model.id != "sine")]


def typed_model(text: str, features: Sequence[str], links: Links) -> CurveModel:
    """Every name that is no feature, not from an earlier result, and neither pi nor e, is a parameter."""
    source, linked = Source(text, "formula", FORMULA, links.callables), LinkedScope(links)
    node = parse_formula(source)
    if isinstance(node, syntax.Comparison):
        raise node.span.refuse(msg("Type only the right side of the equation, without “y =”."))
    aliases = ["x"] if len(features) == 1 and not linked.provides("x") else []
    symbols = [list(dict.fromkeys([name, *aliases])) for name in features]
    known = {symbol for names in symbols for symbol in names}
    used = list(dict.fromkeys(name.name for name in syntax.free_names(node)))
    parameters = [name for name in used if not (name in known or name in _CONSTANTS or linked.offers(name))]
    if not known.intersection(used):
        problem = msg("The formula uses no feature. Write {names} where the data go.", names=sorted(known))
        raise node.span.refuse(problem)
    if not 0 < len(parameters) <= MOST_PARAMETERS:
        problem = msg(
            "The formula needs from 1 to {limit} parameters to fit, such as a and b in a*x^b.", limit=MOST_PARAMETERS
        )
        raise node.span.refuse(problem)
    return CurveModel("formula", FORMULA, parameters, text, symbols, links=links)


def chosen_model(options: Mapping[str, Any]) -> CurveModel | None:
    """From a run's options, or from a form that is being filled. None means that the curves are compared."""
    name, degree = options.get("model"), options.get("degree")
    if name == "polynomial":
        return polynomial(degree if degree and degree in range(1, HIGHEST_DEGREE + 1) else USUAL_DEGREE)
    if name is not None:
        return NAMED[name]
    text = options.get("formula") or ""
    if not text.strip():
        return None
    return typed_model(text, options.get("features") or ["x"], LINKS.parse(options.get("links") or {}, Table.of([])))


def with_names_replaced(text: str, replacements: Mapping[str, str], callables: Collection[str] = ()) -> str:
    """Other text in the place of some names. A negative number takes over a sign before it, or gets parentheses."""
    tokens = [token for token in tokenize(text) if token.end > token.start]
    pieces = [text[token.start : token.end] for token in tokens]
    for place, token in enumerate(tokens):
        if token.word == "(" and place and tokens[place - 1].kind == "name" and tokens[place - 1].ends_operand:
            is_call = tokens[place - 1].word in FUNCTIONS or tokens[place - 1].value in callables
            pieces[place] = "(" if is_call else "*("
        if token.kind != "name" or token.value not in replacements:
            continue
        new = replacements[token.value]
        before = tokens[place - 1].word if place else "("
        after = tokens[place + 1] if place + 1 < len(tokens) else None
        is_base = after is not None and (after.word == "^" or after.kind == "superscript")
        if is_base and re.fullmatch(r"-[\d.]+|-?[\d.]+e[+-]\d+", new):
            new = f"({new})"
        elif new.startswith("-") and before in ("+", "-"):
            is_binary = place > 1 and tokens[place - 2].ends_operand
            pieces[place - 1], new = "-" if before == "+" else "+" * is_binary, new[1:]
        # A number may stand next to another factor only with the sign of the product written out.
        follows_factor = place > 0 and tokens[place - 1].ends_operand
        pieces[place] = "*" * follows_factor + new
    return " ".join(pieces)
