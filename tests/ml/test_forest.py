"""The forest against scikit-learn's, and its randomness against what it should be."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier

from foldwise.ml.compiled.draws import draw_bootstrap
from foldwise.ml.learners.trees.measures import importances
from tests.ml.engine import fit, sample


def test_a_bootstrap_sample_holds_632_of_the_rows():
    weights = np.empty(200_000, np.uint16)
    draw_bootstrap(5, weights)
    assert weights.sum() == len(weights)
    assert (weights > 0).mean() == pytest.approx(0.632, abs=0.003)
    assert int(weights[:100_000].sum()) == pytest.approx(100_000, rel=0.01)


def test_it_is_as_accurate_as_scikit_learns_and_weighs_features_alike():
    values, labels = load_digits(return_X_y=True)
    ours = fit("random_forest", sample(values, labels, rows=range(1000)))
    theirs = RandomForestClassifier(random_state=0).fit(values[:1000], labels[:1000])
    accuracy = (ours.predict(values[1000:].copy()).argmax(axis=1) == labels[1000:]).mean()
    assert accuracy == pytest.approx(theirs.score(values[1000:], labels[1000:]), abs=0.015)
    assert len(ours.nodes) == pytest.approx(sum(t.tree_.node_count for t in theirs), rel=0.03)
    assert_allclose(
        importances(ours.trees, ours.weights, 64) / 100, theirs.feature_importances_, atol=0.01
    )


def test_each_feature_is_drawn_equally_often():
    random = np.random.default_rng(0)
    train = sample(random.normal(size=(60, 5)), random.integers(2, size=60))
    forest = fit("random_forest", train, n_trees=2000, max_features=1, max_depth=1)
    assert_allclose(np.bincount(forest.nodes["feature"][forest.roots]), 400, atol=60)


@pytest.mark.parametrize(
    ("rule", "share"), [(1, 0.1), (0.5, 0.5), ("sqrt", 0.3), (1.0, 1), (99, 1)]
)
def test_max_features_is_a_count_a_share_or_a_rule(rule, share):
    values = np.random.default_rng(1).normal(size=(80, 10))
    train = sample(values, values[:, 0] > 0)
    forest = fit("random_forest", train, n_trees=1000, max_features=rule, max_depth=1)
    assert (forest.nodes["feature"][forest.roots] == 0).mean() == pytest.approx(share, abs=0.05)


@pytest.mark.parametrize("options", [{}, {"oblique": True, "categorical_split": "multiway"}])
def test_its_answer_is_the_mean_of_its_trees_grown_alone(options):
    random = np.random.default_rng(2)
    values = np.column_stack([random.normal(size=(900, 2)), random.integers(80, size=900)])
    labels = (values[:, 0] + values[:, 1] + values[:, 2] % 2 * 2 > 1).astype(int)
    train = sample(values, labels, categorical=[2])
    forest = fit("random_forest", train, n_trees=6, **options)
    alone = [forest.member(place).predict(values) for place in range(6)]
    assert_allclose(forest.predict(values), np.mean(alone, axis=0))
    assert_array_equal(alone[0], fit("random_forest", train, n_trees=1, **options).predict(values))
    assert min((one.argmax(axis=1) == labels).mean() for one in alone) > 0.8
    assert not np.array_equal(
        forest.nodes, fit("random_forest", train, 1, n_trees=6, **options).nodes
    )
