"""The rows that trees and rules prune on, when rows come in groups, in time order or as copies."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from foldwise.ml.learners.rules.coverage import Coverage, as_rows
from foldwise.ml.learners.rules.thirds import Thirds
from foldwise.ml.preparation.features import RowLayout
from foldwise.ml.preparation.holdout import choose_aside
from tests.ml.engine import fit, sample
from tests.ml.rules.samples import mixed_sample

PRUNING = [
    ("decision_tree", {"pruning": "holdout"}),
    ("tree_rules", {"pruning": "holdout"}),
    ("covering_rules", {}),
]


def laid_out(labels, **layout):
    return replace(sample(np.arange(len(labels))[:, None], labels), layout=RowLayout(**layout))


def third(train, seed):
    coverage = Coverage(train)
    return coverage.mask(Thirds(coverage, seed).draw(coverage.everything, 0))


SPLITS = pytest.mark.parametrize(("split", "share"), [(choose_aside, 1 / 5), (third, 1 / 3)])


@SPLITS
@pytest.mark.parametrize("has_times", [False, True])
def test_a_group_stays_on_one_side(split, share, has_times):
    random = np.random.default_rng(0)
    groups = random.integers(200, size=1000)
    times = groups + 20 * random.random(1000) if has_times else None
    train = laid_out(random.integers(3, size=1000), groups=groups, times=times)
    for seed in range(3):
        is_aside = split(train, seed)
        assert not set(groups[is_aside]) & set(groups[~is_aside])
        assert is_aside.mean() == pytest.approx(share, abs=0.06)


@SPLITS
def test_pruning_rows_are_later_than_growing_rows(split, share):
    random = np.random.default_rng(0)
    times = random.integers(50, size=1000).astype(float)
    is_aside = split(laid_out(random.integers(3, size=1000), times=times), 0)
    assert times[is_aside].min() > times[~is_aside].max()
    assert is_aside.mean() == pytest.approx(share, abs=0.06)


@SPLITS
def test_a_large_last_period_is_set_aside_whole(split, share):
    times = np.repeat([1.0, 2.0], [60, 40])
    assert_array_equal(split(laid_out(np.arange(100) % 2, times=times), 0), times == 2)


@pytest.mark.parametrize("split", [choose_aside, third])
@pytest.mark.parametrize("n_rows", [1, 2, 5, 40])
def test_there_are_always_rows_to_grow_on(split, n_rows):
    labels, alike = np.arange(n_rows) % 2, np.zeros(n_rows, np.int64)
    for layout in ({"groups": alike}, {"times": alike * 1.0}, {"groups": alike, "times": labels}):
        assert not split(laid_out(labels, **layout), 0).any()


def test_a_few_groups_still_give_rows_to_prune_on():
    groups = np.arange(80) // 10
    assert choose_aside(laid_out(groups % 2, groups=groups), 0).sum() == 10


def test_a_third_is_drawn_from_the_rows_given():
    train = laid_out(np.arange(300) % 2, groups=np.arange(300) // 5)
    rows = as_rows(np.arange(300) % 3 == 1)
    drawn = Thirds(Coverage(train), 0).draw(rows, 0)
    assert 0 < drawn == drawn & rows


def test_covering_rules_learn_a_class_that_starts_late():
    times = np.arange(300.0)
    labels = np.where(times > 270, 2, times % 2).astype(int)
    values = labels[:, None] * 1.0
    model = fit("covering_rules", replace(sample(values, labels), layout=RowLayout(times=times)))
    assert_array_equal(model.predict(values).argmax(axis=1), labels)


@pytest.mark.parametrize("is_tied", [False, True])
@pytest.mark.parametrize(
    ("name", "params"),
    [
        *PRUNING,
        ("decision_tree", {"oblique": True}),
        ("random_forest", {"n_trees": 5}),
        ("naive_bayes", {}),
        ("naive_bayes", {"numeric": "discretized"}),
        ("majority", {}),
    ],
)
def test_repeated_rows_count_as_copies_would(name, params, is_tied):
    whole = mixed_sample(0)
    repeated = whole.subset(np.sort(np.random.default_rng(0).integers(200, size=450)))
    values = whole.features.values
    copied = sample(values[repeated.rows], repeated.labels, categorical=(2, 3))
    if is_tied:
        repeated = replace(repeated, layout=RowLayout(groups=np.arange(len(values))))
        copied = replace(copied, layout=RowLayout(groups=repeated.rows))
    assert_allclose(*(fit(name, one, **params).predict(values) for one in (repeated, copied)))
