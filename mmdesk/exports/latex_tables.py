"""Text and booktabs tables as LaTeX."""

import re
import unicodedata

from mmdesk.exports.table_layout import LaidTable, lay_out, note_under
from mmdesk.report import Style, TableBlock

FONT_POINTS = 10.95
_FLOAT_UP_TO_ROWS = 25
_COLUMN_GAP = 8.0
_ESCAPES = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
}
# Signs that the text fonts of TeX lack, as its mathematics has them.
_SIGNS = dict(
    zip(
        "≤≥≠≈∞√∑∏→←↔↑↓∈∧∨⊕∩∪⊂∅∂∇′″∘∗∣⌊⌋⌈⌉✓⇒⋯∝ℓ",
        [
            r"\leq",
            r"\geq",
            r"\neq",
            r"\approx",
            r"\infty",
            r"\surd",
            r"\sum",
            r"\prod",
            r"\rightarrow",
            r"\leftarrow",
            r"\leftrightarrow",
            r"\uparrow",
            r"\downarrow",
            r"\in",
            r"\wedge",
            r"\vee",
            r"\oplus",
            r"\cap",
            r"\cup",
            r"\subset",
            r"\emptyset",
            r"\partial",
            r"\nabla",
            r"{}'",
            r"{}''",
            r"\circ",
            r"\ast",
            r"\mid",
            r"\lfloor",
            r"\rfloor",
            r"\lceil",
            r"\rceil",
            r"\checkmark",
            r"\Rightarrow",
            r"\cdots",
            r"\propto",
            r"\ell",
        ],
        strict=True,
    )
)
_GREEK_CAPITALS = "ΓΔΘΛΞΠΣΥΦΨΩ"
_RAISED = re.compile("[⁰¹²³⁴-⁾ⁿⁱʰʲʳˢᵀᵏᵗᵃ-ᵛ]+")
_LOWERED = re.compile("[₀-ₜᵢ-ᵥⱼ]+")


def escape(text: str) -> str:
    """Prints as typed."""
    escaped = "".join(map(_character, " ".join(text.split()))).replace("--", "-{}-").replace("--", "-{}-")
    for pattern, command in ((_RAISED, "textsuperscript"), (_LOWERED, "textsubscript")):
        for run in sorted(set(pattern.findall(escaped)), key=len, reverse=True):
            escaped = escaped.replace(run, rf"\{command}{{{unicodedata.normalize('NFKC', run)}}}")
    return escaped


def latex_table(block: TableBlock, style: Style, width_cm: float) -> str:
    """Needs the packages array, booktabs, float and longtable."""
    parts = lay_out(block, style, width_cm, FONT_POINTS)
    caption = rf"\caption{{{escape(style.say(block.title))}}}"
    note = note_under(block)
    pieces = []
    for index, part in enumerate(parts):
        footer = rf"{{\footnotesize {escape(style.say(note))}\par}}" if note and part is parts[-1] else ""
        write = _floating if len(part.rows) <= _FLOAT_UP_TO_ROWS else _long
        pieces.append(write(part, "" if index else caption, footer))
    return "\n".join(pieces)


def _floating(table: LaidTable, caption: str, footer: str) -> str:
    lines = [r"\begin{table}[H]", r"\small\setlength{\tabcolsep}{4pt}", caption]
    lines += [rf"\begin{{tabular}}{{{_columns(table)}}}", *_head(table), *map(_row, table.rows), r"\bottomrule"]
    lines += [r"\end{tabular}\par\smallskip", footer, r"\end{table}"]
    return "\n".join(filter(None, lines))


def _long(table: LaidTable, caption: str, footer: str) -> str:
    lines = [r"{\small\setlength{\tabcolsep}{4pt}", rf"\begin{{longtable}}{{{_columns(table)}}}"]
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
    return " & ".join(map(escape, cells)) + r" \\"


def _character(character: str) -> str:
    if character.isascii():
        return _ESCAPES.get(character, character if character.isprintable() else "")
    if character in _SIGNS:
        return f"${_SIGNS[character]}$"
    if ("α" <= character <= "ω" and character not in "ος") or character in _GREEK_CAPITALS:
        name = unicodedata.name(character).split()[-1].replace("LAMDA", "LAMBDA")
        return f"$\\{name.lower() if character.islower() else name.capitalize()}$"
    return character
