"""Nested tuning and selection."""

import io
import itertools
import pickle

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from foldwise.errors import InvalidInput
from foldwise.ml.evaluation.fold import Fold
from foldwise.ml.evaluation.resampling import inner_splits
from foldwise.ml.preparation.table import StoredTable
from foldwise.ml.seeds import INNER, derive_seed
from foldwise.ml.threads import Threads
from tests.ml.engine import fit, metrics, out_of_fold, planned, prepared, run, stored, trained
from tests.tables import mixed_table

DEPTHS = [1, 2, 4, None]
TREE = {"name": "decision_tree", "params": {"pruning": "none"}, "grid": {"max_depth": DEPTHS}}
FILTER = {"method": "filter", "k": 3}
SELECTIONS = [None, FILTER, {"method": "wrapper", "patience": 2}, {"method": "embedded"}]


def test_each_fold_fits_the_candidate_that_refitting_on_its_inner_splits_finds_best():
    table, method = mixed_table(300), {"folds": 4}
    outcome = run(table, TREE, evaluation=method)
    request, problem = prepared(table, TREE, evaluation=method)
    values, scores = problem.features.values, metrics(outcome)

    def accuracy(train, rows, depth):
        fitted = fit("decision_tree", train, pruning="none", max_depth=depth)
        return ((fitted.predict(values[rows])[:, 1] >= 0.5) == problem.labels[rows]).mean()

    for reported in scores.folds:
        fold = Fold(request, problem, reported.fold)
        splits = inner_splits(request.tuning.evaluation, fold.train, derive_seed(fold.seed, INNER))
        inner = [
            [
                accuracy(fold.train.subset(one.train), fold.train.rows[one.test], depth)
                for one in splits
            ]
            for depth in DEPTHS
        ]
        best = DEPTHS[np.mean(inner, axis=1).round(12).argmax()]
        assert (len(splits), reported.params["max_depth"]) == (3, best)
        assert reported.test["accuracy"] == accuracy(
            fold.train, problem.splits[reported.fold].test, best
        )
    chosen = [fold.params["max_depth"] for fold in scores.folds]
    assert [one.n_chosen for one in scores.tuning.candidates] == [*map(chosen.count, DEPTHS)]
    final = max(scores.tuning.candidates, key=lambda one: one.score).params
    assert scores.tuning.params == outcome.description.learner.params == final


def test_a_huge_grid_is_sampled_with_the_seed_and_without_repeats():
    wide = list(range(1, 2001))
    learner = {"name": "decision_tree", "grid": {"max_depth": wide, "min_samples_leaf": wide}}

    def tried(seed):
        fields = {"tuning": {"max_candidates": 6}, "evaluation": {"folds": 2}, "seed": seed}
        candidates = metrics(run(mixed_table(), learner, **fields)).tuning.candidates
        return {(one.params["max_depth"], one.params["min_samples_leaf"]) for one in candidates}

    assert len(tried(0)) == 6
    assert tried(0) == tried(0) != tried(1)


def test_inner_fits_count_towards_the_limit():
    learner = {"name": "decision_tree", "grid": {"max_depth": list(range(1, 1001))}}
    with pytest.raises(InvalidInput, match="1,203,401 models"):
        planned(mixed_table(), learner, evaluation={"repeats": 40})


def test_a_learner_is_checked_against_the_columns_that_a_filter_leaves(monkeypatch):
    monkeypatch.setattr("foldwise.ml.learners.mixture.gmm.MOST_PARAMETERS", 500)
    table = noise(60, 40, 0)
    learner = {"name": "gmm", "params": {"covariance": "full", "components": 1}}
    planned(table, learner, selection=FILTER)
    with pytest.raises(InvalidInput, match="3,200 parameters"):
        planned(table, learner)


def noise_cells(n_rows, n_columns, seed):
    random = np.random.default_rng(seed)
    columns = {f"x{at}": random.normal(size=n_rows).round(3) for at in range(n_columns)}
    return columns | {"y": random.permutation(n_rows) % 2}


def noise(n_rows, n_columns, seed):
    """As stored. Typing is slow on a wide table, so the first column's type serves for all."""
    cells = noise_cells(n_rows, n_columns, seed)
    narrow, file = stored({name: cells[name] for name in ("x0", "y")}), io.BytesIO()
    pl.DataFrame({str(at): one for at, one in enumerate(cells.values())}).write_parquet(file)
    like = {name: "y" if name == "y" else "x0" for name in cells}
    return StoredTable(
        file.getvalue(),
        n_rows,
        {name: narrow.columns[like[name]].model_copy(update={"name": name}) for name in cells},
        {name: narrow.rules[like[name]] for name in cells},
    )


@pytest.fixture(scope="module")
def noises():
    return [noise(120, 30, seed) for seed in range(4)]


