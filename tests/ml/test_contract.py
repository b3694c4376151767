"""What holds for every learner, as soon as it is registered."""

import itertools
import pickle

import numba
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from foldwise.ml.arrays import to_arrays
from foldwise.ml.evaluation.fold import Fold
from foldwise.ml.learners import LEARNERS
from foldwise.ml.learners.grid import expand_grid, sharing_groups
from foldwise.ml.seeds import FINAL, derive_seed
from foldwise.ml.structure.text import as_text
from foldwise.ml.threads import ONE_THREAD, Threads
from tests.ml.engine import fit, metrics, out_of_fold, prepared, run, sample, stored, trained
from tests.tables import mixed_table

OPTIONS = [
    ("logistic_regression", {"l1_ratio": 0.5}),
    ("gradient_boosting", {"n_rounds": 12, "subsample": 0.7, "feature_fraction": 0.5}),
    ("decision_tree", {"categorical_split": "multiway", "criterion": "gain_ratio"}),
    ("decision_tree", {"oblique": True, "pruning": "holdout", "max_thresholds": 4}),
    ("decision_tree", {"categorical_split": "one_vs_rest", "pruning": "cost_complexity"}),
    ("random_forest", {"n_trees": 9, "oblique": True, "categorical_split": "multiway"}),
    ("naive_bayes", {"numeric": "discretized", "alpha": 0, "priors": "uniform"}),
    ("covering_rules", {"ordering": "unordered", "quality": "laplace", "beam_width": 3}),
    ("covering_rules", {"ordering": "quality", "pruning": "holdout"}),
    ("tree_rules", {"ordering": "unordered", "oblique": True}),
    ("kernel_discriminant", {"kernel": "linear", "scale": False}),
    ("kernel_discriminant", {"kernel": "sigmoid", "landmarks": 60}),
    ("knn", {"k": 8, "weights": "distance", "distance": "manhattan", "scale": False}),
    ("gmm", {"components": 3, "covariance": "diagonal", "priors": "uniform"}),
]
CHOICES = [
    {"name": name, "params": params}
    for name, params in [*((name, {}) for name in LEARNERS), *OPTIONS]
]
BY_PART = {"method": "column", "fold_by": "part"}


@pytest.fixture(
    params=CHOICES, ids=lambda one: "-".join([one["name"], *map(str, one["params"].values())])
)
def learner(request):
    return request.param


def varied_table(n_rows=240, seed=0, n_shops=90):
    """Three classes and three parts, with a column of more categories than a mask holds."""
    random = np.random.default_rng(seed)
    table = mixed_table(n_rows, labels=("a", "b", "c"), seed=seed)
    shops = table["y"].rank("dense").to_numpy() * 30 + random.integers(40, size=n_rows)
    return table.with_columns(
        shop=pl.Series([f"shop{shop % n_shops}" for shop in shops]),
        part=pl.Series(np.arange(n_rows) % 3),
    )


def first_fold(table, learner):
    types = ["shop:categorical", "size:numeric", "weight:numeric", "rooms:numeric"]
    outcome = run(stored(table, type=types), learner, evaluation=BY_PART)
    return out_of_fold(outcome, fold=0).probabilities


def test_held_out_labels_cannot_change_a_folds_predictions(learner):
    table = varied_table()
    shuffled = pl.when(pl.col("part") == 0).then(pl.col("y").shuffle(seed=1)).otherwise("y")
    assert_array_equal(
        first_fold(table, learner), first_fold(table.with_columns(shuffled), learner)
    )


@pytest.mark.parametrize("n_shops", [40, 90], ids=["a mask becomes a list", "lists"])
def test_other_held_out_rows_cannot_change_a_rows_prediction(learner, n_shops):
    table = varied_table(n_shops=n_shops)
    row = pl.int_range(pl.len())
    is_other = (pl.col("part") == 0) & (row >= 60)
    changed = table.with_columns(
        size=pl.when(is_other).then(pl.col("size") * 1.37 - 0.2).otherwise("size"),
        weight=pl.when(is_other & (row % 2 == 0)).then(None).otherwise("weight"),
        rooms=pl.when(is_other).then(row - 150).otherwise("rooms"),
        colour=pl.when(is_other).then(pl.lit("amber")).otherwise("colour"),
        shop=pl.when(is_other).then(pl.format("shop{}x", row)).otherwise("shop"),
    )
    assert_array_equal(first_fold(table, learner)[:20], first_fold(changed, learner)[:20])


def test_random_labels_score_near_chance(learner):
    table = varied_table(900).drop("part")
    shuffled = [table.with_columns(pl.col("y").shuffle(seed=seed)) for seed in range(4)]
    scores = [metrics(run(one, learner, evaluation={"folds": 3})).test for one in shuffled]
    # Three standard errors. Rows predict each other, which up to doubles the binomial variance.
    assert np.mean([one["accuracy"].value for one in scores]) == pytest.approx(1 / 3, abs=0.033)
    assert np.mean([one["roc_auc"].value for one in scores]) == pytest.approx(0.5, abs=0.033)


def test_real_labels_score_above_chance(learner):
    accuracy = metrics(run(varied_table(), learner, evaluation=BY_PART)).test["accuracy"].value
    assert (accuracy > 0.5) == (learner["name"] != "majority")


