"""Explanations of the learners whose scores are sums."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from tests.ml.engine import fit, prepared, trained
from tests.tables import mixed_table


@pytest.mark.parametrize("name", ["logistic_regression", "gradient_boosting"])
@pytest.mark.parametrize(
    ("labels", "present", "fields"),
    [
        ("abc", [0, 1, 2], {}),
        ("abc", [0, 2], {}),
        ("ab", [0, 1], {"positive_label": "a"}),
        ("ab", [0, 1], {"positive_label": "b"}),
        ("ab", [1], {}),
    ],
    ids=str,
)
def test_contributions_add_up_to_the_scores(name, labels, present, fields):
    table = mixed_table(labels=labels)
    naming = trained(table, "majority", **fields).naming
    _, problem = prepared(table, name)
    fitted = fit(name, problem.sample(np.flatnonzero(np.isin(problem.labels, present))))
    values = problem.features.values[:30].copy()
    values[0], values[1, 2] = np.nan, -1
    explained = fitted.explain(values, naming)
    terms = [[one.base, *(column.values for column in one.columns)] for one in explained]
    sums = np.array(terms, np.float64).sum(axis=1)
    # Null, which is NaN here, rules out the classes without training rows, and no other.
    assert (np.isnan(sums) != np.isin(range(len(labels)), present)).all()
    scores = np.nan_to_num(sums, nan=-np.inf)
    assert_allclose(softmax(scores, axis=1), fitted.predict(values), atol=1e-9)
    assert fitted.explain(values[:0], naming) == []
