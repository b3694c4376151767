"""Predict jobs."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from foldwise.contract.limits import Limits
from foldwise.errors import InvalidInput
from foldwise.ml.jobs import applying
from foldwise.ml.learners import LEARNERS
from foldwise.ml.threads import Threads
from tests.api import oracle
from tests.ml.applying import apply, batch, model_of, scored_rows
from tests.ml.engine import found, metrics, out_of_fold, stored
from tests.tables import mixed_table

TRAINING = mixed_table(120, ("a", "b", "c"))
LATER = mixed_table(300, ("a", "b", "c"), seed=1).with_columns(
    pl.col("colour").replace("blue", "amber")
)


@pytest.fixture(scope="module")
def model():
    return model_of(TRAINING)


@pytest.fixture
def in_small_parts(monkeypatch):
    monkeypatch.setattr(applying, "CELLS_AT_ONCE", 280)


@pytest.mark.usefixtures("in_small_parts")
@pytest.mark.parametrize("learner", LEARNERS)
def test_a_batch_job_gives_the_pickles_probabilities(learner):
    model = model_of(TRAINING, learner)
    answers = out_of_fold(batch(model, LATER, threads=Threads(2)))
    assert_array_equal(answers.row, np.arange(300))
    assert_allclose(answers.probabilities, model.model.predict_proba(LATER), rtol=0, atol=1e-9)
    assert_array_equal(model.model.classes_[answers.label], model.model.predict(LATER))


def test_scores_are_scikit_learns_on_the_unseen_rows_at_the_threshold_given():
    table = mixed_table(300)
    outcome = batch(model_of(table[:100]), table, threshold=0.3)
    answers, scores = out_of_fold(outcome), metrics(outcome)
    assert_array_equal(answers.label, answers.probabilities[:, 1] >= 0.3)
    new = [array[100:] for array in (answers.actual, answers.label, answers.probabilities)]
    assert {name: one.value for name, one in scores.test.items()} == pytest.approx(
        oracle.scores(*new, positive=1)
    )
    assert scores.threshold == 0.3
    assert outcome.summary.ci[0] < outcome.summary.value < outcome.summary.ci[1]


def test_gaps_and_classes_that_the_model_lacks_are_left_out_and_counted(model):
    table = LATER[:6].with_columns(y=pl.Series(["a", None, "d", "B", "c", "d"]))
    outcome = batch(model, table)
    assert scored_rows(outcome) == [0, 4]
    assert metrics(outcome).rows.model_dump() == {
        "total": 6,
        "scored": 2,
        "seen_in_training": 0,
        "missing_target": 1,
        "unknown_label": 3,
    }
    assert "'d', 'B'" in found(outcome)["unknown_label"].detail
    assert {"missing_target", "rare_class"} <= found(outcome).keys()


@pytest.mark.usefixtures("in_small_parts")
def test_unusual_cells_are_findings_that_count_the_whole_dataset(model):
    table = LATER.with_columns(size=pl.when(pl.int_range(300) >= 250).then(1e6).otherwise("size"))
    about = found(batch(model, table))
    assert "in row 250; rows affected: 50" in about["out_of_range"].detail
    assert f"affected: {(LATER['colour'] == 'amber').sum()}" in about["unseen_category"].detail


@pytest.mark.parametrize(
    ("table", "fields", "code"),
    [
        (LATER.rename({"size": "sizes"}), {}, "missing_feature"),
        (LATER.with_columns(rooms=pl.lit("many")), {}, "invalid_cell"),
        (LATER, {"threshold": 0.4}, "not_two_classes"),
        (LATER, {"keep_columns": ["x"]}, "unknown_column"),
        (LATER, {"target": "size"}, "reserved_column"),
        (LATER, {"metric": "expected_cost"}, "metric_needs_costs"),
        (LATER, {"limits": Limits(max_probabilities=899)}, "too_many_probabilities"),
    ],
)
def test_what_cannot_be_predicted_is_refused_before_it_runs(
    model, table, fields, code, monkeypatch
):
    monkeypatch.setattr("tests.ml.applying.run_job", None)
    with pytest.raises(InvalidInput) as refusal:
        apply(model, table, **fields)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("training", "options", "later"),
    [
        (["ab", "AB"], {"keep_case": ["x"]}, ["ab", "AB", "ab"]),
        (["5 kg", "6 kg"], {}, [f"{number} kg" for number in range(30)] * 2),
        (["01/02/2024", "never"], {}, ["01/02/2024", "13/02/2024"]),
    ],
    ids=["letter case", "a unit", "a date among words"],
)
def test_a_dataset_whose_upload_lost_what_the_model_needs_is_refused(training, options, later):
    model = model_of(stored({"x": training * 9, "y": ["a", "b"] * 9}, **options))
    with pytest.raises(InvalidInput, match="like=mod_a"):
        apply(model, {"x": later})
