"""The SVM's solvers, against libsvm."""

import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.svm import SVC

from foldwise.errors import InvalidInput
from foldwise.ml.compiled.kernels.state import OBJECTIVE
from foldwise.ml.learners import LEARNERS
from foldwise.ml.learners.svm import dual, linear, newton, svm
from foldwise.ml.threads import ONE_THREAD, Threads
from tests.ml.engine import fit, sample
from tests.ml.svm.formulas import KERNELS, overlapping, params_of, points_of, written_matrix

DEFINITE = [name for name in KERNELS if name != "sigmoid"]


def libsvm(name, train, values, labels, members=slice(None), cost=2.0):
    """One machine's decision values, which are positive where `labels` is, and its objective."""
    points, new = points_of(train, values)
    points, weights = points.take(members), train.row_weights
    matrix = written_matrix(name, points, points)
    peer = SVC(kernel="precomputed", C=cost, tol=1e-6)
    peer.fit(matrix, labels[members], None if weights is None else weights[members])
    signed, used = peer.dual_coef_[0], peer.support_
    objective = np.abs(signed).sum() - signed @ matrix[np.ix_(used, used)] @ signed / 2
    return peer.decision_function(written_matrix(name, new, points)), objective


def assert_matches_libsvm(name, train, values, multiclass="ovo"):
    model = fit("svm", train, C=2, multiclass=multiclass, **params_of(name))
    scores = np.full((len(values), train.n_classes), np.inf)
    for (first, second), report in zip(model.machines, model.reports, strict=True):
        members = np.isin(train.labels, [first, second]) | (multiclass == "ovr")
        decisions, objective = libsvm(name, train, values, train.labels == first, members)
        assert report[OBJECTIVE] == pytest.approx(objective, rel=1e-4)
        scores[:, first] = np.minimum(scores[:, first], decisions)
        if multiclass == "ovo":
            scores[:, second] = np.minimum(scores[:, second], -decisions)
    assert_allclose(np.log(model.predict(values)), np.log(softmax(scores, axis=1)), 2e-3, 0.02)
    assert train.notes.findings() == []


@pytest.mark.parametrize("name", DEFINITE)
@pytest.mark.parametrize(("n_classes", "multiclass"), [(2, "ovo"), (4, "ovo"), (3, "ovr")])
def test_objectives_and_decision_values_are_libsvms(name, n_classes, multiclass):
    assert_matches_libsvm(name, *overlapping(300, n_classes), multiclass)


def test_the_sigmoid_kernel_ends_and_is_as_accurate_as_libsvm():
    whole, _ = overlapping(700, n_new=3)
    train, test = whole.subset(slice(300)), whole.subset(slice(300, None))
    values = whole.features.values[test.rows]
    ours = fit("svm", train, C=2, **params_of("sigmoid")).predict(values).argmax(axis=1)
    theirs = libsvm("sigmoid", train, values, train.labels)[0] > 0
    assert (ours == test.labels).mean() >= (theirs == test.labels).mean() - 0.01
    assert train.notes.findings() == []


@pytest.mark.parametrize(("name", "newton_from"), [("rbf", 0), ("linear", 0), ("linear", 10**6)])
def test_class_weights_and_repeated_rows_count_as_in_libsvm(name, newton_from, monkeypatch):
    monkeypatch.setattr(linear, "ROWS_FOR_NEWTON", newton_from)
    train, values = overlapping(200, 3)
    train = train.subset(np.sort(np.random.default_rng(0).integers(200, size=200)))
    weighted = dataclasses.replace(train, class_weights=np.array([0.3, 1.0, 1.9]))
    assert_matches_libsvm(name, weighted, values)


@pytest.mark.parametrize("widest", [600, 0], ids=["system formed", "conjugate gradients"])
@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
def test_newtons_method_finds_libsvms_answer(widest, multiclass, monkeypatch):
    monkeypatch.setattr(linear, "ROWS_FOR_NEWTON", 0)
    monkeypatch.setattr(newton, "WIDEST_SYSTEM", widest)
    assert_matches_libsvm("linear", *overlapping(400, 3), multiclass)


