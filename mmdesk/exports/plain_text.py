"""A report for the terminal."""

from mmdesk.i18n import msg
from mmdesk.project.pages import Page
from mmdesk.report import Block, Chart, Formula, Reading, Remark, Style, TableBlock
from mmdesk.report.printing import PrintedTable, display_width

MOST_ROWS = 60


def page_text(page: Page, style: Style) -> str:
    paragraphs = [style.say(page.title)]
    paragraphs += [style.say(block.text) for block in page.blocks if isinstance(block, Reading)]
    paragraphs += [style.say(msg("Warning: {text}", text=warning.text)) for warning in page.warnings]
    paragraphs += [_block_text(block, style) for block in page.blocks if not isinstance(block, Reading)]
    return "\n\n".join(paragraphs)


def table_text(block: TableBlock, style: Style, most_rows: int = MOST_ROWS) -> str:
    printed = PrintedTable(block, style)
    rows = [[" ".join(cell.split()) for cell in row] for row in (printed.headers, *printed.rows(most_rows))]
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    header, *body = (_aligned(row, widths, printed.is_numeric) for row in rows)
    rule = "-" * (sum(widths) + 2 * len(widths) - 2)
    lines = [style.say(block.title), rule, header, rule, *body, rule]
    if printed.row_count > most_rows:
        lines.append(
            style.say(msg("The first {shown} of {count} rows are shown.", shown=most_rows, count=printed.row_count))
        )
    return "\n".join(lines)


def _block_text(block: Block, style: Style) -> str:
    if isinstance(block, Reading | Remark):
        return style.say(block.text)
    if isinstance(block, Chart):
        return style.say(msg("[Chart: {title}]", title=block.title))
    if isinstance(block, Formula):
        text = "\n    ".join([style.say(block.title), *([block.brace] if block.brace else []), *block.lines])
    else:
        text = table_text(block, style)
    return f"{text}\n{style.say(block.note)}" if block.note else text


def _aligned(row: list[str], widths: list[int], to_the_right: list[bool]) -> str:
    cells = []
    for cell, width, right in zip(row, widths, to_the_right, strict=True):
        padding = " " * (width - display_width(cell))
        cells.append(padding + cell if right else cell + padding)
    return "  ".join(cells).rstrip()
