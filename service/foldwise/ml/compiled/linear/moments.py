"""Second moments of dimensions of 0 or 1, given as the places of the ones."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import Floats


@kernel
def add_hot_moments(
    hot: NDArray[np.int32], numbers: Floats, amounts: Floats, moments: Floats
) -> None:
    """Add each row's products of two dimensions, times its amount, to the lower triangle."""
    first = numbers.shape[1]
    for row in range(len(hot)):
        amount = amounts[row]
        for at in range(hot.shape[1]):
            if hot[row, at] < 0:
                continue
            own = moments[np.uint32(first + hot[row, at])]
            for number in range(first):
                own[number] += amount * numbers[row, number]
            for earlier in range(at + 1):
                if hot[row, earlier] >= 0:
                    own[np.uint32(first + hot[row, earlier])] += amount
