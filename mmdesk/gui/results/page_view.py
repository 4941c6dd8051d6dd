"""One report as a scrolling page."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QLayout, QWidget

from mmdesk.gui import dialogs
from mmdesk.gui.controls.exporting import Exporting
from mmdesk.gui.results.chart_editor import ChartEditor
from mmdesk.gui.results.chart_view import ChartView
from mmdesk.gui.results.formula_view import FormulaView
from mmdesk.gui.results.table_view import ThreeLineTable
from mmdesk.gui.results.zoom import ZoomDialog
from mmdesk.gui.session import Session
from mmdesk.gui.theme import suited_font
from mmdesk.gui.widgets import STRETCH, Scroller, banner, holder, label, link, row, soon, stack, tool
from mmdesk.i18n import Text, msg, tr
from mmdesk.project import operations
from mmdesk.project.next_steps import next_steps
from mmdesk.project.pages import Page
from mmdesk.report import Block, Caution, Chart, Formula, Reading, Remark, Style, TableBlock
from mmdesk.report.blocks import Remedy

_WIDEST_PAGE = 900
_BLOCKS_AT_A_TIME = 40
"""Each block lays out the whole page again, so a very long report grows only as it is scrolled."""


class PageView(Scroller):
    def __init__(self, session: Session, exporting: Exporting, item_id: str, page: Page, style: Style) -> None:
        super().__init__()
        self._session = session
        self._exporting = exporting
        self._item_id = item_id
        self._page = page
        self._style = style
        self.charts: dict[str, tuple[ChartView, QLabel]] = {}
        self.setAccessibleName(style.say(page.title))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        readings = [self._text(block.text, "reading") for block in page.blocks if isinstance(block, Reading)]
        step = session.project.steps.get(item_id)
        offers = self._links(step.result.report.offers if step and step.result else ())
        self._body = stack(stack(*readings, *map(self._warning, page.warnings), *offers), STRETCH, spacing=20)
        self._body.setContentsMargins(26, 6, 26, 26)
        sheet = holder(self._body)
        sheet.setMaximumWidth(_WIDEST_PAGE)
        self.setWidget(holder(row(sheet), "paper"))
        self._unbuilt = [block for block in page.blocks if not isinstance(block, Reading)]
        self._blocks_due = _BLOCKS_AT_A_TIME
        self.verticalScrollBar().valueChanged.connect(self._grow_near_the_end)
        self._build_next()

    @property
    def is_built(self) -> bool:
        """As far as it has been scrolled."""
        return not (self._unbuilt and self._blocks_due)

    def follow(self, page: Page) -> None:
        """The same blocks, with the user's latest chart edits."""
        self._page = page
        for chart in page.charts:
            if chart.id in self.charts:
                view, caption = self.charts[chart.id]
                view.change(view.chart, page.edits_of(chart))
                caption.setText(self._style.say(page.caption_of(chart)))

    def _build_next(self) -> None:
        """A report is built a block at a time, so that its reading shows at once."""
        if self._unbuilt:
            self._body.insertWidget(self._body.count() - 1, self._block(self._unbuilt.pop(0)))
            self._blocks_due -= 1
        if not self.is_built:
            soon(self, self._build_next)
        elif not self._unbuilt:
            self._offer_next_steps()

    def _grow_near_the_end(self, scrolled: int) -> None:
        is_near = self.verticalScrollBar().maximum() - scrolled < 2 * self.height()
        if is_near and self._unbuilt and not self._blocks_due:
            self._blocks_due = _BLOCKS_AT_A_TIME
            self._build_next()

    def _offer_next_steps(self) -> None:
        if (step := self._session.project.steps.get(self._item_id)) and (onward := next_steps(step)):
            self._body.insertLayout(
                self._body.count() - 1, stack(label(tr("Next steps"), "caption"), *self._links(onward), spacing=0)
            )

    def _links(self, remedies: Sequence[Remedy]) -> list[QLayout]:
        return [row(link(remedy.label, partial(self._apply, remedy)), STRETCH) for remedy in remedies]

    def _text(self, text: Text, role: str = "") -> QLabel:
        made = label(self._style.say(text), role)
        made.setFont(suited_font(made.font(), self._style.language))
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        return made

    def _warning(self, warning: Caution) -> QWidget:
        remedy = warning.remedy
        actions = [link(remedy.label, partial(self._apply, remedy))] if remedy else []
        return banner(self._style.say(warning.text), *actions, warning=True)

    def _apply(self, remedy: Remedy) -> None:
        step = self._session.project.steps[self._item_id]
        if step.table_id:
            self._session.show_table(step.table_id)
        options = {**step.options, **remedy.options} if remedy.method_id == step.method_id else remedy.options
        self._session.form_requested.emit(remedy.method_id, options)

    def _block(self, block: Block) -> QWidget:
        if isinstance(block, Reading | Remark):
            return self._text(block.text, "heading" if isinstance(block, Remark) and block.heading else "")
        caption = self._text(block.title, "caption")
        content: QWidget
        if isinstance(block, TableBlock):
            content, tools = ThreeLineTable(block, self._style), self._table_tools(block)
        elif isinstance(block, Formula):
            content = FormulaView(block)
            tools = [
                tool(
                    "mdi6.content-copy",
                    tr("Copy as LaTeX"),
                    partial(self._exporting.copy_formula, self._item_id, block),
                )
            ]
        else:
            content, tools = ChartView(block, self._style, self._page.edits_of(block)), self._chart_tools(block)
            caption.setText(self._style.say(self._page.caption_of(block)))
            self.charts[block.id] = (content, caption)
        head = row(caption, *tools, spacing=0)
        head.setStretch(0, 1)
        note = [self._text(block.note, "muted")] if block.note else []
        return holder(stack(head, content, *note, spacing=4))

    def _table_tools(self, block: TableBlock) -> list[Any]:
        return [
            tool(
                "mdi6.content-copy",
                tr("Copy for Word or WPS"),
                partial(self._exporting.copy_table, self._item_id, block),
            ),
            tool(
                "mdi6.code-braces",
                tr("Copy as LaTeX"),
                partial(self._exporting.copy_table_as_latex, self._item_id, block),
            ),
        ]

    def _chart_tools(self, chart: Chart) -> list[Any]:
        return [
            tool("mdi6.pencil-outline", tr("Edit the chart"), partial(self._edit, chart)),
            tool("mdi6.magnify-plus-outline", tr("Zoom"), partial(self._zoom, chart)),
            tool("mdi6.content-copy", tr("Copy the chart"), partial(self._exporting.copy_chart, self._item_id, chart)),
            tool(
                "mdi6.download-outline",
                tr("Save the chart or its data"),
                partial(self._exporting.save_chart, self._item_id, chart),
            ),
        ]

    def _edit(self, chart: Chart) -> None:
        session, item_id, before = self._session, self._item_id, self._page.edits_of(chart)
        editor = ChartEditor(self.window(), chart, self._style, before)
        if dialogs.show_modal(editor) and editor.edits() != before and session.project.item(item_id):
            session.commit(msg("Edit the chart"), operations.edit_chart, item_id, chart.id, editor.edits())

    def _zoom(self, chart: Chart) -> None:
        dialogs.show_modal(ZoomDialog(self.window(), chart, self._style, self._page.edits_of(chart)))
