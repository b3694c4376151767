"""Points in space, against scikit-learn's imputer, scaler and encoder."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from foldwise.ml.preparation.vectors import fit_vectoriser
from tests.ml.engine import sample


@pytest.mark.parametrize("scale", [True, False])
def test_points_are_those_of_scikit_learns_steps_fitted_on_the_training_rows(scale):
    random = np.random.default_rng(0)
    values = np.c_[random.normal(5, 3, (60, 2)), random.integers(4, size=60) * 2]
    values[::7, 1] = values[::9, 2] = np.nan
    values[55:, 2] = [-1, 1, 9, 9, 3]  # Unseen.
    train = sample(values, np.arange(60) % 2, categorical=[2], rows=np.arange(40))
    vectoriser, points = fit_vectoriser(train, scale)
    numbers = make_pipeline(SimpleImputer(), StandardScaler(with_mean=scale, with_std=scale))
    codes = np.nan_to_num(values[:, 2:], nan=-2)
    expected = np.c_[
        numbers.fit(values[:40, :2]).transform(values[:, :2]),
        np.isnan(values[:, 1]),
        OneHotEncoder(handle_unknown="ignore").fit(codes[:40]).transform(codes).toarray(),
    ]
    assert_allclose(vectoriser.apply(values).dense(), expected, atol=1e-12)
    assert_allclose(points.dense(), expected[:40], atol=1e-12)
    assert vectoriser.features.tolist() == [0, 1, 1, 2, 2, 2, 2, 2]
    assert vectoriser.hot_code.tolist() == [-1, -1, 0, 2, 4, 6]


@pytest.mark.parametrize("unit", [1.7e308, 1e-300])
def test_extreme_numbers_scale_and_constant_features_have_no_dimension(unit):
    values = [[-unit, 7, np.nan, 1], [unit, 7, np.nan, 1]]
    _, points = fit_vectoriser(sample(values, [0, 1], categorical=[3]), scale=True)
    assert_array_equal(points.dense(), [[-1], [1]])
