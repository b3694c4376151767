"""Matrix products over dimensions of 0 or 1, given as the places of the ones.

`hot` is (rows, coded features), with -1 for none. Those dimensions count from `first`.
"""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import Floats


@kernel
def add_hot_scores(hot: NDArray[np.int32], first: int, weights: Floats, scores: Floats) -> None:
    """weights: (classes, dimensions); scores: (classes, rows)."""
    for label in range(len(weights)):
        own = weights[label, first:]
        for row in range(len(hot)):
            total = 0.0
            for at in range(hot.shape[1]):
                if hot[row, at] >= 0:
                    total += own[np.uint32(hot[row, at])]
            scores[label, row] += total


@kernel
def add_hot_sums(hot: NDArray[np.int32], first: int, amounts: Floats, sums: Floats) -> None:
    """amounts: (classes, rows); sums: (classes, dimensions)."""
    for label in range(len(sums)):
        own = sums[label, first:]
        for row in range(len(hot)):
            amount = amounts[label, row]
            for at in range(hot.shape[1]):
                if hot[row, at] >= 0:
                    own[np.uint32(hot[row, at])] += amount
