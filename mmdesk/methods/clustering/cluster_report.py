"""The report on a partition of rows, which the clusterings share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mmdesk.core import clustering as core
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods.clustering.cluster_charts import profile_chart, scatter_chart, silhouette_chart
from mmdesk.methods.clustering.clusters import CLUSTER, Clusters, cluster_name
from mmdesk.methods.learning.group_means import mean_and_std_cells
from mmdesk.methods.learning.noise import NoiseResult
from mmdesk.report import Block, Cells, Reading, Report, TableBlock

_MOST_MEMBERS = 30


def row_report(
    clusters: Clusters,
    lead: Text,
    values: dict[str, Any],
    blocks: Sequence[Block],
    noise: NoiseResult | None,
    leading: Sequence[Block] = (),
) -> Report:
    """A method's own blocks stand around the shared ones."""
    return Report(
        data={**clusters.values(), **values, "noise_test": noise.values() if noise else None},
        blocks=[
            Reading(sentences(lead, clusters.description(), noise.reading() if noise else None)),
            *leading,
            *_shared_blocks(clusters),
            *blocks,
            _label_table(clusters),
            *(noise.blocks() if noise else ()),
        ],
        columns=[clusters.cloud.rows.column(CLUSTER, clusters.labels + 1)],
    )


def quality_table(facts: Sequence[tuple[Text, float | None]], note: Text) -> TableBlock:
    return TableBlock.facts("indices", msg("Quality of the clustering"), facts, note)


def size_table(sizes: np.ndarray, total: int, members: Sequence[Text]) -> TableBlock:
    cells = [
        Cells(CLUSTER, np.arange(1, len(sizes) + 1)),
        Cells(msg("Members"), members),
        Cells(msg("Member count"), sizes),
        Cells(msg("Share"), sizes / total, "percent"),
    ]
    return TableBlock("sizes", msg("Sizes and members of the clusters"), cells)


def _shared_blocks(clusters: Clusters) -> list[Block]:
    if not len(clusters.sizes):
        return [scatter_chart(clusters)]
    sizes = size_table(clusters.sizes, len(clusters.labels), _members(clusters))
    blocks: list[Block] = [sizes, scatter_chart(clusters), _profile_table(clusters), profile_chart(clusters)]
    if clusters.silhouettes:
        blocks.append(silhouette_chart(clusters, clusters.silhouettes))
    return blocks


def _members(clusters: Clusters) -> list[Message]:
    inside = np.flatnonzero(clusters.inside)
    by_cluster = inside[np.argsort(clusters.labels[inside], kind="stable")]
    members = []
    for rows in np.split(by_cluster, np.cumsum(clusters.sizes)[:-1]):
        first = clusters.cloud.names.pick(rows[:_MOST_MEMBERS])
        more = msg("{items} and {count} more", items=first, count=len(rows) - len(first))
        members.append(more if len(rows) > len(first) else listing(first, _MOST_MEMBERS))
    return members


def _profile_table(clusters: Clusters) -> TableBlock:
    raw, labels = clusters.cloud.raw[clusters.inside], clusters.labels[clusters.inside]
    means, stds = core.cluster_means(raw, labels), core.cluster_stds(raw, labels)
    shown = clusters.largest()
    cells = [
        Cells(msg("Variable"), clusters.cloud.columns),
        *mean_and_std_cells(list(map(cluster_name, shown)), means[shown].T, stds[shown].T),
        Cells(msg("Between-cluster share"), core.between_share(raw, labels).round(12), "percent"),
    ]
    note = msg("Mean ± standard deviation. No test is given, since the clusters were built to differ.")
    return TableBlock("profiles", msg("Profiles of the clusters"), cells, sentences(clusters.selection_note(), note))


def _label_table(clusters: Clusters) -> TableBlock:
    cells = [clusters.cloud.names.cells(), Cells(CLUSTER, clusters.labels + 1)]
    note = None if clusters.inside.all() else msg("0 stands for noise.")
    return TableBlock("labels", msg("The cluster of each row"), cells, note)
