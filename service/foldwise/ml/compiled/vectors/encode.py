"""Measuring, imputing, scaling and one-hot coding features."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import Floats, Integers

LARGEST = 1e100
"""Numbers are clipped to this, so that a sum of their squares is finite."""


@kernel
def measure_columns(values: Floats, rows: Integers, measures: Floats) -> None:
    """Fill (6, features) of zeros: count, low, high, mean, deviation, and working space.

    The deviation is the population's, with missing cells standing at the mean.
    """
    count, low, high = measures[0], measures[1], measures[2]
    mean, std, unit = measures[3], measures[4], measures[5]
    features = range(values.shape[1])
    for at in features:
        low[at], high[at] = np.inf, -np.inf
    for row in rows:
        for at in features:
            cell = values[row, at]
            count[at] += cell == cell
            low[at] = cell if cell < low[at] else low[at]
            high[at] = cell if cell > high[at] else high[at]
    for at in features:  # Sums are taken in a power of two near the largest cell, to stay finite.
        largest = max(abs(low[at]), abs(high[at]), 1e-300) if count[at] else 1.0
        unit[at] = 2.0 ** -np.floor(np.log2(largest))
    for row in rows:
        for at in features:
            cell = values[row, at]
            mean[at] += cell * unit[at] if cell == cell else 0.0
    for at in features:
        mean[at] /= max(count[at], 1)
    for row in rows:
        for at in features:
            cell = values[row, at]
            std[at] += (cell * unit[at] - mean[at]) ** 2 if cell == cell else 0.0
    for at in features:
        mean[at], std[at] = mean[at] / unit[at], np.sqrt(std[at] / len(rows)) / unit[at]


@kernel
def encode_numbers(
    values: Floats,
    rows: Integers,
    features: Integers,
    mean: Floats,
    centre: Floats,
    spread: Floats,
    numbers: Floats,
) -> None:
    """Fill `numbers`, (rows, features)."""
    for place, row in enumerate(rows):
        for at in range(len(features)):
            cell = values[np.uint64(row), np.uint64(features[at])]
            cell = cell if cell == cell else mean[at]
            number = (cell / 2 - centre[at] / 2) / spread[at] * 2
            numbers[place, at] = min(max(number, -LARGEST), LARGEST)


@kernel
def encode_hot(
    values: Floats,
    rows: Integers,
    features: Integers,
    starts: Integers,
    places: NDArray[np.int32],
    hot: NDArray[np.int32],
) -> None:
    """Fill `hot`, (rows, features). A numeric feature has one place, that of a missing cell."""
    for place, row in enumerate(rows):
        for at in range(len(features)):
            cell, start = values[row, features[at]], starts[at]
            if cell != cell:
                hot[place, at] = places[start]
            elif 0 <= cell < starts[at + 1] - start - 1:
                hot[place, at] = places[start + int(cell) + 1]
            else:
                hot[place, at] = -1
