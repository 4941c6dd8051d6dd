import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn import metrics
from sklearn.cluster import DBSCAN, BisectingKMeans, KMeans
from sklearn.datasets import load_iris, make_blobs, make_moons
from sklearn.decomposition import PCA

import mmdesk
from mmdesk.core import clustering as core
from mmdesk.core.clustering.ward import ward_merges
from tests.support.catalog import warning_codes
from tests.support.report_tables import table_columns

IRIS = load_iris().data
BLOBS, TRUTH = make_blobs(80, centers=[[0, 0], [9, 0], [0, 9], [9, 9]], random_state=0)


def cluster(method, x, **options):
    table = {f"x{index}": column for index, column in enumerate(np.array(x, dtype=float).reshape(len(x), -1).T)}
    return mmdesk.run(method, table, columns=list(table), **options)


def z(x):
    return (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)


def are_same_groups(first, second):
    return metrics.adjusted_rand_score(first, second) == 1


@pytest.mark.parametrize(
    ("algorithm", "reference"),
    [
        ("kmeans_plus_plus", KMeans(3, n_init=20, tol=0, random_state=1)),
        ("random", KMeans(3, n_init=20, tol=0, random_state=1)),
        ("bisecting", BisectingKMeans(3, init="k-means++", n_init=20, tol=0, random_state=1)),
    ],
)
def test_kmeans_and_its_indices_agree_with_scikit_learn(algorithm, reference):
    labels = reference.fit_predict(IRIS)

    values = cluster("kmeans", IRIS, k=3, max_k=2, algorithm=algorithm, standardize=False).values

    assert are_same_groups(values["labels"], labels)
    assert list(dict.fromkeys(values["labels"])) == [1, 2, 3]
    assert values["wcss"] == pytest.approx(reference.inertia_)
    assert values["silhouette"] == pytest.approx(metrics.silhouette_score(IRIS, labels))
    assert values["calinski_harabasz"] == pytest.approx(metrics.calinski_harabasz_score(IRIS, labels))
    assert values["davies_bouldin"] == pytest.approx(metrics.davies_bouldin_score(IRIS, labels))


def test_the_scan_by_hand():
    # Three pairs: W(1) = 406, W(2) = 106, W(3) = 6, and splitting a pair saves 2.
    values = cluster("kmeans", [0, 2, 10, 12, 20, 22], standardize=False).values

    assert list(values["scan"]) == ["1", "2"]
    assert values["scan"]["1"] == {"wcss": pytest.approx(406)}
    assert (values["scan"]["2"]["second_difference"], values["scan"]["2"]["elbow_ratio"]) == pytest.approx((200, 3))


def test_the_elbow_finds_four_blobs_where_the_second_difference_does_not():
    values = cluster("kmeans", BLOBS, restarts=5).values

    assert values["suggested_k"] == {"elbow": 4, "silhouette": 4, "second_difference": 2}
    assert are_same_groups(values["labels"], TRUTH)
    assert list(values["centers"]["1"].values()) == pytest.approx(BLOBS[TRUTH[0] == TRUTH].mean(axis=0))


def test_each_cluster_is_described_by_its_highest_and_lowest_column():
    x = [[10, 9], [12, 11], [0, 4], [2, 6], [4, 0], [6, 2]]

    report = cluster("kmeans", x, k=3)

    assert "high throughout, highest in “x0” and lowest in “x1”" in str(report.blocks[0].text)
    assert "low in “x0” and about average in “x1”" in str(report.blocks[0].text)
    assert table_columns(report, "profiles")["Cluster 1"] == ["11.0000 ± 1.4142", "10.0000 ± 1.4142"]


def test_kmeans_on_principal_components():
    scores = PCA(0.9).fit_transform(z(IRIS))

    values = cluster("kmeans", IRIS, k=2, max_k=2, pca=True).values

    assert (values["components"], values["wcss"]) == (2, pytest.approx(KMeans(2, n_init=5).fit(scores).inertia_))


