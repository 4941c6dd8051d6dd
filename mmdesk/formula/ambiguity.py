"""What people read in two ways is refused, with both ways of writing it."""

from mmdesk.formula import syntax
from mmdesk.formula.source import FormulaError, Span
from mmdesk.formula.syntax import Node
from mmdesk.i18n import msg


def refuse_unclear_product(operands: list[Node], operators: list[str]) -> None:
    """The last two operands stand side by side. People read some such pairs in two ways."""
    left, right = operands[-2:]
    while isinstance(left, syntax.Unary):
        left = left.operand
    first, second = left.span.text, right.span.text
    if operators and operators[-1] == "/":
        top, first = operands[-3].span, operands[-2].span.text
        span, readings = top.to(right.span), (f"({top.text}/{first})*{second}", f"{top.text}/({first}*{second})")
    elif isinstance(left, syntax.Power) and left.exponent.span.text[0] not in "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻":
        span = left.span.to(right.span)
        readings = f"{first}*{second}", f"{left.base.span.text}^({left.exponent.span.text}*{second})"
    elif isinstance(left, syntax.Name) and (number := _number_in_parentheses(right)):
        span, readings = left.span.to(right.span), (f"{first}[{number}]", f"{first}*{number}")
    else:
        return
    raise two_readings(span, *readings)


def two_readings(span: Span, one: str, other: str) -> FormulaError:
    return span.refuse(
        msg("{typed} can be read in two ways. Write {one} or {other}.", typed=span.text, one=one, other=other)
    )


def _number_in_parentheses(node: Node) -> str | None:
    node = node.base if isinstance(node, syntax.Power) else node
    return node.inner.span.text if isinstance(node, syntax.Group) and isinstance(node.inner, syntax.Number) else None
