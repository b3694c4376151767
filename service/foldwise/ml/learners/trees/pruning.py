"""Cutting a tree back. Each way of pruning says what a node would cost as a leaf."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.layout import Floats
from foldwise.ml.compiled.trees.layout import Trees
from foldwise.ml.compiled.trees.prune import choose_leaves, copy_down_to, count_mistakes
from foldwise.ml.learners.trees.joining import trimmed
from foldwise.ml.learners.trees.measures import parents_and_depths, summarise
from foldwise.ml.preparation.features import Sample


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


def pessimistic_costs(tree: Trees, n_classes: int, confidence: float) -> Floats:
    """An upper confidence bound on each node's errors, as in C4.5."""
    errors, size = summarise(tree, n_classes).errors, tree.nodes["size"].astype(np.float64)
    z = NormalDist().inv_cdf(1 - confidence)
    rate = (errors + 0.5) / size
    spread = z * np.sqrt(rate * (1 - rate) / size + (z / size / 2) ** 2)
    wilson = (rate + z * z / size / 2 + spread) / (1 + z * z / size)
    # With no error the binomial bound has a closed form, and the approximation is poor.
    return np.asarray(size * np.where(errors == 0, 1 - confidence ** (1 / size), wilson))


def complexity_costs(tree: Trees, n_classes: int, penalty: float) -> Floats:
    """Each node's errors, plus the `penalty` as a share of all training rows."""
    errors = summarise(tree, n_classes).errors.astype(np.float64)
    return errors + penalty * float(tree.nodes["size"][0])


def holdout_costs(tree: Trees, aside: Sample) -> Floats:
    """Each node's errors on rows that the tree did not grow on."""
    mistakes = np.zeros(len(tree.nodes))
    label = summarise(tree, aside.n_classes).label
    count_mistakes(tree, label, aside.features.values[aside.rows], aside.labels, mistakes)
    return mistakes
