"""Typed formulas as LaTeX, the way they would stand in a paper."""

import re

from mmdesk.formula import Parser, syntax
from mmdesk.formula.tokens import KEYWORDS
from mmdesk.report import latex

_GREEK = dict(
    zip(
        "αβγδεζηθκλμνξπρστφχψωΓΔΘΛΣΦΨΩ",
        "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi psi omega "  # noqa: SIM905
        "Gamma Delta Theta Lambda Sigma Phi Psi Omega".split(),
        strict=True,
    )
)
_SYMBOLS = {
    "<=": r"\leq",
    ">=": r"\geq",
    "!=": r"\neq",
    "~": r"\sim",
    "and": r"\wedge",
    "or": r"\vee",
    "&": latex.text("&"),
    ",": ",",
}
_NAMED_FUNCTIONS = {
    name: "\\" + name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "min", "max")
} | {
    "ln": r"\ln",
    "log": r"\ln",
    "lg": r"\lg",
    "log10": r"\log_{10}",
    "log2": r"\log_{2}",
    "asin": r"\arcsin",
    "acos": r"\arccos",
    "atan": r"\arctan",
}
_FENCES = {"abs": (r"\left|", r"\right|"), "floor": (r"\lfloor ", r"\rfloor "), "ceil": (r"\lceil ", r"\rceil ")}
_BIG_OPERATORS = {"sum": r"\sum", "prod": r"\prod", "min": r"\min", "max": r"\max"}
_INFINITY = r"{\infty}"
_MOST_OPERANDS = 24
_DEEPEST = 8


def formula_latex(node: syntax.Node, depth: int = 0) -> str:
    """What is too long or too deep to read is shortened by dots."""
    if depth > _DEEPEST and not isinstance(node, syntax.Name | syntax.Number):
        return r"\cdots"
    match node:
        case syntax.Number():
            return _number(node)
        case syntax.Quoted():
            return latex.text(f"“{node.text}”")
        case syntax.Name():
            return name_latex(node.name)
        case syntax.TableColumn():
            return latex.text(f"{node.table}.{node.column}")
        case syntax.Index():
            indices = ",".join(formula_latex(index, depth + 1) for index in node.indices)
            if isinstance(node.base, syntax.Name):
                return name_latex(node.base.name, indices)
            return f"{formula_latex(node.base, depth + 1)}_{{{indices}}}"
        case syntax.Call():
            return _call(node, depth + 1)
        case syntax.Product():
            return _product(node, depth)
        case syntax.Definition():
            target = name_latex(node.name.name, ",".join(map(formula_latex, node.indices)))
            return f"{target} = {formula_latex(node.value)}{loops_latex(node.loops)}"
    return _compound(node, depth)


def name_latex(name: str, indices: str = "") -> str:
    """`x1` as x₁ and `beta` as β. A word stays upright."""
    stem = name.rstrip("'")
    primes = name[len(stem) :]
    subscripts = [indices] if indices else []
    parts = re.fullmatch(r"([A-Za-z]+|[^\W\d])(?:_?([0-9]+)|_([A-Za-z0-9]+))", stem)
    if parts and (len(parts[1]) == 1 or parts[1] in _GREEK.values()):
        stem = parts[1]
        subscripts.insert(0, parts[2] or (parts[3] if len(parts[3]) == 1 else latex.text(parts[3])))
    if stem in _GREEK or stem in _GREEK.values() or stem == "inf":
        stem = "{\\" + _GREEK.get(stem, "infty" if stem == "inf" else stem) + "}"
    elif not re.fullmatch("[A-Za-z]", stem):
        stem = latex.text(stem) or r"\ "
    return stem + primes + (f"_{{{','.join(subscripts)}}}" if subscripts else "")


def symbol_latex(operator: str) -> str:
    return _SYMBOLS.get(operator, operator)


def loops_latex(loops: syntax.Loops | None) -> str:
    """What follows a statement that ends in `for`."""
    if loops is None:
        return ""
    return r",\quad " + r";\ ".join(_loop_parts(loops, 1))


def statement_latex(statement: Parser) -> str:
    """A statement of any box, for a preview: formulas, and the words and signs between them."""
    pieces = []
    if label := statement.label():
        pieces.append(latex.text(f"{label}:") + r"\ ")
    if statement.dialect.by_row:
        statement.accept("=")
    while not statement.at_end:
        word = statement.peek().word
        if word == "for":
            pieces.append(loops_latex(statement.loops()))
        elif word in statement.dialect.reserved and not (pieces and statement.peek(1).word == "("):
            statement.take()
            pieces.append(
                rf"\{word}\ " if word in ("max", "min") else rf"\ \ {latex.text(word)}" + r"\ " * (not pieces)
            )
        elif pieces and statement.accept("in"):
            pieces.append(rf"\in {_interval(statement.expression())}")
        elif word in (",", "~") and pieces:
            pieces.append(symbol_latex(statement.take().word))
        elif word in KEYWORDS - {"not"} and not statement.dialect.by_row:
            raise statement.unexpected()
        else:
            pieces.append(formula_latex(statement.expression()))
    return " ".join(pieces)


def _interval(node: syntax.Node) -> str:
    """Outside `for`, `in 0..5` means every number between."""
    if isinstance(node, syntax.Range):
        first, last = formula_latex(node.first, 1), formula_latex(node.last, 1)
        opening, closing = "(" if first.endswith(_INFINITY) else "[", ")" if last.endswith(_INFINITY) else "]"
        return rf"\left{opening}{first},\ {last}\right{closing}"
    return formula_latex(node)


