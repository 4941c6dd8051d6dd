"""What the clusterings share: the rows and the space they are clustered in, and the report on the clusters."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mmdesk.core import clustering as core
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods import BaseOptions, Inputs, RowNames, Rows, fields
from mmdesk.report import Axis, Block, Cells, Chart, Panel, TableBlock
from mmdesk.report.marks import HeatMap, Histogram, Mark, Points, Rule
from mmdesk.tables import Column

CLUSTER = msg("Cluster")
SILHOUETTE = msg("Silhouette")
_MOST_MEMBERS = 12
_MOST_DESCRIBED = 6
_MOST_IN_LEGEND = 12


class ClusterOptions(BaseOptions):
    columns: Annotated[
        list[str], fields.Columns(msg("Columns"), msg("The measures by which rows are alike or not."), role="measure")
    ]
    label: Annotated[str | None, fields.LABEL] = None
    standardize: Annotated[
        bool, fields.Flag(msg("Standardize"), msg("Uses z-scores, so that no column counts for more through its unit."))
    ] = True


@dataclass(frozen=True)
class Cloud:
    """The rows to cluster."""

    columns: list[str]
    rows: Rows
    names: RowNames
    raw: np.ndarray
    varies: np.ndarray
    space: np.ndarray
    """The columns that vary, standardized if asked."""

    @property
    def varying_columns(self) -> list[str]:
        return [name for name, does in zip(self.columns, self.varies, strict=True) if does]


def read_cloud(inputs: Inputs, options: ClusterOptions) -> Cloud:
    rows = inputs.complete_rows(options.columns, at_least=3)
    raw = rows.matrix(options.columns)
    varies = np.ptp(raw, axis=0) > np.maximum(1e-15 * np.abs(raw).max(axis=0), 1e-100)
    if not varies.any():
        raise InputError(msg("Every row is the same in these columns. Choose columns whose values differ."), "columns")
    if constant := [name for name, does in zip(options.columns, varies, strict=True) if not does]:
        inputs.warn(
            "constant_column", msg("Left out of the distances, being constant: {columns}.", columns=listing(constant))
        )
    space = core.z_scores(raw[:, varies]) if options.standardize else raw[:, varies]
    return Cloud(options.columns, rows, rows.names(options.label), raw, varies, np.ascontiguousarray(space))


def cluster_name(index: int) -> Message:
    return msg("Cluster {number}", number=index + 1)


@dataclass(frozen=True)
class Clusters:
    cloud: Cloud
    labels: np.ndarray
    """From 0, by first appearance."""
    silhouettes: core.Silhouettes | None

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels)

    @property
    def silhouette(self) -> float | None:
        return self.silhouettes.mean if self.silhouettes else None

    def values(self) -> dict[str, Any]:
        means = core.cluster_means(self.cloud.raw, self.labels)
        return {
            "n": self.cloud.rows.n,
            "k": len(self.sizes),
            "labels": self.cloud.rows.spread(self.labels + 1),
            "sizes": self.sizes,
            "centers": {
                number: dict(zip(self.cloud.columns, mean, strict=True)) for number, mean in enumerate(means, 1)
            },
            "silhouette": self.silhouette,
        }

    def column(self) -> Column:
        return self.cloud.rows.column(CLUSTER, self.labels + 1)

    def warn(self, inputs: Inputs) -> None:
        if self.silhouette is not None and self.silhouette < 0.25:
            text = msg(
                "The silhouette is only {value}. Any data can be cut into groups; these are not clearly apart.",
                value=self.silhouette,
            )
            inputs.warn("weak_structure", text)
        if alone := [self.cloud.names[row] for row in np.flatnonzero(self.sizes[self.labels] == 1)]:
            inputs.warn(
                "tiny_cluster", msg("Alone in a cluster, and probably an outlier: {rows}.", rows=listing(alone))
            )

    def description(self) -> Message:
        """Each cluster by its highest and lowest columns."""
        if len(self.sizes) == 1:
            return sentences()
        columns = self.cloud.varying_columns
        parts = []
        for index, profile in enumerate(self._z_profiles()[:_MOST_DESCRIBED]):
            high, low = columns[profile.argmax()], columns[profile.argmin()]
            if profile.min() >= -0.25 and profile.max() <= 0.25:
                traits = msg("near the average")
            elif profile.min() < -0.25 and profile.max() > 0.25:
                traits = msg("high in “{high}” and low in “{low}”", high=high, low=low)
            else:
                traits = msg("high in “{high}”", high=high) if profile.max() > 0.25 else msg("low in “{low}”", low=low)
            size = self.sizes[index]
            parts.append(
                msg(
                    "{cluster} ({size} {size:row|rows}) is {traits}.",
                    cluster=cluster_name(index),
                    size=size,
                    traits=traits,
                )
            )
        return sentences(*parts)

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [self._size_table(), self._scatter(), self._profile_table(), self._profile_chart()]
        if self.silhouettes:
            blocks.append(self._silhouette_chart(self.silhouettes))
        members = [self.cloud.names.cells(), Cells(CLUSTER, self.labels + 1)]
        return [*blocks, TableBlock("labels", msg("The cluster of each row"), members)]

    def _z_profiles(self) -> np.ndarray:
        return core.cluster_means(core.z_scores(self.cloud.raw[:, self.cloud.varies]), self.labels)

    def _size_table(self) -> TableBlock:
        members = []
        for index, size in enumerate(self.sizes):
            first = self.cloud.names.pick(np.flatnonzero(self.labels == index)[:_MOST_MEMBERS])
            more = msg("{items} and {count} more", items=first, count=size - len(first))
            members.append(more if size > len(first) else listing(first, _MOST_MEMBERS))
        cells = [
            Cells(CLUSTER, np.arange(1, len(self.sizes) + 1)),
            Cells(msg("Size"), self.sizes),
            Cells(msg("Share"), self.sizes / len(self.labels), "percent"),
            Cells(msg("Members"), members),
        ]
        return TableBlock("sizes", msg("Sizes and members of the clusters"), cells)

    def _profile_table(self) -> TableBlock:
        raw = self.cloud.raw
        cells = [Cells(msg("Variable"), self.cloud.columns)]
        profiles = zip(core.cluster_means(raw, self.labels), core.cluster_stds(raw, self.labels), strict=True)
        for index, (means, stds) in enumerate(profiles):
            pairs = [
                Message("{mean} ± {std}", {"mean": mean, "std": std}) for mean, std in zip(means, stds, strict=True)
            ]
            cells.append(Cells(cluster_name(index), pairs))
        cells.append(Cells(msg("Between-cluster share"), core.between_share(raw, self.labels), "percent"))
        note = msg("Mean ± standard deviation. No test is given, since the clusters were built to differ.")
        return TableBlock("profiles", msg("Profiles of the clusters"), cells, note)

    def _profile_chart(self) -> Chart:
        heat_map = HeatMap("profiles", self._z_profiles(), msg("Mean z-score"))
        clusters = [cluster_name(index) for index in range(len(self.sizes))]
        panel = Panel([heat_map], Axis(categories=self.cloud.varying_columns), Axis(categories=clusters))
        return Chart.of("profile_map", msg("Cluster means as z-scores"), panel)

    def _scatter(self) -> Chart:
        plane, (across, up) = flatten(self.cloud)
        named = len(self.sizes) <= _MOST_IN_LEGEND
        marks: list[Mark] = [
            Points(f"cluster_{index + 1}", *plane[self.labels == index].T, label=cluster_name(index) if named else None)
            for index in range(len(self.sizes))
        ]
        centers = core.cluster_means(plane, self.labels)
        marks.append(
            Points("centers", centers[:, 0], centers[:, 1], shape="center", tone="strong", label=msg("Centers"))
        )
        return Chart("scatter", msg("The clusters"), [Panel(marks, Axis(across), Axis(up))], height_cm=9.5)

    def _silhouette_chart(self, silhouettes: core.Silhouettes) -> Chart:
        labels = self.labels[silhouettes.rows]
        marks: list[Mark] = []
        start = 0.0
        for index in range(len(self.sizes)):
            widths = np.sort(silhouettes.widths[labels == index])[::-1]
            name = cluster_name(index) if len(self.sizes) <= _MOST_IN_LEGEND else None
            if len(widths):
                marks.append(Histogram(f"cluster_{index + 1}", start + np.arange(len(widths) + 1), widths, label=name))
            start += len(widths) + len(labels) / 60
        marks.append(Rule("mean", "y", silhouettes.mean, tone="strong", label=msg("Mean")))
        note = None
        if len(labels) < len(self.labels):
            note = msg("Silhouettes are taken on a seeded sample of {count} rows.", count=len(labels))
        panel = Panel(marks, Axis(msg("Rows, by cluster"), hidden=True), Axis(SILHOUETTE))
        return Chart.of("silhouettes", msg("Silhouette of each row"), panel, note)


def flatten(cloud: Cloud) -> tuple[np.ndarray, tuple[Text, Text]]:
    """The rows in a plane, and the names of its axes: the columns themselves, or two principal components."""
    columns, raw = cloud.varying_columns, cloud.raw[:, cloud.varies]
    if len(columns) == 1:
        return np.column_stack([cloud.rows.positions + 1, raw]), (msg("Row"), columns[0])
    if len(columns) == 2:
        return raw, (columns[0], columns[1])
    projection = core.principal_scores(cloud.space)
    first, second = (
        msg(
            "Principal component {number} ({share:percent})",
            number=number,
            share=projection.variance_shares[number - 1],
        )
        for number in (1, 2)
    )
    return projection.scores[:, :2], (first, second)
