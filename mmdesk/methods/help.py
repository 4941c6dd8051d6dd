"""A method's help page: the written part from `resources/help`, and its options from its declaration."""

from importlib.resources import files

from mmdesk.i18n import Language, msg, render
from mmdesk.methods.declaration import Method
from mmdesk.methods.fields import Choice
from mmdesk.methods.repeats import REPEAT_OPTIONS


def help_page(method: Method, language: Language) -> str:
    """Markdown, with each formula on a line of its own between `$$`."""
    written = (files("mmdesk.resources") / "help" / language / f"{method.id}.md").read_text(encoding="utf-8")
    lines = [
        f"# {render(method.name, language)}",
        "",
        written.strip(),
        "",
        f"## {render(msg('Options'), language)}",
        "",
    ]
    for option in method.options.declared():
        if option.name in REPEAT_OPTIONS:
            continue
        field = option.field
        lines.append(f"- **{render(field.label, language)}** (`{option.name}`): {render(field.help, language)}")
        if isinstance(field, Choice):
            named = [(choice, name) for choice, name in field.choices.items() if choice is not None]
            lines += [f"  - {render(name, language)} (`{choice}`)" for choice, name in named]
    return "\n".join(lines) + "\n"