def test_a_large_table_ends_at_lloyds_fixed_point_and_keeps_a_small_far_cluster():
    x, truth = make_blobs([7_000, 5_000, 8], centers=[[0, 0], [4, 0], [90, 90]], random_state=0)

    values = cluster("kmeans", x, k=3, max_k=2, restarts=3, standardize=False).values

    centers = [list(center.values()) for center in values["centers"].values()]
    assert (metrics.pairwise_distances_argmin(x, centers) + 1).tolist() == values["labels"]
    assert min(values["sizes"]) == np.count_nonzero(truth == 2)


@pytest.mark.parametrize("algorithm", ["kmeans_plus_plus", "bisecting"])
def test_one_iteration_is_enough_only_for_clear_clusters(algorithm):
    options = {"k": 2, "max_k": 2, "max_iterations": 1, "restarts": 2, "algorithm": algorithm}

    assert "not_converged" in warning_codes(
        cluster("kmeans", np.random.default_rng(0).normal(size=(300, 4)), **options)
    )
    assert "not_converged" not in warning_codes(cluster("kmeans", [1, 2, 3, 101, 102, 103], **options))


def test_kmeans_warns_and_refuses():
    assert {"constant_column", "tiny_cluster"} <= warning_codes(
        cluster("kmeans", [[1, 7], [2, 7], [3, 7], [50, 7]], k=2)
    )
    noise = np.random.default_rng(0).normal(size=(200, 8))
    assert {"weak_structure", "not_converged"} <= warning_codes(
        cluster("kmeans", noise, k=3, max_k=2, max_iterations=1)
    )
    with pytest.raises(mmdesk.InputError, match="only 2 different rows"):
        cluster("kmeans", [1, 1, 2, 2], k=3)


@pytest.mark.parametrize(
    ("linkage", "distance", "metric"),
    [
        ("ward", "euclidean", "euclidean"),
        ("average", "squared_euclidean", "sqeuclidean"),
        ("complete", "manhattan", "cityblock"),
    ],
)
def test_the_hierarchy_agrees_with_scipy(linkage, distance, metric):
    distances = pdist(z(BLOBS), metric)
    merges = hierarchy.linkage(distances, linkage)

    values = cluster("hierarchical_clustering", BLOBS, linkage=linkage, distance=distance).values

    assert are_same_groups(values["labels"], hierarchy.fcluster(merges, 4, "maxclust"))
    assert values["heights"] == pytest.approx(merges[:, 2])
    assert values["cophenetic_correlation"] == pytest.approx(hierarchy.cophenet(merges, distances)[0])
    assert values["silhouette"] == pytest.approx(metrics.silhouette_score(z(BLOBS), TRUTH, metric=metric))


def test_wards_method_without_a_matrix_agrees_with_scipy():
    assert ward_merges(BLOBS) == pytest.approx(hierarchy.linkage(BLOBS, "ward"))


def test_wards_merges_among_ties_and_duplicates_add_up_to_the_total_sum_of_squares():
    x = z(np.random.default_rng(0).integers(4, size=(300, 3)))

    merges = ward_merges(x)

    assert hierarchy.is_valid_linkage(merges)
    assert np.count_nonzero(merges[:, 2]) == len(np.unique(x, axis=0)) - 1
    assert np.sum(merges[:, 2] ** 2) / 2 == pytest.approx(3 * 299)


def test_the_cophenetic_correlation_of_a_large_chain_and_of_equal_distances():
    x = np.random.default_rng(0).normal(size=(1_600, 2)) + np.repeat([0, 12], 800)[:, None]
    tree = core.agglomerate(x, "single", "euclidean")

    assert core.cophenetic_correlation(tree, x, "euclidean") == pytest.approx(
        hierarchy.cophenet(tree.merges, pdist(x))[0]
    )
    assert cluster("hierarchical_clustering", np.eye(4)).values["cophenetic_correlation"] is None


def test_a_cut_beyond_the_automatic_range_has_its_own_silhouette():
    values = cluster("hierarchical_clustering", BLOBS, k=25).values

    assert values["silhouette"] == pytest.approx(metrics.silhouette_score(z(BLOBS), values["labels"]))


