from __future__ import annotations

from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import clustering as core
from mmdesk.engine.progress import Progress
from mmdesk.i18n import Message, Text, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.clustering.cloud import ClusterOptions, noise_test, read_cloud, refuse_excess_k
from mmdesk.methods.clustering.cluster_charts import against_k
from mmdesk.methods.clustering.cluster_report import quality_table, row_report
from mmdesk.methods.clustering.clusters import (
    CLUSTER_COUNT,
    SILHOUETTE,
    STANDARDIZED,
    Clusters,
    rule_sentence,
    warn_of_weak_structure,
)
from mmdesk.methods.clustering.samples import CUSTOMERS
from mmdesk.report import Block, Cells, Chart, Formula, Report, TableBlock
from mmdesk.report.blocks import Remedy

K_RULES = {"elbow": msg("Elbow ratio"), "silhouette": SILHOUETTE, "second_difference": msg("Second difference")}
ALGORITHMS = {
    "kmeans_plus_plus": msg("K-means++"),
    "random": msg("Random starts"),
    "bisecting": msg("Bisecting K-means"),
}
WCSS = msg("Within-cluster sum of squares")
_OBJECTIVE = r"W(K) = \sum_{c=1}^{K} \; \sum_{i \in C_c} \; \sum_{j=1}^{m} \left(x_{ij} - \mu_{cj}\right)^2"
_ELBOW_RATIO = r"R(K) = \frac{W(K-1) - W(K)}{W(K) - W(K+1)}"


