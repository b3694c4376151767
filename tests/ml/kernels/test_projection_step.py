"""A projection before a learner is held to what holds for a learner."""

import pickle

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import KernelPCA
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from foldwise.errors import InvalidInput
from foldwise.ml.learners import LEARNERS
from foldwise.ml.structure.text import as_text
from foldwise.ml.threads import ONE_THREAD, Threads
from tests.ml.engine import found, metrics, out_of_fold, planned, run, stored, trained
from tests.ml.kernels.clouds import as_table, blobs, rings
from tests.ml.test_contract import BY_PART, varied_table

PCA, FISHER = {"method": "kernel_pca"}, {"method": "kernel_discriminant"}
TREE = "decision_tree"


@pytest.fixture(
    params=[
        PCA,
        FISHER,
        PCA | {"kernel": "linear"},
        FISHER | {"kernel": "sigmoid", "landmarks": 50},
    ],
    ids=lambda one: "-".join(map(str, one.values())),
)
def projection(request):
    return request.param


def answers(table, projection, threads=ONE_THREAD, learner=TREE):
    return run(table, learner, threads, evaluation=BY_PART, projection=projection)


def test_each_fold_is_scikit_learns_pipeline():
    values, labels = blobs(apart=0.7)
    parts = np.arange(150) % 3
    table = as_table(values, labels).with_columns(part=parts)
    learner = {"name": "naive_bayes", "params": {"numeric": "gaussian"}}
    ours = out_of_fold(answers(table, PCA | {"components": 3}, learner=learner))
    steps = make_pipeline(StandardScaler(), KernelPCA(3, kernel="rbf"), GaussianNB())
    theirs = cross_val_predict(steps, values, labels, cv=PredefinedSplit(parts))
    assert (ours.label == theirs).mean() > 0.98


def test_held_out_labels_and_rows_cannot_change_a_rows_prediction(projection):
    table, row, is_first = varied_table(), pl.int_range(pl.len()), pl.col("part") == 0
    is_other = is_first & (row >= 60)
    changed = table.with_columns(
        y=pl.when(is_first).then(pl.col("y").shuffle(seed=1)).otherwise("y"),
        size=pl.when(is_other).then(pl.col("size") * 1.37 - 0.2).otherwise("size"),
        colour=pl.when(is_other).then(pl.lit("amber")).otherwise("colour"),
    )
    before, after = (out_of_fold(answers(one, projection), fold=0) for one in (table, changed))
    assert_array_equal(before.probabilities[:20], after.probabilities[:20])


def test_a_supervised_projection_of_noise_scores_near_chance():
    values = np.random.default_rng(0).normal(size=(600, 30))
    outcome = run(
        as_table(values, np.arange(600) % 2), TREE, projection=FISHER, evaluation={"folds": 3}
    )
    assert metrics(outcome).train["accuracy"].value > 0.95
    assert metrics(outcome).test["accuracy"].value == pytest.approx(0.5, abs=0.07)


def test_threads_batches_and_storage_change_nothing(projection):
    table, rows = stored(varied_table()), varied_table(30, seed=1)
    one, many = answers(table, projection), answers(table, projection, Threads(3))
    assert_array_equal(out_of_fold(one).probabilities, out_of_fold(many).probabilities)
    assert one.model == many.model
    model = pickle.loads(one.model)
    alone = [model.predict_proba([row])[0] for row in rows.to_dicts()]
    assert_array_equal(alone, model.predict_proba(rows))
    assert model.score(varied_table(), varied_table()["y"]) > 0.5


def test_awkward_columns_and_an_absent_class_work(projection):
    row = pl.int_range(pl.len())
    table = varied_table().with_columns(
        y=pl.when(row == 0).then(pl.lit("alone")).otherwise("y"),
        constant=pl.lit(7),
        only_held_out=pl.when(pl.col("part") == 0).then(row / 7),
        huge=pl.col("size") * 1e300,
    )
    outcome = answers(table, projection)
    assert ("components_capped" in found(outcome)) == (projection["method"] == FISHER["method"])
    model = pickle.loads(outcome.model)
    blank = dict.fromkeys(model.feature_names_in_)
    strange = blank | {"colour": "mauve", "size": -1e308, "huge": 1e308}
    assert_allclose(model.predict_proba([blank, strange]).sum(axis=1), 1)


@pytest.mark.parametrize("name", sorted(LEARNERS.keys() - {"majority"}))
def test_any_learner_parts_rings_after_a_projection(name):
    values, labels = rings(120)
    model, table = (
        trained(as_table(values, labels), name, projection=FISHER),
        as_table(*rings(60, 1)),
    )
    assert model.score(table, table["y"]) == 1
    assert "x0" not in model.structure().model_dump_json()


def test_the_model_takes_the_selected_columns_and_speaks_of_components():
    values, labels = rings()
    table = as_table(np.c_[values, np.arange(300) % 7 // 6], labels)
    selection = {"method": "filter", "criterion": "gini", "k": 2}
    model = trained(table, TREE, projection=FISHER, selection=selection)
    assert list(model.feature_names_in_) == ["x0", "x1"]
    assert "IF component_1" in as_text(model.structure())
    (path,) = model.pipeline.explain(values[:1], model.naming)
    assert [one.column for one in path.conditions] == ["component_1"]


def test_a_wrapper_scores_its_columns_through_the_projection():
    values = np.random.default_rng(0).uniform(-1, 1, size=(300, 2))
    table = as_table(values, (np.square(values).sum(axis=1) < 0.6).astype(int))
    fields = {"selection": {"method": "wrapper"}, "projection": FISHER}
    model = trained(table, "logistic_regression", **fields)
    assert list(model.feature_names_in_) == ["x0", "x1"]
    assert model.score(table, table["y"]) > 0.9


def test_a_sweep_a_comparison_and_a_train_job_agree():
    table = stored(as_table(*blobs(60, apart=0.7)))
    common = {"projection": PCA, "evaluation": {"method": "leave_one_out"}}
    bayes = {"name": "naive_bayes", "params": {"alpha": 1}}
    alone = run(table, bayes, **common)
    swept = run(table, {"name": "naive_bayes", "grid": {"alpha": [1]}}, kind="sweep", **common)
    compared = run(table, kind="compare", learners=[bayes, {"name": "majority"}], **common)
    plain = run(table, bayes, evaluation=common["evaluation"])
    scores = [one.candidates[0].test["log_loss"].value for one in (swept, compared)]
    assert_allclose(scores, metrics(alone).test["log_loss"].value)
    assert scores[0] != pytest.approx(metrics(plain).test["log_loss"].value)


def test_a_learner_is_checked_against_the_projected_shape(monkeypatch):
    shapes = []
    monkeypatch.setattr(LEARNERS[TREE], "check", lambda _params, shape: shapes.append(shape))
    request, _ = planned(varied_table(), TREE, projection=FISHER)
    assert request.projection.components == 2
    assert [(shape.n_numeric, shape.n_categories) for shape in shapes] == [(2, [])]


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        (FISHER | {"components": 3}, "3 classes can give at most 2"),
        (PCA | {"components": 40}, "40 rows can give at most 39"),
        (PCA | {"components": 5, "kernel": "linear"}, "features can give at most 4"),
        (PCA | {"components": 9, "landmarks": 8}, "`landmarks` can give at most 8"),
        (PCA | {"degree": 2}, "`degree` has no effect"),
        (PCA | {"regularization": 1}, "no field"),
    ],
)
def test_what_cannot_be_projected_is_refused_at_submission(asked, reason):
    with pytest.raises(InvalidInput, match=reason):
        planned(as_table(*blobs(40)), TREE, projection=asked)