def test_a_tied_cut_still_gives_k_clusters_and_is_not_chosen():
    x = [1, 2, 3, 4, 20, 21, 22]
    report = cluster("hierarchical_clustering", x, linkage="single", k=4)

    assert (len(report.values["sizes"]), "tied_cut" in warning_codes(report)) == (4, True)
    assert cluster("hierarchical_clustering", x, linkage="single").values["sizes"] == [4, 3]


def test_opposite_columns_are_alike():
    x = np.c_[IRIS[:, 0], IRIS[:, 1], -IRIS[:, 0], np.ones(150)]

    values = cluster("hierarchical_clustering", x, cluster="columns", noise_levels=[0.01], noise_runs=3).values

    assert values["labels"] == {"x0": 1, "x1": 2, "x2": 1, "x3": None}
    assert values["heights"] == pytest.approx([0, 1 - abs(np.corrcoef(IRIS[:, :2].T)[0, 1])])
    assert values["noise_test"][0]["by_row"] == [0, 0, 0]


def test_too_many_rows_for_a_hierarchy_point_to_kmeans():
    with pytest.raises(mmdesk.InputError, match="kmeans"):
        cluster("hierarchical_clustering", np.arange(10_001))


@pytest.mark.parametrize(("eps", "min_points"), [(0.12, 4), (0.6, 3), (0.5, 40)])
def test_dbscan_agrees_with_scikit_learn_on_cores_and_noise(eps, min_points):
    # Tight clumps, so that many touch only beyond their members' nearest neighbors.
    rng = np.random.default_rng(0)
    x = np.r_[rng.uniform(0, 6, (60, 2)).repeat(15, axis=0) + rng.normal(0, 0.03, (900, 2)), rng.uniform(0, 6, (40, 2))]
    reference = DBSCAN(eps, min_samples=min_points).fit(x)
    cores = reference.core_sample_indices_

    values = cluster("dbscan", x, eps=eps, min_points=min_points, standardize=False).values

    labels = np.array(values["labels"])
    assert are_same_groups(labels[cores], reference.labels_[cores])
    assert np.array_equal(labels == 0, reference.labels_ < 0)
    assert values["core_points"] == len(cores)


def test_a_border_row_joins_its_nearest_core():
    values = cluster("dbscan", [0, 1, 2, 5, 9.5, 13, 16, 17, 18], eps=4.5, min_points=4, standardize=False).values

    assert values["labels"] == [1, 1, 1, 1, 2, 2, 2, 2, 2]


def test_the_automatic_radius_finds_two_moons():
    x, truth = make_moons(300, noise=0.05, random_state=0)

    assert metrics.adjusted_rand_score(cluster("dbscan", x).values["labels"], truth) > 0.95


def test_no_clusters_is_a_result_and_no_radius_a_refusal():
    report = cluster("dbscan", BLOBS, eps=1e-6)

    assert (report.values["k"], report.values["centers"], "no_clusters" in warning_codes(report)) == (0, {}, True)
    with pytest.raises(mmdesk.InputError, match="duplicates"):
        cluster("dbscan", [1] * 10 + [2] * 10)


def test_clusters_are_paired_by_overlap_and_noise_stays_noise():
    changed = core.reassigned(np.array([0, 0, 0, 1, 1, 1, -1, -1]), np.array([1, 1, -1, 0, 0, 2, -1, 2]))

    assert np.flatnonzero(changed).tolist() == [2, 5, 7]


@pytest.mark.parametrize("method", ["kmeans", "hierarchical_clustering"])
def test_noise_moves_only_the_row_between_the_clusters(method):
    x = [99.9, 49, 50, 51, 149, 150, 151]

    values = cluster(method, x, k=2, noise_levels=[0.05], noise_runs=16).values

    wavering, *rest = values.pop("noise_test")[0]["by_row"]
    assert (0.1 < wavering < 0.9, rest) == (True, [0] * 6)
    assert values.items() <= cluster(method, x, k=2).values.items()
