"""Cutting grown trees back."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers, Records
from foldwise.ml.compiled.trees.descend import branch_taken
from foldwise.ml.compiled.trees.layout import LEAF, Trees
from foldwise.ml.compiled.trees.nodes import close_ranges, n_children

Flags = NDArray[np.bool_]


@kernel
def count_mistakes(
    tree: Trees,
    node_label: Integers,
    values: Floats,
    labels: Integers,
    class_weights: Floats,
    mistakes: Floats,
) -> None:
    """Add up, for each node, the weight of the rows that reach it and do not have its label."""
    for row in range(len(values)):
        index = 0
        while True:
            mistakes[index] += (node_label[index] != labels[row]) * class_weights[labels[row]]
            node = tree.nodes[index]
            if node.kind == LEAF:
                break
            index = node.child + int(np.int64(branch_taken(node, values, row, tree)))


@kernel
def choose_leaves(nodes: Records, costs: Floats, ends_here: Flags) -> None:
    """Mark the leaves of the smallest subtree whose `costs`, which are overwritten, sum least."""
    for index in range(len(nodes) - 1, -1, -1):
        split_cost = 0.0
        for branch in range(n_children(nodes[index])):
            split_cost += costs[nodes[index].child + branch]
        # The margin keeps rounding from deciding a tie.
        ends_here[index] = nodes[index].kind == LEAF or costs[index] <= split_cost + 1e-9
        if not ends_here[index]:
            costs[index] = split_cost


@kernel
def copy_down_to(
    trees: Trees, ends_here: Flags, totals: Integers, stack: Integers, kept: Trees
) -> tuple[int, int]:
    """Copy `trees` into `kept`, with the marked nodes as leaves. Returns its nodes and counts.

    totals: zeroed working space, one per class; stack: (nodes, 2) of working space.
    """
    n_nodes = n_counts = 0
    for tree, root in enumerate(trees.roots):
        kept.roots[tree] = stack[0, 1] = n_nodes
        stack[0, 0] = root
        n_nodes += 1
        height = 1
        while height:
            height -= 1
            source, place = stack[height, 0], stack[height, 1]
            kept.nodes[place] = trees.nodes[source]
            node = kept.nodes[place]
            below = trees.counts[node.start : node.stop]
            node.start = n_counts
            if node.kind == LEAF or ends_here[source]:
                n_counts = _merge_counts(node, below, totals, kept.counts, n_counts)
                continue
            for branch in range(n_children(node) - 1, -1, -1):
                stack[height, 0], stack[height, 1] = node.child + branch, n_nodes + branch
                height += 1
            node.child = n_nodes
            n_nodes += n_children(node)
    close_ranges(kept.nodes[:n_nodes])
    return n_nodes, n_counts


@step
def _merge_counts(node: Any, below: Records, totals: Integers, counts: Records, stop: int) -> int:
    for count in below:
        totals[count.label] += count.weight
    for count in below:
        if totals[count.label]:
            counts[stop].label, counts[stop].weight = count.label, totals[count.label]
            totals[count.label] = 0
            stop += 1
    node.kind, node.stop = LEAF, stop
    node.cut = node.child = node.feature = node.missing_branch = 0
    return stop
