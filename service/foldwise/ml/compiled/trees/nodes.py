"""Walking over grown trees. A node's children always come after it."""

from typing import Any

import numpy as np

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers, Records
from foldwise.ml.compiled.trees.layout import LEAF, MULTIWAY


@step
def cut_range(cut: Any) -> tuple[int, int]:
    """The start and stop that a `cut` packs."""
    packed: Any = np.int64(cut)
    return packed >> 32, packed & 0xFFFFFFFF


@step
def n_children(node: Any) -> int:
    if node.kind != MULTIWAY:
        return 0 if node.kind == LEAF else 2
    start, stop = cut_range(node.cut)
    return int(1 + np.int64(node.missing_branch) + stop - start)


@step
def close_ranges(nodes: Records) -> None:
    """End each inner node's range of counts where its last child's ends."""
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        if node.kind != LEAF:
            node.stop = nodes[node.child + n_children(node) - 1].stop


@kernel
def trace_parents(nodes: Records, parent: Integers, depth: Integers) -> None:
    """Fill in each node's parent and depth. A root keeps what it is given."""
    for index in range(len(nodes)):
        for branch in range(n_children(nodes[index])):
            parent[nodes[index].child + branch] = index
            depth[nodes[index].child + branch] = depth[index] + 1


@kernel
def summarise_nodes(
    nodes: Records,
    counts: Records,
    class_weights: Floats,
    totals: Integers,
    label: Integers,
    errors: Integers,
    loss: Floats,
    gini: Floats,
) -> None:
    """Each node's heaviest class, its other rows and their weight, and its Gini times its weight.

    totals: zeroed working space, one per class.
    """
    for index in range(len(nodes)):
        below = counts[nodes[index].start : nodes[index].stop]
        for count in below:
            totals[count.label] += count.weight
        n_right, most, size, squares = 0, 0.0, 0.0, 0.0
        for count in below:
            total = totals[count.label]
            mass = total * class_weights[count.label]
            if mass > most or (mass == most and count.label < label[index]):
                n_right, most, label[index] = total, mass, count.label
            size += mass
            squares += mass * mass
            totals[count.label] = 0
        errors[index], loss[index] = nodes[index].size - n_right, size - most
        gini[index] = size - squares / size
