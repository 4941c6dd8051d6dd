"""The formula language: one tokenizer and parser for everything typed, and evaluation on whole arrays.

text -> tokens -> syntax -> (a Scope expands sum and for) -> expressions -> a Program, or a linear form
"""

from mmdesk.formula import syntax
from mmdesk.formula.data import Sheet
from mmdesk.formula.expressions import Constant, Expression
from mmdesk.formula.frames import SINGLE, Frame
from mmdesk.formula.functions import FUNCTIONS
from mmdesk.formula.parser import STANDARD, Dialect, Parser, definitions, parse_formula, statements
from mmdesk.formula.program import Program
from mmdesk.formula.scope import Scope
from mmdesk.formula.source import FormulaError, Source, Span
from mmdesk.formula.spelling import unknown_name
from mmdesk.formula.tokens import Token, tokenize, written

__all__ = [
    "FUNCTIONS",
    "SINGLE",
    "STANDARD",
    "Constant",
    "Dialect",
    "Expression",
    "FormulaError",
    "Frame",
    "Parser",
    "Program",
    "Scope",
    "Sheet",
    "Source",
    "Span",
    "Token",
    "definitions",
    "parse_formula",
    "statements",
    "syntax",
    "tokenize",
    "unknown_name",
    "written",
]
