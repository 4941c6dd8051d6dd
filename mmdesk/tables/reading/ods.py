"""The merged ranges of an OpenDocument sheet, which the workbook reader does not give."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
Corners = tuple[tuple[int, int], tuple[int, int]]


def is_ods(data: bytes) -> bool:
    return b"application/vnd.oasis.opendocument.spreadsheet" in data[:200]


def merged_ranges(data: bytes, sheet: str) -> Iterator[Corners]:
    from lxml import etree

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        content = archive.read("content.xml")
    if b"-spanned" not in content:
        return
    top = 0
    for _, row in etree.iterparse(io.BytesIO(content), tag=f"{_TABLE}table-row", resolve_entities=False):
        if next(row.iterancestors(f"{_TABLE}table")).get(f"{_TABLE}name") == sheet:
            left = 0
            for cell in row:
                height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                if height * width > 1:
                    yield (top, left), (top + height - 1, left + width - 1)
                left += _count(cell, "columns-repeated")
            top += _count(row, "rows-repeated")
        row.clear()


def _count(element: Any, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
