from __future__ import annotations

from typing import Annotated, Any

import numpy as np

from mmdesk.core import clustering as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Text, msg, sentences
from mmdesk.methods import Example, Inputs, Method, fields
from mmdesk.methods.clustering.cloud import Cloud, ClusterOptions, noise_test, read_cloud
from mmdesk.methods.clustering.cluster_report import quality_table, row_report
from mmdesk.methods.clustering.clusters import NOISE, SILHOUETTE, STANDARDIZED, Clusters
from mmdesk.methods.clustering.samples import PICKUPS
from mmdesk.report import Axis, Block, Cells, Chart, Panel, Report, TableBlock
from mmdesk.report.marks import Line, Rule

MOST_ROWS = 200_000
RADIUS = msg("Radius ε")
MIN_POINTS = msg("Fewest points MinPts")


class Options(ClusterOptions):
    eps: Annotated[
        float | None,
        fields.Number(
            RADIUS,
            msg("How far a neighborhood reaches, in z-scores when standardizing. Automatic reads it off the data."),
            at_least=1e-100,
            at_most=1e100,
        ),
    ] = None
    min_points: Annotated[
        int | None,
        fields.Integer(
            MIN_POINTS,
            msg("The rows within the radius that make a core row. Automatic is twice the columns, at least 6."),
            at_least=1,
        ),
    ] = None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    cloud = read_cloud(inputs, options)
    n, min_points = cloud.rows.n, options.min_points or max(6, 2 * len(cloud.varying_columns))
    _refuse_unfit(n, min_points)
    search_share = 0.05 if options.noise_levels else 0.7
    around = core.neighborhoods(cloud.space, min_points, progress.part(0, search_share))
    eps = options.eps or around.automatic_eps()
    if eps == 0:
        raise InputError(
            msg("Most rows are duplicates, so no radius can be read off the data. Type a radius (eps)."), "eps"
        )
    found = core.dbscan(cloud.space, around, eps)
    clusters = Clusters.of(cloud, cloud.space, found.labels, options.seed)
    strays = np.flatnonzero(found.labels < 0)
    _warn(inputs, clusters, len(strays) / n)

    def cluster_again(space: np.ndarray) -> np.ndarray:
        return core.dbscan(space, core.neighborhoods(space, min_points), eps).labels

    noise = noise_test(cloud, options, found.labels, cluster_again, progress.part(search_share, 1))
    values = {"eps": eps, "min_points": min_points, "noise": len(strays), "core_points": found.is_core.sum()}
    lead = msg(
        "With ε = {eps} and MinPts = {min_points}, the {n} rows form {k} dense {k:cluster|clusters}, and {noise} "
        "{noise:is|are} noise.",
        eps=eps,
        min_points=min_points,
        n=n,
        k=len(clusters.sizes),
        noise=len(strays),
    )
    facts: list[tuple[Text, Any]] = [
        (RADIUS, eps),
        (MIN_POINTS, min_points),
        (msg("Core points"), values["core_points"]),
        (NOISE, len(strays)),
        (SILHOUETTE, clusters.silhouette),
    ]
    note = sentences(
        STANDARDIZED if options.standardize else None,
        msg("The silhouette leaves out the noise, and undervalues curved clusters."),
    )
    blocks: list[Block] = [
        _distance_chart(around, min_points, eps, is_automatic=options.eps is None),
        quality_table(facts, note),
        *([_noise_table(cloud, strays)] if len(strays) else []),
    ]
    return row_report(clusters, lead, values, blocks, noise)


def _refuse_unfit(n: int, min_points: int) -> None:
    if n > MOST_ROWS:
        message = msg(
            "DBSCAN takes at most {limit} rows, and there are {count}. Use K-means (kmeans).", limit=MOST_ROWS, count=n
        )
        raise InputError(message)
    if min_points > n:
        message = msg(
            "A core row needs {count} points (min_points), and there are only {n} rows. Lower it.",
            count=min_points,
            n=n,
        )
        raise InputError(message, "min_points")


def _warn(inputs: Inputs, clusters: Clusters, noise_share: float) -> None:
    clusters.warn_of_lone_rows(inputs)
    if len(clusters.sizes) == 0:
        inputs.warn("no_clusters", msg("No region is dense enough for a cluster. Raise the radius, or lower MinPts."))
    if len(clusters.sizes) == 1:
        inputs.warn("one_cluster", msg("There is only one cluster. If you expect several, lower the radius."))
    if noise_share > 0.3:
        inputs.warn(
            "much_noise",
            msg("{share:percent} of the rows are noise. A larger radius takes in more.", share=noise_share),
        )


def _distance_chart(around: core.Neighborhoods, min_points: int, eps: float, *, is_automatic: bool) -> Chart:
    curve = np.sort(around.k_distances)
    marks = [
        Line("distances", np.arange(1, len(curve) + 1), curve),
        Rule("eps", "y", eps, tone="strong", label=RADIUS),
    ]
    panel = Panel(
        marks,
        Axis(msg("Rows, from the densest"), whole=True),
        Axis(msg("Radius that holds {count} points", count=min_points)),
    )
    note = msg("The radius was set at 1.25 times the knee of this curve.") if is_automatic else None
    return Chart.of("k_distances", msg("The k-distance curve"), panel, note)


def _noise_table(cloud: Cloud, strays: np.ndarray) -> TableBlock:
    cells = [Cells(name, column, "full") for name, column in zip(cloud.columns, cloud.raw[strays].T, strict=True)]
    return TableBlock("noise", NOISE, [cloud.names.cells(strays), *cells])


METHOD = Method(
    id="dbscan",
    name=msg("DBSCAN density clustering"),
    summary=msg("Finds dense groups of any shape without being told how many, and sets stray rows aside as noise."),
    aliases=("density", "noise", "密度聚类", "基于密度的聚类", "噪声点"),
    options=Options,
    run=run,
    examples=[Example({"columns": ["East (km)", "North (km)"], "standardize": False}, PICKUPS)],
)
