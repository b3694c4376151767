"""Growing one tree, depth first."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.draws import derive
from foldwise.ml.compiled.impurity import NO_SPLIT, node_purity
from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import (
    LEAF,
    Growth,
    Integers,
    Node,
    Ranked,
    Records,
    Search,
    Tally,
    Trees,
)
from foldwise.ml.compiled.node_split import Split, best_split
from foldwise.ml.compiled.partition import split_categories, split_numbers
from foldwise.ml.compiled.tally import count_classes


@kernel
def grow_tree(
    rows: Integers,
    labels: Integers,
    weights: NDArray[np.uint16],
    seed: int,
    ranked: Ranked,
    growth: Growth,
    tally: Tally,
    search: Search,
    tree: Trees,
) -> tuple[int, int, int]:
    """Grow on `rows`, which `labels` and `weights` line up with, into the arrays of `tree`.

    Returns the lengths used of its nodes, counts and listed codes.
    """
    _plan(search.pending[0], 0, 0, _enrol(rows, labels, weights, search.members), 0, 0, seed)
    n_pending = n_nodes = 1
    n_counts = n_listed = n_constant = 0
    while n_pending:
        n_pending -= 1
        task = search.pending[n_pending]
        start, stop, depth, seed = task.start, task.stop, task.depth, task.seed
        members = search.members[start:stop]
        record = tree.nodes[task.node]
        n_constant = _forget_constants(n_constant, task.n_constant, search)
        n_slots, size = count_classes(members, tally)
        record.size = size
        record.start = n_counts

        split = Split(NO_SPLIT, 0, 0, 0, 0)
        if n_slots > 1 and depth < growth.max_depth and size >= 2 * growth.min_leaf:
            node = Node(n_slots, size, len(members), node_purity(n_slots, size, growth, tally))
            split, n_constant = best_split(
                members, node, seed, n_constant, ranked, growth, tally, search
            )
        if split.gain == NO_SPLIT:
            n_counts = _write_leaf(record, n_slots, tally, tree.counts)
            continue

        if ranked.is_categorical[split.feature]:
            n_first, n_listed = split_categories(
                record, members, split, ranked, tally, search, tree.listed, n_listed
            )
        else:
            n_first = split_numbers(record, members, split, ranked, search.spare)
        record.feature = split.feature
        record.child = n_nodes
        middle = start + n_first
        second, first = search.pending[n_pending], search.pending[n_pending + 1]
        _plan(first, n_nodes, start, middle, depth + 1, n_constant, derive(seed, -2))
        _plan(second, n_nodes + 1, middle, stop, depth + 1, n_constant, derive(seed, -3))
        n_pending += 2
        n_nodes += 2
    _forget_constants(n_constant, 0, search)
    close_ranges(tree.nodes[:n_nodes])
    return n_nodes, n_counts, n_listed


@step
def close_ranges(nodes: Records) -> None:
    """End each inner node's range of counts where its last child's ends."""
    for index in range(len(nodes) - 1, -1, -1):
        if nodes[index].kind != LEAF:
            nodes[index].stop = nodes[nodes[index].child + 1].stop


@step
def _enrol(rows: Integers, labels: Integers, weights: NDArray[np.uint16], members: Records) -> int:
    n_members = 0
    for index in range(len(rows)):
        member = members[np.uint64(n_members)]
        member.row, member.label, member.weight = rows[index], labels[index], weights[index]
        n_members += weights[index] > 0
    return n_members


@step
def _plan(
    task: Any, node: int, start: int, stop: int, depth: int, n_constant: int, seed: int
) -> None:
    task.node, task.start, task.stop = node, start, stop
    task.depth, task.n_constant, task.seed = depth, n_constant, seed


@step
def _forget_constants(height: int, new_height: int, search: Search) -> int:
    for index in range(new_height, height):
        search.is_constant[search.constant[index]] = False
    return new_height


@step
def _write_leaf(record: Any, n_slots: int, tally: Tally, counts: Records) -> int:
    record.kind = LEAF
    record.cut = record.child = record.feature = record.missing_branch = 0
    record.stop = record.start + n_slots
    for slot in range(n_slots):
        count = counts[record.start + slot]
        count.label, count.weight = tally.label[slot], tally.total[slot]
    return int(np.int64(record.stop))
