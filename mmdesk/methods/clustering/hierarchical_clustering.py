from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa

from mmdesk.core import clustering as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, RowNames, fields
from mmdesk.methods.clustering.cloud import Cloud, ClusterOptions, noise_test, read_cloud, refuse_excess_k
from mmdesk.methods.clustering.cluster_report import quality_table, row_report
from mmdesk.methods.clustering.clusters import (
    CLUSTER_COUNT,
    SILHOUETTE,
    STANDARDIZED,
    Clusters,
    rule_sentence,
    warn_of_weak_structure,
)
from mmdesk.methods.clustering.column_clusters import column_report
from mmdesk.methods.clustering.dendrogram import dendrogram_chart, height_chart, merge_table
from mmdesk.methods.clustering.samples import CITIES
from mmdesk.methods.learning.options import STANDARDIZE
from mmdesk.report import Block, Report

MOST_ROWS = 10_000
LINKAGES = {
    "ward": msg("Ward's method"),
    "average": msg("Average linkage"),
    "complete": msg("Complete linkage"),
    "single": msg("Single linkage"),
}
DISTANCES = {
    "euclidean": msg("Euclidean distance"),
    "squared_euclidean": msg("Squared Euclidean distance"),
    "manhattan": msg("Manhattan distance"),
}
_METRICS: dict[str, core.Metric] = {
    "euclidean": "euclidean",
    "squared_euclidean": "sqeuclidean",
    "manhattan": "cityblock",
}
_FOR_ROWS = fields.When("cluster", "rows")


class _WhatToCluster(BaseOptions):
    """A base of its own, so that the form has it above the fields that it hides."""

    cluster: Annotated[
        Literal["rows", "columns"],
        fields.Choice(
            msg("What to cluster"),
            msg("Columns are alike when they are strongly correlated, in either direction."),
            {"rows": msg("Rows (Q type)"), "columns": msg("Columns (R type)")},
        ),
    ] = "rows"


class Options(ClusterOptions, _WhatToCluster):
    label: Annotated[str | None, replace(fields.LABEL, when=_FOR_ROWS)] = None
    standardize: Annotated[bool, replace(STANDARDIZE, advanced=False, when=_FOR_ROWS)] = True
    k: Annotated[
        int | None,
        fields.Integer(
            CLUSTER_COUNT, msg("Leave it automatic to have it chosen from the data."), at_least=1, at_most=MOST_ROWS
        ),
    ] = None
    linkage: Annotated[
        Literal["ward", "average", "complete", "single"] | None,
        fields.Choice(
            msg("Distance between clusters"),
            msg("Automatic is Ward's method for Euclidean rows, and else average linkage."),
            {None: msg("Automatic"), **LINKAGES},
        ),
    ] = None
    distance: Annotated[
        Literal["euclidean", "squared_euclidean", "manhattan"],
        fields.Choice(
            msg("Distance between rows"),
            msg("SPSS's default is squared Euclidean with average linkage, not standardized."),
            DISTANCES,
            advanced=True,
            when=_FOR_ROWS,
        ),
    ] = "euclidean"


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    by_rows = options.cluster == "rows"
    metric: core.Metric = _METRICS[options.distance] if by_rows else "unsigned_correlation"
    linkage = options.linkage or ("ward" if metric == "euclidean" else "average")
    if linkage == "ward" and metric != "euclidean":
        raise InputError(
            msg("Ward's method (ward) needs Euclidean distances between rows. Choose another linkage."), "linkage"
        )
    cloud = read_cloud(inputs, options)
    names, distinct = _rows_to_cluster(cloud, options) if by_rows else _columns_to_cluster(inputs, cloud, options)
    points = cloud.space if by_rows else cloud.space.T
    own_share = 0.05 if options.noise_levels else 1
    tree = core.agglomerate(points, linkage, metric, progress.part(0, 0.7 * own_share))
    progress.report(0.7 * own_share)
    widths = core.silhouettes_by_k(tree, points, metric, distinct, options.seed, options.k)
    k = options.k or core.best_cut(tree, widths)
    labels, cophenetic = tree.cut(k), core.cophenetic_correlation(tree, points, metric)
    clusters = Clusters(cloud, labels, widths.get(k))
    warn_of_weak_structure(inputs, clusters.silhouette)
    if tree.is_tied(k):
        text = msg("The merges on both sides of the cut are equally high, so other {k} clusters would do as well.", k=k)
        inputs.warn("tied_cut", text)

    def cluster_again(space: np.ndarray) -> np.ndarray:
        return core.agglomerate(space if by_rows else space.T, linkage, metric).cut(k)

    noise = noise_test(cloud, options, labels, cluster_again, progress.part(own_share, 1))
    how = _what_ran(options, linkage)
    facts: list[tuple[Text, Any]] = [(SILHOUETTE, clusters.silhouette), (msg("Cophenetic correlation"), cophenetic)]
    drawing = dendrogram_chart(tree, labels, names, how)
    blocks: list[Block] = [
        height_chart(tree, {each: width.mean for each, width in widths.items()}, k),
        merge_table(tree, names),
        quality_table(facts, how),
    ]
    values = {"heights": tree.heights, "cophenetic_correlation": cophenetic}
    choice = sentences(rule_sentence(SILHOUETTE) if options.k is None else None, clusters.silhouette_sentence())
    if not by_rows:
        column_noise = noise and replace(noise, rows=None, names=names)
        return column_report(clusters, choice, values, [drawing, *blocks], column_noise)
    clusters.warn_of_lone_rows(inputs)
    return row_report(clusters, sentences(clusters.summary(), choice), values, blocks, noise, leading=[drawing])