def test_the_thread_count_changes_nothing(learner):
    table = stored(varied_table())
    one, many = (
        run(table, learner, threads, evaluation=BY_PART) for threads in (ONE_THREAD, Threads(3))
    )
    assert_array_equal(out_of_fold(one).probabilities, out_of_fold(many).probabilities)
    assert one.model == many.model


def test_a_row_gets_the_same_probabilities_alone_or_in_a_batch(learner):
    model, rows = trained(varied_table(), learner), varied_table(40, seed=1)
    alone = [model.predict_proba([row])[0] for row in rows.to_dicts()]
    assert_allclose(alone, model.predict_proba(rows), rtol=0, atol=1e-9)
    assert model.predict_proba([]).shape == (0, 3)


def test_a_stored_model_predicts_the_same_as_the_one_fitted(learner):
    request, problem = prepared(varied_table(), learner, evaluation={"method": "none"})
    model = pickle.loads(pickle.dumps(trained(varied_table(), learner)))
    fitted = fit(
        learner["name"],
        problem.sample(np.arange(240)),
        derive_seed(request.seed, FINAL),
        **learner["params"],
    )
    assert_array_equal(model.predict_proba(varied_table()), fitted.predict(problem.features.values))
    # Or the process that loads it would compile its own copy of the predicting code.
    loaded = to_arrays(model.pipeline.fitted)
    for name, array in to_arrays(fitted).items():
        assert numba.typeof(loaded[name]) == numba.typeof(array), name


def test_awkward_columns_and_a_class_absent_from_a_fold_all_work(learner):
    row, is_first = pl.int_range(pl.len()), pl.col("part") == 0
    table = varied_table().with_columns(
        y=pl.when(row == 0).then(pl.lit("alone")).otherwise("y"),
        constant=pl.lit(7),
        empty=pl.lit(None, pl.Float64),
        only_held_out=pl.when(is_first).then(row / 7),
        named_held_out=pl.when(is_first).then("colour"),
        huge=pl.col("size") * 1e300,
        fine=1 + pl.col("rooms") * 1e-9,
        day=pl.date(2024, 1, 1) + pl.duration(days=row),
    )
    outcome = run(table, learner, evaluation=BY_PART)
    probabilities = out_of_fold(outcome).probabilities
    assert metrics(outcome).classes == ["a", "alone", "b", "c"]
    assert (probabilities >= 0).all()
    assert_allclose(probabilities.sum(axis=1), 1)
    assert not out_of_fold(outcome, fold=0).probabilities[:, 1].any()

    model = pickle.loads(outcome.model)
    blank = dict.fromkeys(model.feature_names_in_)
    strange = blank | {"colour": "mauve", "shop": "new", "size": -1e308, "huge": 1e308}
    assert_allclose(model.predict_proba([blank, strange]).sum(axis=1), 1)
    assert model.structure().classes == model.classes
    assert "nan" not in as_text(model.structure())


@pytest.mark.parametrize("labels", [[0, 1], [1, 1], [0]], ids=str)
def test_one_or_two_training_rows_are_enough(learner, labels):
    values = [[0.5, 0], [np.nan, 1]][: len(labels)]
    train = sample(values, labels, categorical=[1], n_classes=2)
    probabilities = fit(learner["name"], train, **learner["params"]).predict(
        np.array([[1.0, -1.0]])
    )
    assert probabilities.sum() == pytest.approx(1)
    assert probabilities[0, np.unique(labels)].sum() == pytest.approx(1)


SHARING = [
    {
        "name": "decision_tree",
        "params": {"categorical_split": split},
        "grid": {
            "max_depth": [1, 3, None],
            "pruning": ["none", "holdout", "cost_complexity", "pessimistic"],
            "penalty": [0, 0.01],
            "confidence": [0.05, 0.4],
        },
    }
    for split in ("subset", "multiway")
] + [{"name": "random_forest", "grid": {"n_trees": [7, 1, 7, 12], "max_depth": [4, 2]}}]


@pytest.mark.parametrize(
    "choice",
    [{"name": name, "grid": "default"} for name in LEARNERS] + SHARING,
    ids=lambda choice: choice["name"],
)
def test_shared_work_equals_refitting(choice):
    request, problem = prepared(varied_table(), choice, kind="sweep", evaluation=BY_PART)
    learner, fold = LEARNERS[choice["name"]], Fold(request, problem, 0)
    grid = expand_grid(learner, request.learner, problem.target)
    groups = sharing_groups(learner, grid)
    assert sorted(itertools.chain(*groups)) == list(range(len(grid)))
    for group in groups:
        alike = [grid[place] for place in group]
        shared = dict(learner.predict_grid(fold.train, fold.values, alike, fold.seed, ONE_THREAD))
        assert len(shared) == len(alike)
        for place, params in enumerate(alike):
            refitted = learner.fit(fold.train, params, fold.seed, ONE_THREAD)
            assert_allclose(shared[place], refitted.predict(fold.values), 0, learner.tolerance)


@pytest.mark.parametrize("name", LEARNERS)
def test_every_param_has_a_default_and_a_description(name):
    fields = LEARNERS[name].params.model_fields
    assert [
        key for key, field in fields.items() if field.is_required() or not field.description
    ] == []
    assert LEARNERS[name].shared_params <= fields.keys()
