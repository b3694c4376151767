"""What can be read off the nodes of grown trees."""

from typing import NamedTuple

import numpy as np

from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.compiled.trees.layout import LEAF, OBLIQUE, Trees
from foldwise.ml.compiled.trees.nodes import summarise_nodes, trace_parents


class Summary(NamedTuple):
    """Of each node's training rows."""

    label: Integers  # The commonest class.
    errors: Integers  # The rows of other classes.
    gini: Floats  # Impurity times size.


def summarise(trees: Trees, n_classes: int) -> Summary:
    size = len(trees.nodes)
    summary = Summary(np.zeros(size, np.int64), np.empty(size, np.int64), np.empty(size))
    summarise_nodes(trees.nodes, trees.counts, np.zeros(n_classes, np.int64), *summary)
    return summary


def parents_and_depths(trees: Trees) -> tuple[Integers, Integers]:
    """A root's parent is -1."""
    parent, depth = np.full(len(trees.nodes), -1), np.zeros(len(trees.nodes), np.int64)
    trace_parents(trees.nodes, parent, depth)
    return parent, depth


def cut_slice(cut: int) -> slice:
    """The range of `listed` or `terms` that a node's `cut` packs."""
    return slice(int(cut) >> 32, int(cut) & 0xFFFFFFFF)


def importances(trees: Trees, n_classes: int, n_features: int) -> Floats:
    """Each feature's share of a tree's fall in Gini impurity, summed over the trees."""
    nodes, gini = trees.nodes, summarise(trees, n_classes).gini
    parent, _ = parents_and_depths(trees)
    below = np.bincount(parent + 1, gini, len(nodes) + 1)[1:]
    fall = np.where(nodes["kind"] == LEAF, 0, np.maximum(gini - below, 0))
    totals = np.add.reduceat(fall, trees.roots)
    fall /= np.repeat(np.where(totals > 0, totals, 1), np.diff([*trees.roots, len(nodes)]))
    is_oblique = nodes["kind"] == OBLIQUE
    by_feature = np.bincount(nodes["feature"], fall * ~is_oblique, n_features).astype(np.float64)
    for cut, amount in zip(nodes["cut"][is_oblique], fall[is_oblique], strict=True):
        summed = trees.terms["feature"][cut_slice(cut)]
        by_feature[summed] += amount / len(summed)
    return by_feature
