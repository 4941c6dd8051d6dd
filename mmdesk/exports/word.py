"""Reports as a Word document."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Cm, Pt
from docx.table import Table

from mmdesk.charts.size import POINTS_PER_CM, size_cm
from mmdesk.engine.progress import Progress
from mmdesk.exports import word_styles
from mmdesk.exports.equation_layout import equation_lines
from mmdesk.exports.images import picture_bytes
from mmdesk.exports.outline import Heading, Paragraph, Part, Picture, outline
from mmdesk.exports.settings import TEXT_WIDTH_CM, Settings
from mmdesk.exports.table_layout import lay_out, note_under
from mmdesk.exports.word_equations import to_word_equations
from mmdesk.exports.word_tables import equation_frame, three_line_table, xml_safe
from mmdesk.i18n import Message, Text, msg
from mmdesk.project.pages import Page
from mmdesk.report import Formula, TableBlock
from mmdesk.tables.atomic import replacing

_TABLE, _FIGURE, _EQUATION = msg("Table", "caption"), msg("Figure", "caption"), msg("Equation", "caption")
_NUMBER_POINTS = 30.0
_LINES_KEPT_TOGETHER = 6
_TALLEST_CM = 22.5


def write_pages(path: Path, pages: Sequence[Page], settings: Settings, progress: Progress) -> None:
    parts = outline(pages)
    writer = _Writer(replace(settings, picture="png"))
    with ThreadPoolExecutor(1) as pool:
        # Pandoc is a program of its own, so it works while the charts are drawn.
        sources = [line.source for part in parts if isinstance(part, Formula) for line in equation_lines(part)]
        equations = pool.submit(to_word_equations, sources)
        for part in progress.each(parts):
            writer.add(part)
        writer.fill_equations(iter(equations.result()))
    with replacing(path) as file:
        writer.document.save(file)


class _Writer:
    def __init__(self, settings: Settings) -> None:
        self.document = word_styles.new_document(settings)
        self._settings = settings
        self._numbers: Counter[Message] = Counter()
        self._equation_places: list[Any] = []

    def add(self, part: Part) -> None:
        match part:
            case Heading():
                self.document.add_heading(self._say(part.text), part.level)
            case Paragraph():
                paragraph = self.document.add_paragraph()
                if part.lead:
                    paragraph.add_run(self._say(part.lead) + " ").bold = True
                paragraph.add_run(self._say(part.text))
            case Picture():
                self._add_picture(part)
            case TableBlock():
                self._add_table(part)
            case Formula():
                self._add_formula(part)

    def fill_equations(self, equations: Iterator[Any]) -> None:
        for place, equation in zip(self._equation_places, equations, strict=True):
            place._p.append(equation)

    def _say(self, text: Text) -> str:
        return xml_safe(self._settings.style.say(text))

    def _add_number(self, paragraph: Any, sequence: Message) -> None:
        self._numbers[sequence] += 1
        word_styles.add_field(paragraph, rf"SEQ {self._say(sequence)} \* ARABIC", str(self._numbers[sequence]))

    def _add_caption(self, sequence: Message, title: Text) -> Any:
        caption = self.document.add_paragraph(f"{self._say(sequence)} ", "Caption")
        self._add_number(caption, sequence)
        caption.add_run(f"  {self._say(title)}")
        return caption

    def _add_note(self, note: Text | None) -> Any:
        return self.document.add_paragraph(self._say(note or ""), word_styles.NOTE_STYLE)

    def _add_picture(self, picture: Picture) -> None:
        width, height = size_cm(picture.chart, self._settings.style, picture.edits)
        scale = min(1, TEXT_WIDTH_CM / width, _TALLEST_CM / height)
        content = io.BytesIO(picture_bytes(picture.chart, picture.edits, self._settings))
        self.document.add_paragraph(style=word_styles.PICTURE_STYLE).add_run().add_picture(content, Cm(width * scale))
        caption = self._add_caption(_FIGURE, picture.caption)
        if picture.chart.note:
            caption.paragraph_format.keep_with_next = True
            caption.paragraph_format.space_after = Pt(0)
            self._add_note(picture.chart.note).alignment = WD_ALIGN_PARAGRAPH.CENTER

    def _add_table(self, block: TableBlock) -> None:
        parts = lay_out(block, self._settings.style, TEXT_WIDTH_CM, word_styles.small_points(self._settings))
        caption = self._add_caption(_TABLE, block.title)
        continued = self._say(msg("Table {number} (continued)", number=self._numbers[_TABLE]))
        for part in parts:
            if part is not parts[0]:
                caption = self.document.add_paragraph(continued, "Caption")
            caption.paragraph_format.keep_with_next = True
            caption.paragraph_format.space_before = Pt(10)
            caption._p.addnext(three_line_table(part, has_note=part is parts[-1] and note_under(block) is not None))
        note = self._add_note(note_under(block))
        if not note.text:
            note.paragraph_format.line_spacing = Pt(2)

    def _add_formula(self, formula: Formula) -> None:
        lead = self.document.add_paragraph(self._say(formula.title))
        lead.paragraph_format.keep_with_next = True
        previous = lead._p
        lines = equation_lines(formula)
        for line in lines:
            frame = equation_frame(TEXT_WIDTH_CM * POINTS_PER_CM, _NUMBER_POINTS)
            previous.addnext(frame)
            previous = frame
            margin, equation, number = (cell.paragraphs[0] for cell in Table(frame, self.document).rows[0].cells)
            is_kept = formula.note is not None if line is lines[-1] else len(lines) <= _LINES_KEPT_TOGETHER
            for paragraph in (margin, equation, number):
                paragraph.paragraph_format.keep_with_next = is_kept
            equation.alignment, number.alignment = WD_ALIGN_PARAGRAPH.CENTER, WD_ALIGN_PARAGRAPH.RIGHT
            self._equation_places.append(equation)
            if line.is_numbered:
                number.add_run("(")
                self._add_number(number, _EQUATION)
                number.add_run(")")
        if formula.note:
            self.document.add_paragraph(self._say(formula.note))