class Options(ClusterOptions):
    k: Annotated[
        int | None,
        fields.Integer(
            CLUSTER_COUNT, msg("Leave it automatic to have it chosen from the data."), at_least=1, at_most=200
        ),
    ] = None
    k_rule: Annotated[
        Literal["elbow", "silhouette", "second_difference"],
        fields.Choice(
            msg("Rule for choosing K"), msg("The report shows what every rule would choose."), K_RULES, advanced=True
        ),
    ] = "elbow"
    max_k: Annotated[
        int,
        fields.Integer(
            msg("Largest K to try"),
            msg("Every K from 2 up to this is compared."),
            at_least=2,
            at_most=50,
            advanced=True,
        ),
    ] = 10
    algorithm: Annotated[
        Literal["kmeans_plus_plus", "random", "bisecting"],
        fields.Choice(
            msg("Algorithm"), msg("K-means++ usually finds the tightest clusters."), ALGORITHMS, advanced=True
        ),
    ] = "kmeans_plus_plus"
    restarts: Annotated[
        int,
        fields.Integer(
            msg("Restarts"), msg("The best of this many starts is kept."), at_least=1, at_most=1_000, advanced=True
        ),
    ] = 20
    max_iterations: Annotated[
        int,
        fields.Integer(
            msg("Most iterations"),
            msg("A run that has not settled stops here."),
            at_least=1,
            at_most=100_000,
            advanced=True,
        ),
    ] = 300
    pca: Annotated[
        bool,
        fields.Flag(
            msg("Principal components first"), msg("Clusters the leading components, not the columns."), advanced=True
        ),
    ] = False
    variance_threshold: Annotated[
        float,
        fields.Number(
            msg("Variance to keep"),
            msg("The fewest components that reach this share are used."),
            above=0,
            at_most=1,
            advanced=True,
            when=fields.When("pca", True),
        ),
    ] = 0.9


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    cloud = read_cloud(inputs, options)
    space, components = cloud.space, None
    if options.pca:
        projection = core.principal_scores(space)
        components = projection.components_for(options.variance_threshold)
        space = np.ascontiguousarray(projection.scores[:, :components])
    distinct = core.count_distinct_rows(space, enough=max(options.k or 0, options.max_k + 1))
    refuse_excess_k(options.k, distinct)

    settings = core.KMeansSettings(options.algorithm, options.restarts, options.max_iterations, options.seed)
    largest_k = min(options.max_k, max(2, cloud.rows.n // 3), distinct)
    scan_share = 0.1 if options.noise_levels else 0.9
    scan = core.scan_k(space, largest_k, distinct, settings, progress.part(0, scan_share))
    suggested = scan.suggested()
    k = options.k or suggested[options.k_rule]
    partition = core.fit_kmeans(space, k, settings, scan)
    clusters = Clusters.of(cloud, space, partition.labels, options.seed)
    calinski_harabasz, davies_bouldin = core.separation_indices(space, partition.labels)
    _warn(inputs, options, clusters, partition, suggested)

    indices: list[tuple[Text, float | None]] = [
        (WCSS, partition.wcss),
        (SILHOUETTE, clusters.silhouette),
        ("Calinski-Harabasz", calinski_harabasz),
        ("Davies-Bouldin", davies_bouldin),
    ]
    values = {
        "wcss": partition.wcss,
        "calinski_harabasz": calinski_harabasz,
        "davies_bouldin": davies_bouldin,
        "components": components,
        "scan": _scan_values(scan),
        "suggested_k": suggested,
    }
    blocks: list[Block] = [
        *_scan_blocks(scan, k),
        quality_table(indices, _what_ran(settings, cloud.rows.n, options, components)),
        Formula("objective", WCSS, [_OBJECTIVE]),
        Formula("elbow", K_RULES["elbow"], [_ELBOW_RATIO]),
    ]

    def cluster_again(disturbed: np.ndarray) -> np.ndarray:
        scores = core.principal_scores(disturbed).scores[:, :components] if components else disturbed
        return core.fit_kmeans(scores, k, settings).labels

    noise = noise_test(cloud, options, partition.labels, cluster_again, progress.part(scan_share, 1))
    return row_report(clusters, _lead(clusters, options), values, blocks, noise)


def _warn(
    inputs: Inputs, options: Options, clusters: Clusters, partition: core.Partition, suggested: dict[str, int]
) -> None:
    warn_of_weak_structure(inputs, clusters.silhouette)
    clusters.warn_of_lone_rows(inputs)
    if not partition.converged:
        text = msg(
            "The clusters were still changing after {count} iterations. Allow more.", count=options.max_iterations
        )
        inputs.warn("not_converged", text)
    if options.k is None and suggested["elbow"] != suggested["silhouette"]:
        text = msg("The elbow suggests K = {elbow} and the silhouette K = {silhouette}. Look at both.", **suggested)
        other = suggested["elbow" if suggested[options.k_rule] == suggested["silhouette"] else "silhouette"]
        inputs.warn("k_uncertain", text, Remedy(msg("Try K = {k}", k=other), METHOD.id, {"k": other}))


def _lead(clusters: Clusters, options: Options) -> Message:
    rule = rule_sentence(K_RULES[options.k_rule]) if options.k is None else None
    return sentences(clusters.summary(), rule, clusters.silhouette_sentence())


def _what_ran(settings: core.KMeansSettings, n: int, options: Options, components: int | None) -> Message:
    return sentences(
        msg(
            "{algorithm}, best of {restarts} starts, seed {seed}.",
            algorithm=ALGORITHMS[options.algorithm],
            restarts=options.restarts,
            seed=options.seed,
        ),
        STANDARDIZED if options.standardize else None,
        msg("The first {count} principal components were clustered.", count=components) if components else None,
        msg("The starts were compared on a weighted sample, and the best was finished on all rows.")
        if settings.samples(n)
        else None,
    )


def _scan_values(scan: core.KScan) -> dict[int, Any]:
    values: dict[int, Any] = {k: {"wcss": partition.wcss} for k, partition in scan.partitions.items()}
    for k, silhouette in scan.silhouette.items():
        values[k] |= {
            "second_difference": scan.second_difference[k],
            "elbow_ratio": scan.elbow_ratio[k],
            "silhouette": silhouette,
        }
    return values


def _scan_blocks(scan: core.KScan, k: int) -> list[Block]:
    tried = list(scan.partitions)
    wcss = {each: partition.wcss for each, partition in scan.partitions.items()}
    panels = [against_k(WCSS, wcss, k), against_k(SILHOUETTE, scan.silhouette, k)]
    suggested = scan.suggested()
    choices = [[K_RULES[rule] for rule, choice in suggested.items() if choice == each] for each in tried]
    cells = [
        Cells("K", tried),
        Cells(msg("WCSS"), list(wcss.values())),
        Cells(K_RULES["elbow"], [scan.elbow_ratio.get(each) for each in tried]),
        Cells(SILHOUETTE, [scan.silhouette.get(each) for each in tried]),
        Cells(K_RULES["second_difference"], [scan.second_difference.get(each) for each in tried]),
        Cells(msg("Chosen by"), [Message("{rules}", {"rules": rules}) for rules in choices]),
    ]
    return [
        Chart("choice_of_k", msg("The elbow and the silhouette against K"), panels),
        TableBlock("scan", msg("The values of K compared"), cells),
    ]


METHOD = Method(
    id="kmeans",
    name=msg("K-means clustering"),
    summary=msg("Sorts rows into groups of similar ones when no groups are known, and suggests how many."),
    aliases=("K-means++", "bisecting", "elbow", "快速聚类", "二分K均值", "肘部法则", "二阶差分", "轮廓系数"),
    options=Options,
    run=run,
    examples=[
        Example({"columns": ["Age", "Income", "Visits a month", "Spend a visit"], "label": "Customer"}, CUSTOMERS)
    ],
)
