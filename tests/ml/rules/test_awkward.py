"""Both rule learners, in every ordering, on tables that break learners."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.ml.rules.samples import ORDERINGS, RULE_LEARNERS, fit, mixed_sample, sample_of


@pytest.fixture(params=list(product(RULE_LEARNERS, ORDERINGS)), ids="-".join)
def learn(request):
    name, ordering = request.param
    return partial(fit, name, ordering=ordering)


def predicted_labels(model, train):
    return model.predict(train.features.values).argmax(axis=1)


def test_rows_outside_the_sample_change_nothing(learn):
    train = mixed_sample(0)
    values = train.features.values[train.rows]
    alone = sample_of(values.T, train.labels, categorical=(2, 3))
    among_others, by_itself = learn(train), learn(alone)
    for field, array in vars(among_others).items():
        assert_array_equal(array, getattr(by_itself, field))


def test_a_row_is_predicted_alike_alone_and_in_a_batch(learn):
    train = mixed_sample(1)
    model, values = learn(train), train.features.values[:40]
    assert_array_equal([model.predict(row[None])[0] for row in values], model.predict(values))


def test_a_category_that_the_training_rows_lack_is_unseen(learn):
    codes = np.arange(200) % 5
    model = learn(sample_of([codes], codes % 2, (0,), rows=np.flatnonzero(codes != 3)))
    lacking, unknown = model.predict(np.array([[3.0], [-1.0]]))
    assert_array_equal(lacking, unknown)


def test_only_an_absent_class_has_no_probability(learn):
    x = np.arange(61)
    train = sample_of([x], [0] * 30 + [3] * 30 + [2], n_classes=5)
    probabilities = learn(train).predict(train.features.values)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(probabilities > 0, [[True, False, True, True, False]] * 61)


@pytest.mark.parametrize("labels", [[0], [1, 1], [0, 1], [0, 1, 1] * 20])
@pytest.mark.parametrize("cell", [7.0, np.nan])
def test_without_a_useful_column_the_catch_all_gives_the_class_shares(learn, labels, cell):
    train = sample_of([[cell] * len(labels)] * 2, labels, categorical=(1,), n_classes=2)
    model = learn(train)
    assert len(model.counts) == 1
    assert_allclose(model.predict(np.zeros((1, 2)))[0], train.class_counts / len(labels))


def test_two_rows_are_enough(learn):
    probabilities = learn(sample_of([[1, 2]], [0, 1])).predict(np.array([[1.0], [np.nan]]))
    assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize(
    "pair", [(1, 1 + 1e-9), (1, np.nextafter(1, 2)), (1e300, 1.7e308), (-1e308, 1e308)]
)
def test_close_and_huge_values_are_told_apart(learn, pair):
    labels = np.arange(60) % 2
    train = sample_of([np.take(pair, labels)], labels)
    assert_array_equal(predicted_labels(learn(train), train), labels)


def test_many_categories_and_many_columns_do_not_hide_the_signal(learn):
    random = np.random.default_rng(0)
    columns = [random.integers(0, 150, 200), *random.integers(0, 2, (1616, 200))]
    train = sample_of(columns, columns[-1], categorical=(0,), rows=np.arange(150))
    assert_array_equal(predicted_labels(learn(train), train), columns[-1])


def test_a_category_among_hundreds_is_found(learn):
    codes = np.concatenate([np.arange(600) % 300, [299] * 40])
    train = sample_of([codes], codes == 299, categorical=(0,))
    assert_array_equal(predicted_labels(learn(train), train), codes == 299)


def test_random_labels_score_near_chance(learn):
    random = np.random.default_rng(0)
    labels = random.integers(0, 2, 1300)
    train = sample_of(random.normal(size=(8, 1300)), labels, rows=np.arange(300))
    right = predicted_labels(learn(train), train) == labels
    assert right[300:].mean() == pytest.approx(0.5, abs=0.05)
