"""What a document holds, in order, whatever its format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mmdesk.i18n import Text, msg
from mmdesk.project.pages import Page
from mmdesk.report import Chart, ChartEdits, Formula, Reading, Remark, TableBlock

OUT_OF_DATE = msg("Out of date: the data changed after this was computed.")


@dataclass(frozen=True)
class Heading:
    text: Text
    level: int


@dataclass(frozen=True)
class Paragraph:
    text: Text
    lead: Text | None = None
    """Set in bold before the text."""


@dataclass(frozen=True)
class Picture:
    chart: Chart
    edits: ChartEdits
    caption: Text


Part = Heading | Paragraph | Picture | TableBlock | Formula


def outline(pages: Sequence[Page]) -> list[Part]:
    return [part for page in pages for part in _parts_of(page)]


def _parts_of(page: Page) -> Iterator[Part]:
    yield Heading(page.title, 1)
    if page.is_out_of_date:
        yield Paragraph("", OUT_OF_DATE)
    for block in page.blocks:
        if isinstance(block, Reading):
            # Papers are checked against each other for similarity, so generated sentences are marked for rewriting.
            yield Paragraph(block.text, msg("Draft:"))
            yield from (Paragraph(warning.text, msg("Note:")) for warning in page.warnings)
        elif isinstance(block, Remark):
            yield Heading(block.text, 2) if block.heading else Paragraph(block.text)
        elif isinstance(block, Chart):
            yield Picture(block, page.edits_of(block), page.caption_of(block))
        elif isinstance(block, Formula):
            yield replace(block, title=msg("{title}:", title=block.title))
        elif block.columns:
            yield block
