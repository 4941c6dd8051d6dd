"""Writes `docs/methods.md` from the methods' declarations: `python .ci/reference.py`."""

import json
from pathlib import Path

from mmdesk.i18n import render
from mmdesk.methods import catalog
from mmdesk.methods.fields import Choice
from mmdesk.methods.repeats import REPEAT_OPTIONS

TARGET = Path(__file__).resolve().parent.parent / "docs" / "methods.md"
INTRODUCTION = """# Methods

Generated from the declarations by `python .ci/reference.py`. A default of `null` is automatic, or none.
Every method that reads a table also takes `by` and `by_columns`: see [the guide](guide.md#once-for-each-group)."""


def reference():
    parts = [INTRODUCTION]
    for name, family in catalog.families().items():
        parts.append(f"## {both_languages(family.name)}")
        parts += [method_section(method) for method in catalog.all_methods() if method.family == name]
    return "\n\n".join(parts) + "\n"


def method_section(method):
    pages = f"[Help](../resources/help/en/{method.id}.md), [帮助](../resources/help/zh/{method.id}.md)."
    lines = [f"### `{method.id}` {both_languages(method.name)}", "", f"{render(method.summary, 'en')} {pages}", ""]
    lines += ["| Option | Default | Meaning |", "| --- | --- | --- |"]
    lines += [option_row(option) for option in method.options.declared() if option.name not in REPEAT_OPTIONS]
    return "\n".join(lines)


def option_row(option):
    meaning = f"{render(option.field.label, 'en')}. {render(option.field.help, 'en')}"
    if isinstance(option.field, Choice):
        meaning += " One of " + ", ".join(f"`{choice}`" for choice in option.field.choices if choice is not None) + "."
    default = "required" if option.required else f"`{json.dumps(option.default, ensure_ascii=False)}`"
    cells = (cell.replace("|", r"\|").replace("\n", " ") for cell in (f"`{option.name}`", default, meaning))
    return f"| {' | '.join(cells)} |"


def both_languages(message):
    return " / ".join(dict.fromkeys(render(message, language) for language in ("en", "zh")))


if __name__ == "__main__":
    TARGET.write_text(reference(), encoding="utf-8", newline="\n")