@pytest.mark.parametrize("cached_rows", [0, 40, 1000])
def test_a_small_cache_and_working_set_change_only_the_cost(cached_rows, monkeypatch):
    monkeypatch.setattr(dual, "COLUMNS_FOR_CACHE", 0)
    monkeypatch.setattr(dual, "CACHE_BYTES", 4 * 608 * cached_rows)
    monkeypatch.setattr(dual, "WORKING_SET", 64)
    assert_matches_libsvm("laplacian", *overlapping(600, 3), "ovr")


@pytest.mark.parametrize("name", ["rbf", "linear"])
def test_machines_spread_over_threads_give_the_same_model(name):
    train, values = overlapping(2000, 5)
    one, many = (fit("svm", train, threads=pool, kernel=name) for pool in (ONE_THREAD, Threads(3)))
    assert_array_equal(one.predict(values), many.predict(values))


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("cells", [1, 2**24], ids=["one at a time", "together"])
def test_a_shared_grid_equals_refitting(name, cells, monkeypatch):
    monkeypatch.setattr(svm, "CELLS_AT_ONCE", cells)
    train, values = overlapping(150, 3)
    learner = LEARNERS["svm"]
    grid = [
        learner.params(kernel=name, C=cost, gamma_factor=factor)
        for cost in (10, 0.1, 1)
        for factor in (2, 0.5)
    ]
    shared = dict(learner.predict_grid(train, values, grid, 0, ONE_THREAD))
    for place, params in enumerate(grid):
        refitted = learner.fit(train, params, 0, ONE_THREAD).predict(values)
        assert_allclose(shared[place], refitted, 0, learner.tolerance)


@pytest.mark.parametrize("name", DEFINITE)
def test_a_hard_margin_is_libsvms_with_an_enormous_cost(name):
    values = np.random.default_rng(0).normal(size=(150, 3))
    values = values[np.abs(values.sum(axis=1)) > 0.2]
    train = sample(values, values.sum(axis=1) > 0)
    model = fit("svm", train, hard_margin=True, **params_of(name))
    decisions, objective = libsvm(name, train, values, train.labels, cost=1e8)
    assert model.reports[0, OBJECTIVE] == pytest.approx(objective, rel=1e-3)
    assert_allclose(np.diff(np.log(model.predict(values)))[:, 0] / 2, decisions, 5e-3, 0.01)


@pytest.mark.parametrize("name", KERNELS)
def test_a_hard_margin_on_classes_that_touch_is_an_error(name):
    values = np.random.default_rng(0).normal(size=(200, 2))
    values[1] = values[0] if name not in ("linear", "polynomial") else values[1]
    with pytest.raises(InvalidInput, match="cannot separate the classes"):
        fit("svm", sample(values, np.arange(200) % 2), kernel=name, hard_margin=True)


def test_a_polynomial_on_six_unscaled_rows_ends():
    values = [[21, 37e3], [21.5, 37.1e3], [38, 55e3], [38, 55e3], [59, 25e3], [58, 25.2e3]]
    train = sample(values, [0, 1, 0, 1, 1, 0])
    model = fit("svm", train, kernel="polynomial", gamma=1, scale=False)
    assert_allclose(model.predict(train.features.values).sum(axis=1), 1)
    assert [finding.code for finding in train.notes.findings()] == ["not_converged"]


def test_a_linear_machine_converges_on_columns_of_very_different_sizes():
    random = np.random.default_rng(0)
    values = random.normal(size=(300, 3))
    labels = values.sum(axis=1) + random.normal(size=300) > 0
    plain, wild = sample(values, labels), sample(values * [1, 1e3, 1e6] + [0, 0, 1.7e9], labels)
    models = [fit("svm", one, kernel="linear", C=1e3, scale=False) for one in (plain, wild)]
    assert_allclose(models[1].predict(wild.features.values), models[0].predict(values), 0, 0.01)
    assert wild.notes.findings() == []


@pytest.mark.parametrize("name", ["rbf", "polynomial"])
def test_unscaled_numbers_beyond_the_solvers_range_are_refused(name):
    with pytest.raises(InvalidInput, match="Leave `scale` true"):
        fit("svm", sample([[1e300], [-1e300]], [0, 1]), kernel=name, scale=False)