def _compound(node: syntax.Node, depth: int) -> str:
    match node:
        case syntax.Group():
            return _in_parentheses(formula_latex(node.inner, depth + 1))
        case syntax.List():
            return rf"\left[{_enumerated(node.items, depth + 1)}\right]"
        case syntax.Range():
            return rf"{formula_latex(node.first, depth)},\ldots,{formula_latex(node.last, depth)}"
        case syntax.Unary():
            sign = r"\neg " if node.operator == "not" else node.operator
            return sign + formula_latex(node.operand, depth + isinstance(node.operand, syntax.Unary))
        case syntax.Power():
            base = formula_latex(node.base, depth + 1)
            has_superscript = ("^" in base or "'" in base) and not isinstance(node.base, syntax.Group)
            if has_superscript or _is_big_operator(node.base):
                base = _in_parentheses(base)
            return f"{base}^{{{formula_latex(_bare(node.exponent), depth + 1)}}}"
    assert isinstance(node, syntax.Chain)
    signed = list(zip(("", *node.operators), node.operands, strict=True))
    shown = signed if len(signed) <= _MOST_OPERANDS else [*signed[: _MOST_OPERANDS - 2], signed[-1]]
    pieces = [f"{symbol_latex(operator)} {formula_latex(operand, depth)}".strip() for operator, operand in shown]
    if len(shown) < len(signed):
        pieces.insert(-1, rf"{symbol_latex(signed[_MOST_OPERANDS - 2][0])} \cdots")
    return " ".join(pieces)


def _number(node: syntax.Number) -> str:
    if node.digits.endswith("%"):
        return node.digits[:-1] + r"\%"
    mantissa, _, exponent = node.digits.lower().partition("e")
    if not exponent:
        return mantissa
    power = f"10^{{{exponent.lstrip('+')}}}"
    return power if mantissa == "1" else rf"{mantissa}\times {power}"


def _product(node: syntax.Product, depth: int) -> str:
    factors = list(zip(("*", *node.operators), node.operands, strict=True))
    above = [factor for operator, factor in factors if operator != "/"]
    below = [factor for operator, factor in factors if operator == "/"]
    if not below:
        return _side_by_side(above, depth)
    top, bottom = ([_bare(side[0])] if len(side) == 1 else side for side in (above, below))
    return rf"\frac{{{_side_by_side(top, depth + 1)}}}{{{_side_by_side(bottom, depth + 1)}}}"


def _side_by_side(factors: list[syntax.Node], depth: int) -> str:
    text = previous = ""
    for place, factor in enumerate(factors[:_MOST_OPERANDS]):
        piece = formula_latex(factor, depth)
        is_signed = place > 0 and isinstance(factor, syntax.Unary)
        if is_signed or (_is_big_operator(factor) and place < len(factors) - 1):
            piece = _in_parentheses(piece)
        if place:
            are_words = previous.startswith(r"\text") or (piece.startswith(r"\text") and not previous[-1].isdigit())
            text += r" \cdot " if piece[0] in "0123456789." or are_words else r"\,"
        text, previous = text + piece, piece
    return text + (r" \cdots" if len(factors) > _MOST_OPERANDS else "")


def _call(call: syntax.Call, depth: int) -> str:
    if call.function in _BIG_OPERATORS and (loops := call.ranging()):
        body = formula_latex(call.arguments[0], depth)
        is_loose = isinstance(call.arguments[0], syntax.Sum | syntax.Comparison | syntax.Logic)
        sign = _big_operator(_BIG_OPERATORS[call.function], loops, depth)
        return f"{sign} {_in_parentheses(body) if is_loose else body}"
    arguments = _enumerated(call.arguments, depth)
    if len(call.arguments) == 1 and call.function == "sqrt":
        return rf"\sqrt{{{arguments}}}"
    if len(call.arguments) == 1 and call.function in _FENCES:
        opening, closing = _FENCES[call.function]
        return opening + arguments + closing
    function = _NAMED_FUNCTIONS.get(call.function) or latex.text(call.function)
    return function + _in_parentheses(arguments or r"\,")


def _big_operator(sign: str, loops: syntax.Loops, depth: int) -> str:
    pieces = []
    for loop in loops.loops[:_DEEPEST]:
        condition = rf",\ {formula_latex(loops.where, depth + 1)}" if loops.where and loop is loops.loops[-1] else ""
        if isinstance(loop.domain, syntax.Range):
            first, last = formula_latex(loop.domain.first, depth + 1), formula_latex(loop.domain.last, depth + 1)
            pieces.append(f"{sign}_{{{name_latex(loop.index)}={first}{condition}}}^{{{last}}}")
        else:
            pieces.append(
                rf"{sign}_{{{name_latex(loop.index)} \in {formula_latex(loop.domain, depth + 1)}{condition}}}"
            )
    return r"\ ".join(pieces)


def _loop_parts(loops: syntax.Loops, depth: int) -> list[str]:
    parts = [
        " ".join(
            [
                name_latex(loop.index),
                "=" if isinstance(loop.domain, syntax.Range) else r"\in",
                formula_latex(loop.domain, depth),
            ]
        )
        for loop in loops.loops
    ]
    return parts + ([formula_latex(loops.where, depth)] if loops.where else [])


def _enumerated(items: tuple[syntax.Node, ...], depth: int) -> str:
    pieces = [formula_latex(item, depth) for item in items[:_MOST_OPERANDS]]
    return r",\ ".join(pieces + [r"\ldots"] * (len(items) > _MOST_OPERANDS))


def _is_big_operator(node: syntax.Node) -> bool:
    return isinstance(node, syntax.Call) and node.ranging() is not None


def _bare(node: syntax.Node) -> syntax.Node:
    return node.inner if isinstance(node, syntax.Group) else node


def _in_parentheses(text: str) -> str:
    return rf"\left({text}\right)"
