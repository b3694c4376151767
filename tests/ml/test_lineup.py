"""The learners that a comparison tries by default."""

import numpy as np
import pytest

from foldwise.ml.learners.base import Shape
from foldwise.ml.learners.lineup import line_up

QUICK = {"naive_bayes", "decision_tree", "random_forest"}
LINEAR_TIME = QUICK | {"logistic_regression", "gradient_boosting"}


@pytest.mark.parametrize(
    ("n_rows", "n_classes", "expected"),
    [(1000, 2, LINEAR_TIME | {"knn", "svm"}), (10**6, 2, LINEAR_TIME), (10**6, 1000, QUICK)],
)
def test_a_learner_that_would_take_too_long_is_left_out(n_rows, n_classes, expected):
    shape = Shape(np.full(n_classes, n_rows // n_classes), 20, [5, 12])
    assert {choice.name for choice in line_up(shape, must_select=False)} == expected
