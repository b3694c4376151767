"""The array types that all compiled code shares."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Records = NDArray[Any]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

MISSING_LEVEL = 0
"""The rank of a missing cell. A column's values have the ranks from 1, in order."""


class Ranked(NamedTuple):
    """A job's features with each cell replaced by its rank, or level, in its column."""

    ranks: NDArray[Any]  # (features, rows)
    level_start: Integers  # Feature f's levels are `level_value[level_start[f]:level_start[f+1]]`.
    level_value: NDArray[np.float64]
    is_categorical: NDArray[np.bool_]
