"""Matrix products over rows that are held as their few differences from one usual row."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import Floats, Integers


class Differences(NamedTuple):
    """A row's are `starts[row]:starts[row + 1]` of the other two."""

    starts: Integers
    dimensions: NDArray[np.uint32]
    amounts: Floats


@kernel
def list_differences(
    numbers: Floats, hot: NDArray[np.int32], usual: Floats, found: Differences
) -> None:
    """The usual row is 0 in every hot dimension. `found` needs room for one too many."""
    first, end = numbers.shape[1], np.uint64(0)
    found.starts[0] = 0
    for row in range(len(numbers)):
        for at in range(first):
            found.dimensions[end], found.amounts[end] = at, numbers[row, at] - usual[at]
            end += np.uint64(numbers[row, at] != usual[at])
        for at in range(hot.shape[1]):
            found.dimensions[end], found.amounts[end] = first + hot[row, at], 1.0
            end += np.uint64(hot[row, at] >= 0)
        found.starts[row + 1] = end


@kernel
def fill_sparse_scores(rows: Differences, weights: Floats, scores: Floats) -> None:
    """weights: (classes, dimensions); scores: (classes, rows)."""
    for label in range(len(weights)):
        own = weights[label]
        for row in range(scores.shape[1]):
            start, stop = rows.starts[row], rows.starts[row + 1]
            even = odd = 0.0  # Two sums do not wait on one another.
            for at in range(start, stop - 1, 2):
                even += own[rows.dimensions[np.uint64(at)]] * rows.amounts[np.uint64(at)]
                odd += own[rows.dimensions[np.uint64(at + 1)]] * rows.amounts[np.uint64(at + 1)]
            if (stop - start) & 1:
                even += own[rows.dimensions[stop - 1]] * rows.amounts[stop - 1]
            scores[label, row] = even + odd


@kernel
def add_sparse_sums(rows: Differences, factors: Floats, sums: Floats) -> None:
    """factors: (classes, rows); sums: (classes, dimensions)."""
    for label in range(len(sums)):
        own = sums[label]
        for row in range(factors.shape[1]):
            factor = factors[label, row]
            for at in range(rows.starts[row], rows.starts[row + 1]):
                own[rows.dimensions[np.uint64(at)]] += factor * rows.amounts[np.uint64(at)]
