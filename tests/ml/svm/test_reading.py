"""What an SVM shows of itself, and what it refuses."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from foldwise.contract.structure.svm import SvmStructure
from foldwise.errors import InvalidInput
from foldwise.ml.learners import LEARNERS
from foldwise.ml.learners.base import Shape
from foldwise.ml.learners.svm import reading
from foldwise.ml.structure.text import as_text
from tests.ml.engine import planned, prepared, stored, trained
from tests.tables import mixed_table


def svm(**params):
    return {"name": "svm", "params": params}


def probabilities_from(structure, decisions):
    """From (rows, machines)."""
    scores = np.full((len(decisions), len(structure.classes)), np.inf)
    for machine, own in zip(structure.machines, decisions.T, strict=True):
        for label, sign in [(machine.label, 1), (machine.against, -1)]:
            if label is not None:
                at = structure.classes.index(label)
                scores[:, at] = np.minimum(scores[:, at], sign * (own + machine.intercept))
    return softmax(scores, axis=1)


@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
def test_the_support_vectors_shown_reproduce_the_model(multiclass):
    table = mixed_table(90, labels=("a", "b", "c")).select("size", "rooms", "y").drop_nulls()
    model = trained(table, svm(scale=False, multiclass=multiclass))
    structure = SvmStructure.model_validate_json(model.structure().model_dump_json())
    points, decisions = table.drop("y").to_numpy(), np.zeros((len(table), 3))
    for vector in structure.support_vectors:
        assert (*vector.values, vector.label) == table.row(vector.row)
        likeness = np.exp(-structure.gamma * np.square(points - vector.values).sum(axis=1))
        for machine, coefficient in vector.dual_coefficients.items():
            decisions[:, machine] += coefficient * likeness
    assert_allclose(probabilities_from(structure, decisions), model.predict_proba(table))
    assert [machine.n_support for machine in structure.machines] == [
        sum(at in vector.dual_coefficients for vector in structure.support_vectors)
        for at in range(3)
    ]


@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
def test_the_weights_shown_reproduce_a_linear_model_in_the_columns_units(multiclass):
    table = mixed_table(120, labels=("a", "b", "c"))
    model = trained(table, svm(kernel="linear", multiclass=multiclass))
    structure, decisions = model.structure(), 0
    for weight in structure.weights:
        cells = table[weight.column]
        if weight.of == "number":
            amounts = cells.cast(pl.Float64).fill_null(weight.mean)
        else:
            amounts = cells.eq_missing(weight.category)
        decisions += np.outer(amounts, weight.values)
    assert_allclose(probabilities_from(structure, decisions), model.predict_proba(table))
    assert "Weights, in the columns' units" in as_text(structure)


def test_the_margin_is_half_the_distance_between_two_points():
    table = {"x": [0.5, 4.5, -7.5], "z": [0.5, 3.5, -1.5], "y": ["no", "yes", "no"]}
    structure = trained(table, svm(kernel="linear", hard_margin=True, scale=False)).structure()
    assert structure.machines[0].margin == pytest.approx(2.5)
    assert as_text(structure).splitlines()[-2:] == [
        "row 0 (no): x = 0.5, z = 0.5 [0.08 in no against yes]",
        "row 1 (yes): x = 4.5, z = 3.5 [-0.08 in no against yes]",
    ]


def test_of_many_support_vectors_only_some_are_shown(monkeypatch):
    monkeypatch.setattr(reading, "MOST_SHOWN", 5)
    structure = trained(mixed_table(120), svm()).structure()
    assert len(structure.support_vectors) == 5 < structure.n_support


@pytest.mark.parametrize(("labels", "multiclass"), [("ab", "ovo"), ("abc", "ovo"), ("abc", "ovr")])
def test_a_linear_models_contributions_add_up_to_its_scores(labels, multiclass):
    table, learner = mixed_table(90, tuple(labels)), svm(kernel="linear", multiclass=multiclass)
    model, values = trained(table, learner), prepared(table, learner)[1].features.values
    scores = [
        np.sum([one.base, *(column.values for column in one.columns)], axis=0)
        for one in model.pipeline.explain(values, model.naming)
    ]
    assert_allclose(softmax(scores, axis=1), model.predict_proba(table))


def test_other_kernels_have_no_exact_explanation():
    model = trained(mixed_table(40), svm())
    with pytest.raises(InvalidInput, match="no exact explanation"):
        model.pipeline.explain(np.zeros((1, len(model.naming.features))), model.naming)


@pytest.mark.parametrize(
    ("params", "grid"),
    [
        ({"kernel": "linear"}, ["C"]),
        ({"sigma": 2}, ["C"]),
        ({"hard_margin": True}, ["gamma_factor"]),
    ],
    ids=str,
)
def test_the_default_grid_leaves_out_what_would_have_no_effect(params, grid):
    request, _ = prepared(mixed_table(40), svm(**params) | {"grid": "default"}, kind="sweep")
    assert list(request.learner.grid) == grid


def test_a_constant_is_refused_unless_some_kernel_of_the_grid_uses_it():
    grid = {"kernel": ["linear", "rbf"], "gamma": [0.1, 1]}
    prepared(mixed_table(40), svm() | {"grid": grid}, kind="sweep")
    with pytest.raises(InvalidInput, match="`degree` has no effect"):
        prepared(mixed_table(40), svm(degree=2) | {"grid": grid}, kind="sweep")


@pytest.mark.parametrize(
    ("counts", "categories", "refused", "advice", "allowed"),
    [
        ([500_000] * 2, [], {}, "Set `kernel` to linear", {"kernel": "linear"}),
        ([20] * 1000, [500], {"kernel": "linear"}, "Set `multiclass` to ovr", {}),
        ([1000] * 100, [], {"multiclass": "ovr"}, "set `multiclass` to ovo", {}),
    ],
)
def test_a_table_that_is_too_large_is_refused_with_an_alternative(
    counts, categories, refused, advice, allowed
):
    learner, shape = LEARNERS["svm"], Shape(np.array(counts), 10, categories)
    learner.check(learner.params(**allowed), shape)
    with pytest.raises(InvalidInput, match=advice):
        learner.check(learner.params(**refused), shape)


def test_a_job_of_too_many_large_fits_is_refused():
    table = stored(mixed_table(50_000))
    planned(table, svm() | {"grid": "default"})
    planned(table, svm(kernel="linear"), evaluation={"method": "leave_one_out"})
    with pytest.raises(InvalidInput, match="50,001 times on up to 50,000 rows"):
        planned(table, svm(), evaluation={"method": "leave_one_out"})
