"""Cutting a tree back. Each way of pruning says what a node would cost as a leaf."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.layout import Floats
from foldwise.ml.compiled.trees.layout import Trees
from foldwise.ml.compiled.trees.prune import choose_leaves, copy_down_to, count_mistakes
from foldwise.ml.learners.trees.joining import trimmed
from foldwise.ml.learners.trees.measures import class_counts, parents_and_depths, summarise
from foldwise.ml.preparation.features import Sample, weights_of


def subtrees(trees: Trees, ends_here: NDArray[np.bool_], n_classes: int) -> Trees:
    """The trees with the marked nodes as leaves."""
    kept = trees._replace(
        roots=np.empty_like(trees.roots),
        nodes=np.empty_like(trees.nodes),
        counts=np.empty_like(trees.counts),
    )
    totals, stack = np.zeros(n_classes, np.int64), np.empty((len(trees.nodes), 2), np.int64)
    return trimmed(kept, *copy_down_to(trees, ends_here, totals, stack, kept))


def down_to_depth(trees: Trees, max_depth: int | None, n_classes: int) -> Trees:
    """The trees that growing with this `max_depth` would have given."""
    if max_depth is None:
        return trees
    return subtrees(trees, parents_and_depths(trees)[1] >= max_depth, n_classes)


def cheapest_subtree(tree: Trees, costs: Floats, n_classes: int) -> Trees:
    """The subtree whose leaves' `costs` sum least; of equals, the smallest."""
    ends_here = np.empty(len(tree.nodes), np.bool_)
    choose_leaves(tree.nodes, costs, ends_here)
    return subtrees(tree, ends_here, n_classes)


def pessimistic_costs(tree: Trees, class_weights: Floats, confidence: float) -> Floats:
    """An upper confidence bound on each node's errors, as in C4.5, times an error's weight.

    The bound is on rows, since a heavy row is no more evidence than a light one.
    """
    summary, size = summarise(tree, class_weights), tree.nodes["size"].astype(np.float64)
    errors = summary.errors
    z = NormalDist().inv_cdf(1 - confidence)
    rate = (errors + 0.5) / size
    spread = z * np.sqrt(rate * (1 - rate) / size + (z / size / 2) ** 2)
    wilson = (rate + z * z / size / 2 + spread) / (1 + z * z / size)
    # With no error the binomial bound has a closed form, and the approximation is poor.
    bound = size * np.where(errors == 0, 1 - confidence ** (1 / size), wilson)
    # An error that a node has not made yet would be on a row of any other class.
    counts = class_counts(tree, 0, len(class_weights))
    masses = counts * class_weights
    others = (masses.sum() - masses) / np.maximum(counts.sum() - counts, 1)
    each = np.where(errors == 0, others[summary.label], summary.loss / np.maximum(errors, 1))
    return np.asarray(bound * each)


def complexity_costs(tree: Trees, class_weights: Floats, penalty: float) -> Floats:
    """The weight of each node's errors, plus the `penalty` as a share of that of all rows."""
    total = float(class_counts(tree, 0, len(class_weights)) @ class_weights)
    return summarise(tree, class_weights).loss + penalty * total


def holdout_costs(tree: Trees, aside: Sample) -> Floats:
    """The weight of each node's errors on rows that the tree did not grow on."""
    mistakes, weights = np.zeros(len(tree.nodes)), weights_of(aside)
    values = aside.features.values[aside.rows]
    count_mistakes(tree, summarise(tree, weights).label, values, aside.labels, weights, mistakes)
    return mistakes
