"""A job's features as arrays, decoded once and shared by all of its folds."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.layout import MISSING_LEVEL, Integers, Ranked

Floats = NDArray[np.float64]


class Features:
    """Columns of numbers or category codes, with NaN for a missing cell.

    Codes and ranks cover all of the job's rows, so they are storage only: a learner may use
    their order, and must take everything else from its training rows.
    """

    def __init__(self, columns: Sequence[Floats], is_categorical: Sequence[bool]) -> None:
        self.values = np.stack(columns, axis=1)  # (rows, features)
        self.is_categorical = np.array(is_categorical, dtype=np.bool_)
        self._ranked: Ranked | None = None
        self._lock = threading.Lock()

    @property
    def ranked(self) -> Ranked:
        """Each cell's rank in its column. A category's rank is its code plus one."""
        with self._lock:
            if self._ranked is None:
                self._ranked = _rank_columns(self.values, self.is_categorical)
            return self._ranked


@dataclass(frozen=True)
class Sample:
    """The rows that a learner may learn from, and their labels. It is given no other label."""

    features: Features
    rows: Integers
    labels: Integers
    n_classes: int

    @property
    def class_counts(self) -> Integers:
        return np.bincount(self.labels, minlength=self.n_classes)


def _rank_columns(values: Floats, is_categorical: NDArray[np.bool_]) -> Ranked:
    ranks = np.empty(values.shape[::-1], np.uint16 if len(values) < 2**16 else np.uint32)
    levels = []
    for feature, categorical in enumerate(is_categorical):
        column = np.ascontiguousarray(values[:, feature])
        present = ~np.isnan(column)
        if present.all():
            distinct, ranks[feature] = _rank(column, categorical)
        else:
            ranks[feature] = MISSING_LEVEL
            distinct, ranks[feature, present] = _rank(column[present], categorical)
        # Missing stands below every value, so a cut just above it sets it against the rest.
        levels.append(np.concatenate([[-np.inf], distinct]))
    sizes = [len(level) for level in levels]
    if max(sizes) <= 2**16:
        ranks = ranks.astype(np.uint16, copy=False)
    return Ranked(ranks, np.cumsum([0, *sizes]), np.concatenate(levels), is_categorical)


def _rank(values: Floats, categorical: bool) -> tuple[Floats, Integers]:
    """The distinct values in order, and each value's place among them, from 1."""
    if len(values) == 0:
        return values, np.empty(0, np.int64)
    low, high = values.min(), values.max()
    if categorical:
        return np.arange(high + 1), values.astype(np.int64) + 1
    if -(2**52) < low <= high < min(low + len(values), 2**52):
        whole = values.astype(np.int64)
        if (whole == values).all():  # Counting is several times faster than sorting.
            whole -= int(low)
            occurs = np.bincount(whole) > 0
            return np.flatnonzero(occurs) + low, np.cumsum(occurs, dtype=np.int64)[whole]
    distinct, places = np.unique(values, return_inverse=True)
    return distinct, places + 1
