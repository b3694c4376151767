"""Two ways to the same neighbours: down the tree, or past every leaf with many queries at once."""

import numpy as np

from foldwise.ml.compiled.jit import kernel, lowest_bit, step
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.compiled.neighbours.distance import ANYWHERE, pair_to_leaf, to_boxes, to_leaf
from foldwise.ml.compiled.neighbours.lanes import LANES, at_most, load, lowest, repeated, store
from foldwise.ml.compiled.neighbours.layout import Found, Metric, Points, Shortlists, Singles, Tree
from foldwise.ml.compiled.neighbours.shortlist import RADIUS, admit, begin, settle


@kernel
def descend(
    tree: Tree, metric: Metric, queries: Points, chosen: Integers, lists: Shortlists, found: Found
) -> int:
    """Fill the `chosen` rows of `found`, nearest boxes first, and count the leaves that it read."""
    n_read, root, k, slot = 0, len(tree.starts) - 2, found.places.shape[1], np.int64(0)
    for query in chosen:
        sketch, level, node = queries.sketch[query], root, np.int64(0)
        begin(metric, queries, query, lists, slot)
        _open_node(tree, metric, level, node, sketch, lists.pending)
        while level <= root:
            radius, is_full = lists.limits[slot, RADIUS], False
            lane = _take_nearest(lists.pending, level, radius)
            if lane < 0:
                level, node = level + 1, node // LANES
            elif level > 0:
                level, node = level - 1, node * LANES + lane
                _open_node(tree, metric, level, node, sketch, lists.pending)
            else:
                leaf, n_read = node * LANES + lane, n_read + 1
                store(lists.to_leaf, 0, slot, to_leaf(tree, metric, leaf, sketch, radius))
                is_full = admit(tree, metric, leaf, k, lists, slot)
            if is_full or level > root:
                settle(tree, metric, queries, query, lists, slot, found)
    return n_read


@kernel
def scan(
    tree: Tree,
    metric: Metric,
    queries: Points,
    chosen: Integers,
    home: int,
    lists: Shortlists,
    found: Found,
) -> None:
    """Fill the `chosen` rows of `found`. Leaves are fetched once for all, outwards from `home`."""
    n_leaves, k = len(tree.leaves), found.places.shape[1]
    for slot in range(len(chosen)):
        begin(metric, queries, chosen[slot], lists, slot)
    for turn in range(n_leaves):
        leaf = (home + ((turn + 1) // 2 if turn % 2 else -turn // 2)) % n_leaves
        _measure_leaf(tree, metric, leaf, queries.sketch, chosen, lists.to_leaf)
        for slot in range(len(chosen)):
            is_full = admit(tree, metric, leaf, k, lists, slot)
            if is_full or turn == n_leaves - 1:
                settle(tree, metric, queries, chosen[slot], lists, slot, found)


@step
def _measure_leaf(
    tree: Tree, metric: Metric, leaf: int, sketches: Singles, chosen: Integers, distances: Singles
) -> None:
    for first in range(0, len(chosen), 2):
        last = min(first + 1, len(chosen) - 1)
        one, other = pair_to_leaf(tree, metric, leaf, sketches[chosen[first]], sketches[chosen[last]])
        store(distances, 0, first, one)
        store(distances, 0, last, other)


@kernel
def find_homes(
    tree: Tree, metric: Metric, sketches: Singles, pending: Singles, homes: Integers
) -> None:
    """Fill `homes` with the leaf that each query would read first."""
    for query in range(len(sketches)):
        node = np.int64(0)
        for level in range(len(tree.starts) - 2, -1, -1):
            _open_node(tree, metric, level, node, sketches[query], pending)
            node = node * LANES + _take_nearest(pending, level, ANYWHERE)
        homes[query] = node


@step
def _open_node(
    tree: Tree, metric: Metric, level: int, node: int, sketch: Singles, pending: Singles
) -> None:
    store(pending, 0, level, to_boxes(tree, metric, tree.starts[level] + node, sketch))
    n_below = tree.starts[level] - tree.starts[level - 1] if level else len(tree.leaves)
    for spare in range(n_below - node * LANES, LANES):
        pending[0, level, spare] = np.inf


@step
def _take_nearest(pending: Singles, level: int, radius: np.float32) -> int:
    """The lane of the open node's nearest box not yet taken, or -1 if that is beyond `radius`."""
    distances = load(pending, 0, level)
    if not at_most(distances, repeated(radius)):
        return -1
    lane = lowest_bit(at_most(distances, repeated(lowest(distances))))
    pending[0, np.uint64(level), np.uint64(lane)] = np.inf
    return lane
