"""The kernels as they are written down, over dense points."""

import numpy as np
from scipy.spatial.distance import cdist

from foldwise.ml.preparation.vectors import fit_vectoriser
from tests.ml.engine import sample

KERNELS = {
    "linear": ({"coef0": 0.5}, lambda dot, d: dot + 0.5),
    "polynomial": ({"gamma": 0.3, "coef0": 2, "degree": 3}, lambda dot, d: (0.3 * dot + 2) ** 3),
    "rbf": ({"sigma": 1.5}, lambda dot, d: np.exp(-(d**2) / (2 * 1.5**2))),
    "sigmoid": ({"gamma": 0.1, "coef0": -0.2}, lambda dot, d: np.tanh(0.1 * dot - 0.2)),
    "exponential": ({"sigma": 1.5}, lambda dot, d: np.exp(-d / (2 * 1.5**2))),
    "laplacian": ({"sigma": 1.5}, lambda dot, d: np.exp(-d / 1.5)),
    "rational_quadratic": ({"coef0": 3}, lambda dot, d: 1 - d**2 / (d**2 + 3)),
}


def params_of(name):
    return {"kernel": name, **KERNELS[name][0]}


def written_matrix(name, left, right):
    left, right = left.dense(), right.dense()
    return KERNELS[name][1](left @ right.T, cdist(left, right))


def overlapping(n_rows=150, n_classes=2, seed=0, n_new=41):
    """A sample with gaps and a category, and rows to predict, some of an unseen category."""
    random = np.random.default_rng(seed)
    labels = random.integers(n_classes, size=n_rows + n_new)
    numbers = random.normal(size=(n_classes, 4))[labels] + random.normal(size=(len(labels), 4))
    values = np.c_[numbers * [1, 10, 0.1, 3] + 5, (labels + random.integers(3, size=len(labels)))]
    values[::11, 1] = values[::13, 4] = np.nan
    values[-3:, 4] = -1
    return sample(values, labels, categorical=[4], rows=np.arange(n_rows)), values[n_rows:]


def points_of(train, values):
    vectoriser, points = fit_vectoriser(train, scale=True)
    return points, vectoriser.apply(values)
