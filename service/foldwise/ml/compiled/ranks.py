"""Ranking a column of small whole numbers by counting, which is many times faster than sorting."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import MISSING_LEVEL, Floats


@kernel
def rank_by_counting(
    column: Floats, level_of: NDArray[np.uint32], ranks: NDArray[Any], distinct: Floats
) -> int:
    """Fill in `ranks` and the `distinct` values, and count those; or -1 for any other column.

    level_of: working space, as long as the column.
    """
    low, high = np.inf, -np.inf
    for value in column:
        if value == value:
            if value != np.floor(value):
                return -1
            low, high = min(low, value), max(high, value)
    if not 0 <= high - low < len(level_of):
        return -1
    span = int(high - low) + 1
    for offset in range(span):
        level_of[offset] = 0
    for value in column:
        if value == value:
            level_of[np.uint64(value - low)] = 1
    n_distinct = 0
    for offset in range(span):
        if level_of[offset]:
            distinct[n_distinct] = low + offset
            n_distinct += 1
            level_of[offset] = n_distinct
    for row, value in enumerate(column):
        ranks[row] = level_of[np.uint64(value - low)] if value == value else MISSING_LEVEL
    return n_distinct
