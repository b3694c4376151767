"""Adding up the leaves that rows reach in boosted trees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers, Records

Unsigned = NDArray[np.uint32]

SPLIT = np.dtype(
    [
        ("threshold", np.float64),  # A larger number goes high.
        ("low", np.uint32),  # A split's place, or a leaf's plus the number of splits.
        ("high", np.uint32),
        ("feature", np.uint32),
        ("missing_is_high", np.uint32),
        ("first_word", np.uint32),  # Of the set of codes that go high, a bit for each.
        ("n_bits", np.uint32),  # 0 for a number. The next bit is 0, for every other code.
    ]
)

BLOCK = 1024
"""So many rows go down a tree together. Each split then parts them in one loop without branches."""


@kernel
def add_leaves(
    roots: Integers,
    splits: Records,
    words: Unsigned,
    leaves: Floats,
    values: Floats,
    space: Unsigned,
    scores: Floats,
) -> None:
    """Add whole rounds of trees, in their order, to `scores`, which is (scored classes, rows).

    values: (rows, features); space: (6, up to BLOCK) to work in.
    """
    for first in range(0, len(values), BLOCK):
        rows, label = values[first : first + BLOCK], 0
        for root in roots:
            if len(rows) == 1:
                scores[label, first] += leaves[_leaf_of(rows[0], root, splits, words)]
            else:
                _add_tree(root, splits, words, leaves, rows, space, scores[label, first:])
            label = label + 1 if label + 1 < len(scores) else 0


@step
def _leaf_of(row: Floats, root: int, splits: Records, words: Unsigned) -> int:
    node = root
    while node < len(splits):
        split = splits[np.uint32(node)]
        value = row[split.feature]
        if split.n_bits:
            is_high = _is_listed(value, words[split.first_word :], split.n_bits)
        else:
            is_high = _is_above(value, split.threshold, split.missing_is_high)
        node = split.high if is_high else split.low
    return node - len(splits)


@step
def _add_tree(
    root: int,
    splits: Records,
    words: Unsigned,
    leaves: Floats,
    rows: Floats,
    space: Unsigned,
    scores: Floats,
) -> None:
    """A node's rows are a range of `space[0]` or `space[1]`, and its children's of the other."""
    pending = space[2:]
    for row in range(len(rows)):
        space[0, row] = row
    n_pending = _push(pending, 0, root, 0, 0, len(rows))
    while n_pending:
        n_pending -= 1
        node, side = pending[0, n_pending], pending[1, n_pending]
        start, stop = pending[2, n_pending], pending[3, n_pending]
        if node >= len(splits):
            leaf = leaves[node - len(splits)]
            for member in space[side, start:stop]:
                scores[member] += leaf
            continue
        split, other = splits[node], 1 - np.int64(side)
        middle = start + _part(split, words, rows, space[side, start:stop], space[other, start:])
        n_pending = _push(pending, n_pending, split.low, other, start, middle)
        n_pending = _push(pending, n_pending, split.high, other, middle, stop)


@step
def _push(pending: Unsigned, n_pending: int, node: int, side: Any, start: int, stop: int) -> int:
    """Only a node with rows is kept, so there are never more of them than rows."""
    if start == stop:
        return n_pending
    pending[0, n_pending], pending[1, n_pending] = node, side
    pending[2, n_pending], pending[3, n_pending] = start, stop
    return n_pending + 1


@step
def _part(split: Any, words: Unsigned, rows: Floats, members: Unsigned, parted: Unsigned) -> int:
    """Put the members that go low first in `parted`, and count them."""
    column, listed, n_bits = rows[:, split.feature], words[split.first_word :], split.n_bits
    threshold, missing_is_high = split.threshold, split.missing_is_high
    low, high = 0, len(members) - 1
    for at in range(len(members)):
        member = members[at]
        if n_bits:
            is_high = _is_listed(column[member], listed, n_bits)
        else:
            is_high = _is_above(column[member], threshold, missing_is_high)
        parted[np.uint64(low)] = parted[np.uint64(high)] = member
        low, high = low + 1 - is_high, high - is_high
    return low


@step
def _is_above(value: float, threshold: float, missing_is_high: int) -> int:
    return int(not value <= threshold) if missing_is_high else int(value > threshold)


@step
def _is_listed(code: float, listed: Unsigned, n_bits: int) -> int:
    bit = np.uint32(np.int64(code if code < n_bits else n_bits))
    return int(np.int64(listed[np.uint32(bit >> 5)]) >> np.int64(bit & 31) & 1)
