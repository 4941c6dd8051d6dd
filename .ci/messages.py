"""Keeps `resources/translations/zh/*.po` in step with the source. There is one file for each area of the code.

python .ci/messages.py AREA            lists that area's untranslated messages, numbered
python .ci/messages.py AREA --fill     also reads lines of `number translation` from standard input
"""

import ast
import string
import sys
from pathlib import Path

import polib

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "resources" / "translations" / "zh"
Key = tuple[str, str]


def area_of(source: Path) -> str:
    """A method family, an editor module, or else a top-level package."""
    parts = source.relative_to(ROOT / "mmdesk").with_suffix("").parts
    if parts[:2] in (("methods", "tables"), ("gui", "steps")):
        return "table_steps"  # `tables` is the top-level package.
    if parts[0] == "methods" and len(parts) > 2:
        return parts[1]
    return f"editor_{parts[3]}" if parts[:3] == ("gui", "form", "editors") else parts[0]


def messages_in(source: Path) -> list[Key]:
    """The context and template of each call of `msg` or `tr`, in the order of the file."""
    calls = [node for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))) if isinstance(node, ast.Call)]
    keys = []
    for call in sorted(calls, key=lambda node: (node.lineno, node.col_offset)):
        if getattr(call.func, "id", None) in ("msg", "tr"):
            if not all(isinstance(argument, ast.Constant) for argument in call.args):
                raise SystemExit(f"{source}:{call.lineno}: a message must be a plain string, or it cannot be found")
            template, *context = (argument.value for argument in call.args)
            keys.append(("".join(context), template))
    return keys


def used_messages(area: str | None = None) -> list[Key]:
    sources = [source for source in sorted((ROOT / "mmdesk").rglob("*.py")) if area in (None, area_of(source))]
    return list(dict.fromkeys(key for source in sources for key in messages_in(source)))


def read_catalog(path: Path) -> dict[Key, str]:
    entries = polib.pofile(str(path)) if path.exists() else []
    return {(entry.msgctxt or "", entry.msgid): entry.msgstr for entry in entries if entry.msgstr}


def all_translations() -> dict[Key, str]:
    return {key: text for path in sorted(FOLDER.glob("*.po")) for key, text in read_catalog(path).items()}


def placeholders(template: str) -> set[tuple[str, str]]:
    """Those that print an argument. A choice between singular and plural needs no counterpart in Chinese."""
    return {(name, spec) for _, name, spec, _ in string.Formatter().parse(template) if name and "|" not in spec}


def write_catalog(path: Path, translations: dict[Key, str]) -> None:
    catalog = polib.POFile(wrapwidth=0)
    catalog.metadata = {"Content-Type": "text/plain; charset=UTF-8", "Language": "zh_CN"}
    for (context, template), text in translations.items():
        catalog.append(polib.POEntry(msgctxt=context or None, msgid=template, msgstr=text))
    if translations:
        catalog.save(str(path), newline="\n")
    else:
        path.unlink(missing_ok=True)


def main(area: str, *flags: str) -> None:
    """A message that another area has translated is copied from there, so that it reads the same everywhere."""
    used, known = used_messages(area), all_translations()
    missing = [key for key in used if key not in known]
    for line in filter(str.strip, sys.stdin if "--fill" in flags else ()):
        number, text = line.strip().split(" ", 1)
        key = missing[int(number) - 1]
        if placeholders(text) == placeholders(key[1]):
            known[key] = text
        else:
            print(f"Not taken, since its placeholders differ: {line.strip()}")
    write_catalog(FOLDER / f"{area}.po", {key: known[key] for key in used if key in known})
    for number, (context, template) in enumerate((key for key in used if key not in known), start=1):
        print(number, f"[{context}] {template}" if context else template)


if __name__ == "__main__":
    main(*sys.argv[1:])
