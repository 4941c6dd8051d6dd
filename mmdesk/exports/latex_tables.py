"""Booktabs tables as LaTeX."""

from mmdesk.exports.latex_text import escape
from mmdesk.exports.table_layout import Bold, LaidTable, lay_out, note_under
from mmdesk.report import Style, TableBlock

_POINTS = {r"\footnotesize": 10, r"\normalsize": 12}
_FLOAT_UP_TO_ROWS = 25
_COLUMN_GAP = 8.0


def latex_table(block: TableBlock, style: Style, width_cm: float, size: str = r"\footnotesize") -> str:
    """Needs the packages array, booktabs, float and longtable."""
    parts = lay_out(block, style, width_cm, _POINTS[size])
    caption = rf"\caption{{{escape(style.say(block.title))}}}"
    note = note_under(block)
    pieces = []
    for index, part in enumerate(parts):
        footer = rf"\noindent {escape(style.say(note))}\par" if note and part is parts[-1] else ""
        write = _floating if len(part.rows) <= _FLOAT_UP_TO_ROWS else _long
        pieces.append(write(part, "" if index else caption, footer, size))
    return "\n".join(pieces)


def _floating(table: LaidTable, caption: str, footer: str, size: str) -> str:
    lines = [r"\begin{table}[H]", size + r"\setlength{\tabcolsep}{4pt}", caption]
    lines += [rf"\begin{{tabular}}{{{_columns(table)}}}", *_head(table), *map(_row, table.rows), r"\bottomrule"]
    lines += [r"\end{tabular}\par\smallskip", footer, r"\end{table}"]
    return "\n".join(filter(None, lines))


def _long(table: LaidTable, caption: str, footer: str, size: str) -> str:
    lines = ["{" + size + r"\setlength{\tabcolsep}{4pt}", rf"\begin{{longtable}}{{{_columns(table)}}}"]
    lines += [caption and caption + r"\\", *_head(table), r"\endfirsthead", *_head(table), r"\endhead"]
    lines += [r"\bottomrule", r"\endfoot", *map(_row, table.rows), r"\end{longtable}"]
    # Every longtable takes a number, also one that only continues another.
    lines += ["" if caption else r"\addtocounter{table}{-1}", footer, "}"]
    return "\n".join(filter(None, lines))


def _columns(table: LaidTable) -> str:
    columns = []
    for width, is_prose in zip(table.widths, table.is_prose, strict=True):
        alignment = r"\raggedright" if is_prose else r"\centering"
        share = width / sum(table.widths)
        columns.append(rf">{{{alignment}\arraybackslash}}m{{\dimexpr{share - 1e-4:.4f}\linewidth-{_COLUMN_GAP:g}pt}}")
    return "%\n  ".join(columns)


def _head(table: LaidTable) -> list[str]:
    return [r"\toprule", _row(table.headers), r"\midrule"]


def _row(cells: list[str]) -> str:
    return (
        " & ".join(rf"\textbf{{{escape(cell)}}}" if isinstance(cell, Bold) else escape(cell) for cell in cells) + r" \\"
    )
