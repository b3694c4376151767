"""Rows that list only some of their cells."""

from array import array
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


class Entries:
    """The row and column of each listed cell, in the order in which they were added."""

    def __init__(self) -> None:
        self._columns = array("q")
        self._lengths = array("q")

    @property
    def n_rows(self) -> int:
        """Rows so far."""
        return len(self._lengths)

    def add_row(self, columns: Iterable[int]) -> None:
        """Add a row that lists cells in these columns."""
        before = len(self._columns)
        self._columns.extend(columns)
        self._lengths.append(len(self._columns) - before)

    def by_column(self, wanted: range) -> Iterator[tuple[Indices, Indices]]:
        """For each wanted column, the rows that list it and the indices of those entries."""
        columns = np.array(self._columns, dtype=np.int64)
        rows = np.repeat(np.arange(self.n_rows), self._lengths)
        order = np.argsort(columns, kind="stable")
        starts = columns[order].searchsorted(range(wanted.start, wanted.stop + 1))
        for entries in np.split(order, starts)[1:-1]:
            yield rows[entries], entries
