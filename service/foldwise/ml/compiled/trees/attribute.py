"""Sharing a forest's answer out among the features on its paths (Saabas's attribution)."""

from typing import Any, NamedTuple

import numpy as np

from foldwise.ml.compiled.jit import kernel, step
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.compiled.trees.descend import branch_taken
from foldwise.ml.compiled.trees.layout import LEAF, OBLIQUE, Trees
from foldwise.ml.compiled.trees.nodes import cut_range


class Running(NamedTuple):
    """Running totals of `Trees.counts`, from which any node's class shares follow at once."""

    totals: Floats  # (marks, classes): of all counts before the mark, in rows.
    shift: int  # There is a mark every `1 << shift` counts.
    class_weights: Floats


@kernel
def attribute_paths(
    trees: Trees, running: Running, values: Floats, shares: Floats, base: Floats, by_feature: Floats
) -> None:
    """Add each root's shares to `base`, and each step's change in them to the feature tested.

    shares: (2, classes) of working space; by_feature: (rows, features, classes).
    """
    before, after = shares[0], shares[1]
    for root in trees.roots:
        _find_shares(trees.nodes[root], trees, running, before)
        for label in range(len(base)):
            base[label] += before[label]
        for row in range(len(values)):
            node = trees.nodes[root]
            _find_shares(node, trees, running, before)
            while node.kind != LEAF:
                child = trees.nodes[node.child + branch_taken(node, values, row, trees)]
                _find_shares(child, trees, running, after)
                _credit(node, trees, before, after, by_feature[row])
                node, before, after = child, after, before


@step
def _find_shares(node: Any, trees: Trees, running: Running, shares: Floats) -> None:
    start, stop = np.int64(node.start), np.int64(node.stop)
    first, last = start >> running.shift, stop >> running.shift
    for label in range(len(shares)):
        shares[label] = running.totals[last, label] - running.totals[first, label]
    for count in trees.counts[last << running.shift : stop]:
        shares[count.label] += count.weight
    for count in trees.counts[first << running.shift : start]:
        shares[count.label] -= count.weight
    total = 0.0
    for label in range(len(shares)):
        shares[label] *= running.class_weights[label]
        total += shares[label]
    for label in range(len(shares)):
        shares[label] /= total


@step
def _credit(node: Any, trees: Trees, before: Floats, after: Floats, by_feature: Floats) -> None:
    """The terms of an oblique test get equal parts."""
    start, stop = cut_range(node.cut) if node.kind == OBLIQUE else (0, 1)
    part = 1 / (stop - start)
    for term in range(start, stop):
        feature = trees.terms[term].feature if node.kind == OBLIQUE else np.int64(node.feature)
        for label in range(len(after)):
            by_feature[feature, label] += (after[label] - before[label]) * part


@kernel
def find_leaves(tree: Trees, values: Floats, leaves: Integers) -> None:
    """The leaf of a single tree that each row reaches."""
    for row in range(len(values)):
        index = np.uint64(0)
        while tree.nodes[index].kind != LEAF:
            index = tree.nodes[index].child + branch_taken(tree.nodes[index], values, row, tree)
        leaves[row] = index
