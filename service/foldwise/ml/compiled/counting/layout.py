"""The arrays that rows are counted from and into."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.layout import Integers

MEMBER = np.dtype([("row", "<u4"), ("label", "<u2"), ("weight", "<u2")])


class Tally(NamedTuple):
    """Class counts of one node. Its classes are numbered from 0, in slots, to keep loops short."""

    slot: NDArray[np.uint32]  # Of each label.
    label: NDArray[np.uint32]  # Of each slot.
    label_total: Integers  # Zero between nodes.
    total: Integers  # By slot.
    left: Integers  # By slot, on the first side of the split being tried.
    cells: NDArray[np.int32]  # (levels, slots) of one feature, flat. Zero between features.
    seen: NDArray[np.uint64]  # A bit per level. Zero between features.
    seen_words: NDArray[np.uint64]  # A bit per word of `seen`. Zero between features.
    levels: NDArray[np.uint32]  # Those present in the node.
    keys: NDArray[np.float64]  # To sort `levels` by.
    unsorted: NDArray[np.uint32]  # Those levels in their own order,
    unsorted_keys: NDArray[np.float64]  # and their keys.
    bucket_ends: NDArray[np.uint32]
