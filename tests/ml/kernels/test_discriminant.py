from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics.pairwise import rbf_kernel

from foldwise.contract.projection import FisherParams
from foldwise.errors import InvalidInput
from foldwise.ml.kernels.cloud import make_cloud
from foldwise.ml.kernels.embedding import embed
from foldwise.ml.kernels.fisher import find_discriminants
from foldwise.ml.learners import LEARNERS
from foldwise.ml.learners.base import Shape
from foldwise.ml.structure.text import as_text
from foldwise.ml.threads import ONE_THREAD
from tests.ml.engine import fit, sample, trained
from tests.ml.kernels.clouds import KERNELS, as_table, blobs, noted, project, rings

NAME = "kernel_discriminant"


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_linear_kernel_is_lda(n_classes, scale):
    values, labels = blobs(n_classes=n_classes, apart=0.7)
    values[:, 0] *= 100
    train, theirs = sample(values, labels), LinearDiscriminantAnalysis(solver="eigen")
    theirs.fit(values, labels)
    ours = fit(NAME, train, kernel="linear", regularization=0, scale=scale)
    assert_allclose(ours.predict(values), theirs.predict_proba(values), atol=1e-6)
    assert_allclose(ours.ratios / ours.ratios.sum(), theirs.explained_variance_ratio_, atol=1e-6)
    by_default = fit(NAME, train, kernel="linear", scale=scale)
    assert_allclose(by_default.predict(values), theirs.predict_proba(values), atol=0.02)


def test_class_weights_are_ldas_priors():
    values, labels = blobs(apart=0.7)
    weights = len(labels) / 3 / np.bincount(labels)
    train = replace(sample(values, labels), class_weights=weights)
    ours = fit(NAME, train, kernel="linear", regularization=0)
    theirs = LinearDiscriminantAnalysis(solver="lsqr", priors=[1 / 3] * 3).fit(values, labels)
    assert_allclose(ours.predict(values), theirs.predict_proba(values), atol=1e-6)


def test_class_weights_move_a_kernels_boundary_towards_the_lighter_class():
    values, labels = blobs(400, n_classes=2, apart=0.3)
    weights = np.array([9.0, 1.0]) / np.array([9.0, 1.0])[labels].mean()
    plain = sample(values, labels)
    said = [
        fit(NAME, train).predict(values)[:, 0].mean()
        for train in (plain, replace(plain, class_weights=weights))
    ]
    assert_allclose(said, [(labels == 0).mean(), (weights[labels] * (labels == 0)).mean()], 0.15)


def test_the_projection_solves_the_generalised_eigenproblem_in_feature_space():
    values, labels = blobs(60)
    spectrum, axes = np.linalg.eigh(rbf_kernel(values, gamma=0.05))
    points = axes * np.sqrt(spectrum.clip(0))
    points -= points.mean(axis=0)
    means = np.array([points[labels == label].mean(axis=0) for label in range(3)])[labels]
    ridge = 2.0 * points.var(axis=0).sum() * np.eye(60)
    whitener = np.linalg.inv(np.linalg.cholesky((points - means).T @ (points - means) + ridge)).T
    ratios, directions = np.linalg.eigh(whitener.T @ means.T @ means @ whitener)
    expected = points @ whitener @ directions[:, :-3:-1] * np.sqrt(60)
    ours = project(sample(values, labels), NAME, gamma=0.05, scale=False, regularization=2)
    assert_allclose(ours.variances, ratios[:-3:-1])
    assert_allclose(np.abs(ours.coordinates), np.abs(expected), atol=1e-7)


@pytest.mark.parametrize("landmarks", [None, 40], ids=["exact", "approximate"])
def test_left_out_fits_are_those_of_refitting_without_the_row(landmarks):
    values, labels = blobs(41)
    values[40] = values[0]  # So that any 40 landmarks span all rows, or very nearly.
    train = sample(values, labels)
    cloud = make_cloud(train, FisherParams(gamma=0.002, scale=False), is_supervised=True)
    space = embed(cloud, landmarks, 0, ONE_THREAD, train.notes)
    (found,) = find_discriminants(space, [0.5], np.arange(41))
    gram, targets = rbf_kernel(values, gamma=0.002), cloud.indicators(slice(None))
    for row in (0, 7, 23):
        rest = np.arange(41) != row
        ridged = gram[np.ix_(rest, rest)] + 0.5 * space.variance * np.eye(40)
        system = np.block([[ridged, np.ones((40, 1))], [np.ones(40), 0]])
        solved = np.linalg.solve(system, np.vstack([targets[rest], np.zeros(3)]))
        expected = np.r_[gram[row, rest], 1] @ solved - targets[rest].mean(axis=0)
        assert_allclose(found.left_out[row], expected, atol=1e-3 if landmarks else 1e-9)


