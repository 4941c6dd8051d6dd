"""Writes cells into an organizer's workbook, and changes nothing else in it.

Saving through openpyxl would lose printer settings, formatting within cells and the formulas' saved values. So only
the sheets' XML is edited, and every other part is copied byte for byte.
"""

import io
import posixpath
import zipfile
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg
from mmdesk.tables.kinds import cell_text
from mmdesk.tables.numbers import typed_form
from mmdesk.tables.reading.choices import CellRange
from mmdesk.tables.reading.workbook import Workbook

Place = tuple[int, int]
"""A row and a column, from 0."""
Value = float | str | None

_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_WORKBOOK = "xl/workbook.xml"
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


@cache
def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def address(place: Place) -> str:
    return f"{column_letters(place[1])}{place[0] + 1}"


def open_template(content: bytes) -> Workbook:
    workbook = Workbook(content)
    if not content.startswith(b"PK") or _WORKBOOK not in zipfile.ZipFile(io.BytesIO(content)).namelist():
        raise InputError(msg("A template must be an .xlsx file. Save it as .xlsx in Excel or WPS."))
    return workbook


def has_formulas(content: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return any(
            next(_parse(archive.read(part)).iter(f"{_MAIN}f"), None) is not None
            for part in _sheet_parts(archive).values()
        )


def fill_workbook(content: bytes, cells: Mapping[str, Mapping[Place, Value]]) -> bytes:
    """`cells` is by sheet name. The copy is read back and compared before it is returned."""
    filled = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(filled, "w") as target:
        parts = _sheet_parts(source)
        changed = {
            parts[sheet]: _filled_sheet(source.read(parts[sheet]), sheet, values) for sheet, values in cells.items()
        }
        changed[_WORKBOOK] = _recalculating(source.read(_WORKBOOK))
        for entry in source.infolist():
            target.writestr(entry, changed.get(entry.filename) or source.read(entry.filename))
    _compare(filled.getvalue(), cells)
    return filled.getvalue()


def _parse(xml: bytes) -> Any:
    from lxml import etree

    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def _serialize(root: Any) -> bytes:
    from lxml import etree

    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    targets = {
        relation.get("Id"): relation.get("Target") for relation in _parse(archive.read("xl/_rels/workbook.xml.rels"))
    }
    sheets = _parse(archive.read(_WORKBOOK)).iter(f"{_MAIN}sheet")
    return {sheet.get("name"): posixpath.join("/xl", targets[sheet.get(_RELATION)]).lstrip("/") for sheet in sheets}


def _recalculating(xml: bytes) -> bytes:
    root = _parse(xml)
    settings = root.find(f"{_MAIN}calcPr")
    if settings is None:
        settings = root.makeelement(f"{_MAIN}calcPr")
        [child for child in root if child.tag.removeprefix(_MAIN) in _BEFORE_CALCULATION][-1].addnext(settings)
    settings.set("fullCalcOnLoad", "1")
    return _serialize(root)


def _filled_sheet(xml: bytes, sheet: str, values: Mapping[Place, Value]) -> bytes:
    root = _parse(xml)
    data = root.find(f"{_MAIN}sheetData")
    rows = _by_position(data, lambda row: int(row.get("r")) - 1)
    cells = {index: _by_position(row, lambda cell: _place(cell.get("r"))[1]) for index, row in rows.items()}
    _refuse_formulas_and_merges(root, sheet, values, cells)
    styles = {column: _column_style(root, column) for column in {column for _, column in values}}
    for (row, column), value in values.items():
        if row not in rows:
            rows[row], cells[row] = data.makeelement(f"{_MAIN}row"), {}
        if column not in cells[row]:
            cells[row][column] = _new_cell(rows[row], styles[column])
        _set_value(cells[row][column], value)
    for row in {row for row, _ in values}:
        rows[row].set("r", str(row + 1))
        rows[row].attrib.pop("spans", None)
        for column, cell in cells[row].items():
            cell.set("r", address((row, column)))
        rows[row][:] = [cell for _, cell in sorted(cells[row].items())]
    data[:] = [row for _, row in sorted(rows.items())]
    return _serialize(root)


def _by_position(parent: Any, position_of: Any) -> dict[int, Any]:
    """A row or cell may leave its position out, and then follows the one before."""
    found: dict[int, Any] = {}
    position = -1
    for child in parent:
        position = position_of(child) if child.get("r") else position + 1
        found[position] = child
    return found


def _place(reference: str) -> Place:
    area = CellRange.parse(f"{reference}:{reference}")
    return area.top, area.left


def _covered(root: Any) -> Iterator[tuple[Place, Place]]:
    for span in (*root.iter(f"{_MAIN}mergeCell"), *root.iter(f"{_MAIN}f")):
        first, _, last = span.get("ref", "").partition(":")
        if last and span.get("t") != "shared":
            yield _place(first), _place(last)


def _refuse_formulas_and_merges(
    root: Any, sheet: str, values: Mapping[Place, Value], cells: Mapping[int, Mapping[int, Any]]
) -> None:
    spans = list(_covered(root))

    def is_blocked(row: int, column: int) -> bool:
        cell = cells.get(row, {}).get(column)
        is_covered = any(top <= row <= bottom and left <= column <= right for (top, left), (bottom, right) in spans)
        return is_covered or (cell is not None and cell.find(f"{_MAIN}f") is not None)

    if blocked := [address(place) for place in values if is_blocked(*place)]:
        message = msg(
            "In the sheet “{sheet}”, {cells} hold a formula or are merged. Choose a block without them.",
            sheet=sheet,
            cells=listing(blocked, 20),
        )
        raise InputError(message, "block")


def _column_style(root: Any, column: int) -> str | None:
    spans = root.iterfind(f"{_MAIN}cols/{_MAIN}col")
    return next(
        (span.get("style") for span in spans if int(span.get("min")) <= column + 1 <= int(span.get("max"))), None
    )


def _new_cell(row: Any, column_style: str | None) -> Any:
    """In the style that its row or column gave the empty place."""
    cell = row.makeelement(f"{_MAIN}c")
    if style := row.get("s") or column_style:
        cell.set("s", style)
    return cell


def _set_value(cell: Any, value: Value) -> None:
    cell[:] = []
    cell.attrib.pop("t", None)
    if isinstance(value, str):
        cell.set("t", "inlineStr")
        cell.append(cell.makeelement(f"{_MAIN}is"))
        cell[0].append(cell.makeelement(f"{_MAIN}t"))
        cell[0][0].text = "".join(character for character in value if character >= " " or character == "\n")
    elif value is not None:
        cell.append(cell.makeelement(f"{_MAIN}v"))
        cell[0].text = typed_form(value)


def _compare(content: bytes, cells: Mapping[str, Mapping[Place, Value]]) -> None:
    workbook = Workbook(content)
    for sheet, values in cells.items():
        columns = [cells.to_pylist() for cells in workbook.grid(sheet).columns]
        for (row, column), value in values.items():
            if value is not None and columns[column][row] != cell_text(value):
                message = msg(
                    "{cell} of the sheet “{sheet}” does not read back as it was written. "
                    "Check that cell's format in the template.",
                    cell=address((row, column)),
                    sheet=sheet,
                )
                raise InputError(message, "template")
