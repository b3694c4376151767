"""Sending rows down trees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.compiled.terms import weighted_sum
from foldwise.ml.compiled.trees.layout import LEAF, LISTED, MASK, OBLIQUE, Trees
from foldwise.ml.compiled.trees.nodes import cut_range

LANES = 512
"""Walks that advance together. They do not wait on each other's memory or branches."""


@kernel
def add_votes(
    trees: Trees, class_weights: Floats, values: Floats, lanes: NDArray[np.uint32], votes: Floats
) -> None:
    """Add each tree's class shares to `votes`, in the order of the trees.

    values: (rows, features); lanes: (3, LANES) of working space; votes: (rows, classes).
    """
    lane_row, lane_node, walking = lanes[0], lanes[1], lanes[2]
    tree = row = 0
    for first in range(0, len(trees.roots) * len(values), LANES):
        n_lanes = min(LANES, len(trees.roots) * len(values) - first)
        n_walking = 0
        for lane in range(n_lanes):
            lane_row[lane], lane_node[lane] = row, trees.roots[tree]
            walking[np.uint64(n_walking)] = lane
            n_walking += trees.nodes[lane_node[lane]].kind != LEAF
            row += 1
            if row == len(values):
                tree, row = tree + 1, 0
        while n_walking:
            n_walking = _advance(trees, values, lane_row, lane_node, walking[:n_walking])
        for lane in range(n_lanes):
            add_shares(trees.nodes[lane_node[lane]], trees, class_weights, votes[lane_row[lane]])


@step
def add_shares(leaf: Any, trees: Trees, class_weights: Floats, votes: Floats) -> None:
    """Add each class's share of a leaf's weight to `votes`: (classes,)."""
    size = 0.0
    for index in range(leaf.start, leaf.stop):
        size += trees.counts[index].weight * class_weights[trees.counts[index].label]
    for index in range(leaf.start, leaf.stop):
        count = trees.counts[index]
        votes[count.label] += count.weight * class_weights[count.label] / size


@step
def _advance(
    trees: Trees,
    values: Floats,
    lane_row: NDArray[np.uint32],
    lane_node: NDArray[np.uint32],
    walking: NDArray[np.uint32],
) -> int:
    n_walking = 0
    for index in range(len(walking)):
        lane = walking[index]
        node = trees.nodes[lane_node[lane]]
        child = node.child + branch_taken(node, values, lane_row[lane], trees)
        lane_node[lane] = child
        walking[np.uint64(n_walking)] = lane
        n_walking += trees.nodes[child].kind != LEAF
    return n_walking


@step
def branch_taken(node: Any, values: Floats, row: Any, trees: Trees) -> np.uint64:
    """The branch of an inner node that a row of `values` takes."""
    value = values[row, node.feature]
    if node.kind > MASK or value != value:
        return np.uint64(_rarer_branch(node, values[row], trees))
    # Both answers are worked out and one is picked by arithmetic: the kind cannot be predicted.
    is_mask = np.uint64(node.kind == MASK)
    in_mask = node.cut >> np.uint64(np.int64(min(max(value, -1.0), 62.0)) + 1)
    is_above = np.uint64(value > np.uint64(node.cut).view(np.float64))
    return np.uint64((in_mask & is_mask) | (is_above & ~is_mask))


@step
def _rarer_branch(node: Any, row: Floats, trees: Trees) -> int:
    start, stop = cut_range(node.cut)
    value = (
        weighted_sum(trees.terms[start:stop], row) if node.kind == OBLIQUE else row[node.feature]
    )
    if value != value:
        return int(np.int64(node.missing_branch))
    if node.kind == OBLIQUE:
        return int(value > trees.terms[stop].weight)
    place = _find(trees.listed[start:stop], value)
    if place < 0:
        return 0
    return 1 if node.kind == LISTED else 1 + int(np.int64(node.missing_branch)) + place


@step
def _find(codes: NDArray[np.uint32], code: float) -> int:
    start, stop = 0, len(codes)
    while start < stop:
        middle = (start + stop) >> 1
        if codes[middle] == code:
            return middle
        if codes[middle] < code:
            start = middle + 1
        else:
            stop = middle
    return -1
