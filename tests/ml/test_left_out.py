"""Leave-one-out from totals gives what refitting without each row gives."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from foldwise.ml.learners import LEARNERS
from foldwise.ml.learners.bayes.left_out import from_totals
from tests.ml.engine import fit, sample
from tests.ml.rules.samples import mixed_sample


def assert_equals_refitting(name, train, **params):
    places, learner = np.arange(len(train.rows)), LEARNERS[name]
    refitted = [
        fit(name, train.subset(places != at), **params).predict(train.features.values[[row]])[0]
        for at, row in enumerate(train.rows)
    ]
    shortcut = learner.predict_left_out(train, learner.params(**params))
    assert_allclose(shortcut, refitted, rtol=0, atol=1e-9)


def awkward(seed):
    """So few rows that classes, categories and values often hang on one of them."""
    random = np.random.default_rng(seed)
    n_rows = random.integers(2, 16)
    labels = random.choice(4, n_rows, p=[0.5, 0.3, 0.1, 0.1])
    columns = np.column_stack(
        [
            random.integers(2, size=n_rows),
            random.integers(8, size=n_rows),
            random.normal(size=n_rows),
            random.poisson(0.3, n_rows),
            labels * 0.1,
            np.full(n_rows, 7.0),
            1e9 + random.integers(5, size=n_rows),
        ]
    )
    columns[random.random(columns.shape) < seed % 3 * 0.3] = np.nan
    return sample(columns, labels, categorical=[0, 1], n_classes=5)


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"alpha": 0},
        {"priors": "uniform"},
        {"priors": dict(zip("abcde", range(1, 6), strict=True))},
    ],
)
def test_naive_bayes_on_tiny_awkward_tables(params):
    for seed in range(30):
        assert_equals_refitting("naive_bayes", awkward(seed), **params)


@pytest.mark.parametrize("outlier", [1e2, 1e4, 1e6, 1e12, -1e300])
def test_naive_bayes_without_a_row_that_dwarfs_the_others(outlier):
    random = np.random.default_rng(0)
    labels = np.arange(40) % 2
    values = random.normal(labels[:, None], size=(40, 2))
    values[3, 0] = values[5, 1] = values[6, 1] = outlier
    assert_equals_refitting("naive_bayes", sample(values, labels))


@pytest.mark.parametrize("name", ["naive_bayes", "majority"])
def test_part_of_a_table_with_repeated_rows_and_weights(name):
    train = mixed_sample(0).subset(np.sort(np.random.default_rng(0).integers(200, size=60)))
    assert_equals_refitting(name, train)
    assert_equals_refitting(name, replace(train, class_weights=np.array([0.5, 1, 1.5])))


def test_ordinary_rows_are_not_refitted():
    assert not from_totals(mixed_sample(0), "empirical", 1.0)[1].any()


def test_bins_have_no_shortcut():
    learner = LEARNERS["naive_bayes"]
    assert learner.predict_left_out(mixed_sample(0), learner.params(numeric="discretized")) is None