@pytest.mark.parametrize(
    ("selection", "grid", "calibration", "threshold"),
    list(
        itertools.product(
            SELECTIONS, [None, {"max_depth": [1, 4]}], ["none", "isotonic"], [None, "tune"]
        )
    ),
    ids=str,
)
def test_random_labels_score_near_chance_in_every_combination(
    noises, selection, grid, calibration, threshold
):
    fields = {"selection": selection, "calibration": calibration, "threshold": threshold}
    learner, method = {"name": "decision_tree", "grid": grid}, {"folds": 2}
    scores = [metrics(run(one, learner, evaluation=method, **fields)).test for one in noises]
    # Three standard errors, for rows that predict each other.
    assert np.mean([one["accuracy"].value for one in scores]) == pytest.approx(0.5, abs=0.09)


def test_selecting_among_two_thousand_noise_columns_scores_near_chance():
    table, selection = noise(60, 2000, 0), {"method": "filter", "k": 10}
    scores = metrics(run(table, "naive_bayes", selection=selection))
    assert scores.test["accuracy"].value == pytest.approx(0.5, abs=0.25)
    # Chosen once from all rows, the same columns look excellent.
    chosen = [one.column for one in scores.selection if one.in_model]
    assert metrics(run(table, "naive_bayes", features=chosen)).test["accuracy"].value > 0.8


def test_calibration_is_not_fooled_by_the_selection_before_it():
    fields = {"selection": {"method": "filter", "k": 10}, "evaluation": {"folds": 3}}
    tables = [noise(90, 300, seed) for seed in range(3)]
    plain, calibrated = (
        np.mean(
            [
                metrics(run(one, "naive_bayes", calibration=how, **fields)).test["log_loss"].value
                for one in tables
            ]
        )
        for how in ("none", "sigmoid")
    )
    assert calibrated < np.log(2) + 0.06 < plain


@pytest.mark.parametrize(
    "selection",
    [*SELECTIONS[1:], {"method": "wrapper", "strategy": "random", "patience": 20}],
    ids=str,
)
def test_selection_finds_the_columns_that_matter_and_the_model_asks_for_those_only(selection):
    table = pl.DataFrame(noise_cells(400, 10, 0)).with_columns(
        day=pl.date(2024, 1, 1) + pl.duration(days=pl.int_range(400).shuffle(seed=0))
    )
    table = table.with_columns(y=(pl.col("x7") > 0.3) | (pl.col("day").dt.weekday() > 5))
    outcome = run(table, "decision_tree", selection=selection, evaluation={"folds": 3})
    scores, model = metrics(outcome), pickle.loads(outcome.model)
    always = {one.column for one in scores.selection if one.frequency == 1 and one.in_model}
    assert {"x7", "day"} <= always
    for one in scores.selection:
        assert one.n_chosen == sum(one.column in fold.features for fold in scores.folds)
    needed = list(model.feature_names_in_)
    assert sorted(needed) == sorted(one.column for one in scores.selection if one.in_model)
    assert len(needed) < 7
    alike = trained(table, "decision_tree", features=needed)
    assert_array_equal(model.predict_proba(table.select(needed)), alike.predict_proba(table))


def test_embedded_selection_is_refused_for_a_learner_that_drops_nothing():
    with pytest.raises(InvalidInput, match="decision_tree"):
        planned(mixed_table(), "naive_bayes", selection={"method": "embedded"})


EVERYTHING = {"calibration": "sigmoid", "threshold": "tune", "class_weight": "balanced"}


@pytest.mark.parametrize("selection", SELECTIONS, ids=str)
def test_no_step_sees_a_folds_held_out_labels_or_the_thread_count(selection):
    table = mixed_table(240).with_columns(part=np.arange(240) % 3)
    shuffled = pl.when(pl.col("part") == 0).then(pl.col("y").shuffle(seed=1)).otherwise("y")
    fields = {"evaluation": {"method": "column", "fold_by": "part"}, "selection": selection}
    before = out_of_fold(run(table, TREE, **fields, **EVERYTHING), fold=0)
    after = run(table.with_columns(shuffled), TREE, Threads(3), **fields, **EVERYTHING)
    assert_array_equal(before.probabilities, out_of_fold(after, fold=0).probabilities)
    assert_array_equal(before.label, out_of_fold(after, fold=0).label)


@pytest.mark.parametrize("selection", SELECTIONS, ids=str)
def test_a_sweeps_candidate_scores_as_its_train_job_with_every_step(selection):
    table = stored(mixed_table(150))
    fields = {"evaluation": {"folds": 2}, "selection": selection, **EVERYTHING}
    for candidate in run(table, TREE, kind="sweep", **fields).candidates:
        alone = metrics(run(table, {"name": "decision_tree", "params": candidate.params}, **fields))
        for name, score in alone.test.items():
            assert_allclose(candidate.test[name].value, score.value)
