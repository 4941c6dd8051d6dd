"""An item of a project as something to show or export."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from mmdesk.i18n import Text
from mmdesk.project.freshness import is_out_of_date
from mmdesk.project.model import Figure, Project, title_of
from mmdesk.report import Block, Caution, Chart, ChartEdits, Report
from mmdesk.report.combining import combined_chart


@dataclass(frozen=True)
class Page:
    title: Text
    blocks: Sequence[Block]
    warnings: Sequence[Caution] = ()
    chart_edits: Mapping[str, ChartEdits] = field(default_factory=dict)
    is_out_of_date: bool = False

    @classmethod
    def of(cls, report: Report) -> "Page":
        return cls(report.title, report.blocks, report.warnings)

    @property
    def charts(self) -> list[Chart]:
        return [block for block in self.blocks if isinstance(block, Chart)]

    def edits_of(self, chart: Chart) -> ChartEdits:
        return self.chart_edits.get(chart.id, ChartEdits())

    def caption_of(self, chart: Chart) -> Text:
        return self.edits_of(chart).title or chart.title


def page_of(project: Project, item_id: str) -> Page:
    item = project.item(item_id)
    assert item is not None
    page = Page(title_of(item), (), (), item.chart_edits, is_out_of_date(project, item_id))
    if isinstance(item, Figure):
        charts = [
            (page_of(project, link.step_id), link.chart_id) for link in item.charts if link.step_id in project.steps
        ]
        return replace(page, blocks=combined_blocks(page.title, charts, item.same_scale))
    if item.result is None:
        return page
    return replace(page, blocks=item.result.report.blocks, warnings=item.result.report.warnings)


def combined_blocks(title: Text, charts: Sequence[tuple[Page, str]], same_scale: bool) -> list[Block]:
    """One chart of lettered panels, from each page's chart of that id."""
    sources = [(chart, page.edits_of(chart)) for page, wanted in charts for chart in page.charts if chart.id == wanted]
    return [combined_chart(title, sources, same_scale)] if sources else []
