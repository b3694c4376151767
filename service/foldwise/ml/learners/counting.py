"""Working space for counting a sample's rows by level and class."""

import numpy as np

from foldwise.ml.compiled.counting.layout import MEMBER, Tally
from foldwise.ml.compiled.layout import Records
from foldwise.ml.preparation.features import Sample


def as_members(train: Sample) -> Records:
    """Every row, with a weight of 1."""
    members = np.empty(len(train.rows), MEMBER)
    members["row"], members["label"], members["weight"] = train.rows, train.labels, 1
    return members


def new_tally(n_levels: int, n_classes: int) -> Tally:
    """Zeroed space for counting a column of up to `n_levels` levels."""
    # The lists that are filled without a branch need room for one entry too many.
    return Tally(
        slot=np.zeros(n_classes, np.uint32),
        label=np.zeros(n_classes + 1, np.uint32),
        label_total=np.zeros(n_classes, np.int64),
        total=np.zeros(n_classes + 1, np.int64),
        left=np.zeros(n_classes, np.int64),
        cells=np.zeros(n_levels * n_classes, np.int32),
        seen=np.zeros(n_levels // 64 + 1, np.uint64),
        seen_words=np.zeros(n_levels // 4096 + 1, np.uint64),
        levels=np.empty(n_levels + 1, np.uint32),
        keys=np.empty(n_levels),
        unsorted=np.empty(n_levels, np.uint32),
        unsorted_keys=np.empty(n_levels),
        bucket_ends=np.empty(n_levels + 1, np.uint32),
    )
