"""The sums behind each class's Gaussians. Loops run along a row, several features at a time."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers

EMPTY = np.uint64(2**64 - 1)
"""The bits of a NaN, which is never entered."""


@kernel
def find_ranges(values: Floats, rows: Integers, low: Floats, high: Floats) -> None:
    """Widen each feature's range to hold its values in these rows."""
    for index in range(len(rows)):
        row = values[np.uint64(rows[index])]
        for feature in range(len(row)):
            value, lowest, highest = row[feature], low[feature], high[feature]
            low[feature] = value if value < lowest else lowest
            high[feature] = value if value > highest else highest


@kernel
def add_powers(
    values: Floats,
    rows: Integers,
    labels: Integers,
    centre: Floats,
    half_width: Floats,
    origin: Floats,
    sums: Floats,
) -> None:
    """Sum the powers 0, 1 and 2 of each value's gap to its class's `origin`, within [-1, 1].

    origin: (classes, features); sums: (classes, 3, features).
    """
    for index in range(len(rows)):
        row, label = values[np.uint64(rows[index])], np.uint64(labels[index])
        own, count, total, squares = origin[label], sums[label, 0], sums[label, 1], sums[label, 2]
        for feature in range(len(row)):
            gap = (row[feature] - centre[feature]) / half_width[feature] - own[feature]
            count[feature] += 1.0 if gap == gap else 0.0
            gap = gap if gap == gap else 0.0
            total[feature] += gap
            squares[feature] += gap * gap


@kernel
def count_distinct(
    values: Floats, features: Integers, rows: Integers, seen: NDArray[np.uint64], counts: Integers
) -> None:
    """Lower each of `counts` to the feature's number of distinct values, if that is less.

    seen: working space for a hash table, at least four times as long as any of `counts`.
    """
    for place in range(len(features)):
        n_bits = 2
        while 1 << n_bits < 2 * counts[place]:
            n_bits += 1
        for slot in range(1 << n_bits):
            seen[slot] = EMPTY
        n_found = 0
        for index in range(len(rows)):
            value = values[np.uint64(rows[index]), np.uint64(features[place])]
            if value == value:
                n_found += _enter(np.float64(value + 0.0).view(np.uint64), n_bits, seen)
                if n_found == counts[place]:
                    break
        counts[place] = n_found


@step
def _enter(key: np.uint64, n_bits: int, seen: NDArray[np.uint64]) -> bool:
    """Whether it is new."""
    slot = ((key ^ key >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - n_bits)
    while seen[slot] != key:
        if seen[slot] == EMPTY:
            seen[slot] = key
            return True
        slot = (slot + np.uint64(1)) & np.uint64((1 << n_bits) - 1)
    return False
