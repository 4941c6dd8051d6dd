"""Well-known systems of differential equations, as the lines that a user would type."""

from collections.abc import Collection
from dataclasses import dataclass

from mmdesk.formula import FormulaError, Parser, Source, statements
from mmdesk.i18n import Message, msg
from mmdesk.methods import fields

TEMPLATE_BOXES = ("equations", "parameters", "initial")


@dataclass(frozen=True)
class Template:
    name: Message
    equations: str
    parameters: str
    initial: str
    is_epidemic: bool = False


TEMPLATES = {
    "logistic": Template(msg("Logistic growth"), "x' = r x(1 - x/K)", "r = 0.5\nK = 100", "x = 5"),
    "sir": Template(
        msg("SIR epidemic"),
        "S' = -beta S I/(S + I + R)\nI' = beta S I/(S + I + R) - gamma I\nR' = gamma I",
        "beta = 0.3\ngamma = 0.1",
        "S = 999\nI = 1\nR = 0",
        is_epidemic=True,
    ),
    "seir": Template(
        msg("SEIR epidemic"),
        "S' = -beta S I/(S + E + I + R)\nE' = beta S I/(S + E + I + R) - sigma E\nI' = sigma E - gamma I\nR' = gamma I",
        "beta = 0.3\ngamma = 0.1\nsigma = 0.2",
        "S = 999\nE = 0\nI = 1\nR = 0",
        is_epidemic=True,
    ),
    "lotka_volterra": Template(
        msg("Predator and prey (Lotka-Volterra)"),
        "x' = a x - b x y\ny' = d x y - c y",
        "a = 1\nb = 0.1\nc = 0.5\nd = 0.02",
        "x = 25\ny = 2",
    ),
}


@dataclass(frozen=True, eq=False)
class TemplateChoice(fields.Choice):
    """Its editor writes the template's lines into the boxes."""


def with_template(source: Source, template: str | None) -> str:
    """The text of a box, and after it the template's lines for the names that it leaves out."""
    if template not in TEMPLATES:
        return source.text
    typed = {subject(line) for line in statements(source)}
    defaults = statements(Source(getattr(TEMPLATES[template], source.field), source.field))
    added = [line.span.text for line in defaults if subject(line) not in typed]
    return "\n".join([source.text, *added] if source.text.strip() else added)


def without_templates(text: str) -> str:
    """Only the lines that the user wrote or changed."""
    given = {
        line for template in TEMPLATES.values() for box in TEMPLATE_BOXES for line in getattr(template, box).split("\n")
    }
    return "\n".join(line for line in text.split("\n") if line.strip() and line not in given)


def without_definitions(source: Source, names: Collection[str]) -> str:
    """With blanks where these names were defined, so that every other line keeps its place."""
    text = source.text
    for line in statements(source):
        if subject(line) in names:
            start, end = line.span.start, line.span.end
            text = text[:start] + "".join(each if each == "\n" else " " for each in text[start:end]) + text[end:]
    return text


def subject(line: Parser) -> str:
    """What a line defines: x for `x = 1`, `x' = 1` and `dx/dt = 1`."""
    try:
        name = line.target()[0].name
    except FormulaError:
        return ""
    if line.peek().word == "/":
        return name.removeprefix("d")
    return name.rstrip("'") if line.source.field == "equations" else name
