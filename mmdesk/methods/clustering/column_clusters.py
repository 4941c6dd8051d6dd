"""The report on a partition of columns."""

from __future__ import annotations

from typing import Any

import numpy as np

from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods.clustering.cluster_report import size_table
from mmdesk.methods.clustering.clusters import (
    SILHOUETTE,
    Clusters,
    cluster_id,
)
from mmdesk.methods.learning.noise import NoiseResult
from mmdesk.report import Axis, Block, Chart, Panel, Reading, Report
from mmdesk.report.marks import Bars


def column_report(
    clusters: Clusters, choice: Message, values: dict[str, Any], blocks: list[Block], noise: NoiseResult | None
) -> Report:
    cloud, sizes = clusters.cloud, clusters.sizes
    numbers = dict(zip(cloud.varying_columns, clusters.labels + 1, strict=True))
    members = [[name for name, own in numbers.items() if own == number] for number in range(1, len(sizes) + 1)]
    reading = sentences(
        msg(
            "The {count} columns fall into {k} {k:cluster|clusters}: {groups}.",
            count=len(numbers),
            k=len(sizes),
            groups=listing(msg("({names})", "cluster", names=listing(names, 5)) for names in members),
        ),
        choice,
        noise.reading() if noise else None,
    )
    table = size_table(sizes, len(numbers), [listing(names, 50) for names in members])
    return Report(
        data={
            "n": cloud.rows.n,
            "k": len(sizes),
            "labels": {name: numbers.get(name) for name in cloud.columns},
            "sizes": sizes,
            "centers": None,
            "silhouette": clusters.silhouette,
            **values,
            "noise_test": noise.values() if noise else None,
        },
        blocks=[Reading(reading), table, *blocks, *_silhouette_charts(clusters), *(noise.blocks() if noise else ())],
    )


def _silhouette_charts(clusters: Clusters) -> list[Chart]:
    if clusters.silhouettes is None:
        return []
    places, widths = clusters.silhouettes.rows, clusters.silhouettes.widths
    order = np.lexsort((-widths, clusters.labels[places]))
    labels, columns = clusters.labels[places[order]], clusters.cloud.varying_columns
    marks = [
        Bars(cluster_id(index), np.where(labels == index, widths[order], np.nan), label=clusters.legend_name(index))
        for index in np.unique(labels)
    ]
    names = Axis(categories=[columns[place] for place in places[order]])
    panel = Panel(marks, names, Axis(SILHOUETTE), horizontal=True, stacked=True)
    return [Chart.of("silhouettes", msg("Silhouette of each column"), panel)]
