"""Logistic regression, against scikit-learn."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from foldwise.errors import InvalidInput
from foldwise.ml.learners import LEARNERS
from foldwise.ml.learners.base import Shape
from foldwise.ml.learners.logistic import blocks, preconditioner
from foldwise.ml.learners.logistic.low_rank import LowRank
from foldwise.ml.preparation.vectors import fit_vectoriser
from foldwise.ml.structure.text import as_text
from tests.ml.engine import fit, sample, trained
from tests.tables import mixed_table

NAME = "logistic_regression"


def correlated(n_classes, n_rows=300):
    """Three numbers with gaps, a category, and two columns of noise."""
    random = np.random.default_rng(n_classes)
    labels = random.integers(n_classes, size=n_rows)
    numbers = random.normal(labels[:, None] * [1, -0.5, 0], 1) @ random.normal(size=(3, 3)) * 50
    numbers[random.random(n_rows) < 0.1, 0] = np.nan
    codes = (labels + random.integers(3, size=n_rows)) % 5
    return np.column_stack([numbers, codes, random.normal(size=(n_rows, 2))]), labels


def assert_like_scikit_learn(train, strength=1.0, l1_ratio=0.0):
    fitted = fit(NAME, train, C=strength, l1_ratio=l1_ratio)
    values = train.features.values[train.rows]
    points = fitted.vectoriser.apply(values).dense()
    solver = "saga" if l1_ratio else "newton-cg"
    oracle = LogisticRegression(
        alpha=1 / strength,
        l1_ratio=l1_ratio,
        solver=solver,
        tol=1e-7,
        max_iter=10_000,
        random_state=0,
    ).fit(points, train.labels, train.row_weights)
    assert_allclose(fitted.predict(values), oracle.predict_proba(points), atol=3e-3)
    assert train.notes.findings() == []


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    ("strength", "l1_ratio"), [(1, 0), (1e-3, 0), (100, 0), (0.1, 1), (1, 0.5)]
)
def test_probabilities_are_scikit_learns(n_classes, strength, l1_ratio):
    assert_like_scikit_learn(sample(*correlated(n_classes), categorical=[3]), strength, l1_ratio)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_class_weights_and_repeated_rows_count(n_classes):
    rows = np.sort(np.random.default_rng(0).integers(300, size=300))
    train = sample(*correlated(n_classes), categorical=[3], rows=rows)
    assert_like_scikit_learn(replace(train, class_weights=np.array([0.2, 1.8, 1])[:n_classes]))


@pytest.mark.parametrize("largest", [2**22, 600, 0], ids=["whole", "by class", "diagonal"])
def test_every_estimate_of_the_hessian_leads_to_the_same_model(monkeypatch, largest):
    monkeypatch.setattr(preconditioner, "LARGEST", largest)
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 1)
    assert_like_scikit_learn(sample(*correlated(3, n_rows=1500), categorical=[3]))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_columns_that_mostly_hold_one_value_give_the_same_model(n_classes):
    values, labels = correlated(n_classes, n_rows=600)
    random = np.random.default_rng(0)
    is_rare = random.random((600, 200)) < 0.005 * (1 + labels[:, None])
    rare = np.where(is_rare, random.normal(size=is_rare.shape), random.integers(3, size=200))
    train = sample(np.column_stack([values, rare]), labels, categorical=[3])
    points = fit_vectoriser(train, scale=True)[1]
    ((_, block),) = blocks.in_blocks(points, n_classes)
    assert isinstance(block, blocks.SparseBlock)
    squares = np.column_stack([points.dense(), np.ones(600)]) ** 2
    weights = random.normal(size=(n_classes, squares.shape[1]))
    assert_allclose(block.squared().scores(weights), weights @ squares.T)
    assert_like_scikit_learn(train, strength=0.1)


@pytest.mark.parametrize(("n_classes", "l1_ratio"), [(2, 0), (3, 0), (2, 0.5)])
def test_more_columns_than_rows_give_the_same_model_by_their_leading_rows(
    monkeypatch, n_classes, l1_ratio
):
    monkeypatch.setattr(preconditioner, "PATIENCE", 2)
    random = np.random.default_rng(0)
    labels = random.integers(n_classes, size=60)
    values = random.normal(labels[:, None] * 0.5, 1, (60, 5)) @ random.normal(size=(5, 200))
    train = sample(values + random.normal(size=values.shape), labels)
    with patch.object(LowRank, "of", wraps=LowRank.of) as built:
        assert_like_scikit_learn(train, 0.1, l1_ratio)
    assert built.called


def test_lasso_drops_the_columns_of_noise():
    train = sample(*correlated(2), categorical=[3])
    used = fit(NAME, train, C=0.05, l1_ratio=1).used_features(6)
    assert used[:4].any()
    assert not used[4:].any()
    assert fit(NAME, train).used_features(6).all()


@pytest.mark.parametrize("l1_ratio", [0, 1])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_separable_classes_with_hardly_a_penalty_end_well(n_classes, l1_ratio):
    labels = np.arange(60) % n_classes
    train = sample(np.column_stack([labels, labels, labels]), labels, categorical=[2])
    probabilities = fit(NAME, train, C=1e12, l1_ratio=l1_ratio).predict(train.features.values)
    assert_allclose(probabilities, np.eye(n_classes)[labels], atol=1e-4)
    assert train.notes.findings() == []


def test_stopping_early_is_a_finding():
    train = sample(*correlated(3), categorical=[3])
    fit(NAME, train, max_iterations=1)
    assert [finding.code for finding in train.notes.findings()] == ["not_converged"]


def term(coefficient, row):
    cell = row[coefficient.column]
    if coefficient.of == "number":
        return coefficient.mean if cell is None else cell
    return cell == coefficient.category


@pytest.mark.parametrize(
    ("labels", "fields"), [("abc", {}), ("ab", {}), ("ab", {"positive_label": "a"})], ids=str
)
def test_the_coefficients_shown_give_the_probabilities(labels, fields):
    table = mixed_table(labels=labels)
    model = trained(table, NAME, **fields)
    structure = model.structure()
    terms = [[term(one, row) for one in structure.coefficients] for row in table.to_dicts()]
    weights = np.array([one.values for one in structure.coefficients])
    scores = np.array(terms) @ weights + structure.intercepts
    assert_allclose(softmax(scores, axis=1), model.predict_proba(table))
    if len(labels) == 2:
        assert weights.any(axis=0).tolist() == [one == model.positive_label for one in labels]
    size = structure.coefficients[0]
    assert_allclose(size.standardised, np.multiply(size.values, table["size"].std(ddof=0)))
    assert "colour = red" in as_text(structure)
    assert "weight IS MISSING" in as_text(structure)


def test_a_columns_unit_changes_nothing():
    table = mixed_table()
    scaled = table.with_columns(pl.col("size") * 1e300, pl.col("rooms") * 1e-9 + 1)
    expected = trained(table, NAME).predict_proba(table)
    assert_allclose(trained(scaled, NAME).predict_proba(scaled), expected, atol=1e-5)


def test_too_many_coefficients_are_refused_with_an_alternative():
    learner = LEARNERS[NAME]
    learner.check(learner.params(), Shape(np.full(10, 100), 5, [50_000]))
    with pytest.raises(InvalidInput, match="random_forest"):
        learner.check(learner.params(), Shape(np.full(1000, 100), 5, [50_000]))
