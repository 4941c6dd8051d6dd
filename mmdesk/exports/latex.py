"""Reports as a LaTeX file for xelatex, with its figures in a folder beside it."""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path

from mmdesk.charts.size import width_cm
from mmdesk.engine.progress import Progress
from mmdesk.exports.equation_layout import LINE_EMS, EquationLine, equation_lines, width_in_ems
from mmdesk.exports.images import write_picture
from mmdesk.exports.latex_tables import latex_table
from mmdesk.exports.latex_text import escape, portable_math
from mmdesk.exports.outline import Heading, Paragraph, Part, Picture, outline
from mmdesk.exports.settings import TEXT_WIDTH_CM, Settings
from mmdesk.project.pages import Page
from mmdesk.report import Formula, Style, TableBlock
from mmdesk.tables.atomic import make_folder, replacing

_CHINESE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
_PACKAGES = r"""\usepackage[margin=2.5cm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,caption,float,fontspec,graphicx,longtable}
\IfFontExistsTF{Times New Roman}{\setmainfont{Times New Roman}}{%
  \IfFontExistsTF{texgyretermes-regular.otf}{\setmainfont{texgyretermes}[Extension=.otf,
    UprightFont=*-regular,BoldFont=*-bold,ItalicFont=*-italic,BoldItalicFont=*-bolditalic]}{}}
\allowdisplaybreaks\raggedbottom\setlength{\emergencystretch}{3em}
\captionsetup{labelsep=quad,skip=5pt}"""
_MCM_HEADER = r"""\usepackage{fancyhdr}
\pagestyle{fancy}\fancyhf{}\setlength{\headheight}{15pt}
\fancyhead[L]{Team \# 0000000}\fancyhead[R]{Page \thepage}"""


def write_pages(path: Path, pages: Sequence[Page], settings: Settings, progress: Progress) -> None:
    folder = _figure_folder(path)
    pieces = []
    figure_count = 0
    for part in progress.each(outline(pages)):
        if isinstance(part, Picture):
            figure_count += 1
            name = f"{folder}/figure-{figure_count}.pdf"
            make_folder(path.parent / folder)
            write_picture(path.parent / name, part.chart, part.edits, settings)
            pieces.append(_figure(part, name, settings.style))
        else:
            pieces.append(_words(part, settings))
    body = "\n\n".join(pieces)
    with replacing(path) as file:
        file.write(f"{_preamble(settings, body)}\n\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n".encode())


def _figure_folder(path: Path) -> str:
    """One for each document, with a name that every TeX can read."""
    is_plain = re.fullmatch(r"[A-Za-z0-9_-]+", path.stem)
    return f"{path.stem}-figures" if is_plain else f"figures-{zlib.crc32(path.stem.encode()):08x}"


def _preamble(settings: Settings, body: str) -> str:
    lines = ["% !TeX program = xelatex", r"\documentclass[12pt,a4paper]{article}"]
    if settings.style.language == "zh":
        lines.append(r"\usepackage{ctex}")
    elif _CHINESE.search(body):
        lines += [r"\usepackage[scheme=plain]{ctex}", r"""\xeCJKDeclareCharClass{Default}{"2018,"2019,"201C,"201D}"""]
    lines += [_PACKAGES, _MCM_HEADER if settings.is_mcm else r"\pagestyle{plain}\captionsetup{font=small}"]
    return "\n".join(lines)


def _figure(picture: Picture, name: str, style: Style) -> str:
    width = min(width_cm(picture.edits), TEXT_WIDTH_CM)
    lines = [
        r"\begin{figure}[H]",
        r"\centering",
        rf"\includegraphics[width={width:g}cm,height=0.9\textheight,keepaspectratio]{{{name}}}",
        rf"\caption{{{escape(style.say(picture.caption))}}}",
    ]
    if picture.chart.note:
        lines.append(rf"\caption*{{{escape(style.say(picture.chart.note))}}}")
    return "\n".join([*lines, r"\end{figure}"])


def _words(part: Part, settings: Settings) -> str:
    style = settings.style
    match part:
        case Heading():
            return rf"\{'sub' * (part.level - 1)}section{{{escape(style.say(part.text))}}}"
        case Paragraph():
            lead = rf"\textbf{{{escape(style.say(part.lead))}}} " if part.lead else ""
            return lead + escape(style.say(part.text))
        case TableBlock():
            return latex_table(part, style, TEXT_WIDTH_CM, r"\normalsize" if settings.is_mcm else r"\footnotesize")
    assert isinstance(part, Formula)
    equations = " \\\\\n".join(map(_equation, equation_lines(part)))
    lines = [escape(style.say(part.title)), r"\begin{gather}", equations, r"\end{gather}"]
    return "\n".join([*lines, escape(style.say(part.note or ""))]).strip()


def _equation(line: EquationLine) -> str:
    source = portable_math(line.source)
    if r"\begin" not in source and width_in_ems(line.source) > 1.3 * LINE_EMS:
        source = rf"\resizebox{{0.88\linewidth}}{{!}}{{$\displaystyle {source}$}}"  # It has no place to break.
    return f"{{{source}}}" + r" \notag" * (not line.is_numbered)
