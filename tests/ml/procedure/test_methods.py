"""Leave-one-out, the bootstrap, groups and time order, outside and inside."""

import pickle

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import TimeSeriesSplit

from foldwise.errors import InvalidInput
from foldwise.ml.evaluation.splits import time_splits
from foldwise.ml.learners import LEARNERS
from foldwise.ml.threads import Threads
from tests.api import oracle
from tests.ml.engine import fit, found, metrics, out_of_fold, planned, prepared, run
from tests.ml.procedure.spy import numbered
from tests.tables import mixed_table

LEAVE_ONE_OUT = {"method": "leave_one_out"}
TUNED = {"name": "spy", "grid": {"level": [0, 1]}}


@pytest.mark.parametrize("learner", ["naive_bayes", "decision_tree"])
def test_leave_one_out_pools_a_refit_for_every_row(learner):
    table = mixed_table(40)
    outcome = run(table, learner, evaluation=LEAVE_ONE_OUT)
    _, problem = prepared(table, learner)
    rows, values = np.arange(40), problem.features.values
    refits = [fit(learner, problem.sample(rows[rows != at])).predict(values[[at]]) for at in rows]
    tested, scores = out_of_fold(outcome), metrics(outcome)
    assert_allclose(tested.probabilities, np.concatenate(refits), atol=1e-9)
    assert_array_equal(tested.fold, rows)
    for name, value in oracle.scores(tested.actual, tested.label, tested.probabilities, 1).items():
        assert (scores.test[name].value, scores.test[name].basis) == (
            pytest.approx(value),
            "pooled",
        )
    assert scores.folds == []
    assert scores.train["accuracy"].value == pickle.loads(outcome.model).score(table, table["y"])


def test_leave_one_out_does_not_report_the_majoritys_area_as_zero():
    scores = metrics(run(mixed_table(40), "majority", evaluation=LEAVE_ONE_OUT))
    assert scores.test["roc_auc"].value is None
    assert scores.baseline["roc_auc"].value == scores.baseline["accuracy"].value == 0.5


def test_leave_one_out_leaves_a_rows_copies_out_with_it():
    table = mixed_table(60).with_columns(pl.col("y").shuffle(seed=0))
    copied = pl.concat([table, table.head(20)])
    tested = out_of_fold(run(copied, "naive_bayes", evaluation=LEAVE_ONE_OUT))
    _, problem = prepared(copied, "naive_bayes")
    for row in (3, 40):
        others = problem.sample(np.flatnonzero(np.arange(80) % 60 != row))
        expected = fit("naive_bayes", others).predict(problem.features.values[[row]])
        assert_allclose(tested.probabilities[[row]], expected, atol=1e-9)


def test_the_bootstraps_four_estimates_follow_from_refits():
    table, method = mixed_table(200), {"method": "bootstrap", "repeats": 12}
    learner = {"name": "decision_tree", "params": {"pruning": "none", "min_samples_leaf": 1}}
    outcome = run(table, learner, evaluation=method)
    _, problem = prepared(table, learner, evaluation=method)
    totals, out_of_bag, whole = np.zeros((200, 2)), [], []
    for split in problem.splits:
        assert len(split.train) == 200
        assert_array_equal(split.test, np.setdiff1d(np.arange(200), split.train))
        fitted = fit("decision_tree", problem.sample(split.train), **learner["params"])
        answers = fitted.predict(problem.features.values)
        is_right = (answers[:, 1] >= 0.5) == problem.labels
        out_of_bag.append(is_right[split.test].mean())
        whole.append(is_right.mean())
        totals[split.test] += answers[split.test]
    # The tree fits its own rows exactly, and guessing among two equal classes gets half.
    error = 1 - np.mean(out_of_bag)
    weight = 0.632 / (1 - 0.368 * error / 0.5)
    scores = metrics(outcome)
    assert dict(scores.bootstrap) == pytest.approx(
        {
            "out_of_bag": 1 - error,
            "whole_dataset": np.mean(whole),
            "point632": 1 - 0.632 * error,
            "point632_plus": 1 - weight * error,
        }
    )
    assert scores.test["accuracy"].value == pytest.approx(1 - error)
    tested = out_of_fold(outcome)
    assert_array_equal(tested.row, np.flatnonzero(totals.any(axis=1)))
    means = totals[tested.row] / totals[tested.row].sum(axis=1, keepdims=True)
    assert_allclose(tested.probabilities, means, atol=1e-12)
    assert sum(one.support for one in scores.per_class) == len(tested.row)


