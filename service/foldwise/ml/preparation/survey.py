"""One pass over the columns of a dataset that a stored model is to be applied to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foldwise.cells.coder import Coder
from foldwise.contract.base import Notice
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.preparation.frames import encode_table
from foldwise.ml.preparation.profile import InputProfile
from foldwise.ml.preparation.row_keys import hash_columns
from foldwise.ml.preparation.table import StoredTable

CELLS_AT_ONCE = 4_000_000
"""What one thread decodes at a time, whatever the size of the dataset."""


class Survey(NamedTuple):
    hashes: Integers  # Of each row's cells.
    warnings: list[Notice]


def survey(
    table: StoredTable, coders: Sequence[Coder], profiles: dict[str, InputProfile] | None = None
) -> Survey:
    """A few whole columns at a time, so that a warning or a refusal names the dataset's row."""
    hashes, warnings = np.zeros(table.n_rows, np.int64), []
    step = max(1, CELLS_AT_ONCE // table.n_rows)
    for first in range(0, len(coders), step):
        some = coders[first : first + step]
        columns, found = encode_table(table.read(coder.name for coder in some), some, profiles)
        hashes ^= hash_columns(np.stack(columns, axis=1), range(len(some)), first)
        warnings += found
    return Survey(hashes, warnings)
