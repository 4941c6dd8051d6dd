"""Which of mmdesk's own modules, and which libraries, a script needs. Found by reading their imports."""

import ast
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path

from mmdesk.i18n.languages import catalog_files

PACKAGE = Path(__file__).resolve().parents[1]
# Loaded by name or by another library, so no import statement shows them.
_ALWAYS = ("pandas",)
# A judge looks for the models, so these come last in the appendix.
_HOUSEKEEPING = ("mmdesk.core.tables", "mmdesk.core.preparation")


@dataclass
class Needs:
    modules: dict[str, Path] = field(default_factory=dict)
    libraries: set[str] = field(default_factory=lambda: set(_ALWAYS))

    def files(self) -> dict[str, bytes]:
        """By their path beside the script."""
        stubs = [path.with_suffix(".pyi") for path in self.modules.values() if path.with_suffix(".pyi").exists()]
        found = {
            path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in (*self.modules.values(), *stubs)
        }
        for catalog in catalog_files():
            if not catalog.name.startswith(("gui", "editor")):
                found[f"mmdesk/resources/translations/zh/{catalog.name}"] = catalog.read_bytes()
        return found | {"mmdesk/resources/__init__.py": b""}

    def requirements(self) -> list[str]:
        providers = metadata.packages_distributions()
        names = {name for library in self.libraries for name in providers.get(library, ())}
        return sorted((f"{name}=={metadata.version(name)}" for name in names), key=str.lower)


def needs_of(entry_modules: Iterable[str]) -> Needs:
    needs = Needs()
    waiting = list(entry_modules)
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if top != "mmdesk" and top not in sys.stdlib_module_names:
            needs.libraries.add(top)
        elif top == "mmdesk" and name not in needs.modules and (path := _path_of(name)):
            needs.modules[name] = path
            waiting += [name.rpartition(".")[0] or name, *_imports_of(path)]
    return needs


def algorithms(called: Iterable[tuple[str, str]]) -> dict[str, str]:
    """From the module and the name of each function or class that ran: their source and constants, by module."""
    by_module: dict[str, set[str]] = {}
    for module, name in sorted(called, key=lambda each: each[0].startswith(_HOUSEKEEPING)):
        by_module.setdefault(module, set()).add(name)
    found = {module: _source_of(path, names) for module, names in by_module.items() if (path := _path_of(module))}
    return {module: source for module, source in found.items() if source}


def _source_of(path: Path, names: set[str]) -> str:
    text = path.read_text(encoding="utf-8")
    lines, body = text.splitlines(), ast.parse(text).body
    definitions = [node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    ran = [node for node in definitions if node.name in names]
    mentioned = names | {node.id for each in ran for node in ast.walk(each) if isinstance(node, ast.Name)}
    constants = [
        "\n".join(lines[node.lineno - 1 : node.end_lineno])
        for node in body
        if isinstance(node, ast.Assign) and any(getattr(target, "id", None) in mentioned for target in node.targets)
    ]
    sources = [
        "\n".join(lines[(node.decorator_list[0] if node.decorator_list else node).lineno - 1 : node.end_lineno])
        for node in definitions
        if node in ran or (isinstance(node, ast.ClassDef) and node.name in mentioned)
    ]
    return "\n\n\n".join(filter(None, ["\n".join(constants), *sources]))


def _path_of(name: str) -> Path | None:
    base = PACKAGE.parent.joinpath(*name.split("."))
    return next((path for path in (base / "__init__.py", base.with_suffix(".py")) if path.is_file()), None)


def _imports_of(path: Path) -> Iterator[str]:
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    aliases = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            for alias in node.names:
                aliases[alias.asname or alias.name] = f"{node.module}.{alias.name}"
                yield _lazy_names(node.module).get(alias.name, f"{node.module}.{alias.name}")
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in aliases:
            yield _lazy_names(aliases[node.value.id]).get(node.attr, "mmdesk")


@cache
def _lazy_names(package: str) -> dict[str, str]:
    """The module behind each name of a package that loads lazily."""
    stub = PACKAGE.parent.joinpath(*package.split("."), "__init__.pyi")
    if not package.startswith("mmdesk.") or not stub.is_file():
        return {}
    imports = [node for node in ast.parse(stub.read_bytes()).body if isinstance(node, ast.ImportFrom)]
    return {alias.name: f"{package}.{node.module or alias.name}" for node in imports for alias in node.names}
