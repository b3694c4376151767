"""The arrays that the search for a rule works in, and those that hold finished rules."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.layout import Integers, Records

Bits = NDArray[np.uint64]
"""A set of a sample's rows: row r is bit `r % 64` of word `r // 64`."""

AT_MOST, ABOVE, AMONG, NOT_AMONG = range(4)
"""An `operator`. Each odd one is the opposite of the one before it."""

ACCURACY, LAPLACE, LIKELIHOOD_RATIO, FOIL_GAIN = range(4)

OWN, OTHERS = range(2)
N_SLOTS = 2
"""A tally's slots: the rule's class, and all the others as one."""

REFINEMENT = np.dtype(
    [
        ("score", "<f8"),
        ("hits", "<i8"),  # The weight of covered rows of its class. Zero marks an empty place.
        ("size", "<i8"),  # The weight of all covered rows.
        ("n_rows", "<i8"),  # Their number.
        ("parent", "<i8"),  # The place in the beam of the rule without this last condition.
        ("key", "<i8"),  # A hash of all of the rule's conditions, whatever their order.
        ("feature", "<i8"),
        ("operator", "<i8"),
        ("level", "<i8"),  # The category, or the level under the cut. MISSING_LEVEL for neither.
        ("if_missing", "<i8"),
        ("threshold", "<f8"),
    ],
)

TEST = np.dtype(
    [
        ("threshold", "<f8"),
        ("feature", "<u4"),
        ("start", "<u4"),  # A range of `Rules.codes` for categories, else of `Rules.terms`.
        ("stop", "<u4"),
        ("operator", "<u2"),
        ("if_missing", "<u2"),
    ],
)


class Measure(NamedTuple):
    """How a rule is scored. Rows count by their weights, which are whole numbers."""

    kind: int
    n_classes: int  # Those that have training rows.
    min_support: int
    one: float  # The weight that counts as one row of evidence.
    log: NDArray[np.float64]  # Of every count up to the sample's size, and 0 for 0.
    all_hits: int  # Rows of the rule's class among those that it is grown on.
    all_size: int
    is_weighted: bool  # If so, sums of rows go past the end of `log`.


class Beam(NamedTuple):
    """Working space for the search, and its record."""

    rules: Records  # (conditions + 1, width) of REFINEMENT, by the number of conditions.
    members: Records  # (2, width, rows + 1) of MEMBER: what rules of even and odd length cover.
    offer: Records  # One REFINEMENT: the best on the feature at hand.


class Rules(NamedTuple):
    """Rules as arrays. The last is the catch-all, which has no tests."""

    test_start: Integers  # Rule r's are `tests[test_start[r]:test_start[r + 1]]`.
    tests: Records  # TEST
    codes: NDArray[np.float64]  # Sorted within each test.
    terms: Records  # TERM
    probabilities: NDArray[np.float64]  # (rules, classes)
