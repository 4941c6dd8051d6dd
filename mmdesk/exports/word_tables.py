"""Tables as Word's XML. They are written as text, since python-docx takes seconds for a hundred rows."""

import re
from collections.abc import Sequence
from typing import Any
from xml.sax.saxutils import escape

from docx.oxml import parse_xml

from mmdesk.exports.table_layout import Bold, LaidTable
from mmdesk.exports.word_styles import CELL_STYLE, TABLE_STYLE, W

_TWIPS_PER_POINT = 20
_KEEP_TOGETHER_UP_TO = 25
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_HEADER_RULE = '<w:tcBorders><w:bottom w:val="single" w:sz="6"/></w:tcBorders>'


def xml_safe(text: str) -> str:
    return _NOT_XML.sub(" ", text)


def three_line_table(table: LaidTable) -> Any:
    is_short = len(table.rows) <= _KEEP_TOGETHER_UP_TO
    rows = [_row(table, table.headers, is_header=True, keeps_with_next=True)]
    for number, cells in enumerate(table.rows, start=1):
        rows.append(_row(table, cells, is_header=False, keeps_with_next=is_short and number < len(table.rows)))
    return _table(table.widths, "".join(rows), f'<w:tblStyle w:val="{TABLE_STYLE}"/>')


def equation_frame(width: float, number_width: float) -> Any:
    """Three cells with no rules: a margin, the equation and its number. Between tab stops Word shrinks fractions."""
    widths = (number_width, width - 2 * number_width, number_width)
    cells = "".join(_cell(each, "", "") for each in widths)
    return _table(widths, f"<w:tr><w:trPr><w:cantSplit/></w:trPr>{cells}</w:tr>", "")


def _table(widths: Sequence[float], rows: str, style: str) -> Any:
    grid = "".join(f'<w:gridCol w:w="{_twips(width)}"/>' for width in widths)
    properties = (
        f'{style}<w:tblW w:w="{_twips(sum(widths))}" w:type="dxa"/><w:jc w:val="center"/><w:tblLayout w:type="fixed"/>'
        '<w:tblLook w:val="0620" w:firstRow="1" w:noHBand="1" w:noVBand="1"/>'
    )
    return parse_xml(f"<w:tbl {W}><w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{rows}</w:tbl>")


def _row(table: LaidTable, texts: list[str], *, is_header: bool, keeps_with_next: bool) -> str:
    cells = []
    for text, width, is_prose in zip(texts, table.widths, table.is_prose, strict=True):
        layout = "<w:keepNext/>" * keeps_with_next + '<w:jc w:val="left"/>' * (is_prose and not is_header)
        weight = "<w:rPr><w:b/></w:rPr>" * isinstance(text, Bold)
        run = f'<w:r>{weight}<w:t xml:space="preserve">{escape(xml_safe(text))}</w:t></w:r>'
        cells.append(
            _cell(width, f'<w:pPr><w:pStyle w:val="{CELL_STYLE}"/>{layout}</w:pPr>{run}', _HEADER_RULE * is_header)
        )
    return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * is_header}</w:trPr>{''.join(cells)}</w:tr>"


def _cell(width: float, paragraph: str, borders: str) -> str:
    properties = f'<w:tcW w:w="{_twips(width)}" w:type="dxa"/>{borders}<w:vAlign w:val="center"/>'
    return f"<w:tc><w:tcPr>{properties}</w:tcPr><w:p>{paragraph}</w:p></w:tc>"


def _twips(points: float) -> int:
    return round(points * _TWIPS_PER_POINT)
