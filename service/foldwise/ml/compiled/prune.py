"""Cutting a grown tree back."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import LEAF, Integers, Records


@kernel
def count_errors(nodes: Records, counts: Records, totals: Integers, errors: Integers) -> None:
    """The training rows that each node would get wrong as a leaf. `totals` is zeroed space."""
    for index in range(len(nodes)):
        below = counts[nodes[index].start : nodes[index].stop]
        commonest = 0
        for count in below:
            totals[count.label] += count.weight
            commonest = max(commonest, totals[count.label])
        for count in below:
            totals[count.label] = 0
        errors[index] = nodes[index].size - commonest


@kernel
def collapse(nodes: Records, costs: NDArray[np.float64], kept: Records) -> int:
    """Write to `kept` the subtree whose leaves cost least, and return its length.

    `costs` holds what each node would cost as a leaf. It and `nodes` are overwritten.
    """
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        if node.kind != LEAF:
            split_cost = costs[node.child] + costs[node.child + 1]
            if costs[index] <= split_cost:
                node.kind = LEAF
            else:
                costs[index] = split_cost
    return _copy_reachable(nodes, kept)


@step
def _copy_reachable(nodes: Records, kept: Records) -> int:
    kept[0] = nodes[0]
    index, n_kept = 0, 1
    while index < n_kept:
        node = kept[index]
        if node.kind != LEAF:
            kept[n_kept], kept[n_kept + 1] = nodes[node.child], nodes[node.child + 1]
            node.child = n_kept
            n_kept += 2
        index += 1
    return n_kept
