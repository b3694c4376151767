"""Training rows, stored without loss in few bytes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.compiled.neighbours.packing import classify_columns, pack, unpack


@dataclass(frozen=True)
class PackedCells:
    """Each feature is in the narrowest of the three tables that holds it."""

    features: Integers  # Those of the columns of `small`, then `single`, then `double`.
    small: NDArray[np.uint8]
    single: NDArray[np.float32]
    double: Floats

    def unpacked(self) -> Floats:
        """(rows, features)"""
        values = np.empty((len(self.small), len(self.features)))
        unpack(self.features, self.small, self.single, self.double, values)
        return values


def pack_cells(values: Floats, rows: Integers) -> PackedCells:
    """Some `rows` of (rows, features)."""
    misfits = np.zeros((2, values.shape[1]), np.int64)
    classify_columns(values, rows, misfits)
    table_of = np.count_nonzero(misfits, axis=0)
    features, widths = np.argsort(table_of, kind="stable"), np.bincount(table_of, minlength=3)
    tables: list[NDArray[Any]] = [
        np.empty((len(rows), width), dtype)
        for width, dtype in zip(widths, (np.uint8, np.float32, np.float64), strict=True)
    ]
    pack(values, rows, features, *tables)
    return PackedCells(features, *tables)
