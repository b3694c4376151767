"""Why trees give a row its answer."""

import numpy as np

from foldwise.contract.explanations import Contributions, TreePath
from foldwise.contract.structure.parts import Condition, Verdict
from foldwise.ml.compiled.layout import Floats
from foldwise.ml.compiled.trees.attribute import Running, attribute_paths, find_leaves
from foldwise.ml.compiled.trees.layout import Trees
from foldwise.ml.learners.trees.branches import branch_clauses
from foldwise.ml.learners.trees.measures import class_counts, parents_and_depths
from foldwise.ml.structure.naming import Naming


def node_verdict(trees: Trees, index: int, class_weights: Floats, naming: Naming) -> Verdict:
    """It counts rows as they are, and its label follows their weights as predictions do."""
    counts = class_counts(trees, index, len(class_weights))
    masses = counts * class_weights
    return naming.verdict(counts, masses / masses.sum())


def paths(tree: Trees, class_weights: Floats, values: Floats, naming: Naming) -> list[TreePath]:
    """Through a single tree. Each test and each leaf is put into words once."""
    leaves, parent = np.empty(len(values), np.int64), parents_and_depths(tree)[0]
    find_leaves(tree, values, leaves)
    leading_to: dict[int, Condition] = {}

    def path_to(leaf: int) -> TreePath:
        conditions, index = [], leaf
        while index:
            above = int(parent[index])
            if index not in leading_to:
                branch = index - int(tree.nodes["child"][above])
                leading_to[index] = naming.condition(branch_clauses(tree, above)[branch])
            conditions.append(leading_to[index])
            index = above
        verdict = node_verdict(tree, leaf, class_weights, naming)
        return TreePath(**dict(verdict), conditions=conditions[::-1])

    by_leaf = {leaf: path_to(leaf) for leaf in set(leaves.tolist())}
    return [by_leaf[leaf] for leaf in leaves.tolist()]


def running_totals(trees: Trees, class_weights: Floats) -> Running:
    """With marks far enough apart that there is at most about one total for each count."""
    n_classes, counts = len(class_weights), trees.counts
    shift = (n_classes - 1).bit_length()
    cells = ((np.arange(len(counts)) >> shift) + 1) * n_classes + counts["label"]
    between = np.bincount(cells, counts["weight"], ((len(counts) >> shift) + 2) * n_classes)
    return Running(between.reshape(-1, n_classes).cumsum(axis=0), shift, class_weights)


def contributions(
    trees: Trees, running: Running, values: Floats, naming: Naming
) -> list[Contributions]:
    """The mean over the trees of what each feature's tests did to the class shares."""
    n_classes, n_trees = len(running.class_weights), len(trees.roots)
    base, by_feature = np.zeros(n_classes), np.zeros((*values.shape, n_classes))
    attribute_paths(trees, running, values, np.empty((2, n_classes)), base, by_feature)
    by_feature /= n_trees
    return naming.contributions("probability", base / n_trees, by_feature)
