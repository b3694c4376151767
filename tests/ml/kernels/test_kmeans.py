import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel
from threadpoolctl import threadpool_limits

from foldwise.ml.preparation.vectors import fit_vectoriser
from foldwise.ml.threads import Threads
from tests.ml.engine import sample
from tests.ml.kernels.clouds import KERNELS, blobs, cluster, noted, rings


@pytest.mark.parametrize("scale", [True, False])
def test_the_linear_kernel_is_k_means_over_numbers_and_indicators(scale):
    values, labels = blobs(2500, n_classes=4, apart=3)
    train = sample(np.c_[values + 1e6, labels % 2], labels, categorical=[4])
    ours = cluster(train, kernel="linear", clusters=4, scale=scale)
    dense = fit_vectoriser(train, scale)[1].dense()
    with threadpool_limits(1):
        theirs = KMeans(4, n_init=10, tol=0, random_state=0).fit(dense)
    assert adjusted_rand_score(ours.labels, theirs.labels_) > 0.995
    assert ours.inertia == pytest.approx(theirs.inertia_, rel=1e-5)
    assert ours.total_inertia == pytest.approx(dense.var(axis=0).sum() * 2500)


def test_each_row_is_nearest_to_its_own_clusters_mean_in_feature_space():
    values, labels = blobs(200, apart=0.5)
    found = cluster(sample(values, labels), clusters=6, gamma=0.05, scale=False)
    gram = rbf_kernel(values, gamma=0.05)
    means = np.eye(6)[found.labels] / np.bincount(found.labels)
    distances = 1 - 2 * gram @ means + np.diag(means.T @ gram @ means)
    assert_array_equal(distances.argmin(axis=1), found.labels)
    assert_allclose(found.distances, distances.min(axis=1))
    assert found.inertia == pytest.approx(distances.min(axis=1).sum())


def test_a_kernel_finds_rings_with_or_without_landmarks():
    values, labels = rings(400)
    whole, drawn = sample(values, labels), sample(values, labels)
    exact, near = (
        cluster(whole, clusters=2, gamma=1),
        cluster(drawn, clusters=2, gamma=1, landmarks=90),
    )
    assert_array_equal(exact.labels, labels)
    assert_array_equal(near.labels, labels)
    assert near.inertia == pytest.approx(exact.inertia, rel=1e-3)
    assert (noted(whole), noted(drawn)) == ([], ["kernel_approximated"])


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("count", [1, 7, 30])
def test_clusters_are_never_empty_and_are_numbered_alike_on_any_threads(kernel, count):
    train = sample(*blobs(30))
    labels = cluster(train, kernel=kernel, clusters=count).labels
    assert list(dict.fromkeys(labels)) == list(range(count))
    assert_array_equal(cluster(train, Threads(3), kernel=kernel, clusters=count).labels, labels)
    assert noted(train) == []


@pytest.mark.parametrize("fields", [{"kernel": "linear"}, {}, {"landmarks": 20}], ids=str)
def test_equal_rows_are_never_parted_to_make_up_the_number(fields):
    values, labels = blobs(3)
    copies = np.arange(45) % 3
    train = sample(values[copies], labels[copies])
    assert_array_equal(cluster(train, clusters=5, **fields).labels, copies)
    assert "clusters_capped" in noted(train)
