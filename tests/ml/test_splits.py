"""How rows are divided, and when identical ones are kept together."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedGroupKFold

from foldwise.contract.evaluation import Holdout, KFold
from foldwise.errors import InvalidInput
from foldwise.ml.evaluation.splits import random_splits
from tests.ml.engine import found, metrics, prepared, run

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
some_labels = st.lists(st.integers(0, 4), min_size=12, max_size=150).map(np.array)


@seeded
@given(some_labels, st.integers(2, 12), st.integers(0, 99))
def test_each_repeat_tests_each_row_once_with_classes_spread_evenly(labels, folds, seed):
    splits = random_splits(KFold(folds=folds, repeats=2), labels, None, seed)
    assert len(splits) == 2 * folds
    for repeat in (splits[:folds], splits[folds:]):
        assert sorted(np.concatenate([split.test for split in repeat])) == list(range(len(labels)))
        counts = np.array([np.bincount(labels[split.test], minlength=5) for split in repeat])
        assert np.ptp(counts, axis=0).max() <= 1
        assert np.ptp(counts.sum(axis=1)) <= 1
    assert sorted([*splits[0].train, *splits[0].test]) == list(range(len(labels)))


@seeded
@given(
    st.lists(st.integers(20, 90), min_size=2, max_size=6), st.floats(0.1, 0.9), st.integers(0, 9)
)
def test_a_holdout_has_its_share_of_the_rows_and_of_each_class(sizes, fraction, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    (split,) = random_splits(Holdout(method="holdout", train_fraction=fraction), labels, None, seed)
    assert len(split.train) == round(fraction * len(labels))
    expected = np.array(sizes) * len(split.test) / len(labels)
    assert np.abs(np.bincount(labels[split.test]) - expected).max() < 1


@pytest.mark.parametrize("fraction", [0.1, 0.7, 0.95])
@pytest.mark.parametrize("sizes", [(3, 196, 1), (1, 196, 3), (2, 2, 196)], ids=str)
def test_a_holdout_trains_on_every_class_and_tests_each_that_has_two_rows(sizes, fraction):
    labels = np.repeat(np.arange(3), sizes)
    method = Holdout(method="holdout", train_fraction=fraction, repeats=10)
    for split in random_splits(method, labels, None, 0):
        assert len(split.train) == round(fraction * 200)
        assert set(labels[split.train]) == {0, 1, 2}
        assert set(labels[split.test]) == set(np.flatnonzero(np.array(sizes) > 1))


@seeded
@given(st.lists(st.integers(1, 40), min_size=5, max_size=30), st.integers(0, 99))
def test_no_group_is_on_both_sides_and_no_side_is_empty(sizes, seed):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    labels = np.random.default_rng(seed).integers(3, size=len(groups))
    for method, n_splits in (
        (KFold(folds=5), 5),
        (Holdout(method="holdout", train_fraction=0.9), 1),
    ):
        splits = random_splits(method, labels, groups, seed)
        assert len(splits) == n_splits
        for split in splits:
            assert min(len(split.train), len(split.test)) > 0
            assert not set(groups[split.train]) & set(groups[split.test])


@pytest.mark.parametrize("seed", range(3))
def test_a_large_group_with_a_few_rare_rows_does_not_keep_the_rest_from_its_side(seed):
    groups = np.r_[np.zeros(3000, np.int64), np.arange(1, 7001)]
    labels = np.r_[np.arange(3000) < 5, np.arange(7000) < 195].astype(np.int64)
    for fraction in (0.3, 0.7):
        method = Holdout(method="holdout", train_fraction=fraction)
        (split,) = random_splits(method, labels, groups, seed)
        assert len(split.train) == pytest.approx(10_000 * fraction, abs=2)
        assert labels[split.train].sum() == pytest.approx(200 * fraction, abs=1)
    folds = random_splits(KFold(), labels, groups, seed)
    assert [labels[fold.test].sum() for fold in folds] == [20] * 10


def test_groups_of_mixed_classes_are_dealt_as_evenly_as_scikit_learn_deals_them():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(200), random.integers(1, 40, 200))
    labels = (random.random(len(groups)) < random.beta(0.3, 5, 200)[groups]).astype(np.int64)
    ours = [split.test for split in random_splits(KFold(folds=5), labels, groups, 0)]
    theirs = [test for _, test in StratifiedGroupKFold(5).split(groups, labels, groups)]
    spread, their_spread = (
        np.std([np.bincount(labels[test]) / np.bincount(labels) for test in tests])
        for tests in (ours, theirs)
    )
    assert spread < their_spread + 0.005


def noise(n_rows, copies=1):
    random = np.random.default_rng(0)
    table = pl.DataFrame(random.normal(size=(n_rows, 3)), schema=["a", "b", "c"])
    return pl.concat([table.with_columns(y=random.integers(2, size=n_rows))] * copies)


def test_copies_of_rows_do_not_turn_noise_into_a_good_score():
    memoriser = {"name": "decision_tree", "params": {"pruning": "none"}}
    by_default = run(noise(400, copies=3), memoriser)
    assert metrics(by_default).test["accuracy"].value == pytest.approx(0.5, abs=0.075)
    assert "800 of 1,200 rows" in found(by_default)["duplicate_rows"].detail
    split = run(noise(400, copies=3), memoriser, evaluation={"duplicates": "split"})
    assert metrics(split).test["accuracy"].value > 0.95


@pytest.mark.parametrize(("copies", "n_groups"), [(1, None), (2, 700)])
def test_a_common_value_is_split_like_any_row_while_copies_stay_together(copies, n_groups):
    blank = pl.DataFrame({"a": 0.0, "b": 0.0, "c": 0.0, "y": np.arange(300) // 295})
    table = pl.concat([noise(400, copies), blank])
    _, problem = prepared(table, "majority")
    groups = problem.layout.groups
    assert (None if groups is None else len(set(groups))) == n_groups
    assert np.ptp([len(split.test) for split in problem.splits]) <= 2
    (finding,) = problem.findings
    assert f"300 of {len(table):,} rows have features so common" in finding.detail
    assert ("400 of 1,100 rows repeat" in finding.detail) == (copies == 2)
    _, asked = prepared(table, "majority", evaluation={"duplicates": "together"})
    assert len(set(asked.layout.groups)) == 401


def test_an_oversampled_class_is_not_taken_for_common_values():
    rows = noise(412)
    table = pl.concat([rows[:400].with_columns(y=0), *[rows[400:].with_columns(y=1)] * 60])
    _, problem = prepared(table, "majority")
    assert len(set(problem.layout.groups)) == 412


def test_rows_that_repeat_by_chance_are_split_as_usual():
    random = np.random.default_rng(1)
    table = {name: random.integers(3, size=300) for name in ("a", "b", "y")}
    _, by_default = prepared(table, "majority")
    _, split = prepared(table, "majority", evaluation={"duplicates": "split"})
    assert by_default.findings == []
    assert np.array_equal(by_default.splits[0].test, split.splits[0].test)
    with pytest.raises(InvalidInput, match="9 distinct rows"):
        prepared(table, "majority", evaluation={"duplicates": "together"})


@pytest.mark.parametrize(
    "columns",
    [
        {"city": pl.format("city {}", "a"), "code": pl.col("a") * 7, "region": pl.col("a") // 4},
        {"day": pl.date(2024, 1, 1) + pl.duration(days=pl.col("a") * 17)},
    ],
    ids=["columns that follow from one", "the parts of a date"],
)
def test_saying_one_thing_several_times_does_not_make_rows_copies(columns):
    random = np.random.default_rng(2)
    table = pl.DataFrame({"a": random.integers(20, size=1000), "b": random.integers(2, size=1000)})
    outcome = run(table.select("b", y=pl.col("a") % 2, **columns), "decision_tree")
    assert "findings" not in outcome.documents
    assert metrics(outcome).test["accuracy"].value == 1
