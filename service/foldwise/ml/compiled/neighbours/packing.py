"""Cells to bytes and floats of both widths, and back."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.compiled.neighbours.layout import Singles

MISSING_BYTE = 255


@kernel
def classify_columns(values: Floats, rows: Integers, misfits: Integers) -> None:
    """Count in (2, features) of zeros the cells that a byte, and that a single, cannot hold."""
    for row in rows:
        cells = values[row]
        for at in range(len(cells)):
            cell = cells[at] if cells[at] == cells[at] else 0.0
            misfits[0, at] += (cell < 0) | (cell >= MISSING_BYTE) | (cell != np.floor(cell))
            misfits[1, at] += cell != np.float32(cell)


@kernel
def pack(
    values: Floats,
    rows: Integers,
    features: Integers,
    small: NDArray[np.uint8],
    single: Singles,
    double: Floats,
) -> None:
    n_small, n_narrow = small.shape[1], small.shape[1] + single.shape[1]
    for place, row in enumerate(rows):
        for at in range(len(features)):
            cell = values[np.uint64(row), np.uint64(features[at])]
            if at < n_small:
                small[place, at] = cell if cell == cell else MISSING_BYTE
            elif at < n_narrow:
                single[place, at - n_small] = cell
            else:
                double[place, at - n_narrow] = cell


@kernel
def unpack(
    features: Integers, small: NDArray[np.uint8], single: Singles, double: Floats, values: Floats
) -> None:
    n_small, n_narrow = small.shape[1], small.shape[1] + single.shape[1]
    for row in range(len(values)):
        for at in range(n_small):
            cell = small[row, at]
            values[row, np.uint64(features[at])] = np.nan if cell == MISSING_BYTE else cell
        for at in range(single.shape[1]):
            values[row, np.uint64(features[n_small + at])] = single[row, at]
        for at in range(double.shape[1]):
            values[row, np.uint64(features[n_narrow + at])] = double[row, at]
