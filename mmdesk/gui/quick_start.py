"""Remembers the list of methods and the compiled translations, which take longer to make than the window to open."""

import contextlib
import json
import zlib
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

import mmdesk.methods
from mmdesk.errors import InputError
from mmdesk.gui.preferences import home
from mmdesk.i18n import Message, languages
from mmdesk.methods import Variant, catalog
from mmdesk.methods.catalog import Entry
from mmdesk.tables.atomic import make_folder, replacing


@cache
def load_translations() -> None:
    sources = Path(str(files("mmdesk.resources") / "translations" / "zh")).iterdir()
    languages.use_compiled_catalog(_remembered("zh.mo", sources, languages.compile_catalog))


@cache
def method_entries() -> list[Entry]:
    """The tree's entries, without importing the methods."""
    sources = Path(mmdesk.methods.__path__[0]).glob("*/*.py")
    return list(map(_entry_from, json.loads(_remembered("methods.json", sources, _describe_methods))))


def _remembered(name: str, sources: Iterable[Path], make: Callable[[], bytes]) -> bytes:
    """Made again whenever a source file has changed."""
    states = sorted((str(path), (status := path.stat()).st_mtime_ns, status.st_size) for path in sources)
    stamp = zlib.crc32(repr(states).encode())
    file = home() / "cache" / name
    with contextlib.suppress(OSError):
        stored = file.read_bytes()
        if stored[:4] == zlib.crc32(stored[4:], stamp).to_bytes(4):
            return stored[4:]
    content = make()
    with contextlib.suppress(InputError):
        make_folder(file.parent)
        with replacing(file) as target:
            target.write(zlib.crc32(content, stamp).to_bytes(4) + content)
    return content


def _describe_methods() -> bytes:
    def words(message: Message) -> list[object]:
        return [message.template, message.arguments, message.context]

    described = [
        [
            entry.id,
            entry.family,
            words(entry.name),
            words(entry.summary),
            entry.aliases,
            [[words(variant.name), variant.options, variant.icon] for variant in entry.variants],
        ]
        for entry in catalog.entries()
    ]
    return json.dumps(described).encode()


def _entry_from(described: list) -> Entry:
    method_id, family, name, summary, aliases, variants = described
    listed = [Variant(Message(*words), options, icon) for words, options, icon in variants]
    return Entry(method_id, family, Message(*name), Message(*summary), aliases, listed)
