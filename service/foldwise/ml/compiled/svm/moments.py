"""The part of Newton's system that comes from dimensions of 0 or 1."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import Floats


@kernel
def add_hot_moments(hot: NDArray[np.int32], numbers: Floats, amounts: Floats, sums: Floats) -> None:
    """Add each row's products of two dimensions, times its amount, to the lower triangle."""
    n_numbers = numbers.shape[1]
    for row, amount in enumerate(amounts):
        for at, place in enumerate(hot[row]):
            if place >= 0:
                for number in range(n_numbers):
                    sums[n_numbers + place, number] += amount * numbers[row, number]
                for earlier in hot[row, : at + 1]:
                    if earlier >= 0:
                        sums[n_numbers + place, n_numbers + earlier] += amount
