"""Folds that lack a class must not flatter a model, or slander it."""

import numpy as np
import pytest

from tests.ml.engine import found, metrics, run


def noise(n_positive, n_rows=200):
    values = np.random.default_rng(0).normal(size=n_rows)
    return {
        "x": values,
        "patient": np.arange(n_rows) // 10 % 20,
        "y": np.arange(n_rows) < n_positive,
    }


@pytest.mark.parametrize(
    ("n_positive", "evaluation"),
    [
        (30, {"method": "column", "fold_by": "patient"}),
        (12, {"stratify": False}),
        (5, {}),
        (1, {}),
        (3, {"method": "holdout", "repeats": 20}),
    ],
)
def test_a_constant_answer_scores_as_chance(n_positive, evaluation):
    scores = metrics(run(noise(n_positive), "majority", evaluation=evaluation))
    assert scores.test["balanced_accuracy"].value == 0.5
    assert scores.test["roc_auc"].value in (0.5, None)
    assert (scores.test["average_precision"].value or 0) < 0.15
    assert scores.baseline.pop("roc_auc").value == 0.5
    for name, score in scores.baseline.items():
        tested = scores.test[name].model_dump(exclude={"ci", "ci_method"})
        assert tested == pytest.approx(score.model_dump(include=set(tested))), name


def test_false_alarms_in_folds_without_positives_count_against_precision():
    outcome = run(noise(30), "random_forest", evaluation={"method": "column", "fold_by": "patient"})
    scores = metrics(outcome)
    assert scores.test["precision"].basis == "pooled"
    assert scores.test["precision"].value == scores.per_class[1].precision < 0.4
    assert "rare_class" in found(outcome)


def test_an_area_counts_the_folds_that_define_it():
    auc = metrics(run(noise(5), "decision_tree", features=["x"])).test["roc_auc"]
    assert (auc.basis, auc.n_folds) == ("folds", 5)
    assert auc.value == pytest.approx(0.5, abs=0.1)
    one_by_one = metrics(run(noise(9, 14), "majority", evaluation={"folds": 14})).test["roc_auc"]
    assert (one_by_one.value, one_by_one.n_folds) == (None, 0)
