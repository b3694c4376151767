"""Columns' scores on their own, against published values and naive versions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import entropy

from foldwise.ml.procedure.feature_scores import rank_columns
from tests.ml.engine import sample


def scores(train, criterion, **options):
    order, found = rank_columns(
        train, np.arange(train.features.values.shape[1]), criterion, **options
    )
    return found[np.argsort(order)]


def impurity(branches, labels, criterion):
    total = 0
    for branch in np.unique(branches):
        shares = np.bincount(labels[branches == branch]) / (branches == branch).sum()
        own = 1 - shares @ shares if criterion == "gini" else entropy(shares, base=2)
        total += (branches == branch).mean() * own
    return total


def fisher(column, labels):
    parts = [column[labels == label] for label in np.unique(labels)]
    between = sum(len(part) * (part.mean() - column.mean()) ** 2 for part in parts)
    return between / sum(len(part) * part.var() for part in parts)


@pytest.fixture(scope="module")
def train():
    """A measurement, a count with gaps, a rare flag and a category; 100 of 130 rows train."""
    random = np.random.default_rng(0)
    labels = random.integers(3, size=130) * 2  # Classes 1 and 3 are absent.
    count, kind = (labels // 2 + random.integers(3, size=130) for _ in range(2))
    values = np.c_[random.normal(labels), count, np.arange(130) % 40 > 0, kind]
    values[::9, 1] = values[::11, 3] = np.nan
    return sample(values, labels, categorical=[3], rows=np.arange(100))


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_impurities_are_the_means_over_bins_or_the_best_two_sides(train, criterion):
    columns, labels = np.nan_to_num(train.features.values[:100], nan=-9).T, train.labels
    deciles = np.searchsorted(np.quantile(columns[0], np.arange(1, 10) / 10), columns[0])
    binned = [impurity(column, labels, criterion) for column in (deciles, *columns[1:])]
    assert_allclose(scores(train, criterion), binned)
    cut = [
        min(impurity(np.where(column == -9, 2, column > at), labels, criterion) for at in column)
        for column in columns[:3]
    ]
    assert_allclose(scores(train, criterion, best_cut=True), [*cut, binned[3]])


def test_fisher_scores_take_gaps_at_the_mean_and_a_categorys_best_indicator(train):
    *numeric, kind = train.features.values[:100].T
    expected = [fisher(np.nan_to_num(one, nan=np.nanmean(one)), train.labels) for one in numeric]
    kind = np.nan_to_num(kind, nan=-1)
    best = max(fisher((kind == code) * 1.0, train.labels) for code in np.unique(kind))
    assert_allclose(scores(train, "fisher"), [*expected, best])


def test_fisher_scores_of_perfect_constant_empty_and_huge_columns():
    labels, spread = np.array([0, 0, 0, 1, 1, 1]), np.array([-1, 0, -0.5, 1, 0.2, 0.4])
    values = np.c_[labels * 0.1 + 0.3, np.ones(6), np.full(6, np.nan), spread * 1.7e308]
    assert_allclose(
        scores(sample(values, labels), "fisher"), [np.inf, 0, 0, fisher(spread, labels)]
    )