def test_a_bootstrap_draws_63_percent_of_rows_alike_on_any_threads():
    table, method = mixed_table(3000), {"method": "bootstrap", "repeats": 20}
    one, many = (run(table, "naive_bayes", Threads(n), evaluation=method) for n in (1, 3))
    drawn = np.mean([1 - fold.n_test / 3000 for fold in metrics(one).folds])
    assert drawn == pytest.approx(0.632, abs=0.005)
    assert one.predictions == many.predictions


@pytest.mark.parametrize(("n_rows", "folds", "gap"), [(60, 5, 0), (47, 3, 4), (6, 5, 0)])
def test_time_folds_are_scikit_learns(n_rows, folds, gap):
    when = np.random.default_rng(0).permutation(n_rows)
    method = {"method": "time", "order_by": "when", "folds": folds, "gap": gap}
    request, problem = prepared(numbered(n_rows, when=when), "majority", evaluation=method)
    assert request.features == ["x"]
    theirs = TimeSeriesSplit(folds, gap=gap).split(when)
    for split, (train, test) in zip(problem.splits, theirs, strict=True):
        assert (sorted(when[split.train]), sorted(when[split.test])) == (list(train), list(test))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 8), min_size=1, max_size=40), st.integers(1, 6), st.integers(0, 3))