def _what_ran(options: Options, linkage: str) -> Message:
    if options.cluster == "columns":
        return msg("{linkage}. The distance between two columns is 1 − |r|.", linkage=LINKAGES[linkage])
    method = msg("{linkage}; {distance}.", linkage=LINKAGES[linkage], distance=DISTANCES[options.distance])
    return sentences(method, STANDARDIZED if options.standardize else None)


def _rows_to_cluster(cloud: Cloud, options: Options) -> tuple[RowNames, int]:
    if cloud.rows.n > MOST_ROWS:
        message = msg(
            "Hierarchical clustering takes at most {limit} rows, and there are {count}. Use K-means (kmeans).",
            limit=MOST_ROWS,
            count=cloud.rows.n,
        )
        raise InputError(message)
    distinct = core.count_distinct_rows(cloud.space, enough=max(options.k or 0, 10))
    refuse_excess_k(options.k, distinct)
    return cloud.names, distinct


def _columns_to_cluster(inputs: Inputs, cloud: Cloud, options: Options) -> tuple[RowNames, int]:
    columns = cloud.varying_columns
    if len(columns) < 2:
        raise InputError(msg("Clustering columns needs at least two whose values differ."), "columns")
    if options.k and options.k > len(columns):
        message = msg(
            "K is {k}, but there are only {count} columns. Choose a smaller K.", k=options.k, count=len(columns)
        )
        raise InputError(message, "k")
    return RowNames(inputs.say(msg("Variable")), pa.array(columns)), len(columns)


_CITY_COLUMNS = ["GDP per person", "Share of services", "Share of industry", "Fine particles", "Green cover", "Patents"]
METHOD = Method(
    id="hierarchical_clustering",
    name=msg("Hierarchical clustering"),
    summary=msg("Merges the most similar rows or columns step by step, and draws the merges as a dendrogram."),
    aliases=("dendrogram", "Ward", "层次聚类", "分层聚类", "谱系图", "Q型聚类", "R型聚类", "变量聚类"),
    options=Options,
    run=run,
    examples=[
        Example({"columns": _CITY_COLUMNS, "label": "City"}, CITIES, msg("Rows (Q type)")),
        Example({"columns": _CITY_COLUMNS, "cluster": "columns"}, CITIES, msg("Columns (R type)")),
    ],
)
