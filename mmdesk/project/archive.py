"""The entries of a project's zip, read even when its directory is lost."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

MAX_TEXT_BYTES = 500_000_000
_HEADER = struct.Struct("<4s5H3I2H")
_SIGNATURE = b"PK\x03\x04"
_ZIP64 = 0xFFFFFFFF


class Archive:
    """Walks the headers that stand before each entry, so a file that was cut short still gives up its first parts."""

    def __init__(self, path: Path) -> None:
        self._content = path.read_bytes()
        self._entries = dict(self._scan())

    def names(self) -> list[str]:
        return list(self._entries)

    def read(self, name: str) -> pa.Buffer:
        """Raises `KeyError`, `ValueError` or `zlib.error` for an entry that is missing or damaged."""
        method, checksum, start, size = self._entries[name]
        data = memoryview(self._content)[start : start + size]
        if method == zipfile.ZIP_DEFLATED:
            data = memoryview(zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, MAX_TEXT_BYTES))
        if zlib.crc32(data) != checksum:
            raise ValueError(f"{name} is damaged")
        return pa.py_buffer(data)

    def _scan(self) -> Iterator[tuple[str, tuple[int, int, int, int]]]:
        content = self._content
        position = content.find(_SIGNATURE)
        while 0 <= position <= len(content) - _HEADER.size:
            *_, method, _, _, checksum, size, _, name_length, extra_length = _HEADER.unpack_from(content, position)
            extra = position + _HEADER.size + name_length
            start = extra + extra_length
            if size == _ZIP64:
                size = int.from_bytes(content[extra + 12 : extra + 20], "little")
            yield content[extra - name_length : extra].decode(errors="replace"), (method, checksum, start, size)
            is_sound = content[start + size : start + size + 2] == b"PK"
            position = content.find(_SIGNATURE, start + size if is_sound else position + 1)
