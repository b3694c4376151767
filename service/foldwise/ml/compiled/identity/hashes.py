"""Hashing cells. Models store the results, so no change here may alter one."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.draws import derive
from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers

_WHOLE_FROM = 2.0**24
_FNV_PRIME = 0x100000001B3


@step
def _bits(value: float) -> int:
    """Of a value to 7 digits or to the unit, as every file format keeps it. -0 is 0."""
    if value != value:
        return -1
    kept = np.rint(value) if abs(value) >= _WHOLE_FROM else np.float64(np.float32(value))
    return np.float64(kept + 0.0).view(np.int64)  # type: ignore[return-value]


@kernel
def add_cells(values: Floats, places: Integers, first: int, hashes: Integers) -> None:
    """Mix some columns of (rows, columns) into each row's hash, as its cells from `first` on."""
    for row in range(len(hashes)):
        mixed = hashes[row]
        for at in range(len(places)):
            mixed ^= derive(_bits(values[row, places[at]]), first + at)
        hashes[row] = mixed


@kernel
def hash_texts(joined: NDArray[np.uint8], hashes: Integers) -> None:
    """A hash of each of some texts, whose bytes each end with NUL."""
    row, mixed = 0, 0
    for byte in joined:
        if byte:
            mixed = (mixed ^ np.int64(byte)) * _FNV_PRIME  # type: ignore[assignment]
        else:
            hashes[row] = derive(mixed, 0)
            row, mixed = row + 1, 0
