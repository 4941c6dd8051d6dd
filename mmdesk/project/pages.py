"""An item of a project as something to show or export."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import Any

import numpy as np

from mmdesk.i18n import Message, Text
from mmdesk.project.freshness import is_out_of_date
from mmdesk.project.model import Figure, Project, title_of
from mmdesk.report import Block, Caution, Chart, ChartEdits, Panel, Report
from mmdesk.report.marks import HeatMap

FIGURE_CHART_ID = "figure"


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
    return (
        replace(page, blocks=item.result.report.blocks, warnings=item.result.report.warnings) if item.result else page
    )


def combined_blocks(title: Text, charts: Sequence[tuple[Page, str]], same_scale: bool) -> list[Block]:
    """One chart of lettered panels, from each page's chart of that id."""
    panels = []
    for page, chart_id in charts:
        for chart in page.charts:
            if chart.id == chart_id:
                caption = page.caption_of(chart)
                panels += [
                    replace(_edited(panel, page.edits_of(chart)), title=panel.title or caption)
                    for panel in chart.panels
                ]
    lettered = [
        replace(panel, title=Message("({letter}) {title}", {"letter": letter, "title": panel.title}))
        for letter, panel in zip(ascii_lowercase, panels, strict=False)
    ]
    if not lettered:
        return []
    shares_axes = same_scale and all(panel.y.categories is None for panel in lettered)
    horizontal = {panel.horizontal for panel in lettered}
    chart = Chart(
        FIGURE_CHART_ID,
        title,
        _on_one_color_scale(lettered) if same_scale else lettered,
        columns=2 if len(lettered) <= 8 else 3,
        share_x=shares_axes and horizontal == {True},
        share_y=shares_axes and horizontal == {False},
        independent=True,
    )
    return [chart]


def _edited(panel: Panel, edits: ChartEdits) -> Panel:
    """The words and ranges that the user gave a chart come along into the figure."""
    along, value = (edits.vertical, edits.horizontal) if panel.horizontal else (edits.horizontal, edits.vertical)
    marks = [
        replace(mark, label=edits.series[mark.id].name or mark.label) if mark.id in edits.series else mark
        for mark in panel.marks
    ]
    return replace(panel, marks=marks, x=along.applied_to(panel.x), y=value.applied_to(panel.y))


def _on_one_color_scale(panels: list[Panel]) -> list[Panel]:
    heat_maps = [mark for panel in panels for mark in panel.marks if isinstance(mark, HeatMap)]
    if not heat_maps:
        return panels
    values = np.concatenate([np.ravel(mark.limits or mark.matrix) for mark in heat_maps])
    limits = (float(np.nanmin(values)), float(np.nanmax(values)))

    def rescaled(mark: Any) -> Any:
        return replace(mark, limits=limits, has_key=mark is heat_maps[-1]) if isinstance(mark, HeatMap) else mark

    return [replace(panel, marks=[rescaled(mark) for mark in panel.marks]) for panel in panels]
