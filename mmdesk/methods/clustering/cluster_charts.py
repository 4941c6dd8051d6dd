"""The charts that the clusterings share."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from mmdesk.core import clustering as core
from mmdesk.i18n import Text, msg, sentences
from mmdesk.methods.clustering.cloud import flatten
from mmdesk.methods.clustering.clusters import (
    CLUSTER_COUNT,
    MOST_IN_LEGEND,
    NOISE,
    SILHOUETTE,
    Clusters,
    cluster_id,
    cluster_name,
)
from mmdesk.report import Axis, Chart, Panel
from mmdesk.report.marks import HeatMap, Histogram, Line, Mark, Points, Rule


def scatter_chart(clusters: Clusters) -> Chart:
    plane, (across, up) = flatten(clusters.cloud)
    count, inside = len(clusters.sizes), clusters.inside
    marks: list[Mark] = []
    for index in range(min(count, MOST_IN_LEGEND)):
        points = plane[inside & (clusters.labels % MOST_IN_LEGEND == index)]
        marks.append(Points(cluster_id(index), *points.T, label=clusters.legend_name(index)))
    if not inside.all():
        strays = plane[~inside]
        marks.append(Points("noise", strays[:, 0], strays[:, 1], shape="cross", tone="muted", label=NOISE))
    if count:
        shown = clusters.largest()
        x, y = clusters.means(plane)[shown].T
        numbers = [str(index + 1) for index in shown] if count > MOST_IN_LEGEND else None
        marks.append(Points("centers", x, y, "center", numbers, tone="strong", label=msg("Centers")))
    return Chart("scatter", msg("The clusters"), [Panel(marks, Axis(across), Axis(up))], height_cm=9.5)


def profile_chart(clusters: Clusters) -> Chart:
    shown = clusters.largest()
    heat_map = HeatMap("profiles", clusters.z_profiles()[shown].round(12), msg("Mean z-score"))
    across, down = Axis(categories=clusters.cloud.varying_columns), Axis(categories=list(map(cluster_name, shown)))
    panel = Panel([heat_map], across, down)
    return Chart.of("profile_map", msg("Cluster means as z-scores"), panel, clusters.selection_note())


def silhouette_chart(clusters: Clusters, silhouettes: core.Silhouettes) -> Chart:
    labels = clusters.labels[clusters.inside][silhouettes.rows]
    marks: list[Mark] = []
    start, gap = 0.0, len(labels) / 60
    for index in clusters.largest():
        widths = np.sort(silhouettes.widths[labels == index])[::-1]
        if len(widths):
            edges = start + np.arange(len(widths) + 1)
            marks.append(Histogram(cluster_id(index), edges, widths, label=clusters.legend_name(index)))
        start += len(widths) + gap
    marks.append(Rule("mean", "y", silhouettes.mean, tone="strong", label=msg("Mean")))
    note = clusters.selection_note()
    if len(labels) < clusters.sizes.sum():
        note = sentences(note, msg("Silhouettes are taken on a seeded sample of {count} rows.", count=len(labels)))
    panel = Panel(marks, Axis(msg("Rows, by cluster"), hidden=True), Axis(SILHOUETTE))
    return Chart.of("silhouettes", msg("Silhouette of each row"), panel, note)


def against_k(name: Text, scores: Mapping[int, float], chosen: int) -> Panel:
    marks = [
        Line("score", list(scores), list(scores.values())),
        Rule("chosen", "x", chosen, tone="muted", label=msg("K = {k}, as used", k=chosen)),
    ]
    return Panel(marks, Axis(CLUSTER_COUNT, whole=True), Axis(name))
