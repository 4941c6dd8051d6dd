"""Turns a project's parts into JSON and Arrow, and back. Only the plain data types listed here can be built."""

import base64
import importlib
import math
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from functools import cache
from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa

import mmdesk.report
from mmdesk.i18n import Message

_MODULES = (
    "mmdesk.methods.links",
    "mmdesk.project.model",
    "mmdesk.tables.edits",
    "mmdesk.tables.reading.choices",
    "mmdesk.tables.snapshot",
)
_INLINE_CELLS = 32
_INLINE_TYPES = {str(arrow_type): arrow_type for arrow_type in (pa.string(), pa.int64())}


@cache
def saved_types() -> dict[str, type]:
    report = [module.name for module in pkgutil.iter_modules(mmdesk.report.__path__, "mmdesk.report.")]
    found: dict[str, type] = {}
    for name in (*_MODULES, *report):
        for value in vars(importlib.import_module(name)).values():
            if isinstance(value, type) and is_dataclass(value) and value.__module__ == name:
                assert found.setdefault(value.__name__, value) is value, f"Two saved types are named {value.__name__}"
    return found


class Encoder:
    """Collects the arrays that it meets. Those of one length become the columns of one Arrow table."""

    def __init__(self) -> None:
        self.arrays: dict[int, list[Any]] = {}

    def encode(self, value: Any) -> Any:
        match value:
            case np.datetime64() if not np.isnat(value):  # In nanoseconds, its `item` would be an integer.
                return {"$": "date", "value": str(value)}
            case np.generic():
                return self.encode(value.item())
            case None | bool() | int() | str():
                return value
            case float():
                return value if math.isfinite(value) else {"$": "float", "value": str(value)}
            case list() | range():
                return [self.encode(item) for item in value]
            case tuple():
                return {"$": "tuple", "items": [self.encode(item) for item in value]}
            case Mapping() if not is_dataclass(value):
                return self._mapping(value)
            case np.ndarray() | pa.Array() | pa.ChunkedArray():
                return self._array(value)
        return self._object(value)

    def _mapping(self, mapping: Mapping[Any, Any]) -> Any:
        if all(type(key) is str and key != "$" for key in mapping):
            return {key: self.encode(item) for key, item in mapping.items()}
        return {"$": "dict", "items": [[self.encode(key), self.encode(item)] for key, item in mapping.items()]}

    def _array(self, array: Any) -> Any:
        if isinstance(array, np.ndarray):
            if array.dtype.kind in "OU":
                return self.encode(array.tolist())
            flat = array.ravel().astype("datetime64[us]") if array.dtype.kind == "M" else array.ravel()
            return {"$": "ndarray", "shape": array.shape, "cells": self._array(pa.array(flat))}
        is_chunked = isinstance(array, pa.ChunkedArray)
        if len(array) <= _INLINE_CELLS and str(array.type) in _INLINE_TYPES:
            return {"$": "cells", "chunked": is_chunked, "type": str(array.type), "values": array.to_pylist()}
        same_length = self.arrays.setdefault(len(array), [])
        same_length.append(array)
        return {"$": "cells", "chunked": is_chunked, "length": len(array), "column": len(same_length) - 1}

    def _object(self, value: Any) -> Any:
        if isinstance(value, Message):
            templates = {"en": value.template, "zh": value.template_in("zh"), "context": value.context}
            return {"$": "message", **templates, "arguments": self.encode(value.arguments)}
        if isinstance(value, PurePath):
            return value.name  # Never the folder, which would name the user.
        if isinstance(value, bytes):
            return {"$": "bytes", "base64": base64.b64encode(value).decode()}
        if isinstance(value, date):
            return {"$": "date", "value": value.isoformat()}
        encoded = {field.name: self.encode(getattr(value, field.name)) for field in fields(value)}
        declared = next(kind for kind in type(value).__mro__ if "__dataclass_fields__" in vars(kind))
        name = declared.__name__
        return {"$": name, **encoded} if saved_types().get(name) is declared else encoded


def decode(value: Any, arrays: Callable[[int], pa.Table]) -> Any:
    """`arrays(length)` gives the Arrow table that holds the arrays of that length."""
    if isinstance(value, list):
        return [decode(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    parts = {key: decode(item, arrays) for key, item in value.items() if key != "$"}
    tag = value.get("$")
    if tag == "cells":
        return _cells(parts, arrays)
    if tag is None:
        return parts
    return _BUILDERS[tag](parts) if tag in _BUILDERS else saved_types()[tag](**parts)


def _cells(parts: dict[str, Any], arrays: Callable[[int], pa.Table]) -> Any:
    if "values" in parts:
        cells = pa.chunked_array([parts["values"]], _INLINE_TYPES[parts["type"]])
    else:
        cells = arrays(parts["length"]).column(parts["column"])
    return cells if parts["chunked"] else cells.combine_chunks()


_BUILDERS: dict[str, Callable[[dict[str, Any]], Any]] = {
    "float": lambda parts: float(parts["value"]),
    "date": lambda parts: np.datetime64(parts["value"]),
    "bytes": lambda parts: base64.b64decode(parts["base64"]),
    "tuple": lambda parts: tuple(parts["items"]),
    "dict": lambda parts: dict(parts["items"]),
    "ndarray": lambda parts: parts["cells"].to_numpy(zero_copy_only=False).reshape(parts["shape"]),
    "message": lambda parts: Message(parts["en"], parts["arguments"], parts["context"], parts["zh"]),
}
