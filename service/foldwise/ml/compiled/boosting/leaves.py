"""Adding up the leaves that rows reach in boosted trees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers, Records

SPLIT = np.dtype(
    [
        ("threshold", np.float64),  # A larger number goes high. Infinite for categories.
        ("low", np.uint32),  # A split's place, or a leaf's plus the number of splits.
        ("high", np.uint32),
        ("feature", np.uint32),
        ("missing_is_high", np.uint32),
        ("first_word", np.uint32),  # Of the set of codes that go high, a bit for each.
        ("n_bits", np.uint32),  # The bit after these is 0, and stands for every other code.
    ]
)

WALKS = 256
"""So many walks advance in turn, which keeps the processor from waiting on any one."""


@kernel
def add_leaves(
    roots: Integers,
    splits: Records,
    words: NDArray[np.uint32],
    leaves: Floats,
    values: Floats,
    walks: NDArray[np.uint32],
    scores: Floats,
) -> None:
    """Add whole rounds of trees, in their order, to `scores`, which is (scored classes, rows).

    values: (rows, features); walks: (3, WALKS) of working space.
    """
    for first_row in range(0, len(values), WALKS):
        rows = values[first_row : first_row + WALKS]
        n_together = WALKS // len(rows)
        for first_tree in range(0, len(roots), n_together):
            trees = roots[first_tree : first_tree + n_together]
            _descend(trees, splits, words, rows, walks)
            for tree in range(len(trees)):
                own = scores[(first_tree + tree) % len(scores), first_row:]
                reached = walks[0, tree * len(rows) :]
                for row in range(len(rows)):
                    own[row] += leaves[np.uint32(reached[row] - len(splits))]


@step
def _descend(
    roots: Integers,
    splits: Records,
    words: NDArray[np.uint32],
    rows: Floats,
    walks: NDArray[np.uint32],
) -> None:
    """Leave in `walks[0]` the leaf of each tree and row."""
    node_of, row_of, unfinished = walks[0], walks[1], walks[2]
    n_left = 0
    for tree, root in enumerate(roots):
        for row in range(len(rows)):
            walk = np.uint32(tree * len(rows) + row)
            node_of[walk], row_of[walk], unfinished[np.uint32(n_left)] = root, row, walk
            n_left += root < len(splits)
    while n_left:
        n_before, n_left = n_left, 0
        for at in range(n_before):
            walk = unfinished[at]
            split = splits[node_of[walk]]
            child = _child(split, words, rows[row_of[walk], split.feature])
            node_of[walk], unfinished[np.uint32(n_left)] = child, walk
            n_left += child < len(splits)


@step
def _child(split: Any, words: NDArray[np.uint32], value: float) -> Any:
    # Every test is made, whatever the kind of split: that costs less than a mispredicted branch.
    bit = min(np.uint32(np.int64(value if abs(value) < 2.0**31 else -1.0)), split.n_bits)
    is_listed = words[np.uint32(split.first_word + (bit >> 5))] >> (bit & 31) & 1
    is_high = is_listed | (value > split.threshold) | ((value != value) & split.missing_is_high)
    return np.uint32(split.low ^ ((split.low ^ split.high) & -np.int64(is_high)))
