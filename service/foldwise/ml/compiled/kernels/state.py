"""What the SVM solver works on. Each array has room for the largest machine of a fit.

A machine separates two classes, or one from the rest. With signs y and coefficients b = y * alpha,
its dual maximises y·b - b·K·b / 2, where b sums to 0 and each alpha is from 0 to its limit. The
slope of that along b is y - K·b. At the optimum, no b that may rise has a steeper slope than one
that may fall; the gap is by how much that fails.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.layout import Floats, Integers

Singles = NDArray[np.float32]

REST = -1
"""In place of a machine's second class."""
NO_SLOT = -1
BIAS, OBJECTIVE, SQUARED_NORM, GAP = range(4)
"""What is reported of each machine."""
TOLERANCE = 1e-3
"""The gap at which a machine has converged, as in libsvm."""


class Points(NamedTuple):
    """A fit's distinct training rows, class by class."""

    packed: Singles  # (points, columns)
    n_numbers: int
    starts: Integers  # (classes + 1,)
    weights: Floats  # What C is multiplied by.
    own_measure: Singles  # With itself.


class Dual(NamedTuple):
    """One machine's problem, over its members."""

    members: Integers  # Places in `Points`.
    panels: Singles
    signs: Floats
    limits: Floats
    coefficients: Floats
    slopes: Floats


class Cache(NamedTuple):
    """Members' measures against all members. They serve every C and every gamma."""

    rows: Singles  # Flat: (slots, members rounded up to whole lanes).
    slot_of: Integers  # For each member.
    owners: Integers  # For each slot.
    hand: Integers  # (1,): how many slots have been looked at for reuse.
    tile: Singles  # Room for a block of measures that are not kept.


class Working(NamedTuple):
    """The few members that are being optimised, while the others stand still."""

    chosen: Integers  # Places in `Dual`.
    is_chosen: NDArray[np.bool_]  # For each member.
    rows: Integers  # Places in `Points`.
    panels: Singles
    kernel: Singles  # Flat: (chosen, chosen), both rounded up to whole lanes.
    is_known: NDArray[np.bool_]  # For each row of that.
    diagonal: Singles
    slopes: Singles
    rise_bar: Singles  # 0 where the coefficient may rise, else infinite.
    fall_bar: Singles
    places: Singles  # 0, 1, 2 and so on.
    before: Floats  # The coefficients when they were chosen.
    keys: Floats  # Room for a heap.
    moved: Integers  # Members that moved and have no row in the cache,
    moves: Floats  # and by how much.