@pytest.mark.parametrize("landmarks", [None, 80], ids=["exact", "approximate"])
@pytest.mark.parametrize("kernel", KERNELS[1:])
def test_every_curved_kernel_parts_rings(kernel, landmarks):
    train, (values, labels) = sample(*rings()), rings(seed=1)
    params = {"coef0": -1} if kernel == "sigmoid" else {}
    model = fit(NAME, train, kernel=kernel, landmarks=landmarks, **params)
    assert (model.predict(values).argmax(axis=1) == labels).mean() > 0.98
    assert noted(train) == (["kernel_approximated"] if landmarks else [])


@pytest.mark.parametrize("params", [{}, {"regularization": 1e-3}, {"landmarks": 300}], ids=str)
def test_it_is_as_sure_as_it_is_right_on_new_rows(params):
    values, labels = blobs(3600, width=8, apart=0.4)
    said = fit(NAME, sample(values, labels, rows=range(600)), **params).predict(values[600:])
    is_right = said.argmax(axis=1) == labels[600:]
    assert 0.5 < is_right.mean() < 0.85
    assert said.max(axis=1).mean() == pytest.approx(is_right.mean(), abs=0.05)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_repeated_row_counts_as_its_copies_would_and_is_not_its_own_witness(kernel):
    values, labels = blobs(90)
    rows = np.sort(np.random.default_rng(0).integers(90, size=90))
    repeated = fit(NAME, sample(values, labels, rows=rows), kernel=kernel)
    copied = fit(NAME, sample(values[rows], labels[rows]), kernel=kernel)
    assert_allclose(repeated.centres**2, copied.centres**2, atol=1e-8)
    if kernel == "rbf":
        noise = sample(values, np.arange(90) % 3, rows=np.repeat(np.arange(90), 3))
        assert fit(NAME, noise, gamma=5).predict(values + 0.05).max(axis=1).mean() < 0.6


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("regularization", [0, 1e9])
def test_extreme_regularization_gives_probabilities_that_ignore_the_batch(kernel, regularization):
    values, labels = blobs(120, width=2, apart=3)
    model = fit(NAME, sample(values, labels), kernel=kernel, regularization=regularization)
    together = model.predict(values)
    assert_allclose(together.sum(axis=1), 1)
    assert_allclose([model.predict(row[None])[0] for row in values], together, rtol=0, atol=1e-9)


def test_a_linear_model_shows_its_coefficients_and_explains_exactly():
    values, labels = blobs()
    model = trained(as_table(values, labels), {"name": NAME, "params": {"kernel": "linear"}})
    structure, expected = model.structure(), model.pipeline.predict(values)
    weights = np.array([one.values for one in structure.linear.coefficients])
    assert_allclose(softmax(values @ weights + structure.linear.intercepts, axis=1), expected)
    (why,) = model.pipeline.explain(values[:1], model.naming)
    assert_allclose(
        softmax(np.sum([why.base, *(one.values for one in why.columns)], 0)), expected[0]
    )
    assert "x3" in as_text(structure)


def test_a_curved_model_shows_its_directions_and_refuses_to_explain():
    values, labels = blobs()
    model = trained(as_table(values, labels), NAME)
    structure = model.structure()
    assert (structure.gamma, structure.degree, structure.n_anchors) == (
        pytest.approx(0.25),
        None,
        150,
    )
    assert_allclose(structure.priors, np.bincount(labels) / 150)
    for one in structure.directions:
        assert np.dot(structure.priors, np.square(one.centres)) == pytest.approx(one.ratio)
    with pytest.raises(InvalidInput, match="no exact explanation"):
        model.pipeline.explain(values, model.naming)


def test_a_linear_model_with_too_many_coefficients_is_refused():
    learner, shape = LEARNERS[NAME], Shape(np.full(1000, 500), 3, [60_000])
    learner.check(learner.params(), shape)
    with pytest.raises(InvalidInput, match="exclude"):
        learner.check(learner.params(kernel="linear"), shape)
