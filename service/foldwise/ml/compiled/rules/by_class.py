"""Counting a set of rows by class."""

import numpy as np

from foldwise.ml.compiled.counting.tally import ONE
from foldwise.ml.compiled.jit import kernel, lowest_bit
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.compiled.rules.layout import Bits


@kernel
def count_by_class(rows: Bits, labels: Integers, counts: Integers) -> None:
    """Add each of the `rows` to its class in `counts`."""
    for index in range(len(rows)):
        word = rows[index]
        while word:
            counts[np.uint64(labels[np.uint64(index * 64 + lowest_bit(word))])] += 1
            word &= word - ONE