def test_no_moment_is_on_both_sides_however_lopsided(times, folds, gap):
    times = np.array(times, float)
    splits = time_splits(times, folds, len(times) // (folds + 1), gap)
    for split in splits:
        last_known, first_tested = times[split.train].max(), times[split.test].min()
        assert last_known < first_tested
        assert ((times > last_known) & (times < first_tested)).sum() >= gap
    if gap == 0:
        assert len(splits) == min(folds, len(set(times)) - 1)


GROUPED = [
    {"folds": 3},
    {"method": "holdout", "repeats": 3},
    LEAVE_ONE_OUT,
    {"method": "bootstrap", "repeats": 4},
]


@pytest.mark.parametrize(
    "inner", [{}, LEAVE_ONE_OUT, {"method": "bootstrap", "repeats": 2}], ids=str
)
@pytest.mark.parametrize("method", GROUPED, ids=str)
def test_no_lopsided_group_is_on_both_sides_of_any_split(fits, method, inner):
    site = np.repeat(np.arange(7), [40, 9, 4, 3, 2, 1, 1])
    fields = {"evaluation": method | {"group_by": "site"}, "tuning": {"evaluation": inner}}
    run(numbered(60, site=site), TUNED, train_score_rows=0, **fields)
    assert len(fits) > 12
    for train, asked in fits:
        is_outer_bootstrap = method.get("method") == "bootstrap" and len(set(asked)) == 60
        assert is_outer_bootstrap or not set(site[train.rows]) & set(site[asked])
    assert sum(not asked for _, asked in fits) <= 1  # The final model.


def test_a_bootstraps_copies_never_straddle_an_inner_split(fits):
    run(numbered(50), TUNED, evaluation={"method": "bootstrap", "repeats": 3})
    inner = [(train, asked) for train, asked in fits if len(train.rows) < 50]
    assert len(inner) == 4 * 3 * 2
    assert not any(set(train.rows) & set(asked) for train, asked in inner)


@pytest.mark.parametrize("inner", [{}, {"method": "holdout"}], ids=str)
def test_inner_splits_follow_the_outer_time_order_and_gap(fits, inner):
    when = np.random.default_rng(0).permutation(80)
    method = {"method": "time", "order_by": "when", "folds": 3, "gap": 2}
    fields = {"evaluation": method, "tuning": {"evaluation": inner}, "train_score_rows": 0}
    run(numbered(80, when=when), TUNED, **fields)
    tested = [(train, asked) for train, asked in fits if asked]
    assert len(tested) == 3 + 4 * 2 * (1 if inner else 3)
    assert all(when[train.rows].max() + 2 < when[asked].min() for train, asked in tested)


def test_copies_in_different_groups_are_kept_together_too():
    table = mixed_table(90).with_columns(site=np.arange(90) // 3)
    copied = pl.concat([table, table.head(9).with_columns(site=pl.col("site") + 100)])
    outcome = run(copied, "majority", evaluation={"folds": 5, "group_by": "site"})
    folds = out_of_fold(outcome).fold
    assert_array_equal(folds[:9], folds[90:])
    assert "duplicate_rows" in found(outcome)


def leaky_groups(seed):
    """Rows of one patient look alike and share a label, which is random."""
    random = np.random.default_rng(seed)
    patient = np.repeat(np.arange(80), 6)
    looks = random.normal(size=(80, 3))[patient] + random.normal(0, 0.01, (480, 3))
    labels = random.permutation(80)[patient] % 2
    return dict(zip("abc", looks.T, strict=True)) | {"patient": patient, "y": labels}


def test_groups_that_leak_the_label_fool_neither_the_score_nor_tuning():
    params = {"pruning": "none", "min_samples_leaf": 1}
    learner = {"name": "decision_tree", "params": params, "grid": {"max_depth": [1, None]}}
    fooled = metrics(run(leaky_groups(0), learner, evaluation={"folds": 4}, exclude=["patient"]))
    assert min(fooled.test["accuracy"].value, fooled.tuning.candidates[1].score) > 0.9
    method = {"folds": 4, "group_by": "patient"}
    grouped = [metrics(run(leaky_groups(seed), learner, evaluation=method)) for seed in range(5)]
    assert np.mean([one.test["accuracy"].value for one in grouped]) == pytest.approx(0.5, abs=0.08)
    assert np.mean([one.tuning.candidates[1].score for one in grouped]) == pytest.approx(
        0.5, abs=0.08
    )


BY_SITE = {"group_by": "site"}
IN_TIME = {"method": "time", "order_by": "site"}


@pytest.mark.parametrize(
    ("site", "fields", "code", "words"),
    [
        ([1, 2, 3], {"evaluation": BY_SITE}, "too_few_groups", "3 groups in 30"),
        ([1], {"evaluation": LEAVE_ONE_OUT | BY_SITE}, "too_few_groups", "1 group"),
        ([1, None, 3], {"evaluation": BY_SITE}, "missing_group", "10 labelled rows"),
        (
            [1, 2],
            {"evaluation": BY_SITE | {"folds": 2}, "threshold": "tune"},
            "too_few_groups",
            "15",
        ),
        ([1, 2, 3], {"evaluation": IN_TIME}, "too_few_times", "3 distinct values"),
        (["Jan", "Feb", "Mar"], {"evaluation": IN_TIME}, "unordered_column", "Feb"),
        ([1, 2, 3], {"evaluation": {"group_by": "y"}}, "reserved_column", "target"),
        ([1, 2, 3], {"evaluation": {"group_by": "sight"}}, "unknown_column", "site"),
        ([1, 2, 3], {"tuning": {"evaluation": BY_SITE}}, "inner_splits_differ", "group_by"),
        (
            range(30),
            {"evaluation": IN_TIME, "tuning": {"evaluation": LEAVE_ONE_OUT}},
            "inner_splits_differ",
            "later",
        ),
    ],
)
def test_splits_that_cannot_be_made_are_refused_at_submission(site, fields, code, words):
    with pytest.raises(InvalidInput) as refusal:
        planned(numbered(30, site=(list(site) * 30)[:30]), "majority", **fields)
    assert (refusal.value.code, words in refusal.value.detail) == (code, True), refusal.value.detail


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_takes_a_bootstrap_and_class_weights(name):
    table = mixed_table(400).filter((pl.col("y") == "no") | (pl.int_range(pl.len()) % 6 == 0))
    method = {"method": "bootstrap", "repeats": 3}
    plain, weighted = (
        metrics(run(table, name, evaluation=method, class_weight=weights)).test["recall"].value
        for weights in (None, {"yes": 20})
    )
    assert weighted > plain
