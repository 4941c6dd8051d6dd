"""Carries objects between the window and its children. Large columns go by Arrow file, once each."""

import contextlib
import io
import mmap
import pickle
import sys
import uuid
import weakref
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

_LARGE_BYTES = 1 << 20
_LOOSE_BYTES = 1 << 16

Parcel = list[memoryview]
"""A pickle, then its large arrays. Copying them out of one pickle would hold the interpreter lock, and the window."""


def send(connection: Connection, parcel: Parcel) -> None:
    connection.send([part.nbytes for part in parcel])
    for part in parcel:
        for piece in _pieces(part):
            connection.send_bytes(piece)


def receive(connection: Connection) -> Parcel:
    parcel = []
    for size in connection.recv():
        # A bytearray is filled with zeros first, under the interpreter lock.
        parcel.append(memoryview(bytearray(size) if size < _LARGE_BYTES else mmap.mmap(-1, size)))
        for piece in _pieces(parcel[-1]):
            connection.recv_bytes_into(piece)
    return parcel


def _pieces(part: memoryview) -> list[memoryview]:
    """Each is copied under the interpreter lock, which the window must get back soon."""
    return [part[start : start + _LARGE_BYTES] for start in range(0, part.nbytes, _LARGE_BYTES)]


class Transport:
    """Columns are immutable, so one array object is one version, and its file serves until the array is gone."""

    def __init__(self, folder: Path, *, owns_files: bool) -> None:
        self._folder = folder
        self._owns_files = owns_files
        self._arrays: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
        self._names: dict[int, str] = {}

    def pack(self, value: Any) -> Parcel:
        body, arrays = io.BytesIO(), []

        def stays_in_the_body(buffer: pickle.PickleBuffer) -> bool:
            if is_large := buffer.raw().nbytes >= _LOOSE_BYTES:
                arrays.append(buffer.raw())
            return not is_large

        pickler = _Pickler(body, protocol=pickle.HIGHEST_PROTOCOL, buffer_callback=stays_in_the_body)
        pickler.transport = self
        pickler.dump(value)
        return [body.getbuffer(), *arrays]

    def unpack(self, parcel: Parcel) -> Any:
        body, *arrays = parcel
        unpickler = _Unpickler(io.BufferedReader(_SharingReader(body), _LOOSE_BYTES), buffers=arrays)
        unpickler.transport = self
        return unpickler.load()

    def put_aside(self, value: Any) -> str | None:
        """The name of the file that holds `value`, or None when it should travel in the pipe."""
        arrow = sys.modules.get("pyarrow")
        if type(value) is not getattr(arrow, "ChunkedArray", None) or value.get_total_buffer_size() < _LARGE_BYTES:
            return None
        name = self._names.get(id(value)) or self._remember(value, f"{uuid.uuid4().hex}.arrow")
        if not (self._folder / name).exists():
            self._write(value, name)
        return name

    def fetch(self, name: str) -> Any:
        import pyarrow as pa

        array = self._arrays.get(name)
        if array is None:
            # The owner reads a copy, so that the user's data never depend on a temporary file.
            opener = pa.OSFile if self._owns_files else pa.memory_map
            with opener(str(self._folder / name)) as source:
                array = pa.ipc.open_file(source).read_all().column(0)
            self._remember(array, name)
        return array

    def _write(self, array: Any, name: str) -> None:
        import pyarrow as pa

        table = pa.table({"cells": array})
        unfinished = self._folder / f"{name}.{uuid.uuid4().hex}"
        with pa.OSFile(str(unfinished), "wb") as sink, pa.ipc.new_file(sink, table.schema) as writer:
            writer.write_table(table)
        unfinished.replace(self._folder / name)

    def _remember(self, array: Any, name: str) -> str:
        self._arrays[name] = array
        self._names[id(array)] = name
        weakref.finalize(array, self._forget, id(array), name)
        return name

    def _forget(self, identity: int, name: str) -> None:
        self._names.pop(identity, None)
        if self._owns_files:
            with contextlib.suppress(OSError):  # Windows keeps a mapped file; it goes with the folder.
                (self._folder / name).unlink()


class _SharingReader(io.RawIOBase):
    """Unpickling holds the interpreter lock until some Python code runs, which this is, once in 64 KB."""

    def __init__(self, body: memoryview) -> None:
        self._unread = body

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = min(len(buffer), len(self._unread), _LOOSE_BYTES)
        buffer[:count], self._unread = self._unread[:count], self._unread[count:]
        return count


class _Pickler(pickle.Pickler):
    transport: Transport

    def persistent_id(self, obj: Any) -> str | None:
        return self.transport.put_aside(obj)


class _Unpickler(pickle.Unpickler):
    transport: Transport

    def persistent_load(self, pid: str) -> Any:
        return self.transport.fetch(pid)
