"""One feature's Gaussians as they would be without each row."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.bayes.scores import log_density
from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers

CANCELLED = 1e-4
"""A difference that is less than this part of what it was taken from has lost too many digits."""


@kernel
def add_left_out(
    scaled: Floats,
    labels: Integers,
    least_std: Floats,
    moments: Floats,
    joint: Floats,
    is_inexact: NDArray[np.bool_],
) -> None:
    """Add each row's log densities to `joint`, and mark the rows for which they are not exact.

    scaled: by row, NaN to add nothing; least_std: by row; moments: (classes + 1, 3) of the count,
    the mean and the sum of squared deviations, the last being of all classes together.
    """
    for row in range(len(scaled)):
        value = scaled[row]
        for label in range(joint.shape[1] if value == value else 0):
            count, mean, squares = moments[label, 0], moments[label, 1], moments[label, 2]
            holds_row = label == labels[row]
            if count == holds_row:  # It has no other value, and takes those of all classes.
                count, mean, squares = moments[-1, 0], moments[-1, 1], moments[-1, 2]
                holds_row = True
            before = squares
            if holds_row:
                count, mean, squares = _without(value, count, mean, squares)
            variance = max(squares / count, least_std[row] ** 2)
            is_inexact[row] |= count > 1 and variance * count < CANCELLED * before
            std = np.sqrt(variance)
            joint[row, label] += log_density(value - mean, 1 / std, np.log(std))


@step
def _without(value: float, count: float, mean: float, squares: float) -> tuple[float, float, float]:
    new_mean = mean - (value - mean) / (count - 1)
    return count - 1, new_mean, squares - (value - mean) * (value - new_mean) if count > 2 else 0.0
