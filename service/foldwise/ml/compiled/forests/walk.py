"""Sending rows down a packed forest. It answers exactly as `add_votes` does."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.forests.pack import (
    COLUMN_BIT,
    ENDS,
    UNPACKED,
    WAY,
    WAY_BITS,
    Packed,
    in_order,
)
from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.compiled.trees.descend import add_shares, branch_taken
from foldwise.ml.compiled.trees.layout import Trees

LANE_BITS = 10
LANES = 1 << LANE_BITS
"""Walks that advance together. They do not wait on each other's memory or branches."""

START_BITS = 20
MOST_CODES = 1 << START_BITS
"""Rows are coded in blocks of up to this many cells."""

NODE_BIT = START_BITS + LANE_BITS
"""A walk is one word: where its row's codes start, then its lane, then its node."""

NODES_PER_LINE = 4
NODES_MET = 32
"""About as many as share a cache line with a node on one walk."""

LOWEST, HIGHEST = -(2**63), 2**63 - 1


class Coded(NamedTuple):
    """A block of rows, such that every packed test is `cut << shift < code`.

    The kind of a node cannot be predicted, so its test must not depend on it.
    """

    values: Floats
    codes: Integers  # (rows, columns), flat.
    shifts: NDArray[np.uint8]


@kernel
def mean_votes(
    packed: Packed,
    trees: Trees,
    class_weights: Floats,
    values: Floats,
    space: Integers,
    votes: Floats,
) -> None:
    """Fill zeroed `votes`, (rows, classes), with the mean of the trees' class shares.

    space: two words for each lane, and then 9 for every 8 columns of the rows in a block.
    """
    walks, ways, width = space[:LANES], space[LANES : 2 * LANES], 2 * len(packed.is_masked)
    n_cells = (len(space) - 2 * LANES) // 9 * 8
    codes, shifts = space[2 * LANES :][:n_cells], space[2 * LANES + n_cells :].view(np.uint8)
    n_rows = min(n_cells // width, LANES)
    for first in range(0, len(values), n_rows):
        block = values[first : first + n_rows]
        rows = Coded(block, codes, shifts)
        _code_rows(rows, packed.is_masked)
        n_together = max(LANES // len(block), 1)
        for tree in range(0, len(trees.roots), n_together):
            last = min(tree + n_together, len(trees.roots))
            roots = packed.roots[tree:last]
            n_walking = _start(roots, len(block), width, walks)
            start, stop = roots[0], packed.roots[last]
            if stop - start < NODES_MET * n_walking:
                ways[0] = _fetch(packed.nodes, start, stop)  # Kept only so that it is not left out.
            while n_walking:
                going = walks[:n_walking]
                # Told that no other test can turn up, the compiler makes a much shorter loop.
                if len(trees.listed) + len(trees.terms) == 0:
                    n_walking = _advance(packed, trees, rows, going, ways, True)
                else:
                    n_walking = _advance(packed, trees, rows, going, ways, False)
            roots = trees.roots[tree:last]
            _add_ends(roots, trees, class_weights, ways, votes[first : first + len(block)])
    for row in range(len(votes)):
        for label in range(votes.shape[1]):
            votes[row, label] /= len(trees.roots)


@step
def _code_rows(rows: Coded, is_masked: NDArray[np.bool_]) -> None:
    """A category shifts its bit of a mask into the sign. Missing has bit 0, and unseen none."""
    at = 0
    for row in range(len(rows.values)):
        for feature in range(len(is_masked)):
            value, shift = rows.values[row, feature], 0
            if not is_masked[feature]:
                code = in_order(np.float64(value).view(np.int64)) if value == value else LOWEST
            else:
                code = LOWEST if value < 0 else 0
                shift = 62 - int(min(value, 62.0)) if value >= 0 else 63
            rows.codes[at], rows.codes[at + 1] = code, code if value == value else HIGHEST
            rows.shifts[at], rows.shifts[at + 1] = shift, shift
            at += 2


@step
def _start(roots: Integers, n_rows: int, width: int, walks: Integers) -> int:
    lane = 0
    for root in roots:
        for row in range(n_rows):
            walks[np.uint64(lane)] = root << NODE_BIT | lane << START_BITS | row * width
            lane += 1
    return lane


@step
def _fetch(nodes: Integers, start: int, stop: int) -> int:
    """Read these nodes in order, which memory serves many times faster than as walks meet them."""
    total = 0
    for node in range(start, stop, NODES_PER_LINE):
        total ^= nodes[np.uint64(2 * node)]
    return total


@step
def _advance(
    packed: Packed, trees: Trees, rows: Coded, walks: Integers, ways: Integers, all_packed: bool
) -> int:
    """Take each walk one step, note the way that it took, and keep those that go on."""
    n_walking = 0
    for index in range(len(walks)):
        walk = walks[index]
        at, start = np.uint64(2 * (walk >> NODE_BIT)), walk & MOST_CODES - 1
        cut, link = packed.nodes[at], packed.nodes[at + np.uint64(1)]
        column = link >> COLUMN_BIT & UNPACKED
        if all_packed or column != UNPACKED:
            cell = np.uint64(start + column)
            branch = int(cut << (rows.shifts[cell] & 63) < rows.codes[cell])
        else:
            row = start // (2 * len(packed.is_masked))
            branch = int(np.int64(branch_taken(trees.nodes[cut], rows.values, row, trees)))
        way = link >> WAY_BITS * branch & WAY
        ways[np.uint64(walk >> START_BITS & LANES - 1)] = way
        walks[np.uint64(n_walking)] = walk + (way << NODE_BIT)
        n_walking += way < ENDS
    return n_walking


@step
def _add_ends(
    roots: Integers, trees: Trees, class_weights: Floats, ways: Integers, votes: Floats
) -> None:
    lane, n_classes = 0, votes.shape[1]
    for root in roots:
        for row in range(len(votes)):
            ending = ways[np.uint64(lane)] - ENDS
            if ending < n_classes:
                votes[row, np.uint64(ending)] += 1.0
            else:
                add_shares(trees.nodes[root + ending - n_classes], trees, class_weights, votes[row])
            lane += 1
