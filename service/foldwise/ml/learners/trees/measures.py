"""What can be read off the nodes of grown trees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.compiled.trees.layout import LEAF, OBLIQUE, Trees
from foldwise.ml.compiled.trees.nodes import summarise_nodes, trace_parents


class Summary(NamedTuple):
    """Of each node's training rows."""

    label: Integers  # The class of most weight.
    errors: Integers  # The rows of other classes.
    loss: Floats  # Their weight.
    gini: Floats  # Impurity times weight.


def summarise(trees: Trees, class_weights: Floats) -> Summary:
    size, totals = len(trees.nodes), np.zeros(len(class_weights), np.int64)
    summary = Summary(*np.zeros((2, size), np.int64), *np.empty((2, size)))
    summarise_nodes(trees.nodes, trees.counts, class_weights, totals, *summary)
    return summary


def class_counts(trees: Trees, index: int, n_classes: int) -> Integers:
    """The training rows that reached a node."""
    below = trees.counts[trees.nodes["start"][index] : trees.nodes["stop"][index]]
    return np.bincount(below["label"], below["weight"], n_classes).astype(np.int64)


def parents_and_depths(trees: Trees) -> tuple[Integers, Integers]:
    """A root's parent is -1."""
    parent, depth = np.full(len(trees.nodes), -1), np.zeros(len(trees.nodes), np.int64)
    trace_parents(trees.nodes, parent, depth)
    return parent, depth


def cut_slice(cut: int) -> slice:
    """The range of `listed` or `terms` that a node's `cut` packs."""
    return slice(int(cut) >> 32, int(cut) & 0xFFFFFFFF)


def tested_features(trees: Trees, n_features: int) -> NDArray[np.bool_]:
    """Whether any node tests each feature, alone or in a sum."""
    kind, is_tested = trees.nodes["kind"], np.zeros(n_features, np.bool_)
    is_tested[trees.nodes["feature"][(kind != LEAF) & (kind != OBLIQUE)]] = True
    for cut in trees.nodes["cut"][kind == OBLIQUE]:
        is_tested[trees.terms["feature"][cut_slice(cut)]] = True
    return is_tested


def importances(trees: Trees, class_weights: Floats, n_features: int) -> Floats:
    """Each feature's share of a tree's fall in Gini impurity, summed over the trees."""
    nodes, gini = trees.nodes, summarise(trees, class_weights).gini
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
