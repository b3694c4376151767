"""Kernel functions, against their formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pydantic import ValidationError

from foldwise.contract.kernels import KernelParams, refuse_idle_constants
from foldwise.errors import InvalidInput
from foldwise.ml.arrays import from_arrays, to_arrays
from foldwise.ml.kernels.functions import Anchors, Kernel, fit_kernel
from tests.ml.engine import sample
from tests.ml.svm.formulas import KERNELS, overlapping, params_of, points_of, written_matrix


@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_is_its_formula_on_the_one_hot_points(name):
    points, new = points_of(*overlapping())
    kernel = from_arrays(Kernel, to_arrays(fit_kernel(KernelParams(**params_of(name)), points)))
    expected = written_matrix(name, new, points)
    anchors = from_arrays(Anchors, to_arrays(Anchors.of(points)))
    assert_allclose(kernel.matrix(new, points), expected, 1e-12, 1e-13)
    blocks = [block for _, block in kernel.blocks(new, anchors, budget=8 * 150 * 7)]
    assert max(map(len, blocks)) == 7
    assert_allclose(np.vstack(blocks), expected, 1e-12, 1e-13)
    assert_allclose(kernel.times(new, anchors, points.numbers), expected @ points.numbers, 1e-9)
    assert_allclose(kernel.diagonal(new), np.diag(written_matrix(name, new, new)))


@pytest.mark.parametrize("name", ["rbf", "polynomial", "sigmoid"])
def test_the_default_gamma_of_scaled_numbers_is_scikit_learns(name):
    values = np.random.default_rng(0).normal(3, 7, (50, 4))
    points, _ = points_of(sample(values, np.arange(50) % 2), values)
    gamma = fit_kernel(KernelParams(kernel=name, gamma_factor=3), points).constants[0]
    assert gamma == pytest.approx(3 / (4 * points.dense().var()))


@pytest.mark.parametrize(
    "params", [{"gamma": 1, "sigma": 1}, {"kernel": "rational_quadratic", "coef0": 0}], ids=str
)
def test_constants_that_make_no_sense_are_refused(params):
    with pytest.raises(ValidationError, match=list(params)[1]):
        KernelParams(**params)


def test_a_param_is_refused_only_if_no_candidate_uses_it():
    linear, rbf = (KernelParams(kernel=name, gamma=1) for name in ("linear", "rbf"))
    refuse_idle_constants([linear, rbf])
    with pytest.raises(InvalidInput, match="`gamma` has no effect"):
        refuse_idle_constants([linear])
