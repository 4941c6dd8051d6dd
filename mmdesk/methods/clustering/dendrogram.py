"""A hierarchy as charts and as a schedule of merges."""

from __future__ import annotations

import numpy as np

from mmdesk.core import clustering as core
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import RowNames
from mmdesk.methods.clustering.cluster_charts import against_k
from mmdesk.methods.clustering.clusters import SILHOUETTE, cluster_id, legend_name
from mmdesk.report import Axis, Cells, Chart, Panel, TableBlock
from mmdesk.report.marks import Mark, Rule, Segments

HEIGHT = msg("Merge height")
_MOST_LEAVES = 60
_TOP_BRANCHES = 30
_MOST_HEIGHTS = 15


def dendrogram_chart(tree: core.Hierarchy, labels: np.ndarray, names: RowNames, note: Message) -> Chart:
    k = int(labels.max()) + 1
    drawing = tree.dendrogram(tree.count if tree.count <= _MOST_LEAVES else _TOP_BRANCHES)
    cut = tree.cut_height(k)
    marks: list[Mark] = [Segments("trunk", drawing.links, tone="muted")]
    # Below the cut a link is colored whole, and a leg that crosses the cut is colored up to it.
    colored = drawing.links.copy()
    colored[..., 1] = np.minimum(colored[..., 1], cut)
    legs = np.concatenate([colored[:, :2], colored[:, 2:], colored[drawing.links[:, 1, 1] < cut, 1:3]])
    legs = legs[legs[:, :, 1].min(axis=1) < cut]
    owners = labels[drawing.end_members][legs[:, 0, 0].round().astype(int)]
    for index in np.unique(owners):
        marks.append(Segments(cluster_id(index), legs[owners == index], label=legend_name(index, k)))
    marks.append(Rule("cut", "y", cut, tone="strong", label=msg("Cut at K = {k}", k=k)))
    ends = [
        name if size == 1 else f"{name} (+{size - 1})"
        for name, size in zip(names.pick(drawing.end_members), drawing.end_sizes, strict=True)
    ]
    if len(ends) < tree.count:
        note = sentences(
            note,
            msg("The top {count} branches, each named by its first member and how many more it has.", count=len(ends)),
        )
    panel = Panel(marks, Axis(names.header, ends), Axis(HEIGHT, low=0), horizontal=True)
    return Chart("dendrogram", msg("Dendrogram"), [panel], height_cm=max(6.0, 3.5 + 0.42 * len(ends)), note=note)


def height_chart(tree: core.Hierarchy, scores: dict[int, float], k: int) -> Chart:
    heights = tree.heights[::-1][: max(_MOST_HEIGHTS, k + 1)]
    panels = [against_k(HEIGHT, dict(enumerate(heights.tolist(), start=1)), k), against_k(SILHOUETTE, scores, k)]
    note = msg("The height is that of the merge which leaves K clusters.")
    return Chart("choice_of_k", msg("The merge height and the silhouette against K"), panels, note=note)


def merge_table(tree: core.Hierarchy, names: RowNames) -> TableBlock:
    first, second = np.sort(tree.first_members()[tree.merges[:, :2].astype(int)], axis=1).T
    cells = [
        Cells(msg("Step", "merge"), np.arange(1, tree.count)),
        Cells(msg("First cluster"), names.texts.take(first)),
        Cells(msg("Second cluster"), names.texts.take(second)),
        Cells(HEIGHT, tree.heights),
        Cells(msg("Member count"), tree.merges[:, 3]),
        Cells(msg("Clusters left"), np.arange(tree.count - 1, 0, -1)),
    ]
    return TableBlock(
        "merges", msg("Schedule of merges"), cells, msg("A cluster goes by the name of its first member.")
    )
